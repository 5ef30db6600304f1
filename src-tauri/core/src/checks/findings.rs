//! Restarts a server, times each step, and finds what its author should fix.

use std::sync::Arc;

use serde_json::Value;
use wicket_base::Result;
use wicket_base::schema::Schema;
use wicket_base::tasks::blocking;
use wicket_base::text::{counted, excerpt};
use wicket_mcp::catalog::{Catalog, Tool};
use wicket_mcp::items::{ItemId, ItemKind};
use wicket_mcp::log::{LogLine, LogSource};
use wicket_mcp::resources::ResourceCatalog;
use wicket_policy::tools::Risk;

use super::types::{Finding, Severity, TestReport, Topic};
use crate::servers::startup_timings::TimedStep;
use crate::servers::types::{Failure, ServerState, Step};
use crate::servers::{Instance, Server};
use crate::sessions::Session;

pub(super) async fn test(server: &Arc<Server>, session: &Arc<Session>) -> Result<TestReport> {
    server.consented_entry().await?;
    let instance = server.instance(session)?;
    let log_mark = instance.log.position();
    instance.stop();
    let (failure, lists) = match instance.connect().await {
        Ok(connection) => {
            instance.timings.lock().begin(Step::List);
            match futures::try_join!(connection.catalog(false), connection.resource_catalog(false)) {
                Ok(lists) => (None, Some(lists)),
                Err(error) => {
                    let error = instance.log.masks.error(error);
                    (
                        Some(Failure {
                            step: Step::List,
                            error,
                            exit_code: None,
                            stderr: connection.run.stderr_tail(),
                        }),
                        None,
                    )
                }
            }
        }
        Err(error) => match instance.state() {
            ServerState::Failed { failure } | ServerState::Restarting { failure, .. } => (Some(failure), None),
            _ => return Err(error),
        },
    };
    let steps = finish_timings(server, &instance, lists.as_ref());
    let mut findings = Vec::from_iter(stdout_noise(&instance.log.lines_after(log_mark)));
    if let Some((catalog, resource_catalog)) = lists {
        findings.extend(blocking(move || Ok(review(&catalog, &resource_catalog))).await?);
    }
    findings.sort_by_key(|finding| finding.severity);
    Ok(TestReport { steps, failure, findings })
}

fn finish_timings(
    server: &Server,
    instance: &Instance,
    lists: Option<&(Arc<Catalog>, Arc<ResourceCatalog>)>,
) -> Vec<TimedStep> {
    let facts = server.status().facts.clone();
    let mut timings = instance.timings.lock();
    timings.end();
    if let (Some(facts), Some((catalog, resource_catalog))) = (facts, lists) {
        let words = [facts.name, facts.version, Some(format!("(protocol {})", facts.protocol_version))];
        timings.describe(Step::Handshake, words.into_iter().flatten().collect::<Vec<_>>().join(" "));
        let counts = [
            (catalog.tools.len(), "tool"),
            (resource_catalog.of_kind(ItemKind::Resource).count(), "resource"),
            (resource_catalog.of_kind(ItemKind::Template).count(), "template"),
            (resource_catalog.of_kind(ItemKind::Prompt).count(), "prompt"),
        ];
        timings.describe(Step::List, counts.map(|(count, noun)| counted(count, noun)).join(", "));
    }
    let masked = |step: &TimedStep| TimedStep { detail: instance.log.masks.text(&step.detail).into(), ..*step };
    timings.steps.iter().map(masked).collect()
}

fn stdout_noise(lines: &[LogLine]) -> Option<Finding> {
    let lines: Vec<_> = lines.iter().filter(|line| line.source == LogSource::Stdout).collect();
    let message = format!(
        "It wrote {} of other text among its messages, which breaks some hosts. A program should log to stderr. The first: {}",
        counted(lines.len(), "line"),
        excerpt(&lines.first()?.text, 200)
    );
    Some(Finding { severity: Severity::Error, topic: Topic::Noise, item: None, message })
}

fn review(catalog: &Catalog, resource_catalog: &ResourceCatalog) -> Vec<Finding> {
    let notices =
        [catalog.list().notices, resource_catalog.resources().notices, resource_catalog.prompts().notices].concat();
    let notices = notices.into_iter().map(|message| Finding {
        severity: Severity::Error,
        topic: Topic::List,
        item: None,
        message,
    });
    notices.chain(catalog.tools.values().flat_map(|tool| review_tool(tool))).collect()
}

fn review_tool(tool: &Tool) -> Vec<Finding> {
    let definition = tool.value();
    let summary = &tool.summary;
    let mut findings = Vec::new();
    let mut find = |severity, topic, message: &str| {
        let item = Some(ItemId { kind: ItemKind::Tool, key: summary.name.clone() });
        findings.push(Finding { severity, topic, item, message: message.to_owned() });
    };
    if definition["inputSchema"]["type"] != "object" {
        find(Severity::Error, Topic::Schema, "It needs an inputSchema whose type is \"object\".");
    }
    for field in ["inputSchema", "outputSchema"] {
        if let Some(problem) = definition.get(field).filter(|schema| !schema.is_null()).and_then(schema_problem) {
            find(Severity::Error, Topic::Schema, &format!("Its {field} {problem}"));
        }
    }
    for message in portability_problems(&definition) {
        find(Severity::Warning, Topic::Schema, message);
    }
    if summary.risk == Risk::Undeclared {
        let message = "Its hints do not say whether it only reads or may destroy, so hosts treat it as destructive. \
                       Set readOnlyHint or destructiveHint.";
        find(Severity::Warning, Topic::Hints, message);
    }
    if summary.description.trim().is_empty() {
        find(Severity::Warning, Topic::Hints, "It has no description, so a model must guess what it does.");
    }
    if !wicket_models::names::is_portable(&summary.name) {
        let message = "Some model providers refuse its name, so hosts must rename it. \
                       Use at most 64 letters, digits, hyphens and underscores, and begin with a letter.";
        find(Severity::Warning, Topic::Name, message);
    }
    findings
}

/// Finds what the specification allows in a tool's schemas, but some providers and hosts refuse.
fn portability_problems(definition: &Value) -> impl Iterator<Item = &'static str> {
    let input = &definition["inputSchema"];
    let output = &definition["outputSchema"];
    let problems = [
        (
            ["anyOf", "oneOf", "allOf"].iter().any(|keyword| input.get(keyword).is_some()),
            "Its inputSchema has anyOf, oneOf or allOf at its top, which Anthropic and OpenAI refuse. \
             Put the choice inside a property.",
        ),
        (has_list_without_items(input), "Its inputSchema has a list with no \"items\", which some providers refuse."),
        (
            output.is_object() && output["type"] != "object",
            "Its outputSchema is not of type \"object\", for which older hosts refuse the whole list of tools.",
        ),
    ];
    problems.into_iter().filter_map(|(is_found, message)| is_found.then_some(message))
}

fn has_list_without_items(schema: &Value) -> bool {
    match schema {
        Value::Object(fields) if schema["type"] == "array" && !fields.contains_key("items") => true,
        Value::Object(fields) => fields.values().any(has_list_without_items),
        Value::Array(choices) => choices.iter().any(has_list_without_items),
        _ => false,
    }
}

/// Validates a schema against its dialect's meta-schema. A dialect that the protocol does not name always passes.
fn validate_against_dialect(schema: &Value) -> Result<(), jsonschema::ValidationError<'_>> {
    match schema["$schema"].as_str().unwrap_or("2020-12") {
        dialect if dialect.contains("2020-12") => jsonschema::draft202012::meta::validate(schema),
        dialect if dialect.contains("draft-07") => jsonschema::draft7::meta::validate(schema),
        _ => Ok(()),
    }
}

/// Says what is wrong with a schema, as the end of a sentence whose subject is the schema.
fn schema_problem(schema: &Value) -> Option<String> {
    if let Err(error) = validate_against_dialect(schema) {
        let place = Some(error.instance_path().as_str()).filter(|path| !path.is_empty()).unwrap_or("its top");
        return Some(format!(
            "is not valid JSON Schema at {}: {}.",
            excerpt(place, 200),
            excerpt(&error.to_string(), 300)
        ));
    }
    // A schema that cannot be compiled accepts everything, even null where it names another type.
    let refuses_null = schema["type"].as_str().is_some_and(|kind| kind != "null") && schema.get("$ref").is_none();
    (refuses_null && Schema::for_tool(schema).check(&Value::Null).is_empty()).then(|| {
        "cannot be used. Check that each $ref leads to a place within it, and that each pattern is valid.".into()
    })
}
