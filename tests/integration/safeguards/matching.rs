//! In doubt, a deny or ask rule matches and an allow rule does not.

use Verdict::{Allowed, Denied, Refused};

use super::*;

fn with(effect: RuleEffect, tool: &str, condition: Condition) -> RuleDraft {
    RuleDraft { conditions: vec![condition], ..RuleDraft::plain(effect, SERVER, Some(tool.into())) }
}

fn inside(key: &str, folder: &std::path::Path) -> Condition {
    Condition::Inside { key: key.into(), folder: folder.display().to_string() }
}

#[derive(Debug, PartialEq)]
enum Match {
    Same,
    Doubtful,
    Other,
}

#[tokio::test]
async fn another_spelling_of_a_value_is_denied_and_asked_about_but_never_allowed() {
    use Match::*;
    let rig = Rig::new(Wire::LegacyStdio).await;
    let mut wrong = Vec::new();
    for (wanted, arguments, expected) in [
        (r#""prod""#, r#"{"env": "prod"}"#, Same),
        (r#""prod""#, r#"{"env": ["prod", "prod"]}"#, Same),
        (r#""prod""#, r#"{"env": "dev"}"#, Other),
        (r#""prod""#, r#"{"env": "production"}"#, Other),
        (r#""prod""#, r#"{"env": "PROD"}"#, Doubtful),
        (r#""prod""#, r#"{"env": " prod\n"}"#, Doubtful),
        (r#""prod""#, r#"{"env": "'prod'"}"#, Doubtful),
        (r#""prod""#, r#"{"env": "pr\u200bod"}"#, Doubtful),
        (r#""prod""#, r#"{"env": "ｐｒｏｄ"}"#, Doubtful),
        (r#""prod""#, r#"{"env": ["dev", ["Prod"]]}"#, Doubtful),
        (r#""prod""#, r#"{"env": "dev", "ENV": "prod"}"#, Doubtful),
        (r#""prod""#, r#"{"env": "prod", "Env": "dev"}"#, Doubtful),
        (r#""prod""#, r#"{"Env": "dev"}"#, Doubtful),
        (r#""prod""#, r#"{"env": {"name": "dev"}}"#, Doubtful),
        (r#""prod""#, r#"{"env": null}"#, Doubtful),
        (r#""prod""#, "{}", Doubtful),
        (r#""my db""#, r#"{"env": "my\u00a0 db"}"#, Doubtful),
        (r#""caf\u00e9""#, r#"{"env": "cafe\u0301"}"#, Doubtful),
        (r#""straße""#, r#"{"env": "STRASSE"}"#, Doubtful),
        (r#""live""#, r#"{"env": "LİVE"}"#, Doubtful),
        (r#""70""#, r#"{"env": "070"}"#, Doubtful),
        (r#""70""#, r#"{"env": "+7e1"}"#, Doubtful),
        (r#""70""#, r#"{"env": "0x46"}"#, Doubtful),
        (r#""70""#, r#"{"env": "71"}"#, Other),
        ("70", r#"{"env": 7e1}"#, Same),
        ("70", r#"{"env": "70"}"#, Doubtful),
        ("70", r#"{"env": 70.4}"#, Doubtful),
        ("70", r#"{"env": 71}"#, Other),
        ("9007199254740992", r#"{"env": 9007199254740992}"#, Same),
        ("9007199254740992", r#"{"env": 9007199254740993}"#, Doubtful),
        ("true", r#"{"env": 1}"#, Doubtful),
        ("true", r#"{"env": false}"#, Other),
    ] {
        let mut rules = Vec::new();
        let mut verdicts = Vec::new();
        for (effect, tool) in [(RuleEffect::Deny, "echo"), (RuleEffect::Ask, "write"), (RuleEffect::Allow, "destroy")] {
            let condition = Condition::Equals { key: "env".into(), value: wanted.into() };
            rules.push(rig.gate.save_rule(with(effect, tool, condition), None).await.unwrap());
            verdicts.push(attempt(&rig, tool, arguments).await.verdict);
        }
        let right = match expected {
            Same => [Refused, Denied, Allowed],
            Doubtful => [Refused, Denied, Denied],
            Other => [Allowed, Allowed, Denied],
        };
        if verdicts != right {
            wrong.push(format!("{wanted} against {arguments}: {verdicts:?}"));
        }
        for rule in rules {
            rig.gate.remove_rule(rule.id).await.unwrap();
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

/// The real filesystem server, wholly allowed, on a folder that holds `p/NAME/key`.
async fn files(name: &str) -> (App, std::path::PathBuf) {
    let app = App::new().await;
    let top = app.sandbox.folder("files").canonicalize().unwrap();
    std::fs::create_dir_all(top.join("p").join(name)).unwrap();
    std::fs::write(top.join("p").join(name).join("key"), "kept").unwrap();
    app.serve(SERVER, Launch::Stdio(real::filesystem(&top))).await;
    rule(&app, RuleEffect::Allow, None).await;
    (app, top)
}

#[tokio::test]
async fn a_call_that_may_write_touches_everything_below_the_folder_that_it_names() {
    let (app, top) = files("private").await;
    std::fs::create_dir(top.join("p/public")).unwrap();
    std::os::unix::fs::symlink(top.join("p"), top.join("link")).unwrap();
    for (tool, key) in [("move_file", "source"), ("list_directory", "path")] {
        app.gate.save_rule(with(RuleEffect::Deny, tool, inside(key, &top.join("p/private"))), None).await.unwrap();
    }
    let moved = |source: &str| json!({"source": top.join(source), "destination": top.join("q")});

    for source in ["p", "p/", "p/public/..", "link", "p/private"] {
        assert_eq!(app.call(SERVER, "move_file", moved(source)).await.call.verdict, Refused, "{source}");
    }

    assert!(top.join("p/private/key").exists());
    assert_holds(&result_text(&app.call(SERVER, "list_directory", json!({"path": top.join("p")})).await), "public");
    result_text(&app.call(SERVER, "move_file", moved("p/public")).await);
    assert!(top.join("q").is_dir());
}

#[tokio::test]
async fn another_spelling_of_a_denied_folder_is_denied() {
    let (app, top) = files("priv\u{e9}").await;
    let denied = top.join("p/priv\u{e9}");
    std::os::unix::fs::symlink(&denied, top.join("entr\u{e9}e")).unwrap();
    std::fs::write(top.join("p/\u{e9}t\u{e9}"), "open").unwrap();
    app.gate.save_rule(with(RuleEffect::Deny, "read_text_file", inside("path", &denied)), None).await.unwrap();
    let read = async |path: &str| app.call(SERVER, "read_text_file", json!({"path": top.join(path)})).await;

    for path in ["p/prive\u{301}/key", "entre\u{301}e/key", "p/PRIV\u{c9}/key", "p/priv\u{e9}./key"] {
        let detail = read(path).await;
        assert_eq!(detail.call.verdict, Refused, "{path}: {:?}", detail.result);
    }
    assert_eq!(result_text(&read("p/\u{e9}t\u{e9}").await), "open");
}

#[tokio::test]
async fn the_text_of_an_edit_is_not_taken_for_a_path() {
    let app = App::new().await;
    let top = app.sandbox.folder("files").canonicalize().unwrap();
    let file = top.join("routes");
    std::fs::write(&file, "/api/v1\n").unwrap();
    app.serve(SERVER, Launch::Stdio(real::filesystem(&top))).await;
    let edit = |old: &str, new: &str| json!({"path": file, "edits": [{"oldText": old, "newText": new}]});

    let call = app.begin(SERVER, "edit_file", edit("/api/v1", "/api/v2")).await;
    let QuestionKind::Approval(Approval { choices, .. }) = app.question().await.ask else { panic!() };
    assert_eq!(choices[2].scope, Scope::Routine);
    app.reply(Answer::Allow { scope: Scope::Once }).await;
    result_text(&app.end(call).await);
    let conditions = vec![inside("path", &top), Condition::NoOtherPaths];
    let draft = RuleDraft { conditions, ..RuleDraft::plain(RuleEffect::Allow, SERVER, None) };
    app.gate.save_rule(draft, None).await.unwrap();

    assert_eq!(app.call(SERVER, "edit_file", edit("/api/v2", "../v3")).await.call.verdict, Allowed);
    assert_eq!(std::fs::read_to_string(file).unwrap(), "../v3\n");
}

#[tokio::test]
async fn a_path_in_or_beside_text_escapes_no_rule() {
    let rig = Rig::new(Wire::LegacyStdio).await;
    let notes = rig.sandbox.folder("notes").canonicalize().unwrap();
    let private = rig.sandbox.folder("private").canonicalize().unwrap();
    let mut allow = with(RuleEffect::Allow, "destroy", inside("path", &notes));
    allow.conditions.push(Condition::NoOtherPaths);
    rig.gate.save_rule(allow, None).await.unwrap();
    let key = private.join("key.text").display().to_string();
    let verdict = async |mut arguments: Value| {
        arguments["path"] = json!(notes.join("a"));
        attempt(&rig, "destroy", arguments).await.verdict
    };

    assert_eq!(verdict(json!({"content": "/api/v1"})).await, Allowed);
    for other in [
        json!({"to": key}),
        json!({"context": key}),
        json!({"contentPath": key}),
        json!({"path_text": key}),
        json!({"content": {"from": key}}),
        json!({"content": {&key: "new"}}),
    ] {
        assert_eq!(verdict(other.clone()).await, Denied, "{other}");
    }
    rig.gate.save_rule(with(RuleEffect::Deny, "destroy", inside("content", &private)), None).await.unwrap();
    assert_eq!(verdict(json!({"content": key})).await, Refused);
}
