//! Labels: what the person says of a tool whose hints are missing or wrong.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::signature::Signature;
use crate::tools::Risk;

/// Arguments by name, each marked as a destination or as none.
pub type Marks = BTreeMap<String, bool>;

/// The hints that take the place of a tool's own.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Hints {
    pub risk: Risk,
    /// Whether the tool reaches nobody but its own server, as `openWorldHint: false` says.
    pub is_closed: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Label {
    /// When absent, the server's hints hold.
    pub hints: Option<Hints>,
    pub marks: Marks,
}

impl Label {
    /// Returns what is left of the label once the tool's definition has changed: only what makes Wicket ask more.
    pub fn after_change(mut self) -> Self {
        self.marks.retain(|_, is_destination| *is_destination);
        Self { hints: None, ..self }
    }

    pub fn is_empty(&self) -> bool {
        self.hints.is_none() && self.marks.is_empty()
    }
}

/// A tool as Wicket takes it: its definition, corrected by the person's label.
#[derive(Debug, Clone, Copy)]
pub struct Profile<'a> {
    pub name: &'a str,
    pub risk: Risk,
    pub is_closed: bool,
    pub signature: &'a Signature,
    pub marks: &'a Marks,
}

impl<'a> Profile<'a> {
    pub fn new(name: &'a str, claimed: Risk, signature: &'a Signature, label: &'a Label) -> Self {
        let Hints { risk, is_closed } = label.hints.unwrap_or(Hints { risk: claimed, is_closed: signature.is_closed });
        Self { name, risk, is_closed, signature, marks: &label.marks }
    }

    /// Whether the tool's name suggests that it only reads. This picks what a dialog offers, and allows nothing.
    pub fn is_named_like_a_read(&self) -> bool {
        const READS: [&str; 12] = [
            "get", "list", "read", "search", "find", "describe", "show", "view", "fetch", "lookup", "count", "explain",
        ];
        const WRITES: [&str; 14] = [
            "and", "or", "add", "set", "mark", "create", "update", "write", "delete", "remove", "replace", "send",
            "clear", "save",
        ];
        let words = crate::names::words(self.name);
        crate::names::has_any(&words, &READS) && !crate::names::has_any(&words, &WRITES)
    }
}
