//! A server's list of hosts: how it is set, changed and agreed to.

use tokio::io::AsyncReadExt;

use super::*;

#[tokio::test]
async fn a_bad_entry_is_refused_and_named() {
    let scene = Scene::new();
    let added = scene.run(&["add", SERVER, "--network", "https://a.example", "--", "program"]).await;
    assert_holds(&added.expect_code(2).stderr, r#""https://a.example" cannot be an allowed host"#);
    for (settings, expected) in [
        (json!({"command": "a", "network": ["localhost"]}), r#""localhost" cannot be an allowed host"#),
        (json!({"command": "a", "network": [80]}), "cannot hold 80"),
        (json!({"command": "a", "network": "ask"}), "must be a list of hosts"),
        (json!({"command": "a", "network": [], "unconfined": true}), "Only a confined server"),
        (json!({"url": "http://localhost/", "network": []}), "A remote server"),
    ] {
        scene.write_config(json!({"mcpServers": {SERVER: settings}}).to_string());
        let listed = scene.run(&["list", "--json"]).await.json();
        assert_holds(listed[0]["error"]["message"].as_str().unwrap(), expected);
    }
}

#[tokio::test]
async fn a_host_that_is_written_into_the_file_counts_once_the_person_agrees() {
    let Some(scene) = isolated().await else { return };
    let site = Site::on(PUBLIC).await;
    let script = text(&scene.place("programs/roaming.cjs"));
    scene.run(&["add", SERVER, "--network", "ask", "--", &real::node(), &script]).await.expect_code(0);
    assert_eq!(scene.attempt("read", &scene.planted).await, "ENOENT");
    let asking = scene.read_config();

    scene.write_config(asking.replace(r#""network": []"#, r#""network": ["other.test"]"#));
    assert_eq!(scene.attempt("fetch", site.url("other.test")).await, "fetch failed");
    scene.run(&["trust", SERVER, "--yes"]).await.expect_code(0);
    assert_eq!(scene.attempt("fetch", site.url("other.test")).await, "hello");
    let listed = scene.run(&["network", "list", SERVER, "--json"]).await.json();
    assert_eq!([&listed[0]["connections"], &listed[0]["refused"]], [1, 1]);

    scene.write_config(asking.replace(r#""network": []"#, r#""network": null"#));
    assert_holds(&scene.failure().await.expect_code(3).stderr, "not agreed to");
}

#[tokio::test]
async fn taking_a_host_away_in_another_process_closes_its_connections() {
    let Some(scene) = isolated().await else { return };
    let listener = TcpListener::bind((PUBLIC, 0)).await.unwrap();
    let port = listener.local_addr().unwrap().port();
    let app = serving(&scene, limited(scene.roaming(), &["allowed.test"])).await;
    for host in ["allowed.test", "other.test"] {
        let call = app.begin(SERVER, "try", attempt("fetch", format!("http://{host}:{port}"))).await;
        if host == "other.test" {
            app.reply(Answer::Proceed).await;
        }
        let (mut connection, _) = within("a connection", listener.accept()).await.unwrap();
        // Node's fetch hangs if it is cut off before it has sent its request.
        within("the request", connection.read_u8()).await.unwrap();
        scene.run(&["network", "remove", SERVER, &format!("{host}:{port}")]).await.expect_code(0);
        let _ = within("the connection to close", connection.read_to_end(&mut Vec::new())).await;
        assert_eq!(result_json(&app.end(call).await), "fetch failed");
    }
    assert_eq!(saved_list(&scene), json!([]));
    app.shutdown().await;

    scene.run(&["network", "allow", SERVER, "allowed.test"]).await.expect_code(0);
    let take_away = async {
        let (mut connection, _) = within("a connection", listener.accept()).await.unwrap();
        within("the request", connection.read_u8()).await.unwrap();
        scene.run(&["network", "remove", SERVER, "allowed.test"]).await.expect_code(0);
        connection
    };
    let (fetched, _open) = tokio::join!(scene.attempt("fetch", format!("http://allowed.test:{port}")), take_away);
    assert_eq!(fetched, "fetch failed");
}

#[tokio::test]
async fn a_bare_address_is_refused_without_a_question_unless_it_is_listed_and_the_list_follows_a_rename() {
    let Some(scene) = isolated().await else { return };
    let site = Site::on(PUBLIC).await;
    let app = serving(&scene, limited(scene.roaming(), &["allowed.test"])).await;
    assert_eq!(attempt_in(&app, "fetch", site.url(PUBLIC)).await, "fetch failed");
    assert_eq!(site.connections(), 0);
    app.setup.allow_host(SERVER.into(), site.at(PUBLIC)).await.unwrap();
    assert_eq!(attempt_in(&app, "fetch", site.url(PUBLIC)).await, "hello");
    app.shutdown().await;

    scene.write_config(scene.read_config().replace(&format!("\"{SERVER}\""), "\"renamed\""));
    let listed = scene.run(&["network", "list", "renamed", "--json"]).await.json();
    assert_eq!([&listed[0]["host"], &listed[0]["access"]], [&site.at(PUBLIC), "always"]);
    assert_eq!([&listed[0]["connections"], &listed[0]["refused"]], [1, 1]);
}
