//! The gateway with nobody to ask.

use super::*;

const FLAGS: [&str; 3] = ["--headless", "--app", "script"];

async fn home(wire: Wire) -> (Sandbox, Fixture) {
    let sandbox = Sandbox::new();
    let fixture = Fixture::new(&sandbox, wire, Script::default());
    sandbox.add(SERVER, &fixture.program()).await;
    sandbox.run(&["rule", "allow", "fix/elicit"]).await.expect_code(0);
    (sandbox, fixture)
}

fn questions() -> Value {
    let schema = json!({"type": "object", "properties": {"name": {"type": "string"}}});
    json!({"questions": [{"message": "Who?", "requestedSchema": schema}]})
}

fn acceptance() -> Value {
    json!({"action": "accept", "content": {"name": "Ada"}})
}

#[tokio::test]
async fn the_model_hears_only_that_the_person_must_allow_it_and_activity_has_the_rule() {
    let (sandbox, fixture) = home(Wire::LegacyStdio).await;
    let mut client = Client::legacy(&sandbox, &FLAGS, json!({})).await;
    let refused = client.call("fix__echo", json!({})).await;
    assert_eq!((text(&refused), &refused["isError"]), ("The person must allow this call in Wicket.", &json!(true)));
    assert_eq!(fixture.journal.calls("echo").len(), 0);

    let hint = record(&App::open(&sandbox).await).await.remove(0).error.unwrap().hint.unwrap();
    let listed = sandbox.run(&["activity"]).await.expect_code(0).stdout;
    assert!(listed.ends_with(&format!("\nCall 1: {hint}\n")), "{listed}");
    let words: Vec<&str> = hint.split('`').nth(1).unwrap().split(' ').skip(1).collect();
    sandbox.run(&words).await.expect_code(0);
    said(&client.call("fix__echo", json!({})).await);
}

test_on!(stdio: a_form_goes_to_a_client_that_takes_forms_and_is_declined_for_others);
async fn a_form_goes_to_a_client_that_takes_forms_and_is_declined_for_others(wire: Wire) {
    let (sandbox, _) = home(wire).await;
    let mut plain = Client::legacy(&sandbox, &FLAGS, json!({})).await;
    assert_eq!(said(&plain.call("fix__elicit", questions()).await), json!([{"action": "decline"}]));

    let mut legacy = Client::legacy(&sandbox, &FLAGS, json!({"elicitation": {}})).await;
    let id = legacy.begin_call("fix__elicit", questions()).await;
    let asked = legacy.hear("elicitation/create").await;
    assert_eq!(asked["params"]["message"], "fix asks: Who?");
    legacy.send(json!({"id": asked["id"], "result": acceptance()})).await;
    assert_eq!(said(&legacy.reply(id).await), json!([acceptance()]));

    let mut modern = Client::modern(&sandbox, &FLAGS, json!({"elicitation": {"form": {}}}));
    let round = modern.call("fix__elicit", questions()).await;
    assert_eq!(round["resultType"], "input_required");
    let key = round["inputRequests"].as_object().unwrap().keys().next().unwrap();
    let again = json!({
        "name": "fix__elicit", "arguments": questions(),
        "requestState": round["requestState"], "inputResponses": {key: acceptance()},
    });
    assert_eq!(said(&modern.ask("tools/call", again.clone()).await), json!([acceptance()]));
    assert_eq!(modern.ask("tools/call", again).await["code"], -32602);
}

#[tokio::test]
async fn sampling_goes_to_a_client_that_has_a_model() {
    let sandbox = Sandbox::new();
    sandbox.add("all", &real::everything()).await;
    sandbox.run(&["rule", "allow", "all"]).await.expect_code(0);
    let mut client = Client::legacy(&sandbox, &FLAGS, json!({"sampling": {}})).await;
    let tool = "all__trigger-sampling-request";
    until("the tool", async || has(&client.tools().await, tool)).await;
    let id = client.begin_call(tool, json!({"prompt": "Hello"})).await;
    let asked = client.hear("sampling/createMessage").await;
    let reply = json!({"role": "assistant", "model": "its-own", "content": {"type": "text", "text": "Good day"}});
    client.send(json!({"id": asked["id"], "result": reply})).await;
    assert!(text(&client.reply(id).await).contains("Good day"));
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn with_no_display_it_says_so_and_serves_headless() {
    let ran = Sandbox::new().run(&["gateway"]).await.expect_code(0);
    assert!(ran.stderr.contains("headless, as there is no display"), "{ran:?}");
}

#[tokio::test]
async fn a_question_comes_back_only_in_reply_to_a_call_on_its_own_server() {
    let (sandbox, _) = home(Wire::LegacyStdio).await;
    let slow = Fixture::plain(&sandbox);
    sandbox.add("slow", &slow.program()).await;
    sandbox.run(&["rule", "allow", "slow/wait"]).await.expect_code(0);
    let mut client = Client::modern(&sandbox, &FLAGS, json!({"elicitation": {"form": {}}}));
    let waiting = client.begin_call("slow__wait", json!({"until": sandbox.path("go")})).await;
    slow.journal.wait_call("wait").await;
    let round = client.call("fix__elicit", questions()).await;
    assert_eq!(round["resultType"], "input_required");
    let borrowed = json!({"name": "slow__wait", "requestState": round["requestState"]});
    assert_eq!(client.ask("tools/call", borrowed).await["code"], -32602);
    sandbox.write("go", "");
    said(&client.reply(waiting).await);
}

#[tokio::test]
async fn a_client_is_told_when_a_timed_deny_rule_ends() {
    let (sandbox, _) = home(Wire::LegacyStdio).await;
    let mut client = Client::legacy(&sandbox, &FLAGS, json!({})).await;
    assert!(has(&client.tools().await, "fix__echo"));
    sandbox.run(&["rule", "deny", "fix/echo", "--for", "5s"]).await.expect_code(0);
    for is_listed in [false, true] {
        client.hear("notifications/tools/list_changed").await;
        while has(&client.tools().await, "fix__echo") != is_listed {
            client.hear("notifications/tools/list_changed").await;
        }
    }
}

#[tokio::test]
async fn a_gateway_logs_a_failed_server_under_its_apps_name_and_without_credentials() {
    let sandbox = Sandbox::new();
    let program = Program { command: "/absent/ghp_0123456789abcdefghij".into(), ..Program::default() };
    sandbox.add("gone", &program).await;
    let mut client = Client::legacy(&sandbox, &FLAGS, json!({})).await;
    client.tools().await;
    let read = || std::fs::read_to_string(sandbox.home_dir().join("logs/wicket.log")).unwrap_or_default();
    until("a line in the log", async || read().ends_with('\n')).await;
    assert_holds(&read(), " gateway/script[");
    assert_holds(&read(), "WARN The server gone failed. There is no program at ");
    assert_holds(&read(), "[masked]");
}

#[tokio::test]
async fn an_allow_rule_for_a_folder_does_not_cover_a_call_with_another_path() {
    let (sandbox, _) = home(Wire::LegacyStdio).await;
    let (inside, outside) = (sandbox.write("notes/a.txt", ""), sandbox.write("private/b.txt", ""));
    sandbox.run(&["rule", "allow", "fix/write", "--inside", "source=notes"]).await.expect_code(0);
    let mut client = Client::legacy(&sandbox, &FLAGS, json!({})).await;
    said(&client.call("fix__write", json!({"source": inside})).await);
    assert_eq!(client.call("fix__write", json!({"source": inside, "destination": outside})).await["isError"], true);
}
