//! Finds what a call may hand to a server besides its plain arguments: JSON sent as text, and likely paths.
//!
//! None of this is sure enough to promise an undo by, or to hold a rule's condition against. It only makes a call ask.

use serde_json::{Value, json};

use crate::names::{has_any, last_name, words};
use crate::paths::{names_path, names_text};
use crate::signature::Signature;

/// Calls `visit` with the dotted key of every value that is not a list.
fn walk<'a>(value: &'a Value, key: &str, visit: &mut impl FnMut(&str, &'a Value)) {
    match value {
        Value::Array(items) => items.iter().for_each(|item| walk(item, key, visit)),
        Value::Object(fields) => {
            visit(key, value);
            for (name, field) in fields {
                walk(field, &if key.is_empty() { name.clone() } else { format!("{key}.{name}") }, visit);
            }
        }
        _ => visit(key, value),
    }
}

/// Returns each argument that is a list or an object in JSON text, as the servers that accept this read it.
pub(super) fn decoded(arguments: &Value) -> Vec<Value> {
    let mut found = Vec::new();
    walk(arguments, "", &mut |key, value| {
        let name = last_name(key);
        if let Some(text) = value.as_str().filter(|text| text.trim_start().starts_with(['{', '[']))
            && !names_text(name)
            && name != "body"
            && let Some(inner) = wicket_base::json::decode::<Value>(text)
        {
            found.push(json!({name: inner}));
        }
    });
    found
}

/// Returns the texts that a server may take for paths although their arguments are not named so, each with its key.
pub(super) fn likely_paths<'a>(arguments: &'a Value, signature: &Signature) -> Vec<(String, &'a str)> {
    let mut found = Vec::new();
    walk(arguments, "", &mut |key, value| {
        let name = last_name(key);
        let mut add = |text: &'a str| found.push((key.to_owned(), text));
        match value {
            // A map from path to content names its files in its keys.
            Value::Object(fields) if names_path(name) => fields.keys().for_each(|path| add(path)),
            Value::String(text) if has_any(&words(name), &["patch", "diff"]) || text.starts_with("*** Begin Patch") => {
                text.lines().filter_map(patched_file).for_each(add);
            }
            Value::String(text) if !text.contains('\n') && !names_path(name) && may_name_path(key, signature) => {
                add(text);
            }
            _ => {}
        }
    });
    found
}

fn may_name_path(key: &str, signature: &Signature) -> bool {
    const NAMES: &str = "target to from output out input location attachment include glob notebook document image \
        database db revision rev old new";
    const NOUNS: [&str; 5] = ["path", "paths", "filename", "folder", "directory"];
    let name = last_name(key);
    let own = words(name);
    let is_listed = |word: &String| NAMES.split_whitespace().any(|it| it == word.strip_suffix('s').unwrap_or(word));
    !names_text(name)
        && !has_any(&own, &["exclude", "excludes", "ignore", "ignores"])
        && (own.iter().any(|word| is_listed(word) || names_path(word))
            || (name == "name" && key.split('.').any(names_path))
            || signature.describes(name, &NOUNS))
}

/// Reads the file from a header line of a unified difference, or of the patch format that OpenAI's models write.
fn patched_file(line: &str) -> Option<&str> {
    const HEADERS: [&str; 9] = [
        "--- ",
        "+++ ",
        "rename from ",
        "rename to ",
        "copy to ",
        "*** Add File: ",
        "*** Update File: ",
        "*** Delete File: ",
        "*** Move to: ",
    ];
    let path = HEADERS.iter().find_map(|header| line.strip_prefix(header))?.split('\t').next()?.trim_matches('"');
    (path != "/dev/null").then(|| path.strip_prefix("a/").or_else(|| path.strip_prefix("b/")).unwrap_or(path))
}
