//! Takes a server from its entry to a client that has shaken hands, step by step.

use std::sync::Arc;

use super::client::{Client, Exchange, Opening, Setback};
use super::process::lookup::{Located, locate};
use super::server::Run;
use super::transport::{Http, Stdio, Transport};
use crate::api::{Error, ErrorCode, Launch, Remote, Result, Step};
use crate::config::variables::{Part, parts};

enum Target {
    Program(Located),
    Remote(Remote),
}

impl Run {
    /// `slot` holds the client from the moment that it exists, so that the caller can close it whatever happens.
    pub(super) async fn connect(&self, slot: &mut Option<Arc<Client>>) -> Result<Arc<Client>> {
        let context = &self.server.context;
        let target = match self.fill_in().await? {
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
            Target::Remote(remote) => Transport::Http(Http::new(remote, exchange.clone())?),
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

    /// The launch settings with their references replaced by values.
    async fn fill_in(&self) -> Result<Launch> {
        let mut launch = self.entry.launch.clone();
        for value in launch.values_mut() {
            let mut filled = String::new();
            for part in parts(value) {
                filled += &self.value_of(part).await?;
            }
            *value = filled;
        }
        Ok(launch)
    }

    async fn value_of(&self, part: Part<'_>) -> Result<String> {
        match part {
            Part::Text(text) => Ok(text.to_owned()),
            Part::Variable { name, default } => match (self.server.context.environment.variable(name).await, default) {
                (Some(value), Some(default)) if value.is_empty() => Ok(default.to_owned()),
                (Some(value), _) => Ok(value),
                (None, Some(default)) => Ok(default.to_owned()),
                (None, None) => Err(Error::new(ErrorCode::Config, format!("The variable {name} is not set.")).hint(
                    format!("Set it in your shell's profile and start Wicket again, or write ${{{name}:-default}}."),
                )),
            },
            Part::Secret(name) => Err(Error::new(ErrorCode::Config, format!("The secret {name} is not set."))),
        }
    }
}
