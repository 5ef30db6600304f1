//! An index of what the person wrote in a chat, in the forms in which destinations are compared.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;

use super::values::{self, is_domain, is_url};
use super::{Destination, DestinationKind};

/// The index holds the person's latest words, up to about this many.
const MAX_WORDS: usize = 100_000;
/// These are also top-level domains, or may become some. A person who writes `README.md` means no host.
const FILE_ENDINGS: [&str; 24] = [
    "md",
    "py",
    "rs",
    "sh",
    "pl",
    "pm",
    "ps",
    "so",
    "cc",
    "ml",
    "mk",
    "tf",
    "zip",
    "mov",
    "js",
    "ts",
    "go",
    "rb",
    "txt",
    "json",
    "html",
    "java",
    "properties",
    "map",
];

#[derive(Debug, Default)]
pub struct Typed {
    /// Addresses, numbers, single words and pairs of words.
    values: HashSet<String>,
    /// Hosts are apart, because not every word that could be a host was meant as one.
    hosts: HashSet<String>,
    /// The queries and user names of URLs.
    data: HashSet<String>,
}

impl Typed {
    /// Indexes the person's messages, which come oldest first.
    pub fn of<S: AsRef<str>>(messages: &[S]) -> Self {
        let mut typed = Self::default();
        messages.iter().rev().flat_map(|message| message.as_ref().lines()).for_each(|line| typed.add_line(line));
        typed
    }

    pub(super) fn holds(&self, destination: &Destination) -> bool {
        let index = if destination.kind == DestinationKind::Host { &self.hosts } else { &self.values };
        index.contains(&destination.value)
    }

    pub(super) fn holds_data(&self, data: &str) -> bool {
        self.data.contains(data)
    }

    fn add_line(&mut self, line: &str) {
        static SPACED_NUMBER: LazyLock<Regex> = LazyLock::new(|| {
            let phone = r"\+?\(?[0-9]+\)?(?:[ \u{a0}.-]?\(?[0-9]+\)?)+";
            let iban = r"[A-Z]{2}[0-9]{2}(?: [A-Z0-9]{4}){2,7}(?: [A-Z0-9]{1,3})?";
            Regex::new(&format!(r"(?:^|[\s:,;])({iban}|{phone})")).expect("a valid pattern")
        });
        let mut done = 0;
        for found in SPACED_NUMBER.captures_iter(line).filter_map(|captures| captures.get(1)) {
            let rest = line[found.end()..].trim_start_matches(['.', ',', ';', ':', '!', '?', ')']);
            let is_whole = rest.chars().next().is_none_or(|next| next.is_whitespace() || is_wide(next));
            if let Some(number) = values::number(found.as_str()).filter(|_| is_whole) {
                // A group of its digits is no destination, so the number's own words are left out.
                self.add_words(&line[done..found.start()]);
                self.add(number);
                done = found.end();
            }
        }
        self.add_words(&line[done..]);
    }

    fn add_words(&mut self, text: &str) {
        let mut previous: Option<&str> = None;
        for chunk in text.split(|letter: char| letter.is_whitespace() || "<>\"“”«»`，。、；：（）「」".contains(letter))
        {
            let (words, url) = chunk.split_at(url_start(chunk).unwrap_or(chunk.len()));
            for word in words.split([',', ';', '(', ')', '[', ']']).map(trimmed).filter(|word| !word.is_empty()) {
                self.add_word(word);
                // Chinese and Japanese put no space around an address.
                if word.contains(is_wide) {
                    word.split(is_wide).map(trimmed).for_each(|part| self.add_word(part));
                }
                if let Some(previous) = previous.replace(word) {
                    self.add(values::name(&format!("{previous} {word}")));
                }
            }
            self.add_url(trimmed(url.split(is_wide).next().unwrap_or_default()));
        }
    }

    fn add_url(&mut self, url: &str) {
        values::urls(url).into_iter().chain(values::repository_of(url)).for_each(|found| self.add(found));
    }

    fn add_word(&mut self, word: &str) {
        let word = word.strip_suffix("'s").or_else(|| word.strip_suffix("’s")).unwrap_or(word);
        self.add(values::mail(word).or_else(|| values::number(word)).unwrap_or_else(|| values::name(word)));
        // `acme/shop#41` names the repository too.
        if let Some((repository, _)) = word.split_once('#').filter(|(before, _)| before.contains('/')) {
            self.add(values::name(repository));
        }
        let host = word.split(['/', ':', '?']).next().unwrap_or_default();
        let ending = host.rsplit_once('.').map(|(_, ending)| ending.to_ascii_lowercase());
        if host == "localhost" || (is_domain(host) && ending.is_some_and(|it| !FILE_ENDINGS.contains(&it.as_str()))) {
            self.add_url(&format!("https://{word}"));
        }
    }

    fn add(&mut self, found: Destination) {
        if self.values.len() + self.hosts.len() + self.data.len() >= MAX_WORDS {
            return;
        }
        self.data.extend(found.unseen_data);
        match found.kind {
            DestinationKind::Unclear => {}
            DestinationKind::Host => drop(self.hosts.insert(found.value)),
            _ => drop(self.values.insert(found.value)),
        }
    }
}

fn is_wide(letter: char) -> bool {
    letter >= '\u{2e80}'
}

/// Where a URL begins in a run of text with no spaces, such as `[docs](https://example.com)`.
fn url_start(chunk: &str) -> Option<usize> {
    let colon = chunk.find("://").or_else(|| chunk.find(':'))?;
    let start = chunk[..colon].trim_end_matches(|letter: char| letter.is_ascii_alphanumeric() || letter == '+').len();
    is_url(&chunk[start..]).then_some(start)
}

/// Takes off the sentence's punctuation and Markdown's emphasis.
fn trimmed(word: &str) -> &str {
    word.trim_start_matches(['\'', '‘', '*']).trim_end_matches(['.', ',', ';', ':', '!', '?', '\'', '’', '*', ')', '…'])
}
