//! Finds the destinations in a call's arguments, at any depth.

use std::collections::HashSet;
use std::ops::Range;

use serde_json::{Map, Value};

use super::queries::{self, Query};
use super::roles::{Role, is_form, may_hold_channel, role};
use super::values::{self, unclear};
use super::{Destination, DestinationKind, headers};
use crate::labels::Profile;
use crate::names::{has_any, words};
use crate::tools::Risk;

/// A call to more destinations than this is never routine, so the rest need not be read.
const MAX_DESTINATIONS: usize = 1000;

/// Returns every destination of a call. None of them is known yet.
pub fn find(arguments: &Value, tool: Profile) -> Vec<Destination> {
    let mut search = Search { tool, found: Vec::new(), queries: Vec::new(), has_web_url: false };
    if !tool.is_closed || tool.marks.values().any(|is_marked| *is_marked) {
        search.value(arguments, "", "", Role::Unknown);
    }
    if search.found.len() > MAX_DESTINATIONS {
        search.found.truncate(MAX_DESTINATIONS);
        search.found.push(unclear("the rest of a very long list"));
    }
    search.join_queries();
    search.found
}

/// Whether an argument of this name holds destinations whatever its value.
pub fn takes_destinations(name: &str, tool: Profile) -> bool {
    let by_name = || !tool.is_closed && !matches!(role(name, tool.risk, tool.signature), Role::Text | Role::Unknown);
    tool.marks.get(name).copied().unwrap_or_else(by_name)
}

struct Search<'a> {
    tool: Profile<'a>,
    found: Vec<Destination>,
    /// Each query that is given apart from a URL, with the places in `found` of the destinations inside it.
    queries: Vec<(Query, Range<usize>)>,
    /// Whether the call fetches a page, and does not only name a host, as a search's filter or a database does.
    has_web_url: bool,
}

impl Search<'_> {
    fn add(&mut self, key: &str, found: impl IntoIterator<Item = Destination>) {
        self.found.extend(found.into_iter().map(|destination| Destination { key: key.to_owned(), ..destination }));
    }

    fn value(&mut self, value: &Value, key: &str, name: &str, role: Role) {
        match value {
            _ if self.found.len() > MAX_DESTINATIONS => {}
            Value::String(text) => self.text(text, key, name, role),
            Value::Number(number) if role != Role::Unknown => self.text(&number.to_string(), key, name, role),
            Value::Array(items) => items.iter().for_each(|item| self.value(item, key, name, role)),
            Value::Object(fields) => self.object(fields, key, role),
            _ => {}
        }
    }

    fn text(&mut self, text: &str, key: &str, name: &str, role: Role) {
        let text = text.trim();
        // A search tool may fetch a query that is a URL, and a request's body may be an object in JSON text.
        let is_more_than_text = || match name {
            "query" | "q" | "from" => values::is_url(text) && !text.contains(char::is_whitespace),
            "payload" | "body" | "message" => text.starts_with('{'),
            _ => false,
        };
        if (role == Role::Text && !is_more_than_text()) || (role == Role::Unknown && self.tool.is_closed) {
            return;
        }
        // Models often send a list or an object as JSON text, and servers accept that.
        if text.starts_with(['{', '['])
            && let Some(inner) = wicket_base::json::decode::<Value>(text)
        {
            return self.value(&inner, key, name, role);
        }
        let found = match role {
            Role::Text if text.starts_with('{') => Vec::new(),
            Role::Text | Role::Unknown => values::by_shape(text, may_hold_channel(name, self.tool.signature)),
            Role::Url => values::urls(text),
            // A repository on this computer is judged as a path.
            Role::Repository if crate::paths::looks_like_path(text) => Vec::new(),
            Role::Recipient | Role::Owner | Role::Repository => {
                let mut found: Vec<_> = values::items(text).flat_map(values::recipient).collect();
                found.extend(values::repository_of(text).filter(|_| role == Role::Repository));
                found.retain(|one| !matches!(one.written.as_str(), "me" | "@me") && !is_date(&one.written));
                found
            }
        };
        if found.iter().any(|one| one.kind == DestinationKind::Host) {
            self.has_web_url |= match text.split_once("://") {
                Some((scheme, _)) => ["http", "https", "ws", "wss"].contains(&values::lower(scheme).as_str()),
                None => has_any(&words(name), &["url", "urls", "uri", "endpoint"]),
            };
        }
        self.add(key, found);
    }

    /// Reads a member's value, and then what it may add to the other members: recipients in headers, or a query.
    fn member(&mut self, member: &Member, role: Role) {
        let Member { key, name, value, .. } = member;
        let (start, earlier_queries) = (self.found.len(), self.queries.len());
        self.value(value, key, name, role);
        if self.tool.marks.get(*name) == Some(&false) || self.found.len() > MAX_DESTINATIONS {
            return;
        }
        if self.tool.risk != Risk::ReadOnly && !self.tool.is_closed {
            let lists = headers::recipients(name, role, value);
            let mut known: HashSet<String> = self.found[start..].iter().map(|one| one.value.clone()).collect();
            let all = lists.iter().flat_map(|list| values::items(list)).flat_map(values::recipient);
            let more = all.filter(|one| known.insert(one.value.clone())).take(MAX_DESTINATIONS + 1);
            self.add(key, more.map(|one| Destination { is_in_header: true, ..one }));
        }
        if let Some(query) = queries::read(name, role, value, self.tool.signature) {
            // A parameter such as `q` is a part of this query, unless a URL stands beside it.
            if self.found[start..].iter().all(|one| one.kind != DestinationKind::Host) {
                self.queries.truncate(earlier_queries);
            }
            self.queries.push((query, start..self.found.len()));
        }
    }

    /// Gives each query to the nearest host outside it. A URL inside `params` is not sent with itself.
    fn join_queries(&mut self) {
        let hosts: Vec<usize> =
            (0..self.found.len()).filter(|at| self.found[*at].kind == DestinationKind::Host).collect();
        for (query, inside) in self.queries.drain(..).filter(|(query, _)| self.has_web_url || !query.may_be_search) {
            let before = &hosts[..hosts.partition_point(|at| *at < inside.start)];
            let after = &hosts[hosts.partition_point(|at| *at < inside.end)..];
            if let Some(host) = before.last().or(after.first()) {
                self.found[*host].unseen_data.push(query.text);
            }
        }
    }

    fn role_of(&self, key: &str, name: &str) -> Role {
        let by_name = role(name, self.tool.risk, self.tool.signature);
        match self.tool.marks.get(key).or_else(|| self.tool.marks.get(name)) {
            Some(true) if matches!(by_name, Role::Text | Role::Unknown) => Role::Recipient,
            Some(true) => by_name,
            None if self.tool.is_closed => Role::Unknown,
            None => by_name,
            Some(false) => Role::Text,
        }
    }

    fn object(&mut self, fields: &Map<String, Value>, key: &str, outer: Role) {
        let before = self.found.len();
        let mut members = Vec::new();
        for (name, value) in fields {
            let key = if key.is_empty() { name.clone() } else { format!("{key}.{name}") };
            if self.tool.marks.get(&key) != Some(&false) {
                members.push(Member { role: self.role_of(&key, name), key, name, value });
            }
        }
        self.join_repository(&mut members);
        let is_addressing = !matches!(outer, Role::Text | Role::Unknown);
        let is_display_name = |member: &Member| words(member.name) == ["name"];
        for member in &members {
            let inherits = is_addressing && is_form(member.name) && !is_display_name(member);
            let is_senders =
                outer == Role::Text && matches!(crate::names::last_name(key), "from" | "sender" | "author");
            if !is_senders || member.role == Role::Url {
                // A map from recipient to role names its destinations in its keys.
                self.text(member.name, &member.key, "", Role::Unknown);
                self.member(member, if inherits { outer } else { member.role });
            }
        }
        // With no address in it, the object must name its recipient in some other way.
        if is_addressing && self.found.len() == before && !fields.is_empty() {
            match members.iter().find(|member| is_display_name(member)) {
                Some(member) => self.value(member.value, &member.key, member.name, outer),
                None => self.add(key, [unclear(&wicket_base::json::text(fields))]),
            }
        }
    }

    /// Takes an owner and a repository out of an object's members, and notes them as one destination.
    fn join_repository(&mut self, members: &mut Vec<Member>) {
        let only = |role: Role| {
            let mut matching = members.iter().filter(|member| member.role == role);
            let first = matching.next().filter(|_| matching.next().is_none())?;
            Some((first.key.clone(), first.value.as_str().filter(|text| !text.is_empty())?))
        };
        let (Some((_, owner)), Some((key, repository))) = (only(Role::Owner), only(Role::Repository)) else { return };
        let joined = format!("{owner}/{repository}");
        let is_plain = |part: &str| part.chars().all(|c| c.is_alphanumeric() || "._-".contains(c)) && part != "..";
        let found = if is_plain(owner) && is_plain(repository) { values::name(&joined) } else { unclear(&joined) };
        self.add(&key, [found]);
        members.retain(|member| !matches!(member.role, Role::Owner | Role::Repository));
    }
}

struct Member<'a> {
    key: String,
    name: &'a str,
    value: &'a Value,
    role: Role,
}

/// Whether the text is a date such as `2027-01-05`, with or without a time. No phone number is spaced like that.
fn is_date(text: &str) -> bool {
    let fits = |(byte, wanted): (u8, u8)| if wanted == b'0' { byte.is_ascii_digit() } else { byte == wanted };
    let is_time = |rest: &str| rest.starts_with(['T', ' ']) && rest.bytes().all(|b| b"0123456789TZ:.+- ".contains(&b));
    text.starts_with("20")
        && text.bytes().zip("0000-00-00".bytes()).all(fits)
        && text.get(10..).is_some_and(|rest| rest.is_empty() || (rest.contains(':') && is_time(rest)))
}
