//! Turns the feed's events into the notices that make the gateway look again at what its apps can see.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::broadcast::Receiver;
use wicket_mcp::changes::ClientChange;
use wicket_policy::rules::Rule;

use crate::feed::state::{Change, Event};
use crate::gate::Gate;
use crate::gate::changes::GateChange;
use crate::gateway::Gateway;
use crate::gateway::notices::Notice;

pub(super) async fn forward(rules: Vec<Rule>, mut events: Receiver<Event>, gate: Arc<Gate>, gateway: Arc<Gateway>) {
    let mut known_rules = without_last_use(rules);
    loop {
        // A rule expires with no event, and may have hidden a tool.
        let time_left = |rule: &Rule| u64::try_from(rule.expires_at? - wicket_base::now()).ok();
        let next_end = known_rules.iter().filter_map(time_left).min();
        let wait = next_end.map_or(Duration::MAX, |left| Duration::from_millis(left + 1));
        let Ok(event) = tokio::time::timeout(wait, events.recv()).await else {
            gateway.notify(Notice::Lists);
            continue;
        };
        let notice = match event.map(|event| event.change) {
            Ok(Change::Client(ClientChange::ResourceUpdated { instance, uri, .. })) => {
                Notice::Updated { instance, uri }
            }
            Ok(Change::Inbox(_)) => Notice::Questions,
            Ok(Change::Gate(GateChange::Rules { rules })) => {
                let rules = without_last_use(rules);
                if rules == known_rules {
                    continue;
                }
                known_rules = rules;
                Notice::Lists
            }
            Ok(Change::Servers(_) | Change::Gate(_) | Change::Gateway { .. } | Change::Projects { .. }) => {
                Notice::Lists
            }
            Ok(_) => continue,
            // Events were missed, so anything may have changed.
            Err(_) => {
                gateway.notify(Notice::Questions);
                known_rules = without_last_use(gate.rules().await.unwrap_or_default());
                Notice::Lists
            }
        };
        gateway.notify(notice);
    }
}

/// Each call updates its rule's last use, which changes no list.
fn without_last_use(rules: Vec<Rule>) -> Vec<Rule> {
    rules.into_iter().map(|rule| Rule { last_used_at: None, ..rule }).collect()
}
