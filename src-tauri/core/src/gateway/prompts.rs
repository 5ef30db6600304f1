//! Routes an app's prompt and completion requests to the server that has the prompt or template.

use std::sync::Arc;

use serde_json::value::RawValue;
use serde_json::{Value, json};
use wicket_base::json;
use wicket_base::text::excerpt;
use wicket_mcp::items::ItemKind;

use super::resources::key;
use super::session::{Request, Session};
use super::wire::{Failure, INVALID_PARAMS, Params, Reply};
use crate::activity::types::CallKind;
use crate::gate::Caller;
use crate::servers::Server;
use crate::toolset::alias;

impl Session {
    async fn find_prompt(&self, wanted: &str) -> Result<(Arc<Server>, String), Failure> {
        let found = self.find_or_wait(true, || self.prompt_named(wanted)).await?;
        found.ok_or_else(|| Failure::new(INVALID_PARAMS, format!("There is no prompt named {}.", excerpt(wanted, 200))))
    }

    async fn prompt_named(&self, wanted: &str) -> wicket_base::Result<Option<(Arc<Server>, String)>> {
        for server in self.servers() {
            let resource_catalog = server.resource_catalog_for(&self.connection.session).await?;
            let mut names = resource_catalog.of_kind(ItemKind::Prompt).map(|entry| key(&entry.item));
            if let Some(name) = names.find(|name| alias(&server.name, name) == wanted) {
                return Ok(Some((server, name.to_owned())));
            }
        }
        Ok(None)
    }

    pub async fn get_prompt(&self, request: &Request) -> Reply {
        let (server, name) = self.find_prompt(&request.params.name).await?;
        let arguments =
            json::Object::parse(request.params.arguments.as_deref().map_or("{}", RawValue::get), "The arguments")?;
        request.server.get_or_init(|| server.name.clone());
        let params = request.params.with_meta(json!({"name": name, "arguments": arguments.value}));
        let caller = Caller::for_app(self.connection.clone());
        Ok(self
            .gateway
            .deps
            .gate
            .fetch(&caller, &server.name, CallKind::Prompt, &params, &request.client_cancel)
            .await?)
    }

    pub async fn complete(&self, params: &Params) -> Reply {
        let (server, reference) = match (params.reference["name"].as_str(), params.reference["uri"].as_str()) {
            (Some(name), None) => {
                let (server, name) = self.find_prompt(name).await?;
                (server, json!({"type": "ref/prompt", "name": name}))
            }
            (_, Some(uri)) => {
                let (server, uri) = self.locate(uri, true).await?;
                (server, json!({"type": "ref/resource", "uri": uri}))
            }
            (None, None) => return Err(Failure::new(INVALID_PARAMS, "ref names no prompt and no template.")),
        };
        let mut asked = params.with_meta(json!({"ref": reference, "argument": params.argument}));
        if params.context != Value::Null {
            asked["context"] = params.context.clone();
        }
        let masks = &self.gateway.deps.secrets.masks;
        let is_denied = self.gateway.deps.gate.denies_server(&self.connection, &server.name).await?;
        let result = if is_denied {
            None
        } else {
            async { server.connect_for(&self.connection.session).await?.client.complete(&asked).await }
                .await
                .map_err(|error| masks.error(error))?
        };
        Ok(masks.json(result.as_deref().map_or(r#"{"completion":{"values":[]}}"#, RawValue::get)).into_owned())
    }
}
