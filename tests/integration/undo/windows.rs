//! Undo under Windows' spellings, attributes and sharing rules.

use super::promises::promise;
use super::*;
use crate::windows::{short_name, spellings};

#[tokio::test]
async fn a_write_under_any_spelling_is_certain_and_is_undone_under_another() {
    let shop = Shop::new().await;
    let file = shop.sandbox.write("shop/Long Folder Name/Notes.txt", "old");
    let original = tree(&shop.root);
    let spellings = spellings(&file).await;
    for (path, other) in spellings.iter().zip(spellings.iter().rev()) {
        let arguments = json!({"path": path, "code": "fs.writeFileSync('Long Folder Name/Notes.txt', 'newer')"});
        let id = shop.call("script", "run", arguments).await.call.id;
        assert_eq!(shop.changes(ChangesOf::Call(id)).await, ["Long Folder Name/Notes.txt Modified"], "{path}");
        let report = shop.run_undo(id, &[other]).await.expect_code(0).stdout;
        assert_holds(&report, &format!("Restored {}", file.display()));
        assert_eq!(tree(&shop.root), original, "{other}");
    }

    let removed = shop.script("fs.rmSync('Long Folder Name', {recursive: true})").await.call.id;
    shop.run_undo(removed, &["SHOP/long folder name"]).await.expect_code(0);
    assert_eq!(tree(&shop.root), original);
}

#[tokio::test]
async fn a_call_is_undoable_only_under_a_spelling_that_is_beyond_doubt() {
    let shop = Shop::new().await;
    let package = shop.sandbox.write("shop/node_modules/x/index.js", "");
    let write = async |path: &str| promise(&shop, "files", "write_file", json!({"path": path, "content": ""})).await;
    for path in spellings(&shop.root.join("a.txt")).await {
        assert_eq!(write(&path).await, "yes", "{path}");
    }
    for path in [package.display().to_string().to_uppercase(), short_name(&package).await] {
        assert_holds(&write(&path).await, "node_modules is left out");
    }
    for name in ["a.txt.", "a.txt:hidden", "a.txt::$DATA", r"src \b.txt", "nul"] {
        assert_holds(&write(&format!(r"{}\{name}", shop.root.display())).await, "cannot tell where");
    }
}

#[tokio::test]
async fn a_name_that_only_some_programs_can_open_is_reported_and_not_taken_for_its_twin() {
    let shop = Shop::new().await;
    let id = shop.script("fs.writeFileSync('a.txt.', 'twin'); fs.writeFileSync('c.txt', '')").await.call.id;
    let changes = shop.undo.changed_files(ChangesOf::Call(id)).await.unwrap();
    let listed: Vec<_> = changes.iter().map(|change| (&*change.name, change.copied)).collect();
    assert_eq!(listed, [("a.txt.", false), ("c.txt", true)]);
    assert_holds(&shop.run_undo(id, &[]).await.expect_code(0).stderr, "a.txt. was not undone");
    assert_eq!((shop.read("a.txt"), shop.root.join("c.txt").exists()), ("one\n".into(), false));
}

#[tokio::test]
async fn read_only_files_and_a_change_of_case_are_undone_and_done_again() {
    let shop = Shop::new().await;
    let original = tree(&shop.root);
    let code = "for (const name of ['a.txt', 'c.txt']) { fs.writeFileSync(name, 'locked'); fs.chmodSync(name, 0o444) } \
                fs.renameSync('src/b.txt', 'moved'); fs.renameSync('moved', 'src/B.TXT')";
    let id = shop.script(code).await.call.id;
    let changed = tree(&shop.root);
    assert_eq!(changed[&shop.root.join("c.txt")].0, 1);

    let only_old_name = shop.undo.undo_changes(ChangesOf::Call(id), vec![shop.text("src/b.txt")], false, false).await;
    assert_holds(&only_old_name.unwrap_err().message, "B.TXT is in its place");
    let report = shop.run_undo(id, &["--json"]).await.expect_code(0).json();
    assert_eq!(tree(&shop.root), original);
    shop.run_undo(report["id"].as_i64().unwrap(), &[]).await.expect_code(0);
    assert_eq!(tree(&shop.root), changed);
}
