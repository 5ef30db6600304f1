//! `wicket secret`: sets, lists, shares and removes secrets. No command prints a value.

use clap::{Args, Subcommand};
use jiff::tz::TimeZone;
use wicket_core::Host;
use wicket_core::api::{Kept, SecretView};

use super::{Format, help};
use crate::exit::{Result, Stop};
use crate::session;
use crate::terminal::{Cell, Tone, cell, local_time, note, print, print_json, print_line, read_secret, table, warn};

#[derive(Subcommand)]
pub enum SecretCommand {
    /// Add or replace a secret; its value comes from a prompt or stdin
    #[command(after_help = help::SECRET_SET)]
    Set(Set),
    /// Delete a secret
    Remove {
        /// The secret's name
        name: String,
    },
    /// List the secrets' names, and the servers that may receive each
    List(Format),
    /// Let one more server receive a secret
    Share(Share),
}

impl SecretCommand {
    pub async fn run(self, host: &Host) -> Result {
        match self {
            Self::Set(set) => set.run(host).await,
            Self::Remove { name } => remove(host, name).await,
            Self::List(format) => list(host, format).await,
            Self::Share(share) => share.run(host).await,
        }
    }
}

// Catches a secret that is given as an argument, because the parser's own error would repeat it.
#[derive(Args)]
pub struct StrayValue {
    #[arg(hide = true)]
    value: Vec<String>,
}

impl StrayValue {
    pub fn refuse(&self, name: &str) -> Result {
        if self.value.is_empty() && !name.contains('=') {
            return Ok(());
        }
        Err(Stop::usage("There is an argument too many. A secret is never an argument, where others could read it.")
            .hint("Give only the name. Then type the value at the prompt, or pipe it in."))
    }
}

#[derive(Args)]
pub struct Set {
    /// The name by which `${secret:NAME}` refers to it
    name: String,
    #[command(flatten)]
    stray: StrayValue,
}

impl Set {
    async fn run(self, host: &Host) -> Result {
        let name = self.name;
        self.stray.refuse(&name)?;
        host.secrets.set_secret(name.clone(), read_secret(&format!("Value of {name}")).await?).await?;
        print_line(&format!("Saved {name} in the keychain. A server's settings can use it as ${{secret:{name}}}."))
            .await
    }
}

async fn remove(host: &Host, name: String) -> Result {
    host.secrets.remove_secret(name.clone()).await?;
    for server in host.snapshot().servers {
        if server.review.is_some_and(|review| review.secrets.contains(&name)) {
            warn(&format!("{} uses {name}, and will not start without it.", server.name));
        }
    }
    print_line(&format!("Removed {name}.")).await
}

async fn list(host: &Host, format: Format) -> Result {
    let secrets = host.snapshot().secrets.secrets;
    if format.json {
        return print_json(&secrets).await;
    }
    if secrets.is_empty() {
        note("No secrets yet. `wicket secret set NAME` adds one.");
        return Ok(());
    }
    let zone = TimeZone::system();
    print(table(["NAME", "KEPT", "SET", "SERVERS"], secrets.iter().map(|secret| row(secret, &zone)))).await
}

fn row(secret: &SecretView, zone: &TimeZone) -> [Cell; 4] {
    let kept = match secret.kept {
        Kept::Keychain => Tone::Good.cell("keychain"),
        // Only the desktop keeps a value in memory, where no command can reach it.
        Kept::Memory | Kept::Lost => Tone::Attention.cell("not saved"),
    };
    let servers = match secret.servers[..] {
        [] if secret.claimed => Tone::Attention.cell("none until you share it"),
        [] => Tone::Dim.cell("the first to use it"),
        _ => cell(secret.servers.join(", ")),
    };
    [cell(&secret.name), kept, cell(local_time(secret.updated_at, zone)), servers]
}

#[derive(Args)]
pub struct Share {
    /// The secret's name
    name: String,
    /// The server's name
    server: String,
    /// Stop sharing the secret with this server
    #[arg(long)]
    stop: bool,
}

impl Share {
    async fn run(self, host: &Host) -> Result {
        let Self { name, server, stop } = self;
        let has_it = |secret: &SecretView| secret.name == name && secret.servers.contains(&server);
        if !stop {
            session::server(host, &server)?;
        } else if !host.snapshot().secrets.secrets.iter().any(has_it) {
            // Without this check, a misspelt name would silently leave the secret shared.
            return Err(Stop::usage(format!("{server} has no secret named {name}."))
                .hint("`wicket secret list` shows who has each."));
        }
        host.setup.share_secret(name.clone(), server.clone(), !stop).await?;
        print_line(&format!("{server} may {} receive {name}.", if stop { "no longer" } else { "now" })).await
    }
}
