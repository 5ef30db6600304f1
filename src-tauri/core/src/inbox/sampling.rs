//! Asks the person about a server's request to use a model. They read or write whatever goes back.

use serde_json::Value;
use serde_json::value::RawValue;
use wicket_base::{Error, ErrorCode, Result, json};
use wicket_mcp::input::sampling::Sampling;

use super::record::QuestionRecord;
use super::server_input::ServerInput;
use super::types::{Answer, QuestionKind};
use crate::activity::types::{CallKind, Verdict};

/// Returns the reply as a `CreateMessageResult`, with defaults for the fields that it leaves out.
pub(super) fn complete_reply(content: &str) -> Result<String> {
    let given = json::Object::parse(content, "The reply")?;
    let is_block = |block: &Value| block["type"].is_string();
    let blocks = &given.value["content"];
    if !is_block(blocks) && !blocks.as_array().is_some_and(|blocks| blocks.iter().all(is_block)) {
        return Err(
            Error::invalid("The reply has no content.").hint(r#"Give {"content": {"type": "text", "text": "..."}}."#)
        );
    }
    let mut fields: indexmap::IndexMap<String, Box<RawValue>> =
        serde_json::from_str(given.raw.get()).unwrap_or_default();
    for (key, default) in [("role", "assistant"), ("model", "written-by-the-user"), ("stopReason", "endTurn")] {
        fields.entry(key.into()).or_insert_with(|| json::raw(default));
    }
    Ok(json::text(&fields))
}

/// Returns the result for the server, or a `Refused` error.
pub(super) async fn ask(sampling: &Sampling, asker: &ServerInput, tool: Option<&str>) -> Result<Box<RawValue>> {
    let ask = QuestionKind::Sampling {
        tool: tool.map(str::to_owned),
        params: sampling.params.clone(),
        draft: None,
        limit: sampling.limit,
    };
    let record = QuestionRecord::open(asker, CallKind::Sampling, tool, &sampling.params).await?;
    let verdict = match asker.inbox.post(&asker.server, ask)?.answer().await {
        Answer::Submit { content } => {
            record.close(Verdict::Approved, Some(&content)).await?;
            return Ok(RawValue::from_string(content).expect("the inbox has checked it"));
        }
        Answer::Decline => Verdict::Denied,
        _ => Verdict::Refused,
    };
    record.close(verdict, None).await?;
    Err(Error::new(ErrorCode::Refused, "The request to use a model was denied."))
}
