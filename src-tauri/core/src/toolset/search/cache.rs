//! Caches the search indexes until a list or the set of servers changes.

use std::sync::Arc;

use tokio::sync::Mutex;
use wicket_base::tasks::blocking;
use wicket_base::{Error, Result};
use wicket_mcp::catalog::Tool;

use super::Index;
use super::items::SearchItem;
use super::tools::Document;
use crate::servers::{Server, Servers};
use crate::sessions::Session;

pub struct Search {
    servers: Arc<Servers>,
    tools: Slot<Arc<Tool>>,
    items: Slot<SearchItem>,
}

type Slot<T> = Arc<Mutex<Option<Built<T>>>>;

struct Built<T> {
    /// The revision of each indexed list. Revisions are unique across servers, so they also identify the servers.
    revisions: Vec<u32>,
    index: Arc<Index<T>>,
}

impl Search {
    pub(crate) fn new(servers: Arc<Servers>) -> Self {
        Self { servers, tools: Slot::default(), items: Slot::default() }
    }

    /// The index of tools.
    pub(crate) async fn index(&self) -> Result<Arc<Index>> {
        let tools = |server: Arc<Server>| async move { Ok(server.catalog().await?.tools.values().cloned().collect()) };
        current(&self.tools, &self.servers, |server| vec![server.status().catalog_revision], tools).await
    }

    /// The index of one session's tools. It is built for this search alone if the session's instances have listed
    /// other tools than are stored.
    pub(crate) async fn index_for(&self, session: &Session) -> Result<Arc<Index>> {
        let mut catalogs = Vec::new();
        let mut differs = false;
        for server in self.servers.all() {
            let own = server.catalog_for(session).await?;
            let stored = server.catalog().await?;
            differs |= !Arc::ptr_eq(&own, &stored) && own != stored;
            catalogs.push((server, own));
        }
        if !differs {
            return self.index().await;
        }
        let mut documents = Vec::new();
        for (server, catalog) in catalogs {
            documents.extend(catalog.tools.values().map(|tool| (server.name.clone(), tool.clone())));
        }
        blocking(move || Ok(Arc::new(Index::new(documents)))).await
    }

    /// The index of tools, resources, templates and prompts.
    pub(crate) async fn items(&self) -> Result<Arc<Index<SearchItem>>> {
        let revisions = |server: &Server| {
            let status = server.status();
            vec![status.catalog_revision, status.resource_revision]
        };
        let items = |server: Arc<Server>| async move {
            let catalog = server.catalog().await?;
            let resource_catalog = server.resource_catalog().await?;
            let tools = catalog.tools.values().cloned().map(SearchItem::Tool);
            Ok(tools.chain(resource_catalog.entries().cloned().map(SearchItem::Other)).collect())
        };
        current(&self.items, &self.servers, revisions, items).await
    }
}

/// Returns the cached index, or rebuilds it. Searches that arrive during a build wait for it and share it.
async fn current<T: Document + Send + Sync + 'static, Reading: Future<Output = Result<Vec<T>>>>(
    slot: &Slot<T>,
    servers: &Servers,
    revisions_of: fn(&Server) -> Vec<u32>,
    documents_of: impl Fn(Arc<Server>) -> Reading,
) -> Result<Arc<Index<T>>> {
    let mut built = slot.clone().lock_owned().await;
    let servers = servers.all();
    // The revisions are read before the lists, so that a change in between causes another build.
    let revisions: Vec<u32> = servers.iter().flat_map(|server| revisions_of(server)).collect();
    if let Some(built) = built.as_ref().filter(|built| built.revisions == revisions) {
        return Ok(built.index.clone());
    }
    let mut documents = Vec::new();
    for server in servers {
        let own = documents_of(server.clone()).await?;
        documents.extend(own.into_iter().map(|document| (server.name.clone(), document)));
    }
    // The task holds the lock, so its work is kept even if this search is dropped.
    let build = move || built.insert(Built { revisions, index: Arc::new(Index::new(documents)) }).index.clone();
    tokio::task::spawn_blocking(build)
        .await
        .map_err(|cause| Error::other(format!("The index could not be built: {cause}.")))
}
