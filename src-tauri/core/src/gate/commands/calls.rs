//! The commands that run, cancel and await a person's own calls.

use std::sync::Arc;

use wicket_base::Result;
use wicket_policy::decision::PolicyAction;

use crate::activity::types::{CallDetail, Outcome};
use crate::commands::commands;
use crate::gate::types::{CallRequest, RunStart};
use crate::gate::{Caller, Gate};
use crate::sessions::Session;

commands! {
    Gate:
    run_tool(request: CallRequest) -> RunStart;
    cancel_call(id: i64) -> ();
    finished(id: i64) -> CallDetail;
}

impl Gate {
    /// Starts a person's own run, and returns once the call is on record.
    pub async fn run_tool(self: &Arc<Self>, request: CallRequest) -> Result<RunStart> {
        self.run_tool_in(&self.own_session(&request.server).await?, request, false).await
    }

    /// Returns the person's session of the day, in the project that they have chosen for this server.
    pub(crate) async fn own_session(&self, server: &str) -> Result<Arc<Session>> {
        self.deps.sessions.of_person(self.deps.servers.acting(server).project().as_ref()).await
    }

    /// Starts a person's own run in a session. With `is_approved`, it raises no approval question.
    pub async fn run_tool_in(
        self: &Arc<Self>,
        session: &Arc<Session>,
        request: CallRequest,
        is_approved: bool,
    ) -> Result<RunStart> {
        self.begin_approved(Caller::Person(session.clone()), request, is_approved).await
    }

    /// Returns a tool's input schema as JSON text, from the session's own instance, which it starts if need be.
    pub async fn input_schema(self: &Arc<Self>, session: &Arc<Session>, server: &str, tool: &str) -> Result<String> {
        // The call that follows must mask every secret, so the keychain is asked while the server starts.
        let secrets = self.deps.secrets.clone();
        self.deps.tasks.spawn_until_closing(async move { secrets.learn_patiently().await });
        // What is wrong with the server is reported below, with more to go on.
        let _ = self.start_copies_early(session, server, tool).await;
        let request = CallRequest::checked(server.to_owned(), tool.to_owned(), "{}".to_owned());
        let resolved = self.deps.servers.masked(self.resolve(Caller::Person(session.clone()), &request).await)?;
        Ok(resolved.tool.detail().input_schema)
    }

    pub(crate) async fn outcome_of(&self, id: i64) -> Result<Outcome> {
        Ok(self.deps.calls.call(id).await?.call.outcome)
    }

    /// Returns the session whose calls are running on a server, unless there are several or that cannot be told.
    pub(crate) async fn only_session_calling(&self, server: &str) -> Option<i64> {
        self.deps.calls.only_session_calling(server).await.ok()?
    }

    pub async fn cancel_call(&self, id: i64) -> Result<()> {
        self.cancel(id);
        Ok(())
    }

    /// Whether this run of the person's own is refused, or allowed by a rule with no hook asking. Nothing is recorded.
    pub(crate) async fn is_ruled_on(self: &Arc<Self>, session: &Arc<Session>, request: &CallRequest) -> Result<bool> {
        let caller = Caller::Person(session.clone());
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
