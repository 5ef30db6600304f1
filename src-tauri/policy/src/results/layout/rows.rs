//! The rows that a front end draws, a page at a time, with the matches of a search marked in them.

use std::ops::Range;

use regex::RegexBuilder;
use serde::Serialize;
use ts_rs::TS;
use wicket_base::{Error, Result};

use super::BlockHead;

const MAX_MATCHES: usize = 100_000;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum RowStyle {
    Plain,
    Key,
    String,
    Number,
    Literal,
    Bracket,
    /// What a server says about a link.
    Description,
}

#[derive(Debug, PartialEq, Serialize, TS)]
pub struct RowPart {
    pub text: String,
    pub style: RowStyle,
    /// The position of the match that it belongs to.
    pub found: Option<usize>,
}

/// What a row that opens an object or an array hides when it is folded.
#[derive(Debug, PartialEq, Serialize, TS)]
pub struct RowFold {
    /// The row that closes it.
    pub last: usize,
    /// That row's text.
    pub closing: String,
    pub children: usize,
}

#[derive(Debug, Default, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ResultRow {
    pub parts: Vec<RowPart>,
    pub depth: usize,
    /// The row that opens the enclosing object or array.
    pub parent: Option<usize>,
    pub fold: Option<RowFold>,
    /// The block that this row is the heading of. The parts are then its address.
    pub head: Option<BlockHead>,
    /// Whether it is the first row of a block that follows another.
    pub is_parted: bool,
}

/// One page of a tab's rows.
#[derive(Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ResultRows {
    /// The number of this page's first row.
    pub from: usize,
    pub rows: Vec<ResultRow>,
    pub page_size: usize,
    /// The number of rows in the tab.
    pub count: usize,
    /// If this is false, only the start of the tab was laid out. The page has its true count and folds when asked for.
    pub is_counted: bool,
    /// How many lines a row takes on average, from which the height of those not yet drawn is estimated.
    pub typical_lines: usize,
}

#[derive(Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ResultMatch {
    pub count: usize,
    /// Whether there are more matches than were counted.
    pub has_more: bool,
    /// The row of the match that was asked for.
    pub row: Option<usize>,
}

/// Rows that are spans of one text, which is what a search goes through.
pub(super) trait Layout {
    fn text(&self) -> &str;
    fn count(&self) -> usize;
    fn page_size(&self) -> usize;
    fn typical_lines(&self) -> usize;
    /// Returns the number of the first row that ends after this offset of the text.
    fn row_at(&self, offset: usize) -> usize;
    fn row(&self, number: usize, matches: &Matches) -> ResultRow;
}

pub(super) fn page(layout: &dyn Layout, page: usize, matches: &Matches) -> ResultRows {
    let count = layout.count();
    let page_size = layout.page_size();
    let from = page.saturating_mul(page_size);
    let rows = (from..count).take(page_size).map(|number| layout.row(number, matches)).collect();
    ResultRows { from, rows, page_size, count, is_counted: true, typical_lines: layout.typical_lines() }
}

#[derive(Default)]
pub(super) struct Matches {
    spans: Vec<Range<usize>>,
    has_more: bool,
}

impl Matches {
    /// Finds `phrase` in either case. A pattern does that, since changing the text's case would shift its offsets.
    pub fn of(phrase: &str, text: &str) -> Result<Self> {
        let pattern = RegexBuilder::new(&regex::escape(phrase)).case_insensitive(true).build();
        let pattern =
            pattern.map_err(|_| Error::invalid("That phrase is too long to find.").hint("Try a part of it."))?;
        let mut all = pattern.find_iter(text).map(|found| found.range());
        Ok(Self { spans: all.by_ref().take(MAX_MATCHES).collect(), has_more: all.next().is_some() })
    }

    pub fn locate(&self, layout: &dyn Layout, position: usize) -> ResultMatch {
        let row = self.spans.get(position).map(|span| layout.row_at(span.start));
        ResultMatch { count: self.spans.len(), has_more: self.has_more, row }
    }

    /// Returns a span of the text as parts, cut where a match starts or ends.
    pub fn parts(&self, text: &str, span: Range<usize>, style: RowStyle) -> Vec<RowPart> {
        let mut parts = Vec::new();
        let mut at = span.start;
        let mut add_up_to = |end: usize, found: Option<usize>| {
            let end = end.min(span.end);
            if at < end {
                parts.push(RowPart { text: text[at..end].to_owned(), style, found });
                at = end;
            }
        };
        let first = self.spans.partition_point(|found| found.end <= span.start);
        for (position, found) in (first..).zip(&self.spans[first..]).take_while(|(_, found)| found.start < span.end) {
            add_up_to(found.start, None);
            add_up_to(found.end, Some(position));
        }
        add_up_to(span.end, None);
        parts
    }
}
