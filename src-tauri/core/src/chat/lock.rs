//! The file lock that lets one turn in one process change a chat, and the repair of a turn whose process died.
//!
//! The OS releases the lock when the process exits.

use std::fs::{File, TryLockError};
use std::time::Duration;

use wicket_base::files::private_file;
use wicket_base::{Error, Result};
use wicket_models::problem::{Problem, ProblemKind};
use wicket_models::transcript::{MessageState, ToolResult};

use super::types::chats::{Chat, Ending};
use super::{Chats, call_results, store};
use crate::activity::types::Outcome;

/// How often to try for the lock. A process that only repairs the chat holds it briefly, so retrying is worthwhile.
const ATTEMPTS: u32 = 10;
const PAUSE: Duration = Duration::from_millis(50);

pub(super) struct ChatLock(File);

impl Drop for ChatLock {
    fn drop(&mut self) {
        // Closing the file would not release the lock while a child process, between fork and exec, has a copy of it.
        let _ = self.0.unlock();
    }
}

impl Chats {
    pub(super) fn lock_path(&self, chat: i64) -> std::path::PathBuf {
        self.deps.home.lock_path(&format!("chat-{chat}"))
    }

    fn try_lock_chat(&self, chat: i64) -> Result<Option<ChatLock>> {
        let path = self.lock_path(chat);
        let file = private_file().create(true).open(&path).map_err(|cause| Error::file("open", &path, cause))?;
        match file.try_lock() {
            Ok(()) => Ok(Some(ChatLock(file))),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(cause)) => Err(Error::file("lock", &path, cause)),
        }
    }

    pub(super) async fn lock_chat(&self, chat: i64) -> Result<ChatLock> {
        for _ in 0..ATTEMPTS {
            if self.running.lock().contains_key(&chat) {
                return Err(
                    Error::invalid("The model is still answering in this chat.").hint("Wait for it, or stop it.")
                );
            }
            if let Some(lock) = self.try_lock_chat(chat)? {
                return Ok(lock);
            }
            tokio::time::sleep(PAUSE).await;
        }
        Err(Error::invalid("Another Wicket process is answering in this chat.").hint("Wait for it, or stop it there."))
    }

    /// Returns the chat, after repairing it if the process that ran its turn has died.
    pub(super) async fn repaired(&self, chat: Chat) -> Result<Chat> {
        match chat.ending.is_none().then(|| self.try_lock_chat(chat.id)).transpose()?.flatten() {
            Some(lock) => self.repair(chat.id, &lock).await,
            None => Ok(chat),
        }
    }

    /// Gives a turn that never ended an ending, and each of its calls a result.
    pub(super) async fn repair(&self, id: i64, _: &ChatLock) -> Result<Chat> {
        let db = &self.deps.db;
        let (chat, mut window) = store::chat(db, id).await?;
        if chat.ending.is_some() {
            return Ok(chat);
        }
        let Some(mut entry) = store::entries(db, id, None, 1).await?.pop() else { return Ok(chat) };
        if entry.state == MessageState::Streaming {
            entry.break_off();
        }
        for call in entry.parts.iter_mut().filter_map(|part| part.call_mut()).filter(|call| call.result.is_none()) {
            let result = match self.recorded_call(call.call).await? {
                Some(record) if record.outcome.is_final() && record.outcome != Outcome::Unknown => {
                    let detail = self.deps.calls.call(record.id).await?;
                    let mut result = call_results::first_page(&self.deps.secrets.masks, &detail, window.budget.page());
                    if record.outcome == Outcome::NotRun {
                        result.text += " The call did not run.";
                    }
                    result
                }
                // A call with no id on record may have reached the gate just before the process died.
                _ => ToolResult::unknown(),
            };
            call.set_result(self.deps.secrets.masks.apply(result));
        }
        store::save_entry(db, id, &mut entry).await?;
        let problem = Problem::new(ProblemKind::Cut, "Wicket ended before this turn did.", "Retry to go on.");
        window.replacement.fall_back(&store::entries(db, id, None, u32::MAX).await?);
        store::end_turn(db, id, &Ending::Failed { problem }, chat.usage, &window, &[]).await?;
        Ok(store::chat(db, id).await?.0)
    }
}
