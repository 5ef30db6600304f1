//! Stores which apps are accepted, and what each may use.

use wicket_base::{Result, json};

use crate::db::Db;
use crate::gate::types::ConnectedApp;

pub(crate) async fn apps(db: &Db) -> Result<Vec<ConnectedApp>> {
    let query = sqlx::query_as(
        "SELECT name, sees_all, search, token_hash IS NOT NULL,
                (SELECT json_group_array(server) FROM app_servers WHERE app = name) FROM apps",
    );
    let rows: Vec<(String, bool, bool, bool, String)> = query.fetch_all(&mut *db.connection().await?).await?;
    let apps = rows.into_iter().map(|(name, sees_all, search, has_token, servers)| {
        let servers = (!sees_all).then(|| serde_json::from_str(&servers).unwrap_or_default());
        ConnectedApp { name, accepted: true, connections: 0, servers, search, has_token }
    });
    Ok(apps.collect())
}

/// Every app that is accepted or has been removed, with the hash of its token.
pub(crate) async fn known_apps(db: &Db) -> Result<Vec<(String, Option<String>)>> {
    let query = sqlx::query_as(
        "SELECT name, token_hash FROM apps
         UNION ALL SELECT name, NULL FROM removed_apps WHERE name NOT IN (SELECT name FROM apps)",
    );
    Ok(query.fetch_all(&mut *db.connection().await?).await?)
}

pub(crate) async fn put_app(db: &Db, name: &str, servers: Option<&[String]>, search: bool) -> Result<()> {
    let app = sqlx::query(
        "INSERT INTO apps VALUES (?1, ?2, ?3, NULL) ON CONFLICT DO UPDATE SET (sees_all, search) = (?2, ?3)",
    );
    let statements = vec![
        app.bind(name).bind(servers.is_none()).bind(search),
        sqlx::query("DELETE FROM app_servers WHERE app = ?").bind(name),
        sqlx::query("INSERT OR IGNORE INTO app_servers SELECT ?, value FROM json_each(?)")
            .bind(name)
            .bind(json::text(servers.unwrap_or_default())),
    ];
    db.write_durably(statements).await.map(drop)
}

/// Deletes an app and its allow rules. Its deny and ask rules stay, because they only restrict.
pub(crate) async fn forget_app(db: &Db, name: &str) -> Result<()> {
    let statements = [
        "INSERT OR IGNORE INTO removed_apps VALUES (?)",
        "DELETE FROM apps WHERE name = ?",
        "DELETE FROM app_servers WHERE app = ?",
        "DELETE FROM rules WHERE app = ? AND effect = 'allow'",
    ];
    db.write_durably(statements.map(|sql| sqlx::query(sql).bind(name)).into()).await.map(drop)
}

/// Makes an app that was removed a new one again, which the rules alone decide for while there is no window.
pub(crate) async fn forget_removal(db: &Db, name: &str) -> Result<()> {
    db.write_durably(vec![sqlx::query("DELETE FROM removed_apps WHERE name = ?").bind(name)]).await.map(drop)
}

pub(crate) async fn put_app_token(db: &Db, name: &str, hash: Option<&str>) -> Result<()> {
    let statement = sqlx::query("UPDATE apps SET token_hash = ? WHERE name = ?").bind(hash).bind(name);
    db.write_durably(vec![statement]).await.map(drop)
}

pub(crate) async fn app_with_token(db: &Db, hash: &str) -> Result<Option<String>> {
    let query = sqlx::query_scalar("SELECT name FROM apps WHERE token_hash = ?").bind(hash);
    Ok(query.fetch_optional(&mut *db.connection().await?).await?)
}
