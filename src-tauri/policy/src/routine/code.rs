//! Tells whether a call carries a shell command or code to run. SQL is neither.

use serde_json::Value;

use super::implied;
use crate::labels::Profile;
use crate::names::{has_any, words};

const LANGUAGES: [&str; 11] =
    ["js", "javascript", "typescript", "python", "lua", "applescript", "powershell", "bash", "sh", "shell", "source"];

/// Whether the tool's name says that it runs what it is given.
pub fn runs_code(tool: &str) -> bool {
    const VERBS: [&str; 7] = ["run", "exec", "execute", "eval", "evaluate", "start", "spawn"];
    const OBJECTS: [&str; 9] =
        ["code", "script", "command", "commands", "cmd", "process", "terminal", "cell", "program"];
    const ALONE: [&str; 8] = ["exec", "eval", "evaluate", "bash", "shell", "powershell", "repl", "interpreter"];
    const TYPING: [&str; 4] = ["send", "write", "type", "interact"];
    const PROMPTS: [&str; 6] = ["terminal", "shell", "process", "repl", "tmux", "stdin"];
    let words = words(tool);
    let has_object = has_any(&words, &OBJECTS) || has_any(&words, &LANGUAGES);
    let ends_with_runner = words.last().is_some_and(|last| ALONE.contains(&last.as_str()));
    let is_named_for_runner =
        matches!(&words[..], [only] if only == "terminal" || (only != "source" && LANGUAGES.contains(&only.as_str())));
    let types_at_prompt = has_any(&words, &TYPING) && has_any(&words, &PROMPTS);
    !has_any(&words, &["sql", "query"])
        && (ends_with_runner || is_named_for_runner || types_at_prompt || (has_any(&words, &VERBS) && has_object))
}

pub fn carries_code(arguments: &Value, tool: Profile) -> bool {
    runs_code(tool.name)
        || holds_code(arguments, "", tool)
        || implied::decoded(arguments).iter().any(|inner| carries_code(inner, tool))
}

fn holds_code(value: &Value, name: &str, tool: Profile) -> bool {
    match value {
        Value::String(text) => !text.trim().is_empty() && is_code(name, text, tool),
        Value::Array(items) => items.iter().any(|item| holds_code(item, name, tool)),
        Value::Object(fields) => {
            let has = |names: &[&str]| names.iter().any(|name| fields.contains_key(*name));
            let is_command = (matches!(name, "command" | "cmd") && !fields.is_empty())
                || (has(&["program", "binary", "bin", "exe", "interpreter"]) && has(&["args", "arguments", "flags"]));
            is_command || fields.iter().any(|(name, field)| holds_code(field, name, tool))
        }
        _ => false,
    }
}

fn is_code(name: &str, text: &str, tool: Profile) -> bool {
    // These words say only what form the thing before them takes, as in `command_line` and `code_to_run`.
    const FORMS: &str = "line lines text string str body content source block input list args arguments to run execute";
    let words = words(name);
    let mut telling = words.iter().rev().filter(|word| !FORMS.split(' ').any(|form| form == *word));
    let Some(last) = telling.next().or(words.last()) else { return false };
    let describes = |wanted: &[&str]| has_any(&words, wanted) || tool.signature.describes(name, wanted);
    // A postal code has a space in it too, but no small letters.
    let is_one_word = || {
        text.len() <= 40
            && text.chars().all(|letter| letter.is_alphanumeric() || "._- ".contains(letter))
            && !(text.contains(' ') && text.contains(char::is_lowercase))
    };
    let may_be_code = match last.trim_end_matches(|letter: char| letter.is_ascii_digit()) {
        "command" | "commands" | "commandline" | "cmd" | "cmds" | "cmdline" | "argv" | "executable" | "entrypoint" => {
            true
        }
        "script" | "scripts" | "eval" | "exec" => true,
        "source" => false,
        language if LANGUAGES.contains(&language) => true,
        // A country's or a stock's code is one short word, and a sum has no names in it.
        "code" | "function" | "program" | "snippet" => !is_one_word() || describes(&["run", "execute", "executed"]),
        "run" | "execute" => !is_one_word(),
        "expression" | "expr" => text.contains(char::is_alphabetic) && !describes(&["cron", "regular", "regex"]),
        _ => false,
    };
    let has_choices = || tool.signature.parameters.get(name).is_some_and(|parameter| parameter.has_choices);
    let is_sql = || describes(&["sql"]) && !describes(&["shell", "bash", "terminal", "python", "javascript"]);
    may_be_code && !has_choices() && !is_sql()
}
