//! Starts a server for a command, shows its log if it is slow, and explains a failure.

use std::convert::Infallible;
use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use wicket_core::Host;
use wicket_core::api::{Error, ErrorCode, Failure, Launch, Project, ServerState, Step};

use crate::exit::{Result, Status, Stop, command_line};
use crate::session;
use crate::terminal::{Tone, note, one_line};

/// Stands in sentences for a server that is only tried out, and so has no name.
pub const UNNAMED: &str = "The server";

const SLOW_START: Duration = Duration::from_secs(2);
/// How often a slow start's log is read. Polling keeps a server that floods stderr from flooding the terminal.
const LOG_POLL: Duration = Duration::from_millis(200);
/// The longest wait for the state of a server whose connection has ended.
const EXIT_WAIT: Duration = Duration::from_secs(5);

// The flag of the commands that start servers. Clap would take a doc comment for the command's own.
#[derive(Args)]
pub struct InProject {
    /// Work in the project that holds this folder
    #[arg(long, value_name = "DIR")]
    project: Option<PathBuf>,
}

impl InProject {
    /// Returns the project, if the flag was given.
    pub fn find(&self, host: &Host) -> Result<Option<Project>> {
        Ok(self.project.as_deref().map(|folder| host.projects.require(folder)).transpose()?)
    }

    pub async fn enter(&self, host: &Host) -> Result {
        if let Some(project) = self.find(host)? {
            host.servers.act_for(host.sessions.of_person(Some(&project)).await?);
        }
        Ok(())
    }
}

/// Like [`connect`], but makes do with the stored tools of a server that cannot start for want of a project.
pub async fn connect_to_list(host: &Host, name: &str) -> Result {
    let is_stored = session::server(host, name)?.tool_count.is_some();
    if is_stored && host.servers.lacks_project(name) { Ok(()) } else { connect(host, name).await }
}

/// Waits until the server is ready, with live tools.
pub async fn connect(host: &Host, name: &str) -> Result {
    watched(host, name, host.servers.connect(name)).await
}

/// Awaits work that starts the server, and shows the server's log if that takes long.
pub async fn watched<T>(host: &Host, name: &str, start: impl Future<Output = Result<T, Error>>) -> Result<T> {
    session::server(host, name)?;
    tokio::select! {
        started = start => started.map_err(|error| explain(host, name, error)),
        never = show_log_when_slow(host, name) => match never {},
    }
}

async fn show_log_when_slow(host: &Host, name: &str) -> Infallible {
    tokio::time::sleep(SLOW_START).await;
    let shown_name = one_line(name);
    note(format_args!("{shown_name} is still starting. Ctrl+C cancels."));
    let mut after = 0;
    loop {
        // If the server is gone, the start's own error says so.
        for line in host.servers.server_log(name.to_owned(), None, after).await.unwrap_or_default() {
            note(format_args!("{} {}", Tone::Dim.on_stderr(format!("{shown_name} │")), one_line(&line.text)));
            after = line.number;
        }
        tokio::time::sleep(LOG_POLL).await;
    }
}

fn explain(host: &Host, name: &str, error: Error) -> Stop {
    let failure = failure(host, name).filter(|_| error.code != ErrorCode::ConsentMissing);
    failure.map_or_else(|| with_trust_hint(name, error), |failure| describe(name, failure))
}

pub fn with_trust_hint(name: &str, error: Error) -> Stop {
    if error.code == ErrorCode::ConsentMissing { Stop::from(error).hint(trust_hint(name)) } else { error.into() }
}

pub fn trust_hint(name: &str) -> String {
    format!("Run {} to review its settings and let it start.", command_line(&["trust", name]))
}

/// Returns how a local server ended, after a call was lost with it. The call fails as soon as the connection does, a
/// moment before the server's state has the exit code and stderr.
pub async fn exit_of_program(host: &Host, name: &str) -> Option<Failure> {
    let (_, mut events) = host.subscribe();
    let is_still_ready = || {
        session::server(host, name).is_ok_and(|server| {
            server.state == ServerState::Ready
                && server.entry.is_some_and(|entry| matches!(entry.launch, Launch::Stdio(_)))
        })
    };
    let state_changed = async {
        while is_still_ready() {
            // After a gap in the events, the state is read again all the same.
            let _ = events.recv().await;
        }
    };
    let _ = tokio::time::timeout(EXIT_WAIT, state_changed).await;
    failure(host, name)
}

fn failure(host: &Host, name: &str) -> Option<Failure> {
    match session::server(host, name).ok()?.state {
        ServerState::Failed { failure } | ServerState::Restarting { failure, .. } => Some(failure),
        _ => None,
    }
}

pub fn describe(name: &str, failure: Failure) -> Stop {
    let mut stop = Stop::from(failure.error.clone())
        .details((name != UNNAMED).then(|| format!("Server: {name}")))
        .details([format!("Failed step: {}", step_name(failure.step))])
        .details(exit_details(&failure));
    // A mistake in the server's settings does not count as an unreachable server.
    stop.status = match failure.step {
        _ if failure.error.code == ErrorCode::SignInNeeded => Status::Refused,
        Step::Setup => Status::Failed,
        _ => Status::Unreachable,
    };
    stop
}

/// Returns the exit code and the end of stderr, as detail lines for an error.
pub fn exit_details(failure: &Failure) -> Vec<String> {
    let exit_code = failure.exit_code.map(|code| format!("Exit code: {code}"));
    let heading = (!failure.stderr.is_empty()).then(|| "Last of stderr:".to_owned());
    exit_code.into_iter().chain(heading).chain(failure.stderr.iter().map(|line| format!("│ {line}"))).collect()
}

pub fn step_name(step: Step) -> &'static str {
    match step {
        Step::Setup => "read the settings",
        Step::Find => "find the program",
        Step::Start => "start the program",
        Step::Handshake => "handshake",
        Step::List => "list what it offers",
        Step::Run => "keep running",
    }
}
