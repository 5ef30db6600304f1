//! The types that describe sessions to front ends.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::activity::file_changes::ChangeCount;
use crate::activity::types::Call;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, TS, sqlx::Type)]
#[serde(rename_all = "snake_case")]
#[sqlx(rename_all = "snake_case")]
pub enum SessionKind {
    /// The person's own runs of one day, in one project or in none.
    Person,
    Chat,
    /// One connection of an app.
    App,
    /// The commands that share a name given with `wicket call --session`.
    Script,
}

/// How an app is connected.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS, sqlx::Type)]
#[serde(rename_all = "snake_case")]
#[sqlx(rename_all = "snake_case")]
pub enum AppLink {
    Attached,
    Headless,
    Http,
}

/// Selects sessions. A session must match every field that is set.
#[derive(Debug, Clone, Default, PartialEq, Deserialize, TS)]
#[serde(default)]
#[ts(optional_fields)]
pub struct SessionFilter {
    /// Words that must all occur in one of its calls.
    #[ts(as = "Option<String>", optional)]
    pub query: String,
    pub id: Option<i64>,
    pub project: Option<i64>,
    /// Selects only the sessions that are at work.
    #[ts(as = "Option<bool>", optional)]
    pub now: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct SessionSummary {
    pub id: i64,
    pub kind: SessionKind,
    /// The app's or the script's name, or the title of a chat that still exists.
    pub name: Option<String>,
    pub chat: Option<i64>,
    /// How an app is connected. A script is attached to the desktop, or headless in a background process.
    pub link: Option<AppLink>,
    /// The folder of its project.
    pub project: Option<PathBuf>,
    pub project_name: Option<String>,
    /// It is absent once the project has been removed.
    pub project_id: Option<i64>,
    /// Whether it is at work: an app is connected, a script's state is kept, a turn runs, or a call has not ended.
    pub now: bool,
    pub paused: bool,
    /// Whether it can still get calls.
    pub can_go_on: bool,
    pub started_at: i64,
    pub last_call_at: Option<i64>,
    pub ended_at: Option<i64>,
    /// How many entries it has on record. The next four count them by verdict.
    pub calls: u32,
    pub allowed: u32,
    pub approved: u32,
    pub denied: u32,
    pub refused: u32,
    /// The hosts that servers with a list of hosts reached for it, each with its port.
    pub hosts: Vec<String>,
    /// The files that it has changed, if there are any.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub changes: Option<ChangeCount>,
    /// The call that has waited longest, or else the latest that runs.
    pub open_call: Option<OpenCall>,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct OpenCall {
    #[serde(flatten)]
    pub call: Call,
    /// Its arguments, as one short line.
    pub summary: String,
}
