//! Reads and writes server settings: `mcp.json`, its variables, source hosts' files, the registry and bundles.

pub mod argument_credentials;
mod bare_keys;
pub mod bundle;
pub mod checks;
pub mod connect;
pub mod consent;
pub mod credentials;
pub mod entry;
pub mod export;
pub mod file;
mod folders;
pub mod import;
mod launch;
mod oauth_params;
pub mod project;
#[cfg(test)]
mod properties;
pub mod registry;
pub mod settings;
pub mod source_files;
mod tls;
pub mod variables;

use std::borrow::Cow;

use jsonc_parser::ParseOptions;
use regex::Regex;
use wicket_base::json::MAX_VALUES;

/// Accepts JSON with comments and trailing commas. The parser's other extensions are off, as they would hide mistakes.
const JSONC: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

/// Decodes UTF-8, or the encoding that a byte-order mark names. The error is the number of the first bad line.
fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, usize> {
    match encoding_rs::UTF_8.decode(bytes) {
        (text, _, false) => Ok(text),
        (text, _, true) => Err(line_at(&text, text.find('\u{fffd}').unwrap_or_default())),
    }
}

/// Whether the text is too large to parse. A parsed line or value costs far more memory than its text.
fn too_many_lines_or_values(text: &str) -> bool {
    text.len() > MAX_VALUES
        && text.bytes().filter(|byte| matches!(byte, b'\n' | b',' | b'[' | b'{')).nth(MAX_VALUES).is_some()
}

fn line_at(text: &str, offset: usize) -> usize {
    text.bytes().take(offset).filter(|byte| *byte == b'\n').count() + 1
}

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("a valid pattern")
}
