//! `wicket setting`: shows and changes Wicket's settings.

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use indicatif::HumanBytes;
use serde_json::{Value, json};
use wicket_core::Host;
use wicket_core::api::Settings;

use super::Format;
use crate::exit::{Result, Stop};
use crate::schema::as_typed;
use crate::terminal::{Tone, cell, print, print_json, print_line, prose, table};

#[derive(Clone, Copy, ValueEnum)]
enum Name {
    /// The https address where you host an OAuth client metadata document for Wicket
    ClientMetadataUrl,
    /// Standing instructions for the model in every chat
    Instructions,
    /// The MCP registry to search, in place of the official one
    RegistryUrl,
    /// Delete activity that is older than this many days
    RetentionDays,
    /// Keep the copies for undo for this many days; 0 switches undo off
    UndoDays,
    /// The most room that the copies for undo may take, such as 500MB or 4GiB
    UndoSize,
}

impl Name {
    fn text(self) -> String {
        self.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
    }

    fn get(self, settings: &Settings) -> Value {
        match self {
            Self::ClientMetadataUrl => json!(settings.client_metadata_url),
            Self::Instructions => json!(settings.instructions),
            Self::RegistryUrl => json!(settings.registry_url),
            Self::RetentionDays => json!(settings.retention_days),
            Self::UndoDays => json!(settings.undo_days()),
            Self::UndoSize => json!(settings.undo_size()),
        }
    }

    /// Returns a value as a person reads it. A script that asks for the one setting still gets a size in bytes.
    fn shown(self, value: &Value) -> String {
        match (self, value.as_u64()) {
            (Self::UndoSize, Some(size)) => HumanBytes(size).to_string(),
            _ => as_typed(value),
        }
    }

    fn set(self, settings: &mut Settings, text: Option<String>) -> Result {
        match self {
            Self::ClientMetadataUrl => settings.client_metadata_url = text,
            Self::Instructions => settings.instructions = text.filter(|text| !text.trim().is_empty()),
            Self::RegistryUrl => settings.registry_url = text,
            Self::UndoDays => {
                let unusable = |_| Stop::usage("undo-days takes a whole number.").hint("0 switches undo off.");
                settings.undo_days = text.map(|text| text.parse().map_err(unusable)).transpose()?;
            }
            Self::UndoSize => {
                let unusable = || Stop::usage("undo-size takes a size, such as 500MB or 4GiB.");
                settings.undo_size = text.map(|text| bytes(&text).ok_or_else(unusable)).transpose()?;
            }
            Self::RetentionDays => {
                let unusable = |_| {
                    Stop::usage("retention-days takes a whole number above 0.").hint("--unset keeps activity for good.")
                };
                settings.retention_days = text.map(|text| text.parse().map_err(unusable)).transpose()?;
            }
        }
        Ok(())
    }
}

/// Reads a size. A number with no unit counts bytes.
fn bytes(text: &str) -> Option<u64> {
    let text = text.trim().to_lowercase();
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let unit = unit.strip_suffix('b').unwrap_or(unit);
    let (prefix, step) = unit.strip_suffix('i').map_or((unit, 1000_f64), |prefix| (prefix, 1024.0));
    let power = ["", "k", "m", "g", "t"].iter().position(|known| *known == prefix)?;
    let size = number.trim().parse::<f64>().ok()? * step.powi(power as i32);
    (0.0..1e15).contains(&size).then_some(size as u64)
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
    /// Show or change the `instructions` for this project's chats
    #[arg(long, value_name = "DIR", requires = "name")]
    project: Option<PathBuf>,
    #[command(flatten)]
    format: Format,
}

impl Setting {
    pub async fn run(self, host: &Host) -> Result {
        let mut settings = host.snapshot().settings;
        let Some(name) = self.name else { return show_all(settings, self.format).await };
        let is_change = self.unset || self.value.is_some();
        if let Some(folder) = &self.project {
            let change = is_change.then(|| self.value.unwrap_or_default());
            settings.instructions = project_instructions(host, name, folder, change).await?;
        } else if is_change {
            name.set(&mut settings, self.value)?;
            host.settings.change_settings(settings.clone()).await?;
            let is_about_undo = matches!(name, Name::UndoDays | Name::UndoSize);
            if is_about_undo || matches!(name, Name::RetentionDays) && settings.retention_days.is_some() {
                super::activity::follow_deletion(host, host.activity.apply_retention()).await?;
            }
        }
        match name.get(&settings) {
            value if self.format.json => print_json(&value).await,
            Value::Null if is_change => print_line(&format!("Cleared {}.", name.text())).await,
            Value::Null => Ok(()),
            Value::String(_) if is_change && matches!(name, Name::Instructions) => {
                print_line("Set instructions.").await
            }
            Value::String(text) if matches!(name, Name::Instructions) => print(format!("{}\n", prose(&text))).await,
            value if is_change => print_line(&format!("Set {} to {}.", name.text(), name.shown(&value))).await,
            value => print_line(&as_typed(&value)).await,
        }
    }
}

/// Returns the instructions of the project that holds `folder`, after making the `change` if there is one.
async fn project_instructions(
    host: &Host,
    name: Name,
    folder: &Path,
    change: Option<String>,
) -> Result<Option<String>> {
    if !matches!(name, Name::Instructions) {
        return Err(Stop::usage(format!("{} is the same in every project.", name.text())).hint("Leave --project out."));
    }
    let project = host.projects.require(folder)?;
    if let Some(text) = change {
        host.chats.set_project_instructions(project.id, text).await?;
    }
    Ok(Some(host.chats.project_instructions(project.id).await?).filter(|text| !text.is_empty()))
}

async fn show_all(settings: Settings, format: Format) -> Result {
    if format.json {
        return print_json(&settings).await;
    }
    let rows = Name::value_variants().iter().map(|name| match name.get(&settings) {
        Value::Null => [cell(name.text()), Tone::Dim.cell("not set")],
        value => [cell(name.text()), cell(name.shown(&value))],
    });
    print(table(["NAME", "VALUE"], rows)).await
}
