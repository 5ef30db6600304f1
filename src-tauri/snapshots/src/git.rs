//! Reads enough of a Git repository's files to name a change to them. It never runs Git, since a repository's own
//! settings can make Git run any program.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;
use wicket_base::paths::canonical;

use crate::codec::Reader;
use crate::entry::is_folder;
use crate::{Change, Entry, Item, Lease, MAX_FILE_BYTES};

const SHORT_ID: usize = 7;
const MAX_POINTER_BYTES: u64 = 8192;

/// What has happened to a repository.
#[derive(Debug, Clone, PartialEq)]
pub struct RepositoryChange {
    /// A few words, such as "commit 3f2a9c1".
    pub summary: String,
    /// Whether a remote has one of the new commits. It is `None` if there are none.
    pub is_pushed: Option<bool>,
}

/// Returns the `.git` folder that this path is, or is in.
pub(crate) fn repository_of<'a>(root: &Path, path: &'a Path) -> Option<&'a Path> {
    path.ancestors().take_while(|above| above.starts_with(root)).filter(|above| above.ends_with(".git")).last()
}

/// Returns where Git keeps the metadata of the repository that `folder` is in. For a linked worktree, a submodule or a
/// folder deep in a repository, that is outside `folder`.
pub fn git_folders(folder: &Path) -> Vec<PathBuf> {
    let follow = |file: &Path, prefix: &str| {
        file.metadata().ok().filter(|found| found.is_file() && found.len() <= MAX_POINTER_BYTES)?;
        let text = std::fs::read_to_string(file).ok()?;
        canonical(file.parent()?.join(text.strip_prefix(prefix)?.trim())).ok()
    };
    let entry = folder.ancestors().map(|above| above.join(".git")).find(|entry| entry.exists());
    let own = entry.and_then(|entry| follow(&entry, "gitdir:").or_else(|| canonical(&entry).ok()));
    let common = own.as_ref().and_then(|own| follow(&own.join("commondir"), ""));
    own.into_iter().chain(common).collect()
}

/// Whether the path is in the object database of a repository, of one of its submodules, or of Git LFS.
pub(crate) fn is_object(root: &Path, path: &Path) -> bool {
    let Some(inner) = repository_of(root, path).and_then(|it| path.strip_prefix(it).ok()) else { return false };
    // A branch may be called "objects" too.
    let mut names = inner.iter().take_while(|name| *name != "refs" && *name != "logs");
    names.any(|name| name == "objects") && names.next().is_some()
}

pub(crate) fn is_added_object(root: &Path, change: &Change) -> bool {
    change.before.is_none() && !is_folder(change.after.as_ref()) && is_object(root, &change.path)
}

/// Whether there is more to the item than new folders for objects and a refreshed index.
pub(crate) fn has_changed(lease: &Lease, item: &Item) -> bool {
    item.changes.iter().any(|Change { path, before, after }| {
        !(before.is_none() && is_object(&item.root, path)
            || is_equivalent(lease, path, before.as_ref(), after.as_ref()))
    })
}

/// Whether two entries are equal, or are Git indexes that stage the same. Even `git status` rewrites the index, to
/// note the files' times.
pub(crate) fn is_equivalent(lease: &Lease, path: &Path, one: Option<&Entry>, other: Option<&Entry>) -> bool {
    let staged = |entry: Option<&Entry>| {
        let bytes = lease.read(entry?)?;
        [20, 32].into_iter().find_map(|id_bytes| staged_files(&bytes, id_bytes))
    };
    let is_index = || path.ends_with("index") && path.iter().any(|name| name == ".git");
    one == other || is_index() && staged(one).is_some_and(|one| Some(one) == staged(other))
}

/// Returns the mode, id, flags and name of each entry of an index, as `gitformat-index` describes them.
fn staged_files(index: &[u8], id_bytes: usize) -> Option<Vec<u8>> {
    let mut reader = Reader(index.strip_prefix(b"DIRC")?);
    let version = u32::from_be_bytes(reader.array()?);
    let mut staged = Vec::new();
    for _ in 0..u32::from_be_bytes(reader.array()?) {
        let start = reader.0.len();
        staged.extend(&reader.bytes(40)?[24..28]);
        staged.extend(reader.bytes(id_bytes)?);
        let flags = u16::from_be_bytes(reader.array()?);
        staged.extend(flags.to_be_bytes());
        if flags & 0x4000 != 0 {
            staged.extend(reader.bytes(2)?);
        }
        if version == 4 {
            staged.extend(reader.bytes(reader.0.iter().position(|byte| byte & 0x80 == 0)? + 1)?);
        }
        let name = reader.bytes(reader.0.iter().position(|&byte| byte == 0)? + 1)?;
        staged.extend(name);
        if version != 4 {
            // The length in the flags shows whether the ids have the size that was assumed.
            if usize::from(flags & 0xfff) != (name.len() - 1).min(0xfff) {
                return None;
            }
            let length = start - reader.0.len();
            reader.bytes(length.next_multiple_of(8) - length)?;
        }
    }
    Some(staged)
}

/// Returns the old id, the new id and the message of each line of a reflog.
fn reflog(text: &str) -> impl Iterator<Item = (&str, &str, &str)> {
    text.lines().filter_map(|line| {
        let mut words = line.split(' ');
        Some((words.next()?, words.next()?, line.split_once('\t')?.1))
    })
}

fn starts_with_any(message: &str, starts: &[&str]) -> bool {
    starts.iter().any(|start| message.starts_with(start))
}

/// Whether a line of a reflog is about a new commit. Libraries such as GitPython write only the commit's own message,
/// so this goes by what Git writes for everything else.
fn is_commit(message: &str) -> bool {
    !starts_with_any(message, &["checkout: ", "reset: ", "rebase (", "clone: ", "pull", "Branch: "])
        && !message.ends_with(": Fast-forward")
}

fn texts_in(path: &Path) -> impl Iterator<Item = String> {
    let files = WalkDir::new(path).follow_root_links(false).into_iter().flatten();
    let files = files.filter(|file| file.metadata().is_ok_and(|it| it.is_file() && it.len() <= MAX_FILE_BYTES));
    files.filter_map(|file| Some(String::from_utf8_lossy(&std::fs::read(file.path()).ok()?).into_owned()))
}

/// Whether a remote branch is or was at one of these commits, or at a commit that was made here on top of one.
fn is_pushed(repository: &Path, commits: &[String]) -> bool {
    let mut ids: HashSet<String> = commits.iter().cloned().collect();
    for text in texts_in(&repository.join("logs/HEAD")) {
        for (old, new, message) in reflog(&text) {
            if ids.contains(old) && !starts_with_any(message, &["checkout: ", "reset: ", "rebase", "commit (amend)"]) {
                ids.insert(new.into());
            }
        }
    }
    let names_one = |line: &str| line.split(' ').take(2).any(|word| ids.contains(word));
    let mut remote = ["refs/remotes", "logs/refs/remotes"]
        .into_iter()
        .flat_map(|it| texts_in(&repository.join(it)).collect::<Vec<_>>());
    remote.any(|text| text.lines().any(names_one))
        || texts_in(&repository.join("packed-refs"))
            .any(|text| text.lines().any(|line| line.contains(" refs/remotes/") && names_one(line)))
}

impl Lease {
    /// Describes an item of the kind `Repository`.
    pub fn describe_repository(&self, item: &Item) -> RepositoryChange {
        let text = |entry: &Option<Entry>| {
            String::from_utf8_lossy(&entry.as_ref().and_then(|entry| self.read(entry)).unwrap_or_default()).into_owned()
        };
        let change =
            |name: &str| item.changes.iter().find(|it| it.path == item.path.join(name) && it.before != it.after);
        let commits_between = |earlier: &Option<Entry>, later: &Option<Entry>| -> Vec<String> {
            let later = text(later);
            let added = reflog(later.strip_prefix(&text(earlier)).unwrap_or_default());
            let is_id = |id: &str| id.len() >= 40 && id.bytes().all(|byte| byte.is_ascii_hexdigit());
            let commits = added.filter(|(old, new, message)| old != new && is_id(new) && is_commit(message));
            let mut commits: Vec<String> = commits.map(|(_, new, _)| new.into()).collect();
            commits.dedup();
            commits
        };
        let log = change("logs/HEAD");
        let made = log.map(|log| commits_between(&log.before, &log.after)).unwrap_or_default();
        let taken_back = log.map(|log| commits_between(&log.after, &log.before)).unwrap_or_default();
        let name = |commits: &[String]| match commits {
            [] => None,
            [only] => Some(format!("commit {}", &only[..SHORT_ID])),
            [.., last] => Some(format!("{} commits, up to {}", commits.len(), &last[..SHORT_ID])),
        };
        let heads = item.path.join("refs").join("heads");
        let mut branches =
            item.changes.iter().filter(|it| it.before.iter().chain(&it.after).any(|it| it.hash().is_some()));
        let branch = branches.find_map(|change| change.path.strip_prefix(&heads).ok());
        let head = change("HEAD").map(|head| text(&head.after));

        let summary = if item.own_change().is_some_and(|own| own.after.is_none()) {
            "the repository".into()
        } else if let Some(commits) = name(&made) {
            commits
        } else if let Some(commits) = name(&taken_back) {
            format!("{commits} taken back")
        } else if item.own_change().is_some_and(|own| own.before.is_none()) {
            "a new repository".into()
        } else if let Some(branch) = head.as_ref().and_then(|head| head.trim().strip_prefix("ref: refs/heads/")) {
            format!("switch to {branch}")
        } else if let Some(branch) = branch {
            format!("branch {}", branch.display())
        } else if change("index").is_some() {
            "staged changes".into()
        } else {
            "metadata".into()
        };
        RepositoryChange { summary, is_pushed: (!made.is_empty()).then(|| is_pushed(&item.path, &made)) }
    }
}
