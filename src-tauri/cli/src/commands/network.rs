//! `wicket network`: list the hosts of a confined server, allow one, or take one away.

use clap::Subcommand;
use jiff::tz::TimeZone;
use serde_json::json;
use wicket_core::Host;
use wicket_core::api::{Confinement, HostAccess, HostRow};

use super::Format;
use crate::exit::Result;
use crate::session;
use crate::terminal::{Tone, cell, local_time, note, one_line, print, print_json, print_line, table};

#[derive(Subcommand)]
pub enum NetworkCommand {
    /// List the hosts that a server may reach, has reached or was refused
    List {
        /// The server's name
        server: String,
        #[command(flatten)]
        format: Format,
    },
    /// Let a server reach a host from now on
    Allow {
        /// The server's name
        server: String,
        /// The host, such as api.example.com, '*.example.org:5432' or localhost:8080
        host: String,
        #[command(flatten)]
        format: Format,
    },
    /// Stop a server from reaching a host, and close its connections to it
    Remove {
        /// The server's name
        server: String,
        /// The host; every entry that allows it is removed
        host: String,
        #[command(flatten)]
        format: Format,
    },
}

impl NetworkCommand {
    pub async fn run(self, core: &Host) -> Result {
        match self {
            Self::List { server, format } => list(core, &server, format.json).await,
            Self::Allow { server, host, format } => {
                let caution = core.setup.server_hosts(server.clone()).await?.caution;
                core.setup.allow_host(server.clone(), host.clone()).await?;
                caution.into_iter().for_each(note);
                match format.json {
                    true => print_json(&json!({"server": server, "allowed": host})).await,
                    false => print_line(&format!("{server} may now reach {host}.")).await,
                }
            }
            Self::Remove { server, host, format } => {
                let removed = core.setup.remove_host(server.clone(), host.clone()).await?;
                if format.json {
                    return print_json(&json!({"server": server, "removed": removed})).await;
                }
                print_line(&match removed.is_empty() {
                    true => format!("No entry of {server} allows {host}. Any connection to it has been closed."),
                    false => format!("Took {} away from {server}.", removed.join(" and ")),
                })
                .await
            }
        }
    }
}

async fn list(core: &Host, server: &str, is_json: bool) -> Result {
    let review = session::server(core, server)?.review;
    let hosts = core.setup.server_hosts(server.to_owned()).await?.hosts;
    if is_json {
        return print_json(&hosts).await;
    }
    let confinement = review.and_then(|review| review.confinement);
    if !matches!(confinement, Some(Confinement::Confined { hosts: Some(_), .. })) {
        note(one_line(&format!(
            "Wicket does not limit {server} to a list of hosts, so it does not see its connections."
        )));
    } else if hosts.is_empty() {
        note(one_line(&format!("{server} has no hosts yet. Wicket asks when it first wants one.")));
    }
    if hosts.is_empty() {
        return Ok(());
    }
    let zone = TimeZone::system();
    let row = |HostRow { host, access, entry, counts }: &HostRow| {
        [
            cell(host),
            match (access, entry) {
                (HostAccess::Always, Some(entry)) => Tone::Good.cell(format!("always, as {entry}")),
                (HostAccess::Always, None) => Tone::Good.cell("always"),
                (HostAccess::UntilStop, _) => Tone::Good.cell("until it stops"),
                (HostAccess::NotAgreed, _) => Tone::Attention.cell("not agreed"),
                (HostAccess::NotAllowed, _) => cell("no"),
            },
            cell(counts.connections.to_string()),
            cell(counts.refused.to_string()),
            cell(counts.sent.to_string()),
            cell(counts.received.to_string()),
            cell(counts.last_at.map_or("-".into(), |at| local_time(at, &zone))),
        ]
    };
    let headings = ["HOST", "ALLOWED", "CONNECTIONS", "REFUSED", "BYTES SENT", "BYTES RECEIVED", "LAST TRIED"];
    print(table(headings, hosts.iter().map(row))).await
}
