//! Carries out an undo: it selects the changes, checks for conflicts, puts the undo on record, and then writes.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;
use std::sync::Arc;

use serde::Serialize;
use wicket_base::mask::Mask;
use wicket_base::tasks::blocking;
use wicket_base::text::counted;
use wicket_base::{Error, Result, json};
use wicket_policy::rules::Origin;
use wicket_policy::tools::Risk;
use wicket_snapshots::{Entry, Item, ItemState, Lease, Mark, Plan};

use super::commands::unchanged;
use super::holders::UNDO_LOCK;
use super::review::{NetChange, describe, shown_path};
use super::store::{self, WatchedCall, WatchedFolder};
use super::types::{ChangesOf, FileChange, UndoReport};
use super::{Undo, watch};
use crate::activity::types::{Call, CallKind, Outcome, Verdict};

/// It is recorded as the undo's arguments.
#[derive(Clone, Serialize)]
pub(super) struct Request {
    #[serde(flatten)]
    pub of: ChangesOf,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub paths: Vec<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub all: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub force: bool,
}

/// The changes that are to be taken back.
struct Selection {
    lease: Lease,
    changes: Vec<NetChange>,
    skipped: Vec<FileChange>,
}

impl Undo {
    pub(super) async fn revert(&self, request: Request) -> Result<UndoReport> {
        let Self { copies, .. } = self;
        let _only_undo = copies.db.home.lock(UNDO_LOCK).await?;
        self.withdraw_stop_request();
        let asked = request.clone();
        let selection = self
            .with_changes(request.of, request.all, move |lease, masks, changes| select(lease, masks, changes, &asked));
        let selection = Arc::new(selection.await?.ok_or_else(|| {
            Error::other(format!("No changes to files are on record for {}.", subject(request.of)))
                .hint("Wicket sees what local servers change in their folders and in the project.")
        })?);
        let shown = |paths: &BTreeSet<_>| {
            paths.iter().map(|path: &std::path::PathBuf| shown_path(&copies.masks, path)).collect()
        };
        let report = UndoReport { skipped: selection.skipped.clone(), ..UndoReport::default() };

        let mut plan = selection.plan().await?;
        let mut _stopped = None;
        if plan.conflicts.is_empty() || request.force {
            let calls: BTreeSet<i64> = selection.changes.iter().flat_map(|change| &change.calls).copied().collect();
            _stopped = self.stop_holders(&plan.items, calls, request.force).await?;
            // A server may write as it stops.
            if _stopped.is_some() {
                plan = selection.plan().await?;
            }
        }
        if !plan.conflicts.is_empty() && !request.force {
            return Ok(UndoReport { conflicts: shown(&plan.conflicts), ..report });
        }

        let plan = Arc::new(plan);
        // The changes are described first, since the undo may take back the record that a commit was pushed.
        let (undone, kept) = selection.outcome(&plan, &copies.masks).await?;
        let is_taken_back =
            |change: &&NetChange| !plan.kept.contains(&change.item.path) || change.item.changes.len() > 1;
        let ids: Vec<i64> = selection.changes.iter().filter(is_taken_back).flat_map(|it| &it.ids).copied().collect();
        let id = if plan.items.is_empty() { None } else { Some(self.write(&request, &selection, &plan).await?) };
        for call in store::mark_undone(&copies.db, &ids).await? {
            copies.calls.show_changes(call, store::count(&copies.db, call).await?);
        }
        copies.db.notify_peers();
        copies.calls.announce_change();

        let undone = undone.into_iter().map(|file| FileChange { undone_by: id, ..file }).collect();
        Ok(UndoReport { id, undone, kept, ..report })
    }

    /// Records the undo with all that it will change, and only then writes. So one that is killed can be undone too.
    async fn write(&self, request: &Request, selection: &Arc<Selection>, plan: &Arc<Plan>) -> Result<i64> {
        let Self { copies, .. } = self;
        let project = plan.items.first().and_then(|item| self.projects.holding(&item.path));
        let mut call = Call {
            session: Some(self.sessions.of_person(project.as_ref()).await?.id),
            risk: Risk::Destructive,
            verdict: Verdict::Allowed,
            reason: format!("You undid {}.", subject(request.of)),
            outcome: Outcome::Running,
            ..Call::asked(CallKind::Undo, "Wicket", "undo", Origin::Person)
        };
        let arguments = json::text(request);
        call.id =
            copies.calls.insert_call(&copies.masks.apply(call.clone()), "", &copies.masks.json(&arguments)).await?;
        copies.calls.show(copies.masks.apply(call.clone()));

        let roots: BTreeSet<&Path> = plan.items.iter().map(|item| item.root.as_path()).collect();
        let watched = WatchedCall {
            id: call.id,
            session: None,
            began: watch::microseconds(),
            folders: roots.into_iter().map(|root| WatchedFolder::new(root, Mark::default())).collect(),
            named: plan.items.iter().map(|item| item.path.to_string_lossy().into_owned().into()).collect(),
        };
        let restored = async {
            store::begin(&copies.db, &watched).await?;
            let (selected, planned) = (selection.clone(), plan.clone());
            let changes = blocking(move || Ok(watch::describe(Some(&selected.lease), planned.items.clone()))).await?;
            store::add_changes(&copies.db, &watched, &changes).await?;
            let ids: Vec<i64> = selection.written(plan).into_iter().flat_map(|change| &change.ids).copied().collect();
            store::assign(&copies.db, &ids, call.id).await?;

            let (selected, planned) = (selection.clone(), plan.clone());
            let closing = copies.tasks.closing.clone();
            blocking(move || selected.lease.restore(&planned, &|| !closing.is_cancelled())).await
        };
        let restored = restored.await.map_err(|error| {
            let cause = error.hint.clone().map(|hint| hint + " ").unwrap_or_default();
            error.hint(format!("{cause}Each file is whole. Undo again to finish."))
        });
        let finished = store::finish(&copies.db, &watched, watch::microseconds(), &[]).await;
        call.outcome = if restored.is_ok() { Outcome::Ok } else { Outcome::Failed };
        call.error = restored.clone().err();
        call.duration_ms = Some(wicket_base::now() - call.started_at);
        call.changes = store::count(&copies.db, call.id).await.unwrap_or_default();
        let files = call.changes.as_ref().map_or(0, |count| count.files as usize);
        let text = format!("Took back the changes to {}.", counted(files, "file"));
        let result = json::text(&serde_json::json!({ "content": [{ "type": "text", "text": text }] }));
        let id = call.id;
        let call = copies.masks.apply(call);
        let result = copies.masks.json(&result);
        let recorded = copies.calls.update_call(&call, restored.is_ok().then_some(&result)).await;
        copies.calls.show(call);
        restored.and(finished).and(recorded).map(|()| id)
    }
}

impl Selection {
    /// Returns the changes that the plan writes something for.
    fn written(&self, plan: &Plan) -> Vec<&NetChange> {
        let paths: HashSet<&Path> = plan.items.iter().map(|item| item.path.as_path()).collect();
        self.changes.iter().filter(|change| paths.contains(&*change.item.path)).collect()
    }

    /// Returns the changes that the plan takes back, and the folders that it keeps.
    async fn outcome(self: &Arc<Self>, plan: &Arc<Plan>, masks: &Arc<Mask>) -> Result<(Vec<FileChange>, Vec<String>)> {
        let selection = self.clone();
        let plan = plan.clone();
        let masks = masks.clone();
        blocking(move || {
            let undone = describe(&selection.lease, &masks, selection.written(&plan).into_iter());
            let undone = undone.into_iter().map(|file| FileChange { undone: true, edited_since: false, ..file });
            let kept = selection.changes.iter().map(|change| &change.item);
            let kept = kept.filter(|item| item.is_whole_folder() && plan.kept.contains(&item.path));
            Ok((undone.collect(), kept.map(|item| shown_path(&masks, &item.path)).collect()))
        })
        .await
    }

    async fn plan(self: &Arc<Self>) -> Result<Plan> {
        let selection = self.clone();
        blocking(move || {
            let Self { lease, changes, .. } = &*selection;
            let mut plan = lease.plan(&changes.iter().map(|change| change.item.clone()).collect::<Vec<Item>>())?;
            for change in changes.iter().filter(|change| change.has_gap) {
                if lease.state(&change.item)? != ItemState::AsBefore {
                    plan.conflicts.insert(change.item.path.clone());
                }
            }
            Ok(plan)
        })
        .await
    }
}

fn subject(of: ChangesOf) -> String {
    match of {
        ChangesOf::Call(id) => format!("call {id}"),
        ChangesOf::Session(id) => format!("session {id}"),
    }
}

fn select(lease: Lease, masks: &Mask, mut changes: Vec<NetChange>, request: &Request) -> Result<Selection> {
    let asked: HashSet<&Path> = request.paths.iter().map(Path::new).collect();
    let asked_around = |change: &NetChange| change.paths_around(masks, &asked);
    let met: HashSet<&Path> = changes.iter().flat_map(&asked_around).collect();
    if let Some(path) = request.paths.iter().find(|path| !met.contains(Path::new(path))) {
        return Err(unchanged(path));
    }
    changes.retain(|change| !change.is_undone);
    let is_asked = |change: &NetChange| asked.is_empty() || !asked_around(change).is_empty();
    let is_chosen = |change: &NetChange| {
        is_asked(change) && change.has_copy() && (change.doubt.is_none() || request.all || !request.paths.is_empty())
    };
    // A file needs the folders above it to come back, and those that came with it go with it if they are then empty.
    let chosen = changes.iter().filter(|change| is_chosen(change));
    let above: HashSet<_> =
        chosen.flat_map(|change| change.item.path.ancestors().skip(1)).map(Path::to_owned).collect();
    let is_needed = |change: &NetChange| {
        let is_folder = |entry: &Option<Entry>| matches!(entry, Some(Entry::Folder { .. }));
        let has_changed_kind = change.item.own_change().is_some_and(|it| is_folder(&it.before) != is_folder(&it.after));
        has_changed_kind && change.has_copy() && above.contains(&change.item.path)
    };
    let (changes, others): (Vec<_>, Vec<_>) = changes.into_iter().partition(|it| is_chosen(it) || is_needed(it));
    let mut skipped = describe(&lease, masks, others.iter().filter(|change| is_asked(change)));
    skipped.retain(|file| !file.undone);
    match skipped.first() {
        Some(FileChange { path, note, .. }) if changes.is_empty() && skipped.iter().all(|file| !file.copied) => {
            Err(Error::other(format!("{path} cannot be undone. {}", note.as_deref().unwrap_or_default())))
        }
        _ => Ok(Selection { lease, changes, skipped }),
    }
}
