//! The views that are open, and the pages that the window serves for them.

pub(crate) mod commands;
mod network;
mod resource;
mod store;
pub(crate) mod types;

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use parking_lot::Mutex;
use serde_json::json;
use url::{Position, Url};
use wicket_base::mask::Mask;
use wicket_base::{Error, ErrorCode, Result, json};

use self::resource::Resource;
use self::types::{Purpose, Site};
use crate::activity::CallLog;
use crate::db::Db;
use crate::desktop::Desktop;
use crate::gate::{Gate, ViewConnection};
use crate::inbox::Inbox;
use crate::servers::Servers;
use crate::sessions::Sessions;

/// The URL scheme that the window serves views on.
pub const VIEW_SCHEME: &str = "wicket-view";

const REPORT_INPUT: &str = include_str!("report-input.js");

pub struct ViewPage {
    pub html: String,
    /// The value of the `Content-Security-Policy` header.
    pub policy: String,
    /// The value of the `Connection-Allowlist` header.
    allowlist: String,
}

impl ViewPage {
    /// The body of a "not found" response, for an address that no open view has.
    pub fn missing() -> Self {
        Self { html: String::new(), policy: "default-src 'none'; sandbox".into(), allowlist: network::allowlist(&[]) }
    }

    /// The HTTP headers that the page must be served with.
    pub fn headers(&self) -> [(&'static str, &str); 5] {
        [
            ("content-type", "text/html; charset=utf-8"),
            ("content-security-policy", &self.policy),
            ("connection-allowlist", &self.allowlist),
            ("cache-control", "no-store"),
            ("x-dns-prefetch-control", "off"),
        ]
    }
}

pub(crate) struct View {
    pub connection: Arc<ViewConnection>,
    pub resource: Resource,
    pub is_accepted: AtomicBool,
    /// The view's id. It is secret, so that no other view can load this one's page.
    pub id: String,
    /// Marks the reports of `report-input.js`. Unlike `id`, it is hidden from the view itself.
    pub input_token: String,
    /// The page's host name. Each view of each server has its own origin, and so its own storage.
    host: String,
}

impl View {
    pub fn new(connection: ViewConnection, resource: Resource, is_accepted: bool) -> Self {
        let origin = json::hash(&json!([connection.server, connection.target_hash, connection.uri]));
        Self {
            connection: Arc::new(connection),
            resource,
            is_accepted: is_accepted.into(),
            id: uuid::Uuid::new_v4().simple().to_string(),
            input_token: uuid::Uuid::new_v4().simple().to_string(),
            host: format!("{}.view.localhost", &origin[..32]),
        }
    }

    pub fn url(&self) -> String {
        // WebView2 has no custom schemes. It is given them in this form, which the handler never sees.
        let start = if cfg!(windows) { format!("http://{VIEW_SCHEME}.") } else { format!("{VIEW_SCHEME}://") };
        format!("{start}{}/{}", self.host, self.id)
    }

    /// The server's page, after a script that must run before any of its own.
    fn html(&self) -> String {
        let page = self.resource.html.trim_start_matches('\u{feff}');
        // A doctype counts only ahead of every element, so the page's own has to be repeated.
        let has_doctype = page.as_bytes().windows(9).take(4096).any(|text| text.eq_ignore_ascii_case(b"<!doctype"));
        let doctype = if has_doctype { "<!doctype html>" } else { "" };
        let script = REPORT_INPUT.replace("INPUT_TOKEN", &self.input_token);
        format!("{doctype}<script>{script}</script>{page}")
    }

    fn open_sites(&self) -> &[Site] {
        if self.is_accepted.load(Relaxed) { &self.resource.sites } else { &[] }
    }
}

#[derive(Default)]
pub(crate) struct OpenViews(Mutex<HashMap<String, Arc<View>>>);

impl OpenViews {
    pub fn add(&self, view: View) {
        self.0.lock().insert(view.id.clone(), Arc::new(view));
    }

    pub fn get(&self, id: &str) -> Result<Arc<View>> {
        self.0.lock().get(id).cloned().ok_or_else(|| Error::new(ErrorCode::Cancelled, "The view has been closed."))
    }

    /// Closes the matching views and withdraws their questions. Calls that are already running continue.
    pub fn close(&self, matches: impl Fn(&View) -> bool) {
        self.0.lock().extract_if(|_, view| matches(view)).for_each(|(_, view)| view.connection.closed.cancel());
    }

    pub fn page(&self, url: &Url) -> Option<ViewPage> {
        let view = self.get(url.path().strip_prefix('/')?).ok().filter(|view| url.host_str() == Some(&view.host))?;
        let sites = view.open_sites();
        Some(ViewPage { html: view.html(), policy: network::policy(sites), allowlist: network::allowlist(sites) })
    }

    /// Whether some open view, or a frame inside it, may load this URL. The view's own policy then decides.
    pub fn may_load(&self, url: &Url) -> bool {
        let embeds = |site: &Site| site.purpose == Purpose::Embed && network::covers(site, url);
        self.0.lock().values().any(|view| {
            matches!(url.as_str(), "about:blank" | "about:srcdoc")
                || url[..Position::AfterPath] == view.url()
                || view.open_sites().iter().any(embeds)
        })
    }
}

/// The commands that open views and carry their requests.
pub struct Views {
    pub(crate) db: Arc<Db>,
    pub(crate) calls: Arc<CallLog>,
    pub(crate) masks: Arc<Mask>,
    pub(crate) inbox: Arc<Inbox>,
    pub(crate) servers: Arc<Servers>,
    pub(crate) sessions: Arc<Sessions>,
    pub(crate) gate: Arc<Gate>,
    pub(crate) desktop: Arc<dyn Desktop>,
    pub(crate) open: OpenViews,
}
