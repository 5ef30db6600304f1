//! Writes files that only their owner can read, and replaces them atomically.

use std::fs;
use std::fs::{File, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::paths::canonical;
use crate::{Error, Result};

pub fn create_private_dir(dir: &Path) -> Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(dir).map_err(|cause| Error::file("create", dir, cause))
}

/// Returns options that open a file for writing. A file that they create is accessible only to its owner.
pub fn private_file() -> OpenOptions {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.write(true);
    options
}

/// Runs a rename or a removal. Windows refuses those while the file is open in a virus scanner, an editor or another of
/// Wicket's processes, so there it is tried again for about five seconds.
pub fn when_free(mut change: impl FnMut() -> io::Result<()>) -> io::Result<()> {
    const ACCESS_DENIED: i32 = 5;
    const SHARING_VIOLATION: i32 = 32;
    let is_busy = |cause: &io::Error| matches!(cause.raw_os_error(), Some(ACCESS_DENIED | SHARING_VIOLATION));
    for pause in (1..100).map(Duration::from_millis) {
        match change() {
            Err(cause) if cfg!(windows) && is_busy(&cause) => std::thread::sleep(pause),
            done => return done,
        }
    }
    change()
}

/// Puts a temporary file in the place of `target`, or else removes it.
pub fn persist(temporary: tempfile::NamedTempFile, target: &Path) -> io::Result<()> {
    // Unlike tempfile's own rename, that of `std` can replace a file on Windows while another process of ours reads it.
    let path = temporary.into_temp_path().keep()?;
    when_free(|| fs::rename(&path, target)).inspect_err(|_| drop(fs::remove_file(&path)))
}

/// A file's new contents, written to a temporary file. Dropping it without a commit leaves the file as it was.
pub struct Replacement<'a> {
    path: &'a Path,
    temporary: tempfile::NamedTempFile,
}

impl<'a> Replacement<'a> {
    pub fn write(path: &'a Path, bytes: &[u8]) -> Result<Self> {
        let (folder, prefix) = temporary_location(path);
        let write = || -> io::Result<Self> {
            // The write goes through the plain `File`, whose errors do not mention the temporary name.
            let open = |temporary: &Path| private_file().create_new(true).open(temporary);
            let temporary = tempfile::Builder::new().prefix(&prefix).make_in(folder, open)?;
            temporary.as_file().write_all(bytes)?;
            temporary.as_file().sync_all()?;
            Ok(Self { path, temporary })
        };
        write().map_err(|cause| Error::file("write", path, cause))
    }

    pub fn commit(self) -> Result<()> {
        let target = link_target(self.path);
        persist(self.temporary, &target).map_err(|cause| Error::file("write", self.path, cause))?;
        // Syncing the folder makes the rename survive a power cut, on systems that support it.
        let _ = File::open(target.with_file_name("")).and_then(|folder| folder.sync_all());
        Ok(())
    }

    /// Like [`commit`](Self::commit), but a file that exists keeps its permissions. This suits the files of others.
    pub fn commit_keeping_permissions(self) -> Result<()> {
        if let Ok(old) = fs::metadata(self.path) {
            let kept = self.temporary.as_file().set_permissions(old.permissions());
            kept.map_err(|cause| Error::file("write", self.path, cause))?;
        }
        self.commit()
    }

    /// Removes temporary files left by killed processes. The caller must ensure that nobody is replacing the file.
    pub fn sweep(path: &Path) {
        let (folder, prefix) = temporary_location(path);
        let entries = fs::read_dir(folder).into_iter().flatten().flatten();
        for entry in entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(&prefix)) {
            let _ = fs::remove_file(entry.path());
        }
    }
}

/// Resolves a symlink, so that replacing a file that links into a dotfiles folder keeps the link.
fn link_target(path: &Path) -> PathBuf {
    let link = || fs::read_link(path).map(|target| path.with_file_name("").join(target));
    canonical(path).or_else(|_| link()).unwrap_or_else(|_| path.into())
}

/// Returns the folder and the name prefix of the temporary files for `path`.
fn temporary_location(path: &Path) -> (PathBuf, String) {
    let target = link_target(path);
    (target.with_file_name(""), format!(".{}.wicket-draft-", target.file_name().unwrap_or_default().display()))
}
