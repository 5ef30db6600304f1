//! The person's settings that apply to all of Wicket.

pub(crate) mod commands;
pub(crate) mod store;

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tokio::sync::Notify;
use ts_rs::TS;
use wicket_base::events::Publisher;
use wicket_base::{Error, Result};

use crate::db::Db;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase", default)]
pub struct Settings {
    /// Where the person hosts an OAuth client metadata document for Wicket.
    pub client_metadata_url: Option<String>,
    /// Standing instructions for the model in every chat.
    pub instructions: Option<String>,
    /// The MCP registry to search. The official one is used when this is unset.
    pub registry_url: Option<String>,
    /// Activity older than this is deleted. It is kept for good when unset.
    pub retention_days: Option<std::num::NonZeroU32>,
    /// How many days the copies for undo are kept. It is 7 when unset, and 0 switches undo off.
    #[ts(optional = nullable)]
    pub undo_days: Option<u32>,
    /// How many bytes those copies may take. It is 2 GiB when unset.
    #[ts(optional = nullable)]
    pub undo_size: Option<u64>,
}

impl Settings {
    pub fn undo_days(&self) -> u32 {
        self.undo_days.unwrap_or(7)
    }

    pub fn undo_size(&self) -> u64 {
        self.undo_size.unwrap_or(2 << 30)
    }

    /// Returns the room for copies, which is none if undo is switched off.
    pub(crate) fn undo_limit(&self) -> u64 {
        if self.undo_days() == 0 { 0 } else { self.undo_size() }
    }
}

/// Instructions go with every request, and no summary can shorten them.
const MAX_INSTRUCTIONS: usize = 32 << 10;

pub(crate) fn check_instructions(text: &str) -> Result<()> {
    if text.len() <= MAX_INSTRUCTIONS {
        return Ok(());
    }
    Err(Error::invalid("The instructions are longer than the limit of 32 KiB.").hint("Attach long texts as files."))
}

pub struct StoredSettings {
    pub(crate) db: Arc<Db>,
    pub(crate) changes: Publisher<Settings>,
    /// Wakes the one task that applies the retention, after this process has saved the settings.
    pub(crate) saved: Notify,
}

impl StoredSettings {
    pub(crate) async fn get(&self) -> Result<Settings> {
        store::settings(&self.db).await
    }

    /// Publishes the settings, as the database has them now.
    pub(crate) async fn publish(&self) -> Result<()> {
        self.changes.publish(self.get().await?);
        Ok(())
    }
}
