//! What a person reads before they let a server start.

use wicket_core::api::{Launch, LaunchReview, OAuth, Slot};

use crate::terminal::{Tone, confinement_sentence, note, one_line, word};

const HIDDEN: &str = "(a credential, written in mcp.json)";

/// Every setting that consent covers, uncut but for credentials.
pub fn show_launch(name: &str, review: &LaunchReview) {
    let name = one_line(name);
    let shown = |slot: Slot, value| if review.credentials.contains(&slot) { HIDDEN } else { value };
    match &review.launch {
        Launch::Stdio(program) => {
            note(Tone::Strong.on_stderr(format!("{name} runs a program on this computer, with your permissions.")));
            setting("Command", &review.line);
            setting("Folder", program.cwd.as_deref().unwrap_or("your home folder"));
            program.roots.iter().for_each(|root| setting("Root", root));
            review
                .confinement
                .iter()
                .for_each(|confinement| setting("Confinement", &confinement_sentence(confinement)));
            for (key, value) in &program.env {
                let value = if is_token(value) { shown(Slot::Env { name: key.clone() }, value) } else { value };
                setting("Environment", &format!("{key}={value}"));
            }
        }
        Launch::Http(remote) => {
            note(Tone::Strong.on_stderr(format!("{name} connects to a remote server.")));
            setting("URL", &review.line);
            setting("Transport", &word(remote.via));
            remote.roots.iter().for_each(|root| setting("Root", root));
            for (key, value) in &remote.headers {
                setting("Header", &format!("{key}: {}", shown(Slot::Header { name: key.clone() }, value)));
            }
            // Taken apart in full, so that a new setting cannot go unshown.
            let OAuth {
                client_id,
                client_secret,
                scopes,
                redirect_uri,
                issuer,
                client_credentials,
                private_key,
                signing_algorithm,
            } = &*remote.oauth;
            let scopes = scopes.join(" ");
            let settings = [
                ("Signs in", client_credentials.then_some("as the client itself, with no browser")),
                ("Issuer", issuer.as_deref()),
                ("Client id", client_id.as_deref()),
                ("Client secret", client_secret.as_deref().map(|value| shown(Slot::ClientSecret, value))),
                ("Private key", private_key.as_deref().map(|value| shown(Slot::PrivateKey, value))),
                ("Signs with", signing_algorithm.as_deref()),
                ("Scopes", (!scopes.is_empty()).then_some(&*scopes)),
                ("Redirect URI", redirect_uri.as_deref()),
            ];
            for (label, value) in settings {
                value.inspect(|value| setting(label, value));
            }
        }
    }
    review.variables.iter().for_each(|name| setting("Receives", &format!("the variable {name}")));
    review.secrets.iter().for_each(|name| setting("Receives", &format!("the secret {name}")));
}

fn setting(label: &str, value: &str) {
    note(format_args!("  {label:<13} {}", one_line(value)));
}

/// Any other value stays in sight, or a made-up key in `NODE_OPTIONS` would hide what the rest of it runs.
fn is_token(value: &str) -> bool {
    !value.starts_with(['/', '.', '-'])
        && !value.contains(|letter: char| letter.is_whitespace() || ":;$".contains(letter))
}
