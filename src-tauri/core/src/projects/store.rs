//! The SQL for projects.

use std::path::{Path, PathBuf};

use wicket_base::{Result, json};

use super::{Project, Projects, folders};
use crate::db::{Db, Statement};

pub(super) async fn projects(db: &Db) -> Result<Vec<Project>> {
    let query = sqlx::query_as(
        "SELECT id, path, sees_all,
                (SELECT json_group_array(server ORDER BY server) FROM project_servers WHERE project = id)
         FROM projects ORDER BY path",
    );
    let rows: Vec<(i64, String, bool, String)> = query.fetch_all(&mut *db.connection().await?).await?;
    let read = |(id, path, sees_all, servers): (i64, String, bool, String)| {
        let path = PathBuf::from(path);
        let servers = (!sees_all).then(|| serde_json::from_str(&servers).unwrap_or_default());
        Project { id, name: folders::name_of(&path), path, servers }
    };
    Ok(rows.into_iter().map(read).collect())
}

/// Adds a project unless it exists, and limits it if `servers` are given.
pub(super) async fn put(db: &Db, path: &str, servers: Option<&[String]>) -> Result<()> {
    let mut statements = vec![sqlx::query("INSERT INTO projects (path) VALUES (?) ON CONFLICT DO NOTHING").bind(path)];
    if servers.is_some() {
        statements.extend(limiting(path, servers));
    }
    db.write_durably(statements).await.map(drop)
}

pub(super) async fn limit(db: &Db, path: &str, servers: Option<&[String]>) -> Result<()> {
    db.write_durably(limiting(path, servers).into()).await.map(drop)
}

/// A form may still list a server that has been removed, so unknown names are skipped.
fn limiting<'a>(path: &'a str, servers: Option<&[String]>) -> [Statement<'a>; 3] {
    [
        sqlx::query("UPDATE projects SET sees_all = ? WHERE path = ?").bind(servers.is_none()).bind(path),
        sqlx::query("DELETE FROM project_servers WHERE project = (SELECT id FROM projects WHERE path = ?)").bind(path),
        sqlx::query(
            "INSERT INTO project_servers SELECT projects.id, name FROM projects, servers
             WHERE path = ? AND name IN (SELECT value FROM json_each(?))",
        )
        .bind(path)
        .bind(json::text(&servers.unwrap_or_default())),
    ]
}

pub(super) async fn remove(db: &Db, id: i64) -> Result<()> {
    db.write_durably(vec![sqlx::query("DELETE FROM projects WHERE id = ?").bind(id)]).await.map(drop)
}

impl Projects {
    /// Remembers that the person does not want this folder as a project. They can still add it themselves.
    pub(crate) async fn decline(&self, folder: &Path) -> Result<()> {
        let statement = sqlx::query("INSERT INTO declined_folders VALUES (?) ON CONFLICT DO NOTHING");
        self.db.write_durably(vec![statement.bind(folder.to_string_lossy().into_owned())]).await.map(drop)
    }

    pub(crate) async fn is_declined(&self, folder: &Path) -> Result<bool> {
        let query = sqlx::query_scalar("SELECT EXISTS (SELECT 1 FROM declined_folders WHERE path = ?)");
        Ok(query.bind(folder.to_string_lossy().into_owned()).fetch_one(&mut *self.db.connection().await?).await?)
    }
}
