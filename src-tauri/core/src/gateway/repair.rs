//! Repairs the entries of the gateway's lists. The official SDK clients refuse a whole list if one field of one entry
//! has the wrong type, so one odd server could otherwise hide all the others.

use std::sync::LazyLock;

use indexmap::{IndexMap, IndexSet};
use regex::Regex;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use wicket_base::json;
use wicket_base::text::excerpt;

use super::session::Session;
use super::wire::Fields;
use super::{repair_schema, wire};

/// Returns a field's value in a form that the specification allows, or `None` to leave the field out.
type Repair = fn(Value) -> Option<Value>;

/// Repairs the entries of one list, and collects what it changed.
#[derive(Default)]
pub(super) struct Repairs {
    /// Each change, with the name of the entry's server.
    notes: Vec<(String, String)>,
}

impl Repairs {
    /// Splits a tool, resource, template or prompt into its fields. A valid field keeps the server's exact text.
    pub fn entry(&mut self, server: &str, name: &str, definition: &RawValue, is_modern: bool) -> Fields {
        let mut fields = wire::fields(definition.get());
        fields.retain(|field, text| {
            let Some(repair) = repair_for(field, is_modern) else { return true };
            let given: Value = serde_json::from_str(text.get()).unwrap_or_default();
            let repaired = repair(given.clone());
            if repaired.as_ref() == Some(&given) {
                return true;
            }
            // A null means the same as a missing field, so dropping it is not worth a note.
            if !given.is_null() {
                let change = if repaired.is_some() { "rewritten" } else { "left out" };
                self.notes.push((server.to_owned(), format!("{field} of {} is {change}", excerpt(name, 80))));
            }
            repaired.map(|value| *text = json::raw(&value)).is_some()
        });
        fields
    }
}

impl Session {
    /// Says in each server's log what was repaired in a list. The same remark is not made twice.
    pub fn log_repairs(&self, list: &str, repairs: Repairs) {
        let mut by_server = IndexMap::<String, IndexSet<String>>::new();
        for (server, note) in repairs.notes {
            by_server.entry(server).or_default().insert(note);
        }
        for (name, notes) in by_server {
            let Ok(server) = self.gateway.deps.servers.get(&name) else { continue };
            let notes = Vec::from_iter(notes).join("; ");
            let remark = format!("So that strict apps accept the gateway's {list}: {}.", excerpt(&notes, 2000));
            let key = (name, list.to_owned());
            if self.gateway.logged_repairs.lock().insert(key, remark.clone()).as_ref() != Some(&remark) {
                tracing::warn!("{}: {}", server.name, self.gateway.deps.secrets.masks.text(&remark));
                server.remark(&remark);
            }
        }
    }
}

fn repair_for(field: &str, is_modern: bool) -> Option<Repair> {
    let repair: Repair = match field {
        "name" | "title" | "description" | "mimeType" => text,
        "size" => |size| size.is_u64().then_some(size),
        "_meta" => |meta| meta.is_object().then_some(meta),
        "icons" => |icons| list(icons, icon),
        "arguments" => |arguments| list(arguments, argument),
        "annotations" => annotations,
        "inputSchema" => |schema| Some(repair_schema::input(&schema)),
        "outputSchema" if is_modern => |schema| repair_schema::output(&schema),
        // The legacy era allows only objects as structured content.
        "outputSchema" => |schema| repair_schema::output(&schema).filter(|schema| schema["type"] == "object"),
        _ => return None,
    };
    Some(repair)
}

fn text(value: Value) -> Option<Value> {
    value.is_string().then_some(value)
}

fn flag(value: Value) -> Option<Value> {
    value.is_boolean().then_some(value)
}

fn list(value: Value, repair: Repair) -> Option<Value> {
    let Value::Array(items) = value else { return None };
    Some(items.into_iter().filter_map(repair).collect())
}

/// Repairs the named members of an object, and keeps all others.
fn object(value: Value, repairs: &[(&str, Repair)]) -> Option<Value> {
    let Value::Object(members) = value else { return None };
    let repaired = members.into_iter().filter_map(|(key, value)| match repairs.iter().find(|(name, _)| *name == key) {
        Some((_, repair)) => Some((key, repair(value)?)),
        None => Some((key, value)),
    });
    Some(Value::Object(repaired.collect()))
}

fn icon(value: Value) -> Option<Value> {
    // A draft of the specification gave the sizes as one string.
    let sizes: Repair = |sizes| match sizes.as_str() {
        Some(words) => Some(json!(words.split_whitespace().collect::<Vec<_>>())),
        None => list(sizes, text),
    };
    let theme: Repair = |theme| (theme == "light" || theme == "dark").then_some(theme);
    object(value, &[("mimeType", text), ("sizes", sizes), ("theme", theme)]).filter(|icon| icon["src"].is_string())
}

fn argument(value: Value) -> Option<Value> {
    object(value, &[("title", text), ("description", text), ("required", flag)])
}

/// Repairs a tool's hints or a resource's annotations.
fn annotations(value: Value) -> Option<Value> {
    let audience: Repair = |roles| list(roles, |role| (role == "user" || role == "assistant").then_some(role));
    let priority: Repair = |number| number.as_f64().is_some_and(|it| (0.0..=1.0).contains(&it)).then_some(number);
    let time: Repair = |time| time.as_str().is_some_and(is_rfc_3339).then_some(time);
    let repairs: [(&str, Repair); 8] = [
        ("title", text),
        ("readOnlyHint", flag),
        ("destructiveHint", flag),
        ("idempotentHint", flag),
        ("openWorldHint", flag),
        ("audience", audience),
        ("priority", priority),
        ("lastModified", time),
    ];
    object(value, &repairs)
}

/// The pattern is needed because jiff accepts more spellings of a time than the TypeScript SDK does.
fn is_rfc_3339(time: &str) -> bool {
    static SPELLING: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^\d{4}-\d\d-\d\dT\d\d:\d\d:[0-5]\d(\.\d+)?(Z|[+-]([01]\d|2[0-3]):\d\d)$").expect("a valid pattern")
    });
    SPELLING.is_match(time) && time.parse::<jiff::Timestamp>().is_ok()
}
