//! The TLS settings of `wicket add`.

use std::path::Path;

use clap::Args;
use wicket_core::api::Tls;

use super::full_path;
use crate::exit::Result;

#[derive(Args)]
#[group(conflicts_with = "command")]
#[command(next_help_heading = "Certificates")]
pub struct TlsFlags {
    /// Also trust this certificate authority, or this self-signed certificate
    #[arg(long, value_name = "FILE")]
    ca_cert: Option<String>,
    /// Present this PEM certificate to the server
    #[arg(long, value_name = "FILE")]
    client_cert: Option<String>,
    /// The client certificate's PEM key [default: in the certificate's file]
    #[arg(long, value_name = "FILE", requires = "client_cert")]
    client_key: Option<String>,
}

impl TlsFlags {
    pub fn settings(&self) -> Result<Tls> {
        let file = |given: &Option<String>, flag: &str| {
            given.as_ref().map(|given| full_path(given, flag, "file", Path::is_file)).transpose()
        };
        Ok(Tls {
            ca_cert: file(&self.ca_cert, "--ca-cert")?,
            client_cert: file(&self.client_cert, "--client-cert")?,
            client_key: file(&self.client_key, "--client-key")?,
        })
    }
}
