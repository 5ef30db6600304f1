//! Takes a server from its entry to a client that has shaken hands, step by step.

use std::sync::Arc;

use super::client::{Client, Exchange, Opening, Setback};
use super::process::lookup::{Located, locate};
use super::server::Run;
use super::transport::{Http, Stdio, Transport};
use crate::api::{Launch, Remote, Result, Step};

enum Target {
    Program(Located),
    Remote(Remote),
}

impl Run {
    /// `slot` holds the client from the moment that it exists, so that the caller can close it whatever happens.
    pub(super) async fn connect(&self, slot: &mut Option<Arc<Client>>) -> Result<Arc<Client>> {
        let context = &self.server.context;
        let target = match self.server.fill_in(&self.entry.launch).await? {
            Launch::Http(remote) => Target::Remote(remote),
            Launch::Stdio(program) => {
                self.step(Step::Find);
                if context.is_app() {
                    context.environment.consult_login_shell().await;
                }
                Target::Program(locate(&program, &context.environment, &context.home).await?)
            }
        };
        let mut tried = Vec::new();
        let mut opening = Opening::remembered(self.server.status().facts.as_ref());
        loop {
            let client = slot.insert(self.open(&target)?).clone();
            self.step(Step::Handshake);
            tried.push(opening);
            match client.handshake(opening, self.entry.start_limit()).await {
                Ok(()) => return Ok(client),
                Err(Setback { try_instead: Some(next), .. }) if !tried.contains(&next) => opening = next,
                Err(Setback { error, .. }) => return Err(error),
            }
            client.close().await;
            self.server.log.remark("Starting again, to try the handshake another way.");
        }
    }

    fn open(&self, target: &Target) -> Result<Arc<Client>> {
        let server = &self.server;
        self.mark_log();
        let (exchange, unprompted) = Exchange::new(server.log.clone());
        let transport = match target {
            Target::Remote(remote) => Transport::Http(Http::new(remote, server.account_for(remote), exchange.clone())?),
            Target::Program(program) => {
                self.step(Step::Start);
                Transport::Stdio(Stdio::spawn(program, exchange.clone())?)
            }
        };
        Ok(Client::new(
            &server.name,
            transport,
            (exchange, unprompted),
            server.context.inbox.clone(),
            self.entry.call_limit(),
        ))
    }
}
