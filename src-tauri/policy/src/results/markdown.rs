//! Tells Markdown from other text. Source code must not pass, since drawing it as Markdown would garble it.

use std::sync::LazyLock;

use regex::{Regex, RegexSet};

pub(super) fn is_markdown(text: &str) -> bool {
    /// A table's rule, a code fence, a heading, a list, a link and bold text. The first two are proof by themselves.
    static SIGNS: LazyLock<RegexSet> = LazyLock::new(|| {
        let signs = [
            r"^\|? *:?-{3,}:? *(\| *:?-{3,}:? *)+\|?\s*$",
            r"^```",
            r"^#{1,6} \S",
            r"^ *([-*+]|[0-9]+\.) \S",
            r"\[[^\]]+\]\((https?://|[./#])[^)\s]*\)",
            r"(^|\s)\*\*[^*\s][^*]*\*\*",
        ];
        RegexSet::new(signs).expect("valid patterns")
    });
    static CODE: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r#"(?x) [;{}(\[] \s* $
            | ^ \s* ( (import|def|class|fn|export|return|fi|then)\b | \#! | // | /\* | \*/ | """ | \*$ )
            | ^ \s* [A-Za-z0-9_.-]+ \x20? =
            | ^ \s* (-\x20)? [a-z_-]+ : (\x20|$)"#;
        Regex::new(pattern).expect("a valid pattern")
    });
    let mut seen = [false; 6];
    let mut is_fenced = false;
    let mut lines = 0;
    let mut headings = 0;
    let mut like_code = 0;
    for line in text.lines().filter(|line| !line.trim().is_empty()) {
        is_fenced ^= line.starts_with("```");
        if !is_fenced {
            SIGNS.matches(line).iter().for_each(|sign| seen[sign] = true);
            lines += 1;
            headings += usize::from(line.starts_with("## "));
            like_code += usize::from(CODE.is_match(line));
        }
    }
    let kinds = seen.iter().filter(|seen| **seen).count() + headings.min(1);
    (seen[0] || seen[1] || kinds >= 2) && like_code * 10 <= lines
}
