//! The error that ends a command: its exit status and its message.

use std::process::ExitCode;

use wicket_core::api::{Error, ErrorCode, FieldError};

use crate::terminal::{Tone, field_error, note, one_line};

pub type Result<T = (), E = Stop> = std::result::Result<T, E>;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Status {
    Failed = 1,
    Usage = 2,
    Refused = 3,
    Unreachable = 4,
    ToolError = 5,
    // A signal's status is 128 plus its number, as shells report it.
    Interrupted = 130,
    Terminated = 143,
}

/// An error that ends a command. Its text may quote a server, and is escaped when it is printed.
#[derive(Debug, Clone)]
pub struct Stop {
    pub status: Status,
    pub message: String,
    details: Vec<String>,
    hint: Option<String>,
}

impl Stop {
    pub fn new(status: Status, message: impl Into<String>) -> Self {
        Self { status, message: message.into(), details: Vec::new(), hint: None }
    }

    pub fn usage(message: impl Into<String>) -> Self {
        Self::new(Status::Usage, message)
    }

    pub fn from_runtime(cause: std::io::Error) -> Self {
        Self::new(Status::Failed, format!("Could not set up the process: {cause}."))
    }

    pub fn hint(mut self, hint: impl Into<String>) -> Self {
        self.hint = Some(hint.into());
        self
    }

    pub fn has_hint(&self, hint: &str) -> bool {
        self.hint.as_deref() == Some(hint)
    }

    /// Sets the hint unless the error already has one.
    pub fn or_hint(mut self, hint: String) -> Self {
        self.hint.get_or_insert(hint);
        self
    }

    pub fn details(mut self, lines: impl IntoIterator<Item = String>) -> Self {
        self.details.extend(lines);
        self
    }

    pub fn fields(self, errors: &[FieldError]) -> Self {
        self.details(errors.iter().map(field_error))
    }

    pub fn print(&self) {
        let mut lines = self.message.lines();
        note(format_args!("{} {}", Tone::Danger.on_stderr("error:"), one_line(lines.next().unwrap_or_default())));
        for line in lines.chain(self.details.iter().map(String::as_str)) {
            note(format_args!("  {}", one_line(line)));
        }
        if let Some(hint) = &self.hint {
            note(format_args!("{} {}", Tone::Good.on_stderr("hint:"), one_line(hint)));
        }
    }

    pub fn report(self) -> ExitCode {
        self.print();
        ExitCode::from(self.status as u8)
    }
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        let status = match error.code {
            ErrorCode::Invalid => Status::Usage,
            ErrorCode::Refused | ErrorCode::ConsentMissing | ErrorCode::SignInNeeded => Status::Refused,
            ErrorCode::Unreachable | ErrorCode::Confinement | ErrorCode::TimedOut => Status::Unreachable,
            ErrorCode::Cancelled
            | ErrorCode::Server
            | ErrorCode::Config
            | ErrorCode::ClientNeeded
            | ErrorCode::Keychain
            | ErrorCode::Other => Status::Failed,
        };
        Self { status, message: error.message, details: Vec::new(), hint: error.hint }
    }
}

/// Formats a command for a hint, quoted so that it can be pasted into a shell.
pub fn command_line(words: &[&str]) -> String {
    format!("`wicket {}`", shell_words::join(words))
}
