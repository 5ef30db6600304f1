//! Runs a server's `sampling/createMessage` on a model. Nothing from any chat goes with it.

pub(crate) mod commands;

use std::collections::HashMap;

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;
use tokio::sync::watch;
use wicket_base::{Error, Result, json};
use wicket_models::definition::Definition;
use wicket_models::provider::{Finish, Reply, Request, ToolChoice, fields};
use wicket_models::schema::Portable;
use wicket_models::transcript::{Content, Entry, Part, Role, ToolCall, portable_id};
use wicket_models::{names, results};

use super::{Chats, store};

/// The most tools that every provider accepts in one request.
const MAX_TOOLS: usize = 128;
/// Words in the names of cheap, quick models.
const SMALL_MODELS: [&str; 6] = ["haiku", "mini", "nano", "flash", "lite", "small"];

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Params {
    messages: Vec<SamplingMessage>,
    system_prompt: Option<String>,
    max_tokens: u64,
    temperature: Option<f64>,
    stop_sequences: Option<Vec<String>>,
    tools: Option<Vec<SamplingTool>>,
    #[serde(default)]
    tool_choice: Value,
}

#[derive(Deserialize)]
struct SamplingMessage {
    role: Role,
    /// One content block, or a list of them.
    content: Box<RawValue>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct SamplingTool {
    name: String,
    description: Option<String>,
    #[serde(default)]
    input_schema: Value,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct SamplingBlock {
    r#type: String,
    text: String,
    data: String,
    id: String,
    name: String,
    input: Option<Box<RawValue>>,
    tool_use_id: String,
}

/// Each tool's real name and schema, by the name that the model knows.
type Tools = HashMap<String, (String, Portable)>;

fn unusable(why: impl std::fmt::Display) -> Error {
    Error::invalid(format!("The request cannot go to a model: {why}.")).hint("Edit it, or write the reply by hand.")
}

impl Chats {
    /// Runs the parameters of a `sampling/createMessage` request on `model`, and returns its result.
    async fn sample(&self, model: &str, params: &RawValue) -> Result<Box<RawValue>> {
        let (mut request, tools) = request(serde_json::from_str(params.get()).map_err(unusable)?)?;
        let (provider, name) = self.resolve(model).await?;
        let endpoint = self.endpoint(provider).await?;
        let reply = watch::Sender::new(Reply::default());
        endpoint.answer(name, &mut request, &reply, &|_| {}).await.map_err(|refusal| refusal.problem)?;
        Ok(result(name, reply.send_replace(Reply::default()), &tools))
    }

    /// Picks a model for a server's preferences: the first whose name holds one of the hints, else a small one if cost
    /// or speed matters most, else the default. The default model's provider is tried first.
    async fn closest_model(&self, preferences: &Value) -> Result<Option<String>> {
        let (providers, default) = store::providers(&self.deps.db).await?;
        let listed = providers.iter().flat_map(|provider| &provider.models);
        let mut models: Vec<String> = default.iter().chain(listed).cloned().collect();
        let is_near = |model: &str| default.as_deref().map(provider_of) == Some(provider_of(model));
        models.sort_by_key(|model| !is_near(model));
        let name_of = |model: &str| model[provider_of(model).len()..].to_lowercase();
        let hints = preferences["hints"].as_array().into_iter().flatten().filter_map(|hint| hint["name"].as_str());
        let hinted =
            hints.map(str::to_lowercase).find_map(|hint| models.iter().find(|model| name_of(model).contains(&hint)));
        let priority = |key: &str| preferences[key].as_f64().unwrap_or_default();
        let wants_small = priority("costPriority").max(priority("speedPriority")) > priority("intelligencePriority");
        let is_small =
            |model: &str| name_of(model).split(|c: char| !c.is_alphanumeric()).any(|word| SMALL_MODELS.contains(&word));
        let small = || models.iter().find(|model| wants_small && is_near(model) && is_small(model));
        Ok(hinted.or_else(small).or(models.first()).cloned())
    }
}

fn provider_of(model: &str) -> &str {
    model.split('/').next().unwrap_or_default()
}

fn request(params: Params) -> Result<(Request, Tools)> {
    let mut tools = Tools::new();
    let mut definitions = Vec::new();
    for SamplingTool { name, description, input_schema } in params.tools.unwrap_or_default() {
        if tools.len() == MAX_TOOLS {
            return Err(unusable("it has more than 128 tools"));
        }
        tools.entry(names::portable(&name)).or_insert_with_key(|alias| {
            let portable = Portable::of(&input_schema);
            definitions.push(Definition::new(alias, description.as_deref().unwrap_or(&name), portable.schema.clone()));
            (name, portable)
        });
    }
    let tool_choice = match params.tool_choice["mode"].as_str().filter(|_| !tools.is_empty()) {
        Some("required") => Some(ToolChoice::Required),
        Some("none") => Some(ToolChoice::None),
        _ => None,
    };
    let request = Request {
        system: params.system_prompt.unwrap_or_default(),
        entries: entries(params.messages)?,
        tools: definitions,
        tool_choice,
        max_tokens: Some(params.max_tokens),
        temperature: params.temperature,
        stop_sequences: params.stop_sequences.unwrap_or_default(),
        ..Request::default()
    };
    Ok((request, tools))
}

fn entries(messages: Vec<SamplingMessage>) -> Result<Vec<Entry>> {
    let mut entries: Vec<Entry> = Vec::new();
    for SamplingMessage { role, content } in messages {
        let blocks: Vec<&RawValue> = serde_json::from_str(content.get()).unwrap_or_else(|_| vec![&*content]);
        let mut parts: Vec<Part> = Vec::new();
        for text in blocks.into_iter().map(RawValue::get) {
            let block: SamplingBlock = serde_json::from_str(text).map_err(unusable)?;
            match (block.r#type.as_str(), role) {
                ("text", _) if block.text.trim().is_empty() => {}
                ("text", _) => parts.push(Content::Text(block.text).into()),
                ("image", Role::User) => {
                    let image =
                        results::image(&block.data).map_err(|why| unusable(format!("it has an image, and {why}")))?;
                    parts.push(Content::Media(image).into());
                }
                ("tool_use", Role::Assistant) => {
                    let input = block.input.as_ref().map_or("{}", |input| input.get());
                    parts.push(ToolCall::part(&block.id, &names::portable(&block.name), input));
                }
                ("tool_result", Role::User) => {
                    let mut calls = entries.last_mut().into_iter().flat_map(Entry::calls_mut);
                    let call = calls.find(|call| call.id == block.tool_use_id && call.result.is_none());
                    call.ok_or_else(|| unusable("a tool result follows no call"))?.result = Some(results::read(text));
                }
                (kind, _) => return Err(unusable(format!("models do not take {} there", json::text(kind)))),
            }
        }
        if !parts.is_empty() {
            entries.push(Entry { id: entries.len() as i64, ..Entry::new(role, parts) });
        }
    }
    if entries.is_empty() {
        return Err(unusable("it has no message"));
    }
    if entries.iter().flat_map(Entry::calls).any(|call| call.result.is_none()) {
        return Err(unusable("a tool call has no result"));
    }
    entries.iter_mut().for_each(Entry::make_portable);
    Ok(entries)
}

fn result(model: &str, Reply { parts, finish, .. }: Reply, tools: &Tools) -> Box<RawValue> {
    let entry = Entry::new(Role::Assistant, parts);
    // A call that already has a result was cut off. It is left out, because the server would run it.
    let uses = entry.calls().filter(|call| call.result.is_none()).filter_map(|call| {
        let (name, portable) = tools.get(&call.name)?;
        let arguments = Some(portable.restore(&call.arguments)).filter(|text| !text.is_empty());
        let input = json::Object::parse(arguments.as_deref().unwrap_or("{}"), "").ok()?.raw;
        let id = portable_id(&uuid::Uuid::new_v4().to_string());
        Some(fields! {"type": "tool_use", "id": id, "name": name, "input": input})
    });
    let mut blocks: Vec<_> = uses.collect();
    let text = entry.text();
    let reason = match finish {
        _ if !blocks.is_empty() => "toolUse",
        Some(Finish::OutputLimit) => "maxTokens",
        Some(Finish::StopSequence) => "stopSequence",
        Some(Finish::Withheld(_)) => "refusal",
        _ => "endTurn",
    };
    let said = fields! {"type": "text", "text": text};
    // Servers that offer no tools may know only a single block.
    let content = if blocks.is_empty() {
        json::raw(&said)
    } else {
        blocks.splice(..0, (!text.is_empty()).then_some(said));
        json::raw(&blocks)
    };
    json::raw(&fields! {"role": "assistant", "content": content, "model": model, "stopReason": reason})
}
