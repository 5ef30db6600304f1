//! Measures the routine rules without a gate around them.
//!
//! `wicket-routine time` prints the median microseconds of some decisions, as JSON. `wicket-routine classify FILE`
//! reads a JSON list of tool definitions, and prints how each is classed from its definition alone.

use std::collections::HashSet;
use std::hint::black_box;
use std::path::{Path, PathBuf};
use std::time::Instant;

use serde_json::{Value, json};
use wicket_base::places::System;
use wicket_policy::decision::{Facts, PinStatus, PolicyAction, decide};
use wicket_policy::destinations::{SeenQueries, Typed, find, takes_destinations};
use wicket_policy::labels::{Label, Profile};
use wicket_policy::paths::{Readings, named_paths};
use wicket_policy::routine::{Disk, Work, carries_code};
use wicket_policy::rules::{Condition, Origin, Rule, RuleEffect};
use wicket_policy::signature::Signature;
use wicket_policy::tools::{Risk, Visibility};

const RULES: i64 = 1000;
const MESSAGES: usize = 1000;
const RESULTS: usize = 50_000;
const ROUNDS: usize = 5000;
const PROJECT: &str = "/code/shop";

fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let output = match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["time"] => time(),
        ["classify", file] => {
            let tools: Vec<Value> = serde_json::from_str(&std::fs::read_to_string(file).unwrap()).unwrap();
            tools.iter().map(classify).collect()
        }
        _ => panic!("Usage: wicket-routine time | classify FILE"),
    };
    println!("{output}");
}

fn classify(definition: &Value) -> Value {
    let signature = Signature::of(definition);
    let label = Label::default();
    let tool = Profile::new(definition["name"].as_str().unwrap(), Risk::Undeclared, &signature, &label);
    let may_be_text = |(_, schema): &(&String, &Value)| schema["type"] != "boolean";
    let names = || {
        definition["inputSchema"]["properties"]
            .as_object()
            .into_iter()
            .flatten()
            .filter(may_be_text)
            .map(|(name, _)| name)
    };
    let is_path = |name: &&String| !named_paths(&json!({ *name: "a" })).is_empty();
    json!({
        "name": tool.name,
        "isNamedLikeRead": tool.is_named_like_a_read(),
        "carriesCode": carries_code(&names().map(|name| (name.as_str(), "run(it)")).collect(), tool),
        "destinations": names().filter(|name| takes_destinations(name, tool)).collect::<Vec<_>>(),
        "paths": names().filter(is_path).collect::<Vec<_>>(),
    })
}

/// Half of the rules allow routine work in other projects, and the one that decides comes last.
fn rule(id: i64) -> Rule {
    let folder = if id == RULES { PROJECT.into() } else { format!("/code/project-{id}") };
    let is_routine = id % 2 == 0;
    Rule {
        id,
        effect: if id % 10 == 1 { RuleEffect::Deny } else { RuleEffect::Allow },
        server: if is_routine { "*" } else { "server" }.into(),
        tool: (!is_routine).then(|| format!("tool_{id}")),
        origin: None,
        chat: None,
        app: None,
        view: None,
        conditions: if is_routine { vec![Condition::Project { folder }, Condition::Routine] } else { Vec::new() },
        expires_at: None,
        definition_hash: None,
        paused: false,
        broken: false,
        created_at: 0,
        last_used_at: None,
    }
}

fn as_written(path: &str) -> Option<Readings> {
    Some(Readings { real: path.into(), tidied: path.into(), written: path.into(), is_folder: false })
}

fn time() -> Value {
    let rules: Vec<Rule> = (1..=RULES).map(rule).collect();
    let message = |number| format!("Mail person{number}@shop.example about order {number}, from https://docs.example.");
    let typed = Typed::of(&(0..MESSAGES).map(message).collect::<Vec<_>>());
    let remembered: HashSet<String> = (0..1000).map(|number| format!("contact{number}@shop.example")).collect();
    let mut seen = SeenQueries::default();
    (0..RESULTS).for_each(|number| seen.note(1, &format!("See https://docs.example/page?number={number}")));
    let roots = [PathBuf::from(PROJECT)];
    let sources = ["notes".to_owned()];
    let signature = Signature::default();
    let label = Label::default();
    let median = |risk, arguments: Value| {
        let decide_once = || {
            let tool = Profile::new("tool", risk, &signature, &label);
            let mut destinations = find(&arguments, tool);
            destinations.iter_mut().for_each(|one| one.recognize(&typed, &remembered, |query| seen.holds(1, query)));
            let disk = Disk {
                system: System::Unix,
                home: Path::new("/home"),
                working_folder: Some(&roots[0]),
                roots: &roots,
                folders: &roots,
                resolve: &as_written,
                contents: &|_| None,
            };
            let work = Work {
                tool,
                arguments: &arguments,
                session: 1,
                project: Some(&roots[0]),
                disk: Some(disk),
                is_undoable: risk == Risk::Destructive,
                destinations: &destinations,
                data_sources: &sources,
            };
            let facts = Facts {
                server: "server",
                tool: "tool",
                definition_hash: "",
                risk,
                pin_status: PinStatus::Accepted,
                visibility: Visibility { models: true, views: true },
                arguments: &arguments,
                resolve: &as_written,
                origin: Origin::Chat,
                chat: Some(1),
                app: None,
                view: None,
                is_view_in_app: false,
                is_allowed_while_open: false,
                is_authors_run: false,
                data_sources: &sources,
                work: Some(&work),
                now: 1,
            };
            decide(black_box(&rules), &facts)
        };
        let timed = |_| {
            let began = Instant::now();
            let decision = decide_once();
            let elapsed = began.elapsed();
            assert_eq!((decision.action, decision.rule), (PolicyAction::Run, Some(RULES)), "{}", decision.reason);
            elapsed
        };
        let mut times: Vec<_> = (0..ROUNDS).map(timed).collect();
        times.sort();
        times[ROUNDS / 2].as_secs_f64() * 1e6
    };
    let mail = json!({"to": "Ana <person7@shop.example>", "cc": ["contact9@shop.example"], "body": "Hello"});
    let edit = json!({"path": "/code/shop/src/cart.js", "edits": [{"oldText": "0.2", "newText": "0.21"}]});
    json!({
        "a mail to two people": median(Risk::Writes, mail),
        "an edit": median(Risk::Destructive, edit),
        "a URL with a query": median(Risk::ReadOnly, json!({"url": "https://docs.example/page?number=49000"})),
    })
}
