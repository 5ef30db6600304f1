//! Has the person confirm a command line in the window, since a connected app with a shell could have typed it.

use std::sync::Arc;

use wicket_base::Result;

use super::Gateway;
use crate::gate::types::CallRequest;
use crate::inbox::types::{Answer, QuestionKind};
use crate::sessions::Session;

/// A longer command line could not be read in a dialog.
const MAX_COMMAND_BYTES: usize = 1 << 20;

impl Gateway {
    /// Returns the words after `wicket` that the person must confirm before this run of their own, if any. They hold
    /// the arguments as they will be sent, since the command line may only name a file.
    pub async fn words_to_confirm(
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
        let project = session.project().map(|project| project.path.to_string_lossy().into_owned());
        let mut words: Vec<&str> = vec!["call", &request.server, &request.tool, "--args", &request.arguments];
        words.extend(project.iter().flat_map(|project| ["--project", project]));
        words.extend(request.send_anyway.then_some("--send-anyway"));
        words.extend(answers.iter().flat_map(|answer| ["--answer", answer]));
        Ok(Some(words.into_iter().map(str::to_owned).collect()))
    }

    /// Asks in this process's inbox, and returns whether the person agreed. Dropping the future withdraws the question.
    pub(super) async fn ask_to_confirm(&self, line: &str) -> bool {
        if line.len() > MAX_COMMAND_BYTES {
            return false;
        }
        let line = self.deps.secrets.mask(line).into_owned();
        let Ok(question) = self.deps.inbox.post("", QuestionKind::Command { line }) else { return false };
        question.answer().await == Answer::Proceed
    }
}
