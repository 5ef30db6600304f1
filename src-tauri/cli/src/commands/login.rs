//! `wicket login` and `logout`: sign in to a server and out of it.

use clap::Args;
use wicket_core::Host;

use crate::exit::Result;
use crate::inbox::Inbox;
use crate::terminal::print_line;
use crate::{session, starting};

#[derive(Args)]
pub struct Login {
    /// The server's name
    name: String,
}

impl Login {
    pub async fn run(self, host: &Host) -> Result {
        let name = &self.name;
        session::server(host, name)?;
        let signing_in = async {
            host.servers.sign_in(name.clone()).await.map_err(|error| starting::with_trust_hint(name, error))?;
            print_line(&format!("Signed in to {name}.")).await?;
            // Connecting shows at once whether the server accepts the login.
            starting::connect(host, name).await
        };
        Inbox::new(host).answer_during(signing_in).await
    }
}

#[derive(Args)]
pub struct Logout {
    /// The server's name
    name: String,
}

impl Logout {
    pub async fn run(self, host: &Host) -> Result {
        let name = &self.name;
        session::server(host, name)?;
        let had_login = host.snapshot().secrets.signed_in.contains(name);
        print_line(&match host.servers.sign_out(name.clone()).await? {
            true => format!("Signed out of {name}, and its issuer has revoked the login."),
            false if had_login => {
                format!("Signed out of {name}. Its issuer did not confirm that the login is revoked.")
            }
            false => format!("You were not signed in to {name}."),
        })
        .await
    }
}
