//! Stores the changes that connecting has made to apps' files.

use wicket_base::{Result, json};

use crate::db::Db;

#[derive(sqlx::FromRow)]
pub(super) struct StoredChange {
    pub id: i64,
    /// The key that sealed the change, unless it is plain text.
    pub key_id: Option<String>,
    pub change: Vec<u8>,
}

/// Returns an app's changes, newest first.
pub(super) async fn changes(db: &Db, app: &str) -> Result<Vec<StoredChange>> {
    let query = sqlx::query_as("SELECT id, key_id, change FROM connected_files WHERE app = ? ORDER BY id DESC");
    Ok(query.bind(app).fetch_all(&mut *db.connection().await?).await?)
}

pub(super) async fn changed_apps(db: &Db) -> Result<Vec<String>> {
    let query = sqlx::query_scalar("SELECT DISTINCT app FROM connected_files");
    Ok(query.fetch_all(&mut *db.connection().await?).await?)
}

pub(super) async fn add_change(db: &Db, app: &str, key_id: Option<String>, change: Vec<u8>) -> Result<()> {
    let statement = sqlx::query("INSERT INTO connected_files (app, key_id, change) VALUES (?, ?, ?)");
    db.write_durably(vec![statement.bind(app).bind(key_id).bind(change)]).await.map(drop)
}

pub(super) async fn remove_changes(db: &Db, ids: &[i64]) -> Result<()> {
    let statement = sqlx::query("DELETE FROM connected_files WHERE id IN (SELECT value FROM json_each(?))");
    db.write_durably(vec![statement.bind(json::text(ids))]).await.map(drop)
}
