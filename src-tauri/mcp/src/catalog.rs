//! A server's tools, each kept as the text that it sent.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use tokio::time::timeout;
use wicket_base::error::FieldError;
use wicket_base::schema::Schema;
use wicket_base::text::{excerpt, hides};
use wicket_base::{Error, Result, json};
use wicket_policy::labels::{Label, Profile};
use wicket_policy::pins::definition_hash;
use wicket_policy::signature::Signature;
use wicket_policy::tools::{Claims, Risk, Visibility};

use crate::client::{Client, Fault};
use crate::jsonrpc::METHOD_NOT_FOUND;
use crate::paging::{List, Listing, MAX_ENTRIES, Notices};
use crate::tools::{ToolDetail, ToolList, ToolSummary};
use crate::transport::param_headers;

/// How long to wait for tools that were not declared. Some servers never answer a method that they do not know.
const UNDECLARED_TIMEOUT: Duration = Duration::from_secs(10);
const TOOLS: List = List { method: "tools/list", field: "tools", noun: "tools" };

#[derive(Debug)]
pub struct Tool {
    pub summary: ToolSummary,
    pub definition: Box<RawValue>,
    /// The URI of the view that shows its results.
    pub view: Option<String>,
    pub visibility: Visibility,
    hash: OnceLock<String>,
    signature: OnceLock<Signature>,
    schema: OnceLock<Schema>,
    output_schema: OnceLock<Option<Schema>>,
}

fn hides_text(value: &Value) -> bool {
    match value {
        Value::String(text) => hides(text),
        Value::Array(items) => items.iter().any(hides_text),
        Value::Object(fields) => fields.iter().any(|(key, value)| hides(key) || hides_text(value)),
        _ => false,
    }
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
            has_icon: crate::icons::any(&value["icons"]),
            hidden_characters: hides_text(value),
        };
        let meta = &value["_meta"];
        let audience = &meta["ui"]["visibility"];
        let view = text(&meta["ui"]["resourceUri"]).or_else(|| text(&meta["ui/resourceUri"]));
        let is_for =
            |who: &str| audience.is_null() || audience.as_array().is_some_and(|all| all.iter().any(|one| one == who));
        let visibility = Visibility { models: is_for("model"), views: is_for("app") };
        Some(Self::new(summary, definition, view.filter(|uri| uri.starts_with("ui://")), visibility))
    }

    fn new(summary: ToolSummary, definition: Box<RawValue>, view: Option<String>, visibility: Visibility) -> Self {
        let (hash, signature, schema, output_schema) = Default::default();
        Self { summary, definition, view, visibility, hash, signature, schema, output_schema }
    }

    pub fn claims(&self) -> Claims<'_> {
        Claims {
            name: &self.summary.name,
            definition_hash: self.hash(),
            risk: self.summary.risk,
            visibility: self.visibility,
        }
    }

    pub fn value(&self) -> Value {
        serde_json::from_str(self.definition.get()).expect("it parsed when it was listed")
    }

    /// The hash of the definition, to which rules and approvals are bound. See [`definition_hash`].
    pub fn hash(&self) -> &str {
        self.hash.get_or_init(|| definition_hash(self.value()))
    }

    pub fn signature(&self) -> &Signature {
        self.signature.get_or_init(|| Signature::of(&self.value()))
    }

    /// The tool as Wicket takes it, with the person's label in place of its hints.
    pub fn profile<'a>(&'a self, label: &'a Label) -> Profile<'a> {
        Profile::new(&self.summary.name, self.summary.risk, self.signature(), label)
    }

    /// The schema of the arguments. A tool with no usable schema takes any object.
    pub fn input_schema(&self) -> Value {
        Some(self.value()["inputSchema"].take()).filter(Value::is_object).unwrap_or_else(|| json!({"type": "object"}))
    }

    /// Whether a legacy server runs it only as a task.
    pub fn needs_task(&self) -> bool {
        self.definition.get().contains("taskSupport") && self.value()["execution"]["taskSupport"] == "required"
    }

    pub fn check(&self, arguments: &Value) -> Vec<FieldError> {
        self.schema.get_or_init(|| Schema::for_tool(&self.input_schema())).check(arguments)
    }

    /// How a result breaks the tool's `outputSchema`. An error result need not follow it, and one with too many
    /// values is not checked.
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
        match json::decode::<Output>(result).filter(|output| output.is_error != true) {
            None => Vec::new(),
            Some(Output { structured_content: Some(content), .. }) => schema.check_received(&content),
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
pub struct Catalog {
    pub tools: IndexMap<String, Arc<Tool>>,
    notices: Notices,
}

impl Catalog {
    /// Lists the server's tools, and returns them with their `ttlMs` if the server gave one.
    pub async fn fetch(client: &Client) -> Result<(Self, Option<Duration>)> {
        let mut catalog = Self::default();
        let has_tools = client.has_tools();
        // A server that declares nothing at all has usually forgotten to declare its tools.
        if !has_tools && (client.offers("resources") || client.offers("prompts")) {
            return Ok((catalog, None));
        }
        let keep = |definition| {
            let has_room = catalog.tools.len() < MAX_ENTRIES;
            if has_room {
                catalog.add(definition, client.mirrors_arguments());
            }
            has_room
        };
        let limit = if has_tools { Duration::MAX } else { UNDECLARED_TIMEOUT };
        let listing = match timeout(limit, TOOLS.read(client, keep)).await {
            Ok(Ok(listing)) => listing,
            // The TypeScript SDK can declare tools and yet have no such method until the first tool is registered.
            Ok(Err(Fault::Rpc(error))) if error.code == METHOD_NOT_FOUND => Listing::default(),
            Ok(Err(fault)) if has_tools || !fault.is_refusal() => return Err(fault.into()),
            Ok(Err(_)) => Listing::default(),
            Err(_) => {
                let cut = "The server declares no tools, and did not list any within 10 s.";
                Listing { cut: Some(cut.into()), ttl: None }
            }
        };
        if !has_tools && !catalog.tools.is_empty() {
            client.note_undeclared_tools();
        }
        catalog.notices.0.extend(listing.cut);
        Ok((catalog, listing.ttl))
    }

    fn add(&mut self, definition: Box<RawValue>, check_headers: bool) {
        let beginning = excerpt(definition.get(), 80).into_owned();
        let value: Value = json::decode(definition.get()).unwrap_or_default();
        let Some(tool) = Tool::read(definition, &value) else {
            return self.notices.add(format!("A tool was left out, as it has no name or cannot be read: {beginning}"));
        };
        let name = excerpt(&tool.summary.name, 80).into_owned();
        if check_headers && let Err(why) = param_headers::declared(&value["inputSchema"]) {
            return self.notices.add(format!("{name} was left out: {why}."));
        }
        match self.tools.get(&tool.summary.name) {
            None => drop(self.tools.insert(tool.summary.name.clone(), Arc::new(tool))),
            Some(first) if first.hash() == tool.hash() => {}
            // Which one the server would run is unknown, so neither's hints count.
            Some(first) => {
                let summary = ToolSummary { risk: Risk::Undeclared, ..first.summary.clone() };
                let ambiguous = Tool::new(summary, first.definition.clone(), first.view.clone(), first.visibility);
                self.tools.insert(tool.summary.name, Arc::new(ambiguous));
                self.notices.add(format!("{name} is defined twice. The first is shown, and treated as destructive."));
            }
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
            notices: self.notices.0.clone(),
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

/// A catalog as the database keeps it. Both fields are JSON arrays.
pub struct StoredCatalog {
    pub tools: String,
    pub notices: String,
}
