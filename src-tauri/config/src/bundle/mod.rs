//! Checks and unpacks MCP bundles, which are zip archives that hold a server and a manifest.

mod manifest;

use std::fs::File;
use std::io::{Read, Seek};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use parking_lot::Mutex;
use serde_json::Value;
use sha2::{Digest, Sha256};
use wicket_base::files::when_free;
use wicket_base::paths::canonical;
use wicket_base::{Error, Home, Result};
use zip::ZipArchive;

pub(super) use self::manifest::{draft, is_manifest, user_config_blank};
use crate::import::{Draft, names};
use crate::{JSONC, decode};

pub const MAX_PACKED: u64 = 512 << 20;
const MAX_UNPACKED: u64 = 1 << 30;
const MAX_FILES: usize = 100_000;
const MAX_MANIFEST: u64 = 4 << 20;

/// A checked bundle. It is a copy, so that what is unpacked is what was reviewed.
pub struct Archive {
    zip: Mutex<ZipArchive<File>>,
    /// The folder is named after the bundle's hash, so that consent to a command is consent to these files.
    folder: PathBuf,
    /// The binary to make executable, since a bundle that was packed on Windows has no permissions.
    program: Option<PathBuf>,
}

pub fn is_archive(start: &[u8]) -> bool {
    start.starts_with(b"PK\x03\x04") || start.starts_with(b"PK\x05\x06")
}

pub fn too_large() -> Error {
    refused(&format!("is larger than the limit of {} MiB", MAX_PACKED >> 20))
}

fn refused(problem: &str) -> Error {
    Error::invalid(format!("The bundle {problem}."))
        .hint("Nothing was installed. Get the bundle again from its author.")
}

fn damaged(cause: impl std::fmt::Display) -> Error {
    refused(&format!("cannot be read: {cause}"))
}

fn escapes(name: &str) -> Error {
    refused(&format!("has a file that would lie outside its folder: {}", wicket_base::text::excerpt(name, 200)))
}

fn bundles(home: &Home) -> PathBuf {
    home.data_dir().join("bundles")
}

/// Creates an unnamed file, which the OS deletes when it is closed.
pub fn scratch_file(home: &Home) -> Result<File> {
    tempfile::tempfile_in(home.data_dir()).map_err(|cause| Error::file("write in", home.data_dir(), cause))
}

pub fn read(source: impl Read, sha256: Option<&str>, home: &Home) -> Result<Draft> {
    let mut copy = scratch_file(home)?;
    if io::copy(&mut source.take(MAX_PACKED + 1), &mut copy).map_err(damaged)? > MAX_PACKED {
        return Err(too_large());
    }
    read_copy(copy, sha256, home)
}

pub fn read_copy(mut copy: File, sha256: Option<&str>, home: &Home) -> Result<Draft> {
    let mut hasher = Sha256::new();
    copy.rewind().and_then(|()| io::copy(&mut copy, &mut hasher)).map_err(damaged)?;
    let hash = format!("{:x}", hasher.finalize());
    if let Some(expected) = sha256.map(str::trim).filter(|expected| !expected.eq_ignore_ascii_case(&hash)) {
        return Err(refused(&format!("has the SHA-256 checksum {hash}, and not {expected}")));
    }
    let mut zip = ZipArchive::new(copy).map_err(damaged)?;
    check(&mut zip)?;
    let mut bytes = Vec::new();
    let file = zip.by_name("manifest.json").map_err(|_| refused("has no manifest.json at its top"))?;
    file.take(MAX_MANIFEST).read_to_end(&mut bytes).map_err(damaged)?;
    let text = decode(&bytes).map_err(|line| refused(&format!("has a manifest that is not UTF-8 on line {line}")))?;
    let manifest: Value = jsonc_parser::parse_to_serde_value(&text, &JSONC)
        .map_err(|cause| refused(&format!("has a manifest that does not parse: {cause}")))?;
    let name = names::variable(manifest["name"].as_str().unwrap_or_default()).to_lowercase();
    let folder = bundles(home).join(format!("{name:.40}-{hash:.32}"));
    let mut draft = draft(&manifest, &folder)?;
    let server = &manifest["server"];
    let program = server["entry_point"].as_str().filter(|_| server["type"] == "binary").and_then(inside);
    draft.bundle = Some(Arc::new(Archive { zip: Mutex::new(zip), folder, program }));
    Ok(draft)
}

/// Turns a name from the archive into a path, unless it could lead out of the folder on some system.
fn inside(name: &str) -> Option<PathBuf> {
    let path = PathBuf::from(name.replace('\\', "/"));
    let is_plain = path.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
    let has_drive = name.get(1..2) == Some(":") || (cfg!(windows) && name.contains(':'));
    (is_plain && !has_drive).then(|| path.components().filter(|part| *part != Component::CurDir).collect())
}

fn check(zip: &mut ZipArchive<File>) -> Result<()> {
    if zip.len() > MAX_FILES {
        return Err(refused(&format!("has more than the limit of {MAX_FILES} files")));
    }
    let mut total = 0_u64;
    for index in 0..zip.len() {
        let file = zip.by_index_raw(index).map_err(damaged)?;
        inside(file.name()).ok_or_else(|| escapes(file.name()))?;
        total = total.saturating_add(file.size());
    }
    match total > MAX_UNPACKED {
        true => Err(refused(&format!("unpacks to more than the limit of {} MiB", MAX_UNPACKED >> 20))),
        false => Ok(()),
    }
}

impl Archive {
    /// Unpacks the bundle atomically. Returns the folder if it was not there before.
    pub fn unpack(&self) -> Result<Option<PathBuf>> {
        if self.folder.is_dir() {
            return Ok(None);
        }
        let parent = self.folder.parent().unwrap_or(Path::new("."));
        let unwritable = |cause| Error::file("write in", parent, cause);
        let staging = fs::create_dir_all(parent).and_then(|()| tempfile::tempdir_in(parent)).map_err(unwritable)?;
        let mut zip = self.zip.lock();
        let mut links = Vec::new();
        for index in 0..zip.len() {
            let mut file = zip.by_index(index).map_err(damaged)?;
            let (name, size) = (file.name().to_owned(), file.size());
            let relative = inside(&name).ok_or_else(|| escapes(&name))?;
            let path = staging.path().join(&relative);
            let unpacked = (|| {
                if file.is_dir() {
                    return fs::create_dir_all(&path);
                }
                fs::create_dir_all(path.parent().unwrap_or(&path))?;
                if file.is_symlink() {
                    links.push((name.clone(), path.clone(), io::read_to_string(file.by_ref().take(4096))?));
                    return Ok(());
                }
                let mut options = File::options();
                #[cfg_attr(not(unix), expect(unused_variables))]
                let runs = file.unix_mode().is_some_and(|mode| mode & 0o111 != 0) || self.program == Some(relative);
                #[cfg(unix)]
                std::os::unix::fs::OpenOptionsExt::mode(&mut options, if runs { 0o700 } else { 0o600 });
                let mut copy = options.write(true).create(true).truncate(true).open(&path)?;
                // The limit was checked against the sizes that the archive declares.
                match io::copy(&mut file.by_ref().take(size + 1), &mut copy)? == size {
                    true => Ok(()),
                    false => Err(io::Error::other("its size is not the one declared")),
                }
            })();
            unpacked.map_err(|cause| refused(&format!("cannot be unpacked at {name}: {cause}")))?;
        }
        // Links are made last, so that nothing is written through one.
        for (name, path, target) in &links {
            link(target, path).map_err(|cause| refused(&format!("cannot be unpacked at {name}: {cause}")))?;
        }
        let root = canonical(staging.path()).map_err(unwritable)?;
        let leads_out = |(_, path, target): &&(String, PathBuf, String)| {
            Path::new(target).is_absolute() || !canonical(path).is_ok_and(|real| real.starts_with(&root))
        };
        if let Some((name, ..)) = links.iter().find(leads_out) {
            return Err(escapes(name));
        }
        when_free(|| fs::rename(staging.path(), &self.folder)).map_err(unwritable)?;
        Ok(Some(self.folder.clone()))
    }
}

#[cfg(unix)]
fn link(target: &str, path: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, path)
}

#[cfg(not(unix))]
fn link(_: &str, _: &Path) -> io::Result<()> {
    Err(io::Error::other("it is a symbolic link"))
}

/// Lists the bundles' folders that the old text of `mcp.json` names and the new one does not.
pub fn left_by(old: &[u8], new: &str, home: &Home) -> Vec<PathBuf> {
    let old = decode(old).unwrap_or_default();
    let is_left =
        |entry: &fs::DirEntry| entry.file_name().to_str().is_some_and(|name| old.contains(name) && !new.contains(name));
    fs::read_dir(bundles(home)).into_iter().flatten().flatten().filter(is_left).map(|entry| entry.path()).collect()
}

pub fn remove(folders: &[PathBuf]) -> Result<()> {
    folders
        .iter()
        .try_for_each(|folder| fs::remove_dir_all(folder).map_err(|cause| Error::file("delete", folder, cause)))
}
