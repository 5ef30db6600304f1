//! `wicket rule`: adds, lists and removes rules.

mod destinations;
mod draft;
mod hooks;
mod labels;
mod target;

use std::path::Path;

use clap::Subcommand;
use jiff::tz::TimeZone;
use wicket_core::Host;
use wicket_core::api::{Condition, Rule, RuleDraft, RuleEffect, clauses};

pub use self::destinations::DestinationCommand;
use self::draft::NewRule;
pub use self::hooks::HookCommand;
pub use self::labels::LabelCommand;
use super::{Format, help};
use crate::exit::{Result, Stop};
use crate::session;
use crate::terminal::{
    Cell, Tone, cell, local_time, note, one_line, phrase, print, print_json, print_line, table, warn, word,
};

#[derive(Subcommand)]
pub enum RuleCommand {
    /// Run these calls without asking
    #[command(after_help = help::RULE_ALLOW)]
    Allow(NewRule),
    /// Always ask before these calls
    #[command(after_help = help::RULE_ASK)]
    Ask(NewRule),
    /// Refuse these calls, even with --yes
    #[command(after_help = help::RULE_DENY)]
    Deny(NewRule),
    /// List the rules
    List(Format),
    /// Remove a rule
    Remove {
        /// The rule's id, as `wicket rule list` shows it
        id: i64,
    },
}

impl RuleCommand {
    pub async fn run(self, host: &Host) -> Result {
        match self {
            Self::Allow(rule) => add(host, rule, RuleEffect::Allow).await,
            Self::Ask(rule) => add(host, rule, RuleEffect::Ask).await,
            Self::Deny(rule) => add(host, rule, RuleEffect::Deny).await,
            Self::List(format) => list(host, format).await,
            Self::Remove { id } => {
                let hinted = |error| Stop::from(error).hint("`wicket rule list` shows the rules and their ids.");
                host.gate.remove_rule(id).await.map_err(hinted)?;
                print_line(&format!("Removed rule {id}.")).await
            }
        }
    }
}

async fn add(host: &Host, new: NewRule, effect: RuleEffect) -> Result {
    let before = host.snapshot().rules;
    let draft = new.draft(host, effect).await?;
    if effect == RuleEffect::Allow {
        accept_project(host, &draft).await?;
    }
    let warnings = host.gate.check_rule(draft.clone()).await?;
    let rule = host.gate.save_rule(draft, None).await?;
    warnings.iter().for_each(|warning| warn(warning));
    let after = host.snapshot().rules;
    for old in before.iter().filter(|old| old.expires_at.is_none() && after.iter().all(|kept| kept.id != old.id)) {
        crate::terminal::note(format_args!("It replaces rule {}, which said {}.", old.id, word(old.effect)));
    }
    if new.format.json {
        return print_json(&rule).await;
    }
    let target = target::text(&rule.server, &rule.tool);
    let notes = notes(&rule);
    let notes = if notes.is_empty() { notes } else { format!(" ({notes})") };
    print_line(&format!("Added rule {}: {} {target} for {}{notes}", rule.id, word(effect), phrase(&rule.callers())))
        .await
}

/// Accepts the rule's folder as a project, unless it is in one or the rule would be refused anyway.
async fn accept_project(host: &Host, draft: &RuleDraft) -> Result {
    let Some(folder) = draft.conditions.iter().find_map(Condition::project).map(Path::new) else { return Ok(()) };
    if host.projects.require(folder).is_err() {
        let mut anywhere = draft.clone();
        anywhere.conditions.retain(|condition| condition.project().is_none());
        host.gate.check_rule(anywhere).await?;
        let project = host.projects.add_project(folder.to_owned(), None).await?;
        note(one_line(&format!("Accepted {} as a project.", project.path.display())));
    }
    Ok(())
}

async fn list(host: &Host, format: Format) -> Result {
    // Whether a rule is paused depends on mcp.json.
    session::servers(host)?;
    let rules = host.snapshot().rules;
    if format.json {
        return print_json(&rules).await;
    }
    if rules.is_empty() {
        note("No rules yet. `wicket rule allow SERVER/TOOL` adds one.");
        return Ok(());
    }
    let zone = TimeZone::system();
    print(table(["ID", "EFFECT", "COVERS", "FOR", "LAST USED", "NOTES"], rules.iter().map(|rule| row(rule, &zone))))
        .await
}

fn row(rule: &Rule, zone: &TimeZone) -> [Cell; 6] {
    let tone = match rule.effect {
        RuleEffect::Allow => Tone::Good,
        RuleEffect::Ask => Tone::Attention,
        RuleEffect::Deny => Tone::Danger,
    };
    [
        cell(rule.id.to_string()),
        tone.cell(word(rule.effect)),
        cell(target::text(&rule.server, &rule.tool)),
        cell(phrase(&rule.callers())),
        rule.last_used_at.map_or_else(|| Tone::Dim.cell("never"), |at| cell(local_time(at, zone))),
        cell(notes(rule)),
    ]
}

fn notes(rule: &Rule) -> String {
    let notes = rule.fault().into_iter().chain(clauses(&rule.conditions)).chain(rule.limits());
    notes.map(|note| phrase(&note)).collect::<Vec<_>>().join("; ")
}
