//! Reads the recipients in a mail's own headers, which a mail server obeys whatever the call's `to` says.

use base64::Engine;
use base64::alphabet::STANDARD;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use serde_json::Value;

use super::roles::Role;
use crate::names::{has_any, words};

const HEADERS: [&str; 4] = ["header", "headers", "hdrs", "mailheaders"];
/// A server puts each of these into a header, where a line break begins another.
const FIELDS: [&str; 6] = ["subject", "from", "sender", "reply", "references", "priority"];
const RAW_MESSAGES: [&str; 8] = ["raw", "mime", "eml", "rfc", "rfc822", "rfc2822", "rfc5322", "rawmessage"];
/// These mostly hold prose, but some tools take a whole message in one.
const MESSAGES: [&str; 9] = ["message", "msg", "mail", "email", "payload", "data", "source", "encoded", "base64"];

/// Returns the values of the headers that name recipients, in an argument of this name.
pub(super) fn recipients(name: &str, role: Role, value: &Value) -> Vec<String> {
    let words = words(name);
    let mut found = Vec::new();
    if has_any(&words, &HEADERS) {
        read_headers(value, false, &mut found);
        return found;
    }
    let texts = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice).iter().filter_map(Value::as_str);
    for text in texts {
        if has_any(&words, &FIELDS) {
            found.extend(in_lines(&format!("Field: {text}")));
        }
        if has_any(&words, &RAW_MESSAGES) {
            found.extend(in_lines(head(text)));
            found.extend(in_lines(head(&from_base64(text))));
        } else if has_any(&words, &MESSAGES) {
            found.extend(in_possible_message(text));
            found.extend(in_possible_message(&from_base64(text)));
        } else if role == Role::Unknown || has_any(&words, &["content"]) {
            found.extend(in_possible_message(text));
        }
    }
    found
}

/// Reads headers that are given as text, as a map, or as a list of lines, of pairs or of names with values.
fn read_headers(value: &Value, is_nested: bool, found: &mut Vec<String>) {
    match value {
        Value::String(text) => match wicket_base::json::decode::<Value>(text) {
            Some(inner) => read_headers(&inner, is_nested, found),
            None => found.extend(in_lines(text)),
        },
        Value::Array(items) => {
            // A flat list may alternate names and values, but it may also hold a table's headings, such as "To".
            for pair in items.windows(2).filter(|pair| is_nested || pair[1].as_str().is_some_and(|it| it.contains('@')))
            {
                read_header(pair[0].as_str().unwrap_or_default(), &pair[1], found);
            }
            items.iter().for_each(|item| read_headers(item, true, found));
        }
        Value::Object(fields) => {
            let with_name =
                |wanted: &'static [&str]| fields.iter().filter(move |(key, _)| has_any(&words(key), wanted));
            let mut names = with_name(&["name", "key", "header", "field"]).filter_map(|(_, name)| name.as_str());
            if let Some(name) = names.find(|name| name.split(['\r', '\n']).any(names_recipients)) {
                with_name(&["value", "values", "content"]).for_each(|(_, value)| read_header(name, value, found));
            }
            for (name, value) in fields {
                read_header(name, value, found);
                if !value.is_string() {
                    read_headers(value, true, found);
                }
            }
        }
        _ => {}
    }
}

/// Reads a header as the line that a server would write for it, so that a line break in either half counts.
fn read_header(name: &str, value: &Value, found: &mut Vec<String>) {
    let values = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    let joined = values.iter().filter_map(Value::as_str).collect::<Vec<_>>().join(", ");
    found.extend(in_lines(&format!("{name}: {joined}")));
}

/// Prose can begin like a message, so only a text that opens with a header counts, and only its addresses.
fn in_possible_message(text: &str) -> Vec<String> {
    let head = head(text);
    let is_name = |name: &str| !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_graphic());
    if !head.starts_with("From ") && !head.split_once(':').is_some_and(|(name, _)| is_name(name.trim_end())) {
        return Vec::new();
    }
    in_lines(head).into_iter().filter(|value| value.contains('@')).collect()
}

/// Returns what comes before a message's body. Where lines end in both ways, a strict server ends it later.
fn head(message: &str) -> &str {
    let message = message.trim_start_matches(|letter: char| letter.is_whitespace() || letter == '\u{feff}');
    let end = if message.contains("\r\n") { "\r\n\r\n" } else { "\n\n" };
    message.split(end).next().unwrap_or_default()
}

fn in_lines(text: &str) -> Vec<String> {
    let mut found: Vec<String> = Vec::new();
    let mut is_open = false;
    for line in text.split(['\r', '\n']).filter(|line| !line.is_empty()) {
        // An indented line continues the one before it, but a server that trims lines would take it for a header.
        match (line.split_once(':').filter(|(name, _)| names_recipients(name)), found.last_mut()) {
            (Some((_, value)), _) => {
                found.push(value.to_owned());
                is_open = true;
            }
            (None, Some(value)) if is_open && line.starts_with([' ', '\t']) => value.push_str(line),
            (None, _) => is_open = false,
        }
    }
    found
}

/// Besides To, Cc and Bcc, it takes in such headers as Resent-To, Reply-To and Disposition-Notification-To.
fn names_recipients(name: &str) -> bool {
    let name = name.trim().to_ascii_lowercase();
    !name.contains(' ')
        && !name.ends_with("in-reply-to")
        && matches!(name.rsplit(['-', '_']).next(), Some("to" | "cc" | "bcc"))
}

/// Decodes as leniently as any server does: in either alphabet, and past padding and stray characters.
fn from_base64(text: &str) -> String {
    const LENIENT: GeneralPurposeConfig = GeneralPurposeConfig::new()
        .with_decode_allow_trailing_bits(true)
        .with_decode_padding_mode(DecodePaddingMode::Indifferent);
    const ENGINE: GeneralPurpose = GeneralPurpose::new(&STANDARD, LENIENT);
    let digit = |byte: u8| match byte {
        b'-' | b'+' => Some(b'+'),
        b'_' | b'/' => Some(b'/'),
        _ => byte.is_ascii_alphanumeric().then_some(byte),
    };
    let mut bytes = Vec::new();
    for part in text.split('=') {
        let mut digits: Vec<u8> = part.bytes().filter_map(digit).collect();
        // One digit by itself makes no byte.
        digits.truncate(digits.len() - usize::from(digits.len() % 4 == 1));
        bytes.extend(ENGINE.decode(digits).unwrap_or_default());
    }
    String::from_utf8_lossy(&bytes).into_owned()
}
