//! `wicket check`: runs a file of saved checks, and reports on them.

mod junit;

use std::path::PathBuf;

use clap::Args;
use console::StyledObject;
use serde::Serialize;
use serde_json::json;
use wicket_core::api::{CHECK_FILE_NAME, Check, CheckProblem, CheckResult, CheckStatus, Error};
use wicket_core::{Host, socket};

use super::Format;
use crate::exit::{Result, Status, Stop};
use crate::inbox::Inbox;
use crate::starting;
use crate::terminal::{Tone, counted, difference_lines, one_line, print, print_json, print_line};

#[derive(Args)]
pub struct CheckCommand {
    /// The file of checks
    #[arg(default_value = CHECK_FILE_NAME)]
    file: PathBuf,
    /// Call this server, and not the one that the file names
    #[arg(long, value_name = "NAME")]
    server: Option<String>,
    /// Run only the checks whose names contain this text
    #[arg(long, value_name = "TEXT")]
    only: Option<String>,
    #[command(flatten)]
    project: starting::InProject,
    /// Approve each check's call without being asked; a deny rule still refuses it
    #[arg(short, long)]
    yes: bool,
    /// Also write a JUnit XML report to this file
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    #[command(flatten)]
    format: Format,
}

#[derive(Serialize)]
struct Ran {
    name: String,
    tool: String,
    line: usize,
    #[serde(flatten)]
    result: CheckResult,
}

impl CheckCommand {
    pub async fn run(self, host: &Host) -> Result {
        let file = self.file.display().to_string();
        let saved = host.checks.read_checks(file.clone()).await?;
        let server = self.server.clone().unwrap_or(saved.server);
        let checks = self.chosen(saved.checks)?;
        let project = self.project.find(host)?;
        let session = host.sessions.of_person(project.as_ref()).await?;
        let mut inbox = Inbox::new(host);
        let starting = starting::watched(host, &server, host.servers.connect_in(&server, &session));
        if let Err(stop) = inbox.answer_during(starting).await {
            // CI would otherwise show no report, or that of an earlier run.
            let report: Vec<Ran> = checks.into_iter().map(|check| Ran::not_run(check, &stop.message)).collect();
            self.write_junit(&server, &report)?;
            return Err(stop);
        }
        if host.gateway.commands_need_confirming() && !host.checks.are_ruled_on(&session, &server, &checks).await {
            // The window shows each call, since the command line only names a file.
            let mut effects = vec![format!("Run the checks in {file}")];
            effects.extend(project.as_ref().map(socket::project_effect));
            effects.extend(checks.iter().map(|check| socket::call_effect(&server, &check.tool, &check.arguments)));
            crate::window::confirm(host, effects).await?;
        }
        let mut report = Vec::new();
        for check in checks {
            inbox = inbox.with_answers(self.yes, Vec::new());
            let running = async { Ok(host.checks.run_check_in(&session, server.clone(), check.clone()).await?) };
            let result = inbox.answer_during(running).await?;
            let ran = Ran { name: check.name, tool: check.tool, line: check.line, result };
            if !self.format.json {
                print(ran.text(&file)).await?;
            }
            report.push(ran);
        }
        self.write_junit(&server, &report)?;
        let ended = ending(&report);
        if self.format.json {
            print_json(&json!({ "server": server, "file": file, "ok": ended.is_ok(), "checks": report })).await?;
        } else if ended.is_ok() {
            print_line(&format!("{} passed.", counted(report.len(), "check"))).await?;
        }
        ended
    }

    fn write_junit(&self, server: &str, report: &[Ran]) -> Result {
        let Some(path) = &self.junit else { return Ok(()) };
        let written = junit::report(server, &self.file.display().to_string(), report).and_then(|xml| {
            path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
            std::fs::write(path, xml)
        });
        Ok(written.map_err(|cause| Error::file("write", path, cause))?)
    }

    /// A run of no checks is an error, since it could not fail.
    fn chosen(&self, mut checks: Vec<Check>) -> Result<Vec<Check>> {
        let file = self.file.display();
        if checks.is_empty() {
            return Err(Stop::usage(format!("{file} has no checks."))
                .hint("Run a tool in the window, and choose Save as check."));
        }
        checks.retain(|check| self.only.as_ref().is_none_or(|text| check.name.contains(text)));
        match checks.is_empty() {
            true => Err(Stop::usage(format!("No check in {file} has such a name.")).hint("Change or remove --only.")),
            false => Ok(checks),
        }
    }
}

impl Ran {
    fn not_run(check: Check, cause: &str) -> Self {
        let problems = vec![CheckProblem { message: cause.to_owned(), lines: Vec::new() }];
        let result = CheckResult { status: CheckStatus::Refused, call: None, duration_ms: None, problems };
        Self { name: check.name, tool: check.tool, line: check.line, result }
    }

    fn text(&self, file: &str) -> String {
        let name = one_line(&self.name);
        let label = match self.result.status {
            CheckStatus::Passed => return format!("{} {name}\n", Tone::Good.on_stdout("passed ")),
            CheckStatus::Failed => Tone::Danger.on_stdout("failed "),
            CheckStatus::Refused => Tone::Attention.on_stdout("refused"),
        };
        let place = Tone::Dim.on_stdout(one_line(&format!("{file}:{}", self.line)));
        format!("{label} {name}  {place}\n{}", self.details(Tone::on_stdout))
    }

    /// Says what went wrong, in lines that are escaped for a terminal or a report.
    fn details(&self, paint: fn(Tone, String) -> StyledObject<String>) -> String {
        let describe = |CheckProblem { message, lines }: &CheckProblem| match lines.is_empty() {
            true => format!("  {}\n", one_line(message)),
            false => {
                format!("  {} (- expected, + actual)\n{}\n", one_line(message), difference_lines(lines, false, paint))
            }
        };
        self.result.problems.iter().map(describe).collect()
    }
}

fn count(report: &[Ran], status: CheckStatus) -> usize {
    report.iter().filter(|ran| ran.result.status == status).count()
}

fn ending(report: &[Ran]) -> Result {
    let total = counted(report.len(), "check");
    match (count(report, CheckStatus::Failed), count(report, CheckStatus::Refused)) {
        (0, 0) => Ok(()),
        (0, refused) => Err(Stop::new(Status::Refused, format!("{refused} of {total} could not run."))
            .hint("--yes approves the calls that would ask, and so does an allow rule.")),
        (failed, 0) => Err(Stop::new(Status::Failed, format!("{failed} of {total} failed."))),
        (failed, refused) => {
            Err(Stop::new(Status::Failed, format!("{failed} of {total} failed, and {refused} could not run.")))
        }
    }
}
