//! Fills in a server's `${...}` references, and masks the credentials among them.

use wicket_base::credential_names::names_credential;
use wicket_base::{Error, ErrorCode, Result};
use wicket_config::credentials;
use wicket_config::settings::{Launch, Remote, ServerEntry};
use wicket_config::variables::{Part, parts};

use super::Server;
use super::sharing::no_project;
use crate::auth::{Account, login_name};
use crate::projects::Project;
use crate::secrets;

impl Server {
    /// The launch settings with their references replaced by values.
    pub(super) async fn fill_in(&self, launch: &Launch, project: Option<&Project>) -> Result<Launch> {
        let mut launch = launch.clone();
        for value in launch.values_mut() {
            *value = self.filled(value, project).await?;
        }
        // Credentials from variables, or written into mcp.json by hand, are masked like those from the keychain.
        for credential in credentials::extract(&self.name, &mut launch.clone(), None, |_| true) {
            self.deps.secrets.conceal(&credential.name, &credential.value);
        }
        Ok(launch)
    }

    pub(super) async fn filled(&self, text: &str, project: Option<&Project>) -> Result<String> {
        let mut filled = String::new();
        for part in parts(text) {
            filled += &self.value_of(part, project).await?;
        }
        Ok(filled)
    }

    async fn value_of(&self, part: Part<'_>, project: Option<&Project>) -> Result<String> {
        let (name, default) = match part {
            Part::Text(text) => return Ok(text.to_owned()),
            Part::Secret(name) => return self.deps.secrets.for_server(name, &self.name).await,
            Part::Project => {
                let path = &project.ok_or_else(|| no_project(&self.name))?.path;
                let unusable = || Error::invalid(format!("The path of the project {} is not UTF-8.", path.display()));
                return path.to_str().map(str::to_owned).ok_or_else(unusable);
            }
            Part::Variable { name, default } => (name, default),
        };
        match (
            self.deps.environment.variable(name).await.filter(|value| !value.is_empty() || default.is_none()),
            default,
        ) {
            (Some(value), _) => {
                if names_credential(name) {
                    self.deps.secrets.conceal(name, &value);
                }
                Ok(value)
            }
            (None, Some(default)) => Ok(default.to_owned()),
            (None, None) => Err(Error::new(ErrorCode::Config, format!("The variable {name} is not set.")).hint(
                format!("Set it in your shell's profile and start Wicket again, or write ${{{name}:-default}}."),
            )),
        }
    }

    /// Returns two stamps. The first changes when one of the entry's secrets does, and the second when the login does.
    pub(super) async fn stamps(&self, entry: &ServerEntry) -> Result<(i64, i64)> {
        let db = &self.deps.db;
        Ok((
            secrets::store::secrets_stamp(db, &entry.launch.review().secrets).await?,
            secrets::store::secrets_stamp(db, &[login_name(&self.id)]).await?,
        ))
    }

    pub(super) fn account_for(&self, filled: &Remote) -> Result<Account> {
        Account::new(self.deps.logins.clone(), &self.name, &self.id, filled, self.auth.clone())
    }

    /// Returns the server's OAuth account. This needs consent, because it reads the entry's secrets.
    pub async fn account(&self) -> Result<Account> {
        // A login is the same in every project, so it does not depend on the roots.
        let launch = self.consented_entry().await?.launch.with_roots(Vec::new());
        match &self.fill_in(&launch, None).await? {
            Launch::Http(remote) => self.account_for(remote),
            Launch::Stdio(_) => Err(Error::invalid(format!("{} is a local program, which has no sign-in.", self.name))
                .hint("Give it its key as a secret in its environment.")),
        }
    }
}
