//! `wicket prompts` and `prompt`: list a server's prompts, and get one.

use clap::Args;
use wicket_core::Host;
use wicket_core::api::{Argument, ArgumentValues, ItemKind};

use super::Format;
use super::tools::print_definitions;
use crate::arguments::{key_value, text_values};
use crate::exit::{Result, Stop, command_line};
use crate::inbox::Inbox;
use crate::starting;
use crate::terminal::{cell, content, first_line, note, one_line, print, print_json_text, table, warn};

#[derive(Args)]
pub struct Prompts {
    /// The server's name
    server: String,
    #[command(flatten)]
    project: starting::InProject,
    #[command(flatten)]
    format: Format,
}

impl Prompts {
    pub async fn run(self, host: &Host) -> Result {
        self.project.enter(host).await?;
        let server = &self.server;
        Inbox::new(host).answer_during(starting::connect(host, server)).await?;
        let list = host.servers.list_prompts(server.clone()).await?;
        list.notices.iter().for_each(|notice| warn(notice));
        if self.format.json {
            return print_definitions(host, server, &[ItemKind::Prompt]).await;
        }
        if list.prompts.is_empty() {
            note(format_args!("{} lists no prompts.", one_line(server)));
            return Ok(());
        }
        let usage = |argument: &Argument| match argument.required {
            true => argument.name.clone(),
            false => format!("[{}]", argument.name),
        };
        let rows = list.prompts.iter().map(|prompt| {
            let arguments: Vec<_> = prompt.arguments.iter().map(usage).collect();
            [cell(&prompt.name), cell(arguments.join(" ")), cell(first_line(&prompt.description))]
        });
        print(table(["PROMPT", "ARGUMENTS", "DESCRIPTION"], rows)).await
    }
}

#[derive(Args)]
pub struct Prompt {
    /// The server's name
    server: String,
    /// The prompt's name, as `wicket prompts` lists it
    name: String,
    /// An argument of the prompt, which is always sent as text
    #[arg(value_name = "KEY=VALUE", value_parser = key_value)]
    pairs: Vec<(String, String)>,
    #[command(flatten)]
    project: starting::InProject,
    #[command(flatten)]
    format: Format,
}

impl Prompt {
    pub async fn run(self, host: &Host) -> Result {
        self.project.enter(host).await?;
        let server = &self.server;
        let values = ArgumentValues(text_values(&self.pairs)?);
        let getting = async {
            starting::connect(host, server).await?;
            let hint = format!("{} lists its prompts and their arguments.", command_line(&["prompts", server]));
            host.servers
                .get_prompt(server.clone(), self.name, values)
                .await
                .map_err(|error| Stop::from(error).or_hint(hint))
        };
        let result = Inbox::new(host).answer_during(getting).await?;
        if self.format.json { print_json_text(&result).await } else { print(content::prompt(&result)).await }
    }
}
