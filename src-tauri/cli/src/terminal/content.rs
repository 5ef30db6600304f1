//! Renders results, resources and prompts as text. Binary content is summarised.

use std::io::IsTerminal;

use console::Term;
use indicatif::HumanBytes;
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;
use wicket_base::json::pretty;
use wicket_base::text::visible_prose;
use wicket_core::api::{Reading, ResultReading, read_result};

use super::one_line;
use super::records::{Extent, record_tables};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ToolResult<'a> {
    #[serde(borrow, default)]
    content: Vec<&'a RawValue>,
    #[serde(borrow)]
    structured_content: Option<&'a RawValue>,
}

/// Escapes hidden characters if stdout is a terminal. A pipe or a file gets the server's text unchanged.
fn for_stdout(text: String) -> String {
    if std::io::stdout().is_terminal() {
        with_final_newline(visible_prose(&text.replace("\r\n", "\n")).into_owned())
    } else {
        text
    }
}

fn with_final_newline(text: String) -> String {
    if text.is_empty() || text.ends_with('\n') { text } else { text + "\n" }
}

pub fn tool_result(json: &str) -> String {
    let is_terminal = std::io::stdout().is_terminal();
    is_terminal.then(|| as_tables(json)).flatten().unwrap_or_else(|| for_stdout(render(json, is_terminal)))
}

/// Returns a result as tables, if it holds nothing else and they fit the terminal.
fn as_tables(json: &str) -> Option<String> {
    let ResultReading { reading: Reading::Records(records), is_whole: true } = read_result(json)? else { return None };
    record_tables(&records, usize::from(Term::stdout().size().1), Extent::Whole)
}

/// Returns the first rows of a result's tables, if it has any and they fit the terminal.
pub fn glimpse(result: ResultReading) -> Option<String> {
    let Reading::Records(records) = result.reading else { return None };
    record_tables(&records, usize::from(Term::stdout().size().1), Extent::Glimpse)
}

/// Renders a resource. A single text part is printed unchanged, and several parts each get a heading.
pub fn resource(json: &str) -> String {
    let result: Value = serde_json::from_str(json).unwrap_or_default();
    for_stdout(match result["contents"].as_array().map(Vec::as_slice) {
        Some([only]) if let Some(text) = only["text"].as_str() => text.to_owned(),
        Some(parts) => parts.iter().map(|part| with_final_newline(resource_part(part))).collect(),
        None => pretty(json) + "\n",
    })
}

pub fn prompt(json: &str) -> String {
    let result: Value = serde_json::from_str(json).unwrap_or_default();
    let Some(messages) = result["messages"].as_array() else { return for_stdout(pretty(json) + "\n") };
    let message = |message: &Value| {
        let block = &message["content"];
        let text = block["text"].as_str().filter(|_| block["type"] == "text");
        let role = one_line(message["role"].as_str().unwrap_or("no role"));
        format!("[{role}]\n{}", with_final_newline(text.map_or_else(|| other_block(block), str::to_owned)))
    };
    for_stdout(messages.iter().map(message).collect::<Vec<_>>().join("\n"))
}

fn render(json: &str, indent_json: bool) -> String {
    let Ok(result) = serde_json::from_str::<ToolResult>(json) else { return pretty(json) + "\n" };
    let structured = result.structured_content.map(RawValue::get);
    let mut parts = Vec::new();
    let mut has_text = false;
    for raw in result.content {
        let block: Value = serde_json::from_str(raw.get()).unwrap_or_default();
        let part = match block["text"].as_str().filter(|_| block["type"] == "text") {
            Some(text) => {
                has_text = true;
                let is_json_copy = || structured.is_some() && serde_json::from_str::<&RawValue>(text).is_ok();
                if indent_json && is_json_copy() { pretty(text) } else { text.to_owned() }
            }
            None => other_block(&block),
        };
        parts.push(part);
    }
    parts.extend(structured.filter(|_| !has_text).map(pretty));
    parts.into_iter().map(|part| if part.ends_with('\n') { part } else { part + "\n" }).collect()
}

pub fn other_block(block: &Value) -> String {
    match block["type"].as_str() {
        Some(kind @ ("image" | "audio")) => summary(kind, &[field(block, "mimeType"), size(&block["data"])]),
        Some("resource_link") => summary("link", &[field(block, "name"), field(block, "uri")]),
        Some("resource") => resource_part(&block["resource"]),
        _ => summary("unknown content", &[field(block, "type"), Some("--json shows it".into())]),
    }
}

fn resource_part(part: &Value) -> String {
    let heading = summary("resource", &[field(part, "uri"), field(part, "mimeType"), size(&part["blob"])]);
    part["text"].as_str().map_or_else(|| heading.clone(), |text| format!("{heading}\n{text}"))
}

fn field(value: &Value, name: &str) -> Option<String> {
    value[name].as_str().map(one_line)
}

fn summary(kind: &str, facts: &[Option<String>]) -> String {
    format!("[{kind}: {}]", facts.iter().flatten().cloned().collect::<Vec<_>>().join(", "))
}

fn size(base64: &Value) -> Option<String> {
    let bytes = base64.as_str()?.trim_end_matches('=').len() * 3 / 4;
    Some(HumanBytes(bytes as u64).to_string())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::render;

    #[test]
    fn binary_content_is_summarised_and_text_is_kept() {
        let result = json!({ "content": [
            { "type": "text", "text": "Here it is:" },
            { "type": "image", "mimeType": "image/png", "data": "AAAAAAA=" },
            { "type": "resource", "resource": { "uri": "file:///a.zip", "blob": "AAAA" } },
            { "type": "resource", "resource": { "uri": "file:///a.txt", "text": "inside\n" } },
            { "type": "resource_link", "name": "b", "uri": "file:///b" },
            { "type": "hologram", "data": "AAAA" },
        ]});
        let expected = "Here it is:\n[image: image/png, 5 B]\n[resource: file:///a.zip, 3 B]\n\
            [resource: file:///a.txt]\ninside\n[link: b, file:///b]\n[unknown content: hologram, --json shows it]\n";
        assert_eq!(render(&result.to_string(), false), expected);
    }

    #[test]
    fn structured_content_is_shown_with_exact_numbers_when_there_is_no_text() {
        let shown = render(r#"{"content":[],"structuredContent":{"n":123456789012345678901234567890}}"#, false);
        assert_eq!(shown, "{\n  \"n\": 123456789012345678901234567890\n}\n");
    }
}
