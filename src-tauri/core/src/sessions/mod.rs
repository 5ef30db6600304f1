//! Sessions: one chat, one connection of an app, one named script, or the person's own runs of a day.

pub(crate) mod commands;
mod session;
mod store;
mod summaries;
pub(crate) mod types;

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::Mutex;
use wicket_base::tasks::Tasks;
use wicket_base::{Error, Result};

pub use self::session::Session;
use self::session::{Awaited, State};
use self::store::{Opening, Row};
use self::types::{AppLink, SessionKind};
use crate::activity::CallLog;
use crate::db::Db;
use crate::projects::folders::{own_folders, real_folder};
use crate::projects::{Location, Project, Projects};

/// How often a held call reads the store. A short command watches no files, and nothing else tells it of a resume.
const PAUSE_POLL_INTERVAL: Duration = Duration::from_millis(200);
const MAX_NAME_LENGTH: usize = 64;

pub struct Sessions {
    db: Arc<Db>,
    calls: Arc<CallLog>,
    projects: Arc<Projects>,
    tasks: Tasks,
    /// The sessions that are open in this process, by kind and key. The lock is held while their rows are read or
    /// written, so that an older read cannot replace a newer one.
    open: Mutex<HashMap<(SessionKind, String), Arc<Session>>>,
}

impl Sessions {
    pub(crate) fn new(db: Arc<Db>, calls: Arc<CallLog>, projects: Arc<Projects>, tasks: Tasks) -> Self {
        Self { db, calls, projects, tasks, open: Mutex::default() }
    }

    /// Returns the session of the person's own runs today.
    pub async fn of_person(&self, project: Option<&Project>) -> Result<Arc<Session>> {
        let day = jiff::Zoned::now().date();
        let key = project.map_or_else(|| day.to_string(), |project| format!("{day} {}", project.id));
        self.find_or_open(Opening { project, ..Opening::new(SessionKind::Person, key) }).await
    }

    pub async fn of_chat(&self, chat: i64) -> Result<Arc<Session>> {
        self.find_or_open(Opening { chat: Some(chat), ..Opening::new(SessionKind::Chat, chat.to_string()) }).await
    }

    /// Opens the session of an app's connection, which the caller must [`close`](Self::close). A gateway that attaches
    /// again gives the same `key`, and gets its session back.
    pub(crate) async fn of_app(&self, app: &str, link: AppLink, key: Option<&str>) -> Result<Arc<Session>> {
        let key = format!("{app} {}", key.map_or_else(|| uuid::Uuid::new_v4().to_string(), str::to_owned));
        let process = Some(self.calls.process()?);
        let opening = Opening { name: Some(app), link: Some(link), process, ..Opening::new(SessionKind::App, key) };
        self.find_or_open(opening).await
    }

    /// Returns the session of a script, which the caller must [`close`](Self::close) once it is idle.
    pub(crate) async fn of_script(&self, name: &str, link: AppLink, project: Option<i64>) -> Result<Arc<Session>> {
        check_script_name(name)?;
        self.reload().await?;
        let project = project.map(|id| self.projects.with_id(id)).transpose()?;
        if let Some(held) = self.find_script(name).await? {
            let end_it = format!("Choose another name, or end it with `wicket session end {name}`.");
            if !self.open.lock().await.values().any(|open| open.id == held.id) {
                return Err(Error::other(format!("Another Wicket process holds the session {name}.")).hint(end_it));
            } else if project.as_ref().is_some_and(|project| held.project_id != Some(project.id)) {
                let place = held.project.map_or("no project".to_owned(), |folder| folder.display().to_string());
                return Err(Error::invalid(format!("The session {name} began in {place}.")).hint(end_it));
            }
        }
        let process = Some(self.calls.process()?);
        let opening = Opening::new(SessionKind::Script, name.to_owned());
        self.find_or_open(Opening { name: Some(name), link: Some(link), project: project.as_ref(), process, ..opening })
            .await
    }

    /// Returns a session that is not on record, to work out what a chat in this project would be offered.
    pub(crate) fn stand_in(&self, project: Option<i64>) -> Arc<Session> {
        let state = State { project: project.and_then(|id| self.projects.get(id)), ..State::default() };
        Session::new(0, SessionKind::Chat, None, self.tasks.closing.child_token(), state)
    }

    /// Lists a chat's session as at work for as long as `turn` runs.
    pub(crate) async fn during_turn<T>(&self, chat: i64, turn: impl Future<Output = T>) -> Result<T> {
        // Another process may have moved the chat to a project since its last turn here.
        self.reload().await?;
        let id = self.of_chat(chat).await?.id;
        store::set_process(&self.db, id, Some(self.calls.process()?)).await?;
        self.calls.announce_change();
        let ended = turn.await;
        if let Err(error) = store::set_process(&self.db, id, None).await {
            tracing::warn!("the end of a chat's work was not recorded: {error}");
        }
        self.calls.announce_change();
        Ok(ended)
    }

    /// Gives an app's session the project that holds its folder. If none does, it has none until one is accepted.
    pub(crate) async fn enter(&self, session: &Session, folder: &Path) -> Result<()> {
        self.reload().await?;
        let is_in_removed_project = match session.awaited.lock().as_ref() {
            Some(Awaited::Exactly(removed)) => real_folder(folder).is_ok_and(|real| real.starts_with(removed)),
            _ => false,
        };
        if is_in_removed_project {
            return Ok(());
        }
        let (project, awaited) = match self.projects.locate(folder) {
            Ok(Location::In(project)) => (Some(project), None),
            // A folder that holds Wicket's rules becomes a project only if the person thinks of it themselves.
            Ok(Location::New(real)) if own_folders(&self.db.home).iter().any(|own| own.starts_with(&real)) => {
                (None, None)
            }
            Ok(Location::New(real)) => (None, Some(Awaited::Holder(real))),
            // A session that attaches again stays in its project, even if the subfolder in which it began has gone.
            Err(_) => (session.project().filter(|project| folder.starts_with(&project.path)), None),
        };
        if project.as_ref().map(|project| project.id) != session.project_id() {
            store::set_project(&self.db, session.id, project.as_ref()).await?;
            self.reload().await?;
            self.calls.announce_change();
        }
        *session.awaited.lock() = awaited;
        Ok(())
    }

    /// Returns once the session is not paused, or has been ended.
    pub(crate) async fn wait_while_paused(&self, session: &Session) -> Result<()> {
        let mut changes = session.state.subscribe();
        let mut known = None;
        loop {
            let version = self.db.outside_version().await?;
            if known.replace(version) != Some(version) {
                self.reload().await?;
            }
            if !session.is_paused() {
                return Ok(());
            }
            let _ = tokio::time::timeout(PAUSE_POLL_INTERVAL, changes.changed()).await;
        }
    }

    /// Returns a session in which to go on with a call that is on record: its own if that is open here, else the
    /// chat's or the person's of today.
    pub(crate) async fn to_continue(&self, session: Option<i64>, chat: Option<i64>) -> Result<Arc<Session>> {
        let open = self.open.lock().await.values().find(|open| Some(open.id) == session).cloned();
        match (open, chat) {
            (Some(open), _) => Ok(open),
            (None, Some(chat)) => self.of_chat(chat).await,
            (None, None) => {
                let row = store::rows(&self.db, session.as_slice()).await?.pop();
                self.of_person(row.and_then(|row| self.projects.get(row.project?)).as_ref()).await
            }
        }
    }

    async fn find_or_open(&self, opening: Opening<'_>) -> Result<Arc<Session>> {
        let mut open = self.open.lock().await;
        let key = (opening.kind, opening.key.clone());
        if let Some(session) = open.get(&key) {
            return Ok(session.clone());
        }
        let row = store::open(&self.db, &opening).await?;
        self.projects.reload().await?;
        let session =
            Session::new(row.id, opening.kind, opening.name, self.tasks.closing.child_token(), self.state_of(&row));
        if let (SessionKind::App, None, Some(removed)) = (opening.kind, row.project, &row.folder) {
            *session.awaited.lock() = Some(Awaited::Exactly(removed.into()));
        }
        if row.ended_at.is_some() {
            session.ended.cancel();
        } else {
            open.insert(key, session.clone());
        }
        self.calls.announce_change();
        Ok(session)
    }

    fn state_of(&self, row: &Row) -> State {
        State {
            project: row.project.and_then(|id| self.projects.get(id)),
            is_paused: row.paused,
            is_dismissed: row.ended_at.is_some(),
        }
    }

    /// Ends a session whose app has disconnected, or whose script is idle.
    pub(crate) async fn close(&self, session: &Session) {
        let mut open = self.open.lock().await;
        open.retain(|_, open| open.id != session.id);
        session.ended.cancel();
        let closing = async {
            store::close(&self.db, session.id).await?;
            store::delete_empty(&self.db).await
        };
        if let Err(error) = closing.await {
            tracing::warn!("the end of a session was not recorded: {error}");
        }
        self.calls.announce_change();
    }

    /// Reads the projects and the open sessions again, since any process may have changed them.
    pub(crate) async fn reload(&self) -> Result<()> {
        let mut open = self.open.lock().await;
        let ids: Vec<i64> = open.values().map(|session| session.id).collect();
        let mut rows: HashMap<i64, Row> =
            store::rows(&self.db, &ids).await?.into_iter().map(|row| (row.id, row)).collect();
        // The projects are read second, so that they include each one that a row names.
        self.projects.reload().await?;
        for session in open.values() {
            let gone = State { project: session.project(), is_paused: false, is_dismissed: true };
            let mut state = rows.remove(&session.id).map_or(gone, |row| self.state_of(&row));
            if state.project.is_none() && !state.is_dismissed {
                state.project = self.awaited_project(session);
                if state.project.is_some() {
                    store::set_project(&self.db, session.id, state.project.as_ref()).await?;
                    self.calls.announce_change();
                }
            }
            if state.project.is_some() {
                *session.awaited.lock() = None;
            }
            session.state.send_if_modified(|current| wicket_base::events::replace(current, &state));
        }
        open.extract_if(|_, session| session.is_dismissed()).for_each(|(_, session)| session.ended.cancel());
        Ok(())
    }

    /// Returns the project that a session with none has been waiting for, if it has now been accepted.
    fn awaited_project(&self, session: &Session) -> Option<Project> {
        let mut awaited = session.awaited.lock();
        if let Some(removed) = session.project().filter(|project| self.projects.get(project.id).is_none()) {
            *awaited = Some(Awaited::Exactly(removed.path)).filter(|_| session.kind != SessionKind::Chat);
        }
        match awaited.as_ref()? {
            Awaited::Holder(folder) => self.projects.holding(folder),
            Awaited::Exactly(folder) => self.projects.holding(folder).filter(|project| project.path == *folder),
        }
    }
}

/// A name is never a number, so that a command can take either a name or an id.
pub fn check_script_name(name: &str) -> Result<()> {
    let is_plain = name.chars().all(|letter| letter.is_ascii_alphanumeric() || "._-".contains(letter));
    if is_plain && (1..=MAX_NAME_LENGTH).contains(&name.len()) && name.parse::<i64>().is_err() {
        return Ok(());
    }
    Err(Error::invalid("That is not a name for a session.")
        .hint("Use 1 to 64 letters, digits, dots, - and _, and not only digits."))
}
