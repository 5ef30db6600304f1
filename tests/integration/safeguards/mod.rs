//! Scoped rules, pinned tools, hooks and the record. Each verdict is checked against what the server received.

mod activity;
#[cfg(unix)]
mod hooks;
#[cfg(unix)]
mod matching;
mod pins;
#[cfg(unix)]
mod previews;
mod routine;
mod saving;
#[cfg(unix)]
mod scopes;

use crate::support::*;

/// Runs a tool, and denies it if asked. The verdict is `Allowed`, `Denied` after a question, or `Refused`.
pub async fn attempt(rig: &Rig, tool: &str, arguments: impl ToString) -> Call {
    let before = rig.journal().calls(tool).len();
    let call = rig.begin(SERVER, tool, arguments).await;
    let detail = tokio::select! {
        biased;
        _ = rig.question() => {
            rig.reply(Answer::Decline).await;
            rig.end(call).await
        }
        detail = rig.end(call) => detail,
    };
    let has_run = detail.call.verdict == Verdict::Allowed;
    if !has_run {
        assert_eq!(call_error(&detail, Outcome::NotRun).code, ErrorCode::Refused);
    }
    assert_eq!(rig.journal().calls(tool).len() - before, usize::from(has_run), "{detail:#?}");
    assert!(!detail.call.reason.is_empty());
    detail.call
}

pub async fn rule(app: &App, effect: RuleEffect, tool: Option<&str>) -> Rule {
    app.gate.save_rule(RuleDraft::plain(effect, SERVER, tool.map(String::from)), None).await.unwrap()
}
