//! Fetches the resources and prompts that the person attaches to a chat, from that chat's own instances.

use std::sync::Arc;

use serde::Deserialize;
use ts_rs::TS;
use wicket_base::Result;
use wicket_mcp::items::{ArgumentValues, ItemId};

use super::Chats;
use crate::servers::types::{Completions, ResourceContents};
use crate::sessions::Session;

/// The chat that a draft is for. One that has not started yet is known only by its project.
#[derive(Debug, Clone, Copy, Deserialize, TS)]
pub struct DraftOwner {
    pub chat: Option<i64>,
    pub project: Option<i64>,
}

impl Chats {
    pub async fn chat_resource(&self, owner: DraftOwner, server: String, uri: String) -> Result<ResourceContents> {
        self.deps.servers.read_resource_in(&self.session_of(owner).await?, &server, &uri).await
    }

    /// Returns the prompt's MCP result object as JSON text.
    pub async fn chat_prompt(
        &self,
        owner: DraftOwner,
        server: String,
        prompt: String,
        values: ArgumentValues,
    ) -> Result<String> {
        self.deps.servers.get_prompt_in(&self.session_of(owner).await?, &server, &prompt, values).await
    }

    /// Suggestions for one argument of a prompt or template.
    pub async fn chat_complete(
        &self,
        owner: DraftOwner,
        server: String,
        item: ItemId,
        argument: String,
        values: ArgumentValues,
    ) -> Result<Completions> {
        self.deps.servers.complete_in(&self.session_of(owner).await?, &server, item, &argument, values).await
    }

    async fn session_of(&self, owner: DraftOwner) -> Result<Arc<Session>> {
        match owner.chat {
            Some(chat) => self.deps.sessions.of_chat(chat).await,
            None => Ok(self.deps.sessions.stand_in(owner.project)),
        }
    }
}
