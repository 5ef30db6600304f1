//! Shows entries to a person: as messages with tool cards, and as Markdown.

use super::Chats;
use super::transcript::{Content, Entry, Part, ToolCall};
use crate::api::{ActivityFilter, Block, Call, CardState, Message, Result, Role, ToolCard};
use crate::json;

impl Chats {
    /// The gate's record of a call, without its result.
    pub(super) async fn recorded_call(&self, id: Option<i64>) -> Result<Option<Call>> {
        let Some(id) = id else { return Ok(None) };
        Ok(self
            .context
            .store
            .calls(&ActivityFilter { id: Some(id), ..ActivityFilter::default() }, None, 1)
            .await?
            .pop())
    }

    pub(super) async fn message(&self, entry: &Entry) -> Result<Message> {
        let mut blocks = Vec::new();
        for part in &entry.parts {
            blocks.push(self.block(part).await?);
        }
        let Entry { id, role, state, usage, created_at, .. } = *entry;
        Ok(Message { id, role, blocks, state, model: entry.model.clone(), usage, created_at })
    }

    pub(super) async fn block(&self, part: &Part) -> Result<Block> {
        Ok(match &part.content {
            Content::Text(text) => Block::Text { text: text.clone() },
            Content::Reasoning(text) => Block::Reasoning { text: text.clone() },
            Content::Image(image) => Block::Text { text: format!("[{}]", image.mime_type) },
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

/// Results are as the model got them.
pub(super) fn markdown(title: &str, entries: &[Entry]) -> String {
    let mut paragraphs = vec![format!("# {title}")];
    let mut speaker = None;
    for entry in entries {
        let name = entry.model.as_deref().filter(|_| entry.role == Role::Assistant).unwrap_or("You");
        if speaker.replace(name) != Some(name) {
            paragraphs.push(format!("## {name}"));
        }
        for part in &entry.parts {
            match &part.content {
                Content::Text(text) if !text.trim().is_empty() => paragraphs.push(text.clone()),
                Content::Reasoning(text) if !text.trim().is_empty() => {
                    paragraphs.push(format!("Reasoning:\n\n{}", fenced(text)));
                }
                Content::Attached(attached) => {
                    let text = format!("{} · {}\n{}", attached.server, attached.name, attached.view().preview);
                    paragraphs.push(format!("Attachment:\n\n{}", fenced(&text)));
                }
                Content::Call(call) => {
                    let (name, arguments) = match &call.target {
                        Some(target) => (format!("{} · {}", target.name.server, target.name.tool), &target.arguments),
                        None => (call.name.clone(), &call.arguments),
                    };
                    paragraphs
                        .push(format!("Tool call:\n\n{}", fenced(&format!("{name}\n{}", json::pretty(arguments)))));
                    paragraphs.extend(call.result.iter().map(|result| {
                        format!("{}:\n\n{}", if result.is_error { "Error" } else { "Result" }, fenced(&result.text))
                    }));
                }
                _ => {}
            }
        }
    }
    paragraphs.join("\n\n") + "\n"
}

/// The fence is longer than any in the text, so that a server's words stay inside it.
fn fenced(text: &str) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or_default();
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}text\n{text}\n{fence}")
}
