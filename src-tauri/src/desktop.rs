//! Implements what the core needs from the system: the browser and the file dialogs.

use std::path::PathBuf;

use tauri::AppHandle;
use tauri_plugin_dialog::DialogExt;
use tokio::sync::oneshot;
use wicket_core::api::{Error, Result};
use wicket_core::{Desktop, async_trait};

use crate::window;

pub struct NativeDesktop(pub AppHandle);

#[async_trait]
impl Desktop for NativeDesktop {
    fn open_url(&self, url: &str) -> Result<()> {
        // The opener waits a moment, to see whether the browser starts.
        tokio::task::block_in_place(|| tauri_plugin_opener::open_url(url, None::<&str>)).map_err(|cause| {
            Error::other(format!("Could not open the browser: {cause}.")).hint("Copy the link and open it yourself.")
        })
    }

    async fn pick_save_path(&self, suggested_name: &str) -> Option<PathBuf> {
        let (sender, picked) = oneshot::channel();
        let dialog = self.0.dialog().file().set_parent(&window::find(&self.0)?).set_file_name(suggested_name);
        dialog.save_file(|path| drop(sender.send(path)));
        picked.await.ok()??.into_path().ok()
    }

    async fn pick_folder(&self) -> Option<PathBuf> {
        let (sender, picked) = oneshot::channel();
        self.0.dialog().file().set_parent(&window::find(&self.0)?).pick_folder(|path| drop(sender.send(path)));
        picked.await.ok()??.into_path().ok()
    }

    async fn pick_file(&self) -> Option<PathBuf> {
        let (sender, picked) = oneshot::channel();
        self.0.dialog().file().set_parent(&window::find(&self.0)?).pick_file(|path| drop(sender.send(path)));
        picked.await.ok()??.into_path().ok()
    }

    async fn pick_files(&self) -> Option<Vec<PathBuf>> {
        let (sender, picked) = oneshot::channel();
        self.0.dialog().file().set_parent(&window::find(&self.0)?).pick_files(|paths| drop(sender.send(paths)));
        picked.await.ok()??.into_iter().map(|path| path.into_path().ok()).collect()
    }

    fn webview_version(&self) -> Option<String> {
        tauri::webview_version().ok()
    }
}
