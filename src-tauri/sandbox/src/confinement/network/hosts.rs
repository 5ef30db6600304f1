//! Parses the entries of a server's `network` list, and matches them against where a connection goes.

use std::fmt;
use std::net::{IpAddr, Ipv4Addr};
use std::str::FromStr;

use url::Host;
use wicket_base::text::excerpt;
use wicket_base::{Error, Result};

const LOCALHOST: &str = "localhost";
const MAX_NAME_LENGTH: usize = 253;

/// Where a connection goes. `host` is a name in lower-case ASCII, or an IPv4 address.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Destination {
    pub host: String,
    pub port: u16,
}

impl Destination {
    /// Names an address as the list does, where 127.0.0.1 is `localhost`.
    pub fn at(address: Ipv4Addr, port: u16) -> Self {
        Self { host: address_name(address), port }
    }

    pub fn is_localhost(&self) -> bool {
        self.host == LOCALHOST
    }

    /// Returns the address, if the host is not a name.
    pub fn address(&self) -> Option<IpAddr> {
        self.host.parse().ok()
    }
}

impl fmt::Display for Destination {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}:{}", self.host, self.port)
    }
}

fn address_name(address: Ipv4Addr) -> String {
    // Linux takes 0.0.0.0 to mean this machine.
    if address == Ipv4Addr::LOCALHOST || address.is_unspecified() { LOCALHOST.into() } else { address.to_string() }
}

/// Returns a host name in lower-case ASCII, or `None` if the text is an address in any spelling, or no name at all.
pub(crate) fn host_name(text: &str) -> Option<String> {
    let Ok(Host::Domain(name)) = Host::parse(text.strip_suffix('.').unwrap_or(text)) else { return None };
    let is_label = |label: &str| {
        !label.is_empty() && label.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_'))
    };
    (name.len() <= MAX_NAME_LENGTH && !text.contains('%') && name.split('.').all(is_label)).then_some(name)
}

/// One entry of the list, such as `api.example.com`, `*.example.org:5432` or `localhost:8080`.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct HostPattern {
    host: String,
    /// Whether the entry stands for the names below `host`, and not for `host` itself.
    is_wildcard: bool,
    /// An entry with no port covers every port.
    port: Option<u16>,
}

impl HostPattern {
    pub fn matches(&self, destination: &Destination) -> bool {
        let is_host = match self.is_wildcard {
            true => destination.host.strip_suffix(&self.host).is_some_and(|start| start.ends_with('.')),
            false => destination.host == self.host,
        };
        is_host && self.port.is_none_or(|port| port == destination.port)
    }

    /// Whether some destination is covered by both entries.
    pub fn overlaps(&self, other: &Self) -> bool {
        let has_host_of =
            |wide: &Self, narrow: &Self| wide.is_wildcard && narrow.host.ends_with(&format!(".{}", wide.host));
        let is_same_host = (&self.host, self.is_wildcard) == (&other.host, other.is_wildcard);
        let shares_port = self.port.zip(other.port).is_none_or(|(one, other)| one == other);
        shares_port && (is_same_host || has_host_of(self, other) || has_host_of(other, self))
    }
}

impl From<Destination> for HostPattern {
    fn from(Destination { host, port }: Destination) -> Self {
        Self { host, is_wildcard: false, port: Some(port) }
    }
}

impl FromStr for HostPattern {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let refuse = |why: &str| {
            Error::invalid(format!("{:?} cannot be an allowed host: {why}.", excerpt(text, 100)))
                .hint("Write a host as api.example.com, *.example.org:5432 or localhost:8080.")
        };
        if text.contains('/') {
            return Err(refuse("it has a scheme or a path"));
        }
        if text.starts_with('[') || text.matches(':').count() > 1 {
            return Err(refuse("a server cannot be allowed an IPv6 address"));
        }
        let (host, port) = match text.split_once(':') {
            Some((host, port)) => {
                let number = port.parse::<u16>().ok().filter(|number| *number > 0 && !port.starts_with('+'));
                (host, Some(number.ok_or_else(|| refuse("its port is not a number from 1 to 65535"))?))
            }
            None => (text, None),
        };
        let (host, is_wildcard) = host.strip_prefix("*.").map_or((host, false), |domain| (domain, true));
        let address = host.parse::<Ipv4Addr>().ok().filter(|_| !is_wildcard);
        let host = address.map(address_name).or_else(|| host_name(host));
        let host = host.ok_or_else(|| refuse("it is not a host name or an IPv4 address"))?;
        if is_wildcard && !host.contains('.') {
            return Err(refuse("it covers a whole top-level domain"));
        }
        if port.is_none() && (host == LOCALHOST || address.is_some_and(|address| address.is_loopback())) {
            return Err(refuse("this machine is allowed one port at a time"));
        }
        Ok(Self { host, is_wildcard, port })
    }
}

impl fmt::Display for HostPattern {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}{}", if self.is_wildcard { "*." } else { "" }, self.host)?;
        self.port.map_or(Ok(()), |port| write!(out, ":{port}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_entry_covers_whole_names_and_its_own_port() {
        for (entry, host, port, expected) in [
            ("API.Example.com.", "api.example.com", 80, true),
            ("example.com", "api.example.com", 443, false),
            ("example.com:443", "example.com", 80, false),
            ("*.example.org:5432", "a.b.example.org", 5432, true),
            ("*.example.org", "example.org", 443, false),
            ("*.example.org", "badexample.org", 443, false),
            ("bücher.example", "xn--bcher-kva.example", 443, true),
            ("127.0.0.1:8080", "localhost", 8080, true),
            ("localhost:8080", "localhost", 8081, false),
            ("192.0.2.1", "192.0.2.1", 22, true),
        ] {
            let destination = Destination { host: host.into(), port };
            assert_eq!(entry.parse::<HostPattern>().unwrap().matches(&destination), expected, "{entry} {destination}");
        }
    }

    #[test]
    fn entries_overlap_if_they_cover_a_common_destination() {
        for (one, other, expected) in [
            ("a.example", "a.example:443", true),
            ("*.a.example", "b.a.example:443", true),
            ("*.a.example:80", "b.a.example:443", false),
            ("*.a.example", "a.example", false),
            ("localhost:80", "localhost:81", false),
        ] {
            let [one, other] = [one, other].map(|entry| entry.parse::<HostPattern>().unwrap());
            assert_eq!([one.overlaps(&other), other.overlaps(&one)], [expected; 2], "{one} {other}");
        }
    }

    #[test]
    fn a_bad_entry_is_refused_by_name() {
        #[rustfmt::skip]
        let entries = [
            "", "*", "*.com", "a.*.example", "https://a.example", "a.example/path", "a.example:0", "a.example:65536",
            "a.example:", "a example", "a..example", "me@a.example", "localhost", "127.0.0.2", "0.0.0.0", "[::1]:80",
            "::1", "0x7f.1:80", "*.0.0.1", "${HOST}", "%61.example",
        ];
        for entry in entries {
            let message = entry.parse::<HostPattern>().expect_err(entry).message;
            assert!(message.starts_with(&format!("{entry:?} ")), "{message}");
        }
    }
}
