//! What helps to find a fault: the log, and a report for a person to pass on. Neither leaves the computer by itself.

pub(crate) mod commands;
pub(crate) mod log;
pub(crate) mod types;

use std::env::consts::{ARCH, OS};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use wicket_base::mask::{Mask, Masked};
use wicket_base::{Error, Home};
use wicket_config::settings::Launch;

pub use self::log::{Writer, start_log};
use self::types::Folder;
use crate::desktop::Desktop;
use crate::feed::StateFeed;
use crate::feed::state::Snapshot;
use crate::secrets::Secrets;
use crate::servers::types::{ServerState, ServerView};

const VERSION: &str = env!("CARGO_PKG_VERSION");
const LOG_LINES: usize = 100;

fn path_of(home: &Home, folder: Folder) -> PathBuf {
    match folder {
        Folder::Settings => home.config_file().parent().map(Path::to_owned).unwrap_or_default(),
        Folder::Data => home.data_dir().to_owned(),
        Folder::Log => log::folder(home),
    }
}

/// Builds the report. It holds no server's arguments, variables, headers or output, and no call or chat.
fn report(home: &Home, desktop: &dyn Desktop, state: &Snapshot, masks: &Mask) -> String {
    let problem = |problem: &Option<Error>| problem.as_ref().map_or("no problem".into(), Error::to_string);
    let mut facts = vec![
        format!("mcp.json: {}", problem(&state.config_problem)),
        format!("Keychain: {}", problem(&state.secrets.keychain_problem)),
        format!(
            "HTTP gateway: {}",
            state.gateway.http_port.map_or("off".into(), |_| problem(&state.gateway.http_problem))
        ),
        format!("Connected apps: {}", state.gateway.apps.len()),
        format!("Rules: {}", state.rules.len()),
        String::new(),
        format!("Servers: {}", state.servers.len()),
    ];
    facts.extend(state.servers.iter().map(describe));
    compose(Some(home), desktop, facts, masks)
}

/// Builds the report for a core that could not be opened.
pub fn report_failure(home: Option<&Home>, desktop: &dyn Desktop, failure: &Error) -> String {
    compose(home, desktop, vec![format!("Could not open: {failure}")], &Mask::default())
}

fn compose(home: Option<&Home>, desktop: &dyn Desktop, facts: Vec<String>, masks: &Mask) -> String {
    let mut lines = vec![format!("Wicket {VERSION}"), format!("System: {}", system())];
    lines.extend(desktop.webview_version().map(|version| format!("Webview: {version}")));
    lines.extend(home.map(|home| format!("Data: {}", home.data_dir().display())));
    lines.extend(facts);
    lines.extend([String::new(), "Log:".into()]);
    lines.extend(home.into_iter().flat_map(|home| log::last_lines(&log::folder(home), LOG_LINES)));
    // The log is masked again, as another process may have written what only this one knows to be a secret.
    join_lines(lines.into_iter().map(|line| masks.apply(log::Line(line))))
}

fn join_lines(lines: impl Iterator<Item = Masked<log::Line>>) -> String {
    let text: String = lines.map(|line| line.into_inner().0 + "\n").collect();
    // The path of a home folder names its owner.
    match std::env::home_dir().filter(|user| user.parent().is_some()) {
        Some(user) => text.replace(&*user.join("").to_string_lossy(), &format!("~{}", std::path::MAIN_SEPARATOR)),
        None => text,
    }
}

fn system() -> String {
    let release = std::fs::read_to_string("/etc/os-release").unwrap_or_default();
    let name = release.lines().find_map(|line| line.strip_prefix("PRETTY_NAME=")).unwrap_or(OS).trim_matches('"');
    let session = ["XDG_CURRENT_DESKTOP", "XDG_SESSION_TYPE"].into_iter().filter_map(|name| std::env::var(name).ok());
    [name.to_owned(), ARCH.to_owned()].into_iter().chain(session).collect::<Vec<_>>().join(", ")
}

fn describe(server: &ServerView) -> String {
    let launch = server.entry.as_ref().map(|entry| match &entry.launch {
        Launch::Stdio(program) => {
            let name = Path::new(&program.command).file_name().unwrap_or_default().to_string_lossy();
            // A whole command line may have been written in the program's place.
            format!("program {}", name.split(' ').next().unwrap_or_default())
        }
        Launch::Http(remote) => match url::Url::parse(&remote.url) {
            Ok(url) => format!("remote {}://{}", url.scheme(), url.host_str().unwrap_or_default()),
            Err(_) => "remote".into(),
        },
    });
    let protocol = server.facts.as_ref().map(|facts| format!("protocol {}", facts.protocol_version));
    let tools = server.tool_count.map(|count| format!("tools {count}"));
    let state = match &server.state {
        ServerState::Off => "off".into(),
        ServerState::Asleep => "asleep".into(),
        ServerState::NeedsConsent => "needs consent".into(),
        ServerState::SignIn => "needs sign-in".into(),
        ServerState::Starting { step } => format!("starting, at {step:?}"),
        ServerState::Ready => "ready".into(),
        ServerState::Restarting { failure, .. } => format!("restarting. {}", failure.error),
        ServerState::Failed { failure } => format!("failed at {:?}. {}", failure.step, failure.error),
    };
    let facts: Vec<String> = [launch, protocol, tools].into_iter().flatten().collect();
    format!("- {} ({}): {state}", server.name, facts.join(", "))
}

/// The commands about Wicket itself.
pub struct Diagnostics {
    pub(crate) home: Home,
    pub(crate) secrets: Arc<Secrets>,
    pub(crate) feed: Arc<StateFeed>,
    pub(crate) desktop: Arc<dyn Desktop>,
}
