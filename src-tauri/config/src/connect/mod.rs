//! Works out the changes to an app's own files that put Wicket's gateway in the place of its servers, and undoes them.
//! Nothing here writes a file.

mod apps;
mod concealing;
mod edits;
mod json;
#[cfg(test)]
mod tests;
mod toml;

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use wicket_base::{Error, Result};

pub use self::apps::{App, GatewayCommand};
pub use self::concealing::{concealed, holds_credentials};
use self::edits::Edit;
pub use self::edits::{AppFile, FileChange};
use crate::import::{AppServer, app_servers, members, own_gateway, texts};

/// The name of the gateway's entry, unless the app already has the gateway under another.
const ENTRY_NAME: &str = "wicket";

/// An app's files as they are now.
pub struct AppSettings {
    app: App,
    /// The file that lists the app's servers.
    file: AppFile,
    /// The file in which Claude Code keeps its permissions.
    permissions: Option<AppFile>,
}

impl AppSettings {
    pub fn read(app: App) -> Result<Self> {
        let permissions = app.permissions_file().map(|path| AppFile::read(&path)).transpose()?;
        Self::of_files(app, AppFile::read(&app.servers_file()?)?, permissions)
    }

    /// Takes the file that lists the app's servers as it is given, and not from the disk.
    pub fn of_file(app: App, file: AppFile) -> Result<Self> {
        Self::of_files(app, file, None)
    }

    fn of_files(app: App, file: AppFile, permissions: Option<AppFile>) -> Result<Self> {
        let settings = Self { app, file, permissions };
        let path = settings.path().display();
        if !matches!(settings.entries(), Value::Object(_) | Value::Null) {
            return Err(Error::invalid(format!("\"{}\" in {path} is not an object.", app.servers_key()))
                .hint("It should map each server's name to its settings."));
        } else if settings.gateway().is_none() && !settings.entries()[ENTRY_NAME].is_null() {
            return Err(Error::invalid(format!(
                "{path} has a server named {ENTRY_NAME} that is not Wicket's gateway."
            ))
            .hint("Rename that server, and connect again."));
        }
        Ok(settings)
    }

    pub fn path(&self) -> &Path {
        &self.file.path
    }

    fn entries(&self) -> &Value {
        &self.file.value[self.app.servers_key()]
    }

    pub fn entry(&self, name: &str) -> &Value {
        &self.entries()[name]
    }

    /// The gateway's entry with its name, if the app has one.
    fn gateway(&self) -> Option<(&String, &Value)> {
        members(self.entries()).find(|(_, entry)| own_gateway::is_ours(entry))
    }

    pub fn has_gateway(&self) -> bool {
        self.gateway().is_some()
    }

    fn entry_name(&self) -> &str {
        self.gateway().map_or(ENTRY_NAME, |(name, _)| name)
    }

    /// The name by which Wicket will know the app. An entry that was written by hand keeps its own, for its rules' sake.
    pub fn name_in_wicket(&self) -> String {
        let Some((_, entry)) = self.gateway().filter(|(_, entry)| entry["command"].is_string()) else {
            return self.app.name().to_owned();
        };
        let words = texts(&entry["args"]);
        let separate = words.windows(2).find(|pair| pair[0] == "--app").map(|pair| pair[1].as_str());
        separate.or_else(|| words.iter().find_map(|word| word.strip_prefix("--app="))).unwrap_or("unnamed").to_owned()
    }

    /// Lists the app's servers, each as a draft or with the reason why it must stay in the app.
    pub fn servers(&self) -> Vec<AppServer> {
        app_servers::read(self.app.host(), self.path(), &self.file.value, self.entries())
    }

    /// Lists the tools that the app denies on any server, by a name that the gateway changes, each with the rule's file.
    pub fn denied_by_bare_name(&self) -> Vec<(String, PathBuf)> {
        app_servers::denied_by_bare_name(self.app.host(), self.path(), &self.file.value)
    }

    /// Says in a sentence or two who asks about a call once the app is connected.
    pub fn who_asks(&self) -> String {
        let title = self.app.title();
        if !self.app.can_stop_asking() {
            return format!(
                "{title} will still ask its own question before Wicket's, since its files cannot turn that off for \
                 Wicket alone. What you have switched off or denied in its window is not in its files, so deny that in \
                 Wicket."
            );
        }
        match app_servers::still_asks(self.app.host(), self.path(), &self.file.value, self.entry_name()) {
            Some(file) => format!(
                "{title} may still ask its own question before Wicket's, since a rule in {} covers Wicket's tools too.",
                file.display()
            ),
            None => format!("{title} stops asking about Wicket's tools, so that only Wicket asks."),
        }
    }

    /// Returns the files that change when the gateway takes the place of the servers named in `replaced`.
    pub fn connected(&self, gateway: &GatewayCommand, replaced: &[String]) -> Result<Vec<FileChange>> {
        let key = self.app.servers_key();
        let name = self.entry_name();
        // The app would otherwise lose the servers that move, and not start the gateway that has them.
        if texts(&self.file.value["mcp"]["excluded"]).iter().any(|excluded| excluded == name) {
            return Err(Error::invalid(format!("{} lists {name} under mcp.excluded.", self.path().display()))
                .hint("Take it off that list, and connect again."));
        }
        let entry = self.app.gateway_entry(gateway, self.gateway().map(|(_, entry)| entry));
        let mut edits = vec![Edit::put(&[key, name], entry)];
        edits.extend(replaced.iter().map(|server| Edit::remove(&[key, server])));
        // Gemini CLI starts only the servers on this list, if it has any.
        if self.app == App::GeminiCli && !texts(&self.file.value["mcp"]["allowed"]).is_empty() {
            edits.push(Edit::add(&["mcp", "allowed"], json!(name)));
        }
        // The gateway is written first, so that the app never allows a name that stands for something else.
        let mut changes = vec![self.file.changed(edits)?];
        if let Some(permissions) = &self.permissions {
            let rule = app_servers::claude_code_prefix(name);
            self.check_covers_gateway_alone(&rule, replaced)?;
            changes.push(permissions.changed(vec![Edit::add(&["permissions", "allow"], json!(rule))])?);
        }
        Ok(changes.into_iter().flatten().collect())
    }

    /// Claude Code's rule goes by name, so it would also free a project's server of that name from every question.
    fn check_covers_gateway_alone(&self, rule: &str, replaced: &[String]) -> Result<()> {
        let is_covered = |server: &AppServer| {
            let tools = format!("{}__", app_servers::claude_code_prefix(&server.name));
            tools.starts_with(&format!("{rule}__")) && !(server.draft.is_ok() && replaced.contains(&server.name))
        };
        let Some(AppServer { name, draft }) = self.servers().into_iter().find(is_covered) else { return Ok(()) };
        let message = format!(
            "Allowing {rule} in Claude Code would also let its own server {name} run unasked. {}",
            draft.err().unwrap_or_default()
        );
        Err(Error::invalid(message.trim_end()).hint("Rename that server, and connect again."))
    }

    /// Returns the files that change when a gateway entry that Wicket did not write is taken out.
    pub fn without_gateway(&self) -> Result<Vec<FileChange>> {
        let edits = self.gateway().map(|(name, _)| Edit::remove(&[self.app.servers_key(), name]));
        Ok(self.file.changed(edits.into_iter().collect())?.into_iter().collect())
    }
}

/// Whether the app has left its folder or its file on this computer.
pub fn is_installed(app: App) -> bool {
    let file = app.servers_file().ok();
    // Claude Code's main file lies in the home folder, so its own folder is that of its permissions.
    let folder = app.permissions_file().or(file.clone()).map(|file| file.with_file_name(""));
    file.into_iter().chain(folder).any(|path| path.exists())
}
