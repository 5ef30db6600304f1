//! A task on the filesystem, Git and SQLite servers is reviewed and undone from the command line.

use super::*;

#[tokio::test]
async fn a_session_on_three_real_servers_is_undone_byte_for_byte_and_done_again() {
    let shop = Shop::new().await;
    let root = shop.text("");
    for step in ["init -q", "config user.name T", "config user.email t@example.com", "add -A", "commit -qm first"] {
        git(&shop.root, step);
    }
    let start = "import mcp_server_sqlite as server; server.main()";
    let args = ["-c", start, "--db-path", &shop.text("orders.db")].map(String::from).into();
    shop.allow("db", Program { command: real::python("mcp1"), args, ..Program::default() }).await;
    shop.allow("git", real::git(&shop.root)).await;
    let create = "import sqlite3; sqlite3.connect('orders.db').execute('create table orders (item)')";
    assert!(std::process::Command::new("python3").args(["-c", create]).current_dir(&root).status().unwrap().success());
    let original = tree(&shop.root);

    let edit = json!({"path": shop.text("a.txt"), "edits": [{"oldText": "one", "newText": "one\nand more"}]});
    let mut calls = Vec::new();
    for (server, tool, arguments) in [
        ("files", "read_text_file", json!({"path": shop.text("a.txt")})),
        ("files", "edit_file", edit),
        ("files", "create_directory", json!({"path": shop.text("test/empty")})),
        ("files", "move_file", json!({"source": shop.text("src"), "destination": shop.text("lib")})),
        ("db", "write_query", json!({"query": "insert into orders values ('kettle')"})),
        ("git", "git_add", json!({"repo_path": root, "files": ["a.txt"]})),
        ("git", "git_commit", json!({"repo_path": root, "message": "Say more"})),
        ("git", "git_status", json!({"repo_path": root})),
    ] {
        let detail = shop.call(server, tool, arguments).await;
        assert_eq!(detail.call.outcome, Outcome::Ok, "{detail:#?}");
        calls.push(detail.call);
    }
    let commit = git(&shop.root, "rev-parse --short=7 HEAD");
    let finished = tree(&shop.root);
    assert_eq!(calls[0].changes, None);
    let count = ChangeCount { files: 1, uncertain: 0, undone: 0, added: Some(1), removed: Some(0) };
    assert_eq!(calls[1].changes.as_ref(), Some(&count));
    assert_eq!(shop.activity.get_call(calls[1].id).await.unwrap().call.changes, Some(count));
    let listed = shop.sandbox.run(&["changes", &calls[4].id.to_string(), "--json"]).await.expect_code(0).json();
    assert_eq!((&listed[0]["path"], &listed[0]["change"]), (&json!(shop.text("orders.db")), &json!("modified")));

    let session = calls[0].session.unwrap();
    let git_item = format!("Git: commit {commit}, not pushed Modified");
    let expected =
        ["a.txt Modified", "lib/b.txt Added", "orders.db Modified", "src/b.txt Removed", "test/empty Added", &git_item];
    assert_eq!(shop.changes(ChangesOf::Session(session)).await, expected);
    let shown = shop.sandbox.run(&["changes", "--session", &session.to_string(), "--diff"]).await.expect_code(0);
    assert_holds(&shown.stdout, "+│ and more");

    let report = shop.sandbox.run(&["undo", "--session", &session.to_string(), "--json"]).await.expect_code(0).json();
    assert_eq!(tree(&shop.root), original);
    assert_eq!(git(&shop.root, &format!("cat-file -t {commit}")), "commit");
    let summary = async || {
        let filter = SessionFilter { id: Some(session), ..SessionFilter::default() };
        let count = shop.sessions.list_sessions(filter, 1).await.unwrap().remove(0).changes.unwrap();
        (count.files, count.undone)
    };
    assert_eq!(summary().await, (6, 6));

    assert_holds(&shop.sandbox.run(&["activity", "--tool", "edit_file"]).await.stdout, "ok, 1 file undone");

    let undo = report["id"].as_i64().unwrap();
    assert_eq!(shop.activity.get_call(undo).await.unwrap().call.kind, CallKind::Undo);
    shop.run_undo(undo, &[]).await.expect_code(0);
    assert_eq!(tree(&shop.root), finished);
    assert_eq!(summary().await, (6, 0));
}

#[tokio::test]
async fn each_of_many_changed_files_is_shown_with_its_own_difference() {
    let shop = Shop::new().await;
    let code = "for (let n = 0; n < 300; n++) fs.writeFileSync(`src/${n}.txt`, `text of ${n}.txt\\n`)";
    let id = shop.script(code).await.call.id.to_string();
    let shown = async |files: &[&str]| {
        let ran = shop.sandbox.run(&[&["changes", &id, "--diff", "--json"], files].concat()).await;
        let files = ran.expect_code(0).json().as_array().unwrap().clone();
        for file in &files {
            let name = Path::new(file["path"].as_str().unwrap()).file_name().unwrap().display();
            assert_eq!(file["lines"][0]["text"], format!("text of {name}"));
        }
        files.len()
    };
    assert_eq!(shown(&[]).await, 300);
    assert_eq!(shown(&[&shop.text("src")]).await, 300);
    assert_eq!(shown(&[&shop.text("src/7.txt"), "src/29.txt"]).await, 2);
}
