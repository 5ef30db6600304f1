//! The question that asks whether a call may be sent.

use serde::Serialize;
use ts_rs::TS;
use wicket_policy::destinations::Destination;
use wicket_policy::offers::{Choice, Scope};
use wicket_policy::pins::ToolChange;
use wicket_policy::preview::Preview;
use wicket_policy::rules::Origin;
use wicket_policy::tools::Risk;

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
    /// Why the call is not routine work, as a sentence, unless `reason` says that already.
    pub not_routine: Option<String>,
    /// The answers on offer, at most three. Under an ask rule that is only `once`.
    pub choices: Vec<Choice>,
    /// What to do if nobody can be asked, as sentences.
    #[serde(skip)]
    pub how_to_allow: String,
    pub destinations: Vec<Destination>,
    /// Where the new destinations first appeared, for those that a result of this session holds.
    pub sightings: Vec<Sighting>,
    /// The tool's input schema as JSON text, for editing the arguments.
    pub schema: String,
    /// How the tool differs from the definition that was accepted.
    pub change: Option<Box<ToolChange>>,
    /// The other servers whose data is in the chat, and could leave through this tool.
    #[serde(rename = "exposed")]
    pub data_sources: Vec<String>,
}

impl Approval {
    pub fn scopes(&self) -> Vec<Scope> {
        self.choices.iter().map(|choice| choice.scope).collect()
    }
}

/// The result in which a destination first appeared.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct Sighting {
    /// The destination's value.
    pub destination: String,
    pub call: i64,
    pub server: String,
    pub tool: String,
    /// When that call began, in milliseconds since 1970.
    pub at: i64,
    /// The result's text around it.
    pub excerpt: String,
}
