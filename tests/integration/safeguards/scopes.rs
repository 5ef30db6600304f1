//! Rules narrowed by arguments, patterns and time, and the ones that a dialog offers.

use Verdict::{Allowed, Denied, Refused};

use super::*;

fn folder(rig: &Rig, name: &str) -> String {
    rig.sandbox.folder(name).canonicalize().unwrap().display().to_string()
}

async fn allow(rig: &Rig, arguments: Value, scope: Scope) -> QuestionKind {
    let call = rig.begin(SERVER, "destroy", arguments).await;
    let question = rig.reply(Answer::Allow { scope }).await;
    result_text(&rig.end(call).await);
    question.ask
}

#[tokio::test]
async fn the_offered_folder_rule_covers_every_path_argument_and_no_more() {
    let rig = Rig::new(Wire::LegacyStdio).await;
    let (notes, other) = (folder(&rig, "notes"), folder(&rig, "other"));
    std::os::unix::fs::symlink(&other, format!("{notes}/link")).unwrap();
    let moved = |to: &str| json!({"source": format!("{notes}/a.md"), "destination": to});
    allow(&rig, moved(&format!("{notes}/new/b.md")), Scope::Folder).await;
    let inside = |key: &str| Condition::Inside { key: key.into(), folder: notes.clone() };
    assert_eq!(
        rig.snapshot().rules[0].conditions,
        [inside("source"), inside("destination"), Condition::NoOtherPaths, Condition::UnprotectedFiles]
    );

    let mut with_backup = moved(&format!("{notes}/c.md"));
    assert_eq!(attempt(&rig, "destroy", &with_backup).await.verdict, Allowed);
    with_backup["backup_dir"] = json!(other);
    let escapes = [format!("{other}/x"), format!("{notes}/../other/x"), format!("{notes}/link/x"), "x".into()];
    for arguments in escapes.iter().map(|to| moved(to)).chain([with_backup, json!({"source": notes})]) {
        assert_eq!(attempt(&rig, "destroy", &arguments).await.verdict, Denied, "{arguments}");
    }
    rig.wait_for("the rule's last use", |snapshot| snapshot.rules[0].last_used_at).await;
}

#[tokio::test]
async fn a_path_on_a_remote_server_is_inside_nothing_and_outside_nothing() {
    let rig = Rig::new(Wire::ModernHttp).await;
    let notes = folder(&rig, "notes");
    let arguments = json!({"path": format!("{notes}/a")});
    let QuestionKind::Approval(approval) = allow(&rig, arguments.clone(), Scope::Once).await else { panic!() };
    assert!(!approval.scopes().contains(&Scope::Folder));
    for (effect, folder, expected) in
        [(RuleEffect::Allow, notes, Denied), (RuleEffect::Deny, folder(&rig, "other"), Refused)]
    {
        let conditions = vec![Condition::Inside { key: "path".into(), folder }];
        rig.gate.save_rule(RuleDraft { conditions, ..RuleDraft::plain(effect, SERVER, None) }, None).await.unwrap();
        assert_eq!(attempt(&rig, "destroy", &arguments).await.verdict, expected);
    }
}

#[tokio::test]
async fn a_lasting_rule_from_a_dialog_covers_that_repository_only() {
    let rig = Rig::new(Wire::LegacyStdio).await;
    allow(&rig, json!({"owner": "me", "repo": "site", "text": "a"}), Scope::Tool).await;
    assert_eq!(attempt(&rig, "destroy", json!({"owner": "me", "repo": "site", "text": "b"})).await.verdict, Allowed);
    assert_eq!(attempt(&rig, "destroy", json!({"owner": "you", "repo": "site"})).await.verdict, Denied);
}

#[tokio::test]
async fn a_sessions_allowance_ends_within_a_day() {
    let rig = Rig::new(Wire::LegacyStdio).await;
    allow(&rig, json!({}), Scope::Session).await;
    let made = rig.snapshot().rules.remove(0);
    assert_eq!((made.expires_at.unwrap() - made.created_at + 30_000) / 60_000, 24 * 60);
    assert_eq!(attempt(&rig, "destroy", "{}").await.rule, Some(made.id));
    sqlx::query("UPDATE rules SET expires_at = 1").execute(&open_store(&rig.sandbox).await).await.unwrap();
    assert_eq!(attempt(&rig, "destroy", "{}").await.verdict, Denied);
}

#[tokio::test]
async fn a_rule_that_expires_does_not_replace_a_lasting_one() {
    let rig = Rig::new(Wire::LegacyStdio).await;
    rule(&rig, RuleEffect::Deny, Some("echo")).await;
    let draft =
        RuleDraft { expires_at: Some(i64::MAX), ..RuleDraft::plain(RuleEffect::Allow, SERVER, Some("echo".into())) };
    rig.gate.save_rule(draft, None).await.unwrap();
    assert_eq!(attempt(&rig, "echo", "{}").await.verdict, Refused);
}

#[tokio::test]
async fn edited_arguments_are_checked_judged_sent_and_recorded() {
    let rig = Rig::new(Wire::LegacyStdio).await;
    let conditions = vec![Condition::Equals { key: "text".into(), value: r#""forbidden""#.into() }];
    rig.gate
        .save_rule(RuleDraft { conditions, ..RuleDraft::plain(RuleEffect::Deny, SERVER, None) }, None)
        .await
        .unwrap();
    let edit = |text: Value| Answer::AllowEdited { arguments: json!({"text": text}).to_string() };

    let call = rig.begin(SERVER, "destroy", json!({"text": "first"})).await;
    assert_eq!(rig.inbox.answer(rig.question().await.id, edit(json!(1))).await.unwrap()[0].path, "/text");
    rig.reply(edit(json!("second"))).await;
    assert_eq!(result_json(&rig.end(call).await), json!({"text": "second"}));
    let stored = rig.activity.get_call(call).await.unwrap();
    assert_eq!((stored.arguments.as_str(), stored.call.edited), (r#"{"text":"second"}"#, true));

    let call = rig.begin(SERVER, "destroy", json!({"text": "first"})).await;
    rig.reply(edit(json!("forbidden"))).await;
    assert_eq!((rig.end(call).await.call.verdict, rig.journal().calls("destroy").len()), (Refused, 1));
}

#[tokio::test]
async fn a_pattern_allows_only_the_servers_that_it_was_saved_for_but_denies_any() {
    let rig = Rig::unsaved(Wire::LegacyStdio, Script::default()).await;
    let pattern = |effect, tool: &str| RuleDraft::plain(effect, "f*", Some(tool.into()));
    let allow = rig.gate.save_rule(pattern(RuleEffect::Allow, "des*"), None).await.unwrap();
    rig.gate.save_rule(pattern(RuleEffect::Deny, "ec?o"), None).await.unwrap();
    rig.serve(SERVER, rig.entry()).await;
    assert_eq!(attempt(&rig, "echo", "{}").await.verdict, Refused);
    assert_eq!(attempt(&rig, "destroy", "{}").await.verdict, Denied);
    assert_eq!(rig.gate.save_rule(pattern(RuleEffect::Allow, "des*"), Some(allow.id)).await.unwrap().id, allow.id);
    assert_eq!(attempt(&rig, "destroy", "{}").await.verdict, Allowed);
    assert!(rig.gate.save_rule(RuleDraft::plain(RuleEffect::Allow, "*", Some("*".into())), None).await.is_err());
}
