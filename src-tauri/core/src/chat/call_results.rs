//! Turns a recorded call into the result that a model is given.

use wicket_base::mask::Mask;
use wicket_base::text::excerpt;
use wicket_models::results::{Source, page, read};
use wicket_models::transcript::ToolResult;

use crate::activity::types::{CallDetail, Outcome};

/// Returns a call's whole result, with secrets masked.
pub(super) fn whole(masks: &Mask, detail: &CallDetail) -> ToolResult {
    let mut result = match (&detail.result, &detail.call.error) {
        (Some(result), _) => read(result),
        (None, Some(error)) => {
            let doubt = match detail.call.outcome {
                Outcome::Unknown | Outcome::Cancelled | Outcome::TimedOut => {
                    " Outcome unknown: it may have run, so check before repeating it."
                }
                _ => "",
            };
            ToolResult::error(format!("{error}{doubt}"))
        }
        (None, None) => ToolResult::unknown(),
    };
    result.text = masks.data(&result.text).into_owned();
    result
}

/// Returns the part of a call's result that the model is given first, which has `size` bytes.
pub(super) fn first_page(masks: &Mask, detail: &CallDetail, size: usize) -> ToolResult {
    let whole = whole(masks, detail);
    let shortened = whole.shortened || whole.text.len() > size;
    let mut text = page(&whole.text, Source::Call(detail.call.id), 0, size);
    if detail.call.edited {
        let arguments = masks.data(&detail.arguments);
        text = format!("[The person changed the arguments to {}]\n{text}", excerpt(&arguments, size));
    }
    ToolResult { text, shortened, ..whole }
}
