//! Formats a result's records as tables that fit the terminal. A long cell wraps, and only a glimpse is cut.

use console::{Alignment, measure_text_width, pad_str};
use wicket_base::text::excerpt;
use wicket_core::api::{Records, Table};

use super::{Tone, counted, one_line};

const GAP: &str = "  ";
/// Columns of text are narrowed no further than this.
const NARROWEST: usize = 12;
/// How many rows a glimpse of a table has, and how many bytes of each cell.
const GLIMPSED_ROWS: usize = 10;
const GLIMPSED_CELL: usize = 120;

#[derive(Clone, Copy)]
pub enum Extent {
    Whole,
    Glimpse,
}

/// Returns `None` if a table has too many columns for a screen this wide.
pub fn record_tables(records: &Records, screen: usize, extent: Extent) -> Option<String> {
    let tables: Vec<String> = records.tables.iter().map(|table| draw(table, screen, extent)).collect::<Option<_>>()?;
    let facts: String = records.facts.iter().map(|fact| one_line(fact) + "\n").collect();
    Some(facts + &tables.join("\n"))
}

fn draw(table: &Table, screen: usize, extent: Extent) -> Option<String> {
    let (most_rows, longest) = match extent {
        Extent::Whole => (usize::MAX, usize::MAX),
        Extent::Glimpse => (GLIMPSED_ROWS, GLIMPSED_CELL),
    };
    let headings: Vec<String> = table.columns.iter().map(|column| one_line(&column.name)).collect();
    let shown = |cell: &Option<String>| one_line(&excerpt(cell.as_deref().unwrap_or("null"), longest));
    let escaped = |row: &Vec<Option<String>>| row.iter().map(shown).collect();
    let rows: Vec<Vec<String>> =
        std::iter::once(headings).chain(table.rows.iter().take(most_rows).map(escaped)).collect();
    let widest = |index: usize| rows.iter().map(|row| measure_text_width(&row[index])).max().unwrap_or_default();
    let natural: Vec<usize> = (0..table.columns.len()).map(widest).collect();
    // A number is never wrapped.
    let capped = |cap: usize| -> Vec<usize> {
        let columns = natural.iter().zip(&table.columns);
        columns.map(|(width, column)| if column.is_numeric { *width } else { cap.min(*width) }).collect()
    };
    let fits = |widths: &Vec<usize>| widths.iter().map(|width| width + GAP.len()).sum::<usize>() <= screen + GAP.len();
    let widths = (NARROWEST..=screen).rev().map(capped).find(fits)?;

    let mut text = String::new();
    for (index, row) in rows.iter().enumerate() {
        let cells: Vec<Vec<&str>> = row.iter().zip(&widths).map(|(cell, width)| wrap(cell, *width)).collect();
        for line in 0..cells.iter().map(Vec::len).max().unwrap_or_default() {
            let padded = cells.iter().zip(&widths).zip(&table.columns).map(|((cell, width), column)| {
                let alignment = if column.is_numeric { Alignment::Right } else { Alignment::Left };
                pad_str(cell.get(line).copied().unwrap_or_default(), *width, alignment, None)
            });
            let tone = if index == 0 { Tone::Strong } else { Tone::Plain };
            text += &format!("{}\n", tone.on_stdout(padded.collect::<Vec<_>>().join(GAP).trim_end()));
        }
    }
    let name = if table.name.is_empty() { String::new() } else { one_line(&table.name) + ": " };
    let part = if table.rows.len() > most_rows { format!("the first {most_rows} of ") } else { String::new() };
    Some(format!("{}\n{text}", Tone::Dim.on_stdout(name + &part + &counted(table.rows.len(), "row"))))
}

/// Breaks text into lines of at most `width` columns, after a space where there is one.
fn wrap(text: &str, width: usize) -> Vec<&str> {
    if measure_text_width(text) <= width {
        return vec![text];
    }
    let mut lines = Vec::new();
    let mut start = 0;
    let mut used = 0;
    for (at, letter) in text.char_indices() {
        let needed = measure_text_width(letter.encode_utf8(&mut [0; 4]));
        while used + needed > width && start < at {
            let end = text[start..at].rfind(' ').map_or(at, |space| start + space + 1);
            lines.push(&text[start..end]);
            start = end;
            used = measure_text_width(&text[start..at]);
        }
        used += needed;
    }
    lines.push(&text[start..]);
    lines
}
