//! The variables that stand in for secrets in a check's arguments.
//!
//! Only names with one prefix count, so that a file from somebody else cannot send a server any other variable.

use wicket_base::json;

const PREFIX: &str = "WICKET_CHECK_";

/// Returns the reference that stands in for the value of the argument with this name.
pub fn reference_for(argument: &str) -> String {
    let plain = |letter: char| if letter.is_ascii_alphanumeric() { letter.to_ascii_uppercase() } else { '_' };
    format!("${{{PREFIX}{}}}", argument.chars().map(plain).collect::<String>())
}

/// Returns the variable's name if a JSON token is a string that holds one reference and nothing else.
pub fn name_in(token: &str) -> Option<&str> {
    let name = token.strip_prefix("\"${")?.strip_suffix("}\"")?;
    let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    (is_plain && name.starts_with(PREFIX)).then_some(name)
}

/// Returns the names of the variables that JSON text refers to.
pub fn names_in(arguments: &str) -> Vec<&str> {
    indexmap::IndexSet::<&str>::from_iter(json::tokens(arguments).filter_map(name_in)).into_iter().collect()
}
