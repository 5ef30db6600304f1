//! Ollama's own chat API. Unlike its OpenAI-compatible one, it can be told not to truncate a long chat silently.

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;
use wicket_base::json;

use super::facts::lacks;
use super::{
    EventError, Fields, Finish, IMAGES_OF_RESULTS, ModelFacts, Reply, Request, ToolChoice, Wire, count, fields, openai,
    path, strings, without_blanks,
};
use crate::transcript::{Content, Entry, MEDIA_TOKENS, Part, ToolCall, Usage};

/// Ollama's own default can be as low as 2,048 tokens, which a few tool definitions fill.
const MIN_CONTEXT: u64 = 8_192;
const ANSWER_TOKENS: u64 = 4_096;
/// JSON takes more tokens than prose does, at about 4 bytes each.
const BYTES_PER_TOKEN: u64 = 3;
/// No token is shorter than a byte, so four times the estimate holds any text.
pub(super) const MAX_DOUBLINGS: u32 = 2;

pub(super) struct Chat;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Chunk {
    message: Delta,
    done: bool,
    done_reason: Option<String>,
    prompt_eval_count: Value,
    eval_count: Value,
    error: Value,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Delta {
    content: String,
    thinking: String,
    tool_calls: Option<Vec<WholeCall>>,
}

#[derive(Deserialize)]
struct WholeCall {
    id: Option<String>,
    function: Function,
}

#[derive(Deserialize)]
struct Function {
    name: String,
    arguments: Option<Box<RawValue>>,
}

impl Wire for Chat {
    fn answer_path(&self, _: &str) -> (Vec<String>, Option<&'static str>) {
        (path(&["api", "chat"]), None)
    }

    fn models_path(&self) -> (Vec<String>, Option<&'static str>) {
        (path(&["api", "tags"]), None)
    }

    fn models(&self, listing: &Value) -> Option<Vec<String>> {
        Some(strings(listing["models"].as_array()?, "name"))
    }

    fn body(&self, model: &str, request: &Request) -> Fields {
        let system = (!request.system.is_empty()).then(|| fields! {"role": "system", "content": request.system});
        without_blanks(fields! {
            "model": model,
            "stream": true,
            "truncate": false,
            "shift": false,
            "options": without_blanks(fields! {
                "num_ctx": context_size(request),
                "num_predict": request.max_tokens,
                "temperature": request.temperature,
                "stop": request.stop_sequences,
            }),
            "tools": (request.tool_choice != Some(ToolChoice::None)).then(|| openai::tools(request)),
            "messages": system.into_iter().chain(request.entries.iter().flat_map(messages)).collect::<Vec<_>>(),
        })
    }

    fn read(&mut self, event: &str, reply: &mut Reply) -> Result<(), EventError> {
        let chunk: Chunk = serde_json::from_str(event)?;
        if !chunk.error.is_null() {
            return Err(EventError::Reported);
        }
        if !chunk.message.thinking.is_empty() {
            reply.write(Content::Reasoning(chunk.message.thinking));
        }
        if !chunk.message.content.is_empty() {
            reply.write(Content::Text(chunk.message.content));
        }
        for WholeCall { id, function } in chunk.message.tool_calls.into_iter().flatten() {
            let arguments = function.arguments.as_ref().map_or("", |arguments| arguments.get());
            reply.parts.push(ToolCall::part(&id.unwrap_or_default(), &function.name, arguments));
        }
        if chunk.done {
            reply.usage =
                Some(Usage { input: count(&chunk.prompt_eval_count), cached: 0, output: count(&chunk.eval_count) });
            reply.finish =
                Some(if chunk.done_reason.as_deref() == Some("length") { Finish::OutputLimit } else { Finish::Done });
        }
        Ok(())
    }
}

pub(super) fn details_path() -> (Vec<String>, Option<&'static str>) {
    (path(&["api", "show"]), None)
}

/// Reads a model's details. Its `parameters` are the lines of its Modelfile, such as `num_ctx 32768`.
pub(super) fn facts(details: &Value) -> ModelFacts {
    let info = &details["model_info"];
    let suffix = ".context_length";
    let own = info["general.architecture"].as_str().and_then(|name| info.get(format!("{name}{suffix}")));
    let any = || info.as_object()?.iter().find(|(key, _)| key.ends_with(suffix)).map(|(_, limit)| limit);
    let mut parameters = details["parameters"].as_str().unwrap_or_default().lines();
    // Go prints a large number with an exponent.
    let configured = parameters.find_map(|line| line.strip_prefix("num_ctx")?.trim().parse::<f64>().ok());
    ModelFacts {
        context: own.or_else(any).map(count).filter(|limit| *limit > 0),
        configured_context: configured.map(|tokens| u64::from(tokens as u32)),
        refuses_images: lacks(&details["capabilities"], "vision"),
        refuses_pdfs: true,
    }
}

/// Returns a context size that holds the chat and an answer. It grows by doubling, because each new size reloads the
/// model.
fn context_size(request: &Request) -> u64 {
    let mut bytes = request.system.len() + json::text(&request.tools).len();
    let mut images = 0;
    for entry in &request.entries {
        bytes += entry.parts.iter().map(|part| part.streamed().len()).sum::<usize>();
        images += entry.media().count();
        for result in entry.calls().flat_map(|call| &call.result) {
            bytes += result.text.len();
            images += result.images.len();
        }
    }
    // A server's generous `maxTokens` is an upper bound, and must not make Ollama reserve that much memory.
    let answer = request.max_tokens.unwrap_or_default().clamp(ANSWER_TOKENS, 4 * ANSWER_TOKENS);
    let needed = bytes as u64 / BYTES_PER_TOKEN + images as u64 * MEDIA_TOKENS + answer;
    let fitting = needed.next_power_of_two().max(MIN_CONTEXT) << request.quirks.context_doublings;
    let ModelFacts { context, configured_context, .. } = request.facts;
    fitting.max(configured_context.unwrap_or_default()).min(context.unwrap_or(u64::MAX))
}

fn messages(entry: &Entry) -> Vec<Fields> {
    let reasoning = entry.parts.iter().filter(|part| matches!(part.content, Content::Reasoning(_)));
    let call = |call: &ToolCall| fields! {"id": call.id, "function": fields! {"name": call.name, "arguments": call.arguments_object()}};
    let mut said = without_blanks(fields! {
        "role": entry.role,
        "thinking": reasoning.map(Part::streamed).collect::<String>(),
        "images": entry.media().map(|image| &image.base64).collect::<Vec<_>>(),
        "tool_calls": entry.calls().map(call).collect::<Vec<_>>(),
    });
    said.insert("content", json::raw(&entry.text()));
    let mut messages = vec![said];
    let mut images = Vec::new();
    for call in entry.calls() {
        let result = call.result();
        messages.push(
            fields! {"role": "tool", "tool_call_id": call.id, "tool_name": call.name, "content": result.flagged_text()},
        );
        images.extend(result.images.into_iter().map(|image| image.base64));
    }
    if !images.is_empty() {
        messages.push(fields! {"role": "user", "content": IMAGES_OF_RESULTS, "images": images});
    }
    messages
}
