//! Chat Completions, as a strict service, DeepSeek and Gemini's compatible endpoint have it.

use std::collections::{HashSet, VecDeque};

use serde_json::{Value, json};

use super::gemini::STAND_IN;
use super::rules::{Checked, image, list, only_fields, pdf, require, string};
use super::{Answered, End, Format, Piece, Seen, USAGE, halves, signature};

pub fn tools(body: &Value) -> Vec<(String, String, Value)> {
    let functions = list(&body["tools"]).iter().map(|tool| &tool["function"]);
    functions.map(|it| (string(&it["name"]), string(&it["description"]), it["parameters"].clone())).collect()
}

/// The format has no flag for errors.
pub fn answered(message: &Value) -> Result<Answered, String> {
    let text = message["content"].as_str().ok_or("a tool message takes only text")?;
    Ok(Answered { text: text.trim_start_matches("Error: ").into(), is_error: text.starts_with("Error: ") })
}

pub fn check(format: Format, body: &Value, seen: &mut Seen) -> Checked {
    let options = ["stream", "stream_options", "temperature", "stop", "max_tokens", "max_completion_tokens"];
    only_fields(body, &[&options[..], &["model", "tools", "tool_choice", "messages"]].concat())?;
    require!(body["tools"] != json!([]), "tools must not be empty");
    seen.tools = tools(body);
    let (messages, mut ids, mut open) = (list(&body["messages"]), HashSet::new(), VecDeque::new());
    for (at, message) in messages.iter().enumerate() {
        let role = string(&message["role"]);
        if role == "tool" {
            require!(open.pop_front() == Some(string(&message["tool_call_id"])), "messages[{at}] answers no call");
            seen.results.push(answered(message)?);
            continue;
        }
        require!(open.is_empty(), "messages[{at}]: each tool_call_id needs a tool message");
        let own = if format == Format::Deepseek { "reasoning_content" } else { "role" };
        only_fields(message, &["role", "content", "tool_calls", own])?;
        match &message["content"] {
            Value::String(text) if role == "system" => seen.system = text.clone(),
            Value::String(text) if !text.is_empty() => seen.said.push(text.clone()),
            Value::Array(parts) if role == "user" => parts.iter().try_for_each(|part| user_part(part, seen))?,
            _ => require!(!list(&message["tool_calls"]).is_empty(), "messages[{at}] is empty"),
        }
        seen.returned += usize::from(!string(&message["reasoning_content"]).is_empty());
        for (index, call) in list(&message["tool_calls"]).iter().enumerate() {
            let (id, function) = (string(&call["id"]), &call["function"]);
            require!((1..=40).contains(&id.len()) && ids.insert(id.clone()), "messages[{at}]: bad or repeated id {id}");
            let arguments = serde_json::from_str::<Value>(&string(&function["arguments"]));
            require!(arguments.is_ok_and(|arguments| arguments.is_object()), "messages[{at}]: broken arguments");
            require!(
                format != Format::Deepseek || message["reasoning_content"].is_string(),
                "The reasoning_content in the thinking mode must be passed back to the API."
            );
            let signed = &call["extra_content"]["google"]["thought_signature"];
            if format == Format::GeminiAsOpenai && index == 0 {
                let is_real = *signed == signature(&function["name"]);
                require!(is_real || signed == STAND_IN, "Function call is missing a thought_signature");
                seen.returned += usize::from(is_real);
            } else {
                only_fields(call, &["id", "type", "function"])?;
            }
            open.push_back(id);
        }
    }
    require!(open.is_empty() && messages.last().unwrap()["role"] != "assistant", "the last message must be answerable");
    Ok(())
}

fn user_part(part: &Value, seen: &mut Seen) -> Checked {
    match part["image_url"]["url"].as_str().and_then(|url| url.strip_prefix("data:")?.split_once(";base64,")) {
        Some((label, base64)) => seen.images.push(image(Some(label), base64)?),
        None if part["type"] == "file" => {
            require!(part["file"]["filename"].is_string(), "a file needs a filename");
            seen.pdfs.push(pdf(&string(&part["file"]["file_data"]))?);
        }
        None => seen.said.push(string(&part["text"])),
    }
    Ok(())
}

/// Each service has a habit of its own: ids that repeat in every answer, an index that is always 0, or no id at all.
pub fn events(format: Format, pieces: &[Piece], end: End) -> Vec<String> {
    let (mut deltas, mut calls) = (vec![json!({"role": "assistant", "content": ""})], 0);
    if format == Format::Deepseek && !matches!(pieces.first(), Some(Piece::Think(_)) | None) {
        deltas.push(json!({"content": null, "reasoning_content": "Well."}));
    }
    for piece in pieces {
        match piece {
            Piece::Think(text) if format == Format::Deepseek => {
                deltas.extend(halves(text).map(|half| json!({"content": null, "reasoning_content": half})));
            }
            Piece::Think(text) => deltas.push(json!({"reasoning": text})),
            Piece::Hidden => {}
            Piece::Text(text) => deltas.extend(halves(text).map(|half| json!({"content": half}))),
            Piece::Call(name, arguments) => {
                let index = match format {
                    Format::Compatible => json!(calls),
                    Format::Deepseek => json!(0),
                    _ => Value::Null,
                };
                let mut start =
                    json!({"index": index, "type": "function", "function": {"name": name, "arguments": ""}});
                if format != Format::GeminiAsOpenai {
                    start["id"] = format!("functions.call:{calls}").into();
                } else if calls == 0 {
                    start["extra_content"] = json!({"google": {"thought_signature": signature(json!(name))}});
                }
                let rest = halves(arguments).map(|half| json!({"index": index, "function": {"arguments": half}}));
                deltas.extend([start].into_iter().chain(rest).map(|call| json!({"tool_calls": [call]})));
                calls += 1;
            }
        }
    }
    if end.is_early() && matches!(pieces.last(), Some(Piece::Call(..))) {
        deltas.pop();
    }
    let mut events: Vec<String> = deltas
        .iter()
        .map(|delta| json!({"choices": [{"delta": delta, "finish_reason": null}], "usage": null}).to_string())
        .collect();
    if !end.is_early() {
        let reason = (end != End::Unexplained).then_some(if end == End::Limit { "length" } else { "stop" });
        events.push(json!({"choices": [{"delta": {}, "finish_reason": reason}]}).to_string());
        events.push(
            json!({"choices": [], "usage": {"prompt_tokens": USAGE.0, "completion_tokens": USAGE.1}}).to_string(),
        );
        events.push("[DONE]".into());
    }
    events
}
