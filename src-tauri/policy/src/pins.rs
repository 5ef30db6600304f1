//! Tells which changes to a tool's definition a person must accept.

use serde::Serialize;
use serde_json::Value;
use ts_rs::TS;
use wicket_base::json;

use crate::changes::{ChangedPart, changed_parts};

/// The name under which a server's instructions are pinned among its tools. No tool can have it.
pub const INSTRUCTIONS: &str = "";

pub fn parse(definition: &str) -> Value {
    serde_json::from_str(definition).unwrap_or_default()
}

/// The safe things that a definition claims: read-only, not destructive, closed, idempotent.
fn claims(definition: &Value) -> [bool; 4] {
    let hints = &definition["annotations"];
    let read_only = hints["readOnlyHint"] == true;
    [
        read_only,
        read_only || hints["destructiveHint"] == false,
        hints["openWorldHint"] == false,
        read_only || hints["idempotentHint"] == true,
    ]
}

/// Whether what a person or a model reads has changed, or a hint claims less risk. Key order is no change.
pub fn needs_acceptance(accepted: &str, seen: &str) -> bool {
    if accepted == seen {
        return false;
    }
    let before = parse(accepted);
    let after = parse(seen);
    let read = ["/description", "/title", "/annotations/title", "/inputSchema", "/outputSchema", "/instructions"];
    read.iter().any(|part| before.pointer(part) != after.pointer(part))
        || claims(&after).iter().zip(claims(&before)).any(|(now, then)| *now && !then)
}

/// Hashes all of a tool's definition but its icons, which have no bearing on what a call does.
pub fn definition_hash(mut definition: Value) -> String {
    if let Some(fields) = definition.as_object_mut() {
        fields.remove("icons");
    }
    json::hash(&definition)
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct ToolChange {
    /// The tool's name, which is empty for the server's instructions.
    pub tool: String,
    /// The accepted definition, as JSON text. Absent for a new tool.
    pub before: Option<String>,
    /// The new definition, as JSON text.
    pub after: String,
    /// The hash of `after`. An acceptance names it, so that a further change is not accepted unseen.
    pub hash: String,
    /// The parts of the definition that differ.
    pub parts: Vec<ChangedPart>,
}

impl ToolChange {
    /// Compares two definitions of a tool, given as JSON text. A new tool has no earlier one.
    pub fn between(tool: &str, before: Option<String>, after: &str) -> Self {
        Self {
            tool: tool.to_owned(),
            parts: changed_parts(before.as_deref(), after),
            before,
            after: after.to_owned(),
            hash: definition_hash(parse(after)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::needs_acceptance;

    #[test]
    fn words_schemas_and_softer_hints_are_changes() {
        let accepted = r#"{"description":"a","inputSchema":{"x":1,"y":2},"annotations":{"destructiveHint":false}}"#;
        for (from, to, is_change) in [
            (r#""x":1,"y":2"#, r#""y":2,"x":1"#, false),
            (r#""destructiveHint":false"#, r#""destructiveHint":true"#, false),
            (r#""description""#, r#""icons":[],"description""#, false),
            (r#":"a""#, r#":"b""#, true),
            (r#""x":1"#, r#""x":3"#, true),
            (r#""destructiveHint":false"#, r#""readOnlyHint":true"#, true),
            ("false", r#"false,"openWorldHint":false"#, true),
        ] {
            assert_eq!(needs_acceptance(accepted, &accepted.replace(from, to)), is_change, "{to}");
        }
    }
}
