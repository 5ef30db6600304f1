//! Commands that read catalogs. They answer at once, for stopped servers too.

use serde_json::value::RawValue;

use super::Host;
use crate::api::{FieldError, Result, ToolDetail, ToolHit, ToolList, ToolSummary};
use crate::json;

impl Host {
    pub async fn list_tools(&self, server: String) -> Result<ToolList> {
        Ok(self.servers.get(&server)?.catalog().await?.list())
    }

    pub async fn get_tool(&self, server: String, tool: String) -> Result<ToolDetail> {
        Ok(self.servers.get(&server)?.catalog().await?.tool(&server, &tool)?.detail())
    }

    /// Each tool as the server sent it.
    pub async fn tool_definitions(&self, server: &str) -> Result<Vec<Box<RawValue>>> {
        Ok(self.servers.get(server)?.catalog().await?.tools.values().map(|tool| tool.definition.clone()).collect())
    }

    pub async fn check_arguments(&self, server: String, tool: String, arguments: String) -> Result<Vec<FieldError>> {
        let tool = self.servers.get(&server)?.catalog().await?.tool(&server, &tool)?;
        Ok(tool.check(&json::Object::parse(&arguments, "The arguments")?.value))
    }

    /// Tools of any server that have every word of `query`, best first.
    pub async fn search_tools(&self, query: String, limit: usize) -> Result<Vec<ToolHit>> {
        let query = query.to_lowercase();
        let words: Vec<&str> = query.split_whitespace().collect();
        let mut hits = Vec::new();
        for server in self.servers.all() {
            let catalog = server.catalog().await?;
            let scored = catalog
                .tools
                .values()
                .filter_map(|tool| Some((score(&words, &server.name, &tool.summary)?, server.clone(), tool.clone())));
            hits.extend(scored);
        }
        hits.sort_by_key(|(score, ..)| std::cmp::Reverse(*score));
        Ok(hits
            .iter()
            .take(limit)
            .map(|(_, server, tool)| ToolHit { server: server.name.clone(), tool: tool.summary.clone() })
            .collect())
    }
}

fn score(words: &[&str], server: &str, tool: &ToolSummary) -> Option<u32> {
    let places =
        [(4, tool.name.as_str()), (3, tool.title.as_deref().unwrap_or_default()), (2, server), (1, &tool.description)];
    let places = places.map(|(weight, text)| (weight, text.to_lowercase()));
    let weigh = |word: &&str| {
        places.iter().find(|(_, text)| text.contains(word)).map(|(weight, text)| weight + u32::from(text == word))
    };
    words.iter().map(weigh).sum()
}
