//! The Messages API, with thinking signed for the system prompt, the tools and all earlier messages.

use std::collections::HashSet;

use axum::http::HeaderMap;
use serde_json::{Value, json};

use super::rules::{Checked, image, is_word, list, only_fields, pdf, require, string};
use super::{Answered, End, Piece, Seen, USAGE, halves, signature};

fn sign(request: &Value, earlier: usize, index: usize, thinking: &str) -> String {
    signature((&request["system"], &request["tools"], &list(&request["messages"])[..earlier], index, thinking))
}

pub fn check(body: &Value, headers: &HeaderMap, seen: &mut Seen) -> Checked {
    let known = [
        "model",
        "stream",
        "max_tokens",
        "temperature",
        "stop_sequences",
        "system",
        "tools",
        "tool_choice",
        "messages",
    ];
    only_fields(body, &known)?;
    require!(
        headers.contains_key("anthropic-version") && body["max_tokens"].is_u64(),
        "a version and max_tokens are required"
    );
    seen.system = string(&body["system"]);
    let tool = |tool: &Value| (string(&tool["name"]), string(&tool["description"]), tool["input_schema"].clone());
    seen.tools = list(&body["tools"]).iter().map(tool).collect();
    let (messages, mut ids, mut open) = (list(&body["messages"]), HashSet::new(), Vec::new());
    require!(messages.len() % 2 == 1, "the conversation must end with a user message");
    for (at, message) in messages.iter().enumerate() {
        require!(message["role"] == ["user", "assistant"][at % 2], "messages.{at}: roles must alternate");
        let blocks = list(&message["content"]);
        require!(
            blocks.last().is_some_and(|last| last["type"] != "thinking"),
            "messages.{at}: empty, or ends with thinking"
        );
        let answered: Vec<String> = blocks.iter().map_while(|block| block.get("tool_use_id").map(string)).collect();
        require!(answered == std::mem::take(&mut open), "messages.{at}: each tool_use needs one tool_result, first");
        for (index, block) in blocks.iter().enumerate() {
            match block["type"].as_str().unwrap() {
                "thinking" => {
                    only_fields(block, &["type", "thinking", "signature"])?;
                    let signed = sign(body, at, index, &string(&block["thinking"]));
                    require!(block["signature"] == signed, "messages.{at}: Invalid `signature` in `thinking` block");
                    seen.returned += 1;
                }
                "redacted_thinking" => {
                    require!(
                        block["data"] == sign(body, at, index, ""),
                        "messages.{at}: Invalid `redacted_thinking` block"
                    );
                    seen.returned += 1;
                }
                "tool_use" => {
                    let id = string(&block["id"]);
                    require!(
                        is_word(&id, 128, "_-") && ids.insert(id.clone()),
                        "messages.{at}: bad or repeated id {id}"
                    );
                    require!(block["input"].is_object() && is_word(&string(&block["name"]), 128, "_-"), "bad tool_use");
                    require!(!seen.tools.is_empty(), "tool_use needs tools");
                    open.push(id);
                }
                "tool_result" => {
                    require!(index < answered.len(), "messages.{at}: a tool_result answers nothing");
                    let mut texts = Vec::new();
                    list(&block["content"]).iter().try_for_each(|inner| plain(inner, &mut texts, &mut seen.images))?;
                    seen.results.push(Answered { text: texts.concat(), is_error: block["is_error"] == true });
                }
                "document" => {
                    only_fields(block, &["type", "source", "title"])?;
                    let [media_type, kind, data] =
                        ["media_type", "type", "data"].map(|key| string(&block["source"][key]));
                    seen.pdfs.push(pdf(&format!("data:{media_type};{kind},{data}"))?);
                }
                _ => plain(block, &mut seen.said, &mut seen.images)?,
            }
        }
    }
    Ok(())
}

fn plain(block: &Value, texts: &mut Vec<String>, images: &mut Vec<String>) -> Checked {
    if block["type"] == "image" {
        images.push(image(block["source"]["media_type"].as_str(), &string(&block["source"]["data"]))?);
    } else {
        require!(!string(&block["text"]).trim().is_empty(), "text content blocks must contain non-whitespace text");
        texts.push(string(&block["text"]));
    }
    Ok(())
}

pub fn events(request: &Value, pieces: &[Piece], end: End) -> Vec<String> {
    let earlier = list(&request["messages"]).len();
    let usage = json!({"input_tokens": USAGE.0 - 20, "cache_read_input_tokens": 20, "output_tokens": 1});
    let mut events = vec![json!({"type": "message_start", "message": {"usage": usage}}), json!({"type": "ping"})];
    for (index, piece) in pieces.iter().enumerate() {
        let in_halves =
            |kind: &str, key: &str, text: &str| halves(text).map(|half| json!({"type": kind, key: half})).to_vec();
        let (start, mut deltas) = match piece {
            Piece::Think(text) => {
                let mut deltas = in_halves("thinking_delta", "thinking", text);
                deltas.push(json!({"type": "signature_delta", "signature": sign(request, earlier, index, text)}));
                (json!({"type": "thinking", "thinking": "", "signature": ""}), deltas)
            }
            Piece::Hidden => {
                (json!({"type": "redacted_thinking", "data": sign(request, earlier, index, "")}), Vec::new())
            }
            Piece::Text(text) => (json!({"type": "text", "text": ""}), in_halves("text_delta", "text", text)),
            Piece::Call(name, arguments) => (
                json!({"type": "tool_use", "id": format!("toolu_{earlier}_{index}"), "name": name, "input": {}}),
                in_halves("input_json_delta", "partial_json", arguments),
            ),
        };
        let breaks = end.is_early() && index + 1 == pieces.len();
        if breaks && !matches!(piece, Piece::Text(_)) {
            deltas.pop();
        }
        events.push(json!({"type": "content_block_start", "index": index, "content_block": start}));
        events
            .extend(deltas.iter().map(|delta| json!({"type": "content_block_delta", "index": index, "delta": delta})));
        events.extend((!breaks).then(|| json!({"type": "content_block_stop", "index": index})));
    }
    if !end.is_early() {
        let reason = (end != End::Unexplained).then_some(if end == End::Limit { "max_tokens" } else { "end_turn" });
        events.push(
            json!({"type": "message_delta", "delta": {"stop_reason": reason}, "usage": {"output_tokens": USAGE.1}}),
        );
        events.push(json!({"type": "message_stop"}));
    }
    events.iter().map(Value::to_string).collect()
}
