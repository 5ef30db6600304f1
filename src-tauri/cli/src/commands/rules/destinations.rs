//! `wicket destination`: remembers, lists and forgets the destinations that a server may send to.

use clap::Subcommand;
use wicket_core::Host;

use crate::commands::Format;
use crate::exit::Result;
use crate::session;
use crate::terminal::{cell, note, one_line, print, print_json, print_line, table};

#[derive(Subcommand)]
pub enum DestinationCommand {
    /// Remember a destination for a server
    Add {
        /// The server's name
        server: String,
        /// A mail address, a phone number, a host, a channel, a user or OWNER/REPO
        #[arg(allow_negative_numbers = true)]
        value: String,
        #[command(flatten)]
        format: Format,
    },
    /// List the remembered destinations
    List {
        /// List only this server's destinations
        server: Option<String>,
        #[command(flatten)]
        format: Format,
    },
    /// Forget a destination
    Remove {
        /// The server's name
        server: String,
        /// The destination, as `wicket destination list` shows it
        #[arg(allow_negative_numbers = true)]
        value: String,
        #[command(flatten)]
        format: Format,
    },
}

impl DestinationCommand {
    pub async fn run(self, host: &Host) -> Result {
        match self {
            Self::Add { server, value, format } => {
                let added = host.gate.add_destination(server, value).await?;
                if format.json {
                    return print_json(&added).await;
                }
                print_line(&one_line(&format!("Remembered {} for {}.", added.value, added.server))).await
            }
            Self::List { server, format } => list(host, server, format).await,
            Self::Remove { server, value, format } => {
                host.gate.remove_destination(server.clone(), value.clone()).await?;
                if format.json {
                    return print_json(&serde_json::json!({ "server": server, "value": value })).await;
                }
                print_line(&one_line(&format!("Forgot {value} for {server}."))).await
            }
        }
    }
}

async fn list(host: &Host, server: Option<String>, format: Format) -> Result {
    let mut destinations = host.snapshot().safeguards.destinations;
    if let Some(server) = server {
        session::server(host, &server)?;
        destinations.retain(|destination| destination.server == server);
    }
    if format.json {
        return print_json(&destinations).await;
    }
    if destinations.is_empty() {
        note("No destinations yet. `wicket destination add SERVER VALUE` remembers one.");
        return Ok(());
    }
    let rows = destinations.iter().map(|destination| [cell(&destination.server), cell(&destination.value)]);
    print(table(["SERVER", "DESTINATION"], rows)).await
}
