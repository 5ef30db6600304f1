//! Chats and their messages.

mod providers;

use serde::de::DeserializeOwned;
use sqlx::Row;
use sqlx::sqlite::SqliteRow;

use super::Store;
use crate::api::{Chat, Ending, Error, Result, Switches, Usage};
use crate::chat::{Entry, Outlook};
use crate::json;

impl Store {
    /// Returns the chat's id. It is not listed until it has a message.
    pub async fn insert_chat(&self, title: &str, model: &str, switches: &Switches, outlook: &Outlook) -> Result<i64> {
        let statement = sqlx::query(
            "INSERT INTO chats (title, folded, model, switches, updated_at, usage, outlook) VALUES (?, ?, ?, ?, ?, ?, ?)",
        )
        .bind(title)
        .bind(title.to_lowercase())
        .bind(model)
        .bind(json::text(switches))
        .bind(crate::now())
        .bind(json::text(&Usage::default()))
        .bind(json::text(outlook));
        Ok(self.write(statement).await?.last_insert_rowid())
    }

    pub async fn chat(&self, id: i64) -> Result<(Chat, Outlook)> {
        let query = sqlx::query("SELECT * FROM chats WHERE id = ?").bind(id);
        let row = query.fetch_optional(&mut *self.connection().await?).await?;
        read_chat(&row.ok_or_else(|| Error::invalid(format!("There is no chat {id}.")).hint("Start a new chat."))?)
    }

    /// The chats that have all `words` in their title or in one message, latest first, each with that message's id.
    pub async fn chats(&self, words: &[&str], offset: u32, limit: u32) -> Result<Vec<(Chat, Option<i64>)>> {
        let query = sqlx::query(
            "SELECT *, (SELECT id FROM messages WHERE chat = chats.id AND NOT EXISTS
                           (SELECT 1 FROM json_each(?1) WHERE instr(messages.folded, value) = 0)) AS hit
             FROM chats
             WHERE EXISTS (SELECT 1 FROM messages WHERE chat = chats.id)
               AND (hit IS NOT NULL OR NOT EXISTS (SELECT 1 FROM json_each(?1) WHERE instr(chats.folded, value) = 0))
             ORDER BY updated_at DESC, id DESC LIMIT ?2 OFFSET ?3",
        );
        let query = query.bind(json::text(words)).bind(limit).bind(offset);
        let rows = query.fetch_all(&mut *self.connection().await?).await?;
        rows.iter().map(|row| Ok((read_chat(row)?.0, row.try_get("hit")?))).collect()
    }

    pub async fn set_chat_title(&self, id: i64, title: &str) -> Result<()> {
        let statement = sqlx::query("UPDATE chats SET title = ?, folded = ? WHERE id = ?");
        self.write(statement.bind(title).bind(title.to_lowercase()).bind(id)).await.map(drop)
    }

    pub async fn set_chat_model(&self, id: i64, model: &str) -> Result<()> {
        self.write(sqlx::query("UPDATE chats SET model = ? WHERE id = ?").bind(model).bind(id)).await.map(drop)
    }

    pub async fn set_chat_switches(&self, id: i64, switches: &Switches) -> Result<()> {
        let statement = sqlx::query("UPDATE chats SET switches = ? WHERE id = ?");
        self.write(statement.bind(json::text(switches)).bind(id)).await.map(drop)
    }

    /// The columns that only the holder of the chat's lock writes.
    pub async fn set_chat_progress(
        &self,
        id: i64,
        ending: Option<&Ending>,
        usage: Usage,
        outlook: &Outlook,
    ) -> Result<()> {
        self.write(progress(id, ending, usage, outlook)).await.map(drop)
    }

    /// Starts a turn in one step: removes the messages from `remove_from` on, adds `entry`, and returns its id.
    pub async fn begin_turn(
        &self,
        chat: &Chat,
        outlook: &Outlook,
        remove_from: Option<i64>,
        entry: Option<&Entry>,
    ) -> Result<i64> {
        let mut statements = vec![
            progress(chat.id, None, chat.usage, outlook),
            sqlx::query("UPDATE chats SET updated_at = ? WHERE id = ?").bind(crate::now()).bind(chat.id),
        ];
        let remove =
            |from: i64| sqlx::query("DELETE FROM messages WHERE chat = ? AND id >= ?").bind(chat.id).bind(from);
        statements.extend(remove_from.map(remove));
        statements.extend(entry.map(|entry| insertion(chat.id, entry)));
        Ok(self.write_durably(statements).await?.last_insert_rowid())
    }

    pub async fn remove_chat(&self, id: i64) -> Result<()> {
        self.write(sqlx::query("DELETE FROM chats WHERE id = ?").bind(id)).await.map(drop)
    }

    /// Inserts an entry whose id is 0, and gives it one. A checkpoint of a stream does not wake other processes.
    pub async fn save_entry(&self, chat: i64, entry: &mut Entry) -> Result<()> {
        if entry.id == 0 {
            entry.id = self.write(insertion(chat, entry)).await?.last_insert_rowid();
            return Ok(());
        }
        let statement = sqlx::query("UPDATE messages SET folded = ?, entry = ? WHERE id = ?");
        let statement = statement.bind(entry.text().to_lowercase()).bind(json::text(entry)).bind(entry.id);
        if entry.state == crate::api::MessageState::Streaming {
            statement.execute(&mut *self.connection().await?).await?;
            return Ok(());
        }
        self.write(statement).await.map(drop)
    }

    /// Inserts `entry` and removes the one with id `old`, in one step.
    pub async fn replace_entry(&self, chat: i64, old: i64, entry: &mut Entry) -> Result<()> {
        let removal = sqlx::query("DELETE FROM messages WHERE id = ?").bind(old);
        entry.id = self.write_durably(vec![removal, insertion(chat, entry)]).await?.last_insert_rowid();
        Ok(())
    }

    /// The last `limit` entries before the one with id `before`, oldest first.
    pub async fn entries(&self, chat: i64, before: Option<i64>, limit: u32) -> Result<Vec<Entry>> {
        let query = sqlx::query("SELECT id, entry FROM messages WHERE chat = ? AND id < ? ORDER BY id DESC LIMIT ?");
        let query = query.bind(chat).bind(before.unwrap_or(i64::MAX)).bind(limit);
        let rows = query.fetch_all(&mut *self.connection().await?).await?;
        rows.iter().rev().map(|row| Ok(Entry { id: row.try_get("id")?, ..parse(row.try_get("entry")?)? })).collect()
    }
}

fn progress(id: i64, ending: Option<&Ending>, usage: Usage, outlook: &Outlook) -> super::Statement<'static> {
    let statement = sqlx::query("UPDATE chats SET ending = ?, usage = ?, outlook = ? WHERE id = ?");
    statement.bind(ending.map(json::text)).bind(json::text(&usage)).bind(json::text(outlook)).bind(id)
}

fn insertion(chat: i64, entry: &Entry) -> super::Statement<'static> {
    let statement = sqlx::query("INSERT INTO messages (chat, folded, entry) VALUES (?, ?, ?)");
    statement.bind(chat).bind(entry.text().to_lowercase()).bind(json::text(entry))
}

fn read_chat(row: &SqliteRow) -> Result<(Chat, Outlook)> {
    let outlook: Outlook = parse(row.try_get("outlook")?)?;
    let chat = Chat {
        id: row.try_get("id")?,
        title: row.try_get("title")?,
        model: row.try_get("model")?,
        switches: parse(row.try_get("switches")?)?,
        updated_at: row.try_get("updated_at")?,
        usage: parse(row.try_get("usage")?)?,
        ending: row.try_get::<Option<&str>, _>("ending")?.map(parse).transpose()?,
        notices: outlook.notices(),
    };
    Ok((chat, outlook))
}

fn parse<T: DeserializeOwned>(text: &str) -> Result<T> {
    serde_json::from_str(text).map_err(|cause| sqlx::Error::Decode(cause.into()).into())
}
