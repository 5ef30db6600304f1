//! Reaches the paths in a folder without following any link, so that nothing outside it is read or written.

use std::ffi::OsStr;
use std::fs::{File, Metadata};
use std::io::{self, ErrorKind};
use std::path::{Component, Path};

use cap_fs_ext::{DirExt, FollowSymlinks, OpenOptionsFollowExt, OpenOptionsSyncExt};
use cap_std::fs::{Dir, OpenOptions};
use wicket_base::paths::canonical;
use wicket_base::{Error, Result};

use crate::entry::{Stamp, mode_of};
use crate::{Entry, Lease, MAX_FILE_BYTES, Omission};

/// A restore writes each file under this name first. The name is fixed, so the next restore removes a leftover.
pub(crate) const DRAFT_NAME: &str = ".wicket-undo-draft";

/// A handle on the folder above a root. The root itself may be removed or replaced like anything in it.
pub(crate) struct Anchor<'a> {
    pub root: &'a Path,
    above: &'a Path,
    dir: Dir,
}

/// A name in an open folder.
pub(crate) struct Place<'a> {
    pub dir: Dir,
    pub name: &'a OsStr,
}

/// What was read at a path.
pub(crate) struct Reading {
    pub entry: Entry,
    /// It is `None` if a later write might leave it the same.
    pub stamp: Option<Stamp>,
    /// Why the store has no copy of the file.
    pub failure: Option<io::Error>,
}

impl<'a> Anchor<'a> {
    pub fn open(root: &'a Path) -> Result<Self> {
        let above = root.parent().ok_or_else(|| Error::other("A whole disk is too large to copy."))?;
        let open = || {
            if canonical(above)? != above {
                return Err(io::Error::other("a link has taken its place"));
            }
            Dir::open_ambient_dir(above, cap_std::ambient_authority())
        };
        Ok(Self { root, above, dir: open().map_err(|cause| Error::file("open", above, cause))? })
    }

    /// Fails with `NotFound` if something on the way is missing, or is not a real folder.
    pub fn place<'p>(&self, path: &'p Path) -> io::Result<Place<'p>> {
        let outside = || io::Error::other("it is outside the folder");
        let relative =
            path.strip_prefix(self.above).ok().filter(|_| path.starts_with(self.root)).ok_or_else(outside)?;
        let mut names = relative.components();
        let Some(Component::Normal(name)) = names.next_back() else { return Err(outside()) };
        let mut dir = self.dir.try_clone()?;
        for step in names {
            let Component::Normal(step) = step else { return Err(outside()) };
            dir = dir.open_dir_nofollow(step).map_err(|cause| match dir.symlink_metadata(step) {
                Ok(found) if !found.is_dir() => ErrorKind::NotFound.into(),
                _ => cause,
            })?;
        }
        Ok(Place { dir, name })
    }

    /// Reads what is at `path` now, and copies it to the store if it is a file and `is_wanted`.
    pub fn read(&self, lease: &Lease, path: &Path, is_wanted: bool) -> io::Result<Option<Reading>> {
        match self.place(path).and_then(|place| place.read(lease, is_wanted)) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(None),
            reading => reading.map(Some),
        }
    }
}

impl Place<'_> {
    fn read(&self, lease: &Lease, is_wanted: bool) -> io::Result<Reading> {
        let plain = |entry| Ok(Reading { entry, stamp: None, failure: None });
        let found = self.dir.symlink_metadata(self.name)?;
        if found.is_symlink() {
            return plain(Entry::Link { target: self.dir.read_link_contents(self.name)? });
        } else if found.is_dir() {
            return plain(Entry::Folder { mode: folder_mode(&found) });
        } else if !found.is_file() {
            return plain(Entry::LeftOut { reason: Omission::Special, version: 0 });
        }
        // A pipe may have taken the file's place by now, and opening one would wait for a writer.
        let mut options = OpenOptions::new();
        options.read(true).follow(FollowSymlinks::No).nonblock(true);
        let file = self.dir.open_with(self.name, &options)?.into_std();
        let metadata = file.metadata()?;
        if let Some(entry) = uncopied(&metadata) {
            return plain(entry);
        }
        let stamp = Some(Stamp::of(&metadata)).filter(Stamp::is_settled);
        let content = lease.add(&file, is_wanted)?;
        let entry = Entry::File { hash: content.hash, size: content.size, mode: mode_of(&metadata) };
        Ok(Reading { entry, stamp, failure: content.failure })
    }
}

/// Returns the entry of something that is neither a folder nor a link, if it is left out.
pub(crate) fn uncopied(metadata: &Metadata) -> Option<Entry> {
    if !metadata.is_file() {
        return Some(Entry::LeftOut { reason: Omission::Special, version: 0 });
    }
    (metadata.len() > MAX_FILE_BYTES)
        .then(|| Entry::LeftOut { reason: Omission::Large, version: Stamp::of(metadata).version() })
}

pub(crate) fn folder_mode(metadata: &cap_std::fs::Metadata) -> u32 {
    #[cfg(unix)]
    return cap_std::fs::MetadataExt::mode(metadata) & 0o7777;
    #[cfg(not(unix))]
    return if metadata.permissions().readonly() { 0o555 } else { 0o755 };
}

#[cfg(unix)]
pub(crate) fn set_mode(file: &File, mode: u32) -> io::Result<()> {
    file.set_permissions(std::os::unix::fs::PermissionsExt::from_mode(mode))
}

#[cfg(not(unix))]
pub(crate) fn set_mode(file: &File, mode: u32) -> io::Result<()> {
    let mut permissions = file.metadata()?.permissions();
    if permissions.readonly() == (mode & 0o200 == 0) {
        return Ok(());
    }
    permissions.set_readonly(mode & 0o200 == 0);
    file.set_permissions(permissions)
}

pub(crate) fn set_folder_mode(dir: &Dir, mode: u32) -> io::Result<()> {
    let mut permissions = dir.dir_metadata()?.permissions();
    #[cfg(unix)]
    cap_std::fs::PermissionsExt::set_mode(&mut permissions, mode);
    #[cfg(not(unix))]
    permissions.set_readonly(mode & 0o200 == 0);
    dir.set_permissions(".", permissions)
}
