//! Decides, before a call runs, whether it can be called undoable.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use wicket_base::Result;
use wicket_snapshots::{MAX_FILE_BYTES, Omission};

use super::Copies;
use super::copies::Begun;
use crate::activity::file_changes::Undoability;

/// What the gate knows of a call that may write.
#[derive(Debug, Clone, Default)]
pub(crate) struct Work {
    /// Whether the server is a program that sees this computer's files.
    pub is_local: bool,
    pub process: Option<u32>,
    /// The server's folders, and the project if the server can reach it.
    pub folders: Vec<PathBuf>,
    /// The private home of a server that is confined with no host allowed. Such a server can change nothing but this
    /// and its folders.
    pub sealed_home: Option<PathBuf>,
    /// Whether the tool says `openWorldHint: false`.
    pub is_closed: bool,
    /// Every path that the call's arguments may mean, without links.
    pub named: Vec<PathBuf>,
    /// Those of the named paths that the call may move or remove, with all that is in them.
    pub targets: Vec<PathBuf>,
    /// Whether one of the arguments is meant for a path.
    pub names_file: bool,
    /// A sentence that says why the named paths may not be the ones that the server uses.
    pub unclear: Option<String>,
}

impl Copies {
    /// Waits until the copies are current, and says whether the call can be undone.
    pub async fn assess(self: &Arc<Self>, work: &Work) -> Result<Undoability> {
        Ok(self.judge(work, &self.begin(work).await?))
    }

    pub(super) fn judge(&self, work: &Work, begun: &Begun) -> Undoability {
        match obstacle(work, begun) {
            None => Undoability::Yes,
            Some(reason) => Undoability::No { reason: self.masks.text(&reason).into() },
        }
    }
}

fn obstacle(work: &Work, begun: &Begun) -> Option<String> {
    if !work.is_local {
        return Some("The server does not work on this computer's files, and only those are copied.".into());
    }
    let in_named_paths = (work.is_closed && work.names_file).then(|| {
        let uncopied = || work.named.iter().find_map(|path| begun.obstacle_at(path, Omission::may_hold_work));
        let held_cache = || work.targets.iter().find_map(|path| begun.obstacle_at(path, Omission::is_cache));
        work.unclear.clone().or_else(uncopied).or_else(held_cache)
    });
    let in_folders = work.sealed_home.is_some().then(|| {
        let uncopied =
            || begun.spans.iter().find_map(|span| begun.obstacle_at(&span.coverage.root, Omission::may_hold_work));
        // A cache is set aside only as long as the call does not aim at it.
        let named_cache = || {
            let mut in_caches = work.named.iter().filter(|path| begun.omission(path).is_some_and(Omission::is_cache));
            in_caches.find_map(|path| begun.obstacle_at(path, Omission::is_cache))
        };
        begun.failures.first().map(|(_, reason)| reason.clone()).or_else(uncopied).or_else(named_cache)
    });
    match (in_named_paths, in_folders) {
        (Some(None), _) | (_, Some(None)) => None,
        (Some(reason), _) | (_, Some(reason)) => reason,
        (None, None) if work.is_closed => Some("The call names no file, so Wicket cannot tell what it changes.".into()),
        (None, None) => Some("The tool may act beyond this computer's files, and only those are copied.".into()),
    }
}

impl Begun {
    /// Returns why this path has no copy, if it has none.
    pub(super) fn omission(&self, path: &Path) -> Option<Omission> {
        // The spans are sorted, so the last that holds the path is the innermost.
        let span = self.spans.iter().rfind(|span| path.starts_with(&span.coverage.root));
        span.map_or(Some(Omission::Outside), |span| span.coverage.omission(path))
    }

    /// Says why this path, or something in it that `matters`, has no copy.
    fn obstacle_at(&self, path: &Path, matters: fn(Omission) -> bool) -> Option<String> {
        let inside = || self.spans.iter().find_map(|span| span.coverage.left_out_in(path, matters));
        let (path, omission) = self.omission(path).map(|omission| (path, omission)).or_else(inside)?;
        match self.failures.iter().rfind(|(root, _)| omission == Omission::Outside && path.starts_with(root)) {
            Some((_, reason)) => Some(reason.clone()),
            None => Some(format!("{} has no copy, because {}.", path.display(), explain(omission))),
        }
    }
}

/// Returns a clause that says why something is left out.
pub(super) fn explain(omission: Omission) -> String {
    match omission {
        Omission::Packages => "node_modules is left out".into(),
        Omission::Environment => "virtual environments are left out".into(),
        Omission::Cache => "folders with a CACHEDIR.TAG are left out".into(),
        Omission::Large => format!("files over {} MB are left out", MAX_FILE_BYTES / 1_000_000),
        Omission::Unreadable => "it could not be read".into(),
        Omission::Special => "it is a socket, a pipe or a device".into(),
        Omission::Excluded => "Wicket's own files are left out".into(),
        Omission::Outside => "it is in none of the copied folders".into(),
    }
}
