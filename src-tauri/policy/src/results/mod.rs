//! Finds the form in which a tool's result reads best: tables, a difference or Markdown.

pub mod layout;
mod markdown;
mod patch;
mod python;
mod table;
#[cfg(test)]
mod tests;

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use ts_rs::TS;
use wicket_base::json;

pub use self::table::{Records, Table, TableColumn};
use crate::diff::Difference;

/// Longer text is not read as a patch, since each of its lines would cross to the page as an object.
const MAX_PATCH: usize = 4 << 20;
/// Markdown is laid out all at once, so longer text stays plain.
const MAX_MARKDOWN: usize = 300_000;

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Reading {
    Records(Records),
    /// `file` is the name of the patch's file if it has only one, and otherwise empty.
    Patch {
        file: String,
        difference: Difference,
    },
    Markdown {
        text: String,
    },
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ResultReading {
    pub reading: Reading,
    /// Whether the reading stands for all of the result. It does not if there is also an image or other text.
    pub is_whole: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ToolResult<'a> {
    #[serde(borrow, default)]
    content: Vec<Block<'a>>,
    #[serde(borrow)]
    structured_content: Option<&'a RawValue>,
    is_error: Option<bool>,
}

#[derive(Deserialize)]
struct Block<'a> {
    #[serde(borrow)]
    text: Option<Cow<'a, str>>,
}

/// Reads a `CallToolResult`. Returns `None` for an error, and for a result that reads best as it is.
pub fn read_result(result: &str) -> Option<ResultReading> {
    let result: ToolResult = serde_json::from_str(result).ok()?;
    if result.is_error == Some(true) {
        return None;
    }
    let texts: Vec<&str> = result.content.iter().filter_map(|block| block.text.as_deref()).collect();
    let is_all_text = texts.len() == result.content.len();
    let structured = result.structured_content.map(RawValue::get);
    // A server that sends a list may send each of its records as a block.
    let joined = if let [only] = texts[..] { Cow::Borrowed(only) } else { Cow::Owned(texts.join("\n")) };
    if let Some(records) = structured.and_then(table::from_json) {
        let is_copy = joined.is_empty() || joined.trim_start().starts_with(['[', '{']);
        return Some(ResultReading { reading: Reading::Records(records), is_whole: is_all_text && is_copy });
    }
    // Many servers only wrap their text in the structured content.
    let adds_nothing = structured.is_none_or(|structured| json::count_values(structured, None) <= 1);
    let whole = read_text(&joined).map(|reading| ResultReading { reading, is_whole: is_all_text && adds_nothing });
    whole.or_else(|| {
        let records = texts.iter().filter(|_| texts.len() > 1).find_map(|text| table::from_text(text))?;
        Some(ResultReading { reading: Reading::Records(records), is_whole: false })
    })
}

fn read_text(text: &str) -> Option<Reading> {
    let as_patch = || (text.len() <= MAX_PATCH).then(|| patch::read(text)).flatten();
    let as_markdown =
        || (text.len() <= MAX_MARKDOWN && markdown::is_markdown(text)).then(|| Reading::Markdown { text: text.into() });
    table::from_text(text).map(Reading::Records).or_else(as_patch).or_else(as_markdown)
}
