//! Copies a server's folders before a call that may write, records what the call changed, and takes changes back.
//!
//! The crate `wicket-snapshots` does the work on files. This feature ties it to calls, sessions and servers.

mod cleanup;
pub(crate) mod commands;
mod copies;
mod difference;
mod holders;
mod moved_in;
mod promise;
mod revert;
mod review;
mod store;
pub(crate) mod types;
mod watch;

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

pub(crate) use self::copies::Copies;
pub(crate) use self::promise::Work;
pub(crate) use self::watch::Watch;
use crate::projects::Projects;
use crate::secrets::Secrets;
use crate::servers::Servers;
use crate::sessions::Sessions;

/// The commands that show and undo changes.
pub struct Undo {
    pub(crate) copies: Arc<Copies>,
    pub(crate) secrets: Arc<Secrets>,
    pub(crate) projects: Arc<Projects>,
    pub(crate) sessions: Arc<Sessions>,
    pub(crate) servers: Arc<Servers>,
    /// Whether servers are being kept stopped for another process's undo.
    pub(crate) is_making_way: AtomicBool,
}
