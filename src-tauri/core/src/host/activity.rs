//! Commands for the record: reading, exporting and deleting it.

use serde::Serialize;
use serde_json::value::RawValue;
use tokio::io::{AsyncWrite, AsyncWriteExt};

use super::Host;
use crate::api::{ActivityFilter, Call, CallDetail, Change, Error, Result};
use crate::json;

const EXPORT_PAGE: u32 = 500;
const DAY_MS: i64 = 24 * 3600 * 1000;

#[derive(Serialize)]
struct ExportLine {
    #[serde(flatten)]
    call: Call,
    arguments: Option<Box<RawValue>>,
    result: Option<Box<RawValue>>,
}

impl Host {
    pub async fn get_call(&self, id: i64) -> Result<CallDetail> {
        self.context.store.call(id).await
    }

    /// JSON text. Unlike [`get_call`](Self::get_call), it leaves the result unread, however large.
    pub async fn call_arguments(&self, id: i64) -> Result<String> {
        self.context.store.call_arguments(id).await
    }

    /// What every process has recorded, newest first, from before id `before`.
    pub async fn activity(&self, before: Option<i64>, limit: u32, filter: Option<ActivityFilter>) -> Result<Vec<Call>> {
        self.apply_retention().await?;
        self.context.store.calls(&filter.unwrap_or_default(), before, limit).await
    }

    /// Asks where, saves the matching record as JSON Lines, and returns whether it did.
    pub async fn export_activity(&self, filter: ActivityFilter) -> Result<bool> {
        let Some(path) = self.desktop.pick_save_path("wicket-activity.jsonl").await else { return Ok(false) };
        let file = crate::home::private_file()
            .create(true)
            .truncate(true)
            .open(&path)
            .map_err(|cause| Error::file("write", &path, cause))?;
        self.write_activity(filter, tokio::io::BufWriter::new(tokio::fs::File::from_std(file))).await.map(|()| true)
    }

    /// One line for each entry, newest first, with its arguments and result.
    pub async fn write_activity(&self, filter: ActivityFilter, mut out: impl AsyncWrite + Unpin) -> Result<()> {
        let unwritten = |cause: std::io::Error| Error::other(format!("The export could not be written: {cause}."));
        let one_line = |text: &str| RawValue::from_string(json::tokens(text).collect()).ok();
        let mut before = None;
        loop {
            let page = self.activity(before, EXPORT_PAGE, Some(filter.clone())).await?;
            let Some(last) = page.last() else { return out.flush().await.map_err(unwritten) };
            before = Some(last.id);
            for call in page {
                let CallDetail { call, arguments, result } = self.get_call(call.id).await?;
                let line =
                    ExportLine { call, arguments: one_line(&arguments), result: result.as_deref().and_then(one_line) };
                out.write_all((json::text(&line) + "\n").as_bytes()).await.map_err(unwritten)?;
            }
        }
    }

    /// Deletes for good the matching entries that have ended, and returns how many.
    pub async fn delete_activity(&self, filter: ActivityFilter) -> Result<usize> {
        let ids = self.context.store.delete_calls(&filter).await?;
        let count = ids.len();
        let shown = self
            .context
            .board
            .read(|state| state.calls.iter().map(|call| call.id).collect::<std::collections::HashSet<_>>());
        if count > 0 {
            self.context
                .board
                .publish(Change::CallsDeleted { ids: ids.into_iter().filter(|id| shown.contains(id)).collect() });
        }
        Ok(count)
    }

    pub(super) async fn apply_retention(&self) -> Result<()> {
        let Some(days) = self.context.board.read(|state| state.settings.retention_days) else { return Ok(()) };
        let older_than = Some(crate::now() - i64::from(days.get()) * DAY_MS);
        self.delete_activity(ActivityFilter { older_than, ..ActivityFilter::default() }).await.map(drop)
    }
}
