//! A call in flight: progress, cancelling, time limits, failures and restarts.

use std::time::Duration;

use wicket_core::api::ServersChange;

use crate::support::*;

/// In the modern era over HTTP the closed stream is the notice; elsewhere it is a notification.
async fn wait_server_told(rig: &Rig, wire: Wire, tool: &str) {
    let id = rig.journal().calls(tool)[0].json()["id"].clone();
    until("the server to be told", async || match wire {
        Wire::ModernHttp => rig.journal().count(|entry| matches!(entry, Entry::HungUp)) == 1,
        _ => rig
            .journal()
            .requests("notifications/cancelled")
            .iter()
            .any(|told| told.json()["params"]["requestId"] == id),
    })
    .await;
}

test_on!(all: progress_is_shown_and_cancelling_tells_the_server);
async fn progress_is_shown_and_cancelling_tells_the_server(wire: Wire) {
    let rig = Rig::new(wire).await;
    let call = rig.begin(SERVER, "progress", json!({"steps": 1000})).await;

    let shown = rig.wait_for("progress", |snapshot| snapshot.calls[0].progress.clone()).await;
    assert_eq!(shown.total, Some(1000.0));
    assert_eq!(*shown.message.unwrap(), format!("Step {}", shown.progress));
    rig.gate.cancel_call(call).await.unwrap();

    assert_eq!(call_error(&rig.end(call).await, Outcome::Cancelled).code, ErrorCode::Cancelled);
    wait_server_told(&rig, wire, "progress").await;
    rig.assert_works().await;
}

test_on!(all: a_call_with_no_reply_times_out_and_the_server_is_told);
async fn a_call_with_no_reply_times_out_and_the_server_is_told(wire: Wire) {
    let rig = Rig::impatient(wire, 0.7).await;

    let detail = rig.call(SERVER, "wait", "{}").await;

    let error = call_error(&detail, Outcome::TimedOut);
    assert_eq!(error.code, ErrorCode::TimedOut);
    assert_holds(&error.message, "0.7");
    rig.journal().wait_call("wait").await;
    wait_server_told(&rig, wire, "wait").await;
}

#[tokio::test]
async fn the_clock_restarts_on_progress_and_stops_while_a_person_is_asked() {
    const LIMIT: f64 = 2.0;
    let outlast_limit = || tokio::time::sleep(Duration::from_secs_f64(LIMIT * 1.5));
    let progress = async |wire| Rig::impatient(wire, LIMIT).await.call(SERVER, "progress", json!({"steps": 30})).await;
    let asked = async |wire, tool| {
        let rig = Rig::impatient(wire, LIMIT).await;
        let form = json!({"message": "Sure?", "requestedSchema": {"type": "object", "properties": {}}});
        let call = rig.begin(SERVER, tool, json!({"questions": [form]})).await;
        let is_approval = matches!(rig.question().await.ask, QuestionKind::Approval(_));
        outlast_limit().await;
        rig.reply(if is_approval { Answer::Allow { scope: Scope::Once } } else { Answer::Decline }).await;
        rig.end(call).await
    };

    let details: [CallDetail; 6] = tokio::join!(
        progress(Wire::LegacyStdio),
        progress(Wire::ModernHttp),
        asked(Wire::LegacyStdio, "destroy"),
        asked(Wire::LegacyStdio, "elicit"),
        asked(Wire::LegacyHttp, "elicit"),
        asked(Wire::ModernStdio, "elicit"),
    )
    .into();

    assert_eq!(details.map(|detail| detail.call.outcome), [Outcome::Ok; 6]);
}

test_on!(legacy: a_tools_own_error_is_told_from_a_protocol_error);
async fn a_tools_own_error_is_told_from_a_protocol_error(wire: Wire) {
    let rig = Rig::new(wire).await;
    let result = r#"{"content":[{"type":"text","text":"No such file"}],"isError":true}"#;

    let own = rig.raw_result(result).await;
    let protocol = rig.call(SERVER, "error", "{}").await;

    assert_eq!((own.call.outcome, own.result.as_deref()), (Outcome::ToolError, Some(result)));
    let error = call_error(&protocol, Outcome::Failed);
    assert_eq!(error.code, ErrorCode::Server);
    assert_holds(&error.message, "The disk is on fire");
}

test_on!(all: replies_out_of_order_reach_their_own_calls);
async fn replies_out_of_order_reach_their_own_calls(wire: Wire) {
    let rig = Rig::new(wire).await;
    let mut calls = Vec::new();
    for name in ["first", "second", "third"] {
        let arguments = json!({"until": rig.sandbox.path(name)});
        calls.push((name, rig.begin(SERVER, "wait", &arguments).await, arguments));
    }

    for (name, call, arguments) in calls.into_iter().rev() {
        rig.sandbox.write(name, "");
        assert_eq!(result_json(&rig.end(call).await), arguments);
    }
}

test_on!(all: a_call_cut_off_by_a_crash_is_unknown_and_never_replayed);
async fn a_call_cut_off_by_a_crash_is_unknown_and_never_replayed(wire: Wire) {
    let rig = Rig::new(wire).await;

    let detail = rig.call(SERVER, "crash", "{}").await;

    assert_eq!(call_error(&detail, Outcome::Unknown).code, ErrorCode::Unreachable);
    if !wire.is_http() {
        until("a restart that nobody asked for", async || rig.journal().starts().len() == 2).await;
    }
    rig.assert_works().await;
    assert_eq!(rig.journal().calls("crash").len(), 1);
}

#[tokio::test]
async fn a_server_that_keeps_dying_is_restarted_ever_later_and_then_given_up() {
    let rig = Rig::new(Wire::LegacyStdio).await;
    let (_, mut events) = rig.subscribe();

    for run in 1..=5 {
        until("the next run", async || rig.journal().starts().len() == run).await;
        rig.ready(SERVER).await;
        rig.call(SERVER, "crash", "{}").await;
    }

    let failure = rig.failure(SERVER).await;
    assert_eq!((failure.step, failure.exit_code), (Step::Run, Some(7)));
    assert_eq!(failure.stderr.last().unwrap(), "panic: out of cheese");
    let gaps = rig.journal().gaps();
    assert!(gaps.iter().zip([500, 1000, 2000, 4000]).all(|(gap, least)| gap.as_millis() >= least), "{gaps:?}");
    assert!(std::iter::from_fn(|| events.try_recv().ok()).any(|event| {
        matches!(event.change, Change::Servers(ServersChange::Server { server }) if matches!(server.state, ServerState::Restarting { .. }))
    }));

    rig.setup.restart_server(SERVER.into()).await.unwrap();
    rig.ready(SERVER).await;
    rig.assert_works().await;
}

#[tokio::test]
async fn restarting_ends_the_call_in_flight_and_does_not_replay_it() {
    let rig = Rig::new(Wire::LegacyStdio).await;
    let call = rig.begin(SERVER, "wait", "{}").await;
    rig.journal().wait_call("wait").await;

    rig.setup.restart_server(SERVER.into()).await.unwrap();

    let outcome = rig.end(call).await.call.outcome;
    assert!(matches!(outcome, Outcome::Unknown | Outcome::Cancelled), "{outcome:?}");
    until("the second run", async || rig.journal().starts().len() == 2).await;
    rig.assert_works().await;
    assert_eq!(rig.journal().calls("wait").len(), 1);
}

#[tokio::test]
async fn a_server_that_stops_reading_still_lets_calls_time_out_and_wicket_quit() {
    let rig = Rig::impatient(Wire::LegacyStdio, 0.7).await;
    rig.begin(SERVER, "freeze", "{}").await;
    rig.journal().wait_call("freeze").await;
    let more_than_a_pipe_holds = json!({"text": "x".repeat(1 << 20)});

    for _ in 0..2 {
        let detail = rig.call(SERVER, "echo", &more_than_a_pipe_holds).await;
        assert_eq!(detail.call.error.unwrap().code, ErrorCode::TimedOut);
    }

    within("the shutdown", rig.shutdown()).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn servers_that_hang_or_flood_hold_up_no_other() {
    let rig = Rig::new(Wire::LegacyStdio).await;
    let mute = Script { ignores: Some("tools/list".into()), ..Script::default() };
    rig.add("mute", Fixture::new(&rig.sandbox, Wire::LegacyStdio, mute).launch).await;
    let mut troubled = Vec::new();
    for (name, wire, tool) in [
        ("hangs", Wire::LegacyStdio, "wait"),
        ("floods", Wire::LegacyStdio, "flood"),
        ("pours", Wire::ModernHttp, "flood"),
    ] {
        let fixture = Fixture::new(&rig.sandbox, wire, Script::default());
        rig.serve(name, fixture.launch).await;
        troubled.push(rig.begin(name, tool, "{}").await);
        fixture.journal.wait_call(tool).await;
    }
    let is_past_the_logs_end = async || rig.log("floods").await.first().is_some_and(|line| line.number > 1);
    until("the flood to push old lines out of the log", is_past_the_logs_end).await;

    for _ in 0..20 {
        rig.assert_works().await;
    }

    assert_eq!(rig.server("mute").state, ServerState::Starting { step: Step::List });
    for call in troubled {
        rig.gate.cancel_call(call).await.unwrap();
        assert_eq!(rig.end(call).await.call.outcome, Outcome::Cancelled);
    }
    within("the shutdown", rig.shutdown()).await;
}
