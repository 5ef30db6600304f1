//! Holds the contents of files under their hashes, in a folder that only its owner can read.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use tempfile::TempPath;
use wicket_base::files::{create_private_dir, persist, private_file, when_free};
use wicket_base::{Error, Result};

use crate::{Entry, Hash, MAX_FILE_BYTES, path_bytes};

const BLOCK_BYTES: u64 = 4096;
/// A file up to this size is copied from memory, since a reflink would save little and cost more system calls.
const SMALL_BYTES: u64 = 16 << 10;

/// Returns the room that a file of this size takes on a disk.
pub(crate) fn room_for(size: u64) -> u64 {
    size.next_multiple_of(BLOCK_BYTES)
}

pub struct Store {
    pub(crate) dir: PathBuf,
    pub(crate) excluded: Vec<PathBuf>,
    /// The room taken by new contents that the file `usage` does not count yet.
    uncounted: AtomicU64,
}

/// Keeps every process from cleaning the store for as long as it lives. Contents are read and added through it.
pub struct Lease {
    pub(crate) store: Arc<Store>,
    _lock: File,
}

/// A file that has been read.
pub(crate) struct Content {
    pub hash: Hash,
    pub size: u64,
    /// Why the store has no copy of it, although one was wanted.
    pub failure: Option<io::Error>,
}

impl Store {
    /// Touches no file. The `excluded` folders are left out of any root above them, and one of them must hold `dir`.
    pub fn new(dir: PathBuf, excluded: Vec<PathBuf>) -> Arc<Self> {
        Arc::new(Self { dir, excluded, uncounted: AtomicU64::new(0) })
    }

    pub fn exists(&self) -> bool {
        self.dir.exists()
    }

    /// Waits for a cleanup to end, if one is running.
    pub fn lease(self: &Arc<Self>) -> Result<Lease> {
        let lock = self.open(&self.dir.join("lock"))?;
        lock.lock_shared().map_err(|cause| Error::file("lock", &self.dir, cause))?;
        Ok(Lease { store: self.clone(), _lock: lock })
    }

    /// Opens one of the store's own files for reading and writing, and creates it if it is missing.
    pub(crate) fn open(&self, path: &Path) -> Result<File> {
        let open = || private_file().read(true).create(true).open(path);
        in_private_folder(path, open).map_err(|cause| Error::file("write", path, cause))
    }

    pub(crate) fn index_path(&self, root: &Path) -> PathBuf {
        self.dir.join("folders").join(&blake3::hash(path_bytes(root)).to_hex()[..32])
    }

    pub(crate) fn content_path(&self, hash: &Hash) -> PathBuf {
        let name = hash.to_hex();
        self.dir.join("contents").join(&name[..2]).join(name.as_str())
    }

    /// Returns the room that the contents take. It is a running total, which each cleanup corrects.
    pub fn usage(&self) -> Result<u64> {
        self.update_usage(|usage| usage + self.uncounted.swap(0, Relaxed))
    }

    pub(crate) fn update_usage(&self, update: impl FnOnce(u64) -> u64) -> Result<u64> {
        let path = self.dir.join("usage");
        let mut file = self.open(&path)?;
        let updated = file.lock().and_then(|()| {
            let mut bytes = [0; 8];
            let before = file.read_exact(&mut bytes).map_or(0, |()| u64::from_le_bytes(bytes));
            let after = update(before);
            if after != before {
                file.rewind()?;
                file.write_all(&after.to_le_bytes())?;
            }
            Ok(after)
        });
        updated.map_err(|cause| Error::file("write", &path, cause))
    }
}

impl Lease {
    /// Returns the bytes of a file, or `None` if it is no file or its copy is missing or damaged.
    pub fn read(&self, entry: &Entry) -> Option<Vec<u8>> {
        let hash = entry.hash()?;
        fs::read(self.store.content_path(&hash)).ok().filter(|bytes| blake3::hash(bytes) == hash)
    }

    pub(crate) fn starts_with(&self, entry: &Entry, prefix: &[u8]) -> bool {
        let mut start = vec![0; prefix.len()];
        let file = entry.hash().and_then(|hash| File::open(self.store.content_path(&hash)).ok());
        file.is_some_and(|mut file| file.read_exact(&mut start).is_ok()) && start == prefix
    }

    pub(crate) fn is_intact(&self, hash: &Hash) -> bool {
        File::open(self.store.content_path(hash)).and_then(|file| hash_of(&file)).is_ok_and(|(found, _)| found == *hash)
    }

    /// Hashes a file, and copies it if `is_wanted` and the store lacks it. An error means that it could not be read.
    pub(crate) fn add(&self, file: &File, is_wanted: bool) -> io::Result<Content> {
        let mut start = Vec::with_capacity(SMALL_BYTES as usize + 1);
        file.take(SMALL_BYTES + 1).read_to_end(&mut start)?;
        let is_small = start.len() as u64 <= SMALL_BYTES;
        let (hash, size) = if is_small { (blake3::hash(&start), start.len() as u64) } else { hash_of(file)? };
        // The length is compared because a power cut can leave a new copy empty.
        if !is_wanted || self.store.content_path(&hash).metadata().is_ok_and(|copy| copy.len() == size) {
            return Ok(Content { hash, size, failure: None });
        }
        let copied = if is_small { self.write(&start, hash).map(|()| (hash, size)) } else { self.copy(file) };
        Ok(match copied {
            Ok((hash, size)) => {
                self.store.uncounted.fetch_add(room_for(size), Relaxed);
                Content { hash, size, failure: None }
            }
            Err(failure) => Content { hash, size, failure: Some(failure) },
        })
    }

    fn write(&self, bytes: &[u8], hash: Hash) -> io::Result<()> {
        let path = self.store.content_path(&hash);
        let folder = path.with_file_name("");
        let draft = in_private_folder(&path, || tempfile::NamedTempFile::new_in(&folder))?;
        draft.as_file().write_all(bytes)?;
        persist(draft, &path)
    }

    /// The copy is hashed again, since the file may have changed after it was first read.
    fn copy(&self, mut file: &File) -> io::Result<(Hash, u64)> {
        let folder = self.store.dir.join("contents");
        let clone = |path: &Path| {
            if reflink_copy::reflink_file_to_path(file, path).is_ok() {
                return crate::disk::set_mode(&File::open(path)?, 0o600);
            }
            let mut copy = private_file().create_new(true).open(path)?;
            file.rewind()?;
            io::copy(&mut file.take(MAX_FILE_BYTES), &mut copy).map(drop).inspect_err(|_| drop(fs::remove_file(path)))
        };
        create_private_dir(&folder).map_err(io::Error::other)?;
        let draft: TempPath = tempfile::Builder::new().make_in(&folder, clone)?.into_temp_path();
        let (hash, size) = hash_of(&File::open(&draft)?)?;
        let path = self.store.content_path(&hash);
        in_private_folder(&path, || when_free(|| fs::rename(&draft, &path)))?;
        Ok((hash, size))
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        if self.store.uncounted.load(Relaxed) > 0
            && let Err(error) = self.store.usage()
        {
            tracing::warn!("could not count the new copies: {error}");
        }
    }
}

fn hash_of(mut file: &File) -> io::Result<(Hash, u64)> {
    file.rewind()?;
    let mut hasher = blake3::Hasher::new();
    hasher.update_reader(file.take(MAX_FILE_BYTES))?;
    Ok((hasher.finalize(), hasher.count()))
}

/// Runs `create`. If the folder of `path` is missing, it makes that folder and runs `create` again.
fn in_private_folder<T>(path: &Path, create: impl Fn() -> io::Result<T>) -> io::Result<T> {
    match create() {
        Err(cause) if cause.kind() == ErrorKind::NotFound => {
            create_private_dir(&path.with_file_name("")).map_err(io::Error::other)?;
            create()
        }
        created => created,
    }
}
