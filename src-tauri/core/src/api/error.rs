//! The one error shape, kept whole across every boundary.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What a caller may branch on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ErrorCode {
    /// The request was wrong: an unknown name, a bad value.
    Invalid,
    /// A rule or the person said no.
    Refused,
    /// The server's launch settings have not been agreed to, or it is switched off.
    ConsentMissing,
    /// The server wants the person to sign in.
    SignInNeeded,
    /// The issuer registers no clients by itself, so the server's setup must name one.
    ClientNeeded,
    /// The keychain is absent, locked or silent.
    Keychain,
    /// The server could not be reached, or died.
    Unreachable,
    /// The server was not started, because it cannot be confined as its settings ask.
    Confinement,
    TimedOut,
    Cancelled,
    /// The server answered with a protocol error, or with something unreadable.
    Server,
    /// `mcp.json` cannot be used as it stands.
    Config,
    Other,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS, thiserror::Error)]
#[error("{message}")]
#[ts(rename = "ApiError")]
pub struct Error {
    pub code: ErrorCode,
    /// The cause, as a sentence. It may quote a server.
    pub message: String,
    /// The next step, as a sentence.
    pub hint: Option<String>,
}

impl Error {
    pub fn new(code: ErrorCode, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), hint: None }
    }

    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(ErrorCode::Invalid, message)
    }

    pub fn other(message: impl Into<String>) -> Self {
        Self::new(ErrorCode::Other, message)
    }

    pub fn hint(mut self, hint: impl Into<String>) -> Self {
        self.hint = Some(hint.into());
        self
    }

    pub(crate) fn file(action: &str, path: &std::path::Path, cause: impl std::fmt::Display) -> Self {
        Self::other(format!("Could not {action} {}: {cause}.", path.display()))
            .hint("Check its permissions and that the disk has room.")
    }
}

/// One way in which a value breaks its schema.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct FieldError {
    /// A JSON Pointer to the field; a missing field is named itself. Empty means the whole value.
    pub path: String,
    pub message: String,
}
