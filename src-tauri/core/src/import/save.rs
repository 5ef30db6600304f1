//! Saves the servers that the person chose from a review.

use std::path::PathBuf;

use wicket_base::tasks::blocking;
use wicket_base::{Error, Result};
use wicket_config::bundle;
use wicket_config::import::Draft;

use super::Imports;
use super::review::Plan;
use super::types::{ImportChoice, Imported, Novelty, Suggestion};
use crate::commands::commands;
use crate::gate;
use crate::gate::store::NewRule;

commands! {
    Imports:
    save_import(id: u64, choices: Vec<ImportChoice>, consent: bool) -> Vec<Imported>;
}

impl Imports {
    /// Saves the chosen servers with their rules. With `consent`, the caller has shown the person all of each.
    /// Without it, they wait for consent like entries written by hand.
    pub async fn save_import(&self, id: u64, choices: Vec<ImportChoice>, consent: bool) -> Result<Vec<Imported>> {
        let reading = self.readings.get(id)?;
        // The lock is taken first, so that no other Wicket process takes a name in between.
        let edit = self.setup.edit(|_| Ok(())).await?;
        let mut names = self.setup.taken_names();
        let mut outcomes = Vec::new();
        let mut entries = Vec::new();
        let mut unpacked = Vec::new();
        for (plan, draft) in self.plan(&reading, &choices).await?.into_iter().zip(&reading.drafts) {
            let Some(choice) = choices.iter().find(|choice| choice.key == plan.candidate.key) else { continue };
            let name = &plan.candidate.name;
            let is_new = !matches!(plan.candidate.novelty, Novelty::Duplicate { .. });
            let saved = match &plan.candidate.problem {
                Some(problem) => Err(problem.clone()),
                None if is_new => {
                    self.prepare(&plan, draft, choice, consent).await.map(|folder| unpacked.extend(folder))
                }
                None if names.contains(name) => self.save_policy(&plan, choice).await,
                None => Err(Error::invalid(format!("It is the same as {name}, which was not saved."))),
            };
            let added = is_new && saved.is_ok();
            outcomes.push(Imported { key: choice.key, name: name.clone(), added, error: saved.err() });
            if added {
                names.insert(name.clone());
                entries.push((plan.candidate.name, plan.candidate.entry));
            }
        }
        let written = async {
            if !entries.is_empty() {
                edit.and(|document| entries.iter().for_each(|(name, entry)| document.put(name, entry)))?.save().await?;
            }
            Ok(())
        };
        if let Err(error) = written.await {
            blocking(move || bundle::remove(&unpacked)).await?;
            return Err(error);
        }
        self.reloader.reload().await?;
        entries.iter().filter(|_| consent).for_each(|(name, _)| self.servers.try_out(name));
        Ok(outcomes)
    }

    /// Does all that comes before a new entry is written. Returns the folder that it unpacked.
    async fn prepare(
        &self,
        plan: &Plan,
        draft: &Draft,
        choice: &ImportChoice,
        consent: bool,
    ) -> Result<Option<PathBuf>> {
        let candidate = &plan.candidate;
        if let Some(field) =
            candidate.fields.iter().find(|field| consent && field.unanswered && !candidate.entry.disabled)
        {
            return Err(Error::invalid(format!("{} needs a value for {}.", candidate.name, field.label))
                .hint("Enter it, or add the server without starting it."));
        }
        let archive = draft.bundle.clone();
        let folder = blocking(move || archive.map_or(Ok(None), |archive| archive.unpack())).await?;
        let prepared = async {
            self.setup.register_server(&candidate.name, &candidate.entry.launch, &plan.secrets).await?;
            // The rules are saved before the consent, so that the server never runs without its deny rules.
            self.save_policy(plan, choice).await?;
            if consent {
                self.setup.consent_to(&candidate.name, &candidate.entry.launch, choice.allow_read_only).await?;
            }
            Ok(())
        };
        match prepared.await {
            Ok(()) => Ok(folder),
            Err(error) => blocking(move || bundle::remove(folder.as_slice())).await.and(Err(error)),
        }
    }

    async fn save_policy(&self, plan: &Plan, choice: &ImportChoice) -> Result<()> {
        let candidate = &plan.candidate;
        let db = &self.db;
        let target = self.servers.target_hash(&candidate.name).unwrap_or_else(|| candidate.entry.launch.target_hash());
        let mut rules: Vec<_> = candidate.rules.iter().collect();
        for (_, offer) in candidate.offers.iter().enumerate().filter(|(index, _)| choice.offers.contains(index)) {
            match offer {
                Suggestion::Rule { rule } => rules.push(rule),
                Suggestion::Hook { hook } => drop(gate::store::put_hook(db, hook, None).await?),
            }
        }
        for draft in rules {
            let targets = vec![target.clone()];
            gate::store::put_rule(
                db,
                NewRule { draft, chat: None, view: None, definition_hash: None, targets, replaces: None },
            )
            .await?;
        }
        Ok(())
    }
}
