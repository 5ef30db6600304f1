//! The MCP client for one connection, in either protocol era. Payloads stay the text that the server sent.

mod call;
mod exchange;
pub mod frame;
mod handshake;
mod listen;
mod offer;
mod requests;
mod roots;
mod task;
mod unmatched;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use indexmap::IndexMap;
use parking_lot::Mutex;
use reqwest::StatusCode;
use reqwest::header::HeaderMap;
use serde_json::value::RawValue;
use serde_json::{Map, Value, json};
use tokio::sync::{mpsc, oneshot, watch};
use tokio_util::sync::DropGuard;
use wicket_base::clock::Clock;
use wicket_base::error::RpcError;
use wicket_base::limits::MAX_BYTES;
use wicket_base::text::excerpt;
use wicket_base::{Error, ErrorCode, Result, json};

pub use self::exchange::{Channel, Disconnect, Exchange, ServerMessage};
pub use self::handshake::{HandshakeError, Opening};
pub use self::listen::{STABLE_AFTER, stream_backoff};
pub use self::offer::{LEGACY_VERSIONS, Offer, VIEW_MIME_TYPE};
pub use self::roots::Roots;
use crate::approval::Verifier;
use crate::facts::Era;
use crate::input::UserInput;
use crate::jsonrpc;
use crate::jsonrpc::METHOD_NOT_FOUND;
use crate::log::LogLevel;
use crate::tools::Progress;
use crate::traffic::Label;
use crate::traffic::types::{Direction, TrafficKind};
use crate::transport::{Outgoing, Transport, param_headers};

pub const MODERN_VERSION: &str = "2026-07-28";
pub const TOOL_CALL: &str = "tools/call";
/// The most bytes of an error's data that are kept, since errors are stored and sent in every snapshot.
const ERROR_DATA_KEPT: usize = 64 << 10;

/// Whether a method only lists or reads, so that the person may replay it without the gate.
pub fn can_send_freely(method: &str) -> bool {
    [
        "ping",
        "server/discover",
        "tools/list",
        "resources/list",
        "resources/templates/list",
        "resources/read",
        "prompts/list",
        "prompts/get",
        "completion/complete",
        "tasks/list",
        "tasks/get",
    ]
    .contains(&method)
}

/// Why a request got no result.
#[derive(Debug)]
pub enum Fault {
    Rpc(RpcError),
    Http {
        status: StatusCode,
        retry_after: Option<Duration>,
        error: Error,
    },
    /// The server no longer knows the session, and did not run the request.
    SessionExpired,
    /// The server did not run the request because it needs a login, or one with these scopes.
    SignIn {
        scopes: Option<Vec<String>>,
        error: Error,
    },
    /// The server answered a Streamable HTTP request as an HTTP+SSE server does.
    WrongTransport(Error),
    /// No connection could be made.
    Unconnected(Error),
    /// The request was not sent.
    NotSent(Error),
    Failed(Error),
}

impl Fault {
    /// Whether the server has refused the request for good, as opposed to a failure that may pass.
    pub(crate) fn is_refusal(&self) -> bool {
        match self {
            Self::Rpc(_) => true,
            Self::Http { status, .. } => ![408, 429, 502, 503, 504].contains(&status.as_u16()),
            Self::Failed(error) => error.code == ErrorCode::Server,
            _ => false,
        }
    }
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        match fault {
            Fault::Rpc(RpcError { code, message, data }) => {
                let message = excerpt(&message, 4000).into_owned();
                let error = Self::new(ErrorCode::Server, format!("The server answered with error {code}: {message}"));
                let data = data.filter(|data| data.len() <= ERROR_DATA_KEPT).map(|data| json::tokens(&data).collect());
                Self { rpc: Some(Box::new(RpcError { code, message, data })), ..error }
            }
            Fault::SessionExpired => {
                Self::new(ErrorCode::Unreachable, "The server keeps forgetting its session.").hint("Try again later.")
            }
            Fault::Http { error, .. }
            | Fault::SignIn { error, .. }
            | Fault::WrongTransport(error)
            | Fault::Unconnected(error)
            | Fault::NotSent(error)
            | Fault::Failed(error) => error,
        }
    }
}

/// A request before the client adds its id and `_meta`.
struct Request<'a> {
    method: &'a str,
    params: IndexMap<String, Box<RawValue>>,
    headers: HeaderMap,
    /// The progress token and the channel for its reports, if progress is wanted.
    progress: Option<(u64, watch::Sender<Option<Progress>>)>,
    acknowledgement: Option<listen::Acknowledgement>,
    /// The id of the gate's call that this request belongs to.
    call: Option<i64>,
    /// How long the request may go without a reply or progress.
    limit: Duration,
    /// The request's row in the traffic log, once it has been sent.
    row: Mutex<Option<u64>>,
}

impl<'a> Request<'a> {
    fn new(method: &'a str, params: &Value, limit: Duration) -> Self {
        let params =
            params.as_object().into_iter().flatten().map(|(key, value)| (key.clone(), json::raw(value))).collect();
        Self {
            method,
            params,
            headers: HeaderMap::new(),
            progress: None,
            acknowledgement: None,
            call: None,
            limit,
            row: Mutex::default(),
        }
    }
}

pub struct Client {
    server: String,
    transport: Transport,
    pub exchange: Arc<Exchange>,
    user_input: Box<dyn UserInput>,
    verifier: Verifier,
    call_limit: Duration,
    /// This stands still while the person is asked about a host that the server wants.
    clock: Clock,
    hello: Mutex<handshake::ServerHello>,
    /// The number of the current session. The lock lets one request renew the session while the others wait.
    session: tokio::sync::Mutex<u64>,
    renewed: tokio::sync::Notify,
    questions: requests::Questions,
    roots: Mutex<Roots>,
    /// A modern server's subscription streams by resource URI. Dropping a guard closes its stream.
    resource_streams: Mutex<HashMap<String, DropGuard>>,
}

impl Client {
    pub fn new(
        server: &str,
        transport: Transport,
        (exchange, server_messages): (Arc<Exchange>, mpsc::Receiver<ServerMessage>),
        user_input: Box<dyn UserInput>,
        verifier: Verifier,
        roots: Roots,
        (call_limit, clock): (Duration, Clock),
    ) -> Arc<Self> {
        let client = Arc::new(Self {
            server: server.to_owned(),
            transport,
            exchange,
            user_input,
            verifier,
            call_limit,
            clock,
            hello: Mutex::default(),
            session: tokio::sync::Mutex::new(0),
            renewed: tokio::sync::Notify::new(),
            questions: requests::Questions::default(),
            roots: Mutex::new(roots),
            resource_streams: Mutex::default(),
        });
        client.spawn(client.clone().serve(server_messages));
        client
    }

    /// Runs `work` for as long as the connection lasts.
    fn spawn(&self, work: impl Future<Output = ()> + Send + 'static) {
        tokio::spawn(self.exchange.ended.clone().run_until_cancelled_owned(work));
    }

    pub fn offers(&self, capability: &str) -> bool {
        !matches!(self.hello.lock().capabilities[capability], Value::Null | Value::Bool(false))
    }

    /// Records that the server has listed tools without declaring them.
    pub(crate) fn note_undeclared_tools(&self) {
        self.hello.lock().has_undeclared_tools = true;
    }

    pub(crate) fn has_tools(&self) -> bool {
        self.offers("tools") || self.hello.lock().has_undeclared_tools
    }

    pub fn announces_changes(&self, capability: &str) -> bool {
        self.hello.lock().capabilities[capability]["listChanged"] == true
    }

    /// The server's HTTP connection, if it is remote.
    pub fn remote(&self) -> Option<&crate::transport::Http> {
        self.transport.remote()
    }

    fn is_modern(&self) -> bool {
        self.exchange.version.lock().as_deref() == Some(MODERN_VERSION)
    }

    /// Whether arguments marked `x-mcp-header` go into headers too.
    pub fn mirrors_arguments(&self) -> bool {
        self.is_modern() && self.transport.http().is_some()
    }

    /// Sends any request except a tool call, which needs the gate's approval.
    pub async fn request(&self, method: &str, params: &Value) -> Result<Box<RawValue>, Fault> {
        let reply = self.send_in_session(&Request::new(method, params, self.call_limit)).await;
        reply.inspect_err(|fault| self.end_if_signed_out(fault))
    }

    /// Asks for completions, and returns `None` if the server has none. A 2024-11-05 server is always asked, because
    /// that revision has no capability for them.
    pub async fn complete(&self, params: &Value) -> Result<Option<Box<RawValue>>> {
        if !self.offers("completions") && self.exchange.version.lock().as_deref() > Some("2024-11-05") {
            return Ok(None);
        }
        match self.request("completion/complete", params).await {
            Err(Fault::Rpc(error)) if error.code == METHOD_NOT_FOUND => Ok(None),
            reply => Ok(Some(reply?)),
        }
    }

    /// Sends a request that the person has edited, and returns its row in the traffic log, which shows the outcome.
    pub async fn replay(&self, method: &str, params: IndexMap<String, Box<RawValue>>) -> Result<u64> {
        let request = Request { params, ..Request::new(method, &Value::Null, self.call_limit) };
        let reply = self.send_in_session(&request).await.inspect_err(|fault| self.end_if_signed_out(fault));
        request
            .row
            .into_inner()
            .ok_or_else(|| reply.err().map_or_else(|| Error::other("Nothing was sent."), Error::from))
    }

    /// Ends the connection if the login is gone, so that the supervisor shows the server as waiting for a sign-in.
    fn end_if_signed_out(&self, fault: &Fault) {
        if let Fault::SignIn { scopes: None, error } = fault {
            self.exchange.lose(error.clone());
        }
    }

    /// Sends a request, and once more in a new session if the server has forgotten ours.
    async fn send_in_session(&self, request: &Request<'_>) -> Result<Box<RawValue>, Fault> {
        let session = *self.session.lock().await;
        match self.send(request, self.is_modern()).await {
            Err(Fault::SessionExpired) => {
                Box::pin(self.renew_session(session)).await?;
                self.send(request, false).await
            }
            reply => reply,
        }
    }

    /// Sends a request and waits for its reply. Dropping the future cancels the request.
    async fn send(&self, request: &Request<'_>, modern: bool) -> Result<Box<RawValue>, Fault> {
        if self.exchange.has_ended() {
            return Err(Fault::NotSent(self.exchange.ending().await.error));
        }
        let progress = request.progress.as_ref().map(|(_, progress)| progress.clone()).unwrap_or_default();
        let idle_timeout = self.idle_timeout(request.limit, progress.subscribe());
        let id = self.exchange.next_id();
        let (message, reply) = self.prepare(request, id, modern).map_err(Fault::NotSent)?;
        let mut pending = Pending { client: self, id, notify_server: false };
        // A handshake cannot be cancelled, and on modern HTTP closing the stream is what cancels a request.
        let is_handshake =
            matches!(request.method, "initialize" | "server/discover") || self.exchange.version.lock().is_none();
        pending.notify_server = !(is_handshake || (modern && self.transport.http().is_some()));
        tokio::select! {
            biased;
            Ok(reply) = reply => {
                let result = reply?;
                frame::check_values(request.method, &result)?;
                Ok(result)
            }
            Err(fault) = self.transport.send(message) => {
                pending.notify_server &= matches!(fault, Fault::Failed(_));
                Err(fault)
            }
            ending = self.exchange.ending() => Err(ending.error.into()),
            () = idle_timeout => {
                let message = format!("The server gave no reply or progress for {} s.", request.limit.as_secs_f64());
                let hint = match self.exchange.has_seen_unmatched(id) {
                    true => "It sent a reply that matches no request, which its log shows. Report that to its authors.",
                    false => "If it needs longer, raise the server's timeout.",
                };
                Err(Error::new(ErrorCode::TimedOut, message).hint(hint).into())
            }
        }
    }

    /// Sends a request whose reply nobody waits for.
    fn request_detached(&self, request: &Request<'_>) {
        if !self.exchange.has_ended()
            && let Ok((message, _)) = self.prepare(request, self.exchange.next_id(), self.is_modern())
        {
            self.transport.send_detached(message);
        }
    }

    /// Encodes a request, adds it to the traffic log, and registers a waiter for its reply.
    fn prepare(
        &self,
        request: &Request<'_>,
        id: u64,
        modern: bool,
    ) -> Result<(Outgoing, oneshot::Receiver<exchange::Reply>)> {
        if request.method == TOOL_CALL && request.call.is_none() {
            return Err(Error::new(ErrorCode::Refused, "A tool call must pass the gate."));
        }
        let subject = ["name", "uri", "taskId"].iter().find_map(|key| request.params.get(*key));
        let subject = subject.and_then(|subject| serde_json::from_str::<String>(subject.get()).ok());
        let (text, headers) = self.message(request, id, subject.as_deref(), modern);
        if text.len() > MAX_BYTES {
            return Err(Error::invalid("The request is larger than the limit of 64 MiB."));
        }
        let label = Label::new(Direction::Sent, TrafficKind::Request, request.method);
        let row =
            self.exchange.traffic.add(Label { subject: subject.as_deref(), call: request.call, ..label }, Some(&text));
        *request.row.lock() = Some(row);
        Ok((
            Outgoing { text, id: Some(id), headers, opens_session: request.method == "initialize", row },
            self.exchange.expect_reply(id, row, request.acknowledgement.clone()),
        ))
    }

    fn message(&self, request: &Request<'_>, id: u64, subject: Option<&str>, modern: bool) -> (String, HeaderMap) {
        let mut meta = json!({});
        let mut headers = self.exchange.version_header();
        if modern {
            meta = json!({
                "io.modelcontextprotocol/protocolVersion": MODERN_VERSION,
                "io.modelcontextprotocol/clientInfo": Offer::BEST.client_info(),
                "io.modelcontextprotocol/clientCapabilities": offer::full_capabilities(Era::Modern),
            });
            if self.offers("logging") {
                let level = self.exchange.subscriptions.log_level.lock().unwrap_or(LogLevel::Info);
                meta["io.modelcontextprotocol/logLevel"] = json!(level);
            }
            headers.insert("mcp-protocol-version", param_headers::encode(MODERN_VERSION));
            headers.insert("mcp-method", param_headers::encode(request.method));
            if let Some(subject) = subject {
                headers.insert("mcp-name", param_headers::encode(subject));
            }
            headers.extend(request.headers.clone());
        }
        if let Some((token, _)) = request.progress {
            meta["progressToken"] = token.into();
        }
        let given = request.params.get("_meta").and_then(|given| json::decode::<Map<_, _>>(given.get()));
        for (key, value) in given.into_iter().flatten() {
            if meta.get(&key).is_none() {
                meta[key] = value;
            }
        }
        let meta = (meta != json!({})).then(|| json::raw(&meta));
        let own = request.params.iter().map(|(key, value)| (key.as_str(), &**value));
        let params: IndexMap<&str, &RawValue> = own.chain(meta.as_deref().map(|meta| ("_meta", meta))).collect();
        (jsonrpc::request(id, request.method, &json::text(&params)), headers)
    }

    /// Wraps a message that expects no reply.
    fn one_way(&self, text: String, row: u64) -> Outgoing {
        self.exchange.note_one_way();
        Outgoing { text, id: None, headers: self.exchange.version_header(), opens_session: false, row }
    }

    fn notification(&self, method: &str, params: Option<Value>) -> Outgoing {
        let text = jsonrpc::notification(method, params.as_ref());
        let row =
            self.exchange.traffic.add(Label::new(Direction::Sent, TrafficKind::Notification, method), Some(&text));
        self.one_way(text, row)
    }

    /// Returns after `limit` without progress. The timer is paused while the server is asking the person something.
    async fn idle_timeout(&self, limit: Duration, mut progress: watch::Receiver<Option<Progress>>) {
        let mut questions = self.questions.open_count();
        loop {
            let is_asking = *questions.borrow_and_update() > 0;
            tokio::select! {
                () = self.clock.sleep(limit), if !is_asking => return,
                Ok(()) = progress.changed() => {}
                _ = questions.changed() => {}
            }
        }
    }

    pub async fn close(&self) {
        self.exchange.lose(Error::new(ErrorCode::Unreachable, "The server was stopped."));
        self.transport.close().await;
    }
}

/// A request in flight. Dropping it before the reply cancels the request.
struct Pending<'a> {
    client: &'a Client,
    id: u64,
    notify_server: bool,
}

impl Drop for Pending<'_> {
    fn drop(&mut self) {
        let Self { client, id, notify_server } = *self;
        if client.exchange.give_up(id, notify_server) && notify_server && !client.exchange.has_ended() {
            let notice = client.notification("notifications/cancelled", Some(json!({"requestId": id})));
            client.transport.send_detached(notice);
        }
    }
}
