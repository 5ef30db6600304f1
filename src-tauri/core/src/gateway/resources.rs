//! Merges the servers' resources, templates and prompts, and finds the server that owns a URI.

use std::collections::HashSet;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::json;
use url::Url;
use wicket_base::text::excerpt;
use wicket_base::{Result, json};
use wicket_mcp::items::{Item, ItemKind};

use super::repair::Repairs;
use super::session::{Request, Session};
use super::wire::{Failure, Fields, INVALID_PARAMS, RESOURCE_NOT_FOUND, Reply};
use super::{views, wire};
use crate::activity::types::CallKind;
use crate::gate::Caller;
use crate::servers::Server;
use crate::toolset::alias;

const MAX_LINKS: usize = 10_000;

/// How strongly a server claims a URI. The fields are compared in order: no rule denies the server, it lists the URI,
/// one of its results linked to the URI, and how closely one of its templates fits.
type Claim = (bool, bool, bool, Option<usize>);

/// The prefix for a URI that an earlier server has too, or that is no URL. Others keep their form, so that links work.
fn prefix(server: &str) -> String {
    let host = alias(server, "resources").to_lowercase().replace('_', "-");
    // A host has no capitals or underscores, so a hash keeps `Notes` apart from `notes`, and `a_b` from `a-b`.
    if server.contains(|letter: char| letter == '_' || letter.is_uppercase()) {
        return format!("wicket://{host}-{}/", &json::hash(server)[..8]);
    }
    format!("wicket://{host}/")
}

/// A resource's URI with its server's prefix, as the valid URL that version 1 of the Python SDK insists on.
fn prefixed_url(server: &str, own: &str) -> String {
    let prefixed = prefix(server) + own;
    Url::parse(&prefixed).map_or(prefixed, String::from)
}

/// Gives a read's contents the URI that the app asked for, where they have the server's own.
fn with_uri(result: &str, own: &str, asked: &str) -> Option<String> {
    let mut result = wire::fields(result);
    let mut contents: Vec<Fields> = serde_json::from_str(result.get("contents")?.get()).ok()?;
    for uri in contents.iter_mut().filter_map(|part| part.get_mut("uri")) {
        if json::decode::<String>(uri.get()).is_some_and(|uri| uri == own) {
            *uri = json::raw(asked);
        }
    }
    result.insert("contents".into(), json::raw(&contents));
    Some(json::text(&result))
}

pub(super) fn key(item: &Item) -> &str {
    match item {
        Item::Resource(resource) => &resource.uri,
        Item::Template(template) => &template.uri_template,
        Item::Prompt(prompt) => &prompt.name,
        Item::Tool(tool) => &tool.name,
    }
}

/// The text around a template's variables.
fn fixed_parts(template: &str) -> impl Iterator<Item = &str> {
    template.split('{').map(|part| part.split_once('}').map_or(part, |(_, text)| text))
}

/// Returns the length of a template's fixed text, if the URI contains all of that text in order.
fn fit(template: &str, uri: &str) -> Option<usize> {
    let mut parts = fixed_parts(template);
    let rest = uri.strip_prefix(parts.next()?)?;
    parts.try_fold(rest, |rest, text| Some(rest.split_once(text)?.1))?;
    Some(fixed_parts(template).map(str::len).sum())
}

impl Session {
    pub async fn list_items(&self, kind: ItemKind) -> Reply {
        let (list, key_field) = match kind {
            ItemKind::Resource => ("resources", "uri"),
            ItemKind::Template => ("resourceTemplates", "uriTemplate"),
            ItemKind::Prompt | ItemKind::Tool => ("prompts", "name"),
        };
        self.wait_for_first_items().await;
        let mut definitions = Vec::<Fields>::new();
        let mut taken = HashSet::new();
        let mut repairs = Repairs::default();
        for server in self.undenied_servers().await? {
            let resource_catalog = server.resource_catalog_for(&self.connection.session).await?;
            for entry in resource_catalog.of_kind(kind) {
                let own = key(&entry.item);
                let shown = match (kind, views::uri_for_apps(&server.name, own)) {
                    (ItemKind::Prompt, _) => alias(&server.name, own),
                    (_, Some(view)) => view,
                    (ItemKind::Resource, _) if Url::parse(own).is_err() => prefixed_url(&server.name, own),
                    _ if taken.insert(fixed_parts(own).collect::<Vec<_>>().join("{}")) => own.to_owned(),
                    _ => prefix(&server.name) + own,
                };
                let mut fields = repairs.entry(&server.name, own, &entry.definition, false);
                fields.insert(key_field.into(), json::raw(&shown));
                fields.entry("name".into()).or_insert_with(|| json::raw(own));
                definitions.push(fields);
            }
        }
        self.log_repairs(list, repairs);
        Ok(wire::list(list, &definitions))
    }

    /// Finds the server that has a resource or a template, and that server's own URI for it.
    pub async fn locate(&self, uri: &str, is_modern: bool) -> Result<(Arc<Server>, String), Failure> {
        let code = if is_modern { INVALID_PARAMS } else { RESOURCE_NOT_FOUND };
        let found = self.find_or_wait(true, || self.owner_of(uri)).await?;
        found.ok_or_else(|| Failure::new(code, format!("No server has {}.", excerpt(uri, 200))))
    }

    /// Runs `look`. If it finds nothing, waits for the servers that have never been listed and runs it again.
    pub async fn find_or_wait<T, Look>(
        &self,
        resource_catalog: bool,
        look: impl Fn() -> Look,
    ) -> wicket_base::Result<Option<T>>
    where
        Look: Future<Output = wicket_base::Result<Option<T>>>,
    {
        if let Some(found) = look().await? {
            return Ok(Some(found));
        }
        self.wait_for_first_lists(resource_catalog).await;
        look().await
    }

    async fn owner_of(&self, uri: &str) -> wicket_base::Result<Option<(Arc<Server>, String)>> {
        let linked_by = self.names.links.lock().get(uri).cloned();
        let mut best: Option<(Claim, Arc<Server>)> = None;
        // Only the server that a view's URI names may answer for it, even if the app has lost that server.
        if uri.starts_with(views::URI_START) {
            let own_uri = |server: Arc<Server>| views::own_uri(&server.name, uri).map(|own| (server, own));
            return Ok(self.servers().into_iter().find_map(own_uri));
        }
        for server in self.servers() {
            let resource_catalog = server.resource_catalog_for(&self.connection.session).await?;
            if let Some(rest) = uri.strip_prefix(&prefix(&server.name)) {
                let mut listed = resource_catalog.of_kind(ItemKind::Resource).map(|entry| key(&entry.item));
                let own = listed.find(|own| *own == rest || prefixed_url(&server.name, own) == uri);
                return Ok(Some((server, own.unwrap_or(rest).to_owned())));
            }
            let is_listed = resource_catalog
                .get(ItemKind::Resource, uri)
                .or(resource_catalog.get(ItemKind::Template, uri))
                .is_some();
            // A view need not be listed, since its tool links to it.
            let is_view = uri.starts_with(views::SCHEME)
                && server
                    .catalog_for(&self.connection.session)
                    .await?
                    .tools
                    .values()
                    .any(|tool| tool.view.as_deref() == Some(uri));
            let is_linked = is_view || linked_by.as_ref() == Some(&server.name);
            let fit = resource_catalog.of_kind(ItemKind::Template).filter_map(|entry| fit(key(&entry.item), uri)).max();
            if is_listed || is_linked || fit.is_some() {
                let is_denied = self.gateway.deps.gate.denies_server(&self.connection, &server.name).await?;
                let claim = (!is_denied, is_listed, !is_listed && is_linked, fit.filter(|_| !is_listed));
                if best.as_ref().is_none_or(|(best, _)| claim > *best) {
                    best = Some((claim, server));
                }
            }
        }
        Ok(best.map(|(_, server)| (server, uri.to_owned())))
    }

    /// Remembers which server a result's resource links belong to, since a linked resource need not be listed.
    pub fn note_links(&self, server: &str, result: &str) {
        #[derive(Default, Deserialize)]
        struct Linking {
            content: Vec<Block>,
        }
        #[derive(Deserialize)]
        struct Block {
            uri: Option<String>,
        }
        if result.contains("resource_link") {
            let blocks = serde_json::from_str::<Linking>(result).unwrap_or_default().content;
            let mut links = self.names.links.lock();
            if links.len() >= MAX_LINKS {
                links.clear();
            }
            links.extend(blocks.into_iter().filter_map(|block| Some((block.uri?, server.to_owned()))));
        }
    }

    pub async fn read_resource(&self, request: &Request) -> Reply {
        if request.params.uri == super::instructions::URI {
            return self.read_instructions().await;
        }
        let (server, uri) = self.locate(&request.params.uri, request.is_modern()).await?;
        request.server.get_or_init(|| server.name.clone());
        let params = request.params.with_meta(json!({"uri": uri}));
        let caller = Caller::for_app(self.connection.clone());
        let result = self
            .gateway
            .deps
            .gate
            .fetch(&caller, &server.name, CallKind::Read, &params, &request.client_cancel)
            .await?;
        let asked = &request.params.uri;
        Ok(if *asked == uri { result } else { with_uri(&result, &uri, asked).unwrap_or(result) })
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::{fit, prefix};

    #[test]
    fn servers_with_similar_names_get_different_prefixes() {
        assert_eq!(HashSet::from(["a-b", "a_b", "A-b", "A_b"].map(prefix)).len(), 4);
        assert_eq!(prefix("a-b"), "wicket://a-b--resources/");
    }

    #[test]
    fn a_template_fits_only_with_the_text_after_its_variables() {
        assert_eq!((fit("t://{id}/one", "t://5/two"), fit("t://{id}/two", "t://5/two")), (None, Some(8)));
    }
}
