//! `wicket test`: times each step of a server's start, and reports where it breaks the specification.

use clap::Args;
use serde::Serialize;
use serde_json::json;
use wicket_core::Host;
use wicket_core::api::{CheckReport, Finding, ServerFacts, Severity, Step};

use super::Format;
use crate::exit::{Result, Status, Stop};
use crate::inbox::Inbox;
use crate::terminal::{Tone, cell, counted, one_line, print, print_json, print_line, table, word};
use crate::{session, starting};

#[derive(Args)]
pub struct Test {
    /// The server
    name: String,
    #[command(flatten)]
    project: starting::InProject,
    #[command(flatten)]
    format: Format,
}

#[derive(Serialize)]
struct Timing<'a> {
    step: Step,
    ok: bool,
    ms: f64,
    detail: &'a str,
}

impl Test {
    pub async fn run(self, host: &Host) -> Result {
        self.project.enter(host).await?;
        let name = &self.name;
        let checking = starting::watched(host, name, host.checks.check_server(name.clone()));
        let report = Inbox::new(host).answer_during(checking).await?;
        let ended = ending(name, &report);
        let has_started = report.failure.is_none();
        let timings = report.steps.iter().enumerate().map(|(index, step)| Timing {
            step: step.step,
            ok: has_started || index + 1 < report.steps.len(),
            ms: step.duration_ms,
            detail: &step.detail,
        });
        let server = session::server(host, name)?;
        let facts = server.facts.filter(|_| has_started);
        if self.format.json {
            print_json(&json!({
                "server": name,
                "ok": ended.is_ok(),
                "steps": timings.collect::<Vec<_>>(),
                "facts": facts,
                "toolCount": server.tool_count.filter(|_| has_started),
                "findings": report.findings,
                "failure": report.failure,
            }))
            .await?;
            return ended;
        }
        let rows = timings.map(|timing| {
            let result = if timing.ok { Tone::Good.cell("ok") } else { Tone::Danger.cell("failed") };
            [cell(starting::step_name(timing.step)), result, cell(format!("{:.1} ms", timing.ms)), cell(timing.detail)]
        });
        print(table(["STEP", "RESULT", "TIME", "FOUND"], rows)).await?;
        print(report.findings.iter().map(finding_line).collect::<String>()).await?;
        if let Some(facts) = facts.filter(|_| ended.is_ok()) {
            print_line(&summary(name, facts, report.findings.len())).await?;
        }
        ended
    }
}

fn ending(name: &str, report: &CheckReport) -> Result {
    if let Some(failure) = &report.failure {
        return Err(starting::describe(name, failure.clone()));
    }
    match report.findings.iter().filter(|finding| finding.severity == Severity::Error).count() {
        0 => Ok(()),
        errors => {
            let message = format!("{name} starts, but breaks the specification in {}.", counted(errors, "way"));
            Err(Stop::new(Status::Failed, message))
        }
    }
}

fn finding_line(finding: &Finding) -> String {
    let tone = if finding.severity == Severity::Error { Tone::Danger } else { Tone::Attention };
    let item = finding.item.as_ref().map(|item| format!("{} {}: ", word(item.kind), item.key)).unwrap_or_default();
    format!("{} {}\n", tone.on_stdout(word(finding.severity) + ":"), one_line(&(item + &finding.message)))
}

fn summary(name: &str, facts: ServerFacts, warnings: usize) -> String {
    let product = [facts.name, facts.version].into_iter().flatten().collect::<Vec<_>>().join(" ");
    let product = if product.is_empty() { product } else { format!(" ({product})") };
    format!("{name}{product} works: protocol {}, {}.", facts.protocol_version, counted(warnings, "warning"))
}
