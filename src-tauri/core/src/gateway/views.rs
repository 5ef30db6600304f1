//! Lets an app that supports MCP Apps show a server's view, and routes the calls that such a view makes.
//!
//! The app takes the gateway for one server, and a view calls its tools by their own names. So the gateway lists those
//! names for views only, lists the aliases for the model only, and puts the server's name into each view's URI.

use std::collections::HashSet;
use std::sync::Arc;

use indexmap::IndexMap;
use serde_json::Value;
use wicket_base::text::excerpt;
use wicket_base::{Result, json};
use wicket_mcp::catalog::{Catalog, Tool};
use wicket_mcp::client::VIEW_MIME_TYPE;
use wicket_models::names::portable;

use super::session::{Request, Session};
use super::wire;
use super::wire::{Failure, Fields, INVALID_PARAMS};
use crate::gate::Caller;

pub(super) const EXTENSION: &str = "io.modelcontextprotocol/ui";
pub(super) const SCHEME: &str = "ui://";
/// Every view's URI for apps starts with this, and goes on with its server's name.
pub(super) const URI_START: &str = "ui://wicket/";
/// The older spelling of `_meta.ui.resourceUri`, which the official server SDK still sends too.
const FLAT_URI_KEY: &str = "ui/resourceUri";

/// The tools that views may call, by their own names. Several servers may have a tool of one name.
pub(super) type ViewTools = IndexMap<String, Vec<(String, Arc<Tool>)>>;

fn uri_prefix(server: &str) -> String {
    format!("{URI_START}{}/", portable(server))
}

/// The URI under which apps know a server's `ui://` resource. It always names the server, because apps cache pages by
/// URI, and no server may put its page in the place of another's.
pub(super) fn uri_for_apps(server: &str, own: &str) -> Option<String> {
    own.strip_prefix(SCHEME).map(|rest| uri_prefix(server) + rest)
}

/// Reverses [`uri_for_apps`], if the URI names this server.
pub(super) fn own_uri(server: &str, uri: &str) -> Option<String> {
    uri.strip_prefix(&uri_prefix(server)).map(|rest| format!("{SCHEME}{rest}"))
}

/// Points a tool's definition at its view's URI for apps, and sets `_meta.ui.visibility` if one is given.
pub(super) fn set_meta(definition: &mut Fields, view: Option<String>, visibility: Option<&[&str]>) {
    if view.is_none() && visibility.is_none() {
        return;
    }
    let members = |object: &Fields, key: &str| object.get(key).map(|text| wire::fields(text.get())).unwrap_or_default();
    let mut meta = members(definition, "_meta");
    let mut ui = members(&meta, "ui");
    if let Some(uri) = view {
        ui.insert("resourceUri".into(), json::raw(&uri));
        meta.entry(FLAT_URI_KEY.into()).and_modify(|flat| *flat = json::raw(&uri));
    }
    if let Some(visibility) = visibility {
        ui.insert("visibility".into(), json::raw(visibility));
    }
    meta.insert("ui".into(), json::raw(&ui));
    definition.insert("_meta".into(), json::raw(&meta));
}

fn has_view(catalog: &Catalog) -> bool {
    catalog.tools.values().any(|tool| tool.view.is_some())
}

impl Session {
    /// Whether the app declared MCP Apps: in this request if it is modern, and otherwise in its handshake.
    pub fn shows_views(&self, request: &Request) -> bool {
        if request.is_modern() {
            is_declared(request.params.modern_capabilities())
        } else {
            self.legacy_capabilities.lock().as_ref().is_some_and(is_declared)
        }
    }

    /// The tools that this app's views may call. A name in `taken`, or one that reads as an alias, is left out.
    pub async fn view_tools(&self, taken: &HashSet<String>) -> Result<ViewTools> {
        let caller = Caller::for_view_in_app(self.connection.clone());
        let servers = self.servers();
        let is_alias = |name: &str| {
            taken.contains(name)
                || name.split_once("__").is_some_and(|(start, _)| servers.iter().any(|server| server.name == start))
        };
        let mut tools = ViewTools::new();
        for server in &servers {
            let catalog = server.catalog_to_show(&self.connection.session).await?;
            if !has_view(&catalog) {
                continue;
            }
            let hidden = self.gateway.deps.gate.hidden_from(&caller, &server.name, &catalog).await?;
            for (name, tool) in catalog.tools.iter().filter(|(name, _)| !hidden.contains(*name) && !is_alias(name)) {
                tools.entry(name.clone()).or_default().push((server.name.clone(), tool.clone()));
            }
        }
        Ok(tools)
    }

    /// Finds the server whose view calls a tool by its own name. The request does not say which view sent it. Where
    /// several servers have the name, it must be the only one that this connection has used, or the call is refused.
    pub async fn server_of_view_tool(&self, name: &str) -> Result<Option<String>, Failure> {
        let used = self.connection.sources();
        let mut candidates = Vec::new();
        // Denied tools and servers that the app has lost count too, so that their calls never go to another server.
        for server in self.gateway.deps.servers.all() {
            if self.sees(&server) || used.contains(&server.name) {
                let catalog = server.catalog_for(&self.connection.session).await?;
                if has_view(&catalog) && catalog.tools.contains_key(name) {
                    candidates.push(server);
                }
            }
        }
        if candidates.iter().any(|server| used.contains(&server.name)) {
            candidates.retain(|server| used.contains(&server.name));
        }
        match candidates.as_slice() {
            [] => Ok(None),
            [server] => Ok(self.sees(server).then(|| server.name.clone())),
            several => {
                let names: Vec<&str> = several.iter().map(|server| server.name.as_str()).collect();
                let message = format!(
                    "The call did not run, as {} each have a view and a tool named {}. \
                     Connect the app to one of them through a gateway with another --app name.",
                    names.join(" and "),
                    excerpt(name, 200)
                );
                Err(Failure::new(INVALID_PARAMS, message))
            }
        }
    }
}

/// Whether a client's capabilities include MCP Apps.
pub(super) fn is_declared(capabilities: &Value) -> bool {
    let mime_types = capabilities["extensions"][EXTENSION]["mimeTypes"].as_array();
    mime_types.is_some_and(|types| types.iter().any(|it| it == VIEW_MIME_TYPE))
}
