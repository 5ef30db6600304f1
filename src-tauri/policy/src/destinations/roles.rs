//! Tells from an argument's name and schema what part it plays in addressing a call.

use crate::names::{has_any, words};
use crate::signature::Signature;
use crate::tools::Risk;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Role {
    /// It holds prose, a file's content or the sender, so no text in it is a destination.
    Text,
    /// Every value names a person, a channel or an account.
    Recipient,
    /// Every value is a URL or a host.
    Url,
    /// It forms one destination with the repository beside it, and is a recipient without one.
    Owner,
    Repository,
    /// Only the shape of a value can tell.
    Unknown,
}

const TEXTS: &str = "body text content message msg description subject title comment payload prompt query q summary \
    note html markdown md caption reason instruction question thought pattern regex diff patch replacement sql \
    keyword term from sender author committer";
const RECIPIENTS: &str = "to cc bcc recipient receiver addressee attendee invitee guest participant member assignee \
    reviewer collaborator watcher subscriber email mail mailto phone mobile telephone msisdn channel chat room \
    conversation user username handle account iban payee beneficiary forward jid wallet";
/// A read only looks into one of these, but a write hands its data to whoever can see it.
const PLACES: &str = "project team group workspace bucket topic queue subreddit person people contact \
    mention approver follower receive touser";
const URLS: &str = "url uri href link endpoint webhook host hostname domain website ip";
const OWNERS: &str = "owner org organization";
const REPOSITORIES: &str = "repo repository";
/// These words say only how the thing before them is identified, as in `channel_id`.
const FORMS: &str = "id name list addr address addresse number no key slug login or full with";
const SINGLE_WORDS: [(&str, &str); 6] = [
    ("userid", "user"),
    ("chatid", "chat"),
    ("channelid", "channel"),
    ("emailaddress", "email"),
    ("phonenumber", "phone"),
    ("baseurl", "url"),
];

fn is_in(list: &str, word: &str) -> bool {
    let singular = word.strip_suffix('s').unwrap_or(word);
    list.split(' ').any(|listed| listed == word || listed == singular)
}

/// Whether the name is only a word such as `id` or `address`, which takes its meaning from the object around it.
pub(super) fn is_form(name: &str) -> bool {
    words(name).iter().all(|word| is_in(FORMS, word) || word == "value")
}

pub(super) fn role(name: &str, risk: Risk, signature: &Signature) -> Role {
    let all = words(name);
    let named = all.iter().rev().find(|word| !is_in(FORMS, word) && !word.bytes().all(|byte| byte.is_ascii_digit()));
    let word = named.map_or("", |word| word.trim_end_matches(|letter: char| letter.is_ascii_digit()));
    let word = SINGLE_WORDS.iter().find(|(joined, _)| is_in(joined, word)).map_or(word, |(_, word)| word);
    let parameter = signature.parameters.get(name);
    let is_read = risk == Risk::ReadOnly;
    let is_sender =
        all.first().is_some_and(|first| ["from", "sender", "author", "committer"].contains(&first.as_str()));
    if matches!(all.join("_").as_str(), "old_string" | "new_string" | "old_str" | "new_str" | "in_reply_to")
        || (is_sender && !is_in(URLS, word))
    {
        return Role::Text;
    }
    match parameter.and_then(|parameter| parameter.format.as_deref()) {
        Some("email" | "idn-email") => return Role::Recipient,
        Some("uri" | "url" | "iri" | "hostname" | "ipv4") => return Role::Url,
        Some("date" | "date-time" | "time") => return Role::Text,
        _ => {}
    }
    match word {
        // `message_id` holds no prose, and `email_id` is a message and not a person.
        _ if is_in(TEXTS, word) => Role::Text,
        "email" | "mail" if has_any(&all, &["id", "ids"]) => Role::Unknown,
        // One of the server's own choices can lead nowhere that the server does not know.
        _ if parameter.is_some_and(|parameter| parameter.has_choices) => Role::Unknown,
        // In a read, `to` ends a range or names a language.
        "to" if is_read => Role::Unknown,
        _ if is_in(URLS, word) => Role::Url,
        _ if is_in(OWNERS, word) => Role::Owner,
        "share" | "shared" if !is_read && has_any(&all, &["with"]) => Role::Recipient,
        "repositories" => Role::Repository,
        _ if is_in(REPOSITORIES, word) => Role::Repository,
        _ if is_in(RECIPIENTS, word) || (!is_read && is_in(PLACES, word)) => Role::Recipient,
        _ if !is_read && signature.describes_first(name, &["recipient", "recipients"]) => Role::Recipient,
        // In `users_to_add` and `url_to_fetch`, the thing comes before its purpose.
        _ => match all.iter().position(|word| word == "to").map(|at| role(&all[..at].join("_"), risk, signature)) {
            None | Some(Role::Text) => Role::Unknown,
            Some(role) => role,
        },
    }
}

/// Whether `#name` in this argument may be a channel, and not an element of a page or a tag.
pub(super) fn may_hold_channel(name: &str, signature: &Signature) -> bool {
    const OTHERS: [&str; 9] = ["selector", "css", "element", "ref", "tag", "tags", "hashtag", "hashtags", "anchor"];
    !has_any(&words(name), &OTHERS) && !signature.describes(name, &OTHERS)
}
