//! Says what SQLite's errors mean for the person, and what to do next.

use std::path::{Path, PathBuf};

use parking_lot::Mutex;
use sqlx::migrate::MigrateError;

use crate::Error;
use crate::error::{FREE_SPACE, MAKE_WRITABLE};

// From https://www.sqlite.org/rescode.html. The low byte of an extended code is its primary code.
const PERM: u32 = 3;
const BUSY: u32 = 5;
const READONLY: u32 = 8;
const INTERRUPT: u32 = 9;
const CORRUPT: u32 = 11;
const FULL: u32 = 13;
const CANTOPEN: u32 = 14;
const NOTADB: u32 = 26;
/// The WAL index could not grow. A full disk gives this code when the database is opened.
const IOERR_SHMSIZE: u32 = 4874;

/// The database's path, for messages. SQLite's errors do not name their file, and a process has only one database.
static PATH: Mutex<PathBuf> = Mutex::new(PathBuf::new());

/// Sets the path that error messages give for the database.
pub fn name_file(path: &Path) {
    *PATH.lock() = path.into();
}

fn file() -> String {
    PATH.lock().display().to_string()
}

fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::other(format!("{} is damaged: {cause}.", file())).hint(
        "Quit Wicket and move that file to another folder, with wicket.sqlite-wal if there is one. Wicket then starts \
         with your servers, but without your rules, secrets, activity and chats.",
    )
}

/// Returns the error for a database that a newer version of Wicket has migrated.
pub fn newer() -> Error {
    Error::other(format!("{} was written by a newer Wicket.", file()))
        .hint("Update Wicket and start it again. This version leaves the file as it is.")
}

/// Returns SQLite's extended result code, or 0 for an error that is not SQLite's.
fn code_of(cause: &sqlx::Error) -> u32 {
    cause.as_database_error().and_then(|cause| cause.code()?.parse().ok()).unwrap_or_default()
}

pub fn is_busy(cause: &sqlx::Error) -> bool {
    code_of(cause) & 0xff == BUSY
}

pub fn is_interrupted(cause: &sqlx::Error) -> bool {
    code_of(cause) == INTERRUPT
}

impl From<sqlx::Error> for Error {
    fn from(cause: sqlx::Error) -> Self {
        let words = cause.as_database_error().map_or_else(|| cause.to_string(), |cause| cause.message().to_owned());
        of_code(code_of(&cause), &words)
    }
}

/// Takes SQLite's extended result code and its own words.
pub fn of_code(code: u32, words: &str) -> Error {
    match (code & 0xff, code) {
        (FULL, _) | (_, IOERR_SHMSIZE) => {
            Error::other(format!("The disk that holds {} is full.", file())).hint(FREE_SPACE)
        }
        (PERM | READONLY | CANTOPEN, _) => {
            Error::other(format!("Could not write to {}: {words}.", file())).hint(MAKE_WRITABLE)
        }
        (CORRUPT | NOTADB, _) => damaged(words),
        (BUSY, _) => Error::other(format!("Another program keeps {} locked.", file()))
            .hint("Close that program, then try again."),
        _ => Error::other(format!("Could not use {}: {words}.", file()))
            .hint("Check that its disk works, and that your quota there has room."),
    }
}

pub fn of_migration(cause: MigrateError) -> Error {
    match cause {
        MigrateError::Execute(cause) | MigrateError::ExecuteMigration(cause, _) => cause.into(),
        MigrateError::VersionMissing(_) => newer(),
        MigrateError::VersionMismatch(_) => {
            Error::other(format!("{} was written by another build of Wicket, with other tables.", file()))
                .hint("Go back to that build, or set WICKET_HOME to a new folder for this one.")
        }
        cause => damaged(cause),
    }
}
