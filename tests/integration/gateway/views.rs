//! MCP Apps through the gateway: what an app that shows views is offered, and what those views can reach.

use tokio::process::Command;

use super::*;
use crate::views::with_view;

const AGENT: [&str; 2] = ["--app", "agent"];

fn capabilities() -> Value {
    json!({"extensions": {"io.modelcontextprotocol/ui": {"mimeTypes": ["text/html;profile=mcp-app"]}}})
}

/// A legacy client of the app `agent` that declares MCP Apps.
async fn showing_views(app: &App) -> Client {
    drop(attached(app, "agent").await);
    Client::legacy(&app.sandbox, &AGENT, capabilities()).await
}

/// Adds an allowed fixture that has a view.
async fn serve_view(app: &App, name: &str) -> Fixture {
    let fixture = Fixture::new(&app.sandbox, Wire::LegacyStdio, with_view(json!({})));
    app.serve(name, fixture.launch.clone()).await;
    app.add_rule(RuleEffect::Allow, name.into(), None).await.unwrap();
    fixture
}

/// The `_meta.ui` of each listed tool, by the tool's name.
async fn ui_by_name(client: &mut Client) -> Value {
    let list = client.ask("tools/list", json!({})).await;
    let entry = |tool: &Value| (tool["name"].as_str().unwrap().to_owned(), tool["_meta"]["ui"].clone());
    Value::Object(list["tools"].as_array().unwrap().iter().map(entry).collect())
}

async fn rule_for_views(app: &App, effect: RuleEffect, tool: &str) {
    let draft = RuleDraft { origin: Some(Origin::View), ..RuleDraft::plain(effect, SERVER, Some(tool.into())) };
    app.gate.save_rule(draft, None).await.unwrap();
}

#[tokio::test(flavor = "multi_thread")]
async fn the_official_client_uses_the_samples_view_in_both_eras_and_both_modes() {
    let app = App::new().await;
    let wicket = binary("wicket").display().to_string();
    let sample = Program { command: wicket.clone(), args: vec!["todo-server".into()], ..Program::default() };
    app.serve("todo", Launch::Stdio(sample)).await;
    app.add_rule(RuleEffect::Allow, "todo".into(), None).await.unwrap();
    listening(&app).await;
    let token = new_token(&app, "official").await;
    let url = app.snapshot().gateway.http_url.unwrap();

    let runs = [("legacy", &wicket, false), ("modern", &wicket, true), ("legacy", &url, true), ("modern", &url, false)];
    for (era, target, search) in runs {
        app.gateway.save_app("official".into(), None, search).await.unwrap();
        let mut client = Command::new(real::node());
        client.arg(real::path("clients/views.mjs")).arg(era).arg(target).env_clear();
        client.envs(std::env::var_os("SystemRoot").map(|folder| ("SystemRoot", folder)));
        client.env("HOME", app.sandbox.path("user")).env("WICKET_HOME", app.sandbox.home_dir());
        Ran::of(client.env("MCP_TOKEN", &token).kill_on_drop(true)).await.expect_code(0);
    }
    let calls = record(&app).await;
    let ticks = calls.iter().filter(|call| call.tool == "set_todo_done" && call.outcome == Outcome::Ok);
    assert_eq!(ticks.map(|call| call.app.as_deref()).collect::<Vec<_>>(), [Some("official"); 4]);
}

#[tokio::test]
async fn views_get_only_the_own_names_of_servers_that_have_views() {
    let app = App::new().await;
    let fixture = serve_view(&app, SERVER).await;
    let script = Script { extra_tools: vec![read_only_tool("elsewhere").to_string()], ..Script::default() };
    app.serve("plain", Fixture::new(&app.sandbox, Wire::LegacyStdio, script).launch).await;
    let mut client = showing_views(&app).await;

    let ui = ui_by_name(&mut client).await;
    assert_eq!(ui["fix__show"], json!({"resourceUri": "ui://wicket/fix/fix/page", "visibility": ["model"]}));
    assert_eq!(ui["fix__other"]["resourceUri"], "ui://wicket/fix/fix/other");
    assert_eq!(ui["plain__elsewhere"]["visibility"], json!(["model"]));
    assert_eq!(ui["for_views"]["visibility"], json!(["app"]));
    for absent in ["fix__for_views", "for_models", "elsewhere"] {
        assert_eq!(ui.get(absent), None, "{absent}");
    }

    assert_eq!(said(&client.call("for_views", json!({"a": 1})).await), json!({"a": 1}));
    assert!(text(&client.call("fix__for_views", json!({})).await).contains("not offer this tool to models"));
    assert!(text(&client.call("for_models", json!({})).await).contains("not offer this tool to its views"));
    assert_eq!(client.call("elsewhere", json!({})).await["code"], -32602);
    assert_eq!((fixture.journal.calls("for_views").len(), fixture.journal.calls("for_models").len()), (1, 0));
}

#[tokio::test]
async fn an_app_that_does_not_declare_views_gets_none_of_their_tools() {
    let app = App::new().await;
    let fixture = serve_view(&app, SERVER).await;
    let legacy = attached(&app, "agent").await;
    let other_type = json!({"extensions": {"io.modelcontextprotocol/ui": {"mimeTypes": ["text/uri-list"]}}});
    for mut client in [legacy, Client::modern(&app.sandbox, &AGENT, other_type)] {
        assert!(client.tools().await.iter().all(|name| name.starts_with("fix__") && name != "fix__for_views"));
        assert_eq!(client.call("for_views", json!({})).await["code"], -32602);
    }
    assert!(fixture.journal.calls("for_views").is_empty());
}

#[tokio::test]
async fn rules_for_views_can_only_restrict_an_apps_view() {
    let rig = Rig::scripted(Wire::LegacyStdio, with_view(json!({}))).await;
    rule_for_views(&rig, RuleEffect::Allow, "for_views").await;
    let mut client = showing_views(&rig).await;

    let id = client.begin_call("for_views", json!({})).await;
    let question = rig.reply(Answer::Decline).await;
    assert!(matches!(question.ask, QuestionKind::Approval(Approval { origin: Origin::App, .. })));
    assert_eq!(client.reply(id).await["isError"], true);

    rig.add_rule(RuleEffect::Allow, SERVER.into(), None).await.unwrap();
    rule_for_views(&rig, RuleEffect::Deny, "show").await;
    rig.add_rule(RuleEffect::Deny, SERVER.into(), Some("for_views".into())).await.unwrap();
    for denied in ["show", "for_views"] {
        assert!(!has(&client.tools().await, denied));
        assert!(text(&client.call(denied, json!({})).await).contains("denies it"));
        assert!(rig.journal().calls(denied).is_empty());
    }
    said(&client.call("fix__show", json!({})).await);
}

#[tokio::test]
async fn servers_that_share_a_uri_and_a_tool_name_are_never_confused() {
    let app = App::new().await;
    let a = serve_view(&app, "a").await;
    let b = serve_view(&app, "b").await;
    let mut client = showing_views(&app).await;
    let is_ambiguous = |reply: Value| reply["message"].as_str().is_some_and(|text| text.contains("a and b each have"));
    let ui = ui_by_name(&mut client).await;
    assert!(is_ambiguous(client.call("for_views", json!({})).await));

    let uri = &ui["b__show"]["resourceUri"];
    assert_eq!(client.ask("resources/read", json!({"uri": uri})).await["contents"][0]["uri"], *uri);
    assert_eq!(b.journal.requests("resources/read")[0].json()["params"]["uri"], "ui://fix/page");
    said(&client.call("for_views", json!({})).await);

    // The view of b is still open when the app loses b.
    app.gateway.save_app("agent".into(), Some(vec!["a".into()]), false).await.unwrap();
    assert_eq!(client.call("for_views", json!({})).await["code"], -32602);
    assert_eq!(client.ask("resources/read", json!({"uri": uri})).await["code"], -32002);
    assert!(a.journal.requests("resources/read").is_empty());

    app.gateway.save_app("agent".into(), None, false).await.unwrap();
    client.ask("resources/read", json!({"uri": ui["a__show"]["resourceUri"]})).await;
    assert!(is_ambiguous(client.call("for_views", json!({})).await));
    assert_eq!((a.journal.calls("for_views").len(), b.journal.calls("for_views").len()), (0, 1));
}

#[tokio::test]
async fn search_mode_lists_the_tools_that_have_views_and_announces_changes_to_them() {
    let app = App::new().await;
    serve_view(&app, SERVER).await;
    listening(&app).await;
    app.gateway.save_app("agent".into(), None, true).await.unwrap();
    let mut client = Client::legacy(&app.sandbox, &AGENT, capabilities()).await;

    let ui = ui_by_name(&mut client).await;
    let for_model = ui.as_object().unwrap().iter().filter(|(_, ui)| ui["visibility"] == json!(["model"]));
    let names: Vec<&str> = for_model.map(|(name, _)| name.as_str()).collect();
    assert_eq!(names, ["search_tools", "call_tool", "fix__show", "fix__other"]);
    for name in ["for_views", "fix__for_views"] {
        assert_eq!(client.call("call_tool", json!({"name": name, "arguments": {}})).await["isError"], true);
    }
    said(&client.call("for_views", json!({})).await);

    app.add_rule(RuleEffect::Deny, SERVER.into(), Some("for_views".into())).await.unwrap();
    client.hear("notifications/tools/list_changed").await;
}

#[tokio::test]
async fn a_headless_gateway_serves_an_unlisted_view_by_either_uri_and_its_calls() {
    let app = App::new().await;
    serve_view(&app, SERVER).await;
    let mut client = Client::modern(&app.sandbox, &["--headless"], capabilities());
    for uri in ["ui://fix/page", "ui://wicket/fix/fix/page"] {
        assert_eq!(client.ask("resources/read", json!({"uri": uri})).await["contents"][0]["uri"], uri);
    }
    said(&client.call("for_views", json!({})).await);
}
