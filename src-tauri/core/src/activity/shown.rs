//! Shows calls to front ends as they run, and keeps the server's name on those calls current.

use std::collections::BTreeMap;

use parking_lot::Mutex;
use wicket_base::Result;
use wicket_base::mask::Masked;

use super::CallLog;
use super::changes::{ActivityChange, ENDED_CALLS_KEPT};
use super::file_changes::ChangeCount;
use super::types::Call;

/// The latest calls as front ends last saw them, by id.
pub(super) type ShownCalls = Mutex<BTreeMap<i64, Call>>;

impl CallLog {
    /// Shows front ends a call that has begun or changed.
    pub fn show(&self, call: Masked<Call>) {
        let mut call = call.into_inner();
        let mut shown = self.shown.lock();
        // The server may have been renamed while the call was in flight.
        if let Some(earlier) = shown.remove(&call.id) {
            call.server = earlier.server;
        }
        self.changes.publish(ActivityChange::Call { call: Box::new(call.clone()) });
        shown.insert(call.id, call);
        if shown.len() > ENDED_CALLS_KEPT {
            shown.pop_first();
        }
    }

    /// Shows a call again, if front ends have it, after some of its changes were undone or done again.
    pub fn show_changes(&self, id: i64, changes: Option<ChangeCount>) {
        if let Some(call) = self.shown.lock().get_mut(&id) {
            call.changes = changes;
            self.changes.publish(ActivityChange::Call { call: Box::new(call.clone()) });
        }
    }

    /// Shows calls again if their server has been renamed, or if another server has taken its name.
    pub async fn show_current_server_names(&self) -> Result<()> {
        let ids: Vec<i64> = self.shown.lock().keys().copied().collect();
        if ids.is_empty() {
            return Ok(());
        }
        for (id, server) in self.server_names_of(&ids).await? {
            if let Some(call) = self.shown.lock().get_mut(&id).filter(|call| call.server != server) {
                call.server = server;
                self.changes.publish(ActivityChange::Call { call: Box::new(call.clone()) });
            }
        }
        Ok(())
    }
}
