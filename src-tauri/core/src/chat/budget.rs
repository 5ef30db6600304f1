//! Keeps track of how large a model's context is, and of how much of it a request fills.

use serde::{Deserialize, Serialize};
use wicket_models::results::PAGE;

/// How long the provider's word on the context is believed, in milliseconds. A local server may restart with another.
const STATED_FOR: i64 = 10 * 60 * 1_000;
/// A smaller request that is refused says nothing about the context, since the tools or one message may be at fault.
const MIN_GUESS: u64 = 2_000;
const MIN_PAGE: usize = 1_000;

/// All of its sizes are in tokens. An estimate counts bytes, and the provider's own counts correct it.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Budget {
    /// The context that the provider lists for the model, and when it was asked.
    stated: Option<u64>,
    asked_at: i64,
    /// The context that the provider named when it refused a request.
    named: Option<u64>,
    /// A little less than a request that the provider refused without naming a limit.
    guessed: Option<u64>,
    /// The last request's estimate, and the provider's count for it.
    estimated: u64,
    counted: u64,
}

impl Budget {
    pub fn is_stale(&self) -> bool {
        wicket_base::now().abs_diff(self.asked_at) > STATED_FOR.unsigned_abs()
    }

    pub fn set_stated(&mut self, stated: Option<u64>) {
        if stated.is_some() && stated != self.stated {
            self.stated = stated;
            self.named = None;
            self.guessed = None;
        }
        self.asked_at = wicket_base::now();
    }

    /// Returns the context's size if the provider has given one.
    pub fn known(&self) -> Option<u64> {
        self.stated.into_iter().chain(self.named).min()
    }

    pub fn limit(&self) -> Option<u64> {
        self.known().or(self.guessed)
    }

    /// Returns how many bytes of a result the model gets at a time, which fill a quarter of its context at most.
    pub fn page(&self) -> usize {
        self.known().map_or(PAGE, |tokens| (tokens as usize).clamp(MIN_PAGE, PAGE))
    }

    /// Corrects the estimate of a request's size.
    pub fn tokens(&self, estimate: u64) -> u64 {
        // A larger ratio comes from a PDF or from the provider's own preamble, and does not hold for other text.
        let ratio = (self.counted as f64 / self.estimated.max(1) as f64).clamp(1.0, 2.0);
        let corrected = |tokens: u64| (tokens as f64 * ratio) as u64;
        match estimate.checked_sub(self.estimated) {
            Some(added) => estimate.max(self.counted + corrected(added)),
            None => corrected(estimate),
        }
    }

    pub fn note_answer(&mut self, estimate: u64, counted: u64) {
        self.estimated = estimate;
        self.counted = counted;
        self.named.take_if(|limit| *limit < counted);
        self.guessed.take_if(|limit| *limit < counted);
    }

    pub fn note_refusal(&mut self, estimate: u64, named: Option<u64>) {
        let tokens = self.tokens(estimate);
        self.named = named.or(self.named);
        if tokens > MIN_GUESS {
            self.guessed = Some(tokens / 10 * 9);
        }
        self.estimated = estimate;
        self.counted = tokens.max(self.known().unwrap_or_default());
    }
}
