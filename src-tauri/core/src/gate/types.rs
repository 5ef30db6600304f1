//! What front ends send to the gate, and what it shows them.

use serde::{Deserialize, Serialize};
use ts_rs::TS;
use wicket_base::error::FieldError;
use wicket_base::{Error, Result};
use wicket_policy::labels::{Hints, Label, Marks};
use wicket_policy::rules::HookDraft;
use wicket_policy::words::{self, Describe, Described, RuleWords};

#[derive(Debug, Clone, PartialEq, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct CallRequest {
    pub server: String,
    pub tool: String,
    /// The arguments, as the JSON text of an object.
    pub arguments: String,
    /// Whether to send arguments that break the tool's schema. Only a person may.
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

#[derive(Debug, Clone, PartialEq, Serialize, TS, sqlx::FromRow)]
pub struct Hook {
    pub id: i64,
    #[serde(flatten)]
    #[sqlx(flatten)]
    pub settings: HookDraft,
}

impl Describe for Hook {
    fn words(&self) -> RuleWords {
        self.settings.words()
    }
}

/// A tool that waits for the person's acceptance.
#[derive(Debug, Clone, PartialEq, Serialize, TS, sqlx::FromRow)]
#[serde(rename_all = "camelCase")]
pub struct Unaccepted {
    pub server: String,
    pub tool: String,
    /// A new tool is only left out of older rules for many tools. A changed one is hidden from models.
    pub is_new: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, TS)]
pub struct Safeguards {
    #[serde(serialize_with = "words::serialize_all")]
    #[ts(as = "Vec<Described<Hook>>")]
    pub hooks: Vec<Hook>,
    pub unaccepted: Vec<Unaccepted>,
    pub destinations: Vec<RememberedDestination>,
    pub labels: Vec<ToolLabel>,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS, sqlx::FromRow)]
pub struct RememberedDestination {
    pub server: String,
    pub value: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct ToolLabel {
    pub server: String,
    pub tool: String,
    #[serde(flatten)]
    pub label: Label,
}

/// What a tool's definition says, beside the person's label.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct ToolClaims {
    pub hints: Hints,
    /// Its arguments, each with whether its name or its schema makes it a destination.
    pub arguments: Marks,
    pub label: Label,
}

/// How many of a server's tools can be routine.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct RoutineReach {
    pub server: String,
    pub routine: usize,
    pub tools: usize,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ConnectedApp {
    /// The `--app NAME` of its snippet.
    pub name: String,
    /// Whether the person has accepted the app. Until then it sees nothing.
    pub accepted: bool,
    pub connections: usize,
    /// The servers that the app sees. When absent it sees every server, including those added later.
    pub servers: Option<Vec<String>>,
    /// Whether the app gets one tool that searches and one that calls, in place of every definition.
    pub search: bool,
    pub has_token: bool,
}

/// A name appears in dialogs, rules and command lines, so it is kept plain.
pub fn check_app_name(name: &str) -> Result<()> {
    if (1..=64).contains(&name.len()) && name.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c)) {
        return Ok(());
    }
    Err(Error::invalid("That is not a name for an app.").hint("Use 1 to 64 letters, digits, dots, - and _."))
}
