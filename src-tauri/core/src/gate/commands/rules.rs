//! Commands for rules, hooks and changed tools.

use futures::future::OptionFuture;
use serde_json::Value;
use wicket_base::paths::expand_home;
use wicket_base::phrase::Phrase;
use wicket_base::{Error, Result};
use wicket_policy::conditions::contradiction;
use wicket_policy::decision::summarize;
use wicket_policy::patterns::{is_pattern, matches};
use wicket_policy::pins::ToolChange;
use wicket_policy::routine::is_never_routine;
use wicket_policy::rules::{Condition, HookDraft, Origin, Rule, RuleDraft, RuleEffect, ToolVerdict};
use wicket_policy::tools::Claims;
use wicket_policy::words;

use super::warnings;
use crate::commands::commands;
use crate::gate::store::NewRule;
use crate::gate::types::Hook;
use crate::gate::{Gate, paths, pins, store};

const MAX_HOOK_SECONDS: f64 = 600.0;

commands! {
    Gate:
    save_rule(rule: RuleDraft, replaces: Option<i64>) -> Rule;
    check_rule(rule: RuleDraft) -> Vec<String>;
    describe_conditions(conditions: Vec<Condition>) -> Phrase;
    tool_verdict(server: String, tool: String) -> ToolVerdict;
    remove_rule(id: i64) -> ();
    save_hook(hook: HookDraft, replaces: Option<i64>) -> Hook;
    remove_hook(id: i64) -> ();
    tool_changes(server: String) -> Vec<ToolChange>;
    accept_tools(server: String, hashes: Vec<String>) -> ();
}

impl Gate {
    /// Puts the conditions of a rule that is being edited into words that follow "when".
    pub async fn describe_conditions(&self, conditions: Vec<Condition>) -> Result<Phrase> {
        Ok(Phrase::default().list(words::clauses(&conditions)))
    }

    /// Makes a rule, or edits the one with id `replaces`. Saving a paused rule makes it hold again.
    pub async fn save_rule(&self, mut rule: RuleDraft, replaces: Option<i64>) -> Result<Rule> {
        self.validate_rule(&mut rule).await?;
        // An edit keeps what the form cannot express, for as long as the rule is about the same tool.
        let old = OptionFuture::from(replaces.map(|id| self.rule(id)))
            .await
            .transpose()?
            .filter(|old| old.server == rule.server && old.tool == rule.tool);
        let new = NewRule {
            draft: &rule,
            chat: old.as_ref().filter(|old| old.origin == rule.origin).and_then(|old| old.chat),
            view: old.as_ref().filter(|old| old.origin == rule.origin).and_then(|old| old.view.as_deref()),
            definition_hash: old
                .as_ref()
                .filter(|_| rule.effect == RuleEffect::Allow)
                .and_then(|old| old.definition_hash.as_deref()),
            targets: self
                .targets()
                .into_iter()
                .filter(|(name, _)| matches(&rule.server, name))
                .map(|(_, target)| target)
                .collect(),
            replaces,
        };
        self.check_no_stricter_rule(&new).await?;
        let id = store::put_rule(&self.deps.db, new).await?;
        self.publish_rules().await?;
        self.rule(id).await
    }

    /// Why the rule may not do what its author means, judged by the servers, tools and folders that exist now.
    /// It can be saved all the same, since they may appear later.
    pub async fn check_rule(&self, mut rule: RuleDraft) -> Result<Vec<String>> {
        self.validate_rule(&mut rule).await?;
        let mut catalogs = Vec::new();
        for server in self.deps.servers.all().iter().filter(|server| matches(&rule.server, &server.name)) {
            catalogs.push(server.catalog().await?);
        }
        Ok(warnings::about(&rule, &catalogs, &paths::resolve))
    }

    /// What the rules decide for this tool, as its menu shows it.
    pub async fn tool_verdict(&self, server: String, tool: String) -> Result<ToolVerdict> {
        let listed = self.deps.servers.get(&server)?.catalog().await?.tool(&server, &tool)?;
        let pinned = store::pins(&self.deps.db, &server, Some(&tool)).await?;
        self.deps.pins.upgrade_rule_hashes(&server, &pinned).await?;
        let targets = Vec::from_iter(self.deps.servers.target_hash(&server).map(|target| (server.clone(), target)));
        let mut rules = store::rules(&self.deps.db, &targets).await?;
        let label = store::label(&self.deps.db, &server, &tool, listed.hash()).await?;
        let is_remote = self.deps.servers.get(&server)?.entry().is_ok_and(|entry| !entry.launch.shares_our_disk());
        if is_never_routine(listed.profile(&label), !is_remote) {
            rules.retain(|rule| {
                rule.broken || rule.effect != RuleEffect::Allow || !rule.conditions.contains(&Condition::Routine)
            });
        }
        Ok(summarize(
            &rules,
            &server,
            Claims { risk: listed.profile(&label).risk, ..listed.claims() },
            pins::pin_status(pinned.get(&tool), &listed),
            wicket_base::now(),
        ))
    }

    /// Refuses a rule that can never work, and puts any other in the form in which it is stored.
    async fn validate_rule(&self, rule: &mut RuleDraft) -> Result<()> {
        self.check_server_and_tool(&rule.server, &mut rule.tool).await?;
        if let Some(app) = &rule.app {
            crate::gate::types::check_app_name(app)?;
            if *rule.origin.get_or_insert(Origin::App) != Origin::App {
                return Err(Error::invalid("A rule for one app cannot be for another origin too."));
            }
        }
        let is_all = |pattern: &str| pattern.contains('*') && pattern.trim_matches(['*', '?']).is_empty();
        if rule.effect == RuleEffect::Allow
            && is_all(&rule.server)
            && rule.tool.as_deref().is_none_or(is_all)
            && rule.conditions.iter().all(|it| !narrows_calls(it))
        {
            return Err(Error::invalid("Wicket has no rule that allows everything.")
                .hint("Name a server or a tool, or add a condition."));
        } else if rule.effect != RuleEffect::Allow && rule.conditions.iter().any(Condition::is_safeguard) {
            return Err(Error::invalid("Only an allow rule can be for routine work or for known destinations.")
                .hint("What no allow rule covers asks anyway."));
        } else if rule.origin == Some(Origin::Server) {
            return Err(Error::invalid("Servers make no calls, so a rule cannot be for them."));
        } else if rule.expires_at.is_some_and(|end| end <= wicket_base::now()) {
            return Err(Error::invalid("The rule would have ended already.").hint("Choose a time in the future."));
        }
        rule.conditions = rule.conditions.drain(..).map(checked).collect::<Result<_>>()?;
        for condition in &mut rule.conditions {
            if let Condition::Project { folder } = condition {
                *folder = self.deps.projects.require(&expand_home(folder))?.path.to_string_lossy().into_owned();
            }
        }
        if let Some(key) = contradiction(&rule.conditions) {
            return Err(Error::invalid(format!(
                "The conditions on {key} exclude each other, so no call meets them all."
            ))
            .hint("Make one rule for each value or folder."));
        }
        Ok(())
    }

    /// Refuses a rule that would decide nothing, because a stricter rule covers the same calls.
    async fn check_no_stricter_rule(&self, new: &NewRule<'_>) -> Result<()> {
        let draft = new.draft;
        let is_stricter = |old: &Rule| {
            old.effect > draft.effect
                && Some(old.id) != new.replaces
                && old.expires_at.or(draft.expires_at).is_none()
                && (&old.server, &old.tool, &old.conditions) == (&draft.server, &draft.tool, &draft.conditions)
                && (old.origin, &old.app, old.chat, old.view.as_deref())
                    == (draft.origin, &draft.app, new.chat, new.view)
        };
        let Some(Rule { id, effect, .. }) = store::rules(&self.deps.db, &[]).await?.into_iter().find(is_stricter)
        else {
            return Ok(());
        };
        let does = if effect == RuleEffect::Deny { "denies" } else { "asks about" };
        Err(Error::invalid(format!("Rule {id} {does} the same calls, so this rule would have no effect."))
            .hint(format!("Edit or revoke rule {id} first, on the Rules page or with `wicket rule remove {id}`.")))
    }

    async fn rule(&self, id: i64) -> Result<Rule> {
        let rule = self.rules().await?.into_iter().find(|rule| rule.id == id);
        rule.ok_or_else(|| Error::invalid(format!("There is no rule {id}.")))
    }

    /// Checks that the server exists, since a misspelt name would make a deny rule or a hook protect nothing.
    async fn check_server_and_tool(&self, server: &str, tool: &mut Option<String>) -> Result<()> {
        tool.take_if(|tool| tool.is_empty() || tool == "*");
        self.deps.servers.reload().await?;
        if is_pattern(server) { Ok(()) } else { self.deps.servers.get(server).map(drop) }
    }

    pub async fn remove_rule(&self, id: i64) -> Result<()> {
        store::remove_rule(&self.deps.db, id).await?;
        self.publish_rules().await
    }

    /// Makes a hook, or replaces the one with id `replaces`.
    pub async fn save_hook(&self, mut hook: HookDraft, replaces: Option<i64>) -> Result<Hook> {
        self.check_server_and_tool(&hook.server, &mut hook.tool).await?;
        if hook.command.trim().is_empty() {
            return Err(Error::invalid("The hook has no command.")
                .hint("Give one that exits with 0 to pass a call and 2 to refuse it."));
        } else if !(hook.timeout > 0.0 && hook.timeout <= MAX_HOOK_SECONDS) {
            return Err(Error::invalid(format!(
                "A hook's timeout must be above 0 and at most {MAX_HOOK_SECONDS} seconds."
            )));
        }
        let id = store::put_hook(&self.deps.db, &hook, replaces).await?;
        self.deps.pins.publish().await?;
        Ok(Hook { id, settings: hook })
    }

    pub async fn remove_hook(&self, id: i64) -> Result<()> {
        store::remove_hook(&self.deps.db, id).await?;
        self.deps.pins.publish().await
    }

    /// The server's changed and new tools, as last listed.
    pub async fn tool_changes(&self, server: String) -> Result<Vec<ToolChange>> {
        self.deps.servers.get(&server)?;
        self.deps.pins.changes(&server).await
    }

    /// Accepts the changes with these hashes, which the caller has shown.
    pub async fn accept_tools(&self, server: String, hashes: Vec<String>) -> Result<()> {
        let accepted = self.deps.pins.accept(&server, &hashes).await;
        self.publish_rules().await?;
        accepted
    }
}

/// Whether a condition limits what a call may do, and not only where it is made or whom it reaches.
fn narrows_calls(condition: &Condition) -> bool {
    *condition == Condition::Routine
        || !(condition.is_safeguard() || matches!(condition, Condition::Project { .. } | Condition::Session { .. }))
}

/// Validates a condition and resolves its folder, so that the rule shows the place that it really covers.
fn checked(condition: Condition) -> Result<Condition> {
    match condition {
        Condition::Equals { key, .. } | Condition::Inside { key, .. } if key.is_empty() => {
            Err(Error::invalid("A condition names no argument.").hint("Give the argument's name, such as path."))
        }
        Condition::Equals { key, value } => match serde_json::from_str(&value) {
            Ok(Value::String(_) | Value::Number(_) | Value::Bool(_)) => Ok(Condition::Equals { key, value }),
            _ => Err(Error::invalid(format!("{key} can only be compared with text, a number, true or false."))),
        },
        Condition::Inside { key, folder } => {
            let real = paths::resolve(&expand_home(&folder).to_string_lossy())
                .map(|readings| readings.real.to_string_lossy().into_owned());
            let unusable =
                || Error::invalid(format!("{folder} cannot be resolved to a folder.")).hint("Give its full path.");
            Ok(Condition::Inside { key, folder: real.ok_or_else(unusable)? })
        }
        other => Ok(other),
    }
}
