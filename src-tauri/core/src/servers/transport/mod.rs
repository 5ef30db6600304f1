//! Carries messages to a server. What comes back goes to its [`Exchange`](super::client::Exchange).

mod http;
pub(crate) mod param_headers;
mod stdio;

use reqwest::header::HeaderMap;

pub(crate) use self::http::Http;
pub(crate) use self::stdio::Stdio;
use super::client::Fault;

/// One JSON-RPC message, with what HTTP needs to know about it.
#[derive(Clone, Default)]
pub(crate) struct Outgoing {
    /// On one line.
    pub text: String,
    /// Present in a request.
    pub id: Option<u64>,
    pub headers: HeaderMap,
}

pub(crate) enum Transport {
    Stdio(Stdio),
    Http(Http),
}

impl Transport {
    /// On HTTP this lasts until the request has its reply, and dropping it closes the reply's stream.
    pub async fn send(&self, message: Outgoing) -> Result<(), Fault> {
        match self {
            Self::Stdio(stdio) => stdio.send(message.text).await,
            Self::Http(http) => http.send(message).await,
        }
    }

    /// Sends a message on whose fate nothing depends. [`close`](Self::close) gives it a moment to leave.
    pub fn send_in_passing(&self, message: Outgoing) {
        match self {
            Self::Stdio(stdio) => stdio.send_in_passing(message.text),
            Self::Http(http) => http.send_in_passing(message),
        }
    }

    pub fn http(&self) -> Option<&Http> {
        match self {
            Self::Http(http) => Some(http),
            Self::Stdio(_) => None,
        }
    }

    /// Returns once the server's processes are gone, or its session is ended.
    pub async fn close(&self) {
        match self {
            Self::Stdio(stdio) => stdio.close().await,
            Self::Http(http) => http.close().await,
        }
    }
}
