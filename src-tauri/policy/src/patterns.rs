//! Matches the names of servers and tools against patterns with `*` and `?`.

use wildmatch::WildMatch;

pub fn matches(pattern: &str, name: &str) -> bool {
    pattern == name || pattern == "*" || (is_pattern(pattern) && WildMatch::new(pattern).matches(name))
}

pub fn is_pattern(text: &str) -> bool {
    text.contains(['*', '?'])
}
