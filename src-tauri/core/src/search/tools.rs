//! The index of tools: which of their texts are searched, and how much each counts.

use std::sync::Arc;

use serde_json::Value;

use super::postings::Field;
use super::ranking::Ranking;
use super::words;
use crate::servers::catalog::Tool;

/// In the order of [`texts`].
const FIELDS: [Field; 6] = [
    Field { weight: 2.5, dilution: 0.5 },  // name
    Field { weight: 2.0, dilution: 0.5 },  // title
    Field { weight: 2.0, dilution: 0.5 },  // server
    Field { weight: 1.0, dilution: 0.85 }, // description
    Field { weight: 0.6, dilution: 0.75 }, // argument names
    Field { weight: 0.4, dilution: 0.75 }, // argument descriptions and choices
];

pub(crate) struct Index {
    entries: Vec<Entry>,
    ranking: Ranking,
}

struct Entry {
    server: String,
    tool: Arc<Tool>,
    /// The server's name and then the tool's, run together.
    full_name: String,
    name_start: usize,
}

/// How well the whole query fits a tool's name. It comes before the score.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum NameFit {
    None,
    Beginning,
    SameLetters,
    Exact,
}

impl Index {
    /// Takes each tool with its server's name. It reads every definition, so call it off the async threads.
    pub fn new(tools: Vec<(String, Arc<Tool>)>) -> Self {
        let ranking = Ranking::new(&FIELDS, tools.iter().map(|(server, tool)| texts(server, tool)));
        Self { entries: tools.into_iter().map(|(server, tool)| Entry::new(server, tool)).collect(), ranking }
    }

    /// The best matches, best first, each with its server's name. An empty query lists the tools in order.
    pub fn search(&self, query: &str, limit: usize) -> Vec<(&str, &Arc<Tool>)> {
        let (trimmed, letters) = (query.trim(), words::run_together(query));
        let mut found: Vec<(NameFit, f32, usize)> = (self.ranking.scores(query).into_iter().enumerate())
            .map(|(at, score)| (self.entries[at].fit(trimmed, &letters), score, at))
            .filter(|&(fit, score, _)| fit > NameFit::None || score > 0.0 || trimmed.is_empty())
            .collect();
        let best_first = |a: &(NameFit, f32, usize), b: &(NameFit, f32, usize)| {
            b.0.cmp(&a.0).then(b.1.total_cmp(&a.1)).then(a.2.cmp(&b.2))
        };
        if limit < found.len() {
            found.select_nth_unstable_by(limit, best_first);
            found.truncate(limit);
        }
        found.sort_unstable_by(best_first);
        found.iter().map(|&(.., at)| (self.entries[at].server.as_str(), &self.entries[at].tool)).collect()
    }
}

impl Entry {
    fn new(server: String, tool: Arc<Tool>) -> Self {
        let prefix = words::run_together(&server);
        Self { name_start: prefix.len(), full_name: prefix + &words::run_together(&tool.summary.name), server, tool }
    }

    fn fit(&self, query: &str, letters: &str) -> NameFit {
        let name = &self.full_name[self.name_start..];
        if query == self.tool.summary.name {
            NameFit::Exact
        } else if letters.is_empty() {
            NameFit::None
        } else if letters == name || letters == self.full_name {
            NameFit::SameLetters
        } else if name.starts_with(letters) {
            NameFit::Beginning
        } else {
            NameFit::None
        }
    }
}

fn texts(server: &str, tool: &Tool) -> [String; FIELDS.len()] {
    let (mut names, mut prose) = (Vec::new(), Vec::new());
    let (schema, summary) = (tool.input_schema(), tool.summary.clone());
    read_arguments(&schema, &mut names, &mut prose);
    let title = summary.title.unwrap_or_default();
    [summary.name, title, server.to_owned(), summary.description, names.join(" "), prose.join(" ")]
}

/// At any depth, which the JSON parser has limited.
fn read_arguments<'a>(schema: &'a Value, names: &mut Vec<&'a str>, prose: &mut Vec<&'a str>) {
    for item in schema.as_array().into_iter().flatten() {
        read_arguments(item, names, prose);
    }
    for (keyword, value) in schema.as_object().into_iter().flatten() {
        match (keyword.as_str(), value) {
            ("properties", Value::Object(properties)) => {
                for (name, schema) in properties {
                    names.push(name);
                    read_arguments(schema, names, prose);
                }
            }
            ("description", Value::String(text)) => prose.push(text),
            ("enum", Value::Array(choices)) => prose.extend(choices.iter().filter_map(Value::as_str)),
            _ => read_arguments(value, names, prose),
        }
    }
}
