//! Decides a call from rules alone, with no input or output. The first line that applies wins:
//!
//! 1. A deny rule, or a rule that cannot be read: refuse.
//! 2. An ask rule: ask.
//! 3. An allow rule whose conditions hold: run.
//! 4. A person's own run of a tool that reads or writes: run.
//! 5. Anything else: ask.

use crate::api::{Condition, Effect, Origin, Risk, Rule, Scope};

pub(crate) struct Facts<'a> {
    pub server: &'a str,
    pub tool: &'a str,
    pub definition_hash: &'a str,
    pub risk: Risk,
    pub origin: Origin,
    pub chat: Option<i64>,
    pub now: i64,
}

#[derive(Debug, PartialEq)]
pub(crate) enum Decision {
    Run { reason: String },
    Ask { reason: String, scopes: Vec<Scope> },
    Refuse { reason: String, rule: i64 },
}

pub(crate) fn decide(rules: &[Rule], call: &Facts) -> Decision {
    let about_call = || rules.iter().filter(|rule| is_about(rule, call));
    let holding = |effect| about_call().filter(move |rule| rule.effect == effect && conditions_hold(rule, call));
    if let Some(rule) = about_call().find(|rule| rule.broken) {
        return Decision::Refuse { reason: format!("Rule {} cannot be read, so it refuses.", rule.id), rule: rule.id };
    }
    if let Some(rule) = holding(Effect::Deny).next() {
        return Decision::Refuse { reason: format!("Rule {} denies it.", rule.id), rule: rule.id };
    }
    if let Some(rule) = holding(Effect::Ask).next() {
        return Decision::Ask { reason: format!("Rule {} says to ask.", rule.id), scopes: vec![Scope::Once] };
    }
    let is_unchanged = |rule: &Rule| rule.definition_hash.as_deref().is_none_or(|hash| hash == call.definition_hash);
    if let Some(rule) = holding(Effect::Allow).find(|rule| !rule.paused && is_unchanged(rule)) {
        return Decision::Run { reason: format!("Rule {} allows it.", rule.id) };
    }
    let is_person = call.origin == Origin::Person;
    if is_person && matches!(call.risk, Risk::ReadOnly | Risk::Writes) {
        return Decision::Run { reason: "You ran it, and it is not destructive.".into() };
    }
    let reason = match holding(Effect::Allow).next() {
        Some(rule) if rule.paused => "The server's command or URL has changed since you allowed this.",
        Some(_) => "The tool has changed since you allowed it.",
        None if call.risk == Risk::Undeclared => "The tool does not say what it may change, and no rule covers it.",
        None => "No rule covers it.",
    };
    let scopes = match call.origin {
        Origin::Person => vec![Scope::Once, Scope::Tool, Scope::OwnRuns],
        Origin::Chat => vec![Scope::Once, Scope::Chat, Scope::Tool],
    };
    Decision::Ask { reason: reason.into(), scopes }
}

fn is_about(rule: &Rule, call: &Facts) -> bool {
    rule.server == call.server
        && rule.tool.as_deref().is_none_or(|tool| tool == call.tool)
        && rule.origin.is_none_or(|origin| origin == call.origin)
        && rule.chat.is_none_or(|chat| Some(chat) == call.chat)
        && rule.expires_at.is_none_or(|end| call.now < end)
}

fn conditions_hold(rule: &Rule, call: &Facts) -> bool {
    rule.conditions.iter().all(|condition| match condition {
        Condition::ReadOnly => call.risk == Risk::ReadOnly,
    })
}

#[cfg(test)]
mod tests {
    use Effect::*;
    use Origin::*;
    use Risk::*;

    use super::*;

    fn rule(effect: Effect, adjust: impl FnOnce(&mut Rule)) -> Rule {
        let mut rule = Rule {
            id: 1,
            effect,
            server: "files".into(),
            tool: None,
            origin: None,
            chat: None,
            conditions: Vec::new(),
            expires_at: None,
            definition_hash: None,
            paused: false,
            broken: false,
            created_at: 0,
        };
        adjust(&mut rule);
        rule
    }

    fn plain(effect: Effect) -> Rule {
        rule(effect, |_| {})
    }

    #[track_caller]
    fn check(rules: &[Rule], origin: Origin, risk: Risk, expected: Effect) {
        let facts =
            Facts { server: "files", tool: "write", definition_hash: "h", risk, origin, chat: Some(1), now: 100 };
        let actual = match decide(rules, &facts) {
            Decision::Run { .. } => Allow,
            Decision::Ask { .. } => Ask,
            Decision::Refuse { .. } => Deny,
        };
        assert_eq!(actual, expected);
    }

    #[test]
    fn with_no_rule_only_a_persons_harmless_run_goes_unasked() {
        for (risk, for_person) in [(ReadOnly, Allow), (Writes, Allow), (Destructive, Ask), (Undeclared, Ask)] {
            check(&[], Person, risk, for_person);
            check(&[], Chat, risk, Ask);
        }
    }

    #[test]
    fn deny_beats_ask_and_ask_beats_allow_however_narrow() {
        let narrow_allow = rule(Allow, |rule| rule.tool = Some("write".into()));
        check(&[narrow_allow.clone(), plain(Ask), plain(Deny)], Person, ReadOnly, Deny);
        check(&[narrow_allow.clone(), plain(Ask)], Person, ReadOnly, Ask);
        check(&[narrow_allow], Chat, Destructive, Allow);
    }

    #[test]
    fn an_allow_rule_reaches_no_further_than_it_says() {
        let limits: [fn(&mut Rule); 8] = [
            |rule| rule.chat = Some(2),
            |rule| rule.server = "other".into(),
            |rule| rule.tool = Some("read".into()),
            |rule| rule.origin = Some(Person),
            |rule| rule.conditions = vec![Condition::ReadOnly],
            |rule| rule.expires_at = Some(100),
            |rule| rule.definition_hash = Some("older".into()),
            |rule| rule.paused = true,
        ];
        for limit in limits {
            check(&[rule(Allow, limit)], Chat, Writes, Ask);
        }
    }

    #[test]
    fn a_broken_rule_refuses() {
        check(&[plain(Allow), rule(Allow, |rule| rule.broken = true)], Person, ReadOnly, Deny);
    }
}
