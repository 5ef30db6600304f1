//! Everything that waits for a person. The window and the terminal are its two front ends.

pub(crate) mod elicitation;

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use parking_lot::Mutex;
use tokio::sync::oneshot;

use crate::Desktop;
use crate::api::{Answer, Ask, Change, Error, ErrorCode, FieldError, Question, Result};
use crate::board::Board;

/// From one server. Wicket's own questions about that server are counted apart, so that it cannot crowd them out.
pub(crate) const MAX_WAITING: usize = 20;

pub(crate) struct Inbox {
    board: Arc<Board>,
    desktop: Arc<dyn Desktop>,
    next_id: AtomicU64,
    waiting: Mutex<HashMap<u64, Waiting>>,
}

struct Waiting {
    question: Question,
    reply: oneshot::Sender<Answer>,
}

/// A question in the inbox. Dropping it withdraws the question.
pub(crate) struct Posted {
    inbox: Arc<Inbox>,
    id: u64,
    reply: oneshot::Receiver<Answer>,
}

impl Posted {
    pub async fn answer(mut self) -> Answer {
        (&mut self.reply).await.unwrap_or(Answer::Cancel)
    }
}

impl Drop for Posted {
    fn drop(&mut self) {
        self.inbox.close(self.id);
    }
}

pub(crate) fn too_many(server: &str) -> Error {
    Error::new(ErrorCode::Refused, format!("{server} has reached the limit of {MAX_WAITING} waiting questions."))
        .hint("Answer some first.")
}

impl Ask {
    fn is_wickets_own(&self) -> bool {
        matches!(self, Self::Approval { .. } | Self::Consent { .. })
    }
}

impl Inbox {
    pub fn new(board: Arc<Board>, desktop: Arc<dyn Desktop>) -> Self {
        Self { board, desktop, next_id: AtomicU64::new(1), waiting: Mutex::default() }
    }

    pub fn post(self: &Arc<Self>, server: &str, ask: Ask) -> Result<Posted> {
        let mut waiting = self.waiting.lock();
        let is_alike = |other: &&Waiting| {
            other.question.server == server && other.question.ask.is_wickets_own() == ask.is_wickets_own()
        };
        if waiting.values().filter(is_alike).count() >= MAX_WAITING {
            return Err(too_many(server));
        }
        let (id, (sender, reply)) = (self.next_id.fetch_add(1, Relaxed), oneshot::channel());
        let question = Question { id, server: server.to_owned(), ask };
        self.board.publish(Change::QuestionAsked { question: Box::new(question.clone()) });
        waiting.insert(id, Waiting { question, reply: sender });
        Ok(Posted { inbox: self.clone(), id, reply })
    }

    /// With field errors, or an error, the question stays open.
    pub fn answer(&self, id: u64, mut answer: Answer) -> Result<Vec<FieldError>> {
        let gone = || Error::invalid("That question is no longer waiting.");
        let ask = self.waiting.lock().get(&id).ok_or_else(gone)?.question.ask.clone();
        match (&ask, &mut answer) {
            (_, Answer::Decline | Answer::Cancel)
            | (Ask::Consent { .. }, Answer::Start { .. })
            | (Ask::LinkOpened { .. }, Answer::Proceed) => {}
            (Ask::Approval { scopes, .. }, Answer::Allow { scope }) if scopes.contains(scope) => {}
            (Ask::Link { url, .. }, Answer::Proceed) => self.desktop.open_url(url)?,
            (Ask::Form { schema, .. }, Answer::Submit { content }) => {
                match elicitation::complete_form(schema, content)? {
                    Ok(completed) => *content = completed,
                    Err(errors) => return Ok(errors),
                }
            }
            _ => return Err(Error::invalid("That answer does not fit the question.")),
        }
        self.close(id).ok_or_else(gone)?.reply.send(answer).map_err(|_| gone())?;
        Ok(Vec::new())
    }

    fn close(&self, id: u64) -> Option<Waiting> {
        let closed = self.waiting.lock().remove(&id)?;
        self.board.publish(Change::QuestionClosed { id });
        Some(closed)
    }
}
