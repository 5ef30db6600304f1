//! `wicket call`: arguments, results, exit statuses and signals; and the record in `wicket activity`.

use wicket_tests::within;

use super::*;

fn typed_tool() -> Script {
    let properties = json!({
        "code": {"$ref": "#/$defs/Code"},
        "count": {"type": ["integer", "null"]},
        "flag": {"type": "boolean"},
        "tags": {"type": "array", "items": {"type": "string"}},
    });
    let schema = json!({"type": "object", "properties": properties, "required": ["code"], "$defs": {"Code": {"type": "string"}}});
    with_tool(json!({"name": "typed", "inputSchema": schema, "annotations": {"readOnlyHint": true}}))
}

#[tokio::test]
async fn the_sample_works_from_add_to_delete_inside_its_home() {
    let sandbox = with_sample().await;
    let added = sandbox.run(&["call", "todo", "add_todo", "title=007", "--json"]).await.expect_code(0).json();
    assert_eq!(added["structuredContent"]["title"], "007");
    assert!(sandbox.home().data_dir().join("todo.sqlite").exists());
    sandbox.run(&["call", "todo", "delete_todo", "id=1", "--yes"]).await.expect_code(0);
    let again = sandbox.run(&["call", "todo", "delete_todo", "id=1", "--yes"]).await.expect_code(5);
    assert_mentions(&again.stdout, &["list_todos"]);

    let record = sandbox.run(&["activity", "--json"]).await.expect_code(0).json();
    let fields = |call: &Value| ["server", "tool", "origin", "verdict", "outcome"].map(|key| call[key].clone());
    let expected = [
        ["todo", "delete_todo", "person", "approved", "tool_error"],
        ["todo", "delete_todo", "person", "approved", "ok"],
        ["todo", "add_todo", "person", "allowed", "ok"],
    ];
    assert_eq!(record.as_array().unwrap().iter().map(fields).collect::<Vec<_>>(), expected);

    let newest = sandbox.run(&["activity", "--limit", "2"]).await.expect_code(0);
    assert_eq!(newest.stdout.matches("_todo").count(), 2);
    let before = record[1]["id"].to_string();
    assert_mentions(&newest.stderr, &[&format!("--before {before}")]);
    assert_eq!(sandbox.run(&["activity", "--before", &before, "--json"]).await.json(), json!([record[2]]));
}

#[tokio::test]
async fn arguments_reach_the_server_typed_by_the_schema_and_exact() {
    let (sandbox, fixture) = with_fixture(typed_tool()).await;
    sandbox.write("args.json", r#"{"code": "old", "exact": 0.10000000000000000001}"#);
    let pairs = ["code=true", "count=123456789012345678901234567890", "flag=false", "tags=1", "tags=b"];
    sandbox.run(&[&["call", "fix", "typed", "--args", "@args.json"], &pairs[..]].concat()).await.expect_code(0);
    let sent = r#"{"code":"true","exact":0.10000000000000000001,"count":123456789012345678901234567890,"flag":false,"tags":["1","b"]}"#;
    assert_mentions(&fixture.journal.calls("typed")[0].text, &[sent]);
}

#[tokio::test]
async fn invalid_arguments_name_each_field_and_go_only_with_send_anyway() {
    let (sandbox, fixture) = with_fixture(typed_tool()).await;
    let ran = sandbox.run(&["call", "fix", "typed", "count=many", "flag=3"]).await.expect_code(2);
    assert_mentions(&ran.stderr, &["code: ", "count: ", "flag: ", "--send-anyway"]);
    assert!(fixture.journal.calls("typed").is_empty());

    let sent = sandbox.run(&["call", "fix", "typed", "count=many", "--send-anyway", "--json"]).await.expect_code(0);
    assert_eq!(said(&sent), json!({"count": "many"}));
}

#[tokio::test]
async fn json_prints_the_result_untouched_and_plain_output_summarises_images() {
    let (sandbox, _fixture) = with_fixture(Script::default()).await;
    let result =
        r#"{"content":[{"type":"image","mimeType":"image/png","data":"QUJDREVG"}], "x-new":1.000000000000000000010}"#;
    let call = ["call", "fix", "raw", &raw_result(result), "--json"];
    assert_eq!(sandbox.run(&call).await.expect_code(0).stdout, format!("{result}\n"));
    assert_eq!(sandbox.run(&call[..4]).await.expect_code(0).stdout, "[image: image/png, 6 B]\n");
}

#[tokio::test]
async fn each_kind_of_failure_has_its_exit_status() {
    let (sandbox, fixture) = with_fixture(Script::default()).await;
    assert_mentions(&sandbox.run(&["call", "fix", "error"]).await.expect_code(1).stderr, &["The disk is on fire"]);
    assert_mentions(&sandbox.run(&["call", "fix", "crash"]).await.expect_code(4).stderr, &["7", "out of cheese"]);
    assert_eq!(fixture.journal.calls("crash").len(), 1);

    let program = fixture.program();
    let add = ["add", "brief", "--timeout", "0.2", "--", &program.command, &program.args[0], &program.args[1]];
    sandbox.run(&add).await.expect_code(0);
    sandbox.run(&["call", "brief", "wait"]).await.expect_code(4);
    assert_eq!(last_call(&sandbox).await, "allowed timed_out");
}

#[tokio::test]
async fn closed_pipes_are_no_failure() {
    let (sandbox, _fixture) = with_fixture(Script::default()).await;
    let cases: [(&[&str], i32); 4] = [
        (&["call", "fix", "big", "bytes=1000000"], 0),
        (&["tools"], 0),
        (&["completions", "zsh"], 0),
        (&["remove", "x"], 2),
    ];
    for (args, code) in cases {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = sandbox.wicket(args).stdout(writer.try_clone().unwrap()).stderr(writer).spawn().unwrap();
        assert_eq!(within("the end", command.wait()).await.unwrap().code(), Some(code), "{args:?}");
    }
}

#[cfg(unix)]
#[tokio::test]
async fn a_signal_cancels_the_call_and_stops_the_server() {
    use nix::sys::signal::{Signal, kill};
    use nix::unistd::Pid;

    for (signal, code) in [(Signal::SIGINT, 130), (Signal::SIGTERM, 143)] {
        let (sandbox, fixture) = with_fixture(Script::default()).await;
        let command = sandbox.wicket(&["call", "fix", "wait"]).spawn().unwrap();
        fixture.journal.wait_call("wait").await;
        kill(Pid::from_raw(command.id().unwrap() as i32), signal).unwrap();
        Ran::from(within("the end", command.wait_with_output()).await.unwrap()).expect_code(code);

        assert_eq!(fixture.journal.requests("notifications/cancelled").len(), 1);
        assert!(!wicket_tests::is_alive(fixture.journal.starts()[0]));
        assert_eq!(last_call(&sandbox).await, "allowed cancelled");
    }
}
