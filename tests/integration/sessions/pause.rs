//! Pausing a session, from its own process and from another.

use super::*;

async fn held_call(sandbox: &Sandbox, name: &str) {
    until("the call to be held", async || named(sandbox, name).await["openCall"]["outcome"] == "waiting").await;
}

#[tokio::test]
async fn a_pause_holds_the_next_calls_of_another_process_and_they_are_decided_afresh() {
    let rig = crate::gateway::allowing(Wire::LegacyStdio).await;
    let sandbox = &rig.sandbox;
    let mut client = Client::legacy(sandbox, &["--headless", "--app", "agent"], json!({})).await;
    let mut other = Client::legacy(sandbox, &["--headless", "--app", "other"], json!({})).await;
    client.call("fix__echo", json!({})).await;
    let id = named(sandbox, "agent").await["id"].to_string();
    let sent = || rig.journal().requests("tools/call").len();

    assert_eq!(sandbox.run(&["session", "pause", &id, "--json"]).await.expect_code(0).json()["paused"], true);
    let read = client.begin_call("fix__echo", json!({"text": "held"})).await;
    held_call(sandbox, "agent").await;
    let write = client.begin_call("fix__write", json!({})).await;
    until("the second call", async || named(sandbox, "agent").await["calls"] == 3).await;
    other.call("fix__echo", json!({})).await;
    assert_eq!(sent(), 2);

    sandbox.run(&["rule", "deny", "fix/write"]).await.expect_code(0);
    sandbox.run(&["session", "resume", &id]).await.expect_code(0);
    assert_holds(&client.reply(read).await.to_string(), "held");
    assert_holds(&client.reply(write).await.to_string(), "refused");
    assert_eq!(sent(), 3);

    sandbox.run(&["session", "pause", &id]).await.expect_code(0);
    let last = client.begin_call("fix__echo", json!({})).await;
    held_call(sandbox, "agent").await;
    sandbox.run(&["session", "end", &id]).await.expect_code(0);
    assert_holds(&client.reply(last).await.to_string(), "ended this session");
    assert_eq!(sent(), 3);
}

#[tokio::test]
async fn a_held_call_asks_only_once_it_is_resumed_and_can_be_cancelled() {
    let rig = Rig::new(Wire::LegacyStdio).await;
    let id = rig.call(SERVER, "echo", "{}").await.call.session.unwrap();
    rig.sessions.pause_session(id, true).await.unwrap();

    let cancelled = rig.begin(SERVER, "echo", "{}").await;
    let destroying = rig.begin(SERVER, "destroy", "{}").await;
    let command = rig.sandbox.wicket(&["call", SERVER, "echo"]).spawn().unwrap();
    until("the command's call", async || rig.sessions.get_session(id).await.unwrap().calls == 4).await;
    rig.gate.cancel_call(cancelled).await.unwrap();
    assert_eq!(rig.end(cancelled).await.call.outcome, Outcome::NotRun);
    assert_eq!((rig.snapshot().questions, rig.journal().requests("tools/call").len()), (Vec::new(), 1));

    rig.sessions.pause_session(id, false).await.unwrap();
    rig.reply(Answer::Allow { scope: Scope::Once }).await;
    assert_eq!(rig.end(destroying).await.call.verdict, Verdict::Approved);
    let ran: Ran = within("the command", command.wait_with_output()).await.unwrap().into();
    assert_holds(&ran.expect_code(0).stderr, "paused");
}
