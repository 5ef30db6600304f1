//! The commands that find a server's file of checks, and add a recorded call to it.

use std::path::{Path, PathBuf};

use serde_json::Value;
use wicket_base::paths::expand_home;
use wicket_base::tasks::blocking;
use wicket_base::text::excerpt;
use wicket_base::{Error, Result, json};
use wicket_config::argument_credentials::{holds_credential_or_mask, without_credentials};
use wicket_config::checks::{self, Check, CheckFile, Expectation, variables};
use wicket_config::source_files::own_folder;

use super::judge::Actual;
use super::store;
use super::types::{CheckDraft, CheckResult};
use crate::activity::summary::summarize_arguments;
use crate::activity::types::{CallDetail, CallKind};
use crate::checks::Checks;
use crate::commands::commands;

commands! {
    Checks:
    check_file_of(server: String) -> Option<String>;
    choose_check_file(server: String, path: String) -> ();
    read_checks(path: String) -> CheckFile;
    draft_check(call: i64) -> CheckDraft;
    save_check(server: String, path: String, check: Check) -> ();
    run_check(server: String, check: Check) -> CheckResult;
}

impl Checks {
    /// The file that the person chose for this server, or else one that lies with the server's own files and names it.
    pub async fn check_file_of(&self, server: String) -> Result<Option<String>> {
        if let Some(path) = store::check_file(&self.db, &server).await? {
            return Ok(Some(path));
        }
        let is_ours = |path: &PathBuf| path.exists() && checks::read(path).ok().is_none_or(|it| it.server == server);
        Ok(self.usual_file(&server).filter(is_ours).map(|path| path.display().to_string()))
    }

    fn usual_file(&self, server: &str) -> Option<PathBuf> {
        Some(own_folder(&self.servers.get(server).ok()?.entry().ok()?.launch)?.join(checks::FILE_NAME))
    }

    pub async fn choose_check_file(&self, server: String, path: String) -> Result<()> {
        self.read_checks(path.clone()).await?;
        store::set_check_file(&self.db, &server, &path).await
    }

    pub async fn read_checks(&self, path: String) -> Result<CheckFile> {
        blocking(move || checks::read(Path::new(&path))).await
    }

    /// Drafts a check from a call that has a result. Variables take the place of any secrets in its arguments.
    pub async fn draft_check(&self, call: i64) -> Result<CheckDraft> {
        let CallDetail { call, arguments, result } = self.calls.call(call).await?;
        let actual =
            result.as_deref().filter(|_| call.kind == CallKind::Call).and_then(Actual::read).ok_or_else(|| {
                Error::invalid("This call has no result that a check could expect.").hint("Run the tool again first.")
            })?;
        let arguments = self.without_secrets(&call.server, &call.tool, &arguments).await?;
        let name = format!("{} {}", call.tool, excerpt(&summarize_arguments(&arguments), 60)).trim_end().to_owned();
        let expect = Expectation {
            is_error: actual.is_error,
            text: Some(actual.text),
            data: actual.data.map(|data| json::pretty(&json::text(&data))),
            ..Expectation::default()
        };
        let usual = || self.usual_file(&call.server).map(|path| path.display().to_string());
        Ok(CheckDraft {
            path: store::check_file(&self.db, &call.server).await?.or_else(usual),
            variables: variables::names_in(&arguments).into_iter().map(str::to_owned).collect(),
            check: Check { name, tool: call.tool, arguments, expect, line: 0 },
        })
    }

    /// Adds a check to the file, which is created if need be and becomes the server's file of checks.
    pub async fn save_check(&self, server: String, path: String, check: Check) -> Result<()> {
        let file = expand_home(path.trim());
        if !file.is_absolute() {
            return Err(Error::invalid("The file of checks needs a full path.")
                .hint(format!("Give one such as ~/code/server/{}.", checks::FILE_NAME)));
        }
        let check = Check { arguments: self.without_secrets(&server, &check.tool, &check.arguments).await?, ..check };
        self.refuse_secrets(&check)?;
        let path = file.display().to_string();
        let is_chosen = store::check_file(&self.db, &server).await?.as_ref() == Some(&path);
        let _writing = self.db.home.lock("checks").await?;
        let name = server.clone();
        blocking(move || add_to_file(&file, &name, is_chosen, &check)).await?;
        store::set_check_file(&self.db, &server, &path).await
    }

    async fn without_secrets(&self, server: &str, tool: &str, arguments: &str) -> Result<String> {
        let catalog = self.servers.get(server)?.catalog().await?;
        let schema = catalog.tools.get(tool).map(|tool| tool.input_schema()).unwrap_or_default();
        let masked = self.secrets.masks.json(arguments);
        Ok(without_credentials(&masked, &schema, holds_credential_or_mask, variables::reference_for))
    }

    fn refuse_secrets(&self, Check { name, expect, .. }: &Check) -> Result<()> {
        let texts = [name].into_iter().chain(&expect.text).chain(&expect.contains).chain(&expect.matches);
        let is_secret = |text: &String| {
            holds_credential_or_mask(&self.secrets.masks.data(text))
                || without_credentials(text, &Value::Null, holds_credential_or_mask, |_| String::new()) != *text
        };
        if texts.chain(&expect.data).any(is_secret) {
            return Err(Error::invalid(
                "The check holds what looks like a secret, and its file is meant to be committed.",
            )
            .hint("Take that part out of its name or of what it expects."));
        }
        Ok(())
    }
}

/// A file that the person chose earlier stays the server's after a rename, whatever name it holds.
fn add_to_file(path: &Path, server: &str, is_chosen: bool, check: &Check) -> Result<()> {
    let bytes = wicket_config::file::read(path)?;
    if let Some(other) = checks::parse(path, &bytes).ok().filter(|file| !is_chosen && file.server != server) {
        return Err(Error::invalid(format!("{} holds the checks of {}.", path.display(), other.server))
            .hint("Give this server a file of its own, or open that file on its Checks tab."));
    }
    let text = checks::append(path, &bytes, server, check)?;
    wicket_base::files::Replacement::write(path, text.as_bytes())?.commit_keeping_permissions()
}
