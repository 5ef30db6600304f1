//! Connects to a server: fills in its entry, starts or reaches it, and does the handshake.

use std::sync::Arc;

use wicket_base::Result;
use wicket_config::entry;
use wicket_config::settings::{Launch, Remote};
use wicket_mcp::authorization::Authorization;
use wicket_mcp::client::{Client, Exchange, Fault, HandshakeError, Opening, Roots};
use wicket_mcp::facts::Via;
use wicket_mcp::transport::{Http, Transport, stdio};
use wicket_sandbox::confinement::{Confinement, ServerStart, enforce};
use wicket_sandbox::lookup::Located;

use super::network::{Reach, RunNetwork, Watch};
use super::place::Place;
use super::supervise::Supervisor;
use super::types::Step;
use crate::inbox::server_input::ServerInput;
use crate::projects::Project;

enum Target<'a> {
    Program(Located),
    Remote(&'a Remote, Via),
}

impl Supervisor {
    /// Connects to the server. `slot` holds the client as soon as it exists, so that the caller can close it whatever
    /// happens. In the same way, `watch` holds the hosts that the start could not reach.
    pub(super) async fn connect(
        &self,
        slot: &mut Option<Arc<Client>>,
        watch: &mut Option<Watch>,
    ) -> Result<(Arc<Client>, Place, Reach)> {
        let deps = &self.server.deps;
        deps.first_paint.wait().await;
        let project = self.instance.project.as_ref();
        project.map(Project::check).transpose()?;
        let agreed = self.current_entry()?.launch;
        let launch = self.server.fill_in(&agreed, project).await?;
        let mut place = Place::new(&agreed, launch.roots(), project);
        let roots = place.protocol_roots()?;
        let mut reach = Reach::Everything;
        let client = match &launch {
            Launch::Http(remote) => self.connect_remote(remote, &roots, slot).await?,
            Launch::Stdio(program) => {
                self.step(Step::Find);
                if deps.is_long_running() {
                    deps.environment.consult_login_shell().await;
                }
                let located = self.locate(&agreed, program, &mut place).await?;
                self.instance.timings.lock().describe(Step::Find, located.path.display().to_string());
                self.step(Step::Start);

                self.server.refresh_hosts().await?;
                let network = RunNetwork::new(
                    self.server.hosts.clone(),
                    self.instance.log.clone(),
                    program.roots.clone(),
                    self.clock.clone(),
                );
                let start = ServerStart {
                    id: &self.server.id,
                    confinement: agreed.confinement(),
                    roots: &program.roots,
                    home: &deps.home,
                    private_home: self.private_home(),
                    filter: network.filter.clone(),
                    limit: self.entry.start_limit(),
                    clock: &self.clock,
                    remark: &|text| self.instance.log.remark(text),
                };
                *watch = Some(network.watch_start());
                match start.confinement {
                    Some(Confinement::Confined { network: false, .. }) => reach = Reach::Nothing,
                    Some(Confinement::Confined { hosts: Some(_), .. }) => reach = Reach::Filtered(network),
                    _ => {}
                }
                let located = enforce(located, start).await?;
                self.handshake(&Target::Program(located), &roots, slot).await.map_err(|failure| failure.error)?
            }
        };
        Ok((client, place, reach))
    }

    /// Connects to a remote server. Unless the entry names a transport, the one that worked last time is tried first.
    async fn connect_remote(
        &self,
        remote: &Remote,
        roots: &Roots,
        slot: &mut Option<Arc<Client>>,
    ) -> Result<Arc<Client>> {
        let remembered = self.server.status().facts.as_ref().and_then(|facts| facts.via);
        let (first, second) = match remote.via {
            Via::Auto if remote.has_socket_url() => (Via::Ws, None),
            Via::Auto if remembered == Some(Via::Sse) => (Via::Sse, Some(Via::Http)),
            Via::Auto => (Via::Http, Some(Via::Sse)),
            chosen => (chosen, None),
        };
        let (second, first_error) = match (self.handshake(&Target::Remote(remote, first), roots, slot).await, second) {
            (Err(HandshakeError { error, suggests_other_transport: true, .. }), Some(second)) => (second, error),
            (outcome, _) => return outcome.map_err(|failure| failure.error),
        };
        if let Some(client) = slot.take() {
            client.close().await;
        }
        self.handshake(&Target::Remote(remote, second), roots, slot).await.map_err(|failure| {
            // If the server does not speak HTTP+SSE either, the first error is the more useful one.
            if second == Via::Sse && failure.suggests_other_transport { first_error } else { failure.error }
        })
    }

    async fn handshake(
        &self,
        target: &Target<'_>,
        roots: &Roots,
        slot: &mut Option<Arc<Client>>,
    ) -> Result<Arc<Client>, HandshakeError> {
        let is_legacy_only = matches!(target, Target::Remote(_, Via::Sse));
        let remembered = Opening::remembered(self.server.status().facts.as_ref());
        let mut opening = if is_legacy_only { Opening::Legacy } else { remembered };
        let mut tried = Vec::new();
        loop {
            let client = slot.insert(self.open(target, roots).await.map_err(HandshakeError::from)?).clone();
            self.step(Step::Handshake);
            tried.push(opening);
            match client.handshake(opening, self.entry.start_limit()).await {
                Ok(()) => return Ok(client),
                Err(HandshakeError { try_instead: Some(next), .. }) if !tried.contains(&next) => opening = next,
                Err(failure) => return Err(failure),
            }
            client.close().await;
            self.instance.log.remark("Starting again, to try the handshake another way.");
        }
    }

    async fn open(&self, target: &Target<'_>, roots: &Roots) -> Result<Arc<Client>, Fault> {
        let server = &self.server;
        let instance = &self.instance;
        self.mark_log();
        let (exchange, unprompted) =
            Exchange::new(instance.log.clone(), instance.traffic.clone(), instance.subscriptions.clone());
        let transport = match target {
            Target::Remote(remote, via) => {
                self.step(Step::Handshake);
                let url = entry::parse_url(&remote.url)?;
                let headers = remote
                    .headers
                    .iter()
                    .map(|(name, value)| entry::parse_header(name, value))
                    .collect::<Result<_>>()?;
                let account = server.account_for(remote).map(|account| Arc::new(account) as Arc<dyn Authorization>);
                Transport::open_remote(Http::new(url, headers, remote.connector()?, account, exchange.clone())?, *via)
                    .await?
            }
            Target::Program(program) => {
                self.step(Step::Start);
                Transport::Stdio(stdio::spawn(program, exchange.clone())?)
            }
        };
        let user_input = Box::new(ServerInput {
            inbox: server.deps.inbox.clone(),
            server: server.name.clone(),
            session: instance.owner.session(),
        });
        let verifier = server.deps.verifier.clone();
        Ok(Client::new(
            &server.name,
            transport,
            (exchange, unprompted),
            user_input,
            verifier,
            roots.clone(),
            (self.entry.call_limit(), self.clock.clone()),
        ))
    }
}
