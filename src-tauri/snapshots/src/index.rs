//! Lists what a folder held when it was last looked at, in memory and in a log that all processes share.
//!
//! The log is a header and then batches of updates, each with a checksum, so a write that was cut short is dropped. A
//! process locks the log, reads what others have appended, looks at the disk, and appends what it found.

use std::collections::{BTreeMap, HashMap};
use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use crate::codec::{Reader, Writer};
use crate::entry::{Stamp, is_folder, now};
use crate::store::room_for;
use crate::{Change, Entry, Omission};

const MAGIC: &[u8] = b"wicket-index-1\n";
const CHECKSUM_BYTES: usize = 16;

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Node {
    pub entry: Entry,
    /// A file whose stamp is still this one need not be read again.
    pub stamp: Option<Stamp>,
}

pub(crate) type Update = (PathBuf, Option<Node>);

/// A moment in a folder's log. It outlives the process, but not a cleanup that rewrites the log.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Mark {
    pub log: u64,
    pub offset: u64,
}

#[derive(Default)]
pub(crate) struct Index {
    /// The nodes in each folder, by name. The root is the only node in the folder above it.
    folders: HashMap<PathBuf, BTreeMap<OsString, Node>>,
    pub left_out: BTreeMap<PathBuf, Omission>,
    /// The room that copies of all its files take.
    pub room: u64,
    /// How far the log has been read.
    pub mark: Mark,
    /// The number of updates that have been applied.
    pub updates: usize,
    /// For each open span, what the paths that have been updated since its start held then.
    pub spans: HashMap<u64, BTreeMap<PathBuf, Option<Entry>>>,
}

impl Index {
    pub fn children(&self, folder: &Path) -> Option<&BTreeMap<OsString, Node>> {
        self.folders.get(folder)
    }

    pub fn node(&self, path: &Path) -> Option<&Node> {
        self.children(path.parent()?)?.get(path.file_name()?)
    }

    pub fn entry(&self, path: &Path) -> Option<&Entry> {
        self.node(path).map(|node| &node.entry)
    }

    pub fn nodes(&self) -> impl Iterator<Item = (PathBuf, &Node)> {
        self.folders.iter().flat_map(|(folder, nodes)| nodes.iter().map(|(name, node)| (folder.join(name), node)))
    }

    pub fn set(&mut self, path: &Path, node: Option<Node>) {
        let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else { return };
        self.updates += 1;
        let stays_folder = is_folder(node.as_ref().map(|node| &node.entry));
        let omission = node.as_ref().and_then(|node| node.entry.omission());
        self.room += node.as_ref().map_or(0, |node| room_for(node.entry.size()));
        let old = match (self.folders.get_mut(folder), node) {
            (Some(nodes), Some(node)) => nodes.insert(name.into(), node),
            (Some(nodes), None) => nodes.remove(name),
            (None, Some(node)) => self.folders.entry(folder.into()).or_default().insert(name.into(), node),
            (None, None) => None,
        };
        let old = old.map(|node| node.entry);
        self.room -= old.as_ref().map_or(0, |entry| room_for(entry.size()));
        if let Some(reason) = omission {
            self.left_out.insert(path.into(), reason);
        } else if old.as_ref().is_some_and(|entry| entry.omission().is_some()) {
            self.left_out.remove(path);
        }
        for span in self.spans.values_mut() {
            span.entry(path.into()).or_insert_with(|| old.clone());
        }
        if is_folder(old.as_ref()) && !stays_folder {
            let names: Vec<OsString> = self.children(path).into_iter().flat_map(BTreeMap::keys).cloned().collect();
            names.iter().for_each(|name| self.set(&path.join(name), None));
            self.folders.remove(path);
        }
    }

    /// Compares what these paths held with what they hold now.
    pub fn changes_from(&self, earlier: BTreeMap<PathBuf, Option<Entry>>) -> Vec<Change> {
        let changes =
            earlier.into_iter().map(|(path, before)| Change { after: self.entry(&path).cloned(), path, before });
        changes.filter(|change| change.before != change.after).collect()
    }

    /// Applies what others have appended, up to the offset `until`. Returns whether it had to start again, because
    /// the log is new to this index. The caller holds the log's lock.
    pub fn catch_up(&mut self, root: &Path, mut log: &File, until: u64) -> io::Result<bool> {
        let header = read_header(log);
        let is_new = header.as_ref().is_none_or(|(start, _)| start.log != self.mark.log);
        if is_new {
            self.set(root, None);
            self.updates = 0;
            self.mark = match header {
                Some((start, _)) => start,
                None => write_header(root, log)?,
            };
        }
        let mut tail = Vec::new();
        log.seek(SeekFrom::Start(self.mark.offset))?;
        log.take(until.saturating_sub(self.mark.offset)).read_to_end(&mut tail)?;
        let mut reader = Reader(&tail);
        while let Some(batch) = read_batch(&mut reader) {
            self.mark.offset += (8 + CHECKSUM_BYTES + batch.len()) as u64;
            let mut batch = Reader(batch);
            while let (Some(path), Some(entry), Some(stamp)) = (batch.path(), batch.entry(), batch.stamp()) {
                self.set(&path, entry.map(|entry| Node { entry, stamp }));
            }
        }
        Ok(is_new)
    }

    /// Applies the updates and appends them to the log. They hold in memory even if the log cannot be written.
    pub fn record(&mut self, mut log: &File, updates: Vec<Update>) -> io::Result<()> {
        if updates.is_empty() {
            return Ok(());
        }
        let mut batch = Writer::default();
        for (path, node) in updates {
            batch.path(&path);
            batch.entry(node.as_ref().map(|node| &node.entry));
            batch.stamp(node.as_ref().and_then(|node| node.stamp.as_ref()));
            self.set(&path, node);
        }
        let length = (batch.0.len() as u64).to_le_bytes();
        let bytes = [&length, &blake3::hash(&batch.0).as_bytes()[..CHECKSUM_BYTES], &batch.0].concat();
        let offset = self.mark.offset;
        // Truncating first drops what a killed process left half written.
        let written =
            log.set_len(offset).and_then(|()| log.seek(SeekFrom::Start(offset))).and_then(|_| log.write_all(&bytes));
        // After a failure the memory is ahead of the log, so the next reading starts again.
        self.mark =
            if written.is_ok() { Mark { offset: offset + bytes.len() as u64, ..self.mark } } else { Mark::default() };
        written
    }
}

/// Returns the mark of the log's start, and its root.
pub(crate) fn read_header(mut log: &File) -> Option<(Mark, PathBuf)> {
    let mut bytes = Vec::with_capacity(8192);
    log.rewind().and_then(|()| log.take(8192).read_to_end(&mut bytes)).ok()?;
    let mut reader = Reader(bytes.strip_prefix(MAGIC)?);
    let id = reader.number()?;
    let root = reader.path()?;
    Some((Mark { log: id, offset: (bytes.len() - reader.0.len()) as u64 }, root))
}

fn write_header(root: &Path, mut log: &File) -> io::Result<Mark> {
    let id = now() as u64;
    let mut header = Writer(MAGIC.into());
    header.number(id);
    header.path(root);
    log.set_len(0)?;
    log.rewind()?;
    log.write_all(&header.0)?;
    Ok(Mark { log: id, offset: header.0.len() as u64 })
}

fn read_batch<'a>(reader: &mut Reader<'a>) -> Option<&'a [u8]> {
    let length = reader.number()?;
    let checksum = reader.bytes(CHECKSUM_BYTES)?;
    reader.bytes(length as usize).filter(|batch| blake3::hash(batch).as_bytes().starts_with(checksum))
}
