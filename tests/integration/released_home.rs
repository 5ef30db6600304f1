//! A home that Wicket 0.1.0 wrote opens whole. `tests/homes/format-1/README.md` says what it holds.

use std::path::{Path, PathBuf};
use std::process::Stdio;

use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::process::{Child, Command};

use crate::secrets::keyring::Keyring;
use crate::support::*;

fn stored(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("homes/format-1").join(name)
}

fn stored_json(name: &str) -> Value {
    serde_json::from_slice(&std::fs::read(stored(name)).unwrap()).unwrap()
}

/// The named fields of each object in a list.
fn columns(list: &Value, fields: &[&str]) -> Value {
    let row = |item: &Value| fields.iter().map(|field| item[field].clone()).collect::<Value>();
    list.as_array().unwrap().iter().map(row).collect()
}

/// A copy of the stored home, with its key in a real keyring.
struct Released {
    sandbox: Sandbox,
    _keyring: Keyring,
}

impl Released {
    async fn copy() -> Self {
        let sandbox = Sandbox::new();
        let keyring = Keyring::start(&sandbox).await;
        Ran::of(Command::new("cp").arg("-R").arg(stored("home")).arg(sandbox.home_dir())).await.expect_code(0);
        std::fs::copy(stored("server.mjs"), sandbox.folder("servers").join("server.mjs")).unwrap();
        let service = format!("Wicket-{}", sandbox.home().tag().unwrap());
        let key = stored_json("keys.json")["keychain"].take();
        let password = std::fs::File::open(sandbox.write("key", key["password"].as_str().unwrap())).unwrap();
        let mut store = Command::new("secret-tool");
        store.args(["store", "--label=Wicket", "service", &service, "username", key["account"].as_str().unwrap()]);
        assert!(store.stdin(password).status().await.expect("libsecret-tools is not installed").success());
        Self { sandbox, _keyring: keyring }
    }

    fn wicket(&self, args: &[&str]) -> Command {
        let path = format!("{}:{}", binary("wicket").parent().unwrap().display(), std::env::var("PATH").unwrap());
        let mut command = self.sandbox.wicket(args);
        command.env("PATH", path).env("FORMAT_1", self.sandbox.path("servers"));
        command
    }

    async fn run(&self, line: &str, code: i32) -> Ran {
        Ran::of(&mut self.wicket(&line.split(' ').collect::<Vec<_>>())).await.expect_code(code)
    }

    async fn json(&self, line: &str) -> Value {
        self.run(&format!("{line} --json"), 0).await.json()
    }

    /// The credential that a server is given.
    async fn received_by(&self, server: &str) -> String {
        self.run(&format!("call {server} credentials"), 0).await.stdout.trim().chars().rev().collect()
    }
}

/// Starts the home's remote servers and its provider, which end when the child is dropped.
async fn remote_servers() -> Child {
    let mut command = Command::new(real::node());
    command.arg(stored("server.mjs")).arg("--http").stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut child = command.kill_on_drop(true).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    within("port 28417 to be free", lines.next_line()).await.unwrap().expect("the server ended before it listened");
    child
}

#[tokio::test]
async fn servers_keep_their_consent_their_lists_and_their_data() {
    let home = Released::copy().await;

    assert_eq!(
        columns(&home.json("list").await, &["name", "transport", "status", "toolCount"]),
        json!([
            ["todo", "stdio", "trusted", 7],
            ["notes", "stdio", "trusted", 15],
            ["boxed", "stdio", "trusted", 15],
            ["web", "http", "trusted", 15],
            ["outsider", "stdio", "trusted", null],
            ["tracker", "http", "trusted", 15],
            ["events", "sse", "trusted", 17],
            ["socket", "ws", "trusted", 2],
            ["unreviewed", "stdio", "needs_consent", null],
            ["resting", "stdio", "disabled", null],
            ["latest", "stdio", "trusted", 15],
        ])
    );
    let app = App::open(&home.sandbox).await;
    let notes = app.server("notes");
    assert_eq!((notes.resource_count, notes.prompt_count), (Some(2), Some(1)));
    assert_eq!(notes.entry.unwrap().timeout, Some(90.0));
    assert_eq!(app.tool_names("socket").await, ["add", "greet"]);
    assert!(home.sandbox.read_config().starts_with("// Written by hand.\n"));
    let backup = std::fs::read_to_string(home.sandbox.path("home/mcp.json.bak")).unwrap();
    assert_holds(&backup, "${secret:notes.API_KEY}");

    home.run("call unreviewed look", 3).await;
    assert_eq!(home.run("call boxed private_note", 0).await.stdout.trim(), "Kept in the private folder");
    let todos = home.json("call todo list_todos status=all").await;
    assert_eq!(
        columns(&todos["structuredContent"]["todos"], &["id", "title", "done", "priority"]),
        json!([[1, "Renew the Zürich lease", false, "high"], [2, "Water the plants", true, "normal"]])
    );
    let python = real::Listening::python(&[]).await;
    let sum = Ran::of(home.wicket(&["call", "socket", "add", "a=2", "b=3"]).env("WS_URL", &python.url)).await;
    assert_holds(&sum.expect_code(0).stdout, "5");
}

#[tokio::test]
async fn secrets_and_the_login_unseal_for_their_own_servers_only() {
    let home = Released::copy().await;
    let _remote = remote_servers().await;

    assert_eq!(
        columns(&home.json("secret list").await, &["name", "servers", "kept"]),
        json!([
            ["notes.API_KEY", ["notes"], "keychain"],
            ["spare", [], "keychain"],
            ["team", ["boxed", "web"], "keychain"],
        ])
    );
    assert_eq!(home.received_by("notes").await, "throwaway-owned-key");
    assert_eq!(home.received_by("boxed").await, "throwaway-shared-key");
    assert_eq!(home.received_by("web").await, "Bearer throwaway-shared-key");
    assert_eq!(home.received_by("tracker").await, "Bearer throwaway-access-token");
    assert_holds(&home.run("call outsider credentials", 1).await.stderr, "wicket secret share team outsider");

    home.run("add fresh -e API_KEY=${secret:spare} -- node ${FORMAT_1}/server.mjs", 0).await;
    assert_eq!(home.received_by("fresh").await, "throwaway-unused-key");
}

#[tokio::test]
async fn rules_hooks_and_pins_decide_as_they_did() {
    let home = Released::copy().await;

    let rules = home.json("rule list").await;
    let lasting: Value = rules.as_array().unwrap().iter().filter(|rule| rule["tool"] != "lapsed").cloned().collect();
    assert_eq!(
        columns(&lasting, &["id", "effect", "server", "tool", "origin", "chat", "app", "expiresAt", "paused"]),
        json!([
            [1, "allow", "notes", "write", null, null, null, null, false],
            [2, "deny", "notes", "write", null, null, null, null, false],
            [3, "allow", "notes", "deploy", null, null, null, null, false],
            [4, "deny", "*", "erase_*", null, null, null, null, false],
            [5, "ask", "notes", "careful", null, null, null, null, false],
            [6, "allow", "web", null, "chat", null, null, null, false],
            [8, "allow", "notes", "publish", "person", null, null, null, false],
            [9, "allow", "notes", "for_chat", "chat", 1, null, null, false],
            [10, "allow", "notes", "for_editor", "app", null, "editor", 4_102_444_800_000_i64, false],
        ])
    );
    assert_eq!(
        columns(&home.json("hook list").await, &["server", "tool", "timeout"]),
        json!([["notes", "hooked", 30.0]])
    );
    assert_eq!(
        columns(&json!(App::open(&home.sandbox).await.snapshot().safeguards.unaccepted), &["server", "tool", "isNew"]),
        json!([
            ["boxed", "drifting", false],
            ["boxed", "newcomer", true],
            ["notes", "drifting", false],
            ["notes", "newcomer", true],
        ])
    );

    for (call, code, rule) in [
        ("notes write path=/tmp/wicket-format-1/notes/a.txt", 0, json!(1)),
        ("notes write path=/tmp/wicket-format-1/notes/private/a.txt --yes", 3, json!(2)),
        ("notes write path=/tmp/wicket-format-1/other.txt", 3, json!(null)),
        ("notes deploy stage=test", 0, json!(3)),
        ("notes deploy stage=live", 3, json!(null)),
        ("latest erase_all --yes", 3, json!(4)),
        ("notes careful", 3, json!(5)),
        ("notes publish", 0, json!(8)),
        ("notes for_chat", 3, json!(null)),
        ("notes for_editor", 3, json!(null)),
        ("notes drifting", 3, json!(null)),
        ("notes look", 0, json!(null)),
    ] {
        home.run(&format!("call {call}"), code).await;
        assert_eq!(home.json("activity --limit 1").await[0]["rule"], rule, "{call}");
    }
    assert_holds(&home.run("call notes hooked", 3).await.stderr, "The hook says no");
}

#[tokio::test]
async fn apps_keep_their_servers_their_rules_and_their_token() {
    let home = Released::copy().await;
    let app = App::open(&home.sandbox).await;

    let gateway = json!(app.snapshot().gateway);
    assert_eq!(
        columns(&gateway["apps"], &["name", "accepted", "servers", "search", "hasToken"]),
        json!([["agent", true, null, true, false], ["editor", true, ["notes", "todo"], false, true]])
    );
    assert_eq!((&gateway["confirmCommands"], &gateway["httpPort"]), (&json!(false), &json!(28418)));

    let meta =
        json!({"io.modelcontextprotocol/protocolVersion": MODERN, "io.modelcontextprotocol/clientCapabilities": {}});
    let request = |method: &str, name: &str| json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": {"name": name, "_meta": meta}});
    let mut headless =
        home.wicket(&["gateway", "--headless", "--app", "editor"]).stdin(Stdio::piped()).spawn().unwrap();
    let mut input = headless.stdin.take().unwrap();
    let mut output = BufReader::new(headless.stdout.take().unwrap()).lines();
    for (tool, runs) in [("notes__for_editor", true), ("latest__look", false)] {
        let line = format!("{}\n", request("tools/call", tool));
        input.write_all(line.as_bytes()).await.unwrap();
        let reply = within("a reply", output.next_line()).await.unwrap().unwrap();
        assert_eq!(reply.contains(" ran\""), runs, "{reply}");
    }

    app.gateway.set_http_gateway(Some(0)).await.unwrap();
    let url = app.snapshot().gateway.http_url.unwrap();
    let token = stored_json("keys.json")["editorToken"].take();
    let post = reqwest::Client::builder().no_proxy().build().unwrap().post(url).bearer_auth(token.as_str().unwrap());
    let post = post.header("mcp-protocol-version", MODERN).header("mcp-method", "server/discover");
    assert_eq!(post.json(&request("server/discover", "")).send().await.unwrap().status(), 200);
}

#[tokio::test]
async fn the_chat_reads_as_it_did_and_goes_on_with_its_rules_and_its_providers_key() {
    let home = Released::copy().await;
    let _remote = remote_servers().await;
    let app = App::open(&home.sandbox).await;

    assert_eq!(
        columns(&home.json("provider list").await, &["name", "kind", "key", "models"]),
        json!([
            ["local", "openai-compatible", {"kind": "keychain"}, ["local/small", "local/large"]],
            ["claude", "anthropic", {"kind": "variable", "name": "CLAUDE_KEY"}, []],
        ])
    );
    assert_eq!(app.snapshot().chat.default_model.as_deref(), Some("local/large"));
    let chat = json!(app.chats.list_chats("überblick".into(), 0, 10).await.unwrap()[0].chat);
    assert_eq!((&chat["title"], &chat["usage"]["input"]), (&json!("Überblick"), &json!(240)));
    assert_eq!(
        chat["switches"],
        json!({"serversOff": ["events", "socket"], "toolsOff": [{"server": "notes", "tool": "deploy"}]})
    );
    let messages = json!(app.chats.chat_messages(1, None, 10).await.unwrap());
    let attachment = &messages[0]["blocks"][0]["attachment"];
    assert_eq!((&attachment["server"], &attachment["name"]), (&json!("notes"), &json!("note://plan")));
    assert_holds(attachment["preview"].as_str().unwrap(), "Ship on Friday.");
    assert_eq!(messages[0]["blocks"][1]["text"], "Call notes__for_chat");
    let card = &messages[1]["blocks"][0]["card"];
    assert_eq!((&card["server"], &card["state"]["call"]["verdict"]), (&json!("notes"), &json!("approved")));
    assert_eq!(messages[2]["blocks"][0]["text"], "I have read 4 messages.");

    let turn = home.run("chat --continue Call notes__for_chat", 0).await;
    assert_eq!(turn.stdout.trim(), "I have read 8 messages.");
    assert_eq!(columns(&home.json("activity --limit 1").await, &["rule", "outcome"]), json!([[9, "ok"]]));
    home.run("chat Call web__look", 0).await;
    assert_eq!(columns(&home.json("activity --limit 1").await, &["rule", "outcome"]), json!([[6, "ok"]]));
}

#[tokio::test]
async fn activity_settings_drafts_and_a_views_sites_are_all_there() {
    let home = Released::copy().await;
    let _remote = remote_servers().await;
    let app = App::open(&home.sandbox).await;

    assert_eq!(
        columns(&home.json("activity").await, &["id", "server", "tool", "origin", "verdict", "outcome"]),
        json!([
            [10, "notes", "for_editor", "app", "allowed", "ok"],
            [9, "notes", "for_chat", "chat", "approved", "ok"],
            [8, "web", "show", "person", "allowed", "ok"],
            [7, "notes", "publish", "person", "approved", "ok"],
            [6, "notes", "erase_all", "person", "refused", "not_run"],
            [5, "notes", "deploy", "person", "allowed", "ok"],
            [4, "todo", "set_todo_done", "person", "allowed", "ok"],
            [3, "todo", "add_todo", "person", "allowed", "ok"],
            [2, "todo", "add_todo", "person", "allowed", "ok"],
            [1, "boxed", "private_note", "person", "allowed", "ok"],
        ])
    );
    assert_eq!(columns(&home.json("activity Zürich").await, &["id"]), json!([[2]]));
    assert_eq!(columns(&home.json("activity --server todo").await, &["id"]), json!([[4], [3], [2]]));
    let deploy = app.activity.get_call(5).await.unwrap();
    assert_holds(&deploy.arguments, r#""n":9007199254740993"#);
    assert_eq!(result_text(&deploy), "deploy ran");

    let settings = home.json("setting").await;
    assert_eq!(settings["clientMetadataUrl"], "https://client.example/wicket.json");
    assert_eq!(settings["registryUrl"], "https://registry.example");
    assert_eq!(settings["retentionDays"], 36500);

    for (key, value) in stored_json("drafts.json").as_object().unwrap() {
        assert_eq!(app.window.recall(key.clone()).await.unwrap().as_deref(), value.as_str(), "{key}");
    }

    let view = app.views.open_view(8).await.unwrap();
    assert_eq!((view.sites[0].address.as_str(), view.is_accepted), ("https://tiles.example", true));
}

#[tokio::test]
async fn calls_from_before_sessions_are_sorted_into_them() {
    let home = Released::copy().await;

    let sessions = home.json("session list").await;
    assert_eq!(
        columns(&sessions, &["kind", "name", "calls", "now"]),
        json!([["app", "editor", 1, false], ["chat", "Überblick", 1, false], ["person", null, 8, false]])
    );
    let of_app = home.json(&format!("activity --session {}", sessions[0]["id"])).await;
    assert_eq!(columns(&of_app, &["app"]), json!([["editor"]]));
}
