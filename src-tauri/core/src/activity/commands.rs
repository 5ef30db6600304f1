//! Commands for the record: reading, exporting and deleting it.

use serde::Serialize;
use serde_json::value::RawValue;
use sqlx::{ConnectOptions, Connection};
use tokio::io::{AsyncWrite, AsyncWriteExt};
use wicket_base::tasks::blocking;
use wicket_base::{Error, Result, json};
use wicket_policy::results::{self, ResultReading};

use super::Activity;
use super::cleanup::{Target, cutoff};
use super::comparison::{CallComparison, compare};
use super::types::{ActivityFilter, Call, CallDetail};
use crate::commands::commands;

#[derive(Serialize)]
struct ExportLine {
    #[serde(flatten)]
    call: Call,
    arguments: Option<Box<RawValue>>,
    result: Option<Box<RawValue>>,
}

commands! {
    Activity:
    get_call(id: i64) -> CallDetail;
    read_result(id: i64) -> Option<ResultReading>;
    call_arguments(id: i64) -> String;
    call_summary(id: i64) -> String;
    compare_calls(before: i64, after: i64) -> CallComparison;
    activity(before: Option<i64>, limit: u32, filter: Option<ActivityFilter>) -> Vec<Call>;
    export_activity(filter: ActivityFilter) -> bool;
    delete_activity(filter: ActivityFilter) -> usize;
}

impl Activity {
    pub async fn get_call(&self, id: i64) -> Result<CallDetail> {
        self.calls.call(id).await
    }

    /// Returns a call's result as tables, a difference or Markdown, if it reads as one of those.
    pub async fn read_result(&self, id: i64) -> Result<Option<ResultReading>> {
        let result = self.calls.call(id).await?.result;
        blocking(move || Ok(result.as_deref().and_then(results::read_result))).await
    }

    /// Returns a call's arguments as JSON text. Unlike [`get_call`](Self::get_call), it does not read the result.
    pub async fn call_arguments(&self, id: i64) -> Result<String> {
        self.calls.call_arguments(id).await
    }

    /// Returns a call's arguments as one short line.
    pub async fn call_summary(&self, id: i64) -> Result<String> {
        self.calls.call_summary(id).await
    }

    /// Compares the arguments and the results of the calls with these ids.
    pub async fn compare_calls(&self, before: i64, after: i64) -> Result<CallComparison> {
        let before = self.get_call(before).await?;
        let after = self.get_call(after).await?;
        blocking(move || Ok(compare(&before, &after))).await
    }

    /// Lists the calls of every process, newest first, starting below the id `before`.
    pub async fn activity(&self, before: Option<i64>, limit: u32, filter: Option<ActivityFilter>) -> Result<Vec<Call>> {
        let mut calls = self.calls.calls(&filter.unwrap_or_default(), before, limit).await?;
        self.drop_expired(&mut calls, |call| call).await?;
        Ok(calls)
    }

    /// Leaves out the calls that have outlived the retention, and has them deleted in the background.
    async fn drop_expired<T>(&self, rows: &mut Vec<T>, call_of: fn(&T) -> &Call) -> Result<()> {
        let Some(cutoff) = self.settings.get().await?.retention_days.map(cutoff) else { return Ok(()) };
        let has_expired = |call: &Call| call.started_at < cutoff && call.outcome.is_final();
        if rows.extract_if(.., |row| has_expired(call_of(row))).count() > 0 {
            self.cleanups.wake();
        }
        Ok(())
    }

    /// Asks where, saves the matching record as JSON Lines, and returns whether it did.
    pub async fn export_activity(&self, filter: ActivityFilter) -> Result<bool> {
        let Some(path) = self.desktop.pick_save_path("wicket-activity.jsonl").await else { return Ok(false) };
        let file = wicket_base::files::private_file()
            .create(true)
            .truncate(true)
            .open(&path)
            .map_err(|cause| Error::file("write", &path, cause))?;
        self.write_activity(filter, tokio::io::BufWriter::new(tokio::fs::File::from_std(file))).await.map(|()| true)
    }

    /// Writes one line for each entry, newest first, with its arguments and result.
    pub async fn write_activity(&self, filter: ActivityFilter, mut out: impl AsyncWrite + Unpin) -> Result<()> {
        let write_error = |cause: std::io::Error| Error::other(format!("The export could not be written: {cause}."));
        let one_line = |text: &str| RawValue::from_string(json::tokens(text).collect()).ok();
        self.calls.retry_pending_writes().await;
        self.calls.close_calls_of_dead_processes().await?;
        let mut reader = self.calls.db.options.connect().await?;
        let mut before = i64::MAX;
        while let Some(mut page) = self.calls.next_details(&mut reader, &filter, &mut before).await? {
            self.drop_expired(&mut page, |detail| &detail.call).await?;
            for CallDetail { call, arguments, result } in page {
                let line =
                    ExportLine { call, arguments: one_line(&arguments), result: result.as_deref().and_then(one_line) };
                out.write_all((json::text(&line) + "\n").as_bytes()).await.map_err(write_error)?;
            }
        }
        reader.close().await?;
        out.flush().await.map_err(write_error)
    }

    /// Deletes for good the matching entries that have ended, and returns how many. Calls go on meanwhile, and the
    /// snapshot's `cleanup` shows the progress.
    pub async fn delete_activity(&self, filter: ActivityFilter) -> Result<usize> {
        self.cleanups.run(Target::Matching(filter)).await
    }

    /// Returns once nothing on record has outlived the retention. A running host also applies it by itself.
    pub async fn apply_retention(&self) -> Result<usize> {
        self.cleanups.run(Target::Expired).await
    }

    /// Whether the store still holds the space of deleted entries, because its rebuild had to make way for calls.
    pub async fn has_space_to_give_back(&self) -> Result<bool> {
        Ok(self.calls.rebuild_due().await?.is_some())
    }
}
