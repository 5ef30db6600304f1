//! Opens plain TCP connections through the proxy that Wicket's environment names.

use std::future::Ready;
use std::io;
use std::pin::Pin;
use std::sync::LazyLock;
use std::task::{Context, Poll};

use http::Uri;
use hyper_rustls::HttpsConnector;
use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::client::legacy::connect::proxy::{SocksV4, SocksV5, Tunnel};
use hyper_util::client::proxy::matcher::{Intercept, Matcher};
use hyper_util::rt::TokioIo;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, ReadBuf};
use tower_service::Service;
use url::Url;

use super::Connector;
use crate::links::is_loopback;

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
        let proxy = self.0.uri().clone();
        let (input, output) = tokio::io::split(self.dial().await?);
        let connected = Connected(Some(TokioIo::new(tokio::io::join(ByteByByte(input), output))));
        let destination: Uri = format!("tcp://{target}").parse()?;
        let stream = match self.0.uri().scheme_str() {
            Some("socks4" | "socks4a") => SocksV4::new(proxy, connected).call(destination).await?,
            Some("socks5" | "socks5h") => {
                let mut socks = SocksV5::new(proxy, connected);
                if let Some((user, password)) = self.0.raw_auth() {
                    socks = socks.with_auth(user.into(), password.into());
                }
                socks.call(destination).await?
            }
            _ => {
                let mut tunnel = Tunnel::new(proxy, connected);
                if let Some(login) = self.0.basic_auth() {
                    tunnel = tunnel.with_auth(login.clone());
                }
                tunnel.call(destination).await?
            }
        };
        let (ByteByByte(input), output) = stream.into_inner().into_inner();
        Ok(input.unsplit(output))
    }

    /// Connects to the proxy itself.
    async fn dial(&self) -> Result<Box<dyn Stream>, Box<dyn std::error::Error + Send + Sync>> {
        let mut tcp = HttpConnector::new();
        tcp.enforce_http(false);
        tcp.set_nodelay(true);
        let proxy = self.0.uri();
        if matches!(proxy.scheme_str(), Some("http" | "https")) {
            let tls = Connector::default().tls(Default::default());
            return Ok(Box::new(TokioIo::new(HttpsConnector::from((tcp, tls)).call(proxy.clone()).await?)));
        }
        let socks = format!("tcp://{}:{}", proxy.host().unwrap_or_default(), proxy.port_u16().unwrap_or(SOCKS_PORT));
        Ok(Box::new(tcp.call(socks.parse()?).await?.into_inner()))
    }
}

/// Hands hyper's handshakes a connection that is already open.
struct Connected<S>(Option<S>);

impl<S> Service<Uri> for Connected<S> {
    type Response = S;
    type Error = io::Error;
    type Future = Ready<io::Result<S>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, _: Uri) -> Self::Future {
        std::future::ready(self.0.take().ok_or_else(|| io::ErrorKind::NotConnected.into()))
    }
}

/// Reads one byte at a time. Hyper's handshakes drop whatever they read past the proxy's reply, which would be the
/// greeting of a host that speaks first.
struct ByteByByte<R>(R);

impl<R: AsyncRead + Unpin> AsyncRead for ByteByByte<R> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        Pin::new(&mut (&mut self.0).take(1)).poll_read(context, buffer)
    }
}
