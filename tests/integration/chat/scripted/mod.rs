//! Model providers on loopback. They answer from a script, and refuse what the real services are known to refuse.

mod anthropic;
mod gemini;
mod ollama;
mod openai;
mod responses;
mod rules;

use std::collections::VecDeque;
use std::convert::Infallible;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;
use std::time::Instant;

use axum::body::{Body, Bytes};
use axum::extract::{DefaultBodyLimit, State};
use axum::http::{HeaderMap, Method, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use axum::serve::ListenerExt;
use futures::StreamExt;
use parking_lot::Mutex;
use serde_json::{Value, json};
use wicket_core::api::{KeyDraft, ProviderDraft, ProviderKind};
use wicket_tests::until;

pub const MODELS: [&str; 2] = ["large", "quick-mini"];
/// Tokens in and out, for every answer.
pub const USAGE: (u64, u64) = (120, 7);

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Format {
    Anthropic,
    /// The Responses API.
    Openai,
    /// OpenAI-compatible, and refuses fields that it does not know.
    Compatible,
    /// OpenAI-compatible, and demands its `reasoning_content` back.
    Deepseek,
    /// OpenAI-compatible, and demands its `extra_content` back.
    GeminiAsOpenai,
    Gemini,
    Ollama,
}

#[derive(Debug, Clone)]
pub enum Piece {
    Think(String),
    /// Reasoning that the provider hides, where it can.
    Hidden,
    Text(String),
    /// A name and JSON text.
    Call(String, String),
}

pub fn think(text: &str) -> Piece {
    Piece::Think(text.into())
}

pub fn text(text: &str) -> Piece {
    Piece::Text(text.into())
}

pub fn call(name: &str, arguments: impl ToString) -> Piece {
    Piece::Call(name.into(), arguments.to_string())
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum End {
    Done,
    /// At the model's limit for one answer.
    Limit,
    /// With the last event, but no reason before it. Gemini and Ollama cannot.
    Unexplained,
    /// The stream ends inside the last piece.
    Cut,
    /// It falls silent there.
    Stall,
}

impl End {
    fn is_early(self) -> bool {
        matches!(self, Self::Cut | Self::Stall)
    }
}

pub enum Step {
    Say(Vec<Piece>, End),
    /// A status, headers and a body.
    Raw(u16, Vec<(&'static str, String)>, String),
    /// Decides once it has seen the request.
    Then(Box<dyn FnOnce(&Seen) -> Step + Send>),
}

pub fn say(pieces: impl Into<Vec<Piece>>) -> Step {
    Step::Say(pieces.into(), End::Done)
}

pub fn done() -> Step {
    say([text("Done.")])
}

pub fn refuse(status: u16, message: &str) -> Step {
    Step::Raw(status, Vec::new(), json!({"error": {"message": message}}).to_string())
}

pub fn then(decide: impl FnOnce(&Seen) -> Step + Send + 'static) -> Step {
    Step::Then(Box::new(decide))
}

/// A request, in the same terms for every format.
#[derive(Debug, Clone, Default)]
pub struct Seen {
    pub text: String,
    pub body: Value,
    pub key: Option<String>,
    pub at: Option<Instant>,
    pub system: String,
    /// A name, a description and a schema.
    pub tools: Vec<(String, String, Value)>,
    /// The texts of both sides, in order.
    pub said: Vec<String>,
    pub results: Vec<Answered>,
    /// Their MIME types.
    pub images: Vec<String>,
    pub pdfs: Vec<Vec<u8>>,
    /// Pieces of reasoning and signatures that came back.
    pub returned: usize,
}

#[derive(Debug, Clone)]
pub struct Answered {
    pub text: String,
    pub is_error: bool,
}

impl Seen {
    pub fn tool_names(&self) -> Vec<&str> {
        self.tools.iter().map(|(name, ..)| name.as_str()).collect()
    }

    #[track_caller]
    pub fn last_result(&self) -> &Answered {
        self.results.last().expect("the request has a result")
    }
}

struct Shared {
    format: Format,
    steps: VecDeque<Step>,
    seen: Vec<Seen>,
    violations: Vec<String>,
    /// What the provider says of its first model, if it says anything.
    details: Option<Value>,
}

/// It listens until the test's runtime ends.
pub struct Scripted {
    pub url: String,
    shared: Arc<Mutex<Shared>>,
}

impl Scripted {
    pub async fn listen(format: Format) -> Self {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let shared = Arc::new(Mutex::new(Shared {
            format,
            steps: VecDeque::new(),
            seen: vec![],
            violations: vec![],
            details: None,
        }));
        let router =
            axum::Router::new().fallback(serve).layer(DefaultBodyLimit::max(20 << 20)).with_state(shared.clone());
        let listener = listener.tap_io(|socket| drop(socket.set_nodelay(true)));
        tokio::spawn(async { axum::serve(listener, router).await.unwrap() });
        Self { url, shared }
    }

    pub fn draft(&self, name: &str) -> ProviderDraft {
        let kind = match self.shared.lock().format {
            Format::Anthropic => ProviderKind::Anthropic,
            Format::Openai => ProviderKind::Openai,
            Format::Compatible | Format::Deepseek | Format::GeminiAsOpenai => ProviderKind::OpenaiCompatible,
            Format::Gemini => ProviderKind::Gemini,
            Format::Ollama => ProviderKind::Ollama,
        };
        ProviderDraft { name: name.into(), kind, base_url: Some(self.url.clone()), key: KeyDraft::None }
    }

    pub fn script(&self, steps: impl IntoIterator<Item = Step>) {
        self.shared.lock().steps.extend(steps);
    }

    pub fn set_details(&self, details: Value) {
        self.shared.lock().details = Some(details);
    }

    /// Has the provider say how many tokens its first model holds.
    pub fn set_context(&self, tokens: usize) {
        let format = self.shared.lock().format;
        self.set_details(match format {
            Format::Anthropic => json!({"max_input_tokens": tokens}),
            Format::Gemini => json!({"inputTokenLimit": tokens}),
            Format::Ollama => json!({"model_info": {"llama.context_length": tokens}}),
            _ => json!({"context_length": tokens}),
        });
    }

    /// The requests that kept the rules.
    pub fn seen(&self) -> Vec<Seen> {
        self.shared.lock().seen.clone()
    }

    #[track_caller]
    pub fn last(&self) -> Seen {
        self.shared.lock().seen.last().expect("the provider was asked").clone()
    }

    pub async fn wait_asked(&self, times: usize) {
        until("the provider to be asked", async || self.shared.lock().seen.len() >= times).await;
    }

    /// Why requests were refused since this was last asked.
    pub fn take_violations(&self) -> Vec<String> {
        std::mem::take(&mut self.shared.lock().violations)
    }
}

async fn serve(
    State(shared): State<Arc<Mutex<Shared>>>,
    method: Method,
    uri: Uri,
    headers: HeaderMap,
    text: String,
) -> Response {
    let mut shared = shared.lock();
    let format = shared.format;
    let (key_header, paths) = match format {
        Format::Anthropic => ("x-api-key", ["/v1/models", "/v1/messages"]),
        Format::Gemini => ("x-goog-api-key", ["/v1beta/models", ":streamGenerateContent?alt=sse"]),
        Format::Ollama => ("authorization", ["/api/tags", "/api/chat"]),
        Format::Openai => ("authorization", ["/v1/models", "/v1/responses"]),
        _ => ("authorization", ["/v1/models", "/v1/chat/completions"]),
    };
    if method == Method::GET && uri.path() == paths[0] {
        let mut listing = listing(format);
        let is_first =
            |model: &&mut Value| model["id"] == MODELS[0] || model["name"] == format!("models/{}", MODELS[0]);
        let models = listing.as_object_mut().unwrap().values_mut().flat_map(|models| models.as_array_mut().unwrap());
        for model in models.filter(is_first) {
            model.as_object_mut().unwrap().extend(
                shared
                    .details
                    .iter()
                    .flat_map(Value::as_object)
                    .flatten()
                    .map(|(key, value)| (key.clone(), value.clone())),
            );
        }
        return listing.to_string().into_response();
    }
    if let Some(details) = shared.details.as_ref().filter(|_| method == Method::POST && uri.path() == "/api/show") {
        return details.to_string().into_response();
    }
    if method != Method::POST || !uri.to_string().ends_with(paths[1]) {
        return StatusCode::NOT_FOUND.into_response();
    }
    let key = headers.get(key_header).map(|value| value.to_str().unwrap().to_owned());
    let body: Value = serde_json::from_str(&text).unwrap();
    let mut seen = Seen { key, at: Some(Instant::now()), ..Seen::default() };
    let checked = match format {
        Format::Anthropic => anthropic::check(&body, &headers, &mut seen),
        Format::Gemini => gemini::check(&body, &mut seen),
        Format::Ollama => ollama::check(&body, &mut seen),
        Format::Openai => responses::check(&body, &mut seen),
        _ => openai::check(format, &body, &mut seen),
    };
    (seen.text, seen.body) = (text, body);
    let mut step = match checked.and_then(|()| rules::tools(&seen.tools)) {
        Ok(()) => {
            shared.seen.push(seen.clone());
            shared.steps.pop_front().unwrap_or_else(|| refuse(400, "The script has ended."))
        }
        Err(why) => {
            shared.violations.push(why.clone());
            refuse(400, &why)
        }
    };
    loop {
        match step {
            Step::Then(decide) => step = decide(&seen),
            Step::Say(pieces, end) => return stream(format, &seen.body, &pieces, end),
            Step::Raw(status, headers, body) => {
                let headers = axum::response::AppendHeaders(headers);
                return (StatusCode::from_u16(status).unwrap(), headers, Body::from(body)).into_response();
            }
        }
    }
}

fn listing(format: Format) -> Value {
    let gemini =
        |name: &str, method: &str| json!({"name": format!("models/{name}"), "supportedGenerationMethods": [method]});
    match format {
        Format::Gemini => json!({"models": [
            gemini("embedder", "embedContent"), gemini(MODELS[0], "generateContent"), gemini(MODELS[1], "generateContent"),
        ]}),
        Format::Ollama => json!({"models": MODELS.map(|name| json!({"name": name}))}),
        Format::Openai => {
            json!({"data": [{"id": "whisper-1"}, {"id": MODELS[1], "created": 1}, {"id": MODELS[0], "created": 2}]})
        }
        _ => json!({"data": MODELS.map(|id| json!({"id": id}))}),
    }
}

fn stream(format: Format, request: &Value, pieces: &[Piece], end: End) -> Response {
    let events = match format {
        Format::Anthropic => anthropic::events(request, pieces, end),
        Format::Gemini => gemini::events(pieces, end),
        Format::Ollama => ollama::events(pieces, end),
        Format::Openai => responses::events(pieces, end),
        _ => openai::events(format, pieces, end),
    };
    let (content_type, before, after) = match format {
        Format::Ollama => ("application/x-ndjson", "", "\n"),
        _ => ("text/event-stream", "data: ", "\r\n\r\n"),
    };
    let text: String = events.iter().map(|event| format!("{before}{event}{after}")).collect();
    // Chunks end inside events and inside characters.
    let chunks: Vec<_> =
        text.as_bytes().chunks(61).map(|chunk| Ok::<_, Infallible>(Bytes::copy_from_slice(chunk))).collect();
    let silence = futures::stream::pending().take(usize::from(end == End::Stall));
    ([("content-type", content_type)], Body::from_stream(futures::stream::iter(chunks).chain(silence))).into_response()
}

fn signature(of: impl Hash) -> String {
    let mut hasher = DefaultHasher::new();
    of.hash(&mut hasher);
    format!("{:016x}", hasher.finish())
}

fn halves(text: &str) -> [&str; 2] {
    text.split_at(text.floor_char_boundary(text.len() / 2)).into()
}

/// Puts JSON text where an event has `"@arguments"`, so that its numbers stay as they are.
fn with_arguments(event: Value, arguments: &str) -> String {
    event.to_string().replace("\"@arguments\"", if arguments.is_empty() { "{}" } else { arguments })
}

/// A stream of exactly these events.
pub fn streaming(events: impl IntoIterator<Item = Value>) -> Step {
    let body = events.into_iter().map(|event| format!("data: {event}\n\n")).collect();
    Step::Raw(200, vec![("content-type", "text/event-stream".into())], body)
}
