//! Adds, changes and removes servers, and takes the consent that lets them start.

pub(crate) mod consent;
mod edit;
pub(crate) mod entries;
mod hosts;
pub(crate) mod secrets;

use std::sync::Arc;

use serde::Serialize;
use ts_rs::TS;
use wicket_base::Home;
use wicket_base::tasks::Tasks;
use wicket_config::settings::{LaunchReview, ServerEntry};

use crate::auth::Logins;
use crate::db::Db;
use crate::inbox::Inbox;
use crate::reload::Reloader;
use crate::secrets::Secrets;
use crate::servers::Servers;

/// A server that has been read but not saved.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct ServerDraft {
    /// Not taken by any configured server.
    pub name: String,
    pub entry: ServerEntry,
    pub review: LaunchReview,
}

/// The commands that change `mcp.json`, with the consent, secrets and logins that go with each entry.
pub struct Setup {
    pub(crate) home: Home,
    pub(crate) db: Arc<Db>,
    pub(crate) secrets: Arc<Secrets>,
    pub(crate) inbox: Arc<Inbox>,
    pub(crate) logins: Arc<Logins>,
    pub(crate) servers: Arc<Servers>,
    pub(crate) tasks: Tasks,
    pub(crate) reloader: Reloader,
}
