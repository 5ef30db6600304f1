//! Recognises a SQLite database with its journals, and tells whether two states of one hold the same data.

use std::path::{Path, PathBuf};

use crate::codec::{Reader, path_from};
use crate::{Change, Entry, Lease, path_bytes};

const MAGIC: &[u8] = b"SQLite format 3\0";
/// The endings of a database's files, in the order of their paths.
const SUFFIXES: [&str; 4] = ["", "-journal", "-shm", "-wal"];

pub(crate) fn members(database: &Path) -> impl Iterator<Item = PathBuf> {
    SUFFIXES.iter().map(|suffix| path_from(&[path_bytes(database), suffix.as_bytes()].concat()))
}

/// Returns the database that this path is, or is a journal of.
pub(crate) fn database_of(lease: &Lease, path: &Path, change_at: &dyn Fn(&Path) -> Change) -> Option<PathBuf> {
    let candidates = SUFFIXES.iter().rev().filter_map(|suffix| path_bytes(path).strip_suffix(suffix.as_bytes()));
    candidates.map(path_from).find(|database| {
        let Change { before, after, .. } = change_at(database);
        // A journal must not be restored by itself beside a database that is too large to copy.
        let is_database =
            |entry: &Entry| lease.starts_with(entry, MAGIC) || database != path && entry.omission().is_some();
        let is_plain = |entry: &Entry| matches!(entry, Entry::File { .. } | Entry::LeftOut { .. });
        let is_only_files =
            || members(database).map(|it| change_at(&it)).all(|it| it.before.iter().chain(&it.after).all(is_plain));
        before.iter().chain(&after).any(is_database) && is_only_files()
    })
}

/// Whether more has changed than a reader changes, which is the shared memory and whether an empty journal exists.
pub(crate) fn has_changed(members: &[Change]) -> bool {
    let filled = |entry: &Option<Entry>| entry.clone().filter(|it| it.size() > 0 || it.omission().is_some());
    members.iter().enumerate().any(|(number, Change { before, after, .. })| match SUFFIXES[number] {
        "" => before != after,
        "-shm" => false,
        _ => filled(before) != filled(after),
    })
}

/// Whether two states of a database's files hold the same data. Closing a database moves its log into the main file,
/// which changes the bytes of both and none of the data.
pub(crate) fn is_same(lease: &Lease, one: &[Option<Entry>], other: &[Option<Entry>]) -> bool {
    let data = |state: &[Option<Entry>]| {
        let [Some(main @ Entry::File { mode, .. }), journal, _, log] = state else { return None };
        let mut pages = lease.read(main)?;
        if let Some(log) = log {
            apply_log(&mut pages, &lease.read(log)?);
        }
        Some((blake3::hash(&pages), *mode, journal.clone().filter(|journal| journal.size() > 0)))
    };
    one == other || data(one).is_some_and(|one| Some(one) == data(other))
}

/// Writes the committed pages of a write-ahead log into the database, as a checkpoint does. The format is described at
/// <https://sqlite.org/fileformat2.html#the_write_ahead_log>.
fn apply_log(pages: &mut Vec<u8>, log: &[u8]) -> Option<()> {
    let number = |bytes: &[u8], at: usize| Reader(&bytes[at..]).array().map(|it| u32::from_be_bytes(it) as usize);
    let mut reader = Reader(log);
    let header = reader.bytes(32)?;
    let page_size = number(header, 8)?;
    let mut pending = Vec::new();
    loop {
        // A frame with other salts is left over from before the log was last restarted.
        let frame = reader.bytes(24).filter(|frame| frame[8..16] == header[16..24])?;
        pending.push((number(frame, 0)?.checked_sub(1)?, reader.bytes(page_size)?));
        let length = number(frame, 4)?.checked_mul(page_size).filter(|it| *it <= pages.len() + log.len())?;
        if length > 0 {
            pages.resize(length, 0);
            for (page, bytes) in pending.drain(..) {
                if let Some(place) = pages.chunks_exact_mut(page_size).nth(page) {
                    place.copy_from_slice(bytes);
                }
            }
        }
    }
}
