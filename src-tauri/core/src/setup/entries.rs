//! Commands that add, change and remove servers.

use std::collections::HashSet;
use std::path::Path;

use wicket_base::tasks::blocking;
use wicket_base::{Error, Result};
use wicket_config::credentials::{Extracted, Slot};
use wicket_config::file::Document;
use wicket_config::settings::{Launch, LaunchReview, ServerEntry};
use wicket_config::{bundle, entry};
use wicket_policy::rules::{Condition, RuleDraft, RuleEffect};
use wicket_sandbox::program::Program;

use super::secrets::cannot_keep;
use super::{ServerDraft, Setup};
use crate::commands::commands;
use crate::gate::store::NewRule;
use crate::servers::network::types::HostList;
use crate::servers::store::RecordChange;
use crate::{gate, servers};

fn must_be_free(document: &Document, name: &str) -> Result<()> {
    entry::check_name(name)?;
    if document.contains(name) {
        return Err(Error::invalid(format!("There is a server named {name} already."))
            .hint("Choose another name, or remove that one first."));
    }
    Ok(())
}

fn must_exist(document: &Document, name: &str) -> Result<()> {
    if document.contains(name) { Ok(()) } else { Err(crate::servers::unknown(name)) }
}

/// The entry to save, unless the settings in the file are no longer the ones that the person has `seen`. A start or
/// a stop in the meantime is no conflict, and it holds.
fn rebased(entry: &ServerEntry, seen: Option<&ServerEntry>, document: &Document, name: &str) -> Result<ServerEntry> {
    let Some(seen) = seen else { return Ok(entry.clone()) };
    match document.entries().swap_remove(name) {
        Some(Ok(current)) if current == (ServerEntry { disabled: current.disabled, ..seen.clone() }) => {
            let disabled = if entry.disabled == seen.disabled { current.disabled } else { entry.disabled };
            Ok(ServerEntry { disabled, ..entry.clone() })
        }
        _ => Err(Error::invalid(format!("The settings of {name} were changed elsewhere, so nothing was saved."))
            .hint("Review them as they are now, then save again.")),
    }
}

/// Checks that new roots exist. A root that the server already had may be on a disk that is not mounted.
fn must_find_folders(launch: &Launch, known: &[String]) -> Result<()> {
    let is_missing = |root: &&String| !root.contains("${") && !known.contains(root) && !Path::new(root).is_dir();
    match launch.roots().iter().find(is_missing).filter(|_| launch.shares_our_disk()) {
        Some(root) => Err(Error::invalid(format!("There is no folder {root}.")).hint("Create it, or choose another.")),
        None => Ok(()),
    }
}

commands! {
    Setup:
    sample_server() -> ServerDraft;
    review_launch(launch: Launch) -> LaunchReview;
    follow_project(launch: Launch) -> Launch;
    add_server(name: String, entry: ServerEntry, allow_read_only: bool, secrets: Option<Vec<Slot>>) -> ();
    update_server(name: String, new_name: String, entry: ServerEntry, secrets: Option<Vec<Slot>>, seen: Option<ServerEntry>) -> ();
    remove_server(name: String) -> ();
    server_hosts(name: String) -> HostList;
    allow_host(name: String, host: String) -> ();
    remove_host(name: String, host: String) -> Vec<String>;
}

impl Setup {
    /// Drafts the to-do sample server, which is the `wicket` program installed beside this one.
    pub async fn sample_server(&self) -> Result<ServerDraft> {
        let command = wicket_base::Home::command_to_save();
        let launch = Launch::Stdio(Program { command, args: vec!["todo-server".into()], ..Program::default() });
        let taken = self.taken_names();
        let name = wicket_base::text::free_name("todo", |name| !taken.contains(name));
        Ok(ServerDraft { name, review: launch.review(), entry: launch.into() })
    }

    pub(crate) fn taken_names(&self) -> HashSet<String> {
        self.servers.all().iter().map(|server| server.name.clone()).collect()
    }

    /// Checks settings from a form, and says what they would start.
    pub async fn review_launch(&self, launch: Launch) -> Result<LaunchReview> {
        Ok(ServerEntry::from(launch).checked()?.launch.review())
    }

    /// Returns the settings with `${project}` in place of the server's folder.
    pub async fn follow_project(&self, launch: Launch) -> Result<Launch> {
        Ok(launch.following_project(None))
    }

    /// Saves an entry, and is the consent to it: the caller has shown the person all of it. The values in
    /// `secrets` go to the keychain; with `None`, all that look like credentials do.
    pub async fn add_server(
        &self,
        name: String,
        entry: ServerEntry,
        allow_read_only: bool,
        secrets: Option<Vec<Slot>>,
    ) -> Result<()> {
        let mut entry = entry.checked()?;
        must_find_folders(&entry.launch, &[])?;
        self.servers.reload().await?;
        let extracted = self.take_secrets(&name, &mut entry.launch, secrets.as_deref()).await?;
        let edit = self.edit(|document| must_be_free(document, &name).map(|()| document.put(&name, &entry))).await?;
        self.register_server(&name, &entry.launch, &extracted).await?;
        // Consent is stored first, so that no other process sees the entry without it.
        self.consent_to(&name, &entry.launch, allow_read_only).await?;
        edit.save().await?;
        self.reloader.reload().await?;
        self.servers.try_out(&name);
        Ok(())
    }

    /// Gives a new server its id and its secrets, before its entry is written. The caller holds an [`Edit`].
    pub(crate) async fn register_server(&self, name: &str, launch: &Launch, secrets: &[Extracted]) -> Result<()> {
        if let Some(secret) = secrets.first() {
            self.secrets.check_writable().await.map_err(|error| cannot_keep(secret, error))?;
        }
        self.take_name(name, RecordChange::Expect { name, launch }).await?;
        self.keep_secrets(name, secrets).await
    }

    /// Makes a change that needs the name, and removes any server that had it until its entry was deleted by hand.
    async fn take_name(&self, name: &str, change: RecordChange<'_>) -> Result<()> {
        let records = servers::store::server_records(&self.db).await?;
        let namesake = records.iter().find(|record| record.name == name);
        let mut changes = Vec::from_iter(namesake.map(|record| RecordChange::Remove { id: &record.id }));
        changes.push(change);
        self.servers.change_records(&changes).await
    }

    /// Changes an entry, and is the consent to its new settings. `seen` is the entry that the change was made to, and
    /// the change is refused if the file now has other settings. Without it, the entry is replaced whatever it holds.
    pub async fn update_server(
        &self,
        name: String,
        new_name: String,
        entry: ServerEntry,
        secrets: Option<Vec<Slot>>,
        seen: Option<ServerEntry>,
    ) -> Result<()> {
        let mut entry = entry.checked()?;
        let is_renamed = name != new_name;
        let db = &self.db;
        self.servers.reload().await?;
        let old = self.servers.get(&name).and_then(|server| server.entry());
        must_find_folders(&entry.launch, old.as_ref().map(|old| old.launch.roots()).unwrap_or_default())?;
        let extracted = self.take_secrets(&name, &mut entry.launch, secrets.as_deref()).await?;
        let change = |document: &Document| {
            must_exist(document, &name)?;
            let entry = rebased(&entry, seen.as_ref(), document, &name)?;
            if is_renamed {
                must_be_free(document, &new_name)?;
                document.rename(&name, &new_name);
            }
            document.put(&new_name, &entry);
            Ok(())
        };
        let mut edit = self.edit(change).await?;
        let id = self.servers.get(&name)?.id.clone();
        db.check_writable().await?;
        self.keep_secrets(&name, &extracted).await?;
        // The old text may hold the very credentials that have just been moved out.
        edit.keep_backup = extracted.is_empty();
        // Until the consent follows, the new entry would read as an outside edit and stop the server.
        let paused = self.servers.pause().await?;
        if is_renamed {
            // The database is changed first. After a crash here, the unchanged file reads as a rename back to the old
            // name.
            self.take_name(&new_name, RecordChange::Rename { id: &id, name: &new_name }).await?;
        }
        let saved = edit.save().await;
        if saved.is_err() && is_renamed {
            servers::store::change_servers(db, &[RecordChange::Rename { id: &id, name: &name }]).await?;
        }
        let lock = saved?;
        servers::store::change_servers(db, &[RecordChange::Seen { name: &new_name, launch: &entry.launch }]).await?;
        self.consent_to(&new_name, &entry.launch, false).await?;
        drop((paused, lock));
        self.reloader.reload().await?;
        self.servers.try_out(&new_name);
        Ok(())
    }

    /// Deletes all that belongs to the server. Its calls stay on record, and its deny rules, ask rules and hooks stay
    /// in force for its name.
    pub async fn remove_server(&self, name: String) -> Result<()> {
        let is_signed_in = self.secrets.state().await?.signed_in.contains(&name);
        let account = match self.servers.get(&name) {
            Ok(server) if is_signed_in => server.account().await.ok(),
            _ => None,
        };
        let mut edit = self.edit(|document| must_exist(document, &name).map(|()| document.remove(&name))).await?;
        let server = self.servers.get(&name)?;
        let named = server.entry().map(|entry| entry.launch.review().secrets).unwrap_or_default();
        self.db.check_writable().await?;
        let bundles = bundle::left_by(&edit.old, &edit.new, &self.home);
        // The old text holds the entry, with any credential that was written there by hand.
        edit.keep_backup = false;
        let lock = edit.save().await?;
        self.release_secrets(&name, &named).await?;
        let login = crate::auth::forget_login(&self.logins, &server.id, account.as_ref()).await?;
        self.servers.change_records(&[RecordChange::Remove { id: &server.id }]).await?;
        drop(lock);
        self.reloader.reload().await?;
        login.revoke().await?;
        // Bundles are deleted last, once the server has stopped.
        blocking(move || bundle::remove(&bundles)).await
    }

    pub(crate) async fn consent_to(&self, server: &str, launch: &Launch, allow_read_only: bool) -> Result<()> {
        if let Some(hosts) = launch.hosts() {
            servers::network::store::agree_to_list(&self.db, server, &hosts).await?;
        }
        servers::store::give_consent(&self.db, server, &launch.hash()).await?;
        if allow_read_only {
            let draft = &RuleDraft {
                conditions: vec![Condition::ReadOnly],
                ..RuleDraft::plain(RuleEffect::Allow, server, None)
            };
            let rule = NewRule {
                draft,
                chat: None,
                view: None,
                definition_hash: None,
                targets: vec![launch.target_hash()],
                replaces: None,
            };
            gate::store::put_rule(&self.db, rule).await?;
        }
        Ok(())
    }
}
