//! The record of tool calls.

use sqlx::Row;
use sqlx::sqlite::SqliteRow;

use super::Store;
use crate::api::{Call, CallDetail, Error, ErrorCode, Result};
use crate::json;

impl Store {
    /// Returns the call's id.
    pub async fn insert_call(&self, call: &Call, definition_hash: &str, arguments: &str) -> Result<i64> {
        let statement = sqlx::query(
            "INSERT INTO calls (process, server, tool, definition_hash, origin, risk, verdict, reason, outcome,
                                started_at, error, arguments, chat)
             VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        )
        .bind(self.presence.enter()?)
        .bind(&call.server)
        .bind(&call.tool)
        .bind(definition_hash)
        .bind(call.origin)
        .bind(call.risk)
        .bind(call.verdict)
        .bind(&call.reason)
        .bind(call.outcome)
        .bind(call.started_at)
        .bind(call.error.as_ref().map(json::text))
        .bind(arguments)
        .bind(call.chat);
        Ok(self.write(statement).await?.last_insert_rowid())
    }

    pub async fn update_call(&self, call: &Call, result: Option<&str>) -> Result<()> {
        let statement = sqlx::query(
            "UPDATE calls SET verdict = ?, reason = ?, outcome = ?, duration_ms = ?, error = ?, result = ? WHERE id = ?",
        )
        .bind(call.verdict)
        .bind(&call.reason)
        .bind(call.outcome)
        .bind(call.duration_ms)
        .bind(call.error.as_ref().map(json::text))
        .bind(result)
        .bind(call.id);
        self.write(statement).await.map(drop)
    }

    pub async fn call(&self, id: i64) -> Result<CallDetail> {
        let query = sqlx::query("SELECT * FROM calls WHERE id = ?").bind(id);
        let row = query.fetch_optional(&mut *self.connection().await?).await?;
        let row = row.ok_or_else(|| Error::invalid(format!("There is no call {id} on record.")))?;
        Ok(CallDetail { call: read_call(&row)?, arguments: row.try_get("arguments")?, result: row.try_get("result")? })
    }

    pub async fn calls(&self, before: Option<i64>, limit: u32) -> Result<Vec<Call>> {
        self.close_calls_of_dead_processes().await?;
        let query = sqlx::query(
            "SELECT id, server, tool, origin, chat, risk, verdict, reason, outcome, started_at, duration_ms, error
             FROM calls WHERE id < ? ORDER BY id DESC LIMIT ?",
        );
        let query = query.bind(before.unwrap_or(i64::MAX)).bind(limit);
        query.fetch_all(&mut *self.connection().await?).await?.iter().map(read_call).collect()
    }

    async fn close_calls_of_dead_processes(&self) -> Result<()> {
        let query = sqlx::query_scalar("SELECT DISTINCT process FROM calls WHERE outcome IN ('waiting', 'running')");
        let processes: Vec<String> = query.fetch_all(&mut *self.connection().await?).await?;
        for process in processes.iter().filter(|process| self.presence.is_dead(process)) {
            let error = Error::new(ErrorCode::Other, "Wicket ended before this call did.");
            let statement = sqlx::query(
                "UPDATE calls SET outcome = iif(outcome = 'running', 'unknown', 'not_run'), error = ?
                 WHERE process = ? AND outcome IN ('waiting', 'running')",
            );
            self.write(statement.bind(json::text(&error)).bind(process)).await?;
            self.presence.forget(process);
        }
        Ok(())
    }
}

fn read_call(row: &SqliteRow) -> Result<Call> {
    let error: Option<&str> = row.try_get("error")?;
    Ok(Call {
        id: row.try_get("id")?,
        server: row.try_get("server")?,
        tool: row.try_get("tool")?,
        origin: row.try_get("origin")?,
        chat: row.try_get("chat")?,
        risk: row.try_get("risk")?,
        verdict: row.try_get("verdict")?,
        reason: row.try_get("reason")?,
        outcome: row.try_get("outcome")?,
        started_at: row.try_get("started_at")?,
        duration_ms: row.try_get("duration_ms")?,
        error: error.map(|text| serde_json::from_str(text).unwrap_or_else(|_| Error::other(text))),
        progress: None,
    })
}
