//! Works out which servers and tools one app sees.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::{Instant, timeout_at};
use wicket_base::Result;
use wicket_config::connect::App;
use wicket_mcp::catalog::Tool;

use super::NAME;
use super::session::Session;
use crate::gate::Caller;
use crate::gate::types::ConnectedApp;
use crate::servers::Server;
use crate::servers::types::ServerState;

/// How long an app's first lists wait, in all, for servers that have never been listed. A notice follows for the rest.
const FIRST_LISTS_WAIT: Duration = Duration::from_secs(8);
const BRIEF_WAIT: Duration = Duration::from_millis(200);

/// Caches which server is behind the aliases and URIs that a session's app uses.
#[derive(Default)]
pub(super) struct NameCache {
    /// The server and the tool behind each alias that ends in a hash.
    pub aliases: Mutex<HashMap<String, (String, String)>>,
    /// The server whose result linked to each URI.
    pub links: Mutex<HashMap<String, String>>,
}

impl Session {
    /// The app's settings, or `None` while it has no access.
    pub fn app(&self) -> Option<Arc<ConnectedApp>> {
        self.gateway.deps.gate.apps().admit(&self.connection).ok()
    }

    pub fn sees(&self, server: &Server) -> bool {
        let is_chosen = self.gateway.deps.gate.apps().obstacle(&self.connection, &server.name).is_none();
        let status = server.status();
        is_chosen
            && self.connection.session.may_use(&server.name)
            && status.entry.as_ref().is_ok_and(|entry| !entry.disabled)
            && status.resting != ServerState::NeedsConsent
            && status.facts.as_ref().is_none_or(|facts| facts.name.as_deref() != Some(NAME))
    }

    /// The servers that the app sees. Denied ones are included, so that the gate refuses and records a call to one.
    pub fn servers(&self) -> Vec<Arc<Server>> {
        self.gateway.deps.servers.all().into_iter().filter(|server| self.sees(server)).collect()
    }

    pub async fn undenied_servers(&self) -> Result<Vec<Arc<Server>>> {
        self.gateway.deps.gate.undenied(&self.connection.app, self.servers()).await
    }

    /// Starts the servers that have no stored list, and waits for their lists until the session's deadline.
    pub async fn wait_for_first_lists(&self, with_resources: bool) {
        let servers = self.servers();
        let session = &self.connection.session;
        let waits = futures::future::join_all(servers.iter().map(|server| server.list_once(session, with_resources)));
        let _ = timeout_at(*self.first_lists_deadline.get_or_init(|| Instant::now() + FIRST_LISTS_WAIT), waits).await;
    }

    /// Waits for resources and prompts that no server has listed yet. Claude Code begins its first turn with no tool at
    /// all if these lists take two seconds, so it gets what there is sooner, and a notice for the rest.
    pub async fn wait_for_first_items(&self) {
        if self.connection.app != App::ClaudeCode.name() {
            return self.wait_for_first_lists(true).await;
        }
        let listings = self.servers().into_iter().map(|server| {
            let session = self.connection.session.clone();
            let (listed, is_listed) = tokio::sync::oneshot::channel::<()>();
            self.gateway.spawn(async move {
                server.list_once(&session, true).await;
                drop(listed);
            });
            is_listed
        });
        let _ = tokio::time::timeout(BRIEF_WAIT, futures::future::join_all(listings)).await;
    }

    /// Lists, in the background, the servers that have come since the app asked for its lists. A notice follows.
    pub fn list_new_servers(&self) {
        if self.first_lists_deadline.get().is_none() {
            return;
        }
        let session = &self.connection.session;
        let is_new = |server: &Arc<Server>| server.status().facts.is_none();
        for server in self.servers().into_iter().filter(is_new) {
            if server.state_for(session) == ServerState::Asleep {
                let session = session.clone();
                self.gateway.spawn(async move { server.list_once(&session, false).await });
            }
        }
    }

    /// The app's tools, each with its server's name. Denied and changed tools are left out.
    pub async fn tools(&self) -> Result<Vec<(String, Arc<Tool>)>> {
        let caller = Caller::for_app(self.connection.clone());
        let mut tools = Vec::new();
        for server in self.servers() {
            let catalog = server.catalog_to_show(&self.connection.session).await?;
            let hidden = self.gateway.deps.gate.hidden_from(&caller, &server.name, &catalog).await?;
            let shown = catalog.tools.iter().filter(|(name, _)| !hidden.contains(*name));
            tools.extend(shown.map(|(_, tool)| (server.name.clone(), tool.clone())));
        }
        Ok(tools)
    }
}
