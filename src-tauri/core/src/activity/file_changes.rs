//! What calls, sessions and questions say about changes to files. The `undo` feature works it out.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// Whether a call's changes can be taken back. It is a promise made before the call runs.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Undoability {
    Yes,
    No {
        /// Why not, as a sentence.
        reason: String,
    },
}

/// How many files a call or a session has changed. A database or a repository counts as one.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct ChangeCount {
    pub files: u32,
    /// How many of them something else may have changed.
    pub uncertain: u32,
    /// How many of them have been undone.
    pub undone: u32,
    /// The lines that a call has added and removed, if those of all its certain changes were counted.
    pub added: Option<u32>,
    pub removed: Option<u32>,
}

impl ChangeCount {
    /// An SQL expression for the count of the row of `calls` in hand. It gives JSON, or null for no changes.
    pub(crate) const OF_CALL: &str = "(
        SELECT json_object(
            'files', count(*), 'uncertain', count(doubt), 'undone', sum(undone),
            'added', iif(min(added NOTNULL OR doubt NOTNULL), sum(added) FILTER (WHERE doubt ISNULL), NULL),
            'removed', iif(min(removed NOTNULL OR doubt NOTNULL), sum(removed) FILTER (WHERE doubt ISNULL), NULL))
        FROM changes WHERE changes.call = calls.id AND is_listed HAVING count(*) > 0)";

    /// Returns an SQL expression for the count of the session whose id is in the column `id`. A file that the session
    /// first added and last removed is not counted.
    pub(crate) fn of_session(id: &str) -> String {
        format!(
            "(SELECT json_object('files', count(*), 'uncertain', sum(is_uncertain), 'undone', sum(is_undone)) FROM (
                SELECT min(doubt NOTNULL AND doubt != 'own_overlap') AS is_uncertain, min(undone) AS is_undone
                FROM changes WHERE changes.session = {id} AND is_listed GROUP BY changes.path
                HAVING min(call) IS NOT min(call) FILTER (WHERE change = 'added')
                    OR max(call) IS NOT max(call) FILTER (WHERE change = 'removed')
            ) HAVING count(*) > 0)"
        )
    }

    pub(crate) fn read(json: Option<&str>) -> Option<Self> {
        serde_json::from_str(json?).ok()
    }
}
