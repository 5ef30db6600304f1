//! Prepares a confined server's private folder, which holds its home, its cache, and the settings that are copied for it.

use std::ffi::OsStr;
use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};

use nix::errno::Errno;
use nix::fcntl::{AtFlags, OFlag, open, openat, readlinkat};
use nix::sys::stat::{Mode, SFlag, fstatat, mkdirat};
use nix::unistd::{UnlinkatFlags, symlinkat, unlinkat};
use wicket_base::files::{Replacement, create_private_dir};
use wicket_base::{Error, Result, json};

use super::mount_plan::{Mount, MountPlan};

const FOLDER: OFlag = OFlag::O_DIRECTORY.union(OFlag::O_NOFOLLOW).union(OFlag::O_CLOEXEC);

#[derive(Clone)]
pub(super) struct PrivateFolder {
    pub path: PathBuf,
    /// The home for this start, which is inside `path`.
    pub home: PathBuf,
}

impl PrivateFolder {
    pub fn home(&self) -> PathBuf {
        self.home.clone()
    }

    pub fn cache(&self) -> PathBuf {
        self.path.join("cache")
    }

    /// Returns the folder of the last download by npx or uvx. The server sees only its subfolder `files`.
    pub fn packages(&self) -> PathBuf {
        self.path.join("packages")
    }

    pub fn create(&self) -> Result<()> {
        create_private_dir(&self.home())?;
        create_private_dir(&self.cache())
    }

    /// Writes a file to stand in for `original`, where the server cannot change it.
    pub fn substitute(&self, original: &Path, text: &str) -> Result<PathBuf> {
        let path = self.path.join(&json::hash(&original.to_string_lossy())[..16]);
        // Another Wicket may be mounting it, which fails for a file that is replaced meanwhile.
        if std::fs::read_to_string(&path).ok().as_deref() != Some(text) {
            Replacement::write(&path, text.as_bytes())?.commit()?;
        }
        Ok(path)
    }

    /// Clears the places in the home that get a mount or a link. The server may have left links of its own there,
    /// which would lead bubblewrap out of it.
    pub fn prepare_mount_points(&self, plan: &MountPlan) -> Result<()> {
        for (path, mount) in plan.mounts().filter(|(path, _)| plan.is_in_private_home(path)) {
            let place = path.strip_prefix(plan.home()).expect("it is in the home");
            let is_folder = !matches!(mount, Mount::Substitute(_)) && path.is_dir();
            self.prepare(place, mount, is_folder)
                .map_err(|cause| Error::file("prepare", &self.home().join(place), cause.into()))?;
        }
        Ok(())
    }

    /// Prepares one mount point. It uses file descriptors and follows no symlink, because another run of the server
    /// may be changing the folder.
    fn prepare(&self, place: &Path, mount: &Mount, is_folder: bool) -> nix::Result<()> {
        let (Some(parent), Some(name)) = (place.parent(), place.file_name()) else { return Ok(()) };
        let folder = parent.iter().try_fold(open(&self.home(), FOLDER, Mode::empty())?, enter)?;
        match mount {
            Mount::Link(target) if readlinkat(&folder, name).is_ok_and(|old| old == target.as_os_str()) => Ok(()),
            Mount::Link(target) => {
                clear_unless(&folder, name, SFlag::empty())?;
                symlinkat(target, &folder, name)
            }
            _ => clear_unless(&folder, name, if is_folder { SFlag::S_IFDIR } else { SFlag::S_IFREG }),
        }
    }
}

fn enter(folder: OwnedFd, name: &OsStr) -> nix::Result<OwnedFd> {
    clear_unless(&folder, name, SFlag::S_IFDIR)?;
    match mkdirat(&folder, name, Mode::S_IRWXU) {
        Ok(()) | Err(Errno::EEXIST) => openat(&folder, name, FOLDER, Mode::empty()),
        Err(cause) => Err(cause),
    }
}

fn clear_unless(folder: &OwnedFd, name: &OsStr, wanted: SFlag) -> nix::Result<()> {
    let found = fstatat(folder, name, AtFlags::AT_SYMLINK_NOFOLLOW);
    match found.map(|found| SFlag::from_bits_truncate(found.st_mode) & SFlag::S_IFMT) {
        Err(Errno::ENOENT) => Ok(()),
        Err(cause) => Err(cause),
        Ok(kind) if kind == wanted => Ok(()),
        // A folder may hold the server's files, so it is only moved aside.
        Ok(SFlag::S_IFDIR) => {
            let aside = Path::new(name).with_added_extension(uuid::Uuid::new_v4().to_string());
            nix::fcntl::renameat(folder, name, folder, &aside)
        }
        Ok(_) => unlinkat(folder, name, UnlinkatFlags::NoRemoveDir),
    }
}
