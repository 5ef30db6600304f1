//! The app and the command line, at work on one home at once.

use futures::future::join_all;

use crate::support::*;

#[tokio::test]
async fn the_app_follows_what_commands_add_rule_call_and_remove() {
    let app = App::new().await;
    let (sandbox, fixture) = (&app.sandbox, Fixture::plain(&app.sandbox));

    sandbox.add(SERVER, &fixture.program()).await;
    app.ready(SERVER).await;

    sandbox.run(&["rule", "deny", &format!("{SERVER}/echo")]).await.expect_code(0);
    assert_eq!(app.call(SERVER, "echo", "{}").await.call.verdict, Verdict::Refused);
    app.wait_for("the rule", |mut snapshot| snapshot.rules.pop()).await;

    let (_, mut events) = app.subscribe();
    sandbox.run(&["call", SERVER, "write"]).await.expect_code(0);
    within("word of the call", async { while events.recv().await.unwrap().change != Change::StoreChanged {} }).await;
    let latest = app.activity.activity(None, 1, None).await.unwrap().remove(0);
    assert_eq!((latest.tool.as_str(), latest.outcome), ("write", Outcome::Ok));
    assert_eq!(fixture.journal.starts().len(), 2, "each process has a server of its own");

    sandbox.run(&["remove", SERVER]).await.expect_code(0);
    app.wait_for("the server to go", |snapshot| snapshot.servers.is_empty().then_some(())).await;
}

#[tokio::test]
async fn a_command_obeys_the_apps_rules() {
    let rig = Rig::new(Wire::LegacyStdio).await;
    rig.add_rule(RuleEffect::Deny, SERVER.into(), Some("echo".into())).await.unwrap();
    rig.add_rule(RuleEffect::Allow, SERVER.into(), Some("destroy".into())).await.unwrap();

    rig.sandbox.run(&["call", SERVER, "echo", "--yes"]).await.expect_code(3);
    rig.sandbox.run(&["call", SERVER, "destroy"]).await.expect_code(0);

    assert_eq!((rig.journal().calls("echo").len(), rig.journal().calls("destroy").len()), (0, 1));
}

#[tokio::test]
async fn consent_given_in_a_terminal_lets_the_app_start_the_server() {
    let rig = Rig::unsaved(Wire::LegacyStdio, Script::default()).await;
    rig.sandbox.write_config(json!({"mcpServers": {SERVER: rig.fixture.entry_json()}}).to_string());
    rig.wait_state(SERVER, |state| *state == ServerState::NeedsConsent).await;

    rig.sandbox.run(&["trust", SERVER, "--yes"]).await.expect_code(0);

    rig.ready(SERVER).await;
}

#[tokio::test]
async fn first_opens_and_adds_at_once_lose_nothing() {
    let sandbox = Sandbox::new();
    let program = Fixture::plain(&sandbox).program();
    let names: Vec<String> = (0..8).map(|number| format!("server-{number}")).collect();

    let (_, app) = tokio::join!(join_all(names[1..].iter().map(|name| sandbox.add(name, &program))), async {
        let app = App::start(&sandbox).await;
        app.add(&names[0], Launch::Stdio(program.clone())).await;
        app
    });

    for name in &names {
        app.ready(name).await;
    }
    assert_eq!(App::open(&sandbox).await.server_names().len(), names.len());
}

#[tokio::test]
async fn of_several_adds_under_one_name_exactly_one_wins_and_has_consent() {
    let sandbox = Sandbox::new();
    let commands = ["one", "two", "three", "four"];

    let ran = join_all(commands.map(async |command| sandbox.run(&["add", SERVER, "--", command]).await)).await;

    let winners: Vec<_> = commands.iter().zip(&ran).filter(|(_, ran)| ran.code == Some(0)).collect();
    assert_eq!(winners.len(), 1, "{ran:#?}");
    let saved = App::open(&sandbox).await.server(SERVER);
    assert_eq!(&saved.review.unwrap().line, winners[0].0);
    assert_ne!(saved.state, ServerState::NeedsConsent);
}

#[tokio::test]
async fn calls_from_several_processes_at_once_are_all_recorded() {
    let rig = Rig::new(Wire::LegacyStdio).await;
    let command = async || rig.sandbox.run(&["call", SERVER, "echo"]).await.expect_code(0);

    tokio::join!(join_all((0..4).map(|_| command())), join_all((0..20).map(|_| rig.assert_works())));

    let outcomes: Vec<Outcome> =
        rig.activity.activity(None, 100, None).await.unwrap().iter().map(|call| call.outcome).collect();
    assert_eq!(outcomes, [Outcome::Ok; 24]);
}

#[tokio::test]
async fn a_call_becomes_unknown_only_once_its_process_is_dead() {
    let rig = Rig::new(Wire::LegacyStdio).await;
    let outcome = async |app: &App| app.activity.activity(None, 1, None).await.unwrap()[0].outcome;
    let mut wicket = rig.sandbox.wicket(&["call", SERVER, "wait"]).spawn().unwrap();
    rig.journal().wait_call("wait").await;

    assert_eq!(outcome(&App::open(&rig.sandbox).await).await, Outcome::Running);
    assert_eq!(rig.sandbox.run(&["activity", "--json"]).await.json()[0]["outcome"], "running");
    assert_eq!(outcome(&rig).await, Outcome::Running);

    wicket.kill().await.unwrap();

    until("the app to see it", async || outcome(&rig).await == Outcome::Unknown).await;
    assert_eq!(rig.sandbox.run(&["activity", "--json"]).await.json()[0]["outcome"], "unknown");
    assert_eq!(rig.journal().calls("wait").len(), 1);
}
