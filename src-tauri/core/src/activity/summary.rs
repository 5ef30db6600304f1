//! Summarises a call's arguments on one line, for a row in the terminal or the window.

use std::path::Path;

use indexmap::IndexMap;
use serde_json::Value;
use serde_json::value::RawValue;
use wicket_base::json;
use wicket_base::text::excerpt;
use wicket_policy::paths::named_paths;

/// This is more than a row can show. The call's record has the rest.
const MAX_BYTES: usize = 400;
const MAX_SUBJECT_BYTES: usize = 16 << 10;

/// Returns the arguments as `path: notes, depth: 2`, with numbers as they were written. Text that is not a JSON object
/// is summarised as it is. A front end must still escape the result.
pub fn summarize_arguments(arguments: &str) -> String {
    summarize_in(None, arguments)
}

/// Summarises the arguments of a call in a project, and gives a path inside that project from there.
pub(crate) fn summarize_in(project: Option<&Path>, arguments: &str) -> String {
    let Ok(members) = serde_json::from_str::<IndexMap<String, &RawValue>>(arguments) else {
        return excerpt(&squeeze(arguments), MAX_BYTES).into_owned();
    };
    let pairs = members.iter().take(MAX_BYTES).map(|(name, value)| {
        let text = serde_json::from_str::<String>(value.get());
        let text = text.as_deref().unwrap_or(value.get());
        format!("{}: {}", squeeze(name), squeeze(from_project(project, text)))
    });
    excerpt(&pairs.collect::<Vec<_>>().join(", "), MAX_BYTES).into_owned()
}

/// Says only what a call is about, for a row that names its tool: its address, recipient, files, statement or words.
/// A call with none of those is summarised whole.
pub(crate) fn subject_in(project: Option<&Path>, arguments: &str) -> String {
    let members = serde_json::from_str::<IndexMap<String, &RawValue>>(arguments).unwrap_or_default();
    // A file's content may be megabytes long, and is never the subject.
    let short = members.into_iter().filter(|(_, value)| value.get().len() <= MAX_SUBJECT_BYTES).take(MAX_BYTES);
    let values: Value = short.filter_map(|(name, value)| Some((name, json::decode::<Value>(value.get())?))).collect();
    let first = |names: &[&str]| {
        names.iter().find_map(|name| match &values[*name] {
            Value::Array(items) => Some(items.iter().map(Value::as_str).collect::<Option<Vec<_>>>()?.join(", ")),
            value => value.as_str().map(str::to_owned),
        })
    };
    let address = first(&["url"]).map(|url| url.strip_prefix("https://").unwrap_or(&url).to_owned());
    let named = address.or_else(|| first(&["to", "channel", "sql", "query", "command"]));
    let quoted = first(&["pattern", "message", "subject", "title"]).map(|words| format!("“{words}”"));
    let parts: Vec<String> = [named, files(project, &values), quoted].into_iter().flatten().collect();
    if parts.iter().all(String::is_empty) {
        return summarize_in(project, arguments);
    }
    // The project itself, as in Git's `repo_path`, goes without saying beside anything else.
    let telling: Vec<&str> = parts.iter().map(String::as_str).filter(|part| *part != "." || parts.len() == 1).collect();
    excerpt(&squeeze(&telling.join(" · ")), MAX_BYTES).into_owned()
}

/// Lists the files that a call names, without the folder that it gives as their start.
fn files(project: Option<&Path>, arguments: &Value) -> Option<String> {
    let paths = named_paths(arguments);
    let base = paths.iter().find_map(|path| path.base);
    let shown = |text: &str| from_project(project, text).to_owned();
    if let (Some(source), Some(destination)) = (arguments["source"].as_str(), arguments["destination"].as_str()) {
        return Some(format!("{} → {}", shown(source), shown(destination)));
    }
    let names: Vec<String> = paths.iter().filter(|path| Some(path.text) != base).map(|path| shown(path.text)).collect();
    (!names.is_empty()).then(|| names.join(", "))
}

fn from_project<'a>(project: Option<&Path>, text: &'a str) -> &'a str {
    match project.and_then(|project| Path::new(text).strip_prefix(project).ok()?.to_str()) {
        Some("") => ".",
        inside => inside.unwrap_or(text),
    }
}

/// Collapses white space in as much of the text as a summary can hold.
fn squeeze(text: &str) -> String {
    let words = text.split_whitespace().take(MAX_BYTES).map(|word| excerpt(word, MAX_BYTES));
    words.collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_summary_is_one_line_with_numbers_as_written() {
        assert_eq!(summarize_arguments(r#"{"note":"a\nb","id":9007199254740993}"#), "note: a b, id: 9007199254740993");
    }

    #[test]
    fn a_subject_is_what_the_call_is_about() {
        for (arguments, expected) in [
            (r#"{"path":"/shop/cart.js","edits":[{"oldText":"a","newText":"b"}]}"#, "cart.js"),
            (r#"{"content":"/shop/text","path":"/notes/plan.md"}"#, "/notes/plan.md"),
            (r#"{"destination":"/shop/b","source":"/shop/a"}"#, "a → b"),
            (r#"{"repo_path":"/shop","files":["a","b"]}"#, "a, b"),
            (r#"{"repo_path":"/shop","message":"Count\nquantities"}"#, "“Count quantities”"),
            (r#"{"repo_path":"/shop"}"#, "."),
            (r#"{"query":"select 1"}"#, "select 1"),
            (r#"{"url":"https://docs.test/rates","raw":true}"#, "docs.test/rates"),
            (r#"{"to":["a@b.test"],"subject":"Rates","body":"Hello"}"#, "a@b.test · “Rates”"),
            (r#"{"id":9007199254740993}"#, "id: 9007199254740993"),
            ("[1]", "[1]"),
        ] {
            assert_eq!(subject_in(Some(Path::new("/shop")), arguments), expected);
        }
    }

    #[test]
    fn long_and_broken_arguments_are_cut() {
        assert_eq!(summarize_arguments(&format!(r#"{{"a":"{}"}}"#, "x".repeat(9000))).len(), MAX_BYTES + "…".len());
        assert_eq!(summarize_arguments("{\"a\":\n1"), "{\"a\": 1");
    }
}
