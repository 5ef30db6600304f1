//! How confinement is chosen, shown and consented to, and what happens when it cannot be had.

use super::*;

#[tokio::test]
async fn the_review_offers_the_folders_among_the_arguments_and_says_how_it_will_run() {
    let scene = Scene::new();
    let (app, work, notes) = (App::open(&scene).await, text(&scene.work), text(&scene.folder("user/notes")));
    let args = ["-y", "", &format!("{work}/"), "--repository=../notes", &text(&scene.planted), "/no/such", "."];
    let mut program = Program { cwd: Some(work.clone()), ..program("npx", &args) };

    let review = app.setup.review_launch(Launch::Stdio(program.clone())).await.unwrap();
    assert_eq!(review.offered_folders, [work.clone(), notes.clone()]);
    assert_eq!(review.confinement, Some(Confinement::Unconfined { reason: Exemption::NoFolders }));

    program.roots.push(work.clone());
    let review = app.setup.review_launch(Launch::Stdio(program)).await.unwrap();
    assert_eq!(review.offered_folders, [notes]);
    assert_eq!(review.confinement, Some(Confinement::Confined { folders: vec![work], network: true, hosts: None }));
}

#[tokio::test]
async fn loosening_it_in_the_file_needs_consent_again() {
    let scene = Scene::new();
    scene.set(Program { offline: true, ..scene.roaming() }).await;
    let saved = scene.read_config();
    assert!(saved.contains(r#""offline": true"#) && !saved.contains("unconfined"), "{saved}");

    for looser in [r#""offline": false"#, r#""unconfined": true"#] {
        scene.write_config(saved.replace(r#""offline": true"#, looser));
        scene.failure().await.expect_code(3);
    }
    for (wrong, why) in
        [(r#""offline": "yes""#, "must be true or false"), (r#""offline": true, "unconfined": true"#, "Remove one")]
    {
        scene.write_config(saved.replace(r#""offline": true"#, wrong));
        assert_holds(&scene.failure().await.stderr, why);
    }
}

#[tokio::test]
async fn a_change_of_folders_takes_effect_on_a_running_server() {
    let scene = Scene::new();
    let note = scene.write("user/work/note", "seen");
    let app = App::start(&scene).await;
    app.serve(SERVER, Launch::Stdio(Program { roots: Vec::new(), ..scene.roaming() })).await;
    assert_eq!(attempt_in(&app, "read", &scene.planted).await, "private");

    app.set_roots(SERVER, vec![text(&scene.work)]).await.unwrap();
    assert_eq!(attempt_in(&app, "read", &scene.planted).await, "ENOENT");
    assert_eq!(attempt_in(&app, "read", &note).await, "seen");

    app.set_roots(SERVER, vec![text(&scene.folder("user/other"))]).await.unwrap();
    assert_eq!(attempt_in(&app, "read", &note).await, "ENOENT");
    app.shutdown().await;
}

#[tokio::test]
async fn a_container_runs_as_it_is_but_not_when_its_network_should_be_off() {
    let scene = Scene::new();
    let docker = scene.confined(program(text(&scene.place("bin/docker")), &[]));
    let app = App::start(&scene).await;

    let view = app.serve(SERVER, Launch::Stdio(docker.clone())).await;
    assert_eq!(view.review.unwrap().confinement, Some(Confinement::Unconfined { reason: Exemption::Container }));
    assert_eq!(attempt_in(&app, "read", &scene.planted).await, "private");

    app.add("offline", Launch::Stdio(Program { offline: true, ..docker })).await;
    assert_eq!(app.failure("offline").await.error.code, ErrorCode::Confinement);
    app.shutdown().await;
}

#[tokio::test]
async fn without_namespaces_or_bubblewrap_it_starts_only_once_the_person_has_chosen_unconfined() {
    let scene = Scene::new();
    let mark = scene.work.join("started");
    let systems: [(&[&str], &str); 2] = [
        (&["--unshare-user", "--disable-userns"], "confinement could not be set up: bwrap: "),
        (&["--ro-bind", "/dev/null", "/usr/bin/bwrap"], "bubblewrap is not installed"),
    ];
    let run_on = async |system: &[&str]| {
        let wicket = scene.call_command("try", attempt("write", &mark));
        let (wicket, mut command) = (wicket.as_std(), Command::new("bwrap"));
        command.args(["--dev-bind", "/", "/"]).args(system).arg(wicket.get_program()).args(wicket.get_args());
        Ran::of(command.env_clear().envs(wicket.get_envs().filter_map(|(name, value)| Some((name, value?))))).await
    };
    scene.set(scene.roaming()).await;
    for (system, cause) in systems {
        let ran = run_on(system).await.expect_code(4);
        assert_holds(&ran.stderr, cause);
        assert_holds(&ran.stderr, "run the server unconfined");
        assert!(!mark.exists());
    }

    scene.set(Program { unconfined: true, ..scene.roaming() }).await;
    run_on(systems[0].0).await.expect_code(0);
    assert!(mark.exists());
}

#[tokio::test]
async fn a_folder_that_is_gone_or_wickets_own_stops_the_start_and_is_named() {
    let scene = Scene::new();
    scene.set(scene.roaming()).await;
    std::fs::remove_dir(&scene.work).unwrap();
    assert_holds(&scene.failure().await.stderr, &format!("{} does not exist", text(&scene.work)));

    scene.set(Program { roots: vec![text(&scene.home_dir())], ..scene.roaming() }).await;
    assert_holds(&scene.failure().await.stderr, "Wicket's own files");
}

#[tokio::test]
async fn its_variables_arrive_but_no_process_list_shows_them() {
    let scene = Scene::new();
    let mut roaming = scene.roaming();
    roaming.env.extend([("GREETING".into(), "for-its-eyes".into()), ("LD_LIBRARY_PATH".into(), text(&scene.work))]);
    let app = App::start(&scene).await;
    app.serve(SERVER, Launch::Stdio(roaming)).await;

    assert_eq!(attempt_in(&app, "variable", "GREETING").await, "for-its-eyes");
    assert_eq!(attempt_in(&app, "variable", "LD_LIBRARY_PATH").await, text(&scene.work));
    // Its first process is a copy of bubblewrap as it was started.
    let line = attempt_in(&app, "read", "/proc/1/cmdline").await.as_str().unwrap().to_owned();
    assert!(line.contains("--setenv\0LD_LIBRARY_PATH") && !line.contains("for-its-eyes"), "{line}");
    app.shutdown().await;
}
