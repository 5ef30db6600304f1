//! Records a server's own questions, and their outcomes, in the activity log.

use std::sync::Arc;

use wicket_base::Result;
use wicket_policy::rules::Origin;

use super::Inbox;
use super::server_input::ServerInput;
use crate::activity::types::{Call, CallKind, Outcome, Verdict};

/// The activity record of a waiting question. If it is dropped unanswered, the question is recorded as withdrawn.
pub(super) struct QuestionRecord {
    inbox: Arc<Inbox>,
    call: Option<Call>,
}

impl QuestionRecord {
    /// Records a question as waiting. `request` is JSON text.
    pub async fn open(asker: &ServerInput, kind: CallKind, tool: Option<&str>, request: &str) -> Result<Self> {
        let ServerInput { inbox, server, session } = asker;
        let call = Call {
            session: if session.is_some() { *session } else { inbox.calls.only_session_calling(server).await? },
            reason: "The server asked.".into(),
            ..Call::asked(kind, server, tool.unwrap_or_default(), Origin::Server)
        };
        let request = request.to_owned();
        let inbox = inbox.clone();
        // The insert has its own task, so that the record is still closed if the question is withdrawn at once.
        let opening = inbox.tasks.clone().spawn(async move {
            let id = inbox.calls.insert_call(&inbox.masks.apply(call.clone()), "", &inbox.masks.json(&request)).await?;
            Ok(Self { inbox, call: Some(Call { id, ..call }) })
        });
        opening.await.map_err(|cause| wicket_base::Error::other(format!("Internal failure: {cause}.")))?
    }

    /// Records the outcome. `reply` is what goes to the server, as JSON text.
    pub async fn close(mut self, verdict: Verdict, reply: Option<&str>) -> Result<()> {
        let reason = match verdict {
            Verdict::Approved => "You answered it.",
            Verdict::Denied => "You declined it.",
            _ => "Nobody answered it.",
        };
        let call = self.call.take().expect("it is closed once");
        save(&self.inbox, call, verdict, reason, reply).await
    }
}

async fn save(inbox: &Inbox, call: Call, verdict: Verdict, reason: &str, reply: Option<&str>) -> Result<()> {
    let outcome = if verdict == Verdict::Approved { Outcome::Ok } else { Outcome::NotRun };
    let call = Call {
        verdict,
        reason: reason.into(),
        outcome,
        duration_ms: Some(wicket_base::now() - call.started_at),
        ..call
    };
    inbox.calls.update_call(&inbox.masks.apply(call), reply.map(|reply| inbox.masks.json(reply)).as_ref()).await?;
    inbox.calls.announce_change();
    Ok(())
}

impl Drop for QuestionRecord {
    fn drop(&mut self) {
        if let Some(call) = self.call.take() {
            let inbox = self.inbox.clone();
            self.inbox.tasks.spawn(async move {
                if let Err(error) = save(&inbox, call, Verdict::Refused, "It was withdrawn.", None).await {
                    tracing::warn!("a withdrawn question was not recorded: {error}");
                }
            });
        }
    }
}
