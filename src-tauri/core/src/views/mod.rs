//! The views that are open, and the pages that the window serves for them.

mod network;
mod resource;

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use parking_lot::Mutex;
use serde_json::json;
use url::{Position, Url};

pub(crate) use self::resource::{MIME_TYPE, Resource};
use crate::api::{Error, ErrorCode, Purpose, Result, Site};
use crate::gate::Viewer;
use crate::json;

/// The URL scheme that the window serves views on.
pub const VIEW_SCHEME: &str = "wicket-view";

pub struct ViewPage {
    pub html: String,
    /// For the `Content-Security-Policy` header.
    pub policy: String,
}

pub(crate) struct View {
    pub viewer: Arc<Viewer>,
    pub resource: Resource,
    pub is_accepted: AtomicBool,
    /// Secret, so that no other view can load this one's page.
    pub id: String,
    /// Each view of each server has an origin, and so a storage, of its own.
    host: String,
}

impl View {
    pub fn new(viewer: Viewer, resource: Resource, is_accepted: bool) -> Self {
        let origin = json::hash(&json!([viewer.server, viewer.target_hash, viewer.uri]));
        Self {
            viewer: Arc::new(viewer),
            resource,
            is_accepted: is_accepted.into(),
            id: uuid::Uuid::new_v4().simple().to_string(),
            host: format!("{}.view.localhost", &origin[..32]),
        }
    }

    pub fn url(&self) -> String {
        // WebView2 has no custom schemes. It is given them in this form, which the handler never sees.
        let start = if cfg!(windows) { format!("http://{VIEW_SCHEME}.") } else { format!("{VIEW_SCHEME}://") };
        format!("{start}{}/{}", self.host, self.id)
    }

    fn open_sites(&self) -> &[Site] {
        if self.is_accepted.load(Relaxed) { &self.resource.sites } else { &[] }
    }
}

#[derive(Default)]
pub(crate) struct Views(Mutex<HashMap<String, Arc<View>>>);

impl Views {
    pub fn add(&self, view: View) {
        self.0.lock().insert(view.id.clone(), Arc::new(view));
    }

    pub fn get(&self, id: &str) -> Result<Arc<View>> {
        self.0.lock().get(id).cloned().ok_or_else(|| Error::new(ErrorCode::Cancelled, "The view has been closed."))
    }

    /// Their questions are withdrawn. Their calls that run already go on to their end.
    pub fn close(&self, is_meant: impl Fn(&View) -> bool) {
        self.0.lock().extract_if(|_, view| is_meant(view)).for_each(|(_, view)| view.viewer.closed.cancel());
    }

    pub fn page(&self, url: &Url) -> Option<ViewPage> {
        let view = self.get(url.path().strip_prefix('/')?).ok().filter(|view| url.host_str() == Some(&view.host))?;
        Some(ViewPage { html: view.resource.html.clone(), policy: network::policy(view.open_sites()) })
    }

    /// Whether some open view, or a frame inside it, may go there. Its own policy then decides.
    pub fn may_load(&self, url: &Url) -> bool {
        let embeds = |site: &Site| site.purpose == Purpose::Embed && network::covers(site, url);
        self.0.lock().values().any(|view| {
            matches!(url.as_str(), "about:blank" | "about:srcdoc")
                || url[..Position::AfterPath] == view.url()
                || view.open_sites().iter().any(embeds)
        })
    }
}
