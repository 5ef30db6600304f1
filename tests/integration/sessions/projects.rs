//! How a session gets its project, and what happens when the project changes.

use super::*;

fn roots(folder: &Path) -> Value {
    let url = reqwest::Url::from_file_path(folder).unwrap();
    json!({"roots": [{"uri": "https://example.com/not-a-folder"}, {"uri": url.as_str()}]})
}

#[tokio::test]
async fn projects_are_added_listed_and_removed_and_wide_folders_are_refused() {
    let sandbox = Sandbox::new();
    let shop = project(&sandbox, "code/shop").await;
    sandbox.run(&["project", "add", "code/shop/../shop/"]).await.expect_code(0);
    sandbox.folder("home/inside");
    sandbox.write("file", "");
    for (folder, why) in [
        ("/", "the whole disk"),
        ("user", "it is your home folder"),
        (".", "holds your home folder"),
        ("home", "its own files"),
        ("home/inside", "its own files"),
        ("absent", "There is no folder"),
        ("code/shpo", "Check how the path is spelled."),
        ("file", "is not a folder"),
    ] {
        assert_holds(&sandbox.run(&["project", "add", folder]).await.expect_code(2).stderr, why);
    }
    let list = async || sandbox.run(&["project", "list", "--json"]).await.expect_code(0).json();
    assert_eq!(list().await, json!([{"id": 1, "path": shop, "name": "shop", "servers": null, "problem": null}]));

    assert_holds(
        &sandbox.run(&["project", "remove", "code/shop/src"]).await.expect_code(2).stderr,
        "inside the project",
    );
    std::fs::remove_dir(&shop).unwrap();
    assert_holds(list().await[0]["problem"]["message"].as_str().unwrap(), "moved or deleted");
    sandbox.run(&["project", "remove", "code/shop"]).await.expect_code(0);
    assert_eq!(list().await, json!([]));
}

#[tokio::test]
async fn the_flag_comes_before_the_first_root_and_the_root_before_the_working_folder() {
    let sandbox = Sandbox::new();
    let _fixture = add_follower(&sandbox).await;
    let flagged = project(&sandbox, "flagged").await;
    let rooted = project(&sandbox, "with a space").await;
    let working = project(&sandbox, "working").await;
    let inside = sandbox.folder("working/src");
    let has_roots = json!({"roots": {"listChanged": true}});

    let mut client = client_in(&sandbox, &inside, &["--headless"], json!({})).await;
    assert_eq!(place(&mut client).await, Ok(working.clone()));

    let flags = ["--headless", "--project", "../../flagged"];
    assert_eq!(place(&mut client_in(&sandbox, &inside, &flags, has_roots.clone()).await).await, Ok(flagged.clone()));

    let mut client = client_in(&sandbox, &inside, &["--headless"], has_roots).await;
    for (listed, expected) in [(roots(&rooted), &rooted), (roots(&flagged), &flagged), (json!({"roots": []}), &working)]
    {
        let call = client.begin_call("fix__surroundings", json!({})).await;
        let asked = client.hear("roots/list").await;
        client.send(json!({"id": asked["id"], "result": listed})).await;
        assert_eq!(place_in(&client.reply(call).await).as_ref(), Ok(expected));
        client.send(json!({"method": "notifications/roots/list_changed"})).await;
    }

    let mut modern = Client::modern(&sandbox, &["--headless"], json!({"roots": {}}));
    let asked = modern.call("fix__surroundings", json!({})).await;
    let key = asked["inputRequests"].as_object().unwrap().keys().next().unwrap();
    let again = json!({"name": "fix__surroundings", "inputResponses": {key: roots(&rooted)}});
    assert_eq!(place_in(&modern.ask("tools/call", again).await), Ok(rooted));
}

#[tokio::test]
async fn an_app_over_http_works_in_its_first_root() {
    let sandbox = Sandbox::new();
    let _fixture = add_follower(&sandbox).await;
    let shop = project(&sandbox, "shop").await;
    let app = App::start(&sandbox).await;
    let token = crate::gateway::new_token(&app, "web").await;
    let http = reqwest::Client::builder().no_proxy().build().unwrap();
    let post = |mut message: Value| {
        message["jsonrpc"] = json!("2.0");
        http.post(app.snapshot().gateway.http_url.unwrap()).bearer_auth(&token).json(&message)
    };
    let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {"roots": {}}});
    let opened = post(json!({"id": 1, "method": "initialize", "params": hello})).send().await.unwrap();
    let in_session = |message| post(message).header("mcp-session-id", &opened.headers()["mcp-session-id"]).send();

    let call = json!({"id": 2, "method": "tools/call", "params": {"name": "fix__surroundings"}});
    let mut stream = in_session(call.clone()).await.unwrap();
    let mut next = async || {
        let mut text = Vec::new();
        while !text.ends_with(b"\n\n") {
            text.extend(within("an event", stream.chunk()).await.unwrap().unwrap());
        }
        serde_json::from_slice::<Value>(&text["data: ".len()..]).unwrap()
    };
    let asked = next().await;
    in_session(json!({"id": asked["id"], "result": roots(&shop)})).await.unwrap();
    assert_eq!(place_in(&next().await["result"]), Ok(shop));

    let session = named(&sandbox, "web").await;
    assert_eq!((&session["link"], &session["projectName"]), (&json!("http"), &json!("shop")));
    app.sessions.end_session(session["id"].as_i64().unwrap()).await.unwrap();
    assert_eq!(in_session(call).await.unwrap().status(), 404, "the app is told to begin a new session");
}

#[tokio::test]
async fn a_new_folder_raises_one_dialog_whose_answer_holds_for_every_app() {
    let sandbox = Sandbox::new();
    let _fixture = add_follower(&sandbox).await;
    let app = App::start(&sandbox).await;
    accept(&app, &["one", "two"]).await;
    let shop = sandbox.folder("shop");
    let mut one = client_in(&sandbox, &shop, &["--app", "one"], json!({})).await;
    let mut two = client_in(&sandbox, &sandbox.folder("shop/src"), &["--app", "two"], json!({})).await;
    let mut headless = client_in(&sandbox, &shop, &["--app", "one", "--headless"], json!({})).await;

    assert_holds(&place(&mut headless).await.unwrap_err(), "has not been accepted");
    one.tools().await;
    two.tools().await;
    let waiting = one.begin_call("fix__surroundings", json!({})).await;
    assert_eq!(app.snapshot().questions.len(), 1);
    let asked = app.reply(Answer::Proceed).await.ask;
    assert!(matches!(&asked, QuestionKind::NewProject { app, folder, .. } if app == "one" && *folder == shop));
    assert_eq!(place_in(&one.reply(waiting).await), Ok(shop.clone()), "a call waits for the answer");
    for client in [&mut one, &mut two, &mut headless] {
        assert_eq!(place(client).await, Ok(shop.clone()));
    }

    let blog = sandbox.folder("blog");
    let mut declined = client_in(&sandbox, &blog, &["--app", "one"], json!({})).await;
    let (refused, _) = tokio::join!(place(&mut declined), app.reply(Answer::Decline));
    assert_holds(&refused.unwrap_err(), "has not been accepted");
    for folder in [blog, sandbox.home_dir()] {
        place(&mut client_in(&sandbox, &folder, &["--app", "two"], json!({})).await).await.unwrap_err();
        assert_eq!(app.snapshot().questions, [], "{folder:?}");
    }
}

#[tokio::test]
async fn a_no_to_a_folder_outlasts_a_restart_and_a_closed_dialog_does_not() {
    let sandbox = Sandbox::new();
    let _fixture = add_follower(&sandbox).await;
    let app = App::start(&sandbox).await;
    accept(&app, &["agent"]).await;
    let [declined, dismissed] = ["blog", "shop"].map(|name| sandbox.folder(name));
    let work_in = async |folder: &Path| {
        place(&mut client_in(&sandbox, folder, &["--app", "agent"], json!({})).await).await.unwrap_err();
    };
    tokio::join!(work_in(&declined), app.reply(Answer::Decline));
    tokio::join!(work_in(&dismissed), app.reply(Answer::Cancel));
    work_in(&dismissed).await;
    assert_eq!(app.snapshot().questions, []);

    app.shutdown().await;
    let app = App::start(&sandbox).await;
    app.open_gateway().await.unwrap();
    work_in(&declined).await;
    assert_eq!(app.snapshot().questions, []);
    tokio::join!(work_in(&dismissed), app.reply(Answer::Cancel));

    let accepted = app.projects.add_project(declined.clone(), None).await.unwrap();
    app.projects.remove_project(accepted.id).await.unwrap();
    tokio::join!(work_in(&declined), app.reply(Answer::Cancel));
}

#[cfg(unix)]
#[tokio::test]
async fn a_folder_that_has_gone_gives_an_error_and_never_a_wider_project() {
    let sandbox = Sandbox::new();
    let fixture = add_follower(&sandbox).await;
    let code = project(&sandbox, "code").await;
    let shop = project(&sandbox, "code/shop").await;
    let mut client = client_in(&sandbox, &shop, &["--headless"], json!({})).await;
    assert_eq!(place(&mut client).await, Ok(shop.clone()));
    let call = ["call", SERVER, "surroundings", "--project", "code/shop"];

    std::fs::rename(&shop, sandbox.path("moved")).unwrap();
    assert_holds(&place(&mut client).await.unwrap_err(), "moved or deleted");
    assert_holds(&sandbox.run(&call).await.expect_code(1).stderr, "moved or deleted");
    assert_holds(&sandbox.run(&["gateway", "--project", "code/shop"]).await.expect_code(2).stderr, "no folder");

    std::os::unix::fs::symlink(&code, &shop).unwrap();
    assert_holds(&sandbox.run(&call).await.expect_code(1).stderr, "moved or deleted");
    let mut linked = client_in(&sandbox, sandbox.root(), &["--headless", "--project", "code/shop"], json!({})).await;
    assert_holds(&place(&mut linked).await.unwrap_err(), "moved or deleted");
    assert_eq!(fixture.journal.requests("tools/call").len(), 1);

    std::fs::remove_file(&shop).unwrap();
    std::fs::rename(sandbox.path("moved"), &shop).unwrap();
    assert_eq!(place(&mut client).await, Ok(shop.clone()));

    sandbox.run(&["rule", "allow", SERVER, "--routine", "--project", "code/shop"]).await.expect_code(0);
    assert_holds(&sandbox.run(&["project", "remove", "code/shop"]).await.expect_code(0).stdout, "and 1 rule");
    assert_holds(&place(&mut client).await.unwrap_err(), "has not been accepted");
    project(&sandbox, "code/shop").await;
    assert_eq!(place(&mut client).await, Ok(shop));
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_folder_that_cannot_be_read_gives_an_error_and_never_a_wider_project() {
    use std::os::unix::fs::PermissionsExt;

    let sandbox = Sandbox::new();
    let fixture = add_follower(&sandbox).await;
    project(&sandbox, "code").await;
    let shop = project(&sandbox, "code/shop").await;
    sandbox.folder("code/shop/src");
    // Root reads any folder unless it gives up its capabilities.
    let run = async |args: &[&str]| {
        let wicket = sandbox.wicket(args);
        let (wicket, mut command) = (wicket.as_std(), tokio::process::Command::new("bwrap"));
        command.args(["--dev-bind", "/", "/", "--cap-drop", "ALL"]).arg(wicket.get_program()).args(args);
        command.env_clear().envs(wicket.get_envs().filter_map(|(name, value)| Some((name, value?))));
        Ran::of(command.current_dir(sandbox.root())).await
    };
    let call_in = async |folder: &str| run(&["call", SERVER, "surroundings", "--project", folder]).await;

    std::fs::set_permissions(&shop, std::fs::Permissions::from_mode(0o000)).unwrap();
    let calls = [call_in("code/shop").await, call_in("code/shop/src").await];
    let gateway = run(&["gateway", "--headless", "--project", "code/shop"]).await;
    let list = run(&["project", "list", "--json"]).await;
    std::fs::set_permissions(&shop, std::fs::Permissions::from_mode(0o700)).unwrap();
    for call in calls {
        assert_holds(&call.expect_code(1).stderr, "shop cannot be read");
    }
    assert_holds(&gateway.expect_code(2).stderr, "shop cannot be read");
    assert_holds(list.json()[1]["problem"]["message"].as_str().unwrap(), "cannot be read");
    assert!(fixture.journal.starts().is_empty());
    call_in("code/shop").await.expect_code(0);
}

#[tokio::test]
async fn a_project_that_is_limited_hides_and_refuses_the_other_servers() {
    let sandbox = Sandbox::new();
    let _fixture = add_follower(&sandbox).await;
    sandbox.run(&["add", "todo", "--", binary("wicket").to_str().unwrap(), "todo-server"]).await.expect_code(0);
    let shop = sandbox.folder("shop");
    let call = ["call", "todo", "list_todos", "--project", "shop"];
    assert_holds(&sandbox.run(&call).await.expect_code(3).stderr, "wicket project add");
    sandbox.run(&["project", "add", "shop", "--server", "absent"]).await.expect_code(2);
    sandbox.run(&["project", "add", "shop", "--server", SERVER]).await.expect_code(0);
    sandbox.run(&["project", "add", "shop"]).await.expect_code(0);

    let mut client = client_in(&sandbox, &shop, &["--headless"], json!({})).await;
    let tools = client.tools().await;
    assert!(!tools.is_empty() && tools.iter().all(|tool| tool.starts_with("fix__")), "{tools:?}");
    assert_holds(&client.call("todo__list_todos", json!({})).await.to_string(), "no tool named");
    assert_holds(&sandbox.run(&call).await.expect_code(3).stderr, "chosen for the project");

    sandbox.run(&["project", "add", "shop", "--all-servers"]).await.expect_code(0);
    client.hear("notifications/tools/list_changed").await;
    sandbox.run(&call).await.expect_code(0);
}

#[tokio::test]
async fn a_headless_refusal_of_a_protected_file_suggests_no_rule_for_the_whole_tool() {
    let sandbox = Sandbox::new();
    let shop = project(&sandbox, "shop").await;
    sandbox.add("files", &Program { unconfined: true, ..real::filesystem(&shop) }).await;
    sandbox.run(&["rule", "allow", "*", "--routine", "--project", "shop"]).await.expect_code(0);
    let mut client = client_in(&sandbox, &shop, &["--headless", "--app", "nightly"], json!({})).await;
    let mut write = async |name: &str, content: &str| {
        let path = shop.join(name);
        client.call("files__write_file", json!({"path": path, "content": content})).await;
        std::fs::read_to_string(path).is_ok_and(|now| now == content)
    };
    let last_hint = async || {
        let record = sandbox.run(&["activity", "--limit", "1", "--json"]).await.expect_code(0).json();
        record[0]["error"]["hint"].as_str().unwrap_or_else(|| panic!("{record}")).to_owned()
    };

    assert!(write("notes.md", "Tea").await);
    assert!(!write(".env", "DEBUG=1").await);
    assert_eq!(last_hint().await, "To allow this one call, let the app attach to the window, and answer its question.");
}
