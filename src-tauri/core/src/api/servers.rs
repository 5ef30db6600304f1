//! Servers: how they are set up and what state they are in.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{Error, Slot};

/// One entry of `mcp.json`, with its `${...}` references unresolved.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ServerEntry {
    pub launch: Launch,
    /// Seconds that a call may go without a reply or progress; 300 when unset.
    pub timeout: Option<f64>,
    /// Seconds that a start may take; 120 when unset.
    pub start_timeout: Option<f64>,
    pub disabled: bool,
}

impl From<Launch> for ServerEntry {
    fn from(launch: Launch) -> Self {
        Self { launch, timeout: None, start_timeout: None, disabled: false }
    }
}

/// The settings that a person consents to.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "transport", rename_all = "snake_case")]
pub enum Launch {
    Stdio(Program),
    Http(Remote),
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Program {
    pub command: String,
    pub args: Vec<String>,
    #[ts(type = "Record<string, string>")]
    pub env: IndexMap<String, String>,
    /// The person's home folder when unset.
    pub cwd: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Remote {
    pub url: String,
    #[ts(type = "Record<string, string>")]
    pub headers: IndexMap<String, String>,
    #[serde(default)]
    pub oauth: Box<OAuth>,
}

/// With nothing set, Wicket discovers the issuer and registers itself there.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase", default)]
pub struct OAuth {
    pub client_id: Option<String>,
    pub client_secret: Option<String>,
    /// In place of those that the server suggests.
    pub scopes: Vec<String>,
    /// On loopback, exactly as registered.
    pub redirect_uri: Option<String>,
    /// The only issuer that the server may name.
    pub issuer: Option<String>,
    /// Sign in as the client itself, with no person.
    pub client_credentials: bool,
    /// In PEM, for client credentials by signed JWT.
    pub private_key: Option<String>,
    /// RS256 when unset.
    pub signing_algorithm: Option<String>,
}

/// Launch settings, with what a person needs in order to judge them.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct LaunchReview {
    pub launch: Launch,
    /// The command and its arguments as one quoted line, or the URL.
    pub line: String,
    /// The environment variables whose values the server will receive through `${...}`.
    pub variables: Vec<String>,
    /// Likewise for `${secret:...}`.
    pub secrets: Vec<String>,
    /// Where values look like credentials. Saving moves those to the keychain, unless told otherwise.
    pub credentials: Vec<Slot>,
}

/// A server that has been read but not saved.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct ServerDraft {
    /// Not taken by any configured server.
    pub name: String,
    pub entry: ServerEntry,
    pub review: LaunchReview,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct Skipped {
    pub name: String,
    pub reason: String,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, TS)]
pub struct Pasted {
    pub servers: Vec<ServerDraft>,
    pub skipped: Vec<Skipped>,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ServerView {
    pub name: String,
    /// Absent when the entry in `mcp.json` cannot be read; `state` then says why.
    pub entry: Option<ServerEntry>,
    pub review: Option<LaunchReview>,
    pub state: ServerState,
    /// From the last handshake.
    pub facts: Option<ServerFacts>,
    /// Absent until the server has been listed once.
    pub tool_count: Option<usize>,
    /// Changes whenever the tools do.
    pub catalog_revision: u32,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case", rename_all_fields = "camelCase")]
pub enum ServerState {
    Off,
    NeedsConsent,
    /// The server has refused us for want of a login.
    SignIn,
    Starting {
        step: Step,
    },
    Ready,
    /// It was running and was lost. `retry_at` is in milliseconds since 1970.
    Restarting {
        failure: Failure,
        retry_at: i64,
    },
    Failed {
        failure: Failure,
    },
}

/// The stages of a start, in order. A remote server has no `Find` or `Start`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Step {
    /// Reading the entry and filling in its variables.
    Setup,
    Find,
    Start,
    Handshake,
    List,
    /// The start had succeeded.
    Run,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Failure {
    pub step: Step,
    pub error: Error,
    pub exit_code: Option<i32>,
    /// The last lines that the program wrote to stderr.
    pub stderr: Vec<String>,
}

/// What a server says of itself.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ServerFacts {
    pub protocol_version: String,
    pub name: Option<String>,
    pub version: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct LogLine {
    /// Counts up from 1. A gap means that older lines were dropped.
    pub number: u64,
    /// Milliseconds since 1970.
    pub at: i64,
    pub source: LogSource,
    pub text: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum LogSource {
    Stderr,
    /// A line on stdout that was not a protocol message.
    Stdout,
    Wicket,
}
