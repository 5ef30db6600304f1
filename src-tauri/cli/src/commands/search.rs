//! `wicket search`: finds tools on any server.

use clap::Args;
use wicket_core::Host;

use super::Format;
use super::tools::{for_each_listed, labelled_risk, with_server};
use crate::exit::Result;
use crate::inbox::Inbox;
use crate::terminal::{cell, first_line, note, print, print_json, table};

#[derive(Args)]
pub struct Search {
    /// A tool's name, or what you want done
    #[arg(required = true)]
    words: Vec<String>,
    /// Show at most this many tools
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = clap::value_parser!(u32).range(1..))]
    limit: u32,
    #[command(flatten)]
    format: Format,
}

impl Search {
    pub async fn run(self, host: &Host) -> Result {
        let unreached = Inbox::new(host).answer_during(for_each_listed(host, async |_| Ok(()))).await?;
        let hits = host.search.search_tools(self.words.join(" "), self.limit as usize).await?;
        if self.format.json {
            let mut tools = Vec::new();
            for hit in hits {
                let detail = host.servers.get_tool(hit.server.clone(), hit.tool.name).await?;
                tools.push(with_server(&detail.definition, &hit.server)?);
            }
            print_json(&tools).await?;
        } else if hits.is_empty() {
            note("No tool matches. `wicket tools` lists them all.");
        } else {
            let labels = host.snapshot().safeguards.labels;
            let rows = hits.iter().map(|hit| {
                let (label, tone) = labelled_risk(&labels, &hit.server, &hit.tool.name, hit.tool.risk);
                [cell(&hit.server), cell(&hit.tool.name), tone.cell(label), cell(first_line(&hit.tool.description))]
            });
            print(table(["SERVER", "TOOL", "RISK", "DESCRIPTION"], rows)).await?;
        }
        unreached.map_or(Ok(()), Err)
    }
}
