//! OpenAI's Responses API, for a client that has it store nothing.

use std::collections::{HashSet, VecDeque};

use serde_json::{Value, json};

use super::rules::{Checked, image, list, only_fields, pdf, require, string};
use super::{End, Piece, Seen, USAGE, halves, openai, signature};

/// Ends the id of an item that came right after reasoning. The real service also knows that from the id.
const REASONED: &str = "_reasoned";

pub fn check(body: &Value, seen: &mut Seen) -> Checked {
    let options = ["stream", "store", "include", "reasoning", "max_output_tokens", "temperature", "tool_choice"];
    only_fields(body, &[&options[..], &["model", "instructions", "tools", "input"]].concat())?;
    require!(body["store"] == false, "the service would keep the chat");
    require!(body["max_output_tokens"].as_u64().is_none_or(|limit| limit >= 16), "the output limit is below 16");
    seen.system = string(&body["instructions"]);
    for tool in list(&body["tools"]) {
        only_fields(tool, &["type", "name", "description", "parameters", "strict"])?;
        require!(tool["type"] == "function" && tool["strict"] == false, "optional arguments would become required");
        seen.tools.push((string(&tool["name"]), string(&tool["description"]), tool["parameters"].clone()));
    }
    let input = list(&body["input"]);
    let (mut ids, mut open) = (HashSet::new(), VecDeque::new());
    for (at, item) in input.iter().enumerate() {
        let follows_reasoning = at > 0 && input[at - 1]["type"] == "reasoning";
        require!(follows_reasoning == string(&item["id"]).ends_with(REASONED), "input[{at}] is parted from its pair");
        match string(&item["type"]).as_str() {
            "reasoning" => {
                only_fields(item, &["type", "id", "summary", "encrypted_content"])?;
                require!(item["encrypted_content"] == encrypted(item), "input[{at}] was altered, or is not stored");
                seen.returned += 1;
            }
            "function_call" => {
                only_fields(item, &["type", "id", "call_id", "name", "arguments"])?;
                let id = string(&item["call_id"]);
                require!((1..=64).contains(&id.len()) && ids.insert(id.clone()), "input[{at}]: bad or repeated id");
                let arguments = serde_json::from_str::<Value>(&string(&item["arguments"]));
                require!(arguments.is_ok_and(|arguments| arguments.is_object()), "input[{at}]: broken arguments");
                open.push_back(id);
            }
            "function_call_output" => {
                require!(open.pop_front() == Some(string(&item["call_id"])), "input[{at}] answers no call");
                seen.results.push(openai::answered(&json!({"content": item["output"]}))?);
            }
            "message" => {
                only_fields(item, &["type", "id", "role", "status", "phase", "content"])?;
                require!(open.is_empty() || item["role"] == "assistant", "input[{at}]: a call has no output");
                require!(!list(&item["content"]).is_empty(), "input[{at}] is empty");
                list(&item["content"]).iter().try_for_each(|part| content(&string(&item["role"]), part, seen))?;
            }
            other => return Err(format!("input[{at}] has the unknown type {other}")),
        }
    }
    let last = input.last().unwrap();
    require!(open.is_empty() && (last["role"] == "user" || last["output"].is_string()), "nothing is left to answer");
    Ok(())
}

fn content(role: &str, part: &Value, seen: &mut Seen) -> Checked {
    match (role, string(&part["type"]).as_str()) {
        ("user", "input_text") | ("assistant", "output_text") => seen.said.push(string(&part["text"])),
        ("user", "input_file") => {
            require!(part["filename"].is_string(), "a file needs a filename");
            seen.pdfs.push(pdf(&string(&part["file_data"]))?);
        }
        ("user", "input_image") => {
            let url = string(&part["image_url"]);
            let (label, base64) = url.trim_start_matches("data:").split_once(";base64,").ok_or("not a data URL")?;
            seen.images.push(image(Some(label), base64)?);
        }
        (_, kind) => return Err(format!("a message of the {role} cannot hold {kind}")),
    }
    Ok(())
}

fn encrypted(reasoning: &Value) -> String {
    signature((&reasoning["id"], &reasoning["summary"]))
}

pub fn events(pieces: &[Piece], end: End) -> Vec<String> {
    let mut events = vec![json!({"type": "response.created", "response": {"status": "in_progress", "error": null}})];
    let mut output: Vec<Value> = Vec::new();
    for (index, piece) in pieces.iter().enumerate() {
        let mark = if output.last().is_some_and(|last| last["type"] == "reasoning") { REASONED } else { "" };
        let id = format!("item_{index}{mark}");
        let (mut item, delta, text) = match piece {
            Piece::Think(text) => {
                let summary = [json!({"type": "summary_text", "text": text})];
                (json!({"type": "reasoning", "id": id, "summary": summary}), "reasoning_summary_text", text.as_str())
            }
            Piece::Hidden => (json!({"type": "reasoning", "id": id, "summary": []}), "reasoning_summary_text", ""),
            Piece::Text(text) => {
                let phase = if index + 1 == pieces.len() { "final_answer" } else { "commentary" };
                let content = [json!({"type": "output_text", "text": text, "annotations": []})];
                (json!({"type": "message", "id": id, "phase": phase, "content": content}), "output_text", text.as_str())
            }
            Piece::Call(name, arguments) => {
                let text = if arguments.is_empty() && end == End::Done { "{}" } else { arguments.as_str() };
                let call_id = format!("call_{index}");
                let item =
                    json!({"type": "function_call", "id": id, "call_id": call_id, "name": name, "arguments": text});
                (item, "function_call_arguments", text)
            }
        };
        let start = json!({
            "type": item["type"], "id": id, "call_id": item["call_id"], "name": item["name"],
            "encrypted_content": "unfinished",
        });
        events.push(json!({"type": "response.output_item.added", "output_index": index, "item": start}));
        let delta = format!("response.{delta}.delta");
        events.extend(
            halves(text).map(|half| json!({"type": delta, "output_index": index, "item_id": id, "delta": half})),
        );
        if item["type"] == "reasoning" {
            item["encrypted_content"] = encrypted(&item).into();
        }
        events.push(json!({"type": "response.output_item.done", "output_index": index, "item": item}));
        output.push(item);
    }
    let usage = json!({"input_tokens": USAGE.0, "output_tokens": USAGE.1});
    match end {
        End::Done => events.push(json!({
            "type": "response.completed", "response": {"status": "completed", "output": output, "usage": usage},
        })),
        End::Limit => events.push(json!({"type": "response.incomplete", "response": {
            "status": "incomplete", "incomplete_details": {"reason": "max_output_tokens"}, "output": output, "usage": usage,
        }})),
        End::Unexplained => {}
        End::Cut | End::Stall => match pieces.last() {
            Some(Piece::Call(..)) => events.truncate(events.len() - 2),
            Some(_) => events.truncate(events.len() - 1),
            None => {}
        },
    }
    events.iter().map(Value::to_string).chain((end == End::Unexplained).then(|| "[DONE]".into())).collect()
}
