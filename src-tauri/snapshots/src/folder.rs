//! Keeps the copy of one folder current, and finds what changes in it between two moments.

use std::collections::{BTreeMap, HashSet};
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use parking_lot::Mutex;
use wicket_base::{Error, Result};

use crate::entry::{Stamp, is_folder};
use crate::index::Index;
use crate::left_out::PACKAGES;
use crate::scan::{Findings, Purpose, Scan, too_large};
use crate::watcher::Watcher;
use crate::{Entry, Item, Lease, Mark, Omission, Store, items, processes};

pub struct Folder {
    store: Arc<Store>,
    root: PathBuf,
    state: Mutex<State>,
    /// The spans that were dropped. They are kept apart from the state, so that a drop never waits for a scan.
    dropped: Mutex<Vec<u64>>,
}

/// What the caller knows that bears on one look at a folder.
pub struct Hints<'a> {
    /// The most room that the folder's copy may take.
    pub limit: u64,
    /// Files that are read even if nothing suggests that they have changed.
    pub paths: &'a [PathBuf],
    /// The processes that are about to write, or have just written. The files that they have mapped are read too.
    pub processes: &'a [u32],
    /// Hears how many files of how many have been copied, and returns whether to go on.
    pub progress: &'a (dyn Fn(u64, u64) -> bool + Sync),
}

#[derive(Default)]
struct State {
    index: Index,
    watcher: Option<Watcher>,
    /// Whether a watcher has been tried, and could not cover the folder.
    is_unwatchable: bool,
    /// Whether the index and the watcher's events together account for everything on the disk.
    is_in_step: bool,
    root_inode: Option<u64>,
    /// The files that the next look must read.
    suspects: HashSet<PathBuf>,
    /// The files with several names.
    linked: HashSet<PathBuf>,
    /// The processes that had files mapped when they were last asked.
    mappers: HashSet<u32>,
    spans_begun: u64,
}

/// What a current copy of a folder holds.
#[derive(Debug, Clone)]
pub struct Coverage {
    pub root: PathBuf,
    pub left_out: BTreeMap<PathBuf, Omission>,
}

impl Coverage {
    /// Returns why this path has no copy, or would get none if it were made.
    pub fn omission(&self, path: &Path) -> Option<Omission> {
        let Ok(inner) = path.strip_prefix(&self.root) else { return Some(Omission::Outside) };
        let by_name = || inner.iter().any(|name| name == PACKAGES).then_some(Omission::Packages);
        path.ancestors().find_map(|path| self.left_out.get(path).copied()).or_else(by_name)
    }

    /// Finds something in this path that has no copy, for a reason that `matters`.
    pub fn left_out_in(&self, path: &Path, matters: fn(Omission) -> bool) -> Option<(&Path, Omission)> {
        let mut left_out = self.left_out.iter().map(|(inner, reason)| (inner.as_path(), *reason));
        left_out.find(|(inner, reason)| matters(*reason) && inner.starts_with(path))
    }
}

/// The time from a current copy of a folder to a comparison with it. Spans may overlap.
pub struct Span {
    folder: Arc<Folder>,
    id: u64,
    lease: Lease,
    pub coverage: Coverage,
    /// With this, [`Folder::changes_since`] can finish the span if its process is killed.
    pub mark: Mark,
}

impl Folder {
    /// Touches no file. `root` is canonical.
    pub fn new(store: Arc<Store>, root: PathBuf) -> Arc<Self> {
        Arc::new(Self { store, root, state: Mutex::default(), dropped: Mutex::default() })
    }

    /// Brings the copy up to date and begins a span. An error means that there is no whole copy.
    pub fn begin(self: &Arc<Self>, hints: &Hints) -> Result<Span> {
        let lease = self.store.lease()?;
        let mut state = self.state.lock();
        for span in self.dropped.lock().drain(..) {
            state.index.spans.remove(&span);
        }
        self.look(&mut state, &lease, hints, Purpose::Copy)?;
        if state.index.room > hints.limit {
            return Err(too_large(&self.root));
        }
        state.spans_begun += 1;
        let id = state.spans_begun;
        state.index.spans.insert(id, BTreeMap::new());
        let coverage = Coverage { root: self.root.clone(), left_out: state.index.left_out.clone() };
        Ok(Span { folder: self.clone(), id, lease, coverage, mark: state.index.mark })
    }

    /// Returns what has changed since a span began in any process, or `None` if that moment is no longer on record.
    pub fn changes_since(&self, mark: Mark, hints: &Hints) -> Result<Option<Vec<Item>>> {
        let lease = self.store.lease()?;
        let mut state = State::default();
        state.index.catch_up(&self.root, &self.lock_log()?, mark.offset).map_err(|cause| self.log_error(cause))?;
        if state.index.mark != mark {
            return Ok(None);
        }
        state.index.spans.insert(0, BTreeMap::new());
        self.compare(&mut state, &lease, 0, hints).map(Some)
    }

    fn compare(&self, state: &mut State, lease: &Lease, span: u64, hints: &Hints) -> Result<Vec<Item>> {
        self.look(state, lease, hints, Purpose::Compare)?;
        let earlier = state.index.spans.remove(&span).unwrap_or_default();
        let changes = state.index.changes_from(earlier);
        Ok(items::group(lease, &self.root, changes, &|path| state.index.entry(path).cloned()))
    }

    fn lock_log(&self) -> Result<File> {
        let log = self.store.open(&self.store.index_path(&self.root))?;
        log.lock().map_err(|cause| self.log_error(cause))?;
        Ok(log)
    }

    fn log_error(&self, cause: std::io::Error) -> Error {
        Error::file("write", &self.store.index_path(&self.root), cause)
    }

    /// Makes the index say what is on the disk.
    fn look(&self, state: &mut State, lease: &Lease, hints: &Hints, purpose: Purpose) -> Result<()> {
        let log = self.lock_log()?;
        // A failure below leaves this false, so the events that it has used up are made good by a whole scan.
        let was_in_step = std::mem::take(&mut state.is_in_step);
        let is_new_log = state.index.catch_up(&self.root, &log, u64::MAX).map_err(|cause| self.log_error(cause))?;
        // The log's time tells a cleanup when the folder was last used.
        log.set_modified(SystemTime::now()).map_err(|cause| self.log_error(cause))?;

        let mut events = HashSet::new();
        let has_all_events = state.watcher.as_mut().is_some_and(|watcher| watcher.drain(&mut events));
        // No event tells that a folder above the root was moved.
        let root_inode = self.root.symlink_metadata().ok().map(|root| Stamp::of(&root).inode);
        let is_same_root = std::mem::replace(&mut state.root_inode, root_inode) == root_inode;
        let is_resumed = was_in_step && !is_new_log && is_same_root;
        let mut is_whole = !(is_resumed && has_all_events && is_folder(state.index.entry(&self.root)));
        if state.watcher.is_none() && !state.is_unwatchable {
            state.watcher = Watcher::new();
        }
        let mapped = self.mapped_files(state, hints, !is_resumed);
        state.suspects.extend(events.iter().chain(hints.paths).chain(&mapped).cloned());

        let mut recorded = Ok(());
        loop {
            if is_whole {
                events.insert(self.root.clone());
            }
            let files = state.suspects.union(&state.linked).cloned().collect();
            let State { index, watcher, suspects, .. } = &mut *state;
            let watcher = watcher.as_mut();
            let found = Findings::default();
            let scan = Scan { lease, root: &self.root, index, watcher, hints, purpose, suspects, found };
            // The watches of a folder that has no copy would only use up the system's supply.
            let mut found = scan.run(&events, &files).inspect_err(|_| state.watcher = None)?;
            for (path, node) in &mut found.updates {
                node.iter_mut().filter(|_| mapped.contains(path)).for_each(|node| node.stamp = None);
            }
            let is_file = |index: &Index, path: &PathBuf| matches!(index.entry(path), Some(Entry::File { .. }));
            recorded = recorded.and(state.index.record(&log, found.updates).map_err(|cause| self.log_error(cause)));
            state.suspects = found.uncopied.into_iter().collect();
            let has_new_link = found.linked.iter().any(|path| !state.linked.contains(path));
            state.linked = found.linked.into_iter().filter(|path| is_file(&state.index, path)).collect();
            // A file that has gained a name may have been written through it, with no event for its first name.
            if is_whole || !has_new_link || recorded.is_err() {
                break;
            }
            is_whole = true;
            events.clear();
        }
        if state.watcher.take_if(|watcher| !watcher.is_complete()).is_some() {
            state.is_unwatchable = true;
        }
        state.is_in_step = true;
        if purpose == Purpose::Copy { recorded } else { Ok(()) }
    }

    /// Asking every process takes too long to do for each call, so that is done only when `is_thorough`.
    fn mapped_files(&self, state: &mut State, hints: &Hints, is_thorough: bool) -> HashSet<PathBuf> {
        state.mappers.extend(hints.processes);
        if is_thorough {
            state.mappers.extend(processes::all());
        }
        let mut mapped = HashSet::new();
        state.mappers.retain(|&process| {
            let files = processes::mapped_files(process, &self.root);
            let has_any = !files.is_empty();
            mapped.extend(files);
            has_any
        });
        mapped
    }
}

impl Span {
    /// Returns what has changed since the span began. Keep the span until the items are stored where a cleanup looks.
    pub fn finish(&self, hints: &Hints) -> Result<Vec<Item>> {
        self.folder.compare(&mut self.folder.state.lock(), &self.lease, self.id, hints)
    }

    pub fn lease(&self) -> &Lease {
        &self.lease
    }
}

impl Drop for Span {
    fn drop(&mut self) {
        self.folder.dropped.lock().push(self.id);
    }
}
