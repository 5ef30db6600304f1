//! `wicket resources` and `read`: list a server's resources, and read one.

use std::path::PathBuf;

use base64::prelude::{BASE64_STANDARD, Engine};
use clap::Args;
use indicatif::HumanBytes;
use serde_json::Value;
use wicket_core::Host;
use wicket_core::api::{ArgumentValues, ItemKind};

use super::Format;
use super::tools::print_definitions;
use crate::arguments::{key_value, text_values};
use crate::exit::{Result, Status, Stop, command_line};
use crate::inbox::Inbox;
use crate::starting;
use crate::terminal::{cell, content, first_line, note, one_line, print, print_json_text, table, warn};

#[derive(Args)]
pub struct Resources {
    /// The server's name
    server: String,
    #[command(flatten)]
    project: starting::InProject,
    #[command(flatten)]
    format: Format,
}

impl Resources {
    pub async fn run(self, host: &Host) -> Result {
        self.project.enter(host).await?;
        let server = &self.server;
        Inbox::new(host).answer_during(starting::connect(host, server)).await?;
        let list = host.servers.list_resources(server.clone()).await?;
        list.notices.iter().for_each(|notice| warn(notice));
        if self.format.json {
            return print_definitions(host, server, &[ItemKind::Resource, ItemKind::Template]).await;
        }
        let resources = list.resources.iter().map(|item| (&item.uri, &item.name, &item.mime_type, &item.description));
        let templates =
            list.templates.iter().map(|item| (&item.uri_template, &item.name, &item.mime_type, &item.description));
        let rows = resources.chain(templates).map(|(uri, name, kind, description)| {
            [cell(uri), cell(name), cell(kind.as_deref().unwrap_or("-")), cell(first_line(description))]
        });
        let rows: Vec<_> = rows.collect();
        if rows.is_empty() {
            note(format_args!("{} lists no resources.", one_line(server)));
            return Ok(());
        }
        print(table(["URI", "NAME", "TYPE", "DESCRIPTION"], rows)).await
    }
}

#[derive(Args)]
pub struct Read {
    /// The server's name
    server: String,
    /// The resource's URI, or a URI template to fill in
    uri: String,
    /// A value for the template
    #[arg(value_name = "KEY=VALUE", value_parser = key_value)]
    pairs: Vec<(String, String)>,
    /// Save its text or its decoded data in this file
    #[arg(short, long, value_name = "FILE", conflicts_with = "json")]
    output: Option<PathBuf>,
    #[command(flatten)]
    project: starting::InProject,
    #[command(flatten)]
    format: Format,
}

impl Read {
    pub async fn run(self, host: &Host) -> Result {
        self.project.enter(host).await?;
        let result = Inbox::new(host).answer_during(self.read(host)).await?;
        match &self.output {
            Some(path) => {
                let bytes = only_part(&result)?;
                tokio::fs::write(path, &bytes).await.map_err(|cause| {
                    Stop::new(Status::Failed, format!("Could not write {}: {cause}.", path.display()))
                })?;
                if String::from_utf8_lossy(&bytes).contains("[secret ") {
                    crate::terminal::warn("A secret in it has been replaced by its name.");
                }
                note(one_line(&format!("Saved {} in {}.", HumanBytes(bytes.len() as u64), path.display())));
                Ok(())
            }
            None if self.format.json => print_json_text(&result).await,
            None => print(content::resource(&result)).await,
        }
    }

    async fn read(&self, host: &Host) -> Result<String> {
        let server = &self.server;
        starting::connect(host, server).await?;
        // Some servers list URIs with braces in them, so braces alone do not make a template.
        let is_template = !self.pairs.is_empty()
            || (self.uri.contains('{')
                && host
                    .servers
                    .list_resources(server.clone())
                    .await?
                    .templates
                    .iter()
                    .any(|item| item.uri_template == self.uri));
        let uri = match is_template {
            true => host.servers.expand_template(self.uri.clone(), ArgumentValues(text_values(&self.pairs)?)).await?,
            false => self.uri.clone(),
        };
        let hint = format!("{} lists its resources.", command_line(&["resources", server]));
        Ok(host
            .servers
            .read_resource(server.clone(), uri)
            .await
            .map_err(|error| Stop::from(error).or_hint(hint))?
            .result)
    }
}

fn only_part(result: &str) -> Result<Vec<u8>> {
    let unsaved = |why: String| {
        Stop::new(Status::Failed, format!("Nothing was saved: {why}.")).hint("--json prints the resource as it came.")
    };
    let result: Value = serde_json::from_str(result).unwrap_or_default();
    let parts = result["contents"].as_array().map_or(&[][..], Vec::as_slice);
    let [part] = parts else { return Err(unsaved(format!("the resource has {} parts, not one", parts.len()))) };
    match (part["text"].as_str(), part["blob"].as_str()) {
        (Some(text), _) => Ok(text.into()),
        (_, Some(blob)) => {
            BASE64_STANDARD.decode(blob).map_err(|cause| unsaved(format!("its data is not Base64: {cause}")))
        }
        _ => Err(unsaved("the resource has neither text nor data".into())),
    }
}
