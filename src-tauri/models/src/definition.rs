//! A tool's definition as it is sent to a model.

use serde::Serialize;
use serde_json::Value;
use wicket_base::json;
use wicket_base::text::excerpt;

use crate::transcript::BYTES_PER_TOKEN;

const MAX_DESCRIPTION: usize = 8_000;

#[derive(Debug, Clone, Serialize)]
pub struct Definition {
    pub name: String,
    pub description: String,
    pub parameters: Value,
}

impl Definition {
    pub fn new(name: &str, description: &str, parameters: Value) -> Self {
        let description = if description.trim().is_empty() { name } else { description };
        Self { name: name.into(), description: excerpt(description, MAX_DESCRIPTION).into(), parameters }
    }

    pub fn tokens(&self) -> usize {
        json::text(self).len().div_ceil(BYTES_PER_TOKEN)
    }
}
