//! Decides what becomes of the masks in a call's arguments.
//!
//! A mask turns back into its key only in a write to the file that it was read from, on the server that read it, and on
//! the line where the file has it. That server has had the key already, so nothing learns it and nothing new holds it.

mod restore;
mod rewrite;

use std::collections::HashSet;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use parking_lot::Mutex;
use serde_json::Value;
use wicket_base::error::FieldError;
use wicket_base::mask::{MASK_START, mask_of, masks_in};
use wicket_base::{Result, json};
use wicket_policy::tools::Risk;

use self::restore::{Misplaced, Original};
use super::{Gate, ResolvedCall, paths, store};
use crate::secrets;
use crate::servers::Connection;

const MAX_FILE_BYTES: u64 = 16 << 20;
const MAX_COPY_BYTES: usize = 1 << 20;
const MAX_COPIES: usize = 32;
/// Each unknown name costs a query, so every name past this many is taken for a mask.
const MAX_LOOKUPS: usize = 100;

pub(super) enum Unmasked {
    /// The arguments go as they are.
    Unchanged,
    /// These arguments hold keys. They go to the server, and are never shown or recorded.
    Restored(json::Object),
    /// The call would write a mask as text. The message gives the next step.
    Refused(FieldError),
}

/// The last reading of a file that only its server can open, such as one in a container.
struct FileCopy {
    tool: String,
    original: Arc<Original>,
    /// Each of its secrets with the value that was then the latest. The copy is stale once that has changed.
    latest: Vec<(String, Option<String>)>,
}

/// The copies by place, oldest first. They hold keys, so they are never written to disk.
#[derive(Default)]
pub(super) struct Copies(Mutex<IndexMap<String, FileCopy>>);

/// Adds the name in everything that has the form of a mask.
fn collect_names<'a>(value: &'a Value, names: &mut IndexSet<&'a str>) {
    match value {
        Value::String(text) => names.extend(masks_in(text).map(|(_, name)| name)),
        Value::Array(items) => items.iter().for_each(|item| collect_names(item, names)),
        Value::Object(fields) => {
            for (key, field) in fields {
                names.extend(masks_in(key).map(|(_, name)| name));
                collect_names(field, names);
            }
        }
        _ => {}
    }
}

fn names_in(value: &Value) -> IndexSet<&str> {
    let mut names = IndexSet::new();
    collect_names(value, &mut names);
    names
}

/// The file on this disk that the server means by `path`, if that is beyond doubt.
fn local_file(live: &Connection, path: &str) -> Option<PathBuf> {
    let readings = live.run.entry.launch.shares_our_disk().then(|| paths::resolve_for(live, path))??;
    (readings.real == readings.tidied && readings.real.is_file()).then_some(readings.real)
}

/// Names a place on one server. It changes with any of the server's launch settings, but not with its name.
fn place_hash(live: &Connection, place: &impl serde::Serialize) -> String {
    json::hash(&(live.server_id(), &live.run.entry.launch, place))
}

/// Names a place on one instance, since the same relative path or key means another thing in each.
fn copy_key(live: &Connection, place: &impl serde::Serialize) -> String {
    place_hash(live, &(live.run.instance.id, place))
}

fn read_text(file: &Path) -> Option<String> {
    let mut bytes = Vec::new();
    std::fs::File::open(file).ok()?.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes).ok()?;
    (bytes.len() as u64 <= MAX_FILE_BYTES).then(|| String::from_utf8_lossy(&bytes).into_owned())
}

fn next_step(why: &Misplaced) -> (&str, &'static str) {
    match why {
        Misplaced::NotInFile(name) => (
            name,
            "that Wicket has not seen this server read from this file as it now is. Read the file again by its full \
             path and keep the line as it reads, or change the other lines with an edit that leaves the mask out.",
        ),
        Misplaced::OtherLine(name) => (
            name,
            "that is put back only on the line where the file has it. Keep that line as it reads and use the mask \
             nowhere else, or make an edit that leaves the mask out.",
        ),
        Misplaced::NoSingleMatch(name) => (
            name,
            "that is put back only if the text to replace is in the file exactly once. Read the file again and copy \
             whole lines, or make an edit that leaves the mask out.",
        ),
    }
}

const ELSEWHERE: &str = "that is put back only when a file is written to the place that it was read from. Leave the \
                         mask out of this call. If the secret itself is needed here, the person must enter it.";

const UNREAD: &str = "This file holds a secret that an edit could damage. Read the file by its full path first.";
const NEAR_KEY: &str = "This file holds a secret, so the text to replace must be in the file exactly, and must not also \
                        match a part of the secret. Read the file again and copy whole lines.";

impl Gate {
    /// Notes which secrets a server has returned for these paths. `result` is JSON text that is not yet masked.
    pub(super) async fn note_masks(&self, live: &Connection, paths: &[&str], result: &str) {
        let masks = &self.deps.secrets.masks;
        let strings = json::tokens(result).filter_map(|token| serde_json::from_str::<String>(token).ok());
        let names: HashSet<String> = strings.flat_map(|text| masks.find(&text)).map(|(_, name)| name).collect();
        let files = paths.iter().filter_map(|path| local_file(live, path));
        // The empty place keeps the name known as a mask after its secret has gone.
        let places: Vec<String> =
            files.map(|file| place_hash(live, &file.to_string_lossy())).chain([String::new()]).collect();
        if let Err(error) = store::note_masks(&self.deps.db, &Vec::from_iter(names), &places).await {
            tracing::warn!("the masks in a result were not noted: {error}");
        }
    }
}

impl ResolvedCall {
    /// Takes note of a result before it is masked, so that its masks can be put back later.
    pub async fn note_result(&self, result: &str, has_secrets: bool) {
        let arguments = &self.arguments.value;
        let copies = &self.gate.copies.0;
        if has_secrets {
            self.gate.note_masks(&self.live, &rewrite::paths(arguments), result).await;
        } else if copies.lock().is_empty() {
            return;
        }
        let Some(place) = rewrite::place(arguments).filter(|_| !rewrite::brings_text(arguments)) else { return };
        if local_file(&self.live, place.0).is_some() {
            return;
        }
        let place = copy_key(&self.live, &place);
        let copy = has_secrets.then(|| self.copy_of(result)).flatten();
        let mut copies = copies.lock();
        if copy.is_some() || copies.get(&place).is_some_and(|copy| copy.tool == self.tool.summary.name) {
            copies.shift_remove(&place);
        }
        copies.extend(copy.map(|copy| (place, copy)));
        if copies.len() > MAX_COPIES {
            copies.shift_remove_index(0);
        }
    }

    fn copy_of(&self, result: &str) -> Option<FileCopy> {
        let masks = &self.gate.deps.secrets.masks;
        let result: Value = json::decode(result)?;
        let blocks = result["content"].as_array().filter(|_| result["isError"] != true)?;
        let texts = blocks.iter().filter_map(|block| block["text"].as_str().or(block["resource"]["text"].as_str()));
        let mut originals = texts.filter(|text| text.len() <= MAX_COPY_BYTES).map(|text| Original::new(text, masks));
        let original = originals.find(|original| !original.names().is_empty())?;
        let latest = original.names().iter().map(|name| (name.clone(), masks.latest(name))).collect();
        Some(FileCopy { tool: self.tool.summary.name.clone(), original: Arc::new(original), latest })
    }

    /// Judges the masks in the arguments by the file as it is at this moment.
    pub async fn unmask(&self) -> Result<Unmasked> {
        let text = self.arguments.raw.get();
        // A tool that only reads cannot lose a key, and gets the mask as text.
        if self.hints().risk == Risk::ReadOnly || !(text.contains(MASK_START) || text.contains("\\u")) {
            return Ok(Unmasked::Unchanged);
        }
        let secrets = self.secrets_named().await?;
        let Some(first) = names_in(&self.arguments.value).into_iter().find(|name| secrets.contains(*name)) else {
            return Ok(Unmasked::Unchanged);
        };
        let secret_in =
            |value: &Value| names_in(value).into_iter().find(|name| secrets.contains(*name)).map(String::from);
        let place = rewrite::place(&self.arguments.value).filter(|_| rewrite::is_file_writer(&self.tool.summary.name));
        let Some((path, others)) = place else { return Ok(self.refuse((first, ELSEWHERE))) };
        let original = match local_file(&self.live, path) {
            Some(_) if !others.is_empty() => return Ok(self.refuse((first, ELSEWHERE))),
            Some(file) => self.original_on_disk(file, &secrets).await?,
            None => self.original_in_memory(&copy_key(&self.live, &(path, others))),
        };
        let restored = original
            .ok_or_else(|| Misplaced::NotInFile(first.to_owned()))
            .and_then(|original| rewrite::restore(text, &original, &secrets));
        Ok(match restored {
            Err(why) => self.refuse(next_step(&why)),
            Ok(restored) => match restored.unchecked.iter().find_map(secret_in) {
                Some(name) => self.refuse((&name, ELSEWHERE)),
                None => match json::Object::parse(&restored.arguments, "The arguments")? {
                    arguments if arguments.value == self.arguments.value => Unmasked::Unchanged,
                    arguments => Unmasked::Restored(arguments),
                },
            },
        })
    }

    /// Says why an edit must not be sent, if it could change a key that its author cannot see. The server would damage
    /// the key, and show the rest of it in a form that is no longer masked.
    ///
    /// The answer tells something about the key, so ask only once the call is approved. `arguments` hold no masks.
    pub async fn danger_to_keys(&self, arguments: &Value) -> Result<Option<&'static str>> {
        if !rewrite::is_file_writer(&self.tool.summary.name) {
            return Ok(None);
        }
        let edits = rewrite::edits(arguments);
        let Some((path, others)) = rewrite::place(arguments).filter(|_| !edits.is_empty()) else { return Ok(None) };
        let file = local_file(&self.live, path);
        let original = match &file {
            Some(file) => self.read_original(file.clone()).await,
            None => self.original_in_memory(&copy_key(&self.live, &(path, others))),
        };
        let Some(original) = original.filter(|original| !original.names().is_empty()) else { return Ok(None) };
        // The file may be out of the server's reach, and then the answer must not depend on the edit.
        if let Some(file) = file
            && !self.was_read_from(&file, original.names()).await?
        {
            return Ok(Some(UNREAD));
        }
        let masks = self.gate.deps.secrets.masks.clone();
        let is_safe = tokio::task::spawn_blocking(move || original.keys_survive(&edits, &masks)).await;
        Ok((!is_safe.unwrap_or(false)).then_some(NEAR_KEY))
    }

    /// The names in the arguments' masks that are or were a secret's. Any other is ordinary text in brackets.
    async fn secrets_named(&self) -> Result<HashSet<String>> {
        let deps = &self.gate.deps;
        let names = names_in(&self.arguments.value);
        let mut secrets = HashSet::new();
        if names.is_empty() {
            return Ok(secrets);
        }
        deps.secrets.learn_all().await;
        let stored = secrets::store::secrets(&deps.db).await?;
        for (index, name) in names.into_iter().enumerate() {
            if index >= MAX_LOOKUPS
                || stored.iter().any(|secret| secret.name == name)
                || deps.secrets.masks.latest(name).is_some()
                || store::was_mask_given(&deps.db, name, None).await?
            {
                secrets.insert(name.to_owned());
            }
        }
        Ok(secrets)
    }

    /// Reads the file. Returns `None` unless this server has itself returned, for this file, each of the `secrets` in
    /// it.
    async fn original_on_disk(&self, file: PathBuf, secrets: &HashSet<String>) -> Result<Option<Arc<Original>>> {
        let Some(original) = self.read_original(file.clone()).await else { return Ok(None) };
        Ok(self.was_read_from(&file, &(original.names() & secrets)).await?.then_some(original))
    }

    async fn read_original(&self, file: PathBuf) -> Option<Arc<Original>> {
        let masks = self.gate.deps.secrets.masks.clone();
        let reading = tokio::task::spawn_blocking(move || read_text(&file).map(|text| Original::new(&text, &masks)));
        reading.await.ok().flatten().map(Arc::new)
    }

    /// Whether this server has returned each of these secrets for this file.
    async fn was_read_from(&self, file: &Path, names: &HashSet<String>) -> Result<bool> {
        let place = place_hash(&self.live, &file.to_string_lossy());
        for name in names {
            if !store::was_mask_given(&self.gate.deps.db, name, Some(&place)).await? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn original_in_memory(&self, place: &str) -> Option<Arc<Original>> {
        let masks = &self.gate.deps.secrets.masks;
        let copies = self.gate.copies.0.lock();
        let is_current = |copy: &&FileCopy| copy.latest.iter().all(|(name, value)| masks.latest(name) == *value);
        copies.get(place).filter(is_current).map(|copy| copy.original.clone())
    }

    fn refuse(&self, (name, next_step): (&str, &str)) -> Unmasked {
        let mut fields = self.arguments.value.as_object().into_iter().flatten();
        let field = fields.find(|(_, value)| names_in(value).contains(name));
        Unmasked::Refused(FieldError {
            path: field.map(|(key, _)| format!("/{}", key.replace('~', "~0").replace('/', "~1"))).unwrap_or_default(),
            message: format!("{} stands for a secret {next_step}", mask_of(name)),
        })
    }
}
