//! Anthropic's Messages API. A reasoning part's `native` is its whole block, once that has ended with a signature.

use std::collections::HashMap;

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use url::Url;
use wicket_base::json;

use super::{
    EventError, Fields, Finish, Reply, Request, ToolChoice, Wire, count, fields, path, strings, without_blanks,
};
use crate::transcript::{Content, Media, Part, Role, ToolCall};

/// The API requires an output limit. Current models allow `MAX_TOKENS`, and every model allows `FEWER_TOKENS`.
const MAX_TOKENS: u64 = 16_384;
const FEWER_TOKENS: u64 = 4_096;

pub(super) struct Messages {
    /// Other services that speak this format may refuse the newer fields.
    is_anthropic: bool,
    /// The blocks that have started and not stopped, keyed by their index in the stream.
    open: HashMap<u64, OpenBlock>,
    usage: Value,
}

struct OpenBlock {
    part: usize,
    start: Value,
    /// Some services give a call's input whole, in its first event.
    input: Option<Box<RawValue>>,
}

#[derive(Deserialize)]
struct Start {
    content_block: Box<RawValue>,
}

#[derive(Deserialize)]
struct StartInput {
    input: Option<Box<RawValue>>,
}

/// A message from a service that does not stream.
#[derive(Deserialize)]
struct Whole {
    content: Vec<Box<RawValue>>,
}

impl Messages {
    pub fn at(base_url: &Url) -> Self {
        Self { is_anthropic: base_url.host_str() == Some("api.anthropic.com"), open: HashMap::new(), usage: json!({}) }
    }

    /// Merges the token counts of an event. Later counts replace earlier ones.
    fn note_usage(&mut self, usage: &Value, reply: &mut Reply) {
        let Some(counts) = usage.as_object() else { return };
        counts.iter().filter(|(_, number)| number.is_u64()).for_each(|(key, number)| self.usage[key] = number.clone());
        let tokens = |key: &str| count(&self.usage[key]);
        let cached = tokens("cache_read_input_tokens");
        let input = tokens("input_tokens") + tokens("cache_creation_input_tokens") + cached;
        reply.usage = Some(crate::transcript::Usage { input, cached, output: tokens("output_tokens") });
    }

    fn start(&mut self, index: u64, block: &RawValue, reply: &mut Reply) -> Result<(), EventError> {
        let start: Value = serde_json::from_str(block.get())?;
        let string = |key: &str| start[key].as_str().unwrap_or_default();
        let part = match string("type") {
            "text" => Content::Text(string("text").into()).into(),
            "thinking" | "redacted_thinking" => Content::Reasoning(string("thinking").into()).into(),
            "tool_use" => ToolCall::part(string("id"), string("name"), ""),
            _ => return Ok(()),
        };
        let input = serde_json::from_str::<StartInput>(block.get())?.input.filter(|input| input.get() != "{}");
        self.open.insert(index, OpenBlock { part: reply.parts.len(), start, input });
        reply.parts.push(part);
        Ok(())
    }

    fn close(&mut self, index: u64, reply: &mut Reply) {
        let Some(OpenBlock { part, mut start, input }) = self.open.remove(&index) else { return };
        let part = &mut reply.parts[part];
        match &mut part.content {
            Content::Call(call) if call.arguments.is_empty() => {
                call.arguments = input.map(|it| it.get().into()).unwrap_or_default()
            }
            Content::Reasoning(text) if start["type"] == "thinking" => {
                start["thinking"] = text.as_str().into();
                if start["signature"].as_str().is_some_and(|signature| !signature.is_empty()) {
                    part.native = start;
                }
            }
            Content::Reasoning(_) => part.native = start,
            _ => {}
        }
    }
}

impl Wire for Messages {
    fn answer_path(&self, _: &str) -> (Vec<String>, Option<&'static str>) {
        (path(&["messages"]), None)
    }

    fn models_path(&self) -> (Vec<String>, Option<&'static str>) {
        (path(&["models"]), Some("limit=1000"))
    }

    fn models(&self, listing: &Value) -> Option<Vec<String>> {
        Some(strings(listing["data"].as_array()?, "id"))
    }

    fn body(&self, model: &str, request: &Request) -> Fields {
        let mut turns: Vec<(Role, Vec<Box<RawValue>>)> = Vec::new();
        for entry in &request.entries {
            let said = (entry.role, entry.parts.iter().filter_map(block).collect::<Vec<_>>());
            for (role, blocks) in [said, (Role::User, entry.calls().map(result).collect())] {
                match turns.last_mut() {
                    _ if blocks.is_empty() => {}
                    Some((last, earlier)) if *last == role => earlier.extend(blocks),
                    _ => turns.push((role, blocks)),
                }
            }
        }
        let messages: Vec<Fields> =
            turns.iter().map(|(role, blocks)| fields! {"role": role, "content": blocks}).collect();
        let tools = request.tools.iter();
        let tools = tools
            .map(|tool| json!({"name": tool.name, "description": tool.description, "input_schema": tool.parameters}));
        let max_tokens = request.max_tokens.unwrap_or(MAX_TOKENS);
        let max_tokens = if request.quirks.has_short_answers { max_tokens.min(FEWER_TOKENS) } else { max_tokens };
        without_blanks(fields! {
            "model": model,
            "stream": true,
            "max_tokens": max_tokens,
            "temperature": request.temperature.map(|temperature| temperature.clamp(0.0, 1.0)),
            "stop_sequences": request.stop_sequences,
            "cache_control": self.is_anthropic.then(|| json!({"type": "ephemeral"})),
            "system": request.system,
            "tools": tools.collect::<Vec<_>>(),
            "tool_choice": request.tool_choice.map(|it| json!({"type": if it == ToolChoice::Required { "any" } else { "none" }})),
            "messages": messages,
        })
    }

    fn read(&mut self, text: &str, reply: &mut Reply) -> Result<(), EventError> {
        let event: Value = serde_json::from_str(text)?;
        let index = count(&event["index"]);
        let delta = &event["delta"];
        match event["type"].as_str().unwrap_or_default() {
            "message_start" => self.note_usage(&event["message"]["usage"], reply),
            "message" => {
                for block in serde_json::from_str::<Whole>(text)?.content {
                    self.start(0, &block, reply)?;
                    self.close(0, reply);
                }
                self.note_usage(&event["usage"], reply);
                reply.finish = Some(event["stop_reason"].as_str().map_or(Finish::Unexplained, finish));
            }
            "content_block_start" => self.start(index, &serde_json::from_str::<Start>(text)?.content_block, reply)?,
            "content_block_delta" => {
                let Some(block) = self.open.get_mut(&index) else { return Ok(()) };
                if let Some(more) = ["text", "thinking", "partial_json"].iter().find_map(|key| delta[key].as_str()) {
                    reply.parts[block.part].append(more);
                } else if let Some(more) = delta["signature"].as_str() {
                    let so_far = block.start["signature"].as_str().unwrap_or_default();
                    block.start["signature"] = format!("{so_far}{more}").into();
                }
            }
            "content_block_stop" => self.close(index, reply),
            "message_delta" => {
                self.note_usage(&event["usage"], reply);
                reply.finish = delta["stop_reason"].as_str().map(finish).or(reply.finish.take());
            }
            "message_stop" => reply.end(),
            _ if !event["error"].is_null() => return Err(EventError::Reported),
            _ => {}
        }
        Ok(())
    }
}

fn finish(reason: &str) -> Finish {
    match reason {
        "max_tokens" | "model_context_window_exceeded" => Finish::OutputLimit,
        "stop_sequence" => Finish::StopSequence,
        "refusal" | "schema_enforcement_failed" => Finish::Withheld(reason.into()),
        _ => Finish::Done,
    }
}

fn block(part: &Part) -> Option<Box<RawValue>> {
    match &part.content {
        Content::Text(text) => (!text.trim().is_empty()).then(|| json::raw(&json!({"type": "text", "text": text}))),
        Content::Reasoning(_) => (!part.native.is_null()).then(|| json::raw(&part.native)),
        Content::Attached(_) => None,
        Content::Media(media) => Some(json::raw(&media_block(media))),
        Content::Call(call) => Some(json::raw(
            &fields! {"type": "tool_use", "id": call.id, "name": call.name, "input": call.arguments_object()},
        )),
    }
}

fn result(call: &ToolCall) -> Box<RawValue> {
    let result = call.result();
    let mut content = vec![json!({"type": "text", "text": result.text})];
    content.extend(result.images.iter().map(media_block));
    json::raw(&json!({"type": "tool_result", "tool_use_id": call.id, "is_error": result.is_error, "content": content}))
}

fn media_block(media: &Media) -> Value {
    let source = json!({"type": "base64", "media_type": media.mime_type, "data": media.base64});
    match &media.pdf_name {
        Some(name) => json!({"type": "document", "source": source, "title": name}),
        None => json!({"type": "image", "source": source}),
    }
}
