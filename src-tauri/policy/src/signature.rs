//! What a tool's definition says of its arguments. It is read once for each tool, so that no call parses a schema.

use std::collections::HashMap;

use serde_json::Value;

use crate::names::{has_any, words};

/// What the schema says of the arguments that have one name, at any depth.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Parameter {
    /// The words of its description, in lower case.
    pub description: Vec<String>,
    /// Its `format`, such as `email` or `uri`.
    pub format: Option<String>,
    /// Whether it takes only the values of an `enum`.
    pub has_choices: bool,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Signature {
    /// Whether the tool says `openWorldHint: false`.
    pub is_closed: bool,
    pub parameters: HashMap<String, Parameter>,
}

impl Signature {
    pub fn of(definition: &Value) -> Self {
        let is_closed = definition["annotations"]["openWorldHint"] == false;
        let mut signature = Self { is_closed, parameters: HashMap::new() };
        signature.read(&definition["inputSchema"], None);
        signature
    }

    fn read_property(&mut self, name: &str, schema: &Value) {
        // Where two arguments share a name, one that takes any value decides.
        let has_choices = schema["enum"].is_array() && self.parameters.get(name).is_none_or(|other| other.has_choices);
        self.parameters.entry(name.to_owned()).or_default().has_choices = has_choices;
        self.read(schema, Some(name));
    }

    /// Reads a schema and all that it holds. `name` is the argument that the schema describes.
    fn read(&mut self, schema: &Value, name: Option<&str>) {
        match schema {
            Value::Array(alternatives) => alternatives.iter().for_each(|one| self.read(one, name)),
            Value::Object(keywords) => {
                if let Some(name) = name {
                    let parameter = self.parameters.entry(name.to_owned()).or_default();
                    parameter.description.extend(words(schema["description"].as_str().unwrap_or_default()));
                    parameter.format = schema["format"].as_str().map(str::to_owned).or(parameter.format.take());
                }
                for (keyword, inner) in keywords {
                    let members = inner.as_object().into_iter().flatten();
                    match keyword.as_str() {
                        "properties" => members.for_each(|(name, schema)| self.read_property(name, schema)),
                        "$defs" | "definitions" => members.for_each(|(_, schema)| self.read(schema, None)),
                        "items" | "prefixItems" | "anyOf" | "oneOf" | "allOf" => self.read(inner, name),
                        "additionalProperties" => self.read(inner, None),
                        _ => {}
                    }
                }
            }
            _ => {}
        }
    }

    /// Whether the description of the argument holds one of these words.
    pub fn describes(&self, name: &str, wanted: &[&str]) -> bool {
        self.parameters.get(name).is_some_and(|parameter| has_any(&parameter.description, wanted))
    }

    /// Whether the description of the argument has one of these words among its first three.
    pub fn describes_first(&self, name: &str, wanted: &[&str]) -> bool {
        let words = self.parameters.get(name).map_or(&[][..], |parameter| &parameter.description);
        has_any(&words[..words.len().min(3)], wanted)
    }

    /// Whether the server may be expected to read the argument with this dotted key. One that it ignores could be
    /// added to any call, to make it look harmless.
    pub fn takes(&self, key: &str) -> bool {
        self.parameters.is_empty() || self.parameters.contains_key(key.split('.').next().unwrap_or_default())
    }
}
