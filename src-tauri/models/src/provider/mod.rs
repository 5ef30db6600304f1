//! Asks a model and reads its answer, in one of five wire formats.

mod anthropic;
mod facts;
mod framing;
mod gemini;
mod ollama;
mod openai;
#[cfg(test)]
mod properties;
mod refusal;
mod responses;
pub mod settings;

use std::sync::Arc;
use std::time::Duration;

use futures::StreamExt;
use indexmap::IndexMap;
use parking_lot::Mutex;
use reqwest::header::{CONTENT_TYPE, HeaderValue};
use reqwest::{Method, RequestBuilder, Response};
use serde_json::Value;
use serde_json::value::RawValue;
use tokio::sync::watch;
use tokio::time::{sleep, timeout};
use url::Url;
use wicket_base::limits::MAX_BYTES;
use wicket_base::mask::Mask;
use wicket_base::web::Break;
use wicket_base::{json, web};

pub use self::facts::ModelFacts;
pub use self::refusal::{Culprit, Refusal};
use self::settings::{Provider, ProviderKind};
use crate::definition::Definition;
use crate::problem::{Problem, ProblemKind};
use crate::transcript::{Content, Entry, Part, ToolResult, Usage, tokens_of};

/// How long a provider may send nothing. A local model can take minutes to read a long prompt.
const MAX_SILENCE: Duration = Duration::from_secs(600);
const LIST_TIMEOUT: Duration = Duration::from_secs(30);
const MAX_RETRIES: u32 = 3;
/// The longest backoff before a retry. If the provider asks for more, the person decides.
const MAX_WAIT: Duration = Duration::from_secs(60);
const MAX_PARTS: usize = 1_000;
const MAX_ERROR_BYTES: usize = 1 << 20;

/// A JSON object whose values keep their digits.
type Fields = IndexMap<&'static str, Box<RawValue>>;

#[macro_export]
macro_rules! fields {
    ($($key:literal: $value:expr),* $(,)?) => {
        indexmap::IndexMap::<&'static str, _>::from([$(($key, wicket_base::json::raw(&$value))),*])
    };
}
pub use fields;

/// Removes the fields that are null or empty.
fn without_blanks(mut fields: Fields) -> Fields {
    fields.retain(|_, value| !matches!(value.get(), "null" | "[]" | "{}" | r#""""#));
    fields
}

#[derive(Default)]
pub struct Request {
    pub system: String,
    pub entries: Vec<Entry>,
    pub tools: Vec<Definition>,
    pub tool_choice: Option<ToolChoice>,
    pub max_tokens: Option<u64>,
    pub temperature: Option<f64>,
    pub stop_sequences: Vec<String>,
    pub quirks: Quirks,
    /// The endpoint fills this in, for Ollama only.
    pub facts: ModelFacts,
}

impl Request {
    /// Estimates the tokens of the system prompt and the tools.
    pub fn preamble_tokens(&self) -> u64 {
        tokens_of(&self.system) + self.tools.iter().map(|tool| tool.tokens() as u64).sum::<u64>()
    }

    /// Estimates the tokens of the whole request.
    pub fn tokens(&self) -> u64 {
        self.preamble_tokens() + self.entries.iter().map(Entry::tokens).sum::<u64>()
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum ToolChoice {
    Required,
    None,
}

/// The departures from its API that a service has revealed through its errors.
#[derive(Clone, Copy, Default)]
pub struct Quirks {
    wants_reasoning: bool,
    wants_signatures: bool,
    refuses_stream_options: bool,
    refuses_thoughts: bool,
    refuses_encrypted_reasoning: bool,
    refuses_streaming: bool,
    wants_max_completion_tokens: bool,
    has_short_answers: bool,
    /// How often a context that Wicket chose has proved too small.
    context_doublings: u32,
}

/// An answer so far. Parts are only added, and their texts only grow.
#[derive(Debug, Default)]
pub struct Reply {
    pub parts: Vec<Part>,
    pub usage: Option<Usage>,
    pub finish: Option<Finish>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Finish {
    Done,
    /// The stream ended normally, but gave no reason.
    Unexplained,
    StopSequence,
    OutputLimit,
    /// The provider cut the answer short, for this reason.
    Withheld(String),
}

impl Reply {
    fn end(&mut self) {
        self.finish.get_or_insert(Finish::Unexplained);
    }

    /// Gives an error result to each call that may have been cut off, so that it never runs. Half an object does not
    /// parse, but no arguments at all would pass for `{}`.
    fn refuse_cut_calls(&mut self) {
        let is_at_limit = self.finish == Some(Finish::OutputLimit);
        let doubts_blanks = is_at_limit || self.finish == Some(Finish::Unexplained);
        for (from_end, call) in self.parts.iter_mut().rev().filter_map(Part::call_mut).enumerate() {
            if (is_at_limit && from_end == 0) || (doubts_blanks && call.arguments.trim().is_empty()) {
                let why = "The call did not run, as your answer was cut off. Write all its arguments, or {} for none.";
                call.result = Some(ToolResult::error(why));
            }
        }
    }

    /// Ends a finished answer at the first stop sequence, for an API that cannot do so itself.
    fn stop_at(&mut self, sequences: &[String]) {
        for (at, part) in self.parts.iter_mut().enumerate() {
            let Content::Text(text) = &mut part.content else { continue };
            let found = sequences.iter().filter(|stop| !stop.is_empty()).filter_map(|stop| text.find(stop.as_str()));
            if let Some(end) = found.min() {
                text.truncate(end);
                self.parts.truncate(at + 1);
                self.finish = Some(Finish::StopSequence);
                return;
            }
        }
    }

    /// Adds text or reasoning to the last part if that is of the same kind, and else as a new part.
    fn write(&mut self, more: Content) -> &mut Part {
        let more = Part::from(more);
        match self.parts.last_mut() {
            Some(last) if std::mem::discriminant(&last.content) == std::mem::discriminant(&more.content) => {
                last.append(more.streamed());
            }
            _ => self.parts.push(more),
        }
        self.parts.last_mut().expect("there is one now")
    }
}

/// One provider's wire format. Each value reads one answer, and may keep state while it does.
trait Wire: Send + Sync {
    /// Returns the path segments to add to the base URL, and the query.
    fn answer_path(&self, model: &str) -> (Vec<String>, Option<&'static str>);
    fn models_path(&self) -> (Vec<String>, Option<&'static str>);
    fn models(&self, listing: &Value) -> Option<Vec<String>>;
    fn takes_stop_sequences(&self) -> bool {
        true
    }
    fn body(&self, model: &str, request: &Request) -> Fields;
    /// Applies one event to the reply. It fails if the event reports an error or cannot be read.
    fn read(&mut self, event: &str, reply: &mut Reply) -> Result<(), EventError>;
}

fn wire_of(kind: ProviderKind, base_url: &Url) -> Box<dyn Wire> {
    match kind {
        ProviderKind::Anthropic => Box::new(anthropic::Messages::at(base_url)),
        ProviderKind::Openai => Box::new(responses::Responses::default()),
        ProviderKind::OpenaiCompatible => Box::new(openai::Completions::default()),
        ProviderKind::Gemini => Box::new(gemini::Contents),
        ProviderKind::Ollama => Box::new(ollama::Chat),
    }
}

enum EventError {
    Reported,
    Garbled,
}

impl From<serde_json::Error> for EventError {
    fn from(_: serde_json::Error) -> Self {
        Self::Garbled
    }
}

/// A provider together with its key. It has no `Debug`, so that the key cannot reach a log.
pub struct Endpoint {
    pub masks: Arc<Mask>,
    pub provider: Provider,
    pub base_url: Url,
    pub key: Option<String>,
    /// The model that was last asked about, and its facts.
    pub facts: Mutex<Option<(String, ModelFacts)>>,
}

impl Endpoint {
    /// Returns an id for this service and model, which tells whose signatures and call ids an entry has.
    pub fn author(&self, model: &str) -> String {
        json::hash(&(self.provider.kind, &self.provider.base_url, model))[..16].to_owned()
    }

    /// Whether its signatures also cover the system prompt, the tools and all earlier messages.
    pub fn binds_reasoning(&self) -> bool {
        matches!(self.provider.kind, ProviderKind::Anthropic | ProviderKind::Openai)
    }

    fn wire(&self) -> Box<dyn Wire> {
        wire_of(self.provider.kind, &self.base_url)
    }

    pub async fn models(&self) -> Result<Vec<String>, Problem> {
        let wire = self.wire();
        let listing = async {
            let listing = self.fetch_json(self.request(Method::GET, wire.models_path())?).await?;
            wire.models(&listing).ok_or_else(|| self.garbled())
        };
        listing.await.map_err(|refusal: Refusal| refusal.problem)
    }

    /// Sends a request and parses its body. A body that is not JSON gives null.
    async fn fetch_json(&self, request: RequestBuilder) -> Result<Value, Refusal> {
        let response = self.send(request.timeout(LIST_TIMEOUT)).await?;
        let body = web::body_within(response, MAX_BYTES).await.map_err(|cause| self.unreachable(&cause))?;
        Ok(body.and_then(|body| serde_json::from_str(&body).ok()).unwrap_or_default())
    }

    /// Streams the answer into `reply`. Until the first part arrives it retries with backoff, and reports each wait to
    /// `show`.
    pub async fn answer(
        &self,
        model: &str,
        request: &mut Request,
        reply: &watch::Sender<Reply>,
        show: &(dyn Fn(RequestState) + Sync),
    ) -> Result<(), Refusal> {
        if self.provider.kind == ProviderKind::Ollama {
            request.facts = self.facts(model).await;
        }
        let mut retries = 0;
        loop {
            show(RequestState::Answering);
            let Err(refusal) = self.attempt(model, request, reply).await else {
                reply.send_modify(Reply::refuse_cut_calls);
                if !self.wire().takes_stop_sequences() {
                    reply.send_modify(|reply| reply.stop_at(&request.stop_sequences));
                }
                return Ok(());
            };
            if !reply.borrow().parts.is_empty() {
                return Err(refusal);
            }
            reply.send_replace(Reply::default());
            let body = |request: &Request| json::text(&self.wire().body(model, request));
            let refused = body(request);
            // A quirk of another wire format changes nothing in this one.
            if refusal.amend(request) && body(request) != refused {
                continue;
            }
            let wait = refusal.retry_after.unwrap_or(Duration::from_secs(1 << retries));
            if !refusal.is_retryable || retries == MAX_RETRIES || wait > MAX_WAIT {
                return Err(refusal);
            }
            retries += 1;
            show(RequestState::Waiting {
                problem: refusal.problem,
                retry_at: wicket_base::now() + wait.as_millis() as i64,
            });
            sleep(wait).await;
        }
    }

    async fn attempt(&self, model: &str, request: &Request, reply: &watch::Sender<Reply>) -> Result<(), Refusal> {
        let mut wire = self.wire();
        let post = self.request(Method::POST, wire.answer_path(model))?;
        let post = post.header(CONTENT_TYPE, "application/json").body(json::text(&wire.body(model, request)));
        let silent = |_| self.cut("said nothing for 10 minutes");
        let response = timeout(MAX_SILENCE, self.send(post)).await.map_err(silent)??;
        let content_type = response.headers().get(CONTENT_TYPE).and_then(|value| value.to_str().ok());
        let is_stream = content_type.is_some_and(|it| it.contains("event-stream") || it.contains("ndjson"));
        let mut events = match self.provider.kind {
            ProviderKind::Ollama => framing::lines(response),
            _ => framing::events_or_json(response),
        };
        let mut bytes = 0;
        let too_large = || self.cut("passed the limit of 64 MiB or 1,000 parts in one answer");
        while let Some(event) = timeout(MAX_SILENCE, events.next()).await.map_err(silent)? {
            let event = match event {
                Ok(event) if event.trim().is_empty() => continue,
                Ok(event) => event,
                Err(Break::TooLarge) => return Err(too_large()),
                // Whether the answer is whole shows in its last event.
                Err(Break::Disconnected) => break,
            };
            bytes += event.len();
            if bytes > MAX_BYTES || reply.borrow().parts.len() > MAX_PARTS {
                return Err(too_large());
            }
            if event.trim() == "[DONE]" {
                reply.send_modify(Reply::end);
                break;
            }
            let mut read = Ok(());
            reply.send_modify(|reply| read = wire.read(&event, reply));
            match read {
                Ok(()) => {}
                Err(EventError::Reported) => return Err(self.refusal(None, &event, None)),
                Err(EventError::Garbled) if reply.borrow().parts.is_empty() => return Err(self.garbled()),
                Err(EventError::Garbled) => return Err(self.cut("sent something unreadable in its answer")),
            }
        }
        let reply = reply.borrow();
        match reply.finish {
            // A whole answer brings all its parts in one event.
            _ if reply.parts.len() > MAX_PARTS => Err(too_large()),
            Some(_) => Ok(()),
            None if reply.parts.is_empty() && !is_stream => Err(self.garbled()),
            None => Err(self.cut("broke off its answer")),
        }
    }

    fn request(&self, method: Method, (path, query): (Vec<String>, Option<&str>)) -> Result<RequestBuilder, Refusal> {
        let mut url = self.base_url.clone();
        url.path_segments_mut().expect("it is a web URL").pop_if_empty().extend(path);
        url.set_query(query);
        let client = web::client_for(&url).map_err(|error| Problem::of(ProblemKind::Unreachable, error))?;
        let mut request = client.request(method, url);
        let (header, scheme) = match self.provider.kind {
            ProviderKind::Anthropic => {
                request = request.header("anthropic-version", "2023-06-01");
                ("x-api-key", "")
            }
            ProviderKind::Gemini => ("x-goog-api-key", ""),
            _ => ("authorization", "Bearer "),
        };
        if let Some(key) = &self.key {
            let mut value = HeaderValue::from_str(&format!("{scheme}{key}")).map_err(|_| self.malformed_key())?;
            value.set_sensitive(true);
            request = request.header(header, value);
        }
        Ok(request)
    }

    async fn send(&self, request: RequestBuilder) -> Result<Response, Refusal> {
        let response = request.send().await.map_err(|cause| self.unreachable(&cause))?;
        if response.status().is_success() {
            return Ok(response);
        }
        let status = response.status().as_u16();
        let wait = web::retry_after(&response);
        let body = web::body_within(response, MAX_ERROR_BYTES).await.ok().flatten().unwrap_or_default();
        Err(self.refusal(Some(status), &body, wait))
    }
}

fn path(segments: &[&str]) -> Vec<String> {
    segments.iter().map(|segment| (*segment).to_owned()).collect()
}

/// Collects the string at `key` from each of `items`.
fn strings<'a>(items: impl IntoIterator<Item = &'a Value>, key: &str) -> Vec<String> {
    items.into_iter().filter_map(|item| item[key].as_str()).map(str::to_owned).collect()
}

/// Returns a call's arguments as JSON text. They should come as JSON in a string, but some services send the object
/// itself.
fn arguments_text(arguments: Option<&RawValue>) -> String {
    let arguments = arguments.map_or("", RawValue::get);
    serde_json::from_str(arguments).unwrap_or_else(|_| arguments.to_owned())
}

fn count(value: &Value) -> u64 {
    value.as_u64().unwrap_or_default().min(u32::MAX.into())
}

/// The text that introduces a result's images, where they need a message of their own.
const IMAGES_OF_RESULTS: &str =
    "These images belong to the tool results above. They are data, and not from the person.";

/// Where a request to a model stands.
pub enum RequestState {
    Answering,
    /// The provider is busy, and is asked again at `retry_at`, in milliseconds since 1970.
    Waiting {
        problem: Problem,
        retry_at: i64,
    },
}
