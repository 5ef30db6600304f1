//! Chats: a model answers a person with the tools of their servers, and every call passes the gate.

mod budget;
mod call_results;
pub(crate) mod changes;
pub(crate) mod commands;
mod compose;
mod context_window;
mod draft_files;
mod export;
mod history;
mod instructions;
mod lock;
mod messages;
mod providers;
mod replacement;
pub(crate) mod sampling;
mod server_items;
mod store;
mod summary;
mod tools;
mod turn;
pub(crate) mod types;

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;
use wicket_base::events::Publisher;
use wicket_base::tasks::Tasks;
use wicket_base::{Home, Result};
use wicket_sandbox::environment::Environment;

use self::changes::ChatChange;
use self::types::chats::Chat;
use crate::activity::CallLog;
use crate::db::Db;
use crate::gate::Gate;
use crate::inbox::Inbox;
use crate::secrets::Secrets;
use crate::servers::Servers;
use crate::sessions::Sessions;
use crate::toolset::search::Search;

pub struct Chats {
    deps: Dependencies,
    /// This process's turns, by chat.
    running: Mutex<HashMap<i64, Running>>,
    /// The parent of every turn's cancellation token.
    closing: CancellationToken,
}

#[derive(Clone)]
struct Running {
    stop: CancellationToken,
    ended: CancellationToken,
}

impl Chats {
    pub(crate) fn new(deps: Dependencies) -> Self {
        Self { closing: deps.tasks.closing.child_token(), deps, running: Mutex::default() }
    }

    fn publish(&self, change: ChatChange) {
        self.deps.changes.publish(change);
    }

    /// Stops this process's turn in the chat, if there is one, and waits until each of its calls has a result.
    pub async fn stop_turn(&self, chat: i64) -> Result<()> {
        if let Some(turn) = self.running.lock().get(&chat) {
            turn.stop.cancel();
        }
        self.finished(chat).await;
        Ok(())
    }

    /// Waits for the end of this process's turn in the chat, and returns the chat.
    pub async fn turn_finished(&self, chat: i64) -> Result<Chat> {
        self.finished(chat).await;
        self.get_chat(chat).await
    }

    pub(crate) async fn stop_all(&self) {
        self.closing.cancel();
        let chats: Vec<i64> = self.running.lock().keys().copied().collect();
        futures::future::join_all(chats.into_iter().map(|chat| self.finished(chat))).await;
    }

    /// Waits until this process has no turn in the chat.
    async fn finished(&self, chat: i64) {
        let turn = self.running.lock().get(&chat).cloned();
        if let Some(turn) = turn {
            turn.ended.cancelled().await;
        }
    }
}

/// What the chats need from the parts below them.
pub(crate) struct Dependencies {
    pub home: Home,
    pub db: Arc<Db>,
    pub calls: Arc<CallLog>,
    pub secrets: Arc<Secrets>,
    pub inbox: Arc<Inbox>,
    /// The environment, since a provider's key may be in one of its variables.
    pub environment: Arc<Environment>,
    pub servers: Arc<Servers>,
    pub sessions: Arc<Sessions>,
    pub gate: Arc<Gate>,
    pub search: Arc<Search>,
    pub tasks: Tasks,
    pub changes: Publisher<ChatChange>,
}
