//! Chooses the tools that a chat's model is offered.

use std::collections::HashSet;
use std::sync::Arc;

use wicket_base::Result;
use wicket_base::tasks::blocking;
use wicket_models::definition::Definition;
use wicket_models::names::ToolName;

use super::Chats;
use super::context_window::Refusals;
use super::types::chats::{ChatTools, ServerSwitch, Switches, ToolSwitch};
use crate::servers::Server;
use crate::servers::types::ServerState;
use crate::sessions::Session;
use crate::toolset::{OfferedTool, Toolset};

impl Chats {
    /// Returns the servers that are enabled and have consent, and have neither failed nor wait for a sign-in.
    pub(super) fn usable_servers(&self, session: &Session) -> Vec<Arc<Server>> {
        let is_usable = |server: &Arc<Server>| {
            use ServerState::{Failed, NeedsConsent, Off, SignIn};
            session.may_use(&server.name)
                && !matches!(server.state_for(session), Off | NeedsConsent | SignIn | Failed { .. })
        };
        self.deps.servers.all().into_iter().filter(is_usable).collect()
    }

    pub(super) async fn toolset(&self, session: &Session, switches: &Switches, refusals: &Refusals) -> Result<Toolset> {
        let tools_off: HashSet<&ToolName> = switches.tools_off.iter().collect();
        let is_refused = |offered: &OfferedTool| {
            let mut refused = refusals.tools.iter();
            refused.any(|refused| refused.name == offered.name && refused.definition_hash == offered.tool.hash())
        };
        let mut tools = Vec::new();
        for server in self.usable_servers(session) {
            if switches.servers_off.contains(&server.name) {
                continue;
            }
            let catalog = server.catalog_for(session).await?;
            let denied = self.deps.gate.denied_tools(&server.name, &catalog).await?;
            let all = catalog.tools.values().map(|tool| OfferedTool::new(&server.name, tool));
            tools.extend(
                all.filter(|it| !denied.contains(&it.name.tool) && !tools_off.contains(&it.name) && !is_refused(it)),
            );
        }
        Ok(Toolset::new(tools, refusals.definitions))
    }

    /// Lists what a model would be offered with these switches in this project, and what each tool costs. It starts
    /// no server.
    pub async fn chat_tools(&self, switches: Switches, project: Option<i64>) -> Result<ChatTools> {
        let session = &self.deps.sessions.stand_in(project);
        let toolset = self.toolset(session, &switches, &Refusals::default()).await?;
        let mut catalogs = Vec::new();
        for server in self.usable_servers(session) {
            let catalog = server.catalog_for(session).await?;
            catalogs.push((server.name.clone(), self.deps.gate.denied_tools(&server.name, &catalog).await?, catalog));
        }
        blocking(move || {
            let tools_off: HashSet<&ToolName> = switches.tools_off.iter().collect();
            let servers = catalogs.into_iter().map(|(name, denied, catalog)| {
                let switch = |offered: OfferedTool| ToolSwitch {
                    risk: offered.tool.summary.risk,
                    on: !tools_off.contains(&offered.name),
                    denied: denied.contains(&offered.name.tool),
                    tokens: offered.definition().tokens(),
                    name: offered.name.tool,
                };
                let tools: Vec<ToolSwitch> =
                    catalog.tools.values().map(|tool| switch(OfferedTool::new(&name, tool))).collect();
                let tokens = tools.iter().filter(|tool| tool.on && !tool.denied).map(|tool| tool.tokens).sum();
                ServerSwitch { on: !switches.servers_off.contains(&name), name, tokens, tools }
            });
            let tokens = toolset.definitions.iter().map(Definition::tokens).sum();
            Ok(ChatTools {
                servers: servers.collect(),
                count: toolset.tools.len(),
                tokens,
                searching: toolset.searching,
            })
        })
        .await
    }
}
