//! Gathers the facts by which a call is judged to be routine: its project, its destinations, and what its session knows.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use wicket_base::Result;
use wicket_base::paths::canonical;
use wicket_base::places::System;
use wicket_policy::destinations::{self, Destination, SeenQueries, Typed};
use wicket_policy::paths::named_paths;
use wicket_policy::routine::{Disk, Work};

use super::policy_inputs::PolicyInputs;
use super::{ResolvedCall, paths, store};
use crate::activity::file_changes::Undoability;
use crate::activity::session_results::RecordedResult;
use crate::inbox::approval::Sighting;

/// A folder with more entries than this is not searched for protected files, so moving it asks.
const MAX_ENTRIES: usize = 20_000;
/// The index of typed words is kept for this many chats, and built again for any other.
const MAX_INDEXED_CHATS: usize = 16;
const MAX_REPLAYED_SESSIONS: usize = 10_000;
/// A dialog says where a destination first appeared for at most this many of them.
const MAX_SIGHTINGS: usize = 5;

/// A chat's typed words, and their index.
type IndexedWords = (Vec<String>, Arc<Typed>);

/// Indexes of what sessions have been told. Each can be built again from the store.
#[derive(Default)]
pub(super) struct Knowledge {
    queries: Mutex<SeenQueries>,
    /// The sessions whose results from before this process started are in `queries`.
    replayed: Mutex<HashSet<i64>>,
    typed: Mutex<HashMap<i64, IndexedWords>>,
}

impl Knowledge {
    pub fn note_result(&self, session: i64, result: &str) {
        if result.contains('?') {
            self.queries.lock().note(session, result);
        }
    }

    fn index(&self, chat: i64, words: Vec<String>) -> Arc<Typed> {
        let mut chats = self.typed.lock();
        if let Some((_, typed)) = chats.get(&chat).filter(|(indexed, _)| *indexed == words) {
            return typed.clone();
        }
        if chats.len() >= MAX_INDEXED_CHATS {
            chats.clear();
        }
        let typed = Arc::new(Typed::of(&words));
        chats.insert(chat, (words, typed.clone()));
        typed
    }

    /// Returns true the first time that it is asked about a session.
    fn begin_replay(&self, session: i64) -> bool {
        let mut replayed = self.replayed.lock();
        if replayed.len() >= MAX_REPLAYED_SESSIONS {
            replayed.clear();
        }
        replayed.insert(session)
    }
}

/// What [`Work`] borrows.
#[derive(Default)]
pub(super) struct Circumstances {
    project: Option<PathBuf>,
    home: PathBuf,
    folders: Vec<PathBuf>,
    pub destinations: Vec<Destination>,
    pub data_sources: Vec<String>,
}

impl ResolvedCall {
    /// Gathers what only routine work needs if `is_thorough`, so that a call under older rules pays nothing for it.
    pub async fn circumstances(&self, inputs: &PolicyInputs, is_thorough: bool) -> Result<Circumstances> {
        let project = self.caller.session().project().map(|project| project.path);
        let data_sources = self.data_sources().await?;
        let mut found = Circumstances { project, data_sources, ..Circumstances::default() };
        if !is_thorough {
            return Ok(found);
        }
        found.destinations = destinations::find(&self.arguments.value, self.tool.profile(&inputs.label));
        if !found.destinations.is_empty() {
            self.recognize(&mut found, inputs).await?;
        }
        if self.live.place().is_local {
            found.home = std::env::home_dir().unwrap_or_default();
            if found.project.is_none() && !named_paths(&self.arguments.value).is_empty() {
                found.folders = self.server_folders();
            }
        }
        Ok(found)
    }

    /// The server's roots, or with none, the folders that its command line names.
    fn server_folders(&self) -> Vec<PathBuf> {
        let mut folders = self.live.place().folders.clone();
        if folders.is_empty() {
            folders.extend(self.live.run.entry.launch.offered_folders().into_iter().map(PathBuf::from));
        }
        folders.iter().filter_map(|folder| canonical(folder).ok()).collect()
    }

    async fn recognize(&self, found: &mut Circumstances, inputs: &PolicyInputs) -> Result<()> {
        let gate = &self.gate;
        let knowledge = &gate.knowledge;
        let session = self.caller.session().id;
        let typed = match self.caller.chat() {
            Some(chat) => knowledge.index(chat, store::typed_words(&gate.deps.db, chat).await?),
            None => Arc::default(),
        };
        let has_query = found.destinations.iter().any(|destination| !destination.unseen_data.is_empty());
        if has_query && !found.data_sources.is_empty() && knowledge.begin_replay(session) {
            let note = |result: RecordedResult| {
                knowledge.note_result(session, &result.text);
                None::<()>
            };
            gate.deps.calls.find_in_results(session, "?", note).await?;
        }
        let queries = knowledge.queries.lock();
        for destination in &mut found.destinations {
            destination.recognize(&typed, &inputs.remembered, |query| queries.holds(session, query));
        }
        Ok(())
    }

    pub fn with_work<T>(&self, inputs: &PolicyInputs, found: &Circumstances, judge: impl FnOnce(&Work) -> T) -> T {
        let place = self.live.place();
        let resolve = |text: &str| paths::resolve_for(&self.live, text);
        let disk = place.is_local.then(|| Disk {
            system: System::THIS,
            home: &found.home,
            working_folder: place.working_folder.as_deref(),
            roots: &place.roots,
            folders: &found.folders,
            resolve: &resolve,
            contents: &contents,
        });
        judge(&Work {
            tool: self.tool.profile(&inputs.label),
            arguments: &self.arguments.value,
            session: self.caller.session().id,
            project: found.project.as_deref(),
            disk,
            is_undoable: matches!(self.undoability.get(), Some(Some(Undoability::Yes))),
            destinations: &found.destinations,
            data_sources: &found.data_sources,
        })
    }

    /// Finds the result in which each new destination first appeared.
    pub async fn sightings(&self, destinations: &[Destination]) -> Result<Vec<Sighting>> {
        let session = self.caller.session().id;
        let mut sightings: Vec<Sighting> = Vec::new();
        for destination in destinations.iter().filter(|destination| destination.is_new()).take(MAX_SIGHTINGS) {
            if sightings.iter().any(|earlier| earlier.destination == destination.value) {
                continue;
            }
            let wanted = destination.written.trim_start_matches(['#', '@']).to_ascii_lowercase();
            let sighting = self.gate.deps.calls.find_in_results(session, &wanted, |result| {
                Some(Sighting {
                    excerpt: destinations::excerpt_around(&result.text, &wanted)?,
                    destination: destination.value.clone(),
                    call: result.call,
                    server: result.server,
                    tool: result.tool,
                    at: result.started_at,
                })
            });
            sightings.extend(sighting.await?);
        }
        Ok(sightings)
    }
}

fn contents(folder: &Path) -> Option<Vec<PathBuf>> {
    let entries = walkdir::WalkDir::new(folder).min_depth(1).into_iter().take(MAX_ENTRIES + 1);
    let paths: Vec<PathBuf> = entries.map(|entry| Some(entry.ok()?.into_path())).collect::<Option<_>>()?;
    (paths.len() <= MAX_ENTRIES).then_some(paths)
}
