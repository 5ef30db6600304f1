//! Compares a call's folders before and after it, and records each change with how sure it is that the call made it.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use wicket_base::tasks::blocking;
use wicket_base::{Error, ErrorCode, Result};
use wicket_snapshots::{Folder, Hints, Item, Lease, Mark, Probe, processes};

use super::copies::Begun;
use super::store::{self, Doubt, NewChange, WatchedCall, WatchedFolder};
use super::{Copies, Work, difference, moved_in, review};
use crate::activity::file_changes::{ChangeCount, Undoability};

/// A call's reply waits at most this long for lines to be counted.
const COUNTING_TIME: Duration = Duration::from_millis(4);
const MAX_COUNTED_BYTES: u64 = 512 << 10;

/// A call whose folders have been copied, and will be compared when it ends.
pub(crate) struct Watch {
    copies: Arc<Copies>,
    call: WatchedCall,
    begun: Begun,
    /// The named paths that have no copy, so that a change to one can at least be reported.
    probes: Vec<Probe>,
}

pub(super) fn microseconds() -> i64 {
    jiff::Timestamp::now().as_microsecond()
}

impl Copies {
    /// Call this just before a call is sent. It fails if the call `is_promised` to be undoable and no longer is.
    pub async fn watch(
        self: &Arc<Self>,
        call: i64,
        session: Option<i64>,
        work: &Work,
        is_promised: bool,
    ) -> Result<Option<Watch>> {
        let began = microseconds();
        let begun = self.begin(work).await?;
        if is_promised && let Undoability::No { reason } = self.judge(work, &begun) {
            let message = format!("The call did not run, because it can no longer be undone. {reason}");
            return Err(Error::new(ErrorCode::Refused, message).hint("Run it again to decide with that in mind."));
        }
        let probe = |path: &PathBuf| Some(Probe::new(path.clone(), begun.omission(path)?));
        let probes: Vec<Probe> = work.named.iter().filter_map(probe).collect();
        if begun.spans.is_empty() && probes.is_empty() {
            return Ok(None);
        }
        let folders = begun.spans.iter().map(|span| WatchedFolder::new(&span.coverage.root, span.mark)).collect();
        let named = work.named.iter().map(|path| path.to_string_lossy().into_owned().into()).collect();
        let call = WatchedCall { id: call, session, began, folders, named };
        store::begin(&self.db, &call).await?;
        Ok(Some(Watch { copies: self.clone(), call, begun, probes }))
    }

    /// Records what has changed since the calls that were running when their process was killed.
    pub(super) async fn recover(&self) -> Result<()> {
        self.calls.close_calls_of_dead_processes().await?;
        for call in store::interrupted(&self.db).await? {
            let limit = self.settings.get().await?.undo_limit();
            let store = self.store.clone();
            let folders = call.folders.clone();
            let (_lease, changes) = blocking(move || {
                let lease = store.lease()?;
                let hints = Hints { limit, paths: &[], processes: &[], progress: &|_, _| true };
                let mut items = Vec::new();
                for WatchedFolder { root, log, offset } in folders {
                    match Folder::new(store.clone(), root).changes_since(Mark { log, offset }, &hints) {
                        Ok(found) => items.extend(found.into_iter().flatten()),
                        Err(error) => tracing::warn!("could not find the changes of an interrupted call: {error}"),
                    }
                }
                let mut changes = describe(Some(&lease), items);
                changes.iter_mut().for_each(|change| change.doubt = Some(Doubt::Interrupted));
                Ok((lease, changes))
            })
            .await?;
            // The call ended when its process did, so it does not overlap the calls that run now.
            store::finish(&self.db, &call, call.began, &changes).await?;
        }
        Ok(())
    }
}

impl Watch {
    /// Compares the folders and records the changes, however the call has ended.
    pub async fn finish(self) -> Result<Option<ChangeCount>> {
        let Self { copies, call, begun, probes } = self;
        let paths = call.named.clone();
        let began = call.began;
        let (begun, mut changes) = blocking(move || {
            let processes = begun.process.map(processes::family).unwrap_or_default();
            let hints = Hints { limit: begun.limit, paths: &paths, processes: &processes, progress: &|_, _| true };
            let mut items = Vec::new();
            for span in &begun.spans {
                items.extend(span.finish(&hints)?);
            }
            let mut has_lost_source = false;
            for item in probes.into_iter().filter_map(Probe::finish) {
                has_lost_source |= item.changes.iter().any(|change| change.after.is_none());
                if !items.iter().any(|known| known.omission().is_some() && item.path.starts_with(&known.path)) {
                    items.push(item);
                }
            }
            let mut changes = describe(begun.spans.first().map(|span| span.lease()), items);
            moved_in::mark(&mut changes, began, has_lost_source);
            Ok((begun, changes))
        })
        .await?;
        let ended = microseconds();
        if !changes.is_empty() {
            let mut others = store::overlapping(&copies.db, &call).await?;
            if !others.is_empty() {
                // A call of a process that was killed still reads as running until this is done.
                copies.calls.close_calls_of_dead_processes().await?;
                others = store::overlapping(&copies.db, &call).await?;
            }
            changes.iter_mut().for_each(|change| change.doubt = change.doubt.or(doubt(&call, &others, &change.item)));
        }
        store::finish(&copies.db, &call, ended, &changes).await?;
        if changes.is_empty() {
            return Ok(None);
        }
        let count = store::count(&copies.db, call.id).await;
        copies.clean_if_full(begun);
        count
    }
}

/// Prepares items for the record, with their line counts if there is time for those.
pub(super) fn describe(lease: Option<&Lease>, mut items: Vec<Item>) -> Vec<NewChange> {
    items.sort_by(|one, other| one.path.cmp(&other.path));
    let began = Instant::now();
    let listed = review::listed(&items.iter().collect::<Vec<_>>());
    let describe = |(item, is_listed): (Item, bool)| {
        let lease = lease.filter(|_| began.elapsed() < COUNTING_TIME);
        let lines = lease.and_then(|lease| difference::count_lines(lease, &item, MAX_COUNTED_BYTES));
        NewChange { item, is_listed, lines, doubt: None }
    };
    items.into_iter().zip(listed).map(describe).collect()
}

/// Whether the call names the item, a folder around it, or something in it.
fn names(call: &WatchedCall, item: &Item) -> bool {
    let is_related = |named: &PathBuf| item.path.starts_with(named) || named.starts_with(&item.path);
    call.named.iter().any(is_related)
}

fn doubt(call: &WatchedCall, others: &[WatchedCall], item: &Item) -> Option<Doubt> {
    if !call.named.is_empty() && !names(call, item) {
        return Some(Doubt::Unnamed);
    }
    let reaches = |other: &WatchedCall, path: &Path| other.folders.iter().any(|folder| path.starts_with(&folder.root));
    // Two calls that name different paths do not cast doubt on each other's.
    let is_apart = |other: &WatchedCall| !call.named.is_empty() && !other.named.is_empty() && !names(other, item);
    let mut rivals = others.iter().filter(|other| reaches(other, &item.path) && !is_apart(other)).peekable();
    rivals.peek()?;
    Some(if rivals.all(|other| other.session == call.session) { Doubt::OwnOverlap } else { Doubt::Overlap })
}
