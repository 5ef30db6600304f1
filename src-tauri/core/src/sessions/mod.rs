//! Sessions: one chat, one connection of an app, one named script, or the person's own runs of a day.

mod session;
mod store;
pub(crate) mod types;

use std::collections::HashMap;
use std::sync::Arc;

use tokio::sync::Mutex;
use wicket_base::Result;
use wicket_base::tasks::Tasks;

pub use self::session::Session;
use self::session::State;
use self::store::{Opening, Row};
use self::types::{AppLink, SessionKind};
use crate::activity::CallLog;
use crate::db::Db;
use crate::projects::{Project, Projects};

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
        let session = Session::new(row.id, opening.kind, self.tasks.closing.child_token(), self.state_of(&row));
        if row.ended_at.is_some() {
            session.ended.cancel();
        } else {
            open.insert(key, session.clone());
        }
        self.calls.announce_change();
        Ok(session)
    }

    fn state_of(&self, row: &Row) -> State {
        State { project: row.project.and_then(|id| self.projects.get(id)), is_paused: row.paused }
    }

    /// Ends a session whose app has disconnected.
    pub(crate) async fn close(&self, session: &Session) {
        let mut open = self.open.lock().await;
        open.retain(|_, open| open.id != session.id);
        session.ended.cancel();
        if let Err(error) = store::close(&self.db, session.id).await {
            tracing::warn!("the end of a session was not recorded: {error}");
        }
        self.calls.announce_change();
    }

    /// Reads the projects and the open sessions again, since any process may have changed them.
    pub(crate) async fn reload(&self) -> Result<()> {
        let mut open = self.open.lock().await;
        let ids: Vec<i64> = open.values().map(|session| session.id).collect();
        let rows: HashMap<i64, Row> = store::rows(&self.db, &ids).await?.into_iter().map(|row| (row.id, row)).collect();
        // The projects are read second, so that they include each one that a row names.
        self.projects.reload().await?;
        open.retain(|_, session| {
            let Some(row) = rows.get(&session.id).filter(|row| row.ended_at.is_none()) else {
                session.ended.cancel();
                return false;
            };
            session.state.send_if_modified(|state| wicket_base::events::replace(state, &self.state_of(row)));
            true
        });
        Ok(())
    }
}
