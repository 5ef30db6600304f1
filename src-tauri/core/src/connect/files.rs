//! Shows and writes changes to an app's files, and keeps each original sealed.

use std::fs;
use std::path::Path;

use wicket_base::files::{Replacement, create_private_dir};
use wicket_base::tasks::blocking;
use wicket_base::{Error, ErrorCode, Result};
use wicket_config::connect::{App, AppFile, AppSettings, FileChange, concealed, holds_credentials};
use wicket_policy::diff::Difference;

use super::store::StoredChange;
use super::types::{Disconnection, FileDifference};
use super::{AppSetup, store};
use crate::secrets::store::Sealed;

pub(super) async fn read(app: App) -> Result<AppSettings> {
    blocking(move || AppSettings::read(app)).await
}

/// Replaces a file, unless it has changed since it was read. It keeps its permissions, and a link stays a link.
pub(super) async fn write(before: &AppFile, after: &AppFile) -> Result<()> {
    let path = before.path.clone();
    let expected = before.bytes.clone();
    let bytes = after.bytes.clone();
    blocking(move || {
        let replacement = match &bytes {
            Some(bytes) => {
                create_private_dir(&path.with_file_name(""))?;
                Some(Replacement::write(&path, bytes)?)
            }
            None => None,
        };
        // The app takes no lock of Wicket's, and Claude Code rewrites its file while it runs.
        if fs::read(&path).ok() != expected {
            return Err(Error::invalid(format!("{} changed while Wicket was editing it.", path.display()))
                .hint("Wicket has left the file as it is. Try again."));
        }
        let Some(replacement) = replacement else {
            return fs::remove_file(&path).map_err(|cause| Error::file("remove", &path, cause));
        };
        replacement.commit_keeping_permissions()
    })
    .await
}

impl AppSetup {
    /// Works out how a file would change, with its credentials hidden. It fails for a file that is not to be written.
    pub(super) fn difference(&self, before: &AppFile, after: &AppFile) -> Result<FileDifference> {
        let path = before.path.display().to_string();
        if fs::metadata(&before.path).is_ok_and(|facts| facts.permissions().readonly()) {
            return Err(Error::invalid(format!("{path} is read-only.")).hint("Make it writable, and try again."));
        }
        let shown = |file: &AppFile| self.secrets.mask(&concealed(file)).into_owned();
        let mut difference = Difference::between(&shown(before), &shown(after));
        // The rest of the file is not sent along, since it may hold a key that looks like none.
        difference.lines.iter_mut().for_each(|line| line.folded.clear());
        Ok(FileDifference { path, difference })
    }

    /// Returns a change as it is stored, with the id of the key that sealed it.
    pub(super) async fn seal(&self, change: &FileChange, is_plain: bool) -> Result<(Option<String>, Vec<u8>)> {
        let text = change.to_stored()?;
        if is_plain {
            return Ok((None, text.into_bytes()));
        }
        match self.secrets.seal(text.clone()).await {
            Ok(Sealed { key_id, bytes }) => Ok((Some(key_id), bytes)),
            Err(error) if error.code != ErrorCode::Keychain => Err(error),
            // As when a server is added, only a credential makes a keychain necessary.
            Err(_) if !holds_credentials(&change.before) => Ok((None, text.into_bytes())),
            Err(error) => {
                let path = change.before.path.display();
                let message = format!("{path} may hold keys, so Wicket's copy of it must be sealed. {}", error.message);
                Err(Error { message, ..error })
            }
        }
    }

    async fn open(&self, stored: StoredChange) -> Result<FileChange> {
        FileChange::from_stored(&match stored.key_id {
            Some(key_id) => self.secrets.open(Sealed { key_id, bytes: stored.change }).await?,
            None => String::from_utf8_lossy(&stored.change).into_owned(),
        })
    }

    /// Works out what disconnecting does. Without a copy to go by, it can only take the gateway out.
    pub(super) async fn restoration(&self, app: App) -> Result<Restoration> {
        let mut changes = Vec::new();
        let (mut readable, mut lost) = (Vec::new(), Vec::new());
        for stored in store::changes(&self.db, app.name()).await? {
            match &stored.key_id {
                Some(key) if self.secrets.has_lost_key(key.clone()).await? => lost.push(stored.id),
                _ => {
                    readable.push(stored.id);
                    changes.push(self.open(stored).await?);
                }
            }
        }
        blocking(move || {
            let mut files: Vec<(AppFile, AppFile)> = Vec::new();
            for change in &changes {
                let restored = as_restored(&mut files, &change.before.path)?;
                *restored = change.undone(restored)?;
            }
            if changes.is_empty() || !lost.is_empty() {
                let restored = as_restored(&mut files, &app.servers_file()?)?;
                if let Some(change) = AppSettings::of_file(app, restored.clone())?.without_gateway()?.pop() {
                    *restored = change.after;
                }
            }
            files.retain(|(now, restored)| now.bytes != restored.bytes);
            // The key may come back, so a sealed copy is given up only when nothing else is left to do.
            let gives_up = files.is_empty() && readable.is_empty();
            let warning = (!lost.is_empty()).then(|| lost_key(app, gives_up));
            Ok(Restoration { files, spent: if gives_up { lost } else { readable }, warning })
        })
        .await
    }

    pub(super) fn describe(&self, restoration: &Restoration) -> Result<Disconnection> {
        let files = restoration.files.iter().map(|(now, restored)| self.difference(now, restored));
        Ok(Disconnection { files: files.collect::<Result<_>>()?, warning: restoration.warning.clone() })
    }
}

pub(super) struct Restoration {
    /// Each file as it is, and as disconnecting leaves it.
    pub files: Vec<(AppFile, AppFile)>,
    /// The ids of the stored changes that are no longer needed afterwards.
    pub spent: Vec<i64>,
    warning: Option<String>,
}

/// Returns a file as it has been restored so far, and reads it if it is not among `files` yet.
fn as_restored<'a>(files: &'a mut Vec<(AppFile, AppFile)>, path: &Path) -> Result<&'a mut AppFile> {
    let at = files.iter().position(|(now, _)| now.path == path).unwrap_or(files.len());
    if at == files.len() {
        let now = AppFile::read(path)?;
        files.push((now.clone(), now));
    }
    Ok(&mut files[at].1)
}

fn lost_key(app: App, gives_up: bool) -> String {
    let next = match gives_up {
        true => "The gateway is out already, so this only deletes that copy.",
        false => "This takes the gateway out. If you restore the keychain, disconnect again to get the servers back.",
    };
    format!(
        "The keychain has lost the key to Wicket's copy of {}'s files, so the servers in that copy cannot be put back. \
         {next} They are still in Wicket, from where you can export them without their secrets.",
        app.title()
    )
}
