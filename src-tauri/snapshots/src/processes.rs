//! Asks `/proc` which processes have files open or mapped. On any system but Linux, the answer is none.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use crate::codec::path_from;

/// On Windows, `/proc` is a folder that anyone may make on the current drive, and Wine shows that of its host there.
const HAS_PROC: bool = cfg!(target_os = "linux");

/// A process that has a file open for writing.
#[derive(Debug, Clone, PartialEq)]
pub struct Holder {
    pub process: u32,
    pub program: String,
    pub path: PathBuf,
    /// Its parent, that one's parent, and so on.
    pub ancestors: Vec<u32>,
}

pub(crate) fn all() -> Vec<u32> {
    if !HAS_PROC {
        return Vec::new();
    }
    let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect()
}

/// Returns a process and all that descend from it.
pub fn family(process: u32) -> Vec<u32> {
    let mut found = vec![process];
    let mut next = 0;
    while let Some(&process) = found.get(next).filter(|_| HAS_PROC) {
        for thread in fs::read_dir(format!("/proc/{process}/task")).into_iter().flatten().flatten() {
            let children = fs::read_to_string(thread.path().join("children")).unwrap_or_default();
            found.extend(children.split_whitespace().filter_map(|child| child.parse::<u32>().ok()));
        }
        next += 1;
    }
    found
}

/// Returns the files under `root` that a process can write through memory. Such a write raises no event, and need not
/// change the file's times.
pub(crate) fn mapped_files(process: u32, root: &Path) -> Vec<PathBuf> {
    if !HAS_PROC {
        return Vec::new();
    }
    let maps = fs::read(format!("/proc/{process}/maps")).unwrap_or_default();
    let shared = maps.split(|&byte| byte == b'\n').filter_map(|line| {
        let mut fields = line.splitn(6, |&byte| byte == b' ');
        matches!(fields.nth(1)?, [_, b'w', _, b's']).then(|| fields.nth(3))?
    });
    shared.map(|path| path_from(path.trim_ascii_start())).filter(|path| path.starts_with(root)).collect()
}

/// Finds the processes that would go on writing to the old file if one of these were replaced.
pub fn holders(paths: &HashSet<&Path>) -> Vec<Holder> {
    let mut holders = Vec::new();
    for process in all() {
        for handle in fs::read_dir(format!("/proc/{process}/fd")).into_iter().flatten().flatten() {
            // The link's own mode says how the file was opened.
            if let Ok(path) = fs::read_link(handle.path())
                && paths.contains(path.as_path())
                && handle.metadata().is_ok_and(|link| !link.permissions().readonly())
            {
                let ancestors = std::iter::successors(parent(process), |&process| parent(process)).collect();
                holders.push(Holder { process, program: program(process), path, ancestors });
            }
        }
    }
    holders
}

fn program(process: u32) -> String {
    fs::read_to_string(format!("/proc/{process}/comm")).unwrap_or_default().trim().into()
}

fn parent(process: u32) -> Option<u32> {
    let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    status.lines().find_map(|line| line.strip_prefix("PPid:")?.trim().parse().ok()).filter(|parent| *parent != 0)
}
