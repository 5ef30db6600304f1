//! The record of tool calls, reads, and questions from servers: writing, searching, exporting and deleting it.

pub(crate) mod changes;
mod cleaner;
pub(crate) mod cleanup;
pub(crate) mod commands;
pub(crate) mod comparison;
pub(crate) mod file_changes;
mod pending_writes;
mod process_lock;
pub(crate) mod server_names;
pub(crate) mod session_results;
mod shown;
pub(crate) mod store;
pub(crate) mod summary;
pub(crate) mod types;
mod writes;

use std::sync::Arc;

use wicket_base::events::Publisher;

use self::changes::ActivityChange;
use self::cleanup::Cleanups;
use crate::db::Db;
use crate::db::direct::Batch;
use crate::desktop::Desktop;
use crate::settings::StoredSettings;

/// Writes and reads the record. It is all that the gate, the inbox and the chat need of this folder.
pub(crate) struct CallLog {
    db: Arc<Db>,
    /// Announces the calls that front ends should show as they run.
    changes: Publisher<ActivityChange>,
    shown: shown::ShownCalls,
    /// The starts and the ends of apps' quick calls, which wait to be written together.
    starts: Batch,
    ends: Batch,
    pending_writes: tokio::sync::Mutex<Vec<pending_writes::PendingWrite>>,
    process_lock: process_lock::ProcessLock,
}

impl CallLog {
    pub fn new(db: Arc<Db>, changes: Publisher<ActivityChange>) -> Self {
        let process_lock = process_lock::ProcessLock::new(&db.home);
        Self {
            db,
            changes,
            shown: Default::default(),
            starts: Default::default(),
            ends: Default::default(),
            pending_writes: Default::default(),
            process_lock,
        }
    }

    /// Tells front ends that the record has a row which no `ActivityChange` has shown.
    pub fn announce_change(&self) {
        self.db.changes.publish(());
    }

    /// Returns the name by which other processes can tell whether this one still runs.
    pub fn process(&self) -> wicket_base::Result<&str> {
        self.process_lock.acquire()
    }

    pub fn is_dead(&self, process: &str) -> bool {
        self.process_lock.is_dead(process)
    }

    /// Writes what is still pending. Call it before the database closes.
    pub async fn flush(&self) {
        self.retry_pending_writes().await;
    }

    /// Lets other processes close this one's unfinished calls. Call it after the database has closed.
    pub fn release(&self) {
        self.process_lock.release();
    }
}

/// The commands that read, export and delete the record.
pub struct Activity {
    pub(crate) calls: Arc<CallLog>,
    pub(crate) settings: Arc<StoredSettings>,
    pub(crate) desktop: Arc<dyn Desktop>,
    pub(crate) cleanups: Arc<Cleanups>,
}
