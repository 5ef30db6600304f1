//! Keeps the index of every server's tools until a catalog or the set of servers changes.

use std::sync::Arc;

use tokio::sync::Mutex;

use super::Index;
use crate::api::{Error, Result};
use crate::servers::Servers;

#[derive(Default)]
pub(crate) struct Cache {
    built: Arc<Mutex<Option<Built>>>,
}

struct Built {
    /// Of each catalog. No two servers ever share one, so these also tell which servers there were.
    revisions: Vec<u32>,
    index: Arc<Index>,
}

impl Cache {
    /// Searches that arrive during a build wait for it, and share it.
    pub async fn index(&self, servers: &Servers) -> Result<Arc<Index>> {
        let mut built = self.built.clone().lock_owned().await;
        let servers = servers.all();
        // Read before the catalogs, so that a change in between causes another build.
        let revisions: Vec<u32> = servers.iter().map(|server| server.status().catalog_revision).collect();
        if let Some(built) = built.as_ref().filter(|built| built.revisions == revisions) {
            return Ok(built.index.clone());
        }
        let mut tools = Vec::new();
        for server in servers {
            tools.extend(server.catalog().await?.tools.values().map(|tool| (server.name.clone(), tool.clone())));
        }
        // The task holds the lock, so its work is kept even if this search is dropped.
        let build = move || built.insert(Built { revisions, index: Arc::new(Index::new(tools)) }).index.clone();
        tokio::task::spawn_blocking(build)
            .await
            .map_err(|cause| Error::other(format!("The tools could not be indexed: {cause}.")))
    }
}
