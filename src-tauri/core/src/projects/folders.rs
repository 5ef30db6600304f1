//! Tells whether a folder can be a project, and whether a project's folder is still there.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use wicket_base::paths::{canonical, usual, walk};
use wicket_base::places::{Place, System};
use wicket_base::{Error, Home, Result};

use super::Project;

pub(crate) fn name_of(folder: &Path) -> String {
    folder.file_name().unwrap_or(folder.as_os_str()).to_string_lossy().into_owned()
}

/// Makes a path absolute and takes out `.` and `..`, without following a link.
pub(super) fn as_written(folder: &Path) -> Result<PathBuf> {
    let absolute = std::path::absolute(folder).map(usual).map_err(|cause| Error::file("open", folder, cause))?;
    Ok(walk(&absolute, |_| Some(())).unwrap_or(absolute))
}

/// Returns the real path of a folder that exists and can be read.
pub fn real_folder(folder: &Path) -> Result<PathBuf> {
    let path = folder.display();
    fs::read_dir(folder).and_then(|_| canonical(folder)).map_err(|cause| match cause.kind() {
        ErrorKind::NotFound => Error::invalid(format!("There is no folder {path}."))
            .hint("Check how the path is spelled. If the folder is new, create it first."),
        kind if kind == ErrorKind::NotADirectory || folder.is_file() => {
            Error::invalid(format!("{path} is not a folder."))
        }
        _ => Error::invalid(format!("The folder {path} cannot be read: {cause}.")).hint("Check who may read it."),
    })
}

fn resolved(path: &Path) -> PathBuf {
    canonical(path).unwrap_or_else(|_| path.to_owned())
}

/// Returns the real paths of the folders in which Wicket keeps its files.
pub(crate) fn own_folders(home: &Home) -> Vec<PathBuf> {
    home.config_file().parent().into_iter().chain([home.data_dir()]).map(resolved).collect()
}

/// Fails for a folder that is too wide to be a project, or is one of Wicket's own. `real` must have no links.
pub(super) fn check_fit(real: &Path, home: &Home) -> Result<()> {
    let user_home = std::env::home_dir().map(|folder| resolved(&folder));
    let why = if real.parent().is_none() {
        "it is the whole disk"
    } else if user_home.as_deref() == Some(real) {
        "it is your home folder"
    } else if user_home.is_some_and(|user_home| user_home.starts_with(real)) {
        "it holds your home folder"
    } else if own_folders(home).iter().any(|own| real.starts_with(own)) {
        "Wicket keeps its own files there"
    } else if real.to_str().is_none() {
        "its path is not valid Unicode"
    } else if Place::of(real, System::THIS).is_none() {
        "programs on Windows disagree on what its path means"
    } else {
        return Ok(());
    };
    Err(Error::invalid(format!("{} cannot be a project, as {why}.", real.display()))
        .hint("Choose the folder of one piece of work, such as a repository."))
}

/// Returns a path as a person would write it, with `~` for the home folder.
pub(crate) fn short_path(folder: &Path) -> String {
    let user_home = std::env::home_dir().and_then(|user_home| canonical(user_home).ok());
    let inside = user_home.and_then(|user_home| Some(Path::new("~").join(folder.strip_prefix(user_home).ok()?)));
    inside.as_deref().unwrap_or(folder).display().to_string()
}

impl Project {
    /// Fails if the folder has been moved or deleted, or cannot be read. A link in its place counts as a move, since
    /// it could lead to a folder that the person never accepted.
    pub fn check(&self) -> Result<()> {
        let path = self.path.display();
        let gone = || {
            Error::other(format!("The project's folder {path} has been moved or deleted."))
                .hint("Put it back, or remove the project and add the folder where it is now.")
        };
        match fs::read_dir(&self.path).and_then(|_| canonical(&self.path)) {
            Ok(real) if real == self.path => Ok(()),
            Ok(_) => Err(gone()),
            Err(cause) if matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Err(gone()),
            Err(cause) => Err(Error::other(format!("The project's folder {path} cannot be read: {cause}."))
                .hint("Check who may read it.")),
        }
    }
}
