//! The record: what is on it, and searching, exporting and deleting it.

use super::*;

async fn found(rig: &Rig, filter: ActivityFilter) -> Vec<String> {
    rig.activity.activity(None, 100, Some(filter)).await.unwrap().into_iter().map(|call| call.tool).collect()
}

fn query(words: &str) -> ActivityFilter {
    ActivityFilter { query: words.into(), ..ActivityFilter::default() }
}

test_on!(all: a_servers_question_is_on_record_with_its_answer);
async fn a_servers_question_is_on_record_with_its_answer(wire: Wire) {
    let rig = Rig::new(wire).await;
    let form =
        json!({"message": "Name?", "requestedSchema": {"type": "object", "properties": {"name": {"type": "string"}}}});
    let call = rig.begin(SERVER, "elicit", json!({"questions": [form]})).await;
    rig.submit(json!({"name": "Ada"})).await;
    rig.end(call).await;
    let entry = rig.activity.activity(None, 1, None).await.unwrap().remove(0);
    assert_eq!(
        (entry.kind, entry.origin, entry.verdict, entry.tool.as_str()),
        (CallKind::Elicitation, Origin::Server, Verdict::Approved, "elicit")
    );
    let detail = rig.activity.get_call(entry.id).await.unwrap();
    assert_holds(&detail.arguments, "Name?");
    assert_holds(&detail.result.unwrap(), "Ada");
}

#[tokio::test]
async fn search_and_filters_narrow_the_record_and_its_export() {
    let rig = Rig::new(Wire::LegacyStdio).await;
    attempt(&rig, "echo", json!({"text": "100% Budget"})).await;
    attempt(&rig, "destroy", r#"{"text": "budget", "n": 9007199254740993}"#).await;
    assert_eq!(found(&rig, query("BUDGET")).await, ["destroy", "echo"]);
    assert_eq!(found(&rig, query("budget %")).await, ["echo"]);
    assert!(found(&rig, query("' OR 1=1 --")).await.is_empty());
    let denied = ActivityFilter { verdict: Some(Verdict::Denied), ..ActivityFilter::default() };
    assert_eq!(found(&rig, denied.clone()).await, ["destroy"]);

    let mut export = Vec::new();
    rig.activity.write_activity(denied, &mut export).await.unwrap();
    let line: Value = serde_json::from_slice(&export).unwrap();
    assert_eq!((&line["verdict"], &line["arguments"]["n"]), (&json!("denied"), &json!(9007199254740993_u64)));
}

#[tokio::test]
async fn what_is_deleted_is_in_no_file() {
    let rig = Rig::new(Wire::LegacyStdio).await;
    let is_on_disk = |word: &str| {
        let files = std::fs::read_dir(rig.sandbox.home_dir())
            .unwrap()
            .filter_map(|entry| std::fs::read(entry.unwrap().path()).ok());
        files.into_iter().any(|bytes| String::from_utf8_lossy(&bytes).contains(word))
    };
    attempt(&rig, "echo", json!({"text": "regrettable ".repeat(2000)})).await;
    attempt(&rig, "write", json!({"text": "harmless"})).await;
    assert!(is_on_disk("regrettable"));
    assert_eq!(rig.activity.delete_activity(query("regrettable")).await.unwrap(), 1);
    assert!(!is_on_disk("regrettable") && is_on_disk("harmless"));
    assert_eq!(rig.snapshot().calls.len(), 1);
}

#[tokio::test]
async fn retention_deletes_only_what_is_older() {
    let rig = Rig::new(Wire::LegacyStdio).await;
    attempt(&rig, "echo", "{}").await;
    attempt(&rig, "write", "{}").await;
    let age = sqlx::query("UPDATE calls SET started_at = started_at - iif(tool = 'echo', 8, 6) * 86400000");
    age.execute(&open_store(&rig.sandbox).await).await.unwrap();
    assert_eq!(found(&rig, query("")).await, ["write", "echo"]);
    rig.settings.change_settings(Settings { retention_days: 7.try_into().ok(), ..Settings::default() }).await.unwrap();
    assert_eq!(found(&rig, query("")).await, ["write"]);
    until("the older call to be deleted", async || number(&rig, "SELECT count(*) FROM calls").await == 1).await;
}

#[tokio::test]
async fn search_finds_text_as_it_is_shown() {
    let rig = Rig::new(Wire::LegacyStdio).await;
    attempt(&rig, "echo", "{}").await;
    attempt(&rig, "write", json!({"text": "axb 1000"})).await;
    // The row is written as the first release wrote it, with nothing prepared for search.
    let arguments = r#"{"text":"D:\\Données \u00dcberblick \"quoted\" a\/b Cafe\u0301 Straße ΟΔΟΣΗΜΑΝΣΗ a_b 10%"}"#;
    let rewrite = sqlx::query("UPDATE calls SET arguments = ? WHERE tool = 'echo'").bind(arguments);
    rewrite.execute(&open_store(&rig.sandbox).await).await.unwrap();
    let shown = [r"D:\Données", r"d:\\DONNÉES", "donne\u{301}es", "überblick", "\"quoted\"", "a/b", "CAFÉ"];
    for words in shown.into_iter().chain(["STRASSE", "οδος", "a_b", "10%", "ECHO überblick"]) {
        assert_eq!(found(&rig, query(words)).await, ["echo"], "{words}");
    }
    assert!(found(&rig, query("überblick axb")).await.is_empty());
    assert_eq!(rig.activity.delete_activity(query(r"D:\données")).await.unwrap(), 1);
    assert_eq!(found(&rig, query("")).await, ["write"]);

    // SQLite rules out most rows before they are read, and must leave these in.
    let cases = [
        (r#"{"a":"\u00dc\u0062er"}"#, "über"),
        (r#"{"a":"C:\\Temp\/x"}"#, r"c:\temp/X"),
        (r#"{"a":"Straße"}"#, "strasse"),
        (r#"{"a":"İzmir ﬁle"}"#, "izmir FILE"),
        (r#"{"a":"Москва"}"#, "москва"),
    ];
    for (arguments, words) in cases {
        let rewrite = sqlx::query("UPDATE calls SET arguments = ?").bind(arguments);
        rewrite.execute(&open_store(&rig.sandbox).await).await.unwrap();
        assert_eq!(found(&rig, query(words)).await, ["write"], "{words}");
    }
}

async fn run_sql(rig: &Rig, sql: &str) {
    let store = open_store(&rig.sandbox).await;
    sqlx::raw_sql(sqlx::AssertSqlSafe(sql.to_owned())).execute(&store).await.unwrap();
    store.close().await;
}

async fn number(rig: &Rig, sql: &'static str) -> i64 {
    sqlx::query_scalar(sql).fetch_one(&open_store(&rig.sandbox).await).await.unwrap()
}

/// Adds calls of `tool` from long ago, with 4 KB of result each. They are copies of the first call on record.
async fn add_old_calls(rig: &Rig, tool: &str, count: u32) {
    let sql = format!(
        "CREATE TEMP TABLE copies AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {count})
             SELECT first.* FROM n, (SELECT * FROM calls ORDER BY id LIMIT 1) AS first;
         UPDATE copies SET id = NULL, tool = '{tool}', started_at = 1, result = json_quote(hex(zeroblob(2000)));
         INSERT INTO calls SELECT * FROM copies;
         PRAGMA wal_checkpoint(TRUNCATE);"
    );
    run_sql(rig, &sql).await;
}

/// A home with one recent call, and this many old ones of the tool `old`.
async fn with_old_calls(count: u32) -> Rig {
    let rig = Rig::new(Wire::LegacyStdio).await;
    attempt(&rig, "echo", "{}").await;
    add_old_calls(&rig, "old", count).await;
    rig
}

fn old_calls() -> ActivityFilter {
    ActivityFilter { tool: Some("old".into()), ..ActivityFilter::default() }
}

fn megabytes_on_disk(rig: &Rig) -> u64 {
    let size = |name| std::fs::metadata(rig.sandbox.home().data_dir().join(name)).map_or(0, |file| file.len());
    (size("wicket.sqlite") + size("wicket.sqlite-wal")) / 1_000_000
}

const COUNT_OLD: &str = "SELECT count(*) FROM calls WHERE tool = 'old'";
const AS_FIRST_RELEASED: &str = "PRAGMA auto_vacuum = NONE; VACUUM; PRAGMA wal_checkpoint(TRUNCATE);";

#[tokio::test]
async fn deleting_goes_in_steps_beside_calls_and_reports_its_progress() {
    let rig = with_old_calls(2_000).await;
    let (_, mut events) = rig.subscribe();
    let other_process = async { rig.sandbox.run(&["call", SERVER, "echo", "--yes"]).await.expect_code(0) };
    let (deleted, (), _) = tokio::join!(rig.activity.delete_activity(old_calls()), rig.assert_works(), other_process);
    assert_eq!((deleted.unwrap(), found(&rig, query("")).await), (2_000, vec!["echo".to_owned(); 3]));
    let events = std::iter::from_fn(|| events.try_recv().ok());
    let done: Vec<f64> = events.filter_map(|event| json!(event)["change"]["cleanup"]["progress"].as_f64()).collect();
    assert!(done.len() > 3 && done.is_sorted() && done.last() == Some(&2_000.0), "{done:?}");
    assert_eq!(json!(rig.snapshot())["cleanup"], Value::Null);
}

#[tokio::test]
async fn deleting_gives_the_space_back() {
    let rig = with_old_calls(2_000).await;
    assert_eq!(rig.activity.delete_activity(old_calls()).await.unwrap(), 2_000);
    assert_eq!((megabytes_on_disk(&rig), number(&rig, "PRAGMA auto_vacuum").await), (0, 1));
}

#[tokio::test]
async fn a_retention_gives_back_the_space_of_a_store_from_the_first_release() {
    let rig = with_old_calls(2_000).await;
    run_sql(&rig, AS_FIRST_RELEASED).await;
    assert_eq!(number(&rig, "PRAGMA auto_vacuum").await, 0);
    rig.sandbox.run(&["setting", "retention-days", "7"]).await.expect_code(0);
    assert_eq!((megabytes_on_disk(&rig), number(&rig, COUNT_OLD).await), (0, 0));
    assert_eq!(number(&rig, "PRAGMA auto_vacuum").await, 1);
    rig.assert_works().await;
}

#[tokio::test]
async fn a_large_store_from_the_first_release_is_not_rebuilt_while_a_write_waits() {
    let rig = with_old_calls(1_500).await;
    add_old_calls(&rig, "kept", 9_000).await;
    run_sql(&rig, AS_FIRST_RELEASED).await;
    let before = megabytes_on_disk(&rig);
    // A write holds this lock while it waits for the store.
    let waiting = std::fs::File::create(rig.sandbox.home().data_dir().join("locks/store-wanted")).unwrap();
    waiting.lock_shared().unwrap();
    let delete = ["activity", "--delete", "--yes", "--tool", "old"];
    assert_holds(&rig.sandbox.run(&delete).await.expect_code(0).stderr, "has not shrunk yet");
    assert_eq!((megabytes_on_disk(&rig), number(&rig, COUNT_OLD).await), (before, 0));

    drop(waiting);
    rig.shutdown().await;
    assert_eq!(rig.sandbox.run(&delete).await.expect_code(0).stderr, "");
    assert!(megabytes_on_disk(&rig) <= before - 6);
    assert_eq!(number(&rig, "SELECT count(*) FROM calls").await, 9_001);
}

#[tokio::test]
async fn opening_does_not_wait_for_the_retention() {
    let rig = with_old_calls(10).await;
    rig.settings
        .change_settings(Settings { retention_days: u32::MAX.try_into().ok(), ..Settings::default() })
        .await
        .unwrap();
    rig.shutdown().await;
    run_sql(&rig, "UPDATE settings SET value = replace(value, '4294967295', '7')").await;
    let store = open_store(&rig.sandbox).await;
    let writing = store.begin_with("BEGIN IMMEDIATE").await.unwrap();
    let app = within("the app to open", App::open(&rig.sandbox)).await;
    assert_eq!(app.activity.activity(None, 100, None).await.unwrap().len(), 1);
    writing.rollback().await.unwrap();
    until("the old calls to be deleted", async || number(&rig, COUNT_OLD).await == 0).await;
}

#[tokio::test]
async fn a_kill_while_deleting_leaves_a_sound_store_and_keeps_the_steps_that_were_done() {
    let rig = with_old_calls(2_000).await;
    // The step that reaches this row never ends, so the kill cannot come too late.
    let trap = "CREATE TRIGGER trap BEFORE DELETE ON calls WHEN old.id = 1000
                BEGIN SELECT count(*) FROM calls a, calls b, calls c, calls d; END";
    run_sql(&rig, trap).await;
    let mut command = rig.sandbox.wicket(&["activity", "--delete", "--yes", "--tool", "old"]);
    let mut child = command.kill_on_drop(true).spawn().unwrap();
    until("the first step", async || number(&rig, COUNT_OLD).await < 2_000).await;
    child.kill().await.unwrap();

    assert_eq!(number(&rig, "SELECT integrity_check = 'ok' FROM pragma_integrity_check").await, 1);
    run_sql(&rig, "DROP TRIGGER trap").await;
    let left = number(&rig, COUNT_OLD).await;
    assert!(left > 0);
    assert_eq!(rig.activity.delete_activity(old_calls()).await.unwrap() as i64, left);
    assert_eq!(found(&rig, query("")).await, ["echo"]);
}
