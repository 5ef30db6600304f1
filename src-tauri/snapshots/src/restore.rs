//! Carries out a plan. Each file is replaced by a rename, so it is whole at every moment, and a restore that is cut
//! short is finished by planning it again.

use std::ffi::OsStr;
use std::fs::File;
use std::io;
use std::path::Path;

use cap_fs_ext::DirExt;
use cap_std::fs::{Dir, OpenOptions};
use wicket_base::files::when_free;
use wicket_base::{Error, Result};

use crate::disk::{Anchor, DRAFT_NAME, Place, folder_mode, set_folder_mode, set_mode};
use crate::entry::is_folder;
use crate::plan::Write;
use crate::{Entry, Hash, Lease, Plan};

impl Lease {
    /// Only one restore may run at a time. `may_go_on` is asked before each path.
    pub fn restore(&self, plan: &Plan, may_go_on: &dyn Fn() -> bool) -> Result<()> {
        let must_go_first = |write: &Write| {
            write.found.is_some()
                && (write.wanted.is_none()
                    || write.is_journal
                    || is_folder(write.found.as_ref()) != is_folder(write.wanted.as_ref()))
        };
        let removals = plan.writes.iter().rev().filter(|(_, it)| must_go_first(it)).map(|(path, it)| (path, it, None));
        // A path that looked right is looked at again: on a disk that ignores case, a removal may have taken it.
        let creations = plan.writes.iter().filter_map(|(path, it)| Some((path, it, Some(it.wanted.as_ref()?))));
        for (path, write, wanted) in removals.chain(creations) {
            if !may_go_on() {
                return Err(Error::other("The undo was stopped before it had finished."));
            }
            let anchor = Anchor::open(&write.root)?;
            let now = self.entry_opened_by(&anchor, path)?;
            if now.as_ref() == wanted {
                continue;
            } else if now.is_some() && now != write.found {
                return Err(Error::other(format!("{} changed while it was being undone.", path.display())));
            }
            let put = |place: Place| with_write_access(&place.dir, || self.put(&place, path, now.as_ref(), wanted));
            anchor.place(path).and_then(put).map_err(|cause| Error::file("restore", path, cause))?;
        }
        Ok(())
    }

    fn put(&self, place: &Place, path: &Path, now: Option<&Entry>, wanted: Option<&Entry>) -> io::Result<()> {
        let Place { dir, name } = place;
        let replace = |write_draft: &dyn Fn() -> io::Result<()>| {
            remove_draft(dir);
            let rename = || displace(dir, name, || dir.rename(DRAFT_NAME, dir, name));
            write_draft().and_then(|()| rename()).inspect_err(|_| remove_draft(dir))
        };
        match wanted {
            None if is_folder(now) => {
                remove_draft(&dir.open_dir_nofollow(name)?);
                when_free(|| dir.remove_dir(name))
            }
            None => displace(dir, name, || dir.remove_file_or_symlink(name)),
            Some(Entry::Folder { mode }) => {
                if now.is_none() {
                    dir.create_dir(name)?;
                }
                set_folder_mode(&dir.open_dir_nofollow(name)?, *mode)
            }
            Some(Entry::Link { target }) => replace(&|| link_draft(dir, path, target)),
            Some(Entry::File { hash, mode, .. }) => replace(&|| self.write_draft(place, hash, *mode)),
            Some(Entry::LeftOut { .. }) => Err(io::Error::other("there is no copy of it")),
        }
    }

    fn write_draft(&self, place: &Place, hash: &Hash, mode: u32) -> io::Result<()> {
        let mut options = OpenOptions::new();
        #[cfg(unix)]
        cap_std::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let mut draft = place.dir.open_with(DRAFT_NAME, options.read(true).write(true).create_new(true))?.into_std();
        let mut copy = File::open(self.store.content_path(hash))?;
        if reflink_copy::reflink_file(&copy, &draft).is_err() {
            io::copy(&mut copy, &mut draft)?;
        }
        let replaced = place.dir.symlink_metadata(place.name).ok();
        #[cfg(unix)]
        if let Some(replaced) = &replaced {
            use cap_std::fs::MetadataExt;
            // Only root can give a file away, and anyone else's file is theirs already.
            let _ = std::os::unix::fs::fchown(&draft, Some(replaced.uid()), Some(replaced.gid()));
        }
        set_mode(&draft, mode)?;
        // Without this, a power cut after the rename could leave neither the old bytes nor the new.
        if replaced.is_some() { draft.sync_all() } else { Ok(()) }
    }
}

/// There is usually no draft. One that cannot be removed makes the next step fail, which reports it.
fn remove_draft(dir: &Dir) {
    let _ = displace(dir, DRAFT_NAME.as_ref(), || dir.remove_file_or_symlink(DRAFT_NAME));
}

/// Runs a change that removes or replaces the file `name`. Windows refuses that for a read-only file.
fn displace(dir: &Dir, name: &OsStr, change: impl FnMut() -> io::Result<()>) -> io::Result<()> {
    let found = cfg!(windows).then(|| dir.symlink_metadata(name).ok()).flatten();
    let Some(read_only) = found.filter(|it| it.is_file() && it.permissions().readonly()) else {
        return when_free(change);
    };
    let mut writable = read_only.permissions();
    writable.set_readonly(false);
    dir.set_permissions(name, writable)?;
    when_free(change).inspect_err(|_| drop(dir.set_permissions(name, read_only.permissions())))
}

/// Runs `write`. If the folder is read-only, it is made writable for that long.
fn with_write_access(dir: &Dir, write: impl Fn() -> io::Result<()>) -> io::Result<()> {
    let mode = folder_mode(&dir.dir_metadata()?);
    match write() {
        Err(cause) if cause.kind() == io::ErrorKind::PermissionDenied && mode & 0o200 == 0 => {
            set_folder_mode(dir, mode | 0o200).map_err(|_| cause)?;
            write().and(set_folder_mode(dir, mode))
        }
        written => written,
    }
}

#[cfg(unix)]
fn link_draft(dir: &Dir, _path: &Path, target: &Path) -> io::Result<()> {
    dir.symlink_contents(target, DRAFT_NAME)
}

/// The open handles on the folders above keep them from being replaced while this path is used.
#[cfg(windows)]
fn link_draft(_dir: &Dir, path: &Path, target: &Path) -> io::Result<()> {
    use std::os::windows::fs::{symlink_dir, symlink_file};
    let draft = path.with_file_name(DRAFT_NAME);
    if path.with_file_name("").join(target).is_dir() { symlink_dir(target, draft) } else { symlink_file(target, draft) }
}
