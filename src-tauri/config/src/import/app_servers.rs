//! Reads the servers of an app that is being connected, and finds those that would lose something by moving to Wicket.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use wicket_policy::rules::{RuleDraft, RuleEffect};

use super::permissions::{Policy, plain_name};
use super::source_host::{SourceHost, is_entry};
use super::{Draft, Origin, Reading, items, members, own_gateway, places, syntax, text_of, texts, translate};

/// One of an app's servers.
pub struct AppServer {
    /// The server's name in the app.
    pub name: String,
    /// The server as Wicket would save it, or the sentences that say why it stays in the app.
    pub draft: Result<Draft, String>,
}

/// Lists the `entries` of the app's main file, which is `root` at `path`, and then the servers that it keeps elsewhere.
pub(crate) fn read(host: SourceHost, path: &Path, root: &Value, entries: &Value) -> Vec<AppServer> {
    let origin = Origin { path: Some(path.into()), host: Some(host), ..Origin::default() };
    let policy = Policy::around(root, &origin);
    let unread = unread_settings(host, path, root);
    let draft = |name: &str, entry: &Value| {
        let mut draft = translate::draft(name, entry, root, &origin).map_err(|error| error.message)?;
        policy.apply(name, &mut draft);
        draft.check().map_err(|error| error.message)?;
        if draft.entry["disabled"] == true {
            return Err("It is switched off.".to_owned());
        } else if let Some(loss) = draft.losses.first() {
            return Err(loss.clone());
        }
        match unread.iter().find(|settings| settings.restricts(host, name, &draft)) {
            Some(Unread { path, value: Some(_) }) => {
                Err(format!("{} has a rule or a setting for it that Wicket cannot take over.", path.display()))
            }
            Some(Unread { path, .. }) => Err(format!("{} does not parse, and may have rules for it.", path.display())),
            None => Ok(Draft { from: origin.provenance(), ..draft }),
        }
    };
    let own = members(entries).filter(|(_, entry)| entry.is_object() && !own_gateway::is_ours(entry));
    let own = own.map(|(name, entry)| AppServer { name: name.clone(), draft: draft(name, entry) });
    own.chain(elsewhere(host, path, root)).collect()
}

/// Lists the servers of single projects, of profiles and of extensions.
fn elsewhere(host: SourceHost, path: &Path, root: &Value) -> Vec<AppServer> {
    let mut found = Vec::new();
    let mut files: Vec<PathBuf> = places::of_host(host).into_iter().filter(|other| other != path).collect();
    for (folder, project) in members(&root["projects"]) {
        let local =
            members(&project["mcpServers"]).filter(|(_, entry)| is_entry(entry) && !own_gateway::is_ours(entry));
        let reason = format!("It is set up for {folder} alone, and Wicket would offer it in every project.");
        found.extend(local.map(|(name, _)| AppServer { name: name.clone(), draft: Err(reason.clone()) }));
        files.extend(
            places::in_project(Path::new(folder))
                .into_iter()
                .filter(|file| file != path && places::origin_of(file).host == Some(host)),
        );
    }
    for draft in Reading::of_all(files.into_iter().filter(|file| file.is_file()).collect()).drafts {
        let reason = format!("It is set up in {}, which Wicket does not change.", draft.from.path.unwrap_or_default());
        found.push(AppServer { name: draft.name, draft: Err(reason) });
    }
    found
}

/// Returns the file whose rule makes the app ask about the gateway's tools, whatever the gateway's entry says.
pub(crate) fn still_asks(host: SourceHost, path: &Path, root: &Value, gateway: &str) -> Option<PathBuf> {
    let asks = |settings: &Unread| {
        let value = settings.value.as_ref().unwrap_or(&Value::Null);
        let is_asking =
            |rule: &Value| rule["decision"] == "ask_user" && (rule["mcpName"] == "*" || rule["mcpName"] == gateway);
        items(&value["rule"]).any(is_asking)
            || probe(value, gateway).rules.iter().any(|rule| rule.effect == RuleEffect::Ask)
    };
    let own = places::claude_code_files().into_iter().take(1).filter(|_| host == SourceHost::ClaudeCode);
    own.filter_map(Unread::of_file).chain(unread_settings(host, path, root)).find(asks).map(|settings| settings.path)
}

/// Lists the tools that Gemini CLI denies by their bare name, on whichever server has one, each with the rule's file.
pub(crate) fn denied_by_bare_name(host: SourceHost, path: &Path, root: &Value) -> Vec<(String, PathBuf)> {
    let denied = |Unread { path, value }: Unread| {
        let value = value.unwrap_or_default();
        let rules = items(&value["rule"]).filter(|rule| rule["decision"] == "deny" && rule["mcpName"].is_null());
        let lists = rules.map(|rule| &rule["toolName"]).chain([&value["tools"]["exclude"], &value["excludeTools"]]);
        lists.flat_map(texts).map(|tool| (tool, path.clone())).collect::<Vec<_>>()
    };
    if host == SourceHost::Gemini {
        unread_settings(host, path, root).into_iter().flat_map(denied).collect()
    } else {
        Vec::new()
    }
}

/// The start of the names that Claude Code gives a server's tools.
pub(crate) fn claude_code_prefix(server: &str) -> String {
    format!("mcp__{}", plain_name(server))
}

/// Settings that the app obeys and that an import does not read, such as a project's or an administrator's.
struct Unread {
    path: PathBuf,
    /// The value is absent if the file does not parse.
    value: Option<Value>,
}

fn unread_settings(host: SourceHost, path: &Path, root: &Value) -> Vec<Unread> {
    let beside = |name: &str| path.with_file_name(name);
    let part = |value: Value| Unread { path: path.into(), value: Some(value) };
    let in_projects = |list: &Value, names: &[&str]| -> Vec<PathBuf> {
        let folders = members(&list["projects"]).map(|(folder, _)| Path::new(folder));
        folders.flat_map(|folder| names.iter().map(|name| folder.join(name))).collect()
    };
    let (files, parts) = match host {
        SourceHost::ClaudeCode => {
            let mut files = in_projects(root, &[".claude/settings.json", ".claude/settings.local.json"]);
            files.push(places::claude_code_managed_file());
            let switches = members(&root["projects"]).map(|(_, project)| &project["disabledMcpServers"]);
            (files, switches.map(|names| part(json!({"disabledMcpServers": names}))).collect())
        }
        SourceHost::Codex => {
            let mut files = in_projects(root, &[".codex/config.toml", ".codex/hooks.json"]);
            files.push(beside("hooks.json"));
            (files, vec![part(json!({"hooks": root["hooks"]}))])
        }
        SourceHost::Gemini => {
            let list = Unread::of_file(beside("projects.json")).and_then(|list| list.value).unwrap_or_default();
            let mut files = in_projects(&list, &[".gemini/settings.json"]);
            let folders = in_projects(&list, &[".gemini/policies"]).into_iter().chain([beside("policies")]);
            let policies = folders.flat_map(|folder| places::inside(&folder, ""));
            files.extend(policies.filter(|file| file.extension().is_some_and(|extension| extension == "toml")));
            let own = json!({"tools": root["tools"], "excludeTools": root["excludeTools"], "hooks": root["hooks"]});
            (files, vec![part(own)])
        }
        SourceHost::Cursor => (vec![beside("cli-config.json")], Vec::new()),
        _ => (Vec::new(), Vec::new()),
    };
    files.into_iter().filter(|file| file != path).filter_map(Unread::of_file).chain(parts).collect()
}

/// Returns an empty draft with the rules, hooks and off switch that these settings give a server.
fn probe(settings: &Value, name: &str) -> Draft {
    let mut draft = Draft::new(name, json!({}));
    Policy::of(settings.clone(), None).apply(name, &mut draft);
    draft
}

impl Unread {
    fn of_file(path: PathBuf) -> Option<Self> {
        let is_toml = path.extension().is_some_and(|extension| extension == "toml");
        let parse = |text: String| match is_toml {
            true => toml::from_str(&text).ok(),
            false => syntax::parse(&text, 0).map_or(text.trim().is_empty().then_some(Value::Null), Result::ok),
        };
        path.is_file().then(|| Self { value: text_of(&path).ok().and_then(parse), path })
    }

    /// Whether the settings hold a server back in a way that its draft does not, and that would end with its name.
    fn restricts(&self, host: SourceHost, name: &str, draft: &Draft) -> bool {
        let Some(settings) = &self.value else { return true };
        let own = probe(settings, name);
        // What holds for a server of any name goes on holding for the gateway.
        let general = probe(settings, "\u{1}");
        let is_lost = |rule: &RuleDraft| {
            let holds_on = rule.tool.is_none() && general.rules.contains(rule);
            rule.effect != RuleEffect::Allow && !holds_on && !draft.rules.contains(rule)
        };
        let is_hook_lost = own.hooks.iter().any(|hook| {
            !general.hooks.iter().chain(&draft.hooks).any(|kept| kept.tool == hook.tool && kept.command == hook.command)
        });
        let prefixes = [format!("mcp_{name}_"), format!("{name}__"), format!("Mcp({name}:")];
        let names_it =
            |tools: &Value| texts(tools).iter().any(|tool| prefixes.iter().any(|start| tool.contains(start)));
        let is_policy_for_it = |rule: &Value| {
            let is_any_server = rule["mcpName"] == "*" && !texts(&rule["toolName"]).iter().all(|tool| tool == "*");
            rule["decision"] != "allow" && (rule["mcpName"] == name || is_any_server || names_it(&rule["toolName"]))
        };
        let tools = &settings["tools"];
        own.entry["disabled"] == true
            || own.rules.iter().any(is_lost)
            || is_hook_lost
            || items(&settings["rule"]).any(is_policy_for_it)
            || items(&settings["hooks"]["BeforeTool"]).any(|group| names_it(&group["matcher"]))
            || [&tools["exclude"], &tools["confirmationRequired"], &settings["excludeTools"]].into_iter().any(names_it)
            || (host == SourceHost::Cursor && names_it(&settings["permissions"]["deny"]))
            // A project's file can change single settings of an entry, which would then have no command.
            || settings["mcp_servers"][name].is_object()
    }
}
