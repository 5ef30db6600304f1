//! A server's tools, each kept as the text that it sent.

use std::collections::HashSet;
use std::sync::{Arc, OnceLock};

use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::client::Client;
use super::transport::param_headers;
use crate::api::{Error, ErrorCode, FieldError, Result, Risk, ToolDetail, ToolList, ToolSummary};
use crate::config::MAX_BYTES;
use crate::json;
use crate::schema::Schema;
use crate::store::StoredCatalog;
use crate::text::excerpt;

const MAX_TOOLS: usize = 20_000;
const MAX_PAGES: usize = 2_000;
const MAX_NOTICES: usize = 20;

#[derive(Debug)]
pub(crate) struct Tool {
    pub summary: ToolSummary,
    pub definition: Box<RawValue>,
    hash: OnceLock<String>,
    schema: OnceLock<Schema>,
    output_schema: OnceLock<Option<Schema>>,
}

impl Tool {
    fn read(definition: Box<RawValue>, value: &Value) -> Option<Self> {
        let text = |value: &Value| value.as_str().filter(|text| !text.is_empty()).map(str::to_owned);
        let hints = &value["annotations"];
        let risk = match (hints["readOnlyHint"].as_bool(), hints["destructiveHint"].as_bool()) {
            // The specification gives destructiveHint no meaning here, and some SDKs always send it as true.
            (Some(true), _) => Risk::ReadOnly,
            (_, Some(false)) => Risk::Writes,
            (_, Some(true)) => Risk::Destructive,
            (_, None) => Risk::Undeclared,
        };
        let summary = ToolSummary {
            name: text(&value["name"])?,
            title: text(&value["title"]).or_else(|| text(&hints["title"])),
            description: text(&value["description"]).unwrap_or_default(),
            risk,
        };
        Some(Self::new(summary, definition))
    }

    fn new(summary: ToolSummary, definition: Box<RawValue>) -> Self {
        Self { summary, definition, hash: OnceLock::new(), schema: OnceLock::new(), output_schema: OnceLock::new() }
    }

    fn value(&self) -> Value {
        serde_json::from_str(self.definition.get()).expect("it parsed when it was listed")
    }

    pub fn hash(&self) -> &str {
        self.hash.get_or_init(|| json::hash(&self.value()))
    }

    /// A tool with no usable schema takes any object.
    pub fn input_schema(&self) -> Value {
        Some(self.value()["inputSchema"].take()).filter(Value::is_object).unwrap_or_else(|| json!({"type": "object"}))
    }

    pub fn check(&self, arguments: &Value) -> Vec<FieldError> {
        self.schema.get_or_init(|| Schema::for_tool(&self.input_schema())).check(arguments)
    }

    /// How a result breaks the tool's `outputSchema`. An error result need not follow it.
    pub fn check_output(&self, result: &str) -> Vec<FieldError> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Output {
            #[serde(default)]
            is_error: Value,
            /// `None` when absent, since null is a value that a schema may allow.
            #[serde(default, deserialize_with = "present")]
            structured_content: Option<Value>,
        }
        fn present<'de, D: serde::Deserializer<'de>>(field: D) -> Result<Option<Value>, D::Error> {
            Value::deserialize(field).map(Some)
        }
        let compile = || self.value().get("outputSchema").filter(|schema| schema.is_object()).map(Schema::for_tool);
        let Some(schema) = self.output_schema.get_or_init(compile) else { return Vec::new() };
        match serde_json::from_str::<Output>(result).ok().filter(|output| output.is_error != true) {
            None => Vec::new(),
            Some(Output { structured_content: Some(content), .. }) => schema.check(&content),
            Some(_) => {
                let message = "The tool has an output schema, but the result has no structured content.".into();
                vec![FieldError { path: String::new(), message }]
            }
        }
    }

    pub fn detail(&self) -> ToolDetail {
        let fields: IndexMap<String, &RawValue> = serde_json::from_str(self.definition.get()).unwrap_or_default();
        let schema = fields.get("inputSchema").map(|schema| schema.get()).filter(|schema| schema.starts_with('{'));
        ToolDetail {
            summary: self.summary.clone(),
            input_schema: schema.map_or_else(|| self.input_schema().to_string(), str::to_owned),
            definition: self.definition.get().to_owned(),
        }
    }
}

#[derive(Debug, Default)]
pub(crate) struct Catalog {
    pub tools: IndexMap<String, Arc<Tool>>,
    notices: Vec<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Page {
    tools: Option<Vec<Box<RawValue>>>,
    #[serde(default)]
    next_cursor: Value,
}

impl Catalog {
    /// Reads every page. Past a limit, or if a later page fails, what was read is kept, with a notice.
    pub async fn fetch(client: &Client) -> Result<Self> {
        let mut catalog = Self::default();
        if !client.offers("tools") {
            return Ok(catalog);
        }
        let (mut cursor, mut cursors_seen, mut bytes) = (Value::Null, HashSet::new(), 0);
        let cut = 'pages: loop {
            let page = match read_page(client, &cursor).await {
                Ok(page) => page,
                Err(error) if cursor.is_null() || error.code != ErrorCode::Server => return Err(error),
                Err(error) => break Some(format!("a later page failed. {error}")),
            };
            for definition in page.tools.unwrap_or_default() {
                bytes += definition.get().len();
                if catalog.tools.len() == MAX_TOOLS || bytes > MAX_BYTES {
                    break 'pages Some("it passed the limit of 20,000 tools or 64 MiB.".to_owned());
                }
                catalog.add(definition, client.mirrors_arguments());
            }
            cursor = page.next_cursor;
            if cursor.is_null() {
                break None;
            } else if !cursors_seen.insert(json::hash(&cursor)) {
                break Some("the server gave the same page cursor twice.".to_owned());
            } else if cursors_seen.len() == MAX_PAGES {
                break Some("it passed the limit of 2,000 pages.".to_owned());
            }
        };
        catalog.notices.extend(cut.map(|why| format!("The list may be incomplete: {why}")));
        Ok(catalog)
    }

    fn add(&mut self, definition: Box<RawValue>, check_headers: bool) {
        let beginning = excerpt(definition.get(), 80).into_owned();
        let value: Value = serde_json::from_str(definition.get()).unwrap_or_default();
        let Some(tool) = Tool::read(definition, &value) else {
            return self.notice(format!("A tool was left out, as it has no name or cannot be read: {beginning}"));
        };
        let name = excerpt(&tool.summary.name, 80).into_owned();
        if check_headers && let Err(why) = param_headers::declared(&value["inputSchema"]) {
            return self.notice(format!("{name} was left out: {why}."));
        }
        match self.tools.get(&tool.summary.name) {
            None => drop(self.tools.insert(tool.summary.name.clone(), Arc::new(tool))),
            Some(first) if first.hash() == tool.hash() => {}
            // Which one the server would run is unknown, so neither's hints count.
            Some(first) => {
                let summary = ToolSummary { risk: Risk::Undeclared, ..first.summary.clone() };
                let doubted = Tool::new(summary, first.definition.clone());
                self.tools.insert(tool.summary.name, Arc::new(doubted));
                self.notice(format!("{name} is defined twice. The first is shown, and treated as destructive."));
            }
        }
    }

    fn notice(&mut self, text: String) {
        match self.notices.len() {
            ..MAX_NOTICES if !self.notices.contains(&text) => self.notices.push(text),
            MAX_NOTICES => self.notices.push("More tools have such problems.".into()),
            _ => {}
        }
    }

    pub fn tool(&self, server: &str, name: &str) -> Result<Arc<Tool>> {
        self.tools.get(name).cloned().ok_or_else(|| {
            Error::invalid(format!("{server} has no tool named {name}."))
                .hint(format!("`wicket tools {}` lists its tools.", shell_words::quote(server)))
        })
    }

    pub fn list(&self) -> ToolList {
        ToolList {
            tools: self.tools.values().map(|tool| tool.summary.clone()).collect(),
            notices: self.notices.clone(),
        }
    }

    pub fn to_stored(&self) -> StoredCatalog {
        let definitions: Vec<_> = self.tools.values().map(|tool| &tool.definition).collect();
        StoredCatalog { tools: json::text(&definitions), notices: json::text(&self.notices) }
    }

    pub fn from_stored(stored: &StoredCatalog) -> Self {
        let mut catalog = Self::default();
        let definitions: Vec<Box<RawValue>> = serde_json::from_str(&stored.tools).unwrap_or_default();
        definitions.into_iter().for_each(|definition| catalog.add(definition, false));
        catalog.notices = serde_json::from_str(&stored.notices).unwrap_or_default();
        catalog
    }
}

impl PartialEq for Catalog {
    fn eq(&self, other: &Self) -> bool {
        let same =
            |(a, b): (&Arc<Tool>, &Arc<Tool>)| a.definition.get() == b.definition.get() && a.summary == b.summary;
        self.notices == other.notices
            && self.tools.len() == other.tools.len()
            && self.tools.values().zip(other.tools.values()).all(same)
    }
}

async fn read_page(client: &Client, cursor: &Value) -> Result<Page> {
    let params = if cursor.is_null() { json!({}) } else { json!({"cursor": cursor}) };
    let result = client.request("tools/list", &params).await?;
    serde_json::from_str(&client.exchange.log.masks.json(result.get()))
        .map_err(|cause| Error::new(ErrorCode::Server, format!("The server's list of tools cannot be read: {cause}.")))
}
