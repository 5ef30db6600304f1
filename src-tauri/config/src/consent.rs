//! Puts launch settings into the words that a person reads before consenting, in the terminal or the window.

use std::path::Path;

use serde::{Deserialize, Serialize};
use ts_rs::TS;
use wicket_base::phrase::Phrase;
use wicket_mcp::facts::Via;
use wicket_sandbox::confinement::{Confinement, Exemption};
use wicket_sandbox::launchers::CommandLine;

use crate::credentials::Slot;
use crate::settings::{Launch, LaunchReview, OAuth, Remote, Tls};
use crate::variables::PROJECT;

/// What is shown in place of a credential.
pub(crate) const CONCEALED: &str = "••••••••";

/// One labelled row of a consent review.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct ReviewRow {
    pub label: String,
    pub values: Vec<Phrase>,
}

/// A program's confinement in words.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct AccessWords {
    /// A word or two for a badge, such as "Confined".
    pub label: String,
    /// Sentences that say what the program can reach.
    pub meaning: String,
}

/// Lists every setting that consent covers, uncut except for credentials. Roots and confinement are left to the front
/// ends, which let the person change them.
pub(crate) fn rows(review: &LaunchReview) -> Vec<ReviewRow> {
    let mut rows = Vec::new();
    match &review.launch {
        Launch::Stdio(program) => {
            let variable = |(name, value): (&String, &String)| {
                let is_concealed = is_token(value) && review.credentials.contains(&Slot::Env { name: name.clone() });
                verbatim(format!("{name}={}", if is_concealed { CONCEALED } else { value }))
            };
            let is_folder_bound = CommandLine::new(Path::new(&program.command), &program.args).is_folder_bound();
            let folder = match (&program.cwd, &review.confinement) {
                (Some(folder), _) => verbatim(folder),
                (None, _) if review.follows_project && !is_folder_bound => Phrase::new("The project"),
                (None, Some(Confinement::Confined { .. })) if is_folder_bound => {
                    Phrase::new("A home folder of its own")
                }
                (None, _) if is_folder_bound => Phrase::new("Your home folder"),
                (None, Some(Confinement::Confined { .. })) => {
                    Phrase::new("The project if its folders hold it, or else a home folder of its own")
                }
                (None, _) => Phrase::new("The project, or else your home folder"),
            };
            rows.push(row("Command", [verbatim(&review.line)]));
            rows.push(row("Environment", program.env.iter().map(variable)));
            rows.push(row("Starts in", [folder]));
        }
        Launch::Http(remote) => rows.extend(remote_rows(remote, review)),
    }
    let variables = review.variables.iter().map(|name| Phrase::new("the variable ").value(name));
    let secrets = review.secrets.iter().map(|name| Phrase::new("the secret ").value(name));
    rows.push(row("Receives", variables.chain(secrets)));
    rows.retain(|row| !row.values.is_empty());
    rows
}

fn remote_rows(remote: &Remote, review: &LaunchReview) -> Vec<ReviewRow> {
    // The settings are destructured in full, so that a new one cannot be left out of the review.
    let OAuth {
        client_id,
        client_secret,
        scopes,
        redirect_uri,
        issuer,
        client_credentials,
        private_key,
        signing_algorithm,
        params,
    } = &*remote.oauth;
    let Tls { ca_cert, client_cert, client_key } = &*remote.tls;
    let header = |(name, value): (&String, &String)| {
        let is_concealed = review.credentials.contains(&Slot::Header { name: name.clone() });
        verbatim(format!("{name}: {}", if is_concealed { CONCEALED } else { value }))
    };
    // A reference says which secret is used, so it is shown.
    let secret = |slot: Slot, value: &Option<String>| {
        let is_reference = |value: &str| value.contains("${") && !review.credentials.contains(&slot);
        value.as_deref().map(|value| verbatim(if is_reference(value) { value } else { CONCEALED }))
    };
    let param = |(name, value): (&String, &String)| match value.is_empty() {
        true => verbatim(name).text(" is left out"),
        false => verbatim(format!("{name}={value}")),
    };
    let transport = match remote.via {
        Via::Auto => None,
        Via::Http => Some("Streamable HTTP"),
        Via::Sse => Some("HTTP+SSE"),
        Via::Ws => Some("WebSocket"),
    };
    vec![
        row("URL", [verbatim(&review.line)]),
        row("Transport", transport.map(Phrase::new)),
        row("Headers", remote.headers.iter().map(header)),
        row("Trusts", ca_cert.iter().map(|path| Phrase::new("the certificates in ").value(path))),
        row("Presents", client_cert.iter().map(|path| Phrase::new("the client certificate ").value(path))),
        row("Client key", client_key.iter().map(verbatim)),
        row("Sign-in", client_credentials.then(|| Phrase::new("As the client itself, with no browser"))),
        row("Issuer", issuer.iter().map(verbatim)),
        row("Client ID", client_id.iter().map(verbatim)),
        row("Client secret", secret(Slot::ClientSecret, client_secret)),
        row("Private key", secret(Slot::PrivateKey, private_key)),
        row("Algorithm", signing_algorithm.iter().map(verbatim)),
        row("Scopes", (!scopes.is_empty()).then(|| verbatim(scopes.join(" ")))),
        row("Redirect URI", redirect_uri.iter().map(verbatim)),
        row("Parameters", params.iter().map(param)),
    ]
}

fn row(label: &str, values: impl IntoIterator<Item = Phrase>) -> ReviewRow {
    ReviewRow { label: label.into(), values: values.into_iter().collect() }
}

fn verbatim(value: impl Into<String>) -> Phrase {
    Phrase::default().value(value)
}

/// Whether a variable's value is a bare token. Any other value is shown even if it holds a credential, or a made-up
/// key in `NODE_OPTIONS` would hide the code that the rest of the value loads.
fn is_token(value: &str) -> bool {
    !value.starts_with(['/', '.', '-'])
        && !value.contains(|letter: char| letter.is_whitespace() || ":;$".contains(letter))
}

pub(crate) fn access(confinement: &Confinement) -> AccessWords {
    let (label, meaning) = match confinement {
        Confinement::Confined { folders, network, hosts } => {
            let follows = folders.iter().any(|folder| folder == PROJECT);
            let project = if follows { "the session's project, " } else { "" };
            let folders = match folders.len() - usize::from(follows) {
                0 => project.to_owned(),
                1 => format!("{project}1 folder, "),
                count => format!("{project}{count} folders, "),
            };
            let network = match (network, hosts.as_deref()) {
                (false, _) => "It has no network.".into(),
                (true, None) => "It can use the network.".into(),
                (true, Some([])) => "Wicket asks before it reaches a host.".into(),
                (true, Some(hosts)) => format!("It can reach {}, and Wicket asks about other hosts.", hosts.join(", ")),
            };
            let places = "its own program, system files and a private home";
            ("Confined", format!("It is confined to {folders}{places}. {network}"))
        }
        Confinement::Unconfined { reason: Exemption::NoFolders } => (
            "Unconfined",
            "It can read and change all that you can. It is not confined until you give it a folder.".into(),
        ),
        Confinement::Unconfined { reason: Exemption::Chosen } => {
            ("Unconfined", "By your choice it is not confined, and can read and change all that you can.".into())
        }
        Confinement::Unconfined { reason: Exemption::Container } => {
            ("Not confined by Wicket", "It runs in a container, whose own settings decide what it sees.".into())
        }
        Confinement::Unconfined { reason: Exemption::Platform } => (
            "Folders not enforced",
            "Wicket enforces folders only on Linux. Here it is not confined, and can read and change all that you can."
                .into(),
        ),
        Confinement::Impossible { reason } => {
            let place = if *reason == Exemption::Container { "for a container" } else { "on this system" };
            ("Cannot be confined", format!("Wicket cannot limit the network {place}, so it will not start."))
        }
    };
    AccessWords { label: label.into(), meaning }
}
