//! The question that asks whether a call may be sent.

use serde::Serialize;
use ts_rs::TS;
use wicket_base::phrase::Phrase;
use wicket_policy::pins::ToolChange;
use wicket_policy::preview::Preview;
use wicket_policy::rules::{Condition, Origin};
use wicket_policy::tools::Risk;
use wicket_policy::words;

use super::types::Scope;
use crate::activity::file_changes::Undoability;

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Approval {
    pub call: i64,
    pub tool: String,
    pub risk: Risk,
    pub origin: Origin,
    /// The title of the chat that asks, or the name of the app.
    pub asker: Option<String>,
    /// The name of the session's project.
    pub project: Option<String>,
    /// What the call will do, if the shape of its arguments says. It is revised when the files change.
    pub preview: Option<Box<Preview>>,
    /// Whether its changes can be undone. It is absent for a call that only reads.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub undoability: Option<Undoability>,
    /// Why it asks, as a sentence.
    pub reason: String,
    /// The arguments exactly as they will be sent, as JSON text.
    pub arguments: String,
    /// The answers on offer. Under an ask rule that is only `once`.
    pub scopes: Vec<Scope>,
    /// The conditions that the scopes `folder` and `equals` stand for.
    #[serde(serialize_with = "words::serialize_offer")]
    #[ts(as = "Phrase")]
    pub folder_rule: Vec<Condition>,
    #[serde(serialize_with = "words::serialize_offer")]
    #[ts(as = "Phrase")]
    pub equals_rule: Vec<Condition>,
    /// The tool's input schema as JSON text, for editing the arguments.
    pub schema: String,
    /// How the tool differs from the definition that was accepted.
    pub change: Option<Box<ToolChange>>,
    /// The other servers whose data is in the chat, and could leave through this tool.
    #[serde(rename = "exposed")]
    pub data_sources: Vec<String>,
}
