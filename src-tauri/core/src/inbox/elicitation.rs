//! A server's own questions, forms and links, the same in both eras.

use std::sync::Arc;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;
use url::Url;

use super::Inbox;
use super::record::Entry;
use crate::api::{Answer, Ask, CallKind, Error, ErrorCode, FieldError, Result, Verdict};
use crate::desktop::secure_link;
use crate::json;
use crate::schema::{Schema, pointer_to};

/// Every waiting question travels in each snapshot.
const MAX_QUESTION_BYTES: usize = 1 << 20;

pub(crate) enum Elicitation {
    Form { message: String, schema: String },
    Link { message: String, url: Url },
}

/// The protocol's result.
#[derive(Serialize)]
#[serde(tag = "action", rename_all = "lowercase")]
pub(crate) enum Action {
    Accept {
        #[serde(skip_serializing_if = "Option::is_none")]
        content: Option<Box<RawValue>>,
    },
    Decline,
    Cancel,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Params {
    mode: Option<String>,
    #[serde(default)]
    message: String,
    requested_schema: Option<Box<RawValue>>,
    url: Option<String>,
}

type RawFields<'a> = IndexMap<String, &'a RawValue>;

impl Elicitation {
    pub fn read(params: Option<&RawValue>) -> Result<Self> {
        let unusable = |why: &dyn std::fmt::Display| {
            Error::new(ErrorCode::Server, format!("The server's question cannot be shown: {why}"))
        };
        let text = params.map_or("{}", RawValue::get);
        if text.len() > MAX_QUESTION_BYTES || json::too_deep(text) {
            return Err(unusable(&format!("it is past the limit of 1 MiB or {} levels.", json::MAX_DEPTH)));
        }
        let Params { mode, message, requested_schema, url } =
            serde_json::from_str(text).map_err(|cause| unusable(&cause))?;
        match (mode.as_deref(), requested_schema, url) {
            (None | Some("form"), Some(schema), _) if schema.get().starts_with('{') => {
                Ok(Self::Form { message, schema: schema.get().to_owned() })
            }
            (Some("url"), _, Some(url)) => {
                Ok(Self::Link { message, url: secure_link(&url).map_err(|cause| unusable(&cause))? })
            }
            _ => Err(unusable(&"it is neither a form with a schema nor a link.")),
        }
    }

    pub fn link(&self) -> Option<&Url> {
        match self {
            Self::Link { url, .. } => Some(url),
            Self::Form { .. } => None,
        }
    }

    pub async fn ask(&self, inbox: &Arc<Inbox>, server: &str, tool: Option<&str>) -> Result<Action> {
        let request = match self {
            Self::Form { message, .. } => serde_json::json!({"mode": "form", "message": message}),
            // The rest of such a link is often a key to the person's account.
            Self::Link { message, url } => serde_json::json!({"mode": "url", "message": message, "host": host_of(url)}),
        };
        let entry = Entry::open(inbox, CallKind::Elicitation, server, tool, &request.to_string()).await?;
        let tool = tool.map(str::to_owned);
        let ask = match self {
            Self::Form { message, schema } => Ask::Form { tool, message: message.clone(), schema: schema.clone() },
            Self::Link { message, url } => {
                let host = host_of(url);
                let punycode = crate::desktop::has_punycode(&host);
                Ask::Link { tool, message: message.clone(), url: url.to_string(), host, punycode }
            }
        };
        let action = Action::from(inbox.post(server, ask)?.answer().await);
        let verdict = match action {
            Action::Accept { .. } => Verdict::Approved,
            Action::Decline => Verdict::Denied,
            Action::Cancel => Verdict::Refused,
        };
        entry.close(verdict, Some(&json::text(&action))).await.map(|()| action)
    }
}

/// Waits until the person says that they have finished at a link.
pub(crate) async fn await_return(inbox: &Arc<Inbox>, server: &str, tool: Option<&str>, url: &Url) -> Result<Action> {
    let ask = Ask::LinkOpened { tool: tool.map(str::to_owned), url: url.to_string(), host: host_of(url) };
    Ok(inbox.post(server, ask)?.answer().await.into())
}

fn host_of(url: &Url) -> String {
    url.host_str().unwrap_or_default().to_owned()
}

impl From<Answer> for Action {
    fn from(answer: Answer) -> Self {
        match answer {
            Answer::Submit { content } => Self::Accept { content: RawValue::from_string(content).ok() },
            Answer::Proceed => Self::Accept { content: None },
            Answer::Decline | Answer::Deny { .. } => Self::Decline,
            Answer::Cancel | Answer::Allow { .. } | Answer::AllowEdited { .. } | Answer::Start { .. } => Self::Cancel,
        }
    }
}

/// The answer with its defaults filled in, or what is wrong with its fields.
pub(super) fn complete_form(schema: &str, content: &str) -> Result<Result<String, Vec<FieldError>>> {
    fn fields(text: &str) -> RawFields<'_> {
        serde_json::from_str(text).unwrap_or_default()
    }
    let given = json::Object::parse(content, "The answer")?;
    let mut answer = fields(given.raw.get());
    let properties = fields(schema).get("properties").map(|properties| fields(properties.get())).unwrap_or_default();
    // A misspelt name would otherwise send the default in silence.
    let unknown = answer.keys().filter(|name| !properties.contains_key(*name));
    let mut errors: Vec<FieldError> = unknown
        .map(|name| FieldError { path: pointer_to("", name), message: "There is no such field.".into() })
        .collect();
    for (name, property) in &properties {
        if let Some(default) = fields(property.get()).get("default").filter(|default| default.get() != "null") {
            answer.entry(name.clone()).or_insert(default);
        }
    }
    let completed = json::Object::parse(&json::text(&answer), "The answer")?;
    let schema: Value = serde_json::from_str(schema).unwrap_or_default();
    let mut broken = Schema::for_question(&schema).check(&completed.value);
    broken.retain(|error| !errors.contains(error));
    errors.extend(broken);
    Ok(if errors.is_empty() { Ok(completed.raw.get().to_owned()) } else { Err(errors) })
}
