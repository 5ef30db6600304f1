//! Finds the paths among a call's arguments by their names and shapes, without reading the disk.

use std::path::{Path, PathBuf};

use indexmap::{IndexMap, IndexSet};
use serde_json::Value;
use url::Url;
use wicket_base::paths::with_home;

use crate::names::{has_any, last_name, words};
use crate::signature::Signature;
use crate::tools::Risk;

/// A file or folder that a call names.
#[derive(Debug, Clone, PartialEq)]
pub struct NamedPath<'a> {
    /// The argument, with dots for nested ones.
    pub key: String,
    /// The path as the call spells it.
    pub text: &'a str,
    /// The folder that the same call gives for its relative paths, such as Git's `repo_path`.
    pub base: Option<&'a str>,
}

impl NamedPath<'_> {
    /// Returns the absolute path, with `~` and a `file:` URL expanded. It follows no link and leaves `..` in place.
    ///
    /// A relative path starts at the call's own base, or else at `working_folder`. With neither, there is no answer.
    pub fn locate(&self, working_folder: Option<&Path>, home: &Path) -> Option<PathBuf> {
        let expand = |text: &str| match Url::parse(text) {
            Ok(url) if url.scheme() == "file" => url.to_file_path().ok(),
            _ => Some(with_home(text, home)),
        };
        let mut path = working_folder.map(Path::to_owned).unwrap_or_default();
        for part in self.base.into_iter().chain([self.text]) {
            path.push(expand(part)?);
        }
        path.is_absolute().then_some(path)
    }

    /// Whether the argument is meant for a path. Any other, such as a note's title, may only look like one.
    pub fn is_meant_as_path(&self, signature: &Signature) -> bool {
        const NOUNS: [&str; 7] = ["path", "paths", "file", "files", "filename", "folder", "directory"];
        self.key.split('.').any(names_path) || is_base(&self.key) || signature.describes(last_name(&self.key), &NOUNS)
    }

    /// Whether this is the folder in which the call works, and not something that it works on.
    pub fn is_base(&self) -> bool {
        is_base(&self.key)
    }

    pub fn is_repository(&self) -> bool {
        has_any(&words(last_name(&self.key)), &["repo", "repository"])
    }

    /// Whether the call writes to this path even if its tool claims only to read.
    pub fn is_output(&self, signature: &Signature) -> bool {
        const NAMES: [&str; 9] = ["output", "out", "outfile", "outdir", "save", "export", "dest", "dst", "destination"];
        const VERBS: [&str; 9] =
            ["save", "saves", "saved", "write", "writes", "written", "output", "export", "download"];
        let name = last_name(&self.key);
        has_any(&words(name), &NAMES) || signature.describes(name, &VERBS)
    }
}

/// Returns every file and folder that a call names, in the order of its arguments.
pub fn named_paths(arguments: &Value) -> Vec<NamedPath<'_>> {
    let found = path_arguments(arguments);
    let base = found.iter().find(|(key, _)| is_base(key)).and_then(|(_, texts)| texts.first().copied());
    let is_web_address = |text: &str| Url::parse(text).is_ok_and(|url| matches!(url.scheme(), "http" | "https"));
    let mut paths = Vec::new();
    for (key, texts) in &found {
        let base = base.filter(|_| !is_base(key));
        // A server that takes a URL for a path still reads its `..`, so such a text stays a path.
        let texts = texts.iter().filter(|text| !text.is_empty() && (!is_web_address(text) || text.contains("..")));
        paths.extend(texts.map(|text| NamedPath { key: key.clone(), text, base }));
    }
    paths
}

/// Whether a call may change a file: its tool is not read-only, or it names an output file.
pub fn may_write(risk: Risk, signature: &Signature, arguments: &Value) -> bool {
    risk != Risk::ReadOnly || named_paths(arguments).iter().any(|path| path.is_output(signature))
}

/// Whether the argument gives the folder in which the call works.
pub(crate) fn is_base(key: &str) -> bool {
    const BASES: [&str; 7] =
        ["cwd", "repopath", "repositorypath", "workdir", "workingdir", "workingdirectory", "projectroot"];
    BASES.contains(&words(key).concat().as_str())
}

pub(crate) fn names_path(key: &str) -> bool {
    const ENDINGS: [&str; 7] = ["path", "filename", "dir", "directory", "directorie", "folder", "destination"];
    const WORDS: [&str; 7] = ["file", "source", "src", "dst", "dest", "cwd", "root"];
    let has_word = |word: &&str| {
        key.strip_suffix('s').unwrap_or(key).ends_with(&format!("{}{}", word[..1].to_uppercase(), &word[1..]))
    };
    let lower = key.to_lowercase();
    let last = lower.rsplit(['_', '-']).next().unwrap_or_default();
    let last = last.strip_suffix('s').unwrap_or(last);
    ENDINGS.iter().any(|ending| last.ends_with(ending)) || WORDS.contains(&last) || WORDS.iter().any(has_word)
}

pub(crate) fn looks_like_path(text: &str) -> bool {
    let is_prose = text.contains('\n') || ["/*", "// "].iter().any(|start| text.starts_with(start));
    let starts_with = |starts: &[&str]| starts.iter().any(|start| text.starts_with(start));
    // Elsewhere than on Windows, such a start is likelier a regular expression, and could name no other folder.
    let starts =
        starts_with(&["/", "~/", "./", "../", r"\\", "file:"]) || cfg!(windows) && starts_with(&[r"~\", r".\", r"..\"]);
    !is_prose && (starts || matches!(text, "~" | "..") || matches!(text.get(1..3), Some(":\\" | ":/")))
}

/// Whether an argument such as `newText`, `old_string` or `content` holds text to write, whatever that looks like.
pub(crate) fn names_text(name: &str) -> bool {
    const TEXTS: [&str; 9] =
        ["text", "content", "contents", "replacement", "diff", "patch", "message", "comment", "description"];
    let words = words(name);
    let words: Vec<&str> = words.iter().map(String::as_str).collect();
    match words[..] {
        ["old" | "new", "string" | "str"] => true,
        // `file_text` is the text of a file, but `path_text` is a path.
        [ref first @ .., last] => {
            TEXTS.contains(&last) && first.iter().all(|word| matches!(*word, "file" | "source") || !names_path(word))
        }
        [] => false,
    }
}

/// Returns the paths in the arguments, by dotted key. A key counts if it is named like a path, or if it holds a path
/// and is not named like text. Conditions of rules speak of these keys; all else uses [`named_paths`].
pub(crate) fn path_arguments(arguments: &Value) -> IndexMap<String, Vec<&str>> {
    let mut found = Found::default();
    found.collect(arguments, "", false);
    let Found { mut strings, path_shaped } = found;
    strings.retain(|key, _| names_path(last_name(key)) || path_shaped.contains(key));
    strings
}

#[derive(Default)]
struct Found<'a> {
    /// Every string, by dotted key.
    strings: IndexMap<String, Vec<&'a str>>,
    /// The keys that hold something shaped like a path.
    path_shaped: IndexSet<String>,
}

impl<'a> Found<'a> {
    fn add(&mut self, key: &str, text: &'a str, is_path_shaped: bool) {
        self.strings.entry(key.to_owned()).or_default().push(text);
        if is_path_shaped {
            self.path_shaped.insert(key.to_owned());
        }
    }

    fn collect(&mut self, value: &'a Value, key: &str, is_text: bool) {
        match value {
            Value::String(text) => self.add(key, text, !is_text && looks_like_path(text)),
            Value::Array(items) => items.iter().for_each(|item| self.collect(item, key, is_text)),
            Value::Object(fields) => {
                for (name, field) in fields {
                    let inner = if key.is_empty() { name.clone() } else { format!("{key}.{name}") };
                    // A map from path to content names its files in its keys.
                    if looks_like_path(name) {
                        self.add(&inner, name, true);
                    }
                    self.collect(field, &inner, names_text(name));
                }
            }
            _ => {}
        }
    }
}

/// The three places that a program may take a path to mean.
#[derive(Debug, Clone, PartialEq)]
pub struct Readings {
    /// The path as the OS resolves it.
    pub real: PathBuf,
    /// The path with `..` taken out first, as Node and Go do, and then resolved.
    pub tidied: PathBuf,
    /// The path with `..` taken out and no link followed.
    pub written: PathBuf,
    /// Whether `real` is a folder that exists.
    pub is_folder: bool,
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn path_arguments_are_found_by_name_and_by_shape() {
        let arguments = json!({
            "source": "a", "outputFile": "b", "edits": [{"file_path": "c"}], "to": "/d", "profile": "e", "content": "/* f */"
        });
        assert_eq!(
            path_arguments(&arguments).keys().collect::<Vec<_>>(),
            ["source", "outputFile", "edits.file_path", "to"]
        );
    }

    #[test]
    fn a_dot_and_a_backslash_begin_a_path_only_on_windows() {
        assert_eq!(looks_like_path(r".\d+"), cfg!(windows));
    }

    #[test]
    #[cfg(unix)]
    fn a_named_path_is_located_from_the_calls_own_base_the_working_folder_or_the_home() {
        let located = |arguments: Value, working_folder: Option<&str>| -> Vec<Option<PathBuf>> {
            let locate = |path: &NamedPath| path.locate(working_folder.map(Path::new), Path::new("/home"));
            named_paths(&arguments).iter().map(locate).collect()
        };
        let some = |paths: &[&str]| paths.iter().map(|path| Some(PathBuf::from(path))).collect::<Vec<_>>();
        let git = json!({"repo_path": "/repo", "files": ["a", "/b"]});
        assert_eq!(located(git, Some("/work")), some(&["/repo", "/repo/a", "/b"]));
        let mixed = json!({"paths": ["a", "~/b", "file:///c%20d", "", "https://example.com/e"]});
        assert_eq!(located(mixed, Some("/work")), some(&["/work/a", "/home/b", "/c d"]));
        assert_eq!(located(json!({"path": "a"}), None), [None]);
    }

    #[test]
    fn a_read_only_tool_may_write_when_it_is_given_an_output_file() {
        let properties = json!({"filename": {"description": "Save snapshot to markdown file"}, "path": {}});
        let signature = Signature::of(&json!({"inputSchema": {"properties": properties}}));
        for (arguments, writes) in [
            (json!({}), false),
            (json!({"path": "a"}), false),
            (json!({"filename": "a"}), true),
            (json!({"outputPath": "a"}), true),
        ] {
            assert_eq!(may_write(Risk::ReadOnly, &signature, &arguments), writes, "{arguments}");
        }
        assert!(may_write(Risk::Undeclared, &signature, &json!({})));
    }
}
