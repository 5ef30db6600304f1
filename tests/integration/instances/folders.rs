//! `${project}`, the folder that a program starts in, and the roots that it is told of.

use super::*;

async fn call_in(sandbox: &Sandbox, project: &str, call: &[&str]) -> Ran {
    sandbox.run(&[&["call", "--project", project, "--yes", "--json"], call].concat()).await
}

/// Saves the fixture with these fields added to its entry, and consents to it.
async fn configure(sandbox: &Sandbox, fields: Value) {
    let mut entry = Fixture::plain(sandbox).entry_json();
    entry.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    sandbox.write_config(json!({"mcpServers": {SERVER: entry}}).to_string());
    sandbox.run(&["trust", SERVER, "--yes"]).await.expect_code(0);
}

#[tokio::test]
async fn a_program_starts_in_the_project_unless_its_entry_names_another_folder() {
    let sandbox = Sandbox::new();
    let shop = project(&sandbox, "shop").await;
    let other = text(&sandbox.folder("other")).to_owned();
    let inner = text(&sandbox.folder("user/shop/src")).to_owned();
    for (cwd, expected) in [
        (Value::Null, &shop),
        (json!(sandbox.path("user")), &shop),
        (json!("~"), &shop),
        (json!("${project}/src"), &inner),
        (json!(other), &other),
    ] {
        configure(&sandbox, json!({"cwd": cwd})).await;
        let seen = said(&call_in(&sandbox, &shop, &[SERVER, "surroundings"]).await.expect_code(0).json());
        assert_eq!(seen["cwd"], **expected, "{cwd}");
    }
}

#[tokio::test]
async fn the_project_leads_the_roots_that_hold_it_and_is_not_told_otherwise() {
    let sandbox = Sandbox::new();
    let shop = project(&sandbox, "work/shop").await;
    let (work, notes) = (sandbox.path("user/work"), sandbox.folder("user/notes"));
    for (fields, expected) in [
        (json!({}), &[][..]),
        (json!({"env": {"FOLDER": "${project}"}}), &["shop"]),
        (json!({"roots": [notes], "unconfined": true}), &["notes"]),
        (json!({"roots": [notes, work], "unconfined": true}), &["shop", "notes", "work"]),
        (json!({"roots": [notes, "${project}"], "unconfined": true}), &["shop", "notes"]),
    ] {
        configure(&sandbox, fields.clone()).await;
        let told =
            said(&call_in(&sandbox, &shop, &[SERVER, "request", "method=roots/list"]).await.expect_code(0).json());
        let names: Vec<&str> =
            told["result"]["roots"].as_array().unwrap().iter().map(|root| root["name"].as_str().unwrap()).collect();
        assert_eq!(names, expected, "{fields}");
    }
}

#[tokio::test]
async fn without_a_project_or_its_folder_the_server_does_not_start_and_the_error_says_why() {
    let sandbox = Sandbox::new();
    let shop = project(&sandbox, "shop").await;
    configure(&sandbox, json!({"env": {"FOLDER": "${project}/data"}})).await;
    let seen = said(&call_in(&sandbox, &shop, &[SERVER, "surroundings"]).await.expect_code(0).json());
    assert_eq!(seen["env"]["FOLDER"], format!("{shop}/data"));

    let refused = sandbox.run(&["call", SERVER, "surroundings"]).await;
    assert_holds(&refused.stderr, "fix works in a project, and this session has none.");
    assert_holds(&refused.stderr, "--project DIR");
    let inside = Ran::of(sandbox.wicket(&["call", SERVER, "surroundings"]).current_dir(&shop)).await;
    assert_holds(&inside.stderr, &format!("You are in the project {shop}. Add `--project .`"));

    let app = App::start(&sandbox).await;
    app.open_gateway().await.unwrap();
    let mut client = agent(&app, "agent", &shop).await;
    client.tools().await;
    std::fs::rename(&shop, sandbox.path("user/moved")).unwrap();
    assert_holds(&client.call("fix__echo", json!({})).await.to_string(), "has been moved or deleted");
    assert_eq!(app.server(SERVER).instances.iter().filter(|it| it.state == ServerState::Ready).count(), 0);
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn one_entry_for_the_filesystem_or_git_server_serves_each_repository_and_no_other() {
    let sandbox = Sandbox::new();
    let (shop, blog) = (project(&sandbox, "shop").await, project(&sandbox, "blog").await);
    for (folder, name) in [(&shop, "shop"), (&blog, "blog")] {
        sandbox.write(&format!("user/{name}/{name}.txt"), name);
        Ran::of(tokio::process::Command::new("git").args(["init", "--quiet", folder])).await.expect_code(0);
    }
    let roaming = Program { command: real::node(), args: vec![real::path("roaming.cjs")], ..Program::default() };
    let programs =
        [("files", real::filesystem(Path::new("."))), ("git", real::git(Path::new(&shop))), ("any", roaming)];
    for (name, program) in programs {
        let mut add = sandbox.wicket(&["add", name, "--follow-project", "--", &program.command]);
        Ran::of(add.args(&program.args).current_dir(&shop)).await.expect_code(0);
    }
    assert!(!sandbox.read_config().contains(&shop), "{}", sandbox.read_config());

    for (own, name, other) in [(&shop, "shop", &blog), (&blog, "blog", &shop)] {
        let read = call_in(&sandbox, own, &["files", "read_text_file", &format!("path={name}.txt")]).await;
        assert_eq!(read.expect_code(0).json()["content"][0]["text"], name);
        let status = call_in(&sandbox, own, &["git", "git_status", &format!("repo_path={own}")]).await;
        assert_holds(&status.expect_code(0).stdout, &format!("{name}.txt"));
        let listed = call_in(&sandbox, own, &["any", "try", "action=list", &format!("on={other}")]).await;
        assert_eq!(said(&listed.expect_code(0).json()), "ENOENT");
    }
    assert_holds(&sandbox.run(&["tools", "git", "--project", &blog]).await.expect_code(0).stdout, "git_status");
    assert_holds(&sandbox.run(&["tools", "files"]).await.expect_code(0).stdout, "read_text_file");
}

#[tokio::test]
async fn add_records_the_current_folder_only_for_a_command_that_needs_it() {
    let sandbox = Sandbox::new();
    sandbox.write("server.js", "");
    let shared = ["add", "far", "--instances", "shared", "--idle-timeout", "0", "--", "npx", "-y", "@scope/server"];
    sandbox.run(&shared).await.expect_code(0);
    sandbox.run(&["add", "near", "--", "node", "server.js"]).await.expect_code(0);

    let config: Value = serde_json::from_str(&sandbox.read_config()).unwrap();
    let far = json!({"command": "npx", "args": ["-y", "@scope/server"], "instances": "shared", "idleTimeout": 0});
    assert_eq!(config["mcpServers"]["far"], far);
    assert_eq!(config["mcpServers"]["near"]["cwd"], json!(sandbox.root()));
}
