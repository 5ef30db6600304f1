//! Stops the servers that have a file open before an undo replaces it, in this process and in others.
//!
//! A server that stayed would go on writing to the old file, which has no name any more. Another process learns of the
//! undo from a request in a file, and keeps its servers stopped until the undo's lock is free.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use wicket_base::files::Replacement;
use wicket_base::paths::canonical;
use wicket_base::tasks::blocking;
use wicket_base::{Error, Result, json};
use wicket_snapshots::processes::{self, Holder};
use wicket_snapshots::{Item, ItemKind};

use super::Undo;
use crate::servers::Stopped;

/// One undo runs at a time, and holds this lock.
pub(super) const UNDO_LOCK: &str = "undo";
/// How long other processes get to stop their servers. Only Linux can tell when they have.
const STOP_TIME: Duration = Duration::from_secs(if cfg!(target_os = "linux") { 15 } else { 2 });
const POLL_INTERVAL: Duration = Duration::from_millis(50);

#[derive(Serialize, Deserialize)]
struct StopRequest {
    /// The servers that made the changes, which are the likeliest to hold the files.
    servers: BTreeSet<String>,
    files: Vec<PathBuf>,
}

async fn holders_of(files: &[PathBuf]) -> Result<Vec<Holder>> {
    let files = files.to_vec();
    blocking(move || Ok(processes::holders(&files.iter().map(PathBuf::as_path).collect()))).await
}

impl Undo {
    fn stop_request_path(&self) -> PathBuf {
        self.copies.db.home.lock_path("undo-stop-request")
    }

    /// Returns the Wicket processes on this home, which are those that have its store open.
    async fn hosts(&self) -> Result<Vec<u32>> {
        let store = self.copies.db.options.get_filename();
        let store = canonical(store).map_err(|cause| Error::file("read", store, cause))?;
        Ok(holders_of(&[store]).await?.iter().map(|holder| holder.process).collect())
    }

    /// The caller holds the undo lock.
    pub(super) fn withdraw_stop_request(&self) {
        // There is a request only if the last undo had to stop a server.
        let _ = std::fs::remove_file(self.stop_request_path());
    }

    /// Returns `None` if no server had to stop. Unless `force` is set, it fails if a database stays open elsewhere.
    pub(super) async fn stop_holders(
        &self,
        items: &[Item],
        calls: BTreeSet<i64>,
        force: bool,
    ) -> Result<Option<Vec<Stopped>>> {
        let paths = |item: &Item| item.changes.iter().map(|change| change.path.clone()).collect::<Vec<_>>();
        let databases: HashSet<PathBuf> =
            items.iter().filter(|it| it.kind == ItemKind::Database).flat_map(paths).collect();
        let all: Vec<PathBuf> = items.iter().flat_map(paths).collect();
        let mut holders = holders_of(&all).await?;
        let hosts = if holders.is_empty() { Vec::new() } else { self.hosts().await? };
        let is_server = |holder: &Holder| holder.ancestors.iter().any(|process| hosts.contains(process));
        let mut files: Vec<PathBuf> = match cfg!(target_os = "linux") {
            true => holders.iter().filter(|holder| is_server(holder)).map(|holder| holder.path.clone()).collect(),
            false => databases.iter().cloned().collect(),
        };
        files.retain(|file| file.to_str().is_some());
        let mut stopped = None;
        if !files.is_empty() {
            let mut servers = BTreeSet::new();
            for call in calls {
                servers.insert(self.copies.calls.call(call).await?.call.server);
            }
            let request = StopRequest { servers, files };
            Replacement::write(&self.stop_request_path(), json::text(&request).as_bytes())?.commit()?;
            self.is_making_way.store(true, SeqCst);
            self.copies.db.notify_peers();
            stopped = Some(self.stop_own(&request).await);
            let began = Instant::now();
            while began.elapsed() < STOP_TIME {
                holders = holders_of(&all).await.unwrap_or_default();
                if cfg!(target_os = "linux") && !holders.iter().any(is_server) {
                    break;
                }
                tokio::time::sleep(POLL_INTERVAL).await;
            }
            self.is_making_way.store(false, SeqCst);
        }
        match holders.iter().find(|holder| !force && databases.contains(&holder.path)) {
            None => Ok(stopped),
            Some(Holder { process, program, path, .. }) => {
                Err(Error::other(format!("{} is open in {program} (process {process}).", path.display()))
                    .hint("Nothing was written. Close the database there, then undo again."))
            }
        }
    }

    /// Stops the servers that made the changes, and the others only for as long as a file stays open.
    async fn stop_own(&self, request: &StopRequest) -> Vec<Stopped> {
        let mut names: Vec<String> = self.servers.all().iter().map(|server| server.name.clone()).collect();
        names.sort_by_key(|name| !request.servers.contains(name));
        let is_ours = |holder: &Holder| holder.ancestors.contains(&std::process::id());
        let mut stopped = Vec::new();
        for name in names {
            let is_needed = match cfg!(target_os = "linux") {
                true => holders_of(&request.files).await.is_ok_and(|holders| holders.iter().any(is_ours)),
                false => request.servers.contains(&name),
            };
            if is_needed {
                stopped.push(self.servers.stop_holders(&name, &request.files).await);
            }
        }
        stopped
    }

    /// Stops this process's servers if an undo in another process has asked for that, until that undo has ended.
    pub(crate) fn make_way(self: &Arc<Self>) {
        let read = |path: &Path| serde_json::from_slice::<StopRequest>(&std::fs::read(path).ok()?).ok();
        let Some(request) = read(&self.stop_request_path()) else { return };
        let Ok(lock) = self.copies.db.lock_file(UNDO_LOCK) else { return };
        let has_ended = move || lock.try_lock_shared().is_ok();
        if has_ended() || self.is_making_way.swap(true, SeqCst) {
            return;
        }
        let undo = self.clone();
        self.copies.tasks.spawn_until_closing(async move {
            let stopped = undo.stop_own(&request).await;
            while !has_ended() {
                tokio::time::sleep(POLL_INTERVAL).await;
            }
            drop(stopped);
            undo.is_making_way.store(false, SeqCst);
        });
    }
}
