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

#[cfg(test)]
mod tests {
    use serde_json::{Map, Value, json};

    use super::*;
    use crate::api::ServerFacts;
    use crate::servers::Context;
    use crate::store::{Store, StoredCatalog};
    use crate::{Desktop, Home};

    struct NoDesktop;

    impl Desktop for NoDesktop {
        fn open_url(&self, _url: &str) -> Result<()> {
            Err(Error::other("There is no browser."))
        }
    }

    /// Configures servers that never start, each with one stored tool. Another tool means another entry.
    async fn configure(context: &Context, servers: &Servers, tools: &[(&str, &str)]) {
        let entries: Map<String, Value> =
            tools.iter().map(|(server, tool)| (server.to_string(), json!({"command": tool}))).collect();
        std::fs::write(context.home.config_file(), json!({"mcpServers": entries}).to_string()).unwrap();
        servers.reload().await.unwrap();
        let facts = ServerFacts { protocol_version: "2025-11-25".into(), name: None, version: None };
        for (server, tool) in tools {
            let launch_hash = servers.get(server).unwrap().entry().unwrap().launch.hash();
            let catalog = StoredCatalog { tools: json!([{"name": tool}]).to_string(), notices: "[]".into() };
            context.store.save_catalog(server, &launch_hash, &facts, 1, catalog).await.unwrap();
        }
    }

    #[tokio::test]
    async fn the_index_is_shared_until_a_server_comes_changes_or_goes() {
        let folder = tempfile::tempdir().unwrap();
        let home = Home::at(folder.path()).unwrap();
        home.create().unwrap();
        let (store, board) = (Store::open(&home).await.unwrap(), Arc::new(Board::new(String::new())));
        let context = Arc::new(Context::new(home, store, Arc::new(NoDesktop)));
        let (servers, cache) = (Servers::new(context.clone()), Cache::default());

        let steps: [&[(&str, &str)]; 4] = [
            &[("shed", "saw")],
            &[("shed", "saw"), ("desk", "pen")],
            &[("shed", "axe"), ("desk", "pen")],
            &[("desk", "pen")],
        ];
        for tools in steps {
            configure(&context, &servers, tools).await;

            let (first, second) = tokio::try_join!(cache.index(&servers), cache.index(&servers)).unwrap();

            assert!(Arc::ptr_eq(&first, &second));
            let listed = first.search("", 9).into_iter().map(|(server, tool)| (server, tool.summary.name.as_str()));
            assert_eq!(listed.collect::<Vec<_>>(), tools);
        }
    }
}
