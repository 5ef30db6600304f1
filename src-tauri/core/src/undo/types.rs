//! The types that describe changed files and undos to front ends.

use serde::{Deserialize, Serialize};
use ts_rs::TS;
use wicket_mcp::tools::Progress;

/// Whose changes are meant. A call may itself be an undo.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ChangesOf {
    Call(i64),
    Session(i64),
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, TS, sqlx::Type)]
#[serde(rename_all = "snake_case")]
#[sqlx(rename_all = "snake_case")]
pub enum FileChangeKind {
    Added,
    Modified,
    Removed,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum FileKind {
    File,
    Folder,
    Link,
    /// A SQLite database with its journals.
    Database,
    /// A Git repository's metadata.
    Repository,
}

/// One thing that has changed, and that is undone as a whole.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct FileChange {
    /// The absolute path, by which the other commands select it.
    pub path: String,
    pub change: FileChangeKind,
    pub kind: FileKind,
    /// What to call it: its path within the copied folder, or words such as "Git: commit 3f2a9c1, not pushed".
    pub name: String,
    /// The numbers of added and removed lines, for a text that has been compared.
    pub added: Option<u32>,
    pub removed: Option<u32>,
    /// Whether a repository's new commits have reached a remote.
    pub pushed: Option<bool>,
    /// Something else may have made the change, so it is undone only when it is selected.
    pub uncertain: bool,
    /// Something else has changed it since, so undoing it is a conflict.
    pub edited_since: bool,
    pub undone: bool,
    /// The undo that took it back, if that can still be undone in turn, which redoes this change.
    pub undone_by: Option<i64>,
    /// Whether there is a copy to go back to.
    pub copied: bool,
    /// Why there is no copy, or else why the change is uncertain, as a sentence.
    pub note: Option<String>,
}

/// What an undo did. If it has conflicts, it wrote nothing.
#[derive(Debug, Clone, Default, PartialEq, Serialize, TS)]
pub struct UndoReport {
    /// The undo's own row on record, which can be undone in turn. There is none if nothing was written.
    pub id: Option<i64>,
    /// The changes that were taken back.
    pub undone: Vec<FileChange>,
    /// The paths that have changed since.
    pub conflicts: Vec<String>,
    /// The changes that were passed over, because they are uncertain or have no copy.
    pub skipped: Vec<FileChange>,
    /// The added folders that stay, because other files are in them.
    pub kept: Vec<String>,
}

/// A copy that takes long enough to be shown, as the first of a folder does.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct CopyProgress {
    pub folder: String,
    /// It counts files, and has no total while they are being listed.
    pub progress: Progress,
}
