//! Has the person confirm a command line in the window, since a connected app with a shell could have typed it.

use std::sync::Arc;

use wicket_base::Result;

use super::Gateway;
use super::socket::{call_effect, project_effect};
use crate::gate::types::CallRequest;
use crate::inbox::types::{Answer, QuestionKind};
use crate::sessions::Session;

/// A longer command line could not be read in a dialog.
const MAX_COMMAND_BYTES: usize = 1 << 20;

impl Gateway {
    /// Returns what this run of the person's own will do, if they must confirm it first. That has the arguments as
    /// they will be sent, since the command line may only name a file.
    pub async fn effects_to_confirm(
        &self,
        session: &Arc<Session>,
        request: &CallRequest,
        answers: &[String],
    ) -> Result<Option<Vec<String>>> {
        // A rule covers the call, but neither arguments that break the schema nor answers in the person's name.
        let exceeds_rules =
            request.send_anyway || answers.iter().any(|answer| !matches!(answer.as_str(), "decline" | "cancel"));
        if !self.commands_need_confirming() || !exceeds_rules && self.deps.gate.is_ruled_on(session, request).await? {
            return Ok(None);
        }
        let mut effects = vec![call_effect(&request.server, &request.tool, &request.arguments)];
        effects.extend(session.project().as_ref().map(project_effect));
        effects.extend(request.send_anyway.then(|| "Send the arguments even if they break the schema".to_owned()));
        effects.extend(answers.iter().map(|answer| format!("Answer a form with {answer}")));
        Ok(Some(effects))
    }

    /// Asks in this process's inbox, and returns whether the person agreed. Dropping the future withdraws the question.
    pub(super) async fn ask_to_confirm(&self, line: &str, effects: &[String]) -> bool {
        if line.len().max(effects.iter().map(String::len).sum()) > MAX_COMMAND_BYTES {
            return false;
        }
        let line = self.deps.secrets.mask(line).into_owned();
        let effects = effects.iter().map(|effect| self.deps.secrets.mask(effect).into_owned()).collect();
        let Ok(question) = self.deps.inbox.post("", QuestionKind::Command { line, effects }) else { return false };
        question.answer().await == Answer::Proceed
    }
}
