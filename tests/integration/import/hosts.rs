//! Each host's file: what it gives, however it was saved, and where it is found.
#![cfg(unix)]

use super::*;

async fn dry_run(sandbox: &Sandbox, path: &Path) -> Ran {
    sandbox.run(&["import", path.to_str().unwrap(), "--dry-run", "--json"]).await
}

fn utf16(text: &str, unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(unit).collect()
}

fn resavings(name: &str, text: &str) -> Vec<(&'static str, Vec<u8>)> {
    let crlf = text.replace('\n', "\r\n");
    let mut all = vec![
        ("as it is", text.into()),
        ("with a byte-order mark and CRLF", format!("\u{feff}{crlf}").into()),
        ("by PowerShell", utf16(&crlf, u16::to_le_bytes)),
        ("as big-endian UTF-16", utf16(text, u16::to_be_bytes)),
    ];
    if name.contains(".json") {
        let loose = format!("/* mine */\n{},\n}} // the end", text.trim_end().trim_end_matches('}').trim_end());
        all.push(("with comments and a trailing comma", loose.into()));
    } else {
        all.push(("with comments", format!("# mine\n\n{}", text.replace("\n\n", "\n  # more\n")).into()));
    }
    if let Ok(mut value) = serde_json::from_str::<Value>(text) {
        value.sort_all_objects();
        let text = value.to_string().replace("8123", "8123.0").replace("8080", "8080.0");
        all.push(("sorted, on one line, with points in its numbers", text.into()));
    }
    all
}

/// Under a name that says nothing of the host.
async fn check(name: &str) {
    let sandbox = Sandbox::new();
    let expected = sample(&format!("../expected/{}.txt", name.split('.').next().unwrap()));
    for (how, bytes) in resavings(name, &sample(name)) {
        let path = sandbox.write("servers", &bytes);

        let ran = dry_run(&sandbox, &path).await.expect_code(0);

        assert_eq!(outline(&ran.json()), expected, "saved {how}");
        assert!(!ran.stdout.contains("planted"), "{}", ran.stdout);
        assert_eq!(std::fs::read(path).unwrap(), bytes);
    }
    assert!(!sandbox.home().config_file().exists());
}

macro_rules! samples {
    ($($test:ident $name:literal),*) => {
        mod gives_its_servers_however_it_was_saved {
            $(#[tokio::test]
            async fn $test() {
                super::check($name).await
            })*
        }
    };
}

samples!(
    claude_desktop "claude-desktop.json", claude_code "claude-code.json", vs_code "vs-code.jsonc", cursor "cursor.json",
    windsurf "windsurf.json", zed "zed.jsonc", codex "codex.toml", gemini "gemini.json", goose "goose.yaml",
    cline "cline.json", opencode "opencode.jsonc"
);

#[cfg(target_os = "linux")]
#[tokio::test]
async fn every_host_is_found_in_its_place_and_a_broken_file_costs_no_other() {
    let sandbox = Sandbox::new();
    let places = [
        ("Claude Desktop", "claude-desktop.json", ".config/Claude/claude_desktop_config.json"),
        ("Claude Code", "claude-code.json", ".claude.json"),
        ("VS Code", "vs-code.jsonc", ".config/Code/User/profiles/1a/mcp.json"),
        ("Cursor", "cursor.json", ".cursor/mcp.json"),
        ("Windsurf", "windsurf.json", ".codeium/windsurf/mcp_config.json"),
        ("Zed", "zed.jsonc", ".config/zed/settings.json"),
        ("Codex", "codex.toml", ".codex/config.toml"),
        ("Gemini CLI", "gemini.json", ".gemini/settings.json"),
        ("Goose", "goose.yaml", ".config/goose/config.yaml"),
        ("Cline", "cline.json", ".cline/data/settings/cline_mcp_settings.json"),
        ("OpenCode", "opencode.jsonc", ".config/opencode/opencode.jsonc"),
    ];
    for (_, name, place) in places {
        sandbox.write(&format!("user/{place}"), sample(name));
    }
    sandbox.write("user/.config/Code/User/mcp.json", "{\n\"servers\": {\n");
    sandbox.write("user/.config/Code/User/settings.json", r#"{"a.formatter": {"command": "format"}}"#);

    let review = sandbox.run(&["import", "--dry-run", "--json"]).await.expect_code(0).json();

    let mut apps: Vec<&Value> = review["servers"].as_array().unwrap().iter().map(|one| &one["from"]["app"]).collect();
    apps.dedup();
    assert_eq!(apps, places.map(|(app, ..)| app));
    let files: Vec<&Value> = review["skipped"].as_array().unwrap().iter().filter(|one| one["name"].is_null()).collect();
    assert_eq!(files.len(), 1, "{files:?}");
    assert_holds(files[0]["reason"].as_str().unwrap(), "line 2");
    assert!(!outline(&review).contains("format"));
}

#[tokio::test]
async fn broken_syntax_names_its_line_and_does_not_quote_it() {
    let sandbox = Sandbox::new();
    for text in [
        &b"{\"mcpServers\": {\n\"a\": {\"command\": \"a\",\n\"env\": {\"KEY\" \"planted\"}}}}"[..],
        b"[mcp_servers.a]\ncommand = \"a\"\nenv = { KEY = \"planted }\n",
        b"extensions:\n  a:\n    cmd: KEY: planted\n",
        b"{\n\"mcpServers\":\n{\"caf\xe9\": {}}}",
    ] {
        let ran = dry_run(&sandbox, &sandbox.write("servers", text)).await.expect_code(2);

        assert_holds(&ran.stderr.to_lowercase(), "line 3");
        assert!(!ran.stderr.contains("planted"), "{ran:?}");
    }
}

#[tokio::test]
async fn a_project_gives_its_folder_its_env_file_and_its_permissions() {
    let sandbox = Sandbox::new();
    let entry = json!({"command": "node", "args": ["${workspaceFolder}/a.js"], "cwd": "tools", "envFile": ".env", "env": {"B": "own"}});
    sandbox.write("shop/.vscode/mcp.json", json!({"servers": {"a": entry}}).to_string());
    sandbox.write(
        "shop/.env",
        "# mine\r\nexport A=two words # why\r\nB=file\r\nC='pa$s ${X}'\r\nDB_PASSWORD=\"planted\"\r\n",
    );
    sandbox.write("shop/.mcp.json", r#"{"mcpServers": {"my db": {"command": "./db"}}}"#);
    sandbox.write("shop/.claude/settings.local.json", r#"{"permissions": {"deny": ["mcp__my_db__drop"]}}"#);
    sandbox.write("user/.claude/settings.json", r#"{"permissions": {"ask": ["mcp__*"]}}"#);

    let review = dry_run(&sandbox, &sandbox.path("shop")).await.expect_code(0).json();

    let expected = "\
my db: ./db
  cwd SHOP
  deny drop
  ask *
a: node SHOP/a.js
  cwd SHOP/tools
  env A=two words
  env B=own
  env C=pa$s $${X}
  env DB_PASSWORD=${secret:a.DB_PASSWORD}
";
    assert_eq!(outline(&review).replace(sandbox.path("shop").to_str().unwrap(), "SHOP"), expected);
}

#[tokio::test]
async fn the_files_beside_goose_and_gemini_have_their_say() {
    let sandbox = Sandbox::new();
    let goose = sandbox.write("goose/config.yaml", "extensions:\n  a: {type: stdio, cmd: run}\n");
    sandbox.write("goose/permission.yaml", "user:\n  always_allow: [a__read]\n  never_allow: [a__wipe, b__x]\n");
    let gemini = sandbox.write("user/.gemini/settings.json", r#"{"mcpServers": {"A": {"command": "run"}}}"#);
    sandbox.write("user/.gemini/mcp-server-enablement.json", r#"{"a": {"enabled": false}}"#);

    assert_eq!(outline(&dry_run(&sandbox, &goose).await.json()), "a: run\n  deny wipe\n  offers allow read\n");
    assert_eq!(outline(&dry_run(&sandbox, &gemini).await.json()), "A: run\n  disabled true\n");
}

#[tokio::test]
async fn a_file_that_an_entry_names_is_read_for_a_file_and_never_for_pasted_text() {
    let app = App::open(&Sandbox::new()).await;
    let key = app.sandbox.write("key", "planted\n");
    let text = json!({"a": {"url": "https://a.example", "headers": {"X-Who": format!("${{file:{}}}", key.display())}}});

    let from_file = app.imports.read_import(file(&app.sandbox.write("servers", text.to_string()))).await.unwrap();
    let from_paste = pasted(&app, text).await;

    assert_eq!(outline(&json!(from_file)), "a: https://a.example\n  headers X-Who=${secret:a.key}\n");
    assert_holds(&from_file.servers[0].notes[0], key.to_str().unwrap());
    assert!(from_paste.servers[0].fields[0].unanswered);
}

#[tokio::test]
async fn a_missing_runtime_is_named_with_where_to_get_it() {
    let sandbox = Sandbox::new();
    let entry = |command| json!({"command": command, "env": {"PATH": sandbox.folder("empty")}});
    let path = sandbox.write(
        "servers",
        json!({"a": entry("npx"), "b": entry("uvx"), "c": entry("docker"), "d": entry("/bin/sh")}).to_string(),
    );

    let review = dry_run(&sandbox, &path).await.expect_code(0).json();

    for (index, runtime) in ["nodejs.org", "astral.sh/uv", "Docker"].into_iter().enumerate() {
        assert_holds(review["servers"][index]["missing"]["hint"].as_str().unwrap(), runtime);
    }
    assert_eq!(review["servers"][0]["missing"]["message"], "The program npx was not found.");
    assert_eq!(review["servers"][3]["missing"], Value::Null);
}
