//! Commands that add, change and remove servers.

use std::collections::HashSet;
use std::fs::File;

use super::Host;
use crate::api::{
    Condition, Effect, Error, Launch, LaunchReview, Pasted, Program, Result, ServerDraft, ServerEntry, Skipped,
};
use crate::config::file::{self, Document};
use crate::config::{entry, paste};
use crate::home::blocking;
use crate::store::NewRule;

/// A change to `mcp.json` that is worked out but not yet written. No other Wicket can edit the file meanwhile.
pub(super) struct Edit {
    path: std::path::PathBuf,
    old: Vec<u8>,
    new: String,
    lock: File,
}

impl Edit {
    /// Returns the lock, for work that must follow before anyone else edits.
    pub async fn save(self) -> Result<File> {
        blocking(move || {
            if self.old != self.new.as_bytes() {
                file::write(&self.path, &self.old, &self.new)?;
            }
            Ok(self.lock)
        })
        .await
    }
}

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

impl Host {
    pub(super) async fn edit(&self, change: impl FnOnce(&Document) -> Result<()>) -> Result<Edit> {
        let lock = self.context.home.lock("mcp.json").await?;
        let path = self.context.home.config_file();
        let old = file::read(&path)?;
        let document = Document::parse(&path, &old)?;
        change(&document)?;
        Ok(Edit { new: document.text(), path, old, lock })
    }

    /// Reads servers from a snippet, a command line or a URL. It saves nothing.
    pub async fn read_pasted(&self, text: String) -> Result<Pasted> {
        let mut pasted = Pasted::default();
        let mut taken = self.taken_names();
        for (name, entry) in paste::read(&text)? {
            match entry::check_name(&name).and(entry) {
                Ok(entry) => pasted.servers.push(draft(&name, entry, &mut taken)),
                Err(error) => {
                    let reason = [Some(error.message), error.hint].into_iter().flatten().collect::<Vec<_>>().join(" ");
                    pasted.skipped.push(Skipped { name, reason });
                }
            }
        }
        Ok(pasted)
    }

    /// The to-do sample, which is the `wicket` program installed beside this one.
    pub async fn sample_server(&self) -> Result<ServerDraft> {
        let name = format!("wicket{}", std::env::consts::EXE_SUFFIX);
        let beside = std::env::current_exe().map(|own| own.with_file_name(&name)).ok().filter(|path| path.is_file());
        let command = beside.map_or(name, |path| path.to_string_lossy().into_owned());
        let launch = Launch::Stdio(Program { command, args: vec!["todo-server".into()], ..Program::default() });
        Ok(draft("todo", launch.into(), &mut self.taken_names()))
    }

    fn taken_names(&self) -> HashSet<String> {
        self.servers.all().iter().map(|server| server.name.clone()).collect()
    }

    /// Checks settings from a form, and says what they would start.
    pub async fn review_launch(&self, launch: Launch) -> Result<LaunchReview> {
        Ok(ServerEntry::from(launch).checked()?.launch.review())
    }

    /// Saves an entry, and is the consent to it: the caller has shown the person all of it.
    pub async fn add_server(&self, name: String, entry: ServerEntry, allow_read_only: bool) -> Result<()> {
        let entry = entry.checked()?;
        let edit = self.edit(|document| must_be_free(document, &name).map(|()| document.put(&name, &entry))).await?;
        self.context.store.forget_server(&name).await?;
        // First, so that no other process sees the entry without it.
        self.consent_to(&name, &entry.launch, allow_read_only).await?;
        edit.save().await?;
        self.refresh().await
    }

    /// Changes an entry, and is the consent to its new settings.
    pub async fn update_server(&self, name: String, new_name: String, entry: ServerEntry) -> Result<()> {
        let (entry, is_renamed, store) = (entry.checked()?, name != new_name, &self.context.store);
        let change = |document: &Document| {
            must_exist(document, &name)?;
            if is_renamed {
                must_be_free(document, &new_name)?;
                document.rename(&name, &new_name);
            }
            document.put(&new_name, &entry);
            Ok(())
        };
        let edit = self.edit(change).await?;
        if is_renamed {
            store.copy_server(&name, &new_name).await?;
        }
        let lock = edit.save().await?;
        self.consent_to(&new_name, &entry.launch, false).await?;
        if is_renamed {
            store.forget_name(&name).await?;
        }
        drop(lock);
        self.refresh().await
    }

    /// Also deletes the server's consent, catalog and allow rules. Its calls stay on record.
    pub async fn remove_server(&self, name: String) -> Result<()> {
        let lock =
            self.edit(|document| must_exist(document, &name).map(|()| document.remove(&name))).await?.save().await?;
        self.context.store.forget_server(&name).await?;
        drop(lock);
        self.refresh().await
    }

    pub(super) async fn consent_to(&self, server: &str, launch: &Launch, allow_read_only: bool) -> Result<()> {
        self.context.store.give_consent(server, &launch.hash()).await?;
        if allow_read_only {
            let rule = NewRule {
                effect: Effect::Allow,
                server,
                tool: None,
                origin: None,
                conditions: &[Condition::ReadOnly],
                definition_hash: None,
                target_hash: &launch.target_hash(),
            };
            self.context.store.put_rule(rule).await?;
        }
        Ok(())
    }
}

fn draft(wanted: &str, entry: ServerEntry, taken: &mut HashSet<String>) -> ServerDraft {
    let mut names = std::iter::once(wanted.to_owned()).chain((2..).map(|number| format!("{wanted}-{number}")));
    let name = names.find(|name| taken.insert(name.clone())).expect("the numbers do not end");
    ServerDraft { name, review: entry.launch.review(), entry }
}
