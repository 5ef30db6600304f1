//! The changes that a server's connection announces to front ends.

use serde::Serialize;
use ts_rs::TS;

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum ClientChange {
    /// `server_log` has more lines.
    LogGrew { server: String },
    /// A watched resource has changed, or may have: read it again.
    ResourceUpdated { server: String, instance: u32, uri: String },
    /// The traffic log has changed. This is sent at most once after each `traffic` command that covered the server.
    TrafficChanged { server: String },
}
