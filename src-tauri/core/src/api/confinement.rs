//! How a local server will run: confined to its folders, or not.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Confinement {
    /// It sees these folders, system files, its own program and a private home.
    Confined { folders: Vec<String>, network: bool },
    /// It can do all that the person can.
    Unconfined { reason: Exemption },
    /// Its network is switched off, which cannot be enforced, so it will not start.
    Impossible { reason: Exemption },
}

/// Why Wicket does not confine a server.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Exemption {
    NoFolders,
    /// By the person.
    Chosen,
    /// It runs through Docker or Podman, whose own settings decide what it sees.
    Container,
    /// This system is not Linux.
    Platform,
}
