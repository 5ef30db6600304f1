//! Tells which servers each connected app may use, for the gateway's lists and the gate's decisions alike.

use std::collections::HashMap;
use std::sync::Arc;

use tokio::sync::watch;
use wicket_base::Result;
use wicket_policy::decision::{PolicyAction, PolicyDecision};

use super::types::ConnectedApp;
use super::{AppConnection, Caller, Gate, store};

/// The apps as they were last read from the store.
#[derive(Default, PartialEq)]
pub(crate) struct Apps {
    pub accepted: HashMap<String, Arc<ConnectedApp>>,
    /// Every app that is accepted or has been removed, with the hash of its token.
    known: HashMap<String, Option<String>>,
}

#[derive(Default)]
pub(super) struct Access {
    apps: watch::Sender<Arc<Apps>>,
    /// This lock keeps an older read of the store from replacing a newer one.
    reading: tokio::sync::Mutex<()>,
}

impl Apps {
    /// The app's settings, or a sentence that says why it may use nothing.
    pub fn admit(&self, connection: &AppConnection) -> Result<Arc<ConnectedApp>, &'static str> {
        match (self.accepted.get(&connection.app), self.known.get(&connection.app)) {
            (Some(_), token) if connection.token_hash.is_some() && token != Some(&connection.token_hash) => {
                Err("The app's token has been replaced or revoked.")
            }
            (Some(app), _) => Ok(app.clone()),
            (None, Some(_)) => Err("The app has been removed."),
            (None, None) if connection.is_attended => Err("The app has not been accepted."),
            // With nobody to ask, the rules alone decide for a new app.
            (None, None) => Ok(Arc::default()),
        }
    }

    /// Why the app may not use this server, as a sentence.
    pub fn obstacle(&self, connection: &AppConnection, server: &str) -> Option<&'static str> {
        let is_chosen =
            |app: &ConnectedApp| app.servers.as_ref().is_none_or(|names| names.iter().any(|name| name == server));
        match self.admit(connection) {
            Ok(app) => (!is_chosen(&app)).then_some("The server is not among those chosen for the app."),
            Err(why) => Some(why),
        }
    }

    fn refusal(&self, caller: &Caller, server: &str) -> Option<PolicyDecision> {
        let of_app = caller.connection().and_then(|connection| self.obstacle(connection, server));
        of_app.or_else(|| caller.session().obstacle(server)).map(|why| PolicyDecision::new(PolicyAction::Refuse, why))
    }
}

impl Gate {
    pub(crate) fn apps(&self) -> Arc<Apps> {
        self.access.apps.borrow().clone()
    }

    /// Reads the apps again. Waiting calls and retries that have lost their access end.
    pub(crate) async fn reload_apps(&self) -> Result<()> {
        let _alone = self.access.reading.lock().await;
        let accepted = store::apps(&self.deps.db).await?;
        // This is read second, so that an app that is accepted in between is not taken for a new one.
        let known = store::known_apps(&self.deps.db).await?;
        let apps = Apps {
            accepted: accepted.into_iter().map(|app| (app.name.clone(), Arc::new(app))).collect(),
            known: known.into_iter().collect(),
        };
        if apps != *self.apps() {
            self.access.apps.send_replace(Arc::new(apps));
            self.forget_retries_without_access();
        }
        Ok(())
    }

    /// Returns a refusal if the caller's app or session may not use this server.
    pub(super) fn access_refusal(&self, caller: &Caller, server: &str) -> Option<PolicyDecision> {
        self.apps().refusal(caller, server)
    }

    /// Resolves once the caller's app or session may not use this server.
    pub(super) async fn access_lost(&self, caller: &Caller, server: &str) -> PolicyDecision {
        let mut changes = self.access.apps.subscribe();
        loop {
            if let Some(refusal) = self.access_refusal(caller, server) {
                return refusal;
            }
            // The sender is a part of the gate, so it outlives this wait.
            tokio::select! {
                _ = changes.changed() => {}
                why = caller.session().obstructed(server) => return PolicyDecision::new(PolicyAction::Refuse, why),
            }
        }
    }
}
