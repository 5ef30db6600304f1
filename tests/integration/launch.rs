//! Finding and starting a server's program: its arguments, folder and start-up.

use crate::support::*;

#[tokio::test]
async fn a_path_and_arguments_with_spaces_and_shell_characters_arrive_as_they_are() {
    let app = App::new().await;
    let mut program = Fixture::plain(&app.sandbox).program();
    let copy = app.sandbox.folder("dir with space").join("my server").with_extension(std::env::consts::EXE_EXTENSION);
    std::fs::copy(&program.command, &copy).unwrap();
    program.command = copy.display().to_string();
    let awkward = ["two words", "a&b", "100%", "%PATH%", "say \"hi\"", "it's", "$HOME", "*", "", "C:\\folder\\"];
    program.args.extend(awkward.map(String::from));

    app.serve(SERVER, Launch::Stdio(program)).await;

    assert_eq!(result_json(&app.call(SERVER, "surroundings", "{}").await)["args"], json!(awkward));
}

#[cfg(unix)]
#[tokio::test]
async fn a_whole_command_line_in_command_is_split_and_shown_before_saving() {
    let app = App::new().await;
    let fixture = Fixture::plain(&app.sandbox).program();
    let line = format!("'{}' '{}' 'two words'", fixture.command, fixture.args.join("' '"));

    let mut pasted = crate::import::pasted(&app, json!({"mcpServers": {SERVER: {"command": line}}})).await;

    let draft = pasted.servers.remove(0);
    let Launch::Stdio(shown) = &draft.review.launch else { panic!("{draft:?}") };
    assert_eq!((&shown.command, shown.args.len()), (&fixture.command, 3));
    app.serve(SERVER, draft.entry).await;
    assert_eq!(result_json(&app.call(SERVER, "surroundings", "{}").await)["args"], json!(["two words"]));
}

#[tokio::test]
async fn a_real_path_with_a_space_is_not_split() {
    let app = App::new().await;
    let path = app.sandbox.write("my servers/run it", "").display().to_string();

    let pasted = crate::import::pasted(&app, json!({"mcpServers": {SERVER: {"command": path}}})).await;

    assert_eq!(pasted.servers[0].entry.launch, Launch::Stdio(Program { command: path, ..Program::default() }));
}

#[tokio::test]
async fn a_server_runs_in_the_folder_that_its_entry_names() {
    let app = App::new().await;
    let folder = app.sandbox.folder("project");
    let program = Program { cwd: Some(folder.display().to_string()), ..Fixture::plain(&app.sandbox).program() };

    app.serve(SERVER, Launch::Stdio(program)).await;

    assert_eq!(result_json(&app.call(SERVER, "surroundings", "{}").await)["cwd"], json!(folder));
}

#[cfg(unix)]
#[tokio::test]
async fn with_no_folder_named_a_server_runs_in_the_home_folder_wherever_wicket_started() {
    let sandbox = Sandbox::new();
    App::open(&sandbox).await.add(SERVER, Fixture::plain(&sandbox).launch).await;

    let seen = surroundings(&sandbox, |wicket| _ = wicket.current_dir("/")).await;

    assert_eq!(seen["cwd"], json!(sandbox.path("user")));
}

#[cfg(unix)]
#[tokio::test]
async fn a_relative_command_is_found_from_the_entrys_folder() {
    let app = App::new().await;
    let fixture = Fixture::plain(&app.sandbox).program();
    app.sandbox.script("project/bin/serve", &format!("exec '{}' \"$@\"", fixture.command));
    let cwd = Some(app.sandbox.path("project").display().to_string());

    app.serve(SERVER, Launch::Stdio(Program { command: "./bin/serve".into(), cwd, ..fixture })).await;

    assert_echoes(&app, SERVER).await;
}

#[tokio::test]
async fn a_missing_folder_is_told_from_a_missing_program() {
    let app = App::new().await;
    let fixture = Fixture::plain(&app.sandbox).program();
    let gone = app.sandbox.path("deleted").display().to_string();
    app.add("folder", Launch::Stdio(Program { cwd: Some(gone.clone()), ..fixture.clone() })).await;
    app.add("program", Launch::Stdio(Program { command: "no-such-program".into(), ..fixture })).await;

    let (folder, program) = (app.failure("folder").await, app.failure("program").await);

    assert_holds(&folder.error.message, &gone);
    assert_holds(&folder.error.message, "folder");
    assert!(!folder.error.message.contains("wicket-fixture"), "{folder:?}");
    assert_eq!(program.step, Step::Find);
    assert_holds(&program.error.message, "no-such-program");
    assert!(folder.error.hint.is_some() && program.error.hint.is_some());
}

#[tokio::test]
async fn a_start_that_fails_names_the_step_the_exit_code_and_the_last_of_stderr() {
    let rig = Rig::unsaved(Wire::LegacyStdio, Script { exits_at_start: Some(3), ..Script::default() }).await;
    rig.add(SERVER, rig.entry()).await;

    let failure = rig.failure(SERVER).await;

    assert_eq!((failure.step, failure.exit_code), (Step::Handshake, Some(3)));
    assert_eq!(failure.stderr.last().unwrap(), "fatal: the API key is missing");
    assert!(failure.error.hint.is_some());
    assert!(rig.journal().starts().len() <= 2, "one start for each era at most");
}

/// A server that says it is downloading and reads nothing until the file `downloaded` exists.
async fn downloading(wire: Wire) -> Rig {
    let app = App::new().await;
    let script = Script { starts_after: Some(app.sandbox.path("downloaded")), ..Script::default() };
    let rig = Rig { fixture: Fixture::new(&app.sandbox, wire, script), app };
    rig.add(SERVER, rig.entry()).await;
    rig.wait_log(SERVER, LogSource::Stderr, "Downloading packages").await;
    rig
}

test_on!(stdio: a_slow_first_run_shows_its_stderr_is_not_killed_and_holds_up_no_other_server);
async fn a_slow_first_run_shows_its_stderr_is_not_killed_and_holds_up_no_other_server(wire: Wire) {
    let rig = downloading(wire).await;
    // This one becomes ready only once the probe's patience has run out, for both of them.
    let silent = Fixture::new(&rig.sandbox, Wire::LegacyStdio, Script { probe: Probe::Silence, ..Script::default() });
    rig.serve("other", silent.launch).await;
    assert!(matches!(rig.server(SERVER).state, ServerState::Starting { .. }));
    assert_eq!(rig.journal().starts().len(), 1);

    rig.sandbox.write("downloaded", "");

    rig.ready(SERVER).await;
    rig.assert_works().await;
    let first_run =
        rig.journal().entries().into_iter().skip(1).take_while(|entry| !matches!(entry, Entry::Started { .. }));
    assert!(first_run.count() > 0, "the first run was ended before it read anything");
}

#[tokio::test]
async fn a_start_can_be_cancelled() {
    let rig = downloading(Wire::LegacyStdio).await;
    assert!(is_alive(rig.journal().starts()[0]));

    rig.setup.stop_server(SERVER.into()).await.unwrap();

    rig.wait_state(SERVER, |state| *state == ServerState::Off).await;
    until("the process to end", async || !is_alive(rig.journal().starts()[0])).await;
}

test_on!(legacy: a_server_that_never_answers_fails_at_its_start_limit);
async fn a_server_that_never_answers_fails_at_its_start_limit(wire: Wire) {
    let rig = Rig::unsaved(wire, Script { ignores: Some("initialize".into()), ..Script::default() }).await;
    rig.add(SERVER, ServerEntry { start_timeout: Some(0.5), ..rig.entry() }).await;

    let failure = rig.failure(SERVER).await;

    assert_eq!(failure.error.code, ErrorCode::TimedOut);
    assert_holds(&failure.error.message, "0.5");
}
