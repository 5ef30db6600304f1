//! Applies the settings that need no restart: a server's hosts, its roots, its log level and its watched resources.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use wicket_base::{Error, Result};
use wicket_config::settings::{Launch, ServerEntry};
use wicket_mcp::client::Roots;
use wicket_mcp::log::LogLevel;

use super::network::Reach;
use super::types::ServerState;
use super::{Connection, Instance, Place, Server, store};

/// How often a command that runs a server looks for hosts that were taken away.
const HOSTS_POLL: Duration = Duration::from_secs(1);

impl Server {
    /// Applies a new entry if only its hosts differ. Returns whether it did.
    pub(super) async fn apply_new_hosts(&self, new: &Result<ServerEntry>) -> Result<bool> {
        let (Ok(old), Ok(new)) = (self.entry(), new) else { return Ok(false) };
        let rest = |entry: &ServerEntry| ServerEntry { launch: entry.launch.clone().without_hosts(), ..entry.clone() };
        if rest(&old) != rest(new) {
            return Ok(false);
        }
        self.update(|status| status.entry = Ok(new.clone()));
        self.refresh_hosts().await.map(|()| true)
    }

    /// Tells the filters which hosts are in the entry and agreed to, as that stands now.
    pub async fn refresh_hosts(&self) -> Result<()> {
        self.hosts.refresh(|| self.status().entry.as_ref().ok()?.launch.hosts()).await
    }

    /// Applies a new entry if only its roots differ, the person has agreed to them, and the instances that are awake are
    /// all ready. Returns whether it did.
    pub(super) async fn apply_new_roots(&self, new: &Result<ServerEntry>) -> Result<bool> {
        let (Ok(old), Ok(new), Some(connections)) = (self.entry(), new, self.connections()) else { return Ok(false) };
        let is_rest_same = ServerEntry { launch: new.launch.clone(), ..old.clone() } == *new
            && old.launch.follows_project() == new.launch.follows_project();
        if !is_rest_same || !old.launch.can_change_roots_to(&new.launch) || !self.has_consent(new).await? {
            return Ok(false);
        }
        let places = futures::future::try_join_all(connections.iter().map(|live| live.place_with(&new.launch))).await;
        // A restart reports what is wrong with them.
        let Ok(places) = places else { return Ok(false) };
        store::rebind_lists(&self.deps.db, &self.name, &old.launch.hash(), &new.launch.hash()).await?;
        let _alone = self.control.lock();
        let addresses = |connections: &[Arc<Connection>]| Vec::from_iter(connections.iter().map(Arc::as_ptr));
        if self.connections().is_none_or(|current| addresses(&current) != addresses(&connections)) {
            return Ok(false);
        }
        self.update(|status| status.entry = Ok(new.clone()));
        for (live, (place, roots)) in connections.iter().zip(places) {
            *live.place.lock() = Arc::new(place);
            live.client.change_roots(roots);
        }
        Ok(true)
    }

    /// Returns the connections of the instances that are awake, if there are some and each is ready.
    fn connections(&self) -> Option<Vec<Arc<Connection>>> {
        let awake = self.instances().into_iter().filter(|instance| instance.state() != ServerState::Asleep);
        awake.map(|instance| instance.live()).collect::<Option<Vec<_>>>().filter(|all| !all.is_empty())
    }

    /// Sets the log level of every instance. One that is not running is told when it starts.
    pub async fn set_log_level(&self, level: LogLevel) -> Result<()> {
        for instance in self.instances() {
            if let Some(live) = instance.live() {
                if !live.client.features().logging {
                    return Err(Error::invalid(format!("{} sends no log messages, so it has no level.", self.name)));
                }
                live.client.set_log_level(level).await?;
            }
        }
        self.instances().iter().for_each(|instance| *instance.subscriptions.log_level.lock() = Some(level));
        self.update(|_| {});
        Ok(())
    }
}

impl Instance {
    pub async fn unwatch(&self, uri: &str) -> Result<()> {
        if !self.subscriptions.unwatch(uri) {
            return Ok(());
        }
        self.update(|_| {});
        match self.live() {
            Some(live) => live.client.unsubscribe(uri).await,
            None => Ok(()),
        }
    }
}

impl Connection {
    /// Notices when another process takes a host away. A long-running core hears of that through its watch on the store.
    pub(super) async fn follow_hosts(&self) -> Infallible {
        let server = &self.run.server;
        while matches!(self.reach, Reach::Filtered(_)) && !server.deps.is_long_running() {
            tokio::time::sleep(HOSTS_POLL).await;
            if let Err(error) = server.refresh_hosts().await {
                tracing::warn!("the hosts of {} could not be read: {error}", server.name);
            }
        }
        std::future::pending().await
    }

    /// Returns this instance's place and roots as they would be with the roots of `launch`.
    async fn place_with(&self, launch: &Launch) -> Result<(Place, Roots)> {
        let project = self.run.instance.project.as_ref();
        let folders = launch.roots().iter().map(|root| self.run.server.filled(root, project));
        let folders = futures::future::try_join_all(folders).await?;
        let place =
            Place { working_folder: self.place().working_folder.clone(), ..Place::new(launch, &folders, project) };
        let roots = place.protocol_roots()?;
        Ok((place, roots))
    }

    pub async fn watch(&self, uri: &str) -> Result<()> {
        let instance = &self.run.instance;
        // The URI is noted first, since the first update may come before the server's reply has been read.
        if !instance.subscriptions.watch(uri)? {
            return Ok(());
        }
        let subscribed = self.client.subscribe(uri).await;
        if subscribed.is_err() {
            instance.subscriptions.unwatch(uri);
        }
        instance.update(|_| {});
        subscribed
    }
}
