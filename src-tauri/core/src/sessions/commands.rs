//! The commands that list, pause and end sessions, and that pick a chat's project.

use wicket_base::{Error, Result};

use super::store::Opening;
use super::types::{SessionFilter, SessionKind, SessionSummary};
use super::{Sessions, store};
use crate::commands::commands;

commands! {
    Sessions:
    call_subject(id: i64) -> String;
    list_sessions(filter: SessionFilter, limit: u32) -> Vec<SessionSummary>;
    pause_session(id: i64, paused: bool) -> ();
    end_session(id: i64) -> ();
    chat_project(chat: i64) -> Option<i64>;
    set_chat_project(chat: i64, project: Option<i64>) -> ();
}

impl Sessions {
    /// Lists the sessions of every process: those at work first, and then by their latest call. One that is not at
    /// work is listed only while it has calls on record, or is paused.
    pub async fn list_sessions(&self, filter: SessionFilter, limit: u32) -> Result<Vec<SessionSummary>> {
        self.close_sessions_of_dead_processes().await?;
        self.summaries(&filter, limit).await
    }

    pub async fn get_session(&self, id: i64) -> Result<SessionSummary> {
        let found = self.list_sessions(SessionFilter { id: Some(id), ..SessionFilter::default() }, 1).await?.pop();
        found.ok_or_else(|| {
            Error::invalid(format!("There is no session {id}.")).hint("`wicket session list` shows the sessions.")
        })
    }

    /// Returns the session of the script with this name, unless it has ended.
    pub async fn find_script(&self, name: &str) -> Result<Option<SessionSummary>> {
        self.close_sessions_of_dead_processes().await?;
        match store::script(&self.db, name).await? {
            Some(id) => self.get_session(id).await.map(Some),
            None => Ok(None),
        }
    }

    /// Holds a session's next calls, in whatever process they are made, or lets them go on.
    pub async fn pause_session(&self, id: i64, paused: bool) -> Result<()> {
        let session = self.get_session(id).await?;
        if paused && !session.can_go_on {
            return Err(Error::invalid(format!("Session {id} has ended, so there is nothing to pause.")));
        }
        store::pause(&self.db, id, paused).await?;
        self.reload_and_announce().await
    }

    /// Ends a session and stops its instances. An app's calls are refused until it connects anew. A chat and the
    /// person's runs go on with fresh instances.
    pub async fn end_session(&self, id: i64) -> Result<()> {
        self.get_session(id).await?;
        store::dismiss(&self.db, id).await?;
        self.reload_and_announce().await
    }

    pub async fn chat_project(&self, chat: i64) -> Result<Option<i64>> {
        store::chat_project(&self.db, chat).await
    }

    /// Moves a chat to a project, or out of one. A running turn applies that from its next call.
    pub async fn set_chat_project(&self, chat: i64, project: Option<i64>) -> Result<()> {
        let project = project.map(|id| self.projects.with_id(id)).transpose()?;
        project.as_ref().map(|project| project.check()).transpose()?;
        let opening = Opening { chat: Some(chat), ..Opening::new(SessionKind::Chat, chat.to_string()) };
        let row = store::open(&self.db, &opening).await?;
        store::set_project(&self.db, row.id, project.as_ref()).await?;
        self.reload_and_announce().await
    }

    async fn reload_and_announce(&self) -> Result<()> {
        self.reload().await?;
        self.calls.announce_change();
        Ok(())
    }

    async fn close_sessions_of_dead_processes(&self) -> Result<()> {
        self.calls.close_calls_of_dead_processes().await?;
        for process in store::processes(&self.db).await? {
            if self.calls.is_dead(&process) {
                store::close_all_of(&self.db, &process).await?;
            }
        }
        Ok(())
    }
}
