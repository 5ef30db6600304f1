//! Standing instructions, and the record of the words that the person typed.

use super::*;

#[tokio::test]
async fn instructions_follow_the_system_prompt_and_a_change_keeps_reasoning_valid() {
    let talk = Talk::asking(Format::Anthropic).await;
    let for_all = Settings { instructions: Some("Be brief.".into()), ..Settings::default() };
    talk.settings.change_settings(for_all).await.unwrap();
    talk.model.script([say([think("Hm."), text("Oui.")])]);
    let first = Draft { instructions: Some("Answer in French.".into()), ..draft("Hello.") };
    let chat = talk.chats.start_chat(Some(MODEL.into()), Switches::default(), first).await.unwrap().id;
    talk.answered(chat).await;
    let system = talk.model.last().system;
    assert!(system.contains("all chats:\nBe brief.") && system.ends_with("this chat:\nAnswer in French."), "{system}");
    let seen = talk.go_on(chat, [done()]).await;
    assert_eq!((seen.system, seen.returned), (system, 1));

    talk.chats.set_chat_instructions(chat, String::new()).await.unwrap();
    let seen = talk.go_on(chat, [done()]).await;
    assert!(seen.system.ends_with("Be brief.") && seen.returned == 0);
    let too_long = talk.chats.set_chat_instructions(chat, "x".repeat(40_000)).await;
    assert_holds(&too_long.unwrap_err().message, "32 KiB");
}

#[tokio::test]
async fn only_typed_words_and_values_pasted_by_themselves_are_recorded_as_the_persons() {
    let talk = Talk::asking(Format::Openai).await;
    let chat = talk.chat("Mail a@a.test", [done()]).await;
    let file = Draft { paths: vec![talk.sandbox.write("e@e.test", "e@e.test")], ..draft("See it.") };
    for draft in [Draft::pasted("b@b.test"), Draft::pasted("Write to c@c.test"), Draft::piped("d@d.test"), file] {
        talk.model.script([done()]);
        talk.chats.send_message(chat, draft).await.unwrap();
        talk.answered(chat).await;
    }
    let typed = sqlx::query_scalar("SELECT typed FROM messages WHERE typed IS NOT NULL ORDER BY id");
    let typed: Vec<String> = typed.fetch_all(&open_store(&talk.sandbox).await).await.unwrap();
    assert_eq!(typed, ["Mail a@a.test", "b@b.test", "\n", "\n", "See it."]);
}
