//! The SQL for the files of unsent messages, and for finding an attachment that has been sent.

use wicket_base::mask::Masked;
use wicket_base::{Result, json};
use wicket_models::attachment::{Attached, AttachmentView};
use wicket_models::transcript::Entry;

use super::chats::parse;
use crate::db::Db;

pub(crate) async fn insert_draft_file(db: &Db, chat: Option<i64>, attached: &Masked<Attached>) -> Result<()> {
    let statement = sqlx::query("INSERT INTO draft_files VALUES (?, ?, ?, ?)").bind(&attached.id).bind(chat);
    db.write(statement.bind(json::text(&attached.view())).bind(json::text(&**attached))).await.map(drop)
}

pub(crate) async fn draft_files(db: &Db, chat: Option<i64>) -> Result<Vec<AttachmentView>> {
    let query = sqlx::query_scalar("SELECT view FROM draft_files WHERE chat IS ? ORDER BY rowid").bind(chat);
    let views: Vec<String> = query.fetch_all(&mut *db.connection().await?).await?;
    views.iter().map(|view| parse(view)).collect()
}

pub(crate) async fn draft_file(db: &Db, id: &str) -> Result<Option<Attached>> {
    let query = sqlx::query_scalar("SELECT attached FROM draft_files WHERE id = ?").bind(id);
    let attached: Option<String> = query.fetch_optional(&mut *db.connection().await?).await?;
    attached.as_deref().map(parse).transpose()
}

pub(crate) async fn remove_draft_file(db: &Db, id: &str) -> Result<()> {
    db.write(sqlx::query("DELETE FROM draft_files WHERE id = ?").bind(id)).await.map(drop)
}

pub(crate) async fn attachment(db: &Db, chat: i64, id: &str) -> Result<Option<Attached>> {
    let query = sqlx::query_scalar("SELECT entry FROM messages WHERE chat = ? AND instr(entry, ?) ORDER BY id LIMIT 1");
    let entry: Option<String> = query.bind(chat).bind(id).fetch_optional(&mut *db.connection().await?).await?;
    let entry: Option<Entry> = entry.as_deref().map(parse).transpose()?;
    Ok(entry.and_then(|entry| entry.attachments().find(|attached| attached.id == id).cloned()))
}
