//! `wicket registry`: searches an MCP registry and installs servers from it.

use clap::Subcommand;
use wicket_core::Host;
use wicket_core::api::{ImportSource, RegistryServer};

use super::Format;
use super::import::Choices;
use crate::exit::{Result, command_line};
use crate::session;
use crate::terminal::{Tone, cell, first_line, note, one_line, print, print_json, table};

#[derive(Subcommand)]
pub enum RegistryCommand {
    /// List the servers whose names contain some text
    Search {
        /// Part of a name [default: list all]
        query: Option<String>,
        /// Show the next page, with the cursor that the last one printed
        #[arg(long)]
        cursor: Option<String>,
        #[command(flatten)]
        format: Format,
    },
    /// Add a server at a pinned version; it does not start until you run `wicket trust`
    Install {
        /// Its full name, such as io.github.example/weather
        #[arg(value_name = "SERVER")]
        server: String,
        /// Install this version [default: the latest]
        #[arg(long)]
        version: Option<String>,
        /// Use this one of its packages and remote addresses, counted from 1 [default: the first usable one]
        #[arg(long, value_name = "NUMBER")]
        way: Option<std::num::NonZeroUsize>,
        #[command(flatten)]
        choices: Choices,
    },
}

impl RegistryCommand {
    pub async fn run(self, host: &Host) -> Result {
        match self {
            Self::Search { query, cursor, format } => search(host, query.unwrap_or_default(), cursor, format).await,
            Self::Install { server, version, way, choices } => {
                session::servers(host)?;
                let source = ImportSource::Registry { name: server, version, way: way.map(|way| way.get() - 1) };
                choices.apply(host, host.imports.read_import(source).await?, &[]).await
            }
        }
    }
}

async fn search(host: &Host, query: String, cursor: Option<String>, format: Format) -> Result {
    let page = host.imports.search_registry(query.clone(), cursor).await?;
    if format.json {
        return print_json(&page).await;
    } else if page.servers.is_empty() {
        note(one_line(&format!("{} lists no such server.", page.url)));
    } else {
        let row = |server: &RegistryServer| {
            let ways: Vec<&str> = server.ways.iter().map(|way| way.kind.as_str()).collect();
            let version =
                if server.deprecated { format!("{} (deprecated)", server.version) } else { server.version.clone() };
            [cell(&server.name), cell(version), cell(ways.join(", ")), Tone::Dim.cell(first_line(&server.description))]
        };
        print(table(["NAME", "VERSION", "WAYS", "DESCRIPTION"], page.servers.iter().map(row))).await?;
    }
    if let Some(next) = &page.next {
        note(one_line(&format!("There are more: {}", command_line(&["registry", "search", &query, "--cursor", next]))));
    }
    Ok(())
}
