//! `wicket connect` and `wicket disconnect`, on apps' files in a scratch home folder.

use std::os::unix::fs::PermissionsExt;

use super::*;
use crate::secrets::keyring::Keyring;

const KEY: &str = "hush-4711-hush";

fn todo() -> Value {
    json!({"command": binary("wicket"), "args": ["todo-server"]})
}

fn read(sandbox: &Sandbox, name: &str) -> String {
    std::fs::read_to_string(sandbox.path(name)).unwrap()
}

fn parsed(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}

async fn run_json(sandbox: &Sandbox, args: &[&str]) -> Value {
    sandbox.run(&[args, &["--json"]].concat()).await.expect_code(0).json()
}

fn names(list: &Value) -> Vec<&str> {
    list.as_array().unwrap().iter().map(|item| item["name"].as_str().unwrap()).collect()
}

/// Starts the gateway as an app would, from the entry in its file.
fn start_from(sandbox: &Sandbox, entry: &Value) -> Client {
    assert_eq!(entry["command"], json!(binary("wicket")));
    let args: Vec<&str> = entry["args"].as_array().unwrap().iter().map(|word| word.as_str().unwrap()).collect();
    let mut command = sandbox.wicket(&args);
    command.env("WICKET_HOME", entry["env"]["WICKET_HOME"].as_str().unwrap());
    Client::spawn(command, json!({}))
}

#[tokio::test]
async fn only_servers_that_start_move_with_their_rules_and_with_no_window_the_gate_still_holds() {
    let sandbox = Sandbox::new();
    let servers = json!({"todo": todo(), "dies": {"command": "false"}, "absent": {"command": "no-such-program"}});
    let main = format!("{:#}\n", json!({"numStartups": 3, "mcpServers": servers}));
    let rules = r#"{"permissions": {"deny": ["mcp__todo__delete_todo"], "allow": ["mcp__todo__add_todo"]}}"#;
    sandbox.write("user/.claude.json", &main);
    sandbox.write("user/.claude/settings.json", rules);

    assert_holds(&sandbox.run(&["connect", "claude-code", "--dry-run"]).await.expect_code(0).stderr, "mcp__wicket");
    assert_holds(&sandbox.run(&["connect", "claude-code"]).await.expect_code(3).stderr, "--yes");
    assert_eq!((read(&sandbox, "user/.claude.json"), run_json(&sandbox, &["list"]).await), (main.clone(), json!([])));

    let connected = run_json(&sandbox, &["connect", "claude-code", "--yes"]).await;
    assert_eq!((&connected["moved"], names(&connected["left"])), (&json!(["todo"]), vec!["absent", "dies"]));
    assert_eq!(names(&run_json(&sandbox, &["list"]).await), ["todo"]);
    let written = parsed(&read(&sandbox, "user/.claude.json"));
    assert_eq!(Vec::from_iter(written["mcpServers"].as_object().unwrap().keys()), ["dies", "absent", "wicket"]);
    assert_eq!(parsed(&read(&sandbox, "user/.claude/settings.json"))["permissions"]["allow"][1], "mcp__wicket");
    assert_eq!(run_json(&sandbox, &["connect"]).await[0]["connected"], true);

    let mut client = start_from(&sandbox, &written["mcpServers"]["wicket"]);
    let tools = client.tools().await;
    assert!(has(&tools, "todo__add_todo") && !has(&tools, "todo__delete_todo"), "{tools:?}");
    let refused = client.call("todo__add_todo", json!({"title": "Unasked"})).await;
    assert_eq!(refused["isError"], true, "{refused}");

    sandbox.run(&["disconnect", "claude-code"]).await.expect_code(0);
    assert_eq!(read(&sandbox, "user/.claude.json"), main);
    assert_eq!(read(&sandbox, "user/.claude/settings.json"), rules);
    assert_holds(&sandbox.run(&["disconnect", "claude-code"]).await.expect_code(2).stderr, "not connected");
}

#[tokio::test]
async fn every_app_connects_to_one_copy_of_a_server_and_is_told_who_asks() {
    let sandbox = Sandbox::new();
    let in_json = |key: &str| format!("// Mine\r\n{}", json!({key: {"todo": todo()}}));
    let in_toml = format!("# Mine\n[mcp_servers.todo]\ncommand = {}\nargs = ['todo-server']\n", todo()["command"]);
    for (app, file, text, still_asks) in [
        ("claude-desktop", ".config/Claude/claude_desktop_config.json", in_json("mcpServers"), true),
        ("codex", ".codex/config.toml", in_toml, false),
        ("gemini-cli", ".gemini/settings.json", in_json("mcpServers"), false),
        ("cursor", ".cursor/mcp.json", in_json("mcpServers"), true),
        ("vscode", ".config/Code/User/mcp.json", in_json("servers"), true),
    ] {
        // The file is a link into a folder of dotfiles, and others may read it.
        let real = sandbox.write(&format!("dotfiles/{app}"), &text);
        std::fs::set_permissions(&real, std::fs::Permissions::from_mode(0o644)).unwrap();
        let link = sandbox.write(&format!("user/{file}"), "");
        std::fs::remove_file(&link).and_then(|()| std::os::unix::fs::symlink(&real, &link)).unwrap();

        let connected = run_json(&sandbox, &["connect", app, "--yes"]).await;
        assert_eq!(connected["moved"], json!(["todo"]), "{connected}");
        assert_eq!(connected["whoAsks"].as_str().unwrap().contains("will still ask"), still_asks);
        let written = std::fs::read_to_string(&real).unwrap();
        assert!(
            written.contains("Mine") && written.contains("gateway") && !written.contains("todo-server"),
            "{written}"
        );
        assert_eq!(run_json(&sandbox, &["connect", app, "--yes"]).await["files"], json!([]));

        sandbox.run(&["disconnect", app]).await.expect_code(0);
        assert_eq!(std::fs::read_to_string(&real).unwrap(), text);
        assert!(link.is_symlink() && real.metadata().unwrap().permissions().mode() & 0o777 == 0o644);
    }
    assert_eq!(names(&run_json(&sandbox, &["list"]).await), ["todo"]);
}

#[tokio::test]
async fn the_original_is_sealed_and_two_connections_are_taken_back_around_an_edit() {
    let sandbox = Sandbox::new();
    let mut keyed = todo();
    keyed["env"] = json!({"TODO_TOKEN": KEY});
    let original = json!({"mcpServers": {"keyed": keyed}});
    let file = "user/.cursor/mcp.json";
    sandbox.write(file, format!("{original:#}"));
    assert_holds(&sandbox.run(&["connect", "cursor", "--yes"]).await.expect_code(1).stderr, "must be sealed");
    assert_eq!(parsed(&read(&sandbox, file)), original);

    let _keyring = Keyring::start(&sandbox).await;
    let ran = sandbox.run(&["connect", "cursor", "--yes"]).await.expect_code(0);
    assert!(
        !format!("{ran:?}").contains(KEY)
            && !read(&sandbox, file).contains(KEY)
            && !sandbox.read_config().contains(KEY)
    );
    let stored = sqlx::query_as("SELECT key_id IS NOT NULL, change FROM connected_files");
    let (is_sealed, change): (bool, Vec<u8>) = stored.fetch_one(&open_store(&sandbox).await).await.unwrap();
    assert!(is_sealed && serde_json::from_slice::<Value>(&change).is_err());

    let mut edited = parsed(&read(&sandbox, file));
    edited["mcpServers"]["later"] = todo();
    sandbox.write(file, format!("{edited:#}"));
    assert_eq!(run_json(&sandbox, &["connect", "cursor", "--yes"]).await["moved"], json!(["later"]));
    let ran = sandbox.run(&["disconnect", "cursor"]).await.expect_code(0);
    assert!(!format!("{ran:?}").contains(KEY));
    assert_eq!(parsed(&read(&sandbox, file)), json!({"mcpServers": {"keyed": keyed, "later": todo()}}));
}

#[tokio::test]
async fn with_the_key_lost_the_gateway_still_comes_out_and_the_copy_waits_for_the_key() {
    let sandbox = Sandbox::new();
    let _keyring = Keyring::start(&sandbox).await;
    let original = json!({"mcpServers": {"todo": todo()}});
    let file = "user/.cursor/mcp.json";
    sandbox.write(file, original.to_string());
    let store = async |statement: &'static str| {
        sqlx::query(statement).execute(&open_store(&sandbox).await).await.unwrap();
    };
    let lose_key = "UPDATE connected_files SET key_id = 'x' || key_id";
    run_json(&sandbox, &["connect", "cursor", "--yes"]).await;
    store("INSERT INTO secret_keys (id) SELECT 'x' || id FROM secret_keys").await;
    store(lose_key).await;
    assert_holds(&sandbox.run(&["disconnect", "cursor"]).await.expect_code(0).stderr, "has lost the key");
    assert_eq!(parsed(&read(&sandbox, file)), json!({"mcpServers": {}}));

    store("UPDATE connected_files SET key_id = substr(key_id, 2)").await;
    assert_eq!(run_json(&sandbox, &["disconnect", "cursor"]).await["warning"], Value::Null);
    assert_eq!(parsed(&read(&sandbox, file)), original);

    // A later connection is taken back as usual, and the copy that stays sealed can be given up.
    run_json(&sandbox, &["connect", "cursor", "--yes"]).await;
    store(lose_key).await;
    let mut edited = parsed(&read(&sandbox, file));
    edited["mcpServers"]["later"] = todo();
    sandbox.write(file, edited.to_string());
    run_json(&sandbox, &["connect", "cursor", "--yes"]).await;
    run_json(&sandbox, &["disconnect", "cursor"]).await;
    assert_eq!(parsed(&read(&sandbox, file)), json!({"mcpServers": {"later": todo()}}));
    assert_holds(&sandbox.run(&["disconnect", "cursor"]).await.expect_code(0).stderr, "only deletes that copy");
    assert_holds(&sandbox.run(&["disconnect", "cursor"]).await.expect_code(2).stderr, "is not connected");
}

#[tokio::test]
async fn a_server_follows_the_project_and_one_whose_tool_gemini_denies_by_name_stays() {
    let sandbox = Sandbox::new();
    let files = |folder: &str| {
        let Program { command, args, .. } = real::filesystem(folder.as_ref());
        json!({"command": command, "args": args})
    };
    let servers = json!({"files": files(sandbox.folder("shop").to_str().unwrap()), "todo": todo()});
    let settings = json!({"tools": {"exclude": ["delete_todo"]}, "mcpServers": servers});
    sandbox.write("user/.gemini/settings.json", settings.to_string());
    let connected = run_json(&sandbox, &["connect", "gemini", "--follow-project", "--yes"]).await;
    assert_eq!((&connected["moved"], names(&connected["left"])), (&json!(["files"]), vec!["todo"]), "{connected}");
    let saved = &parsed(&sandbox.read_config())["mcpServers"]["files"];
    assert_eq!((&saved["args"][1], &saved["roots"]), (&json!("${project}"), &json!(["${project}"])));

    sandbox.write("user/.cursor/mcp.json", json!({"mcpServers": {"open": files("${workspaceFolder}")}}).to_string());
    assert_eq!(run_json(&sandbox, &["connect", "cursor", "--yes"]).await["moved"], json!(["files"]));
}

#[tokio::test]
async fn a_running_desktop_lists_what_connect_has_tried_without_starting_it() {
    let sandbox = Sandbox::new();
    let app = App::start(&sandbox).await;
    let starts = sandbox.path("starts");
    // The server takes long enough for the desktop to read its entry before there is a list.
    let script = sandbox.script("counted", r#"echo >> "$2"; sleep 1; exec "$1" todo-server"#);
    let servers = json!({"mcpServers": {"todo": {"command": script, "args": [binary("wicket"), starts]}}});
    sandbox.write("user/.cursor/mcp.json", servers.to_string());
    sandbox.run(&["connect", "cursor", "--yes"]).await.expect_code(0);

    let mut client = attached(&app, "cursor").await;
    assert!(has(&client.tools().await, "todo__add_todo"));
    assert!(!client.list("resources", "uri").await.is_empty());
    assert_eq!(read(&sandbox, "starts"), "\n");
}

#[tokio::test]
async fn who_asks_is_said_once() {
    let sandbox = Sandbox::new();
    sandbox.write("user/.claude.json", "{}");
    let ran = sandbox.run(&["connect", "claude-code", "--yes"]).await.expect_code(0);
    assert_eq!((ran.stdout + &ran.stderr).matches("Claude Code stops asking").count(), 1);
}
