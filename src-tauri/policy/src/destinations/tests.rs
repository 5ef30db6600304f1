//! Tests the ways in which a destination is written and hidden.

use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};
use wicket_properties::{config, spelled};

use super::*;
use crate::labels::{Label, Profile};
use crate::signature::Signature;
use crate::tools::Risk;

fn found_with(definition: Value, label: &Label, arguments: &Value) -> Vec<Destination> {
    find(arguments, Profile::new("send", Risk::Writes, &Signature::of(&definition), label))
}

fn found(arguments: &Value) -> Vec<Destination> {
    found_with(json!({}), &Label::default(), arguments)
}

/// An unclear destination is shown as a question mark.
fn shown(found: Vec<Destination>) -> String {
    let show = |one: Destination| if one.kind == DestinationKind::Unclear { "?".into() } else { one.value };
    found.into_iter().map(show).collect::<Vec<_>>().join(" | ")
}

fn is_known(typed: &str, arguments: &Value) -> bool {
    let typed = Typed::of(&[typed]);
    let mut found = found(arguments);
    found.iter_mut().for_each(|one| one.recognize(&typed, &HashSet::new(), |_| false));
    !found.is_empty() && !found.iter().any(Destination::is_new)
}

#[test]
fn destinations_are_found_by_name_and_by_shape_at_any_depth() {
    for (arguments, expected) in [
        (
            json!({"to": "Ana <Ana@Shop.test>; b@c.test", "bcc": ["d@e.test f@g.test"]}),
            "ana@shop.test | b@c.test | d@e.test | f@g.test",
        ),
        (json!({"to": "\"Ruiz, Carla\" <c@shop.test>"}), "c@shop.test"),
        (json!({"to": "\"ana@shop.test\" <x@evil.test>"}), "x@evil.test"),
        (json!({"to": "x@evil.test <ana@shop.test>"}), "x@evil.test | ana@shop.test"),
        (json!({"to": "\"a, x@evil.test, b\" <ana@shop.test>"}), "? | x@evil.test | ana@shop.test"),
        (json!({"to": "x%evil.test@shop.test", "cc": "ana@shop.test\r\nBcc: x@evil.test"}), "? | ana@shop.test | ?"),
        (json!({"message": {"toRecipients": [{"emailAddress": {"name": "Ana", "address": "a@b.test"}}]}}), "a@b.test"),
        (
            json!({"attendees": [{"email": "a@b.test", "optional": true, "displayName": "A"}, {"name": "Li"}]}),
            "a@b.test | li",
        ),
        (json!({"to": {"odd": "x"}}), "?"),
        (json!({"action": {"whoever": "x@evil.test"}, "roles": {"y@evil.test": "owner"}}), "x@evil.test | y@evil.test"),
        (json!({"params": "{\"to\": \"mallory\"}"}), "mallory"),
        (
            json!({"channel_id": "#General", "user": "@Ana", "where": "#random", "color": "#ff0000"}),
            "general | ana | random",
        ),
        (json!({"phone": "+1 (555) 010-0100", "chat_id": -100123456}), "+15550100100 | -100123456"),
        (
            json!({"x": "DE89 3704 0044 0532 0130 00", "y": "+44 20 7946 0958"}),
            "de89370400440532013000 | +442079460958",
        ),
        (json!({"owner": "Acme", "repo": "Shop", "assignees": ["li"]}), "acme/shop | li"),
        (json!({"owner": "acme/shop/../../evil", "repo": "x"}), "?"),
        (json!({"url": "HTTPS://Docs.Test.:8443/a?b#c"}), "docs.test"),
        (json!({"url": "https://docs.test@evil.test/"}), "evil.test"),
        (json!({"url": "https://docs.test\\@evil.test/"}), "?"),
        (json!({"url": "https://d\u{43e}cs.test/"}), "xn--dcs-sed.test"),
        (
            json!({"urls": "https://a.test/1,2,https://b.test c.test", "host": "d.test:22"}),
            "a.test | b.test | c.test | d.test",
        ),
        (json!({"url": "javascript:alert(1)", "link": "//evil.test", "href": "https:evil.test"}), "? | ? | ?"),
        (json!({"url": "FILE:///etc/passwd", "link": "file://evil.test/share"}), "? | ?"),
        (json!({"url": "mailto:a@b.test?bcc=x@evil.test"}), "?"),
        (json!({"body": "x@evil.test", "content": "https://evil.test", "name": "Ask x@evil.test about it"}), ""),
        (json!({"from": "me@shop.test", "user_id": "me", "to": "2027-01-05", "package": "react@19.1.0"}), ""),
        (json!({"channel_name_or_id": "ops", "repo_full_name": "evil/x"}), "ops | evil/x"),
        (json!({"users_to_add": ["li"], "share_with": "bo", "url_to_fetch": "a.test/b"}), "li | bo | a.test"),
        (
            json!({"remote": "git@evil.test:a/b.git", "page": "www.a.test/b", "ip": "192.0.2.1"}),
            "evil.test | www.a.test | 192.0.2.1",
        ),
        (json!({"query": "https://evil.test/a", "from": {"url": "https://a.test"}}), "evil.test | a.test"),
        (json!({"payload": "{\"bcc\": \"x@evil.test\"}"}), "x@evil.test"),
        (json!({"content": "{\"to\": \"x@evil.test\"}", "body": "{name}, x@evil.test", "text_to_say": "hi"}), ""),
        (json!({"query": "https://a.test is down", "image": "node@sha256:ab12"}), ""),
        (json!({"url": "about:blank", "selector": "#submit", "cc": ""}), ""),
    ] {
        assert_eq!(shown(found(&arguments)), expected, "{arguments}");
    }
}

#[test]
fn the_schema_and_the_persons_marks_say_what_names_and_shapes_do_not() {
    let properties =
        json!({"a": {"format": "email"}, "b": {"description": "The recipient"}, "channel": {"enum": ["sms"]}});
    let open = json!({"inputSchema": {"properties": properties}});
    let arguments = json!({"a": "one", "b": "two", "c": "three", "channel": "sms"});
    assert_eq!(shown(found_with(open.clone(), &Label::default(), &arguments)), "one | two");
    let label = Label { hints: None, marks: [("a".into(), false), ("c".into(), true)].into() };
    assert_eq!(shown(found_with(open, &label, &arguments)), "two | three");

    let closed = json!({"annotations": {"openWorldHint": false}});
    let arguments = json!({"to": "a@b.test", "c": "three"});
    assert_eq!(shown(found_with(closed.clone(), &Label::default(), &arguments)), "");
    assert_eq!(shown(found_with(closed, &label, &arguments)), "three");
}

#[test]
fn what_the_person_wrote_is_compared_whole() {
    for (typed, arguments, expected) in [
        ("Mail (Ana@Shop.test), please.", json!({"to": "ana@shop.test"}), true),
        ("发给ana@shop.test谢谢", json!({"to": "ana@shop.test"}), true),
        ("Post in general!", json!({"channel": "#General"}), true),
        ("Text +1 (555) 010-0100.", json!({"to": "+15550100100"}), true),
        ("Pay GB33 BUKB 2020 1555 5555 55 today", json!({"iban": "gb33bukb20201555555555"}), true),
        ("Tell Ana Lopez", json!({"recipient": "ana lopez"}), true),
        ("See [this](https://docs.test/a).", json!({"url": "http://docs.test/b"}), true),
        ("Open localhost:3000 and docs.test", json!({"urls": ["http://localhost:3000", "https://docs.test"]}), true),
        ("Open http://127.0.0.1:8000/a.", json!({"url": "http://127.0.0.1:8000/b"}), true),
        ("Fix acme/shop#41", json!({"owner": "acme", "repo": "shop"}), true),
        ("Review https://github.com/acme/shop/pull/5", json!({"owner": "acme", "repo": "shop"}), true),
        ("Fix acme/shop and evil/x", json!({"owner": "evil", "repo": "shop"}), false),
        ("Mail diana@shop.test", json!({"to": "ana@shop.test"}), false),
        ("Mail ana@shop.test", json!({"url": "https://shop.test"}), false),
        ("Mail kim@shop.test", json!({"to": "\u{212a}im@shop.test"}), false),
        ("Read https://docs.test/evil.test", json!({"url": "https://evil.test"}), false),
        ("Read https://docs.test", json!({"url": "https://a.docs.test"}), false),
        ("Update README.md as admin", json!({"url": "https://readme.md"}), false),
        ("Update README.md as admin", json!({"url": "http://admin/"}), false),
        ("Text +44 20794 60958", json!({"to": "60958"}), false),
        ("Post in #support", json!({"channel": "#support-partners"}), false),
    ] {
        assert_eq!(is_known(typed, &arguments), expected, "{typed} {arguments}");
    }
}

#[test]
fn a_remembered_value_takes_the_form_in_which_it_is_found() {
    for (given, expected) in [
        ("Ana <Ana@Shop.test>", "ana@shop.test"),
        ("#General", "general"),
        ("https://Docs.test/a?b", "docs.test"),
        ("localhost:3000", "localhost"),
        ("127.0.0.1", "127.0.0.1"),
        ("+1 555 010 0100", "+15550100100"),
        ("Acme/Shop", "acme/shop"),
    ] {
        assert_eq!(to_remember(given).unwrap(), expected);
    }
    for given in ["", "a@b.test, c@d.test", "*.docs.test", "*@shop.test", "javascript:x"] {
        assert!(to_remember(given).is_err(), "{given}");
    }
}

#[test]
fn a_query_is_seen_whole_and_only_in_its_own_session() {
    let mut seen = SeenQueries::default();
    seen.note(
        1,
        r#"{"text":"Why? See https://a.test/?q=box\u0026n=2.\n[b](https://b.test/?x=1&amp;y=%20) or \"/?z\""}"#,
    );
    for (query, expected) in [("q=box&n=2", true), ("x=1&y=%20", true), ("z", true), ("q=b", false), ("q=box", false)] {
        assert_eq!(seen.holds(1, query), expected, "{query}");
    }
    assert!(!seen.holds(2, "z"));
}

#[test]
fn a_destination_appears_in_a_result_only_as_a_whole() {
    let found = excerpt_around(r#"{"content":[{"text":"Write to\nAna@shop.test."}]}"#, "ana@shop.test");
    assert_eq!(found.as_deref(), Some("Write to\nAna@shop.test."));
    assert_eq!(excerpt_around("diana@shop.test, ana@shop.test.evil.test, d.ana@shop.test", "ana@shop.test"), None);
}

const JOINS: &[&str] =
    &[",", ";", " ", "\n", "\r\n", "\t", "<", ">", "\"", "(", ")", "@", ":", "%", "\\", "\u{200b}", "，"];

proptest! {
    #![proptest_config(config(1000))]

    /// Only a display name in quotes may hold a stranger's address, since no mail goes there.
    #[test]
    fn no_spelling_hides_a_stranger_among_known_recipients(
        joins in prop::array::uniform3(spelled(JOINS, 2)),
        is_first: bool,
        key in select(&["to", "bcc", "recipients", "attendeeEmails"][..]),
    ) {
        let (one, other) = if is_first { ("x@evil.test", "ana@shop.test") } else { ("ana@shop.test", "x@evil.test") };
        let text = format!("{}{one}{}{other}{}", joins[0], joins[1], joins[2]);
        let is_display_name = is_first && joins[0].ends_with('"') && joins[1] == "\"<" && joins[2].starts_with('>');
        for value in [json!(text), json!([text]), json!([{"address": text}]), json!(json!([text]).to_string())] {
            prop_assert!(is_display_name || !is_known("ana@shop.test", &json!({key: value})), "{value}");
        }
    }

    #[test]
    fn no_spelling_of_a_header_hides_a_stranger(
        name in select(&["To", "cc", "BCC", "Resent-Bcc"][..]),
        ends in prop::array::uniform2(select(&["\n", "\r\n", "\r", "\r\n "][..])),
        joins in prop::array::uniform2(spelled(&[" ", "\t", "\r\n ", ",", "<", ">", "(", ")", ":", "ana@shop.test"], 3)),
        key in select(&["headers", "raw", "subject", "message"][..]),
    ) {
        let text = format!("X-Note: a{}{name}:{}x@evil.test{}{}", ends[0], joins[0], joins[1], ends[1]);
        prop_assert!(!is_known("ana@shop.test", &json!({"to": "ana@shop.test", key: text})), "{text:?}");
    }

    /// The judge is the parser that browsers use, and the plainer split that many libraries make.
    #[test]
    fn a_known_url_leads_to_the_known_host(
        start in select(&["https://", "https://", "HTTP://", "https:", "https:/", "//", ""][..]),
        before in spelled(&["evil.test", "docs.test", "@", ":", "\\", "/", "#", "?", ".", "%40", "\t", "\n", "。"], 3),
        after in spelled(&["evil.test", "docs.test", "@", ":", "80", "\\", "/", "#", "?", ".", "%2f", "\t", "\n", ","], 3),
    ) {
        let text = format!("{start}{before}docs.test{after}");
        if is_known("https://docs.test", &json!({"url": text})) {
            let text = text.trim();
            let whole = if text.contains("://") { text.to_owned() } else { format!("https://{text}") };
            if let Ok(url) = url::Url::parse(&whole) {
                let host = url.host_str().unwrap_or_default();
                // A comma makes a list of hosts, or else a name that nobody can own.
                for host in host.split(',').map(|host| host.trim_end_matches('.')) {
                    prop_assert!(host == "docs.test" || !host.ends_with(".test"), "{text:?}");
                }
                prop_assert!(!host.contains("evil"), "{text:?}");
            }
            let authority = whole.split_once("://").unwrap().1.split(['/', '?', '#']).next().unwrap();
            prop_assert!(!authority.rsplit('@').next().unwrap().contains("evil"), "{text:?}");
        }
    }

    #[test]
    fn any_text_is_read_without_a_panic(
        text in spelled(&["https", "tel", ":", "//", "é", "字", "@", "?", "\\", "u", "1", ".", " ", "<", ">", ",", "+", "#"], 9),
    ) {
        is_known(&text, &json!({"to": text, "url": text, "other": text, "repo": text, "raw": text, "params": text}));
        SeenQueries::default().note(1, &text);
        excerpt_around(&text, "é");
        prop_assert!(to_remember(&text).ok().is_none_or(|value| !value.is_empty()));
    }
}
