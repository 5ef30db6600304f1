//! Gives the window a call's result, and does not make it wait while a large one is being written.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use wicket_base::mask::{Masked, MaskedStr};
use wicket_base::{Error, Result};

use super::CallLog;
use super::types::{Call, CallDetail};

/// Writing a result takes about 5 ms for each megabyte, so a smaller one is on record before it is shown.
const LARGE_BYTES: usize = 1 << 20;

/// The calls whose large results are being written, by id.
pub(super) type ResultsBeingWritten = Mutex<HashMap<i64, (Call, Arc<String>)>>;

impl CallLog {
    /// Returns the result of a call that has one, as JSON text.
    pub async fn result(&self, id: i64) -> Result<Arc<String>> {
        let being_written = self.results_being_written.lock().get(&id).cloned();
        if let Some((_, result)) = being_written {
            return Ok(result);
        }
        let stored = self.call(id).await?.result;
        stored.map(Arc::new).ok_or_else(|| Error::invalid(format!("Call {id} has no result on record.")))
    }

    /// Returns a call as front ends have heard of it, which may be ahead of the record.
    pub(super) fn with_end_being_written(&self, stored: CallDetail) -> CallDetail {
        let being_written = self.results_being_written.lock().get(&stored.call.id).cloned();
        match being_written {
            Some((call, result)) => CallDetail { call, result: Some(result.to_string()), ..stored },
            None => stored,
        }
    }

    /// Writes the end of a call that front ends are showing. They hear of it first if its result is large.
    ///
    /// The call has been on record since before it was sent. If Wicket is killed during the write, it reads as
    /// "outcome unknown".
    pub async fn end_shown_call(&self, call: &Masked<Call>, result: Option<&MaskedStr<'_>>) -> Result<()> {
        let Some(large) = result.filter(|result| result.len() >= LARGE_BYTES && call.app.is_none()) else {
            return self.update_call(call, result).await;
        };
        self.results_being_written.lock().insert(call.id, (Call::clone(call), Arc::new(str::to_owned(large))));
        self.show(call.clone());
        // This lets the news go out before the write takes the thread.
        tokio::task::yield_now().await;
        let written = self.update_call(call, result).await;
        self.results_being_written.lock().remove(&call.id);
        // A list that was read meanwhile has the call as running.
        self.announce_change();
        written
    }
}
