//! What passes between an app and the servers.

use wicket_core::api::ActivityChange;

use super::*;

test_on!(all: results_pass_as_the_text_that_the_server_sent);
async fn results_pass_as_the_text_that_the_server_sent(wire: Wire) {
    let rig = allowing(wire).await;
    let mut client = attached(&rig, "agent").await;
    let result = r#"{"content":[],"structuredContent":{"n":12345678901234567890123,"x":1.10},"resultType":"complete"}"#;
    client.begin_call("fix__raw", base64_argument(result)).await;
    assert_eq!(client.read_line().await, format!(r#"{{"jsonrpc":"2.0","id":2,"result":{result}}}"#));
}

#[tokio::test]
async fn a_modern_client_discovers_listens_and_is_told_of_a_wrong_version() {
    let rig = allowing(Wire::LegacyStdio).await;
    drop(attached(&rig, "agent").await);
    let mut client = Client::modern(&rig.sandbox, &["--app", "agent"], json!({}));
    assert_eq!(client.ask("server/discover", json!({})).await["supportedVersions"][0], MODERN);
    assert_eq!(client.call("fix__echo", json!({})).await["resultType"], "complete");
    let id = client.begin("subscriptions/listen", json!({"notifications": {"toolsListChanged": true}})).await;
    client.hear("notifications/subscriptions/acknowledged").await;
    said(&client.call("fix__set_tool", json!({"tool": read_only_tool("write")})).await);
    let changed = client.hear("notifications/tools/list_changed").await;
    assert_eq!(changed["params"]["_meta"]["io.modelcontextprotocol/subscriptionId"], id);
    assert!(!has(&client.tools().await, "fix__write"), "a changed tool is hidden");

    let meta = json!({"io.modelcontextprotocol/protocolVersion": "2099-01-01"});
    client.send(json!({"id": 99, "method": "tools/list", "params": {"_meta": meta}})).await;
    assert_eq!(client.reply(99).await["code"], -32022);
}

#[tokio::test]
async fn bad_input_gets_an_error_and_the_connection_goes_on() {
    let rig = allowing(Wire::LegacyStdio).await;
    let mut client = attached(&rig, "agent").await;
    client.send_line("{not json").await;
    assert_eq!(client.next(|message| message["error"].is_object()).await["error"]["code"], -32700);
    assert_eq!(client.call("nothing", json!({})).await["code"], -32602);
    assert!(text(&client.call("fix__echo", json!({"text": 1})).await).contains("/text"));
    said(&client.call("fix__echo", json!({})).await);
}

#[tokio::test]
async fn cancelling_a_running_call_reaches_its_server() {
    let rig = allowing(Wire::LegacyStdio).await;
    let mut client = attached(&rig, "agent").await;
    let id = client.begin_call("fix__wait", json!({})).await;
    rig.journal().wait_call("wait").await;
    rig.wait_for("the call in the window", |state| state.calls.into_iter().find(|call| call.tool == "wait")).await;
    client.send(json!({"method": "notifications/cancelled", "params": {"requestId": id}})).await;
    until("the cancellation", async || has(&rig.journal().methods(), "notifications/cancelled")).await;
    assert_eq!(record(&rig).await[0].outcome, Outcome::Cancelled);
}

#[cfg(unix)]
#[tokio::test]
async fn a_server_that_never_answers_holds_up_no_other_and_odd_names_become_safe() {
    let app = App::new().await;
    app.add("mute", Launch::Stdio(Program { command: "sleep".into(), args: vec!["600".into()], ..Program::default() }))
        .await;
    app.serve("my notes", Fixture::plain(&app.sandbox).launch).await;
    app.add_rule(RuleEffect::Allow, "my notes".into(), None).await.unwrap();
    let mut client = attached(&app, "agent").await;
    let echo = client.tools().await.remove(0);
    assert!(echo.starts_with("my_notes_echo_"), "{echo}");
    assert_eq!(said(&client.call(&echo, json!({"text": "a"})).await), json!({"text": "a"}));
}

#[tokio::test]
async fn resources_and_prompts_are_merged_recorded_and_covered_by_a_deny_for_their_server() {
    let app = App::new().await;
    for name in ["a", "b"] {
        app.serve(name, Launch::Stdio(real::everything())).await;
    }
    app.wait_for("both libraries", |state| state.servers.iter().all(|it| it.prompt_count.is_some()).then_some(()))
        .await;
    let mut client = attached(&app, "agent").await;
    let uris = client.list("resources", "uri").await;
    let (of_a, of_b) = (&uris[0], &uris[uris.len() / 2]);
    assert_eq!(*of_b, format!("wicket://b--resources/{of_a}"));
    for uri in [of_a.as_str(), of_b.as_str(), "demo://resource/dynamic/text/7"] {
        let read = client.ask("resources/read", json!({"uri": uri})).await;
        assert!(read["contents"][0]["text"].is_string(), "{read}");
    }
    assert!(client.ask("prompts/get", json!({"name": "b__simple-prompt"})).await["messages"].is_array());
    let reference = json!({"type": "ref/prompt", "name": "b__completable-prompt"});
    let asked = json!({"ref": reference, "argument": {"name": "department", "value": "Eng"}});
    assert_eq!(client.ask("completion/complete", asked).await["completion"]["values"], json!(["Engineering"]));

    assert_eq!(client.ask("resources/subscribe", json!({"uri": of_b})).await, json!({}));
    app.add_rule(RuleEffect::Allow, "b".into(), None).await.unwrap();
    client.call("b__toggle-subscriber-updates", json!({})).await;
    assert_eq!(client.hear("notifications/resources/updated").await["params"]["uri"], *of_b);

    app.add_rule(RuleEffect::Deny, "b".into(), None).await.unwrap();
    client.hear("notifications/prompts/list_changed").await;
    assert!(client.list("prompts", "name").await.iter().all(|name| name.starts_with("a__")));
    assert!(client.ask("resources/read", json!({"uri": of_b})).await["code"].is_i64());
    let entries: Vec<_> =
        record(&app).await.iter().map(|it| format!("{:?} {} {:?}", it.kind, it.server, it.outcome)).collect();
    assert_eq!(entries, ["Read a Ok", "Read b Ok", "Read a Ok", "Prompt b Ok", "Call b Ok", "Read b NotRun"]);
    drop(client);
    app.wait_for("its instance's end", |state| state.servers[1].instances[1].has_ended.then_some(())).await;
    assert_eq!(app.server("b").watched, [""; 0], "the window's instance never subscribed");
}

#[tokio::test]
async fn the_window_hears_of_a_quick_call_once_it_is_on_record() {
    let rig = allowing(Wire::LegacyStdio).await;
    let mut client = attached(&rig, "agent").await;
    let (_, mut events) = rig.subscribe();
    said(&client.call("fix__echo", json!({})).await);
    // On a loaded machine the call may be slow enough to be followed.
    let tells = |change| match change {
        Change::Activity(ActivityChange::Call { call }) => call.outcome.is_final(),
        other => other == Change::StoreChanged,
    };
    within("word of the call", async { while !tells(events.recv().await.unwrap().change) {} }).await;
    assert_eq!(rig.activity.activity(None, 1, None).await.unwrap()[0].outcome, Outcome::Ok);
}

/// Only on Linux are tests kept from the real keychain. Without one, the app holds the secret in memory.
#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_secret_that_a_server_repeats_reaches_no_app() {
    let app = App::new().await;
    let mut program = Fixture::plain(&app.sandbox).program();
    program.env.insert("API_KEY".into(), "sk-Planted-0123456789".into());
    app.serve(SERVER, Launch::Stdio(program)).await;
    app.add_rule(RuleEffect::Allow, SERVER.into(), None).await.unwrap();
    let seen = said(&attached(&app, "agent").await.call("fix__surroundings", json!({})).await);
    assert_eq!(seen["env"]["API_KEY"], "[secret fix.API_KEY]");
}

#[tokio::test]
async fn a_deny_rule_hides_tools_of_each_server_that_its_pattern_matches() {
    let rig = allowing(Wire::LegacyStdio).await;
    for target in ["f?x/echo", "*x/write", "g*/destroy"] {
        rig.sandbox.run(&["rule", "deny", target]).await.expect_code(0);
    }
    let tools = attached(&rig, "agent").await.tools().await;
    assert_eq!(["fix__echo", "fix__write", "fix__destroy"].map(|tool| has(&tools, tool)), [false, false, true]);
}
