//! Turns source hosts' tool filters, permissions, hooks and off switches into Wicket's rules.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;
use wicket_policy::patterns::{is_pattern, matches};
use wicket_policy::rules::{Condition, HookDraft, RuleDraft, RuleEffect};

use super::source_host::SourceHost;
use super::{Draft, Origin, first, items, members, places, syntax, text_of, texts};
use crate::pattern;

const HOOK_SECONDS: f64 = 60.0;
const MAX_HOOK_SECONDS: f64 = 600.0;

fn rule(effect: RuleEffect, tool: &str) -> RuleDraft {
    RuleDraft::plain(effect, "", (tool != "*" && !tool.is_empty()).then(|| tool.to_owned()))
}

/// Adds the rules that an entry itself gives for its tools.
pub(super) fn from_entry(entry: &Value, draft: &mut Draft) {
    // Gemini CLI lets a name be followed by its arguments.
    let names = |value: &Value| -> Vec<String> {
        let name = |tool: String| tool.split('(').next().unwrap_or_default().trim().to_owned();
        texts(value).into_iter().map(name).filter(|tool| !tool.is_empty()).collect()
    };
    let listed = |keys: &[&str]| -> Vec<String> { keys.iter().flat_map(|key| names(&entry[key])).collect() };
    let keys = ["enabled_tools", "includeTools", "allowedTools", "allowed_tools", "available_tools", "tools"];
    let included = first(entry.get("tool_configuration").unwrap_or(entry), &keys);
    let tools = names(included);
    // Only for Codex and Gemini CLI does an empty list mean none.
    let means_none = !first(entry, &["enabled_tools", "includeTools"]).is_null();
    if included.is_array() && (means_none || !tools.is_empty()) && !tools.iter().any(|tool| tool == "*") {
        let conditions = if tools.is_empty() { Vec::new() } else { vec![Condition::ToolNotIn { tools }] };
        draft.rules.push(RuleDraft { conditions, ..rule(RuleEffect::Deny, "*") });
    }
    let denied = listed(&["disabled_tools", "excludeTools", "disabledTools"]);
    draft.rules.extend(denied.iter().map(|tool| rule(RuleEffect::Deny, tool)));
    let allowed = listed(&["autoApprove", "alwaysAllow"]).into_iter().filter(|tool| tool != "false");
    draft.rules.extend(allowed.map(|tool| rule(RuleEffect::Allow, if tool == "true" { "*" } else { &tool })));
    draft.rules.extend((entry["trust"] == true).then(|| rule(RuleEffect::Allow, "*")));
    let modes = members(&entry["tools"]).map(|(tool, settings)| (tool.as_str(), &settings["approval_mode"]));
    for (tool, mode) in modes.chain([("*", &entry["default_tools_approval_mode"])]) {
        match mode.as_str() {
            Some("approve") => draft.rules.push(rule(RuleEffect::Allow, tool)),
            Some("prompt") => draft.rules.push(rule(RuleEffect::Ask, tool)),
            _ => {}
        }
    }
}

pub(super) fn is_policy(root: &Value) -> bool {
    root["permissions"].is_object() || root["hooks"]["PreToolUse"].is_array() || root["user"]["never_allow"].is_array()
}

/// The settings outside an entry that apply to its server.
pub(super) struct Policy<'a> {
    own: std::borrow::Cow<'a, Value>,
    beside: Vec<Value>,
    unreadable: Vec<PathBuf>,
    host: Option<SourceHost>,
    project: Option<PathBuf>,
}

impl<'a> Policy<'a> {
    pub fn of(root: Value, project: Option<PathBuf>) -> Self {
        Self { own: std::borrow::Cow::Owned(root), beside: Vec::new(), unreadable: Vec::new(), host: None, project }
    }

    /// Collects a file's own settings, and those of the files that its host reads along with it.
    pub fn around(root: &'a Value, origin: &Origin) -> Self {
        let own = std::borrow::Cow::Borrowed(root);
        let mut policy = Self { own, host: origin.host, ..Self::of(Value::Null, origin.project.clone()) };
        let Some((path, folder)) = origin.path.as_deref().zip(origin.path.as_deref().and_then(Path::parent)) else {
            return policy;
        };
        let mut files = match origin.host {
            Some(SourceHost::ClaudeCode) => {
                let folders = [Some(folder), origin.project.as_deref().filter(|project| project.is_absolute())];
                let files = [".claude/settings.json", ".claude/settings.local.json"];
                let local = folders.into_iter().flatten().flat_map(|folder| files.map(|file| folder.join(file)));
                local.chain(places::claude_code_files()).collect()
            }
            Some(SourceHost::Gemini) => vec![folder.join("mcp-server-enablement.json")],
            Some(SourceHost::Goose) => vec![folder.join("permission.yaml")],
            _ => Vec::new(),
        };
        files.sort();
        files.dedup();
        for file in files.into_iter().filter(|file| file != path && file.is_file()) {
            match text_of(&file).and_then(|text| syntax::parse(&text, 0).transpose()) {
                Ok(settings) => policy.beside.extend(settings),
                Err(_) => policy.unreadable.push(file),
            }
        }
        policy
    }

    /// Adds the rules, hooks and off switch for one server. `name` is the server's name in the source host.
    pub fn apply(&self, name: &str, draft: &mut Draft) {
        let plain = plain_name(name);
        let project = self.project.as_ref().map(|project| project.to_string_lossy()).unwrap_or_default();
        for settings in std::iter::once(&*self.own).chain(&self.beside) {
            let is_enablement =
                self.host == Some(SourceHost::Gemini) && settings[name.to_lowercase()]["enabled"] == false;
            if is_enablement
                || [settings, &settings["projects"][&*project]].iter().any(|place| switches_off(place, name))
            {
                let native = draft.native.as_mut().map(|(native, _)| native);
                native.into_iter().chain([&mut draft.entry]).for_each(|entry| entry["disabled"] = true.into());
            }
            claude_rules(settings, &format!("mcp__{plain}"), draft);
            self.hooks(settings, &format!("mcp__{plain}"), draft);
            let goose = [
                ("never_allow", RuleEffect::Deny),
                ("ask_before", RuleEffect::Ask),
                ("always_allow", RuleEffect::Allow),
            ];
            for (key, effect) in goose {
                let tools = texts(&settings["user"][key]);
                let tools = tools.iter().filter_map(|tool| tool_in(tool, &plain.to_lowercase(), "__"));
                draft.rules.extend(tools.map(|tool| rule(effect, tool)));
            }
            if self.host == Some(SourceHost::OpenCode) {
                for (tools, verdict) in members(&settings["tools"]).chain(members(&settings["permission"])) {
                    let effect = match super::text(verdict).as_deref() {
                        Some("false" | "deny") => RuleEffect::Deny,
                        Some("ask") => RuleEffect::Ask,
                        Some("allow") => RuleEffect::Allow,
                        _ => continue,
                    };
                    let tool = tool_in(tools, &plain, "_").filter(|_| *tools != plain);
                    draft.rules.extend(tool.map(|tool| rule(effect, tool)));
                }
            }
        }
        let unread = |file: &PathBuf| format!("{} does not parse, so its rules were left behind.", file.display());
        self.unreadable.iter().for_each(|file| draft.note_loss(unread(file)));
    }

    fn hooks(&self, settings: &Value, server: &str, draft: &mut Draft) {
        for group in items(&settings["hooks"]["PreToolUse"]) {
            for tool in matched_tools(group["matcher"].as_str().unwrap_or_default(), server) {
                for hook in items(&group["hooks"]) {
                    let Some(command) = hook["command"].as_str().filter(|command| !command.trim().is_empty()) else {
                        continue;
                    };
                    // Claude Code runs a hook in its project, and tells it where that is.
                    let command = match self.project.as_deref().filter(|_| cfg!(unix)) {
                        Some(project) => {
                            let project = shell_words::quote(&project.to_string_lossy()).into_owned();
                            format!("cd {project} || exit 2; export CLAUDE_PROJECT_DIR={project}; {command}")
                        }
                        None => command.to_owned(),
                    };
                    let timeout = hook["timeout"].as_f64().filter(|seconds| *seconds > 0.0).unwrap_or(HOOK_SECONDS);
                    let tool = rule(RuleEffect::Ask, &tool).tool;
                    draft.hooks.push(HookDraft {
                        server: String::new(),
                        tool,
                        command,
                        timeout: timeout.min(MAX_HOOK_SECONDS),
                    });
                }
            }
        }
    }
}

/// Spells a server's name as source hosts do within the names of its tools.
pub(super) fn plain_name(name: &str) -> String {
    name.replace(|letter: char| !letter.is_ascii_alphanumeric() && !"_-".contains(letter), "_")
}

fn switches_off(settings: &Value, name: &str) -> bool {
    let names = |list: &Value| texts(list).iter().any(|item| item.trim().eq_ignore_ascii_case(name.trim()));
    let allowed = &settings["mcp"]["allowed"];
    ["disabledMcpServers", "disabledMcpjsonServers", "excludeMCPServers"].iter().any(|key| names(&settings[key]))
        || names(&settings["mcp"]["excluded"])
        || (items(allowed).next().is_some() && !names(allowed))
}

fn claude_rules(settings: &Value, server: &str, draft: &mut Draft) {
    for (key, effect) in [("deny", RuleEffect::Deny), ("ask", RuleEffect::Ask), ("allow", RuleEffect::Allow)] {
        for written in texts(&settings["permissions"][key]) {
            let (tools, argument) = written.split_once('(').unwrap_or((&written, ""));
            let Some(tool) = tool_in(tools.trim(), server, "__") else { continue };
            let mut rule = rule(effect, tool);
            match argument.trim_end_matches(')') {
                "" | "*" if effect != RuleEffect::Allow || tools.starts_with(server) => {}
                _ if effect == RuleEffect::Allow => continue,
                argument => match argument.split_once(':').filter(|(key, value)| !key.is_empty() && !is_pattern(value))
                {
                    Some((key, value)) => {
                        let is_scalar = serde_json::from_str::<Value>(value)
                            .is_ok_and(|value| value.is_number() || value.is_boolean());
                        let value = if is_scalar { value.to_owned() } else { wicket_base::json::text(value.trim()) };
                        rule.conditions.push(Condition::Equals { key: key.trim().into(), value });
                    }
                    None => drop(draft.notes.insert(format!("The rule {written} now holds for any arguments."))),
                },
            }
            draft.rules.push(rule);
        }
    }
}

/// Returns the tool's part of a `SERVER__TOOL` pattern, if the pattern can match this server.
fn tool_in<'a>(pattern: &'a str, server: &str, separator: &str) -> Option<&'a str> {
    if matches(pattern, server) {
        return Some("*");
    }
    let mut splits = pattern.match_indices(separator).map(|(at, _)| (&pattern[..at], &pattern[at + separator.len()..]));
    splits.find(|(start, _)| matches(start, server)).map(|(_, tool)| tool).or_else(|| {
        // One star may stand for the end of the server's name and the start of the tool's.
        let (start, rest) = pattern.split_at(pattern.find('*')?);
        (format!("{server}{separator}").starts_with(start) && !rest.contains("__")).then_some(rest)
    })
}

/// Lists, as patterns, the tools of a server that a hook's regular expression matches.
fn matched_tools(matcher: &str, server: &str) -> Vec<String> {
    static GROUP: LazyLock<Regex> = LazyLock::new(|| pattern(r"^([^()|]*)\((?:\?:)?([^()]*)\)([^()|]*)$"));
    let alternatives: Vec<String> = match GROUP.captures(matcher) {
        Some(found) => found[2].split('|').map(|middle| format!("{}{middle}{}", &found[1], &found[3])).collect(),
        None => matcher.split('|').map(str::to_owned).collect(),
    };
    let tool = |alternative: &String| {
        let glob = alternative.trim().trim_matches(['^', '$']).replace(".*", "*").replace(".+", "*");
        match glob.find(['.', '(', ')', '[', '\\', '+', '{']) {
            // A hook can only tighten, so it may see more calls than it did.
            Some(end) => tool_in(&format!("{}*", &glob[..end]), server, "__").map(str::to_owned),
            None if matcher.is_empty() => Some("*".into()),
            None => tool_in(&glob, server, "__").map(str::to_owned),
        }
    };
    alternatives.iter().filter_map(tool).collect()
}
