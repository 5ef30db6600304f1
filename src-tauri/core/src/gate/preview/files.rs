//! Reads the files that a call names, as its server would find them. Nothing here waits on a pipe or a device.

use std::cell::Cell;
use std::fs::{Metadata, OpenOptions};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};

use wicket_base::mask::Mask;
use wicket_base::paths::canonical;
use wicket_policy::paths::NamedPath;
use wicket_policy::preview::{Disk, Found, MAX_BYTES, Place};

use crate::gate::{ResolvedCall, paths};
use crate::servers::Connection;

/// How many entries of folders one preview counts.
const MAX_ENTRIES: usize = 50_000;

const REMOTE: &str = "This server's files are not on this computer.";
const RELATIVE: &str = "The path is relative, and only the server knows where it starts.";
const UNCLEAR: &str = "Servers differ on where this path leads.";
const OUT_OF_REACH: &str = "The path is outside the folders that this server is confined to.";
const UNREADABLE: &str = "Wicket is not permitted to read this path.";
const UNMASKED: &str = "The keychain is locked, so secrets in the file could not be masked.";

pub(super) struct Files<'a> {
    masks: &'a Mask,
    are_masks_complete: bool,
    live: &'a Connection,
    is_local: bool,
    /// Where relative paths start, if that is beyond doubt.
    base: Option<PathBuf>,
    /// The only folders in which a confined server changes the same files that Wicket sees.
    reach: Option<Vec<PathBuf>>,
    project: Option<PathBuf>,
    home: PathBuf,
    entries_left: Cell<usize>,
}

impl<'a> Files<'a> {
    pub fn of(call: &'a ResolvedCall) -> Self {
        let secrets = &call.gate.deps.secrets;
        let place = call.live.place();
        let real = |folder: &Path| canonical(folder).unwrap_or_else(|_| folder.to_owned());
        // Some servers start a relative path at their working folder, and others at the first folder they were given.
        let given = || call.live.run.entry.launch.offered_folders().into_iter().next().map(PathBuf::from);
        let first = place.roots.first().cloned().or_else(given).as_deref().map(real);
        Self {
            masks: &secrets.masks,
            are_masks_complete: !secrets.has_missed_secrets(),
            live: &call.live,
            is_local: place.is_local,
            base: place.working_folder.as_deref().map(real).filter(|folder| Some(folder) == first.as_ref()),
            reach: place.is_confined.then(|| place.folders.iter().map(|folder| real(folder)).collect()),
            project: call.caller.session().project().map(|project| project.path),
            home: real(&std::env::home_dir().unwrap_or_default()),
            entries_left: Cell::new(MAX_ENTRIES),
        }
    }

    /// Returns where the path leads, and whether a link lies on the way.
    fn locate(&self, text: &str, follows_last: bool) -> Result<(PathBuf, bool), &'static str> {
        if !self.is_local {
            return Err(REMOTE);
        }
        let named = NamedPath { key: String::new(), text, base: None };
        let path = named.locate(self.base.as_deref(), &self.home).ok_or(RELATIVE)?;
        if paths::is_off_limits(self.live, &path) {
            return Err(UNCLEAR);
        }
        // With a final slash, the system follows a link even for a call that otherwise would not.
        let is_kept = !follows_last && path.is_symlink() && !text.ends_with(std::path::is_separator);
        let (followed, last) = match path.parent().zip(path.file_name()) {
            Some((folder, name)) if is_kept => (folder, Some(name)),
            _ => (path.as_path(), None),
        };
        let is_padded = text.trim().trim_matches(['"', '\'']) != text;
        let readings = followed.to_str().and_then(paths::resolve);
        let readings = readings.filter(|readings| readings.real == readings.tidied && !is_padded).ok_or(UNCLEAR)?;
        let is_through_link = readings.real != readings.written;
        let mut real = readings.real;
        real.extend(last);
        match &self.reach {
            Some(folders) if !folders.iter().any(|folder| real.starts_with(folder)) => Err(OUT_OF_REACH),
            _ => Ok((real, is_through_link)),
        }
    }

    fn look(&self, text: &str, follows_last: bool, find: impl Fn(&Path, Metadata) -> io::Result<Found>) -> Place {
        let (path, is_through_link) = match self.locate(text, follows_last) {
            Ok(located) => located,
            Err(why) => return Place::unknown(text, why),
        };
        let found = match path.symlink_metadata().and_then(|metadata| find(&path, metadata)) {
            Ok(found) => found,
            Err(cause) if cause.kind() == ErrorKind::NotFound => Found::Nothing,
            Err(_) => Found::Unknown(UNREADABLE),
        };
        let inside = self.project.as_ref().map(|project| path.strip_prefix(project));
        let shown = match (&inside, path.strip_prefix(&self.home)) {
            (Some(Ok(inside)), _) if !inside.as_os_str().is_empty() => inside.to_path_buf(),
            (_, Ok(below)) if self.home.parent().is_some() => Path::new("~").join(below),
            _ => path.clone(),
        };
        let is_outside_project = inside.is_some_and(|inside| inside.is_err());
        Place { shown: shown.display().to_string(), is_through_link, is_outside_project, found }
    }

    fn describe(&self, path: &Path, metadata: Metadata) -> io::Result<Found> {
        Ok(match metadata.file_type() {
            kind if kind.is_file() => Found::File { bytes: metadata.len() },
            kind if kind.is_symlink() => Found::Link,
            kind if kind.is_dir() => self.count(path),
            _ => Found::Special,
        })
    }

    fn count(&self, folder: &Path) -> Found {
        let mut files = 0;
        let mut bytes = 0;
        let mut is_partial = false;
        for entry in walkdir::WalkDir::new(folder) {
            let Some(left) = self.entries_left.get().checked_sub(1) else {
                return Found::Folder { files, bytes, is_partial: true };
            };
            self.entries_left.set(left);
            match entry.and_then(|entry| entry.metadata()) {
                Ok(metadata) if metadata.is_dir() => {}
                Ok(metadata) => {
                    files += 1;
                    bytes = metadata.len().saturating_add(bytes);
                }
                Err(_) => is_partial = true,
            }
        }
        Found::Folder { files, bytes, is_partial }
    }

    fn text(&self, path: &Path, metadata: Metadata) -> io::Result<Found> {
        if !metadata.is_file() || metadata.len() > MAX_BYTES as u64 {
            return self.describe(path, metadata);
        } else if !self.are_masks_complete {
            return Ok(Found::Unknown(UNMASKED));
        }
        let mut options = OpenOptions::new();
        // The file may have become a pipe since it was looked at.
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::custom_flags(&mut options, nix::libc::O_NONBLOCK | nix::libc::O_NOCTTY);
        let file = options.read(true).open(path)?;
        if !file.metadata()?.is_file() {
            return Ok(Found::Special);
        }
        let mut bytes = Vec::new();
        file.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?;
        Ok(match str::from_utf8(&bytes) {
            Ok(text) if text.len() <= MAX_BYTES && !text.contains('\0') => Found::Text(self.mask(text)),
            _ => Found::File { bytes: bytes.len() as u64 },
        })
    }
}

impl Disk for Files<'_> {
    fn read(&self, path: &str) -> Place {
        self.look(path, true, |path, metadata| self.text(path, metadata))
    }

    fn measure(&self, path: &str) -> Place {
        self.look(path, false, |path, metadata| self.describe(path, metadata))
    }

    fn mask(&self, text: &str) -> String {
        self.masks.data(text).into_owned()
    }
}
