//! Destinations: the values in a call's arguments that say who or what receives it.

mod find;
mod headers;
mod queries;
mod roles;
mod seen;
#[cfg(test)]
mod tests;
mod typed;
mod values;

use std::collections::HashSet;

use serde::Serialize;
use ts_rs::TS;

pub use self::find::{find, takes_destinations};
pub use self::seen::{SeenQueries, excerpt_around};
pub use self::typed::Typed;
pub use self::values::to_remember;
use crate::names::{has_any, last_name, words};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum DestinationKind {
    Mail,
    /// A phone or account number.
    Number,
    Host,
    /// A channel, a user, a repository or the like.
    Name,
    /// A value that programs may read in different ways. It is never known.
    Unclear,
}

/// Whether a destination is known, and how.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Standing {
    Typed,
    Remembered,
    New,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct Destination {
    /// The argument, with dots for nested ones.
    pub key: String,
    pub kind: DestinationKind,
    /// The form in which it is compared and remembered.
    pub value: String,
    /// The part of the argument that it was read from.
    pub written: String,
    pub standing: Standing,
    /// What a URL carries besides its host and path, unless the session has seen that before: its query, also
    /// where another argument holds it, and the user name before its `@`.
    #[serde(skip)]
    pub unseen_data: Vec<String>,
    /// Whether it stands in what reads like a mail's header. The server may take that for mere text.
    #[serde(skip)]
    pub is_in_header: bool,
}

impl Destination {
    fn new(kind: DestinationKind, value: String, written: &str) -> Self {
        let written = written.to_owned();
        let standing = Standing::New;
        Self { key: String::new(), kind, value, written, standing, unseen_data: Vec::new(), is_in_header: false }
    }

    /// Notes what the person and the session know of it. `is_seen` tells whether a result has held a query.
    pub fn recognize(&mut self, typed: &Typed, remembered: &HashSet<String>, is_seen: impl Fn(&str) -> bool) {
        self.standing = match self.kind {
            DestinationKind::Unclear => Standing::New,
            _ if typed.holds(self) => Standing::Typed,
            _ if remembered.contains(&self.value) => Standing::Remembered,
            _ => Standing::New,
        };
        self.unseen_data.retain(|data| !typed.holds_data(data) && !is_seen(data));
    }

    pub fn is_new(&self) -> bool {
        self.standing == Standing::New
    }

    /// Whether the call surely goes to it, so that it can vouch for a write.
    pub(crate) fn is_certain(&self) -> bool {
        !self.is_in_header && !self.may_be_count()
    }

    /// Whether it may say how many and not who, as `guests: 4` does.
    fn may_be_count(&self) -> bool {
        self.kind == DestinationKind::Name
            && self.value.bytes().all(|byte| byte.is_ascii_digit())
            && !has_any(&words(last_name(&self.key)), &["id", "ids"])
    }

    pub fn can_be_remembered(&self) -> bool {
        self.is_new() && self.kind != DestinationKind::Unclear
    }
}
