//! A server's instances: who shares one, where it starts, and which code it runs there.

#[cfg(target_os = "linux")]
mod code;
mod folders;
mod lifetime;

use std::path::Path;

use crate::gateway::Client;
use crate::support::*;

fn text(path: &Path) -> &str {
    path.to_str().unwrap()
}

/// Makes a folder in the person's home and accepts it as a project.
async fn project(sandbox: &Sandbox, name: &str) -> String {
    let folder = text(&sandbox.folder(&format!("user/{name}"))).to_owned();
    sandbox.run(&["project", "add", &folder]).await.expect_code(0);
    folder
}

/// What a tool said, read as JSON.
#[track_caller]
fn said(result: &Value) -> Value {
    let text = result["content"][0]["text"].as_str().unwrap_or_else(|| panic!("no text in {result}"));
    serde_json::from_str(text).unwrap_or_else(|_| panic!("no JSON in {result}"))
}

/// Attaches an accepted app to a core whose gateway is open.
async fn agent(app: &App, name: &str, project: &str) -> Client {
    app.gateway.save_app(name.into(), None, false).await.unwrap();
    Client::legacy(&app.sandbox, &["--app", name, "--project", project], json!({})).await
}
