//! Reads a query that is given apart from its URL, for the server to join to it.

use serde_json::Value;
use url::form_urlencoded::Serializer;

use super::roles::Role;
use super::values::is_url;
use crate::names::{has_any, words};
use crate::signature::Signature;

const PARAMETERS: [&str; 8] =
    ["params", "param", "parameters", "qs", "querystring", "queryparams", "searchparams", "urlparams"];
const SEARCHES: [&str; 4] = ["query", "queries", "search", "q"];

pub(super) struct Query {
    /// The query as a URL would spell it, in which form it is compared with those that the session knows.
    pub text: String,
    /// Whether it is plain text under a name such as `query`, which a search or a database takes too.
    pub may_be_search: bool,
}

/// Returns the query that an argument of this name holds, if it holds one.
pub(super) fn read(name: &str, role: Role, value: &Value, signature: &Signature) -> Option<Query> {
    let words = words(name);
    let is_parameters = has_any(&words, &PARAMETERS);
    // An argument such as `search_depth` is only an option of the tool.
    let is_search = words.last().is_some_and(|last| SEARCHES.contains(&last.as_str()))
        || has_any(&words, &["query"])
        || signature.describes_first(name, &["query", "querystring"]);
    let (text, may_be_search) = match value {
        _ if !is_parameters && !is_search => (in_path(&words, role, value)?, false),
        Value::String(text) => match wicket_base::json::decode::<Value>(text) {
            Some(inner @ (Value::Object(_) | Value::Array(_))) => (spell(&inner), false),
            _ => (text.trim().trim_start_matches('?').to_owned(), !is_parameters && !is_pairs(text)),
        },
        Value::Number(_) => (value.to_string(), !is_parameters),
        _ => (spell(value), false),
    };
    (!text.is_empty()).then_some(Query { text, may_be_search })
}

fn is_pairs(text: &str) -> bool {
    text.contains('=') && !text.trim().contains(char::is_whitespace)
}

/// Returns the query in a path that is given apart from its host, such as `/search?q=a`.
fn in_path(words: &[String], role: Role, value: &Value) -> Option<String> {
    let text = value.as_str().filter(|text| role == Role::Unknown && !is_url(text))?;
    let is_path = text.starts_with(['/', '?']) || has_any(words, &["path", "pathname", "route", "resource"]);
    Some(text.split_once('?').filter(|_| is_path)?.1.to_owned())
}

/// Spells a map, or a list of pairs or of names with values. Any other list is given as JSON, which no URL has held.
fn spell(value: &Value) -> String {
    let plain = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let pair = |item: &Value| match item {
        Value::Array(halves) if halves.len() == 2 => Some((plain(&halves[0]), plain(&halves[1]))),
        Value::Object(halves) if halves.len() == 2 => {
            Some((plain(halves.get("name").or_else(|| halves.get("key"))?), plain(halves.get("value")?)))
        }
        _ => None,
    };
    let pairs: Option<Vec<_>> = match value {
        Value::Object(fields) => Some(fields.iter().map(|(name, value)| (name.clone(), plain(value))).collect()),
        Value::Array(items) => items.iter().map(pair).collect(),
        _ => Some(Vec::new()),
    };
    pairs.map_or_else(|| value.to_string(), |pairs| Serializer::new(String::new()).extend_pairs(pairs).finish())
}
