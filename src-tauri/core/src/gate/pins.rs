//! Remembers each tool's definition and each server's instructions when first seen, and notices the changes that a person must accept.

use std::collections::HashMap;
use std::sync::Arc;

use wicket_base::events::Publisher;
use wicket_base::{Error, Result, json};
use wicket_mcp::catalog::{Catalog, Tool};
use wicket_mcp::facts::ServerFacts;
use wicket_policy::decision::PinStatus;
use wicket_policy::pins::{INSTRUCTIONS, ToolChange, definition_hash, needs_acceptance, parse};

use super::changes::GateChange;
use super::store;
use super::store::Pin;
use super::types::Safeguards;
use crate::db::Db;
use crate::servers::dependencies::CatalogListener;

pub(crate) fn pin_status(pin: Option<&Pin>, tool: &Tool) -> PinStatus {
    let Some(pin) = pin else { return PinStatus::New { since: i64::MAX } };
    match pin.accepted.as_ref().or(pin.first.as_ref()) {
        Some(known) if needs_acceptance(known, tool.definition.get()) => PinStatus::Changed,
        _ if pin.accepted.is_none() => PinStatus::New { since: pin.first_seen },
        _ => PinStatus::Accepted,
    }
}

/// Returns the pin as it should be now that `tool` has been seen. A change that needs no acceptance updates the pin, so
/// that a tool which has admitted more risk cannot go back unnoticed.
fn updated(pin: Option<&Pin>, tool: &Tool, is_first_listing: bool) -> Pin {
    let seen = Some(tool.definition.get().to_owned());
    let old = pin.cloned().unwrap_or_else(|| Pin::blank(&tool.summary.name));
    match pin_status(pin, tool) {
        PinStatus::Changed => Pin { pending: seen, ..old },
        PinStatus::New { .. } if !is_first_listing => Pin { first: seen.clone(), pending: seen, ..old },
        _ => Pin { accepted: seen, pending: None, ..old },
    }
}

/// Writes instructions as a definition, so that they are compared, shown and accepted as a tool is.
fn as_definition(instructions: Option<&str>) -> String {
    instructions.map_or_else(|| "{}".to_owned(), |text| serde_json::json!({"instructions": text}).to_string())
}

/// Returns the pin of a server's instructions as it should be now. A server that drops them needs no acceptance.
fn updated_instructions(pin: Option<&Pin>, instructions: Option<&str>) -> Pin {
    let old = pin.cloned().unwrap_or_else(|| Pin::blank(INSTRUCTIONS));
    let seen = as_definition(instructions);
    match &old.accepted {
        Some(known) => {
            Pin { pending: (instructions.is_some() && needs_acceptance(known, &seen)).then_some(seen), ..old }
        }
        None => Pin { accepted: Some(seen), ..old },
    }
}

impl super::Gate {
    /// Whether these are the server's instructions as they were first seen or last accepted.
    pub(crate) async fn accepts_instructions(&self, server: &str, instructions: &str) -> Result<bool> {
        let pin = store::pins(&self.deps.db, server, Some(INSTRUCTIONS)).await?.remove(INSTRUCTIONS);
        let accepted = pin.and_then(|pin| pin.accepted);
        Ok(accepted.is_some_and(|known| !needs_acceptance(&known, &as_definition(Some(instructions)))))
    }
}

pub(super) fn change(pin: &Pin, seen: &str) -> ToolChange {
    let before = pin.accepted.clone().or_else(|| pin.first.clone().filter(|first| first != seen));
    ToolChange::between(&pin.tool, before, seen)
}

pub(crate) struct Pins {
    pub db: Arc<Db>,
    pub publisher: Publisher<GateChange>,
}

#[async_trait::async_trait]
impl CatalogListener for Pins {
    async fn on_listed(&self, server: &str, facts: &ServerFacts, catalog: &Catalog) -> Result<()> {
        self.compare(server, facts, catalog).await
    }
}

impl Pins {
    /// Version 0.1.0 bound a rule to a hash that included the tool's icons. Only the pinned definition can turn that into
    /// the hash without them, so this must run before a pin moves.
    pub async fn upgrade_rule_hashes(&self, server: &str, pins: &HashMap<String, Pin>) -> Result<()> {
        if !pins.values().flat_map(|pin| pin.accepted.iter().chain(&pin.first)).any(|text| text.contains(r#""icons""#))
        {
            return Ok(());
        }
        for rule in store::rules(&self.db, &[]).await?.into_iter().filter(|rule| rule.server == server) {
            let (Some(old), Some(pin)) = (rule.definition_hash, rule.tool.and_then(|tool| pins.get(&tool))) else {
                continue;
            };
            let made_for =
                pin.accepted.iter().chain(&pin.first).map(|text| parse(text)).find(|it| json::hash(it) == old);
            if let Some(new) = made_for.map(definition_hash).filter(|new| *new != old) {
                store::replace_rule_hash(&self.db, rule.id, &old, &new).await?;
            }
        }
        Ok(())
    }

    /// Compares a fresh listing with the pins. A tool that goes away keeps its pin, in case it comes back changed.
    pub async fn compare(&self, server: &str, facts: &ServerFacts, catalog: &Catalog) -> Result<()> {
        let pins: HashMap<String, Pin> = store::pins(&self.db, server, None).await?;
        self.upgrade_rule_hashes(server, &pins).await?;
        let is_first_listing = pins.is_empty();
        let listed = catalog.tools.iter().map(|(name, tool)| updated(pins.get(name), tool, is_first_listing));
        let gone = pins
            .values()
            .filter(|pin| pin.tool != INSTRUCTIONS && !catalog.tools.contains_key(&pin.tool))
            .map(|pin| Pin { pending: None, ..pin.clone() });
        let instructions = updated_instructions(pins.get(INSTRUCTIONS), facts.instructions.as_deref());
        let changed: Vec<Pin> =
            listed.chain(gone).chain([instructions]).filter(|pin| pins.get(&pin.tool) != Some(pin)).collect();
        if changed.is_empty() {
            return Ok(());
        }
        store::put_pins(&self.db, server, &changed).await?;
        self.publish().await
    }

    pub async fn changes(&self, server: &str) -> Result<Vec<ToolChange>> {
        let pins = store::pins(&self.db, server, None).await?;
        let mut changes: Vec<ToolChange> =
            pins.values().filter_map(|pin| Some(change(pin, pin.pending.as_ref()?))).collect();
        changes.sort_by(|a, b| a.tool.cmp(&b.tool));
        Ok(changes)
    }

    /// Accepts the pending definitions that have these hashes. Rules made for the old ones carry over.
    pub async fn accept(&self, server: &str, hashes: &[String]) -> Result<()> {
        let hashes: std::collections::HashSet<&String> = hashes.iter().collect();
        let mut shown = self.changes(server).await?;
        shown.retain(|change| hashes.contains(&change.hash));
        store::accept_pins(&self.db, server, &shown).await?;
        self.publish().await?;
        if shown.len() < hashes.len() {
            return Err(Error::invalid(format!("Some tools of {server} are no longer as you saw them."))
                .hint("Review the changes again."));
        }
        Ok(())
    }

    /// Shows front ends the hooks, the unaccepted tools, the destinations and the labels as they stand in the store.
    pub async fn publish(&self) -> Result<()> {
        let safeguards = Safeguards {
            hooks: store::hooks(&self.db).await?,
            unaccepted: store::unaccepted(&self.db).await?,
            destinations: store::destinations(&self.db, None).await?,
            labels: store::labels(&self.db).await?,
        };
        self.publisher.publish(GateChange::Safeguards { safeguards });
        Ok(())
    }
}
