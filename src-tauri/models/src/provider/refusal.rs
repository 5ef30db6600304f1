//! Reads a provider's errors: what to tell the person, and whether a changed or later request might pass.

use std::sync::LazyLock;
use std::time::Duration;

use regex::Regex;
use serde_json::Value;
use wicket_base::text::excerpt;
use wicket_base::web;

use super::settings::{KeySource, ProviderKind};
use super::{Endpoint, Request, ToolChoice, ollama};
use crate::definition::Definition;
use crate::problem::{Problem, ProblemKind};

const RETRY: &str = "Retry in a moment, or pick another model.";
const CHECK_URL: &str = "Check the provider's kind and base URL.";
const CONTEXT_FULL: [&str; 11] = [
    "context length",
    "context limit",
    "maximum prompt length",
    "request too large",
    "context_length",
    "context size",
    "context window",
    "prompt is too long",
    "exceeds the maximum number of tokens",
    "request_too_large",
    "too many tokens in",
];

/// Words in a refusal to show a model's thoughts.
const THOUGHTS: [&str; 5] = ["thinking", "thoughts", "reasoning summar", "'reasoning.", "parameter: 'reasoning'"];

/// Words in a refusal of a PDF.
const PDFS: [&str; 4] = ["pdf", "document", "file", "unsupported content"];

pub struct Refusal {
    pub problem: Problem,
    /// The provider's own words, if it found fault with what the request holds.
    complaint: Option<String>,
    /// Whether the same request might pass later.
    pub(super) is_retryable: bool,
    pub(super) retry_after: Option<Duration>,
}

/// The part of a request that a provider complains of.
pub enum Culprit {
    Reasoning,
    Images,
    Pdfs,
    /// The definition with this name.
    Tool(String),
    SomeSchema,
}

impl From<Problem> for Refusal {
    fn from(problem: Problem) -> Self {
        Self { problem, complaint: None, is_retryable: false, retry_after: None }
    }
}

impl Refusal {
    pub fn complaint(&self) -> &str {
        self.complaint.as_deref().unwrap_or_default()
    }

    fn mentions(&self, words: &[&str]) -> bool {
        has_any(&self.complaint().to_lowercase(), words)
    }

    /// Returns the size of the model's context in tokens, if the provider named it when it refused a request as too long.
    pub fn context_named(&self) -> Option<u64> {
        context_in(&self.problem.message)
    }

    pub fn culprit(&self, tools: &[Definition]) -> Option<Culprit> {
        static INDEX: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"(?:tools\[0\]\.function_?[dD]eclarations|tools)[.\[](\d+)").expect("a valid pattern")
        });
        let is_about_schema = self.mentions(&["schema", "parameters", "grammar"]);
        let by_index = INDEX.captures(self.complaint()).and_then(|found| tools.get(found[1].parse::<usize>().ok()?));
        let mut words = self.complaint().split(|c: char| !c.is_ascii_alphanumeric() && !"_-".contains(c));
        let by_name = words.find_map(|word| tools.iter().find(|tool| tool.name == word)).filter(|_| is_about_schema);
        match by_index.or(by_name) {
            Some(tool) => Some(Culprit::Tool(tool.name.clone())),
            None if self.mentions(&["thinking", "encrypted content", "'rs_"]) => Some(Culprit::Reasoning),
            None if self.mentions(&["image", "multimodal", "vision", "mime type"]) => Some(Culprit::Images),
            None if is_about_schema => Some(Culprit::SomeSchema),
            None => self.mentions(&PDFS).then_some(Culprit::Pdfs),
        }
    }

    /// Drops an option that the model refused, or adds what it demands. Returns whether it did. Each change is made
    /// only once.
    pub(super) fn amend(&self, request: &mut Request) -> bool {
        if self.problem.kind == ProblemKind::ContextFull && request.quirks.context_doublings < ollama::MAX_DOUBLINGS {
            request.quirks.context_doublings += 1;
            return true;
        }
        let learn = |quirk: &mut bool, words: &[&str]| self.mentions(words) && !std::mem::replace(quirk, true);
        learn(&mut request.quirks.wants_reasoning, &["reasoning_content"])
            || learn(&mut request.quirks.wants_signatures, &["thought_signature"])
            || learn(&mut request.quirks.refuses_stream_options, &["stream_options"])
            || learn(&mut request.quirks.refuses_streaming, &["to stream this model", "'stream' does not support"])
            || learn(&mut request.quirks.refuses_thoughts, &THOUGHTS)
            || learn(&mut request.quirks.refuses_encrypted_reasoning, &["encrypted content is not supported"])
            || learn(&mut request.quirks.wants_max_completion_tokens, &["max_completion_tokens"])
            || learn(&mut request.quirks.has_short_answers, &["max_tokens"])
            || (self.mentions(&["temperature"]) && request.temperature.take().is_some())
            || (self.mentions(&["'stop'"]) && !std::mem::take(&mut request.stop_sequences).is_empty())
            || (self.mentions(&["tool_choice"])
                && request.tool_choice.take_if(|it| *it == ToolChoice::Required).is_some())
    }
}

fn context_in(message: &str) -> Option<u64> {
    static LIMIT: LazyLock<Regex> = LazyLock::new(|| {
        let lead =
            r"\d(?: tokens)? >|(?:context|prompt) (?:length|size|window)(?: is| of)?(?: only)?|tokens allowed|: Limit";
        Regex::new(&format!(r"(?:{lead}) \(?(\d[\d,]{{2,}})")).expect("a valid pattern")
    });
    LIMIT.captures(message)?[1].replace(',', "").parse().ok()
}

fn has_any(text: &str, words: &[&str]) -> bool {
    words.iter().any(|word| text.contains(word))
}

impl Endpoint {
    /// Classifies an error from the provider. `status` is `None` for an error inside a stream.
    pub(super) fn refusal(&self, status: Option<u16>, body: &str, retry_after: Option<Duration>) -> Refusal {
        let parsed: Value = serde_json::from_str(body).unwrap_or_default();
        let parsed = parsed.get(0).unwrap_or(&parsed);
        let places = ["/error", "/response/error", "/choices/0/error"];
        let error = places.iter().find_map(|at| parsed.pointer(at).filter(|it| !it.is_null())).unwrap_or(parsed);
        let words = error.as_str().or(error["message"].as_str()).unwrap_or(body);
        // A proxy such as OpenRouter puts the real provider's message in `metadata.raw`.
        let words = format!("{words} {}", error["metadata"]["raw"].as_str().unwrap_or_default());
        let words = excerpt(self.masks.text(&words).trim(), 600).into_owned();
        let status = status.or_else(|| error["code"].as_u64()?.try_into().ok()).unwrap_or_default();
        let retry_after = retry_after.or_else(|| delay_in(error));
        let clues = format!("{words} {} {}", error["type"], error["code"]).to_lowercase();
        let (kind, what, hint) = self.diagnose(status, &clues, retry_after);
        let quoted =
            if words.is_empty() || words.starts_with('<') { String::new() } else { format!(" It said: {words}") };
        Refusal {
            problem: Problem::new(kind, format!("{} {what}.{quoted}", self.provider.name), hint),
            is_retryable: matches!(kind, ProblemKind::RateLimit | ProblemKind::Overloaded),
            complaint: (kind == ProblemKind::Other).then_some(words),
            retry_after,
        }
    }

    fn diagnose(&self, status: u16, clues: &str, wait: Option<Duration>) -> (ProblemKind, String, String) {
        let says = |words: &[&str]| has_any(clues, words);
        // These words count only without a status, since they may also be part of a tool's name.
        let in_stream = |words: &[&str]| status == 0 && says(words);
        let when = wait.map_or_else(
            || RETRY.to_owned(),
            |wait| format!("Retry in {} seconds, or pick another model.", wait.as_secs()),
        );
        let (kind, what, hint) = if status == 402 || says(&["insufficient_quota", "credit balance"]) {
            (ProblemKind::Key, "says that the account has no credit left", "Add credit there, or pick another model.")
        } else if status == 413 || says(&CONTEXT_FULL) {
            // This comes before rate limits, because OpenAI gives 429 for a request larger than a whole minute's
            // allowance.
            let hint = "Shorten your message, switch tools off, or pick a model with a larger context.";
            (ProblemKind::ContextFull, "says that this is more than the model's context holds", hint)
        } else if status == 429 || in_stream(&["rate_limit"]) {
            (ProblemKind::RateLimit, "is limiting your requests", when.as_str())
        } else if matches!(status, 401 | 403) || says(&["api key not valid", "api key expired", "authentication_error"])
        {
            return (ProblemKind::Key, "did not accept the key".into(), self.key_hint());
        } else if says(&["does not support tools", "support tool use"]) {
            (
                ProblemKind::Model,
                "says that this model cannot use tools",
                "Pick another model, or switch every server off.",
            )
        } else if says(&["requires more system memory"]) {
            let hint = "Start a new chat, switch tools off, or pick a smaller model.";
            (ProblemKind::Model, "has too little memory for this model and chat", hint)
        } else if self.provider.kind == ProviderKind::OpenaiCompatible && says(&["v1/responses"]) {
            let hint = "Give the provider the kind openai, or pick another model.";
            (ProblemKind::Model, "serves this model through the Responses API", hint)
        } else if status == 404 && !says(&["image", "'rs_"]) {
            let hint = match self.provider.kind {
                ProviderKind::Openai => {
                    "Pick another model, or check the provider's base URL. On Azure, a model has its deployment's name. \
                     A service without the Responses API needs the kind openai-compatible."
                }
                _ => "Pick another model, or check the provider's base URL.",
            };
            (ProblemKind::Model, "has no such model or path", hint)
        } else if (300..400).contains(&status) {
            (ProblemKind::Unreachable, "redirects elsewhere, and Wicket does not follow", CHECK_URL)
        } else if status >= 500 && says(&["image", "schema", "grammar", "input_file", "unsupported content"]) {
            // llama.cpp gives 500 for requests that it will never take.
            (ProblemKind::Other, "refused the request", RETRY)
        } else if status >= 500 || status == 408 || in_stream(&["overloaded", "api_error", "server_error"]) {
            (ProblemKind::Overloaded, "is overloaded or failing", when.as_str())
        } else {
            (ProblemKind::Other, "refused the request", "Retry, pick another model, or start a new chat.")
        };
        (kind, what.into(), hint.into())
    }

    fn key_hint(&self) -> String {
        match &self.provider.key {
            KeySource::Variable { name } => format!("Check the key in {name}, and start Wicket again."),
            _ => format!("Give {} a valid key, and retry.", self.provider.name),
        }
    }

    pub(super) fn malformed_key(&self) -> Refusal {
        let message = format!("The key for {} has characters that no key has.", self.provider.name);
        Problem::new(ProblemKind::Key, message, self.key_hint()).into()
    }

    pub(super) fn unreachable(&self, cause: &reqwest::Error) -> Refusal {
        Problem::of(ProblemKind::Unreachable, web::failure(&self.base_url, cause)).into()
    }

    pub(super) fn cut(&self, what: &str) -> Refusal {
        Problem::new(ProblemKind::Cut, format!("{} {what}.", self.provider.name), "Retry to ask again.").into()
    }

    pub(super) fn garbled(&self) -> Refusal {
        let message = format!("{} did not answer as a provider of its kind does.", self.provider.name);
        Problem::new(ProblemKind::Other, message, CHECK_URL).into()
    }
}

/// Gemini puts the wait in the body, as `"retryDelay": "12s"`.
fn delay_in(error: &Value) -> Option<Duration> {
    let delay = error["details"].as_array()?.iter().find_map(|detail| detail["retryDelay"].as_str())?;
    Duration::try_from_secs_f64(delay.strip_suffix('s')?.parse().ok()?).ok()
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_limit_is_read_from_a_refusal_and_never_the_requests_size() {
        for (message, limit) in [
            ("prompt is too long: 210000 tokens > 200000 maximum", Some(200_000)),
            ("This model's maximum context length is 8,192 tokens. However, you requested 9000", Some(8_192)),
            ("request (6022 tokens) exceeds the available context size (2048 tokens), try increasing it", Some(2_048)),
            ("The input token count (9000) exceeds the maximum number of tokens allowed (4096).", Some(4_096)),
            ("Request too large on tokens per min (TPM): Limit 30000, Requested 40000.", Some(30_000)),
            ("Your input exceeds the context window of this model.", None),
        ] {
            assert_eq!(super::context_in(message), limit, "{message}");
        }
    }
}
