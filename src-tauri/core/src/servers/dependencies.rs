//! What the servers need from the parts below them, and what they tell the parts above.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use wicket_base::events::Publisher;
use wicket_base::tasks::Tasks;
use wicket_base::{Home, Result};
use wicket_mcp::approval::Verifier;
use wicket_mcp::catalog::Catalog;
use wicket_mcp::changes::ClientChange;
use wicket_mcp::facts::ServerFacts;
use wicket_sandbox::environment::Environment;

use super::changes::ServersChange;
use super::first_paint::FirstPaint;
use crate::activity::CallLog;
use crate::auth::Logins;
use crate::db::Db;
use crate::inbox::Inbox;
use crate::projects::Projects;
use crate::secrets::Secrets;

/// Hears of each new listing of a server's tools before any caller can see it.
#[async_trait::async_trait]
pub(crate) trait CatalogListener: Send + Sync {
    async fn on_listed(&self, server: &str, facts: &ServerFacts, catalog: &Catalog) -> Result<()>;
}

/// The host fills this in once. Only this folder reads it.
pub(crate) struct Dependencies {
    pub home: Home,
    pub db: Arc<Db>,
    pub calls: Arc<CallLog>,
    pub secrets: Arc<Secrets>,
    pub inbox: Arc<Inbox>,
    pub projects: Arc<Projects>,
    pub logins: Arc<Logins>,
    pub environment: Arc<Environment>,
    pub tasks: Tasks,
    pub verifier: Verifier,
    pub catalog_listener: Arc<dyn CatalogListener>,
    pub changes: Publisher<ServersChange>,
    pub client_changes: Publisher<ClientChange>,
    pub first_paint: Arc<FirstPaint>,
    /// Whether this core is the desktop's or a gateway's, which outlasts a command.
    pub long_running: AtomicBool,
}

impl Dependencies {
    pub(super) fn is_long_running(&self) -> bool {
        self.long_running.load(Relaxed)
    }
}
