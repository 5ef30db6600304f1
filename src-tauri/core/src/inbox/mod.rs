//! Holds the questions that wait for a person. The window and the terminal show and answer them.

pub(crate) mod approval;
pub(crate) mod changes;
pub(crate) mod commands;
pub(crate) mod elicitation;
pub(crate) mod host;
mod masking;
mod record;
pub(crate) mod sampling;
pub(crate) mod server_input;
pub(crate) mod types;

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use parking_lot::Mutex;
use tokio::sync::oneshot;
use tokio_util::sync::{CancellationToken, DropGuard};
use wicket_base::error::FieldError;
use wicket_base::events::Publisher;
use wicket_base::limits::{MAX_WAITING, too_many};
use wicket_base::mask::{Mask, Masked};
use wicket_base::schema::Schema;
use wicket_base::tasks::Tasks;
use wicket_base::{Error, Result, json};

use self::approval::Approval;
use self::changes::InboxChange;
use self::types::{Answer, Question, QuestionKind};
use crate::activity::CallLog;
use crate::desktop::Desktop;

pub struct Inbox {
    changes: Publisher<InboxChange>,
    calls: Arc<CallLog>,
    masks: Arc<Mask>,
    tasks: Tasks,
    desktop: Arc<dyn Desktop>,
    next_id: AtomicU64,
    waiting: Mutex<HashMap<u64, Waiting>>,
}

struct Waiting {
    question: Question,
    reply: oneshot::Sender<Answer>,
    open: DropGuard,
}

/// A question in the inbox. Dropping it withdraws the question.
pub(crate) struct PendingQuestion {
    inbox: Arc<Inbox>,
    pub id: u64,
    reply: oneshot::Receiver<Answer>,
}

impl PendingQuestion {
    pub async fn answer(mut self) -> Answer {
        (&mut self.reply).await.unwrap_or(Answer::Cancel)
    }
}

impl Drop for PendingQuestion {
    fn drop(&mut self) {
        self.inbox.close(self.id);
    }
}

fn gone() -> Error {
    Error::invalid("That question is no longer waiting.")
}

/// A group of questions with its own limit on how many may wait, so that no group can crowd out another.
#[derive(PartialEq)]
enum Quota {
    Wicket,
    Server,
    NewApp,
    NewProject,
    MissedCall,
    Host,
    Command,
}

impl QuestionKind {
    fn quota(&self) -> Quota {
        match self {
            Self::Approval(_) | Self::Consent { .. } | Self::SignIn { .. } | Self::SigningIn { .. } => Quota::Wicket,
            Self::Form { .. } | Self::Link { .. } | Self::LinkOpened { .. } | Self::Sampling { .. } => Quota::Server,
            Self::View { .. } => Quota::Server,
            Self::NewApp { .. } => Quota::NewApp,
            Self::Host(_) => Quota::Host,
            Self::NewProject { .. } => Quota::NewProject,
            Self::Missed { .. } => Quota::MissedCall,
            Self::Command { .. } => Quota::Command,
        }
    }
}

impl Inbox {
    pub(crate) fn new(
        changes: Publisher<InboxChange>,
        calls: Arc<CallLog>,
        masks: Arc<Mask>,
        tasks: Tasks,
        desktop: Arc<dyn Desktop>,
    ) -> Self {
        Self { changes, calls, masks, tasks, desktop, next_id: AtomicU64::new(1), waiting: Mutex::default() }
    }

    pub(crate) fn post(self: &Arc<Self>, server: &str, ask: QuestionKind) -> Result<PendingQuestion> {
        let mut waiting = self.waiting.lock();
        let shares_quota =
            |other: &&Waiting| other.question.server == server && other.question.ask.quota() == ask.quota();
        if waiting.values().filter(shares_quota).count() >= MAX_WAITING {
            return Err(too_many(server));
        }
        let id = self.next_id.fetch_add(1, Relaxed);
        let (sender, reply) = oneshot::channel();
        let question = self.show(self.masks.apply(Question { id, server: server.to_owned(), ask }));
        waiting.insert(id, Waiting { question, reply: sender, open: CancellationToken::new().drop_guard() });
        Ok(PendingQuestion { inbox: self.clone(), id, reply })
    }

    /// Returns what a question asks, and a token that is cancelled when the question closes.
    pub(crate) fn question(&self, id: u64) -> Result<(QuestionKind, CancellationToken)> {
        self.waiting
            .lock()
            .get(&id)
            .map(|waiting| (waiting.question.ask.clone(), waiting.open.token().clone()))
            .ok_or_else(gone)
    }

    /// The open questions, oldest first.
    pub(crate) fn questions(&self) -> Vec<Question> {
        let mut questions: Vec<Question> =
            self.waiting.lock().values().map(|waiting| waiting.question.clone()).collect();
        questions.sort_by_key(|question| question.id);
        questions
    }

    pub(crate) fn has_question(&self, is_meant: impl Fn(&Question) -> bool) -> bool {
        self.waiting.lock().values().any(|waiting| is_meant(&waiting.question))
    }

    /// Replaces what an open question asks, so that the person's progress on it survives a reload of the page.
    pub(crate) fn revise(&self, id: u64, ask: QuestionKind) -> Result<()> {
        let mut waiting = self.waiting.lock();
        let question = &mut waiting.get_mut(&id).ok_or_else(gone)?.question;
        *question = self.show(self.masks.apply(Question { id, server: question.server.clone(), ask }));
        Ok(())
    }

    /// Publishes a question, and returns it as front ends see it.
    fn show(&self, question: Masked<Question>) -> Question {
        let question = question.into_inner();
        self.changes.publish(InboxChange::QuestionAsked { question: Box::new(question.clone()) });
        question
    }

    /// Opens a page that the person has asked for.
    pub(crate) fn open_url(&self, url: &str) -> Result<()> {
        self.desktop.open_url(wicket_base::links::secure_link(url)?.as_str())
    }

    /// Checks an answer and delivers it. After field errors, or an error, the question stays open.
    pub(crate) fn apply_answer(&self, id: u64, mut answer: Answer) -> Result<Vec<FieldError>> {
        let (ask, _) = self.question(id)?;
        match (&ask, &mut answer) {
            (_, Answer::Decline | Answer::Cancel)
            | (QuestionKind::NewProject { .. }, Answer::Proceed)
            | (QuestionKind::Consent { .. }, Answer::Start { .. })
            | (QuestionKind::Host(_), Answer::Proceed)
            | (QuestionKind::Approval(_), Answer::Deny { .. })
            | (
                QuestionKind::NewApp { .. } | QuestionKind::Missed { .. } | QuestionKind::Command { .. },
                Answer::Proceed,
            )
            | (
                QuestionKind::LinkOpened { .. } | QuestionKind::SignIn { .. } | QuestionKind::View { .. },
                Answer::Proceed,
            ) => {}
            (QuestionKind::Approval(approval), Answer::Allow { scope }) if approval.scopes().contains(scope) => {}
            (QuestionKind::Approval(Approval { schema, .. }), Answer::AllowEdited { arguments }) => {
                let schema = Schema::for_tool(&serde_json::from_str(schema).unwrap_or_default());
                let errors = schema.check(&json::Object::parse(arguments, "The arguments")?.value);
                if !errors.is_empty() {
                    return Ok(errors);
                }
            }
            (QuestionKind::Link { url, .. }, Answer::Proceed) => self.open_url(url)?,
            (QuestionKind::Form { schema, .. }, Answer::Submit { content }) => {
                match elicitation::complete_form(schema, content)? {
                    Ok(completed) => *content = completed,
                    Err(errors) => return Ok(errors),
                }
            }
            (QuestionKind::Sampling { .. }, Answer::Submit { content }) => {
                *content = sampling::complete_reply(content)?
            }
            _ => return Err(Error::invalid("That answer does not fit the question.")),
        }
        self.close(id).ok_or_else(gone)?.reply.send(answer).map_err(|_| gone())?;
        Ok(Vec::new())
    }

    fn close(&self, id: u64) -> Option<Waiting> {
        let closed = self.waiting.lock().remove(&id)?;
        self.changes.publish(InboxChange::QuestionClosed { id });
        Some(closed)
    }
}
