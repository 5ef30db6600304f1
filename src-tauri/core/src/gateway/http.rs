//! Serves the gateway over Streamable HTTP on loopback, where a token identifies each app.

use std::net::Ipv4Addr;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::body::{Body, Bytes, to_bytes};
use axum::extract::Request;
use axum::http::{HeaderMap, Method, StatusCode, header};
use axum::response::{IntoResponse, Response};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use futures::{Stream, StreamExt, stream};
use indexmap::IndexMap;
use parking_lot::Mutex;
use serde_json::Value;
use tokio::net::TcpListener;
use tokio::sync::mpsc;
use tokio::time::Instant;
use tokio_util::sync::DropGuard;
use wicket_base::limits::MAX_BYTES;
use wicket_base::{Error, Result, json};
use wicket_config::import::own_gateway::TOKEN_PREFIX;
use wicket_mcp::jsonrpc::METHOD_NOT_FOUND;

use super::backlog::Queued;
use super::session::{OUTBOX_SIZE, Session, SessionKind};
use super::socket::AppFolders;
use super::wire::{Failure, INVALID_REQUEST, Incoming, Outgoing, Params};
use super::{Gateway, wire};
use crate::gate;
use crate::gate::{AppConnection, Apps};
use crate::sessions::types::AppLink;

const SESSION_HEADER: &str = "mcp-session-id";
const VERSION_HEADER: &str = "mcp-protocol-version";
const HEADER_MISMATCH: i64 = -32020;
const MAX_SESSIONS: usize = 256;
/// A session ends after this long without a request, because few clients end theirs with DELETE.
const IDLE_LIMIT: Duration = Duration::from_secs(3600);
const SWEEP_INTERVAL: Duration = Duration::from_secs(60);

#[derive(Default)]
pub(super) struct HttpListener {
    /// The port, and a guard that stops the listener when it is dropped.
    open: Mutex<Option<(u16, DropGuard)>>,
    problem: Mutex<Option<Error>>,
    /// The sessions, by token hash and session id. An app's modern requests have no session id and share the empty one.
    sessions: Mutex<IndexMap<(String, String), Arc<HttpSession>>>,
}

struct HttpSession {
    session: Arc<Session>,
    /// The notifications that a legacy client reads with GET.
    notices: Arc<tokio::sync::Mutex<mpsc::Receiver<Queued>>>,
    last_seen: Mutex<Instant>,
}

/// The app that sent a request, and the hash of the token that identified it.
struct Bearer {
    app: String,
    token_hash: String,
}

/// Makes a token from the operating system's random number generator.
pub(super) fn new_token() -> String {
    format!("{TOKEN_PREFIX}{}{}", uuid::Uuid::new_v4().simple(), uuid::Uuid::new_v4().simple())
}

impl HttpListener {
    fn port(&self) -> Option<u16> {
        self.open.lock().as_ref().map(|(port, _)| *port)
    }

    pub fn url(&self) -> Option<String> {
        self.port().map(|port| format!("http://127.0.0.1:{port}/mcp"))
    }

    pub(super) fn problem(&self) -> Option<Error> {
        self.problem.lock().clone()
    }

    pub(super) fn set_problem(&self, error: Error) {
        *self.problem.lock() = Some(error);
    }

    pub(super) fn end_sessions_without_access(&self, apps: &Apps) {
        self.end_sessions(|http_session| apps.admit(&http_session.session.connection).is_err());
    }

    fn end_sessions(&self, is_over: impl Fn(&Arc<HttpSession>) -> bool) {
        self.sessions
            .lock()
            .extract_if(.., |_, http_session| is_over(http_session))
            .for_each(|(_, http_session)| http_session.session.closed.cancel());
    }
}

/// Listens on `port`, or stops. Returns the port in use. An error leaves the old listener running.
pub(super) async fn switch(gateway: &Arc<Gateway>, port: Option<u16>) -> Result<Option<u16>> {
    let listener = &gateway.http;
    if port.is_none() || port != listener.port() {
        let open = match port {
            Some(port) => Some(listen(gateway, port).await.map_err(|cause| {
                Error::other(format!("Could not listen on port {port}: {cause}.")).hint("Choose another port.")
            })?),
            None => None,
        };
        *listener.open.lock() = open;
        listener.end_sessions(|_| true);
    }
    *listener.problem.lock() = None;
    Ok(listener.port())
}

async fn listen(gateway: &Arc<Gateway>, port: u16) -> std::io::Result<(u16, DropGuard)> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await?;
    let port = listener.local_addr()?.port();
    let stop = gateway.deps.tasks.closing.child_token();
    let own = gateway.clone();
    let answer = move |request: Request| {
        let gateway = own.clone();
        async move { handle(gateway, port, request).await.unwrap_or_else(|refusal| *refusal) }
    };
    let router = Router::new().route("/mcp", axum::routing::any(answer));
    let serving = axum::serve(listener, router).with_graceful_shutdown(stop.clone().cancelled_owned());
    let own = gateway.clone();
    gateway.spawn(async move {
        let sweep = async {
            loop {
                tokio::time::sleep(SWEEP_INTERVAL).await;
                own.http.end_sessions(|http_session| {
                    Arc::strong_count(http_session) == 1 && http_session.last_seen.lock().elapsed() > IDLE_LIMIT
                });
            }
        };
        tokio::select! {
            _ = serving.into_future() => {}
            _ = sweep => {}
        }
    });
    Ok((port, stop.drop_guard()))
}

fn header_text<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name).map(|value| value.to_str().unwrap_or_default())
}

fn json_response(status: StatusCode, message: Outgoing) -> Response {
    (status, [(header::CONTENT_TYPE, "application/json")], message.text).into_response()
}

fn reply(status: StatusCode, message: Queued) -> Response {
    let headers =
        [(header::CONTENT_TYPE, "application/json".into()), (header::CONTENT_LENGTH, message.size().to_string())];
    (status, headers, Body::from_stream(message.pieces(""))).into_response()
}

fn refusal(status: StatusCode, why: &str) -> Box<Response> {
    Box::new(json_response(status, Failure::new(INVALID_REQUEST, why).to(&Value::Null)))
}

fn bad_request(message: Outgoing) -> Box<Response> {
    Box::new(json_response(StatusCode::BAD_REQUEST, message))
}

fn events(messages: impl Stream<Item = Queued> + Send + 'static) -> Response {
    let events =
        messages.flat_map(|message| stream::iter([Ok(Bytes::from_static(b"data: "))]).chain(message.pieces("\n\n")));
    let headers = [(header::CONTENT_TYPE, "text/event-stream"), (header::CACHE_CONTROL, "no-store")];
    (headers, Body::from_stream(events)).into_response()
}

/// Authenticates a request. The Host and Origin checks keep web pages out, even with DNS rebinding.
async fn authenticate(gateway: &Gateway, port: u16, headers: &HeaderMap) -> Result<Bearer, Box<Response>> {
    let is_ours = |authority: &str| ["127.0.0.1", "localhost"].iter().any(|host| authority == format!("{host}:{port}"));
    let is_own_page =
        header_text(headers, "origin").is_none_or(|origin| origin.strip_prefix("http://").is_some_and(is_ours));
    if !header_text(headers, "host").is_some_and(is_ours) || !is_own_page || gateway.http.port() != Some(port) {
        return Err(refusal(StatusCode::FORBIDDEN, "That Host or Origin is not allowed."));
    }
    let given = header_text(headers, "authorization").and_then(|value| value.split_once(' '));
    let token = given.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")).map_or("", |(_, token)| token);
    let token_hash = json::hash(token);
    let app = gate::store::app_with_token(&gateway.deps.db, &token_hash).await;
    let app = app.map_err(|error| refusal(StatusCode::INTERNAL_SERVER_ERROR, &error.message))?;
    app.map(|app| Bearer { app, token_hash }).ok_or_else(|| {
        let mut response = refusal(StatusCode::UNAUTHORIZED, "Give a token from Connected apps in Wicket.");
        response.headers_mut().insert(header::WWW_AUTHENTICATE, header::HeaderValue::from_static("Bearer"));
        response
    })
}

/// Returns the first header of a modern request that does not match its body.
fn mismatched_header(headers: &HeaderMap, method: &str, params: &Params) -> Option<&'static str> {
    let name = match method {
        "tools/call" | "prompts/get" => Some(params.name.as_str()),
        "resources/read" => Some(params.uri.as_str()),
        _ => None,
    };
    let says = |header: &str, wanted: &str| {
        header_text(headers, header).is_some_and(|value| {
            match value.strip_prefix("=?base64?").and_then(|it| it.strip_suffix("?=")) {
                Some(encoded) => BASE64_STANDARD.decode(encoded).is_ok_and(|bytes| bytes == wanted.as_bytes()),
                None => value == wanted,
            }
        })
    };
    let expected = [(VERSION_HEADER, params.version()), ("mcp-method", Some(method)), ("mcp-name", name)];
    expected
        .into_iter()
        .find(|(header, wanted)| wanted.is_some_and(|wanted| !says(header, wanted)))
        .map(|(header, _)| header)
}

/// Finds a session, or opens it if it does not exist.
async fn open_session(gateway: &Arc<Gateway>, bearer: &Bearer, id: &str) -> Result<Arc<HttpSession>, Box<Response>> {
    if let Ok(http_session) = find_session(gateway, bearer, id) {
        return Ok(http_session);
    }
    let opened = gateway.deps.sessions.of_app(&bearer.app, AppLink::Http, None).await;
    let opened = opened.map_err(|error| refusal(StatusCode::INTERNAL_SERVER_ERROR, &error.message))?;
    let (outbox, notices) = mpsc::channel(OUTBOX_SIZE);
    let connection = AppConnection::with_token(&bearer.app, Some(bearer.token_hash.clone()), opened);
    let session = Session::open(gateway, connection, SessionKind::Attached, AppFolders::default(), outbox);
    let unused = session.closed.clone().drop_guard();
    let key = (bearer.token_hash.clone(), id.to_owned());
    let mut sessions = gateway.http.sessions.lock();
    // Another request may have opened it meanwhile.
    if let Some(http_session) = sessions.get(&key) {
        return Ok(http_session.clone());
    }
    if sessions.len() >= MAX_SESSIONS {
        let idle = sessions.values().position(|http_session| Arc::strong_count(http_session) == 1);
        let full = || refusal(StatusCode::TOO_MANY_REQUESTS, "The gateway has reached its limit of sessions.");
        idle.and_then(|index| sessions.shift_remove_index(index)).ok_or_else(full)?.1.session.closed.cancel();
    }
    unused.disarm();
    let http_session =
        Arc::new(HttpSession { session, notices: Arc::new(notices.into()), last_seen: Mutex::new(Instant::now()) });
    sessions.insert(key, http_session.clone());
    Ok(http_session)
}

fn find_session(gateway: &Gateway, bearer: &Bearer, id: &str) -> Result<Arc<HttpSession>, Box<Response>> {
    // An app over HTTP has no process to restart, so a session that the person has ended makes way for a new one.
    gateway.http.end_sessions(|http_session| http_session.session.connection.session.is_dismissed());
    let http_session = gateway.http.sessions.lock().get(&(bearer.token_hash.clone(), id.to_owned())).cloned();
    let http_session = http_session.ok_or_else(|| refusal(StatusCode::NOT_FOUND, "That session has ended."))?;
    *http_session.last_seen.lock() = Instant::now();
    Ok(http_session)
}

fn session_from_headers(
    gateway: &Arc<Gateway>,
    bearer: &Bearer,
    headers: &HeaderMap,
) -> Result<Arc<HttpSession>, Box<Response>> {
    if header_text(headers, VERSION_HEADER).is_some_and(|version| !wire::versions().contains(&version)) {
        return Err(refusal(StatusCode::BAD_REQUEST, "That protocol version is not supported."));
    }
    let id = header_text(headers, SESSION_HEADER).filter(|id| !id.is_empty());
    find_session(gateway, bearer, id.ok_or_else(|| refusal(StatusCode::BAD_REQUEST, "Mcp-Session-Id is missing."))?)
}

async fn handle(gateway: Arc<Gateway>, port: u16, request: Request) -> Result<Response, Box<Response>> {
    let (request, body) = request.into_parts();
    let axum::http::request::Parts { method, headers, .. } = request;
    let bearer = authenticate(&gateway, port, &headers).await?;
    if method == Method::POST {
        let too_large = |_| refusal(StatusCode::PAYLOAD_TOO_LARGE, "The message is past the limit of 64 MiB.");
        let body = to_bytes(body, MAX_BYTES).await.map_err(too_large)?;
        let message = Incoming::read(&String::from_utf8_lossy(&body));
        return post(&gateway, &bearer, &headers, message.map_err(bad_request)?).await;
    } else if !headers.contains_key(SESSION_HEADER) || ![Method::GET, Method::DELETE].contains(&method) {
        return Err(refusal(StatusCode::METHOD_NOT_ALLOWED, "Use POST."));
    }
    let http_session = session_from_headers(&gateway, &bearer, &headers)?;
    if method == Method::DELETE {
        gateway.http.end_sessions(|other| Arc::ptr_eq(other, &http_session));
        return Ok(StatusCode::OK.into_response());
    }
    let taken = |_| refusal(StatusCode::CONFLICT, "This session has a stream already.");
    let notices = http_session.notices.clone().try_lock_owned().map_err(taken)?;
    Ok(events(stream::unfold((http_session, notices), |(http_session, mut notices)| async move {
        let notice = http_session.session.closed.run_until_cancelled(notices.recv()).await??;
        Some((notice, (http_session, notices)))
    })))
}

async fn post(
    gateway: &Arc<Gateway>,
    bearer: &Bearer,
    headers: &HeaderMap,
    message: Incoming,
) -> Result<Response, Box<Response>> {
    let id = message.id.clone().unwrap_or_default();
    let method = message.method.clone().unwrap_or_default();
    let params = message.params().map_err(|failure| bad_request(failure.to(&id)))?;
    let is_modern = params.version().is_some();
    let new_session = (method == "initialize" && !is_modern).then(|| uuid::Uuid::new_v4().to_string());
    let http_session = match &new_session {
        Some(session) => open_session(gateway, bearer, session).await?,
        None if id.is_null() && !headers.contains_key(SESSION_HEADER) => {
            return Ok(StatusCode::ACCEPTED.into_response());
        }
        None if is_modern => match mismatched_header(headers, &method, &params) {
            Some(header) => {
                return Err(bad_request(
                    Failure::new(HEADER_MISMATCH, format!("{header} does not match the body.")).to(&id),
                ));
            }
            None => open_session(gateway, bearer, "").await?,
        },
        None => session_from_headers(gateway, bearer, headers)?,
    };
    if message.method.is_some() && !id.is_null() && http_session.session.backlog.is_full() {
        let failure =
            Failure::new(INVALID_REQUEST, "Too many replies are unread. Read them, or close their connections.");
        return Err(Box::new(json_response(StatusCode::TOO_MANY_REQUESTS, failure.to(&id))));
    }
    let (outbox, mut outgoing) = mpsc::channel(OUTBOX_SIZE);
    let Some(client_cancel) = http_session.session.receive(message, &outbox).map_err(bad_request)? else {
        return Ok(StatusCode::ACCEPTED.into_response());
    };
    drop(outbox);
    // No stream can be resumed, so closing the connection cancels the request.
    let held = (client_cancel.drop_guard(), http_session);
    let mut response = match outgoing.recv().await {
        Some(first) if is_modern && first.error == Some(METHOD_NOT_FOUND) => reply(StatusCode::NOT_FOUND, first),
        Some(first) if first.is_reply => reply(StatusCode::OK, first),
        first => {
            events(stream::iter(first).chain(stream::unfold((outgoing, held), |(mut outgoing, held)| async move {
                Some((outgoing.recv().await?, (outgoing, held)))
            })))
        }
    };
    if let Some(session) = new_session.and_then(|session| session.parse().ok()) {
        response.headers_mut().insert(SESSION_HEADER, session);
    }
    Ok(response)
}
