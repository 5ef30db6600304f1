//! Reads the destinations in one text, and gives each the form in which it is compared.
//!
//! The readers are strict on purpose. Mail and URL libraries repair odd input, each in its own way, so a repair here
//! could find one recipient where the server finds another. Whatever is odd is unclear instead.

use url::Url;
use wicket_base::text::hides;
use wicket_base::{Error, Result};

use super::Destination;
use super::DestinationKind::{Host, Mail, Name, Number, Unclear};

/// No real address is longer, and a dialog could not show it.
const MAX_LENGTH: usize = 320;
const MIN_DIGITS: usize = 5;

pub(super) fn unclear(written: &str) -> Destination {
    Destination::new(Unclear, written.to_owned(), written)
}

/// Lowers the case, but never turns another script's letter into an ASCII one, as the Kelvin sign would become `k`.
pub(super) fn lower(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    let lower_one = |letter: char| match letter.to_lowercase().collect::<Vec<_>>()[..] {
        [small] if small.is_ascii() == letter.is_ascii() => small,
        _ => letter,
    };
    text.chars().map(lower_one).collect()
}

pub(super) fn is_domain(text: &str) -> bool {
    let is_label = |label: &str| !label.is_empty() && label.chars().all(|c| c.is_alphanumeric() || "-_".contains(c));
    text.split('.').all(is_label)
}

/// Reads a bare mail address. `%`, `!` and quotes can route mail onwards, so an address with them is none.
pub(super) fn mail(text: &str) -> Option<Destination> {
    let (user, domain) = text.split_once('@')?;
    let is_user = !user.is_empty() && user.chars().all(|c| c.is_alphanumeric() || "._+-'=&".contains(c));
    (is_user && is_domain(domain) && text.len() <= MAX_LENGTH).then(|| Destination::new(Mail, lower(text), text))
}

/// Reads a phone number or an IBAN, whatever its spacing.
pub(super) fn number(text: &str) -> Option<Destination> {
    let is_spacing = |letter: char| " \u{a0}-.()".contains(letter);
    let sign = if text.starts_with('-') { "-" } else { "" };
    let packed: String = text.chars().filter(|letter| !is_spacing(*letter)).collect();
    let digits = packed.strip_prefix('+').unwrap_or(&packed);
    let is_phone = (MIN_DIGITS..=MAX_LENGTH).contains(&digits.len()) && digits.bytes().all(|b| b.is_ascii_digit());
    let is_number = (is_phone && text.parse::<std::net::Ipv4Addr>().is_err()) || is_iban(&packed);
    is_number.then(|| Destination::new(Number, format!("{sign}{}", packed.to_ascii_lowercase()), text))
}

pub(super) fn is_iban(packed: &str) -> bool {
    let bytes = packed.as_bytes();
    let is_shaped = (15..=34).contains(&bytes.len())
        && bytes.iter().all(u8::is_ascii_alphanumeric)
        && bytes[..2].iter().all(u8::is_ascii_alphabetic)
        && bytes[2..4].iter().all(u8::is_ascii_digit);
    // A hash in hex has the same shape, but it seldom has so few letters.
    is_shaped && bytes[8..].iter().filter(|byte| byte.is_ascii_alphabetic()).count() <= 2 && !is_hash(bytes)
}

fn is_hash(bytes: &[u8]) -> bool {
    bytes.len() == 32 && bytes.iter().all(u8::is_ascii_hexdigit)
}

/// Reads a channel, a user or a repository.
pub(super) fn name(text: &str) -> Destination {
    let bare = text.strip_prefix(['#', '@']).unwrap_or(text);
    let is_odd = |letter: char| letter.is_control() || "<>\"\\".contains(letter);
    if bare.is_empty() || text.len() > MAX_LENGTH || bare.contains(is_odd) || hides(bare) {
        return unclear(text);
    }
    // With a sign in front, an address is another thing than the address, such as an account on Mastodon.
    Destination::new(Name, lower(if bare.contains(['@', '#']) { text } else { bare }), text)
}

/// Returns the scheme that the text begins with, in lower case.
pub(super) fn scheme(text: &str) -> Option<String> {
    let (scheme, _) = text.split_once(':')?;
    let is_scheme = scheme.starts_with(|letter: char| letter.is_ascii_alphabetic())
        && scheme.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(&byte));
    is_scheme.then(|| scheme.to_ascii_lowercase())
}

pub(super) fn is_url(text: &str) -> bool {
    const OPAQUE: [&str; 9] = ["http", "https", "ws", "wss", "ftp", "mailto", "tel", "sms", "javascript"];
    scheme(text).is_some_and(|scheme| {
        let rest = &text[scheme.len() + 1..];
        rest.starts_with("//") || (OPAQUE.contains(&scheme.as_str()) && !rest.is_empty() && !rest.starts_with(' '))
    })
}

/// Reads a URL, or a host with or without a port and a path.
pub(super) fn url(text: &str) -> Vec<Destination> {
    const WITHOUT_HOST: [&str; 7] = ["javascript", "vbscript", "data", "blob", "view-source", "jar", "file"];
    let Some(scheme) =
        scheme(text).filter(|scheme| !text[scheme.len() + 1..].starts_with(|c: char| c.is_ascii_digit()))
    else {
        let is_dialled = text.get(..4).is_some_and(|start| ["tel:", "sms:"].contains(&lower(start).as_str()));
        return vec![if is_dialled { number(&text[4..]) } else { host(text, text) }.unwrap_or_else(|| unclear(text))];
    };
    let rest = &text[scheme.len() + 1..];
    let found = match scheme.as_str() {
        "about" if rest == "blank" => return Vec::new(),
        // A local file is judged as a path.
        "file" if text.starts_with("file:///") => return Vec::new(),
        "mailto" => return rest.split(',').map(|one| mail(one).unwrap_or_else(|| unclear(text))).collect(),
        "tel" | "sms" => number(rest),
        _ if WITHOUT_HOST.contains(&scheme.as_str()) => None,
        _ if rest.starts_with("//") => host(&rest[2..], text),
        _ if is_url(text) || rest.contains(['/', '@']) => None,
        _ => Some(name(text)),
    };
    vec![found.unwrap_or_else(|| unclear(text))]
}

/// Reads what follows a URL's `//`.
fn host(rest: &str, whole: &str) -> Option<Destination> {
    let authority = rest.split(['/', '?', '#']).next()?;
    let (user, place) = authority.rsplit_once('@').map_or((None, authority), |(user, place)| (Some(user), place));
    let is_odd = place.is_empty()
        || place.starts_with('.')
        || place.len() > MAX_LENGTH
        || place.contains(['%', ',', ';'])
        || authority.contains('\\')
        || user.is_some_and(|user| user.contains(['@', '[', ']']))
        || hides(authority)
        || whole.contains(|letter: char| letter.is_control() || letter.is_whitespace());
    if is_odd {
        return None;
    }
    let parsed = Url::parse(&format!("http://{place}")).ok()?;
    let value = parsed.host_str()?;
    let value = value.strip_suffix('.').unwrap_or(value);
    let written = place.rsplit_once(':').filter(|(_, port)| !port.ends_with(']')).map_or(place, |(name, _)| name);
    // Clients disagree on a name that only maps to this host, such as one with wide letters or an address in hex.
    let is_as_written = if value.contains("xn--") {
        !written.contains(['ß', 'ς']) && is_domain(written.trim_end_matches('.'))
    } else {
        written.strip_suffix('.').unwrap_or(written).eq_ignore_ascii_case(value)
    };
    // A page that routes by its fragment reads a query there too, as in `/#/search?q=a`.
    let queries = rest.split('#').filter_map(|part| Some(part.split_once('?')?.1)).filter(|query| !query.is_empty());
    let unseen_data = user.into_iter().chain(queries).map(str::to_owned).collect();
    is_as_written.then(|| Destination { unseen_data, ..Destination::new(Host, value.to_owned(), written) })
}

/// Returns `owner/repo` for the URL of a repository on a code host.
pub(super) fn repository_of(text: &str) -> Option<Destination> {
    const CODE_HOSTS: [&str; 5] = ["github", "gitlab", "bitbucket", "codeberg", "gitea"];
    let parsed = Url::parse(text).ok()?;
    let mut segments = parsed.path_segments()?;
    let owner = segments.next()?;
    let repository = segments.next()?.trim_end_matches(".git");
    let site = parsed.host_str()?.trim_start_matches("www.").split('.').next()?;
    (CODE_HOSTS.contains(&site) && !repository.is_empty()).then(|| name(&format!("{owner}/{repository}")))
}

/// Splits a list at commas, semicolons and line breaks. A quoted display name stays whole unless it holds an address.
pub(super) fn items(text: &str) -> impl Iterator<Item = &str> {
    let has_quoted_address = text.split('"').skip(1).step_by(2).any(|quoted| quoted.contains('@'));
    let mut is_quoted = false;
    let ends_item = move |letter: char| {
        is_quoted ^= letter == '"' && !has_quoted_address;
        "\r\n".contains(letter) || (!is_quoted && ",;，；".contains(letter))
    };
    text.split(ends_item).map(str::trim).filter(|item| !item.is_empty())
}

/// Splits text that may list URLs. A comma is also at home inside a URL, so it ends one only before another.
pub(super) fn urls(text: &str) -> Vec<Destination> {
    let mut found = Vec::new();
    if text.trim().contains(|letter: char| letter.is_control() && letter != '\n') {
        return vec![unclear(text)];
    }
    for word in text.split_whitespace().map(|word| word.trim_matches([',', ';'])).filter(|word| !word.is_empty()) {
        let is_hosts = !word.contains('/');
        let mut start = 0;
        for (at, _) in word.match_indices([',', ';', '|']) {
            if is_hosts || is_url(&word[at + 1..word.ceil_char_boundary(word.len().min(at + 24))]) {
                found.extend(url(&word[start..at]));
                start = at + 1;
            }
        }
        found.extend(url(&word[start..]));
    }
    // A URL parser drops a line break, which would join two known hosts into a third.
    if found.len() > 1 && text.trim().split('\n').skip(1).any(|line| !line.trim().is_empty() && !is_url(line.trim())) {
        found.push(unclear(text));
    }
    found
}

/// Reads one item of a list that is known to name a recipient.
pub(super) fn recipient(item: &str) -> Vec<Destination> {
    if let Some((display, address)) = item.strip_suffix('>').and_then(|rest| rest.split_once('<')) {
        let display = display.trim();
        let inside_quotes = display.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
        let is_quoted = inside_quotes.is_some_and(|name| !name.contains(['"', '\\']));
        let mut found = vec![mail(address.trim()).unwrap_or_else(|| unclear(item))];
        // Some mail libraries take an unquoted address in the display name for the recipient.
        if !is_quoted && display.contains('@') {
            found.insert(0, mail(display).unwrap_or_else(|| unclear(item)));
        }
        return found;
    }
    if is_url(item) {
        return urls(item);
    }
    let words = item.split_whitespace();
    if let Some(addresses) = words.map(mail).collect::<Option<Vec<_>>>() {
        return addresses;
    }
    let is_broken_address = !item.starts_with('@') && item.contains('@');
    vec![if is_broken_address { unclear(item) } else { number(item).unwrap_or_else(|| name(item)) }]
}

/// Reads the destinations in a text whose argument says nothing of them. Only an item that is one as a whole counts.
pub(super) fn by_shape(text: &str, may_be_channel: bool) -> Vec<Destination> {
    let text = text.trim();
    if is_url(text) && text.split_whitespace().all(is_url) {
        return urls(text);
    }
    let is_channel = |item: &str| {
        let bare = item.strip_prefix('#').filter(|bare| is_domain(bare) && !bare.contains('.'));
        may_be_channel && bare.is_some_and(|bare| !bare.bytes().all(|byte| byte.is_ascii_hexdigit()))
    };
    let is_address = |word: &str| {
        let domain = word.rsplit_once('@').filter(|(user, _)| !user.is_empty() && !user.contains('/')).map(|it| it.1);
        // A package with its version, such as `react@19.1`, has no letter after its last dot.
        let ending = domain.filter(|domain| is_domain(domain)).and_then(|domain| domain.rsplit_once('.'));
        ending.is_some_and(|(_, ending)| ending.len() > 1 && ending.starts_with(char::is_alphabetic))
    };
    if !text.contains(char::is_whitespace) {
        // Git and scp spell a place on another computer as `user@host:path`.
        if let Some((login, _)) = text.split_once(':').filter(|(login, _)| is_address(login)) {
            return url(login.rsplit('@').next().unwrap_or_default());
        }
        if text.starts_with("www.") {
            return urls(text);
        }
    }
    let is_shaped = |item: &&str| {
        let in_brackets = item.strip_suffix('>').and_then(|rest| rest.rsplit_once('<'));
        let is_number = |found: Destination| is_iban(&found.value) || (item.starts_with('+') && found.value.len() > 7);
        in_brackets.is_some_and(|(_, address)| is_address(address.trim()))
            || item.split_whitespace().all(is_address)
            || is_url(item)
            || is_channel(item)
            || (item.len() < 64 && number(item).is_some_and(is_number))
    };
    items(text).filter(is_shaped).flat_map(recipient).collect()
}

/// Returns the form in which a value that the person gives is remembered.
pub fn to_remember(text: &str) -> Result<String> {
    let text = text.trim();
    let is_host_with_port = text.rsplit_once(':').is_some_and(|(_, port)| port.parse::<u16>().is_ok());
    let found = if is_host_with_port { url(text) } else { items(text).flat_map(recipient).collect() };
    match &found[..] {
        [one] if one.kind != Unclear && !one.value.contains('*') => Ok(one.value.clone()),
        _ => Err(Error::invalid(format!("{text:?} is not one destination."))
            .hint("Give one whole mail address, phone number, host, channel, user or OWNER/REPO, with no wildcard.")),
    }
}
