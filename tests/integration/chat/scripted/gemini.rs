//! generateContent. It signs a step's first call, or else an empty text at the step's end.

use serde_json::{Value, json};

use super::rules::{Checked, image, list, only_fields, pdf, require, string};
use super::{Answered, End, Piece, Seen, USAGE, halves, signature, with_arguments};

pub const STAND_IN: &str = "skip_thought_signature_validator";

pub fn check(body: &Value, seen: &mut Seen) -> Checked {
    only_fields(body, &["generationConfig", "systemInstruction", "tools", "toolConfig", "contents"])?;
    seen.system = string(&body["systemInstruction"]["parts"][0]["text"]);
    for tool in list(&body["tools"][0]["functionDeclarations"]) {
        only_fields(tool, &["name", "description", "parametersJsonSchema"])?;
        seen.tools.push((string(&tool["name"]), string(&tool["description"]), tool["parametersJsonSchema"].clone()));
    }
    let (contents, mut open) = (list(&body["contents"]), Vec::new());
    require!(
        contents.first().zip(contents.last()).is_some_and(|(a, z)| a["role"] == "user" && z["role"] == "user"),
        "bad turns"
    );
    for (at, content) in contents.iter().enumerate() {
        let parts = list(&content["parts"]);
        let answered: Vec<String> =
            parts.iter().filter_map(|part| part["functionResponse"].get("name").map(string)).collect();
        require!(
            !parts.is_empty() && (answered.is_empty() || answered.len() == parts.len()),
            "contents[{at}]: bad parts"
        );
        require!(answered == std::mem::take(&mut open), "contents[{at}]: each call needs one response, in order");
        for part in parts {
            let (signed, call, response) =
                (&part["thoughtSignature"], &part["functionCall"], &part["functionResponse"]["response"]);
            if call.is_object() {
                let is_real = *signed == signature(&call["name"]);
                let is_fine = if open.is_empty() { is_real || signed == STAND_IN } else { signed.is_null() };
                require!(is_fine && call["args"].is_object(), "contents[{at}]: missing or corrupted thought signature");
                open.push(string(&call["name"]));
            } else if response.is_object() {
                let text = string(response.get("error").unwrap_or(&response["output"]));
                seen.results.push(Answered { text, is_error: response["error"].is_string() });
            } else if part["inlineData"]["mimeType"] == "application/pdf" {
                seen.pdfs.push(pdf(&format!("data:application/pdf;base64,{}", string(&part["inlineData"]["data"])))?);
            } else if let Some(data) = part.get("inlineData") {
                seen.images.push(image(data["mimeType"].as_str(), &string(&data["data"]))?);
            } else if signed.is_string() {
                require!(*signed == signature(&part["text"]), "contents[{at}]: a signature moved to another part");
            } else {
                require!(!string(&part["text"]).is_empty(), "contents[{at}]: empty text");
                seen.said.extend((part["thought"] != true).then(|| string(&part["text"])));
            }
            seen.returned += usize::from(signed.is_string() && signed != STAND_IN);
        }
    }
    Ok(())
}

pub fn events(pieces: &[Piece], end: End) -> Vec<String> {
    let event = |part: Value| json!({"candidates": [{"content": {"role": "model", "parts": [part]}}]});
    let (mut events, mut is_signed) = (Vec::new(), false);
    for piece in pieces {
        match piece {
            Piece::Think(text) => events.push(event(json!({"text": text, "thought": true})).to_string()),
            Piece::Hidden => {}
            Piece::Text(text) => events.extend(halves(text).map(|half| event(json!({"text": half})).to_string())),
            Piece::Call(name, arguments) => {
                let mut part = json!({"functionCall": {"name": name, "args": "@arguments"}});
                if !std::mem::replace(&mut is_signed, true) {
                    part["thoughtSignature"] = signature(json!(name)).into();
                }
                events.push(with_arguments(event(part), arguments));
            }
        }
    }
    if !end.is_early() {
        let mut last = event(if is_signed {
            json!({"text": ""})
        } else {
            json!({"text": "", "thoughtSignature": signature(json!(""))})
        });
        last["candidates"][0]["finishReason"] = if end == End::Limit { "MAX_TOKENS" } else { "STOP" }.into();
        last["usageMetadata"] =
            json!({"promptTokenCount": USAGE.0, "candidatesTokenCount": USAGE.1 - 2, "thoughtsTokenCount": 2});
        events.push(last.to_string());
    }
    events
}
