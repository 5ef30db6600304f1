//! The recorded traffic, as front ends see and filter it.

use serde::{Deserialize, Serialize};
use ts_rs::TS;
use wicket_base::mask::{Mask, Maskable, Masked};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Direction {
    Sent,
    Received,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum TrafficKind {
    Request,
    Notification,
    /// An HTTP request that carries no message: it opens a stream or a socket, or ends a session.
    Connection,
    /// Text that is no message, or a reply to no known request.
    Stray,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum TrafficState {
    Waiting,
    Ok,
    /// A protocol error, a tool's `isError`, or an HTTP status that is not a success.
    Error,
    /// It was cancelled, timed out, or lost with its connection.
    Unanswered,
}

/// A message, with its reply if it is a request.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct TrafficRow {
    /// The row's id, which increases across all servers.
    pub id: u64,
    pub server: String,
    /// Milliseconds since 1970.
    pub at: i64,
    /// The direction of the first message.
    pub direction: Direction,
    pub kind: TrafficKind,
    /// The JSON-RPC method; the HTTP method of a connection; empty for a stray.
    pub method: String,
    /// The tool, prompt, URI or task that it names.
    #[ts(as = "Option<String>")]
    pub subject: Option<Masked>,
    pub state: TrafficState,
    /// The time from the request to its reply.
    pub duration_ms: Option<f64>,
    pub http_status: Option<u16>,
    /// The size of the message and its reply together.
    pub bytes: usize,
    /// The gate's call that this is part of.
    pub call: Option<i64>,
    /// Whether `replay` takes it.
    pub can_replay: bool,
}

/// A row must match every field that is set. The default matches all rows.
#[derive(Debug, Clone, Default, PartialEq, Deserialize, TS)]
#[serde(rename_all = "camelCase", default)]
pub struct TrafficFilter {
    pub server: Option<String>,
    #[ts(optional)]
    pub instance: Option<u32>,
    /// Text to find in the masked message or reply, ignoring case.
    pub text: String,
    /// The kinds to show. An empty list shows all.
    pub kinds: Vec<TrafficKind>,
    pub direction: Option<Direction>,
    /// Only rows that ended in an error or went unanswered, and strays.
    pub problems_only: bool,
    pub call: Option<i64>,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct TrafficList {
    /// The latest rows that match, oldest first.
    pub rows: Vec<TrafficRow>,
    /// How many rows match in all.
    pub matching: usize,
    /// How many older rows have made room for these, whether they matched or not.
    pub dropped: u64,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct TrafficDetail {
    pub row: TrafficRow,
    /// The first message. A connection has none.
    pub message: Option<TrafficFrame>,
    pub reply: Option<TrafficFrame>,
    #[ts(as = "Option<HttpDetail>")]
    pub http: Option<Masked<HttpDetail>>,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct TrafficFrame {
    /// The message as it was sent, with secrets masked. It need not be JSON.
    #[ts(as = "String")]
    pub text: Masked,
    /// The size of the whole message.
    pub bytes: usize,
    /// Whether only the first MiB was kept.
    pub is_cut: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct HttpDetail {
    pub method: String,
    pub url: String,
    /// Names and values, with credentials masked.
    pub request_headers: Vec<(String, String)>,
    pub status: Option<u16>,
    pub response_headers: Vec<(String, String)>,
}

impl Maskable for HttpDetail {
    fn mask(mut self, masks: &Mask) -> Self {
        let values = self.request_headers.iter_mut().chain(&mut self.response_headers).map(|(_, value)| value);
        values.chain([&mut self.url]).for_each(|text| *text = masks.text(text).into());
        self
    }
}
