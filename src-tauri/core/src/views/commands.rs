//! Commands for MCP Apps. The page names only the view: its server comes from the call that it was opened for.

use std::sync::atomic::Ordering::Relaxed;

use serde_json::json;
use serde_json::value::RawValue;
use url::Url;
use wicket_base::links::{has_punycode, ordinary_link};
use wicket_base::{Error, ErrorCode, Result};
use wicket_mcp::items::ItemKind;

use super::types::OpenedView;
use super::{Resource, View, ViewPage, Views, store};
use crate::activity::types::CallKind;
use crate::commands::commands;
use crate::desktop::save::{decoded, file_name, save_as};
use crate::gate::types::{CallRequest, RunStart};
use crate::gate::{Caller, ViewConnection, explain_invalid_arguments};
use crate::inbox::types::{Answer, QuestionKind, ViewRequest};

/// The size limit of a message that a view posts to the chat. The person must be able to read all of it.
const MAX_MESSAGE_BYTES: usize = 32 * 1024;

commands! {
    Views:
    open_view(call: i64) -> OpenedView;
    close_view(view: String) -> ();
    accept_view_sites(view: String) -> ();
    withdraw_view_sites(server: String) -> ();
    view_call(view: String, tool: String, arguments: String) -> i64;
    view_read(view: String, uri: String) -> String;
    view_resources(view: String) -> Vec<String>;
    view_log(view: String, message: String) -> ();
    view_open_link(view: String, url: String) -> ();
    view_save_file(view: String, name: String, base64: String) -> ();
    view_may_post(view: String, text: String) -> ();
}

impl Views {
    /// Reads the view for a call's result. It starts the server if need be, and runs no tool.
    pub async fn open_view(&self, call: i64) -> Result<OpenedView> {
        let call = self.calls.call(call).await?.call;
        let session = self.sessions.to_continue(call.session, call.chat).await?;
        let upstream = self.servers.live(&call.server, &session).await?;
        let tool = self.servers.masked(upstream.catalog(false).await)?.tool(&call.server, &call.tool)?;
        let uri = tool.view.clone().ok_or_else(|| Error::invalid(format!("{} no longer has a view.", call.tool)))?;
        let result = self.servers.fetch(&upstream, "resources/read", json!({"uri": uri})).await?;
        // A view need not be listed, so a list that fails is no reason to go without it.
        let resource_catalog = upstream.resource_catalog(false).await.ok();
        let listed =
            resource_catalog.as_ref().and_then(|resource_catalog| resource_catalog.get(ItemKind::Resource, &uri));
        let listed = listed.and_then(|entry| serde_json::from_str(entry.definition.get()).ok()).unwrap_or_default();
        let resource = Resource::read(&uri, &result, &listed)?;

        let connection = ViewConnection::new(call.server, upstream.run.entry.launch.target_hash(), uri, session);
        let accepted = store::view_sites(&self.db, &connection.server, &connection.target_hash).await?;
        let sites = resource.sites.clone();
        let definition = tool.definition.get().to_owned();
        let is_accepted = sites.iter().all(|site| accepted.contains(site));
        let view = View::new(connection, resource, is_accepted);
        let id = view.id.clone();
        let url = view.url();
        let host_version = env!("CARGO_PKG_VERSION");
        let input_token = view.input_token.clone();
        self.open.add(view);
        Ok(OpenedView { id, url, input_token, definition, sites, is_accepted, host_version })
    }

    /// Closes a view, which ends the approvals that it was given while open.
    pub async fn close_view(&self, view: String) -> Result<()> {
        self.open.close(|open| open.id == view);
        Ok(())
    }

    /// Closes every view. The window calls this when its page reloads, since the page cannot close them then.
    pub fn close_all_views(&self) {
        self.open.close(|_| true);
    }

    /// The page that the window serves at a URL of [`crate::VIEW_SCHEME`].
    pub fn view_page(&self, url: &Url) -> Option<ViewPage> {
        self.open.page(url)
    }

    /// Whether a frame may go to this URL.
    pub fn may_view_load(&self, url: &Url) -> bool {
        self.open.may_load(url)
    }

    /// Lets the server's views reach the sites that this view declares, until the server's command or URL changes.
    pub async fn accept_view_sites(&self, view: String) -> Result<()> {
        let view = self.open.get(&view)?;
        let ViewConnection { server, target_hash, .. } = &*view.connection;
        store::accept_view_sites(&self.db, server, target_hash, &view.resource.sites).await?;
        view.is_accepted.store(true, Relaxed);
        Ok(())
    }

    /// Withdraws a server's accepted sites. It closes the server's views, since a loaded page keeps its network access.
    pub async fn withdraw_view_sites(&self, server: String) -> Result<()> {
        store::forget_view_sites(&self.db, &server).await?;
        self.open.close(|view| view.connection.server == server);
        Ok(())
    }

    /// Starts a view's tool call, and returns the call's id once it is recorded.
    pub async fn view_call(&self, view: String, tool: String, arguments: String) -> Result<i64> {
        let connection = self.open.get(&view)?.connection.clone();
        let request = CallRequest::checked(connection.server.clone(), tool, arguments);
        match self.gate.begin(Caller::View(connection), request).await? {
            RunStart::Started { call } => Ok(call),
            RunStart::Invalid { errors } => Err(Error::invalid(explain_invalid_arguments(&errors))),
        }
    }

    /// Reads a resource for a view, and returns the MCP result as JSON text.
    pub async fn view_read(&self, view: String, uri: String) -> Result<String> {
        let connection = self.open.get(&view)?.connection.clone();
        let caller = Caller::View(connection.clone());
        self.gate.fetch(&caller, &connection.server, CallKind::Read, &json!({"uri": uri}), &connection.closed).await
    }

    /// Lists the resources of the view's own server, each as JSON text.
    pub async fn view_resources(&self, view: String) -> Result<Vec<String>> {
        let connection = self.open.get(&view)?.connection.clone();
        let listed = self.servers.get(&connection.server)?.resource_catalog_to_show(&connection.session).await?;
        Ok(listed.of_kind(ItemKind::Resource).map(|entry| self.masks.json(entry.definition.get()).into()).collect())
    }

    /// Adds a view's message to its server's log. `message` is the parameters of `notifications/message`, as JSON text.
    pub async fn view_log(&self, view: String, message: String) -> Result<()> {
        let message = RawValue::from_string(message).map_err(|cause| Error::invalid(format!("Bad JSON: {cause}.")))?;
        let connection = self.open.get(&view)?.connection.clone();
        self.servers.get(&connection.server)?.instance(&connection.session)?.log.push_message(&message);
        Ok(())
    }

    pub async fn view_open_link(&self, view: String, url: String) -> Result<()> {
        let url = ordinary_link(&url)?;
        let host = url.host_str().unwrap_or_default().to_owned();
        self.ask_for_view(&view, ViewRequest::Link { url: url.to_string(), punycode: has_punycode(&host), host })
            .await?;
        self.desktop.open_url(url.as_str())
    }

    pub async fn view_save_file(&self, view: String, name: String, base64: String) -> Result<()> {
        let name = file_name(&name);
        let bytes = decoded(&base64)?;
        self.ask_for_view(&view, ViewRequest::Save { name: name.clone(), size: bytes.len() }).await?;
        if save_as(&*self.desktop, &name, bytes).await? { Ok(()) } else { Err(declined()) }
    }

    /// Succeeds once the person agrees that the view may post this to the chat.
    pub async fn view_may_post(&self, view: String, text: String) -> Result<()> {
        if text.trim().is_empty() || text.len() > MAX_MESSAGE_BYTES {
            return Err(Error::invalid(format!("A message must have 1 to {MAX_MESSAGE_BYTES} bytes of text.")));
        }
        self.ask_for_view(&view, ViewRequest::Message { text }).await
    }

    async fn ask_for_view(&self, view: &str, request: ViewRequest) -> Result<()> {
        let connection = self.open.get(view)?.connection.clone();
        let _turn = connection.turn().await?;
        let question = self.inbox.post(&connection.server, QuestionKind::View { wish: request })?;
        if connection.hear(question).await == Answer::Proceed { Ok(()) } else { Err(declined()) }
    }
}

fn declined() -> Error {
    Error::new(ErrorCode::Refused, "The person did not agree.")
}
