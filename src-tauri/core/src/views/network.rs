//! The sites that a view declares, and the content security policy that keeps it to them.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;
use url::Url;
use wicket_base::text::excerpt;
use wildmatch::WildMatch;

use super::types::{Purpose, Site};

/// A view may declare this many sites, since the person must be able to read the list.
const MAX_SITES: usize = 100;
const FIELDS: [(&str, Purpose); 4] = [
    ("connectDomains", Purpose::Connect),
    ("resourceDomains", Purpose::Load),
    ("frameDomains", Purpose::Embed),
    ("baseUriDomains", Purpose::Base),
];

/// Reads the sites from a view's `csp` field. The error completes a sentence whose subject is the view.
pub(super) fn declared(csp: &Value) -> Result<Vec<Site>, String> {
    let mut sites = BTreeSet::new();
    for (field, purpose) in FIELDS {
        // These two reach no network, and every view has them.
        for entry in csp[field].as_array().into_iter().flatten().filter(|it| *it != "data:" && *it != "blob:") {
            let address = entry.as_str().and_then(address).ok_or_else(|| {
                format!("declares {} in {field}, which does not name one site", excerpt(&entry.to_string(), 200))
            })?;
            sites.insert(Site { address, purpose });
            if sites.len() > MAX_SITES {
                return Err(format!("declares more than the limit of {MAX_SITES} sites"));
            }
        }
    }
    Ok(sites.into_iter().collect())
}

/// Normalizes an entry to a CSP source. It refuses one that would add a keyword, a directive or a top-level domain.
fn address(entry: &str) -> Option<String> {
    static SITE: LazyLock<Regex> = LazyLock::new(|| {
        let host = r"(?:\*\.[a-z0-9-]+\.)?[a-z0-9-]+(?:\.[a-z0-9-]+)*";
        Regex::new(&format!(r"(?i-u)^(https?://|wss?://)?({host})(:(?:[0-9]{{1,5}}|\*))?(/[\w./@%~+-]*)?$"))
            .expect("a valid pattern")
    });
    let parts = SITE.captures(entry)?;
    let part = |index| parts.get(index).map(|found| found.as_str());
    let start = [part(1).unwrap_or("https://"), &parts[2], part(3).unwrap_or_default()].concat().to_lowercase();
    // On Windows the desktop's own page and its IPC have such names.
    let is_ours = parts[2].to_lowercase().ends_with(".localhost");
    (!is_ours).then(|| start + part(4).filter(|path| *path != "/").unwrap_or_default())
}

/// Whether the URL is on the site, its path aside.
pub(super) fn covers(site: &Site, url: &Url) -> bool {
    let origin = site.address.splitn(4, '/').take(3).collect::<Vec<_>>().join("/");
    let port = url.port_or_known_default().unwrap_or_default();
    let bare = format!("{}://{}", url.scheme(), url.host_str().unwrap_or_default());
    let pattern = WildMatch::new(&origin);
    pattern.matches(&format!("{bare}:{port}")) || (url.port().is_none() && pattern.matches(&bare))
}

pub(super) fn policy(sites: &[Site]) -> String {
    let sources = |purpose| {
        let addresses = sites.iter().filter(|site| site.purpose == purpose);
        addresses.map(|site| format!(" {}", site.address)).collect::<String>()
    };
    let or_none = |purpose| Some(sources(purpose)).filter(|list| !list.is_empty()).unwrap_or(" 'none'".into());
    let (load, connect) = (sources(Purpose::Load), sources(Purpose::Connect));
    [
        "default-src 'none'".into(),
        // The page's inline scripts can do anything already, so eval gives it nothing more.
        format!("script-src 'unsafe-inline' 'unsafe-eval' data: blob:{load}"),
        format!("style-src 'unsafe-inline' data: blob:{load}"),
        format!("img-src data: blob:{load}"),
        format!("font-src data: blob:{load}"),
        format!("media-src data: blob:{load}"),
        "worker-src blob:".into(),
        format!("connect-src data: blob:{connect}"),
        format!("frame-src{}", or_none(Purpose::Embed)),
        format!("base-uri{}", or_none(Purpose::Base)),
        "form-action 'none'".into(),
        "sandbox allow-scripts allow-same-origin allow-forms".into(),
    ]
    .join("; ")
}

/// Lists the hosts that Chromium may connect to at all. A content security policy does not stop it from connecting
/// ahead of time, for a hint or a link, and a host's name can carry data. The policy still decides each request.
pub(super) fn allowlist(sites: &[Site]) -> String {
    // A URL leaves out a default port, so each host is also listed without its port.
    let with_ports = sites.iter().filter_map(|site| site.address.split('/').nth(2));
    let hosts: BTreeSet<&str> = with_ports.flat_map(|host| [host, host.split(':').next().unwrap_or(host)]).collect();
    let patterns: String = hosts.iter().map(|host| format!(r#" "*://{host}""#)).collect();
    format!("(response-origin{patterns});redirects=allow")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

    #[test]
    fn the_allowlist_has_each_declared_host_once() {
        let csp = json!({"connectDomains": ["wss://a.test:8443", "*.b.test"], "resourceDomains": ["a.test/lib/"]});
        let expected = r#"(response-origin "*://*.b.test" "*://a.test" "*://a.test:8443");redirects=allow"#;
        assert_eq!(allowlist(&declared(&csp).unwrap()), expected);
    }

    #[test]
    fn an_entry_names_one_site_or_is_refused() {
        for (entry, spelt) in [
            ("https://api.example.com/", "https://api.example.com"),
            ("CDN.example.com/npm/A@1/", "https://cdn.example.com/npm/A@1/"),
            ("wss://*.example.com:8443", "wss://*.example.com:8443"),
            ("http://localhost:*", "http://localhost:*"),
        ] {
            assert_eq!(address(entry).as_deref(), Some(spelt));
        }
        let own = ["ipc:", "tauri://localhost", "http://ipc.localhost", "http://*.view.LOCALHOST"];
        let wide = ["*", "https:", "https://*", "https://*.com", "'self'", "a.example; script-src *", "a.example,b"];
        for entry in own.into_iter().chain(wide).chain(["a.example\n", "https://a.example@b.example", "аpple.com"]) {
            assert_eq!(address(entry), None, "{entry}");
        }
    }

    #[test]
    fn a_site_is_open_only_for_its_purpose() {
        let sites = declared(&json!({"resourceDomains": ["cdn.example", "blob:"], "connectDomains": ["api.example"]}));
        let policy = policy(&sites.unwrap());
        for directive in ["img-src data: blob: https://cdn.example", "connect-src data: blob: https://api.example"] {
            assert!(policy.split("; ").any(|each| each == directive), "{policy}");
        }
        assert!(policy.contains("frame-src 'none'"));
    }

    #[test]
    fn a_site_covers_its_subdomains_only_with_a_star() {
        for (address, url, is_covered) in [
            ("https://*.example.com/embed/", "https://www.example.com/a", true),
            ("https://example.com", "https://www.example.com/", false),
            ("https://example.com", "https://example.com:444/", false),
            ("https://*.example.com", "https://other.test/.example.com", false),
            ("http://localhost:*", "http://localhost:81/", true),
        ] {
            let site = Site { address: address.into(), purpose: Purpose::Embed };
            assert_eq!(covers(&site, &url.parse().unwrap()), is_covered, "{address} {url}");
        }
    }

    proptest! {
        #[test]
        fn no_entry_adds_more_than_one_source(entry in r"(https://)?(\*\.)?[a-c.]{1,6}[a-c.:/*;,' \t\n1]{0,5}") {
            if let Ok(sites) = declared(&json!({"connectDomains": [entry]})) {
                let words = |policy: String| policy.split([' ', '\t', '\n', ';', ',', '\'']).count();
                prop_assert_eq!(words(policy(&sites)), words(policy(&[])) + 1);
            }
        }
    }
}
