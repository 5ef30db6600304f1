//! Compares a folder, or some paths in it, with its index, and copies the files that are new or have changed.

use std::collections::{BTreeSet, HashSet};
use std::ffi::OsString;
use std::fs::{self, Metadata};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};

use wicket_base::places::System;
use wicket_base::{Error, ErrorCode, Result};

use crate::disk::{Anchor, DRAFT_NAME, uncopied};
use crate::entry::{Stamp, is_folder, mode_of, now};
use crate::index::{Index, Node, Update};
use crate::store::room_for;
use crate::watcher::Watcher;
use crate::{Entry, Hints, Lease, Omission, git, left_out};

/// The index of a folder with more entries than this would take too much memory.
const MAX_ENTRIES: usize = 1_000_000;
/// Folders are listed in batches of this size, so that one that is too large is refused early.
const FOLDERS_PER_BATCH: usize = 256;
const JOBS_PER_THREAD: usize = 32;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Purpose {
    /// The copy must be whole, or the scan fails.
    Copy,
    /// Every change must be found, even where there is no room for a copy.
    Compare,
}

pub(crate) struct Scan<'a> {
    pub lease: &'a Lease,
    pub root: &'a Path,
    pub index: &'a Index,
    pub watcher: Option<&'a mut Watcher>,
    pub hints: &'a Hints<'a>,
    pub purpose: Purpose,
    /// The files that are read whatever their stamps say.
    pub suspects: &'a HashSet<PathBuf>,
    pub found: Findings,
}

#[derive(Default)]
pub(crate) struct Findings {
    pub updates: Vec<Update>,
    /// The files that have other names, through which they can change without an event.
    pub linked: Vec<PathBuf>,
    /// The files that were hashed but not copied.
    pub uncopied: Vec<PathBuf>,
    /// The folders that are left out, and in which something has had an event.
    touched: HashSet<PathBuf>,
    to_list: Vec<(PathBuf, Metadata)>,
    to_read: Vec<(PathBuf, Stamp)>,
    entries: usize,
    room: u64,
}

pub(crate) fn too_large(root: &Path) -> Error {
    Error::invalid(format!("{} holds more than there is room for.", root.display()))
}

impl Scan<'_> {
    /// Looks at the paths that have had events, with all that is in them, and at `files`, unless they are folders.
    pub fn run(mut self, events: &HashSet<PathBuf>, files: &HashSet<PathBuf>) -> Result<Findings> {
        let mut starts = BTreeSet::new();
        for path in events.iter().filter(|path| path.starts_with(self.root)) {
            // A marker decides whether the folder around it is left out.
            let is_marker = left_out::MARKERS.iter().any(|(name, _)| path.ends_with(name)) && path != self.root;
            let start = self.nearest_known(path.parent().filter(|_| is_marker).unwrap_or(path));
            if start != path && self.index.left_out.get(start).is_some_and(|reason| reason.is_cache()) {
                self.found.touched.insert(start.into());
                if let Some(watcher) = &mut self.watcher {
                    watcher.watch_left_out(path);
                }
            }
            starts.insert(start);
        }
        let files = files.iter().filter(|path| path.starts_with(self.root) && self.nearest_known(path) == *path);
        starts.extend(files.map(PathBuf::as_path).filter(|path| !is_folder(self.index.entry(path))));

        let mut covered: Option<&Path> = None;
        for path in starts {
            if covered.is_none_or(|covered| !path.starts_with(covered)) {
                self.visit(path.into(), self.index.node(path), path.symlink_metadata());
                covered = Some(path);
            }
        }
        self.list_folders()?;
        self.read_files()?;
        Ok(self.found)
    }

    /// Returns the first of the path and the folders above it whose own folder is in the index.
    fn nearest_known<'p>(&self, path: &'p Path) -> &'p Path {
        let is_known =
            |path: &&Path| *path == self.root || path.parent().is_some_and(|it| is_folder(self.index.entry(it)));
        path.ancestors().find(is_known).unwrap_or(path)
    }

    fn update(&mut self, path: PathBuf, known: Option<&Node>, node: Option<Node>) {
        if known != node.as_ref() {
            self.found.updates.push((path, node));
        }
    }

    fn visit(&mut self, path: PathBuf, known: Option<&Node>, metadata: io::Result<Metadata>) {
        self.found.entries += 1;
        // On Windows, `a.` would be read as `a`, and `nul` as a device.
        if cfg!(windows) && path.file_name().is_some_and(|name| !System::THIS.is_plain_name(&name.to_string_lossy())) {
            return self.update(path, known, unreadable(0));
        }
        let metadata = match metadata {
            Ok(metadata) if !path.ends_with(DRAFT_NAME) => metadata,
            Err(cause) if !is_gone(&cause) => return self.update(path, known, unreadable(0)),
            _ => return self.update(path, known, None),
        };
        if metadata.is_dir() {
            return self.visit_folder(path, known, metadata);
        }
        let stamp = Stamp::of(&metadata);
        if !metadata.is_symlink() {
            if let Some(entry) = uncopied(&metadata) {
                return self.update(path, known, Some(Node { entry, stamp: None }));
            }
            self.found.room += room_for(stamp.size);
            if has_other_names(&metadata) && !git::is_object(self.root, &path) {
                self.found.linked.push(path.clone());
            }
        }
        if known.is_none_or(|node| node.stamp != Some(stamp)) || self.suspects.contains(&path) {
            self.found.to_read.push((path, stamp));
        }
    }

    fn visit_folder(&mut self, path: PathBuf, known: Option<&Node>, metadata: Metadata) {
        if self.lease.store.excluded.contains(&path) {
            let entry = Entry::LeftOut { reason: Omission::Excluded, version: 0 };
            return self.update(path, known, Some(Node { entry, stamp: None }));
        }
        // A call must not hide its changes to a copied folder by marking that folder as a cache.
        let stays = path == self.root || self.purpose == Purpose::Compare && is_folder(known.map(|node| &node.entry));
        let Some(reason) = (!stays).then(|| left_out::of_folder(&path)).flatten() else {
            if let Some(watcher) = &mut self.watcher {
                watcher.watch(&path, &metadata);
            }
            return self.found.to_list.push((path, metadata));
        };
        let is_touched = self.found.touched.contains(&path);
        let is_same_folder = known.and_then(|node| node.stamp).is_some_and(|it| it.inode == Stamp::of(&metadata).inode);
        if let Some(watcher) = self.watcher.as_mut().filter(|_| !(is_touched && is_same_folder)) {
            watcher.watch_left_out(&path);
        }
        // Where nothing is watched, the times of what is directly inside are the only sign of a change.
        let inside = list(&path).unwrap_or_default().into_iter().filter_map(|(_, metadata)| metadata.ok());
        let own = Stamp::of(&metadata);
        let changed = inside.map(|metadata| Stamp::of(&metadata).changed).fold(own.changed, i64::max);
        let stamp = Some(Stamp { changed, ..own });
        if is_touched || known.is_none_or(|node| node.stamp != stamp) {
            self.update(path, known, Some(Node { entry: Entry::LeftOut { reason, version: now() }, stamp }));
        }
    }

    fn list_folders(&mut self) -> Result<()> {
        let index = self.index;
        while !self.found.to_list.is_empty() {
            let batch = self.found.to_list.split_off(self.found.to_list.len().saturating_sub(FOLDERS_PER_BATCH));
            let listings = in_parallel(&batch, |(folder, _)| list(folder));
            for ((folder, metadata), listing) in batch.into_iter().zip(listings) {
                let known = index.node(&folder);
                let listing = match listing {
                    Ok(listing) => listing,
                    Err(cause) => {
                        let node = unreadable(Stamp::of(&metadata).version()).filter(|_| !is_gone(&cause));
                        self.update(folder, known, node);
                        continue;
                    }
                };
                let entry = Entry::Folder { mode: mode_of(&metadata) };
                self.update(folder.clone(), known, Some(Node { entry, stamp: None }));
                let children = index.children(&folder);
                let names: HashSet<&OsString> = listing.iter().map(|(name, _)| name).collect();
                let gone = children.into_iter().flat_map(|nodes| nodes.keys()).filter(|name| !names.contains(name));
                self.found.updates.extend(gone.map(|name| (folder.join(name), None)));
                for (name, metadata) in listing {
                    self.visit(folder.join(&name), children.and_then(|nodes| nodes.get(&name)), metadata);
                }
            }
            if self.purpose == Purpose::Copy {
                if self.found.room > self.hints.limit || self.found.entries > MAX_ENTRIES {
                    return Err(too_large(self.root));
                } else if !(self.hints.progress)(0, 0) {
                    return Err(cancelled());
                }
            }
        }
        Ok(())
    }

    fn read_files(&mut self) -> Result<()> {
        let files = std::mem::take(&mut self.found.to_read);
        if files.is_empty() {
            return Ok(());
        }
        let anchor = Anchor::open(self.root)?;
        let Self { lease, hints, purpose, .. } = *self;
        let done = AtomicU64::new(0);
        let room = AtomicU64::new(0);
        let has_stopped = AtomicBool::new(false);
        let readings = in_parallel(&files, |(path, stamp)| {
            if has_stopped.load(Relaxed) {
                return None;
            }
            let is_wanted = purpose == Purpose::Copy || room.fetch_add(stamp.size, Relaxed) + stamp.size <= hints.limit;
            let reading = anchor.read(lease, path, is_wanted);
            let has_failed = matches!(&reading, Ok(Some(reading)) if reading.failure.is_some());
            if purpose == Purpose::Copy
                && (has_failed || !(hints.progress)(done.fetch_add(1, Relaxed) + 1, files.len() as u64))
            {
                has_stopped.store(true, Relaxed);
            }
            Some((reading, is_wanted))
        });
        for ((path, seen), reading) in files.into_iter().zip(readings) {
            let node = match reading {
                None => continue,
                Some((Ok(None), _)) => None,
                Some((Err(cause), _)) => {
                    // A failure such as too many open files may pass, so the file is tried again.
                    if cause.kind() != ErrorKind::PermissionDenied {
                        self.found.uncopied.push(path.clone());
                    }
                    unreadable(seen.version())
                }
                Some((Ok(Some(reading)), is_wanted)) => match reading.failure {
                    Some(cause) if purpose == Purpose::Copy => {
                        return Err(Error::file("write in", &lease.store.dir, cause));
                    }
                    None if is_wanted => Some(Node { entry: reading.entry, stamp: reading.stamp }),
                    _ => {
                        self.found.uncopied.push(path.clone());
                        Some(Node { entry: reading.entry, stamp: None })
                    }
                },
            };
            self.update(path.clone(), self.index.node(&path), node);
        }
        if has_stopped.into_inner() { Err(cancelled()) } else { Ok(()) }
    }
}

fn cancelled() -> Error {
    Error::new(ErrorCode::Cancelled, "The copy was stopped.")
}

fn unreadable(version: i64) -> Option<Node> {
    Some(Node { entry: Entry::LeftOut { reason: Omission::Unreadable, version }, stamp: None })
}

fn is_gone(cause: &io::Error) -> bool {
    matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
}

#[cfg(unix)]
fn has_other_names(metadata: &Metadata) -> bool {
    std::os::unix::fs::MetadataExt::nlink(metadata) > 1
}

#[cfg(not(unix))]
fn has_other_names(_: &Metadata) -> bool {
    false
}

/// Unlike a walk by paths, this reads each entry's metadata relative to the open folder, which is much faster.
fn list(folder: &Path) -> io::Result<Vec<(OsString, io::Result<Metadata>)>> {
    // On Windows the metadata in a listing lags behind a file that is open.
    let metadata =
        |entry: &fs::DirEntry| if cfg!(windows) { entry.path().symlink_metadata() } else { entry.metadata() };
    fs::read_dir(folder)?.map(|entry| entry.map(|entry| (entry.file_name(), metadata(&entry)))).collect()
}

/// Maps the jobs in order, on several threads if there are enough of them.
fn in_parallel<J: Sync, R: Send>(jobs: &[J], work: impl Fn(&J) -> R + Sync) -> Vec<R> {
    if jobs.len() < 2 * JOBS_PER_THREAD {
        return jobs.iter().map(work).collect();
    }
    let threads = std::thread::available_parallelism().map_or(1, usize::from).min(jobs.len() / JOBS_PER_THREAD).min(8);
    let next = AtomicUsize::new(0);
    let take_jobs = || {
        let numbers = std::iter::repeat_with(|| next.fetch_add(1, Relaxed)).take_while(|&number| number < jobs.len());
        numbers.map(|number| (number, work(&jobs[number]))).collect::<Vec<_>>()
    };
    let mut results: Vec<(usize, R)> = std::thread::scope(|scope| {
        let workers: Vec<_> = (0..threads).map(|_| scope.spawn(take_jobs)).collect();
        workers.into_iter().flat_map(|it| it.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))).collect()
    });
    results.sort_unstable_by_key(|(number, _)| *number);
    results.into_iter().map(|(_, result)| result).collect()
}
