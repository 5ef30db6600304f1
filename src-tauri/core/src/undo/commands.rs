//! The commands that list changed files, show how one differs, and undo them.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use wicket_base::mask::Mask;
use wicket_base::tasks::blocking;
use wicket_base::{Error, Result};
use wicket_policy::diff::Difference;
use wicket_snapshots::Lease;

use super::revert::Request;
use super::review::{self, NetChange};
use super::types::{ChangesOf, FileChange, UndoReport};
use super::{Undo, difference, store};
use crate::commands::commands;

commands! {
    Undo:
    changed_files(of: ChangesOf) -> Vec<FileChange>;
    file_difference(of: ChangesOf, path: String, since: bool) -> Difference;
    undo_changes(of: ChangesOf, paths: Vec<String>, all: bool, force: bool) -> UndoReport;
}

impl Undo {
    /// Lists what a call or a session has changed, and compares each file with the disk.
    pub async fn changed_files(&self, of: ChangesOf) -> Result<Vec<FileChange>> {
        self.with_changes(of, false, |lease, masks, changes| Ok(review::describe(&lease, masks, changes.iter())))
            .await
            .map(Option::unwrap_or_default)
    }

    /// Shows what a call or a session did to one file. With `since`, it shows what else an undo would take back.
    pub async fn file_difference(&self, of: ChangesOf, path: String, since: bool) -> Result<Difference> {
        Ok(self.file_differences(of, vec![path], since).await?.pop().unwrap_or_default())
    }

    /// Returns the [difference](Self::file_difference) of each path, in their order. It reads the record only once.
    pub async fn file_differences(&self, of: ChangesOf, paths: Vec<String>, since: bool) -> Result<Vec<Difference>> {
        let Some(missing) = paths.first().map(|path| unchanged(path)) else { return Ok(Vec::new()) };
        if self.secrets.has_missed_secrets() {
            self.secrets.require_complete_masks().await?;
        }
        let found = self.with_changes(of, false, move |lease, masks, changes| {
            let asked: HashSet<&Path> = paths.iter().map(Path::new).collect();
            let mut first_in = HashMap::new();
            for change in &changes {
                for path in change.paths_around(masks, &asked) {
                    first_in.entry(path).or_insert(change);
                }
            }
            let compare = |path: &String| {
                let change = first_in.get(Path::new(path)).ok_or_else(|| unchanged(path))?;
                if change.has_expired {
                    return Err(Error::other(format!("The copies of {path} have been removed.")));
                }
                let item = if since { &change.later_edits(&lease)? } else { &change.item };
                Ok(difference::difference(&lease, masks, item))
            };
            paths.iter().map(compare).collect::<Result<Vec<_>>>()
        });
        found.await?.ok_or(missing)
    }

    /// Takes back the changes at these `paths`, or with none the certain ones, or with `all` the uncertain ones too.
    /// Unless `force` is set, a file that has changed since stops the undo before it writes anything.
    pub async fn undo_changes(
        self: &Arc<Self>,
        of: ChangesOf,
        paths: Vec<String>,
        all: bool,
        force: bool,
    ) -> Result<UndoReport> {
        // It runs in its own task, so that a caller that goes away does not leave a row that says "running".
        let undo = self.clone();
        let task = self.copies.tasks.spawn(async move { undo.revert(Request { of, paths, all, force }).await });
        let report = task.await.map_err(|cause| Error::other(format!("Internal failure: {cause}.")))?;
        report.map_err(|error| self.copies.masks.error(error))
    }

    /// Runs `work` on the net changes, on a thread that may block. Returns `None` if no change is on record.
    pub(super) async fn with_changes<T: Send + 'static>(
        &self,
        of: ChangesOf,
        with_uncertain: bool,
        work: impl FnOnce(Lease, &Mask, Vec<NetChange>) -> Result<T> + Send + 'static,
    ) -> Result<Option<T>> {
        self.copies.recover().await?;
        let rows = store::changes(&self.copies.db, of).await?;
        if rows.is_empty() {
            return Ok(None);
        }
        self.secrets.learn_if_stale().await;
        let copies = self.copies.clone();
        blocking(move || {
            let lease = copies.store.lease()?;
            let changes = review::net_changes(&lease, of, &rows, with_uncertain);
            work(lease, &copies.masks, changes).map(Some)
        })
        .await
    }
}

pub(super) fn unchanged(path: &str) -> Error {
    Error::invalid(format!("{path} is not among the changes.")).hint("`wicket changes` lists them.")
}
