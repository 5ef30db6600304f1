//! Starts calls: new ones from every caller, and the remote tasks that an earlier process left running.

use std::sync::Arc;

use tokio::sync::oneshot;
use wicket_base::error::FieldError;
use wicket_base::{Error, Result, json};
use wicket_policy::decision::{PolicyAction, PolicyDecision};
use wicket_policy::rules::Origin;
use wicket_policy::tools::Risk;

use super::call_run::{CallRun, refusal};
use super::types::{CallRequest, RunStart};
use super::unmask::Unmasked;
use super::{AppConnection, Caller, Gate, ResolvedCall};
use crate::activity::types::CallDetail;

impl CallRequest {
    /// Makes the request of a model, an app or a view, whose arguments must fit the tool's schema.
    pub(crate) fn checked(server: String, tool: String, arguments: String) -> Self {
        Self { server, tool, arguments, send_anyway: false }
    }
}

/// Tells a model, an app or a view what is wrong with its arguments, with a line for each error.
pub(crate) fn explain_invalid_arguments(errors: &[FieldError]) -> String {
    let mut text =
        "The call did not run, as its arguments do not fit the tool's schema. Mend them and call again.".to_owned();
    for FieldError { path, message } in errors {
        text += &format!("\n{}: {message}", if path.is_empty() { "The arguments" } else { path });
    }
    text
}

impl Gate {
    /// Starts a call. Every caller comes through here. It returns once the call is on record, and the call goes on in
    /// the background.
    pub(crate) async fn begin(self: &Arc<Self>, caller: Caller, request: CallRequest) -> Result<RunStart> {
        self.begin_approved(caller, request, false).await
    }

    /// Starts a call. With `is_approved`, the person has said yes to the question that it may raise.
    pub(super) async fn begin_approved(
        self: &Arc<Self>,
        caller: Caller,
        request: CallRequest,
        is_approved: bool,
    ) -> Result<RunStart> {
        let session = caller.session();
        loop {
            let project = session.project();
            let error = match self.decide_and_record(caller.clone(), &request, is_approved).await {
                Ok(started) => return Ok(started),
                Err(error) => error,
            };
            // Another process may have accepted, changed or removed the project a moment ago. Nothing has been sent.
            if self.deps.sessions.reload().await.is_err() || session.project() == project {
                // A server's error may quote a secret.
                return Err(self.deps.secrets.masks.error(error));
            }
        }
    }

    /// Finds the server and the tool that a request names. It starts the server if need be.
    pub(super) async fn resolve(self: &Arc<Self>, caller: Caller, request: &CallRequest) -> Result<Arc<ResolvedCall>> {
        let arguments = json::Object::parse(&request.arguments, "The arguments")?;
        // A server that the session may not use is not even started for it.
        if let Some(why) = caller.session().obstacle(&request.server) {
            return Err(refusal(&PolicyDecision::new(PolicyAction::Refuse, why)));
        }
        let live = self.deps.servers.live(&request.server, caller.session()).await?;
        let catalog = live.catalog(false).await?;
        let tool = catalog.tool(&request.server, &request.tool)?;
        self.start_copies(&live, &catalog);
        Ok(ResolvedCall::new(self.clone(), live, request.server.clone(), tool, arguments, caller))
    }

    async fn decide_and_record(
        self: &Arc<Self>,
        caller: Caller,
        request: &CallRequest,
        is_approved: bool,
    ) -> Result<RunStart> {
        let project = caller.session().project_id();
        let is_person = caller.origin() == Origin::Person;
        let is_overridden = request.send_anyway && is_person;
        let resolved = self.resolve(caller, request).await?;
        resolved.caller.session().check_folder(resolved.tool.summary.risk == Risk::ReadOnly)?;
        let mut errors = resolved.tool.check(&resolved.arguments.value);
        let unmasked = resolved.unmask().await?;
        // Only the person can mean a mask as text, and says so by sending it anyway.
        if is_person && let Unmasked::Refused(error) = &unmasked {
            errors.push(error.clone());
        }
        if !errors.is_empty() && !is_overridden {
            return Ok(RunStart::Invalid { errors });
        }
        let mut decision = resolved.decide().await?;
        if resolved.caller.session().project_id() != project {
            return Err(Error::other("The session's project changed while the call began."));
        }
        let masks_are_text = is_overridden && matches!(unmasked, Unmasked::Refused(_));
        match unmasked {
            _ if decision.action == PolicyAction::Refuse || masks_are_text => {}
            Unmasked::Refused(error) => decision = PolicyDecision::new(PolicyAction::Refuse, error.message),
            Unmasked::Restored(_) => decision.reason += " The file keeps the secrets that are masked here.",
            Unmasked::Unchanged => {}
        }
        // The rest runs in its own task, so that a caller that goes away does not leave a row that says "running".
        let gate = self.clone();
        let (started, on_record) = oneshot::channel();
        self.deps.tasks.spawn(async move {
            match CallRun::record(resolved, decision, masks_are_text).await {
                Ok(mut run) => {
                    run.is_approved = is_approved;
                    gate.follow(run, |call| started.send(Ok(RunStart::Started { call })).is_ok()).await;
                }
                Err(error) => drop(started.send(Err(error))),
            }
        });
        on_record.await.map_err(|_| Error::other("Wicket is closing."))?
    }

    /// Picks up the tasks that a remote server was running when Wicket or the connection last ended.
    pub(crate) async fn resume_tasks(self: &Arc<Self>, server: &str) -> Result<()> {
        let Some(target) = self.deps.servers.target_hash(server) else { return Ok(()) };
        for id in self.deps.calls.interrupted_tasks(server, &target).await? {
            let CallDetail { call, arguments, .. } = self.deps.calls.call(id).await?;
            // The view that waited for it is gone.
            if call.origin == Origin::View {
                continue;
            }
            let session = self.deps.sessions.to_continue(call.session, call.chat).await?;
            let live = self.deps.servers.get(server)?.connect_for(&session).await?;
            let Ok(tool) = live.catalog(false).await?.tool(server, &call.tool) else { continue };
            let caller = match (&call.app, call.chat) {
                // It may have begun in a headless gateway, where an app needs no acceptance.
                (Some(app), _) => Caller::for_app(Arc::new(AppConnection::new(app, false, session))),
                (None, Some(id)) => Caller::Chat { id, title: String::new(), session },
                (None, None) => Caller::Person(session),
            };
            let resolved = ResolvedCall::new(
                self.clone(),
                live,
                server.to_owned(),
                tool,
                json::Object::parse(&arguments, "The arguments")?,
                caller,
            );
            if self.deps.calls.adopt_call(id).await? {
                let gate = self.clone();
                self.deps.tasks.spawn(async move { gate.follow(CallRun::resume(resolved, call), |_| true).await });
            }
        }
        Ok(())
    }
}
