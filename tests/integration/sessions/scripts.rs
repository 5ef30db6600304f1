//! `wicket call --session`, held by the desktop or by a background process.

use super::*;

/// Adds the fixture. A tool that `set_tool` gives it is state that only one of its processes has.
async fn add_fixture(sandbox: &Sandbox) -> Fixture {
    let fixture = Fixture::new(sandbox, Wire::LegacyStdio, Script::default());
    let Launch::Stdio(program) = &fixture.launch else { unreachable!() };
    sandbox.add(SERVER, program).await;
    fixture
}

async fn call(sandbox: &Sandbox, session: &str, words: &[&str]) -> Ran {
    sandbox.run(&[&["call", "--session", session, SERVER], words].concat()).await
}

/// Only Linux can lack a display, so only there does a background process hold sessions.
#[cfg(target_os = "linux")]
async fn background_exits(sandbox: &Sandbox) {
    // Connecting would keep it alive, so this waits for its socket to be removed.
    until("the background process to exit", async || !sandbox.home_dir().join("gateway/socket-scripts").exists()).await;
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn with_no_display_a_background_process_keeps_each_scripts_state_until_it_ends() {
    let sandbox = Sandbox::new();
    let _fixture = add_fixture(&sandbox).await;
    const ADD_TOOL: &str = r#"{"tool": {"name": "added", "inputSchema": {"type": "object"}}}"#;
    let adding = ["set_tool", "--args", ADD_TOOL];
    let (first, second) = tokio::join!(call(&sandbox, "job", &adding), call(&sandbox, "other", &["echo"]));
    first.expect_code(0);
    second.expect_code(0);

    let has_tool = async |session| !call(&sandbox, session, &["added"]).await.stderr.contains("has no tool");
    until("the new tool", async || has_tool("job").await).await;
    assert!(!has_tool("other").await);
    assert!(wicket_core::socket::connect(&sandbox.home()).await.is_err(), "nothing takes it for the desktop");
    let job = named(&sandbox, "job").await;
    assert_eq!(json!([job["kind"], job["link"], job["now"]]), json!(["script", "headless", true]));
    assert_eq!(sandbox.run(&["activity", "--session", "job", "--json"]).await.json()[0]["session"], job["id"]);

    sandbox.run(&["session", "end", "job"]).await.expect_code(0);
    assert!(!has_tool("job").await, "the name now stands for a new session");
    sandbox.run(&["session", "end", "job"]).await.expect_code(0);
    call(&sandbox, "other", &["echo", "--idle", "1s"]).await.expect_code(0);
    background_exits(&sandbox).await;
    assert!(listed(&sandbox).await.iter().all(|session| session["now"] == false));
    assert_holds(&call(&sandbox, "17", &["echo"]).await.expect_code(2).stderr, "not a name");
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn the_background_process_answers_nothing_that_the_command_line_did_not() {
    let sandbox = Sandbox::new();
    let fixture = add_fixture(&sandbox).await;
    project(&sandbox, "shop").await;

    assert_holds(&call(&sandbox, "job", &["destroy"]).await.expect_code(3).stderr, "--yes");
    call(&sandbox, "job", &["destroy", "--yes"]).await.expect_code(0);
    call(&sandbox, "job", &["echo", "--args", r#"{"text": 1}"#]).await.expect_code(2);
    assert_holds(&call(&sandbox, "job", &["echo", "--project", "shop"]).await.expect_code(2).stderr, "no project");
    sandbox.run(&["add", "bad", "--", binary("wicket").to_str().unwrap(), "nonsense"]).await.expect_code(0);
    assert_holds(&sandbox.run(&["call", "--session", "job", "bad", "any"]).await.expect_code(4).stderr, "nonsense");
    sandbox.run(&["rule", "deny", "fix/write"]).await.expect_code(0);
    call(&sandbox, "job", &["write", "--yes"]).await.expect_code(3);
    assert_eq!(fixture.journal.requests("tools/call").len(), 1);

    let schema = json!({"type": "object", "properties": {"name": {"type": "string"}}, "required": ["name"]});
    let form = json!({"questions": [{"message": "Who?", "requestedSchema": schema}]}).to_string();
    let fill = async |answer| call(&sandbox, "job", &["elicit", "--args", &form, "--answer", answer]).await;
    assert_holds(&fill(r#"{"name": "given"}"#).await.expect_code(0).stdout, "given");
    assert_holds(&fill("{}").await.expect_code(2).stderr, "does not fit the form");
    assert_holds(&call(&sandbox, "job", &["elicit", "--args", &form]).await.stdout, "cancel");

    // Once an app is accepted, it could be the one that types --yes.
    let app = App::start(&sandbox).await;
    app.gateway.save_app("agent".into(), None, false).await.unwrap();
    assert_holds(&call(&sandbox, "job", &["destroy", "--yes"]).await.expect_code(3).stderr, "must be confirmed");
    app.open_gateway().await.unwrap();
    let (ran, asked) = tokio::join!(call(&sandbox, "job", &["destroy", "--yes"]), app.reply(Answer::Proceed));
    ran.expect_code(0);
    assert!(
        matches!(asked.ask, QuestionKind::Command { effects, .. } if effects.contains(&"Use the session job".to_owned()))
    );

    sandbox.run(&["session", "end", "job"]).await.expect_code(0);
    background_exits(&sandbox).await;
}

#[tokio::test]
async fn the_desktop_holds_a_session_and_puts_its_questions_in_the_window() {
    let sandbox = Sandbox::new();
    let fixture = add_fixture(&sandbox).await;
    let app = App::start(&sandbox).await;
    accept(&app, &[]).await;

    let (ran, _) = tokio::join!(call(&sandbox, "job", &["destroy"]), app.reply(Answer::Allow { scope: Scope::Once }));
    assert_holds(&ran.expect_code(0).stderr, "Wicket's window");
    assert_eq!(named(&sandbox, "job").await["link"], "attached");

    let mut leaving = sandbox.wicket(&["call", "--session", "job", SERVER, "destroy"]).spawn().unwrap();
    app.question().await;
    leaving.kill().await.unwrap();
    app.wait_no_questions().await;

    app.gateway.save_app("agent".into(), None, false).await.unwrap();
    let (ran, asked) = tokio::join!(call(&sandbox, "job", &["destroy", "--yes"]), app.reply(Answer::Decline));
    ran.expect_code(3);
    assert!(matches!(asked.ask, QuestionKind::Command { .. }));

    sandbox.run(&["session", "pause", "job"]).await.expect_code(0);
    let (ran, _) = tokio::join!(sandbox.run(&["session", "end", "job"]), app.reply(Answer::Decline));
    ran.expect_code(3);
    assert_eq!(named(&sandbox, "job").await["paused"], true);
    assert_eq!(fixture.journal.requests("tools/call").len(), 1);
}
