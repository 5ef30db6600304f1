//! Changes are found however they are made, and what is left out is reported.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};

use super::*;
use crate::{MAX_FILE_BYTES, Omission};

/// A Python program that runs each line that it is given, and keeps its files open between them.
pub(super) struct Python(pub Child);

impl Python {
    pub fn start(folder: &Path) -> Self {
        let script = "import sys\nfor line in sys.stdin: exec(line); print(flush=True)";
        let mut command = Command::new("python3");
        command.args(["-c", script]).current_dir(folder).stdin(Stdio::piped()).stdout(Stdio::piped());
        Self(command.spawn().unwrap())
    }

    pub fn run(&mut self, line: &str) {
        writeln!(self.0.stdin.as_mut().unwrap(), "{line}").unwrap();
        let mut reply = String::new();
        BufReader::new(self.0.stdout.as_mut().unwrap()).read_line(&mut reply).unwrap();
        assert_eq!(reply, "\n", "{line}");
    }
}

impl Drop for Python {
    fn drop(&mut self) {
        self.0.wait().unwrap();
    }
}

#[test]
fn a_change_between_two_spans_belongs_to_neither() {
    let bench = Bench::with(&[("a", "1"), ("b", "1")]);
    bench.during(|| ());
    bench.write("a", "2");
    bench.write("new/deep/c", "2");
    let items = bench.during(|| bench.write("new/deep/c", "3"));
    assert_eq!(bench.names(&items), ["new/deep/c"]);
    bench.undo(&items);
    assert_eq!([bench.read("a"), bench.read("new/deep/c")], ["2", "2"]);
}

#[test]
fn a_new_process_sees_an_edit_that_keeps_the_size_and_the_time() {
    let bench = Bench::with(&[("a", "one")]);
    while !crate::entry::Stamp::of(&bench.path("a").metadata().unwrap()).is_settled() {
        std::thread::yield_now();
    }
    let mark = bench.folder.begin(&HINTS).unwrap().mark;
    bench.shell("cp -p a ../a; printf two >a; touch -r ../a a");
    let items = bench.in_new_process().changes_since(mark, &HINTS).unwrap().unwrap();
    bench.undo(&items);
    assert_eq!(bench.read("a"), "one");
}

#[test]
fn a_change_after_more_events_than_the_kernel_queues_is_found() {
    let bench = Bench::with(&[("a", ""), ("b", ""), ("deep/last", "1")]);
    let queue = fs::read_to_string("/proc/sys/fs/inotify/max_queued_events").map_or(0, |it| it.trim().parse().unwrap());
    let items = bench.during(|| {
        (0..queue + 1).for_each(|number| chmod(&bench.path(["a", "b"][number % 2]), 0o600).unwrap());
        bench.write("deep/last", "2");
        bench.write("new/file", "1");
    });
    assert_eq!(bench.names(&items), ["a", "b", "deep/last", "new", "new/file"]);
    assert_eq!(bench.names(&bench.during(|| bench.write("new/file", "2"))), ["new/file"]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_write_through_a_mapping_that_stays_open_is_found() {
    let bench = Bench::with(&[("data", "0000")]);
    bench.during(|| ());
    let mut server = Python::start(&bench.root);
    server.run("import mmap; file = open('data', 'r+b'); memory = mmap.mmap(file.fileno(), 0); memory[0] = 49");
    let processes = crate::processes::family(server.0.id());
    let hints = Hints { processes: &processes, ..HINTS };
    let span = bench.folder.begin(&hints).unwrap();
    server.run("memory[1] = 50");
    let items = span.finish(&hints).unwrap();
    let holders = crate::processes::holders(&[bench.path("data").as_path()].into());
    assert_eq!(holders[0].process, server.0.id());
    drop(server);
    bench.undo(&items);
    assert_eq!(bench.read("data"), "1000");
}

#[test]
fn a_write_through_another_name_of_a_file_is_found() {
    let bench = Bench::with(&[("a", "1"), ("b", "1")]);
    bench.shell("ln a ../elsewhere");
    assert_eq!(bench.names(&bench.during(|| bench.write("../elsewhere", "22"))), ["a"]);
    assert_eq!(bench.names(&bench.during(|| drop(bench.shell("ln b c; echo more >>c")))), ["b", "c"]);
}

#[test]
fn a_root_that_is_removed_or_swapped_is_followed() {
    let bench = Bench::with(&[("sub/a", "1")]);
    let original = tree(&bench.root);
    bench.undo(&bench.during(|| fs::remove_dir_all(&bench.root).unwrap()));
    assert_eq!(tree(&bench.root), original);
    bench.shell("cd ..; mv project old; cp -R old project");
    assert_eq!(bench.names(&bench.during(|| bench.write("sub/a", "2"))), ["sub/a"]);
}

#[test]
fn what_is_left_out_has_no_copy_and_its_changes_are_reported() {
    let bench = Bench::with(&[
        ("node_modules/x/lib/index.js", "unique"),
        ("env/pyvenv.cfg", "unique"),
        ("target/CACHEDIR.TAG", "unique"),
        ("private/key", "unique"),
        (".gitignore", ".env"),
        (".env", "kept"),
    ]);
    fs::File::create(bench.path("film")).unwrap().set_len(MAX_FILE_BYTES + 1).unwrap();
    bench.shell("mkfifo pipe");
    let coverage = bench.folder.begin(&HINTS).unwrap().coverage.clone();
    assert_eq!(coverage.omission(&bench.path("node_modules/x/new")), Some(Omission::Packages));
    assert_eq!(coverage.omission(&bench.path(".env")), None);
    assert_eq!(
        coverage.left_out_in(&bench.root, Omission::may_hold_work),
        Some((bench.path("film").as_path(), Omission::Large))
    );
    assert!(!bench.store.content_path(&blake3::hash(b"unique")).exists());

    let items = bench.during(|| {
        drop(bench.shell("echo >>film; echo >node_modules/x/lib/new.js; echo >target/o; echo >private/key"))
    });
    let omissions: Vec<_> = items.iter().map(|item| item.omission().unwrap()).collect();
    assert_eq!(bench.names(&items)[0], "film");
    assert!(
        omissions.ends_with(&[Omission::Cache]) && omissions.contains(&Omission::Packages) == cfg!(target_os = "linux")
    );
    assert_eq!(bench.undo(&items), []);
    assert_eq!(bench.during(|| ()), []);
}

#[test]
fn marking_a_folder_as_a_cache_hides_no_change() {
    let bench = Bench::with(&[("src/a", "1")]);
    let original = tree(&bench.root);
    bench.undo(&bench.during(|| drop(bench.shell("touch src/CACHEDIR.TAG; echo 2 >src/a"))));
    assert_eq!(tree(&bench.root), original);
}

#[test]
fn a_span_sees_a_change_that_another_process_noticed_first() {
    let bench = Bench::with(&[("a", "1")]);
    let items = bench.during(|| {
        bench.write("a", "2");
        bench.in_new_process().begin(&HINTS).unwrap();
    });
    bench.undo(&items);
    assert_eq!(bench.read("a"), "1");
}

/// The test runs itself again in a user namespace, which has a limit on watches of its own.
#[cfg(target_os = "linux")]
#[test]
fn changes_are_found_after_the_watches_have_run_out() {
    const INSIDE: &str = "WICKET_TEST_HAS_FEW_WATCHES";
    if std::env::var_os(INSIDE).is_none() {
        let script = r#"echo 3 >/proc/sys/user/max_inotify_watches; "$0" after_the_watches_have_run_out"#;
        let mut command = Command::new("unshare");
        command.args(["--user", "--map-root-user", "sh", "-ec", script]).arg(std::env::current_exe().unwrap());
        let output = command.env(INSIDE, "1").output().unwrap();
        return assert!(String::from_utf8_lossy(&output.stdout).contains("ok. 1 passed"), "{output:?}");
    }
    let bench = Bench::with(&[("first/a", "1")]);
    let paths = ["b/file", "c/file", "d/file", "e/file"];
    let original = tree(&bench.root);
    let added = bench.during(|| paths.iter().for_each(|path| bench.write(path, "1")));
    let edited = bench.during(|| paths.iter().for_each(|path| bench.write(path, "2")));
    assert_eq!(bench.names(&edited), paths);
    bench.undo(&edited);
    bench.undo(&added);
    assert_eq!(tree(&bench.root), original);
}
