//! `wicket test`: times each step of a server's start, and reports what would break in other hosts.

use clap::Args;
use serde::Serialize;
use serde_json::json;
use wicket_core::Host;
use wicket_core::api::{Finding, Launch, ServerFacts, Severity, Step, TestReport, Topic};

use super::Format;
use super::add::{LaunchFlags, folder};
use crate::exit::{Result, Status, Stop};
use crate::inbox::Inbox;
use crate::terminal::{Tone, cell, counted, one_line, print, print_json, print_line, table, word};
use crate::{session, starting};

#[derive(Args)]
#[command(
    override_usage = "wicket test [OPTIONS] <NAME>\n       wicket test [OPTIONS] -- <COMMAND>...\n       wicket test [OPTIONS] <URL>"
)]
pub struct Test {
    /// A server that you have added, or the URL of one to try without adding it
    #[arg(value_name = "NAME|URL", required_unless_present = "command", conflicts_with_all = ["command", "env", "cwd"])]
    name: Option<String>,
    /// Fail on warnings too
    #[arg(long)]
    strict: bool,
    #[command(flatten)]
    project: starting::InProject,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    launch: LaunchFlags,
}

#[derive(Serialize)]
struct Timing<'a> {
    step: Step,
    ok: bool,
    ms: f64,
    detail: &'a str,
}

impl Test {
    pub async fn run(self) -> Result {
        match self.name.as_deref() {
            Some(name) if !name.contains("://") => {
                if self.launch.has_url_flags()? {
                    return Err(Stop::usage("A server that you have added is tested with its own settings.")
                        .hint("Give its URL in place of its name to try another header, transport or certificate."));
                }
                session::with_host(async |host| self.test(host, name, true).await).await
            }
            url => session::with_temporary_host(async |host| self.try_out(host, url).await).await,
        }
    }

    /// Tests a server that is not added. The home is temporary, so nothing goes to the keychain and nobody signs in.
    async fn try_out(&self, host: &Host, url: Option<&str>) -> Result {
        let mut launch = self.launch.launch(url)?;
        if let Launch::Stdio(program) = &mut launch {
            program.cwd.get_or_insert(folder(".", "--cwd")?);
        }
        host.setup.add_server(starting::UNNAMED.to_owned(), launch.into(), false, Some(Vec::new())).await?;
        self.test(host, starting::UNNAMED, false).await.map_err(|stop| match stop.status {
            Status::Refused => stop.hint("Add it with `wicket add`, sign in with `wicket login`, and test it by name."),
            _ => stop,
        })
    }

    async fn test(&self, host: &Host, name: &str, is_added: bool) -> Result {
        self.project.enter(host).await?;
        let checking = starting::watched(host, name, host.checks.test_server(name.to_owned()));
        let mut report = Inbox::new(host).answer_during(checking).await?;
        // Whoever tries a server asks first whether it works here. What only other hosts refuse does not fail it.
        for finding in report.findings.iter_mut().filter(|finding| !is_added && finding.topic != Topic::List) {
            finding.severity = Severity::Warning;
        }
        let ended = ending(name, &report, self.strict);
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

fn ending(name: &str, report: &TestReport, is_strict: bool) -> Result {
    if let Some(failure) = &report.failure {
        return Err(starting::describe(name, failure.clone()));
    }
    match report.findings.iter().filter(|finding| finding.severity == Severity::Error).count() {
        0 if is_strict && !report.findings.is_empty() => Err(Stop::new(
            Status::Failed,
            format!("{name} works, but has {}.", counted(report.findings.len(), "warning")),
        )),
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
