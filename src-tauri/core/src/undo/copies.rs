//! Keeps this process's view of the copied folders, makes their first copies, and publishes the progress of those.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use wicket_base::events::{Publisher, upsert};
use wicket_base::mask::Mask;
use wicket_base::paths::canonical;
use wicket_base::tasks::{Tasks, blocking};
use wicket_base::{Error, ErrorCode, Home, Result};
use wicket_mcp::tools::Progress;
use wicket_snapshots::{Folder, Hints, Span, Store, processes};

use super::Work;
use super::types::CopyProgress;
use crate::activity::CallLog;
use crate::db::Db;
use crate::projects::folders::own_folders;
use crate::settings::StoredSettings;

const PROGRESS_INTERVAL: Duration = Duration::from_millis(200);
/// A folder that was too large is not measured again for this long, since measuring it delays the call.
const TOO_LARGE_TIME: Duration = Duration::from_secs(600);
/// A folder that has not been used for this long gives up its memory and its watches.
const IDLE_TIME: Duration = Duration::from_secs(3600);

pub(crate) struct Copies {
    pub(super) db: Arc<Db>,
    pub(super) calls: Arc<CallLog>,
    pub(super) settings: Arc<StoredSettings>,
    pub(super) masks: Arc<Mask>,
    pub(super) tasks: Tasks,
    pub(super) store: Arc<Store>,
    /// Wicket's own folders, which are never copied.
    own_folders: Vec<PathBuf>,
    folders: Mutex<HashMap<PathBuf, Known>>,
    /// The folders, as their servers spell them, whose first copy has been started.
    started: Mutex<HashSet<PathBuf>>,
    in_progress: Mutex<Vec<CopyProgress>>,
    publisher: Publisher<Vec<CopyProgress>>,
}

struct Known {
    folder: Arc<Folder>,
    used_at: Instant,
    /// When the folder was last too large, and for which limit.
    too_large: Option<(Instant, u64)>,
}

/// The spans that have begun for one call, and why the other folders have none.
#[derive(Default)]
pub(super) struct Begun {
    pub spans: Vec<Span>,
    pub failures: Vec<(PathBuf, String)>,
    pub limit: u64,
    /// The server's process.
    pub process: Option<u32>,
}

impl Copies {
    pub fn new(
        db: Arc<Db>,
        calls: Arc<CallLog>,
        settings: Arc<StoredSettings>,
        masks: Arc<Mask>,
        tasks: Tasks,
        publisher: Publisher<Vec<CopyProgress>>,
    ) -> Arc<Self> {
        let homes = [Some(db.home.clone()), Home::standard().ok()].into_iter().flatten();
        let own_folders: Vec<PathBuf> = homes.flat_map(|home| own_folders(&home)).collect();
        Arc::new(Self {
            store: Store::new(db.home.data_dir().join("undo"), own_folders.clone()),
            db,
            calls,
            settings,
            masks,
            tasks,
            own_folders,
            folders: Mutex::default(),
            started: Mutex::default(),
            in_progress: Mutex::default(),
            publisher,
        })
    }

    /// Starts the first copy of these folders in the background. After the first time it only looks at memory.
    pub fn start<'a>(self: &Arc<Self>, folders: impl Iterator<Item = &'a PathBuf>) {
        let mut started = self.started.lock();
        let new: Vec<PathBuf> = folders.filter(|folder| !started.contains(*folder)).cloned().collect();
        if !new.is_empty() {
            started.extend(new.iter().cloned());
            let copies = self.clone();
            // A failure is reported to the call that needs the copy.
            self.tasks.spawn(async move { drop(copies.begin(&Work { folders: new, ..Work::default() }).await) });
        }
    }

    /// Brings the copies of the work's folders up to date, and begins a span in each that is not inside another.
    pub(super) async fn begin(self: &Arc<Self>, work: &Work) -> Result<Begun> {
        if work.folders.is_empty() && work.sealed_home.is_none() {
            return Ok(Begun::default());
        }
        let work = work.clone();
        let settings = self.settings.get().await?;
        let limit = settings.undo_limit();
        let copies = self.clone();
        blocking(move || {
            let mut begun = Begun { limit, process: work.process, ..Begun::default() };
            let mut roots = Vec::new();
            for folder in work.folders.iter().chain(&work.sealed_home) {
                let is_own = |root: &Path| copies.own_folders.iter().any(|own| root.starts_with(own));
                match canonical(folder) {
                    Ok(root) if is_own(&root) && Some(folder) != work.sealed_home.as_ref() => {
                        begun.failures.push((root, "Wicket does not copy its own files.".into()));
                    }
                    Ok(root) if limit == 0 => {
                        begun.failures.push((root, "Undo is switched off in the settings.".into()))
                    }
                    Ok(root) => roots.push(root),
                    Err(cause) => begun.failures.push((folder.clone(), Error::file("read", folder, cause).message)),
                }
            }
            roots.sort();
            roots.dedup();
            for root in roots {
                if begun.spans.iter().all(|span| span.coverage.omission(&root).is_some()) {
                    match copies.begin_in(&root, limit, &work) {
                        Ok(span) => begun.spans.push(span),
                        Err(reason) => begun.failures.push((root, reason)),
                    }
                }
            }
            Ok(begun)
        })
        .await
    }

    fn begin_in(&self, root: &Path, limit: u64, work: &Work) -> Result<Span, String> {
        let too_large =
            || format!("{} holds more than the setting undo-size allows, or over a million files.", root.display());
        let (folder, last_refusal) = self.with_known(root, |known| (known.folder.clone(), known.too_large));
        if last_refusal.is_some_and(|(at, old_limit)| old_limit == limit && at.elapsed() < TOO_LARGE_TIME) {
            return Err(too_large());
        }
        let shown_at = Mutex::new(Instant::now());
        let progress = |done: u64, total: u64| {
            let mut shown_at = shown_at.lock();
            if shown_at.elapsed() > PROGRESS_INTERVAL {
                *shown_at = Instant::now();
                self.show(root, Some((done, total)));
            }
            !self.tasks.closing.is_cancelled()
        };
        let processes = work.process.map(processes::family).unwrap_or_default();
        let span = folder.begin(&Hints { limit, paths: &work.named, processes: &processes, progress: &progress });
        self.show(root, None);
        span.map_err(|error| {
            if error.code != ErrorCode::Invalid {
                return format!("No copy of {} could be made. {}", root.display(), error.message);
            }
            self.with_known(root, |known| known.too_large = Some((Instant::now(), limit)));
            too_large()
        })
    }

    fn with_known<T>(&self, root: &Path, work: impl FnOnce(&mut Known) -> T) -> T {
        let mut folders = self.folders.lock();
        let known = folders.entry(root.to_owned()).or_insert_with(|| Known {
            folder: Folder::new(self.store.clone(), root.to_owned()),
            used_at: Instant::now(),
            too_large: None,
        });
        known.used_at = Instant::now();
        work(known)
    }

    pub(super) fn forget_idle_folders(&self) {
        self.folders.lock().retain(|_, known| known.used_at.elapsed() < IDLE_TIME);
    }

    fn show(&self, root: &Path, done_of_total: Option<(u64, u64)>) {
        let folder = root.display().to_string();
        let mut shown = self.in_progress.lock();
        let has_changed = match done_of_total {
            None => shown.extract_if(.., |copy| copy.folder == folder).count() > 0,
            Some((done, total)) => {
                let name = root.file_name().unwrap_or_default().display();
                let message =
                    Some(self.masks.text(&format!("Copying {name}, so that changes to it can be undone")).excerpt(200));
                let progress = Progress { progress: done as f64, total: (total > 0).then_some(total as f64), message };
                upsert(&mut shown, &CopyProgress { folder: folder.clone(), progress }, |copy| copy.folder == folder)
            }
        };
        if has_changed {
            self.publisher.publish(shown.clone());
        }
    }
}
