//! The commands for what the page cannot do by itself.

use std::sync::Arc;

use wicket_base::Result;
use wicket_base::links::ordinary_link;
use wicket_base::tasks::blocking;
use wicket_config::argument_credentials::{holds_credential, without_credentials};
use wicket_mcp::catalog::Tool;
use wicket_policy::results::layout::{ResultMatch, ResultRows, ResultTab};

use super::results::{OpenedResult, ResultSource};
use super::{Window, store};
use crate::commands::commands;
use crate::desktop::save::{decoded, file_name, save_as};

/// How long servers wait for the first paint. A window that is minimised or broken never paints.
const PAINT_TIMEOUT: std::time::Duration = std::time::Duration::from_secs(2);

commands! {
    Window:
    painted() -> ();
    remember(key: String, value: Option<String>) -> ();
    recall(key: String) -> Option<String>;
    open_link(url: String) -> ();
    pick_folder() -> Option<String>;
    pick_file() -> Option<String>;
    pick_files() -> Vec<String>;
    save_file(suggested_name: String, base64: String) -> bool;
    open_result(source: ResultSource) -> OpenedResult;
    close_result(id: u64) -> ();
    result_rows(id: u64, tab: ResultTab, page: usize, phrase: String) -> ResultRows;
    find_in_result(id: u64, tab: ResultTab, phrase: String, position: usize) -> ResultMatch;
    result_text(id: u64, tab: ResultTab) -> String;
    result_block(id: u64, block: usize) -> String;
    save_result(id: u64, tab: ResultTab, suggested_name: String) -> bool;
    save_result_block(id: u64, block: usize, suggested_name: String) -> bool;
}

impl Window {
    /// Keeps servers that start from now on waiting until the page says that it has [`painted`](Self::painted).
    pub fn expect_paint(&self) {
        self.first_paint.expect_within(PAINT_TIMEOUT);
    }

    pub async fn painted(&self) -> Result<()> {
        self.first_paint.note();
        Ok(())
    }

    /// Keeps a draft or a pane's size across restarts. `None` forgets it, and so does a value with a secret in it.
    /// A form's draft is kept without its passwords.
    pub async fn remember(&self, key: String, value: Option<String>) -> Result<()> {
        let value = value.filter(|value| self.masks.json(value).is_original());
        let value = match value {
            Some(typed) if key.starts_with("draft:") || key.starts_with("values:") => {
                let tool = self.tool_of_draft(&key).await;
                let schema = move || tool.map(|tool| tool.input_schema()).unwrap_or_default();
                let emptied = move || without_credentials(&typed, &schema(), holds_credential, |_| String::new());
                Some(blocking(move || Ok(emptied())).await?)
            }
            other => other,
        };
        store::remember(&self.db, &key, value.as_deref().map(|value| self.masks.json(value))).await
    }

    /// Returns the tool that a key such as `draft:["SERVER_ID","TOOL"]` names.
    async fn tool_of_draft(&self, key: &str) -> Option<Arc<Tool>> {
        let (id, tool): (String, String) = serde_json::from_str(key.strip_prefix("draft:")?).ok()?;
        let server = self.servers.all().into_iter().find(|server| server.id == id)?;
        server.catalog().await.ok()?.tools.get(&tool).cloned()
    }

    pub async fn recall(&self, key: String) -> Result<Option<String>> {
        store::recall(&self.db, &key).await
    }

    /// Opens a link that the person clicked.
    pub async fn open_link(&self, url: String) -> Result<()> {
        self.desktop.open_url(ordinary_link(&url)?.as_str())
    }

    /// Returns the path that the person picks, or `None` if they cancel.
    pub async fn pick_folder(&self) -> Result<Option<String>> {
        Ok(self.desktop.pick_folder().await.map(|path| path.to_string_lossy().into_owned()))
    }

    /// Returns the path that the person picks, or `None` if they cancel.
    pub async fn pick_file(&self) -> Result<Option<String>> {
        Ok(self.desktop.pick_file().await.map(|path| path.to_string_lossy().into_owned()))
    }

    /// Returns the paths that the person picks, which are none if they cancel.
    pub async fn pick_files(&self) -> Result<Vec<String>> {
        Ok(self.desktop.pick_files().await.iter().flatten().map(|path| path.to_string_lossy().into_owned()).collect())
    }

    /// Asks where to save a file, and returns whether it was saved.
    pub async fn save_file(&self, suggested_name: String, base64: String) -> Result<bool> {
        save_as(&*self.desktop, &file_name(&suggested_name), decoded(&base64)?).await
    }
}
