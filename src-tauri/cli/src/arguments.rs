//! Builds a call's arguments from `KEY=VALUE` and `--args`. They stay JSON text, so that numbers stay exact.

use std::io::Read;

use indexmap::IndexMap;
use serde_json::Value;
use serde_json::value::{RawValue, to_raw_value};

use crate::exit::{Result, Stop};
use crate::schema::{Shape, type_of};

const LARGEST_FILE: u64 = 64 * 1024 * 1024;
/// Defaults are filled in down to this depth, since a recursive schema sets no limit of its own.
const MAX_DEFAULTS_DEPTH: usize = 32;

/// A JSON object whose values are kept as they were written.
pub type Object = IndexMap<String, Box<RawValue>>;

pub fn object_text(object: &Object) -> String {
    serde_json::to_string(object).expect("string keys and JSON text always serialize")
}

pub fn raw(value: &impl serde::Serialize) -> Box<RawValue> {
    to_raw_value(value).expect("strings, lists and JSON values always serialize")
}

pub fn key_value(text: &str) -> Result<(String, String), String> {
    match text.split_once('=') {
        Some((key, value)) if !key.is_empty() => Ok((key.to_owned(), value.to_owned())),
        _ => Err("write it as KEY=VALUE".into()),
    }
}

/// Collects the pairs for a prompt or a template, whose values are all text.
pub fn text_values(pairs: &[(String, String)]) -> Result<IndexMap<String, String>> {
    let mut values = IndexMap::new();
    for (key, value) in pairs {
        if values.insert(key.clone(), value.clone()).is_some() {
            return Err(Stop::usage(format!("{key} is given more than once.")));
        }
    }
    Ok(values)
}

/// Reads `JSON`, `@FILE`, or `-` for standard input.
pub fn json_object(source: &str) -> Result<Object, String> {
    let text = match source.strip_prefix('@') {
        Some(path) => read_file(path).map_err(|cause| format!("could not read {path}: {cause}"))?,
        None if source == "-" => {
            read_all(std::io::stdin()).map_err(|cause| format!("could not read the input: {cause}"))?
        }
        None => source.to_owned(),
    };
    serde_json::from_str(&text).map_err(|cause| format!("it must be a JSON object: {cause}"))
}

pub fn read_file(path: &str) -> std::io::Result<String> {
    read_all(std::fs::File::open(path)?)
}

fn read_all(source: impl Read) -> std::io::Result<String> {
    let mut bytes = Vec::new();
    source.take(LARGEST_FILE + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > LARGEST_FILE {
        return Err(std::io::Error::other("it is larger than the limit of 64 MiB"));
    }
    String::from_utf8(bytes).map(|text| text.trim_start_matches('\u{feff}').to_owned()).map_err(std::io::Error::other)
}

/// Adds `pairs` to `base`, and gives each value the type that the tool's input schema asks for.
pub fn build(schema: &Value, mut base: Object, pairs: &[(String, String)]) -> Result<String> {
    let mut by_key: IndexMap<&str, Vec<&str>> = IndexMap::new();
    for (key, value) in pairs {
        by_key.entry(key).or_default().push(value);
    }
    let shape = Shape::of(schema);
    for (key, texts) in by_key {
        let field = shape.field(key);
        let types = field.types();
        let value = match texts[..] {
            [text] if !types.contains("array") || types.contains("string") || fitting(&field, text).is_some() => {
                typed(&field, text)
            }
            _ if types.contains("array") => {
                let item = field.items();
                raw(&texts.iter().map(|text| typed(&item, text)).collect::<Vec<_>>())
            }
            _ => return Err(Stop::usage(format!("{key} is given more than once, but it is not a list."))),
        };
        base.insert(key.to_owned(), value);
    }
    Ok(object_text(&base))
}

/// Adds the default of each required argument that is missing, also inside the objects and lists that are given.
pub fn with_defaults(schema: &Value, arguments: String) -> String {
    fill_defaults(&Shape::certain(schema), &arguments, 0).map_or(arguments, |filled| filled.get().to_owned())
}

/// Returns the value with its defaults, or `None` if it lacks none.
fn fill_defaults(shape: &Shape, value: &str, depth: usize) -> Option<Box<RawValue>> {
    if depth > MAX_DEFAULTS_DEPTH {
        return None;
    }
    let mut is_changed = false;
    if value.starts_with('[') && shape.first("items").is_some() {
        let mut items: Vec<Box<RawValue>> = serde_json::from_str(value).ok()?;
        let item_shape = shape.items();
        for item in &mut items {
            if let Some(filled) = fill_defaults(&item_shape, item.get(), depth + 1) {
                *item = filled;
                is_changed = true;
            }
        }
        return is_changed.then(|| raw(&items));
    }
    shape.first("properties")?;
    let mut object: Object = serde_json::from_str(value).ok()?;
    for (name, is_required) in shape.field_names() {
        let field = shape.field(name);
        // Generators also write a null default for a field that cannot be null.
        let is_allowed = |default: &&Value| !default.is_null() || field.types().contains("null");
        let filled = match object.get(name) {
            Some(given) => fill_defaults(&field, given.get(), depth + 1),
            None => field.first("default").filter(|_| is_required).filter(is_allowed).map(raw),
        };
        if let Some(filled) = filled {
            object.insert(name.to_owned(), filled);
            is_changed = true;
        }
    }
    is_changed.then(|| raw(&object))
}

/// Converts text to JSON of a type that the schema allows. Text that fits none stays a string, so that validation can
/// say what is wrong with it.
pub fn typed(shape: &Shape, text: &str) -> Box<RawValue> {
    if shape.choices().iter().any(|(choice, _)| *choice == text) {
        return raw(&text);
    }
    let json = if shape.types().contains("string") { fitting(shape, text) } else { serde_json::from_str(text).ok() };
    json.unwrap_or_else(|| raw(&text))
}

/// Parses the text as JSON, if the result has an allowed type other than string.
fn fitting(shape: &Shape, text: &str) -> Option<Box<RawValue>> {
    let json: Box<RawValue> = serde_json::from_str(text).ok()?;
    let (kind, types) = (type_of(json.get()), shape.types());
    let fits = types.contains(kind) || (kind == "integer" && types.contains("number"));
    (fits && kind != "string").then_some(json)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[track_caller]
    fn check(field: Value, texts: &[&str], expected: &str) {
        let definitions = json!({ "Code": { "type": "string" }, "Loop": { "anyOf": [{ "$ref": "#/$defs/Loop" }] } });
        let schema = json!({ "properties": { "x": field }, "$defs": definitions });
        let pairs: Vec<_> = texts.iter().map(|text| ("x".to_owned(), text.to_string())).collect();
        assert_eq!(build(&schema, Object::new(), &pairs).unwrap(), format!(r#"{{"x":{expected}}}"#));
    }

    #[test]
    fn a_string_field_keeps_whatever_was_typed() {
        for text in ["007", "true", "null", "12", "[1]", "\"quoted\"", "", " a=b "] {
            check(json!({ "type": "string" }), &[text], &json!(text).to_string());
        }
    }

    #[test]
    fn numbers_keep_every_digit() {
        for text in ["9007199254740993", "123456789012345678901234567890", "0.10000000000000000001", "1e400", "-0"] {
            check(json!({ "type": "number" }), &[text], text);
        }
    }

    #[test]
    fn types_are_found_through_references_unions_and_enums() {
        let nullable = json!({ "anyOf": [{ "$ref": "#/$defs/Code" }, { "type": "null" }] });
        check(nullable.clone(), &["12"], r#""12""#);
        check(nullable, &["null"], "null");
        check(json!({ "type": ["integer", "null"] }), &["12"], "12");
        check(json!({ "type": ["integer", "string"] }), &["1.5"], r#""1.5""#);
        check(json!({ "allOf": [{ "type": "boolean" }] }), &["false"], "false");
        check(json!({ "enum": ["1", 2] }), &["1"], r#""1""#);
        check(json!({ "enum": ["1", 2] }), &["2"], "2");
        check(json!({ "enum": ["null", null] }), &["null"], r#""null""#);
    }

    #[test]
    fn a_field_of_unknown_type_is_json_if_it_can_be() {
        check(json!({}), &[r#"{"a":1}"#], r#"{"a":1}"#);
        check(json!({ "$ref": "#/$defs/Loop" }), &["hello"], r#""hello""#);
    }

    #[test]
    fn a_list_takes_json_or_one_item_for_each_repeat() {
        let list = json!({ "type": "array", "items": { "$ref": "#/$defs/Code" } });
        check(list.clone(), &[r#"["a"]"#], r#"["a"]"#);
        check(list.clone(), &["1"], r#"["1"]"#);
        check(list, &["a", "2"], r#"["a","2"]"#);
    }

    #[test]
    fn a_repeated_key_that_is_no_list_is_refused() {
        let pairs = [("x".to_owned(), "1".to_owned()), ("x".to_owned(), "2".to_owned())];
        assert!(build(&json!({}), Object::new(), &pairs).is_err());
    }
}
