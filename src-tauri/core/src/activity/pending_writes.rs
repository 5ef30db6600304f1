//! Keeps the ends of calls in memory when they cannot be written, so that they can be shown now and written later.

use wicket_base::Error;

use super::CallLog;
use super::types::{Call, CallDetail};

/// The queue is bounded, because a full disk can have room for the start of every call and for the result of none.
const KEPT: usize = 16;

pub(super) struct PendingWrite {
    call: Call,
    result: Option<String>,
    why: Error,
}

impl PendingWrite {
    fn with_reason(&self) -> Call {
        let message = format!("The call's end could not be recorded. {}", self.why);
        Call { error: Some(Error { message, ..self.why.clone() }), ..self.call.clone() }
    }
}

impl CallLog {
    pub(super) async fn keep_pending(&self, call: &Call, result: Option<&str>, why: &Error) {
        let end = PendingWrite { call: call.clone(), result: result.map(Into::into), why: why.clone() };
        // The outcome alone may fit. If not, the call reads as "outcome unknown" once this process has gone.
        let _ = self.write_state(&end.with_reason(), None).await;
        let mut pending = self.pending_writes.lock().await;
        if pending.len() == KEPT {
            pending.remove(0);
        }
        pending.push(end);
    }

    /// Retries the pending writes, and keeps those that still fail.
    pub(super) async fn retry_pending_writes(&self) {
        let mut pending = self.pending_writes.lock().await;
        for index in (0..pending.len()).rev() {
            let PendingWrite { call, result, .. } = &pending[index];
            if self.write_state(call, result.as_deref()).await.is_ok() {
                pending.remove(index);
            }
        }
    }

    pub(super) async fn with_pending_end(&self, stored: CallDetail) -> CallDetail {
        match self.pending_writes.lock().await.iter().find(|end| end.call.id == stored.call.id) {
            Some(end) => CallDetail { call: end.with_reason(), result: end.result.clone(), ..stored },
            None => stored,
        }
    }
}
