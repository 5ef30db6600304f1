//! The command that changes the settings.

use wicket_base::{Error, Result};

use super::{Settings, StoredSettings, check_instructions, store};
use crate::commands::commands;

commands! {
    StoredSettings:
    change_settings(settings: Settings) -> ();
}

impl StoredSettings {
    pub async fn change_settings(&self, settings: Settings) -> Result<()> {
        let is_document = |text: &String| {
            url::Url::parse(text)
                .is_ok_and(|url| url.scheme() == "https" && url.path() != "/" && url.fragment().is_none())
        };
        if !settings.client_metadata_url.iter().all(is_document) {
            return Err(Error::invalid("A client metadata document needs an https URL with a path.")
                .hint("It should look like https://example.com/wicket.json."));
        }
        wicket_config::registry::Registry::at(settings.registry_url.as_deref())?;
        check_instructions(settings.instructions.as_deref().unwrap_or_default())?;
        store::save_settings(&self.db, &settings).await?;
        self.saved.notify_one();
        self.publish().await
    }
}
