//! What a person sees and types on a terminal.

use wicket_tests::{is_alive, until};

use super::pty::{CTRL_C, CTRL_D, Pty};
use super::*;

/// What the legacy fixture got in reply to its questions, in order.
fn replies(fixture: &Fixture) -> Vec<Value> {
    fixture.journal.received().iter().filter_map(|message| message.json().get("result").cloned()).collect()
}

fn empty_form() -> Value {
    json!({"message": "Go on?", "requestedSchema": {"type": "object", "properties": {}}})
}

#[tokio::test]
async fn an_approval_shows_every_argument_and_takes_only_a_yes() {
    let (sandbox, fixture) = with_fixture(Script::default()).await;
    let long = format!("{}END", "x".repeat(5000));
    let call = ["call", "fix", "destroy", &format!("text={ESCAPES}\u{202e}"), &format!("long={long}")];
    for no in ["", "n", "yes please"] {
        let mut pty = Pty::run(&sandbox, &call);
        pty.reply("[y/N]", no).await;
        let screen = pty.expect_code(3).await;
        assert_mentions(&screen, &["Run destroy on fix?", "destructive", &long, r"\u{202e}"]);
        assert_escapes_are_spelled_out(&screen);
        assert_eq!(last_call(&sandbox).await, "denied not_run");
    }
    assert!(fixture.journal.calls("destroy").is_empty());

    let mut pty = Pty::run(&sandbox, &call);
    pty.reply("[y/N]", "y").await;
    pty.expect_code(0).await;
    assert_eq!(last_call(&sandbox).await, "approved ok");
}

#[tokio::test]
async fn ctrl_c_at_a_prompt_runs_nothing_and_stops_the_server() {
    let (sandbox, fixture) = with_fixture(Script::default()).await;
    let mut pty = Pty::run(&sandbox, &["call", "fix", "destroy"]);
    pty.expect("[y/N]").await;
    pty.press(CTRL_C).await;
    pty.expect_code(130).await;
    assert!(fixture.journal.calls("destroy").is_empty());
    assert!(!is_alive(fixture.journal.starts()[0]));
}

#[tokio::test]
async fn trust_asks_before_it_consents() {
    let sandbox = Sandbox::new();
    sandbox.write_config(json!({"mcpServers": {"fix": Fixture::plain(&sandbox).entry_json()}}).to_string());
    for (line, code, status) in [("", 3, "needs_consent"), ("y", 0, "trusted")] {
        let mut pty = Pty::run(&sandbox, &["trust", "fix"]);
        pty.expect("wicket-fixture").await;
        pty.reply("[y/N]", line).await;
        pty.expect_code(code).await;
        assert_eq!(sandbox.run(&["list", "--json"]).await.json()[0]["status"], status);
    }
}

#[tokio::test]
async fn a_form_goes_field_by_field_and_asks_again_only_where_it_was_wrong() {
    let (sandbox, fixture) = with_fixture(Script::default()).await;
    let properties = json!({
        "mail": {"type": "string", "title": "Notify", "format": "email"},
        "seats": {"type": "integer", "title": "Seats", "default": 2},
        "dry": {"type": "boolean", "title": "Dry run"},
        "stage": {"type": "string", "title": "Stage", "oneOf": [{"const": "s", "title": "Staging"}, {"const": "p", "title": "Live"}]},
        "tags": {"type": "array", "title": "Tags", "items": {"type": "string", "enum": ["a", "b", "c"]}},
        "note": {"type": "string", "title": "Note", "description": ESCAPES},
    });
    let form = json!({"message": ESCAPES, "requestedSchema": {"type": "object", "properties": properties, "required": ["mail"]}});
    let mut pty = Pty::run(&sandbox, &["call", "fix", "elicit", &questions(&[form])]);
    for (prompt, line) in [
        ("[A/d/c]", ""),
        ("Notify (email address, required)", ""),
        ("needs an answer", "ops-team"),
        ("[2] >", "two"),
        ("Type a number", ""),
        ("Dry run", "y"),
        ("2) Live", "2"),
        ("3) c", "c, 1"),
        ("Note", ""),
        ("[S/e/d/c]", ""),
        ("! Notify: ", "ops@example.com"),
        ("[S/e/d/c]", "s"),
    ] {
        pty.reply(prompt, line).await;
    }
    let screen = pty.expect_code(0).await;
    assert_mentions(&screen, &["fix asks you, while running elicit"]);
    assert_escapes_are_spelled_out(&screen);
    let content = json!({"mail": "ops@example.com", "seats": 2, "dry": true, "stage": "p", "tags": ["c", "a"]});
    assert_eq!(replies(&fixture), [json!({"action": "accept", "content": content})]);
}

#[tokio::test]
async fn the_samples_form_can_be_edited_before_it_is_sent() {
    let sandbox = with_sample().await;
    let mut pty = Pty::run(&sandbox, &["call", "todo", "add_todo_with_details"]);
    let first =
        [("[A/d/c]", "a"), ("Title", "Pay rent"), ("3) High", ""), ("Due", ""), ("Notes", ""), ("[S/e/d/c]", "e")];
    let second = [("[Pay rent] >", ""), ("[Normal] >", "High"), ("Due", ""), ("Notes", ""), ("[S/e/d/c]", "")];
    for (prompt, line) in first.into_iter().chain(second) {
        pty.reply(prompt, line).await;
    }
    pty.expect_code(0).await;
    let todos = sandbox.run(&["call", "todo", "list_todos"]).await.json();
    assert_eq!(todos, json!({"todos": [{"id": 1, "title": "Pay rent", "done": false, "priority": "high"}]}));
}

#[tokio::test]
async fn a_form_can_be_declined_or_cancelled() {
    let (sandbox, fixture) = with_fixture(Script::default()).await;
    for keys in ["d\r", "c\r", CTRL_D] {
        let mut pty = Pty::run(&sandbox, &["call", "fix", "elicit", &questions(&[empty_form()])]);
        pty.expect("[A/d/c]").await;
        pty.press(keys).await;
        pty.expect_code(0).await;
    }
    assert_eq!(replies(&fixture), ["decline", "cancel", "cancel"].map(|action| json!({"action": action})));
}

#[tokio::test]
async fn a_withdrawn_question_closes_itself() {
    let (sandbox, _fixture) = with_fixture(Script::default()).await;
    let withdraw = format!("withdraw={}", sandbox.path("withdraw").display());
    let mut pty = Pty::run(&sandbox, &["call", "fix", "elicit", &questions(&[empty_form()]), &withdraw]);
    pty.expect("[A/d/c]").await;
    sandbox.write("withdraw", "");
    pty.expect("no longer needs an answer").await;
    pty.press(CTRL_C).await;
    pty.expect_code(130).await;
}

#[tokio::test]
async fn a_link_is_shown_whole_and_opens_only_on_a_typed_yes() {
    let (sandbox, fixture) = with_fixture(Script::default()).await;
    sandbox.script("bin/xdg-open", &format!("echo \"$1\" >> {}", sandbox.write("opened", "").display()));
    let path = format!("{}:{}", sandbox.path("bin").display(), std::env::var("PATH").unwrap());
    let url = format!("https://xn--bnk-6cd.example/in?state={}", "s".repeat(300));
    for line in ["", "y"] {
        let call = ["call", "fix", "elicit", &questions(&[link(&url)]), "--yes"];
        let mut pty = Pty::of(sandbox.wicket(&call).env("PATH", &path).env("NO_COLOR", "1"));
        pty.reply("[y/N]", line).await;
        assert_mentions(&pty.expect_code(0).await, &[&url, "Host: xn--bnk-6cd.example", "Punycode"]);
    }
    assert_eq!(replies(&fixture), ["decline", "accept"].map(|action| json!({"action": action})));
    let opened = || std::fs::read_to_string(sandbox.path("opened")).unwrap();
    until("the browser", async || !opened().is_empty()).await;
    assert_eq!(opened(), format!("{url}\n"));
}

#[tokio::test]
async fn a_result_cannot_act_on_a_terminal_but_reaches_a_pipe_as_it_is() {
    let (sandbox, _fixture) = with_fixture(Script::default()).await;
    let result = json!({"content": [{"type": "text", "text": ESCAPES}]}).to_string();
    let call = ["call", "fix", "raw", &raw_result(&result), "--json"];
    assert_escapes_are_spelled_out(&Pty::run(&sandbox, &call).expect_code(0).await);
    assert_escapes_are_spelled_out(&Pty::run(&sandbox, &call[..4]).expect_code(0).await);
    assert_eq!(sandbox.run(&call[..4]).await.stdout, format!("{ESCAPES}\n"));
}

#[tokio::test]
async fn progress_and_colour_appear_only_on_a_terminal() {
    let (sandbox, _fixture) = with_fixture(Script::default()).await;
    let mut pty = Pty::run(&sandbox, &["call", "fix", "progress", "steps=10000"]);
    pty.expect("Step ").await;
    pty.press(CTRL_C).await;
    pty.expect_code(130).await;
    assert_eq!(sandbox.run(&["call", "fix", "progress", "steps=2"]).await.expect_code(0).stderr, "");

    assert!(Pty::of(&sandbox.wicket(&["list"])).expect_code(0).await.contains('\u{1b}'));
    assert!(!Pty::run(&sandbox, &["list"]).expect_code(0).await.contains('\u{1b}'));
    assert!(!sandbox.run(&["list"]).await.stdout.contains('\u{1b}'));
}
