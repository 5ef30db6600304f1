//! `wicket rule`.

use clap::{Args, Subcommand};
use wicket_core::Host;
use wicket_core::api::{Condition, Effect, Origin, Rule};

use super::Format;
use crate::exit::{Result, Stop};
use crate::session;
use crate::terminal::{Cell, Tone, cell, note, print, print_json, print_line, table, warn, word};

#[derive(Subcommand)]
pub enum RuleCommand {
    /// Run these calls without asking
    Allow(NewRule),
    /// Always ask before these calls
    Ask(NewRule),
    /// Refuse these calls, even with --yes
    Deny(NewRule),
    /// List the rules
    List(ListRules),
    /// Remove a rule
    Remove {
        /// The rule's id, as `wicket rule list` shows it
        id: i64,
    },
}

impl RuleCommand {
    pub async fn run(self, host: &Host) -> Result {
        match self {
            Self::Allow(rule) => rule.add(host, Effect::Allow).await,
            Self::Ask(rule) => rule.add(host, Effect::Ask).await,
            Self::Deny(rule) => rule.add(host, Effect::Deny).await,
            Self::List(list) => list.run(host).await,
            Self::Remove { id } => {
                let hinted = |error| Stop::from(error).hint("`wicket rule list` shows the rules and their ids.");
                host.remove_rule(id).await.map_err(hinted)?;
                print_line(&format!("Removed rule {id}.")).await
            }
        }
    }
}

#[derive(Args)]
pub struct NewRule {
    /// One tool, or every tool of a server
    #[arg(value_name = "SERVER[/TOOL]")]
    target: String,
    #[command(flatten)]
    format: Format,
}

impl NewRule {
    async fn add(self, host: &Host, effect: Effect) -> Result {
        let names: Vec<_> = session::servers(host)?.into_iter().map(|server| server.name).collect();
        let (name, tool) = split_target(&self.target, &names);
        let server = session::server(host, name)?;
        if tool == Some("") {
            return Err(Stop::usage("The tool's name is missing after the slash.")
                .hint("Name a tool, or leave the slash out to cover every tool."));
        }
        let rule = host.add_rule(effect, name.to_owned(), tool.map(str::to_owned)).await?;
        // A misspelt deny rule would protect nothing, in silence.
        if let Some(tool) = tool
            && server.tool_count.is_some()
            && host.get_tool(name.to_owned(), tool.to_owned()).await.is_err()
        {
            warn(&format!("{name} had no tool named {tool} when it was last listed."));
        }
        if self.format.json {
            print_json(&rule).await
        } else {
            print_line(&format!("Added rule {}: {} {}", rule.id, word(effect), target(&rule))).await
        }
    }
}

/// Both kinds of name may hold a slash, so the longest configured server's name wins.
fn split_target<'a>(target: &'a str, servers: &[String]) -> (&'a str, Option<&'a str>) {
    let cuts = target.rmatch_indices('/').map(|(at, _)| (&target[..at], Some(&target[at + 1..])));
    let readings: Vec<_> = [(target, None)].into_iter().chain(cuts).collect();
    let known = readings.iter().find(|(name, _)| servers.iter().any(|server| server == name));
    *known.unwrap_or(&readings[readings.len() - 1])
}

fn target(rule: &Rule) -> String {
    rule.tool.as_ref().map_or_else(|| rule.server.clone(), |tool| format!("{}/{tool}", rule.server))
}

#[derive(Args)]
pub struct ListRules {
    #[command(flatten)]
    format: Format,
}

impl ListRules {
    async fn run(self, host: &Host) -> Result {
        // Whether a rule is paused depends on mcp.json.
        session::servers(host)?;
        let rules = host.snapshot().rules;
        if self.format.json {
            return print_json(&rules).await;
        }
        if rules.is_empty() {
            note("No rules yet. `wicket rule allow SERVER/TOOL` adds one.");
            return Ok(());
        }
        print(table(["ID", "EFFECT", "COVERS", "FOR", "NOTES"], rules.iter().map(row))).await
    }
}

fn row(rule: &Rule) -> [Cell; 5] {
    let tone = match rule.effect {
        Effect::Allow => Tone::Good,
        Effect::Ask => Tone::Attention,
        Effect::Deny => Tone::Danger,
    };
    let origin = match rule.origin {
        None => "everyone",
        Some(Origin::Person) => "your own runs",
        Some(Origin::Chat) => "the chat",
        Some(Origin::Server) => "servers",
    };
    let states = [
        (rule.broken, "unreadable, so it refuses"),
        (rule.paused, "paused: the command or URL changed"),
        (rule.definition_hash.is_some(), "while the tool is unchanged"),
    ];
    let conditions = rule.conditions.iter().map(|condition| match condition {
        Condition::ReadOnly => "read-only tools",
        _ => "some arguments",
    });
    let notes: Vec<_> =
        states.into_iter().filter_map(|(holds, text)| holds.then_some(text)).chain(conditions).collect();
    [cell(rule.id.to_string()), tone.cell(word(rule.effect)), cell(target(rule)), cell(origin), cell(notes.join("; "))]
}
