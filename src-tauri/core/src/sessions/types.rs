//! The types that describe sessions to front ends.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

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
