//! The store is private and bounded, and survives a process that is cut short.

use std::io::Write;

use super::*;

fn has_copy(bench: &Bench, text: &str) -> bool {
    bench.store.content_path(&blake3::hash(text.as_bytes())).exists()
}

#[test]
fn only_the_owner_can_read_the_store() {
    let bench = Bench::with(&[("small", "1"), ("large", &"x".repeat(99_000))]);
    bench.during(|| ());
    assert!(has_copy(&bench, "1"));
    assert_eq!(tree(&bench.store.dir).into_iter().find(|(_, (mode, _))| mode & 0o077 != 0), None);
}

#[test]
fn a_folder_that_does_not_fit_is_refused_before_anything_is_copied() {
    let bench = Bench::with(&[("a", "1"), ("b", "2")]);
    assert!(bench.folder.begin(&Hints { limit: 5000, ..HINTS }).is_err());
    assert_eq!(bench.store.usage().unwrap(), 0);
}

#[test]
fn a_call_that_writes_more_than_fits_can_still_be_undone() {
    let bench = Bench::with(&[("a", "1")]);
    let hints = Hints { limit: 5000, ..HINTS };
    let span = bench.folder.begin(&hints).unwrap();
    bench.write("a", &"x".repeat(9000));
    bench.undo(&span.finish(&hints).unwrap());
    assert_eq!(bench.read("a"), "1");
}

#[test]
fn a_copy_that_was_stopped_or_half_written_is_finished_by_the_next() {
    let bench = Bench::with(&[("a", "1"), ("b", "2"), ("c", "3")]);
    let original = tree(&bench.root);
    assert!(bench.folder.begin(&Hints { progress: &|done, _| done < 2, ..HINTS }).is_err());
    let mut log = fs::OpenOptions::new().append(true).open(bench.store.index_path(&bench.root)).unwrap();
    log.write_all(&[9; 70]).unwrap();
    let span = bench.in_new_process().begin(&HINTS).unwrap();
    bench.shell("rm a b c");
    bench.undo(&span.finish(&HINTS).unwrap());
    assert_eq!(tree(&bench.root), original);
}

#[test]
fn a_cleanup_waits_for_spans_and_keeps_only_what_is_named() {
    let bench = Bench::with(&[("a", "first"), ("b", "same")]);
    bench.during(|| {
        bench.write("a", "second");
        assert!(bench.store.try_cleanup().unwrap().is_none());
    });
    let items = bench.during(|| bench.write("a", "third"));
    // A child that another test has forked holds the lock too, until it starts its program.
    let begin = || std::iter::repeat_with(|| bench.store.try_cleanup().unwrap()).flatten().next().unwrap();
    let mut cleanup = begin();
    assert!(!cleanup.keep(items[0].hashes(), 4096) && cleanup.keep(items[0].hashes(), 8192));
    assert!(cleanup.keep_folder(&bench.store.folders()[0], u64::MAX).unwrap());
    cleanup.finish().unwrap();
    assert_eq!(["first", "second", "third", "same"].map(|text| has_copy(&bench, text)), [false, true, true, true]);
    assert_eq!(bench.store.usage().unwrap(), 3 * 4096);

    begin().finish().unwrap();
    assert!(!has_copy(&bench, "same"));
    bench.undo(&bench.during(|| bench.write("b", "changed")));
    assert_eq!(bench.read("b"), "same");
}
