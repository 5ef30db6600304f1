//! The SQL for projects.

use std::path::PathBuf;

use wicket_base::Result;

use super::{Project, folders};
use crate::db::Db;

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
