//! Projects: the folders that the person has accepted for servers to work in.

pub(crate) mod commands;
pub(crate) mod folders;
mod store;
pub(crate) mod types;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use tokio::sync::watch;
use wicket_base::Result;
use wicket_base::events::Publisher;
use wicket_base::paths::is_within;

pub use self::types::Project;
use crate::db::Db;
use crate::reload::Reloader;

/// Where a folder stands among the projects.
pub(crate) enum Location {
    In(Project),
    /// It could be a project, and no project holds it. This is its real path.
    New(PathBuf),
}

pub struct Projects {
    db: Arc<Db>,
    reloader: Reloader,
    changes: Publisher<Vec<Project>>,
    /// The projects as they were last read from the store, ordered by path.
    accepted: watch::Sender<Vec<Project>>,
    /// This lock keeps an older read of the store from replacing a newer one.
    reading: tokio::sync::Mutex<()>,
}

impl Projects {
    pub(crate) fn new(db: Arc<Db>, reloader: Reloader, changes: Publisher<Vec<Project>>) -> Self {
        Self { db, reloader, changes, accepted: watch::Sender::default(), reading: tokio::sync::Mutex::default() }
    }

    /// Reads the projects again.
    pub(crate) async fn reload(&self) -> Result<()> {
        let _alone = self.reading.lock().await;
        let projects = store::projects(&self.db).await?;
        self.accepted.send_if_modified(|accepted| wicket_base::events::replace(accepted, &projects));
        Ok(())
    }

    /// Shows front ends the projects as they were last read.
    pub(crate) fn publish(&self) {
        self.changes.publish(self.all());
    }

    pub fn all(&self) -> Vec<Project> {
        self.accepted.borrow().clone()
    }

    pub fn get(&self, id: i64) -> Option<Project> {
        self.accepted.borrow().iter().find(|project| project.id == id).cloned()
    }

    /// Returns the innermost project that holds a folder. `folder` must have no links.
    pub fn holding(&self, folder: &Path) -> Option<Project> {
        let accepted = self.accepted.borrow();
        let holders = accepted.iter().filter(|project| is_within(folder, &project.path));
        holders.max_by_key(|project| project.path.components().count()).cloned()
    }

    /// Finds the project that a folder belongs to. It fails for a folder that is missing or can never be in one.
    pub(crate) fn locate(&self, folder: &Path) -> Result<Location> {
        // A project whose folder has gone keeps its claim, so that a link in its place cannot lead to a wider one.
        if let Some(broken) = self.holding(&folders::as_written(folder)?).filter(|project| project.check().is_err()) {
            return Ok(Location::In(broken));
        }
        let real = folders::real_folder(folder)?;
        folders::check_fit(&real, &self.db.home)?;
        Ok(self.holding(&real).map_or(Location::New(real), Location::In))
    }

    /// Resolves once the project has been removed, by this process or another.
    pub async fn removed(&self, id: i64) {
        // The sender is a part of `self`, so it outlives this wait.
        let _ = self.accepted.subscribe().wait_for(|accepted| accepted.iter().all(|project| project.id != id)).await;
    }
}
