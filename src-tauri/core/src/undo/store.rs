//! Stores the watched calls and their changes.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use sqlx::sqlite::SqliteRow;
use sqlx::{QueryBuilder, Row};
use wicket_base::{Error, Result, json};
use wicket_snapshots::{Item, Mark, path_bytes};

use super::review::change_kind;
use super::types::ChangesOf;
use crate::activity::file_changes::ChangeCount;
use crate::db::Db;

const ROWS_PER_INSERT: usize = 500;

/// Why one of a call's changes is undone only on request.
#[derive(Debug, Clone, Copy, PartialEq, sqlx::Type)]
#[sqlx(rename_all = "snake_case")]
pub(super) enum Doubt {
    /// The call names paths, and this is none of them.
    Unnamed,
    /// A call of another session ran at the same time.
    Overlap,
    /// Only calls of the same session ran at the same time, so the change is certainly the session's.
    OwnOverlap,
    /// Wicket was killed during the call, and compared the files later.
    Interrupted,
    /// The file came from a place that has no copy, to which an undo cannot return it.
    MovedIn,
}

/// Its paths are Unicode, so that they can be written as JSON.
pub(super) struct WatchedCall {
    pub id: i64,
    /// An undo has none.
    pub session: Option<i64>,
    pub began: i64,
    pub folders: Vec<WatchedFolder>,
    pub named: Vec<PathBuf>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct WatchedFolder {
    pub root: PathBuf,
    pub log: u64,
    pub offset: u64,
}

impl WatchedFolder {
    pub fn new(root: &Path, Mark { log, offset }: Mark) -> Self {
        Self { root: root.to_string_lossy().into_owned().into(), log, offset }
    }
}

pub(super) struct NewChange {
    pub item: Item,
    pub is_listed: bool,
    /// The numbers of added and removed lines.
    pub lines: Option<(u32, u32)>,
    pub doubt: Option<Doubt>,
}

pub(super) struct StoredChange {
    pub id: i64,
    pub call: i64,
    pub began: i64,
    pub ended: i64,
    pub item: Item,
    pub doubt: Option<Doubt>,
    pub is_undone: bool,
    /// The undo that took it back, while that still holds and has its copies.
    pub undone_by: Option<i64>,
    pub has_expired: bool,
}

pub(super) async fn begin(db: &Db, call: &WatchedCall) -> Result<()> {
    let statement =
        sqlx::query("INSERT OR IGNORE INTO watched_calls (call, began, folders, named) VALUES (?, ?, ?, ?)");
    let statement = statement.bind(call.id).bind(call.began).bind(json::text(&call.folders));
    db.write_quietly(statement.bind(json::text(&call.named))).await.map(drop)
}

pub(super) async fn add_changes(db: &Db, call: &WatchedCall, changes: &[NewChange]) -> Result<()> {
    for chunk in changes.chunks(ROWS_PER_INSERT) {
        let mut query = QueryBuilder::new(
            "INSERT OR IGNORE INTO changes (call, session, path, change, doubt, is_listed, added, removed, item) ",
        );
        query.push_values(chunk, |mut row, NewChange { item, is_listed, lines, doubt }| {
            row.push_bind(call.id)
                .push_bind(call.session)
                .push_bind(path_bytes(&item.path).to_vec())
                .push_bind(change_kind(item))
                .push_bind(*doubt)
                .push_bind(*is_listed)
                .push_bind(lines.map(|(added, _)| added))
                .push_bind(lines.map(|(_, removed)| removed))
                .push_bind(item.to_bytes());
        });
        db.write_quietly(query.build().persistent(chunk.len() == 1)).await?;
    }
    Ok(())
}

pub(super) async fn finish(db: &Db, call: &WatchedCall, ended: i64, changes: &[NewChange]) -> Result<()> {
    add_changes(db, call, changes).await?;
    let statement = sqlx::query("UPDATE watched_calls SET ended = ? WHERE call = ?");
    db.write_quietly(statement.bind(ended).bind(call.id)).await.map(drop)
}

fn read_watched(row: &SqliteRow) -> Result<WatchedCall> {
    Ok(WatchedCall {
        id: row.try_get("call")?,
        session: row.try_get("session")?,
        began: row.try_get("began")?,
        folders: serde_json::from_str(row.try_get("folders")?).unwrap_or_default(),
        named: serde_json::from_str(row.try_get("named")?).unwrap_or_default(),
    })
}

/// Returns the other calls, of any process, that have been running since this one began.
pub(super) async fn overlapping(db: &Db, call: &WatchedCall) -> Result<Vec<WatchedCall>> {
    let query = sqlx::query(
        "SELECT watched_calls.*, iif(kind = 'undo', NULL, session) AS session
         FROM watched_calls CROSS JOIN calls ON calls.id = call
         WHERE (ended >= ?1 OR ended IS NULL) AND call != ?2 AND (ended NOTNULL OR outcome IN ('waiting', 'running'))",
    );
    query
        .bind(call.began)
        .bind(call.id)
        .fetch_all(&mut *db.connection().await?)
        .await?
        .iter()
        .map(read_watched)
        .collect()
}

/// Returns the calls that have ended with no comparison. An undo's changes are on record before it writes.
pub(super) async fn interrupted(db: &Db) -> Result<Vec<WatchedCall>> {
    let query = sqlx::query(
        "SELECT watched_calls.*, session FROM watched_calls CROSS JOIN calls ON calls.id = call
         WHERE ended IS NULL AND outcome NOT IN ('waiting', 'running', 'not_run') AND kind != 'undo'",
    );
    query.fetch_all(&mut *db.connection().await?).await?.iter().map(read_watched).collect()
}

pub(super) async fn count(db: &Db, call: i64) -> Result<Option<ChangeCount>> {
    let mut query = QueryBuilder::new(format!("SELECT {} FROM calls WHERE id = ", ChangeCount::OF_CALL));
    let query = query.push_bind(call).build_query_scalar::<Option<String>>();
    Ok(ChangeCount::read(query.fetch_optional(&mut *db.connection().await?).await?.flatten().as_deref()))
}

fn read_item(row: &SqliteRow) -> Result<Item> {
    Item::from_bytes(row.try_get("item")?).ok_or_else(|| Error::other("The record of a change is damaged."))
}

/// Returns the changes of a call or a session, oldest first. It fails if there is no such call or session.
pub(super) async fn changes(db: &Db, of: ChangesOf) -> Result<Vec<StoredChange>> {
    let (noun, id) = match of {
        ChangesOf::Call(id) => ("call", id),
        ChangesOf::Session(id) => ("session", id),
    };
    let mut connection = db.connection().await?;
    let mut exists = QueryBuilder::new(format!("SELECT 1 FROM {noun}s WHERE id = "));
    if exists.push_bind(id).build().fetch_optional(&mut *connection).await?.is_none() {
        return Err(Error::invalid(format!("There is no {noun} {id} on record.")).hint("`wicket activity` lists them."));
    }
    let mut query = QueryBuilder::new(format!(
        "SELECT changes.*, began, ifnull(ended, began) AS ended,
             (SELECT later.call FROM changes AS later WHERE changes.undone AND later.call = changes.undone_by
              AND later.path = changes.path AND NOT later.undone AND NOT later.expired) AS standing_undo
         FROM changes JOIN watched_calls USING (call)
         WHERE changes.{noun} = "
    ));
    let rows: Vec<SqliteRow> = query.push_bind(id).push(" ORDER BY id").build().fetch_all(&mut *connection).await?;
    drop(connection);
    let read = |row: &SqliteRow| {
        Ok(StoredChange {
            id: row.try_get("id")?,
            call: row.try_get("call")?,
            began: row.try_get("began")?,
            ended: row.try_get("ended")?,
            item: read_item(row)?,
            doubt: row.try_get("doubt")?,
            is_undone: row.try_get("undone")?,
            undone_by: row.try_get("standing_undo")?,
            has_expired: row.try_get("expired")?,
        })
    };
    rows.iter().map(read).collect()
}

/// Notes which undo is about to take these changes back.
pub(super) async fn assign(db: &Db, changes: &[i64], undo: i64) -> Result<()> {
    let statement = sqlx::query("UPDATE changes SET undone_by = ? WHERE id IN (SELECT value FROM json_each(?))");
    db.write_quietly(statement.bind(undo).bind(json::text(&changes))).await.map(drop)
}

/// Marks changes as undone. Where one is an undo's, what that took back counts as done again, and so on. Returns the
/// calls whose changes were marked.
pub(super) async fn mark_undone(db: &Db, changes: &[i64]) -> Result<Vec<i64>> {
    let query = sqlx::query_scalar(
        "WITH RECURSIVE chain (id, call, path, undone) AS (
             SELECT id, call, path, 1 FROM changes WHERE id IN (SELECT value FROM json_each(?))
             UNION
             SELECT earlier.id, earlier.call, earlier.path, NOT chain.undone
             FROM chain JOIN changes AS earlier ON earlier.undone_by = chain.call AND earlier.path = chain.path
         )
         UPDATE changes SET undone = chain.undone FROM chain WHERE changes.id = chain.id RETURNING call",
    );
    let mut calls: Vec<i64> = query.bind(json::text(&changes)).fetch_all(&mut *db.writer().await?).await?;
    calls.sort_unstable();
    calls.dedup();
    Ok(calls)
}

#[derive(sqlx::FromRow)]
pub(super) struct CleanupState {
    /// When the last cleanup ran, in milliseconds since 1970, and the room that it left in use.
    pub cleaned_at: i64,
    pub usage: i64,
    /// How many watched calls have been deleted since.
    pub deletions: i64,
    /// When the oldest call that still has copies began, in milliseconds since 1970.
    pub oldest: Option<i64>,
}

pub(super) async fn cleanup_state(db: &Db) -> Result<CleanupState> {
    let query = sqlx::query_as(
        "SELECT *, (SELECT started_at FROM calls WHERE id = (SELECT min(call) FROM changes WHERE NOT expired)) AS oldest
         FROM copies_cleanup",
    );
    Ok(query.fetch_one(&mut *db.connection().await?).await?)
}

/// Returns the items that still have copies, each with its call and that call's start. The newest call comes first.
pub(super) async fn items_with_copies(db: &Db) -> Result<Vec<(i64, i64, Item)>> {
    let query = sqlx::query(
        "SELECT call, started_at, item FROM changes CROSS JOIN calls ON calls.id = call
         WHERE NOT expired ORDER BY call DESC",
    );
    let rows = query.fetch_all(&mut *db.connection().await?).await?;
    rows.iter().map(|row| Ok((row.try_get("call")?, row.try_get("started_at")?, read_item(row)?))).collect()
}

/// Returns the folders that some call on record has worked in.
pub(super) async fn roots_on_record(db: &Db) -> Result<Vec<String>> {
    let query = sqlx::query_scalar("SELECT DISTINCT value ->> 'root' FROM watched_calls, json_each(folders)");
    Ok(query.fetch_all(&mut *db.connection().await?).await?)
}

/// Marks the changes of this call and of all earlier ones as having no copies.
pub(super) async fn expire(db: &Db, last_call: i64) -> Result<()> {
    let statement = sqlx::query("UPDATE changes SET expired = 1 WHERE NOT expired AND call <= ?");
    db.write_record(statement.bind(last_call)).await.map(drop)
}

pub(super) async fn note_cleanup(db: &Db, usage: u64, deletions: i64) -> Result<()> {
    let statement =
        sqlx::query("UPDATE copies_cleanup SET cleaned_at = ?, usage = ?, deletions = max(deletions - ?, 0)");
    db.write_quietly(statement.bind(wicket_base::now()).bind(usage as i64).bind(deletions)).await.map(drop)
}
