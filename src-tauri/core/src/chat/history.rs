//! Finds, reads, changes and deletes stored chats.

use wicket_base::text::excerpt;
use wicket_base::{Error, Result};

use super::changes::ChatChange;
use super::types::chats::{Chat, ChatHit, Switches};
use super::types::messages::Message;
use super::{Chats, export, store};
use crate::db::text_search::Words;

const MAX_TITLE: usize = 200;
const EXCERPT_BEFORE: usize = 40;
const EXCERPT_LENGTH: usize = 160;

/// Collapses text to one line of at most `limit` bytes.
pub(super) fn one_line(text: &str, limit: usize) -> String {
    let words: Vec<&str> = text.split_whitespace().take(limit).collect();
    excerpt(&words.join(" "), limit).into_owned()
}

impl Chats {
    pub async fn get_chat(&self, id: i64) -> Result<Chat> {
        self.repaired(store::chat(&self.deps.db, id).await?.0).await
    }

    /// Lists the chats that have every word of `query` in their title or in one message, latest first.
    pub async fn list_chats(&self, query: String, offset: u32, limit: u32) -> Result<Vec<ChatHit>> {
        let words = Words::new(&query);
        let mut hits = Vec::new();
        for (chat, message) in store::chats(&self.deps.db, &words, offset, limit).await? {
            let mut excerpt = None;
            if let Some(message) = message {
                let entry = store::entries(&self.deps.db, chat.id, Some(message + 1), 1).await?.pop();
                excerpt = entry.map(|entry| around(&entry.text(), &words));
            }
            hits.push(ChatHit { chat: self.repaired(chat).await?, excerpt });
        }
        Ok(hits)
    }

    /// Returns the last `limit` messages before the one with id `before`, oldest first.
    pub async fn chat_messages(&self, chat: i64, before: Option<i64>, limit: u32) -> Result<Vec<Message>> {
        self.get_chat(chat).await?;
        let mut messages = Vec::new();
        for entry in store::entries(&self.deps.db, chat, before, limit).await? {
            messages.push(self.message(&entry).await?);
        }
        Ok(messages)
    }

    /// Returns the summary of the messages up to the one with id `through`.
    pub async fn chat_summary(&self, chat: i64, through: i64) -> Result<String> {
        let summary = store::summary(&self.deps.db, chat, through.saturating_add(1)).await?;
        summary.map(|summary| summary.text).ok_or_else(|| Error::invalid("This chat has no such summary."))
    }

    /// Returns the chat as Markdown.
    pub async fn export_chat(&self, id: i64) -> Result<String> {
        let chat = self.get_chat(id).await?;
        let mut summaries = Vec::new();
        for through in &chat.summaries {
            summaries.extend(store::summary(&self.deps.db, id, through + 1).await?);
        }
        let markdown = export::markdown(&chat, &store::entries(&self.deps.db, id, None, u32::MAX).await?, &summaries);
        Ok(self.deps.secrets.masks.data(&markdown).into_owned())
    }

    pub async fn rename_chat(&self, chat: i64, title: String) -> Result<()> {
        if title.trim().is_empty() {
            return Err(Error::invalid("A chat's title cannot be empty."));
        }
        store::set_chat_title(&self.deps.db, chat, &one_line(&title, MAX_TITLE)).await?;
        self.publish_chat(chat).await
    }

    /// Sets the chat's model, which also becomes the default for new chats.
    pub async fn set_chat_model(&self, chat: i64, model: String) -> Result<()> {
        self.choose_model(model.clone()).await?;
        store::set_chat_model(&self.deps.db, chat, &model).await?;
        self.publish_chat(chat).await
    }

    /// Sets which servers and tools are off. A running turn applies the change at its next step.
    pub async fn set_chat_switches(&self, chat: i64, switches: Switches) -> Result<()> {
        store::set_chat_switches(&self.deps.db, chat, &switches).await?;
        self.publish_chat(chat).await
    }

    /// Stops the chat's turn, ends its rules and deletes it. Its calls stay on record.
    pub async fn delete_chat(&self, chat: i64) -> Result<()> {
        self.stop_turn(chat).await?;
        let lock = self.lock_chat(chat).await?;
        self.deps.gate.end_chat(chat).await?;
        store::remove_chat(&self.deps.db, chat).await?;
        drop(lock);
        // No later chat gets this id, and an empty file left behind does no harm.
        let _ = std::fs::remove_file(self.lock_path(chat));
        self.publish(ChatChange::ChatRemoved { chat });
        Ok(())
    }

    pub(super) async fn publish_chat(&self, chat: i64) -> Result<()> {
        self.publish(ChatChange::Chat { chat: Box::new(self.get_chat(chat).await?) });
        Ok(())
    }
}

fn around(text: &str, words: &Words) -> String {
    let found = words.position_in(text).unwrap_or_default();
    let start = text.floor_char_boundary(found.saturating_sub(EXCERPT_BEFORE));
    format!("{}{}", if start > 0 { "…" } else { "" }, one_line(&text[start..], EXCERPT_LENGTH))
}
