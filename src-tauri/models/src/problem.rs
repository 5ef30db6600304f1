//! Why a model could not answer, in terms that a person can act on.

use serde::{Deserialize, Serialize};
use ts_rs::TS;
use wicket_base::{Error, ErrorCode};

/// Why a turn cannot go on. The person's message is already stored, so `retry_turn` is always possible.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct Problem {
    pub kind: ProblemKind,
    /// The cause, as a sentence. It may quote the provider.
    pub message: String,
    /// The next step, as a sentence.
    pub hint: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ProblemKind {
    /// The key is missing or wrong. Edit the provider.
    Key,
    /// The model or its provider does not exist, or cannot do what was asked. Pick another.
    Model,
    RateLimit,
    Overloaded,
    Unreachable,
    /// The answer broke off, or Wicket died while it was coming.
    Cut,
    /// The model stopped at its limit for one answer.
    OutputLimit,
    /// The chat does not fit the model's context, and no summary can make it fit.
    ContextFull,
    Other,
}

impl Problem {
    pub fn new(kind: ProblemKind, message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self { kind, message: message.into(), hint: hint.into() }
    }

    pub fn of(kind: ProblemKind, error: Error) -> Self {
        Self::new(kind, error.message, error.hint.unwrap_or_else(|| "Retry.".into()))
    }
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        Self::of(ProblemKind::Other, error)
    }
}

impl From<Problem> for Error {
    fn from(problem: Problem) -> Self {
        let code = match problem.kind {
            ProblemKind::Unreachable | ProblemKind::Overloaded | ProblemKind::Cut => ErrorCode::Unreachable,
            _ => ErrorCode::Other,
        };
        Self::new(code, problem.message).hint(problem.hint)
    }
}
