//! A chat's messages as a person sees them.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use ts_rs::TS;
use wicket_models::attachment::{Attachment, AttachmentView};
use wicket_models::own_words::{self, TextRange};
use wicket_models::transcript::{MessageState, Role, Usage};

use crate::activity::types::Call;

/// What the person sends.
#[derive(Debug, Clone, Default, PartialEq, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Draft {
    /// The message's text, which may be empty if there are attachments.
    pub text: String,
    #[serde(default)]
    pub attachments: Vec<Attachment>,
    /// The ids of files from `draft_files`.
    #[serde(default)]
    pub draft_files: Vec<String>,
    /// Files to read now.
    #[serde(skip)]
    pub paths: Vec<PathBuf>,
    /// Replaces the chat's own instructions, from this message on.
    #[serde(default)]
    pub instructions: Option<String>,
    /// The id of the project in which a new chat begins. A later message does not change it.
    #[serde(default)]
    #[ts(optional)]
    pub project: Option<i64>,
    /// The parts of the text that were pasted. The rest was typed.
    #[serde(default)]
    pub pasted: Vec<TextRange>,
    /// Whether the text came from another program, so that none of it is the person's own.
    #[serde(skip)]
    pub is_piped: bool,
}

impl Draft {
    pub fn typed(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    pub fn pasted(text: impl Into<String>) -> Self {
        let text = text.into();
        Self { pasted: vec![TextRange::all_of(&text)], ..Self::typed(text) }
    }

    pub fn piped(text: impl Into<String>) -> Self {
        Self { is_piped: true, ..Self::typed(text) }
    }

    /// Returns the parts of the text that are not the person's own words.
    pub(crate) fn passages(&self) -> Vec<TextRange> {
        if self.is_piped { vec![TextRange::all_of(&self.text)] } else { own_words::passages(&self.text, &self.pasted) }
    }
}

/// What the person sent, or one step of the model's with the calls that it made.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Message {
    /// Later messages have higher ids, and no id is used twice.
    pub id: i64,
    pub role: Role,
    pub blocks: Vec<Block>,
    pub state: MessageState,
    /// The model that wrote it.
    pub model: Option<String>,
    /// The tokens of the request that it answers, if the provider reported them. `input` is how full the context was.
    pub usage: Option<Usage>,
    /// Milliseconds since 1970.
    pub created_at: i64,
    /// The parts of a person's text that are not their own words. An edit passes them on as pasted.
    pub passages: Vec<TextRange>,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Block {
    /// Markdown from a model; plain text from a person. It may be empty.
    Text {
        text: String,
    },
    /// The model's reasoning, which is empty when the provider hides it.
    Reasoning {
        text: String,
    },
    Tool {
        card: Box<ToolCard>,
    },
    /// A file, a resource or a prompt in a person's message, before their text.
    Attachment {
        attachment: Box<AttachmentView>,
    },
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct ToolCard {
    /// The tool's server. It is absent for Wicket's own tools, and for a name that no tool has.
    pub server: Option<String>,
    /// The real tool's name, also when the model reached it through `call_tool`.
    pub tool: String,
    /// The arguments as the model wrote them: JSON text, unless they are unfinished or wrong.
    pub arguments: String,
    pub state: CardState,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case", rename_all_fields = "camelCase")]
#[expect(clippy::large_enum_variant, reason = "the card around it is boxed, and most cards are calls")]
pub enum CardState {
    /// The model is writing the call, or it waits its turn.
    Pending,
    /// It went to the gate. Until its outcome is final, the snapshot's call with this id is newer. `get_call` has
    /// the whole result; `shortened` says that the model was given less.
    Call { call: Call, shortened: bool },
    /// Wicket answered the model itself: for one of its own tools, or to say why the call was not made.
    Answered { text: String, is_error: bool },
}
