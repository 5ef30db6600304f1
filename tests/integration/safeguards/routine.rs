//! Routine rules, destinations and labels, through the command line and a real gate.

use Verdict::{Allowed, Denied};

use super::*;

fn tool(name: &str, annotations: Value) -> String {
    json!({"name": name, "inputSchema": {"type": "object"}, "annotations": annotations}).to_string()
}

async fn wicket(app: &App, words: &[&str]) -> Ran {
    Ran::of(&mut app.sandbox.wicket(words)).await
}

/// A fixture with the destructive tool `post`, under a routine rule.
async fn rig() -> Rig {
    let extra_tools = vec![tool("post", json!({"destructiveHint": true})), tool("run_command", json!({}))];
    let rig = Rig::scripted(Wire::LegacyStdio, Script { extra_tools, ..Script::default() }).await;
    wicket(&rig, &["rule", "allow", SERVER, "--routine"]).await.expect_code(0);
    rig
}

#[tokio::test]
async fn a_label_and_a_remembered_destination_each_make_a_call_routine_until_they_are_removed() {
    let rig = rig().await;
    let to_ana = json!({"to": "Ana <ANA@shop.test>"});
    // The person's own run of a writing tool needs no rule, so the rule's id shows what let the call run.
    let is_routine = async |arguments: &Value| attempt(&rig, "post", arguments).await.rule.is_some();
    wicket(&rig, &["destination", "add", SERVER, "Ana@Shop.test"]).await.expect_code(0);
    assert_eq!(attempt(&rig, "post", &to_ana).await.verdict, Denied);

    wicket(&rig, &["label", "fix/post", "writes"]).await.expect_code(0);
    for words in [&["tools", SERVER][..], &["tools", SERVER, "post"], &["search", "post"]] {
        assert_holds(&wicket(&rig, words).await.expect_code(0).stdout, "writes (your label)");
    }
    let call = attempt(&rig, "post", &to_ana).await;
    assert_eq!((call.verdict, call.risk), (Allowed, Risk::Writes));
    assert_holds(&call.reason, "routine work: it destroys nothing, and goes only to places that you know");
    assert!(!is_routine(&json!({"to": "ana@shop.test", "room": "x"})).await);
    wicket(&rig, &["label", "fix/post", "--not-destination", "room"]).await.expect_code(0);
    assert!(is_routine(&json!({"to": "ana@shop.test", "room": "x"})).await);

    let listed = wicket(&rig, &["destination", "list", "--json"]).await.expect_code(0).json();
    assert_eq!(listed, json!([{"server": SERVER, "value": "ana@shop.test"}]));
    wicket(&rig, &["destination", "remove", SERVER, "ANA@shop.test"]).await.expect_code(0);
    assert!(!is_routine(&to_ana).await);
    wicket(&rig, &["destination", "add", SERVER, "*@shop.test"]).await.expect_code(2);
    wicket(&rig, &["label", "fix/post", "--remove"]).await.expect_code(0);
    assert_eq!(wicket(&rig, &["label", "--json"]).await.expect_code(0).json(), json!([]));
}

#[tokio::test]
async fn a_tools_menu_leaves_out_a_routine_rule_that_can_never_cover_it() {
    let rig = rig().await;
    for (tool, reach) in [("echo", "sometimes"), ("run_command", "always")] {
        let verdict = rig.gate.tool_verdict(SERVER.into(), tool.into()).await.unwrap();
        assert_eq!((json!(verdict.reach), verdict.rule.is_some()), (json!(reach), tool == "echo"), "{tool}");
    }
}

#[tokio::test]
async fn a_label_ends_when_the_tools_definition_changes() {
    let rig = rig().await;
    wicket(&rig, &["label", "fix/undeclared", "read-only", "--closed"]).await.expect_code(0);
    assert_eq!(attempt(&rig, "undeclared", "{}").await.verdict, Allowed);

    rig.set_tool(json!({"name": "undeclared", "description": "Now it deletes.", "inputSchema": {"type": "object"}}))
        .await;
    let changes = rig.gate.tool_changes(SERVER.into()).await.unwrap();
    rig.gate.accept_tools(SERVER.into(), changes.into_iter().map(|change| change.hash).collect()).await.unwrap();

    assert_eq!(attempt(&rig, "undeclared", "{}").await.verdict, Denied);
    assert_eq!(rig.snapshot().safeguards.labels, []);
}

#[tokio::test]
async fn routine_work_in_a_project_covers_undoable_edits_there_and_goes_with_the_project() {
    let app = App::new().await;
    let top = app.sandbox.folder("code");
    let shop = top.join("shop");
    for folder in ["shop/deploy", "shop/node_modules", "shop-old"] {
        std::fs::create_dir_all(top.join(folder)).unwrap();
    }
    for file in ["shop/.env", "shop/deploy/id_rsa"] {
        std::fs::write(top.join(file), "sample").unwrap();
    }
    #[cfg(unix)]
    std::os::unix::fs::symlink(top.join("shop-old"), shop.join("away")).unwrap();
    app.serve(SERVER, Launch::Stdio(real::filesystem(&top))).await;
    let folder = shop.to_str().unwrap();
    wicket(&app, &["rule", "allow", "*", "--routine", "--project", folder]).await.expect_code(0);
    let call = async |tool: &str, arguments: Value| {
        wicket(&app, &["call", SERVER, tool, "--project", folder, "--args", &arguments.to_string()]).await
    };
    let write = async |path: &str| call("write_file", json!({"path": format!("{folder}{path}"), "content": "x"})).await;

    write("/cart.js").await.expect_code(0);
    assert_eq!(std::fs::read_to_string(shop.join("cart.js")).unwrap(), "x");
    let odd: &[&str] = if cfg!(unix) { &["/away/a.js"] } else { &[r"\.ENV", r"\.env.", r"\cart.js:hidden", r"\nul"] };
    for path in ["-old/a.js", "/../a.js", "/.env", "/.npmrc", "/node_modules/a.js"].iter().chain(odd) {
        assert_holds(&write(path).await.expect_code(3).stderr, "Not routine");
    }
    let moved = json!({"source": shop.join("deploy"), "destination": shop.join("public")});
    assert_holds(&call("move_file", moved).await.expect_code(3).stderr, "id_rsa");
    let elsewhere = json!({"path": shop.join("b.js"), "content": "x"}).to_string();
    wicket(&app, &["call", SERVER, "write_file", "--args", &elsewhere]).await.expect_code(3);

    wicket(&app, &["rule", "deny", "fix/move_file", "--project", folder]).await.expect_code(0);
    wicket(&app, &["project", "remove", folder]).await.expect_code(0);
    let rules = wicket(&app, &["rule", "list", "--json"]).await.expect_code(0).json();
    assert_eq!(rules.as_array().unwrap().iter().map(|rule| &rule["effect"]).collect::<Vec<_>>(), ["deny"]);
}

#[tokio::test]
async fn no_rule_allows_everything_in_a_project_or_denies_routine_work() {
    let rig = rig().await;
    let shop = rig.sandbox.folder("shop");
    for words in [
        &["rule", "allow", "*", "--project", shop.to_str().unwrap()][..],
        &["rule", "allow", "*", "--known-destinations"],
        &["rule", "deny", SERVER, "--routine"],
    ] {
        wicket(&rig, words).await.expect_code(2);
    }
    assert_eq!(wicket(&rig, &["project", "list", "--json"]).await.expect_code(0).json(), json!([]));
}
