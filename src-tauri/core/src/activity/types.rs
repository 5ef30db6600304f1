//! The types that describe a call, whether it is in flight or on record.

use serde::{Deserialize, Serialize};
use ts_rs::TS;
use wicket_base::Error;
use wicket_base::error::FieldError;
use wicket_base::mask::{Mask, Maskable};
use wicket_mcp::tools::Progress;
use wicket_policy::rules::Origin;
use wicket_policy::tools::Risk;

use super::file_changes::ChangeCount;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS, sqlx::Type)]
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

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS, sqlx::Type)]
#[serde(rename_all = "snake_case")]
#[sqlx(rename_all = "snake_case")]
pub enum Outcome {
    /// The call is waiting for approval.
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
    pub kind: CallKind,
    pub server: String,
    /// For a server's question, the tool that was running; empty if that is not known.
    pub tool: String,
    pub origin: Origin,
    /// The session that it belongs to. A server's own question has none unless one session was calling that server.
    pub session: Option<i64>,
    /// The chat whose model made the call.
    pub chat: Option<i64>,
    /// The connected app that made the call.
    pub app: Option<String>,
    /// The URI of the view that shows its result.
    pub view: Option<String>,
    pub risk: Risk,
    pub verdict: Verdict,
    /// Why it got that verdict, as a sentence.
    pub reason: String,
    /// The rule that allowed it, refused it or had it asked.
    pub rule: Option<i64>,
    /// The person changed its arguments before allowing it.
    pub edited: bool,
    pub outcome: Outcome,
    /// When the call began, in milliseconds since 1970.
    pub started_at: i64,
    /// The time from sending the call to its reply.
    pub duration_ms: Option<i64>,
    /// Present when the call has ended without a result.
    pub error: Option<Error>,
    pub progress: Option<Progress>,
    /// The server's id for it, if it ran as a task.
    pub task: Option<String>,
    /// How its result breaks the tool's `outputSchema`.
    pub output_problems: Vec<FieldError>,
    /// The files that it has changed, if there are any.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub changes: Option<ChangeCount>,
}

impl Call {
    /// Makes a call that is not yet on record and waits for a person.
    pub(crate) fn asked(kind: CallKind, server: &str, tool: &str, origin: Origin) -> Self {
        Self {
            id: 0,
            kind,
            server: server.to_owned(),
            tool: tool.to_owned(),
            origin,
            session: None,
            chat: None,
            app: None,
            view: None,
            risk: Risk::Undeclared,
            verdict: Verdict::Asked,
            reason: String::new(),
            rule: None,
            edited: false,
            outcome: Outcome::Waiting,
            started_at: wicket_base::now(),
            duration_ms: None,
            error: None,
            progress: None,
            task: None,
            output_problems: Vec::new(),
            changes: None,
        }
    }
}

impl Maskable for Call {
    /// Its other texts come from a masked catalog, result or progress report. A task's id stays whole, to resume it.
    fn mask(self, masks: &Mask) -> Self {
        Self { reason: masks.text(&self.reason).into(), error: self.error.map(|error| masks.error(error)), ..self }
    }
}

/// What a row records. For a server's question, `arguments` is its request, `result` is Wicket's answer, and `risk` has
/// no meaning.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS, sqlx::Type)]
#[serde(rename_all = "snake_case")]
#[sqlx(rename_all = "snake_case")]
pub enum CallKind {
    Call,
    Sampling,
    Elicitation,
    /// An app or a view read a resource, and `tool` is its URI. The contents are not kept.
    Read,
    /// An app got a prompt, and `tool` is its name. The messages are not kept.
    Prompt,
    /// The person took changes to files back. Its own changes are on record like a call's.
    Undo,
}

/// Selects calls. A call must match every field that is set.
#[derive(Debug, Clone, Default, PartialEq, Deserialize, TS)]
#[serde(rename_all = "camelCase", default)]
#[ts(optional_fields)]
pub struct ActivityFilter {
    /// Words that must all occur in the server, tool, reason or arguments.
    #[ts(as = "Option<String>", optional)]
    pub query: String,
    pub id: Option<i64>,
    pub kind: Option<CallKind>,
    pub server: Option<String>,
    pub tool: Option<String>,
    pub origin: Option<Origin>,
    pub session: Option<i64>,
    pub app: Option<String>,
    pub verdict: Option<Verdict>,
    pub outcome: Option<Outcome>,
    /// Selects calls that began before this time, in milliseconds since 1970.
    pub older_than: Option<i64>,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct CallDetail {
    pub call: Call,
    /// The arguments, as JSON text.
    pub arguments: String,
    /// The MCP result object, as JSON text.
    pub result: Option<String>,
}
