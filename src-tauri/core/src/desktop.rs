//! What the core asks of the front end's desktop, and which links it will hand over.

use std::path::PathBuf;

use url::{Host, Url};

use crate::api::{Error, Result};
use crate::text::excerpt;

#[async_trait::async_trait]
pub trait Desktop: Send + Sync {
    /// Opens a URL that the core has checked, without a shell.
    fn open_url(&self, url: &str) -> Result<()>;

    /// Asks where to save a file. `None` means that the person backed out, or cannot be asked.
    async fn pick_save_path(&self, _suggested_name: &str) -> Option<PathBuf> {
        None
    }

    async fn pick_folder(&self) -> Option<PathBuf> {
        None
    }

    async fn pick_file(&self) -> Option<PathBuf> {
        None
    }

    fn webview_version(&self) -> Option<String> {
        None
    }
}

pub(crate) fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

/// Whether what is sent there is safe from the network in between.
pub(crate) fn is_secure(url: &Url) -> bool {
    url.scheme() == "https" || (url.scheme() == "http" && is_loopback(url))
}

/// Such a name may imitate another.
pub(crate) fn has_punycode(host: &str) -> bool {
    host.split('.').any(|label| label.starts_with("xn--"))
}

/// A page where a server wants the person to enter something.
pub(crate) fn secure_link(text: &str) -> Result<Url> {
    Url::parse(text).ok().filter(is_secure).ok_or_else(|| {
        Error::invalid(format!("Wicket opens only https and loopback links for a server, not {}.", excerpt(text, 200)))
    })
}

/// A link that the person clicked.
pub(crate) fn ordinary_link(text: &str) -> Result<Url> {
    Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https" | "mailto")).ok_or_else(|| {
        Error::invalid(format!("Wicket opens only web and mail links, not {}.", excerpt(text, 200)))
            .hint("Copy the link if you trust it.")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_server_may_send_people_only_to_https_or_loopback() {
        for good in ["https://example.com/a", "http://localhost:1/", "http://127.0.0.1/", "http://[::1]/"] {
            assert!(secure_link(good).is_ok(), "{good}");
        }
        for bad in ["http://example.com", "http://localhost.example.com", "file:///a", "made-up://localhost", "-x"] {
            assert!(secure_link(bad).is_err(), "{bad}");
        }
    }
}
