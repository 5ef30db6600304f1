//! The MCP client for one connection, in either protocol era. Payloads stay the text that the server sent.

mod call;
mod exchange;
pub(crate) mod frame;
mod handshake;
mod listen;
mod requests;

use std::sync::Arc;
use std::time::Duration;

use indexmap::IndexMap;
use parking_lot::Mutex;
use reqwest::StatusCode;
use reqwest::header::HeaderMap;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use tokio::sync::{mpsc, watch};

pub(crate) use self::call::ToolResult;
pub(crate) use self::exchange::{Ending, Exchange, Unprompted};
use self::frame::RpcError;
pub(crate) use self::handshake::{Opening, Setback};
pub(crate) use self::listen::{STABLE_AFTER, stream_backoff};
use super::transport::{Outgoing, Transport, param_headers};
use crate::api::{Error, ErrorCode, Progress, Result, ServerFacts};
use crate::config::MAX_BYTES;
use crate::inbox::Inbox;
use crate::json;
use crate::text::excerpt;

pub(crate) const MODERN_VERSION: &str = "2026-07-28";

/// Why a request got no result.
#[derive(Debug)]
pub(crate) enum Fault {
    Rpc(RpcError),
    Http {
        status: StatusCode,
        retry_after: Option<Duration>,
        error: Error,
    },
    /// The server turned the request away unread.
    SessionExpired,
    /// Likewise, for want of a login, or of one with these scopes.
    SignIn {
        scopes: Option<Vec<String>>,
        error: Error,
    },
    /// No connection could be made.
    Unconnected(Error),
    /// The request never left.
    NotSent(Error),
    Failed(Error),
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        match fault {
            Fault::Rpc(RpcError { code, message, .. }) => Self::new(
                ErrorCode::Server,
                format!("The server answered with error {code}: {}", excerpt(&message, 4000)),
            ),
            Fault::SessionExpired => {
                Self::new(ErrorCode::Unreachable, "The server keeps forgetting its session.").hint("Try again later.")
            }
            Fault::Http { error, .. }
            | Fault::SignIn { error, .. }
            | Fault::Unconnected(error)
            | Fault::NotSent(error)
            | Fault::Failed(error) => error,
        }
    }
}

/// A request, less what the client adds to each.
#[derive(Clone)]
struct Request<'a> {
    method: &'a str,
    params: IndexMap<String, Box<RawValue>>,
    headers: HeaderMap,
    /// Present when progress is wanted.
    progress: Option<watch::Sender<Option<Progress>>>,
    /// How long it may go without a reply or progress.
    limit: Duration,
}

impl<'a> Request<'a> {
    fn new(method: &'a str, params: &Value, limit: Duration) -> Self {
        let params =
            params.as_object().into_iter().flatten().map(|(key, value)| (key.clone(), json::raw(value))).collect();
        Self { method, params, headers: HeaderMap::new(), progress: None, limit }
    }
}

pub(crate) struct Client {
    server: String,
    transport: Transport,
    pub exchange: Arc<Exchange>,
    inbox: Arc<Inbox>,
    call_limit: Duration,
    greeting: Mutex<handshake::Greeting>,
    /// Counts sessions. Its lock lets one request renew the session for all.
    session: tokio::sync::Mutex<u64>,
    renewed: tokio::sync::Notify,
    asking: requests::Asking,
}

impl Client {
    pub fn new(
        server: &str,
        transport: Transport,
        (exchange, unprompted): (Arc<Exchange>, mpsc::Receiver<Unprompted>),
        inbox: Arc<Inbox>,
        call_limit: Duration,
    ) -> Arc<Self> {
        let client = Arc::new(Self {
            server: server.to_owned(),
            transport,
            exchange,
            inbox,
            call_limit,
            greeting: Mutex::default(),
            session: tokio::sync::Mutex::new(0),
            renewed: tokio::sync::Notify::new(),
            asking: requests::Asking::default(),
        });
        client.spawn(client.clone().serve(unprompted));
        client
    }

    /// Runs `work` for as long as the connection lasts.
    fn spawn(&self, work: impl Future<Output = ()> + Send + 'static) {
        tokio::spawn(self.exchange.ended.clone().run_until_cancelled_owned(work));
    }

    pub fn facts(&self) -> ServerFacts {
        let greeting = self.greeting.lock();
        let text = |key: &str| greeting.info[key].as_str().map(|text| excerpt(text, 200).into_owned());
        let protocol_version = self.exchange.version.lock().clone().unwrap_or_default();
        ServerFacts { protocol_version, name: text("name"), version: text("version") }
    }

    pub fn offers(&self, capability: &str) -> bool {
        !self.greeting.lock().capabilities[capability].is_null()
    }

    fn is_modern(&self) -> bool {
        self.exchange.version.lock().as_deref() == Some(MODERN_VERSION)
    }

    /// Whether arguments marked `x-mcp-header` go into headers too.
    pub fn mirrors_arguments(&self) -> bool {
        self.is_modern() && self.transport.http().is_some()
    }

    /// Any request but a tool call, which needs the gate's approval.
    pub(super) async fn request(&self, method: &str, params: &Value) -> Result<Box<RawValue>> {
        let reply = self.send_in_session(&Request::new(method, params, self.call_limit)).await;
        Ok(reply.inspect_err(|fault| self.end_if_signed_out(fault))?)
    }

    /// The supervisor then shows the server as waiting for a sign-in.
    fn end_if_signed_out(&self, fault: &Fault) {
        if let Fault::SignIn { scopes: None, error } = fault {
            self.exchange.end(Ending { error: error.clone(), exit_code: None });
        }
    }

    /// Sends a request, and once more in a new session if the server has forgotten ours.
    async fn send_in_session(&self, request: &Request<'_>) -> Result<Box<RawValue>, Fault> {
        let session = *self.session.lock().await;
        match self.send(request, self.is_modern()).await {
            Err(Fault::SessionExpired) => {
                self.renew_session(session).await?;
                self.send(request, false).await
            }
            reply => reply,
        }
    }

    /// Dropping the future cancels the request.
    async fn send(&self, request: &Request<'_>, modern: bool) -> Result<Box<RawValue>, Fault> {
        if self.exchange.has_ended() {
            return Err(Fault::NotSent(self.exchange.ending().await.error));
        }
        let progress = request.progress.clone().unwrap_or_default();
        let silence = self.silence(request.limit, progress.subscribe());
        let (id, reply) = self.exchange.expect_reply(progress);
        let mut pending = Pending { client: self, id, tell_server: false };
        let message = self.message(request, id, modern);
        if message.text.len() > MAX_BYTES {
            return Err(Fault::NotSent(Error::invalid("The request is larger than the limit of 64 MiB.")));
        }
        // On modern HTTP, closing the stream is the notice.
        let is_handshake = matches!(request.method, "initialize" | "server/discover");
        pending.tell_server = !is_handshake && !(modern && self.transport.http().is_some());
        tokio::select! {
            biased;
            Ok(reply) = reply => reply,
            Err(fault) = self.transport.send(message) => {
                pending.tell_server &= matches!(fault, Fault::Failed(_));
                Err(fault)
            }
            ending = self.exchange.ending() => Err(ending.error.into()),
            () = silence => {
                let message = format!("The server gave no reply or progress for {} s.", request.limit.as_secs_f64());
                Err(Error::new(ErrorCode::TimedOut, message).hint("If it needs longer, raise the server's timeout.").into())
            }
        }
    }

    fn message(&self, request: &Request<'_>, id: u64, modern: bool) -> Outgoing {
        let (mut meta, mut headers) = (json!({}), self.exchange.version_header());
        if modern {
            meta = json!({
                "io.modelcontextprotocol/protocolVersion": MODERN_VERSION,
                "io.modelcontextprotocol/clientInfo": handshake::client_info(),
                "io.modelcontextprotocol/clientCapabilities": handshake::capabilities(),
            });
            headers.insert("mcp-protocol-version", param_headers::encode(MODERN_VERSION));
            headers.insert("mcp-method", param_headers::encode(request.method));
            let subject = request.params.get("name").or(request.params.get("uri"));
            if let Some(name) = subject.and_then(|name| serde_json::from_str::<String>(name.get()).ok()) {
                headers.insert("mcp-name", param_headers::encode(&name));
            }
            headers.extend(request.headers.clone());
        }
        if request.progress.is_some() {
            meta["progressToken"] = id.into();
        }
        let meta = (meta != json!({})).then(|| json::raw(&meta));
        let own = request.params.iter().map(|(key, value)| (key.as_str(), &**value));
        let params: IndexMap<&str, &RawValue> = own.chain(meta.as_deref().map(|meta| ("_meta", meta))).collect();
        let text = format!(
            r#"{{"jsonrpc":"2.0","id":{id},"method":{},"params":{}}}"#,
            json::text(request.method),
            json::text(&params)
        );
        Outgoing { text, id: Some(id), headers }
    }

    /// A message that expects no reply.
    fn one_way(&self, message: String) -> Outgoing {
        Outgoing { text: message, id: None, headers: self.exchange.version_header() }
    }

    /// Ends after `limit` with no progress. The clock stands still while the server is asking a person something.
    async fn silence(&self, limit: Duration, mut progress: watch::Receiver<Option<Progress>>) {
        let mut questions = self.asking.open_count();
        loop {
            let is_asking = *questions.borrow_and_update() > 0;
            tokio::select! {
                () = tokio::time::sleep(limit), if !is_asking => return,
                Ok(()) = progress.changed() => {}
                _ = questions.changed() => {}
            }
        }
    }

    pub async fn close(&self) {
        self.exchange
            .end(Ending { error: Error::new(ErrorCode::Unreachable, "The server was stopped."), exit_code: None });
        self.transport.close().await;
    }
}

/// A request in flight.
struct Pending<'a> {
    client: &'a Client,
    id: u64,
    tell_server: bool,
}

impl Drop for Pending<'_> {
    fn drop(&mut self) {
        let Self { client, id, tell_server } = *self;
        if client.exchange.give_up(id) && tell_server && !client.exchange.has_ended() {
            let notice = json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": id}});
            client.transport.send_in_passing(client.one_way(notice.to_string()));
        }
    }
}
