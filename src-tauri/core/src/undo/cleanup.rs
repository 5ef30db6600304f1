//! Removes copies for their age, for their size, and with their activity.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use async_trait::async_trait;
use wicket_base::Result;
use wicket_base::tasks::blocking;
use wicket_snapshots::{Cleanup, CopiedFolder, Item};

use super::copies::Begun;
use super::{Copies, store};
use crate::activity::cleanup::{DAY_MS, KeptWithCalls};

/// After a deletion, a cleanup waits this long for the calls that are writing. Then it is left to a later round.
const PATIENCE: Duration = Duration::from_secs(3);
const POLL_INTERVAL: Duration = Duration::from_millis(20);

#[async_trait]
impl KeptWithCalls for Copies {
    async fn clean_up(&self) -> Result<()> {
        self.forget_idle_folders();
        if !self.store.exists() {
            return Ok(());
        }
        // A cleanup would remove what the comparison of an interrupted call needs.
        self.recover().await?;
        let settings = self.settings.get().await?;
        let limit = settings.undo_limit();
        let cutoff = wicket_base::now() - i64::from(settings.undo_days()) * DAY_MS;
        let began = Instant::now();
        loop {
            let state = store::cleanup_state(&self.db).await?;
            let store = self.store.clone();
            let cleanup = blocking(move || {
                let usage = store.usage()?;
                // Copies of what the person has edited between calls belong to no call, so they go once a day.
                let is_due = state.deletions > 0
                    || usage > limit && usage as i64 != state.usage
                    || state.cleaned_at < wicket_base::now() - DAY_MS
                    || state
                        .oldest
                        .into_iter()
                        .chain(store.folders().iter().map(|it| it.used_at))
                        .any(|at| at < cutoff);
                is_due.then(|| store.try_cleanup()).transpose()
            });
            match cleanup.await? {
                Some(Some(cleanup)) => return self.remove_unneeded(cleanup, limit, cutoff).await,
                Some(None) if began.elapsed() < PATIENCE && !self.tasks.closing.is_cancelled() => {
                    tokio::time::sleep(POLL_INTERVAL).await;
                }
                _ => return Ok(()),
            }
        }
    }
}

impl Copies {
    /// Ends a call's spans, and starts a cleanup if the copies have outgrown their limit.
    pub(super) fn clean_if_full(self: &Arc<Self>, begun: Begun) {
        let copies = self.clone();
        self.tasks.spawn(async move {
            let store = copies.store.clone();
            let is_full = blocking(move || {
                let Begun { spans, limit, .. } = begun;
                let has_copied = !spans.is_empty();
                drop(spans);
                Ok(has_copied && store.usage()? > limit)
            });
            if is_full.await == Ok(true)
                && let Err(error) = copies.clean_up().await
            {
                tracing::warn!("could not remove old copies: {error}");
            }
        });
    }

    async fn remove_unneeded(&self, mut cleanup: Cleanup, limit: u64, cutoff: i64) -> Result<()> {
        let deletions = store::cleanup_state(&self.db).await?.deletions;
        let items = store::items_with_copies(&self.db).await?;
        let roots = store::roots_on_record(&self.db).await?;
        let store = self.store.clone();
        let (cleanup, last_expired) = blocking(move || {
            let mut folders = store.folders();
            // A folder's copy goes with the last of its activity.
            let is_on_record = |folder: &CopiedFolder| roots.iter().any(|root| Path::new(root) == folder.root);
            folders.retain(|folder| folder.used_at >= cutoff && (deletions == 0 || is_on_record(folder)));
            let last_expired = choose(&mut cleanup, folders, &items, limit, cutoff)?;
            Ok((cleanup, last_expired))
        })
        .await?;
        if let Some(call) = last_expired {
            store::expire(&self.db, call).await?;
            self.calls.announce_change();
        }
        let store = self.store.clone();
        let usage = blocking(move || cleanup.finish().and_then(|()| store.usage())).await?;
        store::note_cleanup(&self.db, usage, deletions).await
    }
}

/// Keeps folders and calls from the newest back, as far as they fit. Returns the newest call that is not kept.
fn choose(
    cleanup: &mut Cleanup,
    mut folders: Vec<CopiedFolder>,
    items: &[(i64, i64, Item)],
    limit: u64,
    cutoff: i64,
) -> Result<Option<i64>> {
    folders.sort_by_key(|folder| folder.used_at);
    let mut last_expired = None;
    for (number, items) in items.chunk_by(|one, other| one.0 == other.0).enumerate() {
        let (call, started_at, _) = items[0];
        let changes = || items.iter().flat_map(|(_, _, item)| &item.changes);
        // The last call was just promised an undo, so what that needs comes first. A folder can be copied again.
        let is_assured = number == 0
            && started_at >= cutoff
            && cleanup.keep(changes().filter_map(|change| change.before.as_ref()?.hash()), limit);
        while let Some(folder) = folders.pop_if(|folder| folder.used_at >= started_at) {
            cleanup.keep_folder(&folder, limit)?;
        }
        // Leaving a tenth free spares the next calls a cleanup each.
        let hashes = items.iter().flat_map(|(_, _, item)| item.hashes());
        if !(started_at >= cutoff && cleanup.keep(hashes, limit - limit / 10) || is_assured) {
            last_expired = Some(call);
            break;
        }
    }
    for folder in folders.iter().rev() {
        cleanup.keep_folder(folder, limit)?;
    }
    Ok(last_expired)
}
