//! Describes what is at a path, and how that has changed.

use std::fs::Metadata;
use std::path::PathBuf;
use std::time::{SystemTime, UNIX_EPOCH};

pub use blake3::Hash;

use crate::Omission;

const SECOND: i64 = 1_000_000_000;

/// What is at a path. Two equal entries are the same in every way that a restore brings back.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Entry {
    File {
        hash: Hash,
        size: u64,
        mode: u32,
    },
    Folder {
        mode: u32,
    },
    Link {
        target: PathBuf,
    },
    /// There is no copy of it. Its `version` changes when it does.
    LeftOut {
        reason: Omission,
        version: i64,
    },
}

impl Entry {
    pub fn hash(&self) -> Option<Hash> {
        match self {
            Self::File { hash, .. } => Some(*hash),
            _ => None,
        }
    }

    pub fn size(&self) -> u64 {
        match self {
            Self::File { size, .. } => *size,
            _ => 0,
        }
    }

    pub fn omission(&self) -> Option<Omission> {
        match self {
            Self::LeftOut { reason, .. } => Some(*reason),
            _ => None,
        }
    }
}

pub(crate) fn is_folder(entry: Option<&Entry>) -> bool {
    matches!(entry, Some(Entry::Folder { .. }))
}

/// One path at two moments. `None` means that nothing was there.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Change {
    pub path: PathBuf,
    pub before: Option<Entry>,
    pub after: Option<Entry>,
}

/// The metadata by which a file is known to be unchanged without being read. Times are nanoseconds since 1970.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Stamp {
    pub inode: u64,
    pub size: u64,
    pub modified: i64,
    /// The time of the inode's last change. Unlike the modification time, a program cannot set it back.
    pub changed: i64,
}

impl Stamp {
    pub fn of(metadata: &Metadata) -> Self {
        let modified = metadata.modified().map_or(0, nanoseconds);
        #[cfg(unix)]
        let (inode, changed) = {
            use std::os::unix::fs::MetadataExt;
            (metadata.ino(), metadata.ctime().saturating_mul(SECOND).saturating_add(metadata.ctime_nsec()))
        };
        #[cfg(not(unix))]
        let (inode, changed) = (metadata.created().map_or(0, nanoseconds) as u64, modified);
        Self { inode, size: metadata.len(), modified, changed }
    }

    /// Whether any later write must change this stamp. A write within the same tick of the disk's clock would not.
    pub fn is_settled(&self) -> bool {
        let tick = if self.changed % SECOND == 0 { 2 * SECOND } else { SECOND / 20 };
        self.changed.saturating_add(tick) < now()
    }

    pub fn version(&self) -> i64 {
        self.changed.wrapping_add(self.size as i64)
    }
}

pub(crate) fn now() -> i64 {
    nanoseconds(SystemTime::now())
}

pub(crate) fn nanoseconds(time: SystemTime) -> i64 {
    time.duration_since(UNIX_EPOCH).map_or(0, |since| since.as_nanos() as i64)
}

#[cfg(unix)]
pub(crate) fn mode_of(metadata: &Metadata) -> u32 {
    std::os::unix::fs::MetadataExt::mode(metadata) & 0o7777
}

#[cfg(not(unix))]
pub(crate) fn mode_of(metadata: &Metadata) -> u32 {
    if metadata.permissions().readonly() { 0o555 } else { 0o755 }
}
