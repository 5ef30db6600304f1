//! Reads the rules that are in force, and tells which tools they hide from a caller.

use std::collections::HashSet;
use std::sync::Arc;

use wicket_base::Result;
use wicket_mcp::catalog::{Catalog, Tool};
use wicket_policy::decision;
use wicket_policy::rules::Rule;

use super::changes::GateChange;
use super::{Caller, Gate, pins, resolved_call, store};
use crate::sessions::Session;

impl Gate {
    /// Returns the rules that may be about this server, paused or not as they are for it. It also reloads the apps,
    /// since a decision depends on an app's access too.
    pub(super) async fn rules_of(&self, server: &str) -> Result<Vec<Rule>> {
        self.reload_apps().await?;
        store::rules_for(&self.deps.db, server, self.deps.servers.target_hash(server)).await
    }

    /// The tools that no model may run, because they are denied, changed or meant for views. Models are not told of
    /// them.
    pub(crate) async fn denied_tools(&self, server: &str, catalog: &Catalog) -> Result<HashSet<String>> {
        self.hidden_from(
            &Caller::Chat { id: 0, title: String::new(), session: Session::window().clone() },
            server,
            catalog,
        )
        .await
    }

    /// The tools that are refused to this caller whatever the arguments.
    pub(crate) async fn hidden_from(
        &self,
        caller: &Caller,
        server: &str,
        catalog: &Catalog,
    ) -> Result<HashSet<String>> {
        let rules = self.rules_of(server).await?;
        let pins = store::pins(&self.deps.db, server, None).await?;
        let is_denied = |(name, tool): &(&String, &Arc<Tool>)| {
            decision::always_refuses(
                &rules,
                &resolved_call::bare_facts(server, tool, caller, pins::pin_status(pins.get(*name), tool)),
            )
        };
        Ok(catalog.tools.iter().filter(is_denied).map(|(name, _)| name.clone()).collect())
    }

    /// Removes the rules that were made "for this chat", and the chat's data sources.
    pub(crate) async fn end_chat(&self, chat: i64) -> Result<()> {
        store::forget_chat_policy(&self.deps.db, chat).await?;
        self.publish_rules().await
    }

    /// Each server's name, with the hash of its command line or URL.
    pub(crate) fn targets(&self) -> Vec<(String, String)> {
        self.deps
            .servers
            .all()
            .iter()
            .filter_map(|server| Some((server.name.clone(), self.deps.servers.target_hash(&server.name)?)))
            .collect()
    }

    /// The rules that have not expired.
    pub(crate) async fn rules(&self) -> Result<Vec<Rule>> {
        store::rules(&self.deps.db, &self.targets()).await
    }

    /// Shows front ends the rules as they stand in the store.
    pub(crate) async fn publish_rules(&self) -> Result<()> {
        let rules = self.rules().await?;
        self.deps.changes.publish(GateChange::Rules { rules });
        Ok(())
    }
}
