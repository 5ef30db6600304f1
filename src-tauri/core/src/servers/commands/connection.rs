//! The commands that connect to a server, and that stop its instances and read their logs.

use std::path::Path;
use std::sync::Arc;

use wicket_base::paths::canonical;
use wicket_base::text::excerpt;
use wicket_base::{Error, Result};
use wicket_mcp::log::{LogLevel, LogLine};

use crate::commands::commands;
use crate::projects::Project;
use crate::servers::sharing::Owner;
use crate::servers::types::{ServerState, SourceWatchView};
use crate::servers::{Connection, Instance, Servers};
use crate::sessions::Session;

commands! {
    Servers:
    set_log_level(server: String, level: LogLevel) -> ();
    server_log(server: String, instance: Option<u32>, after: u64) -> Vec<LogLine>;
    source_watch(server: String) -> SourceWatchView;
    list_once(server: String) -> ();
    choose_project(server: String, project: i64) -> ();
    stop_instance(server: String, instance: u32) -> ();
    restart_instance(server: String, instance: u32) -> ();
}

impl Servers {
    /// Says what is watched, and how the last edit changed the tools. It fails if the files cannot be watched.
    pub async fn source_watch(&self, server: String) -> Result<SourceWatchView> {
        self.get(&server)?.source_watch_view().await
    }

    /// Starts the window's or the command's instance of a server if need be, and waits until its tools are live.
    pub async fn connect(&self, name: &str) -> Result<()> {
        self.connect_in(name, &self.acting(name)).await
    }

    /// Starts a session's instance of a server if need be, and waits until its tools are live.
    pub async fn connect_in(&self, name: &str, session: &Arc<Session>) -> Result<()> {
        self.live(name, session).await.map(drop)
    }

    /// Returns the connection of a session's instance, which is started if need be.
    pub(crate) async fn live(&self, name: &str, session: &Arc<Session>) -> Result<Arc<Connection>> {
        self.reload().await?;
        self.get(name)?.connect_for(session).await
    }

    /// Starts a server once as if `folder` were the project, stores its lists, and ends it.
    pub async fn try_in(&self, name: &str, folder: &Path) -> Result<()> {
        self.reload().await?;
        let server = self.get(name)?;
        let path = canonical(folder).map_err(|cause| Error::file("read", folder, cause))?;
        let project = Project { id: 0, name: crate::projects::folders::name_of(&path), path, servers: None };
        let instance = server.add_instance(Owner::Trial(project));
        let _ends_on_drop = instance.ended.clone().drop_guard();
        let with_last_words = |error: Error| match instance.state() {
            // The instance's log goes with it, and a program's last line usually has the cause.
            ServerState::Failed { failure } | ServerState::Restarting { failure, .. } => match failure.stderr.last() {
                Some(line) => {
                    Error { message: format!("{} Its last line was: {}", error.message, excerpt(line, 300)), ..error }
                }
                None => error,
            },
            _ => error,
        };
        let live = self.masked(instance.connect().await.map_err(with_last_words))?;
        // Apps ask for resources and prompts as they start. A server that cannot list them still has its tools.
        let _ = live.resource_catalog(false).await;
        Ok(())
    }

    /// Chooses the project in which the window runs a server that follows the project, until Wicket quits.
    pub async fn choose_project(&self, server: String, project: i64) -> Result<()> {
        self.get(&server)?.choose_project(self.deps.projects.with_id(project)?)
    }

    /// Starts the window's instance if the server has never been listed, and returns when that start is over.
    pub async fn list_once(&self, server: String) -> Result<()> {
        self.get(&server)?.list_once(&self.acting(&server), true).await;
        Ok(())
    }

    /// Puts one instance to sleep. Its session's next use starts it again.
    pub async fn stop_instance(&self, server: String, instance: u32) -> Result<()> {
        self.instance(&server, Some(instance))?.stop();
        Ok(())
    }

    pub async fn restart_instance(&self, server: String, instance: u32) -> Result<()> {
        self.instance(&server, Some(instance))?.restart();
        Ok(())
    }

    /// Finds an instance by its id. With none, it returns the one whose state is the server's.
    pub(super) fn instance(&self, server: &str, id: Option<u32>) -> Result<Arc<Instance>> {
        let server = self.get(server)?;
        let id = id.unwrap_or_else(|| server.leading_id(&server.status()));
        let found = server.instances.lock().iter().find(|instance| instance.id == id).cloned();
        found.ok_or_else(|| Error::invalid(format!("That instance of {} is no longer kept.", server.name)))
    }

    /// Masks the error, since a server's error may quote a secret.
    pub(crate) fn masked<T>(&self, outcome: Result<T>) -> Result<T> {
        outcome.map_err(|error| self.deps.secrets.masks.error(error))
    }

    /// Sets the least severe level of log message that the server should send. The setting lasts until Wicket quits.
    pub async fn set_log_level(&self, server: String, level: LogLevel) -> Result<()> {
        self.masked(self.get(&server)?.set_log_level(level).await)
    }

    /// The kept lines of an instance's log that come after line number `after`.
    pub async fn server_log(&self, server: String, instance: Option<u32>, after: u64) -> Result<Vec<LogLine>> {
        Ok(self.instance(&server, instance)?.log.lines_after(after))
    }
}
