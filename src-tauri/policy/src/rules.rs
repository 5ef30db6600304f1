//! Defines rules, their conditions, and hooks.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// Who makes a call. The entry point sets it; no payload can.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS, sqlx::Type)]
#[serde(rename_all = "snake_case")]
#[sqlx(rename_all = "snake_case")]
pub enum Origin {
    /// The person, with Run in the window or with `wicket call`.
    Person,
    /// A model in one of Wicket's chats.
    Chat,
    /// An app that is connected to the gateway.
    App,
    /// A server's own page, an MCP App.
    View,
    /// A server that asks a question of its own. This origin appears only in the record, and no rule has it.
    Server,
}

/// What a rule does to a call. The variants are ordered from the weakest to the strictest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS, sqlx::Type)]
#[serde(rename_all = "snake_case")]
#[sqlx(rename_all = "snake_case")]
pub enum RuleEffect {
    Allow,
    Ask,
    Deny,
}

/// A condition of a rule. A `key` names an argument, with dots for nested ones, and reaches every item of a list.
///
/// When Wicket cannot tell whether a condition holds, an allow rule does not apply and an ask or deny rule does.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Condition {
    /// The tool claims to be read-only.
    ReadOnly,
    /// `value` is JSON text: a string, a number or a boolean.
    Equals { key: String, value: String },
    /// The path is in this folder, once `..` and symbolic links are resolved.
    Inside { key: String, folder: String },
    /// The call has no path argument beyond those in the rule's `inside` conditions.
    NoOtherPaths,
    /// The tool is none of these names or patterns.
    ToolNotIn { tools: Vec<String> },
    /// The session's project is this folder.
    Project { folder: String },
    /// The call belongs to this session.
    Session { id: i64 },
    /// The call is routine work.
    Routine,
    /// Every destination is known or is one of `also`, and the call carries no code and touches no protected file.
    /// Beside `project`, its paths must also be inside that project.
    KnownDestinations {
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        #[ts(as = "Option<Vec<String>>", optional)]
        also: Vec<String>,
    },
    /// The call touches no protected file.
    UnprotectedFiles,
}

impl Condition {
    /// Whether it tests that a call is harmless, and so makes sense only in an allow rule.
    pub fn is_safeguard(&self) -> bool {
        matches!(self, Self::Routine | Self::KnownDestinations { .. } | Self::UnprotectedFiles)
    }

    pub fn project(&self) -> Option<&str> {
        if let Self::Project { folder } = self { Some(folder) } else { None }
    }
}

/// What a person says a rule should be.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct RuleDraft {
    pub effect: RuleEffect,
    /// A name, or a pattern with `*` and `?`. An allow rule covers only the servers that match it when it is saved.
    pub server: String,
    /// A tool's name, or a pattern with `*` and `?`. When absent, the rule covers every tool of the server.
    pub tool: Option<String>,
    /// When absent, the rule covers every origin.
    pub origin: Option<Origin>,
    /// Narrows the origin to one connected app.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional = nullable)]
    pub app: Option<String>,
    pub conditions: Vec<Condition>,
    /// When the rule ends, in milliseconds since 1970.
    pub expires_at: Option<i64>,
}

impl RuleDraft {
    /// Makes a draft for every origin, with no condition and no end.
    pub fn plain(effect: RuleEffect, server: impl Into<String>, tool: Option<String>) -> Self {
        Self { effect, server: server.into(), tool, origin: None, app: None, conditions: Vec::new(), expires_at: None }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Rule {
    pub id: i64,
    pub effect: RuleEffect,
    pub server: String,
    pub tool: Option<String>,
    pub origin: Option<Origin>,
    /// Narrows the origin to one chat. The rule ends with it.
    pub chat: Option<i64>,
    /// Narrows the origin to one connected app.
    pub app: Option<String>,
    /// Narrows the origin to the view with this URI.
    pub view: Option<String>,
    pub conditions: Vec<Condition>,
    pub expires_at: Option<i64>,
    /// When present, the rule holds only while the tool's definition has this hash.
    pub definition_hash: Option<String>,
    /// An allow rule made for another command or URL than the server has now. It allows nothing until saved again.
    pub paused: bool,
    /// The stored rule cannot be read. It refuses every call that it might cover.
    pub broken: bool,
    pub created_at: i64,
    /// When it last decided a call.
    pub last_used_at: Option<i64>,
}

/// What the rules decide for one tool, over all of its callers and arguments.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ToolVerdict {
    /// The strictest effect that a call can meet. Absent when no rule covers the tool.
    pub effect: Option<RuleEffect>,
    pub reach: VerdictReach,
    /// The rule that has this effect.
    pub rule: Option<Rule>,
    /// Why the rules do not apply as they are written.
    pub note: Option<String>,
    /// The lasting rule for exactly this tool and every call of it, which a choice in the tool's menu edits.
    pub own_rule: Option<i64>,
    /// The effects that `own_rule` cannot bring about, because a stricter rule covers every call.
    pub overruled: Vec<RuleEffect>,
    /// The rules that going back to the default removes: the tool's own rule and its allow rules.
    pub cleared_by_default: Vec<i64>,
    /// A sentence that says what happens without those rules.
    pub by_default: String,
}

/// Which of a tool's calls meet the effect in its [`ToolVerdict`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum VerdictReach {
    Always,
    /// Only the calls of some callers, or with some arguments.
    Sometimes,
    /// No calls for now, because the allow rule was made for another server command or tool definition.
    Paused,
    /// The tool has changed, so the person's own runs ask and other callers are refused.
    ToolChanged,
}

/// A command of the person's that sees each matching call first, and can refuse it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS, sqlx::FromRow)]
pub struct HookDraft {
    /// A server's name or a pattern, as in a rule.
    pub server: String,
    pub tool: Option<String>,
    /// The command line, which the system's shell runs.
    pub command: String,
    /// The time limit in seconds. A hook that takes longer refuses the call.
    pub timeout: f64,
}
