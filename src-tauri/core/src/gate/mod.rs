//! The only way to `tools/call`. It resolves, validates, decides, asks, records, and then runs.

mod passage;
mod policy;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use parking_lot::Mutex;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use self::passage::Passage;
use self::policy::{Decision, Facts};
use crate::api::{CallDetail, CallRequest, Change, Effect, Origin, Result, Rule, RunStart};
use crate::json;
use crate::servers::catalog::{Catalog, Tool};
use crate::servers::{Context, Live, Servers};

/// Who makes a call. Each entry point builds its own; none is read from a payload.
#[derive(Debug, Clone)]
pub(crate) enum Caller {
    Person,
    Chat { id: i64, title: String },
}

impl Caller {
    fn origin(&self) -> Origin {
        match self {
            Self::Person => Origin::Person,
            Self::Chat { .. } => Origin::Chat,
        }
    }

    fn chat(&self) -> Option<i64> {
        match self {
            Self::Chat { id, .. } => Some(*id),
            Self::Person => None,
        }
    }

    fn title(&self) -> Option<String> {
        match self {
            Self::Chat { title, .. } => Some(title.clone()),
            Self::Person => None,
        }
    }
}

/// A call that has been resolved and validated.
struct Subject {
    gate: Arc<Gate>,
    live: Arc<Live>,
    server: String,
    tool: Arc<Tool>,
    arguments: json::Object,
    caller: Caller,
}

impl Subject {
    /// From `mcp.json`, consent and the rules as they stand at this moment.
    async fn decide(&self) -> Result<Decision> {
        self.gate.servers.reload().await?;
        self.live.run.check_consent().await?;
        Ok(policy::decide(&self.gate.rules_of(&self.server).await?, &facts(&self.server, &self.tool, &self.caller)))
    }
}

fn facts<'a>(server: &'a str, tool: &'a Tool, caller: &Caller) -> Facts<'a> {
    Facts {
        server,
        tool: &tool.summary.name,
        definition_hash: tool.hash(),
        risk: tool.summary.risk,
        origin: caller.origin(),
        chat: caller.chat(),
        now: crate::now(),
    }
}

/// Proof that this call may run: these exact arguments, to this definition. Only the gate can make one.
pub(crate) struct ApprovedCall(Arc<Subject>);

impl ApprovedCall {
    pub fn tool(&self) -> &Tool {
        &self.0.tool
    }

    pub fn arguments(&self) -> &json::Object {
        &self.0.arguments
    }

    /// For a call that is sent again after a question: the person may have denied the tool meanwhile.
    pub async fn check_still_allowed(&self) -> Result<()> {
        match self.0.decide().await? {
            Decision::Refuse { reason, rule } => Err(passage::denied_by_rule(&reason, rule)),
            _ => Ok(()),
        }
    }
}

struct InFlight {
    cancel: CancellationToken,
    ended: watch::Receiver<Option<CallDetail>>,
}

pub(crate) struct Gate {
    context: Arc<Context>,
    servers: Arc<Servers>,
    in_flight: Mutex<HashMap<i64, InFlight>>,
}

impl Gate {
    pub fn new(context: Arc<Context>, servers: Arc<Servers>) -> Self {
        Self { context, servers, in_flight: Mutex::default() }
    }

    /// Returns once the call is on record. It goes on in the background.
    pub async fn begin(self: &Arc<Self>, caller: Caller, request: CallRequest) -> Result<RunStart> {
        let arguments = json::Object::parse(&request.arguments, "The arguments")?;
        self.servers.reload().await?;
        let live = self.servers.get(&request.server)?.connect().await?;
        let tool = live.catalog(false).await?.tool(&request.server, &request.tool)?;
        let errors = tool.check(&arguments.value);
        if !errors.is_empty() && !(request.send_anyway && caller.origin() == Origin::Person) {
            return Ok(RunStart::Invalid { errors });
        }
        let subject = Arc::new(Subject { gate: self.clone(), live, server: request.server, tool, arguments, caller });
        let decision = subject.decide().await?;
        // From here on a task of its own: a caller that goes away must not leave a row that says "running".
        let (gate, (started, on_record)) = (self.clone(), tokio::sync::oneshot::channel());
        self.context.tasks.spawn(async move {
            let passage = match Passage::record(subject, decision).await {
                Ok(passage) => passage,
                Err(error) => return drop(started.send(Err(error))),
            };
            let (id, cancel, (ended, receiver)) =
                (passage.id(), gate.context.closing.child_token(), watch::channel(None));
            gate.in_flight.lock().insert(id, InFlight { cancel: cancel.clone(), ended: receiver });
            passage.announce();
            if started.send(Ok(RunStart::Started { call: id })).is_err() {
                cancel.cancel();
            }
            ended.send_replace(Some(passage.complete(cancel).await));
            gate.in_flight.lock().remove(&id);
        });
        on_record.await.map_err(|_| crate::api::Error::other("Wicket is closing."))?
    }

    async fn rules_of(&self, server: &str) -> Result<Vec<Rule>> {
        self.context.store.rules(Some(server), |name| self.servers.target_hash(name)).await
    }

    /// The tools that no model may run, which it need not be told of.
    pub async fn denied_tools(&self, server: &str, catalog: &Catalog) -> Result<HashSet<String>> {
        let mut rules = self.rules_of(server).await?;
        rules.retain(|rule| rule.broken || rule.effect == Effect::Deny);
        let any_chat = Caller::Chat { id: 0, title: String::new() };
        let is_denied = |tool: &&Arc<Tool>| {
            !rules.is_empty()
                && matches!(policy::decide(&rules, &facts(server, tool, &any_chat)), Decision::Refuse { .. })
        };
        Ok(catalog.tools.values().filter(is_denied).map(|tool| tool.summary.name.clone()).collect())
    }

    /// Drops what was allowed "for this chat".
    pub async fn end_chat(&self, chat: i64) -> Result<()> {
        self.context.store.remove_rules_of_chat(chat).await?;
        self.publish_rules().await
    }

    /// A call that has ended already is left as it is.
    pub fn cancel(&self, id: i64) {
        if let Some(call) = self.in_flight.lock().get(&id) {
            call.cancel.cancel();
        }
    }

    /// Returns once their servers have been told.
    pub async fn cancel_all(&self) {
        let ids: Vec<i64> = self.in_flight.lock().keys().copied().collect();
        ids.iter().for_each(|id| self.cancel(*id));
        futures::future::join_all(ids.into_iter().map(|id| self.finished(id))).await;
    }

    pub async fn finished(&self, id: i64) -> Result<CallDetail> {
        let ended = self.in_flight.lock().get(&id).map(|call| call.ended.clone());
        if let Some(mut ended) = ended
            && let Some(detail) = ended.wait_for(Option::is_some).await.ok().and_then(|detail| detail.clone())
        {
            return Ok(detail);
        }
        self.context.store.call(id).await
    }

    /// Shows front ends the rules as they stand in the store.
    pub async fn publish_rules(&self) -> Result<()> {
        let rules = self.context.store.rules(None, |name| self.servers.target_hash(name)).await?;
        self.context.board.publish(Change::Rules { rules });
        Ok(())
    }
}
