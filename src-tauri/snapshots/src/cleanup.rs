//! Removes the contents that nothing needs any more. It runs only while no process holds a lease.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File, TryLockError};
use std::path::PathBuf;
use std::sync::Arc;

use walkdir::WalkDir;
use wicket_base::{Error, Result};

use crate::entry::nanoseconds;
use crate::index::{Index, Node, read_header};
use crate::store::room_for;
use crate::{Hash, Store};

/// The caller names all that is to be kept, and then finishes. Until then, nobody else can use the store.
pub struct Cleanup {
    store: Arc<Store>,
    sizes: HashMap<Hash, u64>,
    kept: HashSet<Hash>,
    kept_room: u64,
    /// The files that go unless they are claimed: the folders' logs, and the drafts of killed processes.
    unclaimed: HashSet<PathBuf>,
    _lock: File,
}

pub struct CopiedFolder {
    pub root: PathBuf,
    /// When the copy was last brought up to date, in milliseconds since 1970.
    pub used_at: i64,
}

impl Store {
    /// Returns `None` while any process is using the store.
    pub fn try_cleanup(self: &Arc<Self>) -> Result<Option<Cleanup>> {
        let lock = self.open(&self.dir.join("lock"))?;
        match lock.try_lock() {
            Ok(()) => {}
            Err(TryLockError::WouldBlock) => return Ok(None),
            Err(TryLockError::Error(cause)) => return Err(Error::file("lock", &self.dir, cause)),
        }
        let mut sizes = HashMap::new();
        let mut unclaimed: HashSet<PathBuf> = self.logs().collect();
        for file in WalkDir::new(self.dir.join("contents")).into_iter().flatten().filter(|it| it.file_type().is_file())
        {
            match (Hash::from_hex(file.file_name().as_encoded_bytes()), file.metadata()) {
                (Ok(hash), Ok(metadata)) => drop(sizes.insert(hash, metadata.len())),
                (Ok(_), Err(_)) => {}
                (Err(_), _) => drop(unclaimed.insert(file.into_path())),
            }
        }
        Ok(Some(Cleanup { store: self.clone(), sizes, kept: HashSet::new(), kept_room: 0, unclaimed, _lock: lock }))
    }

    fn logs(&self) -> impl Iterator<Item = PathBuf> {
        fs::read_dir(self.dir.join("folders")).into_iter().flatten().flatten().map(|entry| entry.path())
    }

    /// Returns the folders that have a copy, in any process.
    pub fn folders(&self) -> Vec<CopiedFolder> {
        let read = |path: PathBuf| {
            let log = File::open(path).ok()?;
            let used_at = nanoseconds(log.metadata().ok()?.modified().ok()?) / 1_000_000;
            Some(CopiedFolder { root: read_header(&log)?.1, used_at })
        };
        self.logs().filter_map(read).collect()
    }
}

impl Cleanup {
    /// Keeps these contents, unless all that is kept would then take more room than `limit`. Returns whether it did.
    pub fn keep(&mut self, hashes: impl IntoIterator<Item = Hash>, limit: u64) -> bool {
        let new: HashSet<Hash> = hashes.into_iter().filter(|hash| !self.kept.contains(hash)).collect();
        let room: u64 = new.iter().filter_map(|hash| self.sizes.get(hash)).map(|&size| room_for(size)).sum();
        let fits = room == 0 || self.kept_room + room <= limit;
        if fits {
            self.kept_room += room;
            self.kept.extend(new);
        }
        fits
    }

    /// Keeps the current copy of a folder, on the same terms as [`keep`](Self::keep).
    pub fn keep_folder(&mut self, folder: &CopiedFolder, limit: u64) -> Result<bool> {
        let path = self.store.index_path(&folder.root);
        let log = self.store.open(&path)?;
        let mut index = Index::default();
        index.catch_up(&folder.root, &log, u64::MAX).map_err(|cause| Error::file("read", &path, cause))?;
        // A file whose copy is missing or short loses its place, so that the next look copies it again.
        let is_whole = |node: &Node| node.entry.hash().is_none_or(|it| self.sizes.get(&it) == Some(&node.entry.size()));
        let whole = index.nodes().filter(|(_, node)| is_whole(node));
        let nodes: Vec<_> = whole.map(|(path, node)| (path, Some(node.clone()))).collect();
        if !self.keep(nodes.iter().filter_map(|(_, node)| node.as_ref()?.entry.hash()), limit) {
            return Ok(false);
        }
        if nodes.len() < index.updates {
            let rewrite = || -> std::io::Result<()> {
                let used_at = log.metadata()?.modified()?;
                let mut fresh = Index::default();
                log.set_len(0)?;
                fresh.catch_up(&folder.root, &log, 0)?;
                fresh.record(&log, nodes)?;
                log.set_modified(used_at)
            };
            // A log that is cut short here only means that the folder is read again.
            if let Err(cause) = rewrite() {
                tracing::warn!("could not rewrite {}: {cause}", path.display());
            }
        }
        self.unclaimed.remove(&path);
        Ok(true)
    }

    /// Removes all that has not been kept. The logs go first, so that none ever lists a copy that is gone.
    pub fn finish(self) -> Result<()> {
        let unused = self.sizes.keys().filter(|hash| !self.kept.contains(hash));
        for path in self.unclaimed.iter().cloned().chain(unused.map(|hash| self.store.content_path(hash))) {
            fs::remove_file(&path).map_err(|cause| Error::file("delete", &path, cause))?;
        }
        self.store.update_usage(|_| self.kept_room).map(drop)
    }
}
