//! Reads servers from what a README prints: a JSON snippet, a command line or a URL.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Map, Value, json};

use super::{JSONC, MAX_BYTES, entry};
use crate::api::{Error, Result, ServerEntry};

/// Names are suggestions, and may repeat or be taken.
pub(crate) fn read(text: &str) -> Result<Vec<(String, Result<ServerEntry>)>> {
    if text.len() > MAX_BYTES {
        return Err(Error::invalid("The pasted text is larger than the limit of 64 MiB."));
    }
    // Web pages turn spaces into no-break ones.
    let text = text.trim_start_matches('\u{feff}').replace('\u{a0}', " ").replace("\r\n", "\n");
    let text = unfenced(&text);
    let trimmed = text.trim();
    let entries = if trimmed.is_empty() {
        Map::new()
    } else if looks_like_json(trimmed) {
        servers_in(parse_snippet(&text)?)
    } else if trimmed.contains("://") && !trimmed.contains(char::is_whitespace) {
        unnamed(json!({"url": trimmed}))
    } else {
        unnamed(command_line(trimmed)?)
    };
    if entries.is_empty() {
        return Err(Error::invalid("There is no server in that text.")
            .hint("Paste an mcpServers snippet, a command line such as npx -y NAME, or a URL."));
    }
    Ok(entries.into_iter().map(|(name, value)| (name.trim().to_owned(), entry::read(&value))).collect())
}

/// The first fenced block, on the lines where it stood, or else the whole text.
fn unfenced(text: &str) -> String {
    let is_fence = |line: &str| line.trim_start().starts_with("```");
    let Some(opening) = text.lines().position(is_fence) else { return text.to_owned() };
    let block: Vec<&str> = text.lines().skip(opening + 1).take_while(|line| !is_fence(line)).collect();
    "\n".repeat(opening + 1) + &block.join("\n")
}

fn looks_like_json(text: &str) -> bool {
    let mut tokens = crate::json::tokens(text);
    text.starts_with(['{', '['])
        || text.starts_with("//")
        || text.starts_with("/*")
        || (text.starts_with('"') && tokens.nth(1) == Some(":"))
}

fn parse_snippet(text: &str) -> Result<Value> {
    let parse = |text: &str| jsonc_parser::parse_to_serde_value::<Value>(text, &JSONC);
    let first = text.lines().map(str::trim).find(|line| line.starts_with(['{', '[', '"']));
    let is_fragment = first.is_some_and(|line| line.starts_with('"'));
    let parsed =
        if is_fragment { parse(&format!("{{{text}\n}}")) } else { parse(text.trim_end().trim_end_matches(',')) };
    parsed.map_err(|cause| {
        Error::invalid(format!("The snippet does not parse: {cause}."))
            .hint("Correct that line, or copy the snippet again.")
    })
}

fn servers_in(value: Value) -> Map<String, Value> {
    let is_entry = |value: &Value| ["command", "url"].iter().any(|key| value[key].is_string());
    if is_entry(&value) {
        return unnamed(value);
    }
    let listed = ["/mcpServers", "/servers", "/mcp/servers"].iter().find_map(|path| value.pointer(path));
    let bare = value.as_object().filter(|entries| entries.values().any(is_entry));
    listed.and_then(Value::as_object).or(bare).cloned().unwrap_or_default()
}

fn command_line(line: &str) -> Result<Value> {
    static BARE_VARIABLE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"'[^']*'|\\.|\$(?<name>[A-Za-z_][A-Za-z0-9_]*)").expect("a valid pattern"));
    let line = line.trim_start_matches("$ ").trim_matches('`').replace("\\\n", " ");
    if line.lines().filter(|line| !line.trim().is_empty() && !line.trim_start().starts_with('#')).count() > 1 {
        return Err(
            Error::invalid("That is more than one command.").hint("Paste only the line that starts the server.")
        );
    }
    // No shell runs the line, so what a shell would fill in becomes a reference.
    let line = BARE_VARIABLE.replace_all(&line, |found: &regex::Captures| match found.name("name") {
        Some(name) => format!("${{{}}}", name.as_str()),
        None => found[0].to_owned(),
    });
    let mut words = entry::split_words(&line)?.into_iter().map(with_home).peekable();
    let mut env = Map::new();
    while let Some((name, value)) = words.peek().and_then(|word| assignment(word)) {
        env.insert(name, with_home(value).into());
        words.next();
    }
    let (command, args) = (words.next(), words.collect::<Vec<_>>());
    if let Some(operator) = args.iter().find(|word| ["|", "&&", "||", ";", ">", "<", "&"].contains(&word.as_str())) {
        return Err(Error::invalid(format!("Wicket starts one program with no shell, so {operator} would not work."))
            .hint("Paste only the command that starts the server, or put the line in a script."));
    }
    Ok(json!({"command": command, "args": args, "env": env}))
}

fn with_home(word: String) -> String {
    let home = if cfg!(windows) { "${USERPROFILE}" } else { "${HOME}" };
    match word.strip_prefix('~') {
        Some(rest) if rest.is_empty() || rest.starts_with('/') => format!("{home}{rest}"),
        _ => word,
    }
}

fn assignment(word: &str) -> Option<(String, String)> {
    let (name, value) = word.split_once('=')?;
    let is_name = !name.is_empty() && name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
    is_name.then(|| (name.to_owned(), value.to_owned()))
}

fn unnamed(entry: Value) -> Map<String, Value> {
    let name = match entry["url"].as_str() {
        Some(url) => name_from_url(url),
        None => name_from_command(&entry),
    };
    Map::from_iter([(name.unwrap_or_else(|| "server".into()), entry)])
}

fn name_from_url(url: &str) -> Option<String> {
    let url = url::Url::parse(url).ok()?;
    let Some(domain) = url.domain() else { return Some("local".into()) };
    domain.split('.').find(|label| !["www", "mcp", "api"].contains(label)).map(str::to_owned)
}

/// "filesystem" for `npx -y @modelcontextprotocol/server-filesystem@1 /notes`.
fn name_from_command(entry: &Value) -> Option<String> {
    const RUNNERS: [&str; 19] = [
        "npx", "uvx", "uv", "bunx", "pnpm", "dlx", "pipx", "docker", "podman", "node", "deno", "bun", "python",
        "python3", "run", "tool", "exec", "cmd", "c",
    ];
    const TAKES_VALUE: [&str; 9] =
        ["-e", "--env", "-v", "--mount", "--name", "--directory", "--from", "--with", "--python"];
    const FILLER: [&str; 6] = ["mcp", "server", "index", "main", "dist", "build"];
    let args = entry["args"].as_array().into_iter().flatten();
    let words: Vec<&str> = std::iter::once(&entry["command"]).chain(args).filter_map(Value::as_str).collect();
    let last_segment = |word: &'_ str| word.rsplit(['/', '\\']).next().unwrap_or_default().to_owned();
    let (_, subject) = words.iter().enumerate().find(|(index, word)| {
        let is_value = index.checked_sub(1).is_some_and(|previous| TAKES_VALUE.contains(&words[previous]));
        !is_value && !word.starts_with('-') && !RUNNERS.contains(&last_segment(word).as_str())
    })?;
    subject.rsplit(['/', '\\']).find_map(|segment| {
        let stem = segment.trim_start_matches('@').split(['@', ':', '=', '.', ' ']).next()?;
        let kept: Vec<&str> =
            stem.split(['-', '_']).filter(|part| !part.is_empty() && !FILLER.contains(part)).collect();
        Some(kept.join("-")).filter(|name| entry::check_name(name).is_ok())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(text: &str) -> (String, String) {
        let (name, entry) = read(text).unwrap().remove(0);
        (name, entry.unwrap().launch.review().line)
    }

    #[test]
    fn a_name_comes_from_the_package_or_the_host() {
        for (text, name) in [
            ("npx -y @modelcontextprotocol/server-filesystem@1.2 /notes", "filesystem"),
            ("npx @playwright/mcp@latest", "playwright"),
            ("uvx --from git+x mcp-server-git==1", "git"),
            ("docker run -i -e TOKEN ghcr.io/github/github-mcp-server:v1", "github"),
            ("node /opt/weather/build/index.js", "weather"),
            ("https://mcp.linear.app/mcp", "linear"),
        ] {
            assert_eq!(check(text).0, name, "{text}");
        }
    }

    #[test]
    fn what_a_shell_would_fill_in_becomes_a_reference() {
        assert_eq!(check("$ run-it \\\n  \"$DIR/a\" '$KEPT'").1, "run-it '${DIR}/a' '$KEPT'");
    }

    #[test]
    fn a_syntax_error_names_the_line_as_pasted() {
        let error = read("Add this:\n```json\n\"a\": {\n  \"command\" \"x\"\n}\n```").unwrap_err();
        assert!(error.message.contains("line 4"), "{error}");
    }
}
