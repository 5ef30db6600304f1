//! A call is said to be undoable only if all that it can change has a copy.

use super::*;

/// Returns why the question about a call says that it cannot be undone, or "yes".
pub(super) async fn promise(shop: &Shop, server: &str, tool: &str, arguments: Value) -> String {
    shop.add_rule(RuleEffect::Ask, server.into(), Some(tool.into())).await.unwrap();
    let call = shop.begin(server, tool, arguments).await;
    let QuestionKind::Approval(approval) = shop.reply(Answer::Decline).await.ask else { panic!("no approval") };
    shop.end(call).await;
    match approval.undoability {
        Some(Undoability::Yes) => "yes".into(),
        Some(Undoability::No { reason }) => reason,
        None => "it only reads".into(),
    }
}

#[tokio::test]
async fn a_closed_tool_is_undoable_when_every_path_that_it_names_has_a_copy() {
    let shop = Shop::new().await;
    shop.sandbox.write("shop/node_modules/x/index.js", "");
    #[cfg(unix)]
    std::os::unix::fs::symlink(shop.sandbox.folder("elsewhere"), shop.root.join("away")).unwrap();
    let write =
        async |path| promise(&shop, "files", "write_file", json!({"path": shop.text(path), "content": ""})).await;
    assert_eq!(write("new/file.txt").await, "yes");
    assert_holds(&write("node_modules/x/index.js").await, "node_modules is left out");
    assert_holds(&write(if cfg!(unix) { "away/file.txt" } else { "../file.txt" }).await, "none of the copied folders");
    assert_holds(&promise(&shop, "script", "run", json!({"code": ""})).await, "beyond this computer's files");
    assert_eq!(promise(&shop, "files", "read_file", json!({"path": shop.text("a.txt")})).await, "it only reads");

    shop.settings.change_settings(Settings { undo_size: Some(5000), ..Settings::default() }).await.unwrap();
    assert_holds(&write("a.txt").await, "undo-size");
    shop.settings.change_settings(Settings::default()).await.unwrap();
    let store = shop.sandbox.home_dir().join("undo/contents");
    fs::rename(&store, shop.sandbox.path("moved")).or_else(|_| fs::create_dir(shop.sandbox.path("moved"))).unwrap();
    fs::write(&store, "a file where the copies should go").unwrap();
    assert_holds(&write("a.txt").await, "No copy of");
}

#[tokio::test]
async fn a_call_that_would_make_or_move_a_folder_that_is_left_out_is_not_undoable() {
    let shop = Shop::new().await;
    let arguments = json!({"path": shop.text("node_modules/x")});
    assert_holds(&promise(&shop, "files", "create_directory", arguments).await, "node_modules is left out");
    let moving = json!({"source": shop.text("src"), "destination": shop.text("lib")});
    assert_eq!(promise(&shop, "files", "move_file", moving.clone()).await, "yes");
    shop.sandbox.write("shop/src/env/pyvenv.cfg", "");
    assert_holds(&promise(&shop, "files", "move_file", moving).await, &format!("{} has no copy", shop.text("src/env")));
}

#[tokio::test]
async fn a_path_that_the_server_does_not_take_for_one_makes_no_call_undoable() {
    let shop = Shop::new().await;
    shop.allow("memory", real::memory(&shop.sandbox.path("memory.jsonl"))).await;
    let path = shop.text("a.txt");
    let delete = async |arguments| promise(&shop, "memory", "delete_entities", arguments).await;
    assert_holds(&delete(json!({"entityNames": [path]})).await, "names no file");
    assert_holds(&delete(json!({"entityNames": ["all"], "path": path})).await, "does not declare the argument path");
}

#[tokio::test]
async fn a_commit_is_not_undoable_where_the_repository_keeps_its_metadata_outside_the_copy() {
    let shop = Shop::new().await;
    shop.sandbox.write("shop/node_modules/x/index.js", "");
    git(&shop.root, "init -q");
    shop.allow("git", real::git(&shop.root)).await;
    let commit = json!({"repo_path": shop.text(""), "message": "One"});
    assert_eq!(promise(&shop, "git", "git_commit", commit.clone()).await, "yes");
    git(&shop.root, "init -q --separate-git-dir ../metadata");
    assert_holds(&promise(&shop, "git", "git_commit", commit).await, "metadata has no copy");
}

#[tokio::test]
async fn a_relative_path_may_start_at_the_folder_on_a_servers_command_line() {
    let shop = Shop::new().await;
    shop.add("rootless", Launch::Stdio(Program { unconfined: true, ..real::filesystem(&shop.root) })).await;
    let detail = shop.call_approved("rootless", "write_file", json!({"path": "a.txt", "content": "new"})).await;
    assert_eq!(shop.changes(ChangesOf::Call(detail.call.id)).await, ["a.txt Modified"]);
}

#[tokio::test]
async fn a_call_does_not_run_if_its_promise_has_lapsed_while_the_person_was_asked() {
    let shop = Shop::new().await;
    shop.add_rule(RuleEffect::Ask, "files".into(), None).await.unwrap();
    let call = shop.begin("files", "write_file", json!({"path": shop.text("a.txt"), "content": ""})).await;
    shop.question().await;
    fs::File::create(shop.root.join("a.txt")).unwrap().set_len(100_000_001).unwrap();
    shop.reply(Answer::Allow { scope: Scope::Once }).await;
    assert_holds(&call_error(&shop.end(call).await, Outcome::NotRun).message, "over 100 MB");
}

#[tokio::test]
async fn a_change_to_something_left_out_is_reported_and_not_undone() {
    let shop = Shop::new().await;
    shop.sandbox.write("shop/node_modules/x/index.js", "");
    let id = shop.write("node_modules/x/index.js", "changed").await.id;
    let listed = shop.sandbox.run(&["changes", &id.to_string()]).await.expect_code(0);
    assert_holds(&listed.stdout, "no copy");
    assert_holds(&shop.run_undo(id, &[]).await.expect_code(1).stderr, "node_modules is left out");
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_confined_server_with_no_network_is_undoable_and_cannot_see_the_copies() {
    let shop = Shop::new().await;
    let roots = vec![shop.sandbox.root().display().to_string()];
    shop.add("sealed", Launch::Stdio(Program { roots, offline: true, ..shop.scripted() })).await;
    let code = "fs.writeFileSync(process.env.HOME + '/memory', ''); return fs.existsSync('../home/undo')";
    let detail = shop.call_approved("sealed", "run", json!({"code": code})).await;
    assert_eq!(result_text(&detail), "false");
    assert!(shop.sandbox.home_dir().join("undo").exists());
    assert_eq!(shop.changes(ChangesOf::Call(detail.call.id)).await, ["memory Added"]);

    assert_eq!(promise(&shop, "sealed", "run", json!({"code": ""})).await, "yes");
    fs::File::create(shop.root.join("film")).unwrap().set_len(100_000_001).unwrap();
    assert_holds(&promise(&shop, "sealed", "run", json!({"code": ""})).await, "film has no copy");
}
