//! Reads a call's arguments as a file's place and the text that is written there.

use std::collections::HashSet;

use indexmap::IndexMap;
use serde_json::Value;
use serde_json::value::RawValue;
use wicket_base::json;
use wicket_policy::preview::shape::{CONTENTS, NEW_TEXTS, OLD_TEXTS, PATHS, is_one_of};

use super::restore::{Misplaced, Original};

const EDITS: &str = "edits";
/// These say how to write, and cannot send the text anywhere else.
const OPTIONS: [&str; 3] = ["dryrun", "replaceall", "expectedreplacements"];

type Fields = IndexMap<String, Box<RawValue>>;

fn carries_text(key: &str) -> bool {
    [&CONTENTS[..], &OLD_TEXTS, &NEW_TEXTS, &[EDITS]].iter().any(|names| is_one_of(key, names))
}

fn fields(arguments: &Value) -> impl Iterator<Item = (&String, &Value)> {
    arguments.as_object().into_iter().flatten()
}

/// Whether the tool's name says that it replaces a file's text. One that appends, posts or uploads does not.
pub(super) fn is_file_writer(tool: &str) -> bool {
    const VERBS: [&str; 6] = ["write", "overwrite", "edit", "replace", "update", "save"];
    const OTHERS: [&str; 8] = ["file", "text", "block", "str", "create", "or", "in", "fs"];
    let mut words = String::new();
    for letter in tool.chars() {
        words.extend(letter.is_uppercase().then_some('_').into_iter().chain(letter.to_lowercase()));
    }
    let words: Vec<&str> = words.split(['_', '-', '.']).filter(|word| !word.is_empty()).collect();
    words.iter().any(|word| VERBS.contains(word))
        && words.iter().all(|word| VERBS.contains(word) || OTHERS.contains(word))
}

/// Whether the call brings text of its own, so that its result is a report and not the file.
pub(super) fn brings_text(arguments: &Value) -> bool {
    fields(arguments).any(|(key, _)| carries_text(key))
}

/// Every file that the call names.
pub(super) fn paths(arguments: &Value) -> Vec<&str> {
    let named = fields(arguments).filter(|(key, _)| is_one_of(key, &PATHS) || is_one_of(key, &["paths", "files"]));
    let values = named.flat_map(|(_, value)| value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice));
    values.filter_map(Value::as_str).collect()
}

/// The call's one file, and every other argument that may have a say in where its text goes.
pub(super) fn place(arguments: &Value) -> Option<(&str, Vec<(&String, &Value)>)> {
    let is_option = |key: &str, value: &Value| is_one_of(key, &OPTIONS) || (key == "mode" && value == "rewrite");
    let (paths, mut others): (Vec<_>, Vec<_>) = fields(arguments)
        .filter(|(key, value)| !carries_text(key) && !is_option(key, value))
        .partition(|(key, _)| is_one_of(key, &PATHS));
    others.sort_by_key(|(key, _)| *key);
    let [(_, path)] = paths[..] else { return None };
    Some((path.as_str()?, others))
}

/// The old and the new text of each of the call's edits, in order.
pub(super) fn edits(arguments: &Value) -> Vec<[String; 2]> {
    let text = |edit: &Value, names: &[&str]| {
        fields(edit).find(|(key, _)| is_one_of(key, names)).and_then(|(_, text)| text.as_str()).map(str::to_owned)
    };
    let all = std::iter::once(arguments).chain(arguments[EDITS].as_array().into_iter().flatten());
    all.filter_map(|edit| Some([text(edit, &OLD_TEXTS)?, text(edit, &NEW_TEXTS)?])).collect()
}

/// A call's arguments with keys in place of their masks.
pub(super) struct Restored {
    pub arguments: String,
    /// The same arguments without the texts that were checked. A mask that is left in these is somewhere else.
    pub unchecked: Vec<Value>,
}

/// Restores the content or the edits of a call. All other arguments keep their exact text.
pub(super) fn restore(arguments: &str, original: &Original, secrets: &HashSet<String>) -> Result<Restored, Misplaced> {
    let mut fields: Fields = serde_json::from_str(arguments).unwrap_or_default();
    let mut unchecked = Vec::new();
    let mut checked = Vec::from_iter(restore_edit(&mut fields, original, secrets)?.into_iter().flatten());
    if checked.is_empty() {
        if let Some((key, content)) = string_under(&fields, &CONTENTS) {
            fields[&key] = json::raw(&original.restore_content(&content, secrets)?);
            checked.push(key);
        } else if let Some(mut edits) = fields.get(EDITS).and_then(|edits| json::decode::<Vec<Fields>>(edits.get())) {
            for edit in &mut edits {
                let texts = Vec::from_iter(restore_edit(edit, original, secrets)?.into_iter().flatten());
                unchecked.push(without(edit, &texts));
            }
            fields[EDITS] = json::raw(&edits);
            checked.push(EDITS.to_owned());
        }
    }
    unchecked.push(without(&fields, &checked));
    Ok(Restored { arguments: json::text(&fields), unchecked })
}

/// Returns the keys of the old and the new text, if the fields are an edit.
fn restore_edit(
    fields: &mut Fields,
    original: &Original,
    secrets: &HashSet<String>,
) -> Result<Option<[String; 2]>, Misplaced> {
    let Some(((old_key, old), (new_key, new))) = string_under(fields, &OLD_TEXTS).zip(string_under(fields, &NEW_TEXTS))
    else {
        return Ok(None);
    };
    let [old, new] = original.restore_edit(&old, &new, secrets)?;
    fields[&old_key] = json::raw(&old);
    fields[&new_key] = json::raw(&new);
    Ok(Some([old_key, new_key]))
}

fn string_under(fields: &Fields, names: &[&str]) -> Option<(String, String)> {
    let (key, value) = fields.iter().find(|(key, _)| is_one_of(key, names))?;
    Some((key.clone(), json::decode(value.get())?))
}

fn without(fields: &Fields, keys: &[String]) -> Value {
    let rest = fields.iter().filter(|(key, _)| !keys.contains(key));
    Value::Object(rest.map(|(key, value)| (key.clone(), json::decode(value.get()).unwrap_or_default())).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_tool_that_replaces_a_files_text_is_a_writer() {
        for tool in ["write_file", "editFile", "str_replace", "edit_block", "create_or_update_file"] {
            assert!(is_file_writer(tool), "{tool}");
        }
        for tool in ["append_file", "upload_file", "update_comment", "create_file", "write_query"] {
            assert!(!is_file_writer(tool), "{tool}");
        }
    }
}
