//! Writes the configuration that connects each major app to the gateway.

use serde_json::json;
use wicket_base::Home;
use wicket_config::connect::GatewayCommand;

use super::types::Snippet;

pub(super) fn for_hosts(home: &Home) -> Vec<Snippet> {
    let GatewayCommand { program, home } = GatewayCommand::of(home);
    let file = |key: &str, app: &str| {
        let mut entry = json!({"command": program, "args": ["gateway", "--app", app]});
        if let Some(home) = &home {
            entry["env"] = json!({"WICKET_HOME": home});
        }
        format!("{:#}", json!({key: {"wicket": entry}}))
    };
    let command = |start: &str, app: &str| {
        let variable =
            home.as_ref().map(|home| format!(" --env {}", shell_words::quote(&format!("WICKET_HOME={home}"))));
        format!("{start}{} -- {} gateway --app {app}", variable.unwrap_or_default(), shell_words::quote(&program))
    };
    let hosts = [
        ("Claude Code", "claude-code", None, "claude mcp add wicket --scope user"),
        (
            "Claude Desktop",
            "claude-desktop",
            Some("claude_desktop_config.json (Settings, Developer, Edit Config)"),
            "mcpServers",
        ),
        ("Codex", "codex", None, "codex mcp add wicket"),
        ("Cursor", "cursor", Some("~/.cursor/mcp.json"), "mcpServers"),
        ("Gemini CLI", "gemini-cli", Some("~/.gemini/settings.json"), "mcpServers"),
        ("VS Code", "vscode", Some("the file that “MCP: Open User Configuration” opens"), "servers"),
        ("Windsurf", "windsurf", Some("~/.codeium/windsurf/mcp_config.json"), "mcpServers"),
        ("Other", "my-app", Some("the app’s MCP settings, with a name of your choice after --app"), "mcpServers"),
    ];
    let snippets = hosts.map(|(host, app, place, start)| {
        let (place, text) = match place {
            Some(place) => (format!("Add this to {place}."), file(start, app)),
            None => ("Run this in a terminal.".to_owned(), command(start, app)),
        };
        Snippet { host: host.into(), app: app.into(), place, text }
    });
    snippets.into()
}

pub(super) fn for_http(url: &str, token: &str) -> String {
    let entry = json!({"type": "http", "url": url, "headers": {"Authorization": format!("Bearer {token}")}});
    format!("{:#}", json!({"mcpServers": {"wicket": entry}}))
}
