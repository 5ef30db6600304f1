//! Converts stored entries to the messages and tool cards that front ends show.

use wicket_base::Result;
use wicket_models::own_words::TextRange;
use wicket_models::transcript::{Content, Entry, Part, Role, ToolCall};

use super::Chats;
use super::types::messages::{Block, CardState, Message, ToolCard};
use crate::activity::types::{ActivityFilter, Call};

impl Chats {
    /// Returns the record of a call, without its result.
    pub(super) async fn recorded_call(&self, id: Option<i64>) -> Result<Option<Call>> {
        let Some(id) = id else { return Ok(None) };
        Ok(self.deps.calls.calls(&ActivityFilter { id: Some(id), ..ActivityFilter::default() }, None, 1).await?.pop())
    }

    pub(super) async fn message(&self, entry: &Entry) -> Result<Message> {
        let mut blocks = Vec::new();
        for part in &entry.parts {
            blocks.push(self.block(part).await?);
        }
        let Entry { id, role, state, usage, created_at, .. } = *entry;
        let unrecorded = || (role == Role::User).then(|| vec![TextRange::all_of(&entry.text())]);
        let passages = entry.passages.clone().or_else(unrecorded).unwrap_or_default();
        Ok(Message { id, role, blocks, state, model: entry.model.clone(), usage, created_at, passages })
    }

    pub(super) async fn block(&self, part: &Part) -> Result<Block> {
        Ok(match &part.content {
            Content::Text(text) => Block::Text { text: text.clone() },
            Content::Reasoning(text) => Block::Reasoning { text: text.clone() },
            Content::Media(image) => Block::Text { text: format!("[{}]", image.mime_type) },
            Content::Attached(attached) => Block::Attachment { attachment: Box::new(attached.view()) },
            Content::Call(call) => Block::Tool { card: Box::new(self.card(call).await?) },
        })
    }

    async fn card(&self, call: &ToolCall) -> Result<ToolCard> {
        let state = match (self.recorded_call(call.call).await?, &call.result) {
            (Some(record), result) => {
                CardState::Call { call: record, shortened: result.as_ref().is_some_and(|it| it.shortened) }
            }
            (None, Some(result)) => CardState::Answered { text: result.text.clone(), is_error: result.is_error },
            (None, None) => CardState::Pending,
        };
        let (server, tool, arguments) = match &call.target {
            Some(target) => (Some(target.name.server.clone()), &target.name.tool, &target.arguments),
            None => (None, &call.name, &call.arguments),
        };
        Ok(ToolCard { server, tool: tool.clone(), arguments: arguments.clone(), state })
    }
}
