//! Pairs what a server sends with the requests that wait for it.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use reqwest::header::{HeaderMap, HeaderValue};
use serde_json::Value;
use serde_json::value::RawValue;
use tokio::sync::{mpsc, oneshot, watch};
use tokio_util::sync::CancellationToken;

use super::Fault;
use super::frame::{self, Frame};
use crate::api::{Error, ErrorCode, LogSource, Progress};
use crate::servers::log::Log;
use crate::text::excerpt;

const UNHANDLED_KEPT: usize = 64;

/// Why a connection is over.
#[derive(Debug, Clone)]
pub(crate) struct Ending {
    pub error: Error,
    pub exit_code: Option<i32>,
}

/// What a server says of its own accord and the client must act on.
pub(crate) enum Unprompted {
    Request { id: Value, method: String, params: Option<Box<RawValue>> },
    Withdrawn { id: Value },
    LinkCompleted { elicitation_id: String },
}

pub(super) type Reply = Result<Box<RawValue>, Fault>;

struct Waiter {
    reply: oneshot::Sender<Reply>,
    progress: watch::Sender<Option<Progress>>,
}

pub(crate) struct Exchange {
    pub log: Arc<Log>,
    next_id: AtomicU64,
    waiters: Mutex<HashMap<u64, Waiter>>,
    unprompted: mpsc::Sender<Unprompted>,
    /// Counts the server's notices that its tools have changed.
    pub tool_changes: watch::Sender<u64>,
    pub(super) version: Mutex<Option<String>>,
    ending: OnceLock<Ending>,
    pub(super) ended: CancellationToken,
}

impl Exchange {
    pub fn new(log: Arc<Log>) -> (Arc<Self>, mpsc::Receiver<Unprompted>) {
        let (unprompted, receiver) = mpsc::channel(UNHANDLED_KEPT);
        let exchange = Self {
            log,
            next_id: AtomicU64::new(1),
            waiters: Mutex::default(),
            unprompted,
            tool_changes: watch::Sender::new(0),
            version: Mutex::new(None),
            ending: OnceLock::new(),
            ended: CancellationToken::new(),
        };
        (Arc::new(exchange), receiver)
    }

    pub(super) fn expect_reply(&self, progress: watch::Sender<Option<Progress>>) -> (u64, oneshot::Receiver<Reply>) {
        let (id, (reply, receiver)) = (self.next_id.fetch_add(1, Relaxed), oneshot::channel());
        self.waiters.lock().insert(id, Waiter { reply, progress });
        (id, receiver)
    }

    pub fn awaits(&self, id: u64) -> bool {
        self.waiters.lock().contains_key(&id)
    }

    /// Returns whether the request was still waiting.
    pub(super) fn give_up(&self, id: u64) -> bool {
        self.waiters.lock().remove(&id).is_some()
    }

    fn reply(&self, id: u64, reply: Reply) {
        // A late reply to a cancelled request has nobody to go to.
        if let Some(waiter) = self.waiters.lock().remove(&id) {
            let _ = waiter.reply.send(reply);
        }
    }

    /// Takes one line, event or body. Noise is never answered: a server that prints about bad input would loop.
    pub async fn receive(&self, text: &str) {
        for frame in frame::parse(text) {
            let unprompted = match frame {
                Frame::Result { id, result } => {
                    self.reply(id, Ok(result));
                    None
                }
                Frame::Error { id, error } => {
                    self.reply(id, Err(Fault::Rpc(error)));
                    None
                }
                Frame::Unreadable { id, why } => {
                    self.log.push(LogSource::Stdout, text.trim_end());
                    let error = Error::new(ErrorCode::Server, format!("The server's reply cannot be read: {why}."));
                    self.reply(
                        id,
                        Err(error.hint("The server's log has the reply. Report it to the server's authors.").into()),
                    );
                    None
                }
                Frame::Request { id, method, params } => Some(Unprompted::Request { id, method, params }),
                Frame::Notification { method, params } => self.notification(&method, params),
                Frame::Noise => {
                    self.log.push(LogSource::Stdout, text.trim_end());
                    None
                }
            };
            if let Some(unprompted) = unprompted {
                // Waiting here slows only the server that floods us. It fails only once the client is gone.
                let _ = self.unprompted.send(unprompted).await;
            }
        }
    }

    fn notification(&self, method: &str, params: Option<Box<RawValue>>) -> Option<Unprompted> {
        let params = || serde_json::from_str::<Value>(params.as_ref()?.get()).ok();
        match method {
            "notifications/progress" => {
                let params = params()?;
                let progress = Progress {
                    progress: params["progress"].as_f64()?,
                    total: params["total"].as_f64(),
                    message: params["message"]
                        .as_str()
                        .map(|message| excerpt(&self.log.masks.text(message), 500).into_owned()),
                };
                self.waiters
                    .lock()
                    .get(&frame::own_id(&params["progressToken"])?)?
                    .progress
                    .send_replace(Some(progress));
            }
            "notifications/tools/list_changed" => self.note_tool_change(),
            "notifications/cancelled" => return Some(Unprompted::Withdrawn { id: params()?["requestId"].clone() }),
            "notifications/elicitation/complete" => {
                return Some(Unprompted::LinkCompleted {
                    elicitation_id: params()?["elicitationId"].as_str()?.to_owned(),
                });
            }
            _ => {}
        }
        None
    }

    pub fn note_tool_change(&self) {
        self.tool_changes.send_modify(|count| *count += 1);
    }

    /// Takes the start of a line that passed the size limit. If it shows no id, any request may have been meant.
    pub fn receive_oversized(&self, start: &[u8]) {
        self.log.remark(frame::too_large().message);
        let start = String::from_utf8_lossy(&start[..start.len().min(4096)]);
        let ids = match frame::reply_id(&start) {
            Some(id) => vec![id],
            None if start.contains("\"method\":\"notifications/") => Vec::new(),
            None => self.waiters.lock().keys().copied().collect(),
        };
        ids.into_iter().for_each(|id| self.reply(id, Err(frame::too_large().into())));
    }

    pub fn version_header(&self) -> HeaderMap {
        let version = self.version.lock().as_deref().and_then(|version| HeaderValue::try_from(version).ok());
        version
            .into_iter()
            .map(|version| (reqwest::header::HeaderName::from_static("mcp-protocol-version"), version))
            .collect()
    }

    /// The first reason stands.
    pub fn end(&self, ending: Ending) {
        self.ending.get_or_init(|| ending);
        self.ended.cancel();
    }

    pub async fn ending(&self) -> Ending {
        self.ended.cancelled().await;
        self.ending.get().cloned().expect("it is set before the token is cancelled")
    }

    pub fn has_ended(&self) -> bool {
        self.ended.is_cancelled()
    }
}
