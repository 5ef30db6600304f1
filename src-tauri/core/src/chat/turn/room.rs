//! Decides how to make room when a request nears the model's context, or has been refused as too long.

use wicket_models::provider::{Endpoint, Request};
use wicket_models::transcript::{BYTES_PER_TOKEN, Entry, Role};

use super::summarise::Plan;
use super::{Halt, Turn};
use crate::toolset::Toolset;

/// No model's context is so small that a request with fewer tokens comes near it.
const ALWAYS_FITS: u64 = 600;
const MIN_SUMMARY: u64 = 100;
const MAX_SUMMARY: u64 = 2_000;
/// The least room that the messages are given, however much the system prompt and the tools take.
const MIN_ROOM: u64 = 400;

impl Turn {
    /// Asks the provider how large the model's context is, unless it has said so lately.
    pub(super) async fn learn_context(&mut self, endpoint: &Endpoint, model: &str) -> Result<(), Halt> {
        if self.window.budget.is_stale() {
            let facts = self.unless_stopped(endpoint.facts(model)).await?;
            self.window.budget.set_stated(facts.context);
        }
        Ok(())
    }

    /// Leaves out the PDFs that an earlier model read, if this one is known not to.
    pub(super) async fn drop_unreadable_pdfs(&mut self, endpoint: &Endpoint, model: &str) -> Result<(), Halt> {
        let has_pdfs = self.window.media(&self.history).iter().any(|(_, media)| media.is_pdf());
        if has_pdfs && self.unless_stopped(endpoint.facts(model)).await?.refuses_pdfs {
            self.window.drop_pdfs(&self.history, "It does not read them.");
        }
        Ok(())
    }

    /// Whether the request would leave less than a quarter of the context for the answer and for a summary.
    pub(super) async fn is_near_limit(
        &mut self,
        endpoint: &Endpoint,
        model: &str,
        request: &Request,
    ) -> Result<bool, Halt> {
        let tokens = self.window.budget.tokens(request.tokens());
        // A first message does not wait for the provider's list of models, since nothing in it could be shortened.
        let can_shrink = self.history.len() > 1 || self.history.iter().any(|entry| entry.attachments().count() > 0);
        if tokens < ALWAYS_FITS || !can_shrink {
            return Ok(false);
        }
        self.learn_context(endpoint, model).await?;
        Ok(self.window.budget.limit().is_some_and(|limit| tokens > ceiling(limit)))
    }

    /// Takes one measure to shorten the request: tool search, a cut in the new attachments, or a summary. Returns whether
    /// the next request will be shorter.
    pub(super) async fn make_room(
        &mut self,
        endpoint: &Endpoint,
        model: &str,
        request: &Request,
        toolset: &Toolset,
        is_refused: bool,
    ) -> Result<bool, Halt> {
        let budget = &self.window.budget;
        let tools: u64 = toolset.definitions.iter().map(|tool| tool.tokens() as u64).sum();
        if !toolset.searching && budget.known().is_some_and(|limit| tools > (limit / 5 * 2).max(MIN_ROOM)) {
            self.window.refusals.definitions = true;
            self.window.refusals.crowding = true;
            return Ok(true);
        }

        // From here on, sizes are estimates, so the limit is scaled to what an estimate may come to.
        let estimate = request.tokens();
        let limit = budget.limit().map_or(estimate, |limit| limit * estimate / budget.tokens(estimate).max(1));
        let preamble = request.preamble_tokens();
        let messages = estimate - preamble;
        let mut room = ceiling(limit).saturating_sub(preamble).max(MIN_ROOM);
        if is_refused {
            room = room.min(messages * 2 / 3);
        }
        let summary = (room / 6).clamp(MIN_SUMMARY, MAX_SUMMARY);
        let sizes = self.window.sizes(&self.history, endpoint.binds_reasoning());
        let Some(&(last, last_size)) = sizes.last() else { return Ok(false) };
        let room_for_last = if self.history.len() > 1 { room.saturating_sub(summary) } else { room };
        if last_size > room_for_last
            && self.window.cut_attachments(last, room_for_last as usize * BYTES_PER_TOKEN * 2 / 3)
        {
            return Ok(true);
        }

        let (covered, kept) = sizes.split_at(first_kept(&sizes, room / 3, room_for_last));
        let freed: u64 = covered.iter().map(|(_, size)| size).sum();
        let Some((through, _)) = covered.last().filter(|_| is_refused || freed > summary) else { return Ok(false) };
        let kept_tokens: u64 = kept.iter().map(|(_, size)| size).sum();
        let plan = Plan {
            through: through.id,
            covers_request: kept.iter().all(|(entry, _)| entry.role != Role::User),
            summary,
            limit,
            fits_one_request: estimate.saturating_sub(kept_tokens) + summary < limit,
        };
        self.summarise(endpoint, model, request, plan).await?;
        Ok(true)
    }
}

fn ceiling(limit: u64) -> u64 {
    limit / 4 * 3
}

/// Returns the index of the first entry to keep word for word. The kept entries have `tokens` at most, except that the
/// person's new message always stays, and so does the latest step if it has no more than `most_for_last`.
fn first_kept(sizes: &[(&Entry, u64)], tokens: u64, most_for_last: u64) -> usize {
    let mut first = sizes.len();
    let mut total = 0;
    for (entry, size) in sizes.iter().rev() {
        total += size;
        let must_stay = first == sizes.len() && (entry.role == Role::User || *size <= most_for_last);
        if total > tokens && !must_stay {
            break;
        }
        first -= 1;
    }
    // A finished turn is kept whole or not at all.
    first + sizes[first..].iter().position(|(entry, _)| entry.role == Role::User).unwrap_or_default()
}
