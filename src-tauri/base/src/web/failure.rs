//! Describes a failed request in plain words, with the setting that would mend it.

use std::error::Error as StdError;
use std::io;

use rustls::CertificateError;
use url::Url;

use super::verifier::{environment_problem, is_untrusted};
use crate::{Error, ErrorCode};

const TRUST_EVERYWHERE: &str =
    "add its file to your system's certificates, or name it in NODE_EXTRA_CA_CERTS or SSL_CERT_FILE";

/// Who a request was for, which decides the settings that apply to it.
#[derive(Clone, Copy)]
pub(super) enum Peer {
    /// An MCP server.
    Server { asked_for_certificate: bool, has_certificate: bool },
    /// A server's sign-in service, at another origin.
    Issuer,
    /// A model provider or the registry.
    Service,
}

/// Describes a failed request. It names only the URL's origin, because the path and query may hold a secret.
pub(super) fn describe(url: &Url, error: &reqwest::Error, peer: Peer, proxy: Option<String>) -> Error {
    let tls_error = causes(error).find_map(|cause| cause.downcast_ref::<rustls::Error>());
    let explained = match (tls_error, peer) {
        (Some(error @ rustls::Error::InvalidCertificate(problem)), _) => Some(bad_certificate(error, problem, peer)),
        (_, Peer::Server { asked_for_certificate: true, has_certificate }) if !error.is_timeout() => {
            Some(bad_client_certificate(has_certificate))
        }
        (Some(error), _) => Some(bad_handshake(error)),
        (None, _) => None,
    };
    let (cause, hint) = explained.unwrap_or_else(|| {
        let cause = causes(error).last().map_or_else(|| "the connection failed".to_owned(), ToString::to_string);
        let hint = match proxy {
            Some(_) => "Check the URL, and the proxy in HTTPS_PROXY, HTTP_PROXY or ALL_PROXY. NO_PROXY exempts a host.",
            None => "Check the URL and your network, and that the server is running.",
        };
        (cause, hint.to_owned())
    });
    let origin = url.origin().ascii_serialization();
    let route = proxy.map(|proxy| format!(" through the proxy {proxy}")).unwrap_or_default();
    Error::new(ErrorCode::Unreachable, format!("Could not reach {origin}{route}: {cause}.")).hint(hint)
}

/// Yields an error's causes. It looks inside each `io::Error`, whose `source` skips the error that it wraps.
fn causes(error: &reqwest::Error) -> impl Iterator<Item = &(dyn StdError + 'static)> {
    std::iter::successors(error.source(), |&cause| match cause.downcast_ref::<io::Error>() {
        Some(wrapper) => wrapper.get_ref().map(|inner| inner as &(dyn StdError + 'static)),
        None => cause.source(),
    })
}

/// Returns the cause and the hint for a certificate that Wicket refused.
fn bad_certificate(error: &rustls::Error, problem: &CertificateError, peer: Peer) -> (String, String) {
    let (cause, hint) = match problem {
        // The signature is bad when a trusted certificate only has the same name as the real issuer.
        _ if is_untrusted(error) || *problem == CertificateError::BadSignature => {
            return (
                "its certificate is self-signed, or from an authority that is not trusted".into(),
                trust_hint(peer),
            );
        }
        CertificateError::Expired | CertificateError::ExpiredContext { .. } => {
            ("its certificate has expired".into(), "Check this computer's clock, or ask whoever runs it to renew it.")
        }
        CertificateError::NotValidYet | CertificateError::NotValidYetContext { .. } => {
            ("its certificate is not valid yet".into(), "Check this computer's clock.")
        }
        CertificateError::NotValidForName | CertificateError::NotValidForNameContext { .. } => (
            "its certificate is not for that host name".into(),
            "Use a name that the certificate lists, or have it issued again with this name in its subjectAltName.",
        ),
        other => (
            format!("its certificate cannot be used ({other})"),
            "Ask whoever runs it for an X.509 version 3 server certificate with a subjectAltName.",
        ),
    };
    (cause, hint.into())
}

fn trust_hint(peer: Peer) -> String {
    let advice = match peer {
        Peer::Service => format!("If you trust that authority or certificate, {TRUST_EVERYWHERE}."),
        Peer::Server { .. } | Peer::Issuer => format!(
            "If you trust that authority or certificate, set its file as the server's trusted certificate in Setup. \
             Without the window, run `wicket remove NAME`, which forgets its login, secrets and allow rules, and add \
             it again with --ca-cert FILE. To trust it for every connection, {TRUST_EVERYWHERE}."
        ),
    };
    match environment_problem() {
        Some(problem) => format!("{problem} {advice}"),
        None => advice,
    }
}

/// Returns the cause and the hint for a server that asked for a client certificate and then refused the request.
pub(super) fn bad_client_certificate(has_certificate: bool) -> (String, String) {
    let (cause, hint) = if has_certificate {
        (
            "it did not accept the client certificate",
            "Check that the certificate (--client-cert) is for this server, has not expired, and includes its chain.",
        )
    } else {
        (
            "it asks for a client certificate",
            "Set the server's client certificate and key in Setup. Without the window, run `wicket remove NAME`, which \
             forgets its login, secrets and allow rules, and add it again with --client-cert and --client-key.",
        )
    };
    (cause.into(), hint.into())
}

/// Returns the cause and the hint for any other TLS error.
fn bad_handshake(error: &rustls::Error) -> (String, String) {
    let (cause, hint) = match error {
        rustls::Error::InvalidMessage(_) => {
            ("it did not answer in TLS".into(), "Check the port, and whether the URL should start with http://.")
        }
        rustls::Error::AlertReceived(rustls::AlertDescription::CertificateRequired) => (
            "it asks for a client certificate".into(),
            "Wicket presents a client certificate only at the origin of the MCP server that it is set for.",
        ),
        other => (format!("the TLS handshake failed ({other})"), "Check that it supports TLS 1.2 or 1.3."),
    };
    (cause, hint.into())
}
