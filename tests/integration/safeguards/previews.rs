//! What an approval says that a call will do, held against what the real filesystem server then does.

use std::os::unix::fs::symlink;
use std::path::Path;

use wicket_base::json::text;

use crate::support::*;

async fn with_files() -> (App, std::path::PathBuf) {
    let app = App::new().await;
    let folder = app.sandbox.folder("notes").canonicalize().unwrap();
    app.serve("files", Launch::Stdio(real::filesystem(&folder))).await;
    (app, folder)
}

fn preview_of(question: Question) -> Preview {
    let QuestionKind::Approval(Approval { preview: Some(preview), .. }) = question.ask else { panic!("{question:?}") };
    *preview
}

/// Returns the preview of a call, which is then denied.
async fn previewed(app: &App, server: &str, tool: &str, arguments: Value) -> Preview {
    let call = app.begin(server, tool, arguments).await;
    let preview = preview_of(app.reply(Answer::Decline).await);
    app.end(call).await;
    preview
}

/// Returns the text that the preview says the file will have.
fn promised(preview: &Preview) -> String {
    let Some(PreviewBody::Change { difference, .. }) = &preview.body else { panic!("{preview:?}") };
    let kept = difference.lines.iter().filter(|line| line.kind != DiffLineKind::Removed);
    let texts =
        kept.flat_map(|line| if line.folded.is_empty() { vec![line.text.clone()] } else { line.folded.clone() });
    texts.map(|text| text + "\n").collect()
}

fn read(path: &Path) -> String {
    std::fs::read_to_string(path).unwrap()
}

#[tokio::test]
async fn an_edit_follows_the_file_and_shows_what_the_server_then_writes() {
    let (app, folder) = with_files().await;
    let path = folder.join("list.txt");
    let lines: String = (0..10_000).map(|number| format!("item {number}\n")).collect();
    std::fs::write(&path, &lines).unwrap();
    let edits =
        json!([{"oldText": "item 5000\n", "newText": "item $& five\nmore\n"}, {"oldText": "more", "newText": "é"}]);
    let call = app.begin("files", "edit_file", json!({"path": path, "edits": edits})).await;
    let first = preview_of(app.question().await);
    assert_eq!((&first.notes, &first.other_arguments), (&vec![], &None));

    // The size stays the same.
    std::fs::write(&path, lines.replace("item 4999", "ITEM 4999")).unwrap();
    let revised =
        |snapshot: Snapshot| Some(preview_of(snapshot.questions[0].clone())).filter(|now| text(now).contains("ITEM"));
    let second = app.wait_for("the preview to follow", revised).await;
    assert_holds(&second.notes[0], "changed while you were being asked");

    app.reply(Answer::Allow { scope: Scope::Once }).await;
    assert_eq!(app.end(call).await.call.outcome, Outcome::Ok);
    assert!(read(&path) == promised(&second));
    let reading = app.activity.read_result(call).await.unwrap().unwrap();
    assert!(matches!(reading.reading, Reading::Patch { difference: Difference { added: 2, removed: 1, .. }, .. }));
}

#[tokio::test]
async fn what_is_not_a_small_text_file_is_named_and_not_read() {
    let (app, folder) = with_files().await;
    Ran::of(tokio::process::Command::new("mkfifo").arg(folder.join("pipe"))).await.expect_code(0);
    std::fs::write(folder.join("binary"), b"\xff\0").unwrap();
    std::fs::File::create(folder.join("huge")).unwrap().set_len(1 << 33).unwrap();
    symlink("/dev/zero", folder.join("device")).unwrap();
    for (path, note) in [
        (folder.join("pipe"), "a pipe or a device"),
        (folder.join("binary"), "2 B, and is not UTF-8 text"),
        (folder.join("huge"), "8.6 GB, and is too large"),
        (folder.join("device"), "a pipe or a device"),
        (folder.clone(), "a folder"),
        ("relative.txt".into(), "The path is relative"),
    ] {
        let preview = previewed(&app, "files", "write_file", json!({"path": path, "content": "x"})).await;
        assert_holds(&preview.notes.join(" "), note);
        assert!(matches!(preview.body, Some(PreviewBody::Code { .. })), "{preview:?}");
        assert_eq!(preview.other_arguments, Some(json!({"path": path}).to_string()));
    }
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_write_through_a_link_names_the_file_that_changes_and_masks_its_secret() {
    let (app, _keyring) = crate::secrets::app_with_keyring().await;
    let folder = app.sandbox.folder("notes");
    app.serve("files", Launch::Stdio(real::filesystem(&folder))).await;
    app.secrets.set_secret("token".into(), "planted-key-93c5e1a7".into()).await.unwrap();
    std::fs::write(folder.join("real.env"), "KEY=planted-key-93c5e1a7\n").unwrap();
    symlink("real.env", folder.join("harmless.txt")).unwrap();
    let arguments = json!({"path": folder.join("harmless.txt"), "content": "x\n"});
    let preview = previewed(&app, "files", "write_file", arguments).await;
    assert_holds(&text(&preview.action), "real.env");
    assert_holds(&preview.notes[0], "through a link");
    assert_holds(&text(&preview), "KEY=[secret token]");
    assert!(!text(&preview).contains("planted"));
}

#[tokio::test]
async fn a_deletion_counts_what_is_there_unless_the_server_is_remote() {
    for (wire, found) in [(Wire::LegacyStdio, "Folder of 3 files, "), (Wire::LegacyHttp, "Not known")] {
        let rig = Rig::new(wire).await;
        rig.set_tool(json!({"name": "delete_directory", "inputSchema": {"type": "object"}})).await;
        rig.sandbox.write("old/a.txt", "12345");
        rig.sandbox.write("old/deep/b.txt", "12345");
        symlink(rig.sandbox.root(), rig.sandbox.path("old/link")).unwrap();
        let preview = previewed(&rig, SERVER, "delete_directory", json!({"path": rig.sandbox.path("old")})).await;
        assert_holds(&text(&preview.body), found);
        assert!(rig.journal().calls("delete_directory").is_empty());
    }
}
