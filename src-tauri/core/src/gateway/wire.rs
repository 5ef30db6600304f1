//! JSON-RPC from the serving side, in both eras. Arguments and results stay text.

use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use crate::api::{Error, ErrorCode};
use crate::json;
use crate::servers::client::{LEGACY_VERSIONS, MODERN_VERSION};

pub(super) const INVALID_REQUEST: i64 = -32600;
pub(super) const INVALID_PARAMS: i64 = -32602;
pub(super) const UNSUPPORTED_VERSION: i64 = -32022;
const PARSE_ERROR: i64 = -32700;
const INTERNAL_ERROR: i64 = -32603;
const VERSION_KEY: &str = "io.modelcontextprotocol/protocolVersion";
const CAPABILITIES_KEY: &str = "io.modelcontextprotocol/clientCapabilities";

/// A result as JSON text, or why there is none.
pub(super) type Reply = Result<String, Failure>;
pub(super) type Fields = IndexMap<String, Box<RawValue>>;

#[derive(Deserialize)]
pub(super) struct Incoming {
    pub id: Option<Value>,
    pub method: Option<String>,
    pub result: Option<Box<RawValue>>,
    params: Option<Box<RawValue>>,
}

/// The parameters of every method that the gateway has.
#[derive(Clone, Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub(super) struct Params {
    pub name: String,
    pub uri: String,
    pub arguments: Option<Box<RawValue>>,
    pub cursor: Option<String>,
    pub request_id: Value,
    pub request_state: Option<String>,
    pub input_responses: Option<Fields>,
    pub protocol_version: String,
    pub capabilities: Value,
    pub notifications: Value,
    #[serde(rename = "ref")]
    pub reference: Value,
    pub argument: Value,
    pub context: Value,
    #[serde(rename = "_meta")]
    pub meta: Value,
}

impl Incoming {
    pub fn read(text: &str) -> Result<Self, Failure> {
        if text.trim_start().starts_with('[') {
            return Err(Failure::new(INVALID_REQUEST, "Batches are not supported. Send each message by itself."));
        }
        serde_json::from_str(text).map_err(|cause| Failure::new(PARSE_ERROR, format!("That is not JSON-RPC: {cause}.")))
    }

    pub fn params(&self) -> Result<Params, Failure> {
        serde_json::from_str(self.params.as_deref().map_or("{}", RawValue::get))
            .map_err(|cause| Failure::new(INVALID_PARAMS, format!("The parameters cannot be read: {cause}.")))
    }
}

impl Params {
    /// Only a modern request names one.
    pub fn version(&self) -> Option<&str> {
        self.meta[VERSION_KEY].as_str().filter(|version| !LEGACY_VERSIONS.contains(version))
    }

    pub fn modern_capabilities(&self) -> &Value {
        &self.meta[CAPABILITIES_KEY]
    }

    pub fn check_era(&self) -> Result<(), Failure> {
        match self.version() {
            Some(requested) if requested != MODERN_VERSION => Err(Failure {
                data: Some(json!({"requested": requested, "supported": versions()})),
                ..Failure::new(UNSUPPORTED_VERSION, "Unsupported protocol version")
            }),
            Some(_) if !self.modern_capabilities().is_object() => {
                Err(Failure::new(INVALID_PARAMS, format!("_meta lacks {CAPABILITIES_KEY}.")))
            }
            _ => Ok(()),
        }
    }
}

pub(super) fn versions() -> Vec<&'static str> {
    [MODERN_VERSION].into_iter().chain(LEGACY_VERSIONS).collect()
}

pub(super) struct Failure {
    code: i64,
    message: String,
    data: Option<Value>,
}

impl Failure {
    pub fn new(code: i64, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), data: None }
    }

    /// As the reply to the request with this id.
    pub fn to(self, id: &Value) -> Outgoing {
        let mut error = json!({"code": self.code, "message": self.message});
        if let Some(data) = self.data {
            error["data"] = data;
        }
        let text = json!({"jsonrpc": "2.0", "id": id, "error": error}).to_string();
        Outgoing { text, is_reply: true, error: Some(self.code) }
    }
}

/// Without the hint, which tells a person how to lift a refusal and must not tell a model.
impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::new(if error.code == ErrorCode::Invalid { INVALID_PARAMS } else { INTERNAL_ERROR }, error.message)
    }
}

pub(super) struct Outgoing {
    /// On one line.
    pub text: String,
    pub is_reply: bool,
    pub error: Option<i64>,
}

impl Outgoing {
    pub fn result(id: &Value, result: &str) -> Self {
        let mut text = format!(r#"{{"jsonrpc":"2.0","id":{id},"result":{result}}}"#);
        // In JSON, a line break can only be white space.
        if text.contains('\n') || text.contains('\r') {
            text = text.replace(['\n', '\r'], " ");
        }
        Self { text, is_reply: true, error: None }
    }

    pub fn notification(method: &str, params: Value) -> Self {
        let text = json!({"jsonrpc": "2.0", "method": method, "params": params}).to_string();
        Self { text, is_reply: false, error: None }
    }

    pub fn request(id: &str, method: &str, params: &RawValue) -> Self {
        let (id, params): (_, String) = (json::text(id), json::tokens(params.get()).collect());
        let text = format!(r#"{{"jsonrpc":"2.0","id":{id},"method":"{method}","params":{params}}}"#);
        Self { text, is_reply: false, error: None }
    }
}

/// The members of an object, each as the text that it was.
pub(super) fn fields(object: &str) -> Fields {
    serde_json::from_str(object).unwrap_or_default()
}

/// Adds what the modern era demands of a result. What an app may see can change at any moment, so it keeps nothing.
pub(super) fn modern(result: &str, is_cacheable: bool) -> String {
    let mut fields = fields(result);
    fields.entry("resultType".into()).or_insert_with(|| json::raw("complete"));
    if is_cacheable {
        fields.insert("ttlMs".into(), json::raw(&0));
        fields.insert("cacheScope".into(), json::raw("private"));
    }
    json::text(&fields)
}

pub(super) fn list(field: &str, definitions: &[Fields]) -> String {
    format!(r#"{{"{field}":{}}}"#, json::text(definitions))
}

pub(super) fn tool_text(text: &str, is_error: bool) -> String {
    json!({"content": [{"type": "text", "text": text}], "isError": is_error}).to_string()
}
