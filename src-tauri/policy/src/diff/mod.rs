//! Compares two texts line by line, for a front end to draw.

#[cfg(test)]
mod tests;
mod words;

use std::hash::Hash;
use std::ops::Range;

use serde::Serialize;
use similar::{Algorithm, DiffTag, capture_diff_slices};
use ts_rs::TS;

/// How many unchanged lines are kept on each side of a change.
const CONTEXT: usize = 3;

/// How one text differs from another. Equal texts give no lines.
#[derive(Debug, Clone, Default, PartialEq, Serialize, TS)]
pub struct Difference {
    pub lines: Vec<DiffLine>,
    /// The number of added lines.
    pub added: usize,
    /// The number of removed lines.
    pub removed: usize,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct DiffLine {
    pub kind: DiffLineKind,
    pub text: String,
    /// The line's number, counted from 1: in the earlier text if it was removed, and otherwise in the later one.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub number: Option<usize>,
    /// The text in pieces, of which the second, the fourth and so on have changed. It is empty if no words are marked.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[ts(as = "Option<Vec<String>>", optional)]
    pub words: Vec<String>,
    /// The lines that a skipped line stands for, if they were kept. `number` is that of the first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[ts(as = "Option<Vec<String>>", optional)]
    pub folded: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum DiffLineKind {
    Same,
    Added,
    Removed,
    /// The line stands for a run of unchanged lines, and its text says how many.
    Skipped,
    /// The line belongs to neither text, and says something about its neighbours.
    Note,
}

impl DiffLine {
    pub fn new(kind: DiffLineKind, text: impl Into<String>, number: Option<usize>) -> Self {
        Self { kind, text: text.into(), number, words: Vec::new(), folded: Vec::new() }
    }
}

impl Difference {
    /// Compares two texts, such as two versions of a file. Mask them first, since a secret may span lines.
    pub fn between(before: &str, after: &str) -> Self {
        // A carriage return is shown only where line ends are mixed, since only there can it be what has changed.
        let is_windows = |text: &str| text.matches('\n').count() == text.matches("\r\n").count();
        let line_end = if is_windows(before) && is_windows(after) { "\r\n" } else { "\n" };
        let lacks_line_end = |text: &str| !text.is_empty() && !text.ends_with('\n');
        let old: Vec<&str> = before.split_inclusive('\n').collect();
        let new: Vec<&str> = after.split_inclusive('\n').collect();
        let mut lines = compare(&old, &new, |line| line.strip_suffix(line_end).unwrap_or(line).to_owned(), true);
        if !before.is_empty() && !after.is_empty() && lacks_line_end(before) != lacks_line_end(after) {
            let change = if lacks_line_end(after) { "removed" } else { "added" };
            lines.push(DiffLine::new(DiffLineKind::Note, format!("The final line break is {change}"), None));
        }
        Self::of(lines)
    }

    /// Counts the changes in `lines`, and marks the words that differ between removed lines and their replacements.
    pub fn of(mut lines: Vec<DiffLine>) -> Self {
        words::mark(&mut lines);
        let count = |kind| lines.iter().filter(|line| line.kind == kind).count();
        Self { added: count(DiffLineKind::Added), removed: count(DiffLineKind::Removed), lines }
    }
}

/// Returns how `after` differs from `before`, with long unchanged runs left out. Equal lists give no lines.
pub fn diff_lines(before: &[String], after: &[String]) -> Vec<DiffLine> {
    Difference::of(compare(before, after, String::clone, false)).lines
}

fn compare<T: Hash + Ord>(before: &[T], after: &[T], text: impl Fn(&T) -> String, keeps_folded: bool) -> Vec<DiffLine> {
    if before == after {
        return Vec::new();
    }
    let numbered = |kind, side: &[T], range: Range<usize>| -> Vec<DiffLine> {
        range.map(|index| DiffLine::new(kind, text(&side[index]), Some(index + 1))).collect()
    };
    // This variant of Myers bounds its work, and settles for a longer difference when the two sides are far apart.
    let steps = capture_diff_slices(Algorithm::Myers, before, after);
    let mut lines = Vec::new();
    for (index, step) in steps.iter().enumerate() {
        let (tag, old, new) = step.as_tag_tuple();
        if tag != DiffTag::Equal {
            lines.extend(numbered(DiffLineKind::Removed, before, old));
            lines.extend(numbered(DiffLineKind::Added, after, new));
            continue;
        }
        let head = if index == 0 { 0 } else { CONTEXT };
        let tail = if index + 1 == steps.len() { 0 } else { CONTEXT };
        if new.len() <= head + tail + 1 {
            lines.extend(numbered(DiffLineKind::Same, after, new));
            continue;
        }
        let skipped = new.start + head..new.end - tail;
        let folded = if keeps_folded { after[skipped.clone()].iter().map(&text).collect() } else { Vec::new() };
        let summary = format!("{} unchanged lines", skipped.len());
        lines.extend(numbered(DiffLineKind::Same, after, new.start..skipped.start));
        lines.push(DiffLine { folded, ..DiffLine::new(DiffLineKind::Skipped, summary, Some(skipped.start + 1)) });
        lines.extend(numbered(DiffLineKind::Same, after, skipped.end..new.end));
    }
    lines
}
