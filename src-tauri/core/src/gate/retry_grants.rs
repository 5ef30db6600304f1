//! Lets the person allow one identical retry of a call that an app cancelled while it waited for approval.

use std::collections::HashMap;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::Instant;
use tokio_util::sync::{CancellationToken, DropGuard};
use wicket_policy::preview::Preview;

use super::{AppConnection, Gate, ResolvedCall};
use crate::activity::types::Call;
use crate::inbox::types::{Answer, QuestionKind};
use crate::sessions::Session;

const RETRY_LIMIT: Duration = Duration::from_secs(3600);

#[derive(Clone, PartialEq, Eq, Hash)]
struct RetryKey {
    app: String,
    token_hash: Option<String>,
    server: String,
    target_hash: String,
    definition_hash: String,
    arguments: String,
}

enum Retry {
    /// The person is being asked. Dropping the guard withdraws the question.
    Offered {
        _open: DropGuard,
    },
    Allowed {
        until: Instant,
    },
}

#[derive(Default)]
pub(super) struct RetryGrants(Mutex<HashMap<RetryKey, Retry>>);

impl ResolvedCall {
    fn retry_key(&self) -> Option<RetryKey> {
        Some(RetryKey {
            app: self.caller.app()?.to_owned(),
            token_hash: self.caller.connection()?.token_hash.clone(),
            server: self.server.clone(),
            target_hash: self.live.run.entry.launch.target_hash(),
            definition_hash: self.tool.hash().to_owned(),
            arguments: self.arguments.raw.get().to_owned(),
        })
    }

    pub fn offer_retry(&self, call: &Call, preview: Option<Preview>) {
        let Some(key) = self.retry_key() else { return };
        let app = key.app.clone();
        let arguments = key.arguments.clone();
        let preview = preview.map(Box::new);
        let tool = call.tool.clone();
        let ask = QuestionKind::Missed { call: call.id, tool, risk: call.risk, app, arguments, preview };
        // Access is checked under the lock. If the app loses access later, that change withdraws the question.
        let mut retry_grants = self.gate.retry_grants.0.lock();
        if self.gate.access_refusal(&self.caller, &self.server).is_some() {
            return;
        }
        // When the inbox is full, the missed call appears only in Activity.
        let Ok(question) = self.gate.deps.inbox.post(&self.server, ask) else { return };
        let (gate, open): (_, CancellationToken) = (self.gate.clone(), self.gate.deps.tasks.closing.child_token());
        retry_grants.insert(key.clone(), Retry::Offered { _open: open.clone().drop_guard() });
        drop(retry_grants);
        self.gate.deps.tasks.spawn(async move {
            let Some(answer) = open.run_until_cancelled(question.answer()).await else { return };
            let mut retry_grants = gate.retry_grants.0.lock();
            retry_grants.retain(|_, retry| !matches!(retry, Retry::Allowed { until } if *until < Instant::now()));
            if retry_grants.remove(&key).is_some() && answer == Answer::Proceed {
                retry_grants.insert(key, Retry::Allowed { until: Instant::now() + RETRY_LIMIT });
            }
        });
    }

    /// Uses up the grant for this call, and returns whether it had one. An offer that is still open is withdrawn.
    pub fn take_retry(&self) -> bool {
        let retry = self.retry_key().and_then(|key| self.gate.retry_grants.0.lock().remove(&key));
        matches!(retry, Some(Retry::Allowed { until }) if Instant::now() < until)
    }
}

impl Gate {
    pub(super) fn forget_retries_without_access(&self) {
        let apps = self.apps();
        self.retry_grants.0.lock().retain(|RetryKey { app, token_hash, server, .. }, _| {
            apps.obstacle(&AppConnection::with_token(app, token_hash.clone(), Session::window().clone()), server)
                .is_none()
        });
    }
}
