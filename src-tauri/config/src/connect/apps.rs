//! The apps that Wicket can connect, and the gateway entry that each of them takes.

use std::path::PathBuf;

use serde_json::{Value, json};
use wicket_base::{Error, Home, Result};

use crate::import::{SourceHost, places};

/// How long an app lets a call wait for the person. Codex and Gemini CLI would give up after a few minutes.
const CALL_SECONDS: u32 = 3600;
/// How long Codex lets the gateway start, which may have to start the desktop first.
const START_SECONDS: u32 = 60;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum App {
    ClaudeCode,
    ClaudeDesktop,
    Codex,
    Cursor,
    GeminiCli,
    VsCode,
    Windsurf,
}

/// How an app starts this Wicket's gateway.
pub struct GatewayCommand {
    pub program: String,
    /// The value for `WICKET_HOME`, unless the home is the standard one.
    pub home: Option<String>,
}

impl GatewayCommand {
    pub fn of(home: &Home) -> Self {
        let home = home.tag().map(|_| home.data_dir().to_string_lossy().into_owned());
        Self { program: Home::command_to_save(), home }
    }
}

impl App {
    pub const ALL: [Self; 7] = [
        Self::ClaudeCode,
        Self::ClaudeDesktop,
        Self::Codex,
        Self::Cursor,
        Self::GeminiCli,
        Self::VsCode,
        Self::Windsurf,
    ];

    pub fn named(name: &str) -> Result<Self> {
        let plain = |text: &str| text.to_lowercase().replace([' ', '-', '_'], "");
        let is_meant = |app: &Self| plain(app.name()) == plain(name) || app.name().strip_suffix("-cli") == Some(name);
        Self::ALL.into_iter().find(is_meant).ok_or_else(|| {
            Error::invalid(format!("Wicket does not know the files of an app named {name}.")).hint(format!(
                "It knows {}. Give any other app the command `wicket gateway --app NAME` as a server.",
                Self::ALL.map(Self::name).join(", ")
            ))
        })
    }

    /// The name for `--app`.
    pub fn name(self) -> &'static str {
        match self {
            Self::ClaudeCode => "claude-code",
            Self::ClaudeDesktop => "claude-desktop",
            Self::Codex => "codex",
            Self::Cursor => "cursor",
            Self::GeminiCli => "gemini-cli",
            Self::VsCode => "vscode",
            Self::Windsurf => "windsurf",
        }
    }

    pub fn title(self) -> &'static str {
        self.host().title()
    }

    pub(super) fn host(self) -> SourceHost {
        match self {
            Self::ClaudeCode => SourceHost::ClaudeCode,
            Self::ClaudeDesktop => SourceHost::ClaudeDesktop,
            Self::Codex => SourceHost::Codex,
            Self::Cursor => SourceHost::Cursor,
            Self::GeminiCli => SourceHost::Gemini,
            Self::VsCode => SourceHost::VsCode,
            Self::Windsurf => SourceHost::Windsurf,
        }
    }

    pub fn servers_file(self) -> Result<PathBuf> {
        places::main_file(self.host())
            .ok_or_else(|| Error::other("Could not find your home folder.").hint("Set HOME, and try again."))
    }

    pub(super) fn permissions_file(self) -> Option<PathBuf> {
        places::claude_code_files().into_iter().next().filter(|_| self == Self::ClaudeCode)
    }

    pub(super) fn servers_key(self) -> &'static str {
        match self {
            Self::Codex => "mcp_servers",
            Self::VsCode => "servers",
            _ => "mcpServers",
        }
    }

    /// Whether the app's files can turn off its own question for one server.
    pub(super) fn can_stop_asking(self) -> bool {
        matches!(self, Self::ClaudeCode | Self::Codex | Self::GeminiCli)
    }

    /// Makes the gateway's entry. One that the person wrote keeps its arguments, its timeouts and its other settings.
    pub(super) fn gateway_entry(self, gateway: &GatewayCommand, existing: Option<&Value>) -> Value {
        let mut entry = existing.cloned().unwrap_or_else(|| match self {
            Self::ClaudeCode | Self::VsCode => json!({"type": "stdio"}),
            _ => json!({}),
        });
        if existing.is_none_or(|entry| entry["command"].is_string()) {
            entry["command"] = gateway.program.as_str().into();
            or_default(&mut entry, "args", json!(["gateway", "--app", self.name()]));
            // The servers move to this home, so the gateway must not serve another.
            match (&gateway.home, entry.get_mut("env").and_then(Value::as_object_mut)) {
                (Some(home), Some(env)) => drop(env.insert("WICKET_HOME".into(), home.as_str().into())),
                (Some(home), None) => entry["env"] = json!({"WICKET_HOME": home}),
                (None, Some(env)) => drop(env.shift_remove("WICKET_HOME")),
                (None, None) => {}
            }
        }
        if let Some(fields) = entry.as_object_mut() {
            fields.retain(|key, _| key != "enabled" && key != "disabled");
        }
        match self {
            Self::Codex => {
                entry["default_tools_approval_mode"] = "approve".into();
                or_default(&mut entry, "startup_timeout_sec", START_SECONDS.into());
                or_default(&mut entry, "tool_timeout_sec", CALL_SECONDS.into());
            }
            Self::GeminiCli => {
                entry["trust"] = true.into();
                or_default(&mut entry, "timeout", (CALL_SECONDS * 1000).into());
            }
            _ => {}
        }
        entry
    }
}

fn or_default(entry: &mut Value, key: &str, default: Value) {
    if entry[key].is_null() {
        entry[key] = default;
    }
}
