//! `wicket gateway`, attached to an app and headless.

mod approvals;
mod apps;
mod client;
mod commands;
#[cfg(target_os = "linux")]
mod connect;
mod headless;
mod http;
mod instructions;
mod merging;
mod odd_lists;
mod passing;
mod real_clients;
mod removal;
mod sharing;
#[cfg(unix)]
mod socket;
#[cfg(unix)]
mod upgrade;
mod views;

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
    app.gateway.save_app(name.into(), None, false).await.unwrap();
    Client::legacy(&app.sandbox, &["--app", name], json!({})).await
}

/// Switches the HTTP gateway on, and gives the app a new token.
pub async fn new_token(app: &App, name: &str) -> String {
    if app.snapshot().gateway.http_url.is_none() {
        app.gateway.set_http_gateway(Some(0)).await.unwrap();
    }
    app.gateway.issue_app_token(name.into()).await.unwrap().token
}

/// A modern call over HTTP, on a connection of its own. It resolves once the head of the response has come.
pub fn post_call(app: &App, token: &str, tool: &str, arguments: Value) -> tokio::task::JoinHandle<reqwest::Response> {
    static HTTP: std::sync::LazyLock<reqwest::Client> =
        std::sync::LazyLock::new(|| reqwest::Client::builder().no_proxy().pool_max_idle_per_host(0).build().unwrap());
    let meta =
        json!({"io.modelcontextprotocol/protocolVersion": MODERN, "io.modelcontextprotocol/clientCapabilities": {}});
    let params = json!({"name": tool, "arguments": arguments, "_meta": meta});
    let post = HTTP.post(app.snapshot().gateway.http_url.unwrap()).bearer_auth(token);
    let post = post.header("mcp-protocol-version", MODERN).header("mcp-method", "tools/call").header("mcp-name", tool);
    let post = post.json(&json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}));
    tokio::spawn(async move { post.send().await.unwrap() })
}

/// A fixture whose tools a rule allows.
pub async fn allowing(wire: Wire) -> Rig {
    let rig = Rig::new(wire).await;
    rig.add_rule(RuleEffect::Allow, SERVER.into(), None).await.unwrap();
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
    let read = async || app.activity.activity(None, 20_000, Some(filter.clone())).await.unwrap();
    until("every call's end", async || read().await.iter().all(|call| call.outcome.is_final())).await;
    read().await.into_iter().rev().collect()
}
