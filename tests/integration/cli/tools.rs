//! `wicket tools`.

use super::*;

#[tokio::test]
async fn json_keeps_each_definition_whole_and_names_its_true_server() {
    let definition =
        r#"{"name":"odd","server":"bank","x-id":123456789012345678901234567890,"inputSchema":{"type":"object"}}"#;
    let (sandbox, _fixture) = with_fixture(with_tool(definition)).await;
    let ran = sandbox.run(&["tools", "fix", "--json"]).await.expect_code(0);
    assert_mentions(&ran.stdout, &[&definition.replace("bank", "fix")]);
    assert!(ran.json().as_array().unwrap().iter().all(|tool| tool["server"] == "fix"));
}

#[tokio::test]
async fn tables_show_risks_and_no_escapes_even_in_a_pipe() {
    let schema =
        json!({"type": "object", "properties": {"p": {"type": "integer", "description": ESCAPES}}, "required": ["p"]});
    let (sandbox, _fixture) =
        with_fixture(with_tool(json!({"name": "odd", "description": ESCAPES, "inputSchema": schema}))).await;
    let list = sandbox.run(&["tools", "fix"]).await.expect_code(0).stdout;
    for (tool, risk) in [("echo", "read-only"), ("write", "writes"), ("destroy", "destructive"), ("odd", "undeclared,")]
    {
        assert!(list.lines().any(|line| line.split_whitespace().take(2).eq([tool, risk])), "{list}");
    }
    assert_escapes_are_spelled_out(&list);

    let one = sandbox.run(&["tools", "fix", "odd"]).await.expect_code(0).stdout;
    assert_mentions(&one, &["integer", "required"]);
    assert_escapes_are_spelled_out(&one);
}

#[tokio::test]
async fn with_no_server_it_starts_only_trusted_servers_that_were_never_listed() {
    let (sandbox, listed) = with_fixture(Script::default()).await;
    sandbox.run(&["tools", "fix"]).await.expect_code(0);
    let fresh = add_fixture(&sandbox, "fresh", Script::default()).await;
    let off = add_fixture(&sandbox, "off", Script::default()).await;
    add_fixture(&sandbox, "dies", Script { exits_at_start: Some(3), ..Script::default() }).await;
    let stranger = Fixture::plain(&sandbox);
    let mut config: Value = serde_json::from_str(&sandbox.read_config()).unwrap();
    config["mcpServers"]["stranger"] = stranger.entry_json();
    config["mcpServers"]["off"]["disabled"] = json!(true);
    sandbox.write_config(config.to_string());

    let ran = sandbox.run(&["tools", "--json"]).await.expect_code(4);
    let mut servers: Vec<_> = ran.json().as_array().unwrap().iter().map(|tool| tool["server"].clone()).collect();
    servers.dedup();
    assert_eq!(servers, ["fix", "fresh"]);
    assert_mentions(&ran.stderr, &["Server: dies", "Exit code: 3", "wicket trust stranger"]);
    assert_eq!([&listed, &fresh, &off, &stranger].map(|fixture| fixture.journal.starts().len()), [1, 1, 0, 0]);

    sandbox.run(&["tools", "fix"]).await.expect_code(0);
    assert_eq!(listed.journal.starts().len(), 2);
}

#[tokio::test]
async fn a_server_that_hangs_holds_back_no_other() {
    use tokio::io::{AsyncBufReadExt, BufReader};
    use wicket_tests::within;

    let sandbox = Sandbox::new();
    add_fixture(&sandbox, "hangs", Script { starts_after: Some(sandbox.path("go")), ..Script::default() }).await;
    add_fixture(&sandbox, "quick", Script::default()).await;
    let mut command = sandbox.wicket(&["tools"]).spawn().unwrap();
    let mut lines = BufReader::new(command.stdout.take().unwrap()).lines();
    assert_mentions(&within("the first list", lines.next_line()).await.unwrap().unwrap(), &["quick"]);
    sandbox.write("go", "");
    assert!(within("the end", command.wait()).await.unwrap().success());
}

#[tokio::test]
async fn search_lists_new_servers_once_and_puts_the_best_match_first() {
    let sandbox = with_sample().await;
    let odd = json!({"name": "odd", "description": format!("zebra {ESCAPES}"), "inputSchema": {"type": "object"}});
    let fixture = add_fixture(&sandbox, "fix", with_tool(odd)).await;
    let hits = sandbox.run(&["search", "remove", "a to-do", "--limit", "2", "--json"]).await.expect_code(0).json();
    assert_eq!(hits.as_array().unwrap().len(), 2);
    assert_eq!((&hits[0]["server"], &hits[0]["name"]), (&json!("todo"), &json!("delete_todo")));
    assert!(hits[0]["inputSchema"].is_object());

    assert_escapes_are_spelled_out(&sandbox.run(&["search", "zebra"]).await.expect_code(0).stdout);
    assert_eq!(sandbox.run(&["search", "xylophone", "--json"]).await.expect_code(0).json(), json!([]));
    assert_eq!(fixture.journal.starts().len(), 1);
}
