//! The proof that a tool call has been approved.
//!
//! A client runs only calls that its own [`Approver`] has sealed. The host makes one pair, and moves the approver into
//! the gate, so no other code can make a proof that Wicket's clients accept.

use std::ops::Deref;
use std::sync::Arc;

use wicket_base::{Error, ErrorCode, Result, json};

use crate::catalog::Tool;

/// The exact arguments and definition that were approved, and what the client asks of the gate while they run.
#[async_trait::async_trait]
pub trait ToolCall: Send + Sync {
    /// The call's id in the record.
    fn id(&self) -> i64;

    fn tool(&self) -> &Tool;

    fn arguments(&self) -> &json::Object;

    /// The `_meta` that an app sent with the call.
    fn meta(&self) -> Option<&serde_json::Value> {
        None
    }

    /// Whether the person has cancelled the call, as opposed to Wicket quitting.
    fn is_cancelled_by_user(&self) -> bool;

    /// Checks the rules again before a retry that follows a question, since the person may have denied the tool meanwhile.
    async fn check_still_allowed(&self) -> Result<()>;

    /// Records that the call has become a task, so that it can be resumed after a restart.
    async fn note_task(&self, task: &str);
}

/// Seals calls. It cannot be cloned.
pub struct Approver(Arc<()>);

/// Recognises the calls that one [`Approver`] has sealed.
#[derive(Clone)]
pub struct Verifier(Arc<()>);

pub struct ApprovedCall {
    call: Box<dyn ToolCall>,
    seal: Arc<()>,
}

pub fn pair() -> (Approver, Verifier) {
    let seal = Arc::new(());
    (Approver(seal.clone()), Verifier(seal))
}

impl Approver {
    pub fn approve(&self, call: impl ToolCall + 'static) -> ApprovedCall {
        ApprovedCall { call: Box::new(call), seal: self.0.clone() }
    }
}

impl Verifier {
    pub fn check(&self, call: &ApprovedCall) -> Result<()> {
        if Arc::ptr_eq(&self.0, &call.seal) {
            return Ok(());
        }
        Err(Error::new(ErrorCode::Refused, "A tool call must pass the gate."))
    }
}

impl Deref for ApprovedCall {
    type Target = dyn ToolCall;

    fn deref(&self) -> &Self::Target {
        &*self.call
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Unread;

    #[async_trait::async_trait]
    impl ToolCall for Unread {
        fn id(&self) -> i64 {
            1
        }

        fn tool(&self) -> &Tool {
            unreachable!("the seal is checked before the call is read")
        }

        fn arguments(&self) -> &json::Object {
            unreachable!("the seal is checked before the call is read")
        }

        fn is_cancelled_by_user(&self) -> bool {
            false
        }

        async fn check_still_allowed(&self) -> Result<()> {
            Ok(())
        }

        async fn note_task(&self, _: &str) {}
    }

    #[test]
    fn a_proof_from_another_approver_is_refused() {
        let (approver, verifier) = pair();
        let (stranger, _) = pair();
        assert_eq!(verifier.check(&approver.approve(Unread)), Ok(()));
        assert_eq!(verifier.check(&stranger.approve(Unread)).unwrap_err().code, ErrorCode::Refused);
    }
}
