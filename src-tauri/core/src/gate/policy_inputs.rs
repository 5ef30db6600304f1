//! Caches the rules, pin, label, hooks and destinations for one tool until any process changes the store.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use wicket_base::Result;
use wicket_config::settings::ServerEntry;
use wicket_policy::labels::{Hints, Label};
use wicket_policy::patterns::matches;
use wicket_policy::rules::{Condition, Rule};

use super::store::Pin;
use super::types::Hook;
use super::{ResolvedCall, store};
use crate::db::Stamp;
use crate::servers::Connection;

/// What a decision reads from the store. It exists only for a server that has consent.
pub(super) struct PolicyInputs {
    /// The rules that name this server and this tool.
    pub rules: Vec<Rule>,
    /// Whether one of them needs the call's paths and destinations.
    pub has_safeguards: bool,
    pub label: Label,
    pub remembered: HashSet<String>,
    pub pin: Option<Pin>,
    pub hooks: Vec<Hook>,
    definition_hash: String,
    stamp: Stamp,
    live: Weak<Connection>,
    entry: ServerEntry,
}

/// The cached inputs, by instance and tool.
#[derive(Default)]
pub(super) struct PolicyInputCache(Mutex<HashMap<(u32, String), Arc<PolicyInputs>>>);

impl ResolvedCall {
    /// Returns the current inputs. While nothing has changed, that costs one query.
    pub async fn policy_inputs(&self) -> Result<Arc<PolicyInputs>> {
        let inputs = self.load_policy_inputs().await?;
        *self.labelled.lock() = inputs.label.hints;
        Ok(inputs)
    }

    /// The person's label as it was when the inputs were last read, or else the tool's own hints.
    pub fn hints(&self) -> Hints {
        let claimed = Hints { risk: self.tool.summary.risk, is_closed: self.tool.signature().is_closed };
        self.labelled.lock().unwrap_or(claimed)
    }

    async fn load_policy_inputs(&self) -> Result<Arc<PolicyInputs>> {
        let gate = &self.gate;
        let name = &self.tool.summary.name;
        gate.deps.servers.reload().await?;
        // The stamp is taken first, so that a write during the reads below makes the next call read again.
        let stamp = gate.deps.db.stamp().await?;
        gate.deps.secrets.learn_as_of(stamp.0).await;
        let entry = self.live.run.current_entry()?;
        let key = (self.live.run.instance.id, name.clone());
        let known = gate.policy_inputs.0.lock().get(&key).cloned();
        let live = Arc::downgrade(&self.live);
        if let Some(policy_inputs) = known.filter(|it| {
            it.stamp == stamp && it.definition_hash == self.tool.hash() && it.live.ptr_eq(&live) && it.entry == entry
        }) {
            return Ok(policy_inputs);
        }
        gate.deps.sessions.reload().await?;
        let mut rules = gate.rules_of(&self.server).await?;
        rules.retain(|rule| {
            matches(&rule.server, &self.server) && rule.tool.as_deref().is_none_or(|it| matches(it, name))
        });
        let has_safeguards = rules.iter().flat_map(|rule| &rule.conditions).any(Condition::is_safeguard);
        let label = store::label(&gate.deps.db, &self.server, name, self.tool.hash()).await?;
        let remembered = store::destinations(&gate.deps.db, Some(&self.server)).await?;
        let remembered = remembered.into_iter().map(|destination| destination.value).collect();
        let pin = store::pins(&gate.deps.db, &self.server, Some(name)).await?.remove(name);
        let hooks = store::hooks(&gate.deps.db).await?;
        // Consent is checked last. A rename moves it together with the rules, so the rules above are not what a
        // rename in another process has left behind.
        self.live.run.check_consent().await?;
        let policy_inputs = Arc::new(PolicyInputs {
            rules,
            has_safeguards,
            label,
            remembered,
            definition_hash: self.tool.hash().to_owned(),
            pin,
            hooks,
            stamp,
            live,
            entry,
        });
        let mut known = gate.policy_inputs.0.lock();
        known.retain(|_, policy_inputs| policy_inputs.stamp == stamp);
        known.insert(key, policy_inputs.clone());
        Ok(policy_inputs)
    }
}
