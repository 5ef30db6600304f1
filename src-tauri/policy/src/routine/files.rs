//! Checks that the paths of a call stay inside the project, and clear of the protected files.

use std::path::{Path, PathBuf};

use wicket_base::places::{Place, System};

use super::implied;
use super::protected::{Touch, kind_of};
use super::{Objection, Work};
use crate::conditions::Resolve;
use crate::names::{has_any, words};
use crate::paths::{NamedPath, is_base, looks_like_path, named_paths};
use crate::tools::Risk;

/// What is known of the disk that a local server works on. The gate supplies it, because this crate reads none.
#[derive(Clone, Copy)]
pub struct Disk<'a> {
    pub system: System,
    pub home: &'a Path,
    /// The folder that the server's instance runs in.
    pub working_folder: Option<&'a Path>,
    /// The instance's roots, in the order in which it is told of them.
    pub roots: &'a [PathBuf],
    /// The folders that the server was given. They are the bounds where there is no project.
    pub folders: &'a [PathBuf],
    pub resolve: Resolve<'a>,
    /// Lists all that a folder holds, at any depth. It returns `None` if that is too much, or cannot be read.
    pub contents: &'a (dyn Fn(&Path) -> Option<Vec<PathBuf>> + Sync),
}

/// How much is asked of a call's paths.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Demand {
    Unprotected,
    UnprotectedAndInside,
}

pub(super) fn check(work: &Work, demand: Demand) -> Result<(), Objection> {
    let mut paths = named_paths(work.arguments);
    if paths.iter().any(|path| is_base(&path.key) && !work.tool.signature.parameters.contains_key(&path.key)) {
        // The server does not know this argument, so its relative paths do not start there.
        paths.iter_mut().for_each(|path| path.base = None);
    }
    let touch = touch_of(work, &paths);
    let touch_at = |path: &NamedPath| match touch {
        Touch::Read if path.is_output(work.tool.signature) => Touch::Write,
        // Git's `repo_path` says where the call works, and is not itself moved.
        Touch::Move if is_base(&path.key) => Touch::Write,
        touch => touch,
    };
    for path in &paths {
        match &work.disk {
            Some(disk) => check_local(work, disk, path, touch_at(path), demand)?,
            None => check_spelling(path.text, touch_at(path))?,
        }
        // An argument such as `files` may list its paths with spaces between them.
        if path.key.ends_with('s') && path.text.contains(' ') {
            for text in path.text.split_whitespace().skip(1) {
                check_likely(work, &NamedPath { text, ..path.clone() }, touch_at(path), demand)?;
            }
            check_spelling(path.text.split(' ').next().unwrap_or_default(), touch_at(path))?;
        }
    }
    let base = paths.iter().find(|path| path.is_base() && work.tool.signature.parameters.contains_key(&path.key));
    for (key, text) in implied::likely_paths(work.arguments, work.tool.signature) {
        let path = NamedPath { key, text, base: base.map(|base| base.text) };
        check_likely(work, &path, touch_at(&path), demand)?;
    }
    implied::decoded(work.arguments).iter().try_for_each(|arguments| check(&Work { arguments, ..*work }, demand))
}

/// Judges a text that may as well be a branch or a selector, so that it asks only if it would do harm as a path.
fn check_likely(work: &Work, path: &NamedPath, touch: Touch, demand: Demand) -> Result<(), Objection> {
    let text = path.text;
    if text.contains("://") {
        return Ok(());
    }
    // Git spells a file of a commit as `HEAD:.env`.
    text.split(':').try_for_each(|part| check_spelling(part, touch))?;
    let Some(disk) = &work.disk else { return Ok(()) };
    let may_leave = looks_like_path(text)
        || text.split(['/', '\\']).any(|name| name == "..")
        || (text.starts_with(['~', '$', '%']) && text.contains(['/', '\\']));
    let is_plain = (1..256).contains(&text.len()) && text.chars().all(|c| c.is_alphanumeric() || "._-/".contains(c));
    let has_start = path.base.is_some() || relative_start(work, disk).is_some();
    let may_be_path = may_leave || (is_plain && has_start);
    if !may_be_path {
        return Ok(());
    }
    match check_local(work, disk, path, touch, demand) {
        Err(Objection::UnclearPath(_)) if !may_leave => Ok(()),
        verdict => verdict,
    }
}

fn touch_of(work: &Work, paths: &[NamedPath]) -> Touch {
    const MOVES: [&str; 10] = ["move", "mv", "rename", "copy", "cp", "delete", "remove", "zip", "archive", "compress"];
    let mut keys = paths.iter().map(|path| &path.key).filter(|key| !is_base(key));
    let has_two_ends = keys.next().is_some_and(|first| keys.any(|key| key != first));
    match work.tool.risk {
        Risk::ReadOnly => Touch::Read,
        Risk::Writes if work.tool.is_closed && !has_two_ends && !has_any(&words(work.tool.name), &MOVES) => {
            Touch::Write
        }
        _ => Touch::Move,
    }
}

/// Judges a path by its text alone, which some servers take for a list.
fn check_spelling(text: &str, touch: Touch) -> Result<(), Objection> {
    let kind = text.split([',', ';', '\n']).find_map(|item| {
        let names: Vec<&str> = item.trim().split(['/', '\\']).filter(|name| !matches!(*name, "" | ".")).collect();
        kind_of(&names, touch)
    });
    kind.map_or(Ok(()), |kind| Err(Objection::Protected { path: text.to_owned(), kind }))
}

/// Whether a server may expand the text into other paths than the one that it spells. A URL parser takes out `..` in
/// another way than the system does, so that counts too.
fn may_expand(text: &str) -> bool {
    let lower = text.to_ascii_lowercase();
    let body = lower.strip_prefix(r"\\?\").unwrap_or(&lower);
    let is_other_home = text.strip_prefix('~').is_some_and(|rest| !rest.is_empty() && !rest.starts_with(['/', '\\']));
    let is_list = text.split([',', ';']).skip(1).any(|item| item.trim_start().starts_with(['/', '\\', '~', '.']));
    is_other_home
        || is_list
        || text.starts_with("['")
        || text.trim().trim_matches(['"', '\'']) != text
        || text.starts_with(['$', '%'])
        || text.contains(char::is_control)
        || body.contains(['*', '?', '`'])
        || (body.contains('{') && body.contains(','))
        || (body.contains("://") && !text.starts_with("file:///"))
        || (body.starts_with("file:") && (!text.starts_with("file:///") || text.contains('#') || text.contains("..")))
        || ["${", "$(", "%2e", "%2f", "%5c"].iter().any(|mark| body.contains(mark))
}

fn check_local(work: &Work, disk: &Disk, path: &NamedPath, touch: Touch, demand: Demand) -> Result<(), Objection> {
    let text = || path.text.to_owned();
    // A dialog's title names a file from the project, and its reason does the same.
    let short = || {
        let inside = work.project.and_then(|project| Path::new(path.text).strip_prefix(project).ok()?.to_str());
        inside.filter(|inside| !inside.is_empty()).unwrap_or(path.text).to_owned()
    };
    let unclear = || Objection::UnclearPath(text());
    let place = |path: &Path| Place::of(path, disk.system);
    let bounds: Vec<Place> = match work.project {
        Some(project) => place(project).into_iter().collect(),
        None => disk.folders.iter().filter_map(|folder| place(folder)).collect(),
    };
    let must_be_inside = demand == Demand::UnprotectedAndInside;
    let outside = || Objection::Outside { path: text(), has_project: work.project.is_some() };
    if may_expand(path.text) {
        return Err(unclear());
    }
    let is_absolute = Place::read(path.text, disk.system).is_some();
    let start = if must_be_inside { relative_start(work, disk) } else { disk.working_folder };
    let Some(located) = (if is_absolute { Some(PathBuf::from(path.text)) } else { path.locate(start, disk.home) })
    else {
        return if must_be_inside { Err(Objection::Relative(text())) } else { check_spelling(path.text, touch) };
    };
    // Merely looking at a stranger's network share would send it the person's login, so the root is judged first.
    let root = place(&located).ok_or_else(unclear)?.root;
    if root.starts_with('\\') && bounds.iter().all(|bound| bound.root != root) {
        return Err(outside());
    }
    let readings = located.to_str().and_then(disk.resolve).ok_or_else(unclear)?;
    let check_names = |reading: &Path, is_resolved: bool| {
        let place = place(reading).ok_or_else(unclear)?;
        let inside = bounds.iter().filter_map(|bound| place.below(bound)).max_by_key(|names| names.len());
        if must_be_inside && is_resolved && inside.is_none() {
            return Err(outside());
        }
        // A short name that is left after resolving belongs to no file yet, and may belong to any by the time of the call.
        let below = inside.unwrap_or(&place.names);
        if is_resolved && below.iter().any(|name| disk.system.may_be_short_name(name)) {
            return Err(unclear());
        }
        // The project's own name counts, but not those above it: agents keep whole work trees below `.claude`.
        let names = &place.names[(place.names.len() - below.len()).saturating_sub(1)..];
        kind_of(names, touch).map_or(Ok(()), |kind| Err(Objection::Protected { path: short(), kind }))
    };
    check_names(&readings.real, true)?;
    if readings.tidied != readings.real {
        check_names(&readings.tidied, true)?;
    }
    if readings.written != readings.real {
        check_names(&readings.written, false)?;
    }
    if path.text.contains([',', ';']) {
        check_spelling(path.text, touch)?;
    }
    if touch == Touch::Move && readings.is_folder {
        let contents = (disk.contents)(&readings.real).ok_or_else(|| Objection::LargeFolder(text()))?;
        if let Some(file) = contents.iter().find(|file| check_names(file, false).is_err()) {
            let file = file.strip_prefix(&readings.real).unwrap_or(file).to_string_lossy().into_owned();
            return Err(Objection::HoldsProtected { path: short(), file });
        }
    }
    Ok(())
}

/// Where a relative path starts, if that is certain. A server may try its working folder or its first root.
fn relative_start<'a>(work: &Work<'a>, disk: &Disk<'a>) -> Option<&'a Path> {
    work.project
        .filter(|project| disk.working_folder == Some(project) && disk.roots.first().is_some_and(|it| it == project))
}
