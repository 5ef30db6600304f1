//! Starts each imported server once, to find out whether the app can do without its own.

use std::path::PathBuf;

use wicket_base::{Error, ErrorCode, Result};

use super::AppSetup;
use super::review::Chosen;
use crate::import::types::Imported;

impl AppSetup {
    /// Says why a server must stay in the app, if it must. A new one is then removed from Wicket, so that the app does
    /// not get it twice. `denied` are the tools that the app denies by their bare names, each with the rule's file.
    pub(super) async fn obstacle_in_trial(
        &self,
        chosen: &Chosen,
        saved: &Imported,
        denied: &[(String, PathBuf)],
    ) -> Result<Option<String>> {
        let name = &saved.name;
        if let Some(error) = &saved.error {
            return Ok(Some(error.message.clone()));
        }
        let reason = match self.start(chosen, name).await {
            Ok(()) => {
                let catalog = self.servers.get(name)?.catalog().await?;
                let Some((tool, file)) = denied.iter().find(|(tool, _)| catalog.tools.contains_key(tool)) else {
                    return Ok(None);
                };
                format!("{} denies its tool {tool} by a name that Wicket would change.", file.display())
            }
            Err(error) if error.code == ErrorCode::SignInNeeded => {
                return Ok(Some(format!("It needs a sign-in. Sign in to {name} in Wicket, and connect again.")));
            }
            Err(error) => format!("It did not start in Wicket. {}", error.message),
        };
        if saved.added {
            self.setup.remove_server(name.clone()).await?;
        }
        Ok(Some(reason))
    }

    async fn start(&self, chosen: &Chosen, name: &str) -> Result<()> {
        let server = self.servers.get(name)?;
        let entry = server.entry()?;
        // Wicket may have had the server from an earlier import, which gives no consent.
        if !server.has_consent(&entry).await? {
            self.setup.trust(name, &entry.launch).await?;
        }
        // An empty folder stands in for the project, so that what a server makes as it starts lands in none of the
        // person's. One that works on a folder gets the folder that it had.
        let empty = tempfile::tempdir().map_err(|cause| Error::file("create", &std::env::temp_dir(), cause))?;
        let own = chosen.folder.as_deref().filter(|_| entry.launch.follows_project());
        let tried = self.servers.try_in(name, own.unwrap_or(empty.path())).await;
        // A server such as Git's does not start in an empty folder.
        let accepted = self.projects.all().first().map(|project| project.path.clone());
        let real = accepted.or(chosen.choice.here.clone().filter(|here| self.projects.locate(here).is_ok()));
        match real.filter(|_| tried.is_err() && own.is_none() && entry.launch.follows_project()) {
            Some(folder) => self.servers.try_in(name, &folder).await,
            None => tried,
        }
    }
}
