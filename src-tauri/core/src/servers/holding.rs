//! Stops the instances that may have a file open, so that the file can be replaced.

use std::path::PathBuf;
use std::sync::Arc;

use tokio::sync::OwnedRwLockWriteGuard;

use super::Servers;
use super::instance::Instance;

/// While this lives, no instance of its server starts. Dropping it starts those that were stopped.
#[must_use]
pub struct Stopped {
    instances: Vec<Arc<Instance>>,
    _no_starts: Option<OwnedRwLockWriteGuard<()>>,
}

impl Drop for Stopped {
    fn drop(&mut self) {
        self.instances.iter().for_each(Instance::start);
    }
}

impl Servers {
    /// Stops this process's instances of a server that may hold one of the files, and returns once their programs are
    /// gone. The paths have no links.
    pub async fn stop_holders(&self, server: &str, files: &[PathBuf]) -> Stopped {
        let Ok(server) = self.get(server) else { return Stopped { instances: Vec::new(), _no_starts: None } };
        // A start under way holds this lock, so each instance below is either ready or has no process.
        let no_starts = server.starting.clone().write_owned().await;
        let may_hold = |instance: &Arc<Instance>| {
            instance.live().is_some_and(|live| files.iter().any(|file| live.place().may_hold(file)))
        };
        let instances = server.instances().into_iter().filter(may_hold).collect();
        let stopped = Stopped { instances, _no_starts: Some(no_starts) };
        for instance in &stopped.instances {
            instance.log.remark("Stopping while a file that it may have open is replaced.");
            instance.stop();
        }
        futures::future::join_all(stopped.instances.iter().map(|instance| instance.exited())).await;
        stopped
    }
}
