//! Knows where source hosts keep their files, and what a file's path says about it.

use std::path::{Path, PathBuf};

use indexmap::IndexSet;

use super::Origin;
use super::source_host::SourceHost;

const PROJECT_FILES: [(&str, SourceHost); 10] = [
    (".mcp.json", SourceHost::ClaudeCode),
    (".vscode/mcp.json", SourceHost::VsCode),
    (".vscode/settings.json", SourceHost::VsCode),
    (".cursor/mcp.json", SourceHost::Cursor),
    (".devin/mcp_config.json", SourceHost::Windsurf),
    (".zed/settings.json", SourceHost::Zed),
    (".codex/config.toml", SourceHost::Codex),
    (".gemini/settings.json", SourceHost::Gemini),
    ("opencode.json", SourceHost::OpenCode),
    ("opencode.jsonc", SourceHost::OpenCode),
];

/// The folders that source hosts' paths are relative to.
struct Bases<'a> {
    /// The operating system, as `std::env::consts::OS` names it.
    system: &'a str,
    home: PathBuf,
    variable: &'a dyn Fn(&str) -> Option<PathBuf>,
}

impl Bases<'_> {
    fn or_home(&self, variable: &str, default: &str) -> PathBuf {
        (self.variable)(variable).unwrap_or_else(|| self.home.join(default))
    }

    fn places(&self) -> Vec<(PathBuf, SourceHost)> {
        let home = &self.home;
        let config = self.or_home("XDG_CONFIG_HOME", ".config");
        let apps = match self.system {
            "macos" => home.join("Library/Application Support"),
            "windows" => self.or_home("APPDATA", "AppData/Roaming"),
            _ => config.clone(),
        };
        let (zed, goose) = match self.system {
            "windows" => (apps.join("Zed"), apps.join("Block/goose/config")),
            _ => (config.join("zed"), config.join("goose")),
        };
        let mut places = Vec::new();
        // An install from the Microsoft Store has a folder of its own.
        let packaged = inside(&self.or_home("LOCALAPPDATA", "AppData/Local").join("Packages"), "Claude_");
        for claude in
            packaged.iter().map(|package| package.join("LocalCache/Roaming/Claude")).chain([apps.join("Claude")])
        {
            places.push((claude.join("claude_desktop_config.json"), SourceHost::ClaudeDesktop));
            let extensions = inside(&claude.join("Claude Extensions"), "");
            places.extend(extensions.iter().map(|folder| (folder.join("manifest.json"), SourceHost::ClaudeDesktop)));
        }
        places.push((self.or_home("CLAUDE_CONFIG_DIR", "").join(".claude.json"), SourceHost::ClaudeCode));
        for editor in ["Code", "Code - Insiders", "VSCodium"] {
            let user = apps.join(editor).join("User");
            for profile in [vec![user.clone()], inside(&user.join("profiles"), "")].concat() {
                places.extend(["mcp.json", "settings.json"].map(|file| (profile.join(file), SourceHost::VsCode)));
            }
        }
        let cline = "settings/cline_mcp_settings.json";
        places.extend([
            (self.or_home("COPILOT_HOME", ".copilot").join("mcp-config.json"), SourceHost::VsCode),
            (home.join(".cursor/mcp.json"), SourceHost::Cursor),
            (home.join(".codeium/windsurf/mcp_config.json"), SourceHost::Windsurf),
            (home.join(".codeium/mcp_config.json"), SourceHost::Windsurf),
            (config.join("devin/mcp_config.json"), SourceHost::Windsurf),
            (zed.join("settings.json"), SourceHost::Zed),
            (self.or_home("CODEX_HOME", ".codex").join("config.toml"), SourceHost::Codex),
            (self.or_home("GEMINI_CLI_HOME", "").join(".gemini/settings.json"), SourceHost::Gemini),
            (goose.join("config.yaml"), SourceHost::Goose),
            (self.or_home("CLINE_DATA_DIR", ".cline/data").join(cline), SourceHost::Cline),
        ]);
        places.extend((self.variable)("CLINE_MCP_SETTINGS_PATH").map(|path| (path, SourceHost::Cline)));
        places.extend(["Code", "Code - Insiders", "VSCodium", "Cursor", "Windsurf"].map(|editor| {
            (apps.join(editor).join("User/globalStorage/saoudrizwan.claude-dev").join(cline), SourceHost::Cline)
        }));
        places.extend(
            ["opencode.json", "opencode.jsonc"].map(|file| (config.join("opencode").join(file), SourceHost::OpenCode)),
        );
        places
    }
}

pub(super) fn inside(folder: &Path, prefix: &str) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    let mut found: Vec<PathBuf> = entries
        .filter(|entry| entry.file_name().to_string_lossy().starts_with(prefix))
        .map(|entry| entry.path())
        .collect();
    found.sort();
    found
}

fn variable(name: &str) -> Option<PathBuf> {
    std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

fn own_places() -> Vec<(PathBuf, SourceHost)> {
    let bases = std::env::home_dir().map(|home| Bases { system: std::env::consts::OS, home, variable: &variable });
    bases.map(|bases| bases.places()).unwrap_or_default()
}

pub(super) fn of_host(host: SourceHost) -> Vec<PathBuf> {
    own_places().into_iter().filter(|(_, owner)| *owner == host).map(|(path, _)| path).collect()
}

/// Returns the file that holds a host's servers for every project. It need not exist yet.
pub(crate) fn main_file(host: SourceHost) -> Option<PathBuf> {
    let mut files = of_host(host);
    // A host's first place is its usual one, and the others of that name are those of its other editions.
    let name = files.first()?.file_name()?.to_owned();
    files.retain(|file| file.ends_with(&name) && !file.iter().any(|folder| folder == "profiles"));
    let is_used = |file: &&PathBuf| host != SourceHost::Windsurf && file.with_file_name("").is_dir();
    files.iter().find(is_used).or(files.first()).cloned()
}

/// Returns the file in which an administrator sets Claude Code's rules.
pub(super) fn claude_code_managed_file() -> PathBuf {
    let folder = match std::env::consts::OS {
        "macos" => "/Library/Application Support/ClaudeCode",
        "windows" => r"C:\Program Files\ClaudeCode",
        _ => "/etc/claude-code",
    };
    Path::new(folder).join("managed-settings.json")
}

/// Lists the files in which Claude Code keeps the settings for every project.
pub(crate) fn claude_code_files() -> Vec<PathBuf> {
    match (variable("CLAUDE_CONFIG_DIR"), std::env::home_dir()) {
        (Some(folder), _) => vec![folder.join("settings.json"), folder.join(".claude.json")],
        (_, Some(home)) => vec![home.join(".claude/settings.json"), home.join(".claude.json")],
        _ => Vec::new(),
    }
}

/// Lists the person's own files, then those of the projects that Claude Code has been used in.
pub(super) fn on_this_computer() -> Vec<PathBuf> {
    let places = own_places();
    let claude_code = places.iter().find(|(_, host)| *host == SourceHost::ClaudeCode);
    let state = claude_code.and_then(|(path, _)| super::syntax::parse(&super::text_of(path).ok()?, 0)?.ok());
    let state = state.unwrap_or_default();
    let projects = super::members(&state["projects"]).map(|(folder, _)| Path::new(folder).join(".mcp.json"));
    let all: IndexSet<PathBuf> = places.into_iter().map(|(path, _)| path).chain(projects).collect();
    all.into_iter().filter(|path| path.is_absolute() && path.is_file()).collect()
}

pub(super) fn in_project(folder: &Path) -> Vec<PathBuf> {
    PROJECT_FILES.iter().map(|(file, _)| folder.join(file)).filter(|path| path.is_file()).collect()
}

pub(super) fn origin_of(path: &Path) -> Origin {
    let origin = |host, project| Origin { path: Some(path.into()), host, project, is_pasted: false };
    if let Some((_, host)) = own_places().into_iter().find(|(place, _)| place == path) {
        return origin(Some(host), None);
    }
    let policies =
        [(".claude/settings.json", SourceHost::ClaudeCode), (".claude/settings.local.json", SourceHost::ClaudeCode)];
    // OpenCode's own file has the same name as a project's, and may have been copied anywhere.
    if path.file_stem().is_some_and(|stem| stem == "opencode") && !path.with_file_name(".git").exists() {
        return origin(None, None);
    }
    if let Some((file, host)) = PROJECT_FILES.iter().chain(&policies).find(|(file, _)| path.ends_with(file)) {
        return origin(Some(*host), path.ancestors().nth(file.split('/').count()).map(Path::to_path_buf));
    }
    match path.file_name().and_then(|name| name.to_str()).unwrap_or_default() {
        "claude_desktop_config.json" => origin(Some(SourceHost::ClaudeDesktop), None),
        ".claude.json" => origin(Some(SourceHost::ClaudeCode), None),
        "gemini-extension.json" => origin(Some(SourceHost::Gemini), None),
        "cline_mcp_settings.json" => origin(Some(SourceHost::Cline), None),
        _ => origin(None, None),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_system_has_its_own_places() {
        let home = tempfile::tempdir().unwrap();
        let store = "AppData/Local/Packages/Claude_abc/LocalCache/Roaming/Claude";
        std::fs::create_dir_all(home.path().join(store)).unwrap();
        for (system, place) in [
            ("linux", ".config/Claude/claude_desktop_config.json"),
            ("macos", "Library/Application Support/Claude/claude_desktop_config.json"),
            ("macos", "Library/Application Support/Code/User/mcp.json"),
            ("macos", ".config/zed/settings.json"),
            ("macos", ".config/goose/config.yaml"),
            ("windows", "AppData/Roaming/Claude/claude_desktop_config.json"),
            ("windows", &format!("{store}/claude_desktop_config.json")),
            ("windows", "AppData/Roaming/Zed/settings.json"),
            ("windows", "AppData/Roaming/Block/goose/config/config.yaml"),
            ("windows", ".config/opencode/opencode.json"),
        ] {
            let places = Bases { system, home: home.path().into(), variable: &|_| None }.places();
            assert!(places.iter().any(|(path, _)| *path == home.path().join(place)), "{system}: {place}");
        }
    }
}
