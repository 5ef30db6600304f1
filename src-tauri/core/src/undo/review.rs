//! Turns the recorded changes of a call or a session into one change for each path, and describes those.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;
use std::time::{Duration, Instant};

use wicket_base::Result;
use wicket_base::mask::Mask;
use wicket_snapshots::{Entry, Item, ItemKind, ItemState, Lease, Step, merge};

use super::difference::{MAX_COMPARED_BYTES, count_lines};
use super::promise::explain;
use super::store::{Doubt, StoredChange};
use super::types::{ChangesOf, FileChange, FileChangeKind, FileKind};

/// A list waits at most this long for lines to be counted.
const COUNTING_TIME: Duration = Duration::from_secs(1);
const MOVED_IN: &str = "It seems to have been moved here from a place that has no copy. An undo would remove it, and not put it back there.";

/// All that a call or a session did to one path.
pub(super) struct NetChange {
    pub item: Item,
    /// The recorded changes that it stands for, and their calls.
    pub ids: Vec<i64>,
    pub calls: Vec<i64>,
    pub doubt: Option<Doubt>,
    /// Whether something else changed the path between two of the calls.
    pub has_gap: bool,
    pub is_undone: bool,
    /// The latest undo that took it back and can be undone in turn.
    pub undone_by: Option<i64>,
    pub has_expired: bool,
    pub is_listed: bool,
}

/// Returns the changes in the order of their paths. Where a path has both certain and uncertain changes, the uncertain
/// ones count only `with_uncertain`.
pub(super) fn net_changes(lease: &Lease, of: ChangesOf, rows: &[StoredChange], with_uncertain: bool) -> Vec<NetChange> {
    let doubt =
        |row: &StoredChange| row.doubt.filter(|it| *it != Doubt::OwnOverlap || matches!(of, ChangesOf::Call(_)));
    let mut by_path: BTreeMap<&Path, Vec<&StoredChange>> = BTreeMap::new();
    rows.iter().for_each(|row| by_path.entry(&row.item.path).or_default().push(row));
    let net = |mut rows: Vec<&StoredChange>| {
        let is_undone = rows.iter().all(|row| row.is_undone);
        rows.retain(|row| row.is_undone == is_undone);
        let certain_since = rows.iter().filter(|row| doubt(row).is_none()).map(|row| row.began).min();
        let is_certain = certain_since.is_some();
        // The path goes back to how the first certain change found it, so an uncertain one before that still stands.
        let is_covered = |row: &StoredChange| {
            with_uncertain || doubt(row).is_none() || certain_since.is_none_or(|since| row.ended >= since)
        };
        let ids = rows.iter().filter(|row| is_covered(row)).map(|row| row.id).collect();
        rows.retain(|row| with_uncertain || !is_certain || doubt(row).is_none());
        let steps = rows.iter().map(|row| Step { item: &row.item, began: row.began, ended: row.ended });
        let (item, has_gap) = merge(lease, steps.collect())?;
        item.changes.iter().any(|change| change.before != change.after).then(|| NetChange {
            item,
            ids,
            calls: rows.iter().map(|row| row.call).collect(),
            doubt: rows.iter().find_map(|row| doubt(row)).filter(|_| !is_certain),
            has_gap,
            is_undone,
            undone_by: rows.iter().filter_map(|row| row.undone_by).max(),
            has_expired: rows.iter().any(|row| row.has_expired),
            is_listed: true,
        })
    };
    let mut changes: Vec<NetChange> = by_path.into_values().filter_map(net).collect();
    let listed = listed(&changes.iter().map(|change| &change.item).collect::<Vec<_>>());
    changes.iter_mut().zip(listed).for_each(|(change, is_listed)| change.is_listed = is_listed);
    changes
}

/// Says of each item, sorted by path, whether it is shown. A folder that came or went is not, if something in it is.
pub(super) fn listed(items: &[&Item]) -> Vec<bool> {
    let holds_next =
        |number: usize| items.get(number + 1).is_some_and(|next| next.path.starts_with(&items[number].path));
    (0..items.len()).map(|number| !(items[number].is_whole_folder() && holds_next(number))).collect()
}

pub(super) fn change_kind(item: &Item) -> FileChangeKind {
    match item.own_change() {
        Some(own) if own.before.is_none() => FileChangeKind::Added,
        Some(own) if own.after.is_none() => FileChangeKind::Removed,
        _ => FileChangeKind::Modified,
    }
}

pub(super) fn shown_path(masks: &Mask, path: &Path) -> String {
    masks.text(&path.to_string_lossy()).into()
}

impl NetChange {
    pub fn has_copy(&self) -> bool {
        !self.has_expired && self.item.omission().is_none()
    }

    /// Returns those of the `asked` paths, as a front end gives them, that are this change's path or a folder above it.
    pub fn paths_around<'a>(&self, masks: &Mask, asked: &HashSet<&'a Path>) -> Vec<&'a Path> {
        let shown = shown_path(masks, &self.item.path);
        let around = Path::new(&shown).ancestors().chain(self.item.path.ancestors());
        around.filter_map(|path| asked.get(path).copied()).collect()
    }

    /// Returns what has happened to the item since, which an undo would take back too.
    pub fn later_edits(&self, lease: &Lease) -> Result<Item> {
        let mut item = self.item.clone();
        for (change, now) in item.changes.iter_mut().zip(lease.current(&self.item)?) {
            let left = std::mem::replace(&mut change.after, now);
            // An edit between two calls is in neither state alone, so all that an undo would lose is shown.
            if !self.has_gap {
                change.before = left;
            }
        }
        Ok(item)
    }

    fn note(&self) -> Option<String> {
        if let Some(omission) = self.item.omission() {
            return Some(format!("It has no copy, because {}.", explain(omission)));
        } else if self.has_expired {
            return Some("Its copy has been removed, as the settings undo-days and undo-size require.".into());
        }
        let reason = match self.doubt? {
            Doubt::Unnamed => "The call names other paths",
            Doubt::Overlap | Doubt::OwnOverlap => "Another call ran at the same time",
            Doubt::Interrupted => "Wicket ended during the call and compared the files later",
            Doubt::MovedIn => return Some(MOVED_IN.into()),
        };
        Some(format!("{reason}, so something else may have made this change."))
    }

    fn describe(&self, lease: &Lease, masks: &Mask, counts_lines: bool) -> FileChange {
        let item = &self.item;
        let short = |path: &Path| match path.strip_prefix(&item.root) {
            Ok(inner) if path != item.root => inner.display().to_string(),
            _ => path.display().to_string(),
        };
        let entry = item.own_change().and_then(|own| own.after.as_ref().or(own.before.as_ref()));
        let kind = match (item.kind, entry) {
            (ItemKind::Repository, _) => FileKind::Repository,
            (ItemKind::Database, _) => FileKind::Database,
            (_, Some(Entry::Folder { .. })) => FileKind::Folder,
            (_, Some(Entry::LeftOut { reason, .. })) if reason.is_cache() && item.path != item.root => FileKind::Folder,
            (_, Some(Entry::Link { .. })) => FileKind::Link,
            _ => FileKind::File,
        };
        let repository = (kind == FileKind::Repository).then(|| lease.describe_repository(item));
        let name = repository.as_ref().map_or_else(
            || short(&item.path),
            |repository| {
                let folder = item.path.parent().filter(|folder| *folder != item.root && item.path != item.root);
                let place = folder.map(|folder| format!(" in {}", short(folder))).unwrap_or_default();
                let pushed = repository.is_pushed.map_or("", |it| if it { ", pushed" } else { ", not pushed" });
                format!("Git{place}: {}{pushed}", repository.summary)
            },
        );
        let state = (self.has_copy() && !self.is_undone).then(|| lease.state(item));
        let is_as_before = matches!(state, Some(Ok(ItemState::AsBefore)));
        let lines = counts_lines.then(|| count_lines(lease, item, MAX_COMPARED_BYTES)).flatten();
        FileChange {
            path: shown_path(masks, &item.path),
            change: change_kind(item),
            kind,
            name: masks.text(&name).into(),
            added: lines.map(|(added, _)| added),
            removed: lines.map(|(_, removed)| removed),
            pushed: repository.and_then(|repository| repository.is_pushed),
            uncertain: self.doubt.is_some(),
            edited_since: state.is_some_and(|state| !is_as_before && (self.has_gap || state != Ok(ItemState::AsLeft))),
            undone: self.is_undone || is_as_before,
            undone_by: self.undone_by,
            copied: self.has_copy(),
            note: self.note(),
        }
    }
}

/// Describes those of the changes that are shown. Repositories come last, after the files that they are about.
pub(super) fn describe<'a>(
    lease: &Lease,
    masks: &Mask,
    changes: impl Iterator<Item = &'a NetChange>,
) -> Vec<FileChange> {
    let began = Instant::now();
    let listed = changes.filter(|change| change.is_listed);
    let mut files: Vec<_> = listed.map(|it| it.describe(lease, masks, began.elapsed() < COUNTING_TIME)).collect();
    files.sort_by_key(|file| file.kind == FileKind::Repository);
    files
}
