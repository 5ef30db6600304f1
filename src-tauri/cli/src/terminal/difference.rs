//! Formats a difference between two texts, with its changed words marked.

use console::StyledObject;
use wicket_base::text::visible;
use wicket_core::api::{DiffLine, DiffLineKind, Difference};

use super::Tone;

/// Returns "+2 -1", leaving out a count of zero.
pub fn difference_counts(difference: &Difference) -> String {
    let counts = [('+', difference.added), ('-', difference.removed)].into_iter().filter(|(_, count)| *count > 0);
    counts.map(|(sign, count)| format!("{sign}{count}")).collect::<Vec<_>>().join(" ")
}

/// Returns a line of text for each line, behind a bar so that none can pass for Wicket's own. `paint` is
/// [`Tone::on_stdout`] or [`Tone::on_stderr`].
pub fn difference_lines(
    lines: &[DiffLine],
    is_numbered: bool,
    paint: fn(Tone, String) -> StyledObject<String>,
) -> String {
    let number = |line: &DiffLine| line.number.filter(|_| is_numbered && line.kind != DiffLineKind::Skipped);
    let width = lines.iter().filter_map(number).max().map_or(0, |highest| highest.to_string().len());
    let draw = |line: &DiffLine| {
        let (sign, tone) = match line.kind {
            DiffLineKind::Same => (' ', Tone::Plain),
            DiffLineKind::Added => ('+', Tone::Good),
            DiffLineKind::Removed => ('-', Tone::Danger),
            DiffLineKind::Skipped | DiffLineKind::Note => ('⋯', Tone::Dim),
        };
        let number = number(line).map(|number| number.to_string()).unwrap_or_default();
        let mut text = paint(tone, format!("  {number:>width$} {sign}│ ")).to_string();
        let words = if line.words.is_empty() { std::slice::from_ref(&line.text) } else { line.words.as_slice() };
        for (index, word) in words.iter().enumerate() {
            let painted = paint(tone, visible(word).into_owned());
            text += &if index % 2 == 1 { painted.reverse() } else { painted }.to_string();
        }
        text
    };
    lines.iter().map(draw).collect::<Vec<_>>().join("\n")
}
