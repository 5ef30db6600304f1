//! Builds the person's message from a draft, and refuses what cannot be sent before any of it is stored.

use wicket_base::mask::Masked;
use wicket_base::{Error, Result};
use wicket_models::attachment::Attached;
use wicket_models::file::MAX_TEXT;
use wicket_models::transcript::{Content, Entry, Media, Role};

use super::context_window::MAX_MEDIA_BYTES;
use super::types::messages::Draft;
use super::{Chats, store};
use crate::settings::check_instructions;

pub(super) const MAX_ATTACHMENTS: usize = 20;

impl Chats {
    /// Fails as sending the draft's attachments to `model` would. With no model, it takes the default one.
    pub async fn check_attachments(&self, model: Option<String>, draft: &Draft) -> Result<()> {
        let model = match model {
            Some(model) => model,
            None => self.default_model().await?,
        };
        self.attachments(&model, draft, Vec::new()).await.map(drop)
    }

    /// `kept` holds the attachments of a message that this one replaces.
    pub(super) async fn user_entry(&self, model: &str, draft: &Draft, kept: Vec<Attached>) -> Result<Entry> {
        check_instructions(draft.instructions.as_deref().unwrap_or_default())?;
        let attachments = self.attachments(model, draft, kept).await?;
        let text = Some(draft.text.clone()).filter(|text| !text.trim().is_empty()).map(Content::Text);
        let parts: Vec<_> = attachments.into_iter().map(Content::from).chain(text).map(Into::into).collect();
        if parts.is_empty() {
            return Err(Error::invalid("The message is empty."));
        }
        Ok(Entry { passages: Some(draft.passages()), ..Entry::new(Role::User, parts) })
    }

    async fn attachments(
        &self,
        model: &str,
        draft: &Draft,
        mut stored: Vec<Attached>,
    ) -> Result<Vec<Masked<Attached>>> {
        if stored.len() + draft.attachments.len() + draft.draft_files.len() + draft.paths.len() > MAX_ATTACHMENTS {
            return Err(Error::invalid("A message can have up to 20 attachments.").hint("Send the others afterwards."));
        }
        for id in &draft.draft_files {
            let gone = || Error::invalid("An attached file is no longer there.").hint("Attach it again.");
            stored.push(store::draft_file(&self.deps.db, id).await?.ok_or_else(gone)?);
        }
        let mut all = Vec::new();
        // A secret may have been saved since these were stored.
        for attached in stored {
            all.push(self.read_masked(|masks| Ok(masks.apply(attached))).await?);
        }
        for attachment in draft.attachments.clone() {
            all.push(self.read_masked(move |masks| Attached::read(masks, &attachment)).await?);
        }
        for path in &draft.paths {
            all.push(self.open_file(path.clone()).await?);
        }
        check_sizes(&draft.text, &all)?;
        self.check_readable(model, &all).await?;
        Ok(all)
    }

    /// Refuses a file that the provider says the model cannot read.
    async fn check_readable(&self, model: &str, attachments: &[Masked<Attached>]) -> Result<()> {
        if attachments.iter().all(|attached| attached.file_media().is_none()) {
            return Ok(());
        }
        let (provider, name) = self.resolve(model).await?;
        let facts = self.endpoint(provider).await?.facts(name).await;
        for attached in attachments {
            let (kind, hint) = match attached.file_media().map(Media::is_pdf) {
                Some(true) if facts.refuses_pdfs => ("PDFs", "Pick another model, or attach its text instead."),
                Some(false) if facts.refuses_images => {
                    ("images", "Pick another model, or send the message without it.")
                }
                _ => continue,
            };
            let message = format!("{} cannot be sent, as {model} does not read {kind}.", attached.name);
            return Err(Error::invalid(message).hint(hint));
        }
        Ok(())
    }
}

/// Names the first attachment that takes the message past a limit.
fn check_sizes(text: &str, attachments: &[Masked<Attached>]) -> Result<()> {
    let mut text_bytes = text.len();
    let mut media_bytes = 0;
    if text_bytes > MAX_TEXT {
        return Err(Error::invalid("The message has more text than the limit of 8 MiB.").hint("Send a part of it."));
    }
    for attached in attachments {
        text_bytes += attached.size();
        media_bytes += attached.file_media().map_or(0, |media| media.base64.len());
        let limit = match (text_bytes > MAX_TEXT, media_bytes > MAX_MEDIA_BYTES) {
            (true, _) => "more text than the limit of 8 MiB",
            (_, true) => "more images and PDFs than the limit of 11 MB",
            _ => continue,
        };
        let message = format!("With {}, the message has {limit}.", attached.name);
        return Err(Error::invalid(message).hint("Send a part of it, or send it with the next message."));
    }
    Ok(())
}
