//! The file of saved checks, which a server's author commits: calls, and what must hold of their results.

mod append;
mod parse;
#[cfg(test)]
mod tests;
pub mod variables;

use std::path::Path;

use serde::{Deserialize, Serialize};
use ts_rs::TS;
use wicket_base::{Error, Result};

pub use self::append::append;
pub use self::parse::parse;

pub const FILE_NAME: &str = "wicket-checks.json";

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct CheckFile {
    /// The name of the server that the checks call.
    pub server: String,
    pub checks: Vec<Check>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct Check {
    pub name: String,
    pub tool: String,
    /// The arguments as JSON text, with their variables unresolved.
    pub arguments: String,
    pub expect: Expectation,
    /// The line of the file on which the check begins, or 0 if it is not saved yet.
    pub line: usize,
}

/// What must hold of a result. Every part that is set must hold.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Expectation {
    pub is_error: bool,
    /// The whole of the result's text.
    pub text: Option<String>,
    /// Passages of the result's text.
    pub contains: Vec<String>,
    /// A regular expression that matches somewhere in the result's text.
    pub matches: Option<String>,
    /// JSON text that the result's data must equal, apart from the members that it does not name.
    pub data: Option<String>,
}

pub fn read(path: &Path) -> Result<CheckFile> {
    if !path.exists() {
        return Err(Error::invalid(format!("There is no file {}.", path.display()))
            .hint("Name the file of checks, or make one: run a tool in the window, and choose Save as check."));
    }
    parse(path, &crate::file::read(path)?)
}
