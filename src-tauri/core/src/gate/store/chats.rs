//! What the gate knows of a chat: which servers it holds content from, and what the person typed in it.

use wicket_base::Result;

use crate::db::Db;

/// Notes that a chat holds content from a server: a result, a resource or a prompt.
pub(crate) async fn note_chat_source(db: &Db, chat: i64, server: &str) -> Result<()> {
    db.write(sqlx::query("INSERT OR IGNORE INTO chat_sources VALUES (?, ?)").bind(chat).bind(server)).await.map(drop)
}

pub(crate) async fn chat_sources(db: &Db, chat: i64) -> Result<Vec<String>> {
    let query = sqlx::query_scalar("SELECT server FROM chat_sources WHERE chat = ? ORDER BY server").bind(chat);
    Ok(query.fetch_all(&mut *db.connection().await?).await?)
}

/// Returns what the person typed or pasted by itself, for each of their messages that an edit has not replaced.
/// Pasted passages, piped input, attachments, prompts and summaries are never among it.
pub(crate) async fn typed_words(db: &Db, chat: i64) -> Result<Vec<String>> {
    let query = sqlx::query_scalar(
        "SELECT typed FROM messages WHERE chat = ?1 AND typed IS NOT NULL AND id NOT IN (
             SELECT value FROM json_each((SELECT outlook FROM chats WHERE id = ?1), '$.replacement.set_aside'))",
    );
    Ok(query.bind(chat).fetch_all(&mut *db.connection().await?).await?)
}

pub(crate) async fn forget_chat_policy(db: &Db, chat: i64) -> Result<()> {
    let statements = ["DELETE FROM rules WHERE chat = ?", "DELETE FROM chat_sources WHERE chat = ?"];
    db.write_durably(statements.map(|sql| sqlx::query(sql).bind(chat)).into()).await.map(drop)
}
