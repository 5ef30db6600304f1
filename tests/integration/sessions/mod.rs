//! Projects and sessions: where an app works, whose a call is, and what the person can do about it.

mod lifetime;
mod pause;
mod projects;
mod scripts;

use std::path::{Path, PathBuf};

use crate::gateway::Client;
use crate::support::*;

/// Makes a folder, and accepts it as a project.
async fn project(sandbox: &Sandbox, name: &str) -> PathBuf {
    let folder = sandbox.folder(name);
    sandbox.run(&["project", "add", folder.to_str().unwrap()]).await.expect_code(0);
    folder
}

/// Adds a server that follows the project. Its tool `surroundings` says which folder it was given, and may run.
async fn add_follower(sandbox: &Sandbox) -> Fixture {
    let fixture = Fixture::new(sandbox, Wire::LegacyStdio, Script::default());
    let Launch::Stdio(mut program) = fixture.launch.clone() else { unreachable!() };
    program.env.insert("PLACE".into(), "${project}".into());
    sandbox.add(SERVER, &program).await;
    sandbox.run(&["rule", "allow", "fix/surroundings"]).await.expect_code(0);
    fixture
}

/// Starts a gateway in a folder, and makes the handshake.
async fn client_in(sandbox: &Sandbox, folder: &Path, flags: &[&str], capabilities: Value) -> Client {
    let mut command = sandbox.wicket(&[&["gateway"], flags].concat());
    command.current_dir(folder);
    let mut client = Client::spawn(command, json!({}));
    let info = json!({"name": "agent", "version": "1"});
    let hello = json!({"protocolVersion": "2025-06-18", "capabilities": capabilities, "clientInfo": info});
    client.ask("initialize", hello).await;
    client.send(json!({"method": "notifications/initialized"})).await;
    client
}

/// Opens the desktop's gateway, and accepts these apps.
async fn accept(app: &App, names: &[&str]) {
    app.open_gateway().await.unwrap();
    for name in names {
        app.gateway.save_app((*name).into(), None, false).await.unwrap();
    }
}

/// The project that `surroundings` reports, or the words of the error in its place.
fn place_in(reply: &Value) -> Result<PathBuf, String> {
    let text = reply["content"][0]["text"].as_str().or(reply["message"].as_str()).unwrap_or_else(|| panic!("{reply}"));
    let said: Value = serde_json::from_str(text).map_err(|_| text.to_owned())?;
    Ok(said["env"]["PLACE"].as_str().unwrap().into())
}

async fn place(client: &mut Client) -> Result<PathBuf, String> {
    place_in(&client.call("fix__surroundings", json!({})).await)
}

async fn listed(sandbox: &Sandbox) -> Vec<Value> {
    sandbox.run(&["session", "list", "--json"]).await.expect_code(0).json().as_array().unwrap().clone()
}

async fn named(sandbox: &Sandbox, name: &str) -> Value {
    let all = listed(sandbox).await;
    all.iter().find(|session| session["name"] == name).unwrap_or_else(|| panic!("no {name} in {all:#?}")).clone()
}
