//! Shows how two states of a changed item differ: by lines for a text, and in a sentence for anything else.

use wicket_base::mask::Mask;
use wicket_policy::diff::{DiffLine, DiffLineKind, Difference};
use wicket_snapshots::{Change, Entry, Item, ItemKind, Lease};

use super::promise::explain;

pub(super) const MAX_COMPARED_BYTES: u64 = 4 << 20;
const MAX_NOTES: usize = 200;

/// Returns the text of a file, or an empty one where there is no file.
fn text(lease: &Lease, entry: Option<&Entry>, limit: u64) -> Option<String> {
    let Some(entry) = entry else { return Some(String::new()) };
    let bytes = (entry.size() <= limit).then(|| lease.read(entry))??;
    String::from_utf8(bytes).ok().filter(|text| !text.contains('\0'))
}

fn texts(lease: &Lease, item: &Item, limit: u64) -> Option<(String, String)> {
    let change = item.own_change().filter(|_| item.kind == ItemKind::File)?;
    Some((text(lease, change.before.as_ref(), limit)?, text(lease, change.after.as_ref(), limit)?))
}

/// Returns the numbers of added and removed lines, if the item is a text of at most `limit` bytes.
pub(super) fn count_lines(lease: &Lease, item: &Item, limit: u64) -> Option<(u32, u32)> {
    let (before, after) = texts(lease, item, limit)?;
    let Difference { added, removed, .. } = Difference::between(&before, &after);
    Some((added as u32, removed as u32))
}

pub(super) fn difference(lease: &Lease, masks: &Mask, item: &Item) -> Difference {
    let note = |text: String| DiffLine::new(DiffLineKind::Note, masks.text(&text), None);
    let mut changed = item.changes.iter().filter(|change| change.before != change.after);
    let Some((before, after)) = texts(lease, item, MAX_COMPARED_BYTES) else {
        let line = |Change { path, before, after }: &Change| {
            let name = path.strip_prefix(item.path.with_file_name("")).unwrap_or(path).display();
            note(match (before, after) {
                (Some(before), Some(after)) if before.omission().is_none() => {
                    format!("{name} was {}, and became {}", noun(before), noun(after))
                }
                (Some(before), Some(_)) => format!("{name} has changed: {}", noun(before)),
                (Some(before), None) => format!("{name} was removed: {}", noun(before)),
                (None, after) => format!("{name} was added: {}", after.as_ref().map(noun).unwrap_or_default()),
            })
        };
        let mut lines: Vec<DiffLine> = changed.by_ref().take(MAX_NOTES).map(line).collect();
        lines.extend(Some(changed.count()).filter(|more| *more > 0).map(|more| note(format!("{more} more files"))));
        return Difference { lines, ..Difference::default() };
    };
    let mut difference = Difference::between(&masks.text(&before), &masks.text(&after));
    if difference.lines.is_empty() && before != after {
        difference.lines.push(note("Only a masked secret has changed".into()));
    }
    match changed.next().map(|change| (&change.before, &change.after)) {
        Some((Some(Entry::File { mode: old, .. }), Some(Entry::File { mode: new, .. }))) if old != new => {
            difference.lines.push(note(format!("The mode was {old:o}, and became {new:o}")));
        }
        Some(_) if difference.lines.is_empty() => difference.lines.push(note("The file is empty".into())),
        _ => {}
    }
    difference
}

fn noun(entry: &Entry) -> String {
    match entry {
        Entry::File { size, .. } => format!("a file of {}", wicket_base::text::counted(*size as usize, "byte")),
        Entry::Folder { mode } => format!("a folder with the mode {mode:o}"),
        Entry::Link { target } => format!("a link to {}", target.display()),
        Entry::LeftOut { reason, .. } => format!("something with no copy, because {}", explain(*reason)),
    }
}
