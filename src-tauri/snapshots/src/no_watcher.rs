//! Stands in for the watcher on macOS and Windows. Their events arrive late, so a folder is scanned each time.

use std::collections::HashSet;
use std::fs::Metadata;
use std::path::{Path, PathBuf};

pub(crate) enum Watcher {}

impl Watcher {
    pub fn new() -> Option<Self> {
        None
    }

    pub fn is_complete(&self) -> bool {
        match *self {}
    }

    pub fn watch(&mut self, _folder: &Path, _metadata: &Metadata) {}

    pub fn watch_left_out(&mut self, _top: &Path) {}

    pub fn drain(&mut self, _changed: &mut HashSet<PathBuf>) -> bool {
        match *self {}
    }
}
