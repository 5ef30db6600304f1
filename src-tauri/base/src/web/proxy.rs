//! Opens plain TCP connections through the proxy that Wicket's environment names.

use std::io;
use std::sync::LazyLock;

use http::Uri;
use hyper_rustls::HttpsConnector;
use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::client::legacy::connect::proxy::{SocksV4, SocksV5};
use hyper_util::client::proxy::matcher::{Intercept, Matcher};
use hyper_util::rt::TokioIo;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader};
use tower_service::Service;
use url::Url;

use super::Connector;
use crate::links::is_loopback;
use crate::text::excerpt;

const MAX_REPLY_BYTES: u64 = 16 << 10;
const SOCKS_PORT: u16 = 1080;

pub trait Stream: AsyncRead + AsyncWrite + Send + Unpin {}

impl<T: AsyncRead + AsyncWrite + Send + Unpin> Stream for T {}

pub struct Proxy(Intercept);

impl Proxy {
    /// Returns the proxy that reqwest uses for `url`.
    pub(super) fn for_url(url: &Url) -> Option<Self> {
        static PROXIES: LazyLock<Matcher> = LazyLock::new(Matcher::from_system);
        if is_loopback(url) {
            return None;
        }
        PROXIES.intercept(&url.origin().ascii_serialization().parse().ok()?).map(Self)
    }

    /// Returns the proxy for a connection of any protocol. Port 80 counts as HTTP, and every other port as HTTPS.
    pub fn for_host(host: &str, port: u16) -> Option<Self> {
        let scheme = if port == 80 { "http" } else { "https" };
        Self::for_url(&Url::parse(&format!("{scheme}://{host}:{port}")).ok()?)
    }

    /// Returns the proxy's address, without its credentials.
    pub(super) fn address(&self) -> Option<String> {
        let mut address = Url::parse(&self.0.uri().to_string()).ok()?;
        // A password with an unescaped `@` leaves its end in the address.
        let _ = (address.set_username(""), address.set_password(None));
        Some(address.as_str().trim_end_matches('/').to_owned())
    }

    /// Whether the proxy is given names. Otherwise it must be given an address.
    pub fn resolves_names(&self) -> bool {
        !matches!(self.0.uri().scheme_str(), Some("socks4" | "socks5"))
    }

    pub async fn connect(&self, host: &str, port: u16) -> io::Result<Box<dyn Stream>> {
        self.open(&format!("{host}:{port}")).await.map_err(|cause| {
            io::Error::other(format!("through the proxy {}: {cause}", self.address().unwrap_or_default()))
        })
    }

    async fn open(&self, target: &str) -> Result<Box<dyn Stream>, Box<dyn std::error::Error + Send + Sync>> {
        let mut tcp = HttpConnector::new();
        tcp.enforce_http(false);
        tcp.set_nodelay(true);
        let proxy = self.0.uri();
        let socks = format!("socks://{}:{}", proxy.host().unwrap_or_default(), proxy.port_u16().unwrap_or(SOCKS_PORT));
        let destination: Uri = format!("tcp://{target}").parse()?;
        match proxy.scheme_str() {
            Some("socks4" | "socks4a") => {
                Ok(Box::new(SocksV4::new(socks.parse()?, tcp).call(destination).await?.into_inner()))
            }
            Some("socks5" | "socks5h") => {
                let mut socks = SocksV5::new(socks.parse()?, tcp);
                if let Some((user, password)) = self.0.raw_auth() {
                    socks = socks.with_auth(user.into(), password.into());
                }
                Ok(Box::new(socks.call(destination).await?.into_inner()))
            }
            _ => {
                let tls = Connector::default().tls(Default::default());
                let stream = HttpsConnector::from((tcp, tls)).call(proxy.clone()).await?;
                Ok(Box::new(self.tunnel(TokioIo::new(stream), target).await?))
            }
        }
    }

    /// Sends CONNECT. Hyper's own tunnel drops what arrives together with the reply, such as a database's greeting.
    async fn tunnel<S: Stream>(&self, stream: S, target: &str) -> io::Result<BufReader<S>> {
        let login = self.0.basic_auth().and_then(|login| login.to_str().ok());
        let login = login.map(|login| format!("Proxy-Authorization: {login}\r\n")).unwrap_or_default();
        let mut stream = BufReader::new(stream);
        stream.write_all(format!("CONNECT {target} HTTP/1.1\r\nHost: {target}\r\n{login}\r\n").as_bytes()).await?;
        stream.flush().await?;
        let mut lines = (&mut stream).take(MAX_REPLY_BYTES).lines();
        let status = lines.next_line().await?.ok_or(io::ErrorKind::UnexpectedEof)?;
        if !status.split(' ').nth(1).is_some_and(|code| code.starts_with('2')) {
            return Err(io::Error::other(format!("it answered {}", excerpt(&status, 100))));
        }
        while !lines.next_line().await?.ok_or(io::ErrorKind::UnexpectedEof)?.is_empty() {}
        Ok(stream)
    }
}
