//! Keeps the files of a message that has not been sent, as they were when they were attached.

use std::path::PathBuf;

use wicket_base::mask::{Mask, Masked};
use wicket_base::tasks::blocking;
use wicket_base::{Error, Result};
use wicket_models::attachment::{Attached, AttachmentView};

use super::compose::MAX_ATTACHMENTS;
use super::{Chats, store};
use crate::desktop::save::decoded;

impl Chats {
    /// Adds a file to a chat's unsent message. With no `chat`, that is the first message of a new one.
    pub async fn attach_file(&self, chat: Option<i64>, path: String) -> Result<()> {
        self.keep_draft_file(chat, self.open_file(path.into()).await?).await
    }

    /// Adds a pasted file to a chat's unsent message.
    pub async fn attach_data(&self, chat: Option<i64>, name: String, base64: String) -> Result<()> {
        let attached = self.read_masked(move |masks| Attached::file(masks, &name, &decoded(&base64)?)).await?;
        self.keep_draft_file(chat, attached).await
    }

    pub async fn draft_files(&self, chat: Option<i64>) -> Result<Vec<AttachmentView>> {
        store::draft_files(&self.deps.db, chat).await
    }

    pub async fn remove_draft_file(&self, id: String) -> Result<()> {
        store::remove_draft_file(&self.deps.db, &id).await
    }

    /// Returns an attached image as a data URL, whether or not its message has been sent.
    pub async fn attached_image(&self, chat: Option<i64>, id: String) -> Result<Option<String>> {
        let attached = match (store::draft_file(&self.deps.db, &id).await?, chat) {
            (None, Some(chat)) => store::attachment(&self.deps.db, chat, &id).await?,
            (unsent, _) => unsent,
        };
        Ok(attached.and_then(|attached| Some(attached.file_media().filter(|media| !media.is_pdf())?.data_url())))
    }

    pub(super) async fn open_file(&self, path: PathBuf) -> Result<Masked<Attached>> {
        self.read_masked(move |masks| Attached::open(masks, &path)).await
    }

    /// Makes an attachment once every stored secret is known, since it will go to a model.
    pub(super) async fn read_masked(
        &self,
        read: impl FnOnce(&Mask) -> Result<Masked<Attached>> + Send + 'static,
    ) -> Result<Masked<Attached>> {
        self.deps.secrets.learn_all().await;
        self.deps.secrets.require_complete_masks().await?;
        let masks = self.deps.secrets.masks.clone();
        blocking(move || read(&masks)).await
    }

    async fn keep_draft_file(&self, chat: Option<i64>, attached: Masked<Attached>) -> Result<()> {
        if self.draft_files(chat).await?.len() >= MAX_ATTACHMENTS {
            let message = format!("{} cannot be attached, as a message can have up to 20 files.", attached.name);
            return Err(Error::invalid(message).hint("Send it with the next message."));
        }
        store::insert_draft_file(&self.deps.db, chat, &attached).await
    }
}
