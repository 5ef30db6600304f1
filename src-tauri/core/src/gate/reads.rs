//! Checks and records the reads of resources and prompts that apps and views make.

use std::sync::Arc;

use serde_json::Value;
use tokio_util::sync::CancellationToken;
use wicket_base::{ErrorCode, Result};
use wicket_policy::decision;
use wicket_policy::decision::PolicyDecision;
use wicket_policy::rules::Origin;
use wicket_policy::tools::Risk;

use super::call_run::{cancelled, refusal};
use super::{AppConnection, Caller, Gate, store};
use crate::activity::types::{Call, CallKind, Outcome, Verdict};
use crate::servers::Server;

impl Gate {
    /// Whether a rule denies this app the whole server, and with it the resources and prompts.
    pub(crate) async fn denies_server(&self, connection: &Arc<AppConnection>, server: &str) -> Result<bool> {
        Ok(decision::denial_of_server(&self.rules_of(server).await?, server, Origin::App, Some(&connection.app), None)
            .is_some())
    }

    /// Returns those of the servers that no rule [denies](Self::denies_server) this app. It reads the rules only once.
    pub(crate) async fn undenied(&self, app: &str, mut servers: Vec<Arc<Server>>) -> Result<Vec<Arc<Server>>> {
        self.reload_apps().await?;
        // Only an allow rule depends on its server's target.
        let rules = store::rules(&self.deps.db, &[]).await?;
        servers.retain(|it| decision::denial_of_server(&rules, &it.name, Origin::App, Some(app), None).is_none());
        Ok(servers)
    }

    /// Returns a refusal if the current rules or the app's access deny this caller the whole server.
    async fn denial(&self, caller: &Caller, server: &str) -> Result<Option<PolicyDecision>> {
        let rules = self.rules_of(server).await?;
        Ok(self
            .access_refusal(caller, server)
            .or_else(|| decision::denial_of_server(&rules, server, caller.origin(), caller.app(), caller.view())))
    }

    /// Reads a resource or gets a prompt, and records that. The result is JSON text, with secrets masked.
    pub(crate) async fn fetch(
        &self,
        caller: &Caller,
        server: &str,
        kind: CallKind,
        params: &Value,
        client_cancel: &CancellationToken,
    ) -> Result<String> {
        let (method, key) = if kind == CallKind::Read { ("resources/read", "uri") } else { ("prompts/get", "name") };
        let calls = &self.deps.calls;
        let masks = &self.deps.secrets.masks;
        self.deps.servers.reload().await?;
        self.deps.sessions.reload().await?;
        self.deps.secrets.learn_all().await;
        let mut call = Call {
            session: Some(caller.session().id),
            app: caller.app().map(str::to_owned),
            risk: Risk::ReadOnly,
            verdict: Verdict::Allowed,
            reason: "No rule denies the server.".into(),
            outcome: Outcome::Running,
            ..Call::asked(kind, server, &masks.text(params[key].as_str().unwrap_or_default()), caller.origin())
        };
        if let Some(denial) = self.denial(caller, server).await? {
            call.verdict = Verdict::Refused;
            call.outcome = Outcome::NotRun;
            call.error = Some(refusal(&denial));
            call.reason = denial.reason;
            call.rule = denial.rule;
        }
        call.id = calls.insert_call(&masks.apply(call.clone()), "", &masks.json(&params.to_string())).await?;
        calls.show(masks.apply(call.clone()));
        if let Some(error) = call.error {
            return Err(error);
        }
        let fetching = Box::pin(async {
            self.deps.sessions.wait_while_paused(caller.session()).await?;
            caller.session().check_folder(true)?;
            let live = self.deps.servers.get(server)?.connect_for(caller.session()).await?;
            live.run.check_consent().await?;
            self.deps.secrets.require_complete_masks().await?;
            // The server may have taken minutes to start.
            if let Some(denial) = self.denial(caller, server).await? {
                return Err(refusal(&denial));
            }
            caller.connection().inspect(|connection| connection.note_source(server));
            live.client.fetch(method, params).await
        });
        let fetched = client_cancel.run_until_cancelled(fetching).await.unwrap_or_else(|| Err(cancelled()));
        call.outcome = match fetched.as_ref().map_err(|error| error.code) {
            Ok(_) => Outcome::Ok,
            Err(ErrorCode::Cancelled) => Outcome::Cancelled,
            Err(ErrorCode::TimedOut) => Outcome::TimedOut,
            Err(_) => Outcome::Failed,
        };
        (call.error, call.duration_ms) = (fetched.as_ref().err().cloned(), Some(wicket_base::now() - call.started_at));
        let call = masks.apply(call);
        calls.update_call(&call, None).await?;
        calls.show(call);
        fetched.map(|result| masks.json(result.get()).into_owned()).map_err(|error| masks.error(error))
    }
}
