//! What Wicket offers a server's author: the check, output schemas and "Copy as command".

use super::*;

async fn check(app: &App) -> TestReport {
    within("the check", app.checks.test_server(SERVER.into())).await.unwrap()
}

fn steps(report: &TestReport) -> Vec<Step> {
    report.steps.iter().map(|step| step.step).collect()
}

#[tokio::test]
async fn the_check_times_each_step_of_a_sound_server_and_finds_no_error() {
    let app = App::open(&Sandbox::new()).await;
    app.add(SERVER, Launch::Stdio(real::everything())).await;

    let report = check(&app).await;

    assert_eq!(steps(&report), [Step::Setup, Step::Find, Step::Start, Step::Handshake, Step::List]);
    assert!(report.steps.iter().all(|step| step.duration_ms > 0.0));
    assert_holds(&report.steps[1].detail, "node");
    assert_holds(&report.steps[3].detail, "(protocol 2025-11-25)");
    assert_holds(&report.steps[4].detail, "2 templates, 4 prompts");
    assert_eq!((report.failure, report.findings), (None, vec![]));
    app.shutdown().await;
}

test_on!(stdio: the_check_finds_noise_bad_schemas_missing_hints_and_refused_names);
async fn the_check_finds_noise_bad_schemas_missing_hints_and_refused_names(wire: Wire) {
    let tool = |name: &str, key: &str, value: Value| {
        let mut tool = read_only_tool(name);
        (tool["description"], tool[key]) = (json!("Described."), value);
        tool.to_string()
    };
    let extra_tools = vec![
        "{}".into(),
        tool("typo", "inputSchema", json!({"type": "object", "properties": {"a": {"type": "strng"}}})),
        tool("dangling", "outputSchema", json!({"type": "object", "properties": {"a": {"$ref": "#/$defs/gone"}}})),
        tool("schemaless", "inputSchema", Value::Null),
        tool("files.read", "title", json!("Read")),
    ];
    let rig = Rig::scripted(wire, Script { noisy: true, extra_tools, ..Script::default() }).await;

    let findings = check(&rig).await.findings;

    let found: Vec<_> =
        findings.iter().map(|it| (it.severity, it.topic, it.item.as_ref().map_or("", |item| &item.key))).collect();
    let (error, warning) = (Severity::Error, Severity::Warning);
    let expected = [
        (error, Topic::Noise, ""),
        (error, Topic::List, ""),
        (error, Topic::Schema, "typo"),
        (error, Topic::Schema, "dangling"),
        (error, Topic::Schema, "schemaless"),
        (warning, Topic::Name, "files.read"),
        (warning, Topic::Hints, "undeclared"),
    ];
    assert_eq!(found, expected);
    assert_holds(&findings[0].message, "Welcome to the fixture!");
    assert_holds(&findings[2].message, "at /properties/a/type");
    assert_eq!(rig.journal().starts().len(), 2);
}

#[tokio::test]
async fn the_check_reports_the_step_that_failed() {
    let rig = Rig::unsaved(Wire::LegacyStdio, Script { exits_at_start: Some(3), ..Script::default() }).await;
    rig.add(SERVER, rig.entry()).await;

    let report = check(&rig).await;

    assert_eq!(steps(&report).last(), Some(&Step::Handshake));
    let failure = report.failure.unwrap();
    assert_eq!((failure.exit_code, failure.stderr), (Some(3), vec!["fatal: the API key is missing".into()]));
}

#[tokio::test]
async fn the_check_ends_no_call_and_starts_nothing_without_consent() {
    let rig = Rig::new(Wire::LegacyStdio).await;
    rig.begin(SERVER, "wait", "{}").await;
    assert_holds(&rig.checks.test_server(SERVER.into()).await.unwrap_err().message, "call in flight");

    rig.sandbox.write_config(json!({"mcpServers": {"new": rig.fixture.entry_json()}}).to_string());

    assert_eq!(rig.checks.test_server("new".into()).await.unwrap_err().code, ErrorCode::ConsentMissing);
    assert_eq!(rig.journal().starts().len(), 1);
}

#[tokio::test]
async fn a_result_that_breaks_its_output_schema_is_flagged_and_kept() {
    let mut raw = read_only_tool("raw");
    raw["outputSchema"] = json!({"type": "object", "properties": {"n": {"type": "integer"}}});
    let rig = Rig::scripted(Wire::LegacyStdio, Script::default().replying("tools/list", json!({"tools": [raw]}))).await;

    for (result, paths) in [
        (r#"{"content":[],"structuredContent":{"n":1}}"#, &[][..]),
        (r#"{"content":[],"structuredContent":{"n":"one"}}"#, &["/n"]),
        (r#"{"content":[]}"#, &[""]),
        (r#"{"content":[],"isError":true}"#, &[]),
    ] {
        let detail = rig.raw_result(result).await;
        assert_eq!(detail.call.output_problems.iter().map(|problem| &*problem.path).collect::<Vec<_>>(), paths);
        assert_eq!(detail.result.as_deref(), Some(result));
    }
}

#[cfg(unix)]
#[tokio::test]
async fn a_copied_command_makes_the_same_call_from_a_shell() {
    let sandbox = Sandbox::new();
    let (fixture, app) = (Fixture::plain(&sandbox), App::open(&sandbox).await);
    let arguments = "{\"text\": \"it's $(exit 9) `x` \\\\ \\\"!\u{202e}\\n\", \"n\": 9007199254740993}";
    for server in ["my 'server'", "-x"] {
        app.add(server, fixture.launch.clone()).await;
        let line = app.checks.call_as_command(server.into(), "echo".into(), arguments.into()).await.unwrap();
        let wicket = sandbox.wicket(&[]);
        let mut shell = tokio::process::Command::new("/bin/sh");
        shell.env_clear().envs(wicket.as_std().get_envs().filter_map(|(name, value)| Some((name, value?))));
        shell.arg("-c").arg(format!("wicket() {{ \"$0\" \"$@\"; }}; {line}")).arg(binary("wicket"));

        Ran::of(&mut shell).await.expect_code(0);

        assert_eq!(fixture.journal.calls("echo").pop().unwrap().json()["params"]["arguments"], parsed(arguments));
    }
    assert_eq!(fixture.journal.calls("echo").len(), 2);
}
