//! Runs requested deletions and the retention one at a time, and publishes their progress.

use std::num::NonZeroU32;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use tokio::sync::{Mutex, Notify};
use tokio::time::sleep;
use wicket_base::tasks::Tasks;
use wicket_base::{Error, Result};
use wicket_mcp::tools::Progress;

use super::CallLog;
use super::changes::ActivityChange;
use super::cleaner::Cleaner;
use super::types::ActivityFilter;
use crate::settings::StoredSettings;

pub(crate) const DAY_MS: i64 = 24 * 3600 * 1000;
/// How often a process that keeps running applies the retention, and tries a rebuild that had to make way.
const ROUND_INTERVAL: Duration = Duration::from_secs(300);
const LOCK_POLL_INTERVAL: Duration = Duration::from_millis(100);

/// Calls that started before this time have outlived the retention.
pub(super) fn cutoff(days: NonZeroU32) -> i64 {
    wicket_base::now() - i64::from(days.get()) * DAY_MS
}

pub(crate) enum Target {
    Matching(ActivityFilter),
    /// Whatever has outlived the retention, if one is set.
    Expired,
}

/// Something that is kept outside the store for the calls on record, and must go when they do.
#[async_trait]
pub(crate) trait KeptWithCalls: Send + Sync {
    /// Removes what is due. It is called after each deletion, and in each background round.
    async fn clean_up(&self) -> Result<()>;
}

pub(crate) struct Cleanups {
    calls: Arc<CallLog>,
    settings: Arc<StoredSettings>,
    kept: Arc<dyn KeptWithCalls>,
    tasks: Tasks,
    /// The holder of this lock is the only one in this process to publish progress.
    running: Mutex<()>,
    wake: Arc<Notify>,
}

impl Cleanups {
    pub fn new(
        calls: Arc<CallLog>,
        settings: Arc<StoredSettings>,
        kept: Arc<dyn KeptWithCalls>,
        tasks: Tasks,
    ) -> Arc<Self> {
        Arc::new(Self { calls, settings, kept, tasks, running: Mutex::new(()), wake: Arc::default() })
    }

    /// Applies the retention in the background, now and until the host closes.
    pub fn start(self: &Arc<Self>) {
        let cleanups = Arc::downgrade(self);
        let wake = self.wake.clone();
        let settings = self.settings.clone();
        let closing = self.tasks.closing.clone();
        self.tasks.spawn(async move {
            // The first round does not rebuild, since most commands would end before a rebuild does.
            let mut may_rebuild = false;
            while let Some(cleanups) = cleanups.upgrade() {
                let round = cleanups.round(may_rebuild).await;
                drop(cleanups);
                // A rebuild needs disk space, so it is not tried again and again on a disk that is full.
                let has_failed = round.inspect_err(|error| tracing::warn!("could not clean up: {error}")).is_err();
                may_rebuild = true;
                tokio::select! {
                    biased;
                    () = closing.cancelled() => return,
                    () = wake.notified() => {}
                    () = settings.saved.notified() => {}
                    () = sleep(if has_failed { 12 * ROUND_INTERVAL } else { ROUND_INTERVAL }) => {}
                }
            }
        });
    }

    /// Starts the next background round now.
    pub fn wake(&self) {
        self.wake.notify_one();
    }

    /// Does what is due, unless a cleanup is running here or in another process.
    async fn round(&self, may_rebuild: bool) -> Result<()> {
        let has_expired = match self.settings.get().await?.retention_days {
            Some(days) => self.calls.has_calls_older_than(cutoff(days)).await?,
            None => false,
        };
        if (has_expired || may_rebuild && self.calls.rebuild_due().await?.is_some())
            && let Ok(_running) = self.running.try_lock()
            && let Some(cleaner) = self.calls.cleaner(&self.tasks.closing).await?
        {
            self.clean(cleaner, Target::Expired, may_rebuild, &mut Report::new(&self.calls)).await?;
        }
        self.kept.clean_up().await
    }

    /// Waits for other cleanups, deletes the target, and returns how many calls that was.
    pub async fn run(&self, target: Target) -> Result<usize> {
        let closing = &self.tasks.closing;
        let _shutdown_waits = self.tasks.token();
        let _running = self.running.lock().await;
        let mut report = Report::new(&self.calls);
        while !closing.is_cancelled() {
            if let Some(cleaner) = self.calls.cleaner(closing).await? {
                if self.clean(cleaner, target, true, &mut report).await? {
                    self.kept.clean_up().await?;
                    return Ok(report.deleted);
                }
                break;
            }
            report.show("Waiting for another Wicket process that is deleting activity", None);
            sleep(LOCK_POLL_INTERVAL).await;
        }
        Err(Error::other("Wicket closed before all of the activity was deleted.").hint("Delete it again to finish."))
    }

    /// Returns whether it deleted all that it should.
    async fn clean(
        &self,
        mut cleaner: Cleaner<'_>,
        target: Target,
        may_rebuild: bool,
        report: &mut Report<'_>,
    ) -> Result<bool> {
        let deleted = self.delete(&mut cleaner, target, report).await;
        report.announce_deletions();
        // What the finished steps deleted must leave the log even if a later step failed.
        let wiped = if report.deleted > 0 { cleaner.wipe_log().await } else { Ok(()) };
        let is_whole = deleted?;
        wiped?;
        if may_rebuild
            && is_whole
            && let Some(how) = self.calls.rebuild_due().await?
        {
            report.show("Giving disk space back", None);
            cleaner.rebuild(how).await?;
        }
        cleaner.close().await?;
        Ok(is_whole)
    }

    /// Takes at least one step, so that a retention also advances where Wicket only ever runs short commands.
    async fn delete(&self, cleaner: &mut Cleaner<'_>, target: Target, report: &mut Report<'_>) -> Result<bool> {
        let (filter, retention) = match target {
            Target::Matching(filter) => (filter, None),
            Target::Expired => {
                let Some(days) = self.settings.get().await?.retention_days else { return Ok(true) };
                (ActivityFilter { older_than: Some(cutoff(days)), ..ActivityFilter::default() }, Some(days))
            }
        };
        let mut deletion = cleaner.begin(filter).await?;
        while let Some(ids) = cleaner.step(&mut deletion).await? {
            report.note(ids);
            report.show("Deleting activity", Some((deletion.done, deletion.total)));
            if self.tasks.closing.is_cancelled() {
                return Ok(false);
            }
            // A person who takes the retention back keeps what has not been deleted yet.
            if let Some(days) = retention
                && self.settings.get().await?.retention_days.is_none_or(|now| now > days)
            {
                break;
            }
        }
        Ok(true)
    }
}

/// Reports one cleanup to front ends and other processes. Dropping it clears the progress, however the cleanup ends.
struct Report<'a> {
    calls: &'a CallLog,
    deleted: usize,
    /// The deleted calls that the snapshot still holds. It is `None` when there is no deletion to announce.
    unannounced: Option<Vec<i64>>,
}

impl<'a> Report<'a> {
    fn new(calls: &'a CallLog) -> Self {
        Self { calls, deleted: 0, unannounced: None }
    }

    fn show(&self, message: &'static str, done_of_total: Option<(i64, i64)>) {
        let progress = Progress {
            progress: done_of_total.map_or(0.0, |(done, _)| done as f64),
            total: done_of_total.map(|(_, total)| total as f64),
            message: Some(message.into()),
        };
        self.calls.changes.publish(ActivityChange::Cleanup { cleanup: Some(progress) });
    }

    fn note(&mut self, ids: Vec<i64>) {
        if !ids.is_empty() {
            self.deleted += ids.len();
            self.unannounced.get_or_insert_default().extend(ids);
        }
    }

    fn announce_deletions(&mut self) {
        if let Some(ids) = self.unannounced.take() {
            self.calls.changes.publish(ActivityChange::CallsDeleted { ids });
            self.calls.db.notify_peers();
        }
    }
}

impl Drop for Report<'_> {
    fn drop(&mut self) {
        self.announce_deletions();
        self.calls.changes.publish(ActivityChange::Cleanup { cleanup: None });
    }
}
