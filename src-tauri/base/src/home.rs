//! Locates the folders in which Wicket keeps its files and its locks.

use std::fs::File;
use std::path::{Path, PathBuf};

use crate::files::{create_private_dir, private_file};
use crate::paths::canonical;
use crate::tasks::blocking;
use crate::{Error, Result, json, programs};

#[derive(Debug, Clone)]
pub struct Home {
    config_dir: PathBuf,
    data_dir: PathBuf,
    tag: Option<String>,
}

impl Home {
    /// Returns the home at `WICKET_HOME`, or the standard one if that is unset.
    pub fn from_env() -> Result<Self> {
        programs::remember_path();
        if let Some(dir) = std::env::var_os("WICKET_HOME").filter(|dir| !dir.is_empty()) {
            return Self::at(dir);
        }
        Self::standard()
    }

    /// Returns the home in the platform's standard folders.
    pub fn standard() -> Result<Self> {
        let dirs = directories::ProjectDirs::from("", "", "Wicket").ok_or_else(|| {
            Error::other("Could not find your home folder.").hint("Set WICKET_HOME to a folder for Wicket's files.")
        })?;
        Ok(Self { config_dir: dirs.config_dir().into(), data_dir: dirs.data_local_dir().into(), tag: None })
    }

    /// Returns a home that keeps everything under `dir`, and creates that folder if it is missing.
    pub fn at(dir: impl AsRef<Path>) -> Result<Self> {
        let dir = dir.as_ref();
        create_private_dir(dir)?;
        // Two spellings of one folder must share their keychain entries and locks.
        let real = canonical(dir).map_err(|cause| Error::file("open", dir, cause))?;
        let dir = std::path::absolute(dir).map_err(|cause| Error::file("open", dir, cause))?;
        let tag = json::hash(&real.to_string_lossy())[..16].to_owned();
        Ok(Self { config_dir: dir.clone(), data_dir: dir, tag: Some(tag) })
    }

    pub fn config_file(&self) -> PathBuf {
        self.config_dir.join("mcp.json")
    }

    pub fn data_dir(&self) -> &Path {
        &self.data_dir
    }

    /// Returns a short hash that distinguishes this home from others. The standard home has none.
    pub fn tag(&self) -> Option<&str> {
        self.tag.as_deref()
    }

    pub fn create(&self) -> Result<()> {
        create_private_dir(&self.config_dir)?;
        create_private_dir(&self.data_dir.join("locks"))
    }

    pub fn lock_path(&self, name: &str) -> PathBuf {
        self.data_dir.join("locks").join(name)
    }

    /// Waits for a lock shared by every process on this home. Dropping the file releases it.
    pub async fn lock(&self, name: &str) -> Result<File> {
        let path = self.lock_path(name);
        blocking(move || {
            let locked = private_file().create(true).open(&path).and_then(|file| file.lock().map(|()| file));
            locked.map_err(|cause| Error::file("lock", &path, cause))
        })
        .await
    }
}
