//! The settings of a local program.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Program {
    pub command: String,
    pub args: Vec<String>,
    #[ts(type = "Record<string, string>")]
    pub env: IndexMap<String, String>,
    /// The working folder. The default is the person's home folder.
    pub cwd: Option<String>,
    /// The folders that the server is told it may use, as full paths.
    #[serde(default)]
    pub roots: Vec<String>,
    /// Whether the person chose not to confine the server to its folders.
    #[serde(default)]
    pub unconfined: bool,
    /// Whether the server gets no network. An offline server is confined even if it has no folders.
    #[serde(default)]
    pub offline: bool,
    /// The hosts that the server reaches without asking. With no list it reaches every host. A server with a list is
    /// confined even if it has no folders.
    #[serde(default)]
    pub network: Option<Vec<String>>,
}

/// Programs that run a server inside a container.
const CONTAINER_COMMANDS: [&str; 5] = ["docker", "docker-compose", "podman", "podman-compose", "nerdctl"];

/// Whether a program runs containers. `name` has no folder or extension.
pub fn is_container_command(name: &str) -> bool {
    CONTAINER_COMMANDS.contains(&name)
}
