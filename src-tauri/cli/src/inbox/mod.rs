//! Puts the core's questions to the person at the terminal while a command runs.

mod change;
mod choices;
mod consent;
mod form;
mod host;
mod preview;
mod prompts;
mod sampling;

use std::collections::VecDeque;
use std::convert::Infallible;

use tokio::sync::broadcast::Receiver;
use tokio::sync::broadcast::error::RecvError;
use wicket_core::Host;
use wicket_core::api::{
    ActivityChange, Answer, Approval, Change, Event, FieldError, InboxChange, Origin, Question, QuestionKind, Scope,
    Snapshot,
};

pub use self::change::show_change;
pub use self::consent::show_launch;
use self::form::Form;
use crate::exit::{Result, Stop};
use crate::terminal::{Keyboard, ProgressLine, note, one_line, warn};

pub struct Inbox<'a> {
    host: &'a Host,
    keyboard: Option<Keyboard>,
    /// Whether `--yes` was given and has not been used yet.
    approve: bool,
    /// Each `--answer` that has not been used.
    answers: VecDeque<Answer>,
    /// Why an `--answer` was not sent.
    rejected: Option<Stop>,
    /// The last question was withdrawn or revised while the person was reading it.
    withdrawn: bool,
    progress_line: ProgressLine,
}

impl<'a> Inbox<'a> {
    pub fn new(host: &'a Host) -> Self {
        Self {
            host,
            keyboard: Keyboard::attach(),
            approve: false,
            answers: VecDeque::new(),
            rejected: None,
            withdrawn: false,
            progress_line: ProgressLine::default(),
        }
    }

    /// Sets the answers that were given on the command line, for the one call that the command makes.
    pub fn with_answers(self, approve: bool, answers: Vec<Answer>) -> Self {
        Self { approve, answers: answers.into(), ..self }
    }

    /// Runs `work`, meanwhile answering questions and showing progress.
    pub async fn answer_during<T>(&mut self, work: impl Future<Output = Result<T>>) -> Result<T> {
        let ended = tokio::select! {
            done = work => done,
            failed = self.serve() => failed.map(|never| match never {}),
        };
        self.clear_progress();
        ended
    }

    pub fn take_rejection(&mut self) -> Option<Stop> {
        self.rejected.take()
    }

    pub fn keyboard(&mut self) -> Option<&mut Keyboard> {
        self.keyboard.as_mut()
    }

    pub fn clear_progress(&mut self) {
        self.progress_line.clear();
    }

    async fn serve(&mut self) -> Result<Infallible> {
        loop {
            let (snapshot, mut events) = self.host.subscribe();
            if !self.answer_next(&snapshot).await? {
                next_change(&mut events).await;
            }
        }
    }

    /// Answers the oldest question, or shows progress if there is none. Returns whether there was a question.
    pub async fn answer_next(&mut self, snapshot: &Snapshot) -> Result<bool> {
        let Some(question) = snapshot.questions.first() else {
            let mut running = snapshot.calls.iter().filter(|call| !call.outcome.is_final());
            let copying = snapshot.copying.first().map(|copy| &copy.progress);
            if let Some(progress) = copying.or_else(|| running.find_map(|call| call.progress.as_ref())) {
                self.progress_line.show(progress);
            }
            return Ok(false);
        };
        self.clear_progress();
        match self.answer(question).await {
            // An answer may cross with the server's withdrawal of the question.
            Err(stop) if is_open(self.host, question.id) => Err(stop),
            _ => Ok(true),
        }
    }

    async fn answer(&mut self, question: &Question) -> Result {
        let host = self.host;
        if let Some(answer) = self.prepared_answer(&question.ask) {
            let errors = host.inbox.answer(question.id, answer).await?;
            if errors.is_empty() {
                return Ok(());
            }
            self.rejected = Some(rejected_answer(&errors));
            host.inbox.answer(question.id, Answer::Cancel).await?;
            return Ok(());
        }
        prompts::show(question);
        // The browser answers this one, so it needs no terminal.
        if matches!(question.ask, QuestionKind::SigningIn { .. }) {
            closed(host, question.id).await;
            return Ok(());
        }
        let Some(keyboard) = self.keyboard.as_mut().filter(|_| self.rejected.is_none()) else {
            prompts::explain_unanswered(question);
            // A declined host is not asked about again, so a server's retries do not repeat the warning.
            let no = if matches!(question.ask, QuestionKind::Host(_)) { Answer::Decline } else { Answer::Cancel };
            host.inbox.answer(question.id, no).await?;
            return Ok(());
        };
        if let QuestionKind::Host(ask) = &question.ask {
            return host::answer(host, keyboard, question, ask).await;
        }
        // Earlier input is dropped. Otherwise a server could swap one question for another just as the person types a
        // yes, and a line typed while a model was writing could approve a call that nobody has seen.
        if std::mem::take(&mut self.withdrawn)
            || matches!(question.ask, QuestionKind::Approval(Approval { origin: Origin::Chat, .. }))
        {
            keyboard.drop_late_replies().await;
        }
        let mut form = Form::default();
        loop {
            let answer = tokio::select! {
                answer = prompts::ask(host, keyboard, question, &mut form) => answer.unwrap_or(Answer::Cancel),
                () = closed(host, question.id) => {
                    note(format_args!("\n{} no longer needs an answer.", one_line(&question.server)));
                    self.withdrawn = true;
                    return Ok(());
                }
                // The caller shows the question again, as it now is.
                () = revised(host, question) => {
                    note("\n");
                    self.withdrawn = true;
                    return Ok(());
                }
            };
            let errors = host.inbox.answer(question.id, answer).await?;
            if errors.is_empty() {
                return Ok(());
            }
            warn("Nothing was sent. Some answers do not fit the form.");
            form.reject(errors);
        }
    }

    fn prepared_answer(&mut self, ask: &QuestionKind) -> Option<Answer> {
        match ask {
            QuestionKind::Approval(_) => {
                std::mem::take(&mut self.approve).then_some(Answer::Allow { scope: Scope::Once })
            }
            // A form that belongs to no call is not the one that the answer was written for.
            QuestionKind::Form { tool: Some(_), .. } => self.answers.pop_front(),
            _ => None,
        }
    }
}

pub fn rejected_answer(errors: &[FieldError]) -> Stop {
    Stop::usage("--answer does not fit the form, so the form was cancelled.")
        .fields(errors)
        .hint("Correct these fields, or leave --answer out on a terminal.")
}

fn is_open(host: &Host, id: u64) -> bool {
    host.snapshot().questions.iter().any(|question| question.id == id)
}

async fn closed(host: &Host, id: u64) {
    let (_, mut events) = host.subscribe();
    while is_open(host, id) {
        next_change(&mut events).await;
    }
}

/// Waits until an approval no longer reads as it was shown.
async fn revised(host: &Host, shown: &Question) {
    let (_, mut events) = host.subscribe();
    let is_revision = |question: &Question| {
        question.id == shown.id && matches!(question.ask, QuestionKind::Approval(_)) && question != shown
    };
    while !host.snapshot().questions.iter().any(is_revision) {
        next_change(&mut events).await;
    }
}

/// Waits until a question, a call or a chat may have changed.
pub async fn next_change(events: &mut Receiver<Event>) {
    loop {
        match events.recv().await.map(|event| event.change) {
            Ok(
                Change::Inbox(InboxChange::QuestionAsked { .. })
                | Change::Inbox(InboxChange::QuestionClosed { .. })
                | Change::Activity(ActivityChange::Call { .. })
                | Change::Copying { .. }
                | Change::Chat { .. },
            )
            | Err(RecvError::Lagged(_)) => return,
            Ok(_) => {}
            Err(RecvError::Closed) => std::future::pending().await,
        }
    }
}
