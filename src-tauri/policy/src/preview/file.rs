//! Previews a write or an edit as a difference against the file.

use std::path::Path;

use wicket_base::phrase::Phrase;
use wicket_base::text::counted;

use super::shape::{Edit, Manner, Write};
use super::{Disk, Found, MAX_BYTES, Place, Preview, PreviewBody, file_size, with_path};
use crate::diff::{DiffLine, DiffLineKind, Difference};

const MAX_LINES: usize = 100_000;
const UNKNOWN_MANNER: &str = "Another argument says how the text is used, so Wicket cannot tell what the file becomes.";
const TOO_LARGE: &str = "The text is too large to compare.";

fn is_too_large(text: &str) -> bool {
    text.len() > MAX_BYTES || text.lines().count() > MAX_LINES
}

/// Returns the file's text, which is empty for a new file, or a sentence that says why there is none to compare.
fn text_of(found: &Found) -> Result<&str, String> {
    match found {
        Found::Nothing => Ok(""),
        Found::Text(text) if is_too_large(text) => Err("The file exists, and has too many lines to compare.".into()),
        Found::Text(text) => Ok(text),
        Found::Unknown(why) => Err(format!("{why} Wicket cannot show what it holds now.")),
        Found::File { bytes } => {
            let why = if *bytes > MAX_BYTES as u64 { "is too large to compare" } else { "is not UTF-8 text" };
            Err(format!("The file exists, with {}, and {why}.", file_size(*bytes)))
        }
        Found::Folder { .. } => Err("This is a folder, not a file.".into()),
        Found::Link | Found::Special => Err("This is a pipe or a device, not a file.".into()),
    }
}

fn start(verb: &'static str, place: &Place) -> Preview {
    let link = place.is_through_link.then(|| "The path in the call leads to this file through a link.".to_owned());
    Preview {
        action: with_path(Phrase::new(verb), &place.shown),
        notes: Vec::from_iter(link),
        is_outside_project: place.is_outside_project,
        ..Preview::default()
    }
}

fn change(place: &Place, before: &str, after: &str) -> Option<PreviewBody> {
    let difference = Difference::between(before, after);
    Some(PreviewBody::Change { heading: "Expected change".into(), file: Some(place.shown.clone()), difference })
}

/// Removes from `shown` the arguments that the preview turns out not to account for.
pub(super) fn write<'a>(write: &Write<'a>, disk: &dyn Disk, shown: &mut Vec<&'a str>) -> Preview {
    let place = disk.read(write.path);
    let before = match write.manner {
        Manner::Unknown => Err(UNKNOWN_MANNER.to_owned()),
        _ if is_too_large(write.content) => Err(TOO_LARGE.to_owned()),
        _ => text_of(&place.found),
    };
    let verb = match (write.manner, &place.found) {
        (Manner::Append, _) => "append to ",
        (_, Found::Nothing) => "create ",
        (Manner::Replace, Found::Text(_) | Found::File { .. }) => "replace ",
        _ => "write to ",
    };
    let mut preview = start(verb, &place);
    if write.manner == Manner::Unsaid {
        preview.action = Phrase::default();
    }
    let before = match before {
        Ok(before) => before,
        Err(why) => {
            preview.notes.push(why);
            shown.retain(|key| *key == write.content_key && !is_too_large(write.content));
            let language = Path::new(write.path).extension().map(|ending| ending.to_string_lossy().into_owned());
            let text = || write.content.to_owned();
            preview.body = (!shown.is_empty()).then(|| PreviewBody::Code {
                heading: "Text to write".into(),
                language,
                text: text(),
            });
            return preview;
        }
    };
    let content = disk.mask(write.content);
    let after = if write.manner == Manner::Append { format!("{before}{content}") } else { content };
    let lines_before = before.lines().count();
    let lines_after = after.lines().count();
    if write.manner == Manner::Unsaid {
        preview.notes.push("The tool's name does not say what it does with the file. This is the change if it writes the text in place of what is there.".into());
        shown.retain(|key| *key == write.content_key);
    } else if write.manner == Manner::Replace && lines_before > 0 && before != after {
        let lines = counted(lines_before, "line");
        preview.notes.push(match lines_before == lines_after {
            true => format!("The file exists. Its {lines} would be written over."),
            false => format!("The file exists. Its {lines} would become {lines_after}."),
        });
    }
    preview.body = change(&place, before, &after);
    preview
}

/// Removes from `shown` the arguments that the preview turns out not to account for.
pub(super) fn edit(edit: &Edit, disk: &dyn Disk, shown: &mut Vec<&str>) -> Preview {
    let place = disk.read(edit.path);
    let mut preview = start("edit ", &place);
    let is_huge = edit.edits.iter().flatten().any(|text| is_too_large(text));
    let before = match &place.found {
        _ if is_huge => Err(TOO_LARGE.to_owned()),
        _ if edit.has_unknown_manner => Err(UNKNOWN_MANNER.to_owned()),
        Found::Nothing => Err("There is no such file.".to_owned()),
        found => text_of(found),
    };
    // Servers match across both kinds of line end.
    let plain = |text: &str| text.replace("\r\n", "\n");
    let edits: Vec<[String; 2]> = edit.edits.iter().map(|pair| pair.map(|text| plain(&disk.mask(text)))).collect();
    let applied = before.and_then(|before| Ok((before, apply(plain(before), &edits, edit)?)));
    match applied {
        Ok((before, (after, doubt))) => {
            if before.contains("\r\n") || edit.edits.iter().any(|[_, new]| new.contains("\r\n")) {
                preview.notes.push("Windows line ends are not compared. The server may change them.".into());
            }
            if let Some(doubt) = doubt {
                preview.notes.push(doubt);
                shown.clear();
            }
            preview.body = change(&place, &plain(before), &after);
        }
        Err(why) => {
            preview.notes.push(why);
            preview.body = (!is_huge).then(|| fragments(&edits));
            shown.clear();
        }
    }
    preview
}

/// Returns the edited text, with a doubt if servers differ on it, or a sentence that says why there is none.
fn apply(mut text: String, edits: &[[String; 2]], call: &Edit) -> Result<(String, Option<String>), String> {
    let mut doubt = None;
    for (index, [old, new]) in edits.iter().enumerate() {
        let subject = match edits.len() {
            1 => "The text to replace".to_owned(),
            _ => format!("The text that edit {} replaces", index + 1),
        };
        let count = if old.is_empty() { 0 } else { text.matches(old.as_str()).count() };
        if count == 0 {
            return Err(format!("{subject} is not in the file. The server may refuse, or match it loosely."));
        }
        let found = format!("{subject} is in the file {}", counted(count, "time"));
        if let Some(expected) = call.expected.filter(|expected| *expected != count as u64) {
            return Err(format!("{found}, and the call expects {expected}. The server may refuse."));
        }
        let replaced = if call.replaces_all || call.expected.is_some() { count } else { 1 };
        if replaced < count {
            doubt = Some(format!("{found}. This shows the first. The server may replace them all, or refuse."));
        }
        if text.len() + replaced.saturating_mul(new.len()) > 2 * MAX_BYTES {
            return Err(TOO_LARGE.into());
        }
        text = text.replacen(old.as_str(), new, replaced);
    }
    if is_too_large(&text) { Err(TOO_LARGE.into()) } else { Ok((text, doubt)) }
}

/// Compares each edit's old text with its new one, without the file.
fn fragments(edits: &[[String; 2]]) -> PreviewBody {
    let mut lines = Vec::new();
    for (index, [old, new]) in edits.iter().enumerate() {
        lines.extend((edits.len() > 1).then(|| DiffLine::new(DiffLineKind::Note, format!("Edit {}", index + 1), None)));
        let fragment = Difference::between(old, new).lines;
        lines.extend(fragment.into_iter().map(|line| DiffLine { folded: Vec::new(), ..line }));
    }
    PreviewBody::Change { heading: "Requested change".into(), file: None, difference: Difference::of(lines) }
}
