//! The SQL that opens, follows and closes sessions.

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
    pub paused: bool,
    pub ended_at: Option<i64>,
}

pub(super) async fn open(db: &Db, opening: &Opening<'_>) -> Result<Row> {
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
    let query = sqlx::query_as("SELECT id, project, paused, ended_at FROM sessions WHERE kind = ? AND key = ?");
    Ok(query.bind(opening.kind).bind(&opening.key).fetch_one(&mut *db.connection().await?).await?)
}

pub(super) async fn rows(db: &Db, ids: &[i64]) -> Result<Vec<Row>> {
    let query = sqlx::query_as(
        "SELECT id, project, paused, ended_at FROM sessions WHERE id IN (SELECT value FROM json_each(?))",
    );
    Ok(query.bind(json::text(ids)).fetch_all(&mut *db.connection().await?).await?)
}

pub(super) async fn close(db: &Db, id: i64) -> Result<()> {
    let statement = sqlx::query("UPDATE sessions SET process = NULL, ended_at = ifnull(ended_at, ?) WHERE id = ?");
    db.write_record(statement.bind(wicket_base::now()).bind(id)).await.map(drop)
}
