//! Reads a file of checks, and names the line of any mistake in it.

use std::collections::HashSet;
use std::path::Path;

use jsonc_parser::ast::{Object, Value};
use jsonc_parser::common::Ranged;
use jsonc_parser::{CollectOptions, parse_to_ast};
use regex::Regex;
use wicket_base::text::excerpt;
use wicket_base::{Error, Result, json};

use super::{Check, CheckFile, Expectation};
use crate::{JSONC, decode};

/// A mistake, and the offset in the text at which it stands.
type Mistake = (usize, String);

pub fn parse(path: &Path, bytes: &[u8]) -> Result<CheckFile> {
    let refuse = |line: usize, problem: &str| {
        Error::invalid(format!("{}, line {line}: {problem}", path.display())).hint("Correct the file and save it.")
    };
    let text = decode(bytes).map_err(|line| refuse(line, "The text is not UTF-8."))?;
    if crate::too_many_lines_or_values(&text) {
        return Err(refuse(1, &format!("The file has {} or lines.", json::TOO_MANY_VALUES)));
    }
    let line_ends: Vec<usize> = text.match_indices('\n').map(|(at, _)| at).collect();
    let line_of = |offset: usize| line_ends.partition_point(|end| *end < offset) + 1;
    read_file(&text, line_of).map_err(|(offset, problem)| refuse(line_of(offset), &problem))
}

fn read_file(text: &str, line_of: impl Fn(usize) -> usize) -> Result<CheckFile, Mistake> {
    let parsed = parse_to_ast(text, &CollectOptions::default(), &JSONC)
        .map_err(|cause| (cause.range().start, format!("{}.", cause.kind())))?;
    let top = parsed.value.ok_or((0, "The file is empty.".to_owned()))?;
    let top = fields(&top, "The file", &["server", "checks"])?;
    let server = string(required(top, "server")?, "server")?;
    let list = required(top, "checks")?;
    let list = list.as_array().ok_or((list.start(), "\"checks\" must be a list.".to_owned()))?;
    let mut names = HashSet::new();
    let mut checks = Vec::new();
    for value in &list.elements {
        let check = read_check(value, line_of(value.start()))?;
        if !names.insert(check.name.clone()) {
            return Err((value.start(), format!("Another check is named {:?} already.", excerpt(&check.name, 80))));
        }
        checks.push(check);
    }
    Ok(CheckFile { server, checks })
}

fn read_check(value: &Value, line: usize) -> Result<Check, Mistake> {
    let check = fields(value, "A check", &["name", "tool", "arguments", "expect"])?;
    let name = string(required(check, "name")?, "name")?;
    if name.trim().is_empty() {
        return Err((value.start(), "A check's name must not be empty.".to_owned()));
    }
    let arguments = match optional(check, "arguments") {
        Some(value) => json::Object::parse(&json_text(value), "The arguments")
            .map_err(|error| (value.start(), error.message))?
            .raw
            .to_string(),
        None => "{}".to_owned(),
    };
    let expect = optional(check, "expect").map(read_expectation).transpose()?.unwrap_or_default();
    Ok(Check { name, tool: string(required(check, "tool")?, "tool")?, arguments, expect, line })
}

fn read_expectation(value: &Value) -> Result<Expectation, Mistake> {
    let expect = fields(value, "\"expect\"", &["isError", "text", "contains", "matches", "data"])?;
    let is_error = match optional(expect, "isError") {
        Some(Value::BooleanLit(flag)) => flag.value,
        Some(other) => return Err((other.start(), "\"isError\" must be true or false.".to_owned())),
        None => false,
    };
    let contains = match optional(expect, "contains") {
        Some(Value::Array(list)) if !list.elements.is_empty() => {
            list.elements.iter().map(passage).collect::<Result<_, _>>()?
        }
        Some(one) => vec![passage(one)?],
        None => Vec::new(),
    };
    Ok(Expectation {
        is_error,
        text: optional(expect, "text").map(|text| string(text, "text")).transpose()?,
        contains,
        matches: optional(expect, "matches").map(pattern).transpose()?,
        data: optional(expect, "data").map(data).transpose()?,
    })
}

fn passage(value: &Value) -> Result<String, Mistake> {
    Some(string(value, "contains")?)
        .filter(|text| !text.is_empty())
        .ok_or((value.start(), "\"contains\" must not be empty, since every result would pass.".to_owned()))
}

fn pattern(value: &Value) -> Result<String, Mistake> {
    let source = string(value, "matches")?;
    Regex::new(&source)
        .map_err(|cause| (value.start(), format!("\"matches\" is not a regular expression. {cause}")))?;
    Ok(source)
}

fn data(value: &Value) -> Result<String, Mistake> {
    let text = json_text(value);
    json::decode::<serde_json::Value>(&text).ok_or((value.start(), "\"data\" is too large or too deep.".to_owned()))?;
    Ok(text)
}

/// Refuses an unknown or repeated key, since a misspelled expectation would otherwise always pass.
fn fields<'a>(value: &'a Value<'a>, what: &str, known: &[&str]) -> Result<&'a Object<'a>, Mistake> {
    let object = value.as_object().ok_or((value.start(), format!("{what} must be an object.")))?;
    let mut seen = HashSet::new();
    for property in &object.properties {
        let key = property.name.as_str();
        if !known.contains(&key) {
            let problem = format!("{what} cannot have {:?}. It takes {}.", excerpt(key, 80), known.join(", "));
            return Err((property.start(), problem));
        } else if !seen.insert(key) {
            return Err((property.start(), format!("{what} names {key:?} twice.")));
        }
    }
    Ok(object)
}

fn optional<'a>(object: &'a Object<'a>, key: &str) -> Option<&'a Value<'a>> {
    object.get(key).map(|property| &property.value)
}

fn required<'a>(object: &'a Object<'a>, key: &str) -> Result<&'a Value<'a>, Mistake> {
    optional(object, key).ok_or((object.start(), format!("{key:?} is missing.")))
}

fn string(value: &Value, key: &str) -> Result<String, Mistake> {
    let text = value.as_string_lit().ok_or((value.start(), format!("{key:?} must be a string.")))?;
    Ok(text.value.to_string())
}

/// Writes a value without its comments, and with its numbers as they were written.
fn json_text(value: &Value) -> String {
    match value {
        Value::StringLit(text) => json::text(&text.value),
        Value::NumberLit(number) => number.value.to_owned(),
        Value::BooleanLit(flag) => flag.value.to_string(),
        Value::NullKeyword(_) => "null".to_owned(),
        Value::Array(list) => format!("[{}]", list.elements.iter().map(json_text).collect::<Vec<_>>().join(",")),
        Value::Object(object) => {
            let members = object.properties.iter();
            let members = members.map(|it| format!("{}:{}", json::text(it.name.as_str()), json_text(&it.value)));
            format!("{{{}}}", members.collect::<Vec<_>>().join(","))
        }
    }
}
