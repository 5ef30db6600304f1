//! Hides the credentials in an app's file, so that a change to it can be shown.

use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};
use serde_json::Value;

use super::AppFile;
use crate::consent::CONCEALED;
use crate::credentials::{credentials_in_sentence, spans};
use crate::import::{items, members};

/// Collects the credentials in a value. `key` is the name of its variable, header or flag.
fn collect(key: &str, value: &Value, found: &mut Vec<String>) {
    if let Some(text) = value.as_str() {
        for credential in spans(key, text).into_iter().map(|span| &text[span]) {
            let quoted = wicket_base::json::text(credential);
            found.push(quoted[1..quoted.len() - 1].to_owned());
            found.extend(credential.lines().filter(|line| !line.is_empty()).map(str::to_owned));
        }
    }
    let flags = items(value).map(|item| item.as_str().and_then(|word| word.strip_prefix("--")).unwrap_or_default());
    for (item, flag) in items(value).zip(std::iter::once("").chain(flags)) {
        collect(if flag.contains('=') { "" } else { flag }, item, found);
    }
    members(value).for_each(|(key, value)| collect(key, value, found));
}

fn credentials(file: &AppFile) -> Vec<String> {
    let mut found = Vec::new();
    collect("", &file.value, &mut found);
    // People comment out an entry with its key still in it.
    let comments = file.text.lines().map(str::trim).filter(|line| line.starts_with(['#', '/', '*']));
    found.extend(comments.flat_map(|line| credentials_in_sentence(&line.replace(" = \"", "=").replace("\",", "\""))));
    found
}

pub fn holds_credentials(file: &AppFile) -> bool {
    !credentials(file).is_empty()
}

/// Returns the file's text with dots in place of whatever looks like a credential.
pub fn concealed(file: &AppFile) -> String {
    let found = credentials(file);
    let mut builder = AhoCorasick::builder();
    let finder =
        builder.kind(Some(AhoCorasickKind::NoncontiguousNFA)).match_kind(MatchKind::LeftmostLongest).build(&found);
    finder.map(|finder| finder.replace_all(&file.text, &vec![CONCEALED; found.len()])).unwrap_or_default()
}
