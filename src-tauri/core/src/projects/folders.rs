//! Tells whether a folder can be a project, and whether a project's folder is still there.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use wicket_base::{Error, Result};

use super::Project;

pub(crate) fn name_of(folder: &Path) -> String {
    folder.file_name().unwrap_or(folder.as_os_str()).to_string_lossy().into_owned()
}

impl Project {
    /// Fails if the folder has been moved or deleted, or cannot be read. A link in its place counts as a move, since
    /// it could lead to a folder that the person never accepted.
    pub fn check(&self) -> Result<()> {
        let path = self.path.display();
        let gone = || {
            Error::invalid(format!("The project's folder {path} has been moved or deleted."))
                .hint("Put it back, or remove the project and add the folder where it is now.")
        };
        match fs::read_dir(&self.path).and_then(|_| fs::canonicalize(&self.path)) {
            Ok(real) if real == self.path => Ok(()),
            Ok(_) => Err(gone()),
            Err(cause) if matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Err(gone()),
            Err(cause) => Err(Error::invalid(format!("The project's folder {path} cannot be read: {cause}."))
                .hint("Check who may read it.")),
        }
    }
}
