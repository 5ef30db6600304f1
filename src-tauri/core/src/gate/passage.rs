//! One call's way through the gate, from its first record to its last.

use std::borrow::Cow;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::watch;
use tokio::time::{Instant, sleep, timeout};
use tokio_util::sync::CancellationToken;

use super::policy::Decision;
use super::{ApprovedCall, Subject};
use crate::api::{Answer, Ask, Call, CallDetail, Change, Effect, Error, ErrorCode, Outcome, Result, Scope, Verdict};

use crate::servers::client::Fault;
use crate::store::NewRule;

/// An approval left open for this long is refused: nobody remembers what it was for.
const APPROVAL_LIMIT: Duration = Duration::from_secs(3600);
const PROGRESS_INTERVAL: Duration = Duration::from_millis(50);

pub(super) struct Passage {
    subject: Arc<Subject>,
    call: Call,
    /// What the dialog offers, if there is to be one.
    scopes: Vec<Scope>,
}

pub(super) fn denied_by_rule(reason: &str, rule: i64) -> Error {
    Error::new(ErrorCode::Refused, format!("The call was refused. {reason}"))
        .hint(format!("To lift that, revoke the rule on the Rules page or run `wicket rule remove {rule}`."))
}

fn cancelled() -> Error {
    Error::new(ErrorCode::Cancelled, "The call was cancelled.")
}

impl Passage {
    pub async fn record(subject: Arc<Subject>, decision: Decision) -> Result<Self> {
        let (verdict, outcome, error, reason, scopes) = match decision {
            Decision::Run { reason } => (Verdict::Allowed, Outcome::Running, None, reason, Vec::new()),
            Decision::Ask { reason, scopes } => (Verdict::Asked, Outcome::Waiting, None, reason, scopes),
            Decision::Refuse { reason, rule } => {
                (Verdict::Refused, Outcome::NotRun, Some(denied_by_rule(&reason, rule)), reason, Vec::new())
            }
        };
        let Subject { gate, tool, arguments, caller, .. } = &*subject;
        let mut call = Call {
            id: 0,
            server: subject.server.clone(),
            tool: tool.summary.name.clone(),
            origin: caller.origin(),
            chat: caller.chat(),
            risk: tool.summary.risk,
            verdict,
            reason,
            outcome,
            started_at: crate::now(),
            duration_ms: None,
            error,
            progress: None,
        };
        call.id = gate
            .context
            .store
            .insert_call(&call, tool.hash(), &gate.context.secrets.masks.json(arguments.raw.get()))
            .await?;
        Ok(Self { subject, call, scopes })
    }

    pub fn id(&self) -> i64 {
        self.call.id
    }

    pub fn announce(&self) {
        self.subject.gate.context.board.publish(Change::Call { call: Box::new(self.call.clone()) });
    }

    pub async fn complete(mut self, cancel: CancellationToken) -> CallDetail {
        let (mut result, masks) = (None, self.subject.gate.context.secrets.masks.clone());
        if !self.call.outcome.is_final() {
            let approved = cancel.run_until_cancelled(self.approve()).await.unwrap_or_else(|| Err(cancelled()));
            match approved {
                Ok(approved) => result = self.run(approved, &cancel).await,
                Err(error) => (self.call.outcome, self.call.error) = (Outcome::NotRun, Some(error)),
            }
            if self.call.verdict == Verdict::Asked {
                self.rule(Verdict::Refused, "It ended before anyone answered.");
            }
            self.call.error = self.call.error.take().map(|error| masks.error(error));
            if let Cow::Owned(masked) = masks.json(result.as_deref().unwrap_or_default()) {
                result = Some(masked);
            }
            if let Err(error) = self.subject.gate.context.store.update_call(&self.call, result.as_deref()).await {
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

    async fn approve(&mut self) -> Result<ApprovedCall> {
        if self.call.verdict == Verdict::Asked {
            let scope = self.ask().await?;
            self.rule(Verdict::Approved, "You allowed it.");
            self.check_nothing_changed().await?;
            self.remember(scope).await?;
            self.call.outcome = Outcome::Running;
            self.subject.gate.context.store.update_call(&self.call, None).await?;
            self.announce();
        }
        Ok(ApprovedCall(self.subject.clone()))
    }

    async fn ask(&mut self) -> Result<Scope> {
        let call = &self.call;
        let ask = Ask::Approval {
            call: call.id,
            tool: call.tool.clone(),
            risk: call.risk,
            origin: call.origin,
            asker: self.subject.caller.title(),
            reason: call.reason.clone(),
            arguments: self.subject.arguments.raw.get().to_owned(),
            scopes: self.scopes.clone(),
        };
        let posted = self.subject.gate.context.inbox.post(&call.server, ask)?;
        let answer = tokio::select! {
            answer = timeout(APPROVAL_LIMIT, posted.answer()) => answer.unwrap_or(Answer::Cancel),
            ending = self.subject.live.client.exchange.ending() => return Err(ending.error),
        };
        let (verdict, reason) = match answer {
            Answer::Allow { scope } => return Ok(scope),
            Answer::Deny { reason } if !reason.trim().is_empty() => {
                (Verdict::Denied, format!("You denied it: {}", reason.trim()))
            }
            Answer::Deny { .. } | Answer::Decline => (Verdict::Denied, "You denied it.".into()),
            _ => (Verdict::Refused, "It needs approval, and nobody gave it.".into()),
        };
        self.rule(verdict, &reason);
        Err(Error::new(ErrorCode::Refused, format!("The call did not run. {reason}")))
    }

    /// A dialog can stay open for long, and its yes covers only what it showed.
    async fn check_nothing_changed(&mut self) -> Result<()> {
        let catalog = self.subject.live.catalog(true).await?;
        if catalog.tools.get(&self.call.tool).is_none_or(|tool| tool.hash() != self.subject.tool.hash()) {
            self.rule(Verdict::Refused, "The tool changed while you were being asked.");
            let message = format!("The call did not run. {}", self.call.reason);
            return Err(Error::new(ErrorCode::Refused, message).hint("Read its description again before you run it."));
        }
        if let Decision::Refuse { reason, rule } = self.subject.decide().await? {
            self.rule(Verdict::Refused, &reason);
            return Err(denied_by_rule(&reason, rule));
        }
        Ok(())
    }

    async fn remember(&self, scope: Scope) -> Result<()> {
        let (tool, definition_hash) = match scope {
            Scope::Once => return Ok(()),
            Scope::Tool | Scope::Chat => (Some(self.call.tool.as_str()), Some(self.subject.tool.hash())),
            Scope::OwnRuns => (None, None),
        };
        let rule = NewRule {
            effect: Effect::Allow,
            server: &self.call.server,
            tool,
            origin: Some(self.call.origin),
            chat: self.call.chat.filter(|_| scope == Scope::Chat),
            conditions: &[],
            definition_hash,
            target_hash: &self.subject.live.run.entry.launch.target_hash(),
        };
        self.subject.gate.context.store.put_rule(rule).await?;
        self.subject.gate.publish_rules().await
    }

    async fn run(&mut self, approved: ApprovedCall, cancel: &CancellationToken) -> Option<String> {
        let (began, client, (progress, mut reports)) =
            (Instant::now(), self.subject.live.client.clone(), watch::channel(None));
        let show_progress = async {
            while reports.changed().await.is_ok() {
                self.call.progress = reports.borrow_and_update().clone();
                self.announce();
                sleep(PROGRESS_INTERVAL).await;
            }
            std::future::pending().await
        };
        let ended = tokio::select! {
            biased;
            () = cancel.cancelled() => Err(cancelled().into()),
            ended = client.call_tool(approved, progress) => ended,
            ended = show_progress => ended,
        };
        self.call.duration_ms = Some(began.elapsed().as_millis() as i64);
        self.call.progress = None;
        match ended {
            Ok(result) => {
                self.call.outcome = if result.is_error { Outcome::ToolError } else { Outcome::Ok };
                Some(result.text)
            }
            Err(fault) => {
                let (outcome, error) = outcome_of(fault);
                (self.call.outcome, self.call.error) = (outcome, Some(error));
                None
            }
        }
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
