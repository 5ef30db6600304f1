//! Projects: the folders that the person has accepted for servers to work in.

pub(crate) mod folders;
mod store;
pub(crate) mod types;

use std::path::Path;
use std::sync::Arc;

use tokio::sync::watch;
use wicket_base::Result;

pub use self::types::Project;
use crate::db::Db;

pub struct Projects {
    db: Arc<Db>,
    /// The projects as they were last read from the store, ordered by path.
    accepted: watch::Sender<Vec<Project>>,
    /// This lock keeps an older read of the store from replacing a newer one.
    reading: tokio::sync::Mutex<()>,
}

impl Projects {
    pub(crate) fn new(db: Arc<Db>) -> Self {
        Self { db, accepted: watch::Sender::default(), reading: tokio::sync::Mutex::default() }
    }

    /// Reads the projects again.
    pub(crate) async fn reload(&self) -> Result<()> {
        let _alone = self.reading.lock().await;
        let projects = store::projects(&self.db).await?;
        self.accepted.send_if_modified(|accepted| wicket_base::events::replace(accepted, &projects));
        Ok(())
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
        let holders = accepted.iter().filter(|project| folder.starts_with(&project.path));
        holders.max_by_key(|project| project.path.components().count()).cloned()
    }

    /// Resolves once the project has been removed, by this process or another.
    pub async fn removed(&self, id: i64) {
        // The sender is a part of `self`, so it outlives this wait.
        let _ = self.accepted.subscribe().wait_for(|accepted| accepted.iter().all(|project| project.id != id)).await;
    }
}
