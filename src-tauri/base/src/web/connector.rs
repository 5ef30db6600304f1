//! Builds HTTP clients, with the proxy, the trusted certificates and the client certificate that fit an address.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use reqwest::redirect::{Action, Attempt, Policy};
use reqwest::{Client, ClientBuilder, StatusCode};
use rustls::client::ResolvesClientCert;
use rustls::sign::CertifiedKey;
use rustls::{ClientConfig, SignatureScheme};
use url::{Origin, Url};

use super::certificates::{read_identity, read_trusted};
use super::failure::{Peer, bad_client_certificate, describe};
use super::proxy::Proxy;
use super::verifier::{PROVIDER, Trusted, Verifier};
use crate::links::is_loopback;
use crate::{Error, ErrorCode, Result};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(30);
const MAX_REDIRECTS: usize = 5;
/// Servers such as nginx finish the handshake without a good client certificate, and then answer with one of these.
const CERTIFICATE_REFUSALS: [u16; 4] = [400, 403, 495, 496];

/// The paths in a server's TLS settings.
#[derive(Default)]
pub struct TlsFiles<'a> {
    pub ca_cert: Option<&'a Path>,
    pub client_cert: Option<&'a Path>,
    /// The client certificate's private key. If this is unset, the key is in the certificate's file.
    pub client_key: Option<&'a Path>,
}

/// The TLS settings for one server and its sign-in. The default has none, and is for requests that belong to no server.
#[derive(Clone)]
pub struct Connector {
    verifier: Arc<Verifier>,
    /// The server's origin, which is the only one that is offered the client certificate.
    origin: Option<Origin>,
    client_cert: Arc<ClientCert>,
}

impl Default for Connector {
    fn default() -> Self {
        Self { verifier: Arc::new(Verifier(Trusted::new(Vec::new()))), origin: None, client_cert: Arc::default() }
    }
}

impl Connector {
    /// Reads a server's certificate files.
    pub fn for_server(server: &Url, files: &TlsFiles) -> Result<Self> {
        let trusted = files.ca_cert.map(read_trusted).transpose()?.unwrap_or_default();
        let identity =
            files.client_cert.map(|path| read_identity(path, files.client_key.unwrap_or(path))).transpose()?;
        Ok(Self {
            verifier: Arc::new(Verifier(Trusted::new(trusted))),
            origin: Some(server.origin()),
            client_cert: Arc::new(ClientCert {
                identity: identity.map(Arc::new),
                is_requested: AtomicBool::new(false),
            }),
        })
    }

    /// Returns a connector that trusts the same certificates, but presents none.
    pub fn anonymous(&self) -> Self {
        Self { client_cert: Arc::default(), ..self.clone() }
    }

    /// Builds a client, which must be used only for the origin of `url`.
    pub fn client(&self, url: &Url) -> Result<Client> {
        self.builder(url)?.build().map_err(|cause| self.failure(url, &cause))
    }

    /// Starts a client, which must be used only for the origin of `url`.
    pub fn builder(&self, url: &Url) -> Result<ClientBuilder> {
        self.builder_offering(url, &["h2", "http/1.1"])
    }

    /// Starts an HTTP/1 client for the origin of `url`, because HTTP/2 cannot upgrade a connection to a WebSocket.
    pub fn upgrade_builder(&self, url: &Url) -> Result<ClientBuilder> {
        Ok(self.builder_offering(url, &["http/1.1"])?.http1_only())
    }

    fn builder_offering(&self, url: &Url, protocols: &[&str]) -> Result<ClientBuilder> {
        let client_cert = if self.is_server(url) { self.client_cert.clone() } else { Arc::default() };
        // Reqwest gives the proxy's TLS connection the same settings, so such a proxy could ask for the certificate.
        if client_cert.identity.is_some()
            && let Some(proxy) = proxy_for(url).filter(|proxy| proxy.starts_with("https:"))
        {
            let message =
                format!("The proxy {proxy} could obtain the client certificate that is meant for the server.");
            return Err(Error::new(ErrorCode::Config, message)
                .hint("Use an http:// or socks5h:// proxy, or add the server's host to NO_PROXY."));
        }
        let mut tls = self.tls(client_cert);
        tls.alpn_protocols = protocols.iter().map(|protocol| protocol.as_bytes().to_vec()).collect();
        let builder = Client::builder()
            .tls_backend_preconfigured(tls)
            .user_agent(concat!("Wicket/", env!("CARGO_PKG_VERSION")))
            .connect_timeout(CONNECT_TIMEOUT)
            .redirect(Policy::custom(follow_within_origin));
        Ok(if is_loopback(url) { builder.no_proxy() } else { builder })
    }

    pub(super) fn tls(&self, client_cert: Arc<ClientCert>) -> ClientConfig {
        ClientConfig::builder_with_provider(PROVIDER.clone())
            .with_safe_default_protocol_versions()
            .expect("the default provider supports the default versions")
            .dangerous()
            .with_custom_certificate_verifier(self.verifier.clone())
            .with_client_cert_resolver(client_cert)
    }

    fn is_server(&self, url: &Url) -> bool {
        self.origin.as_ref() == Some(&url.origin())
    }

    /// Records the status of a response from the server, which shows whether it has accepted the TLS handshake.
    pub fn note_response(&self, status: StatusCode) {
        if !CERTIFICATE_REFUSALS.contains(&status.as_u16()) {
            self.client_cert.is_requested.store(false, Relaxed);
        }
    }

    /// Returns the next step if the server has asked for a client certificate and has refused every request since.
    pub fn client_certificate_hint(&self) -> Option<String> {
        let ClientCert { identity, is_requested } = &*self.client_cert;
        is_requested.load(Relaxed).then(|| bad_client_certificate(identity.is_some()).1)
    }

    /// Describes a failed request, and says which setting would mend it.
    pub fn failure(&self, url: &Url, error: &reqwest::Error) -> Error {
        let peer = match &self.origin {
            None => Peer::Service,
            Some(_) if !self.is_server(url) => Peer::Issuer,
            Some(_) => Peer::Server {
                asked_for_certificate: self.client_cert.is_requested.load(Relaxed),
                has_certificate: self.client_cert.identity.is_some(),
            },
        };
        describe(url, error, peer, proxy_for(url))
    }
}

/// Answers a server's request for a client certificate.
#[derive(Debug, Default)]
pub(super) struct ClientCert {
    identity: Option<Arc<CertifiedKey>>,
    /// Whether the server has asked since it last accepted a request. Many servers refuse a certificate, or the lack of one, by
    /// closing the connection, so the error alone does not show the cause.
    is_requested: AtomicBool,
}

impl ResolvesClientCert for ClientCert {
    fn resolve(&self, _: &[&[u8]], _: &[SignatureScheme]) -> Option<Arc<CertifiedKey>> {
        self.is_requested.store(true, Relaxed);
        self.identity.clone()
    }

    fn has_certs(&self) -> bool {
        self.identity.is_some()
    }
}

/// Returns the address of the proxy that reqwest uses for `url`, without its credentials.
fn proxy_for(url: &Url) -> Option<String> {
    Proxy::for_url(url)?.address()
}

/// Follows a redirect only within the origin, because headers and bodies hold credentials that are meant for it alone.
fn follow_within_origin(attempt: Attempt) -> Action {
    let is_same_origin = attempt.previous().iter().all(|url| url.origin() == attempt.url().origin());
    let keeps_method = matches!(attempt.status().as_u16(), 307 | 308);
    if is_same_origin && keeps_method && attempt.previous().len() <= MAX_REDIRECTS {
        attempt.follow()
    } else {
        attempt.stop()
    }
}
