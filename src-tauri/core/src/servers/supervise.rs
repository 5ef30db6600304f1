//! Keeps one instance running: starts it, follows its lists, restarts it after a crash, and stops it when it is idle.

use std::convert::Infallible;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::{Instant, sleep};
use tokio_util::sync::CancellationToken;
use wicket_base::backoff::Backoff;
use wicket_base::clock::Clock;
use wicket_base::{Error, ErrorCode, Result};
use wicket_config::settings::ServerEntry;
use wicket_mcp::catalog::Catalog;
use wicket_mcp::client::{Client, STABLE_AFTER};
use wicket_mcp::resources::ResourceCatalog;

use super::instance::{Instance, InstanceStatus};
use super::lists::Listed;
use super::network::{Reach, Watch};
use super::place::Place;
use super::server::{Server, Status};
use super::startup_timings::StartupTimings;
use super::types::{Failure, ServerState, Step};

/// Wicket stops restarting a server after this many runs in a row have ended early.
const MAX_SHORT_RUNS: u32 = 5;
/// The longest time between two looks at whether an instance is in use.
const IDLE_POLL: Duration = Duration::from_secs(15);
/// How long a program gets to exit after its input closes, when its author is waiting for the edited one.
const GRACE_AFTER_EDIT: Duration = Duration::from_millis(100);

/// Runs an instance from a start to its stop, across restarts. Once stopped, it can no longer change the instance's
/// state.
pub(crate) struct Supervisor {
    pub(super) server: Arc<Server>,
    pub instance: Arc<Instance>,
    /// The entry as it was at the start. Only its roots may have changed since.
    pub entry: ServerEntry,
    /// The clock for the timeouts of the start and of calls. It stands still while a question about a host waits.
    pub(super) clock: Clock,
    stop: CancellationToken,
    began: Instant,
    log_mark: AtomicU64,
}

/// A connection that is ready for calls.
pub(crate) struct Connection {
    pub run: Arc<Supervisor>,
    pub client: Arc<Client>,
    pub reach: Reach,
    pub(super) place: Mutex<Arc<Place>>,
    pub(super) listed_catalog: Listed<Catalog>,
    pub(super) listed_resources: Listed<ResourceCatalog>,
}

impl Connection {
    /// Where the instance runs, with its roots as they are now.
    pub fn place(&self) -> Arc<Place> {
        self.place.lock().clone()
    }
}

fn too_slow(limit: Duration) -> Error {
    Error::new(ErrorCode::TimedOut, format!("The server did not start within {} s.", limit.as_secs_f64())).hint(
        "Check that this is an MCP server and not waiting for input. If it is only slow, raise its start timeout.",
    )
}

impl Supervisor {
    pub(super) fn new(
        server: Arc<Server>,
        instance: Arc<Instance>,
        entry: ServerEntry,
        stop: CancellationToken,
    ) -> Arc<Self> {
        Arc::new(Self {
            server,
            instance,
            entry,
            clock: Clock::default(),
            stop,
            began: Instant::now(),
            log_mark: AtomicU64::new(0),
        })
    }

    pub(super) async fn supervise(self: Arc<Self>) {
        let mut backoff = Backoff::new(Duration::from_millis(500), Duration::from_secs(30));
        let mut has_retried_login = false;
        loop {
            let mut client: Option<Arc<Client>> = None;
            let mut ready_at = None;
            let error = self.stop.run_until_cancelled(self.serve(&mut client, &mut ready_at)).await;
            self.instance.timings.lock().end();
            let mut exit_code = None;
            if let Some(client) = client {
                if self.server.was_edited_since(self.began) {
                    client.exchange.exit_grace.get_or_init(|| GRACE_AFTER_EDIT);
                }
                client.close().await;
                exit_code = client.exchange.ending().await.exit_code;
            }
            let Some(error) = error else { return };
            match error.code {
                ErrorCode::ConsentMissing => return self.wait_for_consent(),
                ErrorCode::SignInNeeded => {
                    let mut is_worth_retrying = false;
                    self.update(|status| {
                        is_worth_retrying = status.has_newer_login && ready_at.is_none() && !has_retried_login;
                        if !is_worth_retrying {
                            status.state = ServerState::SignIn;
                        }
                    });
                    if !is_worth_retrying {
                        return;
                    }
                    has_retried_login = true;
                    continue;
                }
                _ => {}
            }
            let error = self.server.deps.secrets.masks.error(error);
            self.instance.log.remark(&error.message);
            tracing::warn!("The server {} failed. {error}", self.server.name);
            let step = if let ServerState::Starting { step } = self.instance.state() { step } else { Step::Run };
            let failure = Failure { step, error, exit_code, stderr: self.stderr_tail() };
            if ready_at.is_some_and(|at| at.elapsed() > STABLE_AFTER) {
                backoff.reset();
            }
            // A server that has never started is not retried, since the person must mend its setup.
            let has_worked = ready_at.is_some() || backoff.attempts > 0;
            if !has_worked || backoff.attempts + 1 >= MAX_SHORT_RUNS {
                return self.set_state(ServerState::Failed { failure });
            }
            let wait = backoff.next_wait();
            self.set_state(ServerState::Restarting { failure, retry_at: wicket_base::now() + wait.as_millis() as i64 });
            if self.stop.run_until_cancelled(sleep(wait)).await.is_none() {
                return;
            }
        }
    }

    /// Starts the server once and serves until it ends. Returns why it ended.
    async fn serve(self: &Arc<Self>, slot: &mut Option<Arc<Client>>, ready_at: &mut Option<Instant>) -> Error {
        let limit = self.entry.start_limit();
        let (starting, started, watch) = loop {
            let give_way = self.server.starts_must_give_way.notified();
            let starting = self.server.starting.read().await;
            let mut watch = None;
            let started = tokio::select! {
                biased;
                () = give_way => None,
                started = self.clock.timeout(limit, Box::pin(self.start(slot, &mut watch))) => Some(started),
            };
            if let Some(started) = started {
                break (starting, started, watch);
            }
            // The state stays `Starting`, so whoever waits for the server goes on waiting.
            if let Some(client) = slot.as_ref() {
                self.instance.log.remark("Starting again, after a file that it may have open is replaced.");
                client.close().await;
            }
            *slot = None;
        };
        let live = match (started.unwrap_or_else(|| Err(too_slow(limit))), watch) {
            (Ok(live), _watch) => live,
            (Err(error), Some(watch)) => return watch.explain_error(error),
            (Err(error), None) => return error,
        };
        self.instance.timings.lock().end();
        *ready_at = Some(Instant::now());
        tracing::info!("The server {} is ready.", self.server.name);
        self.update(|status| {
            status.state = ServerState::Ready;
            status.live = Some(live.clone());
        });
        drop(starting);
        tokio::select! {
            ending = live.client.exchange.ending() => ending.error,
            never = live.follow_lists() => match never {},
            never = live.follow_hosts() => match never {},
            never = self.stop_when_idle() => match never {},
        }
    }

    async fn stop_when_idle(&self) -> Infallible {
        let Some(limit) = self.entry.idle_limit() else { return std::future::pending().await };
        let instance = &self.instance;
        let poll = (limit / 4).min(IDLE_POLL);
        *instance.last_used.lock() = Instant::now();
        loop {
            sleep(poll).await;
            let _alone = self.server.control.lock();
            // A use that begins now waits for this lock, and then finds the instance asleep.
            let mut last_used = instance.last_used.lock();
            if instance.is_in_use() || !instance.subscriptions.watched().is_empty() {
                // The use may last until just before the next look.
                *last_used = Instant::now() + poll;
            } else if last_used.elapsed() >= limit && !self.stop.is_cancelled() {
                instance.log.remark(format!("Stopping, as it has not been used for {} s.", limit.as_secs_f64()));
                instance.stop();
            }
        }
    }

    /// Stops every instance, since the consent is the server's.
    fn wait_for_consent(&self) {
        let _alone = self.server.control.lock();
        if !self.stop.is_cancelled() {
            self.server.halt(|status| status.resting = ServerState::NeedsConsent);
        }
    }

    async fn start(
        self: &Arc<Self>,
        slot: &mut Option<Arc<Client>>,
        watch: &mut Option<Watch>,
    ) -> Result<Arc<Connection>> {
        *self.instance.timings.lock() = StartupTimings::default();
        self.step(Step::Setup);
        self.mark_log();
        self.check_consent().await?;
        if self.server.status().resting == ServerState::NeedsConsent {
            self.update_server(|status| status.resting = ServerState::Asleep);
        }
        let stamps = self.server.stamps(&self.current_entry()?).await?;
        self.update(|status| (status.stamps, status.has_newer_login) = (Some(stamps), false));
        let (client, place, reach) = self.connect(slot, watch).await?;
        self.step(Step::List);
        client.start_listening();
        let listed_catalog = Listed::new(&client.exchange.tool_changes);
        let listed_resources = Listed::new(&client.exchange.resource_changes);
        let place = Mutex::new(Arc::new(place));
        let live = Arc::new(Connection { run: self.clone(), client, reach, place, listed_catalog, listed_resources });
        live.catalog(true).await?;
        Ok(live)
    }

    pub(super) fn update(&self, change: impl FnOnce(&mut InstanceStatus)) {
        self.instance.update(|status| {
            if !self.stop.is_cancelled() {
                change(status);
            }
        });
    }

    pub(super) fn update_server(&self, change: impl FnOnce(&mut Status)) {
        self.server.update(|status| {
            if !self.stop.is_cancelled() {
                change(status);
            }
        });
    }

    fn set_state(&self, state: ServerState) {
        self.update(|status| status.state = state);
    }

    pub(super) fn step(&self, step: Step) {
        self.instance.timings.lock().begin(step);
        self.set_state(ServerState::Starting { step });
    }

    /// Marks the end of the log, since the lines so far belong to an earlier process.
    pub(super) fn mark_log(&self) {
        self.log_mark.store(self.instance.log.position(), Relaxed);
    }

    pub(crate) fn stderr_tail(&self) -> Vec<String> {
        self.instance.log.stderr_tail(self.log_mark.load(Relaxed))
    }

    /// Returns the entry with its roots as they are now. Fails if this supervisor has been stopped.
    pub fn current_entry(&self) -> Result<ServerEntry> {
        // Any other change stops the supervisor first, so the entry must be read before the stop token is checked.
        let entry = self.server.entry();
        if self.stop.is_cancelled() {
            return Err(Error::new(ErrorCode::Cancelled, format!("{} was stopped or changed.", self.server.name)));
        }
        entry
    }

    /// Fails if this supervisor has been stopped, or if the store holds no consent to its settings at this moment.
    pub async fn check_consent(&self) -> Result<()> {
        if self.server.has_consent(&self.current_entry()?).await? { Ok(()) } else { Err(self.server.consent_missing()) }
    }
}
