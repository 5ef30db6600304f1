//! An undo never causes a second loss.

use super::*;

/// Code that says that it has begun, and then waits for the file `go` beside the shop.
const WAIT: &str = "fs.writeFileSync('../begun', ''); \
                    while (!fs.existsSync('../go')) await new Promise((wake) => setTimeout(wake, 10));";

/// Returns code that writes one line to each of these files.
fn writing(files: &[(&str, &str)]) -> String {
    files.iter().map(|(name, line)| format!(r"fs.writeFileSync('{name}', '{line}\n');")).collect()
}

async fn begun(shop: &Shop) {
    until("the script to begin", async || shop.sandbox.path("begun").exists()).await;
}

#[tokio::test]
async fn a_file_that_changed_since_stops_the_whole_undo_until_it_is_left_out_or_forced() {
    let shop = Shop::new().await;
    let id = shop.script(&writing(&[("a.txt", "1"), ("src/b.txt", "2"), ("c.txt", "3")])).await.call.id;
    shop.sandbox.write("shop/a.txt", "mine\n");
    let edited = tree(&shop.root);

    assert_holds(&shop.run_undo(id, &[]).await.expect_code(1).stderr, &shop.text("a.txt"));
    assert_eq!(tree(&shop.root), edited);
    assert!(shop.undo.changed_files(ChangesOf::Call(id)).await.unwrap()[0].edited_since);
    let since = shop.undo.file_difference(ChangesOf::Call(id), shop.text("a.txt"), true).await.unwrap();
    assert_eq!(since.lines.iter().map(|line| &*line.text).collect::<Vec<_>>(), ["1", "mine"]);

    shop.run_undo(id, &["shop/nothing"]).await.expect_code(2);
    shop.run_undo(id, &["shop/src"]).await.expect_code(0);
    assert_eq!([shop.read("src/b.txt"), shop.read("c.txt")], ["two\n", "3\n"]);
    let forced = shop.run_undo(id, &["--force", "--json"]).await.expect_code(0).json();
    assert_eq!((shop.read("a.txt"), shop.root.join("c.txt").exists()), ("one\n".into(), false));
    assert_holds(&shop.run_undo(id, &[]).await.expect_code(0).stdout, "nothing left to undo");
    shop.run_undo(forced["id"].as_i64().unwrap(), &[]).await.expect_code(0);
    assert_eq!(shop.read("a.txt"), "mine\n");
}

#[tokio::test]
async fn an_edit_between_two_calls_of_a_session_is_a_conflict() {
    let shop = Shop::new().await;
    shop.write("a.txt", "first\n").await;
    shop.sandbox.write("shop/a.txt", "mine\n");
    let session = shop.write("a.txt", "mine\nsecond\n").await.session.unwrap();
    let report = shop.undo.undo_changes(ChangesOf::Session(session), vec![], false, false).await.unwrap();
    assert_eq!((report.id, report.conflicts), (None, vec![shop.text("a.txt")]));
}

#[tokio::test]
async fn a_change_that_the_call_does_not_name_is_undone_only_on_request() {
    let shop = Shop::new().await;
    let arguments = json!({"path": shop.text("a.txt"), "code": writing(&[("a.txt", "1"), ("src/b.txt", "2")])});
    let id = shop.call("script", "run", arguments).await.call.id;
    assert_eq!(shop.changes(ChangesOf::Call(id)).await, ["a.txt Modified", "src/b.txt Modified?"]);
    assert_holds(&shop.run_undo(id, &[]).await.expect_code(0).stderr, "b.txt was not undone");
    assert_eq!([shop.read("a.txt"), shop.read("src/b.txt")], ["one\n", "2\n"]);
    shop.run_undo(id, &["--all"]).await.expect_code(0);
    assert_eq!(shop.read("src/b.txt"), "two\n");
}

#[tokio::test]
async fn an_uncertain_change_outlasts_the_undo_of_a_later_certain_one() {
    let shop = Shop::new().await;
    shop.call("script", "run", json!({"path": shop.text("src"), "code": writing(&[("a.txt", "stray")])})).await;
    let session = ChangesOf::Session(shop.write("a.txt", "named\n").await.session.unwrap());
    shop.undo.undo_changes(session, vec![], false, false).await.unwrap();
    assert_eq!(shop.read("a.txt"), "stray\n");
    assert_eq!(shop.changes(session).await, ["a.txt Modified?"]);
    shop.undo.undo_changes(session, vec![], true, false).await.unwrap();
    assert_eq!(shop.read("a.txt"), "one\n");
}

#[tokio::test]
async fn a_file_that_was_moved_in_from_a_place_with_no_copy_is_not_removed() {
    let shop = Shop::new().await;
    shop.sandbox.write("thesis.txt", "the only one");
    let paths = [shop.sandbox.path("thesis.txt"), shop.root.join("a.txt")];
    let code = "fs.renameSync('../thesis.txt', 'a.txt')";
    let id = shop.call("script", "run", json!({"paths": paths, "code": code})).await.call.id;
    assert_holds(&shop.run_undo(id, &[]).await.expect_code(0).stderr, "moved here");
    assert_eq!(shop.read("a.txt"), "the only one");
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_move_that_names_no_path_is_told_from_a_rename_by_the_age_of_the_file() {
    let shop = Shop::new().await;
    let born = shop.sandbox.write("thesis.txt", "the only one").metadata().unwrap().created().unwrap();
    until("the file to be older than a call", async || born.elapsed().is_ok_and(|age| age.as_millis() > 100)).await;
    let moved = shop.script("sh('mv ../thesis.txt .; echo >new.txt')").await.call.id;
    assert_eq!(shop.changes(ChangesOf::Call(moved)).await, ["new.txt Added", "thesis.txt Added?"]);
    let renamed = shop.script("sh('mv a.txt c.txt; echo more >>c.txt; ln src/b.txt d.txt')").await.call.id;
    assert_eq!(shop.changes(ChangesOf::Call(renamed)).await, ["a.txt Removed", "c.txt Added", "d.txt Added"]);
}

#[tokio::test]
async fn a_session_does_not_undo_what_another_process_wrote_during_its_call() {
    let shop = Shop::new().await;
    let session = shop.write("a.txt", "ours\n").await.session.unwrap();
    let slow = shop.begin("script", "run", json!({"code": WAIT})).await;
    begun(&shop).await;
    shop.sandbox.run(&["project", "add", "shop"]).await.expect_code(0);
    let path = format!("path={}", shop.text("theirs.txt"));
    shop.sandbox
        .run(&["call", "files", "write_file", &path, "content=theirs", "--project", "shop"])
        .await
        .expect_code(0);
    shop.sandbox.write("go", "");
    shop.end(slow).await;

    assert_eq!(shop.changes(ChangesOf::Session(session)).await, ["a.txt Modified", "theirs.txt Added?"]);
    shop.sandbox.run(&["undo", "--session", &session.to_string()]).await.expect_code(0);
    assert_eq!([shop.read("a.txt"), shop.read("theirs.txt")], ["one\n", "theirs"]);
}

#[tokio::test]
async fn a_call_that_fails_or_is_cancelled_has_its_changes_on_record() {
    let shop = Shop::new().await;
    let failed = shop.script("fs.rmSync('a.txt'); throw 'failed'").await.call;
    assert_eq!(failed.outcome, Outcome::ToolError);
    assert_eq!(shop.changes(ChangesOf::Call(failed.id)).await, ["a.txt Removed"]);

    let id =
        shop.begin("script", "run", json!({"code": format!("fs.rmSync('src', {{recursive: true}}); {WAIT}")})).await;
    begun(&shop).await;
    shop.gate.cancel_call(id).await.unwrap();
    assert_eq!(shop.end(id).await.call.outcome, Outcome::Cancelled);
    shop.run_undo(id, &[]).await.expect_code(0);
    assert_eq!(shop.read("src/b.txt"), "two\n");
}

#[tokio::test]
async fn the_changes_of_a_call_whose_process_was_killed_are_found_later() {
    let shop = Shop::new().await;
    let code = format!("code=fs.rmSync('a.txt'); {WAIT}");
    let mut command = shop.sandbox.wicket(&["call", "script", "run", &code]).spawn().unwrap();
    begun(&shop).await;
    command.kill().await.unwrap();
    let id = shop.activity.activity(None, 1, None).await.unwrap()[0].id;
    assert_eq!(shop.changes(ChangesOf::Call(id)).await, ["a.txt Removed?"]);
    shop.run_undo(id, &["--all"]).await.expect_code(0);
    assert_eq!(shop.read("a.txt"), "one\n");
}

#[tokio::test]
async fn an_undo_that_is_killed_leaves_each_file_whole_and_can_be_finished() {
    let shop = Shop::new().await;
    (0..400).for_each(|number| drop(shop.sandbox.write(&format!("shop/many/{number:03}"), format!("old {number}"))));
    let original = tree(&shop.root);
    let id = shop.script("for (const name of fs.readdirSync('many')) fs.writeFileSync('many/' + name, 'new')").await;
    let mut undo = shop.sandbox.wicket(&["undo", &id.call.id.to_string()]).spawn().unwrap();
    until("the first file to be restored", async || shop.read("many/000") != "new").await;
    undo.kill().await.unwrap();
    for number in 0..400 {
        assert!([format!("old {number}"), "new".into()].contains(&shop.read(&format!("many/{number:03}"))));
    }
    shop.run_undo(id.call.id, &[]).await.expect_code(0);
    assert_eq!(tree(&shop.root), original);
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_server_that_holds_a_file_is_stopped_for_an_undo_in_any_process() {
    let shop = Shop::new().await;
    let append = "kept.log ??= fs.openSync('a.txt', 'a'); fs.writeSync(kept.log, 'more\\n'); return process.pid";
    let first = shop.script(append).await;
    shop.undo.undo_changes(ChangesOf::Call(first.call.id), vec![], false, false).await.unwrap();
    let second = shop.script(append).await;
    assert_ne!(result_text(&first), result_text(&second));
    assert_eq!(shop.read("a.txt"), "one\nmore\n");

    shop.run_undo(second.call.id, &[]).await.expect_code(0);
    assert_eq!(shop.read("a.txt"), "one\n");
    assert_ne!(result_text(&shop.script(append).await), result_text(&second));
    assert_eq!(shop.read("a.txt"), "one\nmore\n");
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_database_that_another_program_has_open_is_not_replaced() {
    let shop = Shop::new().await;
    let sql = |sql: &str| format!(r#"sh(`python3 -c "import sqlite3; sqlite3.connect('db').execute('{sql}')"`)"#);
    shop.script(&sql("create table kept (a)")).await;
    let id = shop.script(&sql("drop table kept")).await.call.id;
    let changed = tree(&shop.root);
    let mut program = tokio::process::Command::new("sh");
    // The shell ends at once, which leaves its child with no Wicket above it. The child ends when its input is closed.
    program.args(["-c", "exec 3<&0 4<>db; cat <&3 &"]).current_dir(&shop.root).stdin(std::process::Stdio::piped());
    let mut program = program.spawn().unwrap();
    let input = program.stdin.take();
    program.wait().await.unwrap();
    assert_holds(&shop.run_undo(id, &[]).await.expect_code(1).stderr, "db is open in");
    assert_eq!(tree(&shop.root), changed);
    drop(input);
    until("the undo to go through", async || shop.run_undo(id, &[]).await.code == Some(0)).await;
    assert_ne!(tree(&shop.root), changed);
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn an_undo_that_fills_the_disk_leaves_each_file_whole_and_can_be_finished() {
    let shop = Shop::new().await;
    // Bubblewrap puts a small disk in the shop's place, for as long as this script runs.
    let script = r#"
        for name in a b c; do head -c 250000 /dev/urandom >shop/$name; done; cksum shop/* >sums
        "$0" call script run "code=sh('for name in a b c; do echo new >\$name; done')"
        head -c 650000 /dev/zero >shop/filler
        if "$0" undo 1; then exit 1; fi
        [ "$(cksum shop/a)" = "$(head -1 sums)" ]; [ "$(cat shop/b)" = new ]
        rm shop/filler; "$0" undo 1
        [ "$(cksum shop/*)" = "$(cat sums)" ]; [ "$(ls -A shop | wc -l)" = 3 ]"#;
    let wicket = shop.sandbox.wicket(&[]);
    let mut command = tokio::process::Command::new("bwrap");
    command.args(["--die-with-parent", "--dev-bind", "/", "/", "--size", "1048576", "--tmpfs", &shop.text("")]);
    command.args(["sh", "-ec", script]).arg(wicket.as_std().get_program()).current_dir(shop.sandbox.root());
    command.env_clear().envs(wicket.as_std().get_envs().filter_map(|(name, value)| Some((name, value?))));
    assert_holds(&Ran::of(&mut command).await.expect_code(0).stderr, "the disk is full");
}

#[tokio::test]
async fn an_undone_change_names_the_undo_that_redoes_it_in_any_process() {
    let shop = Shop::new().await;
    let id = shop.script(&writing(&[("a.txt", "1"), ("src/b.txt", "2")])).await.call.id;
    let listed = async || shop.sandbox.run(&["changes", &id.to_string()]).await.expect_code(0);
    let undo = async |id: i64, more: &[&str]| {
        shop.run_undo(id, &[more, &["--json"]].concat()).await.expect_code(0).json()["id"].as_i64().unwrap()
    };
    let undone_by = async || {
        let files = shop.undo.changed_files(ChangesOf::Call(id)).await.unwrap();
        files.iter().map(|file| file.undone_by).collect::<Vec<_>>()
    };
    assert!(!listed().await.stdout.contains("STATE"));

    let first = undo(id, &["shop/a.txt"]).await;
    let second = undo(id, &[]).await;
    assert_eq!(undone_by().await, [Some(first), Some(second)]);
    let both = format!("run `wicket undo {second}`, then `wicket undo {first}`.");
    assert_holds(&shop.run_undo(id, &[]).await.expect_code(0).stdout, &both);
    let one = shop.run_undo(id, &["shop/a.txt"]).await.expect_code(0);
    assert_holds(&one.stdout, &format!("run `wicket undo {first}`."));
    assert_holds(&listed().await.stdout, "STATE");
    assert_holds(&listed().await.stderr, &both);

    let redo = undo(first, &[]).await;
    assert_eq!((shop.read("a.txt"), undone_by().await), ("1\n".to_owned(), vec![None, Some(second)]));
    undo(redo, &[]).await;
    assert_eq!(undone_by().await, [Some(first), Some(second)]);
    undo(first, &[]).await;
    assert_eq!(shop.read("a.txt"), "1\n");
}
