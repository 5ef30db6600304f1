//! Decides which connections one run of a server may make, and asks about each new host once.

use std::collections::{HashMap, HashSet};
use std::io;
use std::net::IpAddr;
use std::sync::Arc;

use parking_lot::Mutex;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;
use wicket_base::web::Proxy;

use super::hosts::{Destination, HostPattern};

/// The most questions that one run may have waiting. Further hosts are refused at once.
const MAX_QUESTIONS: usize = 5;
/// After the person has blocked this many hosts, the run asks about no more.
const MAX_BLOCKED: usize = 20;

/// What a filter needs to know from the rest of Wicket.
#[async_trait::async_trait]
pub trait Policy: Send + Sync {
    /// Whether the server's list allows the destination. Call [`Filter::recheck`] when the answer may have changed.
    fn is_listed(&self, destination: &Destination) -> bool;

    /// Asks the person. `has_grants` says whether they have allowed this run a host until it stops. The future is
    /// dropped if the question no longer matters.
    async fn ask(&self, request: &Request, has_grants: bool) -> Decision;

    fn record(&self, destination: &Destination, event: Event);

    /// Returns the proxy through which a destination is reached.
    fn proxy(&self, destination: &Destination) -> Option<Proxy> {
        Proxy::for_host(&destination.host, destination.port)
    }

    /// Looks up a name that has been allowed.
    async fn resolve(&self, name: &str) -> io::Result<Vec<IpAddr>> {
        Ok(tokio::net::lookup_host((name, 0)).await?.map(|address| address.ip()).collect())
    }
}

/// A destination that a server wants and that is not allowed yet.
#[derive(Debug, Clone, PartialEq)]
pub struct Request {
    pub destination: Destination,
    /// The allowed name that led here, if the destination is the private address of one.
    pub resolved_from: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Decision {
    /// The host has been added to the server's list.
    Listed,
    UntilStop,
    /// The host is refused, and not asked about again in this run.
    Block,
    /// Nobody answered, so the waiting connections are refused, and a later one asks again.
    Unanswered,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Event {
    /// The connection waits for the answer to a question.
    Waiting,
    Connected,
    Refused,
    /// The host was allowed, but could not be reached for this reason.
    Failed(String),
    Sent(usize),
    Received(usize),
}

pub struct Filter {
    pub(super) policy: Arc<dyn Policy>,
    answers: Mutex<Answers>,
    /// This is sent whenever what is allowed, or being asked, has changed.
    changed: watch::Sender<()>,
}

#[derive(Default)]
struct Answers {
    granted: HashSet<Destination>,
    blocked: HashSet<Destination>,
    /// The open questions, each with a token that is cancelled when it closes.
    waiting: HashMap<Destination, CancellationToken>,
}

impl Filter {
    pub fn new(policy: Arc<dyn Policy>) -> Arc<Self> {
        Arc::new(Self { policy, answers: Mutex::default(), changed: watch::Sender::new(()) })
    }

    /// Returns the destinations that are allowed until this run stops.
    pub fn granted(&self) -> Vec<Destination> {
        self.answers.lock().granted.iter().cloned().collect()
    }

    /// Forgets this run's answers for the hosts that `pattern` covers, and closes their connections.
    pub fn forget(&self, pattern: &HostPattern) {
        let mut answers = self.answers.lock();
        answers.granted.retain(|destination| !pattern.matches(destination));
        answers.blocked.retain(|destination| !pattern.matches(destination));
        drop(answers);
        self.recheck();
    }

    /// Closes the connections that are no longer allowed, and the questions about hosts that now are.
    pub fn recheck(&self) {
        self.changed.send_replace(());
    }

    pub fn allows(&self, destination: &Destination) -> bool {
        self.policy.is_listed(destination) || self.answers.lock().granted.contains(destination)
    }

    /// Waits until `condition` holds. It is tested again after each change to what is allowed.
    pub async fn until(&self, condition: impl Fn() -> bool) {
        let mut changed = self.changed.subscribe();
        while !condition() {
            changed.changed().await.expect("the filter holds the sender");
        }
    }

    /// Returns whether a connection may go ahead, after asking if need be. A question outlives its connection, since
    /// many clients give up sooner than a person answers. It is withdrawn when `stopped` is cancelled.
    pub async fn admit(self: &Arc<Self>, request: Request, stopped: &CancellationToken) -> bool {
        let destination = request.destination.clone();
        if self.allows(&destination) {
            return true;
        }
        if let Some(closed) = self.question(request, stopped) {
            self.policy.record(&destination, Event::Waiting);
            closed.cancelled().await;
        }
        let is_allowed = self.allows(&destination);
        if !is_allowed {
            self.policy.record(&destination, Event::Refused);
        }
        is_allowed
    }

    /// Joins or opens the question about a request. Returns `None` if it is not to be asked.
    fn question(self: &Arc<Self>, request: Request, stopped: &CancellationToken) -> Option<CancellationToken> {
        let mut answers = self.answers.lock();
        if let Some(closed) = answers.waiting.get(&request.destination) {
            return Some(closed.clone());
        }
        // A person cannot judge an address that came from no name.
        let is_bare = request.destination.address().is_some() && request.resolved_from.is_none();
        let is_flood = answers.waiting.len() >= MAX_QUESTIONS || answers.blocked.len() >= MAX_BLOCKED;
        let is_answered = [&answers.blocked, &answers.granted].iter().any(|set| set.contains(&request.destination));
        if is_bare || is_flood || is_answered {
            return None;
        }
        let closed = CancellationToken::new();
        answers.waiting.insert(request.destination.clone(), closed.clone());
        tokio::spawn(self.clone().ask(request, stopped.clone()));
        Some(closed)
    }

    async fn ask(self: Arc<Self>, request: Request, stopped: CancellationToken) {
        let has_grants = !self.granted().is_empty();
        let decision = tokio::select! {
            biased;
            () = stopped.cancelled() => Decision::Unanswered,
            () = self.until(|| self.policy.is_listed(&request.destination)) => Decision::Listed,
            decision = self.policy.ask(&request, has_grants) => decision,
        };
        let mut answers = self.answers.lock();
        let closed = answers.waiting.remove(&request.destination);
        match decision {
            Decision::UntilStop => answers.granted.extend([request.destination]),
            Decision::Block => answers.blocked.extend([request.destination]),
            Decision::Listed | Decision::Unanswered => {}
        }
        drop(answers);
        if let Some(closed) = closed {
            closed.cancel();
        }
    }
}
