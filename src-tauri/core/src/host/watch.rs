//! Reloads the parts when an editor or another Wicket process writes `mcp.json` or the store.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::Notify;
use wicket_base::Result;
use wicket_base::paths::canonical;

use super::Host;
use crate::feed::state::Change;
use crate::file_watch::watch_folders;

/// Editors save in several steps, so a reload waits this long for the last of them.
const DEBOUNCE_TIME: Duration = Duration::from_millis(150);
/// The files are polled only if the system has run out of file watches.
const POLL_INTERVAL: Duration = Duration::from_secs(2);

impl Host {
    pub(super) async fn watch(self) {
        let changed = Arc::new(Notify::new());
        let config = self.home.config_file();
        let mut files = vec![config.clone(), self.db.peer_signal_path()];
        files.extend(canonical(&config));
        let watcher =
            watch_files(files, changed.clone()).inspect_err(|cause| tracing::warn!("cannot watch files: {cause}"));
        let mut version = None;
        loop {
            if let Err(error) = self.reload_outside_changes(&mut version).await {
                tracing::warn!("could not reload outside changes: {error}");
            }
            if watcher.is_ok() {
                changed.notified().await;
            }
            tokio::time::sleep(if watcher.is_ok() { DEBOUNCE_TIME } else { POLL_INTERVAL }).await;
        }
    }

    async fn reload_outside_changes(&self, known_version: &mut Option<i64>) -> Result<()> {
        self.undo.make_way();
        let version = self.db.outside_version().await?;
        if known_version.is_some_and(|known| known != version) {
            // The keychain may prompt, which must not hold up the other changes.
            let secrets = self.secrets.clone();
            let learning = async move { secrets.learn_patiently().await };
            self.tasks.spawn_until_closing(learning);
        }
        self.reload().await?;
        if known_version.replace(version).is_some_and(|known| known != version) {
            self.feed.publish(Change::StoreChanged);
            self.chats.publish_providers().await?;
        }
        Ok(())
    }
}

fn watch_files(files: Vec<PathBuf>, changed: Arc<Notify>) -> notify::Result<notify::RecommendedWatcher> {
    let names: Vec<_> = files.iter().filter_map(|file| file.file_name()).map(ToOwned::to_owned).collect();
    let is_ours = move |path: PathBuf| path.file_name().is_some_and(|name| names.iter().any(|ours| ours == name));
    watch_folders(files.iter().map(PathBuf::as_path).filter_map(Path::parent), move |path| {
        if path.is_none_or(&is_ours) {
            changed.notify_one();
        }
    })
}
