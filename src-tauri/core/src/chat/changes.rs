//! The chat's part of the state feed, and the changes to it.

use serde::Serialize;
use ts_rs::TS;
use wicket_models::problem::Problem;
use wicket_models::provider::RequestState;
use wicket_models::provider::settings::Provider;

use super::types::chats::Chat;
use super::types::messages::{Block, Message};

#[derive(Debug, Clone, Default, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ChatState {
    pub providers: Vec<Provider>,
    /// The model for a new chat: the one last chosen, as long as its provider exists.
    pub default_model: Option<String>,
    /// This process's running turns, at most one for each chat.
    pub turns: Vec<Turn>,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct Turn {
    pub chat: i64,
    pub phase: Phase,
    /// The turn's latest message, with every delta so far. It is newer than the copy in `chat_messages`.
    pub message: Option<Message>,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case", rename_all_fields = "camelCase")]
pub enum Phase {
    /// Wicket is reading the key and waiting for servers that are starting.
    Preparing,
    /// The model has been asked, and may be writing.
    Answering,
    /// The model is summarising earlier messages, to make room in its context.
    Summarising,
    /// Tools are running or waiting for approval.
    Calling,
    /// The provider is busy. Wicket asks again at `retry_at`, in milliseconds since 1970.
    Waiting { problem: Problem, retry_at: i64 },
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case", rename_all_fields = "camelCase")]
pub enum ChatChange {
    Providers {
        providers: Vec<Provider>,
        default_model: Option<String>,
    },
    /// Replaces the chat with that id, or adds it.
    Chat {
        chat: Box<Chat>,
    },
    ChatRemoved {
        chat: i64,
    },
    /// Sets the phase of the chat's turn, which begins if there is none.
    Phase {
        chat: i64,
        phase: Phase,
    },
    /// The chat's turn has ended. The preceding `chat` change says how.
    TurnEnded {
        chat: i64,
    },
    /// Replaces the message with that id, or adds it at the end. It is also the turn's message from now on.
    Message {
        chat: i64,
        message: Box<Message>,
    },
    /// Replaces the block at `index`, or adds it if that is the end.
    Block {
        chat: i64,
        message: i64,
        index: usize,
        block: Box<Block>,
    },
    /// Appends to the text of the block at `index`, or to its arguments if it is a tool's.
    Delta {
        chat: i64,
        message: i64,
        index: usize,
        text: String,
    },
    /// Removes the messages that the turn's answer has replaced. The turn's own message is never among them.
    MessagesRemoved {
        chat: i64,
        ids: Vec<i64>,
    },
}

impl ChatState {
    /// Returns whether front ends need to hear of the change.
    pub(crate) fn apply(&mut self, change: &ChatChange) -> bool {
        match change {
            ChatChange::Providers { providers, default_model } => {
                if (&self.providers, &self.default_model) == (providers, default_model) {
                    return false;
                }
                self.providers = providers.clone();
                self.default_model = default_model.clone();
            }
            ChatChange::Chat { .. } | ChatChange::ChatRemoved { .. } | ChatChange::MessagesRemoved { .. } => {}
            ChatChange::Phase { chat, phase } => match self.turn(*chat) {
                Some(turn) if turn.phase == *phase => return false,
                Some(turn) => turn.phase = phase.clone(),
                None => self.turns.push(Turn { chat: *chat, phase: phase.clone(), message: None }),
            },
            ChatChange::TurnEnded { chat } => self.turns.retain(|turn| turn.chat != *chat),
            ChatChange::Message { chat, message } => {
                if let Some(turn) = self.turn(*chat) {
                    turn.message = Some(Message::clone(message));
                }
            }
            ChatChange::Block { chat, index, block, .. } => match self.blocks(*chat) {
                Some(blocks) if *index < blocks.len() => blocks[*index].clone_from(block),
                Some(blocks) => blocks.push(Block::clone(block)),
                None => {}
            },
            ChatChange::Delta { chat, index, text: more, .. } => {
                match self.blocks(*chat).and_then(|blocks| blocks.get_mut(*index)) {
                    Some(Block::Text { text } | Block::Reasoning { text }) => text.push_str(more),
                    Some(Block::Tool { card }) => card.arguments.push_str(more),
                    Some(Block::Attachment { .. }) | None => {}
                }
            }
        }
        true
    }

    fn turn(&mut self, chat: i64) -> Option<&mut Turn> {
        self.turns.iter_mut().find(|turn| turn.chat == chat)
    }

    fn blocks(&mut self, chat: i64) -> Option<&mut Vec<Block>> {
        Some(&mut self.turn(chat)?.message.as_mut()?.blocks)
    }
}

impl From<RequestState> for Phase {
    fn from(state: RequestState) -> Self {
        match state {
            RequestState::Answering => Self::Answering,
            RequestState::Waiting { problem, retry_at } => Self::Waiting { problem, retry_at },
        }
    }
}
