//! The rules that the formats share. Every scripted provider applies the strictest that any real one has.

use std::collections::HashSet;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::Value;

pub type Checked = Result<(), String>;

macro_rules! require {
    ($holds:expr, $($why:tt)*) => {
        if !$holds {
            return Err(format!($($why)*));
        }
    };
}
pub(super) use require;

pub fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub fn string(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

pub fn is_word(text: &str, longest: usize, also: &str) -> bool {
    (1..=longest).contains(&text.len()) && text.chars().all(|c| c.is_ascii_alphanumeric() || also.contains(c))
}

pub fn only_fields(object: &Value, known: &[&str]) -> Checked {
    match object.as_object().unwrap().keys().find(|key| !known.contains(&key.as_str())) {
        Some(key) => Err(format!("Unrecognized field {}", key.replace('_', " "))),
        None => Ok(()),
    }
}

/// Gives the type that the bytes have.
pub fn image(label: Option<&str>, base64: &str) -> Result<String, String> {
    require!(base64.len() <= 5 << 20, "image exceeds 5 MB maximum");
    let bytes = BASE64_STANDARD.decode(base64).map_err(|_| "image is not base64")?;
    require!(
        bytes.starts_with(b"\x89PNG") && label.is_none_or(|label| label == "image/png"),
        "image does not match its type"
    );
    Ok("image/png".into())
}

/// Gives the bytes of a PDF that comes as a data URL.
pub fn pdf(url: &str) -> Result<Vec<u8>, String> {
    let base64 = url.strip_prefix("data:application/pdf;base64,").ok_or("the file is not a PDF's data URL")?;
    Ok(BASE64_STANDARD.decode(base64).map_err(|_| "the file is not base64")?)
}

pub fn tools(tools: &[(String, String, Value)]) -> Checked {
    require!(tools.len() <= 128, "There are more than 128 tools.");
    let mut names = HashSet::new();
    for (index, (name, _, root)) in tools.iter().enumerate() {
        let starts_well = name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_');
        require!(
            is_word(name, 64, "_-") && starts_well && names.insert(name),
            "tools.{index}.name: {name} is bad or taken"
        );
        require!(root["type"] == "object" && root["properties"].is_object(), "tools.{index}: the root is no object");
        let combinator = ["anyOf", "oneOf", "allOf", "enum", "not"].into_iter().find(|key| root.get(key).is_some());
        require!(combinator.is_none(), "tools.{index}: {combinator:?} at the top level");
        schema(root, 0).map_err(|why| format!("tools.{index} ({name}): {why}"))?;
    }
    Ok(())
}

/// Valid under draft 2020-12, and complete.
fn schema(node: &Value, depth: usize) -> Checked {
    require!(depth <= 32, "the schema is too deep");
    let fields = node.as_object().ok_or(format!("{node} is no schema"))?;
    let is_unique = |all: &[Value]| all.iter().collect::<HashSet<_>>().len() == all.len();
    let types =
        node.get("type").map_or(&[][..], |kind| kind.as_array().map_or(std::slice::from_ref(kind), Vec::as_slice));
    let known = ["object", "array", "string", "number", "integer", "boolean", "null"];
    require!(types.iter().all(|kind| known.iter().any(|name| kind == name)) && is_unique(types), "bad type {types:?}");
    require!(!types.contains(&"array".into()) || node["items"].is_object(), "array schema missing items");
    require!(!types.contains(&"object".into()) || node["properties"].is_object(), "object schema missing properties");
    for (key, value) in fields {
        let is_valid = match key.as_str() {
            "$ref" | "$schema" | "$defs" | "definitions" => false,
            "description" | "format" | "title" => value.is_string(),
            "enum" | "anyOf" | "oneOf" | "allOf" => !list(value).is_empty(),
            "minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum" => value.is_number(),
            "minLength" | "maxLength" | "minItems" | "maxItems" => value.is_u64(),
            "required" => {
                let is_defined =
                    |name: &Value| name.as_str().is_some_and(|name| node["properties"].get(name).is_some());
                value.is_array() && is_unique(list(value)) && list(value).iter().all(is_defined)
            }
            "properties" => value.as_object().is_some_and(|all| all.keys().all(|name| is_word(name, 64, "_.-"))),
            _ => true,
        };
        require!(is_valid, "bad {key}: {value}");
        let children: Vec<&Value> = match key.as_str() {
            "properties" => value.as_object().unwrap().values().collect(),
            "anyOf" | "oneOf" | "allOf" => list(value).iter().collect(),
            "items" | "additionalProperties" if !value.is_boolean() => vec![value],
            _ => Vec::new(),
        };
        children.into_iter().try_for_each(|child| schema(child, depth + 1))?;
    }
    Ok(())
}
