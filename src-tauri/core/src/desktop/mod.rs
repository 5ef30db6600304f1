//! What the core asks a front end to do on the person's computer: open links and pick files.

pub(crate) mod save;

use std::path::PathBuf;

use wicket_base::Result;

#[async_trait::async_trait]
pub trait Desktop: Send + Sync {
    /// Opens a URL that the core has checked, without a shell.
    fn open_url(&self, url: &str) -> Result<()>;

    /// Asks where to save a file. `None` means that the person backed out, or cannot be asked.
    async fn pick_save_path(&self, _suggested_name: &str) -> Option<PathBuf> {
        None
    }

    async fn pick_folder(&self) -> Option<PathBuf> {
        None
    }

    async fn pick_file(&self) -> Option<PathBuf> {
        None
    }

    async fn pick_files(&self) -> Option<Vec<PathBuf>> {
        None
    }

    fn webview_version(&self) -> Option<String> {
        None
    }
}
