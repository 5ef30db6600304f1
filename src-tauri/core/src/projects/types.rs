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
    pub fn allows(&self, server: &str) -> bool {
        self.servers.as_ref().is_none_or(|names| names.iter().any(|name| name == server))
    }
}
