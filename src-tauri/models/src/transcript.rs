//! A chat's messages in a form that belongs to no provider. A result is stored inside its call, so that the two stay
//! together.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;
use ts_rs::TS;
use wicket_base::json;
use wicket_base::mask::{Mask, Maskable, Masked};

use crate::attachment::Attached;
use crate::names::ToolName;
use crate::own_words::{self, TextRange};

pub const BYTES_PER_TOKEN: usize = 4;
/// What a provider puts around each part, such as a role or a tool's name.
const PART_TOKENS: u64 = 5;
/// What an image or one page of a PDF costs. The provider's count corrects it after the first answer.
pub(crate) const MEDIA_TOKENS: u64 = 1_500;

/// Estimates the tokens of a text.
pub fn tokens_of(text: &str) -> u64 {
    text.len().div_ceil(BYTES_PER_TOKEN) as u64
}

/// A person's message, or one step of a model's.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Entry {
    #[serde(skip)]
    pub id: i64,
    pub created_at: i64,
    pub role: Role,
    pub state: MessageState,
    pub model: Option<String>,
    /// Identifies the model and the service that wrote it. Only that author is sent its parts' `native` fields.
    pub author: Option<String>,
    pub usage: Option<Usage>,
    pub parts: Vec<Part>,
    /// The parts of the text that the person pasted or piped in. Where it is absent, none of the text is known as theirs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub passages: Option<Vec<TextRange>>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Part {
    pub content: Content,
    /// What the provider wants back with this part, such as a signature. Only its wire format knows the shape.
    #[serde(default, skip_serializing_if = "Value::is_null")]
    pub native: Value,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Content {
    Text(String),
    Reasoning(String),
    Media(Media),
    Call(Box<ToolCall>),
    /// An attachment, which is expanded to text and images before any provider sees it.
    Attached(Box<Attached>),
}

/// An image or a PDF.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Media {
    pub mime_type: String,
    pub base64: String,
    /// The file's name if it is a PDF, since providers want one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pdf_name: Option<String>,
}

impl Media {
    pub fn is_pdf(&self) -> bool {
        self.pdf_name.is_some()
    }

    /// Returns its size in bytes.
    pub fn size(&self) -> usize {
        self.base64.trim_end_matches('=').len() * 3 / 4
    }

    pub fn data_url(&self) -> String {
        format!("data:{};base64,{}", self.mime_type, self.base64)
    }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct ToolCall {
    /// The id that the provider gave the call.
    pub id: String,
    /// The name and the arguments as the model wrote them.
    pub name: String,
    pub arguments: String,
    pub target: Option<Target>,
    /// The call's id in the activity record.
    pub call: Option<i64>,
    pub result: Option<ToolResult>,
}

/// The real tool behind a call, and the arguments under their real names.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Target {
    pub name: ToolName,
    pub arguments: String,
}

/// A result as the model gets it.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct ToolResult {
    pub text: String,
    pub images: Vec<Media>,
    pub is_error: bool,
    pub shortened: bool,
}

impl Entry {
    pub fn new(role: Role, parts: Vec<Part>) -> Self {
        let state = MessageState::Complete;
        let created_at = wicket_base::now();
        Self { id: 0, created_at, role, state, model: None, author: None, usage: None, parts, passages: None }
    }

    /// Returns what the person typed in this entry, or pasted by itself.
    pub fn typed_words(&self) -> Option<String> {
        Some(own_words::outside(&self.text(), self.passages.as_ref()?))
    }

    pub fn calls(&self) -> impl Iterator<Item = &ToolCall> {
        self.parts.iter().filter_map(Part::call)
    }

    pub fn calls_mut(&mut self) -> impl Iterator<Item = &mut ToolCall> {
        self.parts.iter_mut().filter_map(Part::call_mut)
    }

    /// Joins the entry's text parts as paragraphs.
    pub fn text(&self) -> String {
        let texts = self.parts.iter().filter_map(|part| match &part.content {
            Content::Text(text) if !text.is_empty() => Some(text.as_str()),
            _ => None,
        });
        texts.collect::<Vec<_>>().join("\n\n")
    }

    /// Returns the entry's own media and that of its attachments, but not the images in results.
    pub fn media(&self) -> impl Iterator<Item = &Media> {
        self.parts.iter().flat_map(|part| match &part.content {
            Content::Media(image) => std::slice::from_ref(image),
            Content::Attached(attached) => &attached.media,
            _ => &[],
        })
    }

    /// Estimates the tokens of an entry whose attachments have been unpacked.
    pub fn tokens(&self) -> u64 {
        let results = || self.calls().flat_map(|call| &call.result);
        let texts = self.parts.iter().map(Part::streamed).chain(results().map(|result| result.text.as_str()));
        let media = self.media().count() + results().map(|result| result.images.len()).sum::<usize>();
        texts.map(|text| tokens_of(text) + PART_TOKENS).sum::<u64>() + media as u64 * MEDIA_TOKENS
    }

    /// Marks an answer that will not be finished.
    pub fn break_off(&mut self) {
        self.state = MessageState::Partial;
        for call in self.calls_mut() {
            call.result = Some(ToolResult::error("The call did not run, as the answer was not finished."));
        }
    }
}

impl From<Content> for Part {
    fn from(content: Content) -> Self {
        Self { content, native: Value::Null }
    }
}

impl Part {
    pub fn call(&self) -> Option<&ToolCall> {
        match &self.content {
            Content::Call(call) => Some(call),
            _ => None,
        }
    }

    pub fn call_mut(&mut self) -> Option<&mut ToolCall> {
        match &mut self.content {
            Content::Call(call) => Some(call),
            _ => None,
        }
    }

    /// The text that grows while the part streams.
    pub fn streamed(&self) -> &str {
        match &self.content {
            Content::Text(text) | Content::Reasoning(text) => text,
            Content::Call(call) => &call.arguments,
            Content::Media(_) | Content::Attached(_) => "",
        }
    }

    pub fn append(&mut self, more: &str) {
        match &mut self.content {
            Content::Text(text) | Content::Reasoning(text) => text.push_str(more),
            Content::Call(call) => call.arguments.push_str(more),
            Content::Media(_) | Content::Attached(_) => {}
        }
    }
}

impl ToolCall {
    pub fn part(id: &str, name: &str, arguments: &str) -> Part {
        let call = Self { id: id.into(), name: name.into(), arguments: arguments.into(), ..Self::default() };
        Content::Call(Box::new(call)).into()
    }

    /// Returns the arguments with their numbers exact. Providers refuse a history with broken arguments, so those
    /// become `{}`.
    pub fn arguments_object(&self) -> Box<RawValue> {
        json::Object::parse(&self.arguments, "")
            .map_or_else(|_| json::raw(&serde_json::Map::new()), |object| object.raw)
    }

    /// Gives the call the result that the chat stores and the model reads.
    pub fn set_result(&mut self, result: Masked<ToolResult>) {
        self.result = Some(result.into_inner());
    }

    pub fn result(&self) -> ToolResult {
        self.result.clone().unwrap_or_else(ToolResult::unknown)
    }
}

impl Maskable for ToolResult {
    fn mask(self, masks: &Mask) -> Self {
        Self { text: masks.data(&self.text).into(), ..self }
    }
}

impl From<Masked<Attached>> for Content {
    fn from(attached: Masked<Attached>) -> Self {
        Self::Attached(Box::new(attached.into_inner()))
    }
}

impl ToolResult {
    pub fn text(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    pub fn error(text: impl Into<String>) -> Self {
        Self { is_error: true, ..Self::text(text) }
    }

    pub fn unknown() -> Self {
        Self::error(
            "Outcome unknown: Wicket ended before this call did. It may have run, so check before repeating it.",
        )
    }

    /// Returns the text with a prefix if it is an error, for wire formats that have no error flag.
    pub fn flagged_text(&self) -> String {
        if self.is_error { format!("Error: {}", self.text) } else { self.text.clone() }
    }
}

/// Returns a call id that every provider accepts. The strictest requires exactly nine letters and digits.
pub fn portable_id(seed: &impl Serialize) -> String {
    json::hash(seed)[..9].to_owned()
}

impl Entry {
    /// Removes what only the entry's author understands: reasoning, signatures and call ids.
    pub fn make_portable(&mut self) {
        self.author = None;
        self.parts.retain(|part| !matches!(part.content, Content::Reasoning(_)));
        for (index, part) in self.parts.iter_mut().enumerate() {
            part.native = Value::Null;
            if let Some(call) = part.call_mut() {
                call.id = portable_id(&(self.id, index));
            }
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    User,
    Assistant,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum MessageState {
    Streaming,
    /// All of it has come. Its tools may still be running.
    Complete,
    /// It was stopped or broke off. None of its tools ran.
    Partial,
}

/// Tokens, as the provider counts them.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Usage {
    /// The input tokens, including cached ones.
    pub input: u64,
    pub cached: u64,
    /// The output tokens, including reasoning.
    pub output: u64,
}

impl std::ops::AddAssign for Usage {
    fn add_assign(&mut self, more: Self) {
        self.input += more.input;
        self.cached += more.cached;
        self.output += more.output;
    }
}
