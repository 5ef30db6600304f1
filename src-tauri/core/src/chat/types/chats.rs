//! A chat apart from its messages: its settings, and how its last turn ended.

use serde::{Deserialize, Serialize};
use ts_rs::TS;
use wicket_models::names::ToolName;
use wicket_models::problem::Problem;
use wicket_models::transcript::Usage;
use wicket_policy::tools::Risk;

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Chat {
    pub id: i64,
    pub title: String,
    pub model: String,
    pub switches: Switches,
    /// When its last turn began, in milliseconds since 1970.
    pub updated_at: i64,
    /// The tokens used, summed over every request that the chat has made.
    pub usage: Usage,
    /// How the last turn ended. It is absent while a turn runs, in this process or another.
    pub ending: Option<Ending>,
    /// What Wicket leaves out of the model's view and why, as sentences. They may quote a server or a provider.
    pub notices: Vec<String>,
    /// The messages that the model no longer sees, because of a retry or an edit that has no whole answer.
    pub set_aside: Vec<i64>,
    /// The last message that each summary covers, oldest first. The model sees the latest summary and what follows it.
    pub summaries: Vec<i64>,
    /// The person's instructions for this chat alone.
    pub instructions: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct ChatHit {
    pub chat: Chat,
    /// The words around a match, if it was in a message.
    pub excerpt: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Ending {
    Answered,
    /// The person stopped the turn, or Wicket was closed.
    Stopped,
    /// The model wants to go on. `continue_turn` lets it.
    StepLimit {
        steps: u32,
    },
    Failed {
        problem: Problem,
    },
}

/// What is switched off in a chat. Everything else is on, servers added later included.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Switches {
    pub servers_off: Vec<String>,
    pub tools_off: Vec<ToolName>,
}

/// What a model would be offered. Token counts are estimates.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct ChatTools {
    /// The servers that may run: those that are enabled and have consent.
    pub servers: Vec<ServerSwitch>,
    /// How many tools the model can reach.
    pub count: usize,
    /// How many tokens the tool definitions add to each request.
    pub tokens: usize,
    /// Whether there are so many tools that the model gets a search tool instead of their definitions.
    pub searching: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct ServerSwitch {
    pub name: String,
    pub on: bool,
    /// The tokens of its tools that are on and not denied, whether or not the server is on.
    pub tokens: usize,
    pub tools: Vec<ToolSwitch>,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct ToolSwitch {
    pub name: String,
    pub risk: Risk,
    /// Whether the tool's own switch is on, whatever its server's is.
    pub on: bool,
    /// A rule denies it, so the model is not told of it.
    pub denied: bool,
    pub tokens: usize,
}
