//! Asks the person a server's elicitation, which is a form or a link, in any protocol version.

use std::sync::Arc;

use indexmap::IndexMap;
use serde_json::Value;
use serde_json::value::RawValue;
use url::Url;
use wicket_base::error::FieldError;
use wicket_base::schema::{Schema, pointer_to};
use wicket_base::{Result, json};
use wicket_mcp::input::elicitation::{Action, Elicitation};

use super::Inbox;
use super::record::QuestionRecord;
use super::server_input::ServerInput;
use super::types::{Answer, QuestionKind};
use crate::activity::types::{CallKind, Verdict};

type RawFields<'a> = IndexMap<String, &'a RawValue>;

/// Waits until the person says that they have finished at a link.
pub(crate) async fn await_return(inbox: &Arc<Inbox>, server: &str, tool: Option<&str>, url: &Url) -> Result<Action> {
    let ask = QuestionKind::LinkOpened { tool: tool.map(str::to_owned), url: url.to_string(), host: host_of(url) };
    Ok(inbox.post(server, ask)?.answer().await.into())
}

fn host_of(url: &Url) -> String {
    url.host_str().unwrap_or_default().to_owned()
}

/// Returns the answer with its defaults filled in, or the errors in its fields.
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

pub(super) async fn ask(elicitation: &Elicitation, asker: &ServerInput, tool: Option<&str>) -> Result<Action> {
    let ServerInput { inbox, server, .. } = asker;
    let request = match elicitation {
        Elicitation::Form { message, .. } => serde_json::json!({"mode": "form", "message": message}),
        // The rest of such a link is often a key to the person's account.
        Elicitation::Link { message, url } => {
            serde_json::json!({"mode": "url", "message": message, "host": host_of(url)})
        }
    };
    let record = QuestionRecord::open(asker, CallKind::Elicitation, tool, &request.to_string()).await?;
    let tool = tool.map(str::to_owned);
    let ask = match elicitation {
        Elicitation::Form { message, schema } => {
            QuestionKind::Form { tool, message: message.clone(), schema: schema.clone() }
        }
        Elicitation::Link { message, url } => {
            let host = host_of(url);
            let punycode = wicket_base::links::has_punycode(&host);
            QuestionKind::Link { tool, message: message.clone(), url: url.to_string(), host, punycode }
        }
    };
    let action = Action::from(inbox.post(server, ask)?.answer().await);
    let verdict = match action {
        Action::Accept { .. } => Verdict::Approved,
        Action::Decline => Verdict::Denied,
        Action::Cancel => Verdict::Refused,
    };
    record.close(verdict, Some(&json::text(&action))).await.map(|()| action)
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
