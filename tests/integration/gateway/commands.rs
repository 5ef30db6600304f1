//! Which commands are confirmed in the window once an app is accepted.

use std::collections::BTreeSet;

use super::*;

/// Each use is a command, and then its arguments.
const CONFIRMED: &[(&str, &str)] = &[
    ("registry install", "com.example/notes"),
    ("add", "other -- true"),
    ("import", "-"),
    ("connect", "codex --yes"),
    ("disconnect", "codex"),
    ("remove", "fix"),
    ("trust", "fix --yes"),
    ("login", "fix"),
    ("logout", "fix"),
    ("secret set", "key"),
    ("secret remove", "key"),
    ("secret share", "key fix"),
    ("call", "fix destroy --yes"),
    ("call", "fix echo --send-anyway"),
    ("call", "fix echo --answer {}"),
    ("check", "destroying.json --yes"),
    ("test", "-- true"),
    ("test", "unsupported://name"),
    ("undo", "1"),
    ("changes", "1 --diff"),
    ("read", "fix notes://one"),
    ("prompt", "fix plan"),
    ("chat", "Hello"),
    ("provider add", "local --kind ollama"),
    ("provider remove", "local"),
    ("rule allow", "fix"),
    ("rule ask", "fix"),
    ("rule remove", "1"),
    ("rule allow", "fix --routine"),
    ("destination add", "fix ana@shop.test"),
    ("label", "fix/destroy read-only"),
    ("label", "fix/echo --not-destination text"),
    ("label", "fix/echo --remove"),
    ("network allow", "fix docs.test"),
    ("network remove", "fix docs.test"),
    ("hook add", "fix true"),
    ("hook remove", "1"),
    ("accept", "fix --yes"),
    ("call", "fix destroy --yes --session job"),
    ("project add", "user"),
    ("project remove", "user"),
    ("session resume", "1"),
    ("session end", "1"),
    ("activity", "--delete --yes"),
    ("activity", "--export"),
    ("setting", "retention-days 1"),
    ("setting", "registry-url --unset"),
];

const HARMLESS: &[(&str, &str)] = &[
    ("import", "- --dry-run"),
    ("registry search", "notes --json"),
    ("registry install", "com.example/notes --dry-run"),
    ("connect", "--json"),
    ("connect", "codex --follow-project --dry-run"),
    ("changes", "1 --json"),
    ("export", "fix"),
    ("list", "--json"),
    ("test", "fix"),
    ("secret list", ""),
    ("tools", "fix echo --json"),
    ("search", "echo --limit 3"),
    ("call", "fix echo text=hi --yes --json"),
    ("resources", "fix"),
    ("prompts", "fix"),
    ("provider list", ""),
    ("provider models", "absent"),
    ("rule deny", "fix/write --for 1h --app agent"),
    ("project list", "--json"),
    ("session list", "--now"),
    ("session pause", "absent"),
    ("rule list", ""),
    ("destination list", "fix --json"),
    ("destination remove", "fix ana@shop.test"),
    ("label", "fix/echo --json"),
    ("network list", "fix --json"),
    ("hook list", ""),
    ("activity", "echo --limit 5 --server fix --json"),
    ("setting", "retention-days --json"),
    ("gateway", "--app agent"),
    ("todo-server", ""),
    ("completions", "bash"),
];

/// Every command, from the help that clap writes for its tree.
async fn all_commands(sandbox: &Sandbox) -> BTreeSet<String> {
    let (mut found, mut unvisited) = (BTreeSet::new(), vec![Vec::<String>::new()]);
    while let Some(path) = unvisited.pop() {
        let words: Vec<&str> = path.iter().map(String::as_str).chain(["--help"]).collect();
        let help = sandbox.run(&words).await.expect_code(0).stdout;
        let Some((_, listing)) = help.split_once("\nCommands:\n") else {
            found.insert(path.join(" "));
            continue;
        };
        let names = listing.lines().map_while(|line| line.split_whitespace().next()).filter(|name| *name != "help");
        unvisited.extend(names.map(|name| [&path[..], &[name.to_owned()]].concat()));
    }
    found
}

#[tokio::test]
async fn every_command_is_confirmed_unless_it_is_harmless() {
    let rig = Rig::new(Wire::LegacyStdio).await;
    rig.add_rule(RuleEffect::Allow, SERVER.into(), Some("echo".into())).await.unwrap();
    // The registry's commands go to a listener of the test's own, which has nothing.
    let registry = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", registry.local_addr().unwrap());
    tokio::spawn(async { axum::serve(registry, axum::Router::new()).await.unwrap() });
    rig.sandbox.run(&["setting", "registry-url", &url]).await.expect_code(0);
    rig.sandbox.write("destroying.json", r#"{"server": "fix", "checks": [{"name": "a", "tool": "destroy"}]}"#);
    drop(attached(&rig, "agent").await);
    let tried: BTreeSet<String> = CONFIRMED.iter().chain(HARMLESS).map(|(command, _)| (*command).to_owned()).collect();
    assert_eq!(all_commands(&rig.sandbox).await, tried, "each command needs a row in this file");

    for (uses, is_confirmed) in [(HARMLESS, false), (CONFIRMED, true)] {
        for (command, arguments) in uses {
            let words: Vec<&str> = command.split(' ').chain(arguments.split_whitespace()).collect();
            let mut running = Box::pin(rig.sandbox.run(&words));
            tokio::select! {
                ran = &mut running => assert!(!is_confirmed && !ran.stderr.contains("Usage:"), "{words:?}: {ran:?}"),
                question = rig.reply(Answer::Decline) => {
                    assert!(is_confirmed, "{words:?} is harmless");
                    let QuestionKind::Command { line, .. } = question.ask else { panic!("{question:?}") };
                    assert_eq!(line.replace('\'', ""), format!("wicket {}", words.join(" ")));
                    running.await.expect_code(3);
                }
            }
        }
    }
    assert_eq!(rig.server_names(), [SERVER]);
    assert_eq!(rig.journal().requests("tools/call").len(), 1);
}

#[tokio::test]
async fn a_command_is_shown_as_typed_with_the_calls_that_it_reads_from_a_file() {
    let rig = Rig::new(Wire::LegacyStdio).await;
    let checks = r#"{"server": "fix", "checks": [{"name": "a", "tool": "echo", "arguments": {"text":"saved"}}]}"#;
    rig.sandbox.write("wicket-checks.json", checks);
    rig.sandbox.write("arguments.json", r#"{"text":"filed"}"#);
    drop(attached(&rig, "agent").await);
    let filed = r#"Call fix/echo with {"text":"filed"}"#;
    for (typed, expected) in [
        ("check", vec!["Run the checks in wicket-checks.json", r#"Call fix/echo with {"text":"saved"}"#]),
        ("call fix echo --args @arguments.json --answer {}", vec![filed, "Answer a form with {}"]),
        ("call --session job fix echo --args @arguments.json", vec![filed, "Use the session job"]),
    ] {
        let words: Vec<&str> = typed.split(' ').collect();
        let (ran, question) = tokio::join!(rig.sandbox.run(&words), rig.reply(Answer::Decline));
        ran.expect_code(3);
        let QuestionKind::Command { line, effects } = question.ask else { panic!("{question:?}") };
        assert_eq!(line.replace('\'', ""), format!("wicket {typed}"));
        assert_eq!(effects, expected);
    }
}
