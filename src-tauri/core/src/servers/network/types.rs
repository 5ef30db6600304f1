//! A server's hosts, as front ends show them.

use serde::Serialize;
use ts_rs::TS;

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct HostList {
    /// The hosts that the server has tried, oldest first, and then the entries of its list that it has not used.
    pub hosts: Vec<HostRow>,
    /// What the person gives up by allowing a host, as a sentence. It is absent once the server has one.
    pub caution: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct HostRow {
    /// A host and a port, or an entry of the list.
    pub host: String,
    pub access: HostAccess,
    /// The entry that allows it, if that is a wider one.
    pub entry: Option<String>,
    #[serde(flatten)]
    pub counts: HostCounts,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum HostAccess {
    Always,
    /// It is allowed to an instance in this process, until that stops.
    UntilStop,
    /// It was added to `mcp.json` outside Wicket, and the person has not agreed to it.
    NotAgreed,
    NotAllowed,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct HostCounts {
    pub connections: i64,
    pub refused: i64,
    /// The bytes that the server sent.
    pub sent: i64,
    /// The bytes that the server received.
    pub received: i64,
    /// When it last tried the host, in milliseconds since 1970.
    pub last_at: Option<i64>,
}
