//! Commands for resources, templates, prompts and icons.

use std::sync::Arc;

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use wicket_base::{Error, ErrorCode, Result};
use wicket_mcp::items::{ArgumentValues, Item, ItemId, ItemKind, PromptList, ResourceList};
use wicket_mcp::template;

use crate::commands::commands;
use crate::servers::types::{Completions, ResourceContents, ServerState};
use crate::servers::{Connection, Servers};
use crate::sessions::Session;

const MAX_COMPLETIONS: usize = 100;

commands! {
    Servers:
    list_resources(server: String) -> ResourceList;
    list_prompts(server: String) -> PromptList;
    refresh_lists(server: String) -> ();
    read_resource(server: String, uri: String) -> ResourceContents;
    expand_template(template: String, values: ArgumentValues) -> String;
    watch_resource(server: String, uri: String, watched: bool) -> ();
    get_prompt(server: String, prompt: String, values: ArgumentValues) -> String;
    complete(server: String, item: ItemId, argument: String, values: ArgumentValues) -> Completions;
    get_icon(server: String, item: Option<ItemId>, dark: bool) -> Option<String>;
}

impl Servers {
    /// Lists resources and templates. A stopped server is not started, and its stored list is used.
    pub async fn list_resources(&self, server: String) -> Result<ResourceList> {
        Ok(self.get(&server)?.resource_catalog_to_show(&self.acting(&server)).await?.resources())
    }

    /// Lists prompts. A stopped server is not started, and its stored list is used.
    pub async fn list_prompts(&self, server: String) -> Result<PromptList> {
        Ok(self.get(&server)?.resource_catalog_to_show(&self.acting(&server)).await?.prompts())
    }

    /// Each item of a kind, as the server sent it.
    pub async fn definitions(&self, server: &str, kind: ItemKind) -> Result<Vec<Box<RawValue>>> {
        if kind == ItemKind::Tool {
            return self.tool_definitions(server).await;
        }
        let resource_catalog = self.get(server)?.resource_catalog_to_show(&self.acting(server)).await?;
        Ok(resource_catalog.of_kind(kind).map(|entry| entry.definition.clone()).collect())
    }

    /// Starts the server if need be, and lists everything again.
    pub async fn refresh_lists(&self, server: String) -> Result<()> {
        let live = self.live(&server, &self.acting(&server)).await?;
        self.masked(futures::try_join!(live.catalog(true), live.resource_catalog(true))).map(drop)
    }

    /// Reads any URI, listed or not. It starts the server if need be.
    pub async fn read_resource(&self, server: String, uri: String) -> Result<ResourceContents> {
        self.read_resource_in(&self.acting(&server), &server, &uri).await
    }

    pub(crate) async fn read_resource_in(
        &self,
        session: &Arc<Session>,
        server: &str,
        uri: &str,
    ) -> Result<ResourceContents> {
        let live = self.live_offering(session, server, "resources").await?;
        let result = self.fetch(&live, "resources/read", json!({"uri": uri})).await?;
        Ok(ResourceContents { size: content_size(&result), result })
    }

    /// The URI that a template makes of these values.
    pub async fn expand_template(&self, template: String, values: ArgumentValues) -> Result<String> {
        template::expand(&template, &values)
    }

    /// While a resource is watched, its changes come as `resource_updated` events.
    pub async fn watch_resource(&self, server: String, uri: String, watched: bool) -> Result<()> {
        if !watched {
            return self.masked(self.get(&server)?.window_instance().unwatch(&uri).await);
        }
        let live = self.live(&server, &self.acting(&server)).await?;
        if !live.client.features().subscriptions {
            return Err(Error::invalid(format!("{server} does not announce changes to its resources."))
                .hint("Read the resource again to see whether it has changed."));
        }
        self.masked(live.watch(&uri).await)
    }

    /// Returns the prompt's MCP result object as JSON text. It starts the server if need be.
    pub async fn get_prompt(&self, server: String, prompt: String, values: ArgumentValues) -> Result<String> {
        self.get_prompt_in(&self.acting(&server), &server, &prompt, values).await
    }

    pub(crate) async fn get_prompt_in(
        &self,
        session: &Arc<Session>,
        server: &str,
        prompt: &str,
        values: ArgumentValues,
    ) -> Result<String> {
        let live = self.live_offering(session, server, "prompts").await?;
        let resource_catalog = self.masked(live.resource_catalog(false).await)?;
        let Some(Item::Prompt(summary)) = resource_catalog.get(ItemKind::Prompt, prompt).map(|entry| &entry.item)
        else {
            return Err(Error::invalid(format!("{server} has no prompt named {prompt}."))
                .hint(format!("`wicket prompts {}` lists its prompts.", shell_words::quote(server))));
        };
        let params = json!({"name": prompt, "arguments": values.checked_against(&summary.arguments)?});
        self.fetch(&live, "prompts/get", params).await
    }

    /// Suggestions for one argument of a prompt or template. `values` is the whole form, that argument included.
    pub async fn complete(
        &self,
        server: String,
        item: ItemId,
        argument: String,
        values: ArgumentValues,
    ) -> Result<Completions> {
        self.complete_in(&self.acting(&server), &server, item, &argument, values).await
    }

    /// An instance that is asleep is started. One that is off or has failed suggests nothing.
    pub(crate) async fn complete_in(
        &self,
        session: &Arc<Session>,
        server: &str,
        item: ItemId,
        argument: &str,
        values: ArgumentValues,
    ) -> Result<Completions> {
        let reference = match item.kind {
            ItemKind::Prompt => json!({"type": "ref/prompt", "name": item.key}),
            ItemKind::Template => json!({"type": "ref/resource", "uri": item.key}),
            _ => return Err(Error::invalid("Only prompts and templates have completion.")),
        };
        let server = self.get(server)?;
        if !matches!(server.state_for(session), ServerState::Asleep | ServerState::Starting { .. } | ServerState::Ready)
        {
            return Ok(Completions::default());
        }
        let live = self.masked(server.connect_for(session).await)?;
        let mut others = values.given();
        let typed = others.shift_remove(argument).unwrap_or_default();
        let params =
            json!({"ref": reference, "argument": {"name": argument, "value": typed}, "context": {"arguments": others}});
        let Some(result) = self.masked(live.client.complete(&params).await)? else { return Ok(Completions::default()) };
        let result: Value = serde_json::from_str(&self.deps.secrets.masks.json(result.get())).unwrap_or_default();
        let mut offered = result["completion"]["values"].as_array().into_iter().flatten().filter_map(Value::as_str);
        let values = offered.by_ref().take(MAX_COMPLETIONS).map(str::to_owned).collect();
        Ok(Completions { values, has_more: result["completion"]["hasMore"] == true || offered.next().is_some() })
    }

    /// A `data:` URL for an image element: the icon of an item, or else of the server. `None` if none is usable.
    pub async fn get_icon(&self, server: String, item: Option<ItemId>, dark: bool) -> Result<Option<String>> {
        let session = self.acting(&server);
        let server = self.get(&server)?;
        let icons_in = |definition: &RawValue| {
            serde_json::from_str::<Value>(definition.get())
                .ok()
                .and_then(|mut value| Some(value.get_mut("icons")?.take()))
        };
        let icons = match item {
            None => Some(server.resource_catalog_to_show(&session).await?.icons.clone()),
            Some(ItemId { kind: ItemKind::Tool, key }) => {
                server.catalog_for(&session).await?.tools.get(&key).and_then(|tool| icons_in(&tool.definition))
            }
            Some(ItemId { kind, key }) => {
                server.resource_catalog_for(&session).await?.get(kind, &key).and_then(|it| icons_in(&it.definition))
            }
        };
        let live = server.instances().iter().find_map(|instance| instance.live());
        let remote = live.as_ref().and_then(|live| live.client.remote());
        Ok(server.icons.choose(&icons.unwrap_or_default(), dark, remote).await)
    }

    async fn live_offering(&self, session: &Arc<Session>, server: &str, capability: &str) -> Result<Arc<Connection>> {
        let live = self.live(server, session).await?;
        if live.client.offers(capability) {
            Ok(live)
        } else {
            Err(Error::invalid(format!("{server} has no {capability}.")))
        }
    }

    pub(crate) async fn fetch(&self, live: &Connection, method: &str, params: Value) -> Result<String> {
        let closing = || Error::new(ErrorCode::Cancelled, "Wicket is closing.");
        let result = self.deps.tasks.closing.run_until_cancelled(live.client.fetch(method, &params)).await;
        self.deps.secrets.learn_all().await;
        Ok(self.deps.secrets.masks.json(self.masked(result.ok_or_else(closing)?)?.get()).into())
    }
}

/// Counts the bytes of text and decoded data in a result. Any other part counts as the length of its JSON.
fn content_size(result: &str) -> u64 {
    #[derive(Default, Deserialize)]
    struct Contents<'a> {
        #[serde(borrow)]
        contents: Vec<&'a RawValue>,
    }
    #[derive(Deserialize)]
    struct Part {
        text: Option<String>,
        blob: Option<String>,
    }
    let size = |part: &&RawValue| match serde_json::from_str(part.get()) {
        Ok(Part { text: Some(text), .. }) => text.len(),
        Ok(Part { blob: Some(blob), .. }) => blob.trim_end_matches('=').len() * 3 / 4,
        _ => part.get().len(),
    };
    serde_json::from_str::<Contents>(result).unwrap_or_default().contents.iter().map(size).sum::<usize>() as u64
}
