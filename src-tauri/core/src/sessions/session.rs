//! One session that is open in this process.

use std::path::PathBuf;
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;
use wicket_base::Result;

use super::types::SessionKind;
use crate::projects::Project;

/// Only this many reads a second check the project's folder, so that a stream of reads pays nothing for the check.
const CHECKED_READS: u32 = 20;

#[derive(Debug)]
pub struct Session {
    pub id: i64,
    pub kind: SessionKind,
    /// The app's or the script's name.
    pub name: Option<String>,
    /// This token is cancelled when the session ends in this process. A chat and the person's runs go on after that
    /// with the same id, in a new `Session`.
    pub ended: CancellationToken,
    pub(super) state: watch::Sender<State>,
    /// The folder in which an app works, while it waits to be accepted.
    pub(super) awaited: Mutex<Option<Awaited>>,
    /// When the current second began, and how many reads have checked the folder in it.
    checks: Mutex<(Instant, u32)>,
}

/// The part of a session that the person can change while it is open.
#[derive(Debug, Clone, Default, PartialEq)]
pub(super) struct State {
    pub project: Option<Project>,
    pub is_paused: bool,
    /// The person has ended it.
    pub is_dismissed: bool,
}

#[derive(Debug, Clone)]
pub(super) enum Awaited {
    /// The session joins whichever project comes to hold this folder.
    Holder(PathBuf),
    /// Its project was removed. It joins only that folder again, and never a wider project around it.
    Exactly(PathBuf),
}

impl Session {
    pub(super) fn new(
        id: i64,
        kind: SessionKind,
        name: Option<&str>,
        ended: CancellationToken,
        state: State,
    ) -> Arc<Self> {
        let checks = Mutex::new((Instant::now(), 0));
        Arc::new(Self {
            id,
            kind,
            name: name.map(str::to_owned),
            ended,
            state: watch::Sender::new(state),
            awaited: Mutex::default(),
            checks,
        })
    }

    /// Returns the session for what the window does without making a call, such as listing a server's tools. It is
    /// not on record, has no project and never ends.
    pub fn window() -> &'static Arc<Self> {
        static WINDOW: LazyLock<Arc<Session>> =
            LazyLock::new(|| Session::new(0, SessionKind::Person, None, CancellationToken::new(), State::default()));
        &WINDOW
    }

    /// Returns a session like [`window`](Self::window) that has a project.
    pub(crate) fn window_in(project: Project) -> Arc<Self> {
        let state = State { project: Some(project), ..State::default() };
        Session::new(0, SessionKind::Person, None, CancellationToken::new(), state)
    }

    /// The project as it is now. It changes when the person accepts an app's folder, picks another for a chat, or
    /// removes it.
    pub fn project(&self) -> Option<Project> {
        self.state.borrow().project.clone()
    }

    pub fn project_id(&self) -> Option<i64> {
        self.state.borrow().project.as_ref().map(|project| project.id)
    }

    /// The folder that would be its project, if the person accepted it.
    pub fn unaccepted_folder(&self) -> Option<PathBuf> {
        self.awaited.lock().clone().map(|(Awaited::Holder(folder) | Awaited::Exactly(folder))| folder)
    }

    /// Fails if the project's folder has been moved or deleted, or cannot be read.
    pub(crate) fn check_folder(&self, is_read: bool) -> Result<()> {
        if self.project_id().is_none() || is_read && !self.is_check_due() {
            return Ok(());
        }
        // After a failure, every read is checked again.
        self.project().map_or(Ok(()), |project| project.check()).inspect_err(|_| self.checks.lock().1 = 0)
    }

    fn is_check_due(&self) -> bool {
        let mut checks = self.checks.lock();
        if checks.0.elapsed() >= Duration::from_secs(1) {
            *checks = (Instant::now(), 0);
        }
        checks.1 += 1;
        checks.1 <= CHECKED_READS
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

    pub(crate) fn is_dismissed(&self) -> bool {
        self.state.borrow().is_dismissed
    }

    /// Whether its project, if it has one, may use this server.
    pub fn may_use(&self, server: &str) -> bool {
        self.state.borrow().project.as_ref().is_none_or(|project| project.allows(server))
    }

    /// Why it may not call this server, as a sentence.
    pub(crate) fn obstacle(&self, server: &str) -> Option<&'static str> {
        self.state.borrow().obstacle(self.kind, server)
    }

    /// Resolves once it may not call this server, with the reason.
    pub(crate) async fn obstructed(&self, server: &str) -> &'static str {
        let mut changes = self.state.subscribe();
        loop {
            if let Some(why) = self.obstacle(server) {
                return why;
            }
            // The sender is a part of `self`, so it outlives this wait.
            let _ = changes.changed().await;
        }
    }
}

impl State {
    fn obstacle(&self, kind: SessionKind, server: &str) -> Option<&'static str> {
        if self.is_dismissed && kind == SessionKind::App {
            Some("The person has ended this session in Wicket. The app must connect again to begin a new one.")
        } else if self.is_dismissed {
            Some("The session has been ended.")
        } else if self.project.as_ref().is_some_and(|project| !project.allows(server)) {
            Some("The server is not among those chosen for the project.")
        } else {
            None
        }
    }
}
