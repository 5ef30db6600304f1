//! Works out which source host wrote a file, and where in it the servers are.

use std::path::PathBuf;

use serde_json::Value;
use wicket_base::{Error, Result};

use super::translate::URL_KEYS;
use super::{Origin, first, items, members, names, not_a_server};

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum SourceHost {
    ClaudeDesktop,
    ClaudeCode,
    VsCode,
    Cursor,
    Windsurf,
    Zed,
    Codex,
    Gemini,
    Goose,
    Cline,
    OpenCode,
}

impl SourceHost {
    pub fn title(self) -> &'static str {
        match self {
            Self::ClaudeDesktop => "Claude Desktop",
            Self::ClaudeCode => "Claude Code",
            Self::VsCode => "VS Code",
            Self::Cursor => "Cursor",
            Self::Windsurf => "Windsurf",
            Self::Zed => "Zed",
            Self::Codex => "Codex",
            Self::Gemini => "Gemini CLI",
            Self::Goose => "Goose",
            Self::Cline => "Cline",
            Self::OpenCode => "OpenCode",
        }
    }
}

type Entries<'a> = Vec<(String, &'a Value)>;

/// Keys that can only mean servers, so that whatever is under them is one or is an error.
const SERVER_MAPS: [(&str, Option<SourceHost>); 10] = [
    ("/mcpServers", None),
    ("/amp.mcpServers", None),
    ("/powers/mcpServers", None),
    ("/servers", Some(SourceHost::VsCode)),
    ("/mcp/servers", Some(SourceHost::VsCode)),
    ("/mcp.servers", Some(SourceHost::VsCode)),
    ("/settings/mcp/servers", Some(SourceHost::VsCode)),
    ("/customizations/vscode/mcp/servers", Some(SourceHost::VsCode)),
    ("/context_servers", Some(SourceHost::Zed)),
    ("/mcp_servers", Some(SourceHost::Codex)),
];

/// Lists the groups of servers in a file, each with its origin.
pub(super) fn sections<'a>(root: &'a Value, origin: &Origin) -> Result<Vec<(Origin, Entries<'a>)>> {
    let section = |host: Option<SourceHost>, entries: Entries<'a>| {
        let host = host.or(origin.host).or_else(|| by_keys(root, &entries));
        (Origin { host, ..origin.clone() }, entries)
    };
    let mut sections = Vec::new();
    // In Claude Code's own file, each project has servers of its own.
    for (folder, project) in members(&root["projects"]).filter(|(_, project)| project["mcpServers"].is_object()) {
        let (origin, entries) = section(Some(SourceHost::ClaudeCode), entries(&project["mcpServers"]));
        sections.extend(
            (!entries.is_empty()).then(|| (Origin { project: Some(PathBuf::from(folder)), ..origin }, entries)),
        );
    }
    let project_sections = std::mem::take(&mut sections);
    for (pointer, host) in SERVER_MAPS {
        match root.pointer(pointer) {
            None | Some(Value::Null) => {}
            Some(map) if is_entry(map) => sections.push(section(host, vec![(names::suggest(map), map)])),
            Some(map @ (Value::Object(_) | Value::Array(_))) => sections.push(section(host, entries(map))),
            Some(Value::String(file)) if file.ends_with(".json") => {
                return Err(
                    Error::invalid(format!("The servers are in another file, {file}.")).hint("Import that file.")
                );
            }
            Some(_) => {
                return Err(Error::invalid(format!("\"{}\" is not an object.", &pointer[1..]))
                    .hint("It should map each server's name to its settings."));
            }
        }
    }
    if members(&root["extensions"]).any(|(_, entry)| is_entry(entry) || entry["type"].is_string()) {
        sections.push(section(Some(SourceHost::Goose), entries(&root["extensions"])));
    }
    if !is_entry(&root["mcp"]) && holds_entries(&root["mcp"]) && root["mcp"]["servers"].is_null() {
        sections.push(section(Some(SourceHost::OpenCode), entries(&root["mcp"])));
    }
    sections.extend(project_sections);
    // A host's own settings have other commands and URLs in them, such as a terminal's or a model's.
    let may_be_bare = sections.is_empty() && !is_general_settings(root, origin) && !not_a_server::is_call(root);
    // With no key to say that these are servers, each must look like one.
    let is_server = |value: &Value| is_entry(value) && !not_a_server::is_tool_data(value);
    let holds_servers = |map: &Value| members(map).map(|(_, entry)| entry).chain(items(map)).any(is_server);
    if may_be_bare && is_server(root) {
        sections.push(section(None, vec![(names::suggest(root), root)]));
    } else if may_be_bare && holds_servers(root) {
        let mut entries = entries(root);
        entries.retain(|(name, entry)| entry.is_object() && name != "inputs");
        sections.push(section(None, entries));
    } else if may_be_bare {
        let nested = members(root).map(|(_, inner)| inner).chain(members(root).map(|(_, inner)| &inner["mcpServers"]));
        sections.extend(nested.filter(|map| holds_servers(map)).take(1).map(|map| section(None, entries(map))));
    }
    Ok(sections)
}

fn is_general_settings(root: &Value, origin: &Origin) -> bool {
    let is_named_so = origin
        .path
        .as_ref()
        .and_then(|path| path.file_stem())
        .is_some_and(|stem| ["settings", "config", "opencode", ".claude"].iter().any(|general| stem == *general));
    (origin.host.is_some() && is_named_so) || super::permissions::is_policy(root)
}

pub(super) fn is_entry(value: &Value) -> bool {
    let command = first(value, &["command", "cmd"]);
    command.is_string()
        || command.is_array()
        || command["path"].is_string()
        || first(value, &URL_KEYS).is_string()
        || first(&value["transport"], &["command", "url"]).is_string()
}

pub(super) fn holds_entries(map: &Value) -> bool {
    members(map).map(|(_, entry)| entry).chain(items(map)).any(is_entry)
}

/// Lists the entries of a map by name, or of a list whose entries name themselves.
fn entries(map: &Value) -> Entries<'_> {
    let is_remark = |name: &str, entry: &Value| !entry.is_object() && name.starts_with(['_', '$', '/', '#']);
    let named = members(map).filter(|(name, entry)| !is_remark(name, entry)).map(|(name, entry)| (name.clone(), entry));
    let mut entries: Entries = named.chain(items(map).map(|entry| (names::suggest(entry), entry))).collect();
    // The order of a file's keys then has no say in which of two entries is the duplicate.
    entries.sort_by_cached_key(|(name, _)| name.to_lowercase());
    entries
}

/// Tells the source host by its keys. Several hosts say `mcpServers`, but each has keys that the others lack.
fn by_keys(root: &Value, entries: &Entries) -> Option<SourceHost> {
    let on_top = |keys: &[&str]| !first(root, keys).is_null();
    let in_entry = |keys: &[&str]| entries.iter().any(|(_, entry)| !first(entry, keys).is_null());
    let of_type = |kinds: &[&str]| entries.iter().any(|(_, entry)| kinds.iter().any(|kind| entry["type"] == *kind));
    let signs = [
        (SourceHost::ClaudeCode, on_top(&["projects", "numStartups", "permissions"]) || in_entry(&["headersHelper"])),
        (SourceHost::Gemini, on_top(&["selectedAuthType", "contextFileName", "general", "ui"])),
        (
            SourceHost::Gemini,
            root["security"]["auth"].is_object() || !first(&root["mcp"], &["allowed", "excluded"]).is_null(),
        ),
        (SourceHost::Gemini, in_entry(&["httpUrl", "trust", "includeTools", "excludeTools"])),
        (SourceHost::Gemini, root["settings"][0]["envVar"].is_string()),
        (SourceHost::Windsurf, in_entry(&["serverUrl"])),
        (SourceHost::Goose, in_entry(&["cmd", "envs", "env_keys"])),
        (SourceHost::Cline, in_entry(&["autoApprove", "transportType"]) || of_type(&["streamableHttp"])),
        (
            SourceHost::OpenCode,
            in_entry(&["environment"]) || entries.iter().any(|(_, entry)| entry["command"].is_array()),
        ),
        (SourceHost::ClaudeDesktop, on_top(&["globalShortcut", "preferences"])),
    ];
    signs.into_iter().find_map(|(host, holds)| holds.then_some(host))
}
