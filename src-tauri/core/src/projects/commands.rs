//! The commands that accept, limit and remove projects.

use std::path::{Path, PathBuf};

use wicket_base::paths::{canonical, is_same};
use wicket_base::{Error, ErrorCode, Result};

use super::{Location, Project, Projects, folders, store};
use crate::commands::commands;

commands! {
    Projects:
    add_project(folder: PathBuf, servers: Option<Vec<String>>) -> Project;
    limit_project(id: i64, servers: Option<Vec<String>>) -> ();
    remove_project(id: i64) -> ();
    check_project(id: i64) -> ();
}

impl Projects {
    /// Accepts a folder, for only these servers if any are given. With none, a project that exists keeps its limit.
    pub async fn add_project(&self, folder: PathBuf, servers: Option<Vec<String>>) -> Result<Project> {
        let real = folders::real_folder(&folder)?;
        folders::check_fit(&real, &self.db.home)?;
        store::put(&self.db, &real.to_string_lossy(), servers.as_deref()).await?;
        self.reloader.reload().await?;
        self.at(&real)
    }

    /// Sets the servers that a project's sessions may use. No `servers` means all of them.
    pub async fn limit_project(&self, id: i64, servers: Option<Vec<String>>) -> Result<()> {
        store::limit(&self.db, &self.with_id(id)?.path.to_string_lossy(), servers.as_deref()).await?;
        self.reloader.reload().await
    }

    /// Forgets a project and its rules, and stops its instances. Its files and its activity stay.
    pub async fn remove_project(&self, id: i64) -> Result<()> {
        store::remove(&self.db, id).await?;
        self.reloader.reload().await
    }

    /// Fails if the project's folder has been moved or deleted, or cannot be read.
    pub async fn check_project(&self, id: i64) -> Result<()> {
        self.with_id(id)?.check()
    }

    pub fn with_id(&self, id: i64) -> Result<Project> {
        self.get(id).ok_or_else(|| Error::invalid("That project has been removed.").hint("Choose another one."))
    }

    /// Returns the project whose own folder this is, even if the folder has gone.
    pub fn at(&self, folder: &Path) -> Result<Project> {
        let written = folders::as_written(folder)?;
        let in_real_parent = || Some(canonical(written.parent()?).ok()?.join(written.file_name()?));
        let spellings = [Some(written.clone()), in_real_parent(), canonical(folder).ok()];
        let all = self.all();
        let found = spellings.iter().flatten().find_map(|path| all.iter().find(|project| is_same(&project.path, path)));
        found.cloned().ok_or_else(|| {
            let hint = match self.holding(&written) {
                Some(holder) => format!("It is inside the project {}.", holder.path.display()),
                None => "`wicket project list` shows your projects.".to_owned(),
            };
            Error::invalid(format!("{} is not a project.", written.display())).hint(hint)
        })
    }

    /// Returns the project that a folder belongs to. It fails unless there is one, and its folder is in order.
    pub fn require(&self, folder: &Path) -> Result<Project> {
        match self.locate(folder)? {
            Location::In(project) => project.check().map(|()| project),
            Location::New(real) => {
                let path = real.to_string_lossy();
                Err(Error::new(ErrorCode::Refused, format!("{path} has not been accepted as a project."))
                    .hint(format!("`wicket project add {}` accepts it.", shell_words::quote(&path))))
            }
        }
    }
}
