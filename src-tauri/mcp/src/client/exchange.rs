//! Pairs what a server sends with the requests that wait for it.

use std::collections::HashMap;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use parking_lot::Mutex;
use reqwest::header::{HeaderMap, HeaderValue};
use serde_json::Value;
use serde_json::value::RawValue;
use tokio::sync::{mpsc, oneshot, watch};
use tokio_util::sync::CancellationToken;
use wicket_base::{Error, ErrorCode, json};

use super::frame::Frame;
use super::listen::Acknowledgement;
use super::unmatched::Unmatched;
use super::{Fault, frame};
use crate::log::{Log, LogSource};
use crate::subscriptions::Subscriptions;
use crate::tools::Progress;
use crate::traffic::types::{Direction, TrafficKind};
use crate::traffic::{Label, Traffic};

const UNHANDLED_KEPT: usize = 64;

/// The reason why a connection ended.
#[derive(Debug, Clone)]
pub struct Disconnect {
    pub error: Error,
    pub exit_code: Option<i32>,
}

/// A request or notification from the server that the client must act on.
pub enum ServerMessage {
    Request { id: Value, row: u64, method: String, params: Option<Box<RawValue>> },
    Withdrawn { id: Value },
    LinkCompleted { elicitation_id: String },
}

/// The way that a server's message arrived, which limits the requests that it can answer.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Channel {
    /// A pipe, a socket or an HTTP+SSE stream, which carries the replies to all requests.
    Shared,
    /// The HTTP response to the request with this id.
    Response(u64),
    /// The GET stream of Streamable HTTP, where requests normally have responses of their own.
    Standalone,
}

pub(super) type Reply = Result<Box<RawValue>, Fault>;

struct Waiter {
    reply: oneshot::Sender<Reply>,
    /// The request's row in the traffic log.
    row: u64,
    acknowledgement: Option<Acknowledgement>,
}

/// Routes a token's progress until it is dropped. It outlives the request, because a legacy task reports after the reply.
pub(super) struct ProgressRoute<'a> {
    exchange: &'a Exchange,
    token: u64,
}

impl Drop for ProgressRoute<'_> {
    fn drop(&mut self) {
        self.exchange.progress.lock().remove(&self.token);
    }
}

pub struct Exchange {
    pub log: Arc<Log>,
    pub traffic: Arc<Traffic>,
    /// The id of the program's process, for a server on stdio.
    pub process: OnceLock<u32>,
    /// How long that program gets to exit after its input closes, if not the usual time.
    pub exit_grace: OnceLock<Duration>,
    pub(super) subscriptions: Arc<Subscriptions>,
    next_id: AtomicU64,
    waiters: Mutex<HashMap<u64, Waiter>>,
    unmatched: Mutex<Unmatched>,
    progress: Mutex<HashMap<u64, watch::Sender<Option<Progress>>>>,
    server_messages: mpsc::Sender<ServerMessage>,
    /// Counts the server's notices that its tools have changed.
    pub tool_changes: watch::Sender<u64>,
    /// Counts the server's notices that its resources or prompts have changed.
    pub resource_changes: watch::Sender<u64>,
    pub(super) version: Mutex<Option<String>>,
    ending: OnceLock<Disconnect>,
    pub(super) ended: CancellationToken,
}

impl Exchange {
    pub fn new(
        log: Arc<Log>,
        traffic: Arc<Traffic>,
        subscriptions: Arc<Subscriptions>,
    ) -> (Arc<Self>, mpsc::Receiver<ServerMessage>) {
        let (server_messages, receiver) = mpsc::channel(UNHANDLED_KEPT);
        let exchange = Self {
            log,
            traffic,
            process: OnceLock::new(),
            exit_grace: OnceLock::new(),
            subscriptions,
            next_id: AtomicU64::new(1),
            waiters: Mutex::default(),
            unmatched: Mutex::default(),
            progress: Mutex::default(),
            server_messages,
            tool_changes: watch::Sender::new(0),
            resource_changes: watch::Sender::new(0),
            version: Mutex::new(None),
            ending: OnceLock::new(),
            ended: CancellationToken::new(),
        };
        (Arc::new(exchange), receiver)
    }

    pub(super) fn next_id(&self) -> u64 {
        self.next_id.fetch_add(1, Relaxed)
    }

    pub(super) fn expect_reply(
        &self,
        id: u64,
        row: u64,
        acknowledgement: Option<Acknowledgement>,
    ) -> oneshot::Receiver<Reply> {
        let (reply, receiver) = oneshot::channel();
        self.waiters.lock().insert(id, Waiter { reply, row, acknowledgement });
        receiver
    }

    pub(super) fn route_progress(&self, token: u64, to: watch::Sender<Option<Progress>>) -> ProgressRoute<'_> {
        self.progress.lock().insert(token, to);
        ProgressRoute { exchange: self, token }
    }

    pub fn awaits(&self, id: u64) -> bool {
        self.waiters.lock().contains_key(&id)
    }

    /// Stops waiting for a reply, and returns whether the request was still waiting. `is_running` says whether the
    /// server may still be working on it.
    pub(super) fn give_up(&self, id: u64, is_running: bool) -> bool {
        let Some(waiter) = self.waiters.lock().remove(&id) else { return false };
        self.traffic.give_up(waiter.row);
        self.unmatched.lock().note_given_up(id, is_running);
        true
    }

    /// Records that a notification or an answer is being sent.
    pub(super) fn note_one_way(&self) {
        self.unmatched.lock().note_one_way(self.next_id.load(Relaxed));
    }

    /// Whether a reply that matched no request has arrived while request `id` waited.
    pub(super) fn has_seen_unmatched(&self, id: u64) -> bool {
        self.unmatched.lock().was_seen_by(id)
    }

    fn has_issued(&self, id: u64) -> bool {
        (1..self.next_id.load(Relaxed)).contains(&id)
    }

    fn reply(&self, id: u64, reply: Reply, text: &str) {
        if self.deliver(id, reply, text) {
            self.unmatched.lock().note_reply(id);
            self.fail_by_elimination();
        } else if self.has_issued(id) {
            // A late reply to a cancelled request is only recorded.
            self.unmatched.lock().note_late_reply();
            self.note_stray(text);
        } else {
            self.note_unmatched(text);
        }
    }

    /// Hands a reply to its request, and returns whether that was still waiting.
    fn deliver(&self, id: u64, reply: Reply, text: &str) -> bool {
        let Some(waiter) = self.waiters.lock().remove(&id) else { return false };
        self.traffic.add_reply(waiter.row, text, reply.as_deref().map_or(true, is_tool_error));
        let _ = waiter.reply.send(reply);
        true
    }

    fn note_unmatched(&self, text: &str) {
        self.unmatched.lock().note_seen(self.next_id.load(Relaxed));
        self.log.push(LogSource::Stdout, text);
        self.note_stray(text);
    }

    /// Fails the requests that must have caused the errors without an id.
    fn fail_by_elimination(&self) {
        let failed = {
            let waiters = self.waiters.lock();
            // A subscription stays open for good, so it would keep every error in doubt.
            let waiting = waiters.iter().filter(|(_, waiter)| waiter.acknowledgement.is_none()).map(|(id, _)| *id);
            self.unmatched.lock().take_failed(waiting)
        };
        for (id, fault, text) in failed {
            self.deliver(id, Err(fault), &text);
        }
    }

    fn note(&self, kind: TrafficKind, method: &str, text: &str) -> u64 {
        self.traffic.add(Label::new(Direction::Received, kind, method), Some(text))
    }

    fn note_stray(&self, text: &str) {
        if !text.is_empty() {
            self.note(TrafficKind::Stray, "", text);
        }
    }

    /// Handles one line, event or body. Noise is never answered, because a server that logs bad input would loop.
    pub async fn receive(&self, text: &str, channel: Channel) {
        for (frame, text) in frame::parse(text) {
            // An error in the response to a request is that request's, whatever id the server made up for it.
            let frame = match (frame, channel) {
                (Frame::ErrorWithoutId(error) | Frame::ForeignReply { error: Some(error) }, Channel::Response(id)) => {
                    Frame::Error { id, error }
                }
                (Frame::Error { id: other, error }, Channel::Response(id)) if !self.has_issued(other) => {
                    Frame::Error { id, error }
                }
                (frame, _) => frame,
            };
            let message = match frame {
                Frame::Result { id, result } => {
                    self.reply(id, Ok(result), text);
                    None
                }
                Frame::Error { id, error } => {
                    self.reply(id, Err(Fault::Rpc(error)), text);
                    None
                }
                Frame::ErrorWithoutId(error) if channel == Channel::Shared => {
                    self.note_unmatched(text);
                    self.unmatched.lock().add_error(error, text, self.next_id.load(Relaxed));
                    self.fail_by_elimination();
                    None
                }
                Frame::ErrorWithoutId(_) | Frame::ForeignReply { .. } => {
                    self.note_unmatched(text);
                    None
                }
                Frame::Unreadable { id, why } => {
                    self.log.push(LogSource::Stdout, text);
                    let error = Error::new(ErrorCode::Server, format!("The server's reply cannot be read: {why}."));
                    let error = error.hint("The server's log has the reply. Report it to the server's authors.");
                    self.reply(id, Err(error.into()), text);
                    None
                }
                Frame::Request { id, method, params } => Some(ServerMessage::Request {
                    id,
                    row: self.note(TrafficKind::Request, &method, text),
                    method,
                    params,
                }),
                Frame::Notification { method, params } => {
                    self.note(TrafficKind::Notification, &method, text);
                    self.notification(&method, params.as_deref())
                }
                Frame::Noise => {
                    self.log.push(LogSource::Stdout, text);
                    self.note_stray(text);
                    None
                }
            };
            if let Some(message) = message {
                // A full channel slows only the server that floods it. Sending fails only after the client has gone.
                let _ = self.server_messages.send(message).await;
            }
        }
    }

    fn notification(&self, method: &str, raw: Option<&RawValue>) -> Option<ServerMessage> {
        let params = || json::decode::<Value>(raw?.get());
        match method {
            "notifications/progress" => {
                let params = params()?;
                let progress = Progress {
                    progress: params["progress"].as_f64()?,
                    total: params["total"].as_f64(),
                    message: params["message"].as_str().map(|message| self.log.masks.text(message).excerpt(500)),
                };
                self.progress.lock().get(&frame::own_id(&params["progressToken"])?)?.send_replace(Some(progress));
            }
            "notifications/message" => self.log.push_message(raw?),
            "notifications/tools/list_changed" => self.tool_changes.send_modify(|count| *count += 1),
            "notifications/resources/list_changed" | "notifications/prompts/list_changed" => {
                self.resource_changes.send_modify(|count| *count += 1);
            }
            "notifications/resources/updated" => self.subscriptions.note_update(params()?["uri"].as_str()?),
            "notifications/subscriptions/acknowledged" => {
                let params = params()?;
                let id = frame::own_id(&params["_meta"]["io.modelcontextprotocol/subscriptionId"])?;
                self.waiters
                    .lock()
                    .get(&id)?
                    .acknowledgement
                    .as_ref()?
                    .send_replace(Some(Ok(params["notifications"].clone())));
            }
            "notifications/cancelled" => return Some(ServerMessage::Withdrawn { id: params()?["requestId"].clone() }),
            "notifications/elicitation/complete" => {
                return Some(ServerMessage::LinkCompleted {
                    elicitation_id: params()?["elicitationId"].as_str()?.to_owned(),
                });
            }
            _ => {}
        }
        None
    }

    /// Marks every list as changed, for when a notification may have been missed.
    pub fn invalidate_lists(&self) {
        for changes in [&self.tool_changes, &self.resource_changes] {
            changes.send_modify(|count| *count += 1);
        }
    }

    /// Handles the outline of a message that passed the size limit. Only the request that it belongs to fails.
    pub async fn receive_oversized(&self, outline: &str) {
        self.log.remark(frame::too_large().message);
        for (frame, text) in frame::parse(outline) {
            match frame {
                Frame::Result { id, .. } | Frame::Error { id, .. } | Frame::Unreadable { id, .. } => {
                    self.reply(id, Err(frame::too_large().into()), text);
                }
                // Without its parameters a question is refused, so the server does not wait for an answer.
                Frame::Request { id, method, .. } => {
                    let row = self.note(TrafficKind::Request, &method, text);
                    let _ = self.server_messages.send(ServerMessage::Request { id, row, method, params: None }).await;
                }
                Frame::Notification { .. } | Frame::ErrorWithoutId(_) | Frame::ForeignReply { .. } | Frame::Noise => {}
            }
        }
    }

    /// Fails every request in flight, as no reply can get past a message that does not end.
    pub fn fail_behind_endless_message(&self) {
        self.log.remark(frame::too_large().message);
        let ids: Vec<u64> = self.waiters.lock().keys().copied().collect();
        ids.into_iter().for_each(|id| self.reply(id, Err(frame::too_large().into()), ""));
    }

    pub fn version_header(&self) -> HeaderMap {
        let version = self.version.lock().as_deref().and_then(|version| HeaderValue::try_from(version).ok());
        version
            .into_iter()
            .map(|version| (reqwest::header::HeaderName::from_static("mcp-protocol-version"), version))
            .collect()
    }

    /// Ends the connection. If it has ended already, the first reason is kept.
    pub fn end(&self, ending: Disconnect) {
        self.ending.get_or_init(|| ending);
        self.ended.cancel();
    }

    /// Ends a connection that has no exit code to give.
    pub fn lose(&self, error: Error) {
        self.end(Disconnect { error, exit_code: None });
    }

    pub async fn ending(&self) -> Disconnect {
        self.ended.cancelled().await;
        self.ending.get().cloned().expect("it is set before the token is cancelled")
    }

    pub fn has_ended(&self) -> bool {
        self.ended.is_cancelled()
    }
}

pub(super) fn is_tool_error(result: &RawValue) -> bool {
    #[derive(serde::Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Flagged {
        is_error: bool,
    }
    result.get().contains("isError") && serde_json::from_str(result.get()).is_ok_and(|Flagged { is_error }| is_error)
}
