//! Stores what the person chose in an approval dialog: a rule, a label or some destinations.

use std::time::Duration;

use wicket_base::Result;
use wicket_policy::labels::{Hints, Label};
use wicket_policy::offers::{Choice, Scope};
use wicket_policy::rules::{RuleDraft, RuleEffect};
use wicket_policy::tools::Risk;

use super::CallRun;
use crate::gate::store::{self, NewRule};

/// The person's own runs, and an app whose Wicket crashed, leave no end of their session on record.
const LONGEST_SESSION: Duration = Duration::from_secs(24 * 3600);

impl CallRun {
    pub(super) async fn remember(&self, choice: Choice) -> Result<()> {
        let gate = &self.resolved.gate;
        let server = &self.call.server;
        let tool = &self.resolved.tool;
        if !choice.remembers.is_empty() {
            gate.remember_destinations(server, &choice.remembers).await?;
        }
        let mut targets = vec![self.resolved.live.run.entry.launch.target_hash()];
        let mut draft =
            RuleDraft { conditions: choice.conditions, ..RuleDraft::plain(RuleEffect::Allow, server, None) };
        match choice.scope {
            Scope::Once | Scope::Remember => return Ok(()),
            Scope::View => {
                self.caller().view_connection().inspect(|view_connection| view_connection.allow(tool.hash()));
                return Ok(());
            }
            Scope::Reads => {
                let label = self.resolved.policy_inputs().await?.label.clone();
                let hints = Hints { risk: Risk::ReadOnly, ..self.resolved.hints() };
                let label = Label { hints: Some(hints), ..label };
                store::put_label(&gate.deps.db, server, &self.call.tool, tool.hash(), &label).await?;
                return gate.deps.pins.publish().await;
            }
            Scope::Routine if draft.conditions.iter().any(|condition| condition.project().is_some()) => {
                draft.server = "*".into();
                targets = gate.targets().into_iter().map(|(_, target)| target).collect();
            }
            Scope::Routine | Scope::Server => {}
            Scope::Chat | Scope::Session | Scope::Folder | Scope::Tool => {
                draft.tool = Some(self.call.tool.clone());
                draft.origin = Some(self.call.origin);
                draft.app = self.call.app.clone();
                draft.expires_at =
                    (choice.scope == Scope::Session).then(|| wicket_base::now() + LONGEST_SESSION.as_millis() as i64);
            }
        }
        let names_tool = draft.tool.is_some();
        let rule = NewRule {
            draft: &draft,
            chat: self.call.chat.filter(|_| choice.scope == Scope::Chat),
            view: self.caller().view().filter(|_| names_tool),
            definition_hash: names_tool.then(|| tool.hash()),
            targets,
            replaces: None,
        };
        store::put_rule(&gate.deps.db, rule).await?;
        gate.publish_rules().await
    }
}
