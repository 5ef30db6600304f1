//! The OAuth settings of `wicket add`.

use clap::Args;
use wicket_core::api::OAuth;

use crate::arguments::{key_value, read_file, text_values};
use crate::exit::{Result, Stop};
use crate::terminal::read_secret;

#[derive(Args)]
#[group(conflicts_with = "command")]
#[command(next_help_heading = "OAuth")]
pub struct OAuthFlags {
    /// Sign in as this registered client
    #[arg(long, value_name = "ID")]
    client_id: Option<String>,
    /// Read the client's secret from a prompt or stdin, or take it from '${VAR}' or '${secret:NAME}'
    #[arg(long, value_name = "REFERENCE", requires = "client_id")]
    client_secret: Option<Option<String>>,
    /// Ask for this scope in place of the server's suggestion; repeat it for more
    #[arg(long, value_name = "SCOPE")]
    scope: Vec<String>,
    /// Use this loopback redirect, exactly as it is registered for the client
    #[arg(long, value_name = "URI")]
    redirect_uri: Option<String>,
    /// Refuse to sign in with any other issuer
    #[arg(long, value_name = "URL")]
    issuer: Option<String>,
    /// Sign in as the client itself, with no browser; needs --client-secret or --private-key
    #[arg(long, requires = "client_id")]
    client_credentials: bool,
    /// Copy the client's PEM key from this file to the keychain, or take it from '${VAR}' or '${secret:NAME}'
    #[arg(long, value_name = "FILE|REFERENCE", requires = "client_credentials", conflicts_with = "client_secret")]
    private_key: Option<String>,
    /// Sign with RS256, RS384, RS512, ES256 or ES384 [default: RS256]
    #[arg(long, value_name = "NAME", requires = "private_key")]
    signing_algorithm: Option<String>,
    /// Send this parameter when signing in, or leave it out if VALUE is empty; repeat it for more
    #[arg(long, value_name = "KEY=VALUE", value_parser = key_value)]
    oauth_param: Vec<(String, String)>,
}

impl OAuthFlags {
    pub async fn settings(self) -> Result<OAuth> {
        let client_secret = match self.client_secret {
            Some(Some(given)) if !is_reference(&given) => {
                return Err(Stop::usage("--client-secret takes no secret as an argument, where others could read it.")
                    .hint("Leave the value out to be asked for it, pipe it in, or write '${VAR}'."));
            }
            Some(None) => Some(literal("client secret", &read_secret("Client secret").await?)?),
            given => given.flatten(),
        };
        let private_key = match self.private_key {
            Some(path) if !is_reference(&path) => {
                // The error leaves out the path, because the person may have passed the key itself.
                let unread = |cause| {
                    Stop::usage(format!("Could not read the file of --private-key: {cause}."))
                        .hint("Give the path of a PEM file, or write '${VAR}'.")
                };
                Some(literal("private key", &read_file(&path).map_err(unread)?)?)
            }
            given => given,
        };
        Ok(OAuth {
            client_id: self.client_id,
            client_secret,
            scopes: self.scope,
            redirect_uri: self.redirect_uri,
            issuer: self.issuer,
            client_credentials: self.client_credentials,
            private_key,
            signing_algorithm: self.signing_algorithm,
            params: text_values(&self.oauth_param)?,
        })
    }
}

fn is_reference(text: &str) -> bool {
    text.starts_with("${") && text.ends_with('}')
}

/// Escapes `${`, so that no part of the value is taken for a reference, which would keep it out of the keychain.
fn literal(what: &str, value: &str) -> Result<String> {
    if value.trim().is_empty() {
        return Err(Stop::usage(format!("The {what} is empty.")).hint("Give its value, or leave the option out."));
    }
    Ok(value.replace("${", "$${"))
}
