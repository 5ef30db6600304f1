//! `wicket setting`.

use clap::{Args, ValueEnum};
use wicket_core::Host;
use wicket_core::api::Settings;

use super::Format;
use crate::exit::Result;
use crate::terminal::{Tone, cell, print, print_json, print_line, table};

#[derive(Clone, Copy, ValueEnum)]
enum Name {
    /// The https address where you host an OAuth client metadata document for Wicket
    ClientMetadataUrl,
}

impl Name {
    fn text(self) -> String {
        self.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
    }

    fn value(self, settings: &mut Settings) -> &mut Option<String> {
        match self {
            Self::ClientMetadataUrl => &mut settings.client_metadata_url,
        }
    }
}

#[derive(Args)]
pub struct Setting {
    /// Show or change this setting [default: show all]
    name: Option<Name>,
    /// Its new value
    value: Option<String>,
    /// Clear the setting
    #[arg(long, requires = "name", conflicts_with = "value")]
    unset: bool,
    #[command(flatten)]
    format: Format,
}

impl Setting {
    pub async fn run(self, host: &Host) -> Result {
        let mut settings = host.snapshot().settings;
        let Some(name) = self.name else { return show_all(settings, self.format).await };
        let is_change = self.unset || self.value.is_some();
        if is_change {
            *name.value(&mut settings) = self.value;
            host.change_settings(settings.clone()).await?;
        }
        match name.value(&mut settings) {
            value if self.format.json => print_json(value).await,
            Some(value) if is_change => print_line(&format!("Set {} to {value}.", name.text())).await,
            None if is_change => print_line(&format!("Cleared {}.", name.text())).await,
            Some(value) => print_line(value).await,
            None => Ok(()),
        }
    }
}

async fn show_all(mut settings: Settings, format: Format) -> Result {
    if format.json {
        return print_json(&settings).await;
    }
    let rows = Name::value_variants().iter().map(|name| {
        [cell(name.text()), name.value(&mut settings).as_ref().map_or_else(|| Tone::Dim.cell("not set"), cell)]
    });
    print(table(["NAME", "VALUE"], rows)).await
}
