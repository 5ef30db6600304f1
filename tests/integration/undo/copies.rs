//! Copies are private and bounded, and are masked when they are shown.

use super::*;

fn has_copy(shop: &Shop, text: &str) -> bool {
    tree(&shop.sandbox.home_dir().join("undo")).values().any(|(_, bytes)| bytes == text.as_bytes())
}

#[tokio::test]
async fn a_command_that_only_reads_copies_nothing() {
    let shop = Shop::new().await;
    shop.sandbox
        .run(&["call", "files", "read_text_file", &format!("path={}", shop.text("a.txt"))])
        .await
        .expect_code(0);
    assert!(!shop.sandbox.home_dir().join("undo").exists());
}

#[tokio::test]
async fn copies_are_private_and_go_with_their_activity() {
    let shop = Shop::new().await;
    let first = shop.write("a.txt", "changed\n").await.id;
    let second = shop.write("src/b.txt", "changed too\n").await.id;
    let store = tree(&shop.sandbox.home_dir().join("undo"));
    assert!(has_copy(&shop, "one\n") && store.values().all(|(mode, _)| mode & 0o077 == 0));

    shop.sandbox.run(&["activity", "--delete", "--yes", "--id", &first.to_string()]).await.expect_code(0);
    assert!(!has_copy(&shop, "one\n"));
    shop.run_undo(second, &[]).await.expect_code(0);
    shop.sandbox.run(&["activity", "--delete", "--yes"]).await.expect_code(0);
    assert!(!has_copy(&shop, "two\n") && !has_copy(&shop, "changed\n"));

    let third = shop.write("a.txt", "again\n").await.id;
    shop.run_undo(third, &[]).await.expect_code(0);
    assert_eq!(shop.read("a.txt"), "changed\n");
}

#[tokio::test]
async fn the_oldest_copies_go_when_they_are_too_old_or_too_many() {
    let shop = Shop::new().await;
    let text = |number: usize| number.to_string().repeat(100_000);
    let mut calls = Vec::new();
    assert_holds(&shop.sandbox.run(&["setting", "undo-size", "450kB"]).await.expect_code(0).stdout, "439.45 KiB");
    for number in 0..7 {
        calls.push(shop.write("a.txt", &text(number)).await.id);
    }
    let is_copied = async |call| shop.undo.changed_files(ChangesOf::Call(call)).await.unwrap()[0].copied;
    until("the oldest copies to go", async || !is_copied(calls[1]).await).await;
    assert_holds(&shop.run_undo(calls[1], &["--force"]).await.expect_code(1).stderr, "undo-size");
    assert!(is_copied(calls[6]).await);

    let age = sqlx::query("UPDATE calls SET started_at = started_at - 3 * 86400000");
    age.execute(&open_store(&shop.sandbox).await).await.unwrap();
    shop.sandbox.run(&["setting", "undo-days", "2"]).await.expect_code(0);
    assert!(!is_copied(calls[6]).await && !has_copy(&shop, &text(5)));
}

#[tokio::test]
async fn a_secret_in_a_copy_is_masked_when_shown_and_whole_when_restored() {
    const KEY: &str = "sk-live-0123456789abcdefghij";
    let shop = Shop::new().await;
    shop.secrets.set_secret("PAY_KEY".into(), KEY.into()).await.unwrap();
    shop.sandbox.write("shop/.env", format!("PAY_KEY={KEY}\n"));
    let of = ChangesOf::Call(shop.script("sh('rm .env')").await.call.id);
    let shown = shop.undo.file_difference(of, shop.text(".env"), false).await.unwrap();
    assert_eq!(shown.lines[0].text, "PAY_KEY=[secret PAY_KEY]");
    shop.undo.undo_changes(of, vec![], false, false).await.unwrap();
    assert_eq!(shop.read(".env"), format!("PAY_KEY={KEY}\n"));
}

#[tokio::test]
async fn a_read_starts_the_first_copy_and_only_a_write_waits_for_it() {
    let shop = Shop::new().await;
    // Holding the store's lock makes the copy slow enough to be shown.
    let lock = fs::File::create(shop.sandbox.write("home/undo/lock", "")).unwrap();
    lock.lock().unwrap();
    let (_, mut events) = shop.subscribe();
    shop.call("files", "read_text_file", json!({"path": shop.text("a.txt")})).await;
    let release = async {
        tokio::time::sleep(std::time::Duration::from_secs(1)).await;
        assert_eq!(shop.activity.activity(None, 9, None).await.unwrap().len(), 1);
        lock.unlock().unwrap();
    };
    tokio::join!(shop.write("a.txt", "changed\n"), release);
    assert!(has_copy(&shop, "one\n"));
    let shown = async {
        loop {
            if let Ok(Event { change: Change::Copying { copying }, .. }) = events.recv().await {
                break copying;
            }
        }
    };
    assert_eq!(within("the copy's progress", shown).await[0].folder, shop.text(""));
    shop.wait_for("the progress to end", |snapshot| snapshot.copying.is_empty().then_some(())).await;
}
