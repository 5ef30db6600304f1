//! Decides a call from facts alone. The first line that applies wins:
//!
//! 1. A deny rule, a rule that cannot be read, or a tool that its server does not offer to this origin: refuse.
//! 2. The tool has changed since it was accepted: ask a person, refuse anyone else.
//! 3. An ask rule: ask.
//! 4. An allow rule whose conditions hold, such as one for routine work, or an allowance while the view is open: run.
//! 5. A person's own run of a tool that reads or writes: run.
//! 6. Anything else: ask.

mod summary;

use serde_json::Value;

pub use self::summary::summarize;
use crate::conditions::{Resolve, Truth, hold};
use crate::patterns::{is_pattern, matches};
use crate::routine::{self, Objection, Work};
use crate::rules::{Condition, Origin, Rule, RuleEffect};
use crate::tools::{Risk, Visibility};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum PinStatus {
    Accepted,
    /// The tool appeared after the server's first listing, at the time `since`.
    New {
        since: i64,
    },
    Changed,
}

#[derive(Clone, Copy)]
pub struct Facts<'a> {
    pub server: &'a str,
    pub tool: &'a str,
    pub definition_hash: &'a str,
    pub risk: Risk,
    pub pin_status: PinStatus,
    pub visibility: Visibility,
    pub arguments: &'a Value,
    /// Resolves a path. The gate supplies it, because this crate does not read the disk.
    pub resolve: Resolve<'a>,
    pub origin: Origin,
    pub chat: Option<i64>,
    pub app: Option<&'a str>,
    /// The URI of the view that calls.
    pub view: Option<&'a str>,
    /// Whether an app makes the call for a view that it shows. The origin is still `App`, since Wicket has only the
    /// app's word for it.
    pub is_view_in_app: bool,
    pub is_allowed_while_open: bool,
    /// Whether the person runs a tool of a server that they are writing, so that its changes are their own.
    pub is_authors_run: bool,
    /// For an open-world tool, the other servers whose content the chat or the app holds.
    pub data_sources: &'a [String],
    /// What routine work is judged by. It is absent where there is no one call to judge.
    pub work: Option<&'a Work<'a>>,
    pub now: i64,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum PolicyAction {
    Run,
    /// `may_remember` is false where a new allow rule would make no difference.
    Ask {
        may_remember: bool,
    },
    Refuse,
}

#[derive(Debug, Clone, PartialEq)]
pub struct PolicyDecision {
    pub action: PolicyAction,
    /// Why the call gets this action, as a sentence.
    pub reason: String,
    /// The rule that decided.
    pub rule: Option<i64>,
    /// What kept an allow rule's safeguards from covering the call.
    pub objection: Option<Objection>,
}

impl PolicyDecision {
    pub fn new(action: PolicyAction, reason: impl Into<String>) -> Self {
        Self { action, reason: reason.into(), rule: None, objection: None }
    }

    fn by(rule: &Rule, action: PolicyAction, words: &str) -> Self {
        Self { action, reason: format!("Rule {} {words}.", rule.id), rule: Some(rule.id), objection: None }
    }
}

pub fn decide(rules: &[Rule], call: &Facts) -> PolicyDecision {
    let about_call: Vec<&Rule> = rules.iter().filter(|rule| is_about(rule, call)).collect();
    let at_least = |effect, least| {
        about_call.iter().copied().filter(move |rule| rule.effect == effect && hold(&rule.conditions, call) >= least)
    };
    let is_person = call.origin == Origin::Person;
    if let Some(rule) = about_call.iter().find(|rule| rule.broken) {
        return PolicyDecision::by(rule, PolicyAction::Refuse, "cannot be read, so it refuses");
    }
    if let Some(rule) = at_least(RuleEffect::Deny, Truth::Unknown).next() {
        let is_certain = hold(&rule.conditions, call) == Truth::Yes;
        return PolicyDecision::by(
            rule,
            PolicyAction::Refuse,
            if is_certain { "denies it" } else { "denies it, as its arguments may be ones that the rule names" },
        );
    }
    if !is_offered(call) {
        let whom = if call.origin == Origin::View || call.is_view_in_app { "its views" } else { "models" };
        return PolicyDecision::new(PolicyAction::Refuse, format!("The server does not offer this tool to {whom}."));
    }
    if call.pin_status == PinStatus::Changed && !call.is_authors_run {
        let action = if is_person { PolicyAction::Ask { may_remember: false } } else { PolicyAction::Refuse };
        return PolicyDecision::new(action, "The tool has changed since it was accepted.");
    }
    if let Some(rule) = at_least(RuleEffect::Ask, Truth::Unknown).next() {
        return PolicyDecision::by(rule, PolicyAction::Ask { may_remember: false }, "says to ask");
    }
    let mut hindrance = None;
    let mut last_objection = None;
    for rule in at_least(RuleEffect::Allow, Truth::Yes) {
        match obstacle(rule, call) {
            Some(obstacle) => drop(hindrance.get_or_insert(obstacle)),
            None => match safeguards(&rule.conditions, call) {
                Ok(words) => return PolicyDecision::by(rule, PolicyAction::Run, &words),
                Err(objection) => {
                    hindrance = Some(match rule.conditions.contains(&Condition::Routine) {
                        true => not_routine(&objection),
                        false => format!("Rule {} does not cover it: {objection}.", rule.id),
                    });
                    last_objection = Some(objection);
                }
            },
        }
    }
    if call.is_allowed_while_open {
        return PolicyDecision::new(PolicyAction::Run, "You allowed it while the view is open.");
    }
    if is_person && matches!(call.risk, Risk::ReadOnly | Risk::Writes) {
        return PolicyDecision::new(PolicyAction::Run, "You ran it, and it is not destructive.");
    }
    let reason = hindrance.unwrap_or_else(|| match call.risk {
        Risk::Undeclared => "The tool does not say what it may change, and no rule covers it.".into(),
        _ => "No rule covers it.".into(),
    });
    PolicyDecision {
        objection: last_objection,
        ..PolicyDecision::new(PolicyAction::Ask { may_remember: true }, reason)
    }
}

pub fn not_routine(objection: &Objection) -> String {
    format!("Not routine: {objection}.")
}

/// Checks the conditions that [`hold`] leaves open. Returns the words that follow "Rule 3" in the call's reason.
pub(crate) fn safeguards(conditions: &[Condition], call: &Facts) -> Result<String, Objection> {
    let mut words = "allows it".to_owned();
    for condition in conditions.iter().filter(|condition| condition.is_safeguard()) {
        let work = call.work.ok_or(Objection::Undeclared)?;
        match condition {
            Condition::Routine => words = format!("allows it as routine work: {}", routine::judge(work)?),
            Condition::KnownDestinations { also } => {
                routine::check_known(work, also, conditions.iter().any(|other| other.project().is_some()))?;
                words += ", and it goes to no new destination";
            }
            _ => routine::check_unprotected(work)?,
        }
    }
    Ok(words)
}

/// Whether the tool is refused to this origin whatever the arguments.
pub fn always_refuses(rules: &[Rule], call: &Facts) -> bool {
    let refuses =
        |rule: &Rule| rule.broken || (rule.effect == RuleEffect::Deny && hold(&rule.conditions, call) == Truth::Yes);
    !is_offered(call)
        || call.pin_status == PinStatus::Changed
        || rules.iter().any(|rule| is_about(rule, call) && refuses(rule))
}

/// Whether the server offers the tool to this origin. A connected app counts as a model, since it hands its tools to
/// one.
fn is_offered(call: &Facts) -> bool {
    match call.origin {
        Origin::Person => true,
        Origin::View => call.visibility.views,
        Origin::App if call.is_view_in_app => call.visibility.views,
        Origin::Chat | Origin::App | Origin::Server => call.visibility.models,
    }
}

/// Returns a refusal if a rule denies an app or a view the whole server. `rules` must hold no expired rule.
pub fn denial_of_server(
    rules: &[Rule],
    server: &str,
    origin: Origin,
    app: Option<&str>,
    view: Option<&str>,
) -> Option<PolicyDecision> {
    let denies = |rule: &&Rule| {
        (rule.broken || (rule.effect == RuleEffect::Deny && rule.conditions.is_empty()))
            && matches(&rule.server, server)
            && rule.tool.is_none()
            && rule.origin.is_none_or(|named| named == origin)
            && rule.app.as_deref().is_none_or(|named| Some(named) == app)
            && rule.view.as_deref().is_none_or(|named| Some(named) == view)
    };
    rules.iter().find(denies).map(|rule| PolicyDecision::by(rule, PolicyAction::Refuse, "denies the server"))
}

fn is_about(rule: &Rule, call: &Facts) -> bool {
    // A rule that restricts views also restricts those in apps, which do not say which view calls. A rule that allows
    // views does not reach them, or any app could claim it.
    let restricts_view = call.is_view_in_app && rule.effect != RuleEffect::Allow;
    matches(&rule.server, call.server)
        && rule.tool.as_deref().is_none_or(|tool| matches(tool, call.tool))
        && rule.origin.is_none_or(|origin| origin == call.origin || (restricts_view && origin == Origin::View))
        && rule.chat.is_none_or(|chat| Some(chat) == call.chat)
        && rule.app.as_deref().is_none_or(|app| Some(app) == call.app)
        && rule.view.as_deref().is_none_or(|view| Some(view) == call.view || restricts_view)
        && rule.expires_at.is_none_or(|end| call.now < end)
}

/// Why an allow rule that fits the call does not cover it.
fn obstacle(rule: &Rule, call: &Facts) -> Option<String> {
    // A server may name a tool `*`, so only a definition's hash makes a pattern the name of one tool.
    let is_for_many = rule.definition_hash.is_none() && rule.tool.as_deref().is_none_or(is_pattern);
    // These conditions check where a call's data goes, which takes the place of the check on data crossing servers.
    let checks_destinations =
        || rule.conditions.iter().any(|it| matches!(it, Condition::Routine | Condition::KnownDestinations { .. }));
    if rule.paused && is_pattern(&rule.server) {
        Some(format!(
            "This server was added or changed after rule {} was made. Saving the rule again makes it cover this server too.",
            rule.id
        ))
    } else if rule.paused {
        Some("The server's command or URL has changed since you allowed this.".into())
    } else if call.is_authors_run {
        None
    } else if rule.definition_hash.as_deref().is_some_and(|hash| hash != call.definition_hash) {
        Some("The tool has changed since you allowed it.".into())
    } else if is_for_many && matches!(call.pin_status, PinStatus::New { since } if rule.created_at <= since) {
        Some(format!("The tool is newer than rule {}, and has not been accepted.", rule.id))
    } else if is_for_many && !call.data_sources.is_empty() && !checks_destinations() {
        let holder = if call.app.is_some() { "app" } else { "chat" };
        let sources = call.data_sources.join(" and ");
        Some(format!("This {holder} holds data from {sources}, which this tool could send elsewhere."))
    } else {
        None
    }
}

#[cfg(test)]
pub(crate) mod tests;
