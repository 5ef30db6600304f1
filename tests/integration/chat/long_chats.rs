//! A chat goes on past the model's context, from summaries of its earlier messages.

use std::collections::VecDeque;
use std::sync::Arc;

use parking_lot::Mutex;

use super::*;

/// The model's context in tokens, of which each is four bytes of a request.
const CONTEXT: usize = 8_000;
const SUMMARY: &str = "The story so far.";
const TOO_LONG: &str = "Your input exceeds the context window of this model.";

fn asks_for_summary(seen: &Seen) -> bool {
    seen.said.last().is_some_and(|last| last.ends_with("write only the summary."))
}

fn fits(seen: &Seen) -> bool {
    seen.text.len() <= 4 * CONTEXT
}

/// Scripts a model that refuses a long request, summarises when it is asked to, and otherwise takes these steps.
fn small_model(talk: &Talk, steps: impl IntoIterator<Item = Step>) {
    let steps = Arc::new(Mutex::new(VecDeque::from_iter(steps)));
    talk.model.script((0..200).map(|_| {
        let steps = steps.clone();
        then(move |seen| match (fits(seen), asks_for_summary(seen)) {
            (false, _) => refuse(400, TOO_LONG),
            (true, true) => say([think("Hm."), text(SUMMARY)]),
            (true, false) => steps.lock().pop_front().unwrap_or_else(|| say([think("Hm."), text("Noted.")])),
        })
    }));
}

fn long_message(number: usize) -> String {
    format!("Message {number}. {}", "word ".repeat(1_000))
}

/// Sends three times as much as the context holds.
async fn long_chat(talk: &Talk) -> i64 {
    small_model(talk, []);
    let chat = talk.chat(&long_message(0), []).await;
    for number in 1..20 {
        talk.chats.send_message(chat, draft(&long_message(number))).await.unwrap();
        talk.answered(chat).await;
    }
    chat
}

fn big_call() -> Step {
    say([think("Hm."), call("fix__big", json!({"bytes": 5_000}))])
}

test_in!(all: a_chat_is_summarised_before_it_fills_the_context_and_stays_readable);
async fn a_chat_is_summarised_before_it_fills_the_context_and_stays_readable(format: Format) {
    let mut talk = Talk::asking(format).await;
    talk.model.set_context(CONTEXT);
    let chat = long_chat(&talk).await;

    let seen = talk.model.seen();
    assert!(seen.iter().all(fits));
    // Between summaries the prompt only grows, and a request for a summary begins as the chat's own did.
    for pair in seen.windows(2).filter(|pair| !asks_for_summary(&pair[0])) {
        assert_eq!((&pair[0].system, &pair[0].tools), (&pair[1].system, &pair[1].tools));
        assert!(pair[0].said.iter().zip(&pair[1].said[..pair[1].said.len() - 1]).all(|(was, is)| was == is));
    }
    let stored = talk.chats.get_chat(chat).await.unwrap();
    assert!((3..10).contains(&stored.summaries.len()), "{stored:?}");
    assert_holds(&stored.notices.concat(), "summarised");
    assert_eq!(talk.chats.chat_summary(chat, stored.summaries[0]).await.unwrap(), SUMMARY);
    let all: Vec<String> = (0..20).flat_map(|number| [long_message(number), "Noted.".into()]).collect();
    let texts: Vec<String> = talk.texts(chat).await.into_iter().filter(|text| !text.is_empty()).collect();
    assert_eq!(texts, all);
    assert_eq!(talk.chats.export_chat(chat).await.unwrap().matches(SUMMARY).count(), stored.summaries.len());

    talk.restart().await;
    let said = talk.go_on(chat, []).await.said;
    assert!(said[0].contains("not from the person") && said[1] == SUMMARY, "{said:?}");
    assert!(!said.concat().contains("Message 0."));
}

test_in!(each_adapter: a_turn_of_many_steps_goes_on_when_the_provider_says_that_the_context_is_full);
async fn a_turn_of_many_steps_goes_on_when_the_provider_says_that_the_context_is_full(format: Format) {
    let talk = Talk::allowing(format).await;
    small_model(&talk, (0..20).map(|_| big_call()));
    let chat = talk.chat("Read all twenty.", []).await;

    assert_eq!((talk.calls_received(), talk.cards(chat).await.len()), (20, 20));
    let last = talk.model.last();
    assert!(last.said[1] == SUMMARY && last.said[2].ends_with("\nRead all twenty."), "{:?}", last.said);
    assert!(!last.results.is_empty());
    // One refusal teaches the limit. Ollama is first asked for a larger context, twice.
    assert!(
        talk.model.seen().iter().filter(|seen| !fits(seen)).count() <= if format == Format::Ollama { 3 } else { 1 }
    );
}

#[tokio::test]
async fn a_smaller_model_gets_a_long_chat_summarised_in_pieces() {
    let talk = Talk::asking(Format::Anthropic).await;
    talk.model.set_context(CONTEXT);
    talk.model.script((0..12).map(|_| done()));
    let chat =
        talk.chats.start_chat(Some("script/quick-mini".into()), Switches::default(), draft("Hello.")).await.unwrap().id;
    talk.answered(chat).await;
    for number in 1..12 {
        talk.chats.send_message(chat, draft(&long_message(number))).await.unwrap();
        talk.answered(chat).await;
    }
    talk.chats.set_chat_model(chat, MODEL.into()).await.unwrap();
    small_model(&talk, []);
    assert_eq!(talk.go_on(chat, []).await.said[1], SUMMARY);

    let seen = &talk.model.seen()[12..];
    assert!(seen.len() > 3 && seen.iter().all(fits));
    assert_holds(&seen[1].said[0], SUMMARY);
    let given: String = seen.iter().flat_map(|seen| seen.said.clone()).collect();
    assert!((1..12).all(|number| given.contains(&format!("Message {number}."))));
}

#[tokio::test]
async fn a_call_in_answer_to_a_request_for_a_summary_never_runs() {
    let talk = Talk::allowing(Format::Openai).await;
    let chat = talk.chat(&long_message(0), [done()]).await;
    talk.model.script([refuse(400, TOO_LONG), say([call("fix__echo", "{}")]), say([text(SUMMARY)]), done()]);
    talk.chats.send_message(chat, draft(&long_message(1))).await.unwrap();
    talk.answered(chat).await;
    let seen = talk.model.seen();
    assert!(!seen[2].tools.is_empty() && seen[3].tools.is_empty());
    assert_eq!(seen[4].said[1..], [SUMMARY, &long_message(1)]);
    assert_eq!(talk.calls_received(), 0);
}

#[tokio::test]
async fn a_summary_that_fails_or_is_stopped_changes_nothing() {
    let talk = Talk::asking(Format::Anthropic).await;
    let chat = talk.chat(&long_message(0), [done()]).await;
    talk.model.script([refuse(400, TOO_LONG), Step::Say(vec![text("Half")], End::Cut)]);
    talk.chats.send_message(chat, draft("Two.")).await.unwrap();
    assert_eq!(talk.problem(chat).await.kind, ProblemKind::Cut);

    talk.model.script([refuse(400, TOO_LONG), Step::Say(vec![text("Half")], End::Stall)]);
    talk.chats.retry_turn(chat).await.unwrap();
    talk.model.wait_asked(5).await;
    assert_eq!(talk.snapshot().chat.turns[0].phase, Phase::Summarising);
    talk.chats.stop_turn(chat).await.unwrap();
    assert_eq!(talk.ending(chat).await, Ending::Stopped);
    assert_eq!(talk.chats.get_chat(chat).await.unwrap().summaries, [0; 0]);
    assert_eq!(talk.texts(chat).await, [long_message(0), "Done.".into(), "Two.".into()]);
}

#[tokio::test]
async fn an_edit_drops_the_summaries_that_cover_its_message() {
    let talk = Talk::asking(Format::Anthropic).await;
    talk.model.set_context(CONTEXT);
    let chat = long_chat(&talk).await;
    talk.chats.resend_message(chat, talk.messages(chat).await[2].id, draft("Two.")).await.unwrap();
    talk.answered(chat).await;
    assert_eq!(talk.model.last().said, [long_message(0), "Noted.".into(), "Two.".into()]);
    assert_eq!(talk.chats.get_chat(chat).await.unwrap().summaries, [0; 0]);
}

#[tokio::test]
async fn a_servers_data_still_counts_once_only_a_summary_holds_it() {
    let talk = Talk::allowing(Format::Openai).await;
    talk.serve("notes", Fixture::plain(&talk.sandbox).launch).await;
    talk.add_rule(RuleEffect::Allow, "notes".into(), Some("echo".into())).await.unwrap();
    let chat = talk.chat("Read my notes.", [say([call("notes__echo", "{}")]), done()]).await;
    talk.model.script([refuse(400, TOO_LONG), say([text(SUMMARY)]), say([call("fix__echo", "{}")]), done()]);
    talk.chats.send_message(chat, draft("Go on.")).await.unwrap();
    let QuestionKind::Approval(approval) = talk.reply(Answer::Decline).await.ask else { panic!() };
    assert_eq!(approval.data_sources, ["notes"]);
    assert!(talk.model.seen()[4].results.is_empty());
    talk.answered(chat).await;
}

#[tokio::test]
async fn tools_that_would_crowd_the_context_are_searched_for_and_results_come_in_smaller_pages() {
    let wordy = |number: usize| json!({"name": format!("wordy{number}"), "description": "word ".repeat(600), "inputSchema": {"type": "object"}});
    let talk = Talk::with_tools(Format::Compatible, (0..5).map(wordy)).await;
    let refusal = refuse(400, "request (5000 tokens) exceeds the available context size (4096 tokens)");
    let big = say([call("call_tool", json!({"name": "fix__big", "arguments": {"bytes": 15_000}}))]);
    let chat = talk.chat("Go.", [refusal, big, done()]).await;
    let seen = talk.model.last();
    assert_eq!(seen.tool_names(), ["search_tools", "call_tool", "read_result"]);
    assert_holds(&seen.last_result().text, "bytes 0 to 4096 of");
    assert_holds(&talk.chats.get_chat(chat).await.unwrap().notices.concat(), "crowd");
}
