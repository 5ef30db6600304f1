//! Tests the order of decisions, and how far each kind of rule reaches.

use Origin::*;
use Risk::*;
use RuleEffect::*;
use proptest::prelude::*;
use serde_json::json;

use super::*;
use crate::paths::Readings;
use crate::rules::Condition;

pub(crate) fn rule(effect: RuleEffect, adjust: impl FnOnce(&mut Rule)) -> Rule {
    let mut rule = Rule {
        id: 1,
        effect,
        server: "files".into(),
        tool: None,
        origin: None,
        chat: None,
        app: None,
        view: None,
        conditions: Vec::new(),
        expires_at: None,
        definition_hash: None,
        paused: false,
        broken: false,
        created_at: 50,
        last_used_at: None,
    };
    adjust(&mut rule);
    rule
}

fn plain(effect: RuleEffect) -> Rule {
    rule(effect, |_| {})
}

fn naming(effect: RuleEffect, tool: &str) -> Rule {
    rule(effect, |rule| rule.tool = Some(tool.into()))
}

/// Resolves a path as a disk with no links would.
fn as_written(path: &str) -> Option<Readings> {
    path.starts_with('/').then(|| Readings {
        real: path.into(),
        tidied: path.into(),
        written: path.into(),
        is_folder: false,
    })
}

pub(crate) fn call(origin: Origin, risk: Risk) -> Facts<'static> {
    Facts {
        server: "files",
        tool: "write",
        definition_hash: "h",
        risk,
        pin_status: PinStatus::Accepted,
        arguments: &Value::Null,
        resolve: &as_written,
        origin,
        chat: Some(1),
        app: None,
        view: None,
        is_view_in_app: false,
        is_allowed_while_open: false,
        is_authors_run: false,
        visibility: Visibility { models: true, views: true },
        data_sources: &[],
        work: None,
        now: 100,
    }
}

fn verdict(rules: &[Rule], call: &Facts) -> RuleEffect {
    match decide(rules, call).action {
        PolicyAction::Run => Allow,
        PolicyAction::Ask { .. } => Ask,
        PolicyAction::Refuse => Deny,
    }
}

#[test]
fn with_no_rule_only_a_persons_harmless_run_goes_unasked() {
    for (risk, for_person) in [(ReadOnly, Allow), (Writes, Allow), (Destructive, Ask), (Undeclared, Ask)] {
        assert_eq!(verdict(&[], &call(Person, risk)), for_person);
        assert_eq!(verdict(&[], &call(Chat, risk)), Ask);
    }
}

#[test]
fn an_allow_rule_reaches_no_further_than_it_says() {
    let limits: [fn(&mut Rule); 9] = [
        |rule| rule.server = "other".into(),
        |rule| rule.tool = Some("read".into()),
        |rule| rule.tool = Some("w*x".into()),
        |rule| rule.origin = Some(Person),
        |rule| rule.chat = Some(2),
        |rule| rule.conditions = vec![Condition::ReadOnly],
        |rule| rule.expires_at = Some(100),
        |rule| rule.definition_hash = Some("older".into()),
        |rule| rule.paused = true,
    ];
    assert_eq!(verdict(&[naming(Allow, "w*")], &call(Chat, Writes)), Allow);
    for limit in limits {
        assert_eq!(verdict(&[rule(Allow, limit)], &call(Chat, Writes)), Ask);
    }
}

#[test]
fn a_broken_rule_refuses() {
    assert_eq!(verdict(&[plain(Allow), rule(Allow, |rule| rule.broken = true)], &call(Person, ReadOnly)), Deny);
}

#[test]
fn a_changed_tool_asks_a_person_and_refuses_a_model_whatever_allows_it() {
    for (origin, expected) in [(Person, Ask), (Chat, Deny)] {
        let changed = Facts { pin_status: PinStatus::Changed, ..call(origin, ReadOnly) };
        assert_eq!(verdict(&[naming(Allow, "write")], &changed), expected);
    }
}

#[test]
fn an_authors_own_run_does_not_ask_because_the_tool_is_changed_or_new() {
    let pinned = rule(Allow, |rule| rule.definition_hash = Some("older".into()));
    for pin_status in [PinStatus::Changed, PinStatus::New { since: 60 }] {
        let own = |risk| Facts { pin_status, is_authors_run: true, ..call(Person, risk) };
        assert_eq!(verdict(&[], &own(Writes)), Allow);
        assert_eq!(verdict(&[], &own(Destructive)), Ask);
        assert_eq!(verdict(std::slice::from_ref(&pinned), &own(Destructive)), Allow);
        assert_eq!(verdict(&[plain(Allow)], &own(Destructive)), Allow);
    }
}

#[test]
fn only_a_rule_that_names_the_tool_covers_a_newer_tool_or_another_servers_data() {
    let other = ["notes".to_owned()];
    for facts in [
        Facts { pin_status: PinStatus::New { since: 60 }, ..call(Chat, Writes) },
        Facts { data_sources: &other, ..call(Chat, Writes) },
    ] {
        assert_eq!(verdict(&[plain(Allow), naming(Allow, "w*")], &facts), Ask);
        assert_eq!(verdict(&[naming(Allow, "write")], &facts), Allow);
    }
    assert_eq!(
        verdict(&[plain(Allow)], &Facts { pin_status: PinStatus::New { since: 40 }, ..call(Chat, Writes) }),
        Allow
    );
}

#[test]
fn a_doubtful_argument_satisfies_no_allow_rule_and_escapes_no_deny_rule() {
    let inside = Condition::Inside { key: "a.b".into(), folder: "/in".into() };
    let equals = Condition::Equals { key: "a.b".into(), value: "5".into() };
    let nested = |value: Value| json!({"a": {"b": value}});
    for (condition, arguments, allowed, denied) in [
        (&inside, nested(json!("/in/x")), true, true),
        (&inside, json!({"a": [{"b": ["/in/x"]}, {"b": "/in/y"}]}), true, true),
        (&inside, nested(json!("/inn")), false, false),
        (&inside, nested(json!(["/in/x", "/out"])), false, true),
        (&inside, json!({"a": {"b": "/out"}, "a.b": "/in/x"}), false, true),
        (&inside, nested(json!("x")), false, true),
        (&inside, nested(json!([])), false, true),
        (&inside, nested(json!(null)), false, true),
        (&inside, json!({}), false, true),
        (&equals, nested(json!(5.0)), true, true),
        (&equals, nested(json!(6)), false, false),
        (&equals, nested(json!("5")), false, true),
    ] {
        let with = |effect| [rule(effect, |rule| rule.conditions = vec![condition.clone()])];
        let facts = Facts { arguments: &arguments, ..call(Chat, Writes) };
        assert_eq!(
            (verdict(&with(Allow), &facts) == Allow, verdict(&with(Deny), &facts) == Deny),
            (allowed, denied),
            "{arguments}"
        );
    }
}

fn any_rule() -> impl Strategy<Value = Rule> {
    let pick = prop::sample::select;
    let origins = prop::sample::select(vec![None, Some(Person), Some(Chat)]);
    (
        prop::sample::select(vec![Allow, Ask, Deny]),
        pick(vec!["files", "f*", "git"]),
        pick(vec!["write", "*", "read"]),
        origins,
        any::<bool>(),
    )
        .prop_map(|(effect, server, tool, origin, expired)| Rule {
            server: server.into(),
            origin,
            expires_at: expired.then_some(1),
            ..naming(effect, tool)
        })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(6), ..ProptestConfig::default() })]

    #[test]
    fn the_strictest_rule_that_applies_wins_in_any_order(rules in prop::collection::vec(any_rule(), 0..8), is_person: bool) {
        let origin = if is_person { Person } else { Chat };
        let applies = |rule: &&Rule| {
            rule.server != "git" && rule.tool.as_deref() != Some("read") && rule.origin.unwrap_or(origin) == origin && rule.expires_at.is_none()
        };
        let strictest = [Deny, Ask, Allow].into_iter().find(|effect| rules.iter().filter(applies).any(|rule| rule.effect == *effect));
        prop_assert_eq!(verdict(&rules, &call(origin, Destructive)), strictest.unwrap_or(Ask));
    }
}
