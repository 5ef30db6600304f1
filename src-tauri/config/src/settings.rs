//! Defines a server's settings, as one entry of `mcp.json` holds them.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use ts_rs::TS;
use wicket_mcp::facts::Via;
use wicket_sandbox::confinement::Confinement;
use wicket_sandbox::program::Program;

use crate::consent::{AccessWords, ReviewRow};
use crate::credentials::Slot;

/// One entry of `mcp.json`, with its `${...}` references unresolved.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ServerEntry {
    pub launch: Launch,
    /// Seconds that a call may go without a reply or progress; 300 when unset.
    pub timeout: Option<f64>,
    /// Seconds that a start may take; 120 when unset.
    pub start_timeout: Option<f64>,
    #[serde(default)]
    pub instances: Instances,
    /// Seconds after which an unused instance stops, or 0 for never. When unset, only an instance that outlives its
    /// sessions does.
    pub idle_timeout: Option<f64>,
    /// The files and folders whose changes restart the server. An empty list stands for the server's own files.
    #[serde(default)]
    pub watch: Option<Vec<String>>,
    pub disabled: bool,
}

/// Which sessions share a server's process, or its remote connection.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Instances {
    /// Each session has its own, as if its app had started the server.
    #[default]
    Session,
    /// The sessions of one project share one.
    Project,
    /// All sessions share one.
    Shared,
}

impl From<Launch> for ServerEntry {
    fn from(launch: Launch) -> Self {
        let instances = Instances::default();
        Self { launch, timeout: None, start_timeout: None, instances, idle_timeout: None, watch: None, disabled: false }
    }
}

/// The settings that a person consents to.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "transport", rename_all = "snake_case")]
pub enum Launch {
    Stdio(Program),
    Http(Remote),
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Remote {
    pub url: String,
    #[ts(type = "Record<string, string>")]
    pub headers: IndexMap<String, String>,
    #[serde(default)]
    pub oauth: Box<OAuth>,
    #[serde(default)]
    pub tls: Box<Tls>,
    #[serde(default)]
    pub via: Via,
    /// The folders that the server is told it may use, as full paths.
    #[serde(default)]
    pub roots: Vec<String>,
}

/// The certificates for a remote server, each as the full path of a file.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase", default)]
pub struct Tls {
    /// A certificate authority or a self-signed certificate to trust, in addition to the system's.
    pub ca_cert: Option<String>,
    /// The certificate that Wicket presents to the server.
    pub client_cert: Option<String>,
    /// The client certificate's private key, unless that is in the certificate's file.
    pub client_key: Option<String>,
}

/// How to sign in to a remote server. With nothing set, Wicket discovers the issuer and registers itself there.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase", default)]
pub struct OAuth {
    pub client_id: Option<String>,
    pub client_secret: Option<String>,
    /// The scopes to request in place of those that the server suggests.
    pub scopes: Vec<String>,
    /// A loopback redirect URI, exactly as it was registered.
    pub redirect_uri: Option<String>,
    /// The only issuer that the server may name.
    pub issuer: Option<String>,
    /// Whether Wicket signs in as the client itself, with no person.
    pub client_credentials: bool,
    /// The PEM key that signs the JWT for client credentials.
    pub private_key: Option<String>,
    /// The algorithm that signs the JWT; RS256 when unset.
    pub signing_algorithm: Option<String>,
    /// Parameters to send when signing in. An empty value leaves that parameter out.
    #[ts(type = "Record<string, string>")]
    pub params: IndexMap<String, String>,
}

/// Launch settings, with what a person needs in order to judge them.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct LaunchReview {
    pub launch: Launch,
    /// The command and its arguments as one quoted line, or the URL.
    pub line: String,
    /// The environment variables whose values the server will receive through `${...}`.
    pub variables: Vec<String>,
    /// The secrets whose values the server will receive through `${secret:...}`.
    pub secrets: Vec<String>,
    /// The places whose values look like credentials. By default, saving moves them to the keychain.
    pub credentials: Vec<Slot>,
    /// How the program will be confined. A remote server has none.
    pub confinement: Option<Confinement>,
    /// Existing folders among the arguments that are not roots yet.
    pub offered_folders: Vec<String>,
    /// Whether the settings name `${project}`.
    pub follows_project: bool,
    /// The settings in words, except for the roots and the confinement.
    pub rows: Vec<ReviewRow>,
    /// The confinement in words.
    pub access: Option<AccessWords>,
}
