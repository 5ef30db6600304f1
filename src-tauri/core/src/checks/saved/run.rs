//! Runs one saved check as the person's own call.

use std::sync::Arc;

use wicket_base::error::FieldError;
use wicket_base::tasks::blocking;
use wicket_base::{Error, Result, json};
use wicket_config::checks::{Check, Expectation, variables};

use super::judge::{Actual, problems};
use super::types::{CheckProblem, CheckResult, CheckStatus};
use crate::activity::types::{CallDetail, Outcome};
use crate::checks::Checks;
use crate::gate::types::{CallRequest, RunStart};
use crate::sessions::Session;

impl Checks {
    /// Runs a check in the person's session of the day.
    pub async fn run_check(&self, server: String, check: Check) -> Result<CheckResult> {
        self.run_check_in(&self.gate.own_session(&server).await?, server, check).await
    }

    /// Makes the check's call through the gate, and judges its result. A call that cannot be made fails the check.
    pub async fn run_check_in(&self, session: &Arc<Session>, server: String, check: Check) -> Result<CheckResult> {
        let started = async { self.gate.run_tool_in(session, self.request_for(server, &check).await?, false).await };
        let problems = match started.await {
            Ok(RunStart::Started { call }) => {
                let detail = self.gate.finished(call).await?;
                return blocking(move || Ok(judge(&check.expect, detail))).await;
            }
            Ok(RunStart::Invalid { errors }) => field_problems("The arguments do not fit the tool", &errors),
            Err(error) => vec![error_problem(&error)],
        };
        Ok(CheckResult { status: CheckStatus::Failed, call: None, duration_ms: None, problems })
    }

    /// Whether rules decide every one of these checks' calls, so that running them needs no confirmation.
    pub async fn are_ruled_on(&self, session: &Arc<Session>, server: &str, checks: &[Check]) -> bool {
        for check in checks {
            let is_ruled_on =
                async { self.gate.is_ruled_on(session, &self.request_for(server.to_owned(), check).await?).await };
            if is_ruled_on.await != Ok(true) {
                return false;
            }
        }
        true
    }

    /// Fills in the check's variables. Their values are masked from then on.
    async fn request_for(&self, server: String, check: &Check) -> Result<CallRequest> {
        let mut arguments = String::with_capacity(check.arguments.len());
        for token in json::tokens(&check.arguments) {
            match variables::name_in(token) {
                Some(name) => arguments += &json::text(&self.variable(name).await?),
                None => arguments += token,
            }
        }
        Ok(CallRequest::checked(server, check.tool.clone(), arguments))
    }

    async fn variable(&self, name: &str) -> Result<String> {
        let value = match self.environment.variable(name).await {
            Some(value) => value,
            None => self.secrets.get(name).await?.ok_or_else(|| {
                Error::invalid(format!("{name} has no value."))
                    .hint(format!("Set it in the environment, or run `wicket secret set {name}`."))
            })?,
        };
        self.secrets.conceal(name, &value);
        Ok(value)
    }
}

fn judge(expect: &Expectation, CallDetail { call, result, .. }: CallDetail) -> CheckResult {
    let mut found = match result.as_deref().map(Actual::read) {
        Some(Some(actual)) => problems(expect, &actual),
        Some(None) => vec![CheckProblem::plain("The result has too many values to check. Ask for a smaller one.")],
        None => vec![call.error.as_ref().map_or_else(|| CheckProblem::plain("There was no result."), error_problem)],
    };
    found.extend(field_problems("The result breaks the tool's outputSchema", &call.output_problems));
    let status = match call.outcome {
        Outcome::NotRun => CheckStatus::Refused,
        _ if found.is_empty() => CheckStatus::Passed,
        _ => CheckStatus::Failed,
    };
    CheckResult { status, call: Some(call.id), duration_ms: call.duration_ms, problems: found }
}

fn error_problem(error: &Error) -> CheckProblem {
    CheckProblem::plain(format!("{} {}", error.message, error.hint.as_deref().unwrap_or_default()).trim_end())
}

fn field_problems(subject: &str, errors: &[FieldError]) -> Vec<CheckProblem> {
    let describe = |FieldError { path, message }: &FieldError| match path.is_empty() {
        true => format!("{subject}: {message}"),
        false => format!("{subject} at {path}: {message}"),
    };
    errors.iter().map(describe).map(CheckProblem::plain).collect()
}
