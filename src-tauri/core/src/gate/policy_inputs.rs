//! Caches the rules, pin and hooks for one tool until any process changes the store.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use wicket_base::Result;
use wicket_config::settings::ServerEntry;
use wicket_policy::rules::Rule;

use super::store::Pin;
use super::types::Hook;
use super::{ResolvedCall, store};
use crate::db::Stamp;
use crate::servers::Connection;

/// What a decision reads from the store. It exists only for a server that has consent.
pub(super) struct PolicyInputs {
    pub rules: Vec<Rule>,
    pub pin: Option<Pin>,
    pub hooks: Vec<Hook>,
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
        if let Some(policy_inputs) = known.filter(|it| it.stamp == stamp && it.live.ptr_eq(&live) && it.entry == entry)
        {
            return Ok(policy_inputs);
        }
        gate.deps.sessions.reload().await?;
        let rules = gate.rules_of(&self.server).await?;
        let pin = store::pins(&gate.deps.db, &self.server, Some(name)).await?.remove(name);
        let hooks = store::hooks(&gate.deps.db).await?;
        // Consent is checked last. A rename moves it together with the rules, so the rules above are not what a
        // rename in another process has left behind.
        self.live.run.check_consent().await?;
        let policy_inputs = Arc::new(PolicyInputs { rules, pin, hooks, stamp, live, entry });
        let mut known = gate.policy_inputs.0.lock();
        known.retain(|_, policy_inputs| policy_inputs.stamp == stamp);
        known.insert(key, policy_inputs.clone());
        Ok(policy_inputs)
    }
}
