//! The SQL for which file holds each server's checks.

use wicket_base::Result;

use crate::db::Db;

pub(super) async fn check_file(db: &Db, server: &str) -> Result<Option<String>> {
    let query = sqlx::query_scalar("SELECT path FROM check_files WHERE server = ?").bind(server);
    Ok(query.fetch_optional(&mut *db.connection().await?).await?)
}

pub(super) async fn set_check_file(db: &Db, server: &str, path: &str) -> Result<()> {
    db.write(sqlx::query("INSERT OR REPLACE INTO check_files VALUES (?, ?)").bind(server).bind(path)).await.map(drop)
}
