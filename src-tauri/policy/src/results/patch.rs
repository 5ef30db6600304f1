//! Reads a unified diff, with the text that servers put around one.

use std::sync::LazyLock;

use regex::Regex;

use super::Reading;
use crate::diff::{DiffLine, DiffLineKind, Difference};

/// With more other lines than this and than it has lines of hunks, the text is a document that quotes a patch.
const MAX_OTHER_LINES: usize = 12;

pub(super) fn read(text: &str) -> Option<Reading> {
    static HUNK: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^@@ -([0-9]{1,9})(?:,([0-9]{1,9}))? \+([0-9]{1,9})(?:,([0-9]{1,9}))? @@(.*)")
            .expect("a valid pattern")
    });
    if !text.contains("@@ -") {
        return None;
    }
    let note = |text: &str| DiffLine::new(DiffLineKind::Note, text, None);
    let mut lines: Vec<DiffLine> = Vec::new();
    let mut files = Vec::new();
    let mut in_hunks = 0;
    // The position of Git's own heading for the file, which the file's name replaces if it has lines that differ.
    let mut git_heading = None;
    let mut rest = text.lines().peekable();
    while let Some(line) = rest.next() {
        if let Some(header) = HUNK.captures(line) {
            let number = |group| header.get(group).map_or(Some(1), |digits| digits.as_str().parse::<usize>().ok());
            let mut old = number(1)?..number(1)? + number(2)?;
            let mut new = number(3)?..number(3)? + number(4)?;
            if new.start > 1 {
                lines.push(DiffLine::new(DiffLineKind::Skipped, header[5].trim(), None));
            }
            while !old.is_empty() || !new.is_empty() {
                // Servers trim their text, which takes the last unchanged lines with it if they are blank.
                let line = rest.next().or((old.len() == new.len() && old.len() <= 3).then_some(""))?;
                let (sign, text) = line.split_at_checked(line.len().min(1))?;
                lines.push(match sign {
                    "-" => DiffLine::new(DiffLineKind::Removed, text, Some(old.next()?)),
                    "+" => DiffLine::new(DiffLineKind::Added, text, Some(new.next()?)),
                    " " | "" => DiffLine::new(DiffLineKind::Same, text, Some(old.next().and(new.next())?)),
                    "\\" => note(text.trim()),
                    _ => return None,
                });
                in_hunks += 1;
            }
        } else if let Some(old) = line.strip_prefix("--- ")
            && let Some(new) = rest.next_if(|next| next.starts_with("+++ "))
        {
            let heading = match (file_name(old, "a/"), file_name(&new[4..], "b/")) {
                ("/dev/null", new) => format!("{new} (new)"),
                (old, "/dev/null") => format!("{old} (removed)"),
                (old, new) if old == new => new.to_owned(),
                (old, new) => format!("{old} → {new}"),
            };
            match git_heading.take() {
                Some(index) => lines[index] = note(&heading),
                None => lines.push(note(&heading)),
            }
            files.push(file_name(&new[4..], "b/"));
        } else if !is_decoration(line) {
            if line.starts_with("diff --git ") {
                git_heading = Some(lines.len());
            }
            lines.push(note(line.trim_start_matches("\\ ")));
        }
    }
    let others = lines.len() - in_hunks - files.len();
    let file = if let [only] = files[..] { only.to_owned() } else { String::new() };
    (in_hunks > 0 && others <= MAX_OTHER_LINES.max(in_hunks))
        .then(|| Reading::Patch { file, difference: Difference::of(lines) })
}

fn file_name<'a>(header: &'a str, prefix: &str) -> &'a str {
    let name = header.split('\t').next().unwrap_or_default();
    name.strip_prefix(prefix).unwrap_or(name)
}

/// Whether the line tells a reader nothing that the file's heading does not.
fn is_decoration(line: &str) -> bool {
    line.trim().bytes().all(|byte| byte == b'=')
        || ["```", "index ", "Index: "].iter().any(|start| line.starts_with(start))
}
