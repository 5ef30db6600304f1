//! What `wicket call --session` and the process that holds the session say to each other, one message on each line.
//!
//! The command sends a [`ScriptCall`] as its hello and gets the tool's schema. It then sends a [`ScriptRun`], and reads
//! notes until the call has ended. Closing the connection cancels the call.

use serde::{Deserialize, Serialize};
use wicket_base::Error;
use wicket_base::error::FieldError;

use crate::activity::types::{CallDetail, Outcome};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ScriptCall {
    pub name: String,
    /// The project of a new session. An open session must have the same one.
    pub project: Option<i64>,
    /// How long the session may go without a call from now on, in milliseconds.
    pub idle: Option<u64>,
    pub server: String,
    pub tool: String,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct ScriptRun {
    /// The arguments, as JSON text.
    pub arguments: String,
    pub send_anyway: bool,
    /// Whether `--yes` was given.
    pub approve: bool,
    /// Each `--answer`: a JSON object, `decline` or `cancel`.
    pub answers: Vec<String>,
    /// The words after `wicket`. They are only shown, beside what the holder works out that the call will do.
    #[serde(default)]
    pub typed: Vec<String>,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ScriptReply {
    /// The tool's input schema, as JSON text.
    Schema(String),
    /// A sentence for whoever runs the command.
    Note(String),
    /// An `--answer` did not fit its form, which was cancelled.
    Rejected(Vec<FieldError>),
    /// The arguments do not fit the tool, so nothing was sent.
    Invalid(Vec<FieldError>),
    Ended(CallEnd),
    Failed(Error),
}

/// What a command needs to know of a call that has ended.
#[derive(Debug, Serialize, Deserialize)]
pub struct CallEnd {
    pub outcome: Outcome,
    pub error: Option<Error>,
    pub output_problems: Vec<FieldError>,
    /// The MCP result object, as JSON text.
    pub result: Option<String>,
}

impl From<CallDetail> for CallEnd {
    fn from(CallDetail { call, result, .. }: CallDetail) -> Self {
        Self { outcome: call.outcome, error: call.error, output_problems: call.output_problems, result }
    }
}
