//! A server's state, as front ends show it.

use std::path::PathBuf;

use serde::Serialize;
use ts_rs::TS;
use wicket_base::Error;
use wicket_config::settings::{LaunchReview, ServerEntry};
use wicket_mcp::facts::ServerFacts;
use wicket_mcp::log::LogLevel;
use wicket_policy::pins::ToolChange;

use crate::projects::Project;
use crate::sessions::types::SessionKind;

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ServerView {
    /// The server's stable id. It survives a rename, and a later server of the same name has another.
    pub id: String,
    pub name: String,
    /// Absent when the entry in `mcp.json` cannot be read; `state` then says why.
    pub entry: Option<ServerEntry>,
    pub review: Option<LaunchReview>,
    /// The state of the window's instance if that is awake, and else of the instance that fares best.
    pub state: ServerState,
    /// The instances that this process has started, with the latest few that have ended.
    pub instances: Vec<InstanceView>,
    /// The id of the instance whose state is `state`. With none awake, it is the one that was started last.
    pub leading_instance: u32,
    /// What the server said of itself in the last handshake.
    pub facts: Option<ServerFacts>,
    /// Absent until the server has been listed once.
    pub tool_count: Option<usize>,
    /// Changes whenever the tools do.
    pub catalog_revision: u32,
    /// The number of resources and templates. Absent until they have been listed once.
    pub resource_count: Option<usize>,
    pub prompt_count: Option<usize>,
    /// Changes whenever the resources, templates or prompts do.
    pub resource_revision: u32,
    /// The id of the project in which the window runs a server that follows the project, once one has been chosen.
    pub window_project: Option<i64>,
    /// The URIs of the resources that the window's instance watches.
    pub watched: Vec<String>,
    /// Until one is set, a legacy server chooses for itself and a modern one is asked for `info`.
    pub log_level: Option<LogLevel>,
}

/// One process of a server, or one connection to it.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct InstanceView {
    pub id: u32,
    pub owner: InstanceOwner,
    pub project: Option<Project>,
    pub state: ServerState,
    /// The folder that a running program was started in.
    pub working_folder: Option<PathBuf>,
    /// When it was last started, in milliseconds since 1970.
    pub started_at: i64,
    /// Whether its session or project is gone, so that only its log and traffic are left.
    pub has_ended: bool,
}

/// Whom an instance serves.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum InstanceOwner {
    /// The window and the chats with no project, or every session if the server is shared.
    Window,
    /// The person's own runs in its project, and every session there if the server is shared by project.
    Project,
    /// One session. An app and a script have a name.
    Session { id: i64, of: SessionKind, name: Option<String> },
    /// It was started once, to see whether it works.
    Trial,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case", rename_all_fields = "camelCase")]
pub enum ServerState {
    /// It is switched off.
    Off,
    /// It is not running, and starts when it is used.
    Asleep,
    NeedsConsent,
    /// The server has refused the connection because it needs a login.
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

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct ResourceContents {
    /// The MCP result object, as JSON text.
    pub result: String,
    /// Bytes of text and of decoded data, over all its parts.
    pub size: u64,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Completions {
    /// At most 100 suggestions, best first.
    pub values: Vec<String>,
    pub has_more: bool,
}

/// What restarts a watched server, and what the latest such restart changed.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct SourceWatchView {
    /// The watched files and folders.
    pub places: Vec<String>,
    pub last_edit: Option<SourceEdit>,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct SourceEdit {
    /// The name of the file that was saved.
    pub file: String,
    /// When the server was restarted, in milliseconds since 1970.
    pub at: i64,
    /// The tools that are new or differ since then.
    pub changed: Vec<ToolChange>,
    /// The names of the tools that are gone.
    pub removed: Vec<String>,
}
