//! Merges the servers' instructions into the gateway's own.

use std::time::Duration;

use serde_json::{Value, json};
use wicket_base::Result;
use wicket_base::text::{excerpt, visible};

use super::session::Session;
use super::wire::Reply;

/// The resource that holds the same text, for an app that cuts the instructions short.
pub(super) const URI: &str = "wicket://instructions";
/// How long a handshake waits for servers that have never started. No notice can bring their instructions later.
const FIRST_START_WAIT: Duration = Duration::from_secs(5);
const MAX_BYTES_EACH: usize = 16 << 10;
const MAX_BYTES: usize = 48 << 10;
/// Claude Code keeps 4,096 characters of a server's instructions, and the gateway is one server to it.
const SURELY_READ: usize = 4000;

const INTRODUCTION: &str = "Wicket passes on the tools of several servers, each named SERVER__TOOL. What each server \
                            says of itself is quoted below, and applies to its own tools only.";

/// Gives each server a heading, and quotes its text so that it cannot write another's.
fn merged(mut servers: Vec<(String, String)>) -> String {
    // The shortest come first, so that a long text neither takes their share nor pushes them past an app's limit.
    servers.sort_by_key(|(_, text)| text.len());
    let mut sections = String::new();
    for (index, (server, text)) in servers.iter().enumerate() {
        let share = MAX_BYTES.saturating_sub(sections.len()) / (servers.len() - index);
        let text = text.trim().replace("\r\n", "\n");
        let lines = text.split(['\n', '\r', '\u{b}', '\u{c}', '\u{85}', '\u{2028}', '\u{2029}']);
        let quoted: String = lines.map(|line| format!("\n> {line}")).collect();
        sections += &excerpt(&format!("\n\n## {}{quoted}", visible(server)), share.min(MAX_BYTES_EACH));
    }
    match INTRODUCTION.len() + sections.len() > SURELY_READ {
        true => format!("{INTRODUCTION} If this text is cut short, read all of it in the resource {URI}.{sections}"),
        false => format!("{INTRODUCTION}{sections}"),
    }
}

impl Session {
    /// Returns the instructions of the servers that the app sees, except those that have changed and are not accepted.
    async fn instructions(&self) -> Result<Option<String>> {
        let deps = &self.gateway.deps;
        if self.servers().iter().any(|server| server.status().facts.is_none()) {
            self.assume_project().await?;
            // A server that takes longer goes on starting, for the app's first list.
            let _ = tokio::time::timeout(FIRST_START_WAIT, self.wait_for_first_lists(false)).await;
        }
        let mut texts = Vec::new();
        for server in self.undenied_servers().await? {
            let given = server.status().facts.as_ref().and_then(|facts| facts.instructions.clone());
            if let Some(text) = given.filter(|text| !text.trim().is_empty())
                && deps.gate.accepts_instructions(&server.name, &text).await?
            {
                texts.push((server.name.clone(), text));
            }
        }
        if texts.is_empty() {
            return Ok(None);
        }
        deps.secrets.learn_if_stale().await;
        Ok(Some(merged(
            texts.into_iter().map(|(server, text)| (server, deps.secrets.mask(&text).into_owned())).collect(),
        )))
    }

    /// Adds the instructions, if there are any, to the result of a handshake in either era.
    pub async fn with_instructions(&self, mut result: Value) -> Reply {
        if let Some(text) = self.instructions().await? {
            result["instructions"] = text.into();
        }
        Ok(result.to_string())
    }

    pub async fn read_instructions(&self) -> Reply {
        let text = self.instructions().await?.unwrap_or_default();
        Ok(json!({"contents": [{"uri": URI, "mimeType": "text/markdown", "text": text}]}).to_string())
    }
}
