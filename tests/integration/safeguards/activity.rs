//! The record: what is on it, and searching, exporting and deleting it.

use super::*;

async fn found(rig: &Rig, filter: ActivityFilter) -> Vec<String> {
    rig.activity(None, 100, Some(filter)).await.unwrap().into_iter().map(|call| call.tool).collect()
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
    let entry = rig.activity(None, 1, None).await.unwrap().remove(0);
    assert_eq!(
        (entry.kind, entry.origin, entry.verdict, entry.tool.as_str()),
        (CallKind::Elicitation, Origin::Server, Verdict::Approved, "elicit")
    );
    let detail = rig.get_call(entry.id).await.unwrap();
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
    rig.write_activity(denied, &mut export).await.unwrap();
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
    assert_eq!(rig.delete_activity(query("regrettable")).await.unwrap(), 1);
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
    rig.change_settings(Settings { retention_days: 7.try_into().ok(), ..Settings::default() }).await.unwrap();
    assert_eq!(found(&rig, query("")).await, ["write"]);
}
