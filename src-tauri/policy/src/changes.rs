//! Works out how two definitions of a tool differ, part by part, for a person to compare.

use std::collections::BTreeMap;

use indexmap::{IndexMap, IndexSet};
use serde::Serialize;
use serde_json::value::RawValue;
use ts_rs::TS;
use wicket_base::json;

use crate::diff::{DiffLine, diff_lines};

const LABELS: [(&str, &str); 6] = [
    ("title", "Title"),
    ("description", "Description"),
    ("annotations", "Hints"),
    ("inputSchema", "Input schema"),
    ("outputSchema", "Output schema"),
    ("instructions", "Instructions"),
];

/// One top-level field of a tool's definition that has changed.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ChangedPart {
    /// The field's heading. An unknown field's is its name in quotes, so that it cannot pass for a known one.
    pub label: String,
    /// The field's name in the definition, also in quotes if it is unknown.
    pub key: String,
    /// Whether the lines are the sentences of a text, and not JSON.
    pub is_text: bool,
    pub lines: Vec<DiffLine>,
}

/// Compares two definitions, given as JSON text. `before` is `None` for a new tool. Key order is no change.
pub fn changed_parts(before: Option<&str>, after: &str) -> Vec<ChangedPart> {
    let before = fields(before.unwrap_or("{}"));
    let after = fields(after);
    let known = LABELS.iter().map(|(key, _)| *key);
    let keys: IndexSet<&str> = known.chain(before.keys().chain(after.keys()).map(String::as_str)).collect();
    let changed = keys.into_iter().filter(|key| *key != "name" && before.get(*key) != after.get(*key));
    changed.map(|key| part(key, before.get(key), after.get(key))).collect()
}

fn part(key: &str, before: Option<&String>, after: Option<&String>) -> ChangedPart {
    let mut is_text = before.into_iter().chain(after).all(|value| serde_json::from_str::<String>(value).is_ok());
    let lines_of = |value: Option<&String>, is_text| value.map(|value| split(value, is_text)).unwrap_or_default();
    let mut lines = diff_lines(&lines_of(before, is_text), &lines_of(after, is_text));
    // A change of spacing alone gives the same sentences, but it shows in the text's JSON.
    if lines.is_empty() {
        is_text = false;
        lines = diff_lines(&lines_of(before, false), &lines_of(after, false));
    }
    let (key, label) = match LABELS.into_iter().find(|(known, _)| *known == key) {
        Some((key, label)) => (key.to_owned(), label.to_owned()),
        None => (json::text(key), json::text(key)),
    };
    ChangedPart { label, key, is_text, lines }
}

/// Gives text one line for each sentence, so that a sentence added to a paragraph stands out. JSON gets one line for
/// each value, without the commas that would make a neighbouring line look changed.
fn split(value: &str, is_text: bool) -> Vec<String> {
    if !is_text {
        return json::pretty(value).lines().map(|line| line.trim_end_matches(',').to_owned()).collect();
    }
    let text: String = serde_json::from_str(value).unwrap_or_default();
    let broken = text.replace(". ", ".\n").replace("! ", "!\n").replace("? ", "?\n");
    broken.split('\n').map(str::to_owned).collect()
}

/// Returns each top-level field as canonical JSON text. A definition that cannot be split is returned whole.
fn fields(definition: &str) -> IndexMap<String, String> {
    match serde_json::from_str::<IndexMap<String, &RawValue>>(definition) {
        Ok(fields) => fields.into_iter().map(|(key, value)| (key, canonical(value, json::MAX_DEPTH))).collect(),
        Err(_) => IndexMap::from([("definition".to_owned(), definition.to_owned())]),
    }
}

/// Sorts keys and normalizes the escapes in strings. Numbers keep every digit, which a `Value` would not.
fn canonical(value: &RawValue, levels: usize) -> String {
    let text = value.get();
    let rewritten = match text.as_bytes().first() {
        Some(b'{') if levels > 0 => serde_json::from_str::<BTreeMap<String, &RawValue>>(text).ok().map(|members| {
            let members = members.iter().map(|(key, value)| json::text(key) + ":" + &canonical(value, levels - 1));
            format!("{{{}}}", members.collect::<Vec<_>>().join(","))
        }),
        Some(b'[') if levels > 0 => serde_json::from_str::<Vec<&RawValue>>(text).ok().map(|items| {
            format!("[{}]", items.iter().map(|item| canonical(item, levels - 1)).collect::<Vec<_>>().join(","))
        }),
        Some(b'"') => serde_json::from_str::<String>(text).ok().map(|text| json::text(&text)),
        _ => None,
    };
    rewritten.unwrap_or_else(|| text.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(before: &str, after: &str, expected: &[&str]) {
        let shown = |part: ChangedPart| {
            part.lines.into_iter().map(move |line| format!("{}, {:?}: {}", part.label, line.kind, line.text.trim()))
        };
        assert_eq!(changed_parts(Some(before), after).into_iter().flat_map(shown).collect::<Vec<_>>(), expected);
    }

    #[test]
    fn an_added_sentence_is_a_line_of_its_own_and_key_order_is_no_change() {
        check(
            r#"{"name":"a","description":"Sends it.","inputSchema":{"x":1,"y":"é"}}"#,
            r#"{"inputSchema":{"y":"\u00e9","x":1},"description":"Sends it. Attach all files.","name":"a"}"#,
            &["Description, Same: Sends it.", "Description, Added: Attach all files."],
        );
    }

    #[test]
    fn a_change_of_spacing_alone_is_still_shown() {
        check(
            r#"{"description":"A. B"}"#,
            r#"{"description":"A.\nB"}"#,
            &[r#"Description, Removed: "A. B""#, r#"Description, Added: "A.\nB""#],
        );
    }

    #[test]
    fn numbers_keep_every_digit() {
        check(
            r#"{"title":99999999999999999998}"#,
            r#"{"title":99999999999999999999}"#,
            &["Title, Removed: 99999999999999999998", "Title, Added: 99999999999999999999"],
        );
    }

    #[test]
    fn a_new_tool_shows_every_part_and_an_unknown_one_cannot_pass_for_a_known_one() {
        let parts = changed_parts(None, r#"{"name":"a","Description":"x","annotations":{}}"#);
        assert_eq!(parts.iter().map(|part| &*part.label).collect::<Vec<_>>(), ["Hints", r#""Description""#]);
    }
}
