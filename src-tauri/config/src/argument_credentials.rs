//! Takes the passwords and keys out of a tool's arguments before they are stored.

use serde_json::Value;
use wicket_base::credential_names::names_credential;
use wicket_base::json;
use wicket_base::mask::masks_in;

use crate::credentials::credentials_in_sentence;

/// Whether text holds something shaped like a credential.
pub fn holds_credential(text: &str) -> bool {
    !credentials_in_sentence(text).is_empty()
}

/// Whether text holds a credential, or the mask of one.
pub fn holds_credential_or_mask(text: &str) -> bool {
    holds_credential(text) || masks_in(text).next().is_some()
}

/// Replaces each string that stands under a credential's name, is marked as a password by `schema`, or is picked by
/// `is_secret`. `replacement` gets the name that the string stands under. The rest of the text stays as it was typed,
/// and need not be whole JSON.
pub fn without_credentials(
    draft: &str,
    schema: &Value,
    is_secret: fn(&str) -> bool,
    replacement: impl Fn(&str) -> String,
) -> String {
    let marked = marked_fields(schema);
    let mut kept = String::new();
    let mut rest = draft;
    // The depth of the credential's name, while the tokens are inside its value.
    let mut hidden_from = None;
    let mut last_name = "";
    let mut tokens = json::tokens_by_depth(draft).peekable();
    while let Some((depth, token)) = tokens.next() {
        let value_on = rest.trim_ascii_start();
        kept += &rest[..rest.len() - value_on.len()];
        rest = &value_on[token.len()..];

        let text = token.strip_prefix('"').map(|text| text.strip_suffix('"').unwrap_or(text));
        let is_name = tokens.peek().is_some_and(|(_, next)| *next == ":");
        hidden_from = hidden_from.filter(|&from| depth > from || (depth == from && !is_name));
        if is_name && text.is_some_and(|name| marked.contains(&name) || is_credential_field(name)) {
            hidden_from = hidden_from.or(Some(depth));
        }
        match text {
            Some(text) if !is_name && (hidden_from.is_some() || is_secret(text)) => {
                kept += &json::text(&replacement(last_name));
            }
            _ => kept += token,
        }
        last_name = text.filter(|_| is_name).unwrap_or(last_name);
    }
    kept + rest
}

/// The names of the properties, at any depth, that the schema marks as not to be shown again.
fn marked_fields(schema: &Value) -> Vec<&str> {
    let is_marked = |field: &Value| field["format"] == "password" || field["writeOnly"] == true;
    let mut names = Vec::new();
    let mut pending = vec![schema];
    while let Some(value) = pending.pop() {
        pending.extend(value.as_array().into_iter().flatten());
        for (name, field) in value.as_object().into_iter().flatten() {
            // An optional field is often written as a choice between its type and null.
            if is_marked(field) || field["anyOf"].as_array().is_some_and(|choices| choices.iter().any(is_marked)) {
                names.push(name.as_str());
            }
            pending.push(field);
        }
    }
    names
}

/// A tool's argument that is called just `key` nearly always names an entry in some store.
fn is_credential_field(name: &str) -> bool {
    name.to_lowercase().contains("passw") || (names_credential(name) && !matches!(name, "key" | "keys"))
}
