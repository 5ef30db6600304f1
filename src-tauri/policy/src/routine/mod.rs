//! Routine work: the calls that are ordinary enough to run unasked, and the reason why another is not.
//!
//! A call is routine when all of these hold:
//!
//! 1. It carries no code to run, and it only reads, can be undone, or writes harmlessly.
//! 2. Its paths are inside the project.
//! 3. It touches no protected file.
//! 4. Its destinations are known.

mod code;
mod files;
mod implied;
mod objection;
pub mod protected;
#[cfg(test)]
pub(crate) mod tests;

use std::path::Path;

use serde_json::Value;

pub use self::code::carries_code;
use self::files::Demand;
pub use self::files::Disk;
pub use self::objection::Objection;
use crate::destinations::{Destination, DestinationKind, takes_destinations};
use crate::labels::Profile;
use crate::paths::{may_write, named_paths};
use crate::tools::Risk;

/// The facts by which a call is judged to be routine.
#[derive(Clone, Copy)]
pub struct Work<'a> {
    pub tool: Profile<'a>,
    pub arguments: &'a Value,
    pub session: i64,
    pub project: Option<&'a Path>,
    /// Absent for a remote server, whose paths are its own matter.
    pub disk: Option<Disk<'a>>,
    pub is_undoable: bool,
    pub destinations: &'a [Destination],
    /// The other servers whose data the session holds.
    pub data_sources: &'a [String],
}

/// Returns why the call is routine, as a clause, or what keeps it from being so.
pub fn judge(work: &Work) -> Result<&'static str, Objection> {
    if carries_code(work.arguments, work.tool) {
        return Err(Objection::Code);
    }
    // What is particular to this call is said first, since it is what the person must look at.
    files::check(work, Demand::UnprotectedAndInside)?;
    check_destinations(work, &[])?;
    let is_read_by_server = |key: &str| work.tool.signature.takes(key);
    let has_destination = work.destinations.iter().any(|one| is_read_by_server(&one.key) && one.is_certain());
    let has_true_paths = || named_paths(work.arguments).iter().all(|path| is_read_by_server(&path.key));
    match work.tool.risk {
        risk if !may_write(risk, work.tool.signature, work.arguments) => {
            Ok(if has_destination { "it only reads, from a place that you know" } else { "it only reads" })
        }
        _ if work.is_undoable && has_true_paths() => Ok("its changes can be undone"),
        Risk::Writes if has_destination => Ok("it destroys nothing, and goes only to places that you know"),
        Risk::Writes if work.tool.is_closed => Ok("it destroys nothing, and reaches nobody else"),
        Risk::Writes => Err(Objection::NamesNobody),
        Risk::ReadOnly => Err(Objection::SavesFile),
        Risk::Destructive => Err(Objection::Destructive),
        Risk::Undeclared => Err(Objection::Undeclared),
    }
}

/// Checks a call against a rule for known destinations. Code could reach any destination, so it never passes.
pub fn check_known(work: &Work, also: &[String], must_stay_in_project: bool) -> Result<(), Objection> {
    if carries_code(work.arguments, work.tool) {
        return Err(Objection::Code);
    }
    files::check(work, if must_stay_in_project { Demand::UnprotectedAndInside } else { Demand::Unprotected })?;
    check_destinations(work, also)
}

pub fn check_unprotected(work: &Work) -> Result<(), Objection> {
    files::check(work, Demand::Unprotected)
}

fn check_destinations(work: &Work, also: &[String]) -> Result<(), Objection> {
    if let Some(unclear) = work.destinations.iter().find(|one| one.kind == DestinationKind::Unclear) {
        return Err(Objection::UnclearDestination(unclear.written.clone()));
    }
    if let Some(new) = work.destinations.iter().find(|one| one.is_new() && !also.contains(&one.value)) {
        return Err(Objection::NewDestination(new.value.clone()));
    }
    match work.destinations.iter().find(|one| !one.unseen_data.is_empty()) {
        Some(url) if !work.data_sources.is_empty() => {
            Err(Objection::Query { host: url.value.clone(), sources: work.data_sources.join(" and ") })
        }
        _ => Ok(()),
    }
}

/// Whether no call of a tool is routine, whatever its arguments and however its server is confined.
pub fn is_never_routine(tool: Profile, is_local: bool) -> bool {
    code::runs_code(tool.name) || (!is_local && matches!(tool.risk, Risk::Destructive | Risk::Undeclared))
}

/// Whether some calls of a tool can be routine. `is_local` says whether Wicket can copy the files that it changes.
pub fn may_be_routine(tool: Profile, is_local: bool) -> bool {
    let mut names = tool.signature.parameters.keys();
    !is_never_routine(tool, is_local)
        && match tool.risk {
            Risk::ReadOnly => true,
            Risk::Writes => tool.is_closed || names.any(|name| takes_destinations(name, tool)),
            _ => tool.is_closed && names.any(|name| crate::paths::names_path(name)),
        }
}
