//! An app's calls in the window's inbox.

use super::*;

#[tokio::test]
async fn a_call_waits_for_the_person_with_progress_and_a_rule_from_its_dialog_covers_that_app_alone() {
    let rig = Rig::new(Wire::LegacyStdio).await;
    let (mut first, mut second) = (attached(&rig, "first").await, attached(&rig, "second").await);
    let id = first.begin("tools/call", json!({"name": "fix__destroy", "_meta": {"progressToken": "p"}})).await;
    let (early, late) = (first.hear("notifications/progress").await, first.hear("notifications/progress").await);
    assert!(early["params"]["progress"].as_f64() < late["params"]["progress"].as_f64());
    let QuestionKind::Approval(Approval { origin, asker, .. }) =
        rig.reply(Answer::Allow { scope: Scope::Tool }).await.ask
    else {
        panic!()
    };
    assert_eq!((origin, asker.as_deref()), (Origin::App, Some("first")));
    assert_eq!(said(&first.reply(id).await), json!({}));
    assert_eq!(said(&first.call("fix__destroy", json!({})).await), json!({}));

    let id = second.begin_call("fix__destroy", json!({})).await;
    rig.reply(Answer::Deny { reason: "Not you.".into() }).await;
    let denied = second.reply(id).await;
    assert!(denied["isError"] == true && text(&denied).contains("Not you."), "{denied}");
    assert_eq!(rig.journal().calls("destroy").len(), 2);
}

#[tokio::test]
async fn a_lasting_answer_closes_the_waiting_questions_that_it_covers_and_no_others() {
    let rig = Rig::new(Wire::LegacyStdio).await;
    let mut clients = [attached(&rig, "one").await, attached(&rig, "one").await, attached(&rig, "other").await];
    let mut ids = Vec::new();
    for client in &mut clients {
        ids.push(client.begin_call("fix__destroy", json!({})).await);
        rig.wait_for("its question", |state| (state.questions.len() == ids.len()).then_some(())).await;
    }
    rig.inbox.answer(rig.snapshot().questions[0].id, Answer::Allow { scope: Scope::Tool }).await.unwrap();
    for index in [0, 1] {
        assert_eq!(said(&clients[index].reply(ids[index]).await), json!({}));
    }
    rig.wait_for("one question", |state| (state.questions.len() == 1).then_some(())).await;
    rig.reply(Answer::Decline).await;
    assert_eq!(clients[2].reply(ids[2]).await["isError"], true);
    assert_eq!(rig.journal().calls("destroy").len(), 2);
}

#[tokio::test]
async fn a_call_that_is_given_up_never_runs_and_one_identical_retry_can_be_allowed() {
    let rig = Rig::new(Wire::LegacyStdio).await;
    let mut client = attached(&rig, "agent").await;
    let id = client.begin_call("fix__destroy", json!({"text": "a"})).await;
    rig.question().await;
    client.send(json!({"method": "notifications/cancelled", "params": {"requestId": id}})).await;
    let is_missed = |question: &Question| matches!(question.ask, QuestionKind::Missed { .. });
    let missed = rig.wait_for("a missed call", |state| state.questions.into_iter().find(is_missed)).await;
    rig.inbox.answer(missed.id, Answer::Proceed).await.unwrap();
    assert_eq!(rig.journal().calls("destroy").len(), 0);

    for (word, asks) in [("b", true), ("a", false), ("a", true)] {
        let id = client.begin_call("fix__destroy", json!({"text": word})).await;
        if asks {
            rig.reply(Answer::Decline).await;
        }
        assert_eq!(client.reply(id).await["isError"] == true, asks);
    }
    assert_eq!(rig.journal().calls("destroy").len(), 1);
    let verdicts: Vec<_> = record(&rig).await.iter().map(|call| call.verdict).collect();
    assert_eq!(verdicts, [Verdict::Refused, Verdict::Denied, Verdict::Approved, Verdict::Denied]);
    assert!(client.unread.iter().all(|message| message["id"] != id), "a cancelled request gets no reply");
}

#[tokio::test]
async fn an_app_that_exits_leaves_its_call_as_missed() {
    let rig = Rig::new(Wire::LegacyStdio).await;
    let mut client = attached(&rig, "agent").await;
    client.begin_call("fix__destroy", json!({})).await;
    rig.question().await;
    drop(client);
    let is_missed =
        |state: Snapshot| matches!(state.questions[..], [Question { ask: QuestionKind::Missed { .. }, .. }]);
    rig.wait_for("a missed call", |state| is_missed(state).then_some(())).await;
    assert_eq!(record(&rig).await[0].outcome, Outcome::NotRun);
}

#[tokio::test]
async fn a_form_shows_in_wicket_and_nothing_on_the_socket_answers_it() {
    let rig = allowing(Wire::LegacyStdio).await;
    let mut client = attached(&rig, "agent").await;
    let form = json!({"message": "Sure?", "requestedSchema": {"type": "object", "properties": {}}});
    let id = client.begin_call("fix__elicit", json!({"questions": [form]})).await;
    let question = rig.question().await;
    client.send(json!({"id": format!("wicket-{}", question.id), "result": {"action": "accept"}})).await;
    let tried = client.ask("answer", json!({"id": question.id, "answer": {"kind": "submit", "content": "{}"}})).await;
    assert_eq!(tried["code"], -32601);
    assert_eq!(rig.reply(Answer::Decline).await, question);
    assert_eq!(said(&client.reply(id).await), json!([{"action": "decline"}]));
}

#[tokio::test]
async fn a_connection_counts_as_a_chat_for_data_that_crosses_servers() {
    let rig = allowing(Wire::LegacyStdio).await;
    rig.serve("notes", Fixture::plain(&rig.sandbox).launch).await;
    rig.add_rule(RuleEffect::Allow, "notes".into(), None).await.unwrap();
    let (mut reader, mut fresh) = (attached(&rig, "agent").await, attached(&rig, "agent").await);
    said(&reader.call("notes__echo", json!({})).await);
    said(&fresh.call("fix__echo", json!({})).await);
    reader.begin_call("fix__echo", json!({})).await;
    let QuestionKind::Approval(Approval { data_sources, .. }) = rig.question().await.ask else { panic!() };
    assert_eq!(data_sources, ["notes"]);
}

#[tokio::test]
async fn a_connection_still_holds_a_servers_data_after_wicket_restarts() {
    let rig = allowing(Wire::LegacyStdio).await;
    rig.serve("notes", Fixture::plain(&rig.sandbox).launch).await;
    rig.add_rule(RuleEffect::Allow, "notes".into(), None).await.unwrap();
    let (mut reader, mut other) = (attached(&rig, "agent").await, attached(&rig, "other").await);
    said(&reader.call("notes__echo", json!({})).await);
    rig.shutdown().await;

    let again = App::start(&rig.sandbox).await;
    listening(&again).await;
    for client in [&mut reader, &mut other] {
        client.hear("notifications/tools/list_changed").await;
    }
    said(&other.call("fix__echo", json!({})).await);
    said(&attached(&again, "agent").await.call("fix__echo", json!({})).await);
    tokio::select! {
        result = reader.call("fix__echo", json!({})) => panic!("nobody was asked: {result}"),
        question = again.question() => {
            assert!(matches!(question.ask, QuestionKind::Approval(Approval { data_sources, .. }) if data_sources == ["notes"]));
        }
    }
}

#[tokio::test]
async fn a_rule_from_another_process_holds_from_the_very_next_call() {
    let rig = allowing(Wire::LegacyStdio).await;
    let mut client = attached(&rig, "agent").await;
    said(&client.call("fix__echo", json!({})).await);
    rig.sandbox.run(&["rule", "deny", "fix/echo", "--app", "agent"]).await.expect_code(0);
    assert_eq!(client.call("fix__echo", json!({})).await["isError"], true);
    assert!(!has(&client.tools().await, "fix__echo"));
    assert!(has(&attached(&rig, "other").await.tools().await, "fix__echo"));
    assert_eq!(rig.journal().calls("echo").len(), 1);
}
