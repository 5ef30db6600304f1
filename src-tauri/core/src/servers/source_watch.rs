//! Restarts a server when its author saves one of its files, and remembers how its tools were before.

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};
use std::time::Duration;

use notify::RecommendedWatcher;
use parking_lot::Mutex;
use tokio::sync::mpsc;
use tokio::time::Instant;
use tokio_util::sync::{CancellationToken, DropGuard};
use walkdir::WalkDir;
use wicket_base::tasks::blocking;
use wicket_base::{Error, Result};
use wicket_config::settings::ServerEntry;
use wicket_config::source_files::{is_source, watched_paths};
use wicket_mcp::catalog::Catalog;
use wicket_policy::pins::ToolChange;
use wicket_snapshots::is_generated_folder;

use super::Server;
use super::types::{ServerState, SourceEdit, SourceWatchView};
use crate::file_watch::watch_folders;

/// Editors and compilers write in several steps, so a restart waits until the files have been quiet for this long.
const QUIET_TIME: Duration = Duration::from_millis(60);
const MAX_FOLDERS: usize = 10_000;

/// The watch on a server's files. Dropping it ends the watch.
pub(super) struct SourceWatch {
    entry: ServerEntry,
    state: Arc<Mutex<WatchState>>,
    _stop: DropGuard,
}

#[derive(Default, Clone)]
struct WatchState {
    places: Vec<PathBuf>,
    problem: Option<Error>,
    last_edit: Option<Edit>,
}

#[derive(Clone)]
struct Edit {
    file: PathBuf,
    at: i64,
    noticed: Instant,
    tools_before: Arc<Catalog>,
}

enum Noticed {
    Edit(PathBuf),
    /// A folder has appeared, or events were lost, so the folders must be found again.
    Folder(Option<PathBuf>),
}

/// What each file held when it was last written. A server whose command builds it writes its own code at each start, and
/// would restart for ever if that counted as an edit.
#[derive(Default)]
struct Contents {
    hasher: RandomState,
    hashes: HashMap<PathBuf, u64>,
}

impl Contents {
    /// Returns the last of these files that has changed. It blocks.
    fn last_changed(&mut self, files: Vec<PathBuf>, is_starting: bool) -> Option<PathBuf> {
        let mut seen = HashSet::new();
        let mut changed = None;
        for file in files.into_iter().rev().filter(|file| seen.insert(file.clone())) {
            // Reading a named pipe would wait for a writer.
            let has_changed = match file.is_file().then(|| std::fs::read(&file).ok()).flatten() {
                Some(bytes) => {
                    let hash = self.hasher.hash_one(bytes);
                    self.hashes.insert(file.clone(), hash) != Some(hash)
                }
                // Such a build may begin by deleting its last output.
                None if is_starting => false,
                None => {
                    self.hashes.remove(&file);
                    true
                }
            };
            changed = changed.or(has_changed.then_some(file));
        }
        changed
    }
}

impl Server {
    /// Starts, replaces or ends the watch, to match the entry. A command that is about to exit watches nothing.
    pub(super) fn watch_sources(self: &Arc<Self>) {
        let entry = self.entry().ok().filter(|entry| entry.watch.is_some() && self.deps.is_long_running());
        let mut slot = self.source_watch.lock();
        if slot.as_ref().map(|watch| &watch.entry) == entry.as_ref() {
            return;
        }
        *slot = entry.map(|entry| {
            let stop = CancellationToken::new();
            let state = Arc::<Mutex<WatchState>>::default();
            let following = follow(Arc::downgrade(self), entry.clone(), state.clone());
            let until_stopped = stop.clone().run_until_cancelled_owned(following);
            self.deps.tasks.spawn_until_closing(async move { _ = until_stopped.await });
            SourceWatch { entry, state, _stop: stop.drop_guard() }
        });
    }

    pub(super) async fn source_watch_view(&self) -> Result<SourceWatchView> {
        let state = self.source_watch.lock().as_ref().map(|watch| watch.state.lock().clone()).unwrap_or_default();
        if let Some(problem) = state.problem {
            return Err(problem);
        }
        let tools = self.catalog().await?;
        let last_edit = state.last_edit.map(|Edit { file, at, tools_before, .. }| {
            let changed = tools.tools.iter().filter_map(|(name, tool)| {
                let before = tools_before.tools.get(name).map(|tool| tool.definition.get());
                let after = tool.definition.get();
                (before != Some(after)).then(|| ToolChange::between(name, before.map(str::to_owned), after))
            });
            SourceEdit {
                file: file.file_name().unwrap_or_default().display().to_string(),
                at,
                changed: changed.collect(),
                removed: tools_before.tools.keys().filter(|name| !tools.tools.contains_key(*name)).cloned().collect(),
            }
        });
        Ok(SourceWatchView {
            places: state.places.iter().map(|place| place.display().to_string()).collect(),
            last_edit,
        })
    }

    pub(super) fn was_edited_since(&self, moment: Instant) -> bool {
        let is_later = |edit: &Edit| edit.noticed > moment;
        self.source_watch
            .lock()
            .as_ref()
            .is_some_and(|watch| watch.state.lock().last_edit.as_ref().is_some_and(is_later))
    }

    fn is_starting(&self) -> bool {
        self.instances().iter().any(|instance| matches!(instance.state(), ServerState::Starting { .. }))
    }

    fn restart_for(&self, file: &Path) {
        if self.status().resting != ServerState::Asleep {
            return;
        }
        self.remark(&format!("Restarting, as {} has changed.", file.display()));
        self.restart();
        // The stored lists would otherwise stay out of date until the server is next used.
        if self.status().state == ServerState::Asleep {
            self.start_for_window();
        }
    }
}

async fn follow(server: Weak<Server>, entry: ServerEntry, state: Arc<Mutex<WatchState>>) {
    let (sender, mut noticed) = mpsc::unbounded_channel();
    let watch = async || {
        let entry = entry.clone();
        let sender = sender.clone();
        let watched = blocking(move || start_watcher(&entry, sender)).await;
        let mut state = state.lock();
        state.problem = watched.as_ref().err().cloned();
        state.places = watched.as_ref().map(|(places, _)| places.clone()).unwrap_or_default();
        drop(state);
        server.upgrade().inspect(|server| server.update(|_| {}));
        watched
    };
    let mut _watcher = watch().await;
    let contents = Arc::<Mutex<Contents>>::default();
    while let Some(first) = noticed.recv().await {
        let mut written = Vec::new();
        let mut new_folders = Vec::new();
        let mut next = Some(first);
        while let Some(event) = next {
            match event {
                Noticed::Edit(file) => written.push(file),
                Noticed::Folder(folder) => new_folders.push(folder),
            }
            next = tokio::time::timeout(QUIET_TIME, noticed.recv()).await.ok().flatten();
        }
        if !new_folders.is_empty() {
            _watcher = watch().await;
        }
        let Some(server) = server.upgrade() else { return };
        let is_starting = server.is_starting();
        let contents = contents.clone();
        let compare = move || {
            // A build that replaces its output folder may fill it before the new folder is watched.
            let unwatched = new_folders.iter().flatten().flat_map(|folder| sources(folder));
            Ok(contents.lock().last_changed(unwatched.chain(written).collect(), is_starting))
        };
        let Ok(Some(file)) = blocking(compare).await else { continue };
        let tools_before = server.catalog().await.unwrap_or_default();
        state.lock().last_edit =
            Some(Edit { file: file.clone(), at: wicket_base::now(), noticed: Instant::now(), tools_before });
        server.restart_for(&file);
    }
}

/// Watches the entry's files, and returns them with the watcher.
fn start_watcher(
    entry: &ServerEntry,
    sender: mpsc::UnboundedSender<Noticed>,
) -> Result<(Vec<PathBuf>, RecommendedWatcher)> {
    let list_them = "List its files or folders under \"watch\" in mcp.json.";
    let places = watched_paths(&entry.launch, entry.watch.as_deref().unwrap_or_default());
    if places.is_empty() {
        return Err(Error::invalid("Wicket cannot tell which files are this server's.").hint(list_them));
    }
    let (tops, files): (Vec<PathBuf>, Vec<PathBuf>) = places.iter().cloned().partition(|place| place.is_dir());
    let mut folders: Vec<PathBuf> = tops.iter().flat_map(|top| source_folders(top)).take(MAX_FOLDERS + 1).collect();
    if folders.len() > MAX_FOLDERS {
        return Err(Error::invalid("The server's files lie in more than the limit of 10,000 folders.").hint(list_them));
    }
    let inside: HashSet<PathBuf> = folders.iter().cloned().collect();
    folders.extend(files.iter().filter_map(|file| Some(file.parent()?.to_owned())));
    let on_change = move |path: Option<PathBuf>| {
        let Some(path) = path else { return drop(sender.send(Noticed::Folder(None))) };
        let is_inside = path.parent().is_some_and(|folder| inside.contains(folder));
        if files.contains(&path) || (is_inside && is_source(&path)) {
            let _ = sender.send(Noticed::Edit(path));
        } else if is_inside && path.is_dir() && !is_skipped(&path) {
            let _ = sender.send(Noticed::Folder(Some(path)));
        }
    };
    let watcher = watch_folders(folders.iter().map(PathBuf::as_path), on_change)
        .map_err(|cause| Error::other(format!("The server's files cannot be watched: {cause}.")).hint(list_them))?;
    Ok((places, watcher))
}

fn source_folders(top: &Path) -> impl Iterator<Item = PathBuf> {
    let is_wanted =
        |entry: &walkdir::DirEntry| entry.depth() == 0 || (entry.file_type().is_dir() && !is_skipped(entry.path()));
    WalkDir::new(top).into_iter().filter_entry(is_wanted).flatten().map(walkdir::DirEntry::into_path)
}

fn sources(top: &Path) -> impl Iterator<Item = PathBuf> {
    let entries = source_folders(top).filter_map(|folder| folder.read_dir().ok()).flatten().flatten();
    entries.map(|entry| entry.path()).filter(|file| is_source(file))
}

fn is_skipped(folder: &Path) -> bool {
    let name = folder.file_name().unwrap_or_default();
    name.as_encoded_bytes().starts_with(b".") || name == "__pycache__" || is_generated_folder(folder)
}
