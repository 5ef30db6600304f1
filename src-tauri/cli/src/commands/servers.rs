//! `wicket list`, `remove` and `trust`: manage the configured servers.

use clap::Args;
use serde::Serialize;
use serde_json::{Value, json};
use wicket_core::Host;
use wicket_core::api::{Confinement, Error, HostAccess, Launch, ServerState, ServerView, Via};

use super::Format;
use crate::exit::Result;
use crate::inbox::show_launch;
use crate::session;
use crate::terminal::{Tone, cell, note, print, print_json, print_line, require_yes, table, word};

/// Whether a server may start. Whether it is running is not known here: each process runs its own.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum TrustStatus {
    Trusted,
    NeedsConsent,
    Disabled,
    Invalid,
}

impl TrustStatus {
    pub fn of(server: &ServerView) -> Self {
        match &server.entry {
            None => Self::Invalid,
            Some(entry) if entry.disabled => Self::Disabled,
            Some(_) if server.state == ServerState::NeedsConsent => Self::NeedsConsent,
            Some(_) => Self::Trusted,
        }
    }

    fn tone(self) -> Tone {
        match self {
            Self::Trusted => Tone::Good,
            Self::NeedsConsent => Tone::Attention,
            Self::Disabled => Tone::Dim,
            Self::Invalid => Tone::Danger,
        }
    }
}

/// Why the server's entry cannot be read.
pub fn entry_problem(server: &ServerView) -> Option<&Error> {
    match &server.state {
        ServerState::Failed { failure } if server.entry.is_none() => Some(&failure.error),
        _ => None,
    }
}

#[derive(Args)]
pub struct List {
    #[command(flatten)]
    format: Format,
}

impl List {
    pub async fn run(self, host: &Host) -> Result {
        let servers = session::servers(host)?;
        if self.format.json {
            return print_json(&servers.iter().map(server_json).collect::<Vec<_>>()).await;
        }
        if servers.is_empty() {
            note("No servers yet. `wicket add todo -- wicket todo-server` adds the sample.");
            return Ok(());
        }
        let rows = servers.iter().map(|server| {
            let status = TrustStatus::of(server);
            let line = server.review.as_ref().map(|review| review.masked().line);
            [
                cell(&server.name),
                status.tone().cell(word(status)),
                cell(server.tool_count.map_or("-".to_owned(), |count| count.to_string())),
                match server.review.as_ref().and_then(|review| review.confinement.as_ref()) {
                    Some(Confinement::Confined { hosts: Some(_), .. }) => Tone::Good.cell("with hosts"),
                    Some(Confinement::Confined { network, .. }) => {
                        Tone::Good.cell(if *network { "yes" } else { "offline" })
                    }
                    Some(Confinement::Unconfined { .. }) => cell("no"),
                    Some(Confinement::Impossible { .. }) => Tone::Danger.cell("cannot be"),
                    None => cell("-"),
                },
                cell(line.or(entry_problem(server).map(|problem| problem.message.clone())).unwrap_or_default()),
            ]
        });
        print(table(["NAME", "STATUS", "TOOLS", "CONFINED", "COMMAND OR URL"], rows)).await
    }
}

/// Describes a server for `--json`. The values of variables and headers are left out, because they often hold keys.
fn server_json(server: &ServerView) -> Value {
    let mut object = json!({ "name": server.name, "status": TrustStatus::of(server), "toolCount": server.tool_count });
    let settings = match server.review.as_ref().map(|review| review.masked().launch) {
        Some(Launch::Stdio(program)) => json!({
            "transport": "stdio",
            "command": program.command,
            "args": program.args,
            "cwd": program.cwd,
            "envNames": program.env.keys().collect::<Vec<_>>(),
            "roots": program.roots,
            "network": program.network,
            "confinement": server.review.as_ref().map(|review| &review.confinement),
        }),
        Some(Launch::Http(remote)) => json!({
            "transport": via(&remote),
            "url": remote.url,
            "headerNames": remote.headers.keys().collect::<Vec<_>>(),
            "roots": remote.roots,
        }),
        None => json!({ "error": entry_problem(server) }),
    };
    for (key, value) in settings.as_object().into_iter().flatten() {
        object[key] = value.clone();
    }
    object
}

#[derive(Args)]
pub struct Remove {
    /// The server's name
    name: String,
}

impl Remove {
    pub async fn run(self, host: &Host) -> Result {
        session::server(host, &self.name)?;
        host.setup.remove_server(self.name.clone()).await?;
        print_line(&format!("Removed {}.", self.name)).await
    }
}

#[derive(Args)]
pub struct Trust {
    /// The server's name
    name: String,
    /// Consent without being asked
    #[arg(short, long)]
    yes: bool,
}

impl Trust {
    pub async fn run(self, host: &Host) -> Result {
        let server = session::server(host, &self.name)?;
        let Some(review) = &server.review else {
            let unreadable = || Error::other(format!("The settings of {} cannot be read.", self.name));
            return Err(entry_problem(&server).cloned().unwrap_or_else(unreadable).into());
        };
        show_launch(&self.name, review);
        let hosts = host.setup.server_hosts(self.name.clone()).await?.hosts;
        let has_new_host = hosts.iter().any(|row| row.access == HostAccess::NotAgreed);
        if TrustStatus::of(&server) == TrustStatus::Trusted && !has_new_host {
            return print_line(&format!("{} is already trusted.", self.name)).await;
        }
        require_yes(self.yes, "Let it start with these settings?", &format!("{} was not trusted.", self.name)).await?;
        host.setup.trust(&self.name, &review.launch).await?;
        print_line(&format!("Trusted {}.", self.name)).await
    }
}

fn via(remote: &wicket_core::api::Remote) -> Via {
    match remote.via {
        Via::Auto if remote.url.starts_with("ws") => Via::Ws,
        Via::Auto => Via::Http,
        chosen => chosen,
    }
}

pub(super) fn transport(launch: &Launch) -> serde_json::Value {
    match launch {
        Launch::Stdio(_) => json!("stdio"),
        Launch::Http(remote) => json!(via(remote)),
    }
}
