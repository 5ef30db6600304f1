//! Lets the client of one server's instance put its questions in the inbox.

use std::sync::Arc;

use serde_json::value::RawValue;
use url::Url;
use wicket_base::Result;
use wicket_mcp::input::UserInput;
use wicket_mcp::input::elicitation::{Action, Elicitation};
use wicket_mcp::input::sampling::Sampling;

use super::types::{Answer, QuestionKind};
use super::{Inbox, elicitation, sampling};

pub(crate) struct ServerInput {
    pub inbox: Arc<Inbox>,
    pub server: String,
    /// The session that has the instance to itself, if one has.
    pub session: Option<i64>,
}

#[async_trait::async_trait]
impl UserInput for ServerInput {
    async fn elicit(&self, elicitation: &Elicitation, tool: Option<&str>) -> Result<Action> {
        elicitation::ask(elicitation, self, tool).await
    }

    async fn await_return(&self, url: &Url, tool: Option<&str>) -> Result<Action> {
        elicitation::await_return(&self.inbox, &self.server, tool, url).await
    }

    async fn sample(&self, sampling: &Sampling, tool: Option<&str>) -> Result<Box<RawValue>> {
        sampling::ask(sampling, self, tool).await
    }

    async fn offer_sign_in(&self, scopes: Vec<String>, tool: Option<&str>) -> Result<bool> {
        let question = self.inbox.post(&self.server, QuestionKind::SignIn { tool: tool.map(str::to_owned), scopes })?;
        Ok(question.answer().await == Answer::Proceed)
    }
}
