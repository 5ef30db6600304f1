//! The SQL for chats, their messages and their summaries.

use std::collections::HashMap;

use futures::TryStreamExt;
use serde::de::DeserializeOwned;
use sqlx::sqlite::SqliteRow;
use sqlx::{ConnectOptions, Connection, Row};
use wicket_base::{Error, Result, json};
use wicket_models::transcript::{Entry, Usage};

use crate::chat::context_window::ContextWindow;
use crate::chat::summary::Summary;
use crate::chat::types::chats::{Chat, Ending, Switches};
use crate::db::Db;
use crate::db::text_search::Words;

/// Inserts a chat and returns its id. The chat is not listed until it has a message.
pub(crate) async fn insert_chat(
    db: &Db,
    title: &str,
    model: &str,
    switches: &Switches,
    window: &ContextWindow,
) -> Result<i64> {
    let statement = sqlx::query(
        "INSERT INTO chats (title, folded, model, switches, updated_at, usage, outlook) VALUES (?, ?, ?, ?, ?, ?, ?)",
    )
    .bind(title)
    .bind(title.to_lowercase())
    .bind(model)
    .bind(json::text(switches))
    .bind(wicket_base::now())
    .bind(json::text(&Usage::default()))
    .bind(json::text(window));
    Ok(db.write(statement).await?.last_insert_rowid())
}

pub(crate) async fn chat(db: &Db, id: i64) -> Result<(Chat, ContextWindow)> {
    let query = sqlx::query("SELECT * FROM chats WHERE id = ?").bind(id);
    let row = query.fetch_optional(&mut *db.connection().await?).await?;
    read_chat(&row.ok_or_else(|| Error::invalid(format!("There is no chat {id}.")).hint("Start a new chat."))?)
}

/// Returns the chats that have all `words` in their title or in one message, latest first, each with that message's id.
pub(crate) async fn chats(db: &Db, words: &Words, offset: u32, limit: u32) -> Result<Vec<(Chat, Option<i64>)>> {
    const PAGE: &str = "SELECT * FROM chats WHERE EXISTS (SELECT 1 FROM messages WHERE chat = chats.id)
                        ORDER BY updated_at DESC, id DESC LIMIT ? OFFSET ?";
    if words.is_empty() {
        let rows = sqlx::query(PAGE).bind(limit).bind(offset).fetch_all(&mut *db.connection().await?).await?;
        return rows.iter().map(|row| Ok((read_chat(row)?.0, None))).collect();
    }
    let mut connection = db.options.connect().await?;
    // SQLite can rule out a message only if it is all ASCII.
    let candidates = sqlx::query(
        "SELECT id, chat, folded FROM messages
         WHERE octet_length(folded) > length(folded)
            OR NOT EXISTS (SELECT 1 FROM json_each(?) WHERE instr(folded, value) = 0)
         ORDER BY id",
    );
    let mut rows = candidates.bind(words.as_json()).fetch(&mut connection);
    let mut hits: HashMap<i64, i64> = HashMap::new();
    while let Some(row) = rows.try_next().await? {
        let chat = row.try_get("chat")?;
        if !hits.contains_key(&chat) && words.are_in(row.try_get("folded")?) {
            hits.insert(chat, row.try_get("id")?);
        }
    }
    drop(rows);
    let chats = sqlx::query(PAGE).bind(u32::MAX).bind(0).fetch_all(&mut connection).await?;
    connection.close().await?;
    let mut found = Vec::new();
    for row in &chats {
        let hit = hits.get(&row.try_get::<i64, _>("id")?).copied();
        if hit.is_some() || words.are_in(row.try_get("folded")?) {
            found.push((row, hit));
        }
    }
    let page = found.into_iter().skip(offset as usize).take(limit as usize);
    page.map(|(row, hit)| Ok((read_chat(row)?.0, hit))).collect()
}

pub(crate) async fn set_chat_title(db: &Db, id: i64, title: &str) -> Result<()> {
    let statement = sqlx::query("UPDATE chats SET title = ?, folded = ? WHERE id = ?");
    db.write(statement.bind(title).bind(title.to_lowercase()).bind(id)).await.map(drop)
}

pub(crate) async fn set_chat_model(db: &Db, id: i64, model: &str) -> Result<()> {
    db.write(sqlx::query("UPDATE chats SET model = ? WHERE id = ?").bind(model).bind(id)).await.map(drop)
}

pub(crate) async fn set_chat_switches(db: &Db, id: i64, switches: &Switches) -> Result<()> {
    let statement = sqlx::query("UPDATE chats SET switches = ? WHERE id = ?");
    db.write(statement.bind(json::text(switches)).bind(id)).await.map(drop)
}

/// Saves the usage and the context window. Only the holder of the chat's lock may call it.
pub(crate) async fn set_chat_progress(db: &Db, id: i64, usage: Usage, window: &ContextWindow) -> Result<()> {
    db.write(progress(id, None, usage, window)).await.map(drop)
}

/// Starts a turn in one transaction: drops the summaries that an edit has outdated, moves the draft's files into
/// `entry`, adds that, and returns its id.
pub(crate) async fn begin_turn(db: &Db, chat: &Chat, window: &ContextWindow, entry: Option<&Entry>) -> Result<i64> {
    let mut statements = vec![
        progress(chat.id, None, chat.usage, window),
        sqlx::query("UPDATE chats SET updated_at = ? WHERE id = ?").bind(wicket_base::now()).bind(chat.id),
        sqlx::query("DELETE FROM summaries WHERE chat = ? AND through >= ?").bind(chat.id).bind(window.start()),
    ];
    for attached in entry.into_iter().flat_map(Entry::attachments) {
        statements.push(sqlx::query("DELETE FROM draft_files WHERE id = ?").bind(&attached.id));
    }
    statements.extend(entry.map(|entry| insertion(chat.id, entry)));
    Ok(db.write_durably(statements).await?.last_insert_rowid())
}

/// Ends a turn in one transaction, and removes the messages that its answer has replaced.
pub(crate) async fn end_turn(
    db: &Db,
    id: i64,
    ending: &Ending,
    usage: Usage,
    window: &ContextWindow,
    replaced: &[i64],
) -> Result<()> {
    let progress = progress(id, Some(ending), usage, window);
    if replaced.is_empty() {
        return db.write(progress).await.map(drop);
    }
    let removal = sqlx::query("DELETE FROM messages WHERE id IN (SELECT value FROM json_each(?))");
    db.write_durably(vec![progress, removal.bind(json::text(replaced))]).await.map(drop)
}

/// Saves a summary together with the context window that begins after it.
pub(crate) async fn add_summary(
    db: &Db,
    chat: i64,
    summary: &Summary,
    usage: Usage,
    window: &ContextWindow,
) -> Result<()> {
    let insertion = sqlx::query("INSERT OR REPLACE INTO summaries VALUES (?, ?, ?, ?)").bind(chat);
    let insertion = insertion.bind(summary.through).bind(&summary.text).bind(&summary.request);
    db.write_durably(vec![insertion, progress(chat, None, usage, window)]).await.map(drop)
}

/// Returns the latest summary that covers only messages before the one with id `before`.
pub(crate) async fn summary(db: &Db, chat: i64, before: i64) -> Result<Option<Summary>> {
    let query = sqlx::query_as("SELECT * FROM summaries WHERE chat = ? AND through < ? ORDER BY through DESC LIMIT 1");
    Ok(query.bind(chat).bind(before).fetch_optional(&mut *db.connection().await?).await?)
}

pub(crate) async fn remove_chat(db: &Db, id: i64) -> Result<()> {
    db.write(sqlx::query("DELETE FROM chats WHERE id = ?").bind(id)).await.map(drop)
}

/// Updates an entry, or inserts it and sets its id if that is 0. Saving a streaming entry does not notify other
/// processes.
pub(crate) async fn save_entry(db: &Db, chat: i64, entry: &mut Entry) -> Result<()> {
    if entry.id == 0 {
        entry.id = db.write(insertion(chat, entry)).await?.last_insert_rowid();
        return Ok(());
    }
    let statement = sqlx::query("UPDATE messages SET folded = ?, entry = ? WHERE id = ?");
    let statement = statement.bind(entry.text().to_lowercase()).bind(json::text(entry)).bind(entry.id);
    if entry.state == wicket_models::transcript::MessageState::Streaming {
        return db.write_quietly(statement).await.map(drop);
    }
    db.write(statement).await.map(drop)
}

/// Returns the last `limit` entries before the one with id `before`, oldest first.
pub(crate) async fn entries(db: &Db, chat: i64, before: Option<i64>, limit: u32) -> Result<Vec<Entry>> {
    let query = sqlx::query("SELECT id, entry FROM messages WHERE chat = ? AND id < ? ORDER BY id DESC LIMIT ?");
    let query = query.bind(chat).bind(before.unwrap_or(i64::MAX)).bind(limit);
    let rows = query.fetch_all(&mut *db.connection().await?).await?;
    rows.iter().rev().map(|row| Ok(Entry { id: row.try_get("id")?, ..parse(row.try_get("entry")?)? })).collect()
}

fn progress(id: i64, ending: Option<&Ending>, usage: Usage, window: &ContextWindow) -> crate::db::Statement<'static> {
    let statement = sqlx::query("UPDATE chats SET ending = ?, usage = ?, outlook = ? WHERE id = ?");
    statement.bind(ending.map(json::text)).bind(json::text(&usage)).bind(json::text(window)).bind(id)
}

fn insertion(chat: i64, entry: &Entry) -> crate::db::Statement<'static> {
    let statement = sqlx::query("INSERT INTO messages (chat, folded, entry, typed) VALUES (?, ?, ?, ?)");
    statement.bind(chat).bind(entry.text().to_lowercase()).bind(json::text(entry)).bind(entry.typed_words())
}

fn read_chat(row: &SqliteRow) -> Result<(Chat, ContextWindow)> {
    let window: ContextWindow = parse(row.try_get("outlook")?)?;
    let chat = Chat {
        id: row.try_get("id")?,
        title: row.try_get("title")?,
        model: row.try_get("model")?,
        switches: parse(row.try_get("switches")?)?,
        updated_at: row.try_get("updated_at")?,
        usage: parse(row.try_get("usage")?)?,
        ending: row.try_get::<Option<&str>, _>("ending")?.map(parse).transpose()?,
        notices: window.notices(),
        set_aside: window.replacement.set_aside.clone(),
        summaries: window.summaries.clone(),
        instructions: row.try_get("instructions")?,
    };
    Ok((chat, window))
}

pub(crate) fn parse<T: DeserializeOwned>(text: &str) -> Result<T> {
    serde_json::from_str(text).map_err(|cause| sqlx::Error::Decode(cause.into()).into())
}
