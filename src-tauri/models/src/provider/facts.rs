//! Asks a provider how large a model's context is, and which kinds of file it reads.

use std::time::Duration;

use reqwest::Method;
use reqwest::header::CONTENT_TYPE;
use serde_json::Value;
use wicket_base::json;

use super::settings::ProviderKind;
use super::{Endpoint, Refusal, count, fields, ollama, path};

const TIMEOUT: Duration = Duration::from_secs(10);
/// Where a list of models gives the context's size: at Anthropic, Gemini, llama.cpp, OpenRouter, vLLM, Groq and Mistral.
const CONTEXT: [&str; 7] = [
    "/max_input_tokens",
    "/inputTokenLimit",
    "/meta/n_ctx",
    "/context_length",
    "/max_model_len",
    "/context_window",
    "/max_context_length",
];

/// What a provider says of a model. Where it says nothing, Wicket assumes no limit and finds out by asking.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct ModelFacts {
    /// The most tokens that the model can hold.
    pub context: Option<u64>,
    /// The context that the person has set for this model in Ollama.
    pub(super) configured_context: Option<u64>,
    pub refuses_images: bool,
    pub refuses_pdfs: bool,
}

impl Endpoint {
    /// Returns the facts, and asks for them only once. A proxy may not pass the question on, so a failure only leaves
    /// them unknown.
    pub async fn facts(&self, model: &str) -> ModelFacts {
        let known = self.facts.lock().clone();
        if let Some((_, facts)) = known.filter(|(known, _)| known == model) {
            return facts;
        }
        let asked = tokio::time::timeout(TIMEOUT, self.ask_for_facts(model)).await;
        let mut facts = asked.ok().and_then(Result::ok).unwrap_or_default();
        // Ollama's API has no place for a document.
        facts.refuses_pdfs |= self.provider.kind == ProviderKind::Ollama;
        *self.facts.lock() = Some((model.to_owned(), facts));
        facts
    }

    async fn ask_for_facts(&self, model: &str) -> Result<ModelFacts, Refusal> {
        if self.provider.kind == ProviderKind::Ollama {
            let post = self.request(Method::POST, ollama::details_path())?.header(CONTENT_TYPE, "application/json");
            return Ok(ollama::facts(&self.fetch_json(post.body(json::text(&fields! {"model": model}))).await?));
        }
        let listing = self.fetch_json(self.request(Method::GET, self.wire().models_path())?).await?;
        match listed(&listing, model) {
            // Anthropic resolves an alias that its list leaves out.
            None if self.provider.kind == ProviderKind::Anthropic => {
                Ok(described(&self.fetch_json(self.request(Method::GET, (path(&["models", model]), None))?).await?))
            }
            facts => Ok(facts.unwrap_or_default()),
        }
    }
}

fn listed(listing: &Value, model: &str) -> Option<ModelFacts> {
    let list = |key: &str| listing[key].as_array().map_or(&[][..], Vec::as_slice);
    let full_name = format!("models/{}", model.trim_start_matches("models/"));
    let is_llama_cpp = |entry: &Value| entry["owned_by"] == "llamacpp";
    let entry = match list("data") {
        // llama.cpp answers with its one model, whatever name it is given.
        [only] if is_llama_cpp(only) => only,
        data => data.iter().chain(list("models")).find(|entry| entry["id"] == model || entry["name"] == full_name)?,
    };
    let mut facts = described(entry);
    if is_llama_cpp(entry) {
        // Its Messages endpoint would drop a document in silence.
        facts.refuses_pdfs = true;
        let is_text_only = |it: &Value| it["name"] == entry["id"] && lacks(&it["capabilities"], "multimodal");
        facts.refuses_images |= list("models").iter().any(is_text_only);
    }
    Some(facts)
}

fn described(entry: &Value) -> ModelFacts {
    let capabilities = &entry["capabilities"];
    ModelFacts {
        context: CONTEXT.iter().filter_map(|at| entry.pointer(at)).map(count).find(|tokens| *tokens > 0),
        configured_context: None,
        refuses_images: capabilities["image_input"]["supported"] == false
            || capabilities["vision"] == false
            || lacks(&entry["architecture"]["input_modalities"], "image"),
        refuses_pdfs: capabilities["pdf_input"]["supported"] == false,
    }
}

/// Whether the value is a list, and the word is not in it.
pub(super) fn lacks(list: &Value, word: &str) -> bool {
    list.as_array().is_some_and(|words| words.iter().all(|known| known != word))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn each_services_list_gives_what_it_says_and_no_more() {
        let no = json!({"supported": false});
        let llama_cpp = json!({
            "models": [{"name": "other", "capabilities": ["completion"]}],
            "data": [{"id": "other", "owned_by": "llamacpp", "meta": {"n_ctx": 9, "n_ctx_train": 99}}],
        });
        for (listing, expected) in [
            (json!({"data": [{"id": "m"}]}), (None, false, false)),
            (
                json!({"data": [{"id": "m", "max_input_tokens": 9, "capabilities": {"pdf_input": no}}]}),
                (Some(9), false, true),
            ),
            (json!({"data": [{"id": "m", "architecture": {"input_modalities": ["text"]}}]}), (None, true, false)),
            (json!({"models": [{"name": "models/m", "inputTokenLimit": 9}]}), (Some(9), false, false)),
            (llama_cpp, (Some(9), true, true)),
        ] {
            let facts = listed(&listing, "m").unwrap();
            assert_eq!((facts.context, facts.refuses_images, facts.refuses_pdfs), expected, "{listing}");
        }
    }
}
