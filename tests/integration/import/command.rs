//! `wicket import` as a script uses it.

use super::*;

#[tokio::test]
async fn a_piped_server_waits_for_trust_and_then_answers() {
    let sandbox = Sandbox::new();
    let fixture = Fixture::plain(&sandbox);
    let path = sandbox.write("servers", json!({"mcpServers": {"a": fixture.entry_json()}}).to_string());

    let ran = Ran::of(sandbox.wicket(&["import", "-"]).stdin(std::fs::File::open(path).unwrap())).await.expect_code(0);

    assert_holds(&ran.stdout, &fixture.program().command);
    assert_holds(&ran.stderr, "wicket trust a");
    sandbox.run(&["call", "a", "surroundings"]).await.expect_code(3);
    sandbox.run(&["trust", "a", "--yes"]).await.expect_code(0);
    sandbox.run(&["call", "a", "surroundings"]).await.expect_code(0);
}

#[tokio::test]
async fn set_answers_questions_but_takes_no_secret() {
    let sandbox = Sandbox::new();
    sandbox.write("servers", sample("vs-code.jsonc"));
    let import = async |more: &[&str]| sandbox.run(&[&["import", "servers", "--only", "search"], more].concat()).await;

    let ran = import(&["--set", "search-key=planted"]).await.expect_code(2);
    assert!(!ran.stderr.contains("planted"));
    assert_holds(&import(&["--set", "colour=red"]).await.expect_code(2).stderr, "colour");
    assert_holds(&import(&["--set", "region=mars"]).await.expect_code(2).stderr, "eu, us");
    import(&["--set", "search.region=us", "--set", "search-key=${MINE}", "--name", "mine"]).await.expect_code(0);

    let saved: Value = serde_json::from_str(&sandbox.read_config()).unwrap();
    let [(name, entry)] = saved["mcpServers"].as_object().unwrap().iter().collect::<Vec<_>>()[..] else {
        panic!("{saved}")
    };
    assert_eq!(
        (name.as_str(), &entry["args"][1], &entry["env"]["KEY"]),
        ("mine", &json!("--region=us"), &json!("${MINE}"))
    );
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn without_a_keychain_a_credential_is_written_only_on_request() {
    let sandbox = Sandbox::new();
    sandbox.write("servers", sample("goose.yaml"));

    let ran = sandbox.run(&["import", "servers"]).await;

    assert!(ran.code != Some(0) && ran.stderr.contains("--plain"), "{ran:?}");
    assert!(sandbox.read_config().contains("files-mcp") && !sandbox.read_config().contains("planted"));
    let ran = sandbox.run(&["import", "servers", "--plain", "--json"]).await.expect_code(0);
    assert!(sandbox.read_config().contains("planted") && !ran.stdout.contains("planted"));
}

#[tokio::test]
async fn a_file_with_nothing_usable_fails_and_says_why() {
    let sandbox = Sandbox::new();
    sandbox.write("bad", r#"{"mcpServers": {"a": {"args": []}}}"#);
    sandbox.write("prose", "hello world");

    for (name, reason) in [("bad", "neither a command"), ("prose", "no server"), ("absent", "no such file")] {
        assert_holds(&sandbox.run(&["import", name]).await.expect_code(2).stderr, reason);
    }
}

#[tokio::test]
async fn json_names_each_servers_transport() {
    let sandbox = Sandbox::new();
    let servers = json!({
        "a": {"command": "a"},
        "b": {"type": "streamableHttp", "url": "https://b.example"},
        "c": {"url": "https://c.example", "autoApprove": []},
        "d": {"type": "ws", "url": "wss://d.example"},
    });
    sandbox.write("servers", json!({"mcpServers": servers}).to_string());

    let review = sandbox.run(&["import", "servers", "--dry-run", "--json"]).await.expect_code(0).json();

    let transports: Vec<&Value> = review["servers"].as_array().unwrap().iter().map(|one| &one["transport"]).collect();
    assert_eq!(transports, ["stdio", "http", "sse", "ws"]);
}

#[tokio::test]
async fn white_space_that_only_looks_right_is_named_with_its_line() {
    let sandbox = Sandbox::new();
    for (text, hint) in [
        ("[mcp_servers.a]\ncommand\u{a0}= 'a'", "Line 2 has a no-break space"),
        ("mcpServers:\n  a:\u{a0}\n    command: a", "Line 2 has a no-break space"),
        ("mcpServers:\n  a:\n\tcommand: a", "Line 3 is indented with a tab"),
    ] {
        sandbox.write("servers", text);
        assert_holds(&sandbox.run(&["import", "servers"]).await.expect_code(2).stderr, hint);
    }
}
