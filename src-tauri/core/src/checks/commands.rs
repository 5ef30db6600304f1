//! The commands that test a server, replay a request, and write a call as a command line.

use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::value::RawValue;
use wicket_base::text::excerpt;
use wicket_base::{Error, Result, json};
use wicket_mcp::client::{TOOL_CALL, can_send_freely};

use super::command_line::{command_line, quote_for_powershell};
use super::types::{Replayed, TestReport};
use super::{Checks, findings};
use crate::commands::commands;
use crate::gate::types::CallRequest;

#[derive(Deserialize)]
struct Message {
    method: String,
    params: Option<IndexMap<String, Box<RawValue>>>,
}

commands! {
    Checks:
    replay(server: String, message: String, send_anyway: bool) -> Replayed;
    test_server(name: String) -> TestReport;
    call_as_command(server: String, tool: String, arguments: String) -> String;
}

impl Checks {
    /// Sends an edited request under a new id and `_meta`. A tool call goes to the gate as the person's own run.
    pub async fn replay(&self, server: String, message: String, send_anyway: bool) -> Result<Replayed> {
        let message = json::Object::parse(&message, "The message")?;
        let Message { method, params } = serde_json::from_str(message.raw.get())
            .map_err(|_| Error::invalid("The message needs a \"method\", and its \"params\" must be an object."))?;
        let mut params = params.unwrap_or_default();
        params.shift_remove("_meta");
        if method == TOOL_CALL {
            let tool = message.value["params"]["name"].as_str();
            let tool =
                tool.ok_or_else(|| Error::invalid("A tool call needs a \"name\" in its \"params\"."))?.to_owned();
            let arguments = params.get("arguments").map_or("{}", |arguments| arguments.get()).to_owned();
            let start = self.gate.run_tool(CallRequest { server, tool, arguments, send_anyway }).await?;
            return Ok(Replayed::Call { start });
        } else if !can_send_freely(&method) {
            return Err(Error::invalid(format!("Wicket does not replay {}.", excerpt(&method, 80)))
                .hint("It replays tool calls, and requests that only list or read."));
        }
        let row = self.servers.live(&server, &self.servers.acting(&server)).await?.client.replay(&method, params).await;
        Ok(Replayed::Sent { row: self.servers.masked(row)? })
    }

    /// Restarts the server and reports on it. A start that fails is a report, not an error.
    pub async fn test_server(&self, name: String) -> Result<TestReport> {
        self.servers.reload().await?;
        if self.gate.has_call_in_flight(&name) {
            return Err(Error::invalid(format!("{name} has a call in flight, which a restart would end."))
                .hint("Wait for the call, or cancel it."));
        }
        findings::test(&self.servers.get(&name)?, &self.servers.acting(&name)).await
    }

    /// The `wicket call` line that makes this call: for a POSIX shell, or for PowerShell on Windows.
    pub async fn call_as_command(&self, server: String, tool: String, arguments: String) -> Result<String> {
        let arguments = json::Object::parse(&arguments, "The arguments")?;
        let quote = if cfg!(windows) { quote_for_powershell } else { |word: &str| shell_words::quote(word).into() };
        let project = self.servers.acting(&server).project().map(|project| project.path.display().to_string());
        command_line(&server, &tool, project.as_deref(), &self.secrets.masks.json(arguments.raw.get()), quote)
    }
}
