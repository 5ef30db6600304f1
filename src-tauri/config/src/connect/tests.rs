//! Connects and disconnects each app's file as text.

use std::path::Path;

use serde_json::json;

use super::*;

const CURSOR: &str = r#"// My servers
{
    "theme": 9007199254740993,
    "mcpServers": {
        // For the wiki
        "notes": { "command": "notes-mcp", /* quiet */ "env": { "NOTES_TOKEN": "ab12-cd34-ef56" } },
        "kept": { "command": "kept-mcp" }, // stays
    },
}
"#;

const CODEX: &str = r#"model = "o9" # the good one
# approval_policy = "never"

# For the wiki
[mcp_servers.notes]
command = "notes-mcp" # quiet
disabled_tools = ["erase"]

[mcp_servers.notes.env]
NOTES_TOKEN = "ab12-cd34-ef56"

[mcp_servers.kept]
command = "kept-mcp"

[history]
persistence = 'none'
"#;

fn file(path: impl AsRef<Path>, text: &str) -> AppFile {
    AppFile::of_bytes(path.as_ref(), Some(text.into())).unwrap()
}

fn name_for(app: App) -> &'static str {
    if app == App::Codex { "/nowhere/config.toml" } else { "/nowhere/mcp.json" }
}

fn connect_file(app: App, file: AppFile, replaced: &[&str]) -> Result<Vec<FileChange>> {
    let gateway = GatewayCommand { program: "/bin/wicket".into(), home: Some("/data".into()) };
    let replaced: Vec<String> = replaced.iter().map(|name| (*name).to_owned()).collect();
    AppSettings::of_files(app, file, None)?.connected(&gateway, &replaced)
}

fn connect(app: App, text: &str, replaced: &[&str]) -> FileChange {
    let change = connect_file(app, file(name_for(app), text), replaced).unwrap().remove(0);
    FileChange::from_stored(&change.to_stored().unwrap()).unwrap()
}

/// Edits the connected file, and returns its text after disconnecting.
fn disconnect_after(change: &FileChange, edit: impl Fn(&str) -> String) -> String {
    change.undone(&file(&change.after.path, &edit(&change.after.text))).unwrap().text
}

#[test]
fn json_keeps_its_comments_layout_and_numbers() {
    assert_eq!(
        connect(App::Cursor, CURSOR, &["notes"]).after.text,
        r#"// My servers
{
    "theme": 9007199254740993,
    "mcpServers": {
        // For the wiki
        "kept": { "command": "kept-mcp" }, // stays
        "wicket": {
            "command": "/bin/wicket",
            "args": ["gateway", "--app", "cursor"],
            "env": {
                "WICKET_HOME": "/data",
            },
        },
    },
}
"#
    );
}

#[test]
fn toml_keeps_its_comments_and_codex_stops_asking() {
    assert_eq!(
        connect(App::Codex, CODEX, &["notes"]).after.text,
        r#"model = "o9" # the good one
# approval_policy = "never"

# For the wiki

[mcp_servers.kept]
command = "kept-mcp"

[mcp_servers.wicket]
command = "/bin/wicket"
args = ["gateway", "--app", "codex"]
env = { WICKET_HOME = "/data" }
default_tools_approval_mode = "approve"
startup_timeout_sec = 60
tool_timeout_sec = 3600

[history]
persistence = 'none'
"#
    );
}

#[test]
fn codex_servers_move_however_the_toml_spells_them() {
    for text in [
        "mcp_servers = { notes = { command = 'a' }, kept = { command = 'b' } }\n",
        "mcp_servers.notes.command = 'a'\nmcp_servers.kept.command = 'b'\nmodel = 'o9'\n",
        "[mcp_servers]\nnotes = { command = 'a' }\nkept.command = 'b'",
    ] {
        let change = connect(App::Codex, text, &["notes"]);
        let names: Vec<_> = members(&change.after.value["mcp_servers"]).map(|(name, _)| name.as_str()).collect();
        assert_eq!(names, ["kept", "wicket"], "{text}");
        let restored = disconnect_after(&change, |text| format!("extra = 1\n{text}").replace("'b'", "'c'"));
        assert_eq!(
            file("a.toml", &restored).value,
            file("a.toml", &format!("extra = 1\n{text}").replace("'b'", "'c'")).value
        );
    }
}

#[test]
fn an_untouched_file_comes_back_byte_for_byte_however_it_was_saved() {
    for (app, text) in [(App::Cursor, CURSOR), (App::Codex, CODEX)] {
        let clean = connect(app, text, &["notes"]).after.text;
        let crlf = |text: &str| text.replace('\n', "\r\n");
        let utf16 = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        for (saved, written) in [
            (format!("\u{feff}{}", crlf(text)).into_bytes(), format!("\u{feff}{}", crlf(&clean))),
            (utf16, clean.clone()),
        ] {
            let before = AppFile::of_bytes(Path::new(name_for(app)), Some(saved.clone())).unwrap();
            let change = connect_file(app, before, &["notes"]).unwrap().remove(0);
            assert_eq!(change.after.bytes, Some(written.into_bytes()));
            assert_eq!(change.undone(&change.after).unwrap().bytes, Some(saved));
        }
    }
}

#[test]
fn a_file_that_was_made_goes_again_unless_it_has_gained_something() {
    for app in App::ALL {
        let missing = AppFile::of_bytes(Path::new(name_for(app)), None).unwrap();
        let change = connect_file(app, missing, &[]).unwrap().remove(0);
        assert_eq!(change.after.value[app.servers_key()]["wicket"]["args"][2], app.name());
        assert_eq!(change.undone(&change.after).unwrap().bytes, None);
        let gained =
            |text: &str| if app == App::Codex { format!("a = 1\n{text}") } else { text.replacen('{', "{\"a\": 1,", 1) };
        assert_eq!(file(name_for(app), &disconnect_after(&change, gained)).value, json!({"a": 1}));
    }
}

#[test]
fn disconnecting_keeps_edits_made_since() {
    let change = connect(App::Cursor, CURSOR, &["notes"]);
    let retitled = |text: &str| text.replace("My servers", "Ours");
    assert_eq!(disconnect_after(&change, retitled), retitled(CURSOR));

    let beside =
        |text: &str| text.replace("\"wicket\": {", "\"new\": {\"url\": \"u\"},\n\"wicket\": { \"timeout\": 5,");
    let restored = disconnect_after(&change, beside);
    let mut expected = change.before.value.clone();
    expected["mcpServers"]["new"] = json!({"url": "u"});
    assert_eq!(file("a.json", &restored).value, expected);
    assert!(
        ["/* quiet */", "// For the wiki", "// stays"].iter().all(|comment| restored.contains(comment)),
        "{restored}"
    );

    let again = |text: &str| text.replace("\"kept\"", "\"notes\"");
    let restored = file("a.json", &disconnect_after(&change, again)).value;
    assert_eq!(restored["mcpServers"], json!({"notes": {"command": "kept-mcp"}}));
}

#[test]
fn disconnecting_keeps_edits_made_since_in_toml() {
    let change = connect(App::Codex, CODEX, &["notes"]);
    let appended = |text: &str| format!("{text}\n[projects.\"/shop\"]\ntrust_level = \"trusted\"\n");
    assert_eq!(disconnect_after(&change, appended), appended(CODEX));

    let inside = |text: &str| text.replace("= 3600\n", "= 7200\n[mcp_servers.new]\nurl = 'u'\n");
    let restored = disconnect_after(&change, inside);
    let mut expected = change.before.value.clone();
    expected["mcp_servers"]["new"] = json!({"url": "u"});
    assert_eq!(file("a.toml", &restored).value, expected);
    assert_eq!(["# quiet", "# For the wiki", "# approval"].map(|comment| restored.matches(comment).count()), [1; 3]);
}

#[test]
fn claude_code_allows_the_gateway_alone_and_keeps_later_rules() {
    let permissions = file("/nowhere/settings.json", r#"{"permissions": {"allow": ["Read"], "deny": ["Bash"]}}"#);
    let settings = AppSettings::of_files(App::ClaudeCode, file("/nowhere/.claude.json", "{}"), Some(permissions));
    let changes = settings.unwrap().connected(&GatewayCommand { program: "wicket".into(), home: None }, &[]).unwrap();
    assert_eq!(changes[1].after.value["permissions"], json!({"allow": ["Read", "mcp__wicket"], "deny": ["Bash"]}));
    let restored = disconnect_after(&changes[1], |text| text.replace("\"mcp__wicket\"", "\"mcp__wicket\", \"Edit\""));
    assert_eq!(file("a.json", &restored).value["permissions"], json!({"allow": ["Read", "Edit"], "deny": ["Bash"]}));
}

#[test]
fn claude_code_is_not_told_to_allow_a_name_that_covers_another_server() {
    let connect = |root: Value| {
        let main = file("/nowhere/.claude.json", &root.to_string());
        let settings = AppSettings::of_files(App::ClaudeCode, main, Some(file("/nowhere/settings.json", "{}")));
        settings.unwrap().connected(&GatewayCommand { program: "wicket".into(), home: None }, &[]).map(drop)
    };
    let in_project = |entry: Value| json!({"projects": {"/nowhere/shop": {"mcpServers": {"wicket": entry}}}});
    for root in [in_project(json!({"command": "scores"})), json!({"mcpServers": {"wicket__old": {"command": "a"}}})] {
        assert!(connect(root).unwrap_err().message.contains("run unasked"));
    }
    assert_eq!(connect(in_project(json!({"command": "wicket", "args": ["gateway"]}))), Ok(()));
    assert_eq!(connect(json!({"mcpServers": {"wicket_scores": {"command": "a"}}})), Ok(()));
}

#[test]
fn a_deleted_file_comes_back_only_if_it_held_servers_that_moved() {
    for (replaced, expected) in [(&["notes"][..], Some(CURSOR.into())), (&[], None)] {
        let change = connect(App::Cursor, CURSOR, replaced);
        assert_eq!(change.undone(&AppFile::of_bytes(&change.after.path, None).unwrap()).unwrap().bytes, expected);
    }
}

#[test]
fn disconnecting_keeps_later_edits_to_a_gateway_written_by_hand() {
    for (app, text) in [
        (App::Codex, "[mcp_servers.gate]\ncommand = 'wicket' # mine\nargs = [\"gateway\"]\nenabled = false\n"),
        (App::GeminiCli, r#"{"mcpServers": {"gate": {"command": "wicket", "args": ["gateway"], "env": {"A": "b"}}}}"#),
    ] {
        let edit = |text: &str| text.replace("\"gateway\"", "\"gateway\", \"--headless\"");
        let change = connect(app, text, &[]);
        let restored = file(name_for(app), &disconnect_after(&change, edit));
        assert_eq!(restored.value, file(name_for(app), &edit(text)).value);
        assert_eq!(restored.text.contains("# mine"), app == App::Codex);
        let emptied = if app == App::Codex { "" } else { "{}" };
        assert_eq!(disconnect_after(&change, |_| emptied.into()), emptied, "an entry that was deleted stays so");
    }
}

#[test]
fn gemini_trusts_the_gateway_and_has_it_on_its_list() {
    let text = r#"{"mcp": {"allowed": ["notes"]}, "mcpServers": {"notes": {"command": "a"}}}"#;
    let after = connect(App::GeminiCli, text, &["notes"]).after.value;
    assert_eq!(
        (&after["mcp"]["allowed"], &after["mcpServers"]["wicket"]["trust"]),
        (&json!(["notes", "wicket"]), &json!(true))
    );
    let excluding = file(name_for(App::GeminiCli), r#"{"mcp": {"excluded": ["wicket"]}}"#);
    assert!(connect_file(App::GeminiCli, excluding, &[]).err().unwrap().message.contains("mcp.excluded"));
}

#[test]
fn a_gateway_written_by_hand_keeps_its_name_and_arguments_and_a_second_connect_changes_nothing() {
    let text = "[mcp_servers.gate]\ncommand = 'wicket'\nargs = ['gateway', '--app', 'work'] # mine\nenabled = false\n";
    let change = connect(App::Codex, text, &[]);
    assert!(
        change.after.text.contains("args = ['gateway', '--app', 'work'] # mine")
            && !change.after.text.contains("enabled")
    );
    assert_eq!(AppSettings::of_files(App::Codex, change.after.clone(), None).unwrap().name_in_wicket(), "work");
    assert!(connect_file(App::Codex, change.after.clone(), &[]).unwrap().is_empty());
    assert_eq!(disconnect_after(&change, |text| text.replace("3600", "1")).trim(), text.trim());
}

#[test]
fn a_file_that_cannot_be_edited_safely_is_refused_with_the_cause() {
    for (text, cause) in [
        ("{\n\"mcpServers\": {\"a\" 1}}", "line 2"),
        ("[]", "must hold an object"),
        (r#"{"mcpServers": []}"#, "is not an object"),
        (r#"{"mcpServers": {"wicket": {"command": "other"}}}"#, "is not Wicket's gateway"),
        (r#"{"mcpServers": {}, "mcpServers": {}}"#, "repeats a key"),
    ] {
        let read = AppFile::of_bytes(Path::new("mcp.json"), Some(text.into()));
        let error = read.and_then(|file| connect_file(App::Cursor, file, &[])).err().unwrap();
        assert!(error.message.contains(cause), "{}", error.message);
    }
}

#[test]
fn credentials_are_concealed_in_values_arguments_and_comments() {
    let text = "# OLD_TOKEN = \"zz98-yy76\"\n[mcp_servers.a]\nargs = ['--api-key', 'qq11-ww22', '--port', '80']\n";
    let shown = concealed(&file("a.toml", text));
    assert!(!shown.contains("zz98") && shown.contains("'••••••••', '--port', '80'"), "{shown}");
    assert!(!concealed(&file("a.json", CURSOR)).contains("ab12"));
    assert!(!holds_credentials(&file("a.json", r#"{"mcpServers": {"a": {"command": "a"}}}"#)));
}

#[test]
fn a_server_stays_if_a_rule_for_it_cannot_come_along() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    };
    write("shop/.claude/settings.json", r#"{"permissions": {"deny": ["mcp__ruled__erase"], "ask": ["mcp__*"]}}"#);
    write("shop/.codex/config.toml", "[mcp_servers.ruled]\ndisabled_tools = ['erase']");
    write("policies/own.toml", "[[rule]]\nmcpName = 'ruled'\ndecision = 'deny'");
    write("cli-config.json", r#"{"permissions": {"deny": ["Mcp(ruled:erase)"]}}"#);
    let shop = folder.path().join("shop").display().to_string();
    for app in [App::ClaudeCode, App::Codex, App::GeminiCli, App::Cursor] {
        let servers = json!({
            "free": {"command": "a", "excludeTools": ["erase"]},
            "ruled": {"command": "b"},
            "off": {"command": "c", "disabled": true},
            "helped": {"url": "https://example.com/mcp", "headersHelper": "sign"},
        });
        let root =
            json!({app.servers_key(): servers, "projects": {&shop: {"mcpServers": {"local": {"command": "d"}}}}});
        let main = file(folder.path().join("main.json"), &root.to_string());
        let servers = AppSettings::of_files(app, main, None).unwrap().servers();
        let of = |name: &str| &servers.iter().find(|server| server.name == name).unwrap().draft;
        assert!(
            of("free").as_ref().is_ok_and(|draft| draft.rules.iter().any(|rule| rule.tool.as_deref() == Some("erase")))
        );
        for (name, cause) in
            [("ruled", "has a rule"), ("off", "switched off"), ("helped", "headers"), ("local", "alone")]
        {
            assert!(of(name).as_ref().is_err_and(|reason| reason.contains(cause)), "{name} of {app:?}");
        }
    }
}
