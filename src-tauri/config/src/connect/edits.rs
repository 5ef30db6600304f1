//! Applies a few edits to an app's file, as text, and takes them back while keeping what was edited since.

use std::path::{Path, PathBuf};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use similar::TextMerge;
use wicket_base::{Error, Result};

use super::json::JsonDocument;
use super::toml::TomlDocument;
use crate::import::{items, members};
use crate::{decode, file, too_many_lines_or_values};

const BYTE_ORDER_MARK: &str = "\u{feff}";

/// A file's syntax tree, which keeps comments and layout. A path is a list of keys from the top.
pub(super) trait Document: Sized + ToString {
    /// The error is a clause that names the line, and never quotes it, since it may hold a credential.
    fn parse(text: &str) -> Result<(Self, Value), String>;
    /// Sets a value, and makes the objects that lead to it.
    fn put(&mut self, path: &[String], value: &Value);
    fn remove(&mut self, path: &[String]);
    /// Puts back a value as `original` spells it.
    fn copy(&mut self, path: &[String], original: &Self);
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Edit {
    path: Vec<String>,
    action: Action,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Action {
    Put(Value),
    Remove,
    /// Adds an item to the end of a list.
    Add(Value),
}

fn at<'a>(root: &'a Value, path: &[String]) -> &'a Value {
    path.iter().fold(root, |value, key| &value[key])
}

impl Edit {
    pub fn put(path: &[&str], value: Value) -> Self {
        Self::new(path, Action::Put(value))
    }

    pub fn remove(path: &[&str]) -> Self {
        Self::new(path, Action::Remove)
    }

    pub fn add(path: &[&str], item: Value) -> Self {
        Self::new(path, Action::Add(item))
    }

    fn new(path: &[&str], action: Action) -> Self {
        Self { path: path.iter().map(|key| (*key).to_owned()).collect(), action }
    }

    fn is_done_in(&self, root: &Value) -> bool {
        let now = at(root, &self.path);
        match &self.action {
            Action::Put(value) => now == value,
            Action::Remove => now.is_null(),
            Action::Add(item) => items(now).any(|other| other == item),
        }
    }

    /// Whether the edit can be made without overwriting a value of another type.
    fn fits(&self, root: &Value) -> bool {
        let mut parents = (0..self.path.len()).map(|depth| at(root, &self.path[..depth]));
        let is_list = matches!(at(root, &self.path), Value::Array(_) | Value::Null);
        parents.all(|parent| parent.is_object() || parent.is_null())
            && (is_list || !matches!(self.action, Action::Add(_)))
    }
}

/// One of an app's files, as it was read.
#[derive(Clone)]
pub struct AppFile {
    pub path: PathBuf,
    /// The bytes are absent if there is no such file.
    pub bytes: Option<Vec<u8>>,
    pub text: String,
    pub(super) value: Value,
}

impl AppFile {
    pub fn read(path: &Path) -> Result<Self> {
        if path.exists() && !path.is_file() {
            return Err(Error::invalid(format!("{} is not a file.", path.display())).hint("Move it away."));
        }
        Self::of_bytes(path, path.exists().then(|| file::read(path)).transpose()?)
    }

    pub(super) fn of_bytes(path: &Path, bytes: Option<Vec<u8>>) -> Result<Self> {
        let text = decode(bytes.as_deref().unwrap_or_default())
            .map_err(|line| broken(path, &format!("is not UTF-8 on line {line}")).hint("Save the file as UTF-8."))?
            .into_owned();
        if too_many_lines_or_values(&text) {
            return Err(broken(path, &format!("has {} or lines", wicket_base::json::TOO_MANY_VALUES)));
        }
        let value = match is_toml(path) {
            true => parse::<TomlDocument>(path, &text)?.1,
            false => parse::<JsonDocument>(path, &text)?.1,
        };
        Ok(Self { path: path.into(), bytes, text, value })
    }

    /// Makes the same file with another text. It keeps a UTF-8 byte-order mark.
    fn with_text(&self, text: &str) -> Result<Self> {
        let has_mark = self.bytes.as_ref().is_some_and(|bytes| bytes.starts_with(BYTE_ORDER_MARK.as_bytes()));
        let mark = if has_mark { BYTE_ORDER_MARK } else { "" };
        Self::of_bytes(&self.path, Some(format!("{mark}{text}").into_bytes()))
    }

    /// Returns `None` if the file already is as the edits would make it.
    pub(super) fn changed(&self, mut edits: Vec<Edit>) -> Result<Option<FileChange>> {
        edits.retain(|edit| !edit.is_done_in(&self.value));
        if let Some(edit) = edits.iter().find(|edit| !edit.fits(&self.value)) {
            return Err(broken(&self.path, &format!("has no place for \"{}\"", edit.path.join("."))));
        } else if edits.is_empty() {
            return Ok(None);
        }
        let text = match is_toml(&self.path) {
            true => self.edited::<TomlDocument>(&edits)?,
            false => self.edited::<JsonDocument>(&edits)?,
        };
        let after = self.with_text(&text)?;
        // An edit reaches the first of two equal keys, and the app reads the last.
        if let Some(edit) = edits.iter().find(|edit| !edit.is_done_in(&after.value)) {
            return Err(broken(&self.path, &format!("repeats a key of \"{}\"", edit.path.join("."))));
        }
        Ok(Some(FileChange { before: self.clone(), after, edits }))
    }

    fn edited<D: Document>(&self, edits: &[Edit]) -> Result<String> {
        let (mut document, _) = parse::<D>(&self.path, &self.text)?;
        for Edit { path, action } in edits {
            match action {
                Action::Put(value) => document.put(path, value),
                Action::Remove => document.remove(path),
                Action::Add(item) => document.put(path, &items(at(&self.value, path)).chain([item]).cloned().collect()),
            }
        }
        Ok(document.to_string())
    }
}

/// A file before and after some edits.
#[derive(Clone)]
pub struct FileChange {
    pub before: AppFile,
    pub after: AppFile,
    edits: Vec<Edit>,
}

/// A [`FileChange`] as it is stored, with its bytes in Base64.
#[derive(Serialize, Deserialize)]
struct Stored {
    path: PathBuf,
    before: Option<String>,
    after: Option<String>,
    edits: Vec<Edit>,
}

impl FileChange {
    pub fn to_stored(&self) -> Result<String> {
        let encoded = |file: &AppFile| file.bytes.as_ref().map(|bytes| BASE64_STANDARD.encode(bytes));
        let path = self.before.path.clone();
        let stored =
            Stored { path, before: encoded(&self.before), after: encoded(&self.after), edits: self.edits.clone() };
        serde_json::to_string(&stored).map_err(|cause| Error::other(format!("A file could not be saved: {cause}.")))
    }

    pub fn from_stored(text: &str) -> Result<Self> {
        let damaged = || Error::other("Wicket's copy of the app's file is damaged.");
        let Stored { path, before, after, edits } = serde_json::from_str(text).map_err(|_| damaged())?;
        let file = |encoded: Option<String>| {
            let bytes = encoded.map(|encoded| BASE64_STANDARD.decode(encoded)).transpose();
            AppFile::of_bytes(&path, bytes.map_err(|_| damaged())?)
        };
        Ok(Self { before: file(before)?, after: file(after)?, edits })
    }

    /// Takes the edits back from the file as it is `now`. If nobody has touched it since, every byte comes back.
    pub fn undone(&self, now: &AppFile) -> Result<AppFile> {
        if now.bytes.is_none() && self.edits.iter().all(|edit| edit.action != Action::Remove) {
            // The person has deleted the file, and it is owed no server.
            return Ok(now.clone());
        } else if now.bytes == self.after.bytes || now.bytes == self.before.bytes || now.bytes.is_none() {
            return Ok(self.before.clone());
        }
        let by_keys = now.with_text(&match is_toml(&now.path) {
            true => self.undone_by_keys::<TomlDocument>(now)?,
            false => self.undone_by_keys::<JsonDocument>(now)?,
        })?;
        // A merge of lines also puts each entry back beside its comments, but only the keys say what is right.
        let merge = TextMerge::from_lines(self.after.text.as_str(), now.text.as_str(), self.before.text.as_str());
        let by_lines = (!merge.is_conflicted()).then(|| now.with_text(&merge.to_string()).ok()).flatten();
        Ok(by_lines.filter(|merged| merged.value == by_keys.value).unwrap_or(by_keys))
    }

    fn undone_by_keys<D: Document>(&self, now: &AppFile) -> Result<String> {
        let (original, _) = parse::<D>(&now.path, &self.before.text)?;
        let (mut document, _) = parse::<D>(&now.path, &now.text)?;
        // Servers come back before the gateway goes, so that the object that holds them keeps its place.
        let (removals, others): (Vec<_>, Vec<_>) = self.edits.iter().partition(|edit| edit.action == Action::Remove);
        for Edit { path, action } in removals.into_iter().chain(others).filter(|edit| edit.fits(&now.value)) {
            let current = at(&now.value, path);
            match action {
                // The person has since given the app another server of this name.
                Action::Remove if !current.is_null() => {}
                Action::Add(_) | Action::Put(_) if current.is_null() => {}
                Action::Add(item) => {
                    document.put(path, &items(current).filter(|other| *other != item).cloned().collect())
                }
                _ if at(&self.before.value, path).is_null() => document.remove(path),
                Action::Put(value) => match taken_back(at(&self.before.value, path), value, current) {
                    kept if kept == *at(&self.before.value, path) => document.copy(path, &original),
                    kept => document.put(path, &kept),
                },
                Action::Remove => document.copy(path, &original),
            }
        }
        // What was made only to hold an edit goes once it is empty.
        for Edit { path, .. } in self.edits.iter().filter(|edit| edit.action != Action::Remove) {
            for made in (1..=path.len()).rev().map(|depth| &path[..depth]) {
                let (_, value) = parse::<D>(&now.path, &document.to_string())?;
                let held = at(&value, made);
                let is_empty =
                    held.as_array().is_some_and(Vec::is_empty) || held.as_object().is_some_and(|it| it.is_empty());
                if is_empty && at(&self.before.value, made).is_null() {
                    document.remove(made);
                }
            }
        }
        Ok(document.to_string())
    }
}

/// Returns `now` without the change from `before` to `after`. Settings that the change left alone stay as they are now.
fn taken_back(before: &Value, after: &Value, now: &Value) -> Value {
    if before == after {
        return now.clone();
    } else if !after.is_object() || !now.is_object() {
        return before.clone();
    }
    let keys = members(now).chain(members(before)).map(|(key, _)| key);
    let fields = keys.map(|key| (key.clone(), taken_back(&before[key], &after[key], &now[key])));
    let fields: serde_json::Map<_, _> = fields.filter(|(_, value)| !value.is_null()).collect();
    if fields.is_empty() { before.clone() } else { fields.into() }
}

fn is_toml(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "toml")
}

fn parse<D: Document>(path: &Path, text: &str) -> Result<(D, Value)> {
    D::parse(text).map_err(|cause| broken(path, &format!("does not parse: {cause}")))
}

fn broken(path: &Path, problem: &str) -> Error {
    Error::invalid(format!("{} {problem}.", path.display()))
        .hint("Correct the file, and try again. Wicket has not changed it.")
}
