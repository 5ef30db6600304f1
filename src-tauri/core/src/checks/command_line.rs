//! Writes a call as a `wicket call` line that is safe to paste into a terminal.

use wicket_base::text::visible;
use wicket_base::{Error, Result};

pub(super) fn command_line(
    server: &str,
    tool: &str,
    project: Option<&str>,
    arguments: &str,
    quote: fn(&str) -> String,
) -> Result<String> {
    // Pasted into a terminal, a control character acts whatever quotes are around it.
    for (what, name) in
        [("server's name", server), ("tool's name", tool), ("project's path", project.unwrap_or_default())]
    {
        if visible(name) != name || name.contains(['\n', '\t']) {
            return Err(Error::invalid(format!("The {what} has hidden characters, which are not safe in a terminal.")));
        }
    }
    let escape = |letter: char| match letter.to_string() {
        plain if visible(&plain) == plain => plain,
        hidden => hidden.encode_utf16().map(|unit| format!("\\u{unit:04x}")).collect(),
    };
    let names = format!("{} {}", quote(server), quote(tool));
    let mut option = match arguments {
        "{}" => String::new(),
        _ => format!(" --args {}", quote(&arguments.chars().map(escape).collect::<String>())),
    };
    option.extend(project.map(|folder| format!(" --project {}", quote(folder))));
    let looks_like_option = server.starts_with('-') || tool.starts_with('-');
    Ok(if looks_like_option {
        format!("wicket call{option} -- {names}")
    } else {
        format!("wicket call {names}{option}")
    })
}

/// Quotes a word for PowerShell, which treats curly quotes as straight ones.
pub(super) fn quote_for_powershell(word: &str) -> String {
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "-_".contains(letter);
    if word.starts_with(|first: char| first.is_ascii_alphabetic()) && word.chars().all(is_plain) {
        return word.to_owned();
    }
    let doubled =
        word.chars().flat_map(|letter| std::iter::repeat_n(letter, 1 + usize::from("'‘’‚‛".contains(letter))));
    format!("'{}'", doubled.collect::<String>())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn powershell_gets_every_kind_of_single_quote_doubled() {
        let line = command_line("my notes", "add", None, r#"{"a":"it's ’$x"}"#, quote_for_powershell).unwrap();
        assert_eq!(line, r#"wicket call 'my notes' add --args '{"a":"it''s ’’$x"}'"#);
    }

    #[test]
    fn hidden_characters_never_reach_a_terminal() {
        let line = command_line("a", "b", None, "{\"c\":\"\u{9b}\u{e0041}\"}", str::to_owned).unwrap();
        assert_eq!(line, r#"wicket call a b --args {"c":"\u009b\udb40\udc41"}"#);
        assert!(command_line("a", "b\n", None, "{}", str::to_owned).is_err());
    }
}
