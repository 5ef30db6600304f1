//! Holds the results that the page is showing, and gives it the rows that are in view.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use ts_rs::TS;
use wicket_base::tasks::blocking;
use wicket_base::{Error, Result};
use wicket_policy::results::layout::{LaidOut, ResultMatch, ResultOverview, ResultRows, ResultTab};

use super::Window;
use crate::desktop::save::{file_name, save_as};

#[derive(Debug, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum ResultSource {
    /// The result of the call with this id.
    Call { id: i64 },
    /// A resource or a prompt in the shape of a tool's result. `raw` is the server's own JSON for it.
    Result { result: String, raw: Option<String> },
    /// Any text, to be shown as a tree if it is JSON.
    Json { text: String },
}

#[derive(Debug, Serialize, TS)]
pub struct OpenedResult {
    /// What the other commands take, until it is closed.
    pub id: u64,
    pub overview: ResultOverview,
}

#[derive(Default)]
pub(crate) struct OpenResults {
    by_id: Mutex<HashMap<u64, Arc<LaidOut>>>,
    last_id: AtomicU64,
}

impl Window {
    /// Holds a result until the page closes it, and returns what its first frame needs.
    pub async fn open_result(&self, source: ResultSource) -> Result<OpenedResult> {
        let is_call = matches!(source, ResultSource::Call { .. });
        let is_json = matches!(source, ResultSource::Json { .. });
        let (text, raw) = match source {
            ResultSource::Call { id } => {
                let missing = || Error::invalid(format!("Call {id} has no result on record."));
                (self.calls.call(id).await?.result.ok_or_else(missing)?, None)
            }
            ResultSource::Result { result, raw } => (result, raw),
            ResultSource::Json { text } => (text, None),
        };
        let (result, overview) = blocking(move || {
            let result = if is_json { LaidOut::of_json(text) } else { LaidOut::of_result(text, raw) };
            let overview = result.overview(is_call);
            Ok((result, overview))
        })
        .await?;
        let id = self.results.last_id.fetch_add(1, Relaxed) + 1;
        self.results.by_id.lock().insert(id, Arc::new(result));
        Ok(OpenedResult { id, overview })
    }

    pub async fn close_result(&self, id: u64) -> Result<()> {
        self.results.by_id.lock().remove(&id);
        Ok(())
    }

    /// Lets go of the results of a page that has gone.
    pub fn close_all_results(&self) {
        self.results.by_id.lock().clear();
    }

    /// Returns one page of a tab's rows, with the matches of `phrase` marked.
    pub async fn result_rows(&self, id: u64, tab: ResultTab, page: usize, phrase: String) -> Result<ResultRows> {
        self.with_result(id, move |result| result.rows(tab, page, &phrase)).await
    }

    /// Counts the matches of `phrase` in a tab, and says in which row the one at `position` is.
    pub async fn find_in_result(
        &self,
        id: u64,
        tab: ResultTab,
        phrase: String,
        position: usize,
    ) -> Result<ResultMatch> {
        self.with_result(id, move |result| result.find(tab, &phrase, position)).await
    }

    /// Returns the whole text of a tab, as the server wrote it.
    pub async fn result_text(&self, id: u64, tab: ResultTab) -> Result<String> {
        self.with_result(id, move |result| Ok(result.source(tab).into_owned())).await
    }

    /// Returns the contents of an image, audio or resource in a result, as Base64.
    pub async fn result_block(&self, id: u64, block: usize) -> Result<String> {
        self.with_result(id, move |result| Ok(BASE64_STANDARD.encode(result.block(block)?))).await
    }

    /// Asks where to save the text of a tab, and returns whether it was saved.
    pub async fn save_result(&self, id: u64, tab: ResultTab, suggested_name: String) -> Result<bool> {
        save_as(&*self.desktop, &file_name(&suggested_name), self.result_text(id, tab).await?.into_bytes()).await
    }

    /// Asks where to save an image, audio or resource in a result, and returns whether it was saved.
    pub async fn save_result_block(&self, id: u64, block: usize, suggested_name: String) -> Result<bool> {
        let bytes = self.with_result(id, move |result| Ok(result.block(block)?.to_vec())).await?;
        save_as(&*self.desktop, &file_name(&suggested_name), bytes).await
    }

    async fn with_result<T: Send + 'static>(
        &self,
        id: u64,
        work: impl FnOnce(&LaidOut) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let result = self.results.by_id.lock().get(&id).cloned();
        let result = result.ok_or_else(|| Error::invalid("This result has been closed.").hint("Open it again."))?;
        blocking(move || work(&result)).await
    }
}
