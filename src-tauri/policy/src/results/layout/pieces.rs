//! Splits text into pieces that are each quick to draw, however long its lines are.

use std::ops::Range;

pub(super) const MAX_BYTES: usize = 4000;
const MAX_LINES: usize = 40;
/// A piece of a long line ends after a space if there is one within this many bytes of the limit.
const SPACE_WITHIN: usize = 80;

/// Yields spans that cover all of `text`, each with its number of lines. A span ends at a line break if it can.
pub(super) fn pieces(text: &str) -> impl Iterator<Item = (Range<usize>, usize)> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = end;
        let (length, lines) = first_piece(Some(&text[start..]).filter(|rest| !rest.is_empty())?);
        end += length;
        Some((start..end, lines))
    })
}

fn first_piece(text: &str) -> (usize, usize) {
    let ahead = &text[..text.floor_char_boundary(MAX_BYTES)];
    let (length, lines) =
        ahead.match_indices('\n').take(MAX_LINES).fold((0, 0), |(_, lines), (at, _)| (at + 1, lines + 1));
    if lines < MAX_LINES && ahead.len() == text.len() && length < ahead.len() {
        (ahead.len(), lines + 1)
    } else if lines == 0 {
        let after_space = ahead.rfind(' ').map(|at| at + 1).filter(|end| end + SPACE_WITHIN > ahead.len());
        (after_space.unwrap_or(ahead.len()), 1)
    } else {
        (length, lines)
    }
}
