//! Reads and edits `mcp.json`, keeping its comments, layout and unknown keys.

use std::io::{ErrorKind, Read};
use std::path::Path;

use indexmap::IndexMap;
use jsonc_parser::cst::{CstInputValue, CstNode, CstObject, CstObjectProp, CstRootNode};
use serde_json::{Map, Value};
use wicket_base::files::Replacement;
use wicket_base::limits::MAX_BYTES;
use wicket_base::{Error, ErrorCode, Result};

use crate::settings::ServerEntry;
use crate::{JSONC, decode, entry};

const SERVERS_KEY: &str = "mcpServers";

/// The entries by name, in the file's order. A bad entry does not affect the others.
pub type Entries = IndexMap<String, Result<ServerEntry>>;

/// Reads the file's bytes. A missing file reads as empty.
pub fn read(path: &Path) -> Result<Vec<u8>> {
    // The file is read for every call, and this capacity lets most files fit in one read.
    let mut bytes = Vec::with_capacity(16 << 10);
    match std::fs::File::open(path).and_then(|file| file.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes)) {
        Err(cause) if cause.kind() != ErrorKind::NotFound => Err(Error::file("read", path, cause)),
        _ if bytes.len() > MAX_BYTES => Err(broken(path, "is larger than the limit of 64 MiB")),
        _ => Ok(bytes),
    }
}

/// Writes `new`, and keeps `old` beside it as `mcp.json.bak`. Neither changes unless both fit on the disk.
/// The caller holds the file's lock.
pub fn write(path: &Path, old: &[u8], new: &str) -> Result<()> {
    let backup = path.with_extension("json.bak");
    Replacement::sweep(path);
    Replacement::sweep(&backup);
    let replacement = Replacement::write(path, new.as_bytes())?;
    if !old.is_empty() {
        Replacement::write(&backup, old)?.commit()?;
    }
    replacement.commit()
}

fn broken(path: &Path, problem: &str) -> Error {
    Error::new(ErrorCode::Config, format!("{} {problem}.", path.display()))
        .hint("Correct the file and save it. Wicket will not change it until then.")
}

pub struct Document(CstRootNode);

impl Document {
    /// Parses the file, and refuses one that holds no JSON if it `had_servers`. An editor that saves it empties it or
    /// moves it away first, and that moment must not read as "no servers".
    pub fn parse_whole(path: &Path, bytes: &[u8], had_servers: bool) -> Result<Self> {
        let document = Self::parse(path, bytes)?;
        if had_servers && document.0.value().is_none() {
            return Err(broken(path, "is empty or missing, but it had servers")
                .hint("Save it again or put it back. To start over with no servers, write {} in it."));
        }
        Ok(document)
    }

    pub fn parse(path: &Path, bytes: &[u8]) -> Result<Self> {
        let text = decode(bytes)
            .map_err(|line| broken(path, &format!("is not UTF-8 on line {line}")).hint("Save the file as UTF-8."))?;
        if crate::too_many_lines_or_values(&text) {
            return Err(broken(path, &format!("has {} or lines", wicket_base::json::TOO_MANY_VALUES)));
        }
        let root =
            CstRootNode::parse(&text, &JSONC).map_err(|cause| broken(path, &format!("does not parse: {cause}")))?;
        if root.value().is_some() {
            let top = root.object_value().ok_or_else(|| broken(path, "must hold an object, from line 1"))?;
            let has_servers =
                |value: CstNode| value.as_object().is_some_and(|servers| !servers.properties().is_empty());
            match top.get(SERVERS_KEY) {
                Some(servers) if servers.object_value().is_none() => {
                    return Err(broken(path, "has an \"mcpServers\" that is not an object"));
                }
                // Another host's shape must not read as "no servers".
                None if top.properties().iter().filter_map(CstObjectProp::value).any(has_servers) => {
                    return Err(broken(path, "has no \"mcpServers\" object to hold its servers"));
                }
                _ => {}
            }
            if let Some(key) = repeated_key(&top).or_else(|| repeated_key(&top.object_value(SERVERS_KEY)?)) {
                return Err(broken(path, &format!("names {key:?} twice")));
            }
        }
        Ok(Self(root))
    }

    pub fn entries(&self) -> Entries {
        let servers = self.0.object_value().and_then(|top| top.object_value(SERVERS_KEY));
        let read = |property: &CstObjectProp| {
            let name = property.decoded_name().unwrap_or_default();
            let value = value_of(property);
            let entry = entry::check_name(&name).and_then(|()| entry::read(&value));
            (name, entry.map_err(|error| Error { code: ErrorCode::Config, ..error }))
        };
        servers.iter().flat_map(CstObject::properties).map(|property| read(&property)).collect()
    }

    fn servers(&self) -> CstObject {
        self.0.object_value_or_set().object_value_or_set(SERVERS_KEY)
    }

    pub fn contains(&self, name: &str) -> bool {
        self.servers().get(name).is_some()
    }

    /// Adds the entry, or changes only those of its values that differ.
    pub fn put(&self, name: &str, entry: &ServerEntry) {
        let object = self.servers().object_value_or_set(name);
        let before = object.to_serde_value().and_then(|value| entry::read(&value).ok());
        let before = before.as_ref().map(entry::fields);
        let after = entry::fields(entry);
        let same_transport = before.as_ref().is_some_and(|before| before.get("type") == after.get("type"));
        for key in entry::KEYS {
            // A value that means the same keeps its spelling. The command is always written, as it may have held
            // the arguments.
            let is_same = same_transport && before.as_ref().is_some_and(|before| before.get(key) == after.get(key));
            if !is_same || matches!(key, "command" | "args") {
                set(&object, key, after.get(key));
            }
        }
    }

    pub fn set_disabled(&self, name: &str, disabled: bool) {
        if let Some(object) = self.servers().object_value(name) {
            set(&object, "disabled", disabled.then_some(&Value::Bool(true)));
        }
    }

    pub fn rename(&self, name: &str, new_name: &str) {
        if let Some(key) = self.servers().get(name).and_then(|property| property.name()?.as_string_lit()) {
            key.set_raw_value(wicket_base::json::text(new_name));
        }
    }

    pub fn remove(&self, name: &str) {
        set(&self.servers(), name, None);
    }

    pub fn text(&self) -> String {
        self.0.to_string()
    }
}

fn repeated_key(object: &CstObject) -> Option<String> {
    let mut seen = std::collections::HashSet::new();
    object.properties().iter().filter_map(CstObjectProp::decoded_name).find(|key| !seen.insert(key.clone()))
}

fn value_of(property: &CstObjectProp) -> Value {
    property.to_serde_value().unwrap_or_default()
}

/// Changes only what differs, so that comments inside the value stay. `None` removes the key.
pub(crate) fn set(object: &CstObject, key: &str, value: Option<&Value>) {
    match (object.get(key), value) {
        (None, None) => {}
        (None, Some(value)) => drop(object.append(key, input(value))),
        (Some(property), None) => property.remove(),
        (Some(property), Some(value)) if value_of(&property) == *value => {}
        (Some(property), Some(value)) => match (property.object_value(), property.array_value(), value) {
            (Some(inner), _, Value::Object(fields)) => merge_object(&inner, fields),
            (_, Some(array), Value::Array(items)) => {
                let elements = array.elements();
                for (index, item) in items.iter().enumerate() {
                    match elements.get(index) {
                        Some(element) if element.to_serde_value().as_ref() == Some(item) => {}
                        Some(element) => match element.as_string_lit() {
                            Some(text) => text.set_raw_value(item.to_string()),
                            None => {
                                element.clone().remove();
                                array.insert(index, input(item));
                            }
                        },
                        None => drop(array.append(input(item))),
                    }
                }
                elements.into_iter().skip(items.len()).for_each(CstNode::remove);
            }
            _ => property.set_value(input(value)),
        },
    }
}

fn merge_object(object: &CstObject, fields: &Map<String, Value>) {
    for property in object.properties() {
        if !property.decoded_name().is_some_and(|key| fields.contains_key(&key)) {
            property.remove();
        }
    }
    fields.iter().for_each(|(key, value)| set(object, key, Some(value)));
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(value) => CstInputValue::Bool(*value),
        Value::Number(value) => CstInputValue::Number(value.to_string()),
        Value::String(value) => CstInputValue::String(value.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(fields) => {
            CstInputValue::Object(fields.iter().map(|(key, value)| (key.clone(), input(value))).collect())
        }
    }
}
