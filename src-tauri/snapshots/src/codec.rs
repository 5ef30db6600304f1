//! Writes and reads entries and items as bytes. JSON cannot hold a name that is not Unicode, and is slower to load.

use std::path::{Path, PathBuf};

use crate::entry::Stamp;
use crate::{Change, Entry, Hash, Item, ItemKind, Omission};

const ITEM_FORMAT: u8 = 1;

pub fn path_bytes(path: &Path) -> &[u8] {
    path.as_os_str().as_encoded_bytes()
}

pub(crate) fn path_from(bytes: &[u8]) -> PathBuf {
    #[cfg(unix)]
    return <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes).into();
    #[cfg(not(unix))]
    return String::from_utf8_lossy(bytes).into_owned().into();
}

#[derive(Default)]
pub(crate) struct Writer(pub Vec<u8>);

impl Writer {
    pub fn number(&mut self, number: u64) {
        self.0.extend_from_slice(&number.to_le_bytes());
    }

    fn short(&mut self, number: u32) {
        self.0.extend_from_slice(&number.to_le_bytes());
    }

    pub fn path(&mut self, path: &Path) {
        self.short(path_bytes(path).len() as u32);
        self.0.extend_from_slice(path_bytes(path));
    }

    pub fn entry(&mut self, entry: Option<&Entry>) {
        match entry {
            None => self.0.push(0),
            Some(Entry::File { hash, size, mode }) => {
                self.0.push(1);
                self.0.extend_from_slice(hash.as_bytes());
                self.number(*size);
                self.short(*mode);
            }
            Some(Entry::Folder { mode }) => {
                self.0.push(2);
                self.short(*mode);
            }
            Some(Entry::Link { target }) => {
                self.0.push(3);
                self.path(target);
            }
            Some(Entry::LeftOut { reason, version }) => {
                self.0.extend([4, *reason as u8]);
                self.number(*version as u64);
            }
        }
    }

    pub fn stamp(&mut self, stamp: Option<&Stamp>) {
        self.0.push(stamp.is_some().into());
        if let Some(stamp) = stamp {
            for number in [stamp.inode, stamp.size, stamp.modified as u64, stamp.changed as u64] {
                self.number(number);
            }
        }
    }
}

/// Each method returns `None` if the bytes end early or make no sense.
pub(crate) struct Reader<'a>(pub &'a [u8]);

impl<'a> Reader<'a> {
    pub fn bytes(&mut self, count: usize) -> Option<&'a [u8]> {
        let (taken, rest) = self.0.split_at_checked(count)?;
        self.0 = rest;
        Some(taken)
    }

    pub fn array<const N: usize>(&mut self) -> Option<[u8; N]> {
        self.bytes(N)?.try_into().ok()
    }

    pub fn byte(&mut self) -> Option<u8> {
        self.array().map(u8::from_le_bytes)
    }

    pub fn number(&mut self) -> Option<u64> {
        self.array().map(u64::from_le_bytes)
    }

    fn short(&mut self) -> Option<u32> {
        self.array().map(u32::from_le_bytes)
    }

    pub fn path(&mut self) -> Option<PathBuf> {
        let length = self.short()?;
        self.bytes(length as usize).map(path_from)
    }

    pub fn entry(&mut self) -> Option<Option<Entry>> {
        Some(Some(match self.byte()? {
            0 => return Some(None),
            1 => Entry::File { hash: Hash::from_bytes(self.array()?), size: self.number()?, mode: self.short()? },
            2 => Entry::Folder { mode: self.short()? },
            3 => Entry::Link { target: self.path()? },
            4 => Entry::LeftOut { reason: Omission::from_number(self.byte()?)?, version: self.number()? as i64 },
            _ => return None,
        }))
    }

    pub fn stamp(&mut self) -> Option<Option<Stamp>> {
        if self.byte()? == 0 {
            return Some(None);
        }
        let inode = self.number()?;
        let size = self.number()?;
        Some(Some(Stamp { inode, size, modified: self.number()? as i64, changed: self.number()? as i64 }))
    }
}

impl Item {
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut writer = Writer(vec![ITEM_FORMAT, self.kind as u8]);
        writer.path(&self.root);
        writer.path(&self.path);
        for change in &self.changes {
            writer.path(&change.path);
            writer.entry(change.before.as_ref());
            writer.entry(change.after.as_ref());
        }
        writer.0
    }

    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let mut reader = Reader(bytes.strip_prefix(&[ITEM_FORMAT])?);
        let kind = *[ItemKind::File, ItemKind::Database, ItemKind::Repository].get(usize::from(reader.byte()?))?;
        let mut item = Self { kind, root: reader.path()?, path: reader.path()?, changes: Vec::new() };
        while !reader.0.is_empty() {
            item.changes.push(Change { path: reader.path()?, before: reader.entry()?, after: reader.entry()? });
        }
        Some(item).filter(|item| !item.changes.is_empty())
    }
}
