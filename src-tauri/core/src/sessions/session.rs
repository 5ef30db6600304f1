//! One session that is open in this process.

use std::sync::{Arc, LazyLock};

use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use super::types::SessionKind;
use crate::projects::Project;

#[derive(Debug)]
pub struct Session {
    pub id: i64,
    pub kind: SessionKind,
    /// This token is cancelled when the session ends in this process. A chat and the person's runs go on after that
    /// with the same id, in a new `Session`.
    pub ended: CancellationToken,
    pub(super) state: watch::Sender<State>,
}

/// The part of a session that the person can change while it is open.
#[derive(Debug, Clone, Default, PartialEq)]
pub(super) struct State {
    pub project: Option<Project>,
    pub is_paused: bool,
}

impl Session {
    pub(super) fn new(id: i64, kind: SessionKind, ended: CancellationToken, state: State) -> Arc<Self> {
        Arc::new(Self { id, kind, ended, state: watch::Sender::new(state) })
    }

    /// Returns the session for what the window does without making a call, such as listing a server's tools. It is
    /// not on record, has no project and never ends.
    pub fn window() -> &'static Arc<Self> {
        static WINDOW: LazyLock<Arc<Session>> =
            LazyLock::new(|| Session::new(0, SessionKind::Person, CancellationToken::new(), State::default()));
        &WINDOW
    }

    /// The project as it is now. It changes when the person accepts an app's folder, picks another for a chat, or
    /// removes it.
    pub fn project(&self) -> Option<Project> {
        self.state.borrow().project.clone()
    }

    pub fn project_id(&self) -> Option<i64> {
        self.state.borrow().project.as_ref().map(|project| project.id)
    }

    /// Whether it uses the window's instance of each server, as the person's runs and chats do outside a project.
    pub fn shares_with_window(&self) -> bool {
        matches!(self.kind, SessionKind::Person | SessionKind::Chat) && self.project_id().is_none()
    }

    /// Resolves once the session has ended, or its project is no longer the one with this id.
    pub async fn left(&self, project: Option<i64>) {
        let mut changes = self.state.subscribe();
        let moved = changes.wait_for(|state| state.project.as_ref().map(|project| project.id) != project);
        self.ended.run_until_cancelled(moved).await;
    }

    pub fn is_paused(&self) -> bool {
        self.state.borrow().is_paused
    }
}
