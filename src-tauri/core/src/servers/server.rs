//! One configured server: its entry, its consent, its stored lists, and the instances that run it.

use std::cmp::Reverse;
use std::sync::Arc;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use parking_lot::{Mutex, ReentrantMutex};
use tokio::sync::watch;
use wicket_base::{Error, ErrorCode, Result};
use wicket_config::settings::ServerEntry;
use wicket_mcp::catalog::Catalog;
use wicket_mcp::facts::ServerFacts;
use wicket_mcp::icons::Icons;
use wicket_mcp::resources::ResourceCatalog;

use super::changes::ServersChange;
use super::dependencies::Dependencies;
use super::instance::Instance;
use super::network::{self, ServerHosts};
use super::sharing::Owner;
use super::source_watch::SourceWatch;
use super::store;
use super::types::{Failure, InstanceOwner, InstanceView, ServerState, ServerView, Step};

pub(crate) struct Server {
    pub id: String,
    pub name: String,
    pub icons: Icons,
    pub hosts: Arc<ServerHosts>,
    /// The instance of the window and of the chats with no project. It lasts as long as the server.
    pub window: Arc<Instance>,
    /// Every instance, with the window's and the latest that have ended.
    pub(super) instances: Mutex<Vec<Arc<Instance>>>,
    pub(super) deps: Arc<Dependencies>,
    pub(super) auth: Arc<crate::auth::AccountState>,
    /// Whoever starts or stops an instance, or changes the entry, holds this. So no instance starts with an entry that
    /// is being replaced.
    pub(super) control: ReentrantMutex<()>,
    /// Each start holds this for reading, so a writer keeps all instances from starting.
    pub(super) starting: Arc<tokio::sync::RwLock<()>>,
    /// A writer that waits for `starting` wakes this, so that each start gives way and begins again afterwards.
    pub(super) starts_must_give_way: tokio::sync::Notify,
    /// This lock lets one session at a time start the server only to list it.
    pub(super) first_listing: tokio::sync::Mutex<()>,
    pub(super) source_watch: Mutex<Option<SourceWatch>>,
    status: watch::Sender<Status>,
}

pub(crate) struct Status {
    pub entry: Result<ServerEntry>,
    pub follows_project: bool,
    /// The state of the [leading](Self::leading) instance, or else `resting`.
    pub state: ServerState,
    /// The state with no instance awake: asleep, off, in need of consent, or failed if the entry cannot be read.
    pub resting: ServerState,
    /// The instances that have been started.
    pub(super) instances: Vec<InstanceView>,
    /// The instance that takes the place of the window's, once a project has been chosen for the window.
    pub(super) chosen: Option<Arc<Instance>>,
    pub facts: Option<ServerFacts>,
    pub catalog_revision: u32,
    pub resource_revision: u32,
    pub(super) tool_count: Option<usize>,
    pub resource_counts: Option<(usize, usize)>,
    /// The stored tools, which are read on first use.
    pub(super) catalog: Option<Arc<Catalog>>,
    pub(super) resource_catalog: Option<Arc<ResourceCatalog>>,
    removed: bool,
}

impl Status {
    /// The instance that stands for the server: the window's if it is awake, and else the one that fares best.
    fn leading(&self) -> Option<&InstanceView> {
        let rank = |state: &ServerState| match state {
            ServerState::Ready => 0,
            ServerState::Starting { .. } => 1,
            _ => 2,
        };
        let awake = self.instances.iter().filter(|it| it.state != ServerState::Asleep);
        let is_windows = |it: &InstanceView| it.owner == InstanceOwner::Window || self.is_chosen(it.id);
        awake.min_by_key(|it| (!is_windows(it), rank(&it.state), Reverse(it.id)))
    }
}

/// Returns a number that never repeats, so that a server that is removed and added again is not mistaken for the old
/// one.
pub(super) fn next_revision() -> u32 {
    static LAST: AtomicU32 = AtomicU32::new(0);
    LAST.fetch_add(1, Relaxed) + 1
}

impl Server {
    /// Makes a server, which front ends do not see until [`configure`](Self::configure) is called.
    pub(super) fn new(id: &str, name: &str, deps: Arc<Dependencies>) -> Arc<Self> {
        let status = Status {
            entry: Err(Error::other("The entry has not been read.")),
            follows_project: false,
            state: ServerState::Off,
            resting: ServerState::Off,
            instances: Vec::new(),
            chosen: None,
            facts: None,
            catalog_revision: 0,
            resource_revision: 0,
            tool_count: None,
            resource_counts: None,
            catalog: None,
            resource_catalog: None,
            removed: false,
        };
        let hosts = network::Dependencies {
            db: deps.db.clone(),
            inbox: deps.inbox.clone(),
            masks: deps.secrets.masks.clone(),
            tasks: deps.tasks.clone(),
        };
        Arc::new_cyclic(|server| {
            let window = Instance::new(server.clone(), name, &deps, Owner::Window);
            Self {
                id: id.to_owned(),
                name: name.to_owned(),
                icons: Icons::default(),
                hosts: ServerHosts::new(id, name, hosts),
                instances: Mutex::new(vec![window.clone()]),
                window,
                deps,
                auth: Arc::default(),
                control: ReentrantMutex::new(()),
                starting: Arc::default(),
                starts_must_give_way: tokio::sync::Notify::new(),
                first_listing: tokio::sync::Mutex::default(),
                source_watch: Mutex::default(),
                status: watch::Sender::new(status),
            }
        })
    }

    pub fn status(&self) -> watch::Ref<'_, Status> {
        self.status.borrow()
    }

    pub fn entry(&self) -> Result<ServerEntry> {
        self.status().entry.clone()
    }

    /// Returns the instances that have not ended.
    pub fn instances(&self) -> Vec<Arc<Instance>> {
        self.instances.lock().iter().filter(|instance| !instance.ended.is_cancelled()).cloned().collect()
    }

    /// Writes a note about the whole server to the log of each instance.
    pub fn remark(&self, text: &str) {
        self.instances().iter().for_each(|instance| instance.log.remark(text));
    }

    /// Waits until `holds` is true of the server.
    pub async fn until(&self, holds: impl FnMut(&Status) -> bool) {
        drop(self.status.subscribe().wait_for(holds).await);
    }

    pub(super) fn update(&self, change: impl FnOnce(&mut Status)) {
        self.status.send_modify(|status| {
            change(status);
            status.state = status.leading().map_or(&status.resting, |instance| &instance.state).clone();
            if !status.removed {
                self.deps.changes.publish(ServersChange::Server { server: Box::new(self.view(status)) });
            }
        });
    }

    /// Returns the id of the leading instance, or else of the one that was started last.
    pub(super) fn leading_id(&self, status: &Status) -> u32 {
        let latest = || status.instances.iter().max_by_key(|instance| instance.started_at);
        status.leading().or_else(latest).map_or(self.window.id, |instance| instance.id)
    }

    fn view(&self, status: &Status) -> ServerView {
        ServerView {
            id: self.id.clone(),
            name: self.name.clone(),
            entry: status.entry.clone().ok(),
            review: status.entry.as_ref().ok().map(|entry| entry.launch.review()),
            state: status.state.clone(),
            instances: status.instances.clone(),
            leading_instance: self.leading_id(status),
            facts: status.facts.clone(),
            tool_count: status.tool_count,
            catalog_revision: status.catalog_revision,
            resource_count: status.resource_counts.map(|(resources, _)| resources),
            prompt_count: status.resource_counts.map(|(_, prompts)| prompts),
            resource_revision: status.resource_revision,
            window_project: status.window_project(),
            watched: status.chosen.as_ref().unwrap_or(&self.window).subscriptions.watched(),
            log_level: *self.window.subscriptions.log_level.lock(),
        }
    }

    /// Stops the server and gives it a new entry.
    pub(super) async fn configure(&self, entry: Result<ServerEntry>) -> Result<()> {
        let (resting, summary, resource_counts) = match &entry {
            Ok(entry) => (
                self.resting_state(entry).await?,
                store::catalog_summary(&self.deps.db, &self.name, &entry.launch.hash()).await?,
                store::resource_counts(&self.deps.db, &self.name, &entry.launch.hash()).await?,
            ),
            Err(error) => {
                let failure = Failure { step: Step::Setup, error: error.clone(), exit_code: None, stderr: Vec::new() };
                (ServerState::Failed { failure }, None, None)
            }
        };
        let sharing = |entry: &ServerEntry| (entry.instances, entry.launch.follows_project());
        let new_sharing = entry.as_ref().ok().map(sharing);
        let _alone = self.control.lock();
        let old_sharing = self.entry().as_ref().ok().map(sharing);
        self.halt(|status| {
            (status.facts, status.tool_count) = summary.unzip();
            status.resource_counts = resource_counts;
            status.resource_catalog = None;
            status.resource_revision = next_revision();
            status.follows_project = new_sharing.is_some_and(|(_, follows_project)| follows_project);
            status.entry = entry;
            status.resting = resting;
            status.catalog = None;
            status.catalog_revision = next_revision();
        });
        if new_sharing != old_sharing {
            self.end_all_but_the_window();
        }
        Ok(())
    }

    fn end_all_but_the_window(&self) {
        self.instances().iter().filter(|it| it.id != self.window.id).for_each(|instance| self.end(instance));
    }

    async fn resting_state(&self, entry: &ServerEntry) -> Result<ServerState> {
        Ok(if entry.disabled {
            ServerState::Off
        } else if self.has_consent(entry).await? {
            ServerState::Asleep
        } else {
            ServerState::NeedsConsent
        })
    }

    pub async fn has_consent(&self, entry: &ServerEntry) -> Result<bool> {
        Ok(store::consent(&self.deps.db, &self.name).await? == Some(entry.launch.hash()))
    }

    pub async fn consented_entry(&self) -> Result<ServerEntry> {
        let entry = self.entry()?;
        if self.has_consent(&entry).await? { Ok(entry) } else { Err(self.consent_missing()) }
    }

    /// Brings the state in line with consent, secrets and logins, which any process may have changed. A long-running
    /// core also restarts the instances that such a change has stopped or made stale.
    pub(super) async fn reconcile(&self) -> Result<()> {
        let Ok(entry) = self.entry() else { return Ok(()) };
        self.refresh_hosts().await?;
        self.adopt_stored_lists().await?;
        let resting = self.resting_state(&entry).await?;
        if self.status().resting != resting {
            match resting {
                ServerState::Asleep => self.update(|status| status.resting = ServerState::Asleep),
                _ => self.halt(|status| status.resting = resting.clone()),
            }
        }
        if resting != ServerState::Asleep || !self.deps.is_long_running() || self.wanted().is_empty() {
            return Ok(());
        }
        let stamps = self.stamps(&entry).await?;
        for instance in self.wanted() {
            match instance.state() {
                ServerState::Asleep => instance.start(),
                _ => instance.follow_stamps(stamps),
            }
        }
        Ok(())
    }

    fn wanted(&self) -> Vec<Arc<Instance>> {
        self.instances().into_iter().filter(|instance| instance.status().is_wanted).collect()
    }

    /// Stops every instance and changes the status at once. The processes are ended in the background.
    pub(super) fn halt(&self, change: impl FnOnce(&mut Status)) {
        let _alone = self.control.lock();
        let instances = self.instances.lock().clone();
        instances.iter().for_each(|instance| instance.cancel());
        self.update(|status| {
            status.instances.iter_mut().for_each(|instance| instance.state = ServerState::Asleep);
            change(status);
        });
        for instance in instances.iter().filter(|instance| instance.state() != ServerState::Asleep) {
            instance.update(|status| status.state = ServerState::Asleep);
        }
    }

    /// Puts every instance to sleep.
    pub fn stop(&self) {
        let _alone = self.control.lock();
        self.halt(|_| {});
        self.wanted().iter().for_each(|instance| instance.stop());
    }

    /// Restarts the instances that are running or have failed.
    pub fn restart(&self) {
        self.wanted().iter().for_each(Instance::restart);
    }

    pub(super) fn remove(&self) {
        self.halt(|status| {
            (status.entry, status.resting, status.removed) = (Err(super::unknown(&self.name)), ServerState::Off, true)
        });
        self.end_all_but_the_window();
        self.source_watch.lock().take();
        self.deps.changes.publish(ServersChange::ServerRemoved { name: self.name.clone() });
    }

    /// Fails if the entry cannot be read or is switched off.
    pub(super) fn check_enabled(&self) -> Result<()> {
        if self.status().entry.as_ref().map_err(Clone::clone)?.disabled {
            let message = format!("{} is switched off.", self.name);
            return Err(Error::new(ErrorCode::ConsentMissing, message).hint(self.trust_hint()));
        }
        Ok(())
    }

    fn trust_hint(&self) -> String {
        format!("Start it in the window, or run `wicket trust {}`.", shell_words::quote(&self.name))
    }

    pub(super) fn consent_missing(&self) -> Error {
        Error::new(ErrorCode::ConsentMissing, format!("{} has launch settings that you have not agreed to.", self.name))
            .hint(self.trust_hint())
    }
}
