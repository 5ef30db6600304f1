//! One connection of an app. It tracks the requests in flight and routes each to its handler.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::sync::mpsc;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;
use wicket_base::text::excerpt;
use wicket_mcp::client::{LEGACY_VERSIONS, VIEW_MIME_TYPE};
use wicket_mcp::items::ItemKind;
use wicket_mcp::jsonrpc::METHOD_NOT_FOUND;

use super::backlog::{Backlog, Queued, Share};
use super::headless::ElicitationRelay;
use super::notices::AppSubscriptions;
use super::projects::{FolderSearch, ROOTS_ID};
use super::socket::AppFolders;
use super::visible::NameCache;
use super::wire::{Failure, INTERNAL_ERROR, INVALID_PARAMS, INVALID_REQUEST, Incoming, Outgoing, Params, Reply};
use super::{Gateway, NAME, views, wire};
use crate::gate::AppConnection;

pub(super) const OUTBOX_SIZE: usize = 256;
const MAX_IN_FLIGHT: usize = 4096;

pub(super) type Outbox = mpsc::Sender<Queued>;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum SessionKind {
    Attached,
    /// The app attached again after Wicket restarted, so its lists may be out of date.
    Reattached,
    Headless,
}

pub(super) struct Session {
    pub gateway: Arc<Gateway>,
    pub connection: Arc<AppConnection>,
    pub kind: SessionKind,
    /// Cancelling this token ends the session and cancels all of its requests.
    pub closed: CancellationToken,
    /// Carries the messages that belong to no request.
    pub outbox: Outbox,
    pub backlog: Backlog,
    /// The capabilities that a legacy client sent with `initialize`.
    pub legacy_capabilities: Mutex<Option<Value>>,
    pub subscribed: AppSubscriptions,
    pub names: NameCache,
    pub folder_search: FolderSearch,
    /// When the session stops waiting for servers that have never been listed. The first wait sets it.
    pub first_lists_deadline: OnceLock<Instant>,
    /// Only a headless session has a relay, so no other app can answer a question.
    pub relay: Option<ElicitationRelay>,
    /// The token that cancels each request, by the request's id as JSON text.
    in_flight: Mutex<HashMap<String, CancellationToken>>,
}

pub(super) struct Request {
    pub id: Value,
    pub method: String,
    pub params: Params,
    pub outbox: Outbox,
    pub client_cancel: CancellationToken,
    /// The server that the request is for, once that is known.
    pub server: OnceLock<String>,
    /// The token for progress notifications. It changes when a later request resumes this one.
    pub progress_token: Mutex<Option<Value>>,
}

impl Request {
    pub fn is_modern(&self) -> bool {
        self.params.version().is_some() || self.method == "server/discover"
    }
}

fn identity() -> Value {
    json!({"name": NAME, "title": "Wicket", "version": env!("CARGO_PKG_VERSION")})
}

/// The gateway declares every capability, since servers come and go while an app is attached.
fn capabilities() -> Value {
    json!({
        "tools": {"listChanged": true},
        "prompts": {"listChanged": true},
        "resources": {"listChanged": true, "subscribe": true},
        "completions": {},
        "extensions": {views::EXTENSION: {"mimeTypes": [VIEW_MIME_TYPE]}},
    })
}

impl Session {
    /// Opens a session, which lasts until `closed` is cancelled.
    pub fn open(
        gateway: &Arc<Gateway>,
        connection: AppConnection,
        kind: SessionKind,
        folders: AppFolders,
        outbox: Outbox,
    ) -> Arc<Self> {
        let session = Arc::new(Self {
            gateway: gateway.clone(),
            connection: Arc::new(connection),
            kind,
            closed: gateway.deps.tasks.closing.child_token(),
            outbox,
            backlog: Backlog::new(gateway.unread_bytes.clone(), gateway.deps.home.data_dir().to_owned()),
            legacy_capabilities: Mutex::default(),
            subscribed: AppSubscriptions::default(),
            names: NameCache::default(),
            folder_search: FolderSearch::new(folders),
            first_lists_deadline: OnceLock::new(),
            relay: (kind == SessionKind::Headless).then(ElicitationRelay::new),
            in_flight: Mutex::default(),
        });
        gateway.note_connected(&session.connection.app);
        let own = session.clone();
        gateway.deps.tasks.spawn(async move {
            tokio::join!(own.closed.cancelled(), own.closed.run_until_cancelled(own.relay_questions()));
            own.gateway.deps.sessions.close(&own.connection.session).await;
            own.gateway.note_disconnected(&own.connection.app);
        });
        session
    }

    /// Handles a message without waiting. For a request, it returns the token that cancels it, and the reply goes to
    /// `outbox`.
    pub fn receive(
        self: &Arc<Self>,
        message: Incoming,
        outbox: &Outbox,
    ) -> Result<Option<CancellationToken>, Outgoing> {
        let params = message.params();
        let size = message.size();
        match (message.method, message.id) {
            (Some(method), Some(id)) => match params.and_then(|params| self.admit(params)) {
                Ok(params) => Ok(Some(self.begin(id, method, params, self.backlog.note_request(size), outbox))),
                Err(failure) => Err(failure.to(&id)),
            },
            (Some(method), None) if method == "notifications/roots/list_changed" => {
                self.folder_search.note_roots_changed();
                Ok(None)
            }
            (None, Some(id)) if id == ROOTS_ID => {
                self.folder_search.hear_roots(message.result.as_deref());
                Ok(None)
            }
            (Some(method), None) => {
                if let ("notifications/cancelled", Ok(params)) = (method.as_str(), params) {
                    let id = params.request_id.to_string();
                    self.in_flight.lock().get(&id).into_iter().for_each(CancellationToken::cancel);
                }
                Ok(None)
            }
            (None, id) => {
                self.apply_app_answer(
                    id.as_ref().and_then(Value::as_str).unwrap_or_default(),
                    message.result.as_deref(),
                );
                Ok(None)
            }
        }
    }

    fn admit(&self, params: Params) -> Result<Params, Failure> {
        if self.in_flight.lock().len() >= MAX_IN_FLIGHT {
            let message = format!("This connection has reached the limit of {MAX_IN_FLIGHT} requests in flight.");
            return Err(Failure::new(INVALID_REQUEST, message));
        }
        params.check_era().map(|()| params)
    }

    fn begin(
        self: &Arc<Self>,
        id: Value,
        method: String,
        params: Params,
        waiting: Share,
        outbox: &Outbox,
    ) -> CancellationToken {
        let session = self.clone();
        let key = id.to_string();
        let client_cancel = self.closed.child_token();
        self.in_flight.lock().insert(key.clone(), client_cancel.clone());
        let progress_token = Mutex::new(params.meta.get("progressToken").filter(|token| !token.is_null()).cloned());
        let request = Arc::new(Request {
            server: Default::default(),
            id,
            method,
            params,
            outbox: outbox.clone(),
            client_cancel: client_cancel.clone(),
            progress_token,
        });
        self.gateway.deps.tasks.spawn(async move {
            let turn = request.client_cancel.run_until_cancelled(session.backlog.turn()).await;
            drop(waiting);
            let reply = match turn {
                Some(turn) => turn.run(Box::pin(session.reply_to(&request))).await,
                None => None,
            };
            session.in_flight.lock().remove(&key);
            if let Some(reply) = reply {
                session.closed.run_until_cancelled(request.outbox.send(reply)).await;
            }
        });
        client_cancel
    }

    /// Answers a request and queues the reply. A cancelled request gets no reply.
    async fn reply_to(self: &Arc<Self>, request: &Arc<Request>) -> Option<Queued> {
        let message = match self.answer(request).await {
            _ if request.client_cancel.is_cancelled() => return None,
            Ok(result) if request.is_modern() => {
                let method = request.method.as_str();
                let is_cacheable = ["/list", "/read", "/discover"].iter().any(|end| method.ends_with(end));
                Outgoing::result(&request.id, &wire::modern(&result, is_cacheable))
            }
            Ok(result) => Outgoing::result(&request.id, &result),
            Err(failure) if request.is_modern() => failure.modern().to(&request.id),
            Err(failure) => failure.to(&request.id),
        };
        let cause = match self.backlog.keep(message).await {
            Ok(reply) => return Some(reply),
            Err(cause) => cause,
        };
        let message = format!("The request ran, but its reply could not be kept until it was read: {cause}.");
        self.backlog.keep(Failure::new(INTERNAL_ERROR, message).to(&request.id)).await.ok()
    }

    /// Queues a message for the app. It is dropped if the app has disconnected.
    pub async fn send(&self, outbox: &Outbox, message: Outgoing) {
        match self.backlog.keep(message).await {
            Ok(message) => drop(self.closed.run_until_cancelled(outbox.send(message)).await),
            Err(cause) => tracing::warn!("a message for {} could not be kept: {cause}", self.connection.app),
        }
    }

    async fn answer(self: &Arc<Self>, request: &Arc<Request>) -> Reply {
        if let Some(question) = self.settle_project(request).await? {
            return Ok(question);
        }
        match request.method.as_str() {
            "tools/call" | "resources/read" | "prompts/get" if self.may_need_input(request) => {
                Box::pin(self.answer_in_rounds(request)).await
            }
            "tools/call" | "resources/read" | "prompts/get" => self.answer_through_gate(request).await,
            _ => {
                let looked_up = request.client_cancel.run_until_cancelled(Box::pin(self.look_up(request))).await;
                looked_up.unwrap_or_else(|| Ok(String::new()))
            }
        }
    }

    /// Answers a request that the gate records. It must not be dropped halfway, so it watches `client_cancel` itself.
    pub async fn answer_through_gate(&self, request: &Request) -> Reply {
        match request.method.as_str() {
            "tools/call" => Box::pin(self.call_tool(request)).await,
            "resources/read" => Box::pin(self.read_resource(request)).await,
            _ => Box::pin(self.get_prompt(request)).await,
        }
    }

    async fn look_up(self: &Arc<Self>, request: &Request) -> Reply {
        let params = &request.params;
        if self.kind == SessionKind::Headless {
            // The window is another process, and may have changed what this app sees a moment ago.
            self.gateway.deps.gate.reload_apps().await?;
            self.gateway.deps.sessions.reload().await?;
        }
        match (request.method.as_str(), request.is_modern()) {
            (method, _) if method.ends_with("/list") && params.cursor.as_ref().is_some_and(|at| !at.is_empty()) => {
                Err(Failure::new(INVALID_PARAMS, "Lists come whole, so there is no such cursor."))
            }
            ("initialize", false) => self.with_instructions(self.initialize(params).await).await,
            ("server/discover", _) => {
                let meta = json!({"io.modelcontextprotocol/serverInfo": identity()});
                let result =
                    json!({"supportedVersions": wire::versions(), "capabilities": capabilities(), "_meta": meta});
                self.with_instructions(result).await
            }
            ("ping", _) => Ok("{}".into()),
            ("tools/list", _) => self.list_tools(request).await,
            ("resources/list", _) => self.list_items(ItemKind::Resource).await,
            ("resources/templates/list", _) => self.list_items(ItemKind::Template).await,
            ("prompts/list", _) => self.list_items(ItemKind::Prompt).await,
            ("completion/complete", _) => self.complete(params).await,
            ("resources/subscribe", false) => self.subscribe(&self.subscribed, &params.uri).await.map(|()| "{}".into()),
            ("resources/unsubscribe", false) => {
                self.subscribed.lock().remove(&params.uri);
                Ok("{}".into())
            }
            ("subscriptions/listen", true) => self.listen(request).await,
            (method, _) => Err(Failure::new(METHOD_NOT_FOUND, format!("There is no method {}.", excerpt(method, 80)))),
        }
    }

    async fn initialize(self: &Arc<Self>, params: &Params) -> Value {
        let is_first = self.legacy_capabilities.lock().replace(params.capabilities.clone()).is_none();
        if is_first {
            self.announce_changes(views::is_declared(&params.capabilities)).await;
        }
        let version = LEGACY_VERSIONS.into_iter().find(|known| *known == params.protocol_version);
        let version = version.unwrap_or(LEGACY_VERSIONS[0]);
        json!({"protocolVersion": version, "capabilities": capabilities(), "serverInfo": identity()})
    }
}
