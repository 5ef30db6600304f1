//! Gives each session a server's lists: those of its own instance while that runs, and else the stored ones.

use std::sync::Arc;

use wicket_base::Result;
use wicket_mcp::catalog::Catalog;
use wicket_mcp::resources::ResourceCatalog;

use super::server::next_revision;
use super::types::ServerState;
use super::{Connection, Server, Status, store};
use crate::sessions::Session;

fn is_listed(status: &Status, with_resources: bool) -> bool {
    status.facts.as_ref().is_some_and(|facts| {
        let has_resources = facts.features.resources || facts.features.prompts;
        !with_resources || !has_resources || status.resource_counts.is_some()
    })
}

impl Server {
    /// Returns the stored tools. The list is empty for a server that has never been listed.
    pub async fn catalog(&self) -> Result<Arc<Catalog>> {
        let (revision, launch_hash) = match &*self.status() {
            Status { catalog: Some(catalog), .. } => return Ok(catalog.clone()),
            Status { entry: Ok(entry), catalog_revision, .. } => (*catalog_revision, entry.launch.hash()),
            Status { entry: Err(_), .. } => return Ok(Arc::default()),
        };
        let Some(stored) = store::catalog(&self.deps.db, &self.name, &launch_hash).await? else {
            return Ok(Arc::default());
        };
        let catalog = Arc::new(Catalog::from_stored(&stored));
        self.update(|status| {
            if status.catalog_revision == revision {
                status.catalog = Some(catalog.clone());
            }
        });
        Ok(catalog)
    }

    /// Returns the stored resources and prompts. They are empty for a server that has never been listed.
    pub async fn resource_catalog(&self) -> Result<Arc<ResourceCatalog>> {
        let (revision, launch_hash) = match &*self.status() {
            Status { resource_catalog: Some(resource_catalog), .. } => return Ok(resource_catalog.clone()),
            Status { entry: Ok(entry), resource_revision, .. } => (*resource_revision, entry.launch.hash()),
            Status { entry: Err(_), .. } => return Ok(Arc::default()),
        };
        let Some(stored) = store::resource_catalog(&self.deps.db, &self.name, &launch_hash).await? else {
            return Ok(Arc::default());
        };
        let resource_catalog = Arc::new(ResourceCatalog::from_stored(&stored));
        self.update(|status| {
            if status.resource_revision == revision {
                status.resource_catalog = Some(resource_catalog.clone());
            }
        });
        Ok(resource_catalog)
    }

    /// Returns the tools as one session has them.
    pub async fn catalog_for(&self, session: &Session) -> Result<Arc<Catalog>> {
        let own = self.existing(session).and_then(|instance| instance.status().catalog.clone());
        match own {
            Some(catalog) => Ok(catalog),
            None => self.catalog().await,
        }
    }

    /// Returns the resources and prompts as one session has them.
    pub async fn resource_catalog_for(&self, session: &Session) -> Result<Arc<ResourceCatalog>> {
        match self.own_resources(session) {
            Some((_, resource_catalog)) => Ok(resource_catalog),
            None => self.resource_catalog().await,
        }
    }

    /// Returns a number that changes whenever a session's resources and prompts do, or `None` if it has none.
    pub fn resource_revision_for(&self, session: &Session) -> Option<u32> {
        let own = self.own_resources(session).map(|(revision, list)| (revision, Some(list.counts())));
        let (revision, counts) = own.unwrap_or_else(|| {
            let status = self.status();
            (status.resource_revision, status.resource_counts)
        });
        counts.filter(|counts| *counts != (0, 0)).map(|_| revision)
    }

    fn own_resources(&self, session: &Session) -> Option<(u32, Arc<ResourceCatalog>)> {
        self.existing(session).and_then(|instance| instance.status().resource_catalog.clone())
    }

    /// Returns the resources and prompts for display. A long-running core answers from its cache and refreshes that in
    /// the background, and a command waits for a fresh list.
    pub async fn resource_catalog_to_show(&self, session: &Session) -> Result<Arc<ResourceCatalog>> {
        let Some(live) = self.live_for(session) else { return self.resource_catalog().await };
        let is_known = self.own_resources(session).is_some() || self.status().resource_counts.is_some();
        if !self.deps.is_long_running() || !is_known {
            return live.resource_catalog(false).await;
        } else if live.listed_resources.has_expired() {
            self.in_background(live.clone(), async move { live.resource_catalog(false).await.map(drop) });
        }
        self.resource_catalog_for(session).await
    }

    /// Returns the tools for display. It answers from the cache, and refreshes that in the background.
    pub async fn catalog_to_show(&self, session: &Session) -> Result<Arc<Catalog>> {
        if let Some(live) = self.live_for(session).filter(|live| live.listed_catalog.has_expired()) {
            self.in_background(live.clone(), async move { live.catalog(false).await.map(drop) });
        }
        self.catalog_for(session).await
    }

    /// Returns the session's connection while its instance is ready.
    pub fn live_for(&self, session: &Session) -> Option<Arc<Connection>> {
        self.existing(session)?.live()
    }

    fn in_background(&self, live: Arc<Connection>, listing: impl Future<Output = Result<()>> + Send + 'static) {
        self.deps.tasks.spawn_until_closing(async move {
            if let Err(error) = listing.await {
                live.run.instance.log.remark(format!("A list could not be renewed. {error}"));
            }
        });
    }

    /// Takes over the lists that another process has stored for a server that this one has never seen listed.
    pub(super) async fn adopt_stored_lists(&self) -> Result<()> {
        let (launch_hash, revisions) = match &*self.status() {
            status @ Status { entry: Ok(entry), .. } if !is_listed(status, true) => {
                (entry.launch.hash(), (status.catalog_revision, status.resource_revision))
            }
            _ => return Ok(()),
        };
        let summary = store::catalog_summary(&self.deps.db, &self.name, &launch_hash).await?;
        let resource_counts = store::resource_counts(&self.deps.db, &self.name, &launch_hash).await?;
        let summary = summary.filter(|_| self.status().facts.is_none());
        let resource_counts = resource_counts.filter(|_| self.status().resource_counts.is_none());
        if summary.is_none() && resource_counts.is_none() {
            return Ok(());
        }
        // A newer revision means that the server has been listed here, or has been given other settings.
        self.update(|now| {
            if summary.is_some() && now.catalog_revision == revisions.0 {
                (now.facts, now.tool_count) = summary.unzip();
                now.catalog_revision = next_revision();
            }
            if resource_counts.is_some() && now.resource_revision == revisions.1 {
                now.resource_counts = resource_counts;
                now.resource_revision = next_revision();
            }
        });
        Ok(())
    }

    /// Lists a server that has never been listed, in the session's instance. One that cannot be listed adds nothing,
    /// and its instance's state and log say why.
    pub async fn list_once(self: &Arc<Self>, session: &Arc<Session>, with_resources: bool) {
        let is_listed = |status: &Status| is_listed(status, with_resources);
        if let Err(error) = self.adopt_stored_lists().await {
            tracing::warn!("the stored lists of {} could not be read: {error}", self.name);
        }
        if is_listed(&self.status()) || self.own_resources(session).is_some() {
            if with_resources {
                // This renews a list that has expired.
                let _ = self.resource_catalog_to_show(session).await;
            }
            return;
        }
        // Sessions often arrive together, and one listing serves them all.
        let _alone = self.first_listing.lock().await;
        let is_starting = |state: &ServerState| matches!(state, ServerState::Starting { .. });
        self.until(|status| is_listed(status) || !status.instances.iter().any(|it| is_starting(&it.state))).await;
        if is_listed(&self.status()) {
            return;
        }
        let Ok(instance) = self.instance(session) else { return };
        if instance.state() == ServerState::Asleep {
            instance.start();
        }
        instance.until(|status| !is_starting(&status.state)).await;
        if let Some(live) = instance.live().filter(|_| with_resources) {
            let _ = live.resource_catalog(false).await;
        }
    }
}
