//! Makes HTTP requests for all of Wicket, and reads their responses within limits.

mod certificates;
mod connector;
mod cookies;
mod events;
mod failure;
mod proxy;
mod verifier;

use std::sync::OnceLock;
use std::time::Duration;

use reqwest::{Client, Response};
use url::Url;

pub use self::connector::{Connector, TlsFiles};
pub use self::cookies::CookieJar;
#[cfg(test)]
pub use self::events::events_within;
pub use self::events::{Break, Event, events, shared_events};
pub use self::proxy::{Proxy, Stream};
use crate::links::is_loopback;
use crate::{Error, Result};

/// Returns a shared client for requests that belong to no MCP server. It keeps no cookies and has no client certificate.
pub fn client_for(url: &Url) -> Result<Client> {
    // Loopback has a client of its own, because it never goes through a proxy.
    static CLIENTS: [OnceLock<Result<Client>>; 2] = [const { OnceLock::new() }; 2];
    CLIENTS[usize::from(is_loopback(url))].get_or_init(|| Connector::default().client(url)).clone()
}

/// Describes a failed request of a client from [`client_for`].
pub fn failure(url: &Url, error: &reqwest::Error) -> Error {
    Connector::default().failure(url, error)
}

/// Reads the body as text, or returns `None` if it is longer than `limit` once it is decompressed.
pub async fn body_within(response: Response, limit: usize) -> reqwest::Result<Option<String>> {
    Ok(bytes_within(response, limit).await?.map(|body| String::from_utf8_lossy(&body).into_owned()))
}

pub async fn bytes_within(mut response: Response, limit: usize) -> reqwest::Result<Option<Vec<u8>>> {
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await? {
        if body.len() + chunk.len() > limit {
            return Ok(None);
        }
        body.extend_from_slice(&chunk);
    }
    Ok(Some(body))
}

/// Returns the delay that a `Retry-After` header asks for, as seconds or as a date.
pub fn retry_after(response: &Response) -> Option<Duration> {
    let value = response.headers().get(reqwest::header::RETRY_AFTER)?.to_str().ok()?.trim();
    value.parse().ok().map(Duration::from_secs).or_else(|| {
        let at = jiff::fmt::rfc2822::parse(value).ok()?.timestamp();
        at.duration_since(jiff::Timestamp::now()).try_into().ok()
    })
}
