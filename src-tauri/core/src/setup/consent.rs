//! Commands that start and stop servers, and the consent that comes first.

use std::sync::Arc;

use wicket_base::{Error, ErrorCode, Result};
use wicket_config::file::Document;
use wicket_config::settings::Launch;

use super::Setup;
use crate::commands::commands;
use crate::inbox::types::{Answer, QuestionKind};
use crate::servers;
use crate::servers::types::ServerState;
use crate::servers::{Server, Status};

commands! {
    Setup:
    start_server(name: String) -> ();
    stop_server(name: String) -> ();
    restart_server(name: String) -> ();
}

impl Setup {
    /// Consents to exactly these settings, which the caller has shown, and switches the server on.
    pub async fn trust(&self, name: &str, launch: &Launch) -> Result<()> {
        self.trust_with(name, launch, false).await
    }

    async fn trust_with(&self, name: &str, launch: &Launch, allow_read_only: bool) -> Result<()> {
        self.servers.reload().await?;
        if self.servers.get(name)?.entry()?.launch != *launch {
            return Err(Error::new(
                ErrorCode::ConsentMissing,
                format!("The settings of {name} changed while you were reading them."),
            )
            .hint("Review them again."));
        }
        self.consent_to(name, launch, allow_read_only).await?;
        self.set_disabled(name, false).await?;
        self.servers.try_out(name);
        Ok(())
    }

    async fn set_disabled(&self, name: &str, disabled: bool) -> Result<()> {
        if self.servers.get(name)?.entry()?.disabled != disabled {
            let change = |document: &Document| {
                document.set_disabled(name, disabled);
                Ok(())
            };
            self.edit(change).await?.save().await?;
        }
        self.reloader.reload().await
    }

    /// Starts a server without waiting for it. If it lacks consent, this puts that question in the inbox instead.
    pub async fn start_server(self: &Arc<Self>, name: String) -> Result<()> {
        self.servers.reload().await?;
        let server = self.servers.get(&name)?;
        let entry = server.entry()?;
        if !server.has_consent(&entry).await? {
            return self.ask_consent(server, entry.launch).await;
        }
        self.set_disabled(&name, false).await?;
        server.start_for_window();
        Ok(())
    }

    async fn ask_consent(self: &Arc<Self>, server: Arc<Server>, launch: Launch) -> Result<()> {
        let ask = QuestionKind::Consent {
            review: launch.review(),
            changed: servers::store::consent(&self.db, &server.name).await?.is_some(),
        };
        if self.inbox.has_question(|open| open.server == server.name && open.ask == ask) {
            return Ok(());
        }
        let question = self.inbox.post(&server.name, ask)?;
        let setup = self.clone();
        // Consent that is given elsewhere settles the question too.
        let was_unconsented = server.status().resting != ServerState::Asleep;
        let follow_up = async move {
            let is_moot = |status: &Status| {
                !status.entry.as_ref().is_ok_and(|entry| entry.launch == launch)
                    || (was_unconsented && status.resting == ServerState::Asleep)
                    || matches!(status.state, ServerState::Starting { .. } | ServerState::Ready)
            };
            let answer = tokio::select! {
                biased;
                answer = question.answer() => answer,
                () = server.until(is_moot) => Answer::Cancel,
            };
            if let Answer::Start { allow_read_only } = answer {
                match setup.trust_with(&server.name, &launch, allow_read_only).await {
                    Ok(()) => server.start_for_window(),
                    Err(error) => server.remark(&error.message),
                }
            }
        };
        self.tasks.spawn_until_closing(follow_up);
        Ok(())
    }

    /// Stops a server or its start, and switches it off so that it stays so.
    pub async fn stop_server(&self, name: String) -> Result<()> {
        self.servers.get(&name)?.stop();
        self.set_disabled(&name, true).await
    }

    pub async fn restart_server(self: &Arc<Self>, name: String) -> Result<()> {
        let server = self.servers.get(&name)?;
        if !server.has_consent(&server.entry()?).await? {
            server.stop();
        }
        server.restart();
        // The window's instance is not woken for a server that only other sessions are using.
        let is_awake = matches!(server.status().state, ServerState::Starting { .. } | ServerState::Ready);
        if is_awake { Ok(()) } else { self.start_server(name).await }
    }
}
