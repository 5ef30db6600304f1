//! A call that has been resolved and validated, and the facts by which it is judged.

use std::collections::HashSet;
use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::Value;
use tokio::sync::OnceCell;
use wicket_base::{Result, json};
use wicket_mcp::catalog::Tool;
use wicket_policy::decision::{Facts, PinStatus, PolicyAction, PolicyDecision};
use wicket_policy::labels::{Hints, Label};
use wicket_policy::offers::Choice;
use wicket_policy::routine::{self, Work};
use wicket_policy::rules::Origin;
use wicket_policy::{decision, offers, patterns};

use super::policy_inputs::PolicyInputs;
use super::{Caller, Gate, hooks, pins, store};
use crate::activity::file_changes::Undoability;
use crate::activity::types::Call;
use crate::inbox::approval::Approval;
use crate::servers::Connection;

pub(super) struct ResolvedCall {
    pub gate: Arc<Gate>,
    pub live: Arc<Connection>,
    pub server: String,
    pub tool: Arc<Tool>,
    pub arguments: json::Object,
    pub caller: Caller,
    /// The hints of the person's label, as they were when the policy's inputs were last read.
    pub labelled: Mutex<Option<Hints>>,
    /// The ids of the hooks that have run, so that each sees these arguments once.
    hooks_consulted: Mutex<HashSet<i64>>,
    /// The decision of a hook that said to ask. It applies each time that the call is decided again.
    objection: Mutex<Option<PolicyDecision>>,
    /// It is `None` for a call that only reads.
    pub(super) undoability: OnceCell<Option<Undoability>>,
}

/// The facts that need neither arguments nor the store.
pub(super) fn bare_facts<'a>(server: &'a str, tool: &'a Tool, caller: &'a Caller, pin_status: PinStatus) -> Facts<'a> {
    Facts {
        server,
        tool: &tool.summary.name,
        definition_hash: "",
        risk: tool.summary.risk,
        pin_status,
        visibility: tool.visibility,
        arguments: &Value::Null,
        resolve: &|_| None,
        origin: caller.origin(),
        chat: caller.chat(),
        app: caller.app(),
        view: caller.view(),
        is_view_in_app: caller.is_view_in_app(),
        is_allowed_while_open: false,
        is_authors_run: false,
        data_sources: &[],
        work: None,
        now: wicket_base::now(),
    }
}

impl ResolvedCall {
    pub fn new(
        gate: Arc<Gate>,
        live: Arc<Connection>,
        server: String,
        tool: Arc<Tool>,
        arguments: json::Object,
        caller: Caller,
    ) -> Arc<Self> {
        Arc::new(Self {
            gate,
            live,
            server,
            tool,
            arguments,
            caller,
            labelled: Mutex::default(),
            hooks_consulted: Mutex::default(),
            objection: Mutex::default(),
            undoability: OnceCell::new(),
        })
    }

    pub fn with_arguments(&self, arguments: json::Object) -> Arc<Self> {
        Self::new(
            self.gate.clone(),
            self.live.clone(),
            self.server.clone(),
            self.tool.clone(),
            arguments,
            self.caller.clone(),
        )
    }

    /// Returns text that is equal for calls of one definition with the same arguments.
    pub fn fingerprint(&self) -> String {
        [self.tool.hash(), self.arguments.raw.get()].concat()
    }

    fn is_authors_run(&self) -> bool {
        self.caller.origin() == Origin::Person && self.live.run.current_entry().is_ok_and(|entry| entry.watch.is_some())
    }

    fn facts<'a>(&'a self, pin_status: PinStatus, work: &'a Work<'a>) -> Facts<'a> {
        let bare = bare_facts(&self.server, &self.tool, &self.caller, pin_status);
        let resolve = work.disk.map_or(bare.resolve, |disk| disk.resolve);
        let is_allowed_while_open = self.caller.view_connection().is_some_and(|view_connection| {
            view_connection.is_allowed(self.tool.hash())
                && view_connection.target_hash == self.live.run.entry.launch.target_hash()
        });
        Facts {
            definition_hash: self.tool.hash(),
            arguments: &self.arguments.value,
            risk: work.tool.risk,
            resolve,
            data_sources: work.data_sources,
            work: Some(work),
            is_allowed_while_open,
            is_authors_run: self.is_authors_run(),
            ..bare
        }
    }

    /// Returns the other servers whose data could leave through this tool.
    pub async fn data_sources(&self) -> Result<Vec<String>> {
        let mut sources = match &self.caller {
            // A view has seen nothing that its own server has not.
            Caller::Person(_) | Caller::View(_) => Vec::new(),
            Caller::Chat { id, .. } => store::chat_sources(&self.gate.deps.db, *id).await?,
            Caller::App { connection, .. } => connection.sources_of_session(&self.gate.deps.calls).await?,
        };
        sources.retain(|source| *source != self.server);
        Ok(if self.hints().is_closed { Vec::new() } else { sources })
    }

    /// Decides the call without running hooks.
    async fn decide_by_rules(&self, policy_inputs: &PolicyInputs) -> Result<PolicyDecision> {
        let found = self.circumstances(policy_inputs, policy_inputs.has_safeguards).await?;
        let pin_status = pins::pin_status(policy_inputs.pin.as_ref(), &self.tool);
        let decide = |work: &Work| decision::decide(&policy_inputs.rules, &self.facts(pin_status, work));
        Ok(self.with_work(policy_inputs, &found, decide))
    }

    /// Decides the call from `mcp.json`, consent, pins, rules and hooks as they are at this moment.
    pub async fn decide(&self) -> Result<PolicyDecision> {
        let is_due = |hook: &&super::types::Hook| {
            patterns::matches(&hook.settings.server, &self.server)
                && hook.settings.tool.as_deref().is_none_or(|tool| patterns::matches(tool, &self.tool.summary.name))
                && self.hooks_consulted.lock().insert(hook.id)
        };
        let mut must_check_masks = self.caller.origin() != Origin::Person;
        // A hook may take minutes, so the rules are read again after each.
        loop {
            let policy_inputs = self.policy_inputs().await?;
            // The tool's label says whether it needs a copy. Making one may take a while, so the rules are read again.
            if !self.undoability.initialized() && self.undoability().await?.is_some() {
                continue;
            }
            if let Some(refusal) = self.gate.access_refusal(&self.caller, &self.server) {
                return Ok(refusal);
            }
            let decision = self.decide_by_rules(&policy_inputs).await?;
            if decision.action == PolicyAction::Refuse {
                return Ok(decision);
            }
            let secrets = &self.gate.deps.secrets;
            if std::mem::take(&mut must_check_masks) && secrets.has_missed_secrets() {
                match secrets.require_complete_masks().await {
                    // The person may have taken a while to unlock the keychain, so the rules are read again.
                    Ok(()) => continue,
                    Err(error) => return Ok(PolicyDecision::new(PolicyAction::Refuse, error.message)),
                }
            }
            let Some(hook) = policy_inputs.hooks.iter().find(is_due) else {
                return Ok(self.objection.lock().clone().unwrap_or(decision));
            };
            match hooks::consult(hook, self).await {
                Some(refusal) if refusal.action == PolicyAction::Refuse => return Ok(refusal),
                Some(asked) => *self.objection.lock() = Some(asked),
                None => {}
            }
        }
    }

    /// Builds the approval question, with the choices that would cover this call.
    pub async fn approval(&self, call: &Call, may_remember: bool) -> Result<Approval> {
        let inputs = self.policy_inputs().await?;
        let pin_status = pins::pin_status(inputs.pin.as_ref(), &self.tool);
        let found = self.circumstances(&inputs, true).await?;
        let catalog = self.live.catalog(false).await?;
        let no_label = Label::default();
        let tools: Vec<_> = catalog.tools.values().map(|tool| tool.profile(&no_label)).collect();
        let (choices, objection) = self.with_work(&inputs, &found, |work| match may_remember {
            true => {
                let facts = self.facts(pin_status, work);
                (offers::choices(&inputs.rules, &facts, offers::is_like_browser(&tools)), routine::judge(work).err())
            }
            false => (vec![Choice::once()], None),
        });
        let decided =
            self.with_work(&inputs, &found, |work| decision::decide(&inputs.rules, &self.facts(pin_status, work)));
        let sightings = self.sightings(&found.destinations).await?;
        Ok(Approval {
            call: call.id,
            tool: call.tool.clone(),
            risk: call.risk,
            origin: call.origin,
            asker: self.caller.title(),
            project: self.caller.session().project().map(|project| project.name),
            preview: None,
            undoability: self.undoability().await?.cloned(),
            reason: call.reason.clone(),
            arguments: self.arguments.raw.get().to_owned(),
            schema: self.tool.detail().input_schema,
            not_routine: objection
                .as_ref()
                .filter(|objection| !call.reason.to_lowercase().contains(&objection.to_string().to_lowercase()))
                .map(decision::not_routine),
            choices,
            how_to_allow: self.how_to_allow(may_remember, decided.objection.as_ref()),
            destinations: found.destinations,
            sightings,
            change: (inputs.pin.as_ref())
                .filter(|_| pin_status == PinStatus::Changed)
                .map(|pin| Box::new(pins::change(pin, self.tool.definition.get()))),
            data_sources: found.data_sources,
        })
    }
}
