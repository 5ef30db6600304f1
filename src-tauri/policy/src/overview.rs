//! Puts all the rules into a few sentences for each project.

use indexmap::IndexMap;
use serde::Serialize;
use ts_rs::TS;
use wicket_base::json;
use wicket_base::phrase::Phrase;

use crate::rules::{Condition, Rule, RuleEffect};
use crate::words::covers_tools;

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct ProjectRules {
    /// The project's folder. It is absent for the rules that hold everywhere.
    pub project: Option<String>,
    pub sentences: Vec<RuleSentence>,
}

/// The rules that differ only in their tool, said once.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct RuleSentence {
    pub effect: RuleEffect,
    pub words: Phrase,
    /// Why its rules do not apply as they are written.
    pub fault: Option<Phrase>,
    pub rules: Vec<i64>,
}

/// Returns the projects in the order of their folders, and then the rules that hold everywhere. Stricter rules come
/// first, as they do in a decision.
pub fn overview(rules: &[Rule]) -> Vec<ProjectRules> {
    let mut alike: IndexMap<String, Vec<&Rule>> = IndexMap::new();
    for rule in rules {
        let reach = (rule.callers(), rule.chat, rule.expires_at, rule.fault());
        let key = json::text(&(rule.effect, &rule.server, rule.tool.is_some(), &rule.conditions, reach));
        alike.entry(key).or_default().push(rule);
    }
    let mut projects: IndexMap<Option<&str>, Vec<RuleSentence>> = IndexMap::new();
    for rules in alike.values() {
        projects.entry(rules[0].conditions.iter().find_map(Condition::project)).or_default().push(sentence(rules));
    }
    projects.sort_by(|one, _, other, _| (one.is_none(), one).cmp(&(other.is_none(), other)));
    let group = |(project, mut sentences): (Option<&str>, Vec<RuleSentence>)| {
        sentences.sort_by_key(|sentence| std::cmp::Reverse(sentence.effect));
        ProjectRules { project: project.map(str::to_owned), sentences }
    };
    projects.into_iter().map(group).collect()
}

fn sentence(rules: &[&Rule]) -> RuleSentence {
    let first = rules[0];
    let tools: Vec<(&str, bool)> =
        rules.iter().filter_map(|rule| Some((rule.tool.as_deref()?, rule.definition_hash.is_some()))).collect();
    let (about_calls, about_session): (Vec<Condition>, Vec<Condition>) = first
        .conditions
        .iter()
        .filter(|condition| condition.project().is_none())
        .cloned()
        .partition(|condition| !matches!(condition, Condition::Session { .. }));
    let verb = match (first.effect, tools.len() > 1) {
        (RuleEffect::Allow, false) => " runs without asking",
        (RuleEffect::Allow, true) => " run without asking",
        (RuleEffect::Ask, false) => " always asks",
        (RuleEffect::Ask, true) => " always ask",
        (RuleEffect::Deny, false) => " is refused",
        (RuleEffect::Deny, true) => " are refused",
    };
    // The subject itself says "routine work" or "read-only" for a whole server.
    let subject_says = [Condition::Routine, Condition::ReadOnly].into_iter().find(|it| about_calls.contains(it));
    let subject_says = Vec::from_iter(subject_says.filter(|_| tools.is_empty()));
    let rest: Vec<Condition> = about_calls.into_iter().filter(|it| !subject_says.contains(it)).collect();
    let mut words = covers_tools(&first.server, &tools, &subject_says).text(verb);
    if first.origin.is_some() {
        words = words.text(" for ").then(first.callers());
    }
    if !about_session.is_empty() {
        words = words.text(" in one session");
    } else if let Some(end) = first.expires_at {
        words = words.text(" until ").time(end);
    }
    if !rest.is_empty() {
        words = words.text(", when ").list(crate::words::clauses(&rest));
    }
    let ids = rules.iter().map(|rule| rule.id).collect();
    RuleSentence { effect: first.effect, words: words.text("."), fault: first.fault(), rules: ids }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::decision::tests::rule;
    use crate::words::tests::shown;

    #[test]
    fn rules_that_differ_only_in_their_tool_share_a_sentence_under_their_project() {
        let in_shop = Condition::Project { folder: "/shop".into() };
        let rules = [
            rule(RuleEffect::Allow, |rule| rule.tool = Some("read".into())),
            rule(RuleEffect::Allow, |rule| rule.tool = Some("list".into())),
            rule(RuleEffect::Deny, |rule| rule.tool = Some("wipe".into())),
            rule(RuleEffect::Allow, |rule| rule.conditions = vec![in_shop.clone(), Condition::Routine]),
            rule(RuleEffect::Allow, |rule| {
                rule.conditions = vec![in_shop.clone(), Condition::KnownDestinations { also: Vec::new() }];
            }),
        ];
        let said = |group: ProjectRules| {
            let sentences: Vec<String> = group.sentences.into_iter().map(|sentence| shown(sentence.words)).collect();
            format!("{:?}: {}", group.project, sentences.join(" "))
        };
        assert_eq!(
            overview(&rules).into_iter().map(said).collect::<Vec<_>>(),
            [
                "Some(\"/shop\"): Routine work on [files] runs without asking. Every tool on [files] runs without asking, \
                 when its destinations are known.",
                "None: [wipe] on [files] is refused. [read] and [list] on [files] run without asking.",
            ]
        );
    }
}
