//! What the client needs of a call that the gate has let through.

use std::sync::{Arc, OnceLock};

use tokio_util::sync::CancellationToken;
use wicket_base::{Result, json};
use wicket_mcp::approval::ToolCall;
use wicket_mcp::catalog::Tool;
use wicket_policy::decision::PolicyAction;

use crate::gate::resolved_call::ResolvedCall;

/// A call that may run: these exact arguments, to this definition.
pub(super) struct AllowedCall {
    pub id: i64,
    pub resolved: Arc<ResolvedCall>,
    /// The call's arguments with keys in place of their masks, if they hold any.
    pub restored: Option<json::Object>,
    pub user_cancel: CancellationToken,
    pub task: Arc<OnceLock<String>>,
}

#[async_trait::async_trait]
impl ToolCall for AllowedCall {
    fn id(&self) -> i64 {
        self.id
    }

    fn tool(&self) -> &Tool {
        &self.resolved.tool
    }

    fn arguments(&self) -> &json::Object {
        self.restored.as_ref().unwrap_or(&self.resolved.arguments)
    }

    fn meta(&self) -> Option<&serde_json::Value> {
        self.resolved.caller.meta()
    }

    fn is_cancelled_by_user(&self) -> bool {
        self.user_cancel.is_cancelled()
    }

    async fn check_still_allowed(&self) -> Result<()> {
        let decision = self.resolved.decide().await?;
        if decision.action == PolicyAction::Refuse { Err(super::refusal(&decision)) } else { Ok(()) }
    }

    async fn note_task(&self, task: &str) {
        self.task.get_or_init(|| task.to_owned());
        let deps = &self.resolved.gate.deps;
        let target = self.resolved.live.run.entry.launch.target_hash();
        if let Err(error) = deps.calls.note_task(self.id, task, &target).await {
            tracing::warn!("a task was not recorded: {error}");
        }
    }
}
