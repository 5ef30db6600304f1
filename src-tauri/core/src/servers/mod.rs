//! The configured servers, kept in step with `mcp.json`. Each has a client of its own.

mod backoff;
pub(crate) mod catalog;
mod check;
pub(crate) mod client;
mod connect;
pub(crate) mod first_paint;
mod icons;
mod interests;
pub(crate) mod library;
mod lists;
mod log;
mod paging;
pub(crate) mod process;
mod references;
mod server;
mod steering;
mod supervise;
pub(crate) mod template;
pub(crate) mod traffic;
mod transport;

use std::sync::Arc;

use indexmap::IndexMap;
use parking_lot::RwLock;

pub(crate) use self::server::{Live, Server, Status};
use crate::api::{Change, Error, Result};
use crate::config::file::{self, Document};
use crate::context::Context;

pub(crate) struct Servers {
    context: Arc<Context>,
    by_name: RwLock<IndexMap<String, Arc<Server>>>,
    /// The file as last taken up. Its lock lets one reading happen at a time.
    known_bytes: tokio::sync::Mutex<Option<Vec<u8>>>,
}

pub(crate) fn unknown(name: &str) -> Error {
    Error::invalid(format!("There is no server named {name}.")).hint("`wicket list` shows the servers.")
}

impl Servers {
    pub fn new(context: Arc<Context>) -> Self {
        Self { context, by_name: RwLock::default(), known_bytes: tokio::sync::Mutex::new(None) }
    }

    pub fn all(&self) -> Vec<Arc<Server>> {
        self.by_name.read().values().cloned().collect()
    }

    pub fn get(&self, name: &str) -> Result<Arc<Server>> {
        let server = self.by_name.read().get(name).cloned();
        server.ok_or_else(|| {
            self.context.board.read(|state| state.config_problem.clone()).unwrap_or_else(|| unknown(name))
        })
    }

    pub fn target_hash(&self, name: &str) -> Option<String> {
        Some(self.by_name.read().get(name)?.entry().ok()?.launch.target_hash())
    }

    /// Takes up `mcp.json` if it has changed. If it cannot be read, the servers stay as they are.
    pub async fn reload(&self) -> Result<()> {
        self.take_up_file(&mut *self.known_bytes.lock().await).await
    }

    /// Nothing is taken up while the guard lives.
    pub async fn pause(&self) -> tokio::sync::MutexGuard<'_, Option<Vec<u8>>> {
        self.known_bytes.lock().await
    }

    async fn take_up_file(&self, known: &mut Option<Vec<u8>>) -> Result<()> {
        let path = self.context.home.config_file();
        let bytes = file::read(&path);
        if bytes.is_ok() && bytes.as_ref().ok() == known.as_ref() {
            return Ok(());
        }
        *known = None;
        let entries =
            bytes.as_ref().map_err(Clone::clone).and_then(|bytes| Ok(Document::parse(&path, bytes)?.entries()));
        self.context.board.publish(Change::ConfigProblem { problem: entries.as_ref().err().cloned() });
        if let Ok(entries) = entries {
            self.by_name
                .write()
                .extract_if(.., |name, _| !entries.contains_key(name))
                .for_each(|(_, server)| server.remove());
            for (name, entry) in entries {
                let server = self
                    .by_name
                    .write()
                    .entry(name.clone())
                    .or_insert_with(|| Server::new(&name, self.context.clone()))
                    .clone();
                if server.entry() != entry && !server.take_up_roots(&entry).await? {
                    server.configure(entry).await?;
                    server.settle().await?;
                }
            }
        }
        *known = bytes.ok();
        Ok(())
    }

    /// Takes up `mcp.json` and consent.
    pub async fn settle(&self) -> Result<()> {
        let mut known = self.known_bytes.lock().await;
        self.take_up_file(&mut known).await?;
        for server in self.all() {
            server.settle().await?;
        }
        Ok(())
    }
}
