//! Lays JSON text out as indented rows. Numbers, the order of keys and repeated keys stay as they were written.

use std::borrow::Cow;
use std::ops::Range;

use wicket_base::json;
use wicket_base::text::visible;

use super::pieces::{MAX_BYTES, pieces};
use super::rows::{Layout, Matches, ResultRow, RowFold, RowStyle};

pub(super) const PAGE_ROWS: usize = 96;
/// Deeper rows get no more indentation, or the text would grow with the square of the depth.
const MAX_INDENTED_DEPTH: usize = 20;
/// This stands for no row. An `Option` would make millions of rows a third larger.
const NO_ROW: u32 = u32::MAX;

/// A span of the tree's text: a key, a value and perhaps a comma. It starts where the row before it ends.
///
/// Its offsets have 32 bits, which is ample for the largest message even with every character spelled out.
struct Row {
    end: u32,
    value: Range<u32>,
    depth: u32,
    parent: u32,
    /// For a row that opens an object or an array, the row that closes it.
    closer: u32,
    children: u32,
}

pub(super) struct Tree {
    /// The text of all rows, without indentation.
    text: String,
    rows: Vec<Row>,
    is_json: bool,
}

/// An object or an array that has not been closed yet.
#[derive(Clone, Copy)]
struct Enclosing {
    row: u32,
    is_object: bool,
    children: u32,
}

impl Tree {
    /// Lays out valid JSON, and stops once it has `most_rows`. JSON with too many values is laid out as text.
    pub fn of_json(source: &str, most_rows: usize) -> Self {
        if json::too_many_values(source) {
            return Self::of_text(source);
        }
        let closes = |token: &str| matches!(token, "}" | "]");
        let mut tree = Self { text: String::new(), rows: Vec::new(), is_json: true };
        let mut tokens = json::tokens(source).filter(|token| !matches!(*token, "," | ":")).peekable();
        let mut outer = Vec::new();
        let mut enclosing = Enclosing { row: NO_ROW, is_object: false, children: 0 };
        let mut line_start = 0;
        while tree.rows.len() < most_rows
            && let Some(token) = tokens.next()
        {
            let value_start = tree.text.len();
            tree.text.push_str(&respelled(token));
            if enclosing.is_object && value_start == line_start && token.starts_with('"') {
                tree.text.push_str(": ");
                continue;
            }
            let mut is_opener = matches!(token, "{" | "[");
            if let Some(closer) = tokens.next_if(|next| is_opener && closes(next)) {
                tree.text.push_str(closer);
                is_opener = false;
            }
            let depth = outer.len() - usize::from(closes(token));
            let value = value_start..tree.text.len();
            let has_comma = !is_opener && depth > 0 && !tokens.peek().is_some_and(|next| closes(next));
            tree.text.push_str(if has_comma { ",\n" } else { "\n" });
            tree.add_rows(line_start, value, depth, enclosing.row);
            line_start = tree.text.len();

            let row = tree.rows.len() as u32 - 1;
            if closes(token) {
                let opener = &mut tree.rows[enclosing.row as usize];
                opener.closer = row;
                opener.children = enclosing.children;
                enclosing = outer.pop().unwrap_or(enclosing);
            } else {
                enclosing.children += 1;
            }
            if is_opener {
                outer.push(enclosing);
                enclosing = Enclosing { row, is_object: token == "{", children: 0 };
            }
        }
        tree
    }

    /// Lays text out as it is, with its hidden characters spelled out.
    pub fn of_text(source: &str) -> Self {
        let text = visible(source).into_owned();
        let rows = pieces(&text).map(|(span, _)| Row::new(span.end, 0..text.len(), 0, NO_ROW)).collect();
        Self { text, rows, is_json: false }
    }

    pub fn indented(&self) -> String {
        let mut text = String::new();
        for (number, row) in self.rows.iter().enumerate() {
            if text.ends_with('\n') {
                text.extend(std::iter::repeat_n("  ", MAX_INDENTED_DEPTH.min(row.depth as usize)));
            }
            text.push_str(&self.text[self.span(number)]);
        }
        text.trim_end().to_owned()
    }

    /// Makes rows of the line that the text ends with. A long line takes several.
    fn add_rows(&mut self, start: usize, value: Range<usize>, depth: usize, parent: u32) {
        let line = &self.text[start..];
        let row = |length| Row::new(start + length, value.clone(), depth, parent);
        if line.len() <= MAX_BYTES {
            self.rows.push(row(line.len()));
        } else {
            self.rows.extend(pieces(line).map(|(span, _)| row(span.end)));
        }
    }

    fn span(&self, number: usize) -> Range<usize> {
        number.checked_sub(1).map_or(0, |before| self.rows[before].end as usize)..self.rows[number].end as usize
    }

    fn style_of_value(&self, start: usize) -> RowStyle {
        match self.text.as_bytes()[start] {
            _ if !self.is_json => RowStyle::String,
            b'"' => RowStyle::String,
            b'{' | b'}' | b'[' | b']' => RowStyle::Bracket,
            b'a'..=b'z' => RowStyle::Literal,
            _ => RowStyle::Number,
        }
    }
}

impl Row {
    fn new(end: usize, value: Range<usize>, depth: usize, parent: u32) -> Self {
        let value = value.start as u32..value.end as u32;
        Self { end: end as u32, value, depth: depth as u32, parent, closer: NO_ROW, children: 0 }
    }
}

impl Layout for Tree {
    fn text(&self) -> &str {
        &self.text
    }

    fn count(&self) -> usize {
        self.rows.len()
    }

    fn page_size(&self) -> usize {
        PAGE_ROWS
    }

    fn typical_lines(&self) -> usize {
        self.text.len().div_ceil(super::COLUMNS * self.rows.len().max(1)).max(1)
    }

    fn row_at(&self, offset: usize) -> usize {
        self.rows.partition_point(|row| row.end as usize <= offset)
    }

    fn row(&self, number: usize, matches: &Matches) -> ResultRow {
        let row = &self.rows[number];
        let span = self.span(number);
        let end = span.end - usize::from(self.text[span.clone()].ends_with('\n'));
        let value = row.value.start as usize..row.value.end as usize;
        let key_end = value.start.saturating_sub(": ".len());
        let stretches = [
            (0..key_end, RowStyle::Key),
            (key_end..value.start, RowStyle::Plain),
            (value.clone(), self.style_of_value(value.start)),
            (value.end..end, RowStyle::Plain),
        ];
        let parts = stretches.into_iter().flat_map(|(stretch, style)| {
            matches.parts(&self.text, stretch.start.max(span.start)..stretch.end.min(end), style)
        });
        let link = |row: u32| (row != NO_ROW).then_some(row as usize);
        let fold = link(row.closer).map(|last| {
            let closing = self.text[self.span(last)].trim_end().to_owned();
            RowFold { last, closing, children: row.children as usize }
        });
        let depth = row.depth as usize;
        ResultRow { parts: parts.collect(), depth, parent: link(row.parent), fold, ..Default::default() }
    }
}

/// Writes a string's escaped letters as letters, and its hidden characters as escapes.
fn respelled(token: &str) -> Cow<'_, str> {
    if token.bytes().all(|byte| matches!(byte, b' '..=b'~') && byte != b'\\') {
        return token.into();
    }
    // A string that holds half of a surrogate pair cannot be decoded, and keeps its escapes.
    let decoded = serde_json::from_str::<String>(token).map(|text| json::text(&text));
    visible(decoded.as_deref().unwrap_or(token)).into_owned().into()
}
