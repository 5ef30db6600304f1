//! Lays a result's blocks out as one list of rows over one text, so that they scroll and are searched together.

use std::ops::Range;

use wicket_base::json;
use wicket_base::text::visible;

use super::blocks::{Block, BlockHead, BlockKind, is_json};
use super::pieces::pieces;
use super::rows::{Layout, Matches, ResultRow, RowStyle};

const PAGE_ROWS: usize = 24;
/// A page of long rows has fewer of them, since one or two fill the view.
const PAGE_ROWS_IF_LONG: usize = 4;
const LONG_ROW_LINES: usize = 20;
/// A block's heading is about as high as this many lines.
const HEAD_LINES: usize = 2;

pub(super) struct PlacedBlock {
    pub head: BlockHead,
    /// The span of the content's text that is this block's own.
    pub body: Range<usize>,
    data: Option<Vec<u8>>,
}

struct Row {
    span: Range<usize>,
    block: usize,
    style: RowStyle,
    is_head: bool,
}

#[derive(Default)]
pub(super) struct Content {
    text: String,
    blocks: Vec<PlacedBlock>,
    rows: Vec<Row>,
    /// About how many lines all rows take.
    lines: usize,
}

impl Content {
    pub fn new(blocks: Vec<Block>) -> Self {
        let mut content = Self::default();
        for (number, Block { head, body, data }) in blocks.into_iter().enumerate() {
            if head.kind != BlockKind::Text || body.is_empty() {
                content.add_head(&head);
            }
            let style = if head.kind == BlockKind::Link { RowStyle::Description } else { RowStyle::Plain };
            let body = content.add_rows(body, style);
            content.blocks.push(PlacedBlock { head: BlockHead { number, ..head }, body, data });
        }
        content
    }

    pub fn blocks(&self) -> &[PlacedBlock] {
        &self.blocks
    }

    pub fn only_resource(&self) -> Option<&BlockHead> {
        let [only] = &self.blocks[..] else { return None };
        (only.head.kind == BlockKind::TextResource).then_some(&only.head)
    }

    /// Returns the text to copy or save. That of a single resource has no address above it.
    pub fn source(&self) -> &str {
        match &self.blocks[..] {
            [only] if only.head.bytes.is_some() => &self.text[only.body.clone()],
            _ => &self.text,
        }
    }

    pub fn bytes_of(&self, number: usize) -> Option<&[u8]> {
        let block = self.blocks.get(number)?;
        Some(block.data.as_deref().unwrap_or(&self.text.as_bytes()[block.body.clone()]))
    }

    /// Returns the spans of the blocks' texts that are a JSON object or array.
    pub fn json_texts(&self) -> Vec<Range<usize>> {
        let is_tree = |text: &str| {
            text.trim_ascii_start().starts_with(['{', '[']) && !json::too_many_values(text) && is_json(text)
        };
        let texts =
            self.blocks.iter().filter(|block| matches!(block.head.kind, BlockKind::Text | BlockKind::TextResource));
        texts.map(|block| block.body.clone()).filter(|body| is_tree(&self.text[body.clone()])).collect()
    }

    /// Adds a block's heading, with its address. For a link that can be opened, that is exactly what would open.
    fn add_head(&mut self, head: &BlockHead) {
        let address = head.url.clone().unwrap_or_else(|| visible(head.uri.as_deref().unwrap_or_default()).into_owned());
        let first = self.rows.len();
        let span = self.add_rows(address, RowStyle::Plain);
        if span.is_empty() {
            self.rows.push(Row { span, block: self.blocks.len(), style: RowStyle::Plain, is_head: true });
        }
        self.rows[first].is_head = true;
        self.lines += HEAD_LINES;
    }

    /// Adds rows to the block that is being laid out, and returns the span that their text takes.
    fn add_rows(&mut self, text: String, style: RowStyle) -> Range<usize> {
        if !self.text.is_empty() && !text.is_empty() {
            self.text.push('\n');
        }
        let start = self.text.len();
        for (span, lines) in pieces(&text) {
            self.lines += lines.max(span.len().div_ceil(super::COLUMNS));
            let span = start + span.start..start + span.end;
            self.rows.push(Row { span, block: self.blocks.len(), style, is_head: false });
        }
        // A large result is usually one text, which is then not copied.
        if self.text.is_empty() {
            self.text = text;
        } else {
            self.text.push_str(&text);
        }
        start..self.text.len()
    }
}

impl Layout for Content {
    fn text(&self) -> &str {
        &self.text
    }

    fn count(&self) -> usize {
        self.rows.len()
    }

    fn page_size(&self) -> usize {
        if self.rows.len() > PAGE_ROWS && self.typical_lines() >= LONG_ROW_LINES {
            PAGE_ROWS_IF_LONG
        } else {
            PAGE_ROWS
        }
    }

    fn typical_lines(&self) -> usize {
        self.lines.div_ceil(self.rows.len().max(1))
    }

    fn row_at(&self, offset: usize) -> usize {
        self.rows.partition_point(|row| row.span.end <= offset)
    }

    fn row(&self, number: usize, matches: &Matches) -> ResultRow {
        let row = &self.rows[number];
        ResultRow {
            parts: matches.parts(&self.text, row.span.clone(), row.style),
            head: row.is_head.then(|| self.blocks[row.block].head.clone()),
            is_parted: number > 0 && self.rows[number - 1].block != row.block,
            ..Default::default()
        }
    }
}
