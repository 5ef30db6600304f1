//! `wicket provider`: adds, lists and removes model providers.

use std::io::IsTerminal;

use clap::{Args, Subcommand, ValueEnum};
use wicket_core::Host;
use wicket_core::api::{KeyDraft, KeySource, Provider, ProviderDraft, ProviderKind};

use super::secrets::StrayValue;
use super::{Format, help};
use crate::exit::{Result, command_line};
use crate::terminal::{
    Cell, Tone, cell, note, one_line, print, print_json, print_line, read_secret, table, warn, word,
};

#[derive(Subcommand)]
pub enum ProviderCommand {
    /// Add a provider of models, without contacting it
    #[command(after_help = help::PROVIDER_ADD)]
    Add(Add),
    /// List your providers
    List(Format),
    /// Remove a provider and its key
    Remove {
        /// The provider's name
        name: String,
    },
    /// Ask a provider for its models, which also tests its key
    Models(Models),
}

impl ProviderCommand {
    pub async fn run(self, host: &Host) -> Result {
        match self {
            Self::Add(add) => add.run(host).await,
            Self::List(format) => list(host, format).await,
            Self::Remove { name } => {
                host.chats.remove_provider(name.clone()).await?;
                print_line(&format!("Removed {name}.")).await
            }
            Self::Models(models) => models.run(host).await,
        }
    }
}

#[derive(Clone, Copy, ValueEnum)]
enum Kind {
    Anthropic,
    Openai,
    OpenaiCompatible,
    Gemini,
    Ollama,
}

#[derive(Args)]
pub struct Add {
    /// What to call it; its models are then NAME/MODEL
    name: String,
    /// The API that it speaks
    #[arg(long)]
    kind: Kind,
    /// Its address, which openai-compatible requires [default: the usual one for its kind]
    #[arg(long, value_name = "URL")]
    base_url: Option<String>,
    /// Read the key from this environment variable each time it is needed
    #[arg(long, value_name = "VAR")]
    key_env: Option<String>,
    /// Read the key from a prompt or stdin, and keep it in the keychain
    #[arg(long, conflicts_with = "key_env")]
    key: bool,
    #[command(flatten)]
    stray: StrayValue,
}

impl Add {
    async fn run(self, host: &Host) -> Result {
        self.stray.refuse(&self.name)?;
        let (kind, is_hosted) = match self.kind {
            Kind::Anthropic => (ProviderKind::Anthropic, true),
            Kind::Openai => (ProviderKind::Openai, true),
            Kind::Gemini => (ProviderKind::Gemini, true),
            Kind::OpenaiCompatible => (ProviderKind::OpenaiCompatible, false),
            Kind::Ollama => (ProviderKind::Ollama, false),
        };
        let needs_key = is_hosted && self.base_url.is_none();
        let key = match self.key_env {
            Some(name) => KeyDraft::Variable { name },
            None if self.key || (needs_key && std::io::stdin().is_terminal()) => {
                KeyDraft::Keychain { value: read_secret(&format!("Key for {}", self.name)).await? }
            }
            None => KeyDraft::None,
        };
        let lacks_key = needs_key && matches!(key, KeyDraft::None);
        host.chats.add_provider(ProviderDraft { name: self.name.clone(), kind, base_url: self.base_url, key }).await?;
        if lacks_key {
            warn("It has no key, and its service needs one. Remove it, and add it with --key or --key-env.");
        }
        let models = command_line(&["provider", "models", &self.name]);
        print_line(&format!("Added {}. {models} lists its models.", self.name)).await
    }
}

async fn list(host: &Host, format: Format) -> Result {
    let chat = host.snapshot().chat;
    if format.json {
        return print_json(&chat.providers).await;
    }
    if chat.providers.is_empty() {
        note("No providers yet. `wicket provider add NAME --kind KIND` adds one.");
        return Ok(());
    }
    print(table(["NAME", "KIND", "KEY", "BASE URL"], chat.providers.iter().map(row))).await?;
    note_default(host);
    Ok(())
}

fn row(provider: &Provider) -> [Cell; 4] {
    let key = match &provider.key {
        KeySource::None => Tone::Dim.cell("none"),
        KeySource::Keychain => cell("keychain"),
        KeySource::Variable { name } => cell(format!("${name}")),
    };
    [cell(&provider.name), cell(word(provider.kind)), key, cell(&provider.base_url)]
}

fn note_default(host: &Host) {
    if let Some(model) = host.snapshot().chat.default_model {
        note(format_args!("New chats use {}. `wicket chat --model` picks another.", one_line(&model)));
    }
}

#[derive(Args)]
pub struct Models {
    /// The provider's name
    name: String,
    #[command(flatten)]
    format: Format,
}

impl Models {
    async fn run(self, host: &Host) -> Result {
        let models = host.chats.list_models(self.name.clone()).await?;
        if self.format.json {
            return print_json(&models).await;
        }
        if models.is_empty() {
            note(format_args!("{} lists no models.", one_line(&self.name)));
        }
        print(models.iter().map(|model| one_line(model) + "\n").collect::<String>()).await?;
        note_default(host);
        Ok(())
    }
}
