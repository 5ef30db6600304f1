//! A server's library: its resources, resource templates and prompts.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::ToolSummary;
use super::commands::commands;

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ResourceSummary {
    pub uri: String,
    /// The URI, if the server gave none.
    pub name: String,
    pub title: Option<String>,
    pub description: String,
    pub mime_type: Option<String>,
    /// In bytes, as the server claims.
    pub size: Option<u64>,
    pub has_icon: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct TemplateSummary {
    pub uri_template: String,
    /// The template, if the server gave none.
    pub name: String,
    pub title: Option<String>,
    pub description: String,
    pub mime_type: Option<String>,
    /// In the template's order. Those in its query part are optional.
    pub arguments: Vec<Argument>,
    pub has_icon: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct PromptSummary {
    pub name: String,
    pub title: Option<String>,
    pub description: String,
    pub arguments: Vec<Argument>,
    pub has_icon: bool,
}

/// A text field of a prompt or a template.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct Argument {
    pub name: String,
    pub title: Option<String>,
    pub description: String,
    pub required: bool,
}

/// By argument name.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct ArgumentValues(#[ts(type = "Record<string, string>")] pub IndexMap<String, String>);

#[derive(Debug, Clone, Default, PartialEq, Serialize, TS)]
pub struct ResourceList {
    pub resources: Vec<ResourceSummary>,
    pub templates: Vec<TemplateSummary>,
    /// What was left out of the lists, and why.
    pub notices: Vec<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, TS)]
pub struct PromptList {
    pub prompts: Vec<PromptSummary>,
    /// What was left out of the list, and why.
    pub notices: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct ResourceContents {
    /// JSON text: the MCP result object, as the server sent it.
    pub result: String,
    /// Bytes of text and of decoded data, over all its parts.
    pub size: u64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ItemKind {
    Tool,
    Resource,
    Template,
    Prompt,
}

/// One thing that a server offers.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct ItemId {
    pub kind: ItemKind,
    /// The name of a tool or prompt, the URI of a resource, or the text of a template.
    pub key: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Item {
    Tool(ToolSummary),
    Resource(ResourceSummary),
    Template(TemplateSummary),
    Prompt(PromptSummary),
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct ItemHit {
    pub server: String,
    pub item: Item,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Completions {
    /// At most 100, best first.
    pub values: Vec<String>,
    pub has_more: bool,
}

commands! {
    list_resources(server: String) -> ResourceList;
    list_prompts(server: String) -> PromptList;
    refresh_lists(server: String) -> ();
    read_resource(server: String, uri: String) -> ResourceContents;
    expand_template(template: String, values: ArgumentValues) -> String;
    watch_resource(server: String, uri: String, watched: bool) -> ();
    get_prompt(server: String, prompt: String, values: ArgumentValues) -> String;
    complete(server: String, item: ItemId, argument: String, values: ArgumentValues) -> Completions;
    get_icon(server: String, item: Option<ItemId>, dark: bool) -> Option<String>;
    search_items(query: String, kinds: Vec<ItemKind>, server: Option<String>, limit: usize) -> Vec<ItemHit>;
}
