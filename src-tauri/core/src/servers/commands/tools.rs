//! Commands that read catalogs. They answer at once, for stopped servers too.

use serde_json::value::RawValue;
use wicket_base::error::FieldError;
use wicket_base::{Result, json};
use wicket_mcp::tools::{ToolDetail, ToolList};

use crate::commands::commands;
use crate::servers::Servers;
use crate::sessions::Session;

commands! {
    Servers:
    list_tools(server: String) -> ToolList;
    get_tool(server: String, tool: String) -> ToolDetail;
    check_arguments(server: String, tool: String, arguments: String) -> Vec<FieldError>;
}

impl Servers {
    pub async fn list_tools(&self, server: String) -> Result<ToolList> {
        Ok(self.get(&server)?.catalog_to_show(&self.acting(&server)).await?.list())
    }

    pub async fn get_tool(&self, server: String, tool: String) -> Result<ToolDetail> {
        self.get_tool_in(&server, &tool, &self.acting(&server)).await
    }

    /// Describes a tool as one session's instance has it.
    pub async fn get_tool_in(&self, server: &str, tool: &str, session: &Session) -> Result<ToolDetail> {
        Ok(self.get(server)?.catalog_for(session).await?.tool(server, tool)?.detail())
    }

    /// Each tool as the server sent it.
    pub async fn tool_definitions(&self, server: &str) -> Result<Vec<Box<RawValue>>> {
        Ok(self
            .get(server)?
            .catalog_for(&self.acting(server))
            .await?
            .tools
            .values()
            .map(|tool| tool.definition.clone())
            .collect())
    }

    pub async fn check_arguments(&self, server: String, tool: String, arguments: String) -> Result<Vec<FieldError>> {
        let tool = self.get(&server)?.catalog_for(&self.acting(&server)).await?.tool(&server, &tool)?;
        Ok(tool.check(&json::Object::parse(&arguments, "The arguments")?.value))
    }
}
