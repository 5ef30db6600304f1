//! Learns from inotify which paths have changed, so that a large folder need not be scanned for each call.
//!
//! The kernel queues an event within the system call that causes it, and the queue is read only when the answer is
//! needed. So the answer never lags behind the disk, as it would with the `notify` crate's thread. Whenever events may
//! be missing, the watcher says so, and the folder is scanned.

use std::collections::{HashMap, HashSet, VecDeque};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use nix::errno::Errno;
use nix::sys::inotify::{AddWatchFlags as Flags, InitFlags, Inotify, WatchDescriptor};

/// The most folders that are watched inside those that are left out. The shallowest come first.
const LEFT_OUT_WATCHES: usize = 2000;
/// The types of ext4, XFS, Btrfs, tmpfs, F2FS, overlayfs, ZFS, bcachefs and eCryptfs. On a network or FUSE file system,
/// files can change without this kernel's knowledge.
const LOCAL_FILE_SYSTEMS: [u32; 9] =
    [0xef53, 0x58465342, 0x9123683e, 0x01021994, 0xf2f52010, 0x794c7630, 0x2fc12fc1, 0xca451a4e, 0xf15f];

pub(crate) struct Watcher {
    inotify: Inotify,
    folders: HashMap<WatchDescriptor, PathBuf>,
    local_devices: HashSet<u64>,
    left_out_watches: usize,
    /// Whether every copied folder is watched.
    is_complete: bool,
}

impl Watcher {
    pub fn new() -> Option<Self> {
        Some(Self {
            inotify: Inotify::init(InitFlags::IN_CLOEXEC | InitFlags::IN_NONBLOCK).ok()?,
            folders: HashMap::new(),
            local_devices: HashSet::new(),
            left_out_watches: 0,
            is_complete: true,
        })
    }

    pub fn is_complete(&self) -> bool {
        self.is_complete
    }

    /// Watches one folder. Call it before the folder is listed, so that no change falls between the two.
    pub fn watch(&mut self, folder: &Path, metadata: &std::fs::Metadata) {
        if !self.local_devices.contains(&metadata.dev()) {
            let kind = nix::sys::statfs::statfs(folder).map(|found| found.filesystem_type().0 as u32);
            self.is_complete &= kind.is_ok_and(|kind| LOCAL_FILE_SYSTEMS.contains(&kind));
            self.local_devices.insert(metadata.dev());
        }
        // If the folder has gone or cannot be read, the watch on its parent reports when that changes.
        self.is_complete =
            self.is_complete && matches!(self.add(folder), Ok(_) | Err(Errno::ENOENT | Errno::ENOTDIR | Errno::EACCES));
    }

    /// Watches a folder that is left out, and as many of those inside it as the limit allows.
    pub fn watch_left_out(&mut self, top: &Path) {
        let mut queue = VecDeque::from([top.to_owned()]);
        while let Some(folder) = queue.pop_front() {
            let Ok(is_new) = self.add(&folder) else { continue };
            self.left_out_watches += usize::from(is_new);
            let room = LEFT_OUT_WATCHES.saturating_sub(self.left_out_watches + queue.len());
            if room > 0 {
                let entries = folder.read_dir().into_iter().flatten().flatten();
                let folders = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
                queue.extend(folders.take(room).map(|entry| entry.path()));
            }
        }
    }

    /// Returns whether the watch is new. A folder that has been moved keeps its watch, which gets the new path here.
    fn add(&mut self, folder: &Path) -> nix::Result<bool> {
        let events = Flags::IN_MODIFY
            | Flags::IN_ATTRIB
            | Flags::IN_CLOSE_WRITE
            | Flags::IN_MOVE
            | Flags::IN_CREATE
            | Flags::IN_DELETE
            | Flags::IN_DELETE_SELF
            | Flags::IN_MOVE_SELF;
        let watch = self.inotify.add_watch(folder, events | Flags::IN_ONLYDIR | Flags::IN_DONT_FOLLOW)?;
        Ok(self.folders.insert(watch, folder.into()).is_none())
    }

    /// Adds the paths that have had events since the last time. Returns false if there may have been others.
    pub fn drain(&mut self, changed: &mut HashSet<PathBuf>) -> bool {
        let mut is_whole = true;
        // A program that never stops writing must not keep this loop going. The limit is above the queue's length.
        for _ in 0..8192 {
            let events = match self.inotify.read_events() {
                Ok(events) => events,
                Err(cause) => return is_whole && cause == Errno::EAGAIN,
            };
            for event in events {
                is_whole &= !event.mask.intersects(Flags::IN_Q_OVERFLOW | Flags::IN_UNMOUNT);
                if event.mask.contains(Flags::IN_IGNORED) {
                    self.folders.remove(&event.wd);
                } else if let Some(folder) = self.folders.get(&event.wd) {
                    changed.insert(event.name.map_or_else(|| folder.clone(), |name| folder.join(name)));
                }
            }
        }
        false
    }
}
