//! Compares a tool's result with what a check expects of it.

use regex::Regex;
use serde_json::Value;
use wicket_base::json;
use wicket_base::text::excerpt;
use wicket_config::checks::Expectation;
use wicket_policy::diff::diff_lines;

use super::types::CheckProblem;

/// The most characters of a result that a failure quotes, where it has no difference to show.
const QUOTED: usize = 2000;

/// The parts of a result that a check can speak of.
pub(super) struct Actual {
    pub is_error: bool,
    /// The text blocks, with a line break between them.
    pub text: String,
    /// The structured content, or else the text if that is a JSON object or list.
    pub data: Option<Value>,
}

impl Actual {
    /// Returns `None` for a result with too many values to decode.
    pub fn read(result: &str) -> Option<Self> {
        let mut result: Value = json::decode(result)?;
        let blocks = result["content"].as_array().into_iter().flatten();
        let texts = blocks.filter_map(|block| block["text"].as_str().or(block["resource"]["text"].as_str()));
        let text = texts.collect::<Vec<_>>().join("\n");
        let structured = result.get_mut("structuredContent").map(Value::take).filter(|data| !data.is_null());
        let data = structured.or_else(|| json::decode(&text).filter(|it: &Value| it.is_object() || it.is_array()));
        Some(Self { is_error: result["isError"] == true, text, data })
    }
}

pub(super) fn problems(expect: &Expectation, actual: &Actual) -> Vec<CheckProblem> {
    let against_text = |message: &str, expected: &str| problem(message, expected, &excerpt(&actual.text, QUOTED));
    if actual.is_error != expect.is_error {
        let message = if actual.is_error { "The tool answered with an error." } else { "An error was expected." };
        return vec![against_text(message, "")];
    }
    let mut found = Vec::new();
    if let Some(text) = expect.text.as_ref().filter(|text| **text != actual.text) {
        found.push(problem("The text differs.", text, &actual.text));
    }
    for passage in expect.contains.iter().filter(|passage| !actual.text.contains(*passage)) {
        found.push(against_text("The text does not contain what was expected.", passage));
    }
    let is_match = |source: &&String| Regex::new(source).is_ok_and(|pattern| pattern.is_match(&actual.text));
    if let Some(source) = expect.matches.as_ref().filter(|source| !is_match(source)) {
        found.push(against_text("The text does not match the pattern.", source));
    }
    if let Some(expected) = &expect.data {
        let expected: Value = json::decode(expected).unwrap_or_default();
        let shown = |data: &Value| json::pretty(&json::text(data));
        match actual.data.as_ref().map(|data| named_parts(data, &expected)) {
            Some(data) if data == expected => {}
            Some(data) => found.push(problem("The data differs.", &shown(&expected), &shown(&data))),
            None => found.push(against_text("The result has no data.", &shown(&expected))),
        }
    }
    found
}

fn problem(message: &str, expected: &str, actual: &str) -> CheckProblem {
    let lines = |text: &str| text.split('\n').filter(|_| !text.is_empty()).map(str::to_owned).collect::<Vec<_>>();
    CheckProblem { message: message.to_owned(), lines: diff_lines(&lines(expected), &lines(actual)) }
}

/// Returns `actual` with only the members that `expected` names, in its order.
fn named_parts(actual: &Value, expected: &Value) -> Value {
    match (actual, expected) {
        (Value::Object(actual), Value::Object(expected)) => expected
            .iter()
            .filter_map(|(key, value)| Some((key.clone(), named_parts(actual.get(key)?, value))))
            .collect(),
        (Value::Array(actual), Value::Array(expected)) => {
            let part = |(index, item): (usize, &Value)| named_parts(item, expected.get(index).unwrap_or(&Value::Null));
            actual.iter().enumerate().map(part).collect()
        }
        // Python writes 3.0 where JavaScript writes 3.
        (Value::Number(one), Value::Number(other))
            if one.is_f64() != other.is_f64() && one.as_f64() == other.as_f64() =>
        {
            expected.clone()
        }
        _ => actual.clone(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn judged(expect: Expectation, result: Value) -> Vec<String> {
        let actual = Actual::read(&result.to_string()).unwrap();
        problems(&expect, &actual).into_iter().map(|problem| problem.message).collect()
    }

    fn data(expected: Value, actual: Value) -> Vec<String> {
        let expect = Expectation { data: Some(expected.to_string()), ..Expectation::default() };
        judged(expect, json!({"content": [{"type": "text", "text": actual.to_string()}]}))
    }

    #[test]
    fn data_may_have_more_members_but_no_other_items_or_values() {
        assert!(data(json!({"a": [{"b": 3}]}), json!({"id": 7, "a": [{"c": 1, "b": 3.0}]})).is_empty());
        for actual in [json!({"a": [{"b": 4}]}), json!({"a": [{"b": 3}, {"b": 3}]}), json!({"a": []}), json!({})] {
            assert_eq!(data(json!({"a": [{"b": 3}]}), actual), ["The data differs."]);
        }
        assert_eq!(data(json!({"a": null}), json!({})), ["The data differs."]);
        assert_eq!(data(json!([9007199254740993_u64]), json!([9007199254740992_u64])), ["The data differs."]);
        assert_eq!(data(json!({}), json!("words")), ["The result has no data."]);
    }

    #[test]
    fn an_error_passes_only_where_one_is_expected() {
        let error = json!({"content": [], "isError": true});
        let expects_error = Expectation { is_error: true, ..Expectation::default() };
        assert_eq!(judged(Expectation::default(), error.clone()), ["The tool answered with an error."]);
        assert_eq!(judged(expects_error.clone(), json!({"content": []})), ["An error was expected."]);
        assert!(judged(expects_error, error).is_empty());
    }
}
