//! The person's standing instructions: for all chats, for a project, and for one chat.

use wicket_base::Result;

use super::types::chats::Chat;
use super::{Chats, store};
use crate::settings::{self, check_instructions};

impl Chats {
    /// Sets a chat's own instructions. A running turn applies them at its next step.
    pub async fn set_chat_instructions(&self, chat: i64, text: String) -> Result<()> {
        check_instructions(&text)?;
        store::set_chat_instructions(&self.deps.db, chat, text.trim()).await?;
        self.publish_chat(chat).await
    }

    /// Returns the instructions for the chats in a project, which are empty if it has none.
    pub async fn project_instructions(&self, project: i64) -> Result<String> {
        store::project_instructions(&self.deps.db, project).await
    }

    pub async fn set_project_instructions(&self, project: i64, text: String) -> Result<()> {
        check_instructions(&text)?;
        store::set_project_instructions(&self.deps.db, project, text.trim()).await
    }

    /// Returns what follows the system prompt in this chat: the instructions that apply, the narrowest last.
    pub(super) async fn instructions(&self, chat: &Chat) -> Result<String> {
        let for_all = settings::store::settings(&self.deps.db).await?.instructions.unwrap_or_default();
        let for_project = match self.deps.sessions.of_chat(chat.id).await?.project_id() {
            Some(project) => self.project_instructions(project).await?,
            None => String::new(),
        };
        let scopes = [("all chats", &for_all), ("this project", &for_project), ("this chat", &chat.instructions)];
        let given = scopes.into_iter().filter(|(_, text)| !text.trim().is_empty());
        Ok(given.map(|(scope, text)| format!("\n\nThe person's instructions for {scope}:\n{}", text.trim())).collect())
    }
}
