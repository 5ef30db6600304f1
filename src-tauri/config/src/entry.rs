//! Converts one server's entry between its JSON and [`ServerEntry`], and validates it.

use std::path::Path;
use std::sync::LazyLock;
use std::time::Duration;

use indexmap::IndexMap;
use jsonwebtoken::Algorithm;
use regex::{Captures, Regex};
use reqwest::header::{HeaderName, HeaderValue};
use serde_json::{Map, Value, json};
use url::Url;
use wicket_base::links::is_loopback;
use wicket_base::text::excerpt;
use wicket_base::{Error, ErrorCode, Result};
use wicket_mcp::facts::Via;
use wicket_sandbox::confinement::network::HostPattern;
use wicket_sandbox::program::Program;

use crate::settings::{Instances, Launch, OAuth, Remote, ServerEntry};

const CALL_TIMEOUT: f64 = 300.0;
const START_TIMEOUT: f64 = 120.0;
const IDLE_TIMEOUT: f64 = 1800.0;
const MAX_TIMEOUT: f64 = 30.0 * 24.0 * 3600.0;
const MAX_NAME_LENGTH: usize = 100;

/// The keys that Wicket reads. Others in an entry are left alone.
pub(super) const KEYS: [&str; 19] = [
    "type",
    "command",
    "args",
    "env",
    "cwd",
    "url",
    "headers",
    "oauth",
    "tls",
    "roots",
    "unconfined",
    "offline",
    "network",
    "timeout",
    "startTimeout",
    "instances",
    "idleTimeout",
    "watch",
    "disabled",
];

type Fields = Map<String, Value>;

impl ServerEntry {
    pub fn call_limit(&self) -> Duration {
        Duration::from_secs_f64(self.timeout.unwrap_or(CALL_TIMEOUT))
    }

    pub fn start_limit(&self) -> Duration {
        Duration::from_secs_f64(self.start_timeout.unwrap_or(START_TIMEOUT))
    }

    /// How long an instance may go unused, or `None` if it may for ever.
    pub fn idle_limit(&self) -> Option<Duration> {
        let default = (self.instances != Instances::Session).then_some(IDLE_TIMEOUT);
        self.idle_timeout.or(default).filter(|seconds| *seconds > 0.0).map(Duration::from_secs_f64)
    }

    /// Returns the entry as it will read once saved, or what is wrong with it.
    pub fn checked(&self) -> Result<Self> {
        // JSON would turn an infinite number into null, which reads as unset.
        [self.timeout, self.start_timeout, self.idle_timeout.filter(|seconds| *seconds != 0.0)]
            .into_iter()
            .flatten()
            .try_for_each(|seconds| check_seconds("timeout", seconds))?;
        read(&Value::Object(fields(self)))
    }
}

pub fn check_name(name: &str) -> Result<()> {
    let is_plain =
        wicket_base::text::visible_prose(name) == name && !name.contains(['\n', '\t']) && name.trim() == name;
    if name.is_empty() || name.chars().count() > MAX_NAME_LENGTH || !is_plain {
        return Err(Error::invalid(format!("{name:?} cannot be a server's name."))
            .hint(format!("Use 1 to {MAX_NAME_LENGTH} visible characters, with no space at either end.")));
    }
    Ok(())
}

pub(super) fn read(value: &Value) -> Result<ServerEntry> {
    let fields = value.as_object().ok_or_else(|| launch_error("The entry is not an object."))?;
    let disabled = flag(fields, "disabled")?;
    Ok(ServerEntry {
        launch: read_launch(fields)?,
        timeout: seconds(fields, "timeout")?,
        start_timeout: seconds(fields, "startTimeout")?,
        instances: read_instances(fields)?,
        idle_timeout: match present(fields, "idleTimeout").and_then(scalar).and_then(|text| text.parse().ok()) {
            Some(0.0) => Some(0.0),
            _ => seconds(fields, "idleTimeout")?,
        },
        watch: read_watch(fields)?,
        disabled,
    })
}

fn read_watch(fields: &Fields) -> Result<Option<Vec<String>>> {
    match present(fields, "watch") {
        None | Some(Value::Bool(false)) => Ok(None),
        Some(Value::Bool(true)) => Ok(Some(Vec::new())),
        Some(Value::String(path)) => Ok(Some(vec![path.clone()])),
        Some(paths) => serde_json::from_value(paths.clone()).map_err(|_| {
            Error::invalid("\"watch\" must be true, or a list of files and folders.").hint("Write it as [\"src\"].")
        }),
    }
}

fn read_instances(fields: &Fields) -> Result<Instances> {
    let Some(value) = present(fields, "instances") else { return Ok(Instances::default()) };
    serde_json::from_value(value.clone())
        .map_err(|_| Error::invalid("\"instances\" must be \"session\", \"project\" or \"shared\"."))
}

fn launch_error(message: &str) -> Error {
    Error::invalid(message).hint("Give \"command\" and \"args\" for a program, or \"url\" for a remote server.")
}

fn read_launch(fields: &Fields) -> Result<Launch> {
    let kind = string(fields, "type")?.map(|kind| kind.to_lowercase().replace(['-', '_'], ""));
    match (kind.as_deref(), string(fields, "command")?, string(fields, "url")?) {
        (None, Some(_), Some(_)) => Err(launch_error("The entry has both a command and a URL.")),
        (None | Some("stdio"), Some(command), _) => read_program(command, fields).map(Launch::Stdio),
        // READMEs write "http" for any remote server.
        (None | Some("http"), _, Some(url)) => read_remote(url, Via::Auto, fields),
        (Some("streamablehttp"), _, Some(url)) => read_remote(url, Via::Http, fields),
        (Some("sse"), _, Some(url)) => read_remote(url, Via::Sse, fields),
        (Some("ws" | "websocket"), _, Some(url)) => read_remote(url, Via::Ws, fields),
        (None, None, None) => Err(launch_error("The entry has neither a command nor a URL.")),
        (Some("stdio"), ..) => Err(launch_error("The entry's type is stdio, but it has no command.")),
        (Some(kind @ ("http" | "streamablehttp" | "sse" | "ws" | "websocket")), ..) => {
            Err(launch_error(&format!("The entry's type is {kind}, but it has no URL.")))
        }
        (Some(other), ..) => Err(Error::invalid(format!("Wicket does not speak the transport {other:?}."))
            .hint("Use stdio, http, streamable-http, sse or ws.")),
    }
}

fn read_program(mut command: String, fields: &Fields) -> Result<Program> {
    let mut args = match present(fields, "args") {
        None => Vec::new(),
        Some(args) => args.as_array().and_then(|args| args.iter().map(scalar).collect()).ok_or_else(|| {
            Error::invalid("\"args\" must be a list of strings.").hint("Write it as [\"-y\", \"name\"].")
        })?,
    };
    if args.is_empty()
        && let Some(mut words) = whole_command_line(&command)
    {
        command = words.remove(0);
        args = words;
    }
    let env = string_map(fields, "env")?;
    if let Some(name) = env.keys().find(|name| name.is_empty() || name.contains(['=', '\0'])) {
        return Err(Error::invalid(format!("{name:?} cannot be the name of an environment variable.")));
    }
    let unconfined = flag(fields, "unconfined")?;
    let offline = flag(fields, "offline")?;
    if unconfined && offline {
        return Err(Error::invalid("Only a confined server can be kept off the network.")
            .hint("Remove one of \"unconfined\" and \"offline\"."));
    }
    let network = read_network(fields)?;
    if unconfined && network.is_some() {
        return Err(Error::invalid("Only a confined server can be limited to some hosts.")
            .hint("Remove one of \"unconfined\" and \"network\"."));
    }
    let cwd = string(fields, "cwd")?;
    Ok(Program { command, args, env, cwd, roots: read_roots(fields)?, unconfined, offline, network })
}

fn read_network(fields: &Fields) -> Result<Option<Vec<String>>> {
    let Some(list) = present(fields, "network") else { return Ok(None) };
    let malformed = |what: &Value| {
        Error::invalid(format!(
            "\"network\" must be a list of hosts, and cannot hold {}.",
            excerpt(&what.to_string(), 100)
        ))
        .hint("Write it as [\"api.example.com\"], or as [] to be asked about each host.")
    };
    let host = |entry: &Value| {
        let text = entry.as_str().ok_or_else(|| malformed(entry))?;
        text.parse::<HostPattern>().map(|_| text.to_owned())
    };
    list.as_array().ok_or_else(|| malformed(list))?.iter().map(host).collect::<Result<_>>().map(Some)
}

/// Splits a `command` that also holds its arguments. Returns `None` if it may be a path with a space in it.
fn whole_command_line(command: &str) -> Option<Vec<String>> {
    let words = split_words(command).ok().filter(|words| words.len() > 1)?;
    let is_path = command.split_whitespace().next()?.contains(['/', '\\', '$']) && !command.starts_with(['"', '\'']);
    let has_flag = words[1].starts_with('-') && words[1] != "-";
    let is_program = !is_path || has_flag || Path::new(&words[0]).is_file();
    (is_program && !Path::new(command).is_file()).then_some(words)
}

pub(super) fn split_words(line: &str) -> Result<Vec<String>> {
    static QUOTED_OR_BACKSLASH: LazyLock<Regex> = LazyLock::new(|| crate::pattern(r#"'[^']*'(\\')*|"[^"]*"|\\"#));
    // A backslash is literal on Windows, in a line that was written there, and inside single quotes.
    let kept = |found: &Captures| match found[0].starts_with('\'') {
        true => found[0].to_owned(),
        false => found[0].replace('\\', "\\\\"),
    };
    let has_drive = line.as_bytes().windows(3).any(|three| three[0].is_ascii_alphabetic() && three[1..] == *b":\\");
    let line = if cfg!(windows) || has_drive { QUOTED_OR_BACKSLASH.replace_all(line, kept) } else { line.into() };
    shell_words::split(&line)
        .map_err(|_| Error::invalid("The command line has an open quote.").hint("Close the quote."))
}

fn read_roots(fields: &Fields) -> Result<Vec<String>> {
    let Some(roots) = present(fields, "roots") else { return Ok(Vec::new()) };
    let is_full = |folder: &String| folder.starts_with("${") || Path::new(folder).is_absolute();
    serde_json::from_value(roots.clone()).ok().filter(|roots: &Vec<String>| roots.iter().all(is_full)).ok_or_else(
        || Error::invalid("\"roots\" must be a list of full paths.").hint("Write it as [\"${HOME}/notes\"]."),
    )
}

fn read_remote(url: String, via: Via, fields: &Fields) -> Result<Launch> {
    if flag(fields, "offline")? {
        return Err(Error::invalid("A remote server cannot be kept off the network.").hint("Remove \"offline\"."));
    }
    if present(fields, "network").is_some() {
        return Err(Error::invalid("A remote server cannot be limited to some hosts.").hint("Remove \"network\"."));
    }
    // A URL with references is checked when they are filled in.
    if !url.contains("${") {
        parse_url(&url)?;
    }
    let headers = string_map(fields, "headers")?;
    headers.iter().try_for_each(|(name, value)| parse_header(name, value).map(drop))?;
    let oauth = present(fields, "oauth").and_then(Value::as_object).map(read_oauth).transpose()?;
    let tls = Box::new(crate::tls::read(present(fields, "tls"), &url)?);
    let remote =
        Remote { url, headers, oauth: Box::new(oauth.unwrap_or_default()), tls, via, roots: read_roots(fields)? };
    if remote.has_socket_url() && matches!(via, Via::Http | Via::Sse) {
        return Err(Error::invalid("The URL is that of a WebSocket, but the transport is another.")
            .hint("Choose ws, or give an https:// URL."));
    }
    Ok(Launch::Http(remote))
}

fn read_oauth(fields: &Fields) -> Result<OAuth> {
    let scopes = match present(fields, "scopes") {
        Some(Value::Array(scopes)) => scopes.iter().filter_map(scalar).collect::<Vec<_>>().join(" "),
        _ => string(fields, "scopes")?.unwrap_or_default(),
    };
    let by_port =
        present(fields, "callbackPort").and_then(scalar).map(|port| format!("http://localhost:{port}/callback"));
    let oauth = OAuth {
        client_id: string(fields, "clientId")?,
        client_secret: string(fields, "clientSecret")?,
        scopes: scopes.split_whitespace().map(str::to_owned).collect(),
        redirect_uri: string(fields, "redirectUri")?.or(by_port),
        issuer: string(fields, "issuer")?,
        client_credentials: present(fields, "clientCredentials") == Some(&Value::Bool(true)),
        private_key: string(fields, "privateKey")?,
        signing_algorithm: string(fields, "signingAlgorithm")?,
        params: string_map(fields, "params")?,
    };
    oauth.params.iter().try_for_each(|(name, value)| crate::oauth_params::check(name, value))?;
    oauth.redirect_uri.as_deref().map(parse_redirect).transpose()?;
    algorithm(oauth.signing_algorithm.as_deref())?;
    let has_proof = oauth.client_secret.is_some() || oauth.private_key.is_some();
    if has_proof && oauth.client_id.is_none() {
        return Err(Error::invalid("The OAuth client has a secret or key, but no id.").hint("Add its \"clientId\"."));
    } else if oauth.client_credentials && !has_proof {
        return Err(Error::invalid("Client credentials need a secret or a key.")
            .hint("Add \"clientSecret\" or \"privateKey\"."));
    }
    Ok(oauth)
}

/// Parses a server's URL. A WebSocket URL becomes the URL of the HTTP request that opens it. Errors do not repeat the
/// URL, which may hold a secret.
pub fn parse_url(text: &str) -> Result<Url> {
    let problem = match Url::parse(text) {
        Ok(url) if matches!(url.scheme(), "http" | "https") => return Ok(url),
        Ok(url) if matches!(url.scheme(), "ws" | "wss") => return parse_url(&url.as_str().replacen("ws", "http", 1)),
        Ok(_) => "it must start with https://, http://, wss:// or ws://".to_owned(),
        Err(cause) => cause.to_string(),
    };
    Err(Error::invalid(format!("The URL is not usable: {problem}."))
        .hint("It should look like https://example.com/mcp."))
}

pub fn parse_header(name: &str, value: &str) -> Result<(HeaderName, HeaderValue)> {
    let parsed =
        HeaderName::try_from(name).map_err(|_| Error::invalid(format!("{name:?} cannot be a header's name.")))?;
    let mut value = HeaderValue::try_from(value.trim()).map_err(|_| {
        Error::invalid(format!("The header {name} holds a line break or control character."))
            .hint("Put it on one line.")
    })?;
    value.set_sensitive(true);
    Ok((parsed, value))
}

fn present<'a>(fields: &'a Fields, key: &str) -> Option<&'a Value> {
    fields.get(key).filter(|value| !value.is_null())
}

/// Reads a string, a number or a boolean as text, since people write ports and flags without quotes.
fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    }
}

fn flag(fields: &Fields, key: &str) -> Result<bool> {
    let Some(value) = present(fields, key) else { return Ok(false) };
    value.as_bool().ok_or_else(|| Error::invalid(format!("\"{key}\" must be true or false.")))
}

fn string(fields: &Fields, key: &str) -> Result<Option<String>> {
    let Some(value) = present(fields, key) else { return Ok(None) };
    let text = value.as_str().ok_or_else(|| Error::invalid(format!("\"{key}\" must be a string.")))?.trim();
    Ok((!text.is_empty()).then(|| text.to_owned()))
}

fn string_map(fields: &Fields, key: &str) -> Result<IndexMap<String, String>> {
    let Some(value) = present(fields, key) else { return Ok(IndexMap::new()) };
    let pairs = value.as_object().map(|pairs| pairs.iter().filter(|(_, value)| !value.is_null()));
    pairs.and_then(|pairs| pairs.map(|(name, value)| Some((name.clone(), scalar(value)?))).collect()).ok_or_else(|| {
        Error::invalid(format!("\"{key}\" must map names to strings.")).hint("Write it as {\"NAME\": \"value\"}.")
    })
}

fn seconds(fields: &Fields, key: &str) -> Result<Option<f64>> {
    let Some(value) = present(fields, key) else { return Ok(None) };
    let seconds = scalar(value).and_then(|text| text.trim().parse().ok()).unwrap_or(f64::NAN);
    check_seconds(key, seconds).map(|()| Some(seconds))
}

fn check_seconds(key: &str, seconds: f64) -> Result<()> {
    if seconds > 0.0 && seconds <= MAX_TIMEOUT {
        return Ok(());
    }
    Err(Error::invalid(format!("\"{key}\" must be a number of seconds, above 0 and at most {MAX_TIMEOUT}.")))
}

fn without_unset(value: Value) -> Fields {
    let Value::Object(mut fields) = value else { unreachable!("called with object literals") };
    fields.retain(|_, value| ![Value::Null, json!(false), json!([]), json!({})].contains(value));
    fields
}

pub(super) fn launch_fields(launch: &Launch) -> Fields {
    let mut fields = without_unset(match launch {
        Launch::Stdio(Program { command, args, env, cwd, roots, unconfined, offline, network: _ }) => {
            json!({
                "command": command, "args": args, "env": env, "cwd": cwd,
                "roots": roots, "unconfined": unconfined, "offline": offline,
            })
        }
        Launch::Http(Remote { url, headers, oauth, tls, via, roots }) => {
            let kind = match via {
                Via::Auto => "http",
                Via::Http => "streamable-http",
                Via::Sse => "sse",
                Via::Ws => "ws",
            };
            json!({
                "type": kind, "url": url, "headers": headers, "oauth": without_unset(json!(oauth)),
                "tls": without_unset(json!(tls)), "roots": roots,
            })
        }
    });
    // An empty list is a setting too: the server must ask for every host.
    fields.extend(launch.network().map(|hosts| ("network".to_owned(), json!(hosts))));
    fields
}

pub(super) fn fields(entry: &ServerEntry) -> Fields {
    let number = |seconds: f64| if seconds.fract() == 0.0 { json!(seconds as i64) } else { json!(seconds) };
    let mut fields = launch_fields(&entry.launch);
    fields.extend(without_unset(json!({
        "timeout": entry.timeout.map(number),
        "startTimeout": entry.start_timeout.map(number),
        "instances": (entry.instances != Instances::default()).then_some(entry.instances),
        "idleTimeout": entry.idle_timeout.map(number),
        "watch": entry.watch.as_ref().map(|paths| if paths.is_empty() { json!(true) } else { json!(paths) }),
        "disabled": entry.disabled,
    })));
    fields
}

pub fn parse_redirect(text: &str) -> Result<Url> {
    Url::parse(text).ok().filter(|url| url.scheme() == "http" && is_loopback(url)).ok_or_else(|| {
        Error::invalid("The OAuth redirect URI must be on this computer.")
            .hint("Use one such as http://127.0.0.1:8765/callback.")
    })
}

pub fn algorithm(name: Option<&str>) -> Result<Algorithm> {
    Ok(match name.unwrap_or("RS256") {
        "RS256" => Algorithm::RS256,
        "RS384" => Algorithm::RS384,
        "RS512" => Algorithm::RS512,
        "ES256" => Algorithm::ES256,
        "ES384" => Algorithm::ES384,
        other => {
            return Err(Error::new(ErrorCode::Invalid, format!("Wicket cannot sign with {other:?}."))
                .hint("Use RS256, RS384, RS512, ES256 or ES384."));
        }
    })
}
