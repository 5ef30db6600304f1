//! The record of messages, and replay.

use wicket_core::api::ClientChange;

use super::*;

async fn only_row_of(app: &App, call: i64) -> TrafficDetail {
    let rows = rows(app, TrafficFilter { call: Some(call), ..TrafficFilter::default() }).await;
    assert_eq!(rows.len(), 1, "{rows:#?}");
    app.servers.traffic_detail(rows[0].id).await.unwrap()
}

async fn replay(rig: &Rig, message: impl ToString) -> Result<Replayed> {
    within("the replay", rig.checks.replay(SERVER.into(), message.to_string(), false)).await
}

test_on!(all: a_request_is_paired_with_its_reply_as_they_travelled);
async fn a_request_is_paired_with_its_reply_as_they_travelled(wire: Wire) {
    let (rig, result) = (Rig::new(wire).await, r#"{ "content" : [], "n": 1.10, "half": "\ud800" }"#);

    let TrafficDetail { row, message, reply, http } = only_row_of(&rig, rig.raw_result(result).await.call.id).await;

    assert_eq!(*message.unwrap().text, rig.journal().calls("raw")[0].text);
    assert_holds(&reply.unwrap().text, result);
    assert_eq!((&*row.method, row.subject, row.state), ("tools/call", Some("raw".into()), TrafficState::Ok));
    assert!(row.duration_ms.is_some() && row.can_replay);
    assert_eq!(row.http_status, wire.is_http().then_some(200));
    if let Some(http) = http {
        assert!(http.request_headers.iter().any(|(name, _)| name == "mcp-protocol-version"));
        assert!(http.response_headers.contains(&("content-type".into(), "text/event-stream".into())));
    }
}

test_on!(legacy: a_servers_own_request_is_paired_with_our_answer);
async fn a_servers_own_request_is_paired_with_our_answer(wire: Wire) {
    let rig = Rig::new(wire).await;

    rig.call(SERVER, "request", json!({"method": "made/up"})).await;

    let detail = rig.servers.traffic_detail(rows_of(&rig, "made/up").await[0].id).await.unwrap();
    assert_eq!(
        (detail.row.direction, detail.row.state, detail.row.can_replay),
        (Direction::Received, TrafficState::Error, false)
    );
    assert_holds(&detail.reply.unwrap().text, "Method not found");
}

#[tokio::test]
async fn rows_are_filtered_searched_exported_and_cleared() {
    let rig = Rig::scripted(Wire::LegacyStdio, Script { noisy: true, ..Script::default() }).await;
    rig.servers.clear_traffic(None).await.unwrap();
    rig.call(SERVER, "echo", json!({"text": "A needle (1)"})).await;
    rig.call(SERVER, "error", "{}").await;
    rig.raw_result(r#"{"content":[],"isError":true}"#).await;
    let waiting = rig.begin(SERVER, "wait", "{}").await;
    rig.journal().wait_call("wait").await;
    rig.gate.cancel_call(waiting).await.unwrap();
    rig.end(waiting).await;
    let subjects = async |filter| rows(&rig, filter).await.into_iter().flat_map(|row| row.subject).collect::<Vec<_>>();

    assert_eq!(subjects(TrafficFilter { text: "NEEDLE (".into(), ..TrafficFilter::default() }).await, ["echo"]);
    assert_eq!(
        subjects(TrafficFilter { problems_only: true, ..TrafficFilter::default() }).await,
        ["error", "raw", "wait"]
    );
    let ours = TrafficFilter {
        kinds: vec![TrafficKind::Notification],
        direction: Some(Direction::Sent),
        ..TrafficFilter::default()
    };
    assert_eq!(rows(&rig, ours).await.iter().map(|row| &*row.method).collect::<Vec<_>>(), ["notifications/cancelled"]);

    let exported = rig.servers.export_traffic(TrafficFilter::default()).await.unwrap();
    let lines: Vec<Value> = exported.lines().map(parsed).collect();
    assert_eq!(lines.len(), rig.servers.traffic(TrafficFilter::default(), 1).await.unwrap().matching);
    assert_eq!(lines[0]["message"]["params"]["arguments"]["text"], "A needle (1)");
    assert_eq!((&lines[1]["kind"], &lines[1]["message"]), (&json!("stray"), &json!("Welcome to the fixture!")));
}

#[tokio::test]
async fn secrets_are_masked_in_urls_headers_frames_and_search() {
    const KEY: &str = "sk-live-4f9a8b7c6d5e4f3a2b1c";
    let rig = Rig::unsaved(Wire::ModernHttp, Script::default()).await;
    let mut remote = rig.fixture.remote();
    remote.url += &format!("?api_key={KEY}");
    remote.headers.extend([("X-Tenant".into(), KEY.into()), ("Cookie".into(), "a=1".into())]);
    rig.serve(SERVER, Launch::Http(remote)).await;

    // The second is cut in the middle of the secret.
    for padding in [0, (1 << 20) - 110] {
        rig.call(SERVER, "echo", json!({"text": "x".repeat(padding) + &KEY.repeat(10)})).await;
    }

    let exported = rig.servers.export_traffic(TrafficFilter::default()).await.unwrap();
    assert_holds(&rig.journal().calls("echo")[0].text, KEY);
    assert!(!exported.contains("sk-l") && !exported.contains("a=1") && exported.contains("[secret "));
    assert_eq!(rows(&rig, TrafficFilter { text: KEY.into(), ..TrafficFilter::default() }).await, []);
}

#[tokio::test]
async fn large_messages_are_cut_and_old_ones_make_room() {
    let rig = Rig::new(Wire::LegacyStdio).await;
    let mut last = 0;
    for _ in 0..17 {
        last = rig.call(SERVER, "big", json!({"bytes": 1_100_000})).await.call.id;
    }

    let reply = only_row_of(&rig, last).await.reply.unwrap();
    assert!(reply.is_cut && reply.text.len() == 1 << 20 && reply.bytes > 1_100_000);
    assert_eq!(rows_of(&rig, "tools/call").await.len(), 15);
}

test_on!(stdio: a_flood_is_bounded_spares_the_requests_and_is_announced_only_to_those_who_look);
async fn a_flood_is_bounded_spares_the_requests_and_is_announced_only_to_those_who_look(wire: Wire) {
    let rig = Rig::new(wire).await;
    rig.serve("other", Fixture::plain(&rig.sandbox).launch).await;
    let (_, mut events) = rig.subscribe();
    let flood = rig.begin(SERVER, "flood", "{}").await;
    let wait_lines = async |count| {
        until("the flood", async || !rig.servers.server_log(SERVER.into(), None, count).await.unwrap().is_empty()).await
    };
    let mut announcements = || {
        let changes = std::iter::from_fn(|| events.try_recv().ok());
        changes.filter(|event| matches!(event.change, Change::Client(ClientChange::TrafficChanged { .. }))).count()
    };

    wait_lines(5000).await;
    assert_echoes(&rig, "other").await;
    assert_eq!(announcements(), 0);

    let list = rig
        .servers
        .traffic(TrafficFilter { server: Some(SERVER.into()), ..TrafficFilter::default() }, usize::MAX)
        .await
        .unwrap();
    assert!(list.dropped > 1000 && list.rows.len() < 1010, "{} rows", list.rows.len());
    assert!(list.rows.iter().any(|row| row.call == Some(flood)));
    assert_eq!(rig.log(SERVER).await.len(), 2000);
    let mut heard = 0;
    until("the announcement", async || {
        heard += announcements();
        heard > 0
    })
    .await;
    wait_lines(rig.log(SERVER).await[0].number + 7000).await;
    assert_eq!(heard + announcements(), 1);
    rig.shutdown().await;
}

test_on!(stdio: a_replayed_tool_call_passes_the_gate);
async fn a_replayed_tool_call_passes_the_gate(wire: Wire) {
    let rig = Rig::new(wire).await;
    let original = only_row_of(&rig, rig.call(SERVER, "echo", json!({"text": "a"})).await.call.id)
        .await
        .message
        .unwrap()
        .text
        .into_inner();
    let started = async |message: String| match replay(&rig, message).await.unwrap() {
        Replayed::Call { start: RunStart::Started { call } } => call,
        other => panic!("{other:?}"),
    };

    let edited = started(original.replace(r#""a""#, r#""b","n":9007199254740993"#)).await;
    assert_eq!(result_text(&rig.end(edited).await), r#"{"text":"b","n":9007199254740993}"#);

    let risky = started(original.replace("echo", "destroy").replace("tools/call", r"tools\u002fcall")).await;
    assert!(matches!(
        rig.reply(Answer::Decline).await.ask,
        QuestionKind::Approval(Approval { origin: Origin::Person, .. })
    ));
    assert_eq!(rig.end(risky).await.call.verdict, Verdict::Denied);
    assert_eq!(rig.journal().requests("tools/call").len(), 2);
}

test_on!(http: other_requests_are_replayed_only_if_they_list_or_read);
async fn other_requests_are_replayed_only_if_they_list_or_read(wire: Wire) {
    let rig = Rig::new(wire).await;

    let Replayed::Sent { row } =
        replay(&rig, json!({"id": 1, "method": "resources/read", "params": {"uri": "a://b"}})).await.unwrap()
    else {
        panic!("it is no tool call")
    };
    let detail = rig.servers.traffic_detail(row).await.unwrap();
    assert_eq!((detail.row.subject, detail.row.state), (Some("a://b".into()), TrafficState::Error));

    for refused in [
        r#"{"method":"Tools/Call","params":{"name":"destroy"}}"#,
        r#"{"method":"ping","method":"tools/call","params":{"name":"destroy"}}"#,
        r#"[{"method":"tools/call","params":{"name":"destroy"}}]"#,
        r#"{"method":"initialize"}"#,
        r#"{"method":"tools/call"}"#,
        r#"{"method":"ping","params":[]}"#,
        "{",
    ] {
        assert_eq!(replay(&rig, refused).await.unwrap_err().code, ErrorCode::Invalid, "{refused}");
    }
    assert!(rig.journal().received().iter().all(|message| !message.text.contains("destroy")));
}
