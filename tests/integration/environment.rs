//! What a server inherits: the login shell's PATH, the allow-list, and variables in its entry.
//! Each test needs an environment of its own, so each goes through the `wicket` binary.

use std::path::PathBuf;

use crate::support::*;

/// A login shell that chatters, as real profiles do, and runs `profile` first.
fn login_shell(sandbox: &Sandbox, profile: &str) -> PathBuf {
    let run_last_argument = r#"for command; do :; done; /bin/sh -c "$command""#;
    sandbox.script("shell", &format!("echo 'Welcome! PATH=/nowhere'\n{profile}\n{run_last_argument}\necho Goodbye"))
}

async fn with_fixture(env: &[(&str, &str)]) -> (Sandbox, Fixture) {
    let sandbox = Sandbox::new();
    let fixture = Fixture::plain(&sandbox);
    let env = env.iter().map(|&(name, value)| (name.into(), value.into())).collect();
    sandbox.add(SERVER, &Program { env, ..fixture.program() }).await;
    (sandbox, fixture)
}

#[tokio::test]
async fn the_login_shells_path_finds_the_program_and_what_that_program_starts() {
    let sandbox = Sandbox::new();
    let fixture = Fixture::plain(&sandbox).program();
    sandbox.script("nvm/launcher", r#"exec runtime "$@""#);
    sandbox.script("nvm/runtime", &format!("exec '{}' \"$@\"", fixture.command));
    let folder = sandbox.path("nvm").display().to_string();
    let shell = login_shell(&sandbox, &format!("export PATH='{folder}':$PATH"));
    sandbox.add(SERVER, &Program { command: "launcher".into(), ..fixture }).await;

    let seen = surroundings(&sandbox, |wicket| _ = wicket.env("PATH", "/usr/bin:/bin").env("SHELL", shell)).await;

    assert_holds(seen["env"]["PATH"].as_str().unwrap(), &folder);
}

#[tokio::test]
async fn a_login_shell_that_hangs_is_ended_and_the_failure_names_the_folders_searched() {
    let sandbox = Sandbox::new();
    let shell = sandbox.script("shell", &format!("echo $$ > '{}'\nexec sleep 100", sandbox.path("pid").display()));
    let folder = sandbox.folder("only-here").display().to_string();
    sandbox.add(SERVER, &Program { command: "no-such-program".into(), ..Program::default() }).await;

    let mut wicket = sandbox.wicket(&["test", SERVER]);
    let ran = Ran::of(wicket.env("SHELL", shell).env("PATH", format!("{folder}:/usr/bin:/bin"))).await.expect_code(4);

    assert_holds(&(ran.stdout + &ran.stderr), &folder);
    let pid = std::fs::read_to_string(sandbox.path("pid")).unwrap().trim().parse().unwrap();
    until("the shell to end", async || !is_alive(pid)).await;
}

#[tokio::test]
async fn a_server_gets_the_basics_and_its_own_variables_and_none_of_the_hosts_keys() {
    let (sandbox, _fixture) = with_fixture(&[("OWN", "mine")]).await;
    let basics = [
        ("LANG", "de_DE.UTF-8"),
        ("LC_ALL", "C"),
        ("TMPDIR", "/tmp"),
        ("USER", "tester"),
        ("HTTPS_PROXY", "http://proxy.invalid:3128"),
        ("no_proxy", "localhost"),
        ("SSL_CERT_FILE", "/etc/ssl/certs/ca-certificates.crt"),
        ("NODE_EXTRA_CA_CERTS", "/company.pem"),
    ];
    let private = ["ANTHROPIC_API_KEY", "OPENAI_API_KEY", "AWS_SECRET_ACCESS_KEY", "GITHUB_TOKEN", "SOMETHING_ELSE"];
    let shell = login_shell(&sandbox, "export PROFILE_TOKEN=private");

    let seen = surroundings(&sandbox, |wicket| {
        wicket.envs(basics).envs(private.map(|name| (name, "private"))).env("SHELL", shell);
    })
    .await;

    for (name, value) in basics.into_iter().chain([("OWN", "mine"), ("PYTHONUTF8", "1")]) {
        assert_eq!(seen["env"][name], value, "{name}");
    }
    assert_eq!(seen["env"]["HOME"], json!(sandbox.path("user")));
    assert!(seen["env"].as_object().unwrap().values().all(|value| value != "private"), "{seen:#}");
}

#[tokio::test]
async fn an_appimages_variables_do_not_reach_a_python_server() {
    let sandbox = Sandbox::new();
    let image = sandbox.folder("image").display().to_string();
    let inside_image = |wicket: &mut tokio::process::Command| {
        wicket.envs(["APPDIR", "PYTHONHOME", "PYTHONPATH", "LD_LIBRARY_PATH"].map(|name| (name, &image)));
        wicket.env("PATH", format!("{image}/usr/bin:/usr/bin:/bin"));
        wicket.env("XDG_DATA_DIRS", format!("{image}/usr/share:/usr/share"));
        wicket.env("SHELL", login_shell(&sandbox, ""));
    };
    sandbox.add("python", &real::python_v1()).await;
    sandbox.add(SERVER, &Fixture::plain(&sandbox).program()).await;

    let mut add = sandbox.wicket(&["call", "python", "add", "a=20", "b=22", "--json"]);
    inside_image(&mut add);
    assert_eq!(Ran::of(&mut add).await.expect_code(0).json()["content"][0]["text"], "42");

    let env = surroundings(&sandbox, inside_image).await["env"].to_string();
    assert!(!env.contains(&image), "{env}");
}

#[tokio::test]
async fn variables_come_from_wickets_environment_then_the_login_shells_then_their_default() {
    let references =
        [("A", "${IN_BOTH}"), ("B", "<${IN_SHELL}>"), ("C", "${NOWHERE:-fall back}"), ("D", "${IN_SHELL:-unused}")];
    let (sandbox, _fixture) = with_fixture(&references).await;
    let shell = login_shell(&sandbox, "export IN_BOTH=shell IN_SHELL='two\nlines'");

    let seen =
        surroundings(&sandbox, |wicket| _ = wicket.env("IN_BOTH", "wicket ${NOWHERE}").env("SHELL", shell)).await;

    let values = ["A", "B", "C", "D"].map(|name| seen["env"][name].as_str().unwrap());
    assert_eq!(values, ["wicket ${NOWHERE}", "<two\nlines>", "fall back", "two\nlines"]);
    assert_holds(&sandbox.read_config(), "${IN_BOTH}");
}

#[tokio::test]
async fn an_unset_variable_is_named_and_nothing_starts() {
    let (sandbox, fixture) = with_fixture(&[("TOKEN", "${NEVER_SET_ANYWHERE}")]).await;

    let failure = App::start(&sandbox).await.failure(SERVER).await;

    assert_eq!(failure.step, Step::Setup);
    assert_holds(&failure.error.message, "NEVER_SET_ANYWHERE");
    assert!(fixture.journal.starts().is_empty());
}

#[tokio::test]
async fn variables_fill_a_url_and_its_headers() {
    let sandbox = Sandbox::new();
    let fixture = Fixture::new(&sandbox, Wire::LegacyHttp, Script::default());
    let mut remote = Remote { url: "${ADDRESS}".into(), ..Remote::default() };
    remote.headers.insert("Authorization".into(), "Bearer ${TOKEN}".into());
    App::open(&sandbox).await.add(SERVER, Launch::Http(remote)).await;

    let mut wicket = sandbox.wicket(&["call", SERVER, "echo"]);
    Ran::of(wicket.env("ADDRESS", fixture.remote().url).env("TOKEN", "abc")).await.expect_code(0);

    assert_eq!(fixture.journal.calls("echo").len(), 1);
    assert!(fixture.journal.received().iter().all(|message| message.header("authorization") == Some("Bearer abc")));
}
