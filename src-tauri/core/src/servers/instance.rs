//! One instance of a server: a process or a remote connection, with its state, log and traffic.

use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use tokio::sync::watch;
use tokio::task::JoinHandle;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;
use wicket_base::events::upsert;
use wicket_base::{Error, ErrorCode, Result};
use wicket_mcp::catalog::Catalog;
use wicket_mcp::log::Log;
use wicket_mcp::resources::ResourceCatalog;
use wicket_mcp::subscriptions::Subscriptions;
use wicket_mcp::traffic::Traffic;

use super::server::{Server, next_revision};
use super::sharing::Owner;
use super::startup_timings::StartupTimings;
use super::supervise::{Connection, Supervisor};
use super::types::{InstanceView, ServerState, Step};
use crate::projects::Project;

pub(crate) struct Instance {
    /// No other instance of any server has this id while Wicket runs.
    pub id: u32,
    pub project: Option<Project>,
    pub log: Arc<Log>,
    pub traffic: Arc<Traffic>,
    pub subscriptions: Arc<Subscriptions>,
    pub timings: Mutex<StartupTimings>,
    pub(super) owner: Owner,
    /// This token is cancelled when the instance ends for good.
    pub(super) ended: CancellationToken,
    pub(super) last_used: Mutex<Instant>,
    server: Weak<Server>,
    /// An update locks this and then the server's status, so no code may read this while it holds that.
    status: watch::Sender<InstanceStatus>,
    /// The latest supervisor's stop token and task.
    run: Mutex<Option<(CancellationToken, JoinHandle<()>)>>,
}

pub(crate) struct InstanceStatus {
    /// This is never `Off` or `NeedsConsent`, which are states of the server.
    pub state: ServerState,
    /// The connection, which is present exactly while the state is `Ready`.
    pub(super) live: Option<Arc<Connection>>,
    /// What this instance has listed, which may differ from what is stored. The resources come with their revision.
    pub(super) catalog: Option<Arc<Catalog>>,
    pub(super) resource_catalog: Option<(u32, Arc<ResourceCatalog>)>,
    /// The stamps of the server's secrets and login at its last start. Absent until a start has read them.
    pub(super) stamps: Option<(i64, i64)>,
    /// Whether the login changed during this start, so that a refusal may be out of date.
    pub(super) has_newer_login: bool,
    /// Whether it was started and has not been told to stop, so that it starts again after a change of its settings.
    pub(super) is_wanted: bool,
    started_at: Option<i64>,
}

impl Instance {
    pub(super) fn new(server: Weak<Server>, name: &str, deps: &super::Dependencies, owner: Owner) -> Arc<Self> {
        let id = next_revision();
        let status = InstanceStatus {
            state: ServerState::Asleep,
            live: None,
            catalog: None,
            resource_catalog: None,
            stamps: None,
            has_newer_login: false,
            is_wanted: false,
            started_at: None,
        };
        Arc::new(Self {
            id,
            project: owner.project().cloned(),
            log: Log::new(name, deps.client_changes.clone(), deps.secrets.masks.clone()),
            traffic: Traffic::new(name, deps.client_changes.clone(), deps.secrets.masks.clone()),
            subscriptions: Subscriptions::new(name, id, deps.client_changes.clone()),
            timings: Mutex::default(),
            owner,
            ended: deps.tasks.closing.child_token(),
            last_used: Mutex::new(Instant::now()),
            server,
            status: watch::Sender::new(status),
            run: Mutex::new(None),
        })
    }

    pub fn status(&self) -> watch::Ref<'_, InstanceStatus> {
        self.status.borrow()
    }

    pub fn state(&self) -> ServerState {
        self.status().state.clone()
    }

    /// Returns the connection while the instance is ready.
    pub fn live(&self) -> Option<Arc<Connection>> {
        self.status().live.clone()
    }

    /// Waits until `holds` is true of the instance.
    pub async fn until(&self, holds: impl FnMut(&InstanceStatus) -> bool) {
        drop(self.status.subscribe().wait_for(holds).await);
    }

    /// Changes the status. Front ends learn of the change before anybody who waits for it does.
    pub(super) fn update(&self, change: impl FnOnce(&mut InstanceStatus)) {
        self.status.send_modify(|status| {
            change(status);
            if status.state != ServerState::Ready {
                status.live = None;
            }
            if !matches!(status.state, ServerState::Ready | ServerState::Starting { .. }) {
                (status.catalog, status.resource_catalog) = (None, None);
            }
            let Some(server) = self.server.upgrade() else { return };
            let view = status.started_at.map(|started_at| self.view(status, started_at));
            server.update(|server| {
                // An ended instance may have left the list for good, so it is only updated there.
                if let Some(view) = view.filter(|it| !it.has_ended || server.instances.iter().any(|o| o.id == it.id)) {
                    upsert(&mut server.instances, &view, |other| other.id == view.id);
                }
            });
        });
    }

    fn view(&self, status: &InstanceStatus, started_at: i64) -> InstanceView {
        InstanceView {
            id: self.id,
            owner: self.owner.view(),
            project: self.project.clone(),
            state: status.state.clone(),
            working_folder: status.live.as_ref().and_then(|live| live.place().working_folder.clone()),
            started_at,
            has_ended: self.ended.is_cancelled(),
        }
    }

    /// Starts the instance, unless it is starting or ready. The supervisor checks consent itself.
    pub fn start(self: &Arc<Self>) {
        let Some(server) = self.server.upgrade() else { return };
        let _alone = server.control.lock();
        let Ok(entry) = server.entry() else { return };
        if self.ended.is_cancelled()
            || entry.disabled
            || (self.project.is_none() && server.status().follows_project)
            || matches!(self.state(), ServerState::Starting { .. } | ServerState::Ready)
        {
            return;
        }
        let previous = self.run.lock().take().map(|(stop, task)| {
            stop.cancel();
            task
        });
        let stop = self.ended.child_token();
        let run = Supervisor::new(server.clone(), self.clone(), entry, stop.clone());
        self.update(|status| {
            status.state = ServerState::Starting { step: Step::Setup };
            status.is_wanted = true;
            status.stamps = None;
            status.started_at = Some(wicket_base::now());
        });
        let task = server.deps.tasks.spawn(async move {
            // The old process may hold a port or a lock that the new one needs.
            if let Some(previous) = previous {
                let _ = previous.await;
            }
            run.supervise().await;
        });
        *self.run.lock() = Some((stop, task));
    }

    /// Stops the supervisor, which ends the process in the background. The caller holds the server's `control`.
    pub(super) fn cancel(&self) {
        if let Some((stop, _)) = &*self.run.lock() {
            stop.cancel();
        }
    }

    /// Puts the instance to sleep at once. Its next use starts it again.
    pub fn stop(&self) {
        let Some(server) = self.server.upgrade() else { return };
        let _alone = server.control.lock();
        self.cancel();
        self.update(|status| (status.state, status.is_wanted) = (ServerState::Asleep, false));
    }

    pub fn restart(self: &Arc<Self>) {
        self.stop();
        self.start();
    }

    /// Waits until the process of a stopped instance is gone.
    pub(super) async fn exited(&self) {
        let run = self.run.lock().take_if(|(stop, _)| stop.is_cancelled());
        if let Some((_, task)) = run {
            let _ = task.await;
        }
    }

    /// Starts the instance if need be, and waits until it is ready or has failed.
    pub async fn connect(self: &Arc<Self>) -> Result<Arc<Connection>> {
        let server =
            self.server.upgrade().ok_or_else(|| Error::new(ErrorCode::Cancelled, "The server was removed."))?;
        server.check_enabled()?;
        *self.last_used.lock() = Instant::now();
        // If the connection has just ended, the status is about to change, so this waits for that.
        self.until(|status| status.live.as_ref().is_none_or(|live| !live.client.exchange.has_ended())).await;
        if let Some(live) = self.live() {
            return Ok(live);
        }
        if matches!(self.state(), ServerState::Restarting { .. }) {
            self.until(|status| !matches!(status.state, ServerState::Restarting { .. })).await;
        } else {
            self.start();
        }
        self.until(|status| !matches!(status.state, ServerState::Starting { .. })).await;
        let status = self.status();
        match (&status.live, &status.state) {
            (Some(live), _) => Ok(live.clone()),
            (_, ServerState::Failed { failure } | ServerState::Restarting { failure, .. }) => {
                Err(match failure.error.code {
                    ErrorCode::Server => Error { code: ErrorCode::Unreachable, ..failure.error.clone() },
                    _ => failure.error.clone(),
                })
            }
            (_, ServerState::SignIn) => Err(crate::auth::needs_sign_in(&server.name)),
            _ if server.status().resting == ServerState::NeedsConsent => Err(server.consent_missing()),
            _ => Err(Error::new(ErrorCode::Cancelled, format!("{} was stopped.", server.name))),
        }
    }

    /// Whether it is starting or a request is under way. Every request holds the connection while it lasts, and
    /// otherwise only the status and the supervisor do.
    pub(super) fn is_in_use(&self) -> bool {
        let is_held = self.status().live.as_ref().is_some_and(|live| Arc::strong_count(live) > 2);
        is_held || matches!(self.state(), ServerState::Starting { .. })
    }

    /// Restarts the instance if its secrets have changed, or if it waits for a login that has now come.
    pub(super) fn follow_stamps(self: &Arc<Self>, now: (i64, i64)) {
        let Some(then) = self.status().stamps.filter(|then| *then != now) else { return };
        let mut is_stale = false;
        self.update(|status| {
            status.has_newer_login = now.1 != then.1 && matches!(status.state, ServerState::Starting { .. });
            is_stale = now.0 != then.0 || (now.1 != then.1 && status.state == ServerState::SignIn);
        });
        if is_stale {
            self.restart();
        }
    }
}
