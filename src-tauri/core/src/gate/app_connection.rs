//! What the gate knows about one connection of an app.

use std::collections::BTreeSet;
use std::sync::Arc;

use parking_lot::Mutex;
use tokio::sync::OnceCell;
use wicket_base::Result;

use crate::activity::CallLog;
use crate::sessions::Session;

/// One connection of an app. Like a chat, it remembers which servers' data it holds.
#[derive(Debug)]
pub(crate) struct AppConnection {
    pub app: String,
    pub session: Arc<Session>,
    /// Whether there is a window to ask in.
    pub is_attended: bool,
    /// Over HTTP, the hash of the token that it came with.
    pub token_hash: Option<String>,
    sources: Mutex<BTreeSet<String>>,
    /// It is set once `sources` includes what the session was given before this connection.
    recalled: OnceCell<()>,
}

impl AppConnection {
    pub fn new(app: &str, is_attended: bool, session: Arc<Session>) -> Self {
        Self {
            app: app.to_owned(),
            session,
            is_attended,
            token_hash: None,
            sources: Mutex::default(),
            recalled: OnceCell::new(),
        }
    }

    pub fn with_token(app: &str, token_hash: Option<String>, session: Arc<Session>) -> Self {
        Self { token_hash, ..Self::new(app, true, session) }
    }

    pub fn note_source(&self, server: &str) {
        self.sources.lock().insert(server.to_owned());
    }

    /// Returns the servers whose data the session holds. A gateway that attaches again keeps its session, so the first
    /// use reads the record.
    pub async fn sources_of_session(&self, calls: &CallLog) -> Result<Vec<String>> {
        let recall = || async {
            let earlier = calls.servers_reached(self.session.id).await?;
            self.sources.lock().extend(earlier);
            Result::<()>::Ok(())
        };
        self.recalled.get_or_try_init(recall).await?;
        Ok(self.sources())
    }

    pub fn sources(&self) -> Vec<String> {
        self.sources.lock().iter().cloned().collect()
    }
}
