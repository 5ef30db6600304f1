//! Works out what taking items back would write, and what stands in its way. It changes nothing in the folders.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use wicket_base::paths::canonical;
use wicket_base::{Error, Result};

use crate::disk::{Anchor, DRAFT_NAME};
use crate::entry::is_folder;
use crate::{Change, Entry, Item, ItemKind, Lease, Omission, git, items, sqlite};

/// The mode of a folder that a forced restore must make, and that no item describes.
const PLAIN_FOLDER: Entry = Entry::Folder { mode: 0o755 };

/// How an item on the disk compares with its record.
#[derive(Debug, Clone, PartialEq)]
pub enum ItemState {
    /// It is as the span left it, or is partly restored.
    AsLeft,
    AsBefore,
    /// These paths hold something that a restore would lose.
    Edited(Vec<PathBuf>),
}

#[derive(Default)]
pub struct Plan {
    /// The paths that have changed since. Carrying the plan out overwrites them, after they have been copied.
    pub conflicts: BTreeSet<PathBuf>,
    /// The added folders that stay, because they hold something that is not being removed.
    pub kept: BTreeSet<PathBuf>,
    /// What the restore itself changes. Taking these back undoes it.
    pub items: Vec<Item>,
    pub(crate) writes: BTreeMap<PathBuf, Write>,
}

pub(crate) struct Write {
    pub root: PathBuf,
    pub found: Option<Entry>,
    pub wanted: Option<Entry>,
    /// A database's journal is removed before the database is replaced, since SQLite would apply it to the wrong data.
    pub is_journal: bool,
}

impl Lease {
    /// Returns what is at each of the item's paths now. Files are copied if there is room, so they can be read.
    pub fn current(&self, item: &Item) -> Result<Vec<Option<Entry>>> {
        let anchor = Anchor::open(&item.root)?;
        item.changes.iter().map(|change| self.entry_at(&anchor, &change.path)).collect()
    }

    /// Returns what is stored under exactly this name.
    fn entry_at(&self, anchor: &Anchor, path: &Path) -> Result<Option<Entry>> {
        Ok(self.entry_opened_by(anchor, path)?.filter(|_| twin_of(path).is_none()))
    }

    /// Returns what this path opens, which on a disk that ignores case may be stored under another name.
    pub(crate) fn entry_opened_by(&self, anchor: &Anchor, path: &Path) -> Result<Option<Entry>> {
        let reading = anchor.read(self, path, true).map_err(|cause| Error::file("read", path, cause))?;
        Ok(reading.map(|reading| reading.entry))
    }

    pub fn state(&self, item: &Item) -> Result<ItemState> {
        Ok(self.judge(item, &self.current(item)?))
    }

    fn judge(&self, item: &Item, current: &[Option<Entry>]) -> ItemState {
        let mut is_as_before = true;
        let mut edited = Vec::new();
        for (Change { path, before, after }, now) in item.changes.iter().zip(current) {
            let is = |entry: &Option<Entry>| git::is_equivalent(self, path, now.as_ref(), entry.as_ref());
            let is_added_to_git = item.kind == ItemKind::Repository && before.is_none() && is_folder(now.as_ref());
            if is(before) || is_added_to_git || now.is_some() && git::is_object(&item.root, path) {
                continue;
            }
            is_as_before = false;
            // A restore that was cut short leaves a path empty between two kinds, or a folder without its mode.
            let is_halfway = match now {
                None => is_folder(before.as_ref()) != is_folder(after.as_ref()) || is_journal(item, path),
                now => is_folder(now.as_ref()) && is_folder(before.as_ref()) && !is_folder(after.as_ref()),
            };
            let has_no_copy = now.as_ref().is_some_and(|now| now.omission().is_some());
            if has_no_copy || !is(after) && !is_halfway {
                edited.push(path.clone());
            }
        }
        let holds = |side: fn(&Change) -> Option<Entry>| {
            item.kind == ItemKind::Database
                && sqlite::is_same(self, current, &item.changes.iter().map(side).collect::<Vec<_>>())
        };
        if is_as_before {
            ItemState::AsBefore
        } else if edited.is_empty() || holds(|change| change.after.clone()) {
            ItemState::AsLeft
        } else if holds(|change| change.before.clone()) {
            ItemState::AsBefore
        } else if item.kind == ItemKind::Database {
            ItemState::Edited(vec![item.path.clone()])
        } else {
            ItemState::Edited(edited)
        }
    }

    /// Plans to take these items back. It fails if a copy that it needs is missing, or cannot be made.
    pub fn plan(&self, items: &[Item]) -> Result<Plan> {
        let mut plan = Plan::default();
        for item in items.iter().filter(|item| item.omission().is_none()) {
            let current = self.current(item)?;
            if let ItemState::Edited(paths) = self.judge(item, &current) {
                plan.conflicts.extend(paths);
            }
            for (change, found) in item.changes.iter().zip(current) {
                // Other work may rest on any of Git's objects, so they are put back but never replaced or removed.
                if found.is_some() && !is_folder(found.as_ref()) && git::is_object(&item.root, &change.path) {
                    continue;
                }
                let is_journal = is_journal(item, &change.path);
                let write = Write { root: item.root.clone(), found, wanted: change.before.clone(), is_journal };
                plan.writes.insert(change.path.clone(), write);
            }
        }
        self.plan_parents(&mut plan)?;
        self.plan_folder_removals(&mut plan)?;
        check_twins(&plan)?;
        self.check_copies(&plan)?;

        let mut by_root: BTreeMap<&Path, Vec<Change>> = BTreeMap::new();
        for (path, Write { root, found, wanted, .. }) in plan.writes.iter().filter(|(_, it)| it.found != it.wanted) {
            let change = Change { path: path.clone(), before: found.clone(), after: wanted.clone() };
            by_root.entry(root).or_default().push(change);
        }
        let unchanged = |path: &Path| plan.writes.get(path).and_then(|write| write.found.clone());
        let grouped = by_root.into_iter().flat_map(|(root, changes)| items::group(self, root, changes, &unchanged));
        plan.items = grouped.collect();
        Ok(plan)
    }

    /// Makes sure that there will be a real folder above everything that is written.
    fn plan_parents(&self, plan: &mut Plan) -> Result<()> {
        let mut parents = BTreeMap::new();
        for (path, write) in plan.writes.iter().filter(|(_, write)| write.wanted.is_some()) {
            let above = path.ancestors().skip(1).take_while(|above| above.starts_with(&write.root));
            parents.extend(above.map(|above| (above.to_owned(), write.root.clone())));
        }
        for (path, root) in parents {
            if is_folder(plan.writes.get(&path).and_then(|write| write.wanted.as_ref())) {
                continue;
            }
            let found = self.entry_at(&Anchor::open(&root)?, &path)?;
            if is_folder(found.as_ref()) {
                plan.writes.remove(&path);
            } else {
                plan.conflicts.insert(path.clone());
                plan.writes.insert(path, Write { root, found, wanted: Some(PLAIN_FOLDER), is_journal: false });
            }
        }
        Ok(())
    }

    /// Deals with what is in the folders that are to go, and is not itself to go.
    fn plan_folder_removals(&self, plan: &mut Plan) -> Result<()> {
        let goes = |write: &Write| is_folder(write.found.as_ref()) && !is_folder(write.wanted.as_ref());
        let folders: Vec<PathBuf> = plan.writes.iter().filter(|(_, it)| goes(it)).map(|it| it.0.clone()).collect();
        for folder in folders.into_iter().rev() {
            let root = plan.writes[&folder].root.clone();
            let anchor = Anchor::open(&root)?;
            let mut others = children(&anchor, &folder)?;
            others.retain(|path| !plan.writes.contains_key(path));
            if !others.is_empty() && plan.writes[&folder].wanted.is_none() {
                // Taking a new repository's own files away would break the work that has been done in it since.
                let repository = git::repository_of(&root, &folder);
                let is_work = |path: &PathBuf| !plan.kept.contains(path) && !git::is_object(&root, path);
                if repository.and_then(|it| plan.writes.get(it)).is_some_and(goes) && others.iter().any(is_work) {
                    plan.conflicts.extend(repository.map(Path::to_owned));
                }
                plan.writes.remove(&folder);
                plan.kept.insert(folder);
                continue;
            }
            plan.conflicts.extend(others.iter().cloned());
            while let Some(path) = others.pop() {
                let found = self.entry_at(&anchor, &path)?;
                if git::is_object(&root, &path) || self.store.excluded.contains(&path) {
                    let message =
                        format!("{} cannot be restored, because {} is in it.", folder.display(), path.display());
                    return Err(Error::other(message).hint("Move that folder away, then undo again."));
                } else if is_folder(found.as_ref()) {
                    others.extend(children(&anchor, &path)?);
                }
                plan.kept.remove(&path);
                plan.writes.insert(path, Write { root: root.clone(), found, wanted: None, is_journal: false });
            }
        }
        Ok(())
    }

    fn check_copies(&self, plan: &Plan) -> Result<()> {
        let is_lost =
            |entry: &Option<Entry>| entry.as_ref().and_then(Entry::hash).is_some_and(|it| !self.is_intact(&it));
        for (path, write) in plan.writes.iter().filter(|(_, write)| write.found != write.wanted || write.is_journal) {
            if is_lost(&write.wanted) {
                return Err(Error::other(format!("The copy of {} is missing or damaged.", path.display()))
                    .hint("Nothing was written. The other files can be undone by naming them."));
            } else if write.found.as_ref().and_then(Entry::omission).is_some_and(Omission::may_hold_work) {
                let message = format!("{} is too large to copy, so replacing it would lose it.", path.display());
                return Err(Error::other(message).hint("Nothing was written. Move that file away, then undo again."));
            } else if is_lost(&write.found) {
                return Err(Error::other(format!("{} could not be copied before it is replaced.", path.display()))
                    .hint(format!(
                        "Nothing was written. Free some space on the disk of {}.",
                        self.store.dir.display()
                    )));
            }
        }
        Ok(())
    }
}

/// Returns the path that differs from this one only in case, if the disk has that and takes the two for the same.
fn twin_of(path: &Path) -> Option<PathBuf> {
    if cfg!(target_os = "linux") {
        return None;
    }
    let stored = match path.is_symlink() {
        true => canonical(path.parent()?).ok()?.join(path.file_name()?),
        false => canonical(path).ok()?,
    };
    let lower = |path: &Path| path.to_string_lossy().to_lowercase();
    (stored != path && lower(&stored) == lower(path)).then_some(stored)
}

/// Fails if a write would land on a twin that the plan does not remove first.
fn check_twins(plan: &Plan) -> Result<()> {
    let stays = |twin: &PathBuf| plan.writes.get(twin).is_none_or(|write| write.wanted.is_some());
    for (path, _) in plan.writes.iter().filter(|(_, write)| write.wanted.is_some()) {
        if let Some(twin) = twin_of(path).filter(stays) {
            let message = format!("{} cannot be restored, because {} is in its place.", path.display(), twin.display());
            return Err(Error::other(message).hint("Nothing was written. Undo both together, or move that one away."));
        }
    }
    Ok(())
}

fn is_journal(item: &Item, path: &Path) -> bool {
    item.kind == ItemKind::Database && path != item.path
}

fn children(anchor: &Anchor, folder: &Path) -> Result<Vec<PathBuf>> {
    let list = || -> std::io::Result<Vec<PathBuf>> {
        let place = anchor.place(folder)?;
        let entries = cap_fs_ext::DirExt::open_dir_nofollow(&place.dir, place.name)?.entries()?;
        entries.map(|entry| Ok(folder.join(entry?.file_name()))).collect()
    };
    let mut paths = list().map_err(|cause| Error::file("read", folder, cause))?;
    paths.retain(|path| !path.ends_with(DRAFT_NAME));
    Ok(paths)
}
