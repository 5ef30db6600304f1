//! Sums up what the rules decide for one tool, over all of its callers and arguments.

use serde_json::Value;

use super::{Facts, PinStatus, PolicyAction, Truth, decide, hold, is_about, obstacle};
use crate::rules::{Condition, Origin, Rule, RuleEffect, ToolVerdict, VerdictReach};
use crate::tools::Claims;

pub fn summarize(rules: &[Rule], server: &str, tool: Claims, pin_status: PinStatus, now: i64) -> ToolVerdict {
    let run = Facts {
        server,
        tool: tool.name,
        definition_hash: tool.definition_hash,
        risk: tool.risk,
        pin_status,
        visibility: tool.visibility,
        arguments: &Value::Null,
        resolve: &|_| None,
        origin: Origin::Person,
        chat: None,
        app: None,
        view: None,
        is_view_in_app: false,
        is_allowed_while_open: false,
        is_authors_run: false,
        data_sources: &[],
        work: None,
        now,
    };
    let relevant: Vec<&Rule> = rules.iter().filter(|rule| may_cover(rule, &run)).collect();
    let (in_force, paused): (Vec<&Rule>, Vec<&Rule>) =
        relevant.iter().partition(|rule| effect(rule) != RuleEffect::Allow || obstacle(rule, &run).is_none());
    let is_total = |rule: &Rule| covers_every_call(rule, &run);
    // Among equals the oldest rule decides, as it does for a call.
    let strictest = in_force.iter().copied().rev().max_by_key(|rule| (effect(rule), is_total(rule)));
    let is_denied = strictest.is_some_and(|rule| effect(rule) == RuleEffect::Deny && is_total(rule));

    let (reach, rule, note) = match (strictest, paused.first().copied()) {
        _ if pin_status == PinStatus::Changed && !is_denied => {
            let note = "The tool has changed. Until you accept it, your own runs ask and other callers are refused.";
            (VerdictReach::ToolChanged, None, Some(note.to_owned()))
        }
        (Some(rule), _) if is_total(rule) => (VerdictReach::Always, Some(rule), None),
        (Some(rule), _) => (VerdictReach::Sometimes, Some(rule), None),
        (None, Some(rule)) => (VerdictReach::Paused, Some(rule), obstacle(rule, &run)),
        (None, None) => (VerdictReach::Always, None, None),
    };

    let names_tool = |rule: &Rule| !rule.broken && rule.server == server && rule.tool.as_deref() == Some(run.tool);
    let is_plain = |rule: &Rule| {
        rule.origin.is_none()
            && rule.conditions.is_empty()
            && rule.expires_at.is_none()
            && rule.definition_hash.is_none()
    };
    let is_own = |rule: &Rule| names_tool(rule) && is_plain(rule);
    // A narrow deny or ask rule took thought to make, so one click in a menu does not remove it.
    let is_cleared = |rule: &Rule| is_own(rule) || (names_tool(rule) && rule.effect == RuleEffect::Allow);
    let floor = in_force.iter().filter(|rule| !is_own(rule) && is_total(rule)).map(|rule| effect(rule)).max();
    let by_default = if in_force.iter().any(|rule| !is_cleared(rule)) {
        "Follows the other rules that cover this tool."
    } else if decide(&[], &Facts { pin_status: PinStatus::Accepted, ..run }).action == PolicyAction::Run {
        "Runs when you press Run. Asks for any other caller."
    } else {
        "Asks each time, since it may destroy something."
    };
    ToolVerdict {
        effect: if reach == VerdictReach::ToolChanged { Some(RuleEffect::Ask) } else { rule.map(effect) },
        reach,
        rule: rule.cloned(),
        note,
        own_rule: relevant.iter().filter(|rule| is_own(rule)).max_by_key(|rule| rule.effect).map(|rule| rule.id),
        overruled: [RuleEffect::Allow, RuleEffect::Ask].into_iter().filter(|effect| Some(*effect) < floor).collect(),
        cleared_by_default: relevant.iter().filter(|rule| is_cleared(rule)).map(|rule| rule.id).collect(),
        by_default: by_default.into(),
    }
}

/// A rule that cannot be read refuses.
fn effect(rule: &Rule) -> RuleEffect {
    if rule.broken { RuleEffect::Deny } else { rule.effect }
}

/// Whether the rule applies to this tool for some caller and some arguments.
fn may_cover(rule: &Rule, run: &Facts) -> bool {
    let own_caller = Facts {
        origin: rule.origin.unwrap_or(run.origin),
        chat: rule.chat,
        app: rule.app.as_deref(),
        view: rule.view.as_deref(),
        ..*run
    };
    is_about(rule, &own_caller) && (rule.broken || hold(&rule.conditions, run) != Truth::No)
}

fn covers_every_call(rule: &Rule, run: &Facts) -> bool {
    let ignores_arguments = |condition| matches!(condition, &Condition::ReadOnly | &Condition::ToolNotIn { .. });
    let least = if rule.effect == RuleEffect::Allow { Truth::Yes } else { Truth::Unknown };
    rule.origin.is_none()
        && (rule.broken || (rule.conditions.iter().all(ignores_arguments) && hold(&rule.conditions, run) >= least))
}
