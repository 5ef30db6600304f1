//! Marks the words that differ between a removed line and the line that replaces it.

use std::sync::LazyLock;

use regex::Regex;
use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::{DiffLine, DiffLineKind};

/// Lines are compared until this many bytes have been, so that a difference of any size takes a bounded time.
const BUDGET: usize = 2_000_000;
/// How many added lines are tried as the replacement of one removed line.
const CANDIDATES: usize = 4;

pub(super) fn mark(lines: &mut [DiffLine]) {
    let mut budget = BUDGET;
    let is_one_change = |line: &DiffLine, next: &DiffLine| {
        line.kind == next.kind || (line.kind, next.kind) == (DiffLineKind::Removed, DiffLineKind::Added)
    };
    for change in lines.chunk_by_mut(is_one_change) {
        let (removed, added) = change.split_at_mut(change.partition_point(|line| line.kind == DiffLineKind::Removed));
        let mut next = 0;
        for old in removed {
            for (index, new) in added.iter_mut().enumerate().skip(next).take(CANDIDATES) {
                let Some(left) = budget.checked_sub(old.text.len() + new.text.len()) else { return };
                budget = left;
                if let Some(words) = changed_words(&old.text, &new.text) {
                    (old.words, new.words) = words;
                    next = index + 1;
                    break;
                }
            }
        }
    }
}

fn split(text: &str) -> Vec<&str> {
    static WORD: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?s)[0-9]+\.[0-9]+|\w+| +|.").expect("a valid pattern"));
    WORD.find_iter(text).map(|word| word.as_str()).collect()
}

/// Returns the pieces of both lines, or `None` if they have too little in common for marks to help.
fn changed_words(before: &str, after: &str) -> Option<(Vec<String>, Vec<String>)> {
    let old_words = split(before);
    let new_words = split(after);
    let mut old_pieces = vec![String::new()];
    let mut new_pieces = vec![String::new()];
    let mut shared = 0;
    let steps = capture_diff_slices(Algorithm::Myers, &old_words, &new_words);
    for (index, step) in steps.iter().enumerate() {
        let (tag, old, new) = step.as_tag_tuple();
        let old = old_words[old].concat();
        // A space between two changed words is marked with them, so that they read as one change.
        let is_changed = tag != DiffTag::Equal || (old == " " && index > 0 && index + 1 < steps.len());
        if !is_changed {
            shared += old.trim().len();
        }
        append(&mut old_pieces, &old, is_changed);
        append(&mut new_pieces, &new_words[new].concat(), is_changed);
    }
    (shared * 5 >= before.trim().len() + after.trim().len()).then_some((old_pieces, new_pieces))
}

fn append(pieces: &mut Vec<String>, text: &str, is_changed: bool) {
    let last_is_changed = pieces.len().is_multiple_of(2);
    match pieces.last_mut() {
        Some(last) if last_is_changed == is_changed || text.is_empty() => last.push_str(text),
        _ => pieces.push(text.to_owned()),
    }
}
