//! The type that describes a project.

use std::path::PathBuf;

use serde::Serialize;
use ts_rs::TS;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, TS)]
pub struct Project {
    /// No later project gets this id.
    pub id: i64,
    /// The folder's absolute path, with no links in it.
    pub path: PathBuf,
    /// The folder's own name.
    pub name: String,
    /// The only servers that its sessions may use. When absent, they may use all.
    pub servers: Option<Vec<String>>,
}

impl Project {
    /// The hint for a server that works in a project, in a session that has none. The command line may know a better one.
    pub const NEEDED_HINT: &str = "Pick a project for the chat or on the server's page, pass --project DIR, or accept the app's folder in Wicket.";

    pub fn allows(&self, server: &str) -> bool {
        self.servers.as_ref().is_none_or(|names| names.iter().any(|name| name == server))
    }
}
