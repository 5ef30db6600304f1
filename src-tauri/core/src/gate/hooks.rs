//! Runs a person's hook on a call. It speaks Claude Code's PreToolUse protocol, and can only tighten a verdict.

use std::time::Duration;

use serde::Serialize;
use serde_json::value::RawValue;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};
use wicket_base::text::excerpt;
use wicket_base::{Error, Result, json};
use wicket_policy::decision::{PolicyAction, PolicyDecision};
use wicket_policy::hook_output;
use wicket_policy::hook_output::Objection;
use wicket_policy::rules::Origin;
use wicket_policy::tools::Risk;
use wicket_sandbox::lookup::locate;
use wicket_sandbox::process::{Pipes, Process};
use wicket_sandbox::program::Program;

use super::ResolvedCall;
use super::types::Hook;

const OUTPUT_KEPT: u64 = wicket_base::limits::MAX_BYTES as u64;
const REFUSAL: i32 = 2;

#[derive(Serialize)]
struct Input<'a> {
    server: &'a str,
    tool: &'a str,
    arguments: &'a RawValue,
    origin: Origin,
    risk: Risk,
    hook_event_name: &'a str,
    tool_name: String,
    tool_input: &'a RawValue,
}

/// Runs the hook, and returns its objection if it has one.
pub(super) async fn consult(hook: &Hook, call: &ResolvedCall) -> Option<PolicyDecision> {
    let objection = |action, words: &str, why: &str| {
        let why = call.gate.deps.secrets.mask(why.trim());
        let reason = if why.is_empty() {
            format!("Hook {} {words}.", hook.id)
        } else {
            format!("Hook {} {words}: {}", hook.id, excerpt(&why, 2000))
        };
        Some(PolicyDecision::new(action, reason))
    };
    let (code, stdout, stderr) = match run(hook, call).await {
        Ok(ended) => ended,
        Err(error) => return objection(PolicyAction::Refuse, "failed, so it refuses", &error.message),
    };
    match code {
        Some(0) if stdout.len() as u64 >= OUTPUT_KEPT => {
            objection(PolicyAction::Refuse, "printed past the limit of 64 MiB, so it refuses", "")
        }
        Some(0) => match hook_output::objection(&stdout)? {
            (Objection::Deny, why) => objection(PolicyAction::Refuse, "refuses it", &why),
            (Objection::Ask, why) => objection(PolicyAction::Ask { may_remember: false }, "says to ask", &why),
            (Objection::Unreadable, _) => {
                objection(PolicyAction::Refuse, "printed an answer that cannot be read, so it refuses", &stdout)
            }
        },
        Some(REFUSAL) => objection(PolicyAction::Refuse, "refuses it", &stderr),
        Some(code) => objection(PolicyAction::Refuse, &format!("failed with exit code {code}, so it refuses"), &stderr),
        None => objection(PolicyAction::Refuse, "was killed, so it refuses", &stderr),
    }
}

/// Returns the hook's exit code, stdout and stderr.
async fn run(hook: &Hook, call: &ResolvedCall) -> Result<(Option<i32>, String, String)> {
    let deps = &call.gate.deps;
    let (shell, flag) = if cfg!(windows) { ("powershell", "-Command") } else { ("/bin/sh", "-c") };
    let program =
        Program { command: shell.into(), args: vec![flag.into(), hook.settings.command.clone()], ..Program::default() };
    let located = locate(&program, &deps.environment, &deps.home).await?;
    let (mut process, Pipes { mut stdin, stdout, stderr }) =
        Process::spawn(&located).map_err(|cause| Error::other(format!("It could not start: {cause}.")))?;
    let server = call.server.as_str();
    let tool = call.tool.summary.name.as_str();
    let arguments = &*call.arguments.raw;
    let input = json::text(&Input {
        server,
        tool,
        arguments,
        origin: call.caller.origin(),
        risk: call.hints().risk,
        hook_event_name: "PreToolUse",
        tool_name: format!("mcp__{server}__{tool}"),
        tool_input: arguments,
    });
    // A hook need not read its input.
    tokio::spawn(async move { stdin.write_all((input + "\n").as_bytes()).await });
    let output = tokio::spawn(futures::future::join(beginning_of(stdout), beginning_of(stderr)));
    let limit = Duration::try_from_secs_f64(hook.settings.timeout).unwrap_or_default();
    let exited = tokio::time::timeout(limit, process.exited()).await;
    process.end().await;
    let status = exited.map_err(|_| Error::other(format!("It did not finish within {} s.", hook.settings.timeout)))?;
    let output = tokio::time::timeout(limit, output).await.ok().and_then(Result::ok);
    let (stdout, stderr) = output.ok_or_else(|| Error::other("It left a program running that holds its output."))?;
    Ok((status.and_then(|status| status.code()), stdout, stderr))
}

/// Returns the start of the output. It drains the rest, so that the hook never blocks on a full pipe.
async fn beginning_of(mut pipe: impl AsyncRead + Unpin) -> String {
    let mut kept = Vec::new();
    if (&mut pipe).take(OUTPUT_KEPT).read_to_end(&mut kept).await.is_ok() {
        let _ = tokio::io::copy(&mut pipe, &mut tokio::io::sink()).await;
    }
    String::from_utf8_lossy(&kept).into_owned()
}
