//! What only Windows has: `.cmd` shims, its credential store, its sharing rules and its many spellings of a path.

use std::fs;
use std::os::windows::fs::OpenOptionsExt;
use std::path::Path;

use crate::orphans::end_during_a_call;
use crate::support::*;

/// Returns the path with each name in its 8.3 form, if the disk keeps those.
pub async fn short_name(path: &Path) -> String {
    let mut cmd = tokio::process::Command::new("cmd");
    cmd.raw_arg(format!(r#"/c for %I in ("{}") do @echo %~sI"#, path.display()));
    let short = Ran::of(&mut cmd).await.expect_code(0).stdout.trim().to_owned();
    assert!(Path::new(&short).exists(), "{short}");
    short
}

/// Returns other ways to write a path that exists.
pub async fn spellings(path: &Path) -> Vec<String> {
    let text = path.to_str().unwrap();
    vec![text.to_lowercase().replace('\\', "/"), text.to_uppercase(), format!(r"\\?\{text}"), short_name(path).await]
}

/// Returns a command that finds the fixture through a shim, which has a shell script beside it as npm's have.
fn behind_shim(sandbox: &Sandbox, fixture: &Fixture) -> Program {
    let Program { command, args, .. } = fixture.program();
    sandbox.write("my bin/shim", "#!/bin/sh\nexit 1\n");
    let script = args[1].replace('"', "\\\"");
    sandbox.write("my bin/shim.cmd", format!("@\"{command}\" \"{}\" \"{script}\" %*\r\n", args[0]));
    let env = [("PATH".to_owned(), sandbox.path("my bin").display().to_string())].into();
    Program { command: "shim".into(), env, ..Program::default() }
}

async fn surroundings(sandbox: &Sandbox, more: &[&str]) -> Value {
    let result = sandbox.run(&[&["call", SERVER, "surroundings", "--json"], more].concat()).await.expect_code(0).json();
    serde_json::from_str(result["content"][0]["text"].as_str().unwrap()).unwrap()
}

#[tokio::test]
async fn a_cmd_shim_gets_awkward_arguments_as_they_are_and_runs_none_of_them() {
    let sandbox = Sandbox::new();
    let awkward = [
        "two words",
        "a&echo>ran",
        "a|b",
        "<in>",
        "(a)^b",
        "!PATH!",
        "it's",
        "say \"hi\"",
        "\"&echo>ran&\"",
        "",
        "C:\\a folder\\",
        "a,b;c=d",
        "é😀",
    ];
    let shim = behind_shim(&sandbox, &Fixture::plain(&sandbox));
    sandbox.add(SERVER, &Program { args: awkward.map(String::from).into(), ..shim }).await;

    assert_eq!(surroundings(&sandbox, &[]).await["args"], json!(awkward));
    assert!(!sandbox.path("user/ran").exists());
}

#[tokio::test]
async fn a_cmd_shim_gets_percent_signs_unexpanded() {
    let sandbox = Sandbox::new();
    let awkward = ["100%", "%PATH%", "a%20b"];
    let shim = behind_shim(&sandbox, &Fixture::plain(&sandbox));
    sandbox.add(SERVER, &Program { args: awkward.map(String::from).into(), ..shim }).await;

    assert_eq!(surroundings(&sandbox, &[]).await["args"], json!(awkward));
}

#[tokio::test]
async fn a_line_break_cannot_reach_a_cmd_shim_and_the_error_says_so() {
    let app = App::new().await;
    let fixture = Fixture::plain(&app.sandbox);
    app.add(SERVER, Launch::Stdio(Program { args: vec!["a\nb".into()], ..behind_shim(&app.sandbox, &fixture) })).await;

    assert_holds(&app.failure(SERVER).await.error.hint.unwrap(), "line break");
    assert_eq!(fixture.journal.starts().len(), 0);
}

#[tokio::test]
async fn killing_wicket_ends_the_server_behind_a_shim_and_its_child() {
    let sandbox = Sandbox::new();
    let fixture = Fixture::new(&sandbox, Wire::LegacyStdio, Script { stubborn: true, ..Script::default() });
    sandbox.add(SERVER, &behind_shim(&sandbox, &fixture)).await;

    end_during_a_call(&sandbox, &fixture, |wicket| wicket.start_kill().unwrap()).await;
}

#[tokio::test]
async fn a_secret_larger_than_a_credential_reaches_its_server_in_a_later_process_and_no_file() {
    let sandbox = Sandbox::new();
    let value = "hush".repeat(1000);
    let input = fs::File::open(sandbox.write("input", format!("{value}\r\n"))).unwrap();
    Ran::of(sandbox.wicket(&["secret", "set", "token"]).stdin(input)).await.expect_code(0);
    // The server writes the value where only the test looks, since Wicket would mask it in a result.
    let args = vec![real::path("scripted.mjs"), sandbox.root().display().to_string()];
    let env = [("TOKEN".to_owned(), "${secret:token}".to_owned())].into();
    sandbox.add(SERVER, &Program { command: real::node(), args, env, ..Program::default() }).await;
    let call =
        ["call", SERVER, "run", "--yes", "code=fs.writeFileSync('seen', process.env.TOKEN); return process.env.TOKEN"];

    assert_holds(&sandbox.run(&call).await.expect_code(0).stdout, "[secret token]");

    assert_eq!(fs::read_to_string(sandbox.path("seen")).unwrap(), value);
    for file in fs::read_dir(sandbox.home_dir()).unwrap().map(|entry| entry.unwrap().path()).filter(|it| it.is_file()) {
        assert!(!String::from_utf8_lossy(&fs::read(&file).unwrap()).contains("hushhush"), "{}", file.display());
    }
    sandbox.run(&["secret", "remove", "token"]).await.expect_code(0);
    assert_holds(&sandbox.run(&call).await.stderr, "wicket secret set token");
}

#[tokio::test]
async fn saving_the_settings_waits_for_a_program_that_has_them_open() {
    const SHARE_READ: u32 = 1;
    let sandbox = Sandbox::new();
    sandbox.write_config(r#"{"mcpServers": {}}"#);
    let reader = fs::File::options().read(true).share_mode(SHARE_READ).open(sandbox.home().config_file()).unwrap();
    let mut add = sandbox.add_command(SERVER, &Fixture::plain(&sandbox).program());
    let release = async {
        let is_draft = |entry: fs::DirEntry| entry.file_name().to_string_lossy().contains("wicket-draft");
        until("the new settings", async || fs::read_dir(sandbox.home_dir()).unwrap().flatten().any(is_draft)).await;
        // This gives the first try time to fail. Had it not been made by then, the test would only prove less.
        tokio::time::sleep(std::time::Duration::from_millis(200)).await;
        drop(reader);
    };

    tokio::join!(Ran::of(&mut add), release).0.expect_code(0);

    assert_holds(&sandbox.read_config(), SERVER);
}

async fn rule_inside(rig: &Rig, effect: RuleEffect, tool: &str, folder: String) -> Rule {
    let conditions = vec![Condition::Inside { key: "path".into(), folder }];
    let draft = RuleDraft { conditions, ..RuleDraft::plain(effect, SERVER, Some(tool.into())) };
    rig.gate.save_rule(draft, None).await.unwrap()
}

/// Returns the verdicts of an allow rule on `destroy` and a deny rule on `echo`.
async fn verdicts(rig: &Rig, path: &str) -> [Verdict; 2] {
    let attempt = async |tool| crate::safeguards::attempt(rig, tool, json!({"path": path})).await.verdict;
    [attempt("destroy").await, attempt("echo").await]
}

const INSIDE: [Verdict; 2] = [Verdict::Allowed, Verdict::Refused];
const OUTSIDE: [Verdict; 2] = [Verdict::Denied, Verdict::Allowed];
const UNCLEAR: [Verdict; 2] = [Verdict::Denied, Verdict::Refused];

#[tokio::test]
async fn a_folder_rule_covers_every_spelling_and_an_unclear_one_gets_the_stricter_answer() {
    let rig = Rig::new(Wire::LegacyStdio).await;
    let file = rig.sandbox.write("Private Notes/Key.txt", "");
    let folder = file.parent().unwrap();
    let text = folder.display().to_string();
    let rule = rule_inside(&rig, RuleEffect::Allow, "destroy", short_name(folder).await).await;
    assert_eq!(rule.conditions, [Condition::Inside { key: "path".into(), folder: text.clone() }]);
    rule_inside(&rig, RuleEffect::Deny, "echo", format!(r"\\?\{}", text.to_uppercase())).await;

    for path in spellings(&file).await.into_iter().chain([format!(r"{text}\new/..\New.txt")]) {
        assert_eq!(verdicts(&rig, &path).await, INSIDE, "{path}");
    }
    for path in [format!(r"{text} 2\a"), format!(r"{text}/..\a")] {
        assert_eq!(verdicts(&rig, &path).await, OUTSIDE, "{path}");
    }
    for path in [
        format!(r"{text}.\Key.txt"),
        format!(r"{text} \Key.txt"),
        format!(r"{text}::$INDEX_ALLOCATION\Key.txt"),
        format!(r"{text}\Key.txt:hidden"),
        format!(r"\\.\{text}\Key.txt"),
        format!(r"{}\Key.txt", &text[2..]),
    ] {
        assert_eq!(verdicts(&rig, &path).await, UNCLEAR, "{path}");
    }
}

#[tokio::test]
async fn a_project_is_one_folder_under_every_spelling_and_its_server_gets_the_usual_one() {
    let sandbox = Sandbox::new();
    let shop = sandbox.folder("Code/My Long Shop");
    let mut program = Fixture::plain(&sandbox).program();
    program.args.push("${project}".into());
    sandbox.add(SERVER, &program).await;

    for spelling in spellings(&shop).await.into_iter().chain([format!("{}.", shop.display())]) {
        sandbox.run(&["project", "add", &spelling]).await.expect_code(0);
        let seen = surroundings(&sandbox, &["--project", &spelling]).await;
        assert_eq!((&seen["args"], &seen["cwd"]), (&json!([shop]), &json!(shop)), "{spelling}");
    }
    let listed = sandbox.run(&["project", "list", "--json"]).await.json();
    assert_eq!(listed, json!([{"id": 1, "path": shop, "name": "My Long Shop", "servers": null, "problem": null}]));

    assert_holds(&sandbox.run(&["project", "add", "USER"]).await.expect_code(2).stderr, "your home folder");
    fs::remove_dir_all(sandbox.path("Code")).unwrap();
    sandbox.run(&["project", "remove", "code/MY LONG SHOP"]).await.expect_code(0);
}

#[tokio::test]
#[ignore = "needs the share that scripts/wine.sh makes"]
async fn a_network_share_is_looked_at_only_if_the_server_works_there() {
    let folder = tempfile::tempdir_in(r"\\localhost\wicket-tests").unwrap();
    let text = folder.path().display().to_string();
    let rig = Rig::new(Wire::LegacyStdio).await;
    rule_inside(&rig, RuleEffect::Allow, "destroy", text.clone()).await;
    rule_inside(&rig, RuleEffect::Deny, "echo", text.clone()).await;
    assert_eq!(verdicts(&rig, &format!(r"{text}\a")).await, UNCLEAR);
    assert_eq!(verdicts(&rig, &rig.sandbox.path("a").display().to_string()).await, OUTSIDE);

    rig.set_roots(SERVER, vec![text.clone()]).await.unwrap();
    rig.ready(SERVER).await;

    for path in [format!(r"{text}\a"), format!(r"\\?\UNC{}\a", &text[1..]), text.replace('\\', "/")] {
        assert_eq!(verdicts(&rig, &path).await, INSIDE, "{path}");
    }
}
