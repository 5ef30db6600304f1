//! Standing decisions about calls.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// Who makes a call. The entry point sets it; no payload can.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS, sqlx::Type)]
#[serde(rename_all = "snake_case")]
#[sqlx(rename_all = "snake_case")]
pub enum Origin {
    /// Run in the window, or `wicket call`.
    Person,
    /// A model.
    Chat,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS, sqlx::Type)]
#[serde(rename_all = "snake_case")]
#[sqlx(rename_all = "snake_case")]
pub enum Effect {
    Allow,
    Ask,
    Deny,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Condition {
    /// The tool claims to be read-only.
    ReadOnly,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Rule {
    pub id: i64,
    pub effect: Effect,
    pub server: String,
    /// Every tool of the server when absent.
    pub tool: Option<String>,
    /// Every origin when absent.
    pub origin: Option<Origin>,
    /// Narrows the origin to one chat. The rule ends with it.
    pub chat: Option<i64>,
    pub conditions: Vec<Condition>,
    /// Milliseconds since 1970.
    pub expires_at: Option<i64>,
    /// When present, the rule holds only while the tool's definition has this hash.
    pub definition_hash: Option<String>,
    /// An allow rule made for another command or URL than the server has now. It allows nothing.
    pub paused: bool,
    /// The stored rule cannot be read. It refuses every call that it might cover.
    pub broken: bool,
    pub created_at: i64,
}
