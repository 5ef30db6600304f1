//! The SQL for the instructions of a chat and of a project.

use wicket_base::{Error, Result};

use crate::db::Db;

pub(crate) async fn set_chat_instructions(db: &Db, chat: i64, text: &str) -> Result<()> {
    db.write(sqlx::query("UPDATE chats SET instructions = ? WHERE id = ?").bind(text).bind(chat)).await.map(drop)
}

pub(crate) async fn project_instructions(db: &Db, project: i64) -> Result<String> {
    let query = sqlx::query_scalar("SELECT text FROM project_instructions WHERE project = ?").bind(project);
    Ok(query.fetch_optional(&mut *db.connection().await?).await?.unwrap_or_default())
}

pub(crate) async fn set_project_instructions(db: &Db, project: i64, text: &str) -> Result<()> {
    let statement = sqlx::query("INSERT OR REPLACE INTO project_instructions SELECT id, ? FROM projects WHERE id = ?");
    match db.write_durably(vec![statement.bind(text).bind(project)]).await?.rows_affected() {
        0 => Err(Error::invalid("That project has been removed.").hint("Add it again.")),
        _ => Ok(()),
    }
}
