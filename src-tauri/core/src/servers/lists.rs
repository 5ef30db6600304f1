//! Keeps an instance's lists of tools, resources and prompts current, by `list_changed` notifications and by `ttlMs`.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{Mutex, watch};
use tokio::time::{Instant, sleep};
use wicket_base::Result;
use wicket_base::backoff::Backoff;
use wicket_mcp::catalog::Catalog;
use wicket_mcp::facts::ServerFacts;
use wicket_mcp::items::ItemKind;
use wicket_mcp::resources::ResourceCatalog;

use super::server::next_revision;
use super::store;
use super::supervise::{Connection, Supervisor};

/// SDKs send a `ttlMs` of zero by default, which would put a listing before every call.
const SHORTEST_TTL: Duration = Duration::from_secs(2);

/// Caches the last listing on one connection. Its lock lets one listing run at a time.
pub(super) struct Listed<T> {
    last: Mutex<Option<Last<T>>>,
    /// Counts the server's notices of change.
    notices: watch::Receiver<u64>,
}

struct Last<T> {
    list: Arc<T>,
    /// How many notices came before it.
    notices: u64,
    expires: Option<Instant>,
}

impl<T> Last<T> {
    fn has_expired(&self) -> bool {
        self.expires.is_some_and(|at| at <= Instant::now())
    }
}

impl<T: PartialEq> Listed<T> {
    pub fn new(notices: &watch::Sender<u64>) -> Self {
        Self { last: Mutex::new(None), notices: notices.subscribe() }
    }

    /// Returns the cached list, or fetches it if it is stale or `always` is set. A list that differs is passed to
    /// `adopt`, with whether it is the first on this connection.
    async fn get<Fetching: Future<Output = Result<(T, Option<Duration>)>>, Adopting: Future<Output = ()>>(
        &self,
        always: bool,
        fetch: impl FnOnce() -> Fetching,
        adopt: impl FnOnce(Arc<T>, bool) -> Adopting,
    ) -> Result<Arc<T>> {
        let mut last = self.last.lock().await;
        let notices = *self.notices.borrow();
        if let Some(last) = last.as_ref().filter(|last| !always && last.notices == notices && !last.has_expired()) {
            return Ok(last.list.clone());
        }
        let (list, ttl) = Box::pin(fetch()).await?;
        let mut list = Arc::new(list);
        match last.as_ref() {
            // The old list is kept, because its schemas are already compiled.
            Some(last) if last.list == list => list = last.list.clone(),
            last => Box::pin(adopt(list.clone(), last.is_none())).await,
        }
        let expires = ttl.and_then(|ttl| Instant::now().checked_add(ttl.max(SHORTEST_TTL)));
        *last = Some(Last { list: list.clone(), notices, expires });
        Ok(list)
    }

    /// Whether the cached list has expired. It is false while a listing is under way.
    pub fn has_expired(&self) -> bool {
        self.last.try_lock().is_ok_and(|last| last.as_ref().is_some_and(Last::has_expired))
    }

    /// Lists again after `list_changed`, one listing at a time. It backs off while the notifications bring no change.
    async fn follow<Listing: Future<Output = Result<Arc<T>>>>(
        &self,
        run: &Supervisor,
        what: &str,
        list: impl Fn() -> Listing,
    ) -> Infallible {
        let mut notices = self.notices.clone();
        let mut backoff = Backoff::new(Duration::from_millis(50), Duration::from_secs(30));
        loop {
            let waiting_since = Instant::now();
            let (listed_at, old) =
                self.last.lock().await.as_ref().map(|last| (last.notices, last.list.clone())).unzip();
            let _ = notices.wait_for(|count| Some(*count) != listed_at).await.map(drop);
            if waiting_since.elapsed() > Duration::from_secs(5) {
                backoff.reset();
            }
            sleep(backoff.next_wait()).await;
            match list().await {
                Ok(new) if old.is_none_or(|old| !Arc::ptr_eq(&old, &new)) => backoff.attempts = backoff.attempts.min(2),
                Ok(_) => {}
                Err(error) => run.instance.log.remark(format!("Its {what} could not be listed. {error}")),
            }
        }
    }
}

impl Connection {
    /// Returns the current tools. They are listed again if `always` is set, after `list_changed`, or once they expire.
    pub async fn catalog(&self, always: bool) -> Result<Arc<Catalog>> {
        let adopt = |catalog, is_first| self.run.adopt_catalog(self.client.facts(), catalog, is_first);
        self.listed_catalog.get(always, || Catalog::fetch(&self.client), adopt).await
    }

    /// Returns the current resources and prompts, which are cached as the tools are. No tool call waits for them.
    pub async fn resource_catalog(&self, always: bool) -> Result<Arc<ResourceCatalog>> {
        self.listed_resources
            .get(
                always,
                || ResourceCatalog::fetch(&self.client),
                |resource_catalog, is_first| self.run.adopt_resources(resource_catalog, is_first),
            )
            .await
    }

    /// Follows changes to the lists. The command line follows only the tools, and lists the rest on demand.
    pub(super) async fn follow_lists(&self) -> Infallible {
        let resource_catalog =
            self.listed_resources.follow(&self.run, "resources and prompts", || self.resource_catalog(false));
        tokio::select! {
            never = self.listed_catalog.follow(&self.run, "tools", || self.catalog(false)) => never,
            never = resource_catalog, if self.run.server.deps.is_long_running() => never,
        }
    }
}

impl Supervisor {
    /// Whether a listing stands for the server, and is stored. A later listing may show what one session has done, so it
    /// stays with the instance unless that is the window's.
    fn speaks_for_server(&self, is_first: bool) -> bool {
        is_first || self.instance.id == self.server.window.id
    }

    /// Takes a new listing of tools into use.
    async fn adopt_catalog(&self, facts: ServerFacts, catalog: Arc<Catalog>, is_first: bool) {
        let server = &self.server;
        let count = catalog.tools.len();
        let Ok(launch_hash) = self.current_entry().map(|entry| entry.launch.hash()) else { return };
        let is_stored = self.speaks_for_server(is_first);
        let is_same = server.catalog().await.is_ok_and(|known| known == catalog);
        let db = &server.deps.db;
        let saved = match is_stored {
            true => store::save_catalog(db, &server.name, &launch_hash, &facts, count, catalog.to_stored()).await,
            false => Ok(()),
        };
        if let Err(error) = server.deps.catalog_listener.on_listed(&server.name, &facts, &catalog).await.and(saved) {
            self.instance.log.remark(format!("Its list of tools could not be stored. {error}"));
        }
        self.update(|status| status.catalog = Some(catalog.clone()));
        if is_stored {
            self.update_server(|status| {
                // Each new revision rebuilds the search index, which another session's start should not cause.
                if !is_same || !is_first || status.facts.is_none() {
                    status.catalog_revision = next_revision();
                }
                status.facts = Some(facts);
                status.tool_count = Some(count);
                status.catalog = Some(catalog);
            });
        } else if server.status().is_chosen(self.instance.id) {
            self.update_server(|status| status.catalog_revision = next_revision());
        }
    }

    async fn adopt_resources(&self, resource_catalog: Arc<ResourceCatalog>, is_first: bool) {
        let server = &self.server;
        let Ok(launch_hash) = self.current_entry().map(|entry| entry.launch.hash()) else { return };
        let is_same = server.resource_catalog().await.is_ok_and(|known| known == resource_catalog)
            && server.status().resource_counts.is_some();
        let revision = if is_same && is_first { server.status().resource_revision } else { next_revision() };
        let is_stored = self.speaks_for_server(is_first) && !self.shows_project(&resource_catalog);
        if is_stored
            && let Err(error) =
                store::save_resources(&server.deps.db, &server.name, &launch_hash, resource_catalog.to_stored()).await
        {
            self.instance.log.remark(format!("Its resources and prompts could not be stored. {error}"));
        }
        self.update(|status| status.resource_catalog = Some((revision, resource_catalog.clone())));
        if is_stored {
            self.update_server(|status| {
                status.resource_counts = Some(resource_catalog.counts());
                status.resource_catalog = Some(resource_catalog);
                status.resource_revision = revision;
            });
        } else if server.status().is_chosen(self.instance.id) {
            self.update_server(|status| status.resource_revision = next_revision());
        }
    }

    /// Whether the resources may be the project's own, which sessions in other projects must not see.
    fn shows_project(&self, resource_catalog: &ResourceCatalog) -> bool {
        let Some(project) = &self.instance.project else { return false };
        let follows_project = self.server.status().follows_project;
        let url = url::Url::from_file_path(&project.path).map(|url| url.path().to_owned()).unwrap_or_default();
        resource_catalog.of_kind(ItemKind::Resource).any(|it| follows_project || it.definition.get().contains(&url))
    }
}
