//! Gives a server a network of its own, and serves it for as long as the server runs.

mod names;
mod namespace;
mod netlink;
mod relay;
#[cfg(test)]
mod tests;

use std::io;
use std::net::Ipv4Addr;
use std::sync::Arc;

use tokio::process::Command;
use tokio_util::sync::{CancellationToken, DropGuard};
use wicket_base::tasks::blocking;
use wicket_base::{Error, ErrorCode, Result};

use self::names::Names;
use self::namespace::Namespace;
use self::relay::Relay;
use super::{Filter, HostPattern};
use crate::confinement::linux::namespaces_hint;

/// The namespace's own address. Without one beside 127.0.0.1, some resolvers conclude that there is no IPv4 network.
///
/// The made-up addresses follow it. Their block is not in use on the internet, and is not one of the reserved blocks,
/// which servers that guard against request forgery refuse to connect to.
const OWN_ADDRESS: Ipv4Addr = Ipv4Addr::new(28, 0, 0, 1);

/// The files that make a program ask Wicket for every name.
pub(crate) const RESOLVER_FILES: [(&str, &str); 2] =
    [("/etc/resolv.conf", "nameserver 127.0.0.1\n"), ("/etc/hosts", "127.0.0.1 localhost\n")];

/// A network namespace whose only way out is a filter. Dropping it closes that way, with every connection.
pub struct PrivateNetwork {
    namespace: Arc<Namespace>,
    _serving: DropGuard,
}

impl PrivateNetwork {
    /// Makes a network. `registries` are reached without asking, wherever their names lead, and are not counted.
    pub(crate) async fn open(filter: Arc<Filter>, registries: Vec<HostPattern>) -> Result<Self> {
        let (namespace, listener, resolver) = blocking(|| {
            let (namespace, sockets) = Namespace::create().map_err(|cause| failed(&cause, namespaces_hint()))?;
            let (listener, resolver) =
                sockets.configure(&namespace).map_err(|cause| failed(&cause, kernel_hint(&cause)))?;
            Ok((namespace, listener, resolver))
        })
        .await?;
        let unusable = |cause| Error::other(format!("The server's network could not be served: {cause}."));
        let listener = tokio::net::TcpListener::from_std(listener).map_err(unusable)?;
        let resolver = tokio::net::UdpSocket::from_std(resolver).map_err(unusable)?;
        let stopped = CancellationToken::new();
        let names = Arc::new(Names::default());
        tokio::spawn(stopped.clone().run_until_cancelled_owned(names.clone().serve(resolver)));
        let relay = Arc::new(Relay { filter, names, registries, stopped: stopped.clone() });
        tokio::spawn(stopped.clone().run_until_cancelled_owned(relay.serve(listener)));
        Ok(Self { namespace: Arc::new(namespace), _serving: stopped.drop_guard() })
    }

    /// Makes `command` start in this network. If it cannot enter, it does not start.
    pub(crate) fn enter(&self, command: &mut Command) {
        self.namespace.clone().enter(command);
    }
}

fn failed(cause: &io::Error, hint: String) -> Error {
    Error::new(ErrorCode::Confinement, format!("The server could not be given a network of its own: {cause}."))
        .hint(hint)
}

fn kernel_hint(cause: &io::Error) -> String {
    // AppArmor lets a program without a profile make the namespace, and then denies it every capability there.
    if cause.kind() == io::ErrorKind::PermissionDenied {
        return namespaces_hint();
    }
    "Wicket needs the kernel's modules nf_tables, nft_socket and nft_tproxy. Load them, or restart if the kernel has \
     been upgraded. Otherwise replace \"network\" in the server's settings with \"offline\", or remove it."
        .into()
}
