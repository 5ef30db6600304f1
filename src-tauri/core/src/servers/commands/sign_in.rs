//! The commands that sign in and out, and that retry servers which waited for the keychain.

use wicket_base::{Error, ErrorCode, Result};

use crate::auth;
use crate::commands::commands;
use crate::servers::types::ServerState;
use crate::servers::{Instance, Servers};

commands! {
    Servers:
    retry_keychain() -> ();
    sign_in(name: String) -> ();
    sign_out(name: String) -> bool;
}

impl Servers {
    /// Asks the keychain again, saves what was held in memory, and starts the servers that waited for it.
    pub async fn retry_keychain(&self) -> Result<()> {
        self.deps.secrets.retry().await?;
        for instance in self.all().iter().flat_map(|server| server.instances()) {
            let has_waited = match &instance.state() {
                ServerState::Failed { failure } => failure.error.code == ErrorCode::Keychain,
                state => *state == ServerState::SignIn,
            };
            if has_waited {
                instance.start();
            }
        }
        Ok(())
    }

    /// Opens the browser, and returns when the sign-in is over. A `signing_in` question shows the wait.
    pub async fn sign_in(&self, name: String) -> Result<()> {
        self.reload().await?;
        let server = self.get(&name)?;
        let account = server.account().await?;
        // The server's own refusal says where to sign in, and for what.
        if server.status().state != ServerState::SignIn
            && let Err(error) = server.connect_for(&server.window_session()).await
            && matches!(error.code, ErrorCode::ConsentMissing | ErrorCode::Cancelled)
        {
            return Err(error);
        }
        let entry = server.entry();
        let closing = self.deps.tasks.closing.clone();
        let signed_in = tokio::select! {
            signed_in = account.sign_in() => signed_in,
            () = server.until(|status| status.entry != entry) => Err(Error::new(ErrorCode::Cancelled, format!("{name} was stopped or changed."))),
            () = closing.cancelled() => Err(Error::new(ErrorCode::Cancelled, "Wicket is closing.")),
        };
        signed_in
            .map_err(|error| self.deps.secrets.masks.error(error))
            .inspect_err(|error| server.remark(&error.message))?;
        server.restart();
        server.start_for_window();
        Ok(())
    }

    /// Returns whether the issuer revoked the login. Wicket forgets it either way.
    pub async fn sign_out(&self, name: String) -> Result<bool> {
        let server = self.get(&name)?;
        let account = server.account().await.ok();
        let revoked = auth::forget_login(&self.deps.logins, &server.id, account.as_ref()).await?.revoke().await?;
        server.instances().iter().filter(|instance| instance.live().is_some()).for_each(Instance::restart);
        Ok(revoked)
    }
}
