//! The question whether a confined server may reach a host.

use serde::Serialize;
use ts_rs::TS;
use wicket_base::phrase::Phrase;

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct HostQuestion {
    /// A name in ASCII, or an IPv4 address.
    pub host: String,
    pub port: u16,
    /// The call in flight, if there is just one.
    pub tool: Option<String>,
    /// The port, the call, and what the server could send.
    pub detail: Phrase,
    /// What else the person should know before answering, as sentences.
    pub cautions: Vec<String>,
}
