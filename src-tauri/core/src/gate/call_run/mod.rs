//! Takes one call through the gate, from its first write to the record to its last.

mod allowed;
mod approval;
mod pause;
mod remember;
mod run;

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::watch;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;
use wicket_base::mask::{Masked, MaskedStr};
use wicket_base::{Error, ErrorCode, Result};
use wicket_policy::decision::{PolicyAction, PolicyDecision};

use super::{Caller, Dependencies, ResolvedCall};
use crate::activity::types::{Call, CallDetail, CallKind, Outcome, Verdict};
use crate::gate::preview::Previewer;

/// An app may make thousands of calls a second. Front ends hear of each only if it takes longer than this.
const QUIET_TIME: Duration = Duration::from_millis(100);

pub(super) struct CallRun {
    resolved: Arc<ResolvedCall>,
    call: Call,
    action: PolicyAction,
    /// Whether the call is still unannounced. An app's or a view's call that needs no question is, for [`QUIET_TIME`].
    is_quiet: bool,
    /// Whether masks in the arguments stay as text, because the person chose that or the call was already sent.
    masks_are_text: bool,
    /// Whether it waits for its session to be resumed.
    is_held: bool,
    /// Whether the person approved it beforehand, with `--yes`.
    pub is_approved: bool,
    recorded_at: Instant,
    /// This token is cancelled once the call no longer waits for approval.
    pub decided: CancellationToken,
    /// This token is cancelled when the person or the app cancels the call, but not when Wicket quits.
    pub user_cancel: CancellationToken,
}

pub(super) fn refusal(decision: &PolicyDecision) -> Error {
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

/// The error for a call that needs approval where nobody can be asked. The app gets the message, and the hint appears
/// only in Activity.
fn unattended(resolved: &ResolvedCall, decision: &PolicyDecision) -> Error {
    let may_remember = decision.action == PolicyAction::Ask { may_remember: true };
    Error::new(ErrorCode::Refused, "The person must allow this call in Wicket.")
        .hint(resolved.how_to_allow(may_remember, decision.objection.as_ref()))
}

/// Returns how a call stands once the rules have decided it, and before anyone is asked.
fn first_verdict(resolved: &ResolvedCall, decision: &PolicyDecision) -> (Verdict, Outcome, Option<Error>) {
    match decision.action {
        PolicyAction::Run => (Verdict::Allowed, Outcome::Running, None),
        PolicyAction::Ask { .. } if resolved.caller.connection().is_some_and(|connection| !connection.is_attended) => {
            (Verdict::Refused, Outcome::NotRun, Some(unattended(resolved, decision)))
        }
        PolicyAction::Ask { .. } => (Verdict::Asked, Outcome::Waiting, None),
        PolicyAction::Refuse => (Verdict::Refused, Outcome::NotRun, Some(refusal(decision))),
    }
}

impl CallRun {
    pub async fn record(resolved: Arc<ResolvedCall>, decision: PolicyDecision, masks_are_text: bool) -> Result<Self> {
        let (verdict, outcome, error) = first_verdict(&resolved, &decision);
        let is_held = !outcome.is_final() && resolved.caller.session().is_paused();
        let (outcome, reason) =
            if is_held { (Outcome::Waiting, pause::HELD.into()) } else { (outcome, decision.reason) };
        let ResolvedCall { gate, tool, arguments, caller, .. } = &*resolved;
        let mut call = Call {
            session: Some(caller.session().id),
            chat: caller.chat(),
            app: caller.app().map(str::to_owned),
            view: tool.view.clone().filter(|_| matches!(caller, Caller::Person(_) | Caller::Chat { .. })),
            risk: resolved.hints().risk,
            verdict,
            reason,
            rule: decision.rule,
            outcome,
            error,
            ..Call::asked(CallKind::Call, &resolved.server, &tool.summary.name, caller.origin())
        };
        let masks = &gate.deps.secrets.masks;
        let masked_call = masks.apply(call.clone());
        let masked_arguments = masks.json(arguments.raw.get());
        let recorded_at = Instant::now();
        let is_quiet = matches!(caller, Caller::App { .. } | Caller::View(_)) && outcome == Outcome::Running;
        call.id = match is_quiet {
            true => gate.deps.calls.insert_call_in_batch(&masked_call, tool.hash(), &masked_arguments).await?,
            false => gate.deps.calls.insert_call(&masked_call, tool.hash(), &masked_arguments).await?,
        };
        let user_cancel = caller.client_cancel().unwrap_or_default();
        Ok(Self {
            resolved,
            call,
            action: decision.action,
            is_quiet,
            masks_are_text,
            is_held,
            is_approved: false,
            recorded_at,
            decided: CancellationToken::new(),
            user_cancel,
        })
    }

    /// Takes over a call that was allowed earlier and is still running as a task.
    pub fn resume(resolved: Arc<ResolvedCall>, call: Call) -> Self {
        Self {
            resolved,
            call: Call { outcome: Outcome::Running, error: None, ..call },
            action: PolicyAction::Run,
            is_quiet: false,
            masks_are_text: true,
            is_held: false,
            is_approved: false,
            recorded_at: Instant::now(),
            decided: CancellationToken::new(),
            user_cancel: CancellationToken::new(),
        }
    }

    pub fn id(&self) -> i64 {
        self.call.id
    }

    pub fn caller(&self) -> &Caller {
        &self.resolved.caller
    }

    fn deps(&self) -> &Dependencies {
        &self.resolved.gate.deps
    }

    pub fn server(&self) -> &str {
        &self.call.server
    }

    fn masked_call(&self) -> Masked<Call> {
        self.deps().secrets.masks.apply(self.call.clone())
    }

    pub fn announce(&self) {
        if !self.is_quiet {
            self.deps().calls.show(self.masked_call());
        } else if self.call.outcome.is_final() {
            self.deps().db.changes.publish_soon(&self.resolved.gate.quiet_calls, || ());
        }
        if self.call.outcome != Outcome::Waiting {
            self.decided.cancel();
        }
    }

    /// Approves and runs the call, and records its end. An app's result is sent to `early` before it is on record, so
    /// that the app does not wait for the write.
    pub async fn complete(
        mut self,
        cancel: CancellationToken,
        early: &watch::Sender<Option<CallDetail>>,
    ) -> CallDetail {
        let mut result = None;
        let masks = self.deps().secrets.masks.clone();
        if !self.call.outcome.is_final() {
            match cancel.run_until_cancelled(self.approve()).await.unwrap_or_else(|| Err(cancelled())) {
                Ok(approved) => result = self.run(approved, &cancel).await,
                Err(error) => (self.call.outcome, self.call.error) = (Outcome::NotRun, Some(error)),
            }
            if self.is_held {
                self.set_verdict(Verdict::Refused, "It ended while the session was paused.");
            } else if self.call.verdict == Verdict::Asked
                && self.caller().client_cancel().is_some_and(|it| it.is_cancelled())
            {
                self.set_verdict(Verdict::Refused, "The app gave up before anyone answered.");
                let previewer = Previewer { call: self.resolved.clone(), masks_are_text: self.masks_are_text };
                let preview = previewer.read_once().await;
                self.resolved.offer_retry(&self.call, preview);
            } else if self.call.verdict == Verdict::Asked {
                self.set_verdict(Verdict::Refused, "It ended before anyone answered.");
            }
            self.deps().secrets.learn_if_stale().await;
            if let Some(text) = &mut result {
                let masked = masks.json(text);
                self.resolved.gate.knowledge.note_result(self.caller().session().id, text);
                self.resolved.note_result(text, !masked.is_original()).await;
                self.record_end(Some(&masked), early).await;
                if !masked.is_original() {
                    *text = masked.into_owned();
                }
            } else {
                self.record_end(None, early).await;
            }
        }
        let arguments = masks.json(self.resolved.arguments.raw.get()).into();
        CallDetail { call: masks.apply(self.call).into_inner(), arguments, result }
    }

    async fn record_end(&mut self, result: Option<&MaskedStr<'_>>, early: &watch::Sender<Option<CallDetail>>) {
        if self.call.app.is_some() {
            let call = self.masked_call().into_inner();
            let result = result.map(ToString::to_string);
            early.send_replace(Some(CallDetail { call, arguments: String::new(), result }));
            tokio::task::yield_now().await;
        }
        self.call.output_problems = result.map(|result| self.resolved.tool.check_output(result)).unwrap_or_default();
        let call = self.masked_call();
        let recorded = match self.is_quiet {
            true => self.deps().calls.update_call_in_batch(&call, result).await,
            false => self.deps().calls.update_call(&call, result).await,
        };
        if let Err(error) = recorded {
            self.is_quiet = false;
            self.call.error =
                Some(Error { message: format!("The call's end could not be recorded. {error}"), ..error });
        }
        self.announce();
    }

    fn set_verdict(&mut self, verdict: Verdict, reason: &str) {
        self.call.verdict = verdict;
        self.call.reason = reason.to_owned();
    }
}
