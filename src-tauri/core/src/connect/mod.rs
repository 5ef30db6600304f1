//! Connects another app in one step: its servers move to Wicket, and the gateway takes their place in its files.

pub(crate) mod commands;
mod files;
mod review;
mod store;
mod trial;
pub(crate) mod types;

use std::sync::Arc;

use wicket_base::Home;

use crate::db::Db;
use crate::gate::Gate;
use crate::gateway::Gateway;
use crate::import::Imports;
use crate::projects::Projects;
use crate::secrets::Secrets;
use crate::servers::Servers;
use crate::setup::Setup;

/// The commands that connect and disconnect apps.
pub struct AppSetup {
    pub(crate) home: Home,
    pub(crate) db: Arc<Db>,
    pub(crate) secrets: Arc<Secrets>,
    pub(crate) projects: Arc<Projects>,
    pub(crate) servers: Arc<Servers>,
    pub(crate) gate: Arc<Gate>,
    pub(crate) setup: Arc<Setup>,
    pub(crate) gateway: Arc<Gateway>,
    pub(crate) imports: Arc<Imports>,
}
