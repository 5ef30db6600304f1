//! The SQL that opens, changes and closes sessions.

use wicket_base::{Result, json};

use super::types::{AppLink, SessionKind};
use crate::db::Db;
use crate::projects::Project;

/// What a session is opened with.
pub(super) struct Opening<'a> {
    pub kind: SessionKind,
    /// A session of the same kind and key is taken up again.
    pub key: String,
    pub name: Option<&'a str>,
    pub chat: Option<i64>,
    pub link: Option<AppLink>,
    /// The project of a new session. One that is taken up again keeps its own.
    pub project: Option<&'a Project>,
    /// This process's name, if the session lasts only as long as the process.
    pub process: Option<&'a str>,
}

impl Opening<'_> {
    pub fn new(kind: SessionKind, key: String) -> Self {
        Self { kind, key, name: None, chat: None, link: None, project: None, process: None }
    }
}

/// The columns that other processes may change.
#[derive(sqlx::FromRow)]
pub(super) struct Row {
    pub id: i64,
    pub project: Option<i64>,
    pub folder: Option<String>,
    pub paused: bool,
    pub ended_at: Option<i64>,
}

async fn find(db: &Db, opening: &Opening<'_>) -> Result<Option<Row>> {
    let query = sqlx::query_as("SELECT id, project, folder, paused, ended_at FROM sessions WHERE kind = ? AND key = ?");
    Ok(query.bind(opening.kind).bind(&opening.key).fetch_optional(&mut *db.connection().await?).await?)
}

pub(super) async fn open(db: &Db, opening: &Opening<'_>) -> Result<Row> {
    // Most commands find the day's session as it should be, and must not write to a store that may be damaged.
    if let Some(row) = find(db, opening).await?.filter(|row| row.ended_at.is_none() && opening.process.is_none()) {
        return Ok(row);
    }
    let statement = sqlx::query(
        "INSERT INTO sessions (kind, key, name, chat, link, project, folder, process, started_at)
         VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)
         ON CONFLICT DO UPDATE SET ended_at = NULL, process = ifnull(excluded.process, process) WHERE NOT dismissed",
    )
    .bind(opening.kind)
    .bind(&opening.key)
    .bind(opening.name)
    .bind(opening.chat)
    .bind(opening.link)
    .bind(opening.project.map(|project| project.id))
    .bind(opening.project.and_then(|project| project.path.to_str()))
    .bind(opening.process)
    .bind(wicket_base::now());
    db.write_record(statement).await?;
    find(db, opening).await?.ok_or_else(|| sqlx::Error::RowNotFound.into())
}

pub(super) async fn rows(db: &Db, ids: &[i64]) -> Result<Vec<Row>> {
    let query = sqlx::query_as(
        "SELECT id, project, folder, paused, ended_at FROM sessions WHERE id IN (SELECT value FROM json_each(?))",
    );
    Ok(query.bind(json::text(ids)).fetch_all(&mut *db.connection().await?).await?)
}

pub(super) async fn close(db: &Db, id: i64) -> Result<()> {
    let statement = sqlx::query(
        "UPDATE sessions SET process = NULL, ended_at = ifnull(ended_at, ?), key = iif(kind = 'script', NULL, key)
         WHERE id = ?",
    );
    db.write_record(statement.bind(wicket_base::now()).bind(id)).await.map(drop)
}

/// Ends the sessions that a dead process held. Nobody knows when it died, so each ends at its latest call.
pub(super) async fn close_all_of(db: &Db, process: &str) -> Result<()> {
    let statement = sqlx::query(
        "UPDATE sessions SET process = NULL, key = iif(kind = 'script', NULL, key), ended_at = iif(kind = 'chat', NULL,
             ifnull((SELECT started_at FROM calls WHERE session = sessions.id ORDER BY id DESC LIMIT 1), started_at))
         WHERE process = ?",
    );
    db.write_record(statement.bind(process)).await.map(drop)
}

/// Deletes the sessions that are over and have no calls. Each stays for a day, since its gateway may attach again.
pub(super) async fn delete_empty(db: &Db) -> Result<()> {
    let statement = sqlx::query(
        "DELETE FROM sessions WHERE id IN (
             SELECT id FROM past_sessions WHERE ifnull(ended_at, started_at) < (unixepoch() - 86400) * 1000
                 AND NOT EXISTS (SELECT 1 FROM calls WHERE session = past_sessions.id))",
    );
    db.write_quietly(statement).await.map(drop)
}

pub(super) async fn processes(db: &Db) -> Result<Vec<String>> {
    let query = sqlx::query_scalar("SELECT DISTINCT process FROM sessions WHERE process IS NOT NULL");
    Ok(query.fetch_all(&mut *db.connection().await?).await?)
}

pub(super) async fn set_process(db: &Db, id: i64, process: Option<&str>) -> Result<()> {
    db.write_record(sqlx::query("UPDATE sessions SET process = ? WHERE id = ?").bind(process).bind(id)).await.map(drop)
}

pub(super) async fn script(db: &Db, name: &str) -> Result<Option<i64>> {
    let query = sqlx::query_scalar("SELECT id FROM sessions WHERE kind = 'script' AND key = ?").bind(name);
    Ok(query.fetch_optional(&mut *db.connection().await?).await?)
}

pub(super) async fn chat_project(db: &Db, chat: i64) -> Result<Option<i64>> {
    let query = sqlx::query_scalar("SELECT (SELECT project FROM sessions WHERE kind = 'chat' AND key = ?)");
    Ok(query.bind(chat.to_string()).fetch_one(&mut *db.connection().await?).await?)
}

pub(super) async fn set_project(db: &Db, id: i64, project: Option<&Project>) -> Result<()> {
    // The project is looked up again, since another process may have just removed it.
    let statement = sqlx::query(
        "UPDATE sessions SET (project, folder) = (SELECT id, path FROM projects WHERE id = ?) WHERE id = ?",
    );
    db.write(statement.bind(project.map(|project| project.id)).bind(id)).await.map(drop)
}

pub(super) async fn pause(db: &Db, id: i64, paused: bool) -> Result<()> {
    let statement = sqlx::query("UPDATE sessions SET paused = ? WHERE id = ?").bind(paused).bind(id);
    db.write_durably(vec![statement]).await.map(drop)
}

/// Ends a session at the person's wish. A script's name becomes free for a new session.
pub(super) async fn dismiss(db: &Db, id: i64) -> Result<()> {
    let statement = sqlx::query(
        "UPDATE sessions SET ended_at = ifnull(ended_at, ?), process = NULL, paused = 0, dismissed = kind = 'app',
                             key = iif(kind = 'script', NULL, key) WHERE id = ?",
    );
    db.write_durably(vec![statement.bind(wicket_base::now()).bind(id)]).await.map(drop)
}
