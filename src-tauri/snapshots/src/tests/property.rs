//! Random trees and random changes, then an undo, give the first tree back.

use std::cell::Cell;
use std::ffi::OsStr;
use std::io::Write;
use std::os::unix::ffi::OsStrExt;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use super::*;
use crate::{Step, merge};

const NAMES: &[&[u8]] =
    &[b"a", b"b", b"c", b"-x y\n", "é😀".as_bytes(), if cfg!(target_os = "linux") { b"\xff" } else { b"d" }];

#[derive(Debug, Clone)]
enum Action {
    Write(PathBuf, u8, usize),
    /// Changes the first byte, and keeps the size and the modification time.
    Sneak(PathBuf),
    Folder(PathBuf),
    Remove(PathBuf),
    Move(PathBuf, PathBuf),
    Link(PathBuf, PathBuf),
    LinkOutside(PathBuf),
    Mode(PathBuf, u32),
}

fn action() -> impl Strategy<Value = Action> {
    let path =
        || vec(select(NAMES), 1..4).prop_map(|names| names.into_iter().map(OsStr::from_bytes).collect::<PathBuf>());
    prop_oneof![
        4 => (path(), 0..4u8, select(&[0, 1, 9, 20_000][..])).prop_map(|(path, byte, size)| Action::Write(path, byte, size)),
        2 => path().prop_map(Action::Sneak),
        1 => path().prop_map(Action::Folder),
        2 => path().prop_map(Action::Remove),
        3 => (path(), path()).prop_map(|(from, to)| Action::Move(from, to)),
        1 => (path(), path()).prop_map(|(path, target)| Action::Link(path, target)),
        1 => path().prop_map(Action::LinkOutside),
        2 => (path(), select(&[0o700, 0o755, 0o711, 0o1777][..])).prop_map(|(path, mode)| Action::Mode(path, mode)),
    ]
}

/// Many random actions are impossible, such as moving a folder into itself. Those fail and are passed over.
fn act(bench: &Bench, action: &Action) -> std::io::Result<()> {
    let remove = |path: &Path| drop(fs::remove_dir_all(path).or_else(|_| fs::remove_file(path)));
    // Whatever is above the path becomes a real folder, so no action leaves the project.
    let reach = |path: &Path| {
        let mut here = bench.root.clone();
        for name in path.parent().unwrap() {
            here.push(name);
            if !here.symlink_metadata().is_ok_and(|it| it.is_dir()) {
                remove(&here);
                fs::create_dir(&here).unwrap();
            }
        }
        bench.root.join(path)
    };
    let clear = |path: &Path| {
        remove(&reach(path));
        bench.root.join(path)
    };
    let is_file = |path: &Path| reach(path).symlink_metadata().is_ok_and(|it| it.is_file());
    match action {
        Action::Write(path, byte, size) => {
            fs::write(if is_file(path) { reach(path) } else { clear(path) }, vec![*byte; *size])
        }
        Action::Sneak(path) if is_file(path) => {
            let mut file = fs::OpenOptions::new().write(true).open(reach(path))?;
            let time = file.metadata()?.modified()?;
            file.write_all(b"!").and_then(|()| file.set_modified(time))
        }
        Action::Folder(path) => fs::create_dir(clear(path)),
        Action::Remove(path) => fs::metadata(clear(path)).map(drop),
        Action::Move(from, to) => fs::rename(reach(from), clear(to)),
        Action::Link(path, target) => std::os::unix::fs::symlink(target, clear(path)),
        Action::LinkOutside(path) => std::os::unix::fs::symlink(bench.top.join("outside"), clear(path)),
        Action::Mode(path, mode) if !reach(path).is_symlink() => chmod(&reach(path), *mode),
        Action::Sneak(_) | Action::Mode(..) => Ok(()),
    }
}

proptest! {
    #![proptest_config(wicket_properties::config(150))]

    #[test]
    fn undoing_random_changes_gives_the_first_tree_back(
        first in vec(action(), 0..25),
        calls in vec((vec(action(), 0..8), any::<bool>()), 1..4),
        writes_before_kill in 0..12usize,
    ) {
        let bench = Bench::with(&[("../outside/a", "not ours"), ("../outside/b/c", "nor this")]);
        first.iter().for_each(|action| drop(act(&bench, action)));
        let outside = tree(&bench.top.join("outside"));
        let original = tree(&bench.root);

        let mut recorded = Vec::new();
        for (actions, is_in_new_process) in &calls {
            let folder = if *is_in_new_process { bench.in_new_process() } else { bench.folder.clone() };
            let span = folder.begin(&HINTS).unwrap();
            actions.iter().for_each(|action| drop(act(&bench, action)));
            let items = span.finish(&HINTS).unwrap();
            recorded.push(items.iter().map(|item| Item::from_bytes(&item.to_bytes()).unwrap()).collect::<Vec<_>>());
        }
        let changed = tree(&bench.root);

        let lease = bench.store.lease().unwrap();
        let mut steps: BTreeMap<&Path, Vec<Step>> = BTreeMap::new();
        for (time, items) in (0..).zip(&recorded) {
            items.iter().for_each(|item| steps.entry(&item.path).or_default().push(Step { item, began: time, ended: time }));
        }
        let (items, gaps): (Vec<Item>, Vec<bool>) = steps.into_values().filter_map(|steps| merge(&lease, steps)).unzip();
        prop_assert!(!gaps.contains(&true));

        let undo = bench.undo(&items);
        prop_assert_eq!(&tree(&bench.root), &original);
        bench.undo(&undo);
        prop_assert_eq!(&tree(&bench.root), &changed);

        let left = Cell::new(writes_before_kill);
        let _ = lease.restore(&lease.plan(&items).unwrap(), &|| left.replace(left.get().saturating_sub(1)) > 0);
        bench.undo(&items);
        prop_assert_eq!(&tree(&bench.root), &original);
        prop_assert_eq!(tree(&bench.top.join("outside")), outside);
    }
}
