//! Reads the rows of the record, and makes the rare changes to them. `writes.rs` has a call's start and end.

use std::path::Path;

use futures::TryStreamExt;
use sqlx::sqlite::SqliteRow;
use sqlx::{ConnectOptions, Connection, QueryBuilder, Row, Sqlite, SqliteConnection};
use wicket_base::mask::MaskedStr;
use wicket_base::{Error, ErrorCode, Result, json};

use super::CallLog;
use super::file_changes::ChangeCount;
use super::server_names::{SERVER_NAME, narrow_to_server};
use super::summary::summarize_in;
use super::types::{ActivityFilter, Call, CallDetail};
use crate::db::Db;
use crate::db::text_search::Words;

/// A page of whole calls ends with the one that reaches either limit, so that large results do not fill the memory.
const DETAILS_A_PAGE: usize = 500;
const BYTES_A_PAGE: usize = 4 << 20;

impl CallLog {
    /// Returns the session whose calls in this process are running on a server, unless there are several.
    pub async fn only_session_calling(&self, server: &str) -> Result<Option<i64>> {
        let query = sqlx::query_scalar(
            "SELECT iif(count(DISTINCT session) = 1, max(session), NULL) FROM calls INDEXED BY calls_unfinished
             WHERE process = ? AND outcome IN ('waiting', 'running') AND outcome = 'running' AND server = ?",
        );
        Ok(query.bind(self.process()?).bind(server).fetch_one(&mut *self.db.connection().await?).await?)
    }

    pub async fn replace_arguments(&self, id: i64, arguments: &MaskedStr<'_>) -> Result<()> {
        self.db
            .write(
                sqlx::query("UPDATE calls SET arguments = ?, edited = 1 WHERE id = ?").bind::<&str>(arguments).bind(id),
            )
            .await
            .map(drop)
    }

    pub async fn note_task(&self, id: i64, task: &str, target_hash: &str) -> Result<()> {
        self.db
            .write(
                sqlx::query("UPDATE calls SET task = ?, task_target = ? WHERE id = ?")
                    .bind(task)
                    .bind(target_hash)
                    .bind(id),
            )
            .await
            .map(drop)
    }

    pub async fn interrupted_tasks(&self, server: &str, target_hash: &str) -> Result<Vec<i64>> {
        self.close_calls_of_dead_processes().await?;
        let mut query = QueryBuilder::new(
            "SELECT id FROM calls INDEXED BY calls_with_tasks WHERE task IS NOT NULL AND outcome = 'unknown'",
        );
        narrow_to_server(&mut query, server);
        query.push(" AND task_target = ").push_bind(target_hash);
        Ok(query.build_query_scalar().fetch_all(&mut *self.db.connection().await?).await?)
    }

    /// Takes over an interrupted call. Returns false if another process took it first.
    pub async fn adopt_call(&self, id: i64) -> Result<bool> {
        let statement = sqlx::query(
            "UPDATE calls SET process = ?, outcome = 'running', error = NULL WHERE id = ? AND outcome = 'unknown'",
        );
        Ok(self.db.write(statement.bind(self.process_lock.acquire()?).bind(id)).await?.rows_affected() == 1)
    }

    pub async fn call(&self, id: i64) -> Result<CallDetail> {
        let mut query = QueryBuilder::new(select_details() + " WHERE id = ");
        let row = query.push_bind(id).build().fetch_optional(&mut *self.db.connection().await?).await?;
        Ok(self.with_pending_end(read_detail(&row.ok_or_else(|| no_such_call(id))?)?).await)
    }

    /// Returns the next matching calls below the id `before`, newest first and with their arguments and results, and
    /// moves `before` past them. It returns `None` at the end. The `reader` is a connection that no call waits for.
    pub(super) async fn next_details(
        &self,
        reader: &mut SqliteConnection,
        filter: &ActivityFilter,
        before: &mut i64,
    ) -> Result<Option<Vec<CallDetail>>> {
        let words = Words::new(&filter.query);
        let start = format!(
            "{} WHERE id IN (SELECT id FROM (SELECT id, sum(size) OVER (ORDER BY id DESC) - size AS bytes_ahead FROM (
                 SELECT id, octet_length(arguments) + ifnull(octet_length(result), 0) AS size FROM calls",
            select_details()
        );
        let mut query = filtered(&start, filter);
        words.narrow_calls(&mut query, SERVER_NAME);
        query.push(" AND id < ").push_bind(*before).push(format!(
            " ORDER BY id DESC LIMIT {DETAILS_A_PAGE})) WHERE bytes_ahead < {BYTES_A_PAGE}) ORDER BY id DESC"
        ));
        let rows = query.build().fetch_all(reader).await?;
        let Some(last) = rows.last() else { return Ok(None) };
        *before = last.try_get("id")?;
        let mut details = Vec::new();
        for row in rows {
            if words.is_empty() || words.are_in_call(&row)? {
                details.push(self.with_pending_end(read_detail(&row)?).await);
            }
        }
        Ok(Some(details))
    }

    pub async fn call_arguments(&self, id: i64) -> Result<String> {
        let query = sqlx::query_scalar("SELECT arguments FROM calls WHERE id = ?").bind(id);
        query.fetch_optional(&mut *self.db.connection().await?).await?.ok_or_else(|| no_such_call(id))
    }

    /// Returns a call's arguments as one short line, with paths given from its session's project.
    pub async fn call_summary(&self, id: i64) -> Result<String> {
        let query = sqlx::query_as(
            "SELECT arguments, (SELECT folder FROM sessions WHERE sessions.id = session) FROM calls WHERE id = ?",
        );
        let row = query.bind(id).fetch_optional(&mut *self.db.connection().await?).await?;
        let (arguments, folder): (String, Option<String>) = row.ok_or_else(|| no_such_call(id))?;
        Ok(summarize_in(folder.as_deref().map(Path::new), &arguments))
    }

    pub async fn calls(&self, filter: &ActivityFilter, before: Option<i64>, limit: u32) -> Result<Vec<Call>> {
        self.retry_pending_writes().await;
        self.close_calls_of_dead_processes().await?;
        let words = Words::new(&filter.query);
        let select = format!(
            "SELECT id, kind, {SERVER_NAME} AS server_name, tool, origin, chat, risk, verdict, reason, rule, edited,
                    outcome, started_at, duration_ms, error, task, output_problems, app, view, session{},
                    {} AS changed FROM calls",
            if words.is_empty() { "" } else { ", arguments" },
            ChangeCount::OF_CALL
        );
        let mut query = filtered(&select, filter);
        words.narrow_calls(&mut query, SERVER_NAME);
        query.push(" AND id < ").push_bind(before.unwrap_or(i64::MAX)).push(" ORDER BY id DESC");
        if words.is_empty() {
            let page = query.push(" LIMIT ").push_bind(limit).build();
            return page.fetch_all(&mut *self.db.connection().await?).await?.iter().map(read_call).collect();
        }
        let mut connection = self.db.options.connect().await?;
        let mut rows = query.build().fetch(&mut connection);
        let mut calls = Vec::new();
        while calls.len() < limit as usize
            && let Some(row) = rows.try_next().await?
        {
            if words.are_in_call(&row)? {
                calls.push(read_call(&row)?);
            }
        }
        drop(rows);
        connection.close().await?;
        Ok(calls)
    }

    pub async fn close_calls_of_dead_processes(&self) -> Result<()> {
        let query = sqlx::query_scalar("SELECT DISTINCT process FROM calls WHERE outcome IN ('waiting', 'running')");
        let processes: Vec<String> = query.fetch_all(&mut *self.db.connection().await?).await?;
        for process in processes.iter().filter(|process| self.process_lock.is_dead(process)) {
            let error = Error::new(ErrorCode::Other, "Wicket ended before this call did.");
            let statement = sqlx::query(
                "UPDATE calls SET outcome = iif(outcome = 'running', 'unknown', 'not_run'), error = ?
                 WHERE process = ? AND outcome IN ('waiting', 'running')",
            );
            self.db.write(statement.bind(json::text(&error)).bind(process)).await?;
            self.process_lock.forget(process);
        }
        Ok(())
    }
}

fn no_such_call(id: i64) -> Error {
    Error::invalid(format!("There is no call {id} on record."))
}

fn select_details() -> String {
    format!("SELECT *, {SERVER_NAME} AS server_name, {} AS changed FROM calls", ChangeCount::OF_CALL)
}

fn read_detail(row: &SqliteRow) -> Result<CallDetail> {
    Ok(CallDetail { call: read_call(row)?, arguments: row.try_get("arguments")?, result: row.try_get("result")? })
}

fn read_call(row: &SqliteRow) -> Result<Call> {
    let error: Option<&str> = row.try_get("error")?;
    Ok(Call {
        id: row.try_get("id")?,
        kind: row.try_get("kind")?,
        server: row.try_get("server_name")?,
        rule: row.try_get("rule")?,
        edited: row.try_get("edited")?,
        task: row.try_get("task")?,
        output_problems: serde_json::from_str(row.try_get("output_problems")?).unwrap_or_default(),
        tool: row.try_get("tool")?,
        origin: row.try_get("origin")?,
        session: row.try_get("session")?,
        chat: row.try_get("chat")?,
        app: row.try_get("app")?,
        view: row.try_get("view")?,
        risk: row.try_get("risk")?,
        verdict: row.try_get("verdict")?,
        reason: row.try_get("reason")?,
        outcome: row.try_get("outcome")?,
        started_at: row.try_get("started_at")?,
        duration_ms: row.try_get("duration_ms")?,
        error: error.map(|text| serde_json::from_str(text).unwrap_or_else(|_| Error::other(text))),
        progress: None,
        changes: ChangeCount::read(row.try_get("changed")?),
    })
}

/// Appends the filter to `start` as a `WHERE` clause that can be extended. The filter's words are left to [`Words`].
pub(super) fn filtered(start: &str, filter: &ActivityFilter) -> QueryBuilder<Sqlite> {
    let mut query = QueryBuilder::new(format!("{start} WHERE true"));
    macro_rules! narrow {
        ($($field:ident $test:literal),*) => {
            $(if let Some(value) = filter.$field.clone() {
                query.push($test).push_bind(value);
            })*
        };
    }
    narrow!(session " AND session = ");
    narrow!(id " AND id = ", kind " AND kind = ", tool " AND tool = ", origin " AND origin = ");
    narrow!(app " AND app = ", verdict " AND verdict = ", outcome " AND outcome = ", older_than " AND started_at < ");
    if let Some(server) = &filter.server {
        narrow_to_server(&mut query, server);
    }
    query
}

/// Returns the servers that got a call, a read or a prompt request from this app at or after `since`.
pub(crate) async fn servers_used_by(db: &Db, app: &str, since: i64) -> Result<Vec<String>> {
    let mut query = QueryBuilder::new(format!("SELECT DISTINCT {SERVER_NAME} FROM calls INDEXED BY calls_by_time"));
    query.push(" WHERE started_at >= ").push_bind(since).push(" AND app = ").push_bind(app);
    query.push(" AND verdict IN ('allowed', 'approved')");
    Ok(query.build_query_scalar().fetch_all(&mut *db.connection().await?).await?)
}
