//! `wicket export`: prints servers as a snippet for another host.

use clap::Args;
use wicket_core::Host;

use crate::exit::Result;
use crate::session;
use crate::terminal::print_json_text;

#[derive(Args)]
pub struct Export {
    /// The servers' names [default: all]
    names: Vec<String>,
}

impl Export {
    pub async fn run(self, host: &Host) -> Result {
        session::servers(host)?;
        print_json_text(&host.imports.export_servers(self.names).await?).await
    }
}
