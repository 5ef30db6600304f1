//! add, list, remove, trust, test and completions.

#[cfg(unix)]
use tokio::io::{AsyncBufReadExt, BufReader};
#[cfg(unix)]
use wicket_tests::within;

use super::*;

#[tokio::test]
async fn add_records_the_settings() {
    let sandbox = Sandbox::new();
    let program = Fixture::plain(&sandbox).program();
    let mut add = vec!["add", "fix", "-e", "MODE=a=b", "--timeout", "7.5", "--", &program.command];
    add.extend(program.args.iter().map(String::as_str).chain(["--flag", "two words"]));
    sandbox.run(&add).await.expect_code(0);
    assert_mentions(&sandbox.read_config(), &["7.5"]);

    let mut elsewhere = sandbox.wicket(&["call", "fix", "surroundings", "--json"]);
    let seen = said(&Ran::of(elsewhere.current_dir(sandbox.folder("elsewhere"))).await.expect_code(0));
    assert_eq!(seen["cwd"], json!(sandbox.path("user")));
    assert_eq!(seen["env"]["MODE"], "a=b");
    assert_eq!(seen["args"], json!(["--flag", "two words"]));
}

#[tokio::test]
async fn a_remote_server_gets_its_headers_and_list_keeps_their_values_back() {
    let sandbox = Sandbox::new();
    let fixture = Fixture::new(&sandbox, Wire::ModernHttp, Script::default());
    let url = fixture.remote().url;
    sandbox.run(&["add", "web", &url, "--header", "X-Team: hush:hush"]).await.expect_code(0);
    sandbox.run(&["call", "web", "echo"]).await.expect_code(0);
    assert_eq!(fixture.journal.calls("echo")[0].header("x-team"), Some("hush:hush"));

    let listed = sandbox.run(&["list", "--json"]).await.expect_code(0).json();
    let tools = wicket_tests::fixture::TOOL_NAMES.len();
    let expected = json!([{
        "name": "web", "status": "trusted", "toolCount": tools, "transport": "http", "url": url, "headerNames": ["X-Team"],
        "roots": [],
    }]);
    assert_eq!(listed, expected);
    assert_mentions(&sandbox.run(&["list"]).await.stdout, &["web", "trusted", &url]);

    sandbox.run(&["remove", "web"]).await.expect_code(0);
    assert_eq!(sandbox.run(&["list", "--json"]).await.json(), json!([]));
}

#[tokio::test]
async fn wrong_usage_exits_2_names_the_cause_and_changes_nothing() {
    let sandbox = with_sample().await;
    let before = sandbox.read_config();
    let cases: [(&[&str], &str); 12] = [
        (&["add", "todo", "--", "other"], "todo"),
        (&["add", "x"], "required"),
        (&["add", "x", "python"], "after --"),
        (&["add", "x", "ftp://127.0.0.1/"], "http"),
        (&["add", "x", "-e", "KEY", "--", "program"], "KEY=VALUE"),
        (&["add", "x", "--header", "A: b", "--", "program"], "--header"),
        (&["add", "x", "--timeout", "0", "--", "program"], "above 0"),
        (&["add", "x", "--cwd", "nowhere", "--", "program"], "does not exist"),
        (&["remove", "nobody"], "wicket list"),
        (&["call", "todo", "nothing"], "wicket tools todo"),
        (&["call", "todo", "add_todo", "--args", "[1]"], "JSON object"),
        (&["call", "todo", "add_todo", "--args", "@absent.json"], "absent.json"),
    ];
    for (args, cause) in cases {
        let ran = sandbox.run(args).await.expect_code(2);
        assert_mentions(&ran.stderr, &[cause]);
        assert_eq!(ran.stdout, "");
    }
    assert_eq!(sandbox.read_config(), before);
}

#[tokio::test]
async fn an_entry_written_by_hand_starts_only_after_trust() {
    let sandbox = Sandbox::new();
    let fixture = Fixture::plain(&sandbox);
    let mut entry = fixture.entry_json();
    entry["env"] = json!({"WHERE": "${HOME}", "ODD": ESCAPES});
    sandbox.write_config(json!({"mcpServers": {"fix": entry}}).to_string());

    assert_eq!(sandbox.run(&["list", "--json"]).await.json()[0]["status"], "needs_consent");
    for args in [&["call", "fix", "echo", "--yes"][..], &["tools", "fix"], &["test", "fix"]] {
        assert_mentions(&sandbox.run(args).await.expect_code(3).stderr, &["wicket trust fix"]);
    }
    let review = sandbox.run(&["trust", "fix"]).await.expect_code(3).stderr;
    assert_mentions(&review, &[&fixture.program().command, "WHERE=${HOME}", "the variable HOME", "--yes"]);
    assert_escapes_are_spelled_out(&review);
    assert!(fixture.journal.starts().is_empty());

    sandbox.run(&["trust", "fix", "--yes"]).await.expect_code(0);
    sandbox.run(&["call", "fix", "echo"]).await.expect_code(0);
}

#[tokio::test]
async fn a_broken_config_is_an_error_with_its_line() {
    let sandbox = Sandbox::new();
    let broken = "{\n  \"mcpServers\": {\n    \"a\": { \"command\" \"x\" }\n  }\n}";
    sandbox.write_config(broken);
    for args in [&["list", "--json"][..], &["tools"], &["call", "a", "b"], &["add", "b", "--", "x"], &["remove", "a"]] {
        let ran = sandbox.run(args).await.expect_code(1);
        assert_mentions(&ran.stderr, &["mcp.json", "line 3"]);
        assert_eq!(ran.stdout, "");
    }
    assert_eq!(sandbox.read_config(), broken);
}

#[tokio::test]
async fn test_times_each_step_of_a_start() {
    let sandbox = with_sample().await;
    let report = sandbox.run(&["test", "todo", "--json"]).await.expect_code(0).json();
    let steps = report["steps"].as_array().unwrap();
    assert_eq!(
        steps.iter().map(|step| &step["step"]).collect::<Vec<_>>(),
        ["setup", "find", "start", "handshake", "list"]
    );
    assert!(steps.iter().all(|step| step["ok"] == true && step["ms"].is_number()), "{report}");
    assert_eq!(report["toolCount"], 7);
    assert_mentions(&sandbox.run(&["test", "todo"]).await.stdout, &["handshake", " ms", "2026-07-28", "7 tools"]);
}

#[tokio::test]
async fn a_missing_program_fails_at_finding_it() {
    let sandbox = Sandbox::new();
    sandbox.run(&["add", "gone", "--", "no-such-program-anywhere"]).await.expect_code(0);
    let ran = sandbox.run(&["test", "gone", "--json"]).await.expect_code(4);
    assert_mentions(&ran.stderr, &["no-such-program-anywhere", "find the program", "hint:"]);
    let last = ran.json()["steps"].as_array().unwrap().last().unwrap().clone();
    assert_eq!((&last["step"], &last["ok"]), (&json!("find"), &json!(false)));
}

#[cfg(unix)]
#[tokio::test]
async fn a_failed_start_shows_the_step_exit_code_stderr_and_hint() {
    let sandbox = Sandbox::new();
    let program = sandbox.script("dies", &format!("echo 'DATABASE_URL is not set {ESCAPES}' >&2; exit 9"));
    sandbox.run(&["add", "db", "--", program.to_str().unwrap()]).await.expect_code(0);
    for args in [&["test", "db"][..], &["tools", "db"], &["call", "db", "query"]] {
        let stderr = sandbox.run(args).await.expect_code(4).stderr;
        assert_mentions(&stderr, &["Failed step: handshake", "Exit code: 9", "DATABASE_URL is not set", "hint:"]);
        assert_escapes_are_spelled_out(&stderr);
    }
}

#[cfg(unix)]
#[tokio::test]
async fn a_slow_start_shows_stderr_while_it_waits() {
    let sandbox = Sandbox::new();
    let body = "echo Downloading >&2; until [ -e go ]; do sleep 0.1; done; exec \"$1\" todo-server";
    let (slow, wicket) = (sandbox.script("slow", body), binary("wicket"));
    sandbox
        .run(&["add", "slow", "--cwd", ".", "--", slow.to_str().unwrap(), wicket.to_str().unwrap()])
        .await
        .expect_code(0);

    let mut command = sandbox.wicket(&["tools", "slow"]).spawn().unwrap();
    let mut lines = BufReader::new(command.stderr.take().unwrap()).lines();
    while !within("live stderr", lines.next_line()).await.unwrap().unwrap().contains("Downloading") {}
    sandbox.write("go", "");
    let ran = Ran::from(within("the list", command.wait_with_output()).await.unwrap());
    assert_mentions(&ran.expect_code(0).stdout, &["add_todo"]);
}

#[tokio::test]
async fn completions_name_the_commands_and_touch_no_home() {
    let sandbox = Sandbox::new();
    assert_mentions(
        &sandbox.run(&["completions", "bash"]).await.expect_code(0).stdout,
        &["todo-server", "--send-anyway"],
    );
    assert!(!sandbox.home_dir().exists());
}

#[tokio::test]
async fn list_masks_credentials_that_were_written_into_the_file_by_hand() {
    let sandbox = Sandbox::new();
    let servers = json!({
        "local": {"command": "notes", "args": ["--token", "first-key-1", "postgres://me:second-key-2@db/app"]},
        "remote": {"url": "https://notes.example/mcp?apiKey=third-key-3&room=${secret:room}"},
    });
    sandbox.write_config(json!({"mcpServers": servers}).to_string());

    for words in [&["list"][..], &["list", "--json"]] {
        let listed = sandbox.run(words).await.expect_code(0).stdout;
        assert!(!listed.contains("-key-"), "{listed}");
        for kept in ["--token", "postgres://me:[masked]@db/app", "?apiKey=[masked]&room=${secret:room}"] {
            assert!(listed.contains(kept), "{listed}");
        }
    }
}
