//! An undo that must stop servers, while one of them is starting.

use super::*;

#[tokio::test]
async fn a_start_that_waits_gives_way_to_an_undo_and_then_serves_its_call() {
    let shop = Shop::new().await;
    // The start waits for as long as `hold` exists, as it would for an answer about a host.
    let wait = r#"echo >>"$0/starts"; while [ -e "$0/hold" ]; do sleep 0.05; done; exec "$@""#;
    let Program { command, args, .. } = shop.scripted();
    let words = ["-c".to_owned(), wait.to_owned(), shop.sandbox.root().display().to_string(), command];
    shop.allow("slow", Program { command: "sh".into(), args: [&words[..], &args[..]].concat(), ..Program::default() })
        .await;
    let run = async |code: &str| shop.call("slow", "run", json!({"code": code})).await.call;
    let change = run("fs.writeFileSync('a.txt', 'two')").await;
    shop.script("kept.file = fs.openSync('a.txt', 'a')").await;

    let hold = shop.sandbox.write("hold", "");
    let starts = shop.sandbox.write("starts", "");
    let undo = async {
        until("the start", async || !fs::read(&starts).unwrap().is_empty()).await;
        shop.undo.undo_changes(ChangesOf::Call(change.id), vec![], false, false).await.unwrap();
        assert_eq!(shop.read("a.txt"), "one\n");
        fs::remove_file(&hold).unwrap();
    };
    let restart = async { shop.setup.restart_server("slow".into()).await.unwrap() };
    tokio::join!(restart, undo);
    assert_eq!(run("return 1").await.outcome, Outcome::Ok);
    let log = shop.servers.server_log("slow".into(), None, 0).await.unwrap();
    assert!(log.iter().any(|line| line.text.contains("Starting again")), "{log:#?}");
}
