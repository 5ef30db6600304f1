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

/// Says that a server was refused a destination, which is a host and a port, and how to allow it.
pub(crate) fn refusal(server: &str, destination: &str) -> String {
    format!(
        "Wicket refused {server} a connection to {destination}. To allow it, use the server's Network tab, or run \
         `wicket network allow {} {destination}`.",
        shell_words::quote(server)
    )
}
