//! Servers as people write them down: `mcp.json`, its variables, and pasted text.

pub(crate) mod entry;
pub(crate) mod file;
mod launch;
pub(crate) mod paste;
pub(crate) mod variables;

use jsonc_parser::ParseOptions;

/// The most that Wicket reads as one message or one file.
pub(crate) const MAX_BYTES: usize = 64 << 20;

/// JSON with comments and trailing commas. The parser's other liberties would hide mistakes.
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
