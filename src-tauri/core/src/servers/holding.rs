//! Stops the instances that may have a file open, so that the file can be replaced.

use std::path::PathBuf;
use std::sync::Arc;

use tokio::sync::OwnedRwLockWriteGuard;
use wicket_config::settings::Launch;

use super::Servers;
use super::instance::Instance;
use super::server::Server;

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
        let is_local =
            |server: &Arc<Server>| server.entry().is_ok_and(|entry| matches!(entry.launch, Launch::Stdio(_)));
        let Some(server) = self.get(server).ok().filter(is_local) else {
            return Stopped { instances: Vec::new(), _no_starts: None };
        };
        // A start under way holds this lock, so each instance below is either ready or has no process. A start can wait
        // for a dialog without end, so it is told to give way, once no other start can slip in before this writer.
        let give_way = async { server.starts_must_give_way.notify_waiters() };
        let (no_starts, ()) = tokio::join!(biased; server.starting.clone().write_owned(), give_way);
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
