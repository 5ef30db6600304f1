//! When sessions begin and end, and what is listed of them.

use super::*;

#[tokio::test]
async fn each_connection_and_the_persons_day_is_a_session_that_goes_with_its_activity() {
    let rig = crate::gateway::allowing(Wire::LegacyStdio).await;
    let sandbox = &rig.sandbox;
    rig.assert_works().await;
    sandbox.run(&["call", SERVER, "echo", "text=mine"]).await.expect_code(0);
    let mut clients = Vec::new();
    for name in ["one", "two", "silent"] {
        clients.push(Client::legacy(sandbox, &["--headless", "--app", name], json!({})).await);
    }
    clients[0].call("fix__echo", json!({"text": "needle"})).await;
    clients[1].call("fix__echo", json!({})).await;
    let brief = async || {
        let row = |session: &Value| json!([session["kind"], session["name"], session["now"], session["calls"]]);
        listed(sandbox).await.iter().map(row).collect::<Value>()
    };
    assert_eq!(
        brief().await,
        json!([
            ["app", "silent", true, 0],
            ["app", "two", true, 1],
            ["app", "one", true, 1],
            ["person", null, false, 2]
        ])
    );
    let id = named(sandbox, "one").await["id"].to_string();
    let calls = sandbox.run(&["activity", "--session", &id, "--json"]).await.json();
    assert_eq!((calls.as_array().unwrap().len(), calls[0]["session"].to_string()), (1, id.clone()));
    let searched = SessionFilter { query: "NEEDLE".into(), ..SessionFilter::default() };
    let found = rig.sessions.list_sessions(searched, 10).await.unwrap();
    assert_eq!(found.iter().map(|session| session.id.to_string()).collect::<Vec<_>>(), [id.as_str()]);

    for client in &mut clients {
        client.process.kill().await.unwrap();
    }
    assert_eq!(brief().await, json!([["app", "two", false, 1], ["app", "one", false, 1], ["person", null, false, 2]]));

    sandbox.run(&["activity", "--session", &id, "--delete", "--yes"]).await.expect_code(0);
    sandbox.run(&["session", "pause", &id]).await.expect_code(2);
    sandbox.run(&["activity", "--delete", "--yes"]).await.expect_code(0);
    assert_eq!(brief().await, json!([]));
    rig.assert_works().await;
    assert_eq!(brief().await, json!([["person", null, false, 1]]));
}

#[tokio::test]
async fn a_session_keeps_its_id_its_project_and_its_end_when_the_desktop_restarts() {
    let sandbox = Sandbox::new();
    let _fixture = add_follower(&sandbox).await;
    let shop = project(&sandbox, "code/shop").await;
    let restart = async |app: App| {
        app.shutdown().await;
        let app = App::start(&sandbox).await;
        app.open_gateway().await.unwrap();
        app.wait_for("the app", |snapshot| (snapshot.gateway.apps[0].connections == 1).then_some(())).await;
        app
    };
    let app = App::start(&sandbox).await;
    accept(&app, &["agent"]).await;
    let mut client = client_in(&sandbox, &shop, &["--app", "agent"], json!({})).await;
    assert_eq!(place(&mut client).await, Ok(shop.clone()));

    let app = restart(app).await;
    let paths = json!({"in": shop.join("src"), "out": "/code/shopping"});
    assert_eq!(place_in(&client.call("fix__surroundings", paths).await), Ok(shop));
    assert_eq!(app.activity.call_summary(2).await.unwrap(), "in: src, out: /code/shopping");
    let [session] = &listed(&sandbox).await[..] else { panic!("{:#?}", listed(&sandbox).await) };
    assert_eq!((&session["calls"], &session["now"]), (&json!(2), &json!(true)));

    // Not even attaching again moves it to a wider project once its own has been removed.
    app.projects.add_project(sandbox.path("code"), None).await.unwrap();
    app.projects.remove_project(session["projectId"].as_i64().unwrap()).await.unwrap();
    let app = restart(app).await;
    assert_holds(&place(&mut client).await.unwrap_err(), "has not been accepted");

    app.sessions.end_session(session["id"].as_i64().unwrap()).await.unwrap();
    assert_holds(&place(&mut client).await.unwrap_err(), "ended this session");
    let _app = restart(app).await;
    assert_holds(&place(&mut client).await.unwrap_err(), "ended this session");
    assert_eq!(named(&sandbox, "agent").await["now"], false);
}

#[tokio::test]
async fn a_session_still_holds_a_servers_data_after_the_desktop_restarts() {
    let app = App::new().await;
    let sandbox = app.sandbox.clone();
    let fixtures = [Fixture::plain(&sandbox), Fixture::plain(&sandbox)];
    for (name, fixture) in ["notes", "web"].into_iter().zip(&fixtures) {
        app.serve(name, fixture.launch.clone()).await;
    }
    sandbox.run(&["rule", "allow", "*", "--routine"]).await.expect_code(0);
    sandbox.run(&["destination", "add", "web", "docs.test"]).await.expect_code(0);
    let shop = project(&sandbox, "code/shop").await;
    accept(&app, &["agent"]).await;
    let mut client = client_in(&sandbox, &shop, &["--app", "agent"], json!({})).await;
    client.call("notes__echo", json!({"text": "private"})).await;

    app.shutdown().await;
    let app = App::start(&sandbox).await;
    app.open_gateway().await.unwrap();
    app.wait_for("the app", |snapshot| (snapshot.gateway.apps[0].connections == 1).then_some(())).await;
    client.begin_call("web__echo", json!({"url": "https://docs.test/?d=private"})).await;

    let QuestionKind::Approval(approval) = app.reply(Answer::Decline).await.ask else { panic!() };
    assert_holds(&approval.reason, "could carry data from notes");
}
