//! The chat and sampling on a terminal.

use super::pty::{CTRL_C, CTRL_D, Pty};
use super::*;

const PROMPT: &str = "\n> ";
const REQUEST: &str = "[D/g/e/w]";
const REPLY: &str = "[D/s/e/b]";

async fn with_model_and_todo() -> (Sandbox, Scripted) {
    let sandbox = with_sample().await;
    sandbox.run(&["call", "todo", "add_todo", "title=Buy milk"]).await.expect_code(0);
    let model = add_model(&sandbox).await;
    (sandbox, model)
}

fn stall(words: &str) -> Step {
    Step::Say(vec![text(words), text("and more")], End::Stall)
}

#[tokio::test]
async fn a_no_carries_its_reason_to_the_model_and_a_yes_runs_the_call() {
    let (sandbox, model) = with_model_and_todo().await;
    let delete = || say([text("I will."), call("todo__delete_todo", r#"{"id":1}"#)]);
    model.script([delete(), done(), delete(), done()]);
    let mut pty = Pty::run(&sandbox, &["chat"]);
    pty.reply(PROMPT, "Delete it").await;
    pty.expect("I will.\r\nRun delete_todo on todo?").await;
    pty.reply("[y/N]", "no, I still need it").await;
    pty.expect(PROMPT).await;
    assert_mentions(&model.last().last_result().text, &["I still need it"]);
    assert_eq!(sandbox.run(&["call", "todo", "count_open"]).await.json(), json!({"open": 1}));

    pty.press("Now do\r").await;
    pty.reply("[y/N]", "y").await;
    pty.expect(PROMPT).await;
    pty.press(CTRL_D).await;
    pty.expect_code(0).await;
    assert_eq!(sandbox.run(&["call", "todo", "count_open"]).await.json(), json!({"open": 0}));
}

#[tokio::test]
async fn an_allowance_for_the_chat_ends_with_it() {
    let (sandbox, model) = with_model_and_todo().await;
    let count = || say([call("todo__count_open", "{}")]);
    model.script([count(), count(), done(), count(), done()]);
    let mut pty = Pty::run(&sandbox, &["chat"]);
    for (prompt, line) in
        [(PROMPT, "Count"), ("[y/N]", "chat"), (PROMPT, "/new"), (PROMPT, "Again"), ("[y/N]", ""), (PROMPT, "/exit")]
    {
        pty.reply(prompt, line).await;
    }
    assert_eq!(pty.expect_code(0).await.matches("count_open: ok.").count(), 2);
    assert_eq!(model.last().said[0], "Again");
}

#[tokio::test]
async fn a_yes_typed_before_the_question_approves_nothing() {
    let (sandbox, model) = with_model_and_todo().await;
    model.script([say([call("todo__delete_todo", r#"{"id":1}"#)]), done()]);
    let mut pty = Pty::run(&sandbox, &["chat", "Delete it"]);
    pty.press("y\r").await;
    pty.reply("[y/N]", "n").await;
    pty.expect_code(0).await;
    assert_eq!(last_call(&sandbox).await, "denied not_run");
}

#[tokio::test]
async fn ctrl_c_stops_a_turn_in_any_phase_and_the_conversation_goes_on() {
    let (sandbox, model) = with_model_and_todo().await;
    model.script([stall("Streaming "), say([call("todo__delete_todo", r#"{"id":1}"#)]), done()]);
    let mut pty = Pty::run(&sandbox, &["chat"]);
    for (message, phase) in [("One", "Streaming"), ("Two", "[y/N]")] {
        pty.reply(PROMPT, message).await;
        pty.expect(phase).await;
        pty.press(CTRL_C).await;
        pty.expect("Stopped.").await;
    }
    pty.reply(PROMPT, "Three\\").await;
    pty.press("lines\r").await;
    pty.expect("Done.").await;
    pty.expect(PROMPT).await;
    pty.press(CTRL_C).await;
    pty.expect_code(130).await;
    assert_mentions(model.last().said.last().unwrap(), &["Three", "\nlines"]);
    assert_eq!(sandbox.run(&["call", "todo", "count_open"]).await.json(), json!({"open": 1}));
}

#[tokio::test]
async fn ctrl_c_ends_a_single_message_and_keeps_the_chat() {
    let (sandbox, model) = with_model_and_todo().await;
    model.script([stall("Streaming "), done()]);
    let mut pty = Pty::run(&sandbox, &["chat", "Hello"]);
    pty.expect("Streaming").await;
    pty.press(CTRL_C).await;
    pty.expect_code(130).await;
    sandbox.run(&["chat", "--continue", "Go on"]).await.expect_code(0);
    assert_eq!(model.last().said[0], "Hello");
}

#[tokio::test]
async fn attached_files_go_with_the_next_message_only_and_can_be_taken_back() {
    let sandbox = Sandbox::new();
    let model = add_model(&sandbox).await;
    let [typed, first, second, withdrawn] = ["my notes", "first list", "second", "withdrawn"]
        .map(|name| sandbox.write(&format!("{name}.txt"), format!("Text of {name}.")).display().to_string());
    model.script([done(), done()]);
    let mut pty = Pty::run(&sandbox, &["chat"]);
    for (line, answer) in [
        (format!("/attach {withdrawn}"), "Attached"),
        ("/detach".into(), "No file goes"),
        (format!("/attach {typed}"), "Attached"),
        ("/attach no such.txt".into(), "no such.txt cannot be attached"),
        (format!("/attach '{first}' '{second}' "), "Attached"),
        ("Read them".into(), "Done."),
        ("Thanks".into(), "Done."),
    ] {
        pty.reply(PROMPT, &line).await;
        pty.expect(answer).await;
    }
    pty.reply(PROMPT, "/exit").await;
    pty.expect_code(0).await;
    let said = model.last().said.concat();
    let count = |name: &str| said.matches(&format!("Text of {name}.")).count();
    assert_eq!(["my notes", "first list", "second", "withdrawn"].map(count), [1, 1, 1, 0], "{said}");
}

#[tokio::test]
async fn a_calls_records_show_once_as_a_short_table_but_not_in_a_pipe() {
    let sandbox = Sandbox::new();
    let model = add_model(&sandbox).await;
    sandbox.add("memory", &wicket_tests::real::memory(&sandbox.path("memory.jsonl"))).await;
    let lamp = |number: usize| json!({"name": format!("Lamp {number}"), "entityType": ESCAPES, "observations": []});
    let entities = format!("entities={}", Value::from_iter((1..=12).map(lamp)));
    sandbox.run(&["call", "memory", "create_entities", &entities, "--yes"]).await.expect_code(0);
    sandbox.run(&["rule", "allow", "memory/read_graph"]).await.expect_code(0);
    let read = || say([call("memory__read_graph", "{}")]);
    model.script([read(), done(), read(), done()]);

    let screen = Pty::run(&sandbox, &["chat", "What is there?"]).expect_code(0).await;
    assert_mentions(&screen, &["entities: the first 10 of 12 rows", "entityType"]);
    assert_eq!(screen.matches("Lamp").count(), 10, "{screen}");
    assert_escapes_are_spelled_out(&screen);
    let piped = sandbox.run(&["chat", "What is there?"]).await.expect_code(0);
    assert!(piped.stdout == "Done.\n" && !piped.stderr.contains("Lamp"), "{piped:?}");
}

async fn break_down(sandbox: &Sandbox, replies: &[(&str, &str)], code: i32) -> String {
    let mut pty = Pty::run(sandbox, &["call", "todo", "break_down_todo", "id=1"]);
    for (prompt, line) in replies {
        pty.reply(prompt, line).await;
    }
    pty.expect_code(code).await
}

/// What the server made of the reply.
fn steps(screen: &str) -> Value {
    serde_json::from_str::<Value>(&screen[screen.rfind("\n{").unwrap()..]).unwrap()["steps"].take()
}

#[tokio::test]
async fn a_request_and_its_generated_reply_can_both_be_edited() {
    let (sandbox, model) = with_model_and_todo().await;
    model.script([say([text(&format!("Walk\n{ESCAPES}\nPay"))])]);
    let line = "Line to change";
    let request = [(REQUEST, "e"), (line, "1"), ("New text", "Be brief."), (line, ""), (line, ""), (REQUEST, "g")];
    let removal = [("Model [script/large]", ""), (REPLY, "e"), (line, "2"), ("New text", "")];
    let addition = [(line, "3"), ("New text", "Go home"), (line, ""), (REPLY, "s")];
    let screen = break_down(&sandbox, &[&request[..], &removal, &addition].concat(), 0).await;
    assert_mentions(&screen, &["todo wants to use your model", "You split tasks", "Buy milk", "At most 300 tokens"]);
    assert_escapes_are_spelled_out(&screen);
    assert_eq!(model.last().system, "Be brief.");
    assert_eq!(steps(&screen), json!(["Walk", "Pay", "Go home"]));
}

#[tokio::test]
async fn enter_denies_at_both_steps_and_a_failed_model_leaves_the_question_open() {
    let (sandbox, model) = with_model_and_todo().await;
    break_down(&sandbox, &[(REQUEST, "")], 3).await;
    assert!(model.seen().is_empty());

    model.script([refuse(401, "Wrong key"), done()]);
    let generate = [(REQUEST, "g"), ("Model [", "script/other")];
    let screen = break_down(&sandbox, &[&generate[..], &generate, &[(REPLY, "")]].concat(), 3).await;
    assert_mentions(&screen, &["error:", "Done."]);
    assert_eq!(model.last().body["model"], "other");
}

#[tokio::test]
async fn a_reply_can_be_written_by_hand_with_no_provider() {
    let sandbox = with_sample().await;
    sandbox.run(&["call", "todo", "add_todo", "title=Buy milk"]).await.expect_code(0);
    let replies = [(REQUEST, "g"), (REQUEST, "w"), ("  >", "Walk"), ("  >", "Pay"), ("  >", "."), (REPLY, "s")];
    let screen = break_down(&sandbox, &replies, 0).await;
    assert_mentions(&screen, &["no provider"]);
    assert_eq!(steps(&screen), json!(["Walk", "Pay"]));
}
