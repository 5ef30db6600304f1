//! Works on JSON as text, so that numbers keep every digit.

use serde::de::{IgnoredAny, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;
use sha2::{Digest, Sha256};

use crate::error::RpcError;
use crate::{Error, Result};

/// The deepest nesting that Wicket accepts. It is below serde_json's limit, to leave room for the enclosing message.
pub const MAX_DEPTH: usize = 120;
/// The most values in a file, a call's arguments or a whole list. Two bytes of text can take a hundred times that in memory.
pub const MAX_VALUES: usize = 2_000_000;
pub const TOO_MANY_VALUES: &str = "more than the limit of 2,000,000 values";
/// The most values that are decoded at once from a server's message. The costliest take about 100 MB.
pub const MAX_DECODED: usize = 250_000;

pub fn text(value: &(impl Serialize + ?Sized)) -> String {
    serde_json::to_string(value).expect("our types have string keys")
}

pub fn raw(value: &(impl Serialize + ?Sized)) -> Box<RawValue> {
    serde_json::value::to_raw_value(value).expect("our types have string keys")
}

/// Returns the SHA-256 of a value's JSON, in hex. The order of keys makes no difference.
pub fn hash(value: &(impl Serialize + ?Sized)) -> String {
    let mut value = serde_json::to_value(value).expect("our types have string keys");
    value.sort_all_objects();
    format!("{:x}", Sha256::digest(text(&value)))
}

/// Splits JSON text into strings, punctuation and bare words, without white space. The text may be invalid or truncated.
pub fn tokens(mut rest: &str) -> impl Iterator<Item = &str> {
    const PUNCTUATION: &[u8] = b"{}[],:";
    std::iter::from_fn(move || {
        rest = rest.trim_ascii_start();
        let bytes = rest.as_bytes();
        let length = match *bytes.first()? {
            b'"' => string_length(bytes),
            first if PUNCTUATION.contains(&first) => 1,
            _ => bytes
                .iter()
                .position(|byte| PUNCTUATION.contains(byte) || *byte == b'"' || byte.is_ascii_whitespace())
                .unwrap_or(bytes.len()),
        };
        let token;
        (token, rest) = rest.split_at(length);
        Some(token)
    })
}

/// Returns the length of the string that `bytes` start with, with its quotes. One that does not end takes all of them.
#[inline]
fn string_length(bytes: &[u8]) -> usize {
    // Most strings are keys and short values, for which a plain loop is faster than a vectorized search.
    const SHORT: usize = 24;
    let mut at = 1;
    while at < bytes.len().min(SHORT) {
        match bytes[at] {
            b'"' => return at + 1,
            b'\\' => at += 2,
            _ => at += 1,
        }
    }
    let is_escaped = |quote: usize| bytes[..quote].iter().rev().take_while(|byte| **byte == b'\\').count() % 2 == 1;
    let mut quotes = memchr::memchr_iter(b'"', bytes.get(at..).unwrap_or_default()).map(|quote| at + quote);
    quotes.find(|quote| !is_escaped(*quote)).map_or(bytes.len(), |quote| quote + 1)
}

/// Yields each token with its nesting depth. A bracket has the depth of its contents.
pub fn tokens_by_depth(text: &str) -> impl Iterator<Item = (usize, &str)> {
    tokens(text).scan(0_usize, |open, token| {
        *open += usize::from(matches!(token, "{" | "["));
        let depth = *open;
        *open = open.saturating_sub(usize::from(matches!(token, "}" | "]")));
        Some((depth, token))
    })
}

/// Whether the text nests deeper than [`MAX_DEPTH`]. It scans the bytes only once, because every result is checked.
pub fn too_deep(text: &str) -> bool {
    let bytes = text.as_bytes();
    let mut at = 0;
    let mut depth = 0_usize;
    while at < bytes.len() && depth <= MAX_DEPTH {
        match bytes[at] {
            b'"' => at += string_length(&bytes[at..]) - 1,
            b'{' | b'[' => depth += 1,
            b'}' | b']' => depth = depth.saturating_sub(1),
            _ => {}
        }
        at += 1;
    }
    depth > MAX_DEPTH
}

/// Counts the members and items at every level, in one pass. `uncounted` leaves out what is inside one member, named by
/// its depth and its key.
pub fn count_values(text: &str, uncounted: Option<(usize, &str)>) -> usize {
    let bytes = text.as_bytes();
    let mut count = 0;
    let mut depth = 0_usize;
    // The depth of the uncounted member's object, while the position is inside that member.
    let mut skipped_from = None;
    let mut last_string = 0..0;
    let mut at = 0;
    while at < bytes.len() {
        match bytes[at] {
            b'"' => {
                last_string = at..at + string_length(&bytes[at..]);
                at = last_string.end - 1;
            }
            b':' if uncounted
                .is_some_and(|(own, key)| own == depth && text[last_string.clone()].trim_matches('"') == key) =>
            {
                skipped_from = Some(depth);
            }
            b',' => {
                skipped_from = skipped_from.filter(|from| *from != depth);
                count += usize::from(skipped_from.is_none());
            }
            b'{' | b'[' => {
                depth += 1;
                count += usize::from(skipped_from.is_none());
            }
            b'}' | b']' => {
                skipped_from = skipped_from.filter(|from| *from != depth);
                depth = depth.saturating_sub(1);
            }
            _ => {}
        }
        at += 1;
    }
    count
}

pub fn too_many_values(text: &str) -> bool {
    has_more_values(text, MAX_VALUES)
}

pub fn too_many_to_decode(text: &str) -> bool {
    has_more_values(text, MAX_DECODED)
}

fn has_more_values(text: &str, limit: usize) -> bool {
    // Counting the signs without regard to strings is ten times as fast, and settles it for most texts. The sums are
    // bytes so that the compiler can vectorize them.
    let signs_in = |chunk: &[u8]| chunk.iter().map(|byte| u8::from(matches!(byte, b',' | b'{' | b'['))).sum::<u8>();
    let signs = || text.as_bytes().chunks(128).map(|chunk| usize::from(signs_in(chunk))).sum::<usize>();
    text.len() > limit && signs() > limit && count_values(text, None) > limit
}

/// Decodes a server's JSON, unless it is broken or has too many values.
pub fn decode<'a, T: Deserialize<'a>>(text: &'a str) -> Option<T> {
    if too_many_to_decode(text) { None } else { serde_json::from_str(text).ok() }
}

/// Returns the first token of the outer object's member `key`. The text may be invalid or truncated, so a token at its
/// very end is not returned.
pub fn member<'a>(text: &'a str, key: &str) -> Option<&'a str> {
    let key = format!("\"{key}\"");
    let mut before = ["", "", ""];
    tokens_by_depth(text).filter(|(depth, _)| *depth == 1).find_map(|(_, token)| {
        let [name, colon, value] = before;
        before = [colon, value, token];
        (name == key && colon == ":").then_some(value)
    })
}

/// The first `N` items of an array. The others take no memory.
#[derive(Default)]
pub struct First<'a, const N: usize> {
    pub items: Vec<&'a RawValue>,
    pub has_more: bool,
}

impl<'a, const N: usize> Deserialize<'a> for First<'a, N> {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(Self::default())
    }
}

impl<'a, const N: usize> Visitor<'a> for First<'a, N> {
    type Value = Self;

    fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("a list")
    }

    fn visit_seq<A: SeqAccess<'a>>(mut self, mut array: A) -> Result<Self, A::Error> {
        while self.items.len() < N {
            let Some(item) = array.next_element()? else { return Ok(self) };
            self.items.push(item);
        }
        while array.next_element::<IgnoredAny>()?.is_some() {
            self.has_more = true;
        }
        Ok(self)
    }
}

/// Indents JSON text by two spaces. Text with very many values goes on one line, since indenting could multiply its size.
pub fn pretty(text: &str) -> String {
    if too_many_to_decode(text) {
        return tokens(text).collect();
    }
    let mut out = String::with_capacity(text.len());
    let mut previous = "";
    for (depth, token) in tokens_by_depth(text) {
        let opened = matches!(previous, "{" | "[");
        let closes = matches!(token, "}" | "]");
        if opened != closes || previous == "," {
            let is_bracket = closes || matches!(token, "{" | "[");
            out.push('\n');
            out.extend(std::iter::repeat_n("  ", depth.saturating_sub(usize::from(is_bracket))));
        }
        out.push_str(if token == ":" { ": " } else { token });
        previous = token;
    }
    out
}

/// A JSON object from a person or a model: the text to send, and the value to judge it by.
#[derive(Debug, Clone)]
pub struct Object {
    /// The object's text on one line, with its numbers as they were written.
    pub raw: Box<RawValue>,
    pub value: Value,
}

impl Object {
    /// Parses an object within the limits. `what` names the text in errors, such as "The arguments".
    pub fn parse(text: &str, what: &str) -> Result<Self> {
        let wrong =
            |why: String| Error::invalid(format!("{what} {why}.")).hint(r#"Give an object such as {"name": "value"}."#);
        if too_deep(text) {
            return Err(Error::invalid(format!("{what} must not nest more than {MAX_DEPTH} levels deep.")));
        } else if too_many_values(text) {
            return Err(Error::invalid(format!("{what} must not hold {TOO_MANY_VALUES}.")));
        }
        let value: Value = serde_json::from_str(text).map_err(|cause| wrong(format!("must be valid JSON: {cause}")))?;
        if !value.is_object() {
            return Err(wrong("must be a JSON object".into()));
        }
        // With a repeated key, Wicket could judge one value and the server use the other.
        if tokens(text).filter(|token| *token == ":").count() != count_keys(&value) {
            return Err(wrong("must not name a key twice".into()));
        }
        let raw = RawValue::from_string(tokens(text).collect()).expect("valid JSON stays so without white space");
        Ok(Self { raw, value })
    }
}

fn count_keys(value: &Value) -> usize {
    match value {
        Value::Object(fields) => fields.len() + fields.values().map(count_keys).sum::<usize>(),
        Value::Array(items) => items.iter().map(count_keys).sum(),
        _ => 0,
    }
}

impl RpcError {
    /// Returns the error's decoded data, or null if it has none that can be decoded.
    pub fn detail(&self) -> serde_json::Value {
        self.data.as_deref().and_then(decode).unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pretty_matches_serde_and_keeps_numbers() {
        let text = r#"{"a":[1,{"b":[]},[{}]],"c\\":"x\":{,","d":{}}"#;
        let value: Value = serde_json::from_str(text).unwrap();
        assert_eq!(pretty(text), serde_json::to_string_pretty(&value).unwrap());
        assert_eq!(pretty("[1.10,123456789012345678901234567890]"), "[\n  1.10,\n  123456789012345678901234567890\n]");
    }

    #[test]
    fn an_object_goes_on_one_line_with_its_digits() {
        let object = Object::parse("{\n \"a b\": 1.10,\r\n \"n\": 99999999999999999999 }", "It").unwrap();
        assert_eq!(object.raw.get(), r#"{"a b":1.10,"n":99999999999999999999}"#);
    }

    #[test]
    fn a_repeated_key_is_refused_however_it_is_spelled() {
        let error = Object::parse(r#"{"x": {"a": 1, "\u0061": 2}}"#, "It").unwrap_err();
        assert_eq!(error.message, "It must not name a key twice.");
    }

    #[test]
    fn only_brackets_outside_strings_count_as_depth() {
        let nested = |depth, inside: &str| format!("{}{inside}{}", "[".repeat(depth), "]".repeat(depth));
        assert!(!too_deep(&nested(MAX_DEPTH, r#""[\"{","\\""#)));
        assert!(too_deep(&nested(MAX_DEPTH, r#""\\",{}"#)));
    }

    #[test]
    fn only_the_named_member_at_its_own_depth_goes_uncounted() {
        let text = r#"{"a":[1,{"a":[1,2]}],"b":{"a":[1,2,3]},"c":"[,{"}"#;
        assert_eq!(count_values(text, None), 12);
        assert_eq!(count_values(text, Some((1, "a"))), 7);
        assert_eq!(count_values(text, Some((2, "a"))), 9);
    }

    #[test]
    fn key_order_does_not_change_a_hash() {
        let hash_of = |text| hash(&serde_json::from_str::<Value>(text).unwrap());
        assert_eq!(hash_of(r#"{"a":{"x":1,"y":2},"b":2}"#), hash_of(r#"{"b":2,"a":{"y":2,"x":1}}"#));
        assert_ne!(hash_of("[1,2]"), hash_of("[2,1]"));
    }
}
