//! Tells whether a call carries a shell command or code to run. SQL is neither.

use serde_json::Value;

use crate::labels::Profile;
use crate::names::{has_any, words};

const LANGUAGES: [&str; 11] =
    ["js", "javascript", "typescript", "python", "lua", "applescript", "powershell", "bash", "sh", "shell", "source"];

/// Whether the tool's name says that it runs what it is given.
pub fn runs_code(tool: &str) -> bool {
    const VERBS: [&str; 7] = ["run", "exec", "execute", "eval", "evaluate", "start", "spawn"];
    const OBJECTS: [&str; 7] = ["code", "script", "command", "commands", "cmd", "process", "terminal"];
    const ALONE: [&str; 7] = ["exec", "eval", "evaluate", "bash", "shell", "powershell", "repl"];
    let words = words(tool);
    let has_object = has_any(&words, &OBJECTS) || has_any(&words, &LANGUAGES);
    let ends_with_runner = words.last().is_some_and(|last| ALONE.contains(&last.as_str()));
    !has_any(&words, &["sql", "query"]) && (ends_with_runner || (has_any(&words, &VERBS) && has_object))
}

pub fn carries_code(arguments: &Value, tool: Profile) -> bool {
    runs_code(tool.name) || holds_code(arguments, "", tool)
}

fn holds_code(value: &Value, name: &str, tool: Profile) -> bool {
    match value {
        Value::String(text) => !text.trim().is_empty() && is_code(name, text, tool),
        Value::Array(items) => items.iter().any(|item| holds_code(item, name, tool)),
        Value::Object(fields) => fields.iter().any(|(name, field)| holds_code(field, name, tool)),
        _ => false,
    }
}

fn is_code(name: &str, text: &str, tool: Profile) -> bool {
    let words = words(name);
    let mut telling =
        words.iter().rev().filter(|word| !["line", "text", "string", "body", "content"].contains(&word.as_str()));
    let Some(last) = telling.next() else { return false };
    let describes = |wanted: &[&str]| has_any(&words, wanted) || tool.signature.describes(name, wanted);
    let is_one_word =
        || text.len() <= 40 && text.chars().all(|letter| letter.is_alphanumeric() || "._- ".contains(letter));
    let may_be_code = match last.as_str() {
        "command" | "commands" | "commandline" | "cmd" | "cmds" | "cmdline" | "argv" | "executable" | "entrypoint" => {
            true
        }
        "script" | "scripts" | "eval" | "exec" => true,
        "source" => false,
        language if LANGUAGES.contains(&language) => true,
        // A country's or a stock's code is one short word, and a sum has no names in it.
        "code" | "function" | "program" | "snippet" => !is_one_word() || describes(&["run", "execute", "executed"]),
        "expression" | "expr" => text.contains(char::is_alphabetic) && !describes(&["cron", "regular", "regex"]),
        _ => false,
    };
    let has_choices = || tool.signature.parameters.get(name).is_some_and(|parameter| parameter.has_choices);
    let is_sql = || describes(&["sql"]) && !describes(&["shell", "bash", "terminal"]);
    may_be_code && !has_choices() && !is_sql()
}
