//! The command line, end to end through the built `wicket`.

mod calls;
mod chat;
mod checks;
#[cfg(target_os = "linux")]
mod conversation;
#[cfg(target_os = "linux")]
mod keychain;
mod library;
#[cfg(target_os = "linux")]
mod login;
#[cfg(target_os = "linux")]
mod previews;
#[cfg(target_os = "linux")]
mod prompts;
#[cfg(target_os = "linux")]
pub mod pty;
mod questions;
mod reference;
mod rules;
mod safeguards;
mod schemas;
mod secrets;
mod servers;
mod tools;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use wicket_core::api::Program;
use wicket_tests::fixture::{Fixture, Script, Wire};
use wicket_tests::{Ran, Sandbox, binary};

use crate::chat::scripted::{End, Format, Scripted, Step, call, done, refuse, say, text, think};

/// Sets the window's title and clears the screen, if a terminal gets it.
const ESCAPES: &str = "\u{1b}]0;title\u{7}\u{9b}2J";

/// A home with the sample server as `todo`.
async fn with_sample() -> Sandbox {
    let sandbox = Sandbox::new();
    let command = binary("wicket").display().to_string();
    sandbox.add("todo", &Program { command, args: vec!["todo-server".into()], ..Program::default() }).await;
    sandbox
}

/// A home with a fixture as `fix`.
async fn with_fixture(script: Script) -> (Sandbox, Fixture) {
    let sandbox = Sandbox::new();
    let fixture = add_fixture(&sandbox, "fix", script).await;
    (sandbox, fixture)
}

async fn add_fixture(sandbox: &Sandbox, name: &str, script: Script) -> Fixture {
    let fixture = Fixture::new(sandbox, Wire::LegacyStdio, script);
    sandbox.add(name, &fixture.program()).await;
    fixture
}

/// A scripted provider, whose `script/large` is the default model.
async fn add_model(sandbox: &Sandbox) -> Scripted {
    let model = Scripted::listen(Format::Deepseek).await;
    let add = ["provider", "add", "script", "--kind", "openai-compatible", "--base-url", &model.url];
    sandbox.run(&add).await.expect_code(0);
    sandbox.run(&["provider", "models", "script"]).await.expect_code(0);
    model
}

/// Runs a command with `input` on its stdin.
async fn piping(sandbox: &Sandbox, input: &str, args: &[&str]) -> Ran {
    Ran::of(sandbox.wicket(args).stdin(std::fs::File::open(sandbox.write("input", input)).unwrap())).await
}

fn with_tool(definition: impl ToString) -> Script {
    Script { extra_tools: vec![definition.to_string()], ..Script::default() }
}

/// The argument that makes the fixture's `raw` tool answer with exactly this text.
fn raw_result(json: &str) -> String {
    format!("base64={}", BASE64_STANDARD.encode(json))
}

/// The argument that makes the fixture's `elicit` tool ask these.
fn questions(questions: &[Value]) -> String {
    format!("questions={}", json!(questions))
}

fn link(url: &str) -> Value {
    json!({"mode": "url", "elicitationId": "one", "message": "Sign in.", "url": url})
}

/// The text of a fixture's result, which is itself JSON.
fn said(ran: &Ran) -> Value {
    serde_json::from_str(ran.json()["content"][0]["text"].as_str().unwrap()).unwrap()
}

/// The latest call's verdict and outcome.
async fn last_call(sandbox: &Sandbox) -> String {
    let call = sandbox.run(&["activity", "--json"]).await.expect_code(0).json()[0].take();
    format!("{} {}", call["verdict"].as_str().unwrap(), call["outcome"].as_str().unwrap())
}

#[track_caller]
fn assert_mentions(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is missing from:\n{text}");
    }
}

#[track_caller]
fn assert_escapes_are_spelled_out(text: &str) {
    assert!(!text.contains("\u{1b}]0") && !text.contains(['\u{7}', '\u{9b}']), "{text:?}");
    assert_mentions(text, &["]0;title"]);
}
