//! Gemini's generateContent.
//!
//! A call's `native` holds its id and signature. A text's lists the signed pieces in it, as `[start, end, signature]`:
//! a person reads one text, but each signature must go back on the piece that it came with.

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use wicket_base::json;

use super::{
    EventError, Fields, Finish, IMAGES_OF_RESULTS, Reply, Request, ToolChoice, Wire, count, fields, path, strings,
    without_blanks,
};
use crate::transcript::{Content, Entry, Media, Part, Role, ToolCall, Usage};

/// The placeholder signature that Google documents for calls that another model made.
pub(super) const STAND_IN_SIGNATURE: &str = "skip_thought_signature_validator";

pub(super) struct Contents;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Chunk {
    candidates: Vec<Candidate>,
    usage_metadata: Value,
    prompt_feedback: Value,
    error: Value,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Candidate {
    content: Pieces,
    finish_reason: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Pieces {
    parts: Vec<Piece>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Piece {
    text: String,
    thought: bool,
    thought_signature: Option<String>,
    function_call: Option<FunctionCall>,
}

#[derive(Deserialize)]
struct FunctionCall {
    id: Option<String>,
    name: String,
    args: Option<Box<RawValue>>,
}

impl Wire for Contents {
    fn answer_path(&self, model: &str) -> (Vec<String>, Option<&'static str>) {
        let model = model.strip_prefix("models/").unwrap_or(model);
        (path(&["models", &format!("{model}:streamGenerateContent")]), Some("alt=sse"))
    }

    fn models_path(&self) -> (Vec<String>, Option<&'static str>) {
        (path(&["models"]), Some("pageSize=1000"))
    }

    fn models(&self, listing: &Value) -> Option<Vec<String>> {
        let can_chat = |model: &&Value| {
            model["supportedGenerationMethods"]
                .as_array()
                .is_none_or(|methods| methods.contains(&"generateContent".into()))
        };
        let names = strings(listing["models"].as_array()?.iter().filter(can_chat), "name");
        Some(names.iter().map(|name| name.trim_start_matches("models/").to_owned()).collect())
    }

    fn body(&self, _: &str, request: &Request) -> Fields {
        let declarations = request.tools.iter().map(
            |tool| json!({"name": tool.name, "description": tool.description, "parametersJsonSchema": tool.parameters}),
        );
        let declarations: Vec<Value> = declarations.collect();
        let mode = request.tool_choice.map(|choice| if choice == ToolChoice::Required { "ANY" } else { "NONE" });
        without_blanks(fields! {
            "generationConfig": without_blanks(fields! {
                "maxOutputTokens": request.max_tokens,
                "temperature": request.temperature,
                "stopSequences": request.stop_sequences,
                "thinkingConfig": (!request.quirks.refuses_thoughts).then(|| json!({"includeThoughts": true})),
            }),
            "systemInstruction": (!request.system.is_empty()).then(|| json!({"parts": [{"text": request.system}]})),
            "tools": (!declarations.is_empty()).then(|| json!([{"functionDeclarations": declarations}])),
            "toolConfig": mode.map(|mode| json!({"functionCallingConfig": {"mode": mode}})),
            "contents": request.entries.iter().flat_map(contents).collect::<Vec<_>>(),
        })
    }

    fn read(&mut self, event: &str, reply: &mut Reply) -> Result<(), EventError> {
        let Chunk { candidates, usage_metadata: usage, prompt_feedback, error } = serde_json::from_str(event)?;
        if !error.is_null() {
            return Err(EventError::Reported);
        }
        if usage.is_object() {
            let output = count(&usage["candidatesTokenCount"]) + count(&usage["thoughtsTokenCount"]);
            let input = count(&usage["promptTokenCount"]);
            let cached = count(&usage["cachedContentTokenCount"]);
            reply.usage = Some(Usage { input, cached, output });
        }
        let Candidate { content, finish_reason } = candidates.into_iter().next().unwrap_or_default();
        content.parts.into_iter().for_each(|piece| add(piece, reply));
        reply.finish = match finish_reason.as_deref().or(prompt_feedback["blockReason"].as_str()) {
            None | Some("" | "FINISH_REASON_UNSPECIFIED") => return Ok(()),
            Some("STOP") => Some(Finish::Done),
            Some("MAX_TOKENS") => Some(Finish::OutputLimit),
            Some(reason) => Some(Finish::Withheld(reason.into())),
        };
        Ok(())
    }
}

fn add(Piece { text, thought, thought_signature, function_call }: Piece, reply: &mut Reply) {
    if let Some(FunctionCall { id, name, args }) = function_call {
        let mut part =
            ToolCall::part(id.as_deref().unwrap_or_default(), &name, args.as_ref().map_or("", |args| args.get()));
        part.native = json!({"id": id, "signature": thought_signature});
        reply.parts.push(part);
    } else if !text.is_empty() || thought_signature.is_some() {
        let length = text.len();
        let part = reply.write(if thought { Content::Reasoning(text) } else { Content::Text(text) });
        if let Some(signature) = thought_signature {
            let piece = json!([part.streamed().len() - length, part.streamed().len(), signature]);
            match &mut part.native {
                Value::Array(pieces) => pieces.push(piece),
                native => *native = json!([piece]),
            }
        }
    }
}

/// Converts an entry to contents: first the entry, then all of its results, then their images.
fn contents(entry: &Entry) -> Vec<Fields> {
    let mut said = Vec::new();
    let mut results = Vec::new();
    let mut images = Vec::new();
    for part in &entry.parts {
        match &part.content {
            Content::Text(_) | Content::Reasoning(_) => said.extend(text_pieces(part).iter().map(json::raw)),
            Content::Attached(_) => {}
            Content::Media(media) => said.push(inline_data(media)),
            Content::Call(call) => {
                let id = &part.native["id"];
                let result = call.result();
                let stand_in = (entry.author.is_none() && results.is_empty()).then_some(STAND_IN_SIGNATURE);
                let mut function = without_blanks(fields! {"id": id, "name": call.name});
                let mut response = function.clone();
                function.insert("args", call.arguments_object());
                let signature = part.native["signature"].as_str().or(stand_in);
                said.push(json::raw(&without_blanks(
                    fields! {"functionCall": function, "thoughtSignature": signature},
                )));
                let key = if result.is_error { "error" } else { "output" };
                response.insert("response", json::raw(&json!({key: result.text})));
                results.push(json::raw(&fields! {"functionResponse": response}));
                images.extend(result.images.iter().map(inline_data));
            }
        }
    }
    if !images.is_empty() {
        images.insert(0, json::raw(&json!({"text": IMAGES_OF_RESULTS})));
    }
    let role = if entry.role == Role::User { "user" } else { "model" };
    let contents =
        [(role, said), ("user", results), ("user", images)].into_iter().filter(|(_, parts)| !parts.is_empty());
    contents.map(|(role, parts)| fields! {"role": role, "parts": parts}).collect()
}

fn text_pieces(part: &Part) -> Vec<Value> {
    let signed: Vec<(usize, usize, String)> = serde_json::from_value(part.native.clone()).unwrap_or_default();
    let text = part.streamed();
    let mut pieces = Vec::new();
    let mut done = 0;
    let unsigned = |text: Option<&str>| text.filter(|text| !text.is_empty()).map(|text| json!({"text": text}));
    for (start, end, signature) in signed {
        pieces.extend(unsigned(text.get(done..start)));
        pieces.push(json!({"text": text.get(start..end).unwrap_or_default(), "thoughtSignature": signature}));
        done = end;
    }
    pieces.extend(unsigned(text.get(done..)));
    if matches!(part.content, Content::Reasoning(_)) {
        pieces.iter_mut().for_each(|piece| piece["thought"] = true.into());
    }
    pieces
}

fn inline_data(media: &Media) -> Box<RawValue> {
    json::raw(&json!({"inlineData": {"mimeType": media.mime_type, "data": media.base64}}))
}
