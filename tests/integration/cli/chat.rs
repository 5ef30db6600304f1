//! `wicket provider` and `wicket chat` with no terminal.

use super::*;

async fn add_milk(sandbox: &Sandbox) {
    sandbox.run(&["call", "todo", "add_todo", "title=Buy milk"]).await.expect_code(0);
}

#[tokio::test]
async fn a_provider_is_added_listed_asked_for_its_models_and_removed() {
    let (sandbox, model) = (Sandbox::new(), Scripted::listen(Format::Anthropic).await);
    assert_mentions(&sandbox.run(&["chat", "Hello"]).await.expect_code(2).stderr, &["wicket provider add"]);
    let add = ["provider", "add", "mine", "--kind", "anthropic", "--base-url", &model.url, "--key-env", "MY_KEY"];
    sandbox.run(&add).await.expect_code(0);
    sandbox.run(&add).await.expect_code(2);
    assert_mentions(&sandbox.run(&["chat", "Hello"]).await.expect_code(2).stderr, &["--model"]);

    let with_key = async |args: &[&str]| Ran::of(sandbox.wicket(args).env("MY_KEY", "hush-hush")).await.expect_code(0);
    assert_eq!(with_key(&["provider", "models", "mine"]).await.stdout, "mine/large\nmine/quick-mini\n");
    let list = with_key(&["provider", "list"]).await;
    assert!(list.stdout.contains("$MY_KEY") && !list.stdout.contains("hush"), "{list:?}");
    model.script([done()]);
    assert_eq!(with_key(&["chat", "Hello"]).await.stdout, "Done.\n");
    assert_eq!(model.last().key.as_deref(), Some("hush-hush"));

    sandbox.run(&["provider", "remove", "mine"]).await.expect_code(0);
    sandbox.run(&["provider", "remove", "mine"]).await.expect_code(2);
    assert_eq!(sandbox.run(&["provider", "list", "--json"]).await.json(), json!([]));
}

#[tokio::test]
async fn the_answer_goes_to_stdout_once_and_its_calls_to_stderr() {
    let sandbox = with_sample().await;
    let model = add_model(&sandbox).await;
    add_milk(&sandbox).await;
    sandbox.run(&["rule", "allow", "todo", "--read-only"]).await.expect_code(0);
    let look = |number: usize| say([think("Hm."), text(&format!("Look {number}.")), call("todo__list_todos", "{}")]);
    model.script((0..7).map(look).chain([say([text("Buy milk 👩‍🌾")])]));

    let ran = sandbox.run(&["chat", "What", "is open?"]).await.expect_code(0);
    let looks: String = (0..7).map(|number| format!("Look {number}.\n")).collect();
    assert_eq!(ran.stdout, looks + "Buy milk 👩‍🌾\n");
    assert_eq!(ran.stderr.matches("todo/list_todos: ok.").count(), 7, "{ran:?}");
    assert_eq!(model.last().said[0], "What is open?");
    assert_mentions(&model.last().last_result().text, &["Buy milk"]);
}

#[tokio::test]
async fn with_no_terminal_a_call_that_asks_is_refused_and_the_model_is_told() {
    let sandbox = with_sample().await;
    let model = add_model(&sandbox).await;
    add_milk(&sandbox).await;
    model.script([say([call("todo__delete_todo", r#"{"id":1}"#)]), done()]);
    let ran = piping(&sandbox, "y\n", &["chat", "Delete it"]).await.expect_code(0);
    assert_mentions(&ran.stderr, &["wicket rule allow todo/delete_todo", "not run. It needs approval"]);
    assert!(model.last().last_result().is_error);
    assert_eq!(sandbox.run(&["call", "todo", "count_open"]).await.json(), json!({"open": 1}));
}

#[tokio::test]
async fn a_models_words_and_calls_cannot_act_on_a_terminal() {
    let sandbox = Sandbox::new();
    let model = add_model(&sandbox).await;
    model.script([say([text(ESCAPES), call("absent", json!({"text": ESCAPES}))]), done()]);
    let ran = sandbox.run(&["chat", "Hello"]).await.expect_code(0);
    assert_escapes_are_spelled_out(&ran.stdout);
    assert_escapes_are_spelled_out(&ran.stderr);
}

#[tokio::test]
async fn continue_goes_on_with_the_latest_chat_and_prints_only_what_is_new() {
    let sandbox = Sandbox::new();
    let model = add_model(&sandbox).await;
    sandbox.run(&["chat", "--continue", "Hello"]).await.expect_code(2);
    model.script(["One.", "Two.", "Three."].map(|words| say([text(words)])));
    piping(&sandbox, "First\nmessage\n", &["chat"]).await.expect_code(0);
    assert_eq!(sandbox.run(&["chat", "--continue", "Second"]).await.expect_code(0).stdout, "Two.\n");

    let turn = sandbox.run(&["chat", "-c", "--model", "script/other", "--json", "Third"]).await.expect_code(0).json();
    assert_eq!(model.last().said, ["First\nmessage", "One.", "Second", "Two.", "Third"]);
    assert_eq!(model.last().body["model"], "other");
    assert_eq!(turn["chat"]["ending"]["kind"], "answered");
    assert_eq!(turn["messages"].as_array().unwrap().len(), 1);
    assert_eq!(turn["messages"][0]["blocks"].as_array().unwrap().last().unwrap()["text"], "Three.");
}

#[tokio::test]
async fn a_failed_turn_has_a_status_and_can_be_retried_without_its_text() {
    let sandbox = Sandbox::new();
    let model = add_model(&sandbox).await;
    model.script([refuse(401, "Wrong key"), Step::Say(vec![text("Half"), text(" of it")], End::Cut), done()]);
    assert_mentions(&sandbox.run(&["chat", "Keep this"]).await.expect_code(1).stderr, &["key", "wicket chat --retry"]);
    assert_mentions(&sandbox.run(&["chat", "--retry"]).await.expect_code(4).stdout, &["Half"]);
    assert_eq!(sandbox.run(&["chat", "--retry"]).await.expect_code(0).stdout, "Done.\n");
    assert_eq!(model.last().said, ["Keep this"]);
}

#[tokio::test]
async fn the_step_limit_ends_the_command_and_retry_lets_the_model_go_on() {
    let sandbox = Sandbox::new();
    let model = add_model(&sandbox).await;
    model.script((0..25).map(|_| say([call("absent", "{}")])).chain([done()]));
    assert_mentions(&sandbox.run(&["chat", "Go"]).await.expect_code(1).stderr, &["25 steps", "--retry"]);
    assert_eq!(sandbox.run(&["chat", "--retry"]).await.expect_code(0).stdout, "Done.\n");
    assert_eq!(model.last().results.len(), 25);
}

#[tokio::test]
async fn with_no_terminal_sampling_is_denied_and_no_model_is_asked() {
    let sandbox = with_sample().await;
    let model = add_model(&sandbox).await;
    add_milk(&sandbox).await;
    let ran = sandbox.run(&["call", "todo", "break_down_todo", "id=1", "--yes", "--answer", "{}"]).await.expect_code(3);
    assert_mentions(&ran.stderr, &["You split tasks", "Buy milk", "denied"]);
    assert!(model.seen().is_empty());
}

#[tokio::test]
async fn files_and_instructions_go_with_the_message_and_a_missing_file_stops_it() {
    let sandbox = Sandbox::new();
    let model = add_model(&sandbox).await;
    let files = [sandbox.write("a.txt", "\u{feff}one\r\ntwo"), sandbox.write("b.pdf", "%PDF-1.4")];
    let [text, pdf] = files.each_ref().map(|path| path.to_str().unwrap());
    let ran = sandbox.run(&["chat", "--attach", text, "--attach", "gone.txt", "Read"]).await.expect_code(2);
    assert_mentions(&ran.stderr, &["gone.txt", "no such file"]);
    assert!(model.seen().is_empty());

    sandbox.run(&["setting", "instructions", "Be brief.\nBe kind."]).await.expect_code(0);
    assert_eq!(sandbox.run(&["setting", "instructions"]).await.stdout, "Be brief.\nBe kind.\n");
    model.script([done(), done()]);
    sandbox.run(&["chat", "--attach", text, "--attach", pdf, "--instructions", "Rhyme.", "Read"]).await.expect_code(0);
    sandbox.run(&["chat", "--continue", "Again"]).await.expect_code(0);
    let seen = model.last();
    assert_mentions(&seen.said.concat(), &[">\none\ntwo\n<"]);
    assert_mentions(&seen.system, &["Be brief.\nBe kind.", "Rhyme."]);
    assert_eq!(seen.pdfs, [b"%PDF-1.4"]);
}

#[cfg(unix)]
#[tokio::test]
async fn term_ends_a_chat_whose_stderr_nobody_reads() {
    use std::process::Stdio;

    use nix::sys::signal::{Signal, kill};
    use wicket_tests::within;

    let sandbox = Sandbox::new();
    let model = add_model(&sandbox).await;
    // The lines of these calls are more than a pipe holds.
    let calls = || say(vec![call("absent", json!({"text": "x".repeat(150)})); 30]);
    model.script((0..15).map(|_| calls()).chain([Step::Say(vec![text("Half")], End::Stall)]));
    let mut chat = sandbox.wicket(&["chat", "Go"]).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    model.wait_asked(16).await;
    kill(nix::unistd::Pid::from_raw(chat.id().unwrap() as i32), Signal::SIGTERM).unwrap();
    assert_eq!(within("the command to end", chat.wait()).await.unwrap().code(), Some(143));
}

#[tokio::test]
async fn a_projects_instructions_reach_only_its_chats_and_go_with_it() {
    let sandbox = Sandbox::new();
    let model = add_model(&sandbox).await;
    let folder = sandbox.folder("shop");
    let shop = folder.to_str().unwrap();
    sandbox.run(&["project", "add", shop]).await.expect_code(0);
    sandbox.run(&["setting", "instructions", "Prices are in euros.", "--project", shop]).await.expect_code(0);
    model.script([done(), done()]);
    sandbox.run(&["chat", "--project", shop, "Hello"]).await.expect_code(0);
    assert_mentions(&model.last().system, &["this project:\nPrices are in euros."]);
    sandbox.run(&["chat", "Hello"]).await.expect_code(0);
    assert!(!model.last().system.contains("euros"));

    sandbox.run(&["project", "remove", shop]).await.expect_code(0);
    sandbox.run(&["project", "add", shop]).await.expect_code(0);
    assert_eq!(sandbox.run(&["setting", "instructions", "--project", shop, "--json"]).await.json(), Value::Null);
}
