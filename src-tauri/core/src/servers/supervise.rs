//! Keeps one server running: starts it, follows its tool list, and restarts it after a crash.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::{Instant, sleep, timeout};

use super::backoff::Backoff;
use super::catalog::Catalog;
use super::client::{Client, STABLE_AFTER};
use super::server::{Live, Run};
use crate::api::{Error, ErrorCode, Failure, Result, ServerState, Step};

/// Runs in a row that may end early before Wicket stops restarting the server.
const MAX_SHORT_RUNS: u32 = 5;

impl Run {
    pub(super) async fn supervise(self: Arc<Self>) {
        let mut backoff = Backoff::new(Duration::from_millis(500), Duration::from_secs(30));
        loop {
            let mut client = None;
            let mut ready_at = None;
            let error = self.stop.run_until_cancelled(self.serve(&mut client, &mut ready_at)).await;
            let mut exit_code = None;
            if let Some(client) = client {
                client.close().await;
                exit_code = client.exchange.ending().await.exit_code;
            }
            let Some(error) = error else { return };
            match error.code {
                ErrorCode::ConsentMissing => return self.set_state(ServerState::NeedsConsent),
                ErrorCode::SignInNeeded => return self.set_state(ServerState::SignIn),
                _ => {}
            }
            let error = self.server.context.secrets.masks.error(error);
            self.server.log.remark(&error.message);
            let step = if let ServerState::Starting { step } = self.server.status().state { step } else { Step::Run };
            let failure = Failure { step, error, exit_code, stderr: self.stderr_tail() };
            if ready_at.is_some_and(|at| at.elapsed() > STABLE_AFTER) {
                backoff.reset();
            }
            // A server that has never come up needs the person.
            let has_worked = ready_at.is_some() || backoff.attempts > 0;
            if !has_worked || backoff.attempts + 1 >= MAX_SHORT_RUNS {
                return self.set_state(ServerState::Failed { failure });
            }
            let wait = backoff.next_wait();
            self.set_state(ServerState::Restarting { failure, retry_at: crate::now() + wait.as_millis() as i64 });
            if self.stop.run_until_cancelled(sleep(wait)).await.is_none() {
                return;
            }
        }
    }

    /// One life of the server. Returns why it ended.
    async fn serve(self: &Arc<Self>, slot: &mut Option<Arc<Client>>, ready_at: &mut Option<Instant>) -> Error {
        let limit = self.entry.start_limit();
        let live = match timeout(limit, self.start(slot)).await {
            Ok(Ok(live)) => live,
            Ok(Err(error)) => return error,
            Err(_) => {
                return Error::new(ErrorCode::TimedOut, format!("The server did not start within {} s.", limit.as_secs_f64()))
                    .hint("Check that this is an MCP server and not waiting for input. If it is only slow, raise its start timeout.");
            }
        };
        *ready_at = Some(Instant::now());
        self.update(|status| {
            status.state = ServerState::Ready;
            status.live = Some(live.clone());
        });
        tokio::select! {
            ending = live.client.exchange.ending() => ending.error,
            never = self.follow_tool_changes(&live) => match never {},
        }
    }

    async fn start(self: &Arc<Self>, slot: &mut Option<Arc<Client>>) -> Result<Arc<Live>> {
        self.step(Step::Setup);
        self.mark_log();
        self.check_consent().await?;
        let stamps = self.server.stamps(&self.entry).await?;
        self.update(|status| status.stamps = stamps);
        let client = self.connect(slot).await?;
        self.step(Step::List);
        client.start_listening();
        let live = Arc::new(Live { run: self.clone(), client, listed: tokio::sync::Mutex::new(None) });
        live.catalog(true).await?;
        Ok(live)
    }

    /// One listing at a time, and one more after the last notice. Notices that change nothing are believed ever later.
    async fn follow_tool_changes(&self, live: &Live) -> std::convert::Infallible {
        let mut notices = live.client.exchange.tool_changes.subscribe();
        let mut backoff = Backoff::new(Duration::from_millis(50), Duration::from_secs(30));
        loop {
            let waiting_since = Instant::now();
            let listed_at = live.listed.lock().await.as_ref().map(|(count, _)| *count);
            let _ = notices.wait_for(|count| Some(*count) != listed_at).await.map(drop);
            if waiting_since.elapsed() > Duration::from_secs(5) {
                backoff.reset();
            }
            sleep(backoff.next_wait()).await;
            let revision = self.server.status().catalog_revision;
            match live.catalog(false).await {
                Ok(_) if self.server.status().catalog_revision != revision => {
                    backoff.attempts = backoff.attempts.min(2)
                }
                Ok(_) => {}
                Err(error) => self.server.log.remark(format!("Its tools could not be listed again. {error}")),
            }
        }
    }
}

impl Live {
    /// The tools as they are now: listed again if `always`, or if the server has announced a change.
    pub async fn catalog(&self, always: bool) -> Result<Arc<Catalog>> {
        let mut listed = self.listed.lock().await;
        let notices = *self.client.exchange.tool_changes.borrow();
        if let Some((_, catalog)) = listed.as_ref().filter(|(count, _)| !always && *count == notices) {
            return Ok(catalog.clone());
        }
        let mut catalog = Arc::new(Catalog::fetch(&self.client).await?);
        match listed.as_ref() {
            // The old one has its schemas compiled.
            Some((_, old)) if *old == catalog => catalog = old.clone(),
            _ => self.run.adopt(self.client.facts(), catalog.clone()).await,
        }
        *listed = Some((notices, catalog.clone()));
        Ok(catalog)
    }
}
