//! Carries each TCP connection of a server to its host, if the filter admits it. It never reads what is carried.

use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use rustix::process::{Resource, getrlimit};
use tokio::io::copy_bidirectional_with_sizes;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Semaphore;
use tokio::time::{sleep, timeout};
use tokio_util::io::InspectReader;
use tokio_util::sync::CancellationToken;
use wicket_base::web::{Proxy, Stream};

use super::names::Names;
use crate::confinement::network::{Destination, Event, Filter, HostPattern, Request};

/// The most connections of one server that are served at once. Further ones wait in the kernel's backlog.
const MAX_CONNECTIONS: usize = 192;
/// The buffer for each direction of a connection.
const BUFFER_BYTES: usize = 128 << 10;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);
/// How long a connection that will be reset is given to send something. Node's `fetch` never returns if its first
/// connection is reset before it has written the request, which takes it seconds on a busy machine.
const FIRST_BYTE_WAIT: Duration = Duration::from_secs(10);
/// How long to wait after `accept` fails, which it does while Wicket has too many open files.
const ACCEPT_PAUSE: Duration = Duration::from_millis(100);
/// The endings of names that exist only in private networks.
const PRIVATE_DOMAINS: [&str; 4] = [".local", ".lan", ".internal", ".home.arpa"];

/// The connections of all servers together. Each takes two descriptors, and half of those stay for the rest of Wicket.
static ALL_SLOTS: LazyLock<Semaphore> = LazyLock::new(|| {
    let descriptors = getrlimit(Resource::Nofile).current.unwrap_or(u64::MAX).min(1 << 20);
    Semaphore::new(descriptors as usize / 4)
});

pub(super) struct Relay {
    pub filter: Arc<Filter>,
    pub names: Arc<Names>,
    pub registries: Vec<HostPattern>,
    pub stopped: CancellationToken,
}

/// Where an admitted connection goes.
struct Route {
    proxy: Option<Proxy>,
    /// The addresses to try. There are none if the proxy looks the name up.
    addresses: Vec<IpAddr>,
    /// The private address that had to be allowed as well as the name.
    private: Option<Destination>,
}

impl Relay {
    pub async fn serve(self: Arc<Self>, listener: TcpListener) {
        let slots = Arc::new(Semaphore::new(MAX_CONNECTIONS));
        while let (Ok(own_slot), Ok(shared_slot)) = (slots.clone().acquire_owned().await, ALL_SLOTS.acquire().await) {
            let Ok((mut inside, _)) = listener.accept().await else {
                sleep(ACCEPT_PAUSE).await;
                continue;
            };
            let relay = self.clone();
            tokio::spawn(async move {
                if relay.stopped.run_until_cancelled(relay.carry(&mut inside)).await.flatten().is_none() {
                    // A reset tells the server that the connection failed, where a close would read as an empty reply.
                    let _ = inside.set_zero_linger();
                }
                drop((own_slot, shared_slot));
            });
        }
    }

    /// Returns `None` unless the connection is carried to its orderly end.
    async fn carry(&self, inside: &mut TcpStream) -> Option<()> {
        let SocketAddr::V4(dialled) = inside.local_addr().ok()? else { return None };
        let destination = match self.names.name_at(*dialled.ip()) {
            Some(host) => Destination { host, port: dialled.port() },
            None => Destination::at(*dialled.ip(), dialled.port()),
        };
        let is_registry = self.registries.iter().any(|registry| registry.matches(&destination));
        let record = |event| {
            if !is_registry || matches!(event, Event::Failed(_)) {
                self.filter.policy.record(&destination, event);
            }
        };
        let opened = self.open(&destination, is_registry).await;
        let Ok(Some((route, outside))) = opened.map_err(|cause| record(Event::Failed(cause.to_string()))) else {
            let _ = timeout(FIRST_BYTE_WAIT, inside.peek(&mut [0])).await;
            return None;
        };
        record(Event::Connected);
        inside.set_nodelay(true).ok()?;
        let mut inside = InspectReader::new(inside, |bytes: &[u8]| record(Event::Sent(bytes.len())));
        let mut outside = InspectReader::new(outside, |bytes: &[u8]| record(Event::Received(bytes.len())));
        let is_allowed = || [&destination].into_iter().chain(&route.private).all(|it| self.filter.allows(it));
        tokio::select! {
            biased;
            () = self.filter.until(|| !is_registry && !is_allowed()) => None,
            copied = copy_bidirectional_with_sizes(&mut inside, &mut outside, BUFFER_BYTES, BUFFER_BYTES) => {
                copied.ok().map(drop)
            }
        }
    }

    /// Connects to a destination, or returns `None` if it is refused.
    async fn open(&self, destination: &Destination, is_registry: bool) -> io::Result<Option<(Route, Box<dyn Stream>)>> {
        let request = Request { destination: destination.clone(), resolved_from: None };
        if !is_registry && !self.filter.admit(request, &self.stopped).await {
            return Ok(None);
        }
        // The name may be taken away while the question about its private address waits.
        let route = self.route(destination, is_registry).await?;
        let Some(route) = route.filter(|_| is_registry || self.filter.allows(destination)) else { return Ok(None) };
        let outside = route.connect(destination).await?;
        Ok(Some((route, outside)))
    }

    /// Looks up an allowed destination. Returns `None` if it leads to a private address that is not allowed. The
    /// connection goes to the very addresses that were judged, so a second lookup cannot lead it elsewhere.
    async fn route(&self, destination: &Destination, is_registry: bool) -> io::Result<Option<Route>> {
        let Destination { host, port } = destination;
        if destination.is_localhost() {
            let addresses = vec![Ipv4Addr::LOCALHOST.into(), Ipv6Addr::LOCALHOST.into()];
            return Ok(Some(Route { proxy: None, addresses, private: None }));
        }
        let proxy = self.filter.policy.proxy(destination);
        if destination.address().is_some() || proxy.as_ref().is_some_and(Proxy::resolves_names) {
            return Ok(Some(Route { proxy, addresses: Vec::from_iter(destination.address()), private: None }));
        }
        let mut found: Vec<IpAddr> = self.filter.policy.resolve(host).await?.iter().map(IpAddr::to_canonical).collect();
        // IPv4 is tried first, because a broken IPv6 route fails only by timing out.
        found.sort_by_key(IpAddr::is_ipv6);
        let is_private_name = !host.contains('.') || PRIVATE_DOMAINS.iter().any(|domain| host.ends_with(domain));
        let is_expected = |address: &IpAddr| is_registry || is_public(address) || is_private_name && is_on_lan(address);
        let (addresses, unexpected): (Vec<IpAddr>, Vec<IpAddr>) = found.into_iter().partition(is_expected);
        if !addresses.is_empty() {
            return Ok(Some(Route { proxy, addresses, private: None }));
        }
        let named = |address: IpAddr| match address {
            IpAddr::V4(v4) => Some((address, Destination::at(v4, *port))),
            IpAddr::V6(v6) => v6.is_loopback().then(|| (address, Destination::at(Ipv4Addr::LOCALHOST, *port))),
        };
        let candidates: Vec<(IpAddr, Destination)> = unexpected.into_iter().filter_map(named).collect();
        let chosen = candidates.iter().find(|(_, private)| self.filter.allows(private)).or(candidates.first());
        let (_, private) = chosen.cloned().ok_or_else(|| io::Error::other("it has only private IPv6 addresses"))?;
        let addresses = candidates.iter().filter(|(_, it)| *it == private).map(|(address, _)| *address).collect();
        let request = Request { destination: private.clone(), resolved_from: Some(host.clone()) };
        let proxy = proxy.filter(|_| !private.is_localhost());
        let route = Route { proxy, addresses, private: Some(private) };
        Ok(self.filter.admit(request, &self.stopped).await.then_some(route))
    }
}

impl Route {
    async fn connect(&self, destination: &Destination) -> io::Result<Box<dyn Stream>> {
        if let Some(proxy) = &self.proxy {
            let host = match self.addresses.first() {
                Some(IpAddr::V6(address)) => format!("[{address}]"),
                Some(address) => address.to_string(),
                None => destination.host.clone(),
            };
            return timeout(CONNECT_TIMEOUT, proxy.connect(&host, destination.port)).await?;
        }
        let mut first_failure = None;
        for address in &self.addresses {
            let attempt = timeout(CONNECT_TIMEOUT, TcpStream::connect((*address, destination.port))).await;
            match attempt.unwrap_or_else(|late| Err(late.into())) {
                Ok(stream) => return stream.set_nodelay(true).map(|()| Box::new(stream) as Box<dyn Stream>),
                Err(cause) => first_failure = first_failure.or(Some(cause)),
            }
        }
        Err(first_failure.unwrap_or_else(|| io::Error::other("it has no address")))
    }
}

/// Whether an address is in a block for private networks, which includes the one that carriers and VPNs share.
fn is_on_lan(address: &IpAddr) -> bool {
    match address {
        IpAddr::V4(v4) => v4.is_private() || matches!(v4.octets(), [100, 64..128, ..]),
        IpAddr::V6(v6) => v6.is_unique_local(),
    }
}

/// Whether an address is on the internet, and is not one of this machine's own.
fn is_public(address: &IpAddr) -> bool {
    let is_special = match address {
        IpAddr::V4(v4) => v4.is_loopback() || v4.is_link_local() || matches!(v4.octets(), [0 | 224.., ..]),
        // A NAT64 address stands for the IPv4 address at its end.
        IpAddr::V6(v6) if matches!(v6.segments(), [0x64, 0xff9b, 0, 0, 0, 0, ..]) => {
            !is_public(&Ipv4Addr::from_bits(v6.to_bits() as u32).into())
        }
        IpAddr::V6(v6) => !matches!(v6.segments(), [0x2000..0x4000, ..]),
    };
    !is_special && !is_on_lan(address) && !is_own(address)
}

fn is_own(address: &IpAddr) -> bool {
    let mut own = nix::ifaddrs::getifaddrs().into_iter().flatten().filter_map(|interface| interface.address);
    own.any(|own| match address {
        IpAddr::V4(v4) => own.as_sockaddr_in().is_some_and(|own| own.ip() == *v4),
        IpAddr::V6(v6) => own.as_sockaddr_in6().is_some_and(|own| own.ip() == *v6),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The addresses are only classified. Nothing connects to them.
    #[test]
    fn only_addresses_on_the_internet_are_public() {
        #[rustfmt::skip]
        let private = [
            "127.0.0.2", "0.0.0.0", "10.1.2.3", "172.16.0.1", "192.168.0.1", "100.64.0.1", "169.254.0.1", "224.0.0.1",
            "::1", "::", "fe80::1", "fd00::1", "64:ff9b::a00:1",
        ];
        for address in private {
            assert!(!is_public(&address.parse().unwrap()), "{address}");
        }
        for address in ["203.0.113.7", "2001:db8::7", "64:ff9b::cb00:7107"] {
            assert!(is_public(&address.parse().unwrap()), "{address}");
        }
    }
}
