//! Adds a check to a file of checks, keeping the file's comments and layout.

use std::path::Path;

use jsonc_parser::ast::Value;
use jsonc_parser::cst::{CstInputValue, CstRootNode};
use jsonc_parser::{CollectOptions, parse_to_ast};
use wicket_base::{Error, Result, json};

use super::{Check, parse};
use crate::{JSONC, decode};

/// Returns the file's new text. `bytes` is empty for a file that does not exist yet.
pub fn append(path: &Path, bytes: &[u8], server: &str, check: &Check) -> Result<String> {
    let blank = format!("{{\n  \"server\": {},\n  \"checks\": []\n}}\n", json::text(server));
    let bytes = if bytes.trim_ascii().is_empty() { blank.as_bytes() } else { bytes };
    if parse(path, bytes)?.checks.iter().any(|saved| saved.name == check.name) {
        return Err(
            Error::invalid(format!("There is a check named {:?} already.", check.name)).hint("Choose another name.")
        );
    }
    let text = decode(bytes).unwrap_or_default();
    let root = CstRootNode::parse(&text, &JSONC).map_err(|cause| Error::invalid(format!("{cause}.")))?;
    let checks = root.object_value_or_set().array_value_or_set("checks");
    checks.ensure_multiline();
    checks.append(check_input(check)?);
    let text = root.to_string();
    // The reader is the one judge of what a check may be, and nothing is saved that it would refuse.
    parse(path, text.as_bytes()).map_err(|error| error.hint("The check was not saved. Change it and save again."))?;
    Ok(text)
}

fn check_input(Check { name, tool, arguments, expect, .. }: &Check) -> Result<CstInputValue> {
    let string = |text: &String| CstInputValue::String(text.clone());
    let contains = match &expect.contains[..] {
        [] => None,
        [one] => Some(string(one)),
        several => Some(CstInputValue::Array(several.iter().map(string).collect())),
    };
    let expect = object([
        ("isError", expect.is_error.then_some(CstInputValue::Bool(true))),
        ("text", expect.text.as_ref().map(string)),
        ("contains", contains),
        ("matches", expect.matches.as_ref().map(string)),
        ("data", expect.data.as_deref().map(|data| json_input(data, "The expected data")).transpose()?),
    ]);
    Ok(object([
        ("name", Some(string(name))),
        ("tool", Some(string(tool))),
        ("arguments", Some(json_input(arguments, "The arguments")?)),
        ("expect", Some(expect)),
    ]))
}

fn object<const N: usize>(members: [(&str, Option<CstInputValue>); N]) -> CstInputValue {
    CstInputValue::Object(members.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?))).collect())
}

fn json_input(text: &str, what: &str) -> Result<CstInputValue> {
    let parsed = parse_to_ast(text, &CollectOptions::default(), &JSONC)
        .map_err(|cause| Error::invalid(format!("{what} must be JSON: {cause}.")))?;
    parsed.value.map(input).ok_or_else(|| Error::invalid(format!("{what} must not be empty.")))
}

/// Goes by the syntax tree and not by a decoded value, so that numbers keep every digit.
fn input(value: Value) -> CstInputValue {
    match value {
        Value::StringLit(text) => CstInputValue::String(text.value.into_owned()),
        Value::NumberLit(number) => CstInputValue::Number(number.value.to_owned()),
        Value::BooleanLit(flag) => CstInputValue::Bool(flag.value),
        Value::NullKeyword(_) => CstInputValue::Null,
        Value::Array(list) => CstInputValue::Array(list.elements.into_iter().map(input).collect()),
        Value::Object(object) => CstInputValue::Object(
            object.properties.into_iter().map(|member| (member.name.into_string(), input(member.value))).collect(),
        ),
    }
}
