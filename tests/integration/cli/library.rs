//! Resources, prompts, roots, transports, tasks and the check for authors.

use wicket_tests::real;

use super::*;

async fn with_everything() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.add("all", &real::everything()).await;
    sandbox
}

#[tokio::test]
async fn resources_are_listed_and_read_by_uri_or_template() {
    let sandbox = with_sample().await;
    sandbox.run(&["call", "todo", "add_todo", "title=Buy milk"]).await.expect_code(0);
    assert_mentions(&sandbox.run(&["resources", "todo"]).await.stdout, &["todo://open", "todo://item/{id}"]);
    let listed = sandbox.run(&["resources", "todo", "--json"]).await.expect_code(0).json();
    assert_eq!((&listed[0]["uri"], &listed[1]["uriTemplate"]), (&json!("todo://open"), &json!("todo://item/{id}")));

    let item = sandbox.run(&["read", "todo", "todo://item/{id}", "id=1"]).await.expect_code(0);
    assert_eq!(item.json()["title"], "Buy milk");
    let result = sandbox.run(&["read", "todo", "todo://item/1", "--json"]).await.expect_code(0).json();
    assert_eq!(result["contents"][0]["text"], item.stdout);

    assert_mentions(&sandbox.run(&["read", "todo", "todo://item/{id}"]).await.expect_code(2).stderr, &["id"]);
    let absent = sandbox.run(&["read", "todo", "todo://item/9"]).await;
    assert!(absent.code != Some(0) && absent.stderr.contains("no to-do with id 9"), "{absent:?}");
}

#[tokio::test]
async fn a_blob_is_summarised_or_saved_decoded() {
    let sandbox = with_everything().await;
    let read = ["read", "all", "demo://resource/dynamic/blob/1"];
    assert_mentions(&sandbox.run(&read).await.expect_code(0).stdout, &["[resource: demo://resource/dynamic/blob/1"]);
    sandbox.run(&[&read[..], &["--output", "saved"]].concat()).await.expect_code(0);
    assert_mentions(&std::fs::read_to_string(sandbox.path("saved")).unwrap(), &["Resource 1"]);
}

#[tokio::test]
async fn prompts_are_listed_and_filled_in_with_text() {
    let sandbox = with_everything().await;
    assert_mentions(&sandbox.run(&["prompts", "all"]).await.stdout, &["args-prompt", "city [state]"]);
    assert_eq!(sandbox.run(&["prompts", "all", "--json"]).await.json()[0]["server"], "all");

    let plain = sandbox.run(&["prompt", "all", "args-prompt", "city=007"]).await.expect_code(0).stdout;
    assert!(plain.starts_with("[user]\n") && plain.contains("007"), "{plain}");
    let result = sandbox.run(&["prompt", "all", "simple-prompt", "--json"]).await.expect_code(0).json();
    assert_eq!(result["messages"][0]["role"], "user");
    for (wrong, cause) in
        [(&["args-prompt"][..], "city"), (&["args-prompt", "city=a", "city=b"], "once"), (&["no"], "no")]
    {
        assert_mentions(&sandbox.run(&[&["prompt", "all"], wrong].concat()).await.expect_code(2).stderr, &[cause]);
    }
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn resources_and_prompts_cannot_act_on_a_terminal() {
    let sandbox = with_sample().await;
    sandbox.run(&["call", "todo", "add_todo", &format!("title={ESCAPES}")]).await.expect_code(0);
    for args in [&["read", "todo", "todo://item/1"][..], &["prompt", "todo", "plan_day", &format!("focus={ESCAPES}")]] {
        assert_escapes_are_spelled_out(&pty::Pty::run(&sandbox, args).expect_code(0).await);
    }
}

#[tokio::test]
async fn a_root_is_made_absolute_shown_for_consent_and_told_to_the_server() {
    let (sandbox, program) = (Sandbox::new(), real::everything());
    let notes = sandbox.folder("notes").display().to_string();
    sandbox.run(&["add", "all", "--root", "nowhere", "--", "program"]).await.expect_code(2);
    let add = ["add", "all", "--root", "notes", "--unconfined", "--", &program.command, &program.args[0], "stdio"];
    assert_mentions(&sandbox.run(&add).await.expect_code(0).stderr, &["not confined"]);
    assert_mentions(&sandbox.run(&["trust", "all"]).await.stderr, &[&notes, "not confined"]);
    assert_eq!(sandbox.run(&["list", "--json"]).await.json()[0]["roots"], json!([notes]));
    assert_mentions(&sandbox.run(&["call", "all", "get-roots-list", "--yes"]).await.expect_code(0).stdout, &["/notes"]);
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn add_says_whether_a_program_is_confined() {
    let sandbox = Sandbox::new();
    let notes = sandbox.folder("notes").display().to_string();
    let loose = sandbox.run(&["add", "loose", "--", "program", &notes]).await.expect_code(0);
    assert_mentions(&loose.stderr, &[&format!("--root {notes}")]);
    let tight = sandbox.run(&["add", "tight", "--root", "notes", "--offline", "--", "program"]).await.expect_code(0);
    assert_mentions(&tight.stderr, &["confined to 1 folder", "no network"]);
    let confinement = sandbox.run(&["list", "--json"]).await.json()[1]["confinement"].take();
    assert_eq!(confinement, json!({"kind": "confined", "folders": [notes], "network": false}));
}

#[tokio::test]
async fn the_chosen_transport_is_the_only_one_tried() {
    let sandbox = Sandbox::new();
    let fixture = Fixture::new(&sandbox, Wire::ModernHttp, Script::default());
    for (transport, code) in [("http", 0), ("sse", 4), ("ws", 4)] {
        sandbox.run(&["add", transport, &fixture.remote().url, "--transport", transport]).await.expect_code(0);
        sandbox.run(&["call", transport, "echo"]).await.expect_code(code);
    }
    let listed = sandbox.run(&["list", "--json"]).await.json();
    assert!(listed.as_array().unwrap().iter().all(|server| server["transport"] == server["name"]), "{listed}");
    sandbox.run(&["add", "x", "--transport", "sse", "--", "program"]).await.expect_code(2);
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_task_shows_its_state_until_its_result_comes() {
    let sandbox = with_everything().await;
    let call = ["call", "all", "simulate-research-query", "topic=owls", "--yes"];
    let screen = pty::Pty::run(&sandbox, &call).expect_code(0).await;
    assert_mentions(&screen, &["Working: ", "owls"]);
}

#[tokio::test]
async fn a_result_that_breaks_its_output_schema_is_printed_and_flagged() {
    let schema = json!({"type": "object", "required": ["total"]});
    let raw = json!({"name": "raw", "inputSchema": {"type": "object"}, "outputSchema": schema});
    let (sandbox, _fixture) = with_fixture(with_tool(raw)).await;
    for (content, is_flagged) in [(json!({"total": 1}), false), (json!({"sum": 1}), true)] {
        let result = raw_result(&json!({"content": [], "structuredContent": content}).to_string());
        let ran = sandbox.run(&["call", "fix", "raw", &result, "--yes"]).await.expect_code(0);
        assert_eq!(ran.json(), content);
        assert_eq!(ran.stderr.contains("outputSchema. total"), is_flagged, "{ran:?}");
        assert_eq!(sandbox.run(&["activity"]).await.stdout.contains("outputSchema"), is_flagged);
    }
}

#[tokio::test]
async fn test_reports_findings_and_fails_only_on_errors() {
    let (sandbox, _fixture) = with_fixture(Script::default()).await;
    let warned = sandbox.run(&["test", "fix"]).await.expect_code(0).stdout;
    assert_mentions(&warned, &["warning: tool undeclared: "]);

    let schema = json!({"type": "object", "properties": {"a": {"type": "nonsense"}}});
    let broken = Script { noisy: true, ..with_tool(json!({"name": "a.b", "inputSchema": schema})) };
    add_fixture(&sandbox, "broken", broken).await;
    let report = sandbox.run(&["test", "broken", "--json"]).await.expect_code(1).json();
    assert_eq!(report["ok"], false);
    for topic in ["noise", "schema", "hints", "name"] {
        assert!(report["findings"].as_array().unwrap().iter().any(|finding| finding["topic"] == topic), "{report}");
    }
}
