//! A restore loses nothing, and treats a repository and a database as one thing each.

use super::finding::Python;
use super::*;
use crate::{ItemKind, ItemState, Step, merge};

const NEW_REPOSITORY: &str =
    "git init -q -b main; git config user.name T; git config user.email t@example.com; git add -A; git commit -qm one";

#[test]
fn a_file_that_changed_since_is_a_conflict_and_overwriting_it_can_be_undone() {
    let bench = Bench::with(&[("a", "1")]);
    let items = bench.during(|| bench.write("a", "2"));
    bench.write("a", "mine");
    let lease = bench.store.lease().unwrap();
    let plan = lease.plan(&items).unwrap();
    assert_eq!(plan.conflicts, [bench.path("a")].into());
    lease.restore(&plan, &|| true).unwrap();
    assert_eq!(bench.read("a"), "1");
    bench.undo(&plan.items);
    assert_eq!(bench.read("a"), "mine");
}

#[test]
fn an_edit_between_the_plan_and_the_restore_is_kept() {
    let bench = Bench::with(&[("a", "1")]);
    let items = bench.during(|| bench.write("a", "2"));
    let lease = bench.store.lease().unwrap();
    let plan = lease.plan(&items).unwrap();
    bench.write("a", "mine");
    assert!(lease.restore(&plan, &|| true).unwrap_err().message.contains("changed while"));
    assert_eq!(bench.read("a"), "mine");
}

#[test]
fn a_link_that_has_since_replaced_a_folder_is_never_written_through() {
    let bench = Bench::with(&[("sub/a", "1"), ("../outside/a", "2")]);
    let items = bench.during(|| bench.write("sub/a", "2"));
    bench.shell("rm -r sub; ln -s ../outside sub");
    assert_eq!(bench.conflicts(&items), [bench.path("sub"), bench.path("sub/a")]);
    let lease = bench.store.lease().unwrap();
    lease.restore(&lease.plan(&items).unwrap(), &|| true).unwrap();
    assert_eq!([bench.read("sub/a"), bench.read("../outside/a")], ["1", "2"]);
}

#[test]
fn an_added_folder_stays_while_it_holds_other_work() {
    let bench = Bench::with(&[]);
    let items = bench.during(|| bench.write("new/a", "1"));
    bench.write("new/mine", "1");
    bench.undo(&items);
    assert!(bench.path("new/mine").exists() && !bench.path("new/a").exists());
}

#[test]
fn read_only_files_and_folders_come_back_and_go() {
    let bench = Bench::with(&[("locked/a", "1")]);
    bench.shell("chmod 444 locked/a; chmod 555 locked");
    let original = tree(&bench.root);
    let script = "chmod 755 locked; rm -rf locked; mkdir new; echo >new/b; chmod 555 new";
    bench.undo(&bench.during(|| drop(bench.shell(script))));
    assert_eq!(tree(&bench.root), original);
    bench.shell("chmod 755 locked");
}

#[test]
fn a_damaged_copy_stops_the_restore_before_anything_is_written() {
    let bench = Bench::with(&[("a", "one"), ("b", "two")]);
    let items = bench.during(|| drop(bench.shell("rm a b")));
    fs::write(bench.store.content_path(&blake3::hash(b"two")), "owt").unwrap();
    assert!(bench.store.lease().unwrap().plan(&items).err().unwrap().message.contains("damaged"));
}

#[test]
fn an_edit_between_two_spans_is_a_gap() {
    let bench = Bench::with(&[("a", "1")]);
    let first = bench.during(|| bench.write("a", "2"));
    bench.write("a", "theirs");
    let second = bench.during(|| bench.write("a", "3"));
    let steps = vec![Step { item: &first[0], began: 0, ended: 1 }, Step { item: &second[0], began: 2, ended: 3 }];
    assert!(merge(&bench.store.lease().unwrap(), steps).unwrap().1);
}

#[test]
fn a_commit_is_one_item_whose_objects_stay() {
    let bench = Bench::with(&[("a", "1"), ("b", "1")]);
    let first = bench.shell(&format!("{NEW_REPOSITORY}; git rev-parse HEAD"));
    bench.write("a", "2");
    let items = bench.during(|| drop(bench.shell("git commit -qam two")));
    let second = bench.shell("git rev-parse HEAD");
    assert_eq!((bench.names(&items), items[0].kind), (vec![".git".to_owned()], ItemKind::Repository));
    let describe = || bench.store.lease().unwrap().describe_repository(&items[0]);
    assert_eq!((describe().summary, describe().is_pushed), (format!("commit {}", &second[..7]), Some(false)));

    let index = fs::read(bench.path(".git/index")).unwrap();
    assert_eq!(bench.during(|| drop(bench.shell("touch -t 202001010000 b; git status"))), []);
    assert_ne!(fs::read(bench.path(".git/index")).unwrap(), index);
    let undo = bench.undo(&items);
    assert_eq!(bench.shell("git fsck --no-dangling; git rev-parse HEAD; git status -s"), format!("{first}\n M a"));
    assert_eq!(bench.shell(&format!("git cat-file -t {second}")), "commit");
    assert_eq!(bench.store.lease().unwrap().state(&items[0]).unwrap(), ItemState::AsBefore);

    bench.undo(&undo);
    bench.shell("git commit -q --allow-empty -m three; git init -q --bare ../remote; git remote add origin ../remote");
    bench.shell("git push -q origin main");
    assert_eq!(describe().is_pushed, Some(true));
    assert!(bench.conflicts(&items).contains(&bench.path(".git/refs/heads/main")));
}

#[test]
fn a_new_repository_goes_apart_from_its_objects_unless_it_has_been_used_since() {
    let bench = Bench::with(&[("a", "1")]);
    let items = bench.during(|| drop(bench.shell(NEW_REPOSITORY)));
    let undo = bench.undo(&items);
    assert_eq!(bench.shell("ls .git"), "objects");
    bench.undo(&undo);
    bench.shell("git fsck; git tag mine");
    assert_eq!(bench.conflicts(&items), [bench.path(".git")]);
}

#[test]
fn a_removed_repository_comes_back() {
    let bench = Bench::with(&[("a", "1")]);
    bench.shell(NEW_REPOSITORY);
    let original = tree(&bench.root);
    bench.undo(&bench.during(|| drop(bench.shell("rm -rf .git"))));
    assert_eq!(tree(&bench.root), original);
}

#[test]
fn a_database_is_one_item_that_closing_does_not_change() {
    let bench = Bench::with(&[("notes-journal", "1")]);
    let rows =
        || bench.shell("python3 -c \"import sqlite3; print(*sqlite3.connect('db').execute('select * from t'))\"");
    let mut server = Python::start(&bench.root);
    server
        .run("import sqlite3; db = sqlite3.connect('db', isolation_level=None); db.execute('pragma journal_mode=wal')");
    server.run("db.execute('create table t (a)'); db.execute('insert into t values (1)')");
    let items = bench.during(|| {
        server.run("db.execute('insert into t values (zeroblob(9000))')");
        bench.write("notes-journal", "2");
    });
    assert_eq!(bench.names(&items), ["db", "notes-journal"]);
    assert_eq!((items[0].kind, items[1].kind), (ItemKind::Database, ItemKind::File));
    server.run("db.close()");
    assert!(!bench.path("db-wal").exists());

    bench.undo(&items);
    assert_eq!(rows(), "(1,)");
    server.run("db = sqlite3.connect('db', isolation_level=None); db.execute('insert into t values (3)')");
    assert_eq!(bench.conflicts(&items), [bench.path("db")]);
}

#[test]
fn a_file_that_has_grown_too_large_to_copy_is_never_replaced() {
    let bench = Bench::with(&[("film", "1")]);
    let items = bench.during(|| bench.write("film", "2"));
    fs::File::create(bench.path("film")).unwrap().set_len(crate::MAX_FILE_BYTES + 1).unwrap();
    assert!(bench.store.lease().unwrap().plan(&items).err().unwrap().message.contains("too large to copy"));
}

#[test]
fn the_metadata_of_a_linked_worktree_is_found_outside_it() {
    let bench = Bench::with(&[("deep/a", "1")]);
    bench.shell(&format!("{NEW_REPOSITORY}; git worktree add -q ../linked"));
    assert_eq!(crate::git_folders(&bench.path("deep")), [bench.path(".git")]);
    let linked = crate::git_folders(&bench.top.join("linked"));
    assert_eq!(linked, [bench.path(".git/worktrees/linked"), bench.path(".git")]);
}
