//! Keeps open the stream on which a server announces changes.

use std::sync::Arc;
use std::time::Duration;

use serde_json::json;
use tokio::time::{Instant, sleep};

use super::{Client, Fault, Request};
use crate::servers::backoff::Backoff;

/// A stream or a process that lasted this long was healthy.
pub(crate) const STABLE_AFTER: Duration = Duration::from_secs(30);

pub(crate) fn stream_backoff() -> Backoff {
    Backoff::new(Duration::from_millis(500), Duration::from_secs(120))
}

impl Client {
    /// A legacy server on stdio needs nothing: it just writes.
    pub fn start_listening(self: &Arc<Self>) {
        let client = self.clone();
        if !self.is_modern() {
            self.spawn(async move { client.listen_legacy().await });
        } else if self.greeting.lock().capabilities["tools"]["listChanged"] == true {
            self.spawn(async move { client.listen_modern().await });
        }
    }

    async fn listen_legacy(&self) {
        let Some(http) = self.transport.http() else { return };
        loop {
            let session = *self.session.lock().await;
            tokio::select! {
                expired = http.listen(self.exchange.version_header()) => {
                    if expired && self.renew_session(session).await.is_err() {
                        return;
                    }
                    self.renewed.notified().await;
                }
                () = self.renewed.notified() => {}
            }
        }
    }

    async fn listen_modern(&self) {
        let request =
            Request::new("subscriptions/listen", &json!({"notifications": {"toolsListChanged": true}}), Duration::MAX);
        let mut backoff = stream_backoff();
        loop {
            let began = Instant::now();
            let asked_wait = match self.send(&request, true).await {
                Err(fault @ Fault::Rpc(_)) => {
                    return self
                        .exchange
                        .log
                        .remark(format!("Changes to its tools will go unnoticed. {}", crate::api::Error::from(fault)));
                }
                Err(Fault::Http { retry_after, .. }) => retry_after,
                _ => None,
            };
            if began.elapsed() > STABLE_AFTER {
                backoff.reset();
            }
            sleep(backoff.next_wait().max(asked_wait.unwrap_or_default())).await;
            // Nobody was listening in between.
            self.exchange.note_tool_change();
        }
    }
}
