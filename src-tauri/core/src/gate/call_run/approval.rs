//! Asks the person about a call, and checks that their yes still holds.

use std::sync::Arc;
use std::time::Duration;

use futures::future::OptionFuture;
use tokio::sync::watch;
use tokio::time::timeout;
use wicket_base::{Error, ErrorCode, Result, json};
use wicket_policy::decision::{PolicyAction, PolicyDecision};

use super::allowed::AllowedCall;
use super::{CallRun, refusal};
use crate::activity::types::{Outcome, Verdict};
use crate::gate::preview::Previewer;
use crate::gate::unmask::Unmasked;
use crate::gate::{ViewConnection, store};
use crate::inbox::approval::Approval;
use crate::inbox::types::{Answer, QuestionKind, Scope};

/// An approval that stays open this long is refused, since the person may no longer know what it was for.
const APPROVAL_LIMIT: Duration = Duration::from_secs(3600);

impl CallRun {
    pub(super) async fn approve(&mut self) -> Result<AllowedCall> {
        self.wait_while_paused().await?;
        let view_connection =
            self.caller().view_connection().filter(|_| self.call.outcome == Outcome::Waiting).cloned();
        let turn = OptionFuture::from(view_connection.as_deref().map(ViewConnection::turn)).await.transpose()?;
        if let Some(view_connection) = &view_connection {
            self.decide_again(view_connection).await?;
        }
        if let PolicyAction::Ask { may_remember } = self.action {
            let lasting_answers = self.resolved.gate.lasting_answers.subscribe();
            let ask = self.resolved.approval(&self.call, may_remember).await?;
            let scope = if self.resolved.take_retry() {
                self.set_verdict(Verdict::Approved, "You allowed one retry of it.");
                Scope::Once
            } else if self.is_approved {
                self.set_verdict(Verdict::Approved, "You allowed it.");
                Scope::Once
            } else {
                self.ask(ask.clone(), lasting_answers).await?
            };
            self.check_nothing_changed().await?;
            if let Some(choice) = ask.choices.into_iter().find(|choice| choice.scope == scope) {
                self.remember(choice).await?;
                if scope != Scope::Once {
                    self.resolved.gate.lasting_answers.send_replace(());
                }
            }
        }
        drop(turn);
        let restored = self.restore_keys().await?;
        let arguments = restored.as_ref().unwrap_or(&self.resolved.arguments);
        if let Some(danger) = self.resolved.danger_to_keys(&arguments.value).await? {
            self.set_verdict(Verdict::Refused, danger);
            return Err(self.not_run());
        }
        if self.call.outcome == Outcome::Waiting {
            self.call.outcome = Outcome::Running;
            self.deps().calls.update_call(&self.masked_call(), None).await?;
            self.announce();
        }
        // The source is noted before the call is sent, so that not even a crash leaves its content in a chat unnoted.
        if let Some(chat) = self.call.chat {
            store::note_chat_source(&self.deps().db, chat, &self.call.server).await?;
        } else if let Some(connection) = self.caller().connection() {
            connection.note_source(&self.call.server);
        }
        Ok(AllowedCall {
            id: self.call.id,
            resolved: self.resolved.clone(),
            restored,
            user_cancel: self.user_cancel.clone(),
            task: Arc::default(),
        })
    }

    /// The file and the arguments may both have changed while the person was asked, so the masks are judged again.
    async fn restore_keys(&mut self) -> Result<Option<json::Object>> {
        if self.masks_are_text {
            return Ok(None);
        }
        match self.resolved.unmask().await? {
            Unmasked::Unchanged => Ok(None),
            Unmasked::Restored(arguments) => Ok(Some(arguments)),
            Unmasked::Refused(error) => {
                self.set_verdict(Verdict::Refused, &error.message);
                Err(self.not_run())
            }
        }
    }

    /// A view's call waits for the view's earlier question, whose answer may decide this one too.
    async fn decide_again(&mut self, view_connection: &ViewConnection) -> Result<()> {
        if view_connection.was_denied_since(&self.resolved.fingerprint(), self.recorded_at) {
            self.set_verdict(Verdict::Denied, "You denied the same call while this one waited.");
            return Err(self.not_run());
        }
        let decision = self.resolved.decide().await?;
        self.action = decision.action;
        self.call.rule = decision.rule;
        match decision.action {
            PolicyAction::Ask { .. } => Ok(()),
            PolicyAction::Run => {
                self.set_verdict(Verdict::Allowed, &decision.reason);
                Ok(())
            }
            PolicyAction::Refuse => {
                self.set_verdict(Verdict::Refused, &decision.reason);
                Err(refusal(&decision))
            }
        }
    }

    /// Resolves once the answer to another dialog lets an app's waiting call run. Agents that work side by side ask
    /// for the same things, and the person should answer once.
    async fn covered_meanwhile(&self, mut lasting_answers: watch::Receiver<()>) -> PolicyDecision {
        while self.caller().connection().is_some() && lasting_answers.changed().await.is_ok() {
            // If the call cannot be decided now, its question simply stays.
            if let Ok(decision) = self.resolved.decide().await
                && decision.action == PolicyAction::Run
            {
                return decision;
            }
        }
        std::future::pending().await
    }

    async fn ask(&mut self, mut ask: Approval, lasting_answers: watch::Receiver<()>) -> Result<Scope> {
        let previewer = Previewer { call: self.resolved.clone(), masks_are_text: self.masks_are_text };
        let preview = previewer.read().await;
        ask.preview = preview.clone().map(Box::new);
        let question = self.deps().inbox.post(&self.call.server, QuestionKind::Approval(ask))?;
        let following = previewer.follow(question.id, preview);
        let heard = async {
            match self.caller().view_connection() {
                Some(view_connection) => view_connection.hear(question).await,
                None => question.answer().await,
            }
        };
        let answer = tokio::select! {
            // A denial must win over a rule that comes at the same moment.
            biased;
            answer = timeout(APPROVAL_LIMIT, heard) => answer.unwrap_or(Answer::Cancel),
            decision = Box::pin(self.covered_meanwhile(lasting_answers)) => {
                self.set_verdict(Verdict::Allowed, &decision.reason);
                self.call.rule = decision.rule;
                return Ok(Scope::Once);
            }
            never = following => match never {},
            lost = self.resolved.gate.access_lost(self.caller(), &self.call.server) => {
                self.set_verdict(Verdict::Refused, &lost.reason);
                return Err(refusal(&lost));
            }
            ending = self.resolved.live.client.exchange.ending() => return Err(ending.error),
        };
        let (verdict, reason) = match answer {
            Answer::Allow { scope } => {
                self.set_verdict(Verdict::Approved, "You allowed it.");
                return Ok(scope);
            }
            Answer::AllowEdited { arguments } => {
                self.set_verdict(Verdict::Approved, "You allowed it, with other arguments.");
                self.resolved = self.resolved.with_arguments(json::Object::parse(&arguments, "The arguments")?);
                self.call.edited = true;
                let masked = self.deps().secrets.masks.json(self.resolved.arguments.raw.get());
                return self.deps().calls.replace_arguments(self.call.id, &masked).await.map(|()| Scope::Once);
            }
            Answer::Deny { reason } if !reason.trim().is_empty() => {
                (Verdict::Denied, format!("You denied it: {}", reason.trim()))
            }
            Answer::Deny { .. } | Answer::Decline => (Verdict::Denied, "You denied it.".into()),
            _ => (Verdict::Refused, "It needs approval, and nobody gave it.".into()),
        };
        self.set_verdict(verdict, &reason);
        self.caller()
            .view_connection()
            .inspect(|view_connection| view_connection.note_denial(self.resolved.fingerprint()));
        Err(self.not_run())
    }

    fn not_run(&self) -> Error {
        Error::new(ErrorCode::Refused, format!("The call did not run. {}", self.call.reason))
    }

    /// Checks the tool and the rules again, since a dialog can stay open for long and its answer covers only what it
    /// showed.
    async fn check_nothing_changed(&mut self) -> Result<()> {
        let catalog = self.resolved.live.catalog(true).await?;
        if catalog.tools.get(&self.call.tool).is_none_or(|tool| tool.hash() != self.resolved.tool.hash()) {
            self.set_verdict(Verdict::Refused, "The tool changed while you were being asked.");
            return Err(self.not_run().hint("Read its description again before you run it."));
        }
        let decision = self.resolved.decide().await?;
        if decision.action == PolicyAction::Refuse {
            self.set_verdict(Verdict::Refused, &decision.reason);
            self.call.rule = decision.rule;
            return Err(refusal(&decision));
        }
        Ok(())
    }
}
