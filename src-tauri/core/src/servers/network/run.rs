//! Joins the filter of one run of an instance to the person, to the server's hosts and to the calls in flight.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use indexmap::IndexMap;
use parking_lot::Mutex;
use serde_json::json;
use serde_json::value::RawValue;
use tokio::time::timeout;
use wicket_base::clock::Clock;
use wicket_base::{Error, json};
use wicket_mcp::log::Log;
use wicket_sandbox::confinement::network::{Decision, Destination, Event, Filter, Policy, Request};

use super::ServerHosts;
use super::question::question;
use super::store::MAX_HOSTS;
use crate::inbox::host::refusal;
use crate::inbox::types::{Answer, QuestionKind};

/// The most hosts that one error names.
const MAX_NAMED: usize = 5;
/// How long a question waits. It must end, since the server's timeouts stand still meanwhile.
const QUESTION_LIMIT: Duration = Duration::from_secs(3600);

/// What one run of a server can reach.
pub(crate) enum Reach {
    Nothing,
    Filtered(RunNetwork),
    Everything,
}

impl Reach {
    /// Whether the run is confined, and no host is allowed to it, for good or until it stops.
    pub fn has_no_host(&self) -> bool {
        match self {
            Self::Nothing => true,
            Self::Filtered(network) => !network.link.hosts.has_allowed_entry() && network.filter.granted().is_empty(),
            Self::Everything => false,
        }
    }

    /// Ascribes the run's connections to a call for as long as the result is held.
    pub fn watch_call(&self, tool: &str, session: Option<i64>) -> Option<Watch> {
        let Self::Filtered(network) = self else { return None };
        network.link.work.lock().last_session = session;
        Some(network.watch(Some((tool.to_owned(), session))))
    }
}

/// The network of one run of a server that has a list of hosts.
pub(crate) struct RunNetwork {
    pub filter: Arc<Filter>,
    link: Arc<Link>,
}

/// What the filter knows of Wicket.
struct Link {
    hosts: Arc<ServerHosts>,
    log: Arc<Log>,
    folders: Vec<String>,
    clock: Clock,
    work: Mutex<Work>,
}

#[derive(Default)]
struct Work {
    in_flight: Vec<Arc<Watched>>,
    /// The session of the latest call, to which connections between calls are ascribed.
    last_session: Option<i64>,
    /// The last line that was logged, so that a client's retries do not fill the log.
    last_remark: String,
    /// Session ids, each with a host that a successful result has named to it.
    named: HashSet<(Option<i64>, Destination)>,
}

/// A call or a start, with the hosts that it could not reach.
struct Watched {
    /// The tool and the session's id. A start has neither.
    call: Option<(String, Option<i64>)>,
    obstacles: Mutex<IndexMap<Destination, Obstacle>>,
}

enum Obstacle {
    Waiting,
    Refused,
    Failed(String),
}

/// Notes the hosts that are not reached while it is held.
pub(crate) struct Watch {
    link: Arc<Link>,
    filter: Arc<Filter>,
    watched: Arc<Watched>,
}

impl RunNetwork {
    pub fn new(hosts: Arc<ServerHosts>, log: Arc<Log>, folders: Vec<String>, clock: Clock) -> Self {
        let link = Arc::new(Link { hosts, log, folders, clock, work: Mutex::default() });
        let filter = Filter::new(link.clone());
        link.hosts.attach(&filter);
        Self { filter, link }
    }

    pub fn watch_start(&self) -> Watch {
        self.watch(None)
    }

    fn watch(&self, call: Option<(String, Option<i64>)>) -> Watch {
        let watched = Arc::new(Watched { call, obstacles: Mutex::default() });
        self.link.work.lock().in_flight.push(watched.clone());
        Watch { link: self.link.clone(), filter: self.filter.clone(), watched }
    }
}

impl Drop for RunNetwork {
    fn drop(&mut self) {
        // What was allowed until the run stops is no longer to be shown as allowed.
        for destination in self.filter.granted() {
            self.filter.forget(&destination.into());
            self.link.hosts.announce();
        }
    }
}

impl Link {
    /// Notes why a destination is not reached, or with `None` that it now is.
    fn note(&self, destination: &Destination, obstacle: impl Fn() -> Option<Obstacle>) {
        for watched in &self.work.lock().in_flight {
            let mut obstacles = watched.obstacles.lock();
            obstacles.shift_remove(destination);
            if let Some(obstacle) = obstacle().filter(|_| obstacles.len() < MAX_NAMED) {
                obstacles.insert(destination.clone(), obstacle);
            }
        }
    }

    fn report(&self, destination: &Destination, obstacle: impl Fn() -> Obstacle) {
        self.note(destination, || Some(obstacle()));
        let remark = self.describe(destination, &obstacle());
        if std::mem::replace(&mut self.work.lock().last_remark, remark.clone()) != remark {
            self.log.remark(remark);
        }
    }

    fn describe(&self, destination: &Destination, obstacle: &Obstacle) -> String {
        let server = &self.hosts.name;
        match obstacle {
            Obstacle::Waiting => format!("Wicket is still asking whether {server} may reach {destination}."),
            Obstacle::Failed(cause) => format!("Wicket could not connect {server} to {destination}: {cause}."),
            Obstacle::Refused => refusal(server, &destination.to_string()),
        }
    }
}

#[async_trait::async_trait]
impl Policy for Link {
    fn is_listed(&self, destination: &Destination) -> bool {
        self.hosts.is_listed(destination)
    }

    async fn ask(&self, request: &Request, has_grants: bool) -> Decision {
        let tool = match &self.work.lock().in_flight[..] {
            [only] => only.call.as_ref().map(|(tool, _)| tool.clone()),
            _ => None,
        };
        let is_first = !has_grants && !self.hosts.has_allowed_entry();
        let ask = QuestionKind::Host(question(request, tool, &self.folders, is_first));
        let Ok(pending) = self.hosts.deps.inbox.post(&self.hosts.name, ask) else { return Decision::Unanswered };
        let _pause = self.clock.pause();
        match timeout(QUESTION_LIMIT, pending.answer()).await {
            Ok(Answer::Proceed) => Decision::UntilStop,
            Ok(Answer::Decline) => Decision::Block,
            _ => Decision::Unanswered,
        }
    }

    fn record(&self, destination: &Destination, event: Event) {
        match &event {
            Event::Waiting => return self.note(destination, || Some(Obstacle::Waiting)),
            Event::Refused => self.report(destination, || Obstacle::Refused),
            Event::Failed(cause) => self.report(destination, || Obstacle::Failed(cause.clone())),
            Event::Connected => self.note(destination, || None),
            Event::Sent(_) | Event::Received(_) => {}
        }
        let work = self.work.lock();
        let mut sessions = Vec::from_iter(work.in_flight.iter().filter_map(|watched| watched.call.as_ref()?.1));
        sessions.extend(work.last_session.filter(|_| work.in_flight.is_empty()));
        drop(work);
        self.hosts.count(destination, &event, &sessions);
    }
}

impl Watch {
    /// Says which hosts were not reached, apart from those that were waiting and have been allowed since.
    fn explanation(&self) -> Option<String> {
        let obstacles = self.watched.obstacles.lock();
        let sentences: Vec<String> = (obstacles.iter())
            .filter(|(destination, obstacle)| {
                !matches!(obstacle, Obstacle::Waiting) || !self.filter.allows(destination)
            })
            .map(|(destination, obstacle)| self.link.describe(destination, obstacle))
            .collect();
        (!sentences.is_empty()).then(|| sentences.join(" "))
    }

    /// Adds the hosts that were not reached to an error.
    pub fn explain_error(&self, error: Error) -> Error {
        match self.explanation() {
            Some(explanation) => {
                let rpc = error.rpc.map(|mut rpc| {
                    rpc.message = format!("{} {explanation}", rpc.message);
                    rpc
                });
                Error { message: format!("{} {explanation}", error.message), rpc, ..error }
            }
            None => error,
        }
    }

    /// Adds the hosts that were not reached to a result that claims success, since many servers report a failed request
    /// as plain text. A session is told of each host once, or a blocked tracker would be named in every result.
    pub fn explain_success(&self, result: String) -> String {
        let session = self.watched.call.as_ref().and_then(|(_, session)| *session);
        let mut work = self.link.work.lock();
        if work.named.len() >= MAX_HOSTS {
            work.named.clear();
        }
        self.watched.obstacles.lock().retain(|destination, obstacle| {
            matches!(obstacle, Obstacle::Waiting) || work.named.insert((session, destination.clone()))
        });
        drop(work);
        self.explain_result(result)
    }

    /// Adds the hosts that were not reached to a tool's result, as one more text. The rest stays as it was sent.
    pub fn explain_result(&self, result: String) -> String {
        let extended = self.explanation().and_then(|text| {
            let mut fields: IndexMap<String, Box<RawValue>> = serde_json::from_str(&result).ok()?;
            let content = fields.get("content").map_or("[]", |content| content.get());
            let mut blocks: Vec<Box<RawValue>> = serde_json::from_str(content).ok()?;
            blocks.push(json::raw(&json!({"type": "text", "text": text})));
            fields.insert("content".into(), json::raw(&blocks));
            Some(json::text(&fields))
        });
        extended.unwrap_or(result)
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        self.link.work.lock().in_flight.retain(|watched| !Arc::ptr_eq(watched, &self.watched));
    }
}
