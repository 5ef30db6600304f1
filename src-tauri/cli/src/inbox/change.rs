//! How a tool's definition differs from the one that was accepted, field by field, so that key order plays no part.

use indexmap::IndexMap;
use serde_json::Value;
use wicket_core::api::ToolChange;

use crate::terminal::{Tone, note, one_line};

type Fields = IndexMap<Vec<String>, Value>;

pub fn show_change(change: &ToolChange) {
    let (before, after) = (change.before.as_deref().map(fields).unwrap_or_default(), fields(&change.after));
    let state = if change.before.is_some() { "has changed" } else { "is new" };
    note(Tone::Strong.on_stderr(format!("{} {state}:", one_line(&change.tool))));
    let removed = before.keys().filter(|path| !after.contains_key(*path));
    for path in after.keys().chain(removed).filter(|path| before.get(*path) != after.get(*path)) {
        for (sign, tone, fields) in [('-', Tone::Dim, &before), ('+', Tone::Attention, &after)] {
            if let Some(value) = fields.get(path) {
                note(tone.on_stderr(one_line(&format!("  {sign} {}: {value}", path.join(".")))));
            }
        }
    }
}

fn fields(definition: &str) -> Fields {
    let mut fields = Fields::new();
    collect(Vec::new(), serde_json::from_str(definition).unwrap_or_default(), &mut fields);
    fields
}

fn collect(path: Vec<String>, value: Value, fields: &mut Fields) {
    match value {
        Value::Object(inner) if !inner.is_empty() => {
            for (name, value) in inner {
                collect(path.iter().cloned().chain([name]).collect(), value, fields);
            }
        }
        value => drop(fields.insert(path, value)),
    }
}
