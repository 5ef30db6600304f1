//! Lays a result out as tabs of rows, so that a front end needs only the rows that are in view.
//!
//! Opening a result splits it into its parts. A tab's tree is built when its rows are first asked for.

mod blocks;
mod content;
mod pieces;
mod rows;
#[cfg(test)]
mod tests;
mod tree;

use std::borrow::Cow;
use std::ops::Range;
use std::sync::{Arc, LazyLock, OnceLock};

use parking_lot::Mutex;
use regex::Regex;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use ts_rs::TS;
use wicket_base::{Error, Result, json};

use self::blocks::{Block, Members, is_json, members};
pub use self::blocks::{BlockHead, BlockKind};
use self::content::Content;
use self::rows::{Layout, Matches};
pub use self::rows::{ResultMatch, ResultRow, ResultRows};
use self::tree::Tree;
use super::{MAX_MARKDOWN, Reading, ResultReading, read_result};

/// A result of up to this many bytes is opened with the first rows of every tab, so that changing tabs takes no time.
const MAX_SMALL: usize = 256 << 10;
/// A longer result is shown at once, and is read as a table only if the person asks for that.
const MAX_READ_UNASKED: usize = 2_000_000;
/// A long result is taken to hold records if a list of them begins within this many bytes.
const RECORDS_WITHIN: usize = 2000;
/// Heights are estimated as if lines wrapped after this many bytes.
const COLUMNS: usize = 80;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
pub enum ResultTab {
    Structured,
    Text,
    /// The texts that are JSON.
    Tree,
    Raw,
}

#[derive(Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct TabOverview {
    pub name: ResultTab,
    /// Whether it has text to copy or save.
    pub has_source: bool,
    /// Its first page. Of a large result, only the leading tab has one here.
    pub first: Option<ResultRows>,
}

/// What a front end needs to draw a result's first frame.
#[derive(Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ResultOverview {
    pub bytes: usize,
    pub is_error: bool,
    /// Whether it has few enough values for a view to be given it decoded.
    pub is_decodable: bool,
    pub tabs: Vec<TabOverview>,
    /// The tab to show first, unless the reading stands for the whole result.
    pub leading: ResultTab,
    /// The tab that has the text from which the reading was made.
    pub plain: ResultTab,
    /// The resource, if the result consists of one that is text.
    pub resource: Option<BlockHead>,
    pub reading: Option<ResultReading>,
    /// Whether it is too long to have been read, and looks as if it would make a table.
    pub may_hold_records: bool,
}

pub struct LaidOut {
    result: String,
    /// The server's own JSON, if the result was made from that.
    raw: Option<String>,
    tabs: Vec<ResultTab>,
    is_error: bool,
    /// Whether the Raw tab's text is known to be valid JSON.
    is_raw_valid: bool,
    /// The span of the result that is its structured content.
    structured: Option<Range<usize>>,
    content: Content,
    /// The spans of the content's text that are a JSON object or array.
    json_texts: Vec<Range<usize>>,
    /// The trees of the tabs, by each tab's number.
    trees: [OnceLock<Tree>; 4],
    last_search: Mutex<Option<(ResultTab, String, Arc<Matches>)>>,
}

impl LaidOut {
    /// Takes a `CallToolResult`, which may be malformed. `raw` is the server's own JSON if the result was made from that.
    pub fn of_result(result: String, raw: Option<String>) -> Self {
        let fields = members(&result);
        let field = |name: &str| fields.as_ref()?.get(name).map(|value| value.get()).filter(|value| *value != "null");
        let content = match &fields {
            Some(_) => Content::new(field("content").map(blocks::read).unwrap_or_default()),
            None => Content::new(vec![Block::unreadable(&result)]),
        };
        let structured = field("structuredContent").map(|part| {
            let start = part.as_ptr().addr() - result.as_ptr().addr();
            start..start + part.len()
        });
        let is_error = field("isError") == Some("true");
        let is_valid = fields.is_some() || is_json(&result);
        let json_texts = content.json_texts();
        let tabs = [
            (ResultTab::Structured, structured.is_some()),
            (ResultTab::Text, structured.is_none() || !content.blocks().is_empty()),
            (ResultTab::Tree, !json_texts.is_empty()),
            (ResultTab::Raw, is_valid),
        ];
        let tabs = tabs.into_iter().filter_map(|(tab, is_present)| is_present.then_some(tab)).collect();
        let is_raw_valid = is_valid && raw.is_none();
        Self { raw, tabs, is_error, is_raw_valid, structured, content, json_texts, ..Self::of_json(result.clone()) }
    }

    /// Takes any text. Its one tab is Raw, which is a tree if the text is JSON, and otherwise shows it as it is.
    pub fn of_json(text: String) -> Self {
        Self {
            result: text,
            raw: None,
            tabs: vec![ResultTab::Raw],
            is_error: false,
            is_raw_valid: false,
            structured: None,
            content: Content::new(Vec::new()),
            json_texts: Vec::new(),
            trees: Default::default(),
            last_search: Mutex::default(),
        }
    }

    /// With `is_read`, it also looks for tables, a difference or Markdown in the result's text.
    pub fn overview(&self, is_read: bool) -> ResultOverview {
        let bytes = self.result.len();
        let leading = if self.leads_with_structured() { ResultTab::Structured } else { self.plain() };
        let tab = |&name| TabOverview {
            name,
            has_source: name != ResultTab::Text || !self.content.source().is_empty(),
            first: (bytes <= MAX_SMALL || name == leading).then(|| self.first_page(name)),
        };
        let is_short = bytes <= MAX_READ_UNASKED;
        let reading = (is_read && is_short).then(|| read_result(&self.result)).flatten();
        ResultOverview {
            bytes,
            is_error: self.is_error,
            is_decodable: !json::too_many_values(&self.result),
            tabs: self.tabs.iter().map(tab).collect(),
            leading,
            plain: self.plain(),
            resource: self.content.only_resource().cloned(),
            reading: reading.or_else(|| self.markdown_resource()),
            may_hold_records: is_read && !is_short && starts_with_records(&self.result),
        }
    }

    /// Returns one page of a tab's rows, with the matches of `phrase` marked.
    pub fn rows(&self, tab: ResultTab, page: usize, phrase: &str) -> Result<ResultRows> {
        Ok(rows::page(self.layout(tab), page, &*self.matches(tab, phrase)?))
    }

    /// Counts the matches of `phrase` in a tab, in either case, and says in which row the one at `position` is.
    pub fn find(&self, tab: ResultTab, phrase: &str, position: usize) -> Result<ResultMatch> {
        Ok(self.matches(tab, phrase)?.locate(self.layout(tab), position))
    }

    /// Returns what Copy and Save give for a tab, which is the server's own text and not the formatted one.
    pub fn source(&self, tab: ResultTab) -> Cow<'_, str> {
        let json_text = |span: &Range<usize>| &self.content.text()[span.clone()];
        match (tab, &self.json_texts[..]) {
            (ResultTab::Structured, _) => self.structured().unwrap_or_default().into(),
            (ResultTab::Text, _) => self.content.source().into(),
            (ResultTab::Tree, [only]) => json_text(only).into(),
            (ResultTab::Tree, all) => format!("[{}]", all.iter().map(json_text).collect::<Vec<_>>().join(",")).into(),
            (ResultTab::Raw, _) => self.raw.as_deref().unwrap_or(&self.result).into(),
        }
    }

    /// Returns the contents of the image, audio or resource that is the result's block with this number.
    pub fn block(&self, number: usize) -> Result<&[u8]> {
        self.content.bytes_of(number).ok_or_else(|| Error::invalid(format!("The result has no block {number}.")))
    }

    fn structured(&self) -> Option<&str> {
        self.structured.clone().map(|span| &self.result[span])
    }

    fn plain(&self) -> ResultTab {
        if self.tabs.contains(&ResultTab::Text) { ResultTab::Text } else { self.tabs[0] }
    }

    /// Whether to show the structured content before the blocks. Many servers only wrap their one text in it.
    fn leads_with_structured(&self) -> bool {
        let Some(structured) = self.structured() else { return false };
        let blocks = self.content.blocks();
        if blocks.is_empty() || self.is_error || blocks.iter().any(|block| block.head.kind != BlockKind::Text) {
            return false;
        }
        let first = &self.content.text()[blocks[0].body.clone()];
        let is_first = |value: &&RawValue| serde_json::from_str::<String>(value.get()).is_ok_and(|text| text == first);
        let is_wrapper = |fields: Members| fields.len() == 1 && fields.values().all(is_first);
        json::too_many_to_decode(structured) || !members(structured).is_some_and(is_wrapper)
    }

    fn markdown_resource(&self) -> Option<ResultReading> {
        let essence = self.content.only_resource()?.mime_type.as_deref()?.split(';').next()?.trim();
        let text = self.content.source();
        (essence.eq_ignore_ascii_case("text/markdown") && text.len() <= MAX_MARKDOWN)
            .then(|| ResultReading { reading: Reading::Markdown { text: text.into() }, is_whole: false })
    }

    fn layout(&self, tab: ResultTab) -> &dyn Layout {
        match tab {
            ResultTab::Text => &self.content,
            _ => self.trees[tab as usize].get_or_init(|| self.tree(tab, usize::MAX)),
        }
    }

    fn tree(&self, tab: ResultTab, most_rows: usize) -> Tree {
        let source = self.source(tab);
        let is_valid = tab != ResultTab::Raw || self.is_raw_valid || is_json(&source);
        if is_valid { Tree::of_json(&source, most_rows) } else { Tree::of_text(&source) }
    }

    /// Returns a tab's first page. Of a large tree it lays out no more than that, so its count is not yet the whole.
    fn first_page(&self, tab: ResultTab) -> ResultRows {
        let no_matches = Matches::default();
        match tab == ResultTab::Text || self.result.len() <= MAX_SMALL {
            true => rows::page(self.layout(tab), 0, &no_matches),
            false => ResultRows { is_counted: false, ..rows::page(&self.tree(tab, tree::PAGE_ROWS), 0, &no_matches) },
        }
    }

    fn matches(&self, tab: ResultTab, phrase: &str) -> Result<Arc<Matches>> {
        if phrase.is_empty() {
            return Ok(Arc::default());
        }
        let mut last = self.last_search.lock();
        if let Some((_, _, matches)) = last.as_ref().filter(|last| last.0 == tab && last.1 == phrase) {
            return Ok(matches.clone());
        }
        let matches = Arc::new(Matches::of(phrase, self.layout(tab).text())?);
        *last = Some((tab, phrase.to_owned(), matches.clone()));
        Ok(matches)
    }
}

fn starts_with_records(result: &str) -> bool {
    // The first branch takes the result's own list of blocks, which is no list of records. The second also matches a
    // list that is escaped inside a text block.
    static START: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?-u)"content":\s*\[|\[(?:\s|\\[nrt])*\{(?:\s|\\[nrt])*\\?["']"#).expect("a valid pattern")
    });
    START.find_iter(&result[..result.floor_char_boundary(RECORDS_WITHIN)]).any(|found| found.as_str().starts_with('['))
}
