//! OpenAI's Responses API, which Azure and llama.cpp also serve.
//!
//! The service is told to store nothing, so each request carries the whole chat. A reasoning part's `native` is its
//! finished item, with the encrypted content. That of a text or a call holds the item's `id`, and a text's `phase`.

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::{
    EventError, Fields, Finish, IMAGES_OF_RESULTS, Reply, Request, ToolChoice, Wire, arguments_text, count, fields,
    path, strings, without_blanks,
};
use crate::transcript::{Content, Entry, Media, Part, Role, ToolCall, Usage};

/// The API refuses a lower limit.
const MIN_OUTPUT_TOKENS: u64 = 16;
/// OpenAI lists these beside the models that can chat through this API.
const NOT_FOR_CHAT: [&str; 15] = [
    "embedding",
    "whisper",
    "tts",
    "dall-e",
    "moderation",
    "image",
    "audio",
    "realtime",
    "transcribe",
    "sora",
    "davinci",
    "babbage",
    "turbo-instruct",
    "search-preview",
    "search-api",
];

#[derive(Default)]
pub(super) struct Responses {
    started: Vec<Started>,
}

/// An output item that has a part in the reply.
struct Started {
    kind: Kind,
    index: Option<u64>,
    id: Option<String>,
    part: usize,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Kind {
    Message,
    Reasoning,
    FunctionCall,
    #[default]
    #[serde(other)]
    Other,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Event {
    r#type: String,
    output_index: Option<u64>,
    item_id: Option<String>,
    item: Item,
    delta: Value,
    response: Outcome,
    error: Value,
}

/// The response object, which ends a stream or comes in place of one.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Outcome {
    status: Option<String>,
    output: Option<Vec<Item>>,
    usage: Value,
    incomplete_details: Value,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Item {
    r#type: Kind,
    id: Option<String>,
    call_id: Option<String>,
    name: Option<String>,
    arguments: Option<Box<RawValue>>,
    phase: Option<String>,
    content: Option<Vec<Value>>,
    summary: Option<Vec<Value>>,
    encrypted_content: Option<String>,
}

impl Item {
    /// llama.cpp gives a call no item id, and its deltas name the call id.
    fn key(&self) -> Option<&str> {
        self.id.as_deref().or(self.call_id.as_deref())
    }

    fn text(&self) -> String {
        let content = || self.content.iter().flatten();
        let summary = strings(self.summary.iter().flatten(), "text");
        match self.r#type {
            Kind::FunctionCall => arguments_text(self.arguments.as_deref()),
            Kind::Reasoning if !summary.is_empty() => summary.join("\n\n"),
            _ => content().filter_map(|piece| piece["text"].as_str().or(piece["refusal"].as_str())).collect(),
        }
    }

    /// Returns what must be sent back with the part. Reasoning that has only an id is dropped, since the service stored
    /// nothing.
    fn native(&self) -> Value {
        if self.r#type != Kind::Reasoning {
            return json!({"id": self.id, "phase": self.phase});
        }
        let encrypted = self.encrypted_content.as_ref().filter(|encrypted| !encrypted.is_empty());
        let content = self.content.as_ref().filter(|content| !content.is_empty());
        if encrypted.is_none() && content.is_none() {
            return Value::Null;
        }
        let summary = self.summary.as_deref().unwrap_or_default();
        without_nulls(json!({
            "type": "reasoning", "id": self.id, "summary": summary, "content": content, "encrypted_content": encrypted,
        }))
    }
}

impl Responses {
    /// Finds an item's part, by index if possible, because some proxies change an item's id in every event. llama.cpp
    /// sends no index.
    fn find(&self, kind: Kind, index: Option<u64>, id: Option<&str>) -> Option<usize> {
        let is_meant = |started: &&Started| match (index, id) {
            (Some(_), _) if started.index.is_some() => started.index == index,
            (_, Some(_)) if started.id.is_some() => started.id.as_deref() == id,
            _ => true,
        };
        self.started.iter().filter(|started| started.kind == kind).rfind(is_meant).map(|started| started.part)
    }

    fn start(&mut self, item: &Item, index: Option<u64>, reply: &mut Reply) -> Option<usize> {
        let mut part: Part = match item.r#type {
            Kind::Message => Content::Text(String::new()).into(),
            Kind::Reasoning => Content::Reasoning(String::new()).into(),
            Kind::FunctionCall => ToolCall::part(
                item.call_id.as_deref().unwrap_or_default(),
                item.name.as_deref().unwrap_or_default(),
                "",
            ),
            Kind::Other => return None,
        };
        // The encrypted content of an unfinished item may be incomplete.
        if item.r#type != Kind::Reasoning {
            part.native = item.native();
        }
        let at = reply.parts.len();
        self.started.push(Started { kind: item.r#type, index, id: item.key().map(str::to_owned), part: at });
        reply.parts.push(part);
        Some(at)
    }

    fn append(&mut self, kind: Kind, event: &Event, reply: &mut Reply) {
        let known = self.find(kind, event.output_index, event.item_id.as_deref());
        let unannounced = || Item { r#type: kind, id: event.item_id.clone(), ..Item::default() };
        if let Some(at) = known.or_else(|| self.start(&unannounced(), event.output_index, reply)) {
            reply.parts[at].append(event.delta.as_str().unwrap_or_default());
        }
    }

    fn end(&mut self, outcome: Outcome, reply: &mut Reply) {
        // After a stream this list only repeats the items, and a call in it must not be taken for a second one.
        let was_streamed = !self.started.is_empty();
        for item in outcome.output.iter().flatten() {
            let at = match was_streamed {
                true => item.key().and_then(|key| self.find(item.r#type, None, Some(key))),
                false => self.start(item, None, reply),
            };
            if let Some(at) = at {
                complete(&mut reply.parts[at], item);
            }
        }
        let usage = &outcome.usage;
        if usage.is_object() {
            let cached = count(&usage["input_tokens_details"]["cached_tokens"]);
            reply.usage =
                Some(Usage { input: count(&usage["input_tokens"]), cached, output: count(&usage["output_tokens"]) });
        }
        let has_blank_call = reply.parts.iter().filter_map(Part::call).any(|call| call.arguments.trim().is_empty());
        reply.finish = Some(match outcome.incomplete_details["reason"].as_str().or(outcome.status.as_deref()) {
            // llama.cpp says "completed" even at the output limit. A whole call has at least `{}`.
            Some("completed") | None if has_blank_call => Finish::Unexplained,
            Some("completed") | None => Finish::Done,
            Some("max_output_tokens" | "max_tokens") => Finish::OutputLimit,
            Some(reason) => Finish::Withheld(reason.into()),
        });
    }
}

/// Adds whatever the finished item has that its deltas did not bring.
fn complete(part: &mut Part, item: &Item) {
    if let Some(rest) = item.text().strip_prefix(part.streamed()) {
        part.append(rest);
    }
    if let Some(call) = part.call_mut().filter(|call| call.name.is_empty()) {
        call.name = item.name.clone().unwrap_or_default();
        call.id = item.call_id.clone().unwrap_or_default();
    }
    let native = item.native();
    if !native.is_null() {
        part.native = native;
    }
}

impl Wire for Responses {
    fn answer_path(&self, _: &str) -> (Vec<String>, Option<&'static str>) {
        (path(&["responses"]), None)
    }

    fn models_path(&self) -> (Vec<String>, Option<&'static str>) {
        (path(&["models"]), None)
    }

    fn models(&self, listing: &Value) -> Option<Vec<String>> {
        let mut models: Vec<&Value> = listing["data"].as_array()?.iter().collect();
        models
            .retain(|model| !NOT_FOR_CHAT.iter().any(|word| model["id"].as_str().is_some_and(|id| id.contains(word))));
        models.sort_by_key(|model| std::cmp::Reverse(model["created"].as_u64()));
        Some(strings(models, "id"))
    }

    fn takes_stop_sequences(&self) -> bool {
        false
    }

    fn body(&self, model: &str, request: &Request) -> Fields {
        // Strict mode is the default here, and it would make a tool's optional arguments required.
        let tools = request.tools.iter().map(|tool| {
            json!({
                "type": "function", "name": tool.name, "description": tool.description,
                "parameters": tool.parameters, "strict": false,
            })
        });
        let quirks = request.quirks;
        without_blanks(fields! {
            "model": model,
            "stream": !quirks.refuses_streaming,
            "store": false,
            "include": (!quirks.refuses_encrypted_reasoning).then_some(["reasoning.encrypted_content"]),
            "reasoning": (!quirks.refuses_thoughts).then(|| json!({"summary": "auto"})),
            "max_output_tokens": request.max_tokens.map(|tokens| tokens.max(MIN_OUTPUT_TOKENS)),
            "temperature": request.temperature,
            "instructions": request.system,
            "tools": tools.collect::<Vec<_>>(),
            "tool_choice": request.tool_choice.map(|it| if it == ToolChoice::Required { "required" } else { "none" }),
            "input": request.entries.iter().flat_map(items).collect::<Vec<_>>(),
        })
    }

    fn read(&mut self, text: &str, reply: &mut Reply) -> Result<(), EventError> {
        let event: Event = serde_json::from_str(text)?;
        let item = &event.item;
        let index = event.output_index;
        match event.r#type.strip_prefix("response.").unwrap_or(&event.r#type) {
            _ if !event.error.is_null() => return Err(EventError::Reported),
            "error" | "failed" => return Err(EventError::Reported),
            "output_item.added" => {
                self.start(item, index, reply);
            }
            "output_item.done" => {
                if let Some(at) = self.find(item.r#type, index, item.key()).or_else(|| self.start(item, index, reply)) {
                    complete(&mut reply.parts[at], item);
                }
            }
            "output_text.delta" | "refusal.delta" => self.append(Kind::Message, &event, reply),
            "reasoning_summary_text.delta" | "reasoning_text.delta" => self.append(Kind::Reasoning, &event, reply),
            "function_call_arguments.delta" => self.append(Kind::FunctionCall, &event, reply),
            "reasoning_summary_part.added" => {
                let at = self.find(Kind::Reasoning, index, event.item_id.as_deref());
                if let Some(part) = at.map(|at| &mut reply.parts[at]).filter(|part| !part.streamed().is_empty()) {
                    part.append("\n\n");
                }
            }
            "completed" | "incomplete" => self.end(event.response, reply),
            // An answer that was not streamed is the response object alone.
            "" => {
                let outcome: Outcome = serde_json::from_str(text)?;
                if outcome.output.is_some() {
                    self.end(outcome, reply);
                }
            }
            _ => {}
        }
        Ok(())
    }
}

/// Converts an entry to input items: first its own, then its results, then their images.
fn items(entry: &Entry) -> Vec<Value> {
    if entry.role == Role::User {
        return vec![user(&entry.text(), entry.media())];
    }
    let mut items = Vec::new();
    let mut results = Vec::new();
    let mut images = Vec::new();
    // The API refuses an item's id without the reasoning that led to it, and reasoning that leads to nothing.
    let mut reasoning = Vec::new();
    let mut has_reasoned = false;
    for part in &entry.parts {
        let id = part.native["id"].as_str().filter(|_| has_reasoned);
        let item = match &part.content {
            Content::Reasoning(_) if part.native["type"] == "reasoning" => {
                reasoning.push(part.native.clone());
                has_reasoned = true;
                continue;
            }
            Content::Text(text) if !text.is_empty() => json!({
                "type": "message", "id": id, "role": "assistant", "status": "completed", "phase": part.native["phase"],
                "content": [{"type": "output_text", "text": text, "annotations": []}],
            }),
            Content::Call(call) => {
                let result = call.result();
                let output = result.flagged_text();
                results.push(json!({"type": "function_call_output", "call_id": call.id, "output": output}));
                images.extend(result.images);
                json!({
                    "type": "function_call", "id": id, "call_id": call.id, "name": call.name,
                    "arguments": call.arguments_object().get(),
                })
            }
            _ => continue,
        };
        items.append(&mut reasoning);
        items.push(without_nulls(item));
    }
    // OpenAI would take images inside a result, but llama.cpp takes only text there.
    let images = (!images.is_empty()).then(|| user(IMAGES_OF_RESULTS, images.iter()));
    items.into_iter().chain(results).chain(images).collect()
}

fn user<'a>(text: &str, media: impl Iterator<Item = &'a Media>) -> Value {
    let text = (!text.is_empty()).then(|| json!({"type": "input_text", "text": text}));
    let media = media.map(|media| match &media.pdf_name {
        Some(name) => json!({"type": "input_file", "filename": name, "file_data": media.data_url()}),
        None => json!({"type": "input_image", "image_url": media.data_url(), "detail": "auto"}),
    });
    json!({"type": "message", "role": "user", "content": text.into_iter().chain(media).collect::<Vec<_>>()})
}

fn without_nulls(mut item: Value) -> Value {
    if let Some(fields) = item.as_object_mut() {
        fields.retain(|_, value| !value.is_null());
    }
    item
}
