//! Rewrites what Python prints for lists and dictionaries as JSON. Many servers return `str(rows)`.

use wicket_base::json;

/// Returns `None` for text with anything else in it. The caller checks that the brackets and commas fit.
pub(super) fn to_json(mut rest: &str) -> Option<String> {
    let mut out = String::with_capacity(rest.len());
    loop {
        rest = rest.trim_ascii_start();
        let Some(first) = rest.chars().next() else { return Some(out) };
        let mut length = 1;
        match first {
            '[' | '(' => out.push('['),
            ']' | ')' => {
                // A tuple of one item ends in a comma.
                out.truncate(out.trim_end_matches(',').len());
                out.push(']');
            }
            '{' | '}' | ',' | ':' => out.push(first),
            '\'' | '"' => {
                length = string_length(rest)?;
                out += &json::text(&unescape(&rest[1..length - 1])?);
            }
            _ => {
                length = word_length(rest)?;
                match &rest[..length] {
                    "None" => out += "null",
                    "True" => out += "true",
                    "False" => out += "false",
                    number if number.trim_start_matches('-').starts_with(|first: char| first.is_ascii_digit()) => {
                        out += number;
                    }
                    // Bytes, infinities and objects such as `Decimal('1.5')` are shown as Python wrote them.
                    other if other.ends_with([')', '\'', '"']) || ["inf", "-inf", "nan"].contains(&other) => {
                        out += &json::text(other);
                    }
                    _ => return None,
                }
            }
        }
        rest = &rest[length..];
    }
}

/// Returns the length of the quoted string at the start of `text`, with its quotes.
fn string_length(text: &str) -> Option<usize> {
    let bytes = text.as_bytes();
    let mut at = 1;
    while *bytes.get(at)? != bytes[0] {
        at += if bytes[at] == b'\\' { 2 } else { 1 };
    }
    Some(at + 1)
}

/// Returns the length of the name or number at the start of `text`, with the string or the arguments that follow it.
fn word_length(text: &str) -> Option<usize> {
    let bytes = text.as_bytes();
    let mut at = bytes.iter().take_while(|byte| byte.is_ascii_alphanumeric() || b"_.+-".contains(byte)).count();
    let mut depth = 0_usize;
    while at > 0 {
        match bytes.get(at) {
            Some(b'\'' | b'"') => at += string_length(&text[at..])? - 1,
            Some(b'(') => depth += 1,
            _ if depth == 0 => return Some(at),
            Some(b')') => depth -= 1,
            Some(_) => {}
            None => break,
        }
        at += 1;
    }
    None
}

fn unescape(text: &str) -> Option<String> {
    let mut out = String::with_capacity(text.len());
    let mut letters = text.chars();
    while let Some(letter) = letters.next() {
        if letter != '\\' {
            out.push(letter);
            continue;
        }
        let escape = letters.next()?;
        let mut coded = |digits| {
            let digits: String = letters.by_ref().take(digits).collect();
            char::from_u32(u32::from_str_radix(&digits, 16).ok()?)
        };
        out.push(match escape {
            'n' => '\n',
            'r' => '\r',
            't' => '\t',
            'x' => coded(2)?,
            'u' => coded(4)?,
            'U' => coded(8)?,
            '\\' | '\'' | '"' => escape,
            _ => return None,
        });
    }
    Some(out)
}
