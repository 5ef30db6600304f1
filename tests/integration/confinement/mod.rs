//! Servers confined by the real bubblewrap. `roaming.cjs` is the one that ignores its roots.

mod lifetime;
mod network;
mod programs;
mod reach;
mod settings;

use std::ops::Deref;
use std::path::{Path, PathBuf};

use tokio::process::Command;

use crate::support::*;

fn text(path: &Path) -> String {
    path.display().to_string()
}

fn program(command: impl ToString, args: &[&str]) -> Program {
    Program { command: command.to_string(), args: args.iter().map(|&arg| arg.into()).collect(), ..Program::default() }
}

fn attempt(action: &str, on: impl serde::Serialize) -> Value {
    json!({"action": action, "on": on})
}

/// A sandbox with the folder `user/work` to give to servers, and the file `user/planted` outside it.
struct Scene {
    sandbox: Sandbox,
    work: PathBuf,
    planted: PathBuf,
    /// For the commands that it runs.
    variables: Vec<(&'static str, String)>,
}

impl Deref for Scene {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.sandbox
    }
}

impl Scene {
    fn new() -> Self {
        let sandbox = Sandbox::new();
        let (work, planted) = (sandbox.folder("user/work"), sandbox.write("user/planted", "private"));
        Self { sandbox, work, planted, variables: Vec::new() }
    }

    /// Copies the roaming server there.
    fn place(&self, name: &str) -> PathBuf {
        let path = self.write(name, "");
        std::fs::copy(real::path("roaming.cjs"), &path).unwrap();
        path
    }

    /// With `work` as its folder.
    fn confined(&self, program: Program) -> Program {
        Program { roots: vec![text(&self.work)], ..program }
    }

    fn roaming_from(&self, name: &str) -> Program {
        self.confined(program(real::node(), &[&text(&self.place(name))]))
    }

    fn roaming(&self) -> Program {
        self.roaming_from("programs/roaming.cjs")
    }

    /// Saves the server and consents to it, in place of the one before.
    async fn set(&self, program: Program) {
        let (host, entry) = (App::open(self).await, ServerEntry::from(Launch::Stdio(program)));
        match host.server_names().is_empty() {
            true => host.add(SERVER, entry).await,
            false => host.update_server(SERVER.into(), SERVER.into(), entry, None).await.unwrap(),
        }
        host.shutdown().await;
    }

    fn call_command(&self, tool: &str, arguments: Value) -> Command {
        let mut command = self.wicket(&["call", SERVER, tool, "--args", &arguments.to_string(), "--yes", "--json"]);
        command.envs(self.variables.iter().cloned());
        command
    }

    /// Each call is a new `wicket`, and so a new start of the server.
    async fn call(&self, tool: &str, arguments: Value) -> String {
        let result = Ran::of(&mut self.call_command(tool, arguments)).await.expect_code(0).json();
        result["content"][0]["text"].as_str().unwrap().to_owned()
    }

    async fn attempt(&self, action: &str, on: impl serde::Serialize) -> Value {
        serde_json::from_str(&self.call("try", attempt(action, on)).await).unwrap()
    }

    /// Of a start that fails.
    async fn failure(&self) -> Ran {
        Ran::of(&mut self.call_command("try", json!({}))).await
    }
}

async fn attempt_in(app: &App, action: &str, on: impl serde::Serialize) -> Value {
    result_json(&app.call(SERVER, "try", attempt(action, on)).await)
}

fn contents(path: &Path) -> String {
    std::fs::read_to_string(path).unwrap()
}
