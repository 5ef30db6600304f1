//! Summarises a call's arguments on one line, for a row in the terminal or the window.

use std::path::Path;

use indexmap::IndexMap;
use serde_json::value::RawValue;
use wicket_base::text::excerpt;

/// This is more than a row can show. The call's record has the rest.
const MAX_BYTES: usize = 400;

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
        let inside = project.and_then(|project| Path::new(text).strip_prefix(project).ok()?.to_str());
        format!("{}: {}", squeeze(name), squeeze(if inside == Some("") { "." } else { inside.unwrap_or(text) }))
    });
    excerpt(&pairs.collect::<Vec<_>>().join(", "), MAX_BYTES).into_owned()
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
    fn long_and_broken_arguments_are_cut() {
        assert_eq!(summarize_arguments(&format!(r#"{{"a":"{}"}}"#, "x".repeat(9000))).len(), MAX_BYTES + "…".len());
        assert_eq!(summarize_arguments("{\"a\":\n1"), "{\"a\": 1");
    }
}
