//! Finds the files that a call moved into its folders from a place that has no copy. Undoing such a change would remove
//! the only file that holds its content.

use std::collections::HashSet;
use std::path::Path;
use std::time::{Duration, UNIX_EPOCH};

use wicket_snapshots::{Change, Entry, Hash};

use super::store::{Doubt, NewChange};

/// The clock that dates files lags behind the real one by less than this.
const CLOCK_LAG: Duration = Duration::from_millis(50);

/// `began` is the call's start in microseconds since 1970. `has_lost_source` says that a path which the call names, and
/// which has no copy, is gone.
pub(super) fn mark(changes: &mut [NewChange], began: i64, has_lost_source: bool) {
    let hash = |entry: &Option<Entry>| entry.as_ref().and_then(Entry::hash);
    let all = || changes.iter().flat_map(|change| &change.item.changes);
    let copied: HashSet<Hash> = all().filter_map(|change| hash(&change.before)).collect();
    let added = all().filter(|change| change.before.is_none() && hash(&change.after).is_some());
    let mut older: HashSet<_> = added.map(|it| &it.path).filter(|path| is_older(path, began)).cloned().collect();
    // Each file that was removed or replaced may only have been renamed, and then edited.
    if older.len() <= all().filter(|change| hash(&change.before).is_some()).count() {
        older.clear();
    }
    let is_moved_in = |change: &Change| {
        hash(&change.after).is_some_and(|after| !copied.contains(&after))
            && (has_lost_source || older.contains(&change.path))
    };
    // A repository that was there before and after has no change of its own, and was not moved.
    for change in changes.iter_mut().filter(|change| change.item.own_change().is_some()) {
        if change.item.changes.iter().any(is_moved_in) {
            change.doubt = Some(Doubt::MovedIn);
        }
    }
}

/// Whether the file was made before this moment and has no other name. Only Linux gives every copy a new birth time.
fn is_older(path: &Path, moment: i64) -> bool {
    let Some(metadata) = cfg!(target_os = "linux").then(|| path.symlink_metadata().ok()).flatten() else {
        return false;
    };
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::nlink(&metadata) > 1 {
        return false;
    }
    metadata.created().is_ok_and(|born| born + CLOCK_LAG < UNIX_EPOCH + Duration::from_micros(moment as u64))
}
