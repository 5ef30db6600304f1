//! Decides what is left out of a copy, and notices changes to single paths that have no copy.

use std::path::{Path, PathBuf};

use crate::entry::Stamp;
use crate::{Change, Entry, Item, ItemKind};

pub const MAX_FILE_BYTES: u64 = 100_000_000;
pub(crate) const PACKAGES: &str = "node_modules";
/// A folder that holds one of these files is left out.
pub(crate) const MARKERS: [(&str, Omission); 2] =
    [("pyvenv.cfg", Omission::Environment), ("CACHEDIR.TAG", Omission::Cache)];

/// Why something has no copy. The numbers are stored.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Omission {
    Packages = 0,
    Environment = 1,
    Cache = 2,
    Large = 3,
    Unreadable = 4,
    /// It is a socket, a pipe or a device.
    Special = 5,
    /// The store's owner has excluded it.
    Excluded = 6,
    /// It is in none of the copied folders.
    Outside = 7,
}

impl Omission {
    pub(crate) fn from_number(number: u8) -> Option<Self> {
        use Omission::*;
        [Packages, Environment, Cache, Large, Unreadable, Special, Excluded, Outside].get(usize::from(number)).copied()
    }

    /// Whether it is a folder that a tool can build again.
    pub fn is_cache(self) -> bool {
        matches!(self, Self::Packages | Self::Environment | Self::Cache)
    }

    /// Whether it may hold work that exists nowhere else.
    pub fn may_hold_work(self) -> bool {
        matches!(self, Self::Large | Self::Unreadable | Self::Outside)
    }
}

/// Returns why this folder is left out, if it is.
pub(crate) fn of_folder(path: &Path) -> Option<Omission> {
    if path.ends_with(PACKAGES) {
        return Some(Omission::Packages);
    }
    MARKERS.into_iter().find(|(name, _)| path.join(name).symlink_metadata().is_ok()).map(|(_, reason)| reason)
}

/// Whether a folder holds packages, a virtual environment or a cache, which a tool can build again.
pub fn is_generated_folder(path: &Path) -> bool {
    of_folder(path).is_some()
}

/// Remembers the metadata of a path that has no copy, to tell later whether it has changed.
pub struct Probe {
    path: PathBuf,
    reason: Omission,
    before: Option<Entry>,
}

impl Probe {
    pub fn new(path: PathBuf, reason: Omission) -> Self {
        Self { before: glance(&path, reason), path, reason }
    }

    pub fn finish(self) -> Option<Item> {
        let Self { path, reason, before } = self;
        let after = glance(&path, reason);
        let changes = (before != after).then(|| vec![Change { path: path.clone(), before, after }])?;
        Some(Item { root: path.clone(), path, kind: ItemKind::File, changes })
    }
}

fn glance(path: &Path, reason: Omission) -> Option<Entry> {
    Some(Entry::LeftOut { reason, version: Stamp::of(&path.symlink_metadata().ok()?).version() })
}
