//! Commands around the gate: calls, answers and rules.

use super::Host;
use crate::api::{Answer, Call, CallDetail, CallRequest, Effect, Error, FieldError, Result, Rule, RunStart};
use crate::gate::Caller;
use crate::store::NewRule;

impl Host {
    /// A person's own run. It returns once the call is on record.
    pub async fn run_tool(&self, request: CallRequest) -> Result<RunStart> {
        self.gate.begin(Caller::Person, request).await
    }

    pub async fn cancel_call(&self, id: i64) -> Result<()> {
        self.gate.cancel(id);
        Ok(())
    }

    /// Waits for the end of one of this process's calls.
    pub async fn finished(&self, id: i64) -> Result<CallDetail> {
        self.gate.finished(id).await
    }

    pub async fn get_call(&self, id: i64) -> Result<CallDetail> {
        self.context.store.call(id).await
    }

    /// The calls of every process, newest first, from before call `before`.
    pub async fn activity(&self, before: Option<i64>, limit: u32) -> Result<Vec<Call>> {
        self.context.store.calls(before, limit).await
    }

    /// With field errors the question stays open.
    pub async fn answer(&self, id: u64, answer: Answer) -> Result<Vec<FieldError>> {
        self.context.inbox.answer(id, answer)
    }

    /// A rule for every origin, in place of any other such rule for the same server and tool.
    pub async fn add_rule(&self, effect: Effect, server: String, tool: Option<String>) -> Result<Rule> {
        self.servers.reload().await?;
        let target_hash = &self.servers.get(&server)?.entry()?.launch.target_hash();
        let rule = NewRule {
            effect,
            server: &server,
            tool: tool.as_deref(),
            origin: None,
            chat: None,
            conditions: &[],
            definition_hash: None,
            target_hash,
        };
        let id = self.context.store.put_rule(rule).await?;
        self.gate.publish_rules().await?;
        let rule = self.context.board.read(|state| state.rules.iter().find(|rule| rule.id == id).cloned());
        rule.ok_or_else(|| Error::other("Another process replaced the rule at once."))
    }

    pub async fn remove_rule(&self, id: i64) -> Result<()> {
        self.context.store.remove_rule(id).await?;
        self.gate.publish_rules().await
    }
}
