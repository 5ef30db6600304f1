//! Tests the crate on real folders. This file has what the tests share.

mod finding;
mod property;
mod restoring;
mod storing;

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use walkdir::WalkDir;
use wicket_base::paths::canonical;

use crate::{Folder, Hints, Item, Store, path_bytes};

const HINTS: Hints = Hints { limit: 1 << 30, paths: &[], processes: &[], progress: &|_, _| true };

struct Bench {
    top: PathBuf,
    root: PathBuf,
    store: Arc<Store>,
    folder: Arc<Folder>,
    _dir: tempfile::TempDir,
}

impl Bench {
    fn with(files: &[(&str, &str)]) -> Self {
        let dir = tempfile::tempdir().unwrap();
        let top = canonical(dir.path()).unwrap();
        let root = top.join("project");
        fs::create_dir(&root).unwrap();
        let store = Store::new(top.join("store"), vec![top.join("store"), root.join("private")]);
        let bench = Self { folder: Folder::new(store.clone(), root.clone()), top, root, store, _dir: dir };
        files.iter().for_each(|(path, text)| bench.write(path, text));
        bench
    }

    fn path(&self, path: &str) -> PathBuf {
        self.root.join(path)
    }

    fn write(&self, path: &str, text: &str) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), text).unwrap();
    }

    fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    /// Returns the folder as a process that has just started sees it.
    fn in_new_process(&self) -> Arc<Folder> {
        Folder::new(Store::new(self.store.dir.clone(), self.store.excluded.clone()), self.root.clone())
    }

    fn during(&self, work: impl FnOnce()) -> Vec<Item> {
        let span = self.folder.begin(&HINTS).unwrap();
        work();
        span.finish(&HINTS).unwrap()
    }

    fn names(&self, items: &[Item]) -> Vec<String> {
        items.iter().map(|item| item.path.strip_prefix(&self.root).unwrap().display().to_string()).collect()
    }

    /// Takes the items back, which must have no conflict, and returns what that changed.
    fn undo(&self, items: &[Item]) -> Vec<Item> {
        let lease = self.store.lease().unwrap();
        let plan = lease.plan(items).unwrap();
        assert_eq!(plan.conflicts, Default::default());
        lease.restore(&plan, &|| true).unwrap();
        plan.items
    }

    fn conflicts(&self, items: &[Item]) -> Vec<PathBuf> {
        self.store.lease().unwrap().plan(items).unwrap().conflicts.into_iter().collect()
    }

    fn shell(&self, script: &str) -> String {
        let mut command = std::process::Command::new("sh");
        command.args(["-ec", script]).current_dir(&self.root).env("HOME", &self.top).env("GIT_CONFIG_NOSYSTEM", "1");
        let output = command.output().unwrap();
        assert!(output.status.success(), "{script}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap().trim().to_owned()
    }
}

/// Returns the mode and the bytes of everything in a folder, read without the code under test.
fn tree(root: &Path) -> BTreeMap<PathBuf, (u32, Vec<u8>)> {
    let read = |entry: walkdir::DirEntry| {
        let bytes = match entry.file_type() {
            kind if kind.is_file() => fs::read(entry.path()).unwrap(),
            kind if kind.is_symlink() => path_bytes(&fs::read_link(entry.path()).unwrap()).into(),
            _ => Vec::new(),
        };
        (entry.path().to_owned(), (entry.path().symlink_metadata().unwrap().mode(), bytes))
    };
    WalkDir::new(root).into_iter().map(|entry| read(entry.unwrap())).collect()
}

fn chmod(path: &Path, mode: u32) -> std::io::Result<()> {
    fs::set_permissions(path, fs::Permissions::from_mode(mode))
}
