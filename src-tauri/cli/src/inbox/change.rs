//! Shows how a tool's definition differs from the one that was accepted.

use wicket_base::json;
use wicket_core::api::{DiffLineKind, ToolChange};

use crate::terminal::{Tone, note, one_line};

pub fn show_change(change: &ToolChange) {
    let state = if change.before.is_some() { "has changed" } else { "is new" };
    note(Tone::Strong.on_stderr(match change.tool.as_str() {
        "" => "The server's instructions have changed:".to_owned(),
        tool => format!("{} {state}:", one_line(tool)),
    }));
    for part in &change.parts {
        if !part.is_text {
            note(one_line(&format!("    {}:", part.key)));
        }
        for line in &part.lines {
            let (sign, tone) = match line.kind {
                DiffLineKind::Same => (' ', Tone::Dim),
                DiffLineKind::Added => ('+', Tone::Attention),
                DiffLineKind::Removed => ('-', Tone::Dim),
                DiffLineKind::Skipped | DiffLineKind::Note => ('⋯', Tone::Dim),
            };
            // A sentence is quoted, so that it cannot pass for Wicket's words.
            let text = match part.is_text && line.kind != DiffLineKind::Skipped {
                true => format!("{}: {}", part.key, json::text(&line.text)),
                false => format!("  {}", line.text),
            };
            note(tone.on_stderr(one_line(&format!("  {sign} {text}"))));
        }
    }
}
