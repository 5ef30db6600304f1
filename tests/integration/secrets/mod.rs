//! Secrets: how they are found, who gets them, where they are kept, and where they never show.

mod bare_arguments;
mod detection;
mod keychain;
pub mod keyring;
mod latecomers;
mod locked;
mod ownership;
mod planted;
mod quoted;
mod rewriting;

use self::keyring::Keyring;
use crate::support::*;

/// A stdio fixture with these variables.
fn with_env(fixture: &Fixture, env: &[(&str, &str)]) -> Launch {
    let env = env.iter().map(|&(name, value)| (name.to_owned(), value.to_owned())).collect();
    Launch::Stdio(Program { env, ..fixture.program() })
}

/// A server that writes its `API_KEY` where only the test looks, since Wicket would mask it in a result.
struct Witness {
    launch: Program,
    file: std::path::PathBuf,
}

impl Witness {
    fn new(sandbox: &Sandbox, name: &str) -> Self {
        let (file, fixture) = (sandbox.path(&format!("{name}.key")), Fixture::plain(sandbox).program());
        let script = r#"printf %s "$API_KEY" > "$0"; exec "$@""#;
        let args = ["-c".into(), script.into(), file.display().to_string(), fixture.command];
        let args = args.into_iter().chain(fixture.args).collect();
        Self { launch: Program { command: "/bin/sh".into(), args, ..Program::default() }, file }
    }

    fn given(&self, value: &str) -> Launch {
        Launch::Stdio(Program { env: [("API_KEY".to_owned(), value.to_owned())].into(), ..self.launch.clone() })
    }

    fn received(&self) -> Option<String> {
        std::fs::read_to_string(&self.file).ok()
    }

    async fn wait_to_receive(&self, value: &str) {
        until(&format!("the server to receive {value}"), async || self.received().as_deref() == Some(value)).await;
    }
}

/// Each secret as `NAME OWNERS WHERE`.
fn listed(app: &App) -> Vec<String> {
    let line = |secret: SecretView| format!("{} {} {:?}", secret.name, secret.servers.join(","), secret.kept);
    app.snapshot().secrets.secrets.into_iter().map(line).collect()
}

/// The app on a fresh home, with a real keychain.
pub async fn app_with_keyring() -> (App, Keyring) {
    let sandbox = Sandbox::new();
    let keyring = Keyring::start(&sandbox).await;
    (App::start(&sandbox).await, keyring)
}

async fn relaunch(app: App) -> App {
    app.shutdown().await;
    App::start(&app.sandbox).await
}
