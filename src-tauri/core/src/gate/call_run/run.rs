//! Sends an approved call, shows its progress, and names its outcome.

use std::time::Duration;

use tokio::sync::watch;
use tokio::time::{Instant, sleep};
use tokio_util::sync::CancellationToken;
use wicket_base::{Error, ErrorCode};
use wicket_config::settings::Launch;
use wicket_mcp::client::Fault;

use super::allowed::AllowedCall;
use super::{CallRun, QUIET_TIME, cancelled};
use crate::activity::types::Outcome;
use crate::gate::Caller;

const PROGRESS_INTERVAL: Duration = Duration::from_millis(50);
/// A server that has been told to stop gets this long to do so before its files are compared.
const STOPPING_TIME: Duration = Duration::from_millis(250);

impl CallRun {
    /// Sends the call between a copy of its folders and a comparison with that copy.
    pub(super) async fn run(&mut self, approved: AllowedCall, cancel: &CancellationToken) -> Option<String> {
        let watch = match self.resolved.watch(self.call.id).await {
            Ok(watch) => watch,
            Err(error) => {
                self.call.outcome = Outcome::NotRun;
                self.call.error = Some(error);
                return None;
            }
        };
        let result = self.send(approved, cancel).await;
        let Some(watch) = watch else { return result };
        if matches!(self.call.outcome, Outcome::Cancelled | Outcome::TimedOut) {
            sleep(STOPPING_TIME).await;
        }
        // The caller waits for this, or what it writes next by its own means would count as this call's.
        match watch.finish().await {
            Ok(changes) => self.call.changes = changes,
            Err(error) => {
                let message = format!("The call's changes to files could not be recorded. {error}");
                self.call.error.get_or_insert(Error { message, ..error });
            }
        }
        result
    }

    async fn send(&mut self, approved: AllowedCall, cancel: &CancellationToken) -> Option<String> {
        let progress = match self.caller() {
            Caller::App { progress, .. } => progress.clone(),
            _ => watch::Sender::new(None),
        };
        let began = Instant::now();
        let live = self.resolved.live.clone();
        let mut reports = progress.subscribe();
        let resumed = self.call.task.clone();
        let task = approved.task.clone();
        let task = || task.get().cloned().or_else(|| resumed.clone());
        let approved = self.resolved.gate.deps.approver.approve(approved);
        let network = live.reach.watch_call(&self.call.tool, self.call.session);
        let running = async {
            match &resumed {
                Some(task) => live.client.resume_task(approved, task, progress).await,
                None => live.client.call_tool(approved, progress).await,
            }
        };
        let show_progress = async {
            if self.is_quiet {
                sleep(QUIET_TIME).await;
                self.is_quiet = false;
                self.deps().db.notify_peers();
                self.announce();
            }
            while reports.changed().await.is_ok() {
                self.call.progress = reports.borrow_and_update().clone();
                self.call.task = task();
                self.announce();
                sleep(PROGRESS_INTERVAL).await;
            }
            std::future::pending().await
        };
        let ended = tokio::select! {
            biased;
            () = cancel.cancelled() => Err(cancelled().into()),
            ended = running => ended,
            ended = show_progress => ended,
        };
        let elapsed = if resumed.is_some() {
            wicket_base::now() - self.call.started_at
        } else {
            began.elapsed().as_millis() as i64
        };
        self.call.duration_ms = Some(elapsed);
        self.call.progress = None;
        self.call.task = task();
        let (outcome, error) = match ended {
            Ok(result) => {
                self.call.outcome = if result.is_error { Outcome::ToolError } else { Outcome::Ok };
                // A script, a check or a view may parse a successful result, so only a model's is added to.
                let is_for_model = matches!(self.caller(), Caller::Chat { .. } | Caller::App { is_view: false, .. });
                return Some(match network {
                    Some(network) if result.is_error => network.explain_result(result.text),
                    Some(network) if is_for_model => network.explain_success(result.text),
                    _ => result.text,
                });
            }
            Err(_) if self.leaves_task_running(cancel) => (
                Outcome::Unknown,
                Error::other("Wicket quit while the server ran this as a task.")
                    .hint("It is picked up at the next start."),
            ),
            Err(fault) => outcome_of(fault),
        };
        self.call.outcome = outcome;
        self.call.error = Some(match network {
            Some(network) => network.explain_error(error),
            None => error,
        });
        None
    }

    fn leaves_task_running(&self, cancel: &CancellationToken) -> bool {
        let is_remote = matches!(self.resolved.live.run.entry.launch, Launch::Http(_));
        is_remote && cancel.is_cancelled() && !self.user_cancel.is_cancelled() && self.call.task.is_some()
    }
}

fn outcome_of(fault: Fault) -> (Outcome, Error) {
    let known = match &fault {
        Fault::NotSent(_) | Fault::Unconnected(_) | Fault::SignIn { .. } | Fault::SessionExpired => {
            Some(Outcome::NotRun)
        }
        Fault::Http { status, .. } if !status.is_server_error() => Some(Outcome::Failed),
        _ => None,
    };
    let error = Error::from(fault);
    match (known, error.code) {
        (Some(outcome), _) => (outcome, error),
        (None, ErrorCode::Cancelled) => (Outcome::Cancelled, error),
        (None, ErrorCode::TimedOut) => (Outcome::TimedOut, error),
        (None, ErrorCode::Unreachable) => (
            Outcome::Unknown,
            error.hint("The call may have run, so Wicket did not send it again. Check before you do."),
        ),
        (None, _) => (Outcome::Failed, error),
    }
}
