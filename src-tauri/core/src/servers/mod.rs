//! The configured servers, kept in step with `mcp.json`. Each runs as instances, which sessions start when they use it.

mod catalogs;
pub(crate) mod changes;
pub(crate) mod commands;
mod connect;
pub(crate) mod dependencies;
pub(crate) mod first_paint;
mod holding;
pub(crate) mod identity;
mod instance;
mod lists;
mod live_settings;
pub(crate) mod network;
mod place;
mod references;
mod server;
mod sharing;
mod source_watch;
pub(crate) mod startup_timings;
pub(crate) mod store;
mod supervise;
pub(crate) mod types;
mod window_project;

use std::fs::File;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};

use indexmap::IndexMap;
use parking_lot::RwLock;
use wicket_base::{Error, Result};
use wicket_config::file;
use wicket_config::file::{Document, Entries};

use self::changes::ServersChange;
use self::dependencies::Dependencies;
pub(crate) use self::holding::Stopped;
pub(crate) use self::instance::Instance;
pub use self::place::Place;
pub(crate) use self::server::{Server, Status};
use self::store::RecordChange;
pub(crate) use self::supervise::Connection;
use crate::sessions::Session;

pub struct Servers {
    deps: Arc<Dependencies>,
    by_name: RwLock<IndexMap<String, Arc<Server>>>,
    /// Why `mcp.json` could not be read the last time.
    config_problem: RwLock<Option<Error>>,
    /// The bytes of `mcp.json` as last loaded. The lock lets one reload run at a time.
    known_bytes: tokio::sync::Mutex<Option<Vec<u8>>>,
    /// The session that a command line has chosen in place of the window's.
    acting: OnceLock<Arc<Session>>,
}

pub(crate) fn unknown(name: &str) -> Error {
    Error::invalid(format!("There is no server named {name}.")).hint("`wicket list` shows the servers.")
}

impl Servers {
    pub(crate) fn new(deps: Arc<Dependencies>) -> Self {
        Self {
            deps,
            by_name: RwLock::default(),
            config_problem: RwLock::default(),
            known_bytes: tokio::sync::Mutex::new(None),
            acting: OnceLock::new(),
        }
    }

    /// Has the commands that list, read and check use this session's instances from now on.
    pub fn act_for(&self, session: Arc<Session>) {
        self.acting.get_or_init(|| session);
    }

    /// The session whose instance of a server those commands use.
    pub(crate) fn acting(&self, name: &str) -> Arc<Session> {
        let for_window = || self.get(name).map_or_else(|_| Session::window().clone(), |server| server.window_session());
        self.acting.get().cloned().unwrap_or_else(for_window)
    }

    /// Whether a server names `${project}` and those commands have none.
    pub fn lacks_project(&self, name: &str) -> bool {
        self.get(name).is_ok_and(|server| server.lacks_project(&self.acting(name)))
    }

    /// From now on, instances are restarted when their settings change. Returns whether that was so already.
    pub(crate) fn become_long_running(&self) -> bool {
        self.deps.long_running.swap(true, Relaxed)
    }

    pub(crate) fn is_long_running(&self) -> bool {
        self.deps.is_long_running()
    }

    /// Starts the window's instance of a server that the person has just saved, so that they see whether it works. A
    /// command starts nothing.
    pub(crate) fn try_out(&self, name: &str) {
        if let (true, Ok(server)) = (self.is_long_running(), self.get(name)) {
            server.start_for_window();
        }
    }

    /// Changes the stored servers, with all that follows from a rename or a removal.
    pub(crate) async fn change_records(&self, changes: &[RecordChange<'_>]) -> Result<()> {
        identity::apply(&self.deps, changes).await
    }

    pub(crate) fn all(&self) -> Vec<Arc<Server>> {
        self.by_name.read().values().cloned().collect()
    }

    pub(crate) fn get(&self, name: &str) -> Result<Arc<Server>> {
        let server = self.by_name.read().get(name).cloned();
        server.ok_or_else(|| self.config_problem.read().clone().unwrap_or_else(|| unknown(name)))
    }

    pub(crate) fn target_hash(&self, name: &str) -> Option<String> {
        Some(self.by_name.read().get(name)?.entry().ok()?.launch.target_hash())
    }

    /// Reloads `mcp.json` if it has changed. If it cannot be read, the servers stay as they are.
    pub(crate) async fn reload(&self) -> Result<()> {
        self.reload_file(&mut *self.known_bytes.lock().await).await
    }

    /// Blocks reloads in every process while the guards live, so that the file and the store can change together.
    pub(crate) async fn pause(&self) -> Result<(tokio::sync::MutexGuard<'_, Option<Vec<u8>>>, File)> {
        Ok((self.known_bytes.lock().await, self.lock_records().await?))
    }

    /// Every process holds this lock while it compares `mcp.json` with the stored servers. It is taken after the
    /// lock for editing the file, and after `known_bytes`.
    async fn lock_records(&self) -> Result<File> {
        self.deps.home.lock("servers").await
    }

    async fn reload_file(&self, known: &mut Option<Vec<u8>>) -> Result<()> {
        let path = self.deps.home.config_file();
        if known.is_some() && file::read(&path).ok() == *known {
            return Ok(());
        }
        *known = None;
        let lock = self.lock_records().await?;
        let had_servers = store::has_servers(&self.deps.db).await?;
        let bytes = file::read(&path);
        let entries: Result<Entries> = bytes
            .as_ref()
            .map_err(Clone::clone)
            .and_then(|bytes| Ok(Document::parse_whole(&path, bytes, had_servers)?.entries()));
        let problem = entries.as_ref().err().cloned();
        self.config_problem.write().clone_from(&problem);
        self.deps.changes.publish(ServersChange::ConfigProblem { problem });
        if let Ok(entries) = entries {
            let ids = identity::reconcile(&self.deps, &entries).await?;
            drop(lock);
            self.deps.calls.show_current_server_names().await?;
            let is_gone = |server: &Server| !entries.contains_key(&server.name) || ids[&server.name] != server.id;
            self.by_name.write().extract_if(.., |_, server| is_gone(server)).for_each(|(_, server)| server.remove());
            for (name, entry) in entries {
                let server = self
                    .by_name
                    .write()
                    .entry(name.clone())
                    .or_insert_with(|| Server::new(&ids[&name], &name, self.deps.clone()))
                    .clone();
                if server.entry() != entry
                    && !server.apply_new_hosts(&entry).await?
                    && !server.apply_new_roots(&entry).await?
                {
                    server.configure(entry).await?;
                    server.reconcile().await?;
                    server.watch_sources();
                }
            }
        }
        *known = bytes.ok();
        Ok(())
    }

    /// Reloads `mcp.json`, and brings each server in line with its consent, secrets and login.
    pub(crate) async fn reconcile(&self) -> Result<()> {
        let mut known = self.known_bytes.lock().await;
        // Another process may have removed a server and added it again, which leaves the file's text as it was.
        let records = store::server_records(&self.deps.db).await?;
        let is_stored = |server: &Arc<Server>| records.iter().any(|it| it.id == server.id && it.name == server.name);
        if !self.all().iter().all(is_stored) {
            *known = None;
        }
        self.reload_file(&mut known).await?;
        for server in self.all() {
            server.reconcile().await?;
            server.watch_sources();
        }
        Ok(())
    }
}
