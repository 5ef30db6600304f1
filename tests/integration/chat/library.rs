//! Stored chats: lists, search, pages, export and deletion.

use super::*;

#[tokio::test]
async fn chats_are_listed_searched_renamed_and_deleted() {
    let talk = Talk::asking(Format::Openai).await;
    let first =
        talk.chat("Plan\n  the trip", [say([text(&format!("{}ÉTÉ in 东京, 100% sure", "Well. ".repeat(50)))])]).await;
    let second = talk.chat("Budget", [done()]).await;
    let find = async |query: &str| talk.chats.list_chats(query.into(), 0, 10).await.unwrap();
    let ids = async |query: &str| find(query).await.iter().map(|hit| hit.chat.id).collect::<Vec<_>>();
    assert_eq!(ids("").await, [second, first]);
    assert_eq!(talk.chats.list_chats(String::new(), 1, 1).await.unwrap()[0].chat.title, "Plan the trip");
    for query in ["été", "东京", "%", "sure WELL"] {
        assert_eq!(ids(query).await, [first], "{query}");
    }
    assert_holds(find("été").await[0].excerpt.as_ref().unwrap(), "ÉTÉ in 东京");
    assert_eq!(ids("\"_").await, [0; 0]);

    talk.go_on(first, [done()]).await;
    talk.chats.rename_chat(second, "Money".into()).await.unwrap();
    assert_eq!((ids("").await, ids("money").await), (vec![first, second], vec![second]));
    talk.chats.delete_chat(first).await.unwrap();
    assert!(talk.chats.get_chat(first).await.is_err());
    let count = sqlx::query_scalar::<_, i64>("SELECT count(*) FROM messages");
    assert_eq!(count.fetch_one(&open_store(&talk.sandbox).await).await.unwrap(), 2);
}

#[tokio::test]
async fn a_long_chat_is_read_in_pages_and_a_turn_announces_only_its_own_messages() {
    let talk = Talk::asking(Format::Anthropic).await;
    let chat = talk.chat("Hello.", [done()]).await;
    let copies = "WITH RECURSIVE copies(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM copies WHERE n < 999)
                  INSERT INTO messages (chat, folded, entry) SELECT chat, folded, entry FROM copies, messages ORDER BY n, id";
    sqlx::query(copies).execute(&open_store(&talk.sandbox).await).await.unwrap();
    let (_, mut events) = talk.subscribe();
    assert_eq!(talk.go_on(chat, [done()]).await.said.len(), 2_001);
    let bytes: usize = std::iter::from_fn(|| events.try_recv().ok()).map(|event| json!(event).to_string().len()).sum();
    assert!(bytes < 5_000, "{bytes}");

    let latest = talk.chats.chat_messages(chat, None, 3).await.unwrap();
    let earlier = talk.chats.chat_messages(chat, Some(latest[0].id), 2).await.unwrap();
    assert_eq!(
        earlier.iter().chain(&latest).map(|message| message.id).collect::<Vec<_>>(),
        [1998, 1999, 2000, 2001, 2002]
    );
}

#[tokio::test]
async fn an_export_keeps_a_servers_words_inside_their_fence() {
    let talk = Talk::allowing(Format::Anthropic).await;
    let chat = talk.chat("Echo.", [say([think("Hm."), call("fix__echo", json!({"text": "```"}))]), done()]).await;
    let expected = "# Echo.\n\n## You\n\nEcho.\n\n## script/large\n\nReasoning:\n\n```text\nHm.\n```\n\n\
                    Tool call:\n\n````text\nfix · echo\n{\n  \"text\": \"```\"\n}\n````\n\n\
                    Result:\n\n````text\n{\"text\":\"```\"}\n````\n\nDone.\n";
    assert_eq!(talk.chats.export_chat(chat).await.unwrap(), expected);
}

#[tokio::test]
async fn deleting_a_chat_stops_its_turn_and_withdraws_its_question() {
    let talk = Talk::asking(Format::Openai).await;
    let chat = talk.open_chat("Destroy.", [say([call("fix__destroy", "{}")])]).await;
    talk.question().await;
    talk.chats.delete_chat(chat).await.unwrap();
    let state = talk.snapshot();
    assert_eq!((state.questions, state.chat.turns, talk.calls_received()), (vec![], vec![], 0));
}

#[tokio::test]
async fn search_ignores_case_and_composition_in_titles_and_messages() {
    let talk = Talk::asking(Format::Openai).await;
    let answer = format!("{}D:\\Donne\u{301}es ΟΔΟΣΗΜΑΝΣΗ a_b", "İİİ ".repeat(200));
    let chat = talk.chat("Hello.", [say([text(&answer)])]).await;
    talk.chats.rename_chat(chat, "Straße Überblick".into()).await.unwrap();
    talk.chat("axb", [done()]).await;
    let find = async |query: &str| talk.chats.list_chats(query.into(), 0, 10).await.unwrap();
    for query in [r"d:\DONNÉES", "ΟΔΟΣ", "a_b", "STRASSE", "u\u{308}berblick"] {
        assert_eq!(find(query).await.iter().map(|hit| hit.chat.id).collect::<Vec<_>>(), [chat], "{query}");
    }
    assert_holds(find("données").await[0].excerpt.as_ref().unwrap(), "D:\\Donne\u{301}es");
}

#[tokio::test]
async fn an_export_holds_whole_attachments_and_every_image() {
    let talk = Talk::allowing(Format::Anthropic).await;
    let (note, attached, returned) = (format!("{} The end.", "x".repeat(50_000)), png(1, 50), png(2, 50));
    let contents =
        json!([{"uri": "note://a", "text": note}, {"uri": "note://b", "mimeType": "image/png", "blob": attached}]);
    let result = json!({"contents": contents}).to_string();
    let attachments = vec![Attachment::Resource { server: SERVER.into(), uri: "note://a".into(), result }];
    let picture = json!({"content": [{"type": "image", "mimeType": "image/png", "data": returned}]});
    talk.model.script([say([returning(picture)]), done()]);
    let draft = Draft { attachments, ..draft("Look.") };
    let chat = talk.chats.start_chat(Some(MODEL.into()), Switches::default(), draft).await.unwrap().id;
    talk.answered(chat).await;
    let export = talk.chats.export_chat(chat).await.unwrap();
    assert!(export.contains(&note));
    for image in [attached, returned] {
        assert_holds(&export, &format!("![Image](data:image/png;base64,{image})"));
    }
}

#[tokio::test]
async fn an_export_marks_each_unfinished_answer_outside_its_open_code_block() {
    for end in [End::Cut, End::Limit] {
        let talk = Talk::asking(Format::Anthropic).await;
        let chat = talk.open_chat("Code.", [Step::Say(vec![text("```rust\nfn main"), think("Hm.")], end)]).await;
        talk.problem(chat).await;
        talk.go_on(chat, [done()]).await;
        let export = talk.chats.export_chat(chat).await.unwrap();
        assert_holds(&export, "```rust\nfn main\n```\n\n");
        assert_holds(&export, "\n\n*This answer is unfinished.*\n\n## You");
        assert_eq!(export.matches("unfinished").count(), 1);
    }
}
