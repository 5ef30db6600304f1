//! Holds a call while its session is paused, and decides it afresh when the session is resumed.

use wicket_base::Result;
use wicket_policy::decision::PolicyAction;

use super::{CallRun, first_verdict};
use crate::activity::types::{Outcome, Verdict};

pub(super) const HELD: &str = "The session is paused.";

impl CallRun {
    pub(super) async fn wait_while_paused(&mut self) -> Result<()> {
        if !self.is_held {
            return Ok(());
        }
        let mut decision;
        // Deciding can run a hook, during which the person may pause the session again.
        loop {
            self.deps().sessions.wait_while_paused(self.caller().session()).await?;
            decision = match self.resolved.gate.access_refusal(self.caller(), &self.call.server) {
                Some(refusal) => refusal,
                None => self.resolved.decide().await?,
            };
            if decision.action == PolicyAction::Refuse || !self.caller().session().is_paused() {
                break;
            }
        }
        self.is_held = false;
        let (verdict, _, error) = first_verdict(&self.resolved, &decision);
        self.action = decision.action;
        self.call.rule = decision.rule;
        self.set_verdict(verdict, &decision.reason);
        if let Some(error) = error {
            return Err(error);
        }
        if (verdict, self.call.outcome) == (Verdict::Asked, Outcome::Waiting) {
            self.deps().calls.update_call(&self.masked_call(), None).await?;
            self.announce();
        }
        Ok(())
    }
}
