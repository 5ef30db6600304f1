//! A check that is about to be saved, and the result of running one.

use serde::Serialize;
use ts_rs::TS;
use wicket_config::checks::Check;
use wicket_policy::diff::DiffLine;

/// A recorded call as a check that expects the same result again.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct CheckDraft {
    /// The file to offer, if the server has one or its folder is known.
    pub path: Option<String>,
    /// It expects both the text and the data that the result had. The author keeps one of them.
    pub check: Check,
    /// The variables that have taken the place of secrets in the arguments.
    pub variables: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct CheckResult {
    pub status: CheckStatus,
    /// The call on record, unless the check ended before there was one.
    pub call: Option<i64>,
    pub duration_ms: Option<i64>,
    pub problems: Vec<CheckProblem>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum CheckStatus {
    Passed,
    Failed,
    /// The gate or the person did not let the call run.
    Refused,
}

/// One way in which a check failed.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct CheckProblem {
    pub message: String,
    /// The difference from what was expected (removed lines) to what came back (added lines).
    pub lines: Vec<DiffLine>,
}

impl CheckProblem {
    pub(super) fn plain(message: impl Into<String>) -> Self {
        Self { message: message.into(), lines: Vec::new() }
    }
}
