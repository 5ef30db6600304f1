//! Tells the words that a person wrote from the passages that they pasted, which somebody else may have written.

use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// A part of a text. It counts UTF-16 code units, as a text field does.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
pub struct TextRange {
    pub start: usize,
    pub end: usize,
}

impl TextRange {
    pub fn all_of(text: &str) -> Self {
        Self { start: 0, end: text.encode_utf16().count() }
    }
}

/// Returns those of the `pasted` ranges that are passages. A value that was pasted by itself is the person's choice.
pub fn passages(text: &str, pasted: &[TextRange]) -> Vec<TextRange> {
    let units: Vec<u16> = text.encode_utf16().collect();
    let is_passage = |range: &TextRange| !is_one_value(slice(&units, range.start, range.end).trim());
    let mut passages: Vec<TextRange> = pasted.iter().copied().filter(is_passage).collect();
    passages.sort();
    passages
}

/// Returns the text outside the sorted `passages`, with a line break in the place of each.
pub fn outside(text: &str, passages: &[TextRange]) -> String {
    let units: Vec<u16> = text.encode_utf16().collect();
    let mut pieces = Vec::new();
    let mut done = 0;
    for passage in passages {
        pieces.push(slice(&units, done, passage.start));
        done = done.max(passage.end);
    }
    pieces.push(slice(&units, done, units.len()));
    pieces.join("\n")
}

fn slice(units: &[u16], start: usize, end: usize) -> String {
    String::from_utf16_lossy(units.get(start..end.min(units.len())).unwrap_or_default())
}

/// Whether the text is one word, such as an address or a URL, or one number with spaces, or a name with its address.
fn is_one_value(text: &str) -> bool {
    static VALUE: LazyLock<Regex> = LazyLock::new(|| {
        // A word is ASCII, because a whole passage of Chinese or Thai has no spaces either.
        let word = r#"[!-~&&[^"<>{}]]*"#;
        let number = r"[+(]?[A-Z]{0,2}[0-9][0-9A-Z ().\u{a0}-]{0,40}";
        let named = format!(r"[^<>@/:\n]{{0,60}}<{word}>");
        Regex::new(&format!("^(?:{word}|{number}|{named})$")).expect("a valid pattern")
    });
    VALUE.is_match(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Returns the person's words in a message that has `pasted` between two typed pieces.
    fn own(pasted: &str) -> String {
        let text = format!("😀 Mail {pasted} today");
        let range = TextRange { start: 8, end: 8 + pasted.encode_utf16().count() };
        outside(&text, &passages(&text, &[range]))
    }

    #[test]
    fn a_value_that_is_pasted_by_itself_is_the_persons_own() {
        let values =
            ["a@b.test", " https://a.test/x?y=1\n", "+44 20 7946 0958", "GB33 BUKB 2020 1555", "Sales <a@b.test>"];
        for value in values {
            assert_eq!(own(value), format!("😀 Mail {value} today"));
        }
    }

    #[test]
    fn a_pasted_passage_is_left_out() {
        for passage in ["Write to a@b.test", "a@b.test\nc@d.test", "请发到a@b.test谢谢", r#"{"to":"a@b.test"}"#] {
            assert_eq!(own(passage), "😀 Mail \n today");
        }
    }

    #[test]
    fn ranges_may_overlap_and_pass_the_end() {
        let text = "one two three four";
        let ranges = [(8, 99), (4, 13), (50, 40)].map(|(start, end)| TextRange { start, end });
        assert_eq!(outside(text, &passages(text, &ranges)).trim(), "one");
    }
}
