//! One call's way through the gate, from its first record to its last.

use std::borrow::Cow;
use std::sync::Arc;
use std::time::Duration;

use futures::future::OptionFuture;
use tokio::sync::watch;
use tokio::time::{Instant, sleep, timeout};
use tokio_util::sync::CancellationToken;

use super::policy::{Decision, Ruling};
use super::{ApprovedCall, Caller, Subject, Viewer};
use crate::api::{
    Answer, Ask, Call, CallDetail, CallKind, Change, Condition, Effect, Error, ErrorCode, Launch, Outcome, Result,
    RuleDraft, Scope, Verdict,
};
use crate::context::Context;
use crate::json;
use crate::servers::client::Fault;
use crate::store::NewRule;

const HOUR: Duration = Duration::from_secs(3600);
/// An approval left open for this long is refused: nobody remembers what it was for.
const APPROVAL_LIMIT: Duration = HOUR;
const PROGRESS_INTERVAL: Duration = Duration::from_millis(50);
/// An app may make thousands of calls a second. Front ends hear of each only if it takes longer than this.
const QUIET_TIME: Duration = Duration::from_millis(100);

pub(super) struct Passage {
    subject: Arc<Subject>,
    call: Call,
    ruling: Ruling,
    /// An app's or a view's call that needed no question, while it is within [`QUIET_TIME`].
    is_quiet: bool,
    recorded_at: Instant,
    /// Cancelled when the person gives the call up.
    pub abandoned: CancellationToken,
}

pub(super) fn refusal(decision: &Decision) -> Error {
    let error = Error::new(ErrorCode::Refused, format!("The call was refused. {}", decision.reason));
    match decision.rule {
        Some(rule) => {
            error.hint(format!("To lift that, revoke the rule on the Rules page or run `wicket rule remove {rule}`."))
        }
        None => error,
    }
}

pub(super) fn cancelled() -> Error {
    Error::new(ErrorCode::Cancelled, "The call was cancelled.")
}

/// For a call that needs approval where nobody can be asked. The app gets the message, and only Activity the hint.
fn unattended(subject: &Subject, decision: &Decision) -> Error {
    let error = Error::new(ErrorCode::Refused, "The person must allow this call in Wicket.");
    if decision.ruling != (Ruling::Ask { may_remember: true }) {
        return error
            .hint("A headless gateway cannot ask. Let the app attach to the window, or lift what says to ask.");
    }
    let target = format!("{}/{}", subject.server, subject.tool.summary.name);
    let words = ["rule", "allow", &target, "--app", subject.caller.app().unwrap_or_default()];
    error.hint(format!("`wicket {}` would allow it.", shell_words::join(words)))
}

impl Passage {
    pub async fn record(subject: Arc<Subject>, decision: Decision) -> Result<Self> {
        let (verdict, outcome, error) = match decision.ruling {
            Ruling::Run => (Verdict::Allowed, Outcome::Running, None),
            Ruling::Ask { .. } if subject.caller.visitor().is_some_and(|visitor| !visitor.is_attended) => {
                (Verdict::Refused, Outcome::NotRun, Some(unattended(&subject, &decision)))
            }
            Ruling::Ask { .. } => (Verdict::Asked, Outcome::Waiting, None),
            Ruling::Refuse => (Verdict::Refused, Outcome::NotRun, Some(refusal(&decision))),
        };
        let Subject { gate, tool, arguments, caller, .. } = &*subject;
        let mut call = Call {
            chat: caller.chat(),
            app: caller.app().map(str::to_owned),
            view: tool.view.clone().filter(|_| matches!(caller, Caller::Person | Caller::Chat { .. })),
            risk: tool.summary.risk,
            verdict,
            reason: decision.reason,
            rule: decision.rule,
            outcome,
            error,
            ..Call::asked(CallKind::Call, &subject.server, &tool.summary.name, caller.origin())
        };
        let (masked, recorded_at) = (gate.context.secrets.masks.json(arguments.raw.get()), Instant::now());
        call.id = gate.context.store.insert_call(&call, tool.hash(), &masked).await?;
        let abandoned = caller.patience().unwrap_or_default();
        let is_quiet = matches!(caller, Caller::App { .. } | Caller::View(_)) && decision.ruling == Ruling::Run;
        Ok(Self { subject, call, ruling: decision.ruling, is_quiet, recorded_at, abandoned })
    }

    /// For a call that was allowed earlier and runs on as a task.
    pub fn resume(subject: Arc<Subject>, call: Call) -> Self {
        Self {
            subject,
            call: Call { outcome: Outcome::Running, error: None, ..call },
            ruling: Ruling::Run,
            is_quiet: false,
            recorded_at: Instant::now(),
            abandoned: CancellationToken::new(),
        }
    }

    pub fn id(&self) -> i64 {
        self.call.id
    }

    pub fn caller(&self) -> &Caller {
        &self.subject.caller
    }

    fn context(&self) -> &Context {
        &self.subject.gate.context
    }

    pub fn announce(&self) {
        if !self.is_quiet {
            self.context().board.publish(Change::Call { call: Box::new(self.call.clone()) });
        } else if self.call.outcome.is_final() {
            self.context().board.publish_soon(&self.subject.gate.quiet_calls, || Change::StoreChanged);
        }
    }

    /// An app's call is sent to `early` before its end is on record, since no person waits to see the record.
    pub async fn complete(
        mut self,
        cancel: CancellationToken,
        early: &watch::Sender<Option<CallDetail>>,
    ) -> CallDetail {
        let (mut result, masks) = (None, self.context().secrets.masks.clone());
        if !self.call.outcome.is_final() {
            match cancel.run_until_cancelled(self.approve()).await.unwrap_or_else(|| Err(cancelled())) {
                Ok(approved) => result = self.run(approved, &cancel).await,
                Err(error) => (self.call.outcome, self.call.error) = (Outcome::NotRun, Some(error)),
            }
            if self.call.verdict == Verdict::Asked && self.caller().patience().is_some_and(|it| it.is_cancelled()) {
                self.rule(Verdict::Refused, "The app gave up before anyone answered.");
                self.subject.offer_retry(&self.call);
            } else if self.call.verdict == Verdict::Asked {
                self.rule(Verdict::Refused, "It ended before anyone answered.");
            }
            self.call.error = self.call.error.take().map(|error| masks.error(error));
            if let Cow::Owned(masked) = masks.json(result.as_deref().unwrap_or_default()) {
                result = Some(masked);
            }
            if self.call.app.is_some() {
                let detail = CallDetail { call: self.call.clone(), arguments: String::new(), result: result.clone() };
                early.send_replace(Some(detail));
                tokio::task::yield_now().await;
            }
            self.call.output_problems =
                result.iter().flat_map(|result| self.subject.tool.check_output(result)).collect();
            let recorded = match self.is_quiet {
                true => self.context().store.update_call_with_others(&self.call, result.as_deref()).await,
                false => self.context().store.update_call(&self.call, result.as_deref()).await,
            };
            if let Err(error) = recorded {
                self.is_quiet = false;
                self.call.error =
                    Some(Error { message: format!("The call's end could not be recorded. {error}"), ..error });
            }
            self.announce();
        }
        CallDetail { call: self.call, arguments: masks.json(self.subject.arguments.raw.get()).into(), result }
    }

    fn rule(&mut self, verdict: Verdict, reason: &str) {
        (self.call.verdict, self.call.reason) = (verdict, reason.to_owned());
    }

    /// A view's call waits for the view's earlier question, whose answer may decide this one too.
    async fn decide_again(&mut self, viewer: &Viewer) -> Result<()> {
        if viewer.was_denied_since(&self.subject.spelling(), self.recorded_at) {
            self.rule(Verdict::Denied, "You denied the same call while this one waited.");
            return Err(self.not_run());
        }
        let decision = self.subject.decide().await?;
        (self.ruling, self.call.rule) = (decision.ruling, decision.rule);
        match decision.ruling {
            Ruling::Ask { .. } => Ok(()),
            Ruling::Run => {
                self.rule(Verdict::Allowed, &decision.reason);
                Ok(())
            }
            Ruling::Refuse => {
                self.rule(Verdict::Refused, &decision.reason);
                Err(refusal(&decision))
            }
        }
    }

    async fn approve(&mut self) -> Result<ApprovedCall> {
        let viewer = self.caller().viewer().filter(|_| self.call.outcome == Outcome::Waiting).cloned();
        let turn = OptionFuture::from(viewer.as_deref().map(Viewer::turn)).await.transpose()?;
        if let Some(viewer) = &viewer {
            self.decide_again(viewer).await?;
        }
        if let Ruling::Ask { may_remember } = self.ruling {
            let ask = self.subject.approval(&self.call, may_remember).await?;
            let scope = if self.subject.take_retry() {
                self.rule(Verdict::Approved, "You allowed one retry of it.");
                Scope::Once
            } else {
                self.ask(ask.clone()).await?
            };
            self.check_nothing_changed().await?;
            self.remember(scope, ask).await?;
        }
        drop(turn);
        if self.call.outcome == Outcome::Waiting {
            self.call.outcome = Outcome::Running;
            self.context().store.update_call(&self.call, None).await?;
            self.announce();
        }
        // Before the call, so that not even a crash can leave its content in a chat unnoted.
        if let Some(chat) = self.call.chat {
            self.context().store.note_chat_source(chat, &self.call.server).await?;
        } else if let Some(visitor) = self.caller().visitor() {
            visitor.note_source(&self.call.server);
        }
        Ok(ApprovedCall {
            id: self.call.id,
            subject: self.subject.clone(),
            abandoned: self.abandoned.clone(),
            task: Arc::default(),
        })
    }

    async fn ask(&mut self, ask: Ask) -> Result<Scope> {
        let posted = self.context().inbox.post(&self.call.server, ask)?;
        let heard = async {
            match self.caller().viewer() {
                Some(viewer) => viewer.hear(posted).await,
                None => posted.answer().await,
            }
        };
        let answer = tokio::select! {
            answer = timeout(APPROVAL_LIMIT, heard) => answer.unwrap_or(Answer::Cancel),
            ending = self.subject.live.client.exchange.ending() => return Err(ending.error),
        };
        let (verdict, reason) = match answer {
            Answer::Allow { scope } => {
                self.rule(Verdict::Approved, "You allowed it.");
                return Ok(scope);
            }
            Answer::AllowEdited { arguments } => {
                self.rule(Verdict::Approved, "You allowed it, with other arguments.");
                (self.subject, self.call.edited) =
                    (self.subject.with_arguments(json::Object::parse(&arguments, "The arguments")?), true);
                let masked = self.context().secrets.masks.json(self.subject.arguments.raw.get());
                return self.context().store.replace_arguments(self.call.id, &masked).await.map(|()| Scope::Once);
            }
            Answer::Deny { reason } if !reason.trim().is_empty() => {
                (Verdict::Denied, format!("You denied it: {}", reason.trim()))
            }
            Answer::Deny { .. } | Answer::Decline => (Verdict::Denied, "You denied it.".into()),
            _ => (Verdict::Refused, "It needs approval, and nobody gave it.".into()),
        };
        self.rule(verdict, &reason);
        self.caller().viewer().inspect(|viewer| viewer.note_denial(self.subject.spelling()));
        Err(self.not_run())
    }

    fn not_run(&self) -> Error {
        Error::new(ErrorCode::Refused, format!("The call did not run. {}", self.call.reason))
    }

    /// A dialog can stay open for long, and its yes covers only what it showed.
    async fn check_nothing_changed(&mut self) -> Result<()> {
        let catalog = self.subject.live.catalog(true).await?;
        if catalog.tools.get(&self.call.tool).is_none_or(|tool| tool.hash() != self.subject.tool.hash()) {
            self.rule(Verdict::Refused, "The tool changed while you were being asked.");
            return Err(self.not_run().hint("Read its description again before you run it."));
        }
        let decision = self.subject.decide().await?;
        if decision.ruling == Ruling::Refuse {
            self.rule(Verdict::Refused, &decision.reason);
            self.call.rule = decision.rule;
            return Err(refusal(&decision));
        }
        Ok(())
    }

    /// Makes the rule that the dialog offered under `scope`, for the origin that asked.
    async fn remember(&self, scope: Scope, ask: Ask) -> Result<()> {
        let Ask::Approval { folder_rule, equals_rule, .. } = ask else { return Ok(()) };
        let (names_tool, conditions) = match scope {
            Scope::Once => return Ok(()),
            Scope::View => {
                self.caller().viewer().inspect(|viewer| viewer.allow(self.subject.tool.hash()));
                return Ok(());
            }
            Scope::Chat | Scope::Hour | Scope::Tool => (true, Vec::new()),
            Scope::Folder => (true, folder_rule),
            Scope::Equals => (true, equals_rule),
            Scope::ReadOnly => (false, vec![Condition::ReadOnly]),
            Scope::OwnRuns => (false, Vec::new()),
        };
        let draft = RuleDraft {
            origin: Some(self.call.origin),
            app: self.call.app.clone(),
            conditions,
            expires_at: (scope == Scope::Hour).then(|| crate::now() + HOUR.as_millis() as i64),
            ..RuleDraft::plain(Effect::Allow, &self.call.server, names_tool.then(|| self.call.tool.clone()))
        };
        let rule = NewRule {
            draft: &draft,
            chat: self.call.chat.filter(|_| scope == Scope::Chat),
            view: self.caller().view(),
            definition_hash: names_tool.then(|| self.subject.tool.hash()),
            targets: vec![self.subject.live.run.entry.launch.target_hash()],
            replaces: None,
        };
        self.context().store.put_rule(rule).await?;
        self.subject.gate.publish_rules().await
    }

    async fn run(&mut self, approved: ApprovedCall, cancel: &CancellationToken) -> Option<String> {
        let progress = match self.caller() {
            Caller::App { progress, .. } => progress.clone(),
            _ => watch::Sender::new(None),
        };
        let (began, live, mut reports) = (Instant::now(), self.subject.live.clone(), progress.subscribe());
        let (resumed, task) = (self.call.task.clone(), approved.task.clone());
        let task = || task.get().cloned().or_else(|| resumed.clone());
        let running = async {
            match &resumed {
                Some(task) => live.client.resume_task(approved, task, progress).await,
                None => live.client.call_tool(approved, progress).await,
            }
        };
        let show_progress = async {
            if self.is_quiet {
                sleep(QUIET_TIME).await;
                self.is_quiet = false;
                self.announce();
            }
            while reports.changed().await.is_ok() {
                (self.call.progress, self.call.task) = (reports.borrow_and_update().clone(), task());
                self.announce();
                sleep(PROGRESS_INTERVAL).await;
            }
            std::future::pending().await
        };
        let ended = tokio::select! {
            biased;
            () = cancel.cancelled() => Err(cancelled().into()),
            ended = running => ended,
            ended = show_progress => ended,
        };
        let elapsed =
            if resumed.is_some() { crate::now() - self.call.started_at } else { began.elapsed().as_millis() as i64 };
        (self.call.duration_ms, self.call.progress, self.call.task) = (Some(elapsed), None, task());
        let (outcome, error) = match ended {
            Ok(result) => {
                self.call.outcome = if result.is_error { Outcome::ToolError } else { Outcome::Ok };
                return Some(result.text);
            }
            Err(_) if self.leaves_task_running(cancel) => (
                Outcome::Unknown,
                Error::other("Wicket quit while the server ran this as a task.")
                    .hint("It is picked up at the next start."),
            ),
            Err(fault) => outcome_of(fault),
        };
        (self.call.outcome, self.call.error) = (outcome, Some(error));
        None
    }

    fn leaves_task_running(&self, cancel: &CancellationToken) -> bool {
        let is_remote = matches!(self.subject.live.run.entry.launch, Launch::Http(_));
        is_remote && cancel.is_cancelled() && !self.abandoned.is_cancelled() && self.call.task.is_some()
    }
}

fn outcome_of(fault: Fault) -> (Outcome, Error) {
    let known = match &fault {
        Fault::NotSent(_) | Fault::Unconnected(_) | Fault::SignIn { .. } | Fault::SessionExpired => {
            Some(Outcome::NotRun)
        }
        Fault::Http { status, .. } if !status.is_server_error() => Some(Outcome::Failed),
        _ => None,
    };
    let error = Error::from(fault);
    match (known, error.code) {
        (Some(outcome), _) => (outcome, error),
        (None, ErrorCode::Cancelled) => (Outcome::Cancelled, error),
        (None, ErrorCode::TimedOut) => (Outcome::TimedOut, error),
        (None, ErrorCode::Unreachable) => (
            Outcome::Unknown,
            error.hint("The call may have run, so Wicket did not send it again. Check before you do."),
        ),
        (None, _) => (Outcome::Failed, error),
    }
}
