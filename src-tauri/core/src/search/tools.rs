//! The index of tools: which of their texts are searched, and how much each counts.

use std::sync::Arc;

use super::ranking::{Field, Ranking};
use crate::servers::catalog::Tool;

/// Name and title, server, description.
const FIELDS: [Field; 3] =
    [Field { weight: 3.0, dilution: 0.5 }, Field { weight: 1.5, dilution: 0.5 }, Field { weight: 1.0, dilution: 0.75 }];

pub(crate) struct Index {
    tools: Vec<(String, Arc<Tool>)>,
    ranking: Ranking,
}

impl Index {
    /// Takes each tool with its server's name. It reads every definition, so call it off the async threads.
    pub fn new(tools: Vec<(String, Arc<Tool>)>) -> Self {
        let texts = tools.iter().map(|(server, tool)| {
            let tool = &tool.summary;
            let title = tool.title.as_deref().unwrap_or_default();
            [format!("{} {title}", tool.name), server.clone(), tool.description.clone()]
        });
        Self { ranking: Ranking::new(&FIELDS, texts), tools }
    }

    /// The best matches, best first, each with its server's name. An empty query lists the tools in order.
    pub fn search(&self, query: &str, limit: usize) -> Vec<(&str, &Arc<Tool>)> {
        let scores = self.ranking.scores(query);
        let mut found: Vec<_> = (0..scores.len()).filter(|&at| scores[at] > 0.0 || query.trim().is_empty()).collect();
        found.sort_by(|&a, &b| scores[b].total_cmp(&scores[a]));
        found.iter().take(limit).map(|&at| (self.tools[at].0.as_str(), &self.tools[at].1)).collect()
    }
}
