//! A server's errors, an app's `_meta`, and nulls in definitions.

use super::*;

async fn allowing_scripted(wire: Wire, script: Script) -> Rig {
    let rig = Rig::scripted(wire, script).await;
    rig.add_rule(RuleEffect::Allow, SERVER.into(), None).await.unwrap();
    rig
}

fn with_library() -> Script {
    Script::default()
        .offering("resources", json!({}))
        .offering("prompts", json!({}))
        .offering("completions", json!({}))
        .replying("resources/list", json!({"resources": [{"uri": "a://b", "name": "b"}]}))
        .replying("prompts/list", json!({"prompts": [{"name": "greet"}]}))
}

fn library_requests() -> [(&'static str, Value); 3] {
    let reference = json!({"type": "ref/prompt", "name": "fix__greet"});
    [
        ("resources/read", json!({"uri": "a://b"})),
        ("prompts/get", json!({"name": "fix__greet"})),
        ("completion/complete", json!({"ref": reference, "argument": {"name": "a", "value": ""}})),
    ]
}

#[tokio::test]
async fn a_servers_error_reaches_the_app_with_its_code_and_every_digit_of_its_data() {
    let (scratch, call) = (Sandbox::new(), [("tools/call", json!({"name": "fix__echo"}))]);
    let error = r#"{"code":-32010,"message":"Over quota","data":{"used":12345678901234567890123,"of":1.10,"by":null}}"#;
    let reply = Canned::Members(scratch.write("reply", format!(r#""error":{error}"#)));
    let requests = [&call[..], &library_requests()].concat();
    let script = requests.iter().fold(with_library(), |script, (method, _)| script.then(method, reply.clone()));
    let rig = allowing_scripted(Wire::LegacyStdio, script).await;
    let mut client = attached(&rig, "agent").await;

    for (method, params) in requests {
        let id = client.begin(method, params).await;
        let line = loop {
            let line = client.read_line().await;
            if !line.contains("list_changed") {
                break line;
            }
        };
        assert_eq!(line, format!(r#"{{"jsonrpc":"2.0","id":{id},"error":{error}}}"#));
    }
}

#[tokio::test]
async fn a_code_about_wickets_own_connection_is_not_passed_on_and_a_missing_resource_has_the_apps_code() {
    let script =
        with_library().then("prompts/get", Canned::Error(-32022)).then("resources/read", Canned::Error(-32002));
    let rig = allowing_scripted(Wire::LegacyStdio, script).await;
    let legacy = attached(&rig, "agent").await;
    let modern = Client::modern(&rig.sandbox, &["--app", "agent"], json!({}));

    for (mut client, not_found) in [(legacy, -32002), (modern, -32602)] {
        assert_eq!(client.ask("prompts/get", json!({"name": "fix__greet"})).await["code"], -32603);
        assert_eq!(client.ask("resources/read", json!({"uri": "a://b"})).await["code"], not_found);
    }
}

/// Only on Linux are tests kept from the real keychain.
#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_secret_in_an_error_reaches_neither_the_app_nor_the_record() {
    let (app, secret) = (App::new().await, "sk-Planted-0123456789");
    let error = json!({"code": 1, "message": secret, "data": {"key": secret}});
    let script = Script::default()
        .then("tools/call", Canned::Members(app.sandbox.write("reply", format!(r#""error":{error}"#))));
    let mut program = Fixture::new(&app.sandbox, Wire::LegacyStdio, script).program();
    program.env.insert("API_KEY".into(), secret.into());
    app.serve(SERVER, Launch::Stdio(program)).await;
    app.add_rule(RuleEffect::Allow, SERVER.into(), None).await.unwrap();

    let seen = attached(&app, "agent").await.call("fix__echo", json!({})).await;

    assert_eq!(seen.to_string(), error.to_string().replace(secret, "[secret fix.API_KEY]"));
    assert!(!json!(record(&app).await).to_string().contains(secret));
}

test_on!(stdio: meta_reaches_the_server_less_the_keys_of_the_apps_own_connection);
async fn meta_reaches_the_server_less_the_keys_of_the_apps_own_connection(wire: Wire) {
    let rig = allowing_scripted(wire, with_library()).await;
    drop(attached(&rig, "agent").await);
    let mut client = Client::modern(&rig.sandbox, &["--app", "agent"], json!({"marked": "of the hop"}));

    for (method, mut params) in library_requests().into_iter().chain([("tools/call", json!({"name": "fix__echo"}))]) {
        params["_meta"] = json!({
            "traceparent": "00-1-2-01", "com.example/user": {"id": 7},
            "progressToken": "of the hop", "dev.mcp/key": "of the hop", "io.modelcontextprotocol/clientInfo": "of the hop",
        });
        client.ask(method, params).await;

        let sent = rig.journal().requests(method).remove(0);
        let meta = &sent.json()["params"]["_meta"];
        assert_eq!((&meta["traceparent"], &meta["com.example/user"]), (&json!("00-1-2-01"), &json!({"id": 7})));
        assert_eq!(meta["io.modelcontextprotocol/protocolVersion"] == MODERN, wire.is_modern());
        assert!(!sent.text.contains("of the hop"), "{}", sent.text);
    }
}

#[tokio::test]
async fn a_definition_keeps_its_nulls_except_where_the_specification_has_none() {
    let schema = json!({"type": "object", "properties": {"a": {"default": null, "enum": [null]}}});
    let tool = json!({"name": "odd", "inputSchema": schema, "x-owner": null, "description": null, "annotations": null});
    let rig =
        allowing_scripted(Wire::LegacyStdio, Script { extra_tools: vec![tool.to_string()], ..Script::default() }).await;

    let list = attached(&rig, "agent").await.ask("tools/list", json!({})).await;

    assert_eq!(list["tools"][0], json!({"name": "fix__odd", "inputSchema": schema, "x-owner": null}));
}
