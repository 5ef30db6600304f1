//! One server's allowed hosts and its counts, which all of its instances share.

use std::collections::{HashMap, HashSet};
use std::mem;
use std::sync::{Arc, Weak};
use std::time::Duration;

use parking_lot::{Mutex, RwLock};
use wicket_base::Result;
use wicket_base::mask::Mask;
use wicket_base::tasks::Tasks;
use wicket_sandbox::confinement::network::{Destination, Event, Filter, HostPattern};

use super::question::ENDS_UNDO;
use super::store;
use super::store::MAX_HOSTS;
use super::types::{HostAccess, HostCounts, HostList, HostRow};
use crate::db::Db;
use crate::inbox::Inbox;

/// Counts are gathered for this long before they are stored.
const SAVE_DELAY: Duration = Duration::from_secs(1);

#[derive(Clone)]
pub(crate) struct Dependencies {
    pub db: Arc<Db>,
    pub inbox: Arc<Inbox>,
    pub masks: Arc<Mask>,
    pub tasks: Tasks,
}

pub(crate) struct ServerHosts {
    id: String,
    pub(super) name: String,
    pub(super) deps: Dependencies,
    list: RwLock<List>,
    /// This lock keeps an older read of the store from replacing a newer one.
    reading: tokio::sync::Mutex<()>,
    filters: Mutex<Vec<Weak<Filter>>>,
    unsaved: Mutex<Unsaved>,
    /// This lock makes a reader of the counts wait for a save that is under way.
    saving: tokio::sync::Mutex<()>,
}

#[derive(Default, PartialEq)]
struct List {
    /// The entries in `mcp.json` that the person has agreed to.
    allowed: Vec<HostPattern>,
    not_agreed: Vec<HostPattern>,
    /// Each entry that was taken away, with the time.
    removals: Vec<(String, i64)>,
}

#[derive(Default)]
struct Unsaved {
    counts: HashMap<Destination, HostCounts>,
    /// Session ids, each with a host that it reached.
    reached: HashSet<(i64, String)>,
}

impl ServerHosts {
    pub fn new(id: &str, name: &str, deps: Dependencies) -> Arc<Self> {
        Arc::new(Self {
            id: id.to_owned(),
            name: name.to_owned(),
            deps,
            list: RwLock::default(),
            reading: Default::default(),
            filters: Mutex::default(),
            unsaved: Mutex::default(),
            saving: Default::default(),
        })
    }

    /// Applies the server's list to its running instances. `listed` reads that list, which is `None` if it has none.
    pub async fn refresh(&self, listed: impl FnOnce() -> Option<Vec<HostPattern>>) -> Result<()> {
        let _alone = self.reading.lock().await;
        let mut list = List::default();
        if let Some(listed) = listed() {
            let agreements = store::agreements(&self.deps.db, &self.name).await?;
            let is_agreed = |entry: &HostPattern| agreements.contains(&(entry.to_string(), None));
            (list.allowed, list.not_agreed) = listed.into_iter().partition(is_agreed);
            list.removals = agreements.into_iter().filter_map(|(entry, at)| Some((entry, at?))).collect();
        }
        if *self.list.read() == list {
            return Ok(());
        }
        let removals = list.removals.clone();
        let old = mem::replace(&mut *self.list.write(), list);
        let new_removals = removals.iter().filter(|removal| !old.removals.contains(removal));
        let removed: Vec<HostPattern> = new_removals.filter_map(|(entry, _)| entry.parse().ok()).collect();
        for filter in self.filters() {
            removed.iter().for_each(|entry| filter.forget(entry));
            filter.recheck();
        }
        self.announce();
        Ok(())
    }

    /// Tells front ends to read the hosts again.
    pub(super) fn announce(&self) {
        self.deps.db.changes.publish(());
    }

    pub(super) fn attach(&self, filter: &Arc<Filter>) {
        let mut filters = self.filters.lock();
        filters.retain(|filter| filter.strong_count() > 0);
        filters.push(Arc::downgrade(filter));
    }

    fn filters(&self) -> Vec<Arc<Filter>> {
        self.filters.lock().iter().filter_map(Weak::upgrade).collect()
    }

    /// Returns the destinations that instances may reach until they stop.
    pub fn granted(&self) -> Vec<Destination> {
        self.filters().iter().flat_map(|filter| filter.granted()).collect()
    }

    pub(super) fn is_listed(&self, destination: &Destination) -> bool {
        self.list.read().allowed.iter().any(|entry| entry.matches(destination))
    }

    pub(super) fn has_allowed_entry(&self) -> bool {
        !self.list.read().allowed.is_empty()
    }

    /// Counts an event. `sessions` are those on whose behalf the server is working.
    pub(super) fn count(self: &Arc<Self>, destination: &Destination, event: &Event, sessions: &[i64]) {
        let mut unsaved = self.unsaved.lock();
        if unsaved.counts.is_empty() {
            self.save_soon();
        }
        if unsaved.counts.len() >= MAX_HOSTS && *event == Event::Refused {
            return;
        }
        let counts = unsaved.counts.entry(destination.clone()).or_default();
        counts.last_at = Some(wicket_base::now());
        match event {
            Event::Connected => counts.connections += 1,
            Event::Refused => counts.refused += 1,
            Event::Sent(bytes) => counts.sent += *bytes as i64,
            Event::Received(bytes) => counts.received += *bytes as i64,
            Event::Waiting | Event::Failed(_) => {}
        }
        if matches!(event, Event::Connected | Event::Sent(_)) {
            unsaved.reached.extend(sessions.iter().map(|session| (*session, destination.to_string())));
        }
    }

    fn save_soon(self: &Arc<Self>) {
        let hosts = self.clone();
        self.deps.tasks.spawn(async move {
            hosts.deps.tasks.closing.run_until_cancelled(tokio::time::sleep(SAVE_DELAY)).await;
            if let Err(error) = hosts.save().await {
                tracing::warn!("the connections of {} were not recorded: {error}", hosts.name);
            }
            hosts.announce();
        });
    }

    async fn save(&self) -> Result<()> {
        let _alone = self.saving.lock().await;
        let Unsaved { counts, reached } = mem::take(&mut *self.unsaved.lock());
        if counts.is_empty() {
            return Ok(());
        }
        // A server can put a secret in a name that it asks for.
        let mask = |host: &str| String::from(self.deps.masks.text(host));
        let counts = counts.into_iter().map(|(it, counts)| (Destination { host: mask(&it.host), ..it }, counts));
        let reached: HashSet<_> = reached.into_iter().map(|(session, host)| (session, mask(&host))).collect();
        let counts: HashMap<_, _> = counts.collect();
        store::add_session_hosts(&self.deps.db, &reached).await?;
        store::add_counts(&self.deps.db, &self.id, &counts).await
    }

    pub async fn list(&self) -> Result<HostList> {
        self.save().await?;
        let tried = store::counts(&self.deps.db, &self.name).await?;
        let granted = self.granted();
        let list = self.list.read();
        let mut hosts = Vec::new();
        for (destination, counts) in &tried {
            let host = destination.to_string();
            let covering = Vec::from_iter(list.allowed.iter().filter(|entry| entry.matches(destination)));
            let access = if !covering.is_empty() {
                HostAccess::Always
            } else if granted.contains(destination) {
                HostAccess::UntilStop
            } else if list.not_agreed.iter().any(|entry| entry.to_string() == host) {
                HostAccess::NotAgreed
            } else {
                HostAccess::NotAllowed
            };
            let entry = covering.iter().map(ToString::to_string).find(|entry| *entry != host);
            hosts.push(HostRow { host, access, entry, counts: counts.clone() });
        }
        let allowed = list.allowed.iter().map(|entry| (entry.to_string(), HostAccess::Always));
        let not_agreed = list.not_agreed.iter().map(|entry| (entry.to_string(), HostAccess::NotAgreed));
        let until_stop = granted.iter().map(|destination| (destination.to_string(), HostAccess::UntilStop));
        for (host, access) in allowed.chain(not_agreed).chain(until_stop) {
            if !hosts.iter().any(|row| row.host == host || row.entry.as_ref() == Some(&host)) {
                hosts.push(HostRow { host, access, entry: None, counts: HostCounts::default() });
            }
        }
        Ok(HostList { hosts, caution: list.allowed.is_empty().then(|| ENDS_UNDO.into()) })
    }
}
