//! The Chat Completions API, as OpenAI-compatible services implement it.
//!
//! A reasoning part's `native` says how it came: as `reasoning_content`, or with `reasoning_details`. A call's is
//! its `extra_content`.

use std::collections::HashMap;

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::gemini::STAND_IN_SIGNATURE;
use super::{
    EventError, Fields, Finish, IMAGES_OF_RESULTS, Quirks, Reply, Request, ToolChoice, Wire, arguments_text, count,
    fields, path, strings, without_blanks,
};
use crate::transcript::{Content, Entry, Media, Part, Role, ToolCall, Usage};

#[derive(Default)]
pub(super) struct Completions {
    /// The position in the reply of the latest call with each stream index.
    by_index: HashMap<u64, usize>,
    /// The service has repeated a call's name under a new id, so the two together do not mark a new call.
    repeats_names: bool,
}

#[derive(Deserialize)]
struct Chunk {
    choices: Option<Vec<Choice>>,
    #[serde(default)]
    usage: Value,
    #[serde(default)]
    error: Value,
}

#[derive(Deserialize)]
struct Choice {
    delta: Option<Delta>,
    /// The whole answer, from a service that does not stream.
    message: Option<Delta>,
    #[serde(default)]
    error: Value,
    finish_reason: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Delta {
    content: Value,
    refusal: Option<String>,
    reasoning_content: Option<String>,
    reasoning: Value,
    reasoning_details: Option<Vec<Value>>,
    tool_calls: Option<Vec<CallDelta>>,
}

#[derive(Deserialize)]
struct CallDelta {
    index: Option<u64>,
    id: Option<String>,
    function: Option<Function>,
    extra_content: Option<Value>,
}

#[derive(Default, Deserialize)]
struct Function {
    name: Option<String>,
    arguments: Option<Box<RawValue>>,
}

impl Completions {
    /// Returns the position of the call that a delta belongs to, or `None` if it starts a new one. No single field
    /// decides that: some services give every call the index 0, some give no ids, and some give a new id in each delta.
    fn find_call(&self, index: Option<u64>, id: &str, name: &str, arguments: &str, reply: &Reply) -> Option<usize> {
        let last_where =
            |holds: &dyn Fn(&ToolCall) -> bool| reply.parts.iter().rposition(|part| part.call().is_some_and(holds));
        let is_finished = |at: &usize| {
            let so_far = reply.parts[*at].streamed();
            so_far.trim_end().ends_with('}') && serde_json::from_str::<&RawValue>(so_far).is_ok()
        };
        let adds_to = |at: &usize| !arguments.is_empty() && !is_finished(at);
        let known = match index {
            Some(index) => self.by_index.get(&index).copied(),
            None => last_where(&|_| true),
        };
        let has_id = |at: &usize| id.is_empty() || reply.parts[*at].call().is_some_and(|call| call.id == id);
        let same_id = || last_where(&|call| !id.is_empty() && call.id == id).filter(|_| name.is_empty());
        let adds_nothing = arguments.trim().is_empty() && (name.is_empty() || self.repeats_names);
        let new_id = || known.filter(|at| adds_nothing || adds_to(at));
        let new_index = || last_where(&|_| id.is_empty() && name.is_empty()).filter(adds_to);
        // Even without useful ids or indexes, a name that follows finished arguments starts a new call.
        let goes_on = |at: &usize| {
            let is_renamed = reply.parts[*at].call().is_some_and(|call| !call.name.is_empty() && call.name != name);
            name.is_empty() || !(is_renamed || ((id.is_empty() || !arguments.is_empty()) && is_finished(at)))
        };
        known.filter(has_id).or_else(same_id).or_else(new_id).or_else(new_index).filter(goes_on)
    }

    fn add_to_call(&mut self, delta: CallDelta, reply: &mut Reply) {
        let id = delta.id.unwrap_or_default();
        let function = delta.function.unwrap_or_default();
        let name = function.name.unwrap_or_default();
        let arguments = arguments_text(function.arguments.as_deref());
        let found = self.find_call(delta.index, &id, &name, &arguments, reply);
        let known = found.and_then(|at| reply.parts[at].call());
        self.repeats_names |= !id.is_empty() && known.is_some_and(|call| call.id != id && call.name == name);
        let at = found.unwrap_or(reply.parts.len());
        if at == reply.parts.len() {
            reply.parts.push(ToolCall::part(&id, "", ""));
        }
        self.by_index.extend(delta.index.map(|index| (index, at)));
        let part = &mut reply.parts[at];
        part.append(&arguments);
        part.native = delta.extra_content.unwrap_or_else(|| part.native.take());
        if let Some(call) = part.call_mut().filter(|call| call.name.is_empty()) {
            call.name = name;
        }
    }
}

impl Wire for Completions {
    fn answer_path(&self, _: &str) -> (Vec<String>, Option<&'static str>) {
        (path(&["chat", "completions"]), None)
    }

    fn models_path(&self) -> (Vec<String>, Option<&'static str>) {
        (path(&["models"]), None)
    }

    fn models(&self, listing: &Value) -> Option<Vec<String>> {
        Some(strings(listing["data"].as_array()?, "id"))
    }

    fn body(&self, model: &str, request: &Request) -> Fields {
        let system = (!request.system.is_empty()).then(|| json!({"role": "system", "content": request.system}));
        let entries = request.entries.iter().flat_map(|entry| messages(entry, request.quirks));
        let quirks = request.quirks;
        let asks_for_usage = !quirks.refuses_streaming && !quirks.refuses_stream_options;
        without_blanks(fields! {
            "model": model,
            "stream": !quirks.refuses_streaming,
            "stream_options": asks_for_usage.then(|| json!({"include_usage": true})),
            "max_completion_tokens": request.max_tokens.filter(|_| quirks.wants_max_completion_tokens),
            "max_tokens": request.max_tokens.filter(|_| !quirks.wants_max_completion_tokens),
            "temperature": request.temperature,
            "stop": request.stop_sequences,
            "tools": tools(request),
            "tool_choice": request.tool_choice.map(|it| if it == ToolChoice::Required { "required" } else { "none" }),
            "messages": system.into_iter().chain(entries).collect::<Vec<_>>(),
        })
    }

    fn read(&mut self, event: &str, reply: &mut Reply) -> Result<(), EventError> {
        let Chunk { choices, usage, error } = serde_json::from_str(event)?;
        if !error.is_null() {
            return Err(EventError::Reported);
        }
        if usage.is_object() {
            let input = count(&usage["prompt_tokens"]);
            let output = count(&usage["completion_tokens"]);
            reply.usage =
                Some(Usage { input, cached: count(&usage["prompt_tokens_details"]["cached_tokens"]), output });
        }
        let Some(Choice { delta, message, error, finish_reason }) = choices.into_iter().flatten().next() else {
            return Ok(());
        };
        if !error.is_null() {
            return Err(EventError::Reported);
        }
        // Some streams repeat the answer so far as a message, which must not be added a second time.
        let mut message = message.filter(|_| reply.parts.is_empty() && (delta.is_none() || finish_reason.is_some()));
        if let Some(whole) = &mut message {
            whole.tool_calls.iter_mut().flatten().zip(0..).for_each(|(call, index)| call.index = Some(index));
            reply.end();
        }
        let mut delta = message.or(delta).unwrap_or_default();
        add_reasoning(&mut delta, reply);
        let pieces = delta.content.as_array().map(|pieces| strings(pieces, "text").concat());
        let texts = [delta.content.as_str().map(str::to_owned), pieces, delta.refusal];
        texts.into_iter().flatten().filter(|text| !text.is_empty()).for_each(|text| {
            reply.write(Content::Text(text));
        });
        delta.tool_calls.into_iter().flatten().for_each(|call| self.add_to_call(call, reply));
        reply.finish = match finish_reason.as_deref() {
            None | Some("") => return Ok(()),
            Some("length") => Some(Finish::OutputLimit),
            Some(reason @ ("content_filter" | "error")) => Some(Finish::Withheld(reason.into())),
            Some(_) => Some(Finish::Done),
        };
        Ok(())
    }
}

fn add_reasoning(delta: &mut Delta, reply: &mut Reply) {
    let details = delta.reasoning_details.take().unwrap_or_default();
    let text = delta.reasoning_content.as_deref().or(delta.reasoning.as_str()).unwrap_or_default();
    if text.is_empty() && details.is_empty() {
        return;
    }
    let native = &mut reply.write(Content::Reasoning(text.into())).native;
    if native.is_null() {
        *native = json!({"as_content": delta.reasoning_content.is_some(), "details": []});
    }
    let Some(known) = native["details"].as_array_mut() else { return };
    for mut detail in details {
        // A text arrives in pieces, and its signature with the last.
        let key = if detail["type"] == "reasoning.summary" { "summary" } else { "text" };
        let is_same = |last: &Value| last["type"] == detail["type"] && last["index"] == detail["index"];
        match known.last_mut().filter(|last| last[key].is_string() && is_same(last)) {
            Some(last) => {
                if let (Value::String(so_far), Some(more)) = (&mut last[key], detail[key].as_str()) {
                    so_far.push_str(more);
                }
                if detail["signature"].as_str().is_some_and(|signature| !signature.is_empty()) {
                    last["signature"] = detail["signature"].take();
                }
            }
            None => known.push(detail),
        }
    }
}

pub(super) fn tools(request: &Request) -> Vec<Value> {
    request.tools.iter().map(|tool| json!({"type": "function", "function": tool})).collect()
}

fn messages(entry: &Entry, quirks: Quirks) -> Vec<Value> {
    if entry.role == Role::User {
        return vec![user(&entry.text(), entry.media())];
    }
    let mut message = json!({"role": "assistant", "content": entry.text()});
    let reasoning = || entry.parts.iter().filter(|part| matches!(part.content, Content::Reasoning(_)));
    let content: String = reasoning().filter(|part| part.native["as_content"] == true).map(Part::streamed).collect();
    if !content.is_empty() || quirks.wants_reasoning {
        message["reasoning_content"] = content.into();
    }
    let details: Vec<&Value> = reasoning().filter_map(|part| part.native["details"].as_array()).flatten().collect();
    if !details.is_empty() {
        message["reasoning_details"] = json!(details);
    }
    let mut calls = Vec::new();
    let mut results = Vec::new();
    let mut images = Vec::new();
    for (call, native) in entry.parts.iter().filter_map(|part| Some((part.call()?, &part.native))) {
        let function = json!({"name": call.name, "arguments": call.arguments_object().get()});
        let mut item = json!({"id": call.id, "type": "function", "function": function});
        if !native.is_null() {
            item["extra_content"] = native.clone();
        } else if quirks.wants_signatures && calls.is_empty() {
            item["extra_content"] = json!({"google": {"thought_signature": STAND_IN_SIGNATURE}});
        }
        calls.push(item);
        let result = call.result();
        results.push(json!({"role": "tool", "tool_call_id": call.id, "content": result.flagged_text()}));
        images.extend(result.images);
    }
    if !calls.is_empty() {
        message["tool_calls"] = calls.into();
        if message["content"] == "" {
            message["content"] = Value::Null;
        }
    }
    let images = (!images.is_empty()).then(|| user(IMAGES_OF_RESULTS, images.iter()));
    std::iter::once(message).chain(results).chain(images).collect()
}

fn user<'a>(text: &str, media: impl Iterator<Item = &'a Media>) -> Value {
    let part = |media: &Media| match &media.pdf_name {
        Some(name) => json!({"type": "file", "file": {"filename": name, "file_data": media.data_url()}}),
        None => json!({"type": "image_url", "image_url": {"url": media.data_url()}}),
    };
    let mut parts: Vec<Value> = media.map(part).collect();
    if parts.is_empty() {
        return json!({"role": "user", "content": text});
    }
    if !text.is_empty() {
        parts.insert(0, json!({"type": "text", "text": text}));
    }
    json!({"role": "user", "content": parts})
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each delta is an index, an id, a name and arguments.
    #[track_caller]
    fn check(deltas: &[(Option<u64>, &str, &str, &str)], calls: &[(&str, &str)]) {
        let (mut wire, mut reply) = (Completions::default(), Reply::default());
        for (index, id, name, arguments) in deltas {
            let call = json!({"index": index, "id": id, "function": {"name": name, "arguments": arguments}});
            assert!(
                wire.read(&json!({"choices": [{"delta": {"tool_calls": [call]}}]}).to_string(), &mut reply).is_ok()
            );
        }
        let found = reply.parts.iter().filter_map(Part::call).map(|call| (call.name.as_str(), call.arguments.as_str()));
        assert_eq!(found.collect::<Vec<_>>(), calls);
    }

    const BOTH: &[(&str, &str)] = &[("a", "{\"n\":1}"), ("a", "{\"n\":2}")];

    #[test]
    fn interleaved_calls_follow_their_indexes() {
        let (first, second) = (Some(0), Some(1));
        check(
            &[
                (first, "x", "a", "{\"n\""),
                (second, "y", "a", "{\"n\""),
                (first, "", "", ":1}"),
                (second, "", "", ":2}"),
            ],
            BOTH,
        );
    }

    #[test]
    fn a_new_id_starts_a_call_when_the_index_is_missing_or_always_zero() {
        for index in [None, Some(0)] {
            check(
                &[
                    (index, "x", "a", "{\"n\""),
                    (index, "", "", ":1}"),
                    (index, "y", "a", ""),
                    (index, "", "", "{\"n\":2}"),
                ],
                BOTH,
            );
        }
    }

    #[test]
    fn whole_calls_stay_apart_with_no_id_or_with_one_for_all() {
        for (index, id) in [(None, ""), (Some(0), ""), (Some(0), "x")] {
            check(&[(index, id, "a", "{\"n\":1}"), (index, id, "a", "{\"n\":2}")], BOTH);
        }
        check(&[(None, "", "a", ""), (None, "", "b", "")], &[("a", ""), ("b", "")]);
    }

    #[test]
    fn a_call_may_repeat_its_id_and_name_in_every_piece() {
        check(&[(Some(0), "x", "a", "{\"n\""), (Some(0), "x", "a", ":1}"), (Some(0), "x", "a", "")], &BOTH[..1]);
    }
}
