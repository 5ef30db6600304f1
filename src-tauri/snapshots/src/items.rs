//! Groups changes into the items that are shown and undone as one, and merges an item's changes over several spans.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use crate::entry::is_folder;
use crate::{Change, Entry, Hash, Lease, Omission, git, sqlite};

/// The numbers are stored.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum ItemKind {
    /// One file, link or folder.
    File = 0,
    /// A SQLite database. Its changes list it and each of its journals, whether or not they have changed.
    Database = 1,
    /// All that has changed in one `.git` folder.
    Repository = 2,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Item {
    /// The copied folder that it is in.
    pub root: PathBuf,
    pub path: PathBuf,
    pub kind: ItemKind,
    /// These are sorted by path, and there is at least one.
    pub changes: Vec<Change>,
}

impl Item {
    /// Returns the change at the item's own path. A repository has one only if it was added or removed as a whole.
    pub fn own_change(&self) -> Option<&Change> {
        self.changes.first().filter(|change| change.path == self.path)
    }

    /// Returns why the item cannot be restored, if it cannot.
    pub fn omission(&self) -> Option<Omission> {
        let lost = |change: &Change| change.before.as_ref().or(change.after.as_ref())?.omission();
        self.changes.iter().find_map(lost).filter(|_| self.kind != ItemKind::Repository)
    }

    /// Whether the item is a folder that was added or removed.
    pub fn is_whole_folder(&self) -> bool {
        let [Change { before, after, .. }] = &self.changes[..] else { return false };
        self.kind == ItemKind::File
            && (before.is_none() && is_folder(after.as_ref()) || after.is_none() && is_folder(before.as_ref()))
    }

    /// Returns the contents that the item needs from the store.
    pub fn hashes(&self) -> impl Iterator<Item = Hash> {
        self.changes.iter().flat_map(|change| [&change.before, &change.after]).flatten().filter_map(Entry::hash)
    }
}

/// `changes` are sorted by path. `now` returns the entry of a path that has not changed.
pub(crate) fn group(
    lease: &Lease,
    root: &Path,
    changes: Vec<Change>,
    now: &dyn Fn(&Path) -> Option<Entry>,
) -> Vec<Item> {
    // What is in a folder that is left out at either moment has only left or entered the index, not the disk.
    let is_left_out = |entry: &Option<Entry>| entry.as_ref().is_some_and(|entry| entry.omission().is_some());
    let hidden = changes.iter().filter(|change| is_left_out(&change.before) || is_left_out(&change.after));
    let hidden: HashSet<PathBuf> = hidden.map(|change| change.path.clone()).collect();
    let changes: BTreeMap<PathBuf, Change> = changes
        .into_iter()
        .filter(|change| hidden.is_empty() || !change.path.ancestors().skip(1).any(|above| hidden.contains(above)))
        .map(|change| (change.path.clone(), change))
        .collect();
    let change_at = |path: &Path| match changes.get(path) {
        Some(change) => change.clone(),
        None => Change { path: path.into(), before: now(path), after: now(path) },
    };

    let mut items: BTreeMap<PathBuf, Item> = BTreeMap::new();
    let item = |path: &Path, kind, changes| Item { root: root.into(), path: path.into(), kind, changes };
    for (path, change) in &changes {
        let is_own_folder = is_folder(change.before.as_ref()) || is_folder(change.after.as_ref());
        if let Some(repository) = git::repository_of(root, path).filter(|it| it != path || is_own_folder)
            && !is_left_out(&change.before)
        {
            let is_added_without_copy = change.before.is_none() && is_left_out(&change.after);
            if !git::is_added_object(root, change) && !is_added_without_copy {
                let empty = || item(repository, ItemKind::Repository, Vec::new());
                items.entry(repository.into()).or_insert_with(empty).changes.push(change.clone());
            }
        } else if let Some(database) = sqlite::database_of(lease, path, &change_at).filter(|it| it.starts_with(root)) {
            let members = sqlite::members(&database).filter(|member| member.starts_with(root));
            let members = members.map(|member| change_at(&member)).collect();
            items.insert(database.clone(), item(&database, ItemKind::Database, members));
        } else {
            items.insert(path.clone(), item(path, ItemKind::File, vec![change.clone()]));
        }
    }
    let matters = |item: &Item| match item.kind {
        ItemKind::File => true,
        ItemKind::Database => sqlite::has_changed(&item.changes),
        ItemKind::Repository => git::has_changed(lease, item),
    };
    items.into_values().filter(matters).collect()
}

/// An item as one span saw it, with the times of that span.
pub struct Step<'a> {
    pub item: &'a Item,
    pub began: i64,
    pub ended: i64,
}

/// Merges the steps of one item into its change from first to last. Also returns whether something else changed it
/// between two steps, since restoring it would take that back too. Returns `None` for no steps.
pub fn merge(lease: &Lease, mut steps: Vec<Step>) -> Option<(Item, bool)> {
    steps.sort_by_key(|step| step.ended);
    let mut merged: BTreeMap<&Path, (Change, i64, i64)> = BTreeMap::new();
    let mut has_gap = false;
    for (number, step) in steps.iter().enumerate() {
        let previous = number.checked_sub(1).map(|number| &steps[number]);
        let is_same_database = previous.is_some_and(|previous| {
            let left: Vec<_> = previous.item.changes.iter().map(|change| change.after.clone()).collect();
            let found: Vec<_> = step.item.changes.iter().map(|change| change.before.clone()).collect();
            step.item.kind == ItemKind::Database && sqlite::is_same(lease, &left, &found)
        });
        for change in &step.item.changes {
            let (whole, began, ended) = merged.entry(&change.path).or_insert((change.clone(), step.began, i64::MAX));
            // Spans that overlap both see the changes of the time that they share.
            has_gap |= step.began >= *ended
                && !is_same_database
                && !git::is_equivalent(lease, &change.path, whole.after.as_ref(), change.before.as_ref());
            if step.began < *began {
                whole.before = change.before.clone();
                *began = step.began;
            }
            whole.after = change.after.clone();
            *ended = step.ended;
        }
    }
    let last = steps.last()?.item;
    let kind = steps.iter().map(|step| step.item.kind).max()?;
    let changes = merged.into_values().map(|(change, ..)| change).collect();
    Some((Item { root: last.root.clone(), path: last.path.clone(), kind, changes }, has_gap))
}
