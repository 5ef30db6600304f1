//! Says which texts of a question are masked, since a server or a hook may quote a secret in them.

use wicket_base::mask::{Mask, Maskable};

use super::approval::Approval;
use super::types::{Question, QuestionKind, ViewRequest};

impl Maskable for Question {
    /// Links, arguments and command lines stay whole, because the person must see exactly what they allow.
    fn mask(mut self, masks: &Mask) -> Self {
        let mask_text = |text: &mut String| *text = masks.text(text).into();
        let mask_json = |text: &mut String| *text = masks.json(text).into();
        match &mut self.ask {
            QuestionKind::Approval(Approval { reason, not_routine, sightings, how_to_allow, .. }) => {
                let excerpts = sightings.iter_mut().map(|sighting| &mut sighting.excerpt);
                excerpts.chain(not_routine).chain([reason, how_to_allow]).for_each(mask_text)
            }
            QuestionKind::Link { message: text, .. }
            | QuestionKind::View { wish: ViewRequest::Save { name: text, .. } | ViewRequest::Message { text } } => {
                mask_text(text)
            }
            QuestionKind::Form { message, schema, .. } => {
                mask_text(message);
                mask_json(schema);
            }
            QuestionKind::Sampling { params, draft, .. } => draft.iter_mut().chain([params]).for_each(mask_json),
            QuestionKind::SignIn { scopes, .. } => scopes.iter_mut().for_each(mask_text),
            QuestionKind::View { wish: ViewRequest::Link { .. } }
            | QuestionKind::Consent { .. }
            | QuestionKind::Host(_)
            | QuestionKind::LinkOpened { .. }
            | QuestionKind::SigningIn { .. }
            | QuestionKind::NewApp { .. }
            | QuestionKind::NewProject { .. }
            | QuestionKind::Missed { .. }
            | QuestionKind::Command { .. } => {}
        }
        self
    }
}
