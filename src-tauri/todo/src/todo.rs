//! A to-do, and the checks on a new one. Doc comments on fields become the descriptions that clients show.

use jiff::civil::Date;
use rmcp::schemars::{self, JsonSchema};
use serde::{Deserialize, Serialize};

use crate::problem::Problem;

pub const LONGEST_TITLE: usize = 200;
pub const LONGEST_NOTES: usize = 2000;

#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize, JsonSchema, sqlx::Type)]
#[serde(rename_all = "lowercase")]
#[sqlx(rename_all = "lowercase")]
#[schemars(inline)]
pub enum Priority {
    Low,
    #[default]
    Normal,
    High,
}

#[derive(Debug, Serialize, JsonSchema, sqlx::FromRow)]
#[schemars(inline)]
pub struct Todo {
    /// Names this to-do in other calls. It is never reused.
    pub id: i64,
    pub title: String,
    pub done: bool,
    pub priority: Priority,
    /// The day it is due, as YYYY-MM-DD.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub due: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub notes: Option<String>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NewTodo {
    /// What needs doing, such as "Renew the hosting contract".
    #[schemars(length(min = 1, max = LONGEST_TITLE))]
    pub title: String,
    /// How much it matters.
    #[serde(default)]
    pub priority: Priority,
    /// The day it is due, as YYYY-MM-DD.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "String", extend("format" = "date"))]
    pub due: Option<String>,
    /// Anything else worth remembering.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "String", length(max = LONGEST_NOTES))]
    pub notes: Option<String>,
}

impl NewTodo {
    /// Clients need not honour the schema, so its limits are checked here too. Blank optional fields count as unset.
    pub fn checked(self) -> Result<Self, Problem> {
        let title = self.title.trim().to_owned();
        if !(1..=LONGEST_TITLE).contains(&title.chars().count()) {
            return Err(Problem::Invalid(format!("Give a title of 1 to {LONGEST_TITLE} characters.")));
        }
        let notes = self.notes.filter(|notes| !notes.trim().is_empty());
        if notes.as_ref().is_some_and(|notes| notes.chars().count() > LONGEST_NOTES) {
            return Err(Problem::Invalid(format!("Shorten the notes to {LONGEST_NOTES} characters.")));
        }
        let due = self.due.filter(|due| !due.is_empty());
        if due.as_ref().is_some_and(|due| !due.parse::<Date>().is_ok_and(|date| date.to_string() == *due)) {
            return Err(Problem::Invalid("Give the due date as a real day in the form YYYY-MM-DD.".into()));
        }
        Ok(Self { title, priority: self.priority, due, notes })
    }
}
