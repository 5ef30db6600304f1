//! `wicket gateway`, attached to an app and headless.

mod approvals;
mod apps;
mod client;
mod headless;
mod http;
mod merging;
mod passing;
mod real_clients;
mod sharing;

pub use self::client::Client;
use crate::support::*;

/// Opens the app's gateway unless that has been done.
async fn listening(app: &App) {
    if wicket_core::socket::connect(&app.sandbox.home()).await.is_err() {
        app.open_gateway().await.unwrap();
    }
}

/// A legacy client of an accepted app that sees every server.
pub async fn attached(app: &App, name: &str) -> Client {
    listening(app).await;
    app.save_app(name.into(), None, false).await.unwrap();
    Client::legacy(&app.sandbox, &["--app", name], json!({})).await
}

/// A fixture whose tools a rule allows.
async fn allowing(wire: Wire) -> Rig {
    let rig = Rig::new(wire).await;
    rig.add_rule(Effect::Allow, SERVER.into(), None).await.unwrap();
    rig
}

#[track_caller]
fn text(result: &Value) -> &str {
    result["content"][0]["text"].as_str().unwrap_or_else(|| panic!("no text in {result}"))
}

/// What a fixture's tool said.
#[track_caller]
fn said(result: &Value) -> Value {
    serde_json::from_str(text(result)).unwrap_or_else(|_| panic!("no JSON in {result}"))
}

fn has(names: &[String], name: &str) -> bool {
    names.iter().any(|other| other == name)
}

/// The apps' entries, oldest first, once all of them have ended.
async fn record(app: &App) -> Vec<Call> {
    let filter = ActivityFilter { origin: Some(Origin::App), ..ActivityFilter::default() };
    let read = async || app.activity(None, 20_000, Some(filter.clone())).await.unwrap();
    until("every call's end", async || read().await.iter().all(|call| call.outcome.is_final())).await;
    read().await.into_iter().rev().collect()
}
