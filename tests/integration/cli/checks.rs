//! What a server's author runs: `wicket check`, `wicket test` on a server that is not added, and `--args -`.

use super::*;

fn write_checks(sandbox: &Sandbox, checks: Value) {
    let file = json!({"server": "fix", "checks": checks});
    sandbox.write("wicket-checks.json", serde_json::to_string_pretty(&file).unwrap());
}

fn echo_check(name: &str, text: &str, expect: Value) -> Value {
    json!({"name": name, "tool": "echo", "arguments": {"text": text}, "expect": expect})
}

#[tokio::test]
async fn a_failed_check_shows_its_difference_in_the_terminal_and_the_report() {
    let (sandbox, _fixture) = with_fixture(Script::default()).await;
    write_checks(
        &sandbox,
        json!([
            echo_check("same", "one", json!({"text": r#"{"text":"one"}"#, "contains": "ne", "matches": "o.e"})),
            echo_check("<other> & \u{1b}[2J", "t\u{9b}wo", json!({"data": {"text": "three"}})),
        ]),
    );
    let ran = sandbox.run(&["check", "--junit", "report.xml"]).await.expect_code(1);
    assert_mentions(
        &ran.stdout,
        &["passed  same", "failed  <other>", "wicket-checks.json:16", r#"-│   "text": "three""#, "+│"],
    );
    assert_mentions(&ran.stderr, &["1 of 2 checks failed."]);
    let report = std::fs::read_to_string(sandbox.path("report.xml")).unwrap();
    assert_mentions(&report, &[r#"tests="2" failures="1" errors="0""#, "&lt;other&gt; &amp;", "three"]);
    assert!(!(report + &ran.stdout).contains(['\u{1b}', '\u{9b}']));

    let report = sandbox.run(&["check", "--only", "same", "--json"]).await.expect_code(0).json();
    assert_eq!((&report["ok"], &report["checks"][0]["status"]), (&json!(true), &json!("passed")));
    sandbox.run(&["check", "--only", "absent"]).await.expect_code(2);
}

#[tokio::test]
async fn a_server_that_does_not_start_replaces_the_last_report() {
    let (sandbox, _fixture) = with_fixture(Script::default()).await;
    sandbox.add("broken", &Program { command: "no-such-program".into(), ..Program::default() }).await;
    write_checks(&sandbox, json!([echo_check("same", "one", json!({}))]));
    let report = || std::fs::read_to_string(sandbox.path("reports/new/checks.xml")).unwrap();
    sandbox.run(&["check", "--junit", "reports/new/checks.xml"]).await.expect_code(0);
    assert_mentions(&report(), &[r#"tests="1" failures="0" errors="0""#]);
    sandbox.run(&["check", "--server", "broken", "--junit", "reports/new/checks.xml"]).await.expect_code(4);
    assert_mentions(&report(), &[r#"tests="1" failures="0" errors="1""#, "no-such-program"]);
}

#[tokio::test]
async fn a_header_is_refused_for_an_added_server_and_not_ignored() {
    let (sandbox, _fixture) = with_fixture(Script::default()).await;
    assert_mentions(&sandbox.run(&["test", "fix", "--header", "A: b"]).await.expect_code(2).stderr, &["its URL"]);
}

#[tokio::test]
async fn checks_pass_the_gate_like_any_call() {
    let (sandbox, fixture) = with_fixture(Script::default()).await;
    write_checks(&sandbox, json!([{"name": "a", "tool": "destroy"}, {"name": "b", "tool": "destroy"}]));
    sandbox.run(&["check"]).await.expect_code(3);
    assert!(fixture.journal.requests("tools/call").is_empty());
    sandbox.run(&["check", "--yes"]).await.expect_code(0);
    sandbox.run(&["rule", "deny", "fix/destroy"]).await.expect_code(0);
    assert_mentions(&sandbox.run(&["check", "--yes"]).await.expect_code(3).stdout, &["refused a", "denies it"]);
    assert_eq!(fixture.journal.requests("tools/call").len(), 2);
    assert_eq!(sandbox.run(&["activity", "--json"]).await.json().as_array().unwrap().len(), 6);
}

#[tokio::test]
async fn a_broken_output_schema_a_missing_tool_and_unfit_arguments_each_fail_their_check() {
    let schema = json!({"type": "object", "properties": {"total": {"type": "number"}}});
    let tool = json!({"name": "raw", "inputSchema": {"type": "object"}, "outputSchema": schema});
    let (sandbox, _fixture) = with_fixture(with_tool(tool)).await;
    let result = json!({"content": [], "structuredContent": {"total": "many"}}).to_string();
    write_checks(
        &sandbox,
        json!([
            {"name": "schema", "tool": "raw", "arguments": {"base64": BASE64_STANDARD.encode(result)}},
            {"name": "gone", "tool": "absent"},
            {"name": "unfit", "tool": "echo", "arguments": {"text": 1}},
        ]),
    );
    let ran = sandbox.run(&["check", "--yes"]).await.expect_code(1);
    assert_mentions(
        &ran.stdout,
        &["breaks the tool's outputSchema at /total", "absent", "do not fit the tool at /text"],
    );
    assert_mentions(&ran.stderr, &["3 of 3 checks failed."]);
}

#[tokio::test]
async fn a_bad_missing_or_empty_file_is_refused_before_any_call() {
    let (sandbox, fixture) = with_fixture(Script::default()).await;
    assert_mentions(&sandbox.run(&["check"]).await.expect_code(2).stderr, &["There is no file wicket-checks.json"]);
    write_checks(&sandbox, json!([]));
    assert_mentions(&sandbox.run(&["check"]).await.expect_code(2).stderr, &["has no checks"]);
    write_checks(&sandbox, json!([echo_check("a", "a", json!({})), echo_check("b", "b", json!({"txt": "b"}))]));
    assert_mentions(&sandbox.run(&["check"]).await.expect_code(2).stderr, &["wicket-checks.json, line 19", "txt"]);
    assert!(fixture.journal.requests("tools/call").is_empty());
}

#[tokio::test]
async fn a_saved_check_holds_no_secret_and_gets_it_from_its_own_variable() {
    const KEY: &str = "ghp_0123456789abcdefghijklmnopqrstuvwxyz";
    let (sandbox, fixture) = with_fixture(Script::default()).await;
    let app = wicket_tests::App::open(&sandbox).await;
    let call = app.call("fix", "echo", json!({"text": KEY})).await.call.id;
    let mut check = app.checks.draft_check(call).await.unwrap().check;
    let path = sandbox.path("wicket-checks.json");
    let save = async |check| app.checks.save_check("fix".into(), path.display().to_string(), check).await;
    assert_mentions(&save(check.clone()).await.unwrap_err().message, &["looks like a secret"]);
    check.expect = Default::default();
    save(check).await.unwrap();
    assert!(!std::fs::read_to_string(&path).unwrap().contains(KEY));

    assert_mentions(&sandbox.run(&["check"]).await.expect_code(1).stdout, &["WICKET_CHECK_TEXT has no value"]);
    Ran::of(sandbox.wicket(&["check"]).env("WICKET_CHECK_TEXT", "open-sesame-123")).await.expect_code(0);
    assert_eq!(fixture.journal.requests("tools/call")[1].json()["params"]["arguments"]["text"], "open-sesame-123");
    assert!(!sandbox.run(&["activity", "--export"]).await.expect_code(0).stdout.contains("open-sesame-123"));
}

#[tokio::test]
async fn a_server_is_tried_without_being_added_and_its_findings_are_warnings() {
    let sandbox = Sandbox::new();
    let schema = json!({"type": "object", "properties": {"a": {"type": "nonsense"}}});
    let script = Script { noisy: true, ..with_tool(json!({"name": "a.b", "inputSchema": schema})) };
    let fixture = Fixture::new(&sandbox, Wire::LegacyStdio, script);
    let program = fixture.program();
    let scratch = sandbox.folder("scratch");
    let try_with = async |flag: &str| {
        let mut command = sandbox.wicket(&["test", flag, "--", &program.command]);
        Ran::of(command.args(&program.args).env("TMPDIR", &scratch)).await
    };
    let report = try_with("--json").await.expect_code(0).json();
    let findings = report["findings"].as_array().unwrap();
    for topic in ["noise", "schema", "hints", "name"] {
        assert!(findings.iter().any(|it| it["topic"] == topic && it["severity"] == "warning"), "{report}");
    }
    try_with("--strict").await.expect_code(1);
    assert!(fixture.journal.requests("tools/call").is_empty());
    assert_eq!(sandbox.run(&["list", "--json"]).await.json(), json!([]));
    assert_eq!(std::fs::read_dir(&scratch).unwrap().count(), 0);
    let said = sandbox.run(&["test", "--", "no-such-program"]).await.expect_code(4).stderr;
    assert!(said.contains("no-such-program") && said.contains("Failed step") && !said.contains("Server:"), "{said}");
}

#[tokio::test]
async fn a_url_is_tried_without_being_added() {
    let sandbox = Sandbox::new();
    let server = wicket_tests::real::Listening::modern().await;
    assert_mentions(&sandbox.run(&["test", &server.url]).await.expect_code(0).stdout, &["handshake", "works"]);
    assert_eq!(sandbox.run(&["list", "--json"]).await.json(), json!([]));
}

#[tokio::test]
async fn arguments_come_from_standard_input() {
    let (sandbox, _fixture) = with_fixture(Script::default()).await;
    let words = ["call", "fix", "echo", "--args", "-"];
    assert_eq!(
        piping(&sandbox, "\u{feff}{\"text\": \"piped\"}\r\n", &words).await.expect_code(0).json()["text"],
        "piped"
    );
    assert_mentions(&piping(&sandbox, "", &words).await.expect_code(2).stderr, &["JSON object"]);
}

#[cfg(unix)]
#[tokio::test]
async fn a_watched_server_restarts_for_its_code_and_only_its_author_keeps_a_changed_tool() {
    use wicket_core::api::{Launch, Outcome, RuleEffect, ServerEntry};
    use wicket_tests::{App, real, until};

    let app = App::new().await;
    let shop = std::fs::read_to_string(real::path("shop.mjs")).unwrap();
    let script = app.sandbox.write("shop/server.mjs", &shop);
    std::os::unix::fs::symlink(real::path("node_modules"), app.sandbox.path("shop/node_modules")).unwrap();
    let program = Program { command: real::node(), args: vec![script.display().to_string()], ..Program::default() };
    app.serve("shop", ServerEntry { watch: Some(Vec::new()), ..Launch::Stdio(program).into() }).await;
    app.add_rule(RuleEffect::Allow, "shop".into(), Some("total".into())).await.unwrap();
    let watch = async || app.servers.source_watch("shop".into()).await.unwrap();
    until("the watch to begin", async || !watch().await.places.is_empty()).await;

    // The data is written last, so it would be named as the cause if it counted.
    std::fs::write(&script, shop.replace("Adds up", "Sums").replace("readOnlyHint: true, ", "")).unwrap();
    app.sandbox.write("shop/data.json", "{}");
    app.sandbox.write("shop/.#server.mjs", "");
    until("the tool to change", async || watch().await.last_edit.is_some_and(|edit| edit.changed.len() == 1)).await;
    assert_eq!(watch().await.last_edit.unwrap().file, "server.mjs");
    assert_eq!(app.call("shop", "total", json!({"cart": "weekly"})).await.call.outcome, Outcome::Ok);
    assert_eq!(app.snapshot().safeguards.unaccepted.len(), 1);

    app.sandbox.write("shop/lib/new/helper.mjs", "");
    until("a new folder to count", async || watch().await.last_edit.unwrap().file == "helper.mjs").await;

    // This start cleans and builds, and never gets to serve if its own output restarts it each time.
    let build = r#"
        import { mkdirSync, rmSync, writeFileSync } from "node:fs";
        import { setTimeout } from "node:timers/promises";
        rmSync(new URL("dist", import.meta.url), { recursive: true, force: true });
        await setTimeout(300);
        mkdirSync(new URL("dist", import.meta.url));
        writeFileSync(new URL("dist/built.js", import.meta.url), "built");
        await setTimeout(500);
    "#;
    std::fs::write(&script, build.to_owned() + &shop.replace("\"total\",", "\"sum\",")).unwrap();
    until("the build to count", async || watch().await.last_edit.unwrap().file == "built.js").await;
    assert_eq!(app.call("shop", "sum", json!({"cart": "weekly"})).await.call.outcome, Outcome::Ok);
}
