//! Tools for a server's author: a report on the server, saved checks, replayed requests, and a call as a command line.

mod command_line;
pub(crate) mod commands;
mod findings;
pub(crate) mod saved;
pub(crate) mod types;

use std::sync::Arc;

use wicket_sandbox::environment::Environment;

use crate::activity::CallLog;
use crate::db::Db;
use crate::gate::Gate;
use crate::secrets::Secrets;
use crate::servers::Servers;

/// The commands for a server's author.
pub struct Checks {
    pub(crate) servers: Arc<Servers>,
    pub(crate) gate: Arc<Gate>,
    pub(crate) db: Arc<Db>,
    pub(crate) calls: Arc<CallLog>,
    pub(crate) secrets: Arc<Secrets>,
    pub(crate) environment: Arc<Environment>,
}
