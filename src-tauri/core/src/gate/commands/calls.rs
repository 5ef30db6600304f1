//! The commands that run, cancel and await a person's own calls.

use std::sync::Arc;

use wicket_base::Result;
use wicket_policy::decision::PolicyAction;

use crate::activity::types::CallDetail;
use crate::commands::commands;
use crate::gate::types::{CallRequest, RunStart};
use crate::gate::{Caller, Gate};

commands! {
    Gate:
    run_tool(request: CallRequest) -> RunStart;
    cancel_call(id: i64) -> ();
    finished(id: i64) -> CallDetail;
}

impl Gate {
    /// Starts a person's own run, and returns once the call is on record.
    pub async fn run_tool(self: &Arc<Self>, request: CallRequest) -> Result<RunStart> {
        self.begin(Caller::Person(self.deps.sessions.of_person(None).await?), request).await
    }

    pub async fn cancel_call(&self, id: i64) -> Result<()> {
        self.cancel(id);
        Ok(())
    }

    /// Whether this run of the person's own is refused, or allowed by a rule with no hook asking. Nothing is recorded.
    pub async fn is_ruled_on(self: &Arc<Self>, request: &CallRequest) -> Result<bool> {
        let caller = Caller::Person(self.deps.sessions.of_person(None).await?);
        let resolved = self.deps.servers.masked(self.resolve(caller, request).await)?;
        let decision = resolved.decide().await?;
        Ok(decision.action == PolicyAction::Refuse || (decision.action == PolicyAction::Run && decision.rule.is_some()))
    }

    pub async fn finished(&self, id: i64) -> Result<CallDetail> {
        let ended = self.in_flight.lock().get(&id).map(|call| call.ended.clone());
        if let Some(mut ended) = ended
            && let Some(detail) = ended.wait_for(Option::is_some).await.ok().and_then(|detail| detail.clone())
        {
            return Ok(detail);
        }
        self.deps.calls.call(id).await
    }
}
