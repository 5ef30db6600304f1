//! Reads servers from source hosts' files and from pasted text, without saving or starting anything.

mod add_line;
pub(crate) mod app_servers;
mod command_line;
mod draft;
mod fingerprint;
mod install_link;
pub mod names;
mod not_a_server;
pub mod own_gateway;
mod permissions;
mod placeholders;
pub(crate) mod places;
mod shell;
mod source_host;
mod syntax;
mod translate;
pub mod types;
mod values;
mod wrapper;
mod yaml;

use std::path::{Path, PathBuf};

use serde_json::Value;
use wicket_base::{Error, Result};

pub use self::app_servers::AppServer;
pub use self::draft::{Answers, Blank, Draft};
pub use self::fingerprint::{fingerprint, revealed};
pub(crate) use self::source_host::SourceHost;
use self::types::{Provenance, Unusable};
pub use self::values::is_shell;
use crate::settings::ServerEntry;
use crate::{bundle, decode, file, registry};

const MAX_SERVERS: usize = 1000;

#[derive(Default)]
pub struct Reading {
    pub drafts: Vec<Draft>,
    pub skipped: Vec<Unusable>,
    /// Settings that hold rules or hooks but no server, with their project.
    lone_policy: Option<(Value, Provenance, Option<PathBuf>)>,
}

/// Where a text came from, which decides how its variables and paths are read.
#[derive(Clone, Default)]
struct Origin {
    path: Option<PathBuf>,
    host: Option<SourceHost>,
    /// The folder in which the source host runs its servers.
    project: Option<PathBuf>,
    /// Whether the person pasted exactly this text, in which case a lone command in it is meant as a server.
    is_pasted: bool,
}

impl Origin {
    fn provenance(&self) -> Provenance {
        Provenance {
            app: self.host.map(|host| host.title().to_owned()),
            path: self.path.as_ref().map(|path| path.display().to_string()),
        }
    }
}

impl Reading {
    pub fn of_text(text: &str) -> Result<Self> {
        check_size(text.len())?;
        // Web pages turn spaces into no-break ones.
        let text = text.trim_start_matches('\u{feff}').replace('\u{a0}', " ");
        syntax::read(&text, &Origin { is_pasted: true, ..Origin::default() })?.with_servers("that text")
    }

    pub fn of_bytes(bytes: &[u8]) -> Result<Self> {
        check_size(bytes.len())?;
        Self::of_text(&decode(bytes).map_err(not_text)?)
    }

    /// Reads a file, or the files that source hosts keep in a project's folder.
    pub fn of_path(path: &Path) -> Result<Self> {
        let reading = match path.is_dir() {
            true => Self::of_all(places::in_project(path)),
            false => Self::of_file(path)
                .map_err(|error| Error { message: format!("{}: {}", path.display(), error.message), ..error })?,
        };
        reading.with_servers(&path.display().to_string())
    }

    pub fn of_this_computer() -> Self {
        Self::of_all(places::on_this_computer())
    }

    pub fn of_draft(draft: Draft) -> Result<Self> {
        draft.check()?;
        Ok(Self { drafts: vec![draft], ..Self::default() })
    }

    fn of_file(path: &Path) -> Result<Self> {
        syntax::read(&text_of(path)?, &places::origin_of(path))
    }

    fn of_all(paths: Vec<PathBuf>) -> Self {
        let mut all = Self::default();
        for path in paths {
            match Self::of_file(&path) {
                Ok(reading) => all.extend(reading),
                Err(error) => all.skip(None, &places::origin_of(&path), error),
            }
        }
        all
    }

    /// Reads one parsed file or snippet.
    fn of_value(root: Value, origin: &Origin) -> Result<Self> {
        let mut reading = Self::default();
        if bundle::is_manifest(&root) {
            let folder = origin.path.as_deref().and_then(Path::parent).ok_or_else(|| {
                Error::invalid("That is a bundle's manifest, without its files.").hint("Import the .mcpb file.")
            })?;
            reading.add(root["name"].as_str().unwrap_or_default(), origin, bundle::draft(&root, folder));
            return Ok(reading);
        } else if registry::is_entry(&root) {
            reading.add(root["name"].as_str().unwrap_or_default(), origin, registry::draft_of_file(&root));
            return Ok(reading);
        }
        for (origin, entries) in source_host::sections(&root, origin)? {
            if reading.drafts.len() + reading.skipped.len() + entries.len() > MAX_SERVERS {
                return Err(too_many());
            }
            let policy = permissions::Policy::around(&root, &origin);
            for (name, entry) in entries {
                let draft = translate::draft(&name, entry, &root, &origin).map(|mut draft| {
                    policy.apply(&name, &mut draft);
                    draft
                });
                reading.add(&name, &origin, draft);
            }
        }
        if reading.is_empty() && permissions::is_policy(&root) {
            reading.lone_policy = Some((root, origin.provenance(), origin.project.clone()));
        }
        Ok(reading)
    }

    fn add(&mut self, name: &str, origin: &Origin, draft: Result<Draft>) {
        match draft.and_then(|draft| draft.check().map(|()| draft)) {
            Ok(draft) => self.drafts.push(Draft { from: origin.provenance(), ..draft }),
            Err(error) => self.skip(Some(name), origin, error),
        }
    }

    fn skip(&mut self, name: Option<&str>, origin: &Origin, error: Error) {
        let reason = [Some(error.message), error.hint].into_iter().flatten().collect::<Vec<_>>().join(" ");
        self.skipped.push(Unusable { name: name.map(str::to_owned), from: origin.provenance(), reason });
    }

    fn extend(&mut self, other: Self) {
        self.drafts.extend(other.drafts);
        self.skipped.extend(other.skipped);
    }

    fn is_empty(&self) -> bool {
        self.drafts.is_empty() && self.skipped.is_empty()
    }

    fn with_servers(self, source: &str) -> Result<Self> {
        if self.drafts.len() > MAX_SERVERS {
            return Err(too_many());
        } else if self.is_empty() && self.lone_policy.is_none() {
            return Err(Error::invalid(format!("There is no server in {source}."))
                .hint("Give an mcpServers snippet, a command line such as npx -y NAME, or a URL."));
        }
        Ok(self)
    }

    /// Applies rules and hooks that came without a server to the servers that are already saved.
    pub fn apply_lone_policy(&mut self, saved: &[(String, ServerEntry)]) -> Result<()> {
        let Some((root, from, project)) = self.lone_policy.take() else { return Ok(()) };
        let policy = permissions::Policy::of(root, project);
        for (name, entry) in saved {
            let mut draft = Draft { from: from.clone(), ..Draft::new(name, crate::entry::fields(entry).into()) };
            policy.apply(name, &mut draft);
            if !(draft.rules.is_empty() && draft.hooks.is_empty()) {
                self.drafts.push(draft);
            }
        }
        match self.drafts.is_empty() {
            true => Err(Error::invalid("Those settings hold no server, and no rule for any of yours.")
                .hint("Import the servers first.")),
            false => Ok(()),
        }
    }
}

fn check_size(bytes: usize) -> Result<()> {
    if bytes > wicket_base::limits::MAX_BYTES {
        Err(Error::invalid("The text is larger than the limit of 64 MiB."))
    } else {
        Ok(())
    }
}

fn too_many() -> Error {
    Error::invalid(format!("That is more than the limit of {MAX_SERVERS} servers.")).hint("Import them in parts.")
}

fn not_text(line: usize) -> Error {
    Error::invalid(format!("Line {line} is not UTF-8 text.")).hint("Save the file as UTF-8.")
}

/// Reads a regular file as text. A pipe or a device is refused, since it might never end.
fn text_of(path: &Path) -> Result<String> {
    if !path.is_file() {
        return Err(Error::invalid("There is no such file.").hint("Check the path."));
    }
    let bytes = file::read(path).map_err(|error| Error::invalid(error.message))?;
    Ok(decode(&bytes).map_err(not_text)?.into_owned())
}

/// Reads a string, a number or a boolean as text.
pub(super) fn text(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        // Some writers save 8080 as 8080.0.
        Value::Number(number) if number.is_f64() => number.as_f64().map(|number| number.to_string()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    }
}

/// Reads a list of strings, numbers or booleans, or a single one, as texts.
pub(super) fn texts(value: &Value) -> Vec<String> {
    match value {
        Value::Array(items) => items.iter().filter_map(text).collect(),
        other => text(other).into_iter().collect(),
    }
}

pub(super) fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

pub(super) fn members(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

/// The value of the first of `keys` that is set. Hosts spell one setting in several ways.
fn first<'a>(value: &'a Value, keys: &[&str]) -> &'a Value {
    keys.iter().map(|key| &value[key]).find(|value| !value.is_null() && *value != "").unwrap_or(&Value::Null)
}
