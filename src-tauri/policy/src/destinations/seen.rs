//! What results have shown to a session: an index of their URLs' queries, and a search for one destination.

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};

/// The index keeps between this many queries and twice as many, over all sessions. An older one asks again.
const GENERATION: usize = 50_000;
const MAX_QUERIES_A_RESULT: usize = 5_000;
const MAX_QUERY_LENGTH: usize = 4096;

/// The queries that each session has seen in results. Only keyed hashes are kept.
#[derive(Default)]
pub struct SeenQueries {
    hasher: RandomState,
    newer: HashSet<u64>,
    older: HashSet<u64>,
}

impl SeenQueries {
    /// Notes the queries in a result, which is JSON text.
    pub fn note(&mut self, session: i64, result: &str) {
        let mut done = 0;
        let mut count = 0;
        for (at, _) in result.match_indices('?') {
            if at < done {
                continue;
            }
            let query = query_at(&result[at + 1..]);
            done = at + query.len();
            if query.is_empty() {
                continue;
            }
            // The query may end a sentence or a Markdown link, and a page writes its ampersands as entities.
            let query = query.replace("&amp;", "&");
            let in_link = query.split(')').next().unwrap_or_default();
            for spelling in [&query, query.trim_end_matches(['.', ',', ';', ':', '!', ')', ']', '\'', '*']), in_link] {
                self.insert(session, spelling);
            }
            count += 1;
            if count == MAX_QUERIES_A_RESULT {
                break;
            }
        }
    }

    fn insert(&mut self, session: i64, query: &str) {
        if self.newer.len() >= GENERATION {
            self.older = std::mem::take(&mut self.newer);
        }
        self.newer.insert(self.hasher.hash_one((session, query)));
    }

    pub fn holds(&self, session: i64, query: &str) -> bool {
        let hash = self.hasher.hash_one((session, query));
        self.newer.contains(&hash) || self.older.contains(&hash)
    }
}

/// Reads a query from JSON text, in which it may have been escaped more than once.
fn query_at(text: &str) -> String {
    let mut query = String::new();
    let mut rest = text;
    while query.len() < MAX_QUERY_LENGTH {
        let unescaped = rest.trim_start_matches('\\');
        let (letter, after) = match (unescaped.len() < rest.len(), unescaped.chars().next()) {
            (true, Some('/')) => ('/', &unescaped[1..]),
            (true, Some('u')) => {
                let code = unescaped.get(1..5).and_then(|hex| u32::from_str_radix(hex, 16).ok());
                let Some(letter) = code.and_then(char::from_u32) else { break };
                (letter, &unescaped[5..])
            }
            (false, Some(letter)) => (letter, &rest[letter.len_utf8()..]),
            _ => break,
        };
        if letter.is_whitespace() || "\"<>#`".contains(letter) {
            break;
        }
        query.push(letter);
        rest = after;
    }
    query
}

/// Returns the text around the first place where a result, which is JSON text, holds a destination as a whole and not
/// as a part of a longer one. `wanted` is in lower case.
pub fn excerpt_around(result: &str, wanted: &str) -> Option<String> {
    const AROUND: usize = 160;
    let text = result.replace("\\n", "\n").replace("\\t", " ").replace("\\/", "/").replace("\\\"", "\"");
    let joins = |letter: char| letter.is_ascii_alphanumeric() || "-_".contains(letter);
    let is_whole = |at: &usize| {
        let before = &text[..*at];
        let after = &text[at + wanted.len()..];
        !before.strip_suffix('.').unwrap_or(before).ends_with(joins)
            && !after.strip_prefix(['.', '@']).unwrap_or(after).starts_with(joins)
    };
    let at = text.to_ascii_lowercase().match_indices(wanted).map(|(at, _)| at).find(is_whole)?;
    let start = text.floor_char_boundary(at.saturating_sub(AROUND));
    let end = text.floor_char_boundary(at + wanted.len() + AROUND);
    // The JSON around a text result is not what the model read.
    let start = text[start..at].rfind("\"text\":\"").map_or(start, |field| start + field + 8);
    let end = text[at..end].find("\"}").map_or(end, |close| at + close);
    (!wanted.is_empty()).then(|| text[start..end].to_owned())
}
