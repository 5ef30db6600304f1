//! Puts another host's entry into the shape of `mcp.json`.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Map, Value, json};
use wicket_base::{Error, Result};
use wicket_sandbox::program::is_container_command;

use super::source_host::SourceHost;
use super::values::Translation;
use super::{Draft, Origin, first, items, members, names, permissions, shell, text, texts, wrapper};
use crate::settings::Launch;
use crate::{entry, pattern};

pub(super) const URL_KEYS: [&str; 6] = ["httpUrl", "url", "serverUrl", "server_url", "uri", "baseUrl"];

/// Settings that change what a server does, and that Wicket has no match for.
const LEFT_BEHIND: [(&str, &str); 4] = [
    ("headersHelper", "The command that makes its headers was left behind. Add the headers that it needs."),
    ("sandboxEnabled", "Its sandbox settings were left behind. Give it folders to have Wicket confine it."),
    ("authProviderType", "Its sign-in provider was left behind. Wicket signs in with OAuth."),
    ("socket", "Its socket was left behind. Wicket connects to the URL itself."),
];

pub(super) fn draft(name: &str, entry: &Value, root: &Value, origin: &Origin) -> Result<Draft> {
    // Some hosts keep the launch settings one level down.
    let mut entry = entry.as_object().ok_or_else(|| Error::invalid("The entry is not an object."))?.clone();
    for key in ["transport", "command"] {
        if entry.get(key).is_some_and(Value::is_object) {
            let inner = entry.remove(key).unwrap_or_default();
            entry.extend(
                members(&inner)
                    .map(|(name, value)| (if name == "path" { key } else { name }.to_owned(), value.clone())),
            );
        }
    }
    let entry = Value::from(entry);
    let mut draft = Draft::new(name, Value::Null);
    draft.description = text(&entry["description"]).filter(|description| !description.is_empty());
    let launch = launch(&entry, root, origin, &mut draft)?;
    if super::own_gateway::is_ours(&launch) {
        return Err(Error::invalid("It is Wicket's own gateway, which would make a loop."));
    }
    let general = general(&entry, origin.host, &mut draft)?;
    let with_general = |mut launch: Map<String, Value>| {
        launch.extend(general.clone());
        Value::from(launch)
    };
    if let Some((native, is_whole)) = wrapper::unwrapped(&launch, &mut draft) {
        let native = Translation::new(&mut draft, &native, root, origin).launch(&Value::Null);
        draft.native = Some((with_general(native), is_whole));
    }
    draft.entry = with_general(Translation::new(&mut draft, &launch, root, origin).launch(&entry["envFile"]));
    // The wrapper may take an address that Wicket does not.
    if draft.native.is_some() && draft.check().is_err() {
        draft.native = None;
    }
    permissions::from_entry(&entry, &mut draft);
    let left = LEFT_BEHIND.iter().filter(|(key, _)| !entry[key].is_null() && entry[key] != false);
    left.for_each(|(_, note)| draft.note_loss((*note).to_owned()));
    if entry["requestOptions"]["verifySsl"] == false {
        draft
            .notes
            .insert("Wicket always verifies certificates. If the server's is self-signed, trust it in Setup.".into());
    }
    let is_taken = |key: &str, value: &Value| match key {
        "caBundlePath" => texts(value).len() <= 1,
        _ => ["headers", "clientCertificate", "verifySsl"].contains(&key),
    };
    let options = members(&entry["requestOptions"]).filter(|(key, value)| !is_taken(key, value));
    draft.notes.extend(options.map(|(key, _)| format!("Its requestOptions.{key} was left behind.")));
    Ok(draft)
}

/// Returns the launch settings under Wicket's keys, with their values as the source host wrote them.
fn launch(entry: &Value, root: &Value, origin: &Origin, draft: &mut Draft) -> Result<Value> {
    let kind = text(first(entry, &["type", "transport", "transportType"])).unwrap_or_default().trim().to_lowercase();
    let (command, url) = (first(entry, &["command", "cmd"]), first(entry, &URL_KEYS));
    if ["builtin", "platform", "frontend", "inline_python", "sdk"].contains(&kind.as_str())
        || (command.is_null() && url.is_null() && !entry["settings"].is_null())
    {
        let host = origin.host.map_or("the other host", SourceHost::title);
        return Err(Error::invalid(format!("It is a part of {host}, and not a server that Wicket can start.")));
    } else if members(entry).map(|(key, _)| key).eq(["enabled"]) {
        return Err(Error::invalid("It only switches on or off a server that another file defines."));
    }
    let mut launch = json!({"env": pairs(first(entry, &["env", "envs", "environment"]), "env", '=')?});
    // These name variables to pass on. Codex passes only those that are set.
    for (key, default) in [("env_vars", ":-"), ("env_keys", "")] {
        for name in items(&entry[key]).filter_map(|item| text(item).or_else(|| text(&item["name"]))) {
            if launch["env"][&name].is_null() {
                launch["env"][&name] = format!("{{env:{name}{default}}}").into();
            }
        }
    }
    // A Gemini CLI extension hands each of its settings to its servers.
    for name in items(&root["settings"]).filter_map(|setting| setting["envVar"].as_str()) {
        if launch["env"][name].is_null() {
            launch["env"][name] = format!("{{env:{name}}}").into();
        }
    }
    launch["env"].sort_all_objects();
    launch["type"] = match kind.as_str() {
        "local" => "stdio".into(),
        "" if origin.host == Some(SourceHost::Cline) && command.is_null() && !url.is_null() => "sse".into(),
        "" | "remote" | "url" => Value::Null,
        other => other.into(),
    };
    if !command.is_null() && (url.is_null() || matches!(kind.as_str(), "" | "stdio" | "local")) {
        let mut words = words(command, first(entry, &["args", "arguments"]), draft)?;
        if matches!(&words[..], [env, next, ..] if names::program(env) == "env" && shell::assignment(next).is_some()) {
            words.remove(0);
        }
        let assigned: Vec<_> = words.iter().map_while(|word| shell::assignment(word)).collect();
        words.drain(..assigned.len());
        assigned.into_iter().for_each(|(name, value)| launch["env"][name] = value.into());
        if is_container(&words) {
            if let Some(flags) = words.iter_mut().take(5).find(|word| *word == "-it" || *word == "-ti") {
                *flags = "-i".into();
                draft.notes.insert("\"-t\" was left out, as a server has no terminal.".into());
            }
            // Wicket hands a program only the variables that its entry names.
            for name in words.windows(2).filter(|pair| pair[0] == "-e" || pair[0] == "--env").map(|pair| &pair[1]) {
                if names::variable(name) == *name && launch["env"][name].is_null() && entry["envFile"].is_null() {
                    launch["env"][name] = format!("{{env:{name}:-}}").into();
                }
            }
        }
        launch["command"] = words.first().cloned().into();
        launch["args"] = words.get(1..).unwrap_or_default().into();
        launch["cwd"] = first(entry, &["cwd", "workingDirectory", "working_directory"]).clone();
    }
    let is_program = launch["command"].is_string() && launch["type"] == "stdio";
    if !url.is_null() && !is_program {
        launch["url"] = url.clone();
        launch["headers"] = headers(entry)?.into();
        launch["oauth"] = oauth(entry);
        launch["tls"] = tls(entry);
    }
    Ok(launch)
}

fn is_container(words: &[String]) -> bool {
    words.first().is_some_and(|command| is_container_command(&names::program(command)))
}

/// Lists the program and its arguments, however the entry divides them.
fn words(command: &Value, args: &Value, draft: &mut Draft) -> Result<Vec<String>> {
    let list = |value: &Value, key: &str| {
        let words = items(value).map(text).collect::<Option<Vec<_>>>().filter(|_| value.is_array() || value.is_null());
        words.ok_or_else(|| {
            Error::invalid(format!("\"{key}\" must be a list of strings.")).hint("Write it as [\"-y\", \"name\"].")
        })
    };
    // A line copied from a web page has no-break spaces, where a real path may have them too.
    let line =
        command.as_str().map(|line| if Path::new(line).exists() { line.into() } else { line.replace('\u{a0}', " ") });
    let mut words = match line.as_deref().map(str::trim) {
        Some(line) if line.starts_with('"') || shell::assignment(line).is_some() => entry::split_words(line)?,
        Some(line) => match entry::read(&json!({"command": line}))?.launch {
            Launch::Stdio(program) => [vec![program.command], program.args].concat(),
            Launch::Http(_) => Vec::new(),
        },
        None => list(command, "command")?,
    };
    words.extend(match args.as_str() {
        Some(line) => entry::split_words(line)?,
        None => list(args, "args")?,
    });
    if let [shell, flag, _, ..] = &words[..]
        && cfg!(unix)
        && shell.to_lowercase().trim_end_matches(".exe") == "cmd"
        && flag.eq_ignore_ascii_case("/c")
    {
        words.drain(..2);
        draft.notes.insert("\"cmd /c\" was left out, as only Windows has it.".into());
    }
    Ok(words)
}

/// Reads a map of names to values, or a list of `NAME=value` lines.
fn pairs(value: &Value, key: &str, separator: char) -> Result<Map<String, Value>> {
    let line = |item: &Value| {
        let (name, value) = item.as_str()?.split_once(separator)?;
        Some((name.trim().to_owned(), value.trim().into()))
    };
    let set = members(value).filter(|(_, value)| !value.is_null());
    let pairs = set.map(|(name, value)| Some((name.clone(), text(value)?.into()))).chain(items(value).map(line));
    pairs.collect::<Option<_>>().filter(|_| text(value).is_none()).ok_or_else(|| {
        Error::invalid(format!("\"{key}\" must map names to strings.")).hint("Write it as {\"NAME\": \"value\"}.")
    })
}

fn headers(entry: &Value) -> Result<Map<String, Value>> {
    let mut headers = pairs(first(entry, &["headers", "http_headers"]), "headers", ':')?;
    for key in ["requestInit", "requestOptions", "auth"] {
        headers.extend(pairs(&entry[key]["headers"], "headers", ':')?);
    }
    for (name, variable) in members(&entry["env_http_headers"]) {
        headers.extend(text(variable).map(|variable| (name.clone(), format!("{{env:{variable}}}").into())));
    }
    if let Some((name, value)) = token_header(entry).or_else(|| token_header(&entry["auth"])) {
        // A header's name has no case, and the server must get only one of them.
        headers.retain(|other, _| !other.eq_ignore_ascii_case(&name));
        headers.insert(name, value.into());
    }
    headers.sort_keys();
    Ok(headers)
}

/// Makes the header for a token that a source host keeps in a field of its own.
fn token_header(fields: &Value) -> Option<(String, String)> {
    let field = |keys: &[&str]| text(first(fields, keys));
    let variable = field(&["bearer_token_env_var", "api_key_env"]).map(|variable| format!("{{env:{variable}}}"));
    let token = variable.or_else(|| field(&["bearer_token", "bearerToken", "authorization_token", "authorization"]))?;
    let has_scheme = ["bearer ", "basic "].iter().any(|scheme| token.to_lowercase().starts_with(scheme));
    let format = field(&["api_key_format"]).unwrap_or_else(|| "Bearer {token}".into());
    let value = if has_scheme { token } else { format.replace("{token}", &token) };
    Some((field(&["api_key_header"]).unwrap_or_else(|| "Authorization".into()), value))
}

/// Returns the paths of the certificates, from Wicket's own `tls` or from Continue's `requestOptions`.
fn tls(entry: &Value) -> Value {
    let options = &entry["requestOptions"];
    let bundles = texts(&options["caBundlePath"]);
    let mut tls = json!({
        "caCert": bundles.first().filter(|_| bundles.len() == 1),
        "clientCert": options["clientCertificate"]["cert"],
        "clientKey": options["clientCertificate"]["key"],
    });
    for key in crate::tls::KEYS.into_iter().filter(|key| entry["tls"][key].is_string()) {
        tls[key] = entry["tls"][key].clone();
    }
    tls
}

fn oauth(entry: &Value) -> Value {
    let given = first(entry, &["oauth", "auth"]);
    let find =
        |keys: &[&str]| [given, entry].into_iter().map(|place| first(place, keys)).find(|value| !value.is_null());
    let secret = text(&entry["client_secret_key"]).map(|variable| format!("{{env:{variable}}}"));
    let mut oauth = json!({
        "clientId": find(&["clientId", "client_id", "CLIENT_ID"]).and_then(text),
        "clientSecret": find(&["clientSecret", "client_secret", "CLIENT_SECRET"]).and_then(text).or(secret),
        "scopes": find(&["scopes", "scope"]).map(|scopes| texts(scopes).join(" ")),
    });
    oauth["callbackPort"] = text(&given["callbackPort"]).into();
    for key in ["redirectUri", "issuer", "clientCredentials", "privateKey", "signingAlgorithm", "params"] {
        oauth[key] = given[key].clone();
    }
    oauth
}

/// Reads the off switch, the timeouts in seconds, and the keys that only Wicket has.
fn general(entry: &Value, host: Option<SourceHost>, draft: &mut Draft) -> Result<Map<String, Value>> {
    let switch = |keys: &[&str]| match first(entry, keys) {
        Value::Null => Ok(None),
        value => match text(value).unwrap_or_default().trim().to_lowercase().as_str() {
            "true" | "yes" | "on" | "1" => Ok(Some(true)),
            "false" | "no" | "off" | "0" => Ok(Some(false)),
            _ => Err(Error::invalid(format!("\"{}\" must be true or false.", keys[0]))),
        },
    };
    let is_off = switch(&["disabled"])? == Some(true) || switch(&["enabled", "isActive"])? == Some(false);
    let mut general = Map::from_iter([("disabled".to_owned(), is_off.into())]);
    let number = |key: &str| match &entry[key] {
        Value::Null => Ok(None),
        value => match text(value).and_then(|text| text.trim().parse::<f64>().ok()).filter(|n| n.is_finite()) {
            Some(number) => Ok(Some(number).filter(|number| *number > 0.0)),
            None => Err(Error::invalid(format!("\"{key}\" must be a number."))),
        },
    };
    if let Some(timeout) = number("timeout")? {
        let is_milliseconds = match host {
            Some(SourceHost::ClaudeCode | SourceHost::Gemini | SourceHost::OpenCode) => true,
            Some(SourceHost::Goose | SourceHost::Codex) => false,
            // No host that counts in seconds takes more than an hour.
            _ => timeout > 3600.0,
        };
        let seconds = if is_milliseconds { timeout / 1000.0 } else { timeout };
        if host.is_none() {
            draft.notes.insert(format!("Its timeout of {timeout} has no unit, and was read as {seconds} seconds."));
        }
        // OpenCode's timeout is for listing the tools.
        general
            .insert(if host == Some(SourceHost::OpenCode) { "startTimeout" } else { "timeout" }.into(), seconds.into());
    }
    for (key, own, per_second) in [
        ("tool_timeout_sec", "timeout", 1.0),
        ("startup_timeout_ms", "startTimeout", 1000.0),
        ("startup_timeout_sec", "startTimeout", 1.0),
        ("connectionTimeout", "startTimeout", 1000.0),
        ("startTimeout", "startTimeout", 1.0),
    ] {
        general.extend(number(key)?.map(|number| (own.to_owned(), (number / per_second).into())));
    }
    general.extend(["roots", "offline", "network", "unconfined"].map(|key| (key.to_owned(), entry[key].clone())));
    Ok(general)
}

/// Whether a path means something only from a certain folder.
pub(super) fn is_relative(path: &str) -> bool {
    let is_windows = path.get(1..2) == Some(":") || path.starts_with('\\');
    !is_windows
        && !path.starts_with(['$', '~', '%', '{', '<', '/', super::draft::MARK])
        && Path::new(path).is_relative()
}

/// Whether a command names a file from the folder that it starts in.
pub(super) fn needs_folder(command: &str, args: &[String]) -> bool {
    static SCRIPT: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\w[\w./\\-]*\.([cm]?js|ts|py|rb|jar|sh)$"));
    let runs_script = ["node", "python", "python3", "py", "uv", "deno", "bun", "tsx", "java", "ruby", "sh", "bash"]
        .contains(&names::program(command).as_str());
    let is_dotted =
        |word: &str| word == "." || ["./", "../", ".\\", "..\\"].iter().any(|start| word.starts_with(start));
    let has_own_folder = args.iter().any(|word| word.starts_with("--directory"));
    (command.contains(['/', '\\']) && is_relative(command))
        || (!has_own_folder && args.iter().any(|word| is_dotted(word) || (runs_script && SCRIPT.is_match(word))))
}
