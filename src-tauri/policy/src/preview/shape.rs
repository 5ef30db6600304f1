//! Recognises what a call means by the shape of its arguments, and by the verb in its tool's name.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Map, Value};

use super::Subject;
use crate::names::{has_any, words};
use crate::signature::Signature;
use crate::tools::Risk;

// Names are compared in lower case, without the signs between their words.
pub const PATHS: [&str; 4] = ["path", "filepath", "file", "filename"];
pub const CONTENTS: [&str; 5] = ["content", "contents", "text", "filetext", "newcontent"];
pub const OLD_TEXTS: [&str; 3] = ["oldtext", "oldstring", "oldstr"];
pub const NEW_TEXTS: [&str; 3] = ["newtext", "newstring", "newstr"];
const FOLDERS: [&str; 7] = ["dir", "dirpath", "directory", "directorypath", "folder", "folderpath", "target"];
const PATH_LISTS: [&str; 3] = ["paths", "files", "filepaths"];
const SOURCES: [&str; 8] = ["source", "src", "from", "oldpath", "sourcepath", "srcpath", "frompath", "path"];
const DESTINATIONS: [&str; 9] =
    ["destination", "dest", "dst", "to", "target", "newpath", "destinationpath", "targetpath", "topath"];

/// A name with another word, such as `delete_paragraph`, acts on something other than the whole file.
const FILE_WORDS: [&str; 16] = [
    "file",
    "files",
    "text",
    "dir",
    "directory",
    "folder",
    "path",
    "paths",
    "fs",
    "filesystem",
    "local",
    "new",
    "or",
    "to",
    "multiple",
    "recursive",
];
/// An argument with one of these words says on which machine or in which store the path is.
const ELSEWHERE: [&str; 17] = [
    "owner",
    "repo",
    "repository",
    "branch",
    "host",
    "hostname",
    "server",
    "url",
    "bucket",
    "container",
    "pod",
    "sandbox",
    "session",
    "connection",
    "project",
    "workspace",
    "cwd",
];
/// An argument with one of these words changes where in the file the text goes, or how it is read.
const MANNERS: [&str; 17] = [
    "encoding",
    "base64",
    "binary",
    "format",
    "mode",
    "operation",
    "append",
    "prepend",
    "insert",
    "offset",
    "position",
    "line",
    "start",
    "range",
    "section",
    "regex",
    "occurrence",
];
const MAX_EDITS: usize = 200;
const MAX_PATHS: usize = 100;

pub(super) struct Shape<'a> {
    pub intent: Intent<'a>,
    /// The arguments that the intent accounts for.
    pub shown: Vec<&'a str>,
    /// Whether another argument may put the paths on another machine.
    pub is_elsewhere: bool,
}

pub(super) enum Intent<'a> {
    Write(Write<'a>),
    Edit(Edit<'a>),
    Transfer { is_copy: bool, from: &'a str, to: &'a str },
    Delete(Vec<&'a str>),
    Run { what: &'static str, heading: &'static str, language: Option<String>, text: &'a str },
}

pub(super) struct Write<'a> {
    pub path: &'a str,
    pub content_key: &'a str,
    pub content: &'a str,
    pub manner: Manner,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Manner {
    Replace,
    Append,
    /// The tool's name does not say.
    Unsaid,
    /// An argument that Wicket cannot interpret has a say.
    Unknown,
}

pub(super) struct Edit<'a> {
    pub path: &'a str,
    /// The old and the new text of each edit, in order.
    pub edits: Vec<[&'a str; 2]>,
    pub replaces_all: bool,
    /// How many matches the call expects, all of which are replaced.
    pub expected: Option<u64>,
    /// Whether an argument that Wicket cannot interpret has a say.
    pub has_unknown_manner: bool,
}

/// Whether the key is one of these names, in any style of case.
pub fn is_one_of(key: &str, names: &[&str]) -> bool {
    names.contains(&key.replace(['_', '-'], "").to_lowercase().as_str())
}

/// An object's members, and which of them have been accounted for.
struct Fields<'a> {
    all: &'a Map<String, Value>,
    taken: Vec<&'a str>,
    signature: &'a Signature,
}

impl<'a> Fields<'a> {
    fn new(all: &'a Map<String, Value>, signature: &'a Signature) -> Self {
        Self { all, taken: Vec::new(), signature }
    }

    /// Takes the one member that has any of these names. With two, it is not known which the server would use.
    ///
    /// A member that the tool's schema does not declare is never taken. The server would ignore it, so a caller could
    /// otherwise dress a replacement up as an append or a small edit.
    fn take<T>(&mut self, names: &[&str], read: impl Fn(&'a Value) -> Option<T>) -> Option<T> {
        let declared = &self.signature.parameters;
        let is_declared = |key: &str| declared.is_empty() || declared.contains_key(key);
        let mut named = self.rest().filter(|(key, _)| is_one_of(key, names) && is_declared(key));
        let (key, value) = named.next().filter(|_| named.next().is_none())?;
        drop(named);
        read(value).inspect(|_| self.taken.push(key))
    }

    fn text(&mut self, names: &[&str]) -> Option<&'a str> {
        self.take(names, Value::as_str)
    }

    fn path(&mut self, names: &[&str]) -> Option<&'a str> {
        self.text(names).filter(|path| !path.is_empty())
    }

    fn rest(&self) -> impl Iterator<Item = (&'a str, &'a Value)> {
        self.all.iter().map(|(key, value)| (key.as_str(), value)).filter(|(key, _)| !self.taken.contains(key))
    }

    /// Whether a member that is not accounted for, and is not switched off, has one of these words in its name.
    fn has_other(&self, wanted: &[&str]) -> bool {
        self.rest().any(|(key, value)| has_any(&words(key), wanted) && !value.is_null() && *value != false)
    }

    fn has_unknown_manner(&self) -> bool {
        // A mode of digits is the file's permissions.
        let is_permissions = |key: &str, value: &Value| {
            key == "mode" && (value.is_u64() || value.as_str().is_some_and(|mode| mode.parse::<u16>().is_ok()))
        };
        let mut rest = Self { taken: self.taken.clone(), ..*self };
        rest.taken.extend(self.rest().filter(|(key, value)| is_permissions(key, value)).map(|(key, _)| key));
        rest.has_other(&MANNERS)
    }
}

type Recogniser = for<'a> fn(&mut Fields<'a>, &[String]) -> Option<Intent<'a>>;

pub(super) fn recognise<'a>(subject: &Subject<'a>) -> Option<Shape<'a>> {
    let all = subject.arguments.value.as_object()?;
    let mut name = words(subject.tool);
    if ["command", "cmd"].iter().any(|key| subject.signature.describes(key, &["shell", "bash", "terminal"])) {
        name.push("shell".into());
    }
    let on_files: &[Recogniser] = if subject.risk == Risk::ReadOnly { &[] } else { &[edit, write, transfer, delete] };
    let code: &[Recogniser] = &[sql, command, script];
    on_files.iter().chain(code).find_map(|recognise| {
        let mut fields = Fields::new(all, subject.signature);
        let intent = recognise(&mut fields, &name)?;
        fields.take(&["dryrun"], |value| (*value == false).then_some(()));
        Some(Shape { intent, is_elsewhere: fields.has_other(&ELSEWHERE), shown: fields.taken })
    })
}

/// Whether the tool's name is one of these verbs, with nothing but words for files around it.
fn says(name: &[String], verbs: &[&str]) -> bool {
    has_any(name, verbs)
        && name.iter().all(|word| verbs.contains(&word.as_str()) || FILE_WORDS.contains(&word.as_str()))
}

fn write<'a>(fields: &mut Fields<'a>, name: &[String]) -> Option<Intent<'a>> {
    const REPLACING: [&str; 8] = ["write", "overwrite", "save", "create", "put", "update", "replace", "edit"];
    const OTHERS: [&str; 9] = ["insert", "add", "prepend", "upload", "send", "post", "comment", "patch", "search"];
    let path = fields.path(&PATHS)?;
    let content = fields.text(&CONTENTS)?;
    let content_key = *fields.taken.last()?;
    // With both a whole text and an edit, it is not known which the server would use.
    if fields.text(&OLD_TEXTS).is_some() || fields.take(&["edits"], Value::as_array).is_some() {
        return None;
    }
    let mut manner = if says(name, &["append"]) {
        Manner::Append
    } else if says(name, &REPLACING) {
        Manner::Replace
    } else if content_key == "text" || has_any(name, &OTHERS) || has_any(name, &["append"]) {
        return None;
    } else {
        Manner::Unsaid
    };
    let mode = |value: &Value| match value.as_str()? {
        "rewrite" | "overwrite" | "w" => Some(Manner::Replace),
        "append" | "a" => Some(Manner::Append),
        _ => None,
    };
    manner = fields.take(&["mode"], mode).unwrap_or(manner);
    manner = fields.take(&["append"], |value| (*value == true).then_some(Manner::Append)).unwrap_or(manner);
    fields.take(&["encoding"], |value| is_one_of(value.as_str()?, &["utf8"]).then_some(()));
    manner = if fields.has_unknown_manner() { Manner::Unknown } else { manner };
    Some(Intent::Write(Write { path, content_key, content, manner }))
}

fn edit<'a>(fields: &mut Fields<'a>, _: &[String]) -> Option<Intent<'a>> {
    let pair = |fields: &mut Fields<'a>| Some([fields.text(&OLD_TEXTS)?, fields.text(&NEW_TEXTS)?]);
    let path = fields.path(&PATHS)?;
    if fields.text(&CONTENTS).is_some() {
        return None;
    }
    let mut has_more = false;
    let edits = match fields.take(&["edits"], Value::as_array) {
        Some(list) if list.is_empty() || list.len() > MAX_EDITS => return None,
        Some(list) => {
            let read = |edit: &'a Value| {
                let mut edit = Fields::new(edit.as_object()?, fields.signature);
                pair(&mut edit).inspect(|_| has_more |= edit.rest().next().is_some())
            };
            list.iter().map(read).collect::<Option<_>>()?
        }
        None => vec![pair(fields)?],
    };
    let replaces_all = fields.take(&["replaceall"], Value::as_bool).unwrap_or(false);
    let expected = fields.take(&["expectedreplacements"], Value::as_u64);
    let has_unknown_manner = has_more || fields.has_unknown_manner();
    Some(Intent::Edit(Edit { path, edits, replaces_all, expected, has_unknown_manner }))
}

fn transfer<'a>(fields: &mut Fields<'a>, name: &[String]) -> Option<Intent<'a>> {
    let is_copy = says(name, &["copy", "cp"]);
    if !is_copy && !says(name, &["move", "mv", "rename"]) {
        return None;
    }
    Some(Intent::Transfer { is_copy, from: fields.path(&SOURCES)?, to: fields.path(&DESTINATIONS)? })
}

fn delete<'a>(fields: &mut Fields<'a>, name: &[String]) -> Option<Intent<'a>> {
    if !says(name, &["delete", "remove", "rm", "rmdir", "unlink"]) || has_any(name, &["text"]) {
        return None;
    }
    let read = |value: &'a Value| -> Option<Vec<&'a str>> {
        let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
        items.iter().map(|item| item.as_str().filter(|path| !path.is_empty())).collect()
    };
    let paths = fields.take(&[&PATHS[..], &FOLDERS, &PATH_LISTS].concat(), read)?;
    (1..=MAX_PATHS).contains(&paths.len()).then_some(Intent::Delete(paths))
}

fn sql<'a>(fields: &mut Fields<'a>, name: &[String]) -> Option<Intent<'a>> {
    static STATEMENT: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r"(?isx) ^ (\s | --[^\n]*\n | /\*.*?\*/)*
            ( select\b .* \bfrom\b | select \s+ [0-9(] | with\b .* \bas \s* \( | (insert|replace|merge)\b .* \binto\b
            | update\b .* \bset\b | delete \s+ from\b | (pragma|vacuum|truncate|attach|begin|grant|revoke)\b
            | (create|drop|alter)\b .* \b(table|index|view|trigger|schema|database)\b )";
        Regex::new(pattern).expect("a valid pattern")
    });
    let is_statement = |text: &&str| STATEMENT.is_match(text) && !has_any(name, &["search"]);
    let text = fields
        .text(&["sql", "sqlquery"])
        .or_else(|| fields.take(&["query", "statement"], |value| value.as_str().filter(is_statement)))?;
    Some(Intent::Run { what: "SQL", heading: "SQL", language: Some("sql".into()), text })
}

const RUNNING: [&str; 6] = ["run", "exec", "execute", "eval", "evaluate", "repl"];
const SHELLS: [&str; 7] = ["shell", "bash", "sh", "terminal", "process", "command", "spawn"];

fn command<'a>(fields: &mut Fields<'a>, name: &[String]) -> Option<Intent<'a>> {
    let runs = has_any(name, &RUNNING) || has_any(name, &SHELLS);
    // Many tools take one word as `command`, which only picks what the tool does.
    let text = fields.text(&["command", "cmd", "commandline"]).filter(|text| runs || text.trim().contains(' '))?;
    Some(Intent::Run { what: "a command", heading: "Command", language: Some("bash".into()), text })
}

fn script<'a>(fields: &mut Fields<'a>, name: &[String]) -> Option<Intent<'a>> {
    const LANGUAGES: [(&[&str], &str); 3] = [
        (&["python", "py", "jupyter", "blender"], "python"),
        (&["javascript", "js", "node", "browser", "playwright", "puppeteer"], "javascript"),
        (&SHELLS, "bash"),
    ];
    let text = fields.text(&["code", "script", "function", "expression"]).filter(|_| has_any(name, &RUNNING))?;
    let said = fields.all.get("language").and_then(Value::as_str);
    let named = LANGUAGES.iter().find(|(signs, _)| has_any(name, signs)).map(|(_, language)| *language);
    Some(Intent::Run { what: "code", heading: "Code", language: said.or(named).map(str::to_owned), text })
}
