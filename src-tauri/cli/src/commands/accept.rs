//! `wicket accept`: shows how a server's tools have changed, and accepts the changes.

use clap::Args;
use wicket_core::Host;

use crate::exit::{Result, Stop, command_line};
use crate::inbox::{Inbox, show_change};
use crate::starting;
use crate::terminal::{counted, print_line, require_yes};

#[derive(Args)]
pub struct Accept {
    /// The server's name
    server: String,
    /// Accept only this tool [default: all that are changed or new]
    tool: Option<String>,
    /// Accept without being asked
    #[arg(short, long)]
    yes: bool,
    #[command(flatten)]
    project: starting::InProject,
}

impl Accept {
    pub async fn run(self, host: &Host) -> Result {
        self.project.enter(host).await?;
        let server = &self.server;
        Inbox::new(host).answer_during(starting::connect_to_list(host, server)).await?;
        let mut changes = host.gate.tool_changes(server.clone()).await?;
        if let Some(tool) = &self.tool {
            let hint = format!("{} lists its tools.", command_line(&["tools", server]));
            host.servers.get_tool(server.clone(), tool.clone()).await.map_err(|error| Stop::from(error).hint(hint))?;
            changes.retain(|change| change.tool == *tool);
        }
        if changes.is_empty() {
            return print_line("There is no change to accept.").await;
        }
        changes.iter().for_each(show_change);
        let named = changes.iter().filter(|change| !change.tool.is_empty()).count();
        let tools = match (named, changes.len() - named) {
            (0, _) => "the instructions".to_owned(),
            (_, 0) => counted(named, "tool"),
            _ => format!("the instructions and {}", counted(named, "tool")),
        };
        require_yes(self.yes, &format!("Accept {tools} as shown?"), "Nothing was accepted.").await?;
        host.gate.accept_tools(server.clone(), changes.into_iter().map(|change| change.hash).collect()).await?;
        print_line(&format!("Accepted {tools} of {server}.")).await
    }
}
