//! The commands that read a source for review, search the registry, and export servers.

use std::io::Read;
use std::path::{Path, PathBuf};

use wicket_base::limits::MAX_BYTES;
use wicket_base::tasks::blocking;
use wicket_base::{Error, Home, Result};
use wicket_config::import::{Draft, Reading};
use wicket_config::registry::Registry;
use wicket_config::registry::listing::RegistryPage;
use wicket_config::settings::ServerEntry;
use wicket_config::{bundle, export};

use super::Imports;
use super::types::{ImportChoice, ImportReview, ImportSource};
use crate::commands::commands;

commands! {
    Imports:
    read_import(source: ImportSource) -> ImportReview;
    revise_import(id: u64, choices: Vec<ImportChoice>) -> ImportReview;
    search_registry(query: String, cursor: Option<String>) -> RegistryPage;
    export_servers(names: Vec<String>) -> String;
}

impl Imports {
    /// Reads a source for review. It saves nothing and starts nothing.
    pub async fn read_import(&self, source: ImportSource) -> Result<ImportReview> {
        let home = self.home.clone();
        let reading = match source {
            ImportSource::Text { text } => blocking(move || Reading::of_text(&text)).await?,
            ImportSource::File { path, sha256 } => blocking(move || read_path(&path, sha256.as_deref(), &home)).await?,
            ImportSource::Found => blocking(|| Ok(Reading::of_this_computer())).await?,
            ImportSource::Registry { name, version, way } => {
                Reading::of_draft(self.registry().await?.draft(&name, version.as_deref(), way, &home).await?)?
            }
        };
        self.open_review(reading).await
    }

    /// Reads a stream for review, as [`read_import`](Self::read_import) reads a file. A bundle goes straight to disk.
    pub async fn read_piped(
        &self,
        mut input: impl Read + Send + 'static,
        sha256: Option<String>,
    ) -> Result<ImportReview> {
        let home = self.home.clone();
        let read = move || {
            let unread = |cause| Error::invalid(format!("Could not read the input: {cause}."));
            let mut bytes = Vec::new();
            input.by_ref().take(4).read_to_end(&mut bytes).map_err(unread)?;
            if bundle::is_archive(&bytes) || sha256.is_some() {
                return Reading::of_draft(bundle::read(bytes.as_slice().chain(input), sha256.as_deref(), &home)?);
            }
            // With the bytes that are read already, a longer text passes the limit and is refused.
            input.take(MAX_BYTES as u64).read_to_end(&mut bytes).map_err(unread)?;
            Reading::of_bytes(&bytes)
        };
        self.open_review(blocking(read).await?).await
    }

    pub(crate) async fn open_review(&self, mut reading: Reading) -> Result<ImportReview> {
        self.servers.reload().await?;
        reading.apply_lone_policy(&self.saved_entries())?;
        for draft in &mut reading.drafts {
            for variable in draft.variables() {
                if self.environment.variable(&variable).await.is_none() {
                    draft.ask_for(&variable);
                }
            }
        }
        self.revise_import(self.readings.keep(reading), Vec::new()).await
    }

    /// Returns a review again, with the answers so far filled in.
    pub async fn revise_import(&self, id: u64, choices: Vec<ImportChoice>) -> Result<ImportReview> {
        let reading = self.readings.get(id)?;
        let mut servers = Vec::new();
        for (plan, draft) in self.plan(&reading, &choices).await?.into_iter().zip(&reading.drafts) {
            let missing = self.missing_for(&plan.candidate.entry.launch, draft.bundle.is_some()).await;
            servers.push(super::types::Candidate { missing, ..plan.candidate });
        }
        Ok(ImportReview { id, servers, skipped: reading.skipped.clone() })
    }

    pub(super) fn saved_entries(&self) -> Vec<(String, ServerEntry)> {
        self.servers.all().iter().filter_map(|server| Some((server.name.clone(), server.entry().ok()?))).collect()
    }

    async fn registry(&self) -> Result<Registry> {
        Registry::at(self.settings.get().await?.registry_url.as_deref())
    }

    /// Returns one page of the registry's servers, each at its latest version. An empty query lists them all.
    pub async fn search_registry(&self, query: String, cursor: Option<String>) -> Result<RegistryPage> {
        self.registry().await?.search(&query, cursor.as_deref()).await
    }

    /// Writes an `mcpServers` snippet with variables in place of credentials. With no names, it has every readable
    /// server.
    pub async fn export_servers(&self, names: Vec<String>) -> Result<String> {
        self.servers.reload().await?;
        let entry = |name: String| Ok((name.clone(), self.servers.get(&name)?.entry()?));
        let entries = if names.is_empty() {
            self.saved_entries()
        } else {
            names.into_iter().map(entry).collect::<Result<_>>()?
        };
        Ok(export::snippet(entries.into_iter().map(|(name, entry)| (name, entry.launch)).collect()))
    }
}

fn read_path(given: &str, sha256: Option<&str>, home: &Home) -> Result<Reading> {
    let path: PathBuf =
        std::path::absolute(given).map_err(|cause| Error::invalid(format!("{given:?} is no path: {cause}.")))?;
    if !path.is_file() || !(sha256.is_some() || is_bundle(&path)) {
        return Reading::of_path(&path);
    }
    let file = std::fs::File::open(&path).map_err(|cause| Error::file("read", &path, cause))?;
    if file.metadata().is_ok_and(|facts| facts.len() > bundle::MAX_PACKED) {
        return Err(bundle::too_large());
    }
    let draft = bundle::read(file, sha256, home)?;
    let from = wicket_config::import::types::Provenance { app: None, path: Some(path.display().to_string()) };
    Reading::of_draft(Draft { from, ..draft })
}

fn is_bundle(path: &Path) -> bool {
    let mut start = [0; 4];
    std::fs::File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok() && bundle::is_archive(&start)
}
