//! Tracks an open view: what it may call while it stays open, and its turn to ask the person.

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use parking_lot::Mutex;
use tokio::sync::{MutexGuard, Semaphore};
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;
use wicket_base::limits::{MAX_WAITING, too_many};
use wicket_base::{Error, ErrorCode, Result};

use crate::inbox::PendingQuestion;
use crate::inbox::types::Answer;
use crate::sessions::Session;

/// A view may not ask again after this many denials in a row, so that it cannot block the window with dialogs.
const MAX_DENIALS: u32 = 3;

#[derive(Debug)]
pub(crate) struct ViewConnection {
    pub server: String,
    /// The hash of the server's command line or URL when the view was read.
    pub target_hash: String,
    pub uri: String,
    /// The session of the call whose result it shows.
    pub session: Arc<Session>,
    pub closed: CancellationToken,
    /// The hashes of the tool definitions that it may call while it is open.
    allowed: Mutex<HashSet<String>>,
    queue_slots: Semaphore,
    asking: tokio::sync::Mutex<()>,
    denials_in_a_row: AtomicU32,
    /// The tool and arguments that were last denied, and when.
    last_denied: Mutex<Option<(String, Instant)>>,
}

fn closed() -> Error {
    Error::new(ErrorCode::Cancelled, "The view was closed.")
}

impl ViewConnection {
    pub fn new(server: String, target_hash: String, uri: String, session: Arc<Session>) -> Self {
        Self {
            server,
            target_hash,
            uri,
            session,
            closed: CancellationToken::new(),
            allowed: Mutex::default(),
            queue_slots: Semaphore::new(MAX_WAITING),
            asking: tokio::sync::Mutex::default(),
            denials_in_a_row: AtomicU32::new(0),
            last_denied: Mutex::default(),
        }
    }

    pub(super) fn allow(&self, definition_hash: &str) {
        self.allowed.lock().insert(definition_hash.to_owned());
    }

    pub(super) fn is_allowed(&self, definition_hash: &str) -> bool {
        self.allowed.lock().contains(definition_hash)
    }

    pub(super) fn note_denial(&self, call: String) {
        *self.last_denied.lock() = Some((call, Instant::now()));
    }

    pub(super) fn was_denied_since(&self, call: &str, time: Instant) -> bool {
        self.last_denied.lock().as_ref().is_some_and(|(denied, at)| denied == call && *at > time)
    }

    /// A view asks one thing at a time, so that one answer can settle the polls that piled up behind it.
    pub async fn turn(&self) -> Result<MutexGuard<'_, ()>> {
        let _place = self.queue_slots.try_acquire().map_err(|_| too_many(&self.server))?;
        let turn = self.closed.run_until_cancelled(self.asking.lock()).await.ok_or_else(closed)?;
        if self.denials_in_a_row.load(Relaxed) >= MAX_DENIALS {
            let message = format!("You said no to this view {MAX_DENIALS} times in a row, so it may not ask again.");
            return Err(Error::new(ErrorCode::Refused, message).hint("Open the view again to let it."));
        }
        Ok(turn)
    }

    /// Waits for the answer. The question is withdrawn if the view closes.
    pub async fn hear(&self, question: PendingQuestion) -> Answer {
        let answer = self.closed.run_until_cancelled(question.answer()).await.unwrap_or(Answer::Cancel);
        match answer {
            Answer::Decline | Answer::Deny { .. } | Answer::Cancel => _ = self.denials_in_a_row.fetch_add(1, Relaxed),
            _ => self.denials_in_a_row.store(0, Relaxed),
        }
        answer
    }
}
