//! The only way to `tools/call`. It resolves, validates, decides, asks, records, and then runs.

mod passage;
mod policy;

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use self::passage::Passage;
use self::policy::{Decision, Facts};
use crate::api::{CallDetail, CallRequest, Change, Origin, Result, RunStart};
use crate::json;
use crate::servers::catalog::Tool;
use crate::servers::{Context, Servers};

/// Proof that this call may run: these exact arguments, to this definition. Only the gate can make one.
pub(crate) struct ApprovedCall {
    tool: Arc<Tool>,
    arguments: json::Object,
}

impl ApprovedCall {
    pub fn into_parts(self) -> (Arc<Tool>, json::Object) {
        (self.tool, self.arguments)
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
    pub async fn begin(self: &Arc<Self>, origin: Origin, request: CallRequest) -> Result<RunStart> {
        let arguments = json::Object::parse(&request.arguments, "The arguments")?;
        self.servers.reload().await?;
        let live = self.servers.get(&request.server)?.connect().await?;
        let tool = live.catalog(false).await?.tool(&request.server, &request.tool)?;
        let errors = tool.check(&arguments.value);
        if !errors.is_empty() && !(request.send_anyway && origin == Origin::Person) {
            return Ok(RunStart::Invalid { errors });
        }
        live.run.check_consent().await?;
        let decision = self.decide(&request.server, &tool, origin).await?;
        // From here on a task of its own: a caller that goes away must not leave a row that says "running".
        let (gate, (started, on_record)) = (self.clone(), tokio::sync::oneshot::channel());
        self.context.tasks.spawn(async move {
            let passage =
                match Passage::record(gate.clone(), live, request.server, origin, tool, arguments, decision).await {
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

    /// From the rules as they stand in the store at this moment.
    async fn decide(&self, server: &str, tool: &Tool, origin: Origin) -> Result<Decision> {
        let rules = self.context.store.rules(Some(server), |name| self.servers.target_hash(name)).await?;
        let facts = Facts {
            server,
            tool: &tool.summary.name,
            definition_hash: tool.hash(),
            risk: tool.summary.risk,
            origin,
            now: crate::now(),
        };
        Ok(policy::decide(&rules, &facts))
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
