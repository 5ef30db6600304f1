//! Tool calls, in flight and on record.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{Error, FieldError, Origin, Risk};

#[derive(Debug, Clone, PartialEq, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct CallRequest {
    pub server: String,
    pub tool: String,
    /// JSON text; an object.
    pub arguments: String,
    /// Send arguments that break the tool's schema. Only a person may.
    pub send_anyway: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum RunStart {
    /// The call is on record, even if refused; `call` events tell the rest.
    Started { call: i64 },
    /// Nothing was recorded or sent.
    Invalid { errors: Vec<FieldError> },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, TS, sqlx::Type)]
#[serde(rename_all = "snake_case")]
#[sqlx(rename_all = "snake_case")]
pub enum Verdict {
    /// A person was asked and has not answered.
    Asked,
    /// It ran without a question: by a rule, or as a person's own harmless run.
    Allowed,
    /// A person allowed it.
    Approved,
    /// A person denied it.
    Denied,
    /// A rule stopped it, or nobody could be asked.
    Refused,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, TS, sqlx::Type)]
#[serde(rename_all = "snake_case")]
#[sqlx(rename_all = "snake_case")]
pub enum Outcome {
    /// For approval.
    Waiting,
    Running,
    Ok,
    /// The tool answered `isError`.
    ToolError,
    /// The server answered with a protocol error or with something unreadable.
    Failed,
    Cancelled,
    TimedOut,
    /// It was never sent.
    NotRun,
    /// It was sent, and then the server or Wicket died.
    Unknown,
}

impl Outcome {
    pub fn is_final(self) -> bool {
        !matches!(self, Self::Waiting | Self::Running)
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Call {
    pub id: i64,
    pub server: String,
    pub tool: String,
    pub origin: Origin,
    /// The chat whose model made the call.
    pub chat: Option<i64>,
    pub risk: Risk,
    pub verdict: Verdict,
    /// Why it got that verdict, as a sentence.
    pub reason: String,
    pub outcome: Outcome,
    /// Milliseconds since 1970.
    pub started_at: i64,
    /// From sending to the reply.
    pub duration_ms: Option<i64>,
    /// Present when the call has ended without a result.
    pub error: Option<Error>,
    pub progress: Option<Progress>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct Progress {
    pub progress: f64,
    pub total: Option<f64>,
    pub message: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct CallDetail {
    pub call: Call,
    /// JSON text.
    pub arguments: String,
    /// JSON text: the MCP result object, as the server sent it.
    pub result: Option<String>,
}
