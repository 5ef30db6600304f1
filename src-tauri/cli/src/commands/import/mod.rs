//! `wicket import`, and the choices that it shares with `wicket registry install`.

mod report;

use std::path::Path;

use clap::Args;
use serde_json::{Value, json};
use wicket_core::Host;
use wicket_core::api::{Candidate, ImportChoice, ImportFieldKind, ImportReview, ImportSource, Novelty};

pub use self::report::described;
use super::Format;
use crate::exit::{Result, Stop};
use crate::session;
use crate::terminal::{Keyboard, one_line, print_json, read_secret};

#[derive(Args)]
pub struct Import {
    /// A configuration file, a .mcpb bundle, a project's folder, or - for stdin [default: every host's files]
    file: Option<String>,
    /// Refuse a bundle that does not have this SHA-256 checksum
    #[arg(long, value_name = "HEX", requires = "file")]
    sha256: Option<String>,
    /// Import only this server; repeat it for more
    #[arg(long, value_name = "NAME")]
    only: Vec<String>,
    #[command(flatten)]
    pub choices: Choices,
}

#[derive(Args)]
pub struct Choices {
    /// Show what would be added, and save nothing
    #[arg(long)]
    pub dry_run: bool,
    /// Give a value that is asked for, or '${VAR}' for a secret; repeat a key to build a list
    #[arg(long, value_name = "[SERVER.]KEY=VALUE")]
    set: Vec<String>,
    /// Save the server under this name, if there is only one
    #[arg(long)]
    name: Option<String>,
    /// Also save the allow rules and hooks that come with the servers
    #[arg(long)]
    accept_offers: bool,
    /// Leave credentials in mcp.json, for a computer with no keychain
    #[arg(long)]
    plain: bool,
    #[command(flatten)]
    format: Format,
}

impl Import {
    pub async fn run(self, host: &Host) -> Result {
        session::servers(host)?;
        let is_stream = |path: &str| Path::new(path).metadata().is_ok_and(|facts| !facts.is_file() && !facts.is_dir());
        let review = match self.file {
            Some(path) if path == "-" => host.imports.read_piped(std::io::stdin(), self.sha256).await?,
            Some(path) if is_stream(&path) => {
                let stream = tokio::fs::File::open(&path).await.map_err(unread)?;
                host.imports.read_piped(stream.into_std().await, self.sha256).await?
            }
            Some(path) => host.imports.read_import(ImportSource::File { path, sha256: self.sha256 }).await?,
            None => host.imports.read_import(ImportSource::Found).await?,
        };
        self.choices.apply(host, review, &self.only).await
    }
}

fn unread(cause: std::io::Error) -> Stop {
    Stop::usage(format!("Could not read the input: {cause}."))
}

/// Serializes a candidate, with its transport named as in `wicket list --json`.
fn as_json(server: &Candidate) -> Value {
    let mut object = json!(server);
    object["transport"] = super::servers::transport(&server.entry.launch);
    object
}

/// Returns whether `name` is the server's new name or the one that it had in its source.
fn is_named(server: &Candidate, name: &str) -> bool {
    server.name == name || matches!(&server.novelty, Novelty::Clash { wanted } if wanted == name)
}

impl Choices {
    /// Applies the choices and saves the servers. It gives no consent, so nothing starts until `wicket trust`.
    pub async fn apply(self, host: &Host, review: ImportReview, only: &[String]) -> Result {
        let mut choices = self.choose(&review, only)?;
        // One answer can add further questions, so the answers are applied once before unknown keys are reported.
        self.answer(&review, &mut choices, false)?;
        let mut review = host.imports.revise_import(review.id, choices.clone()).await?;
        self.answer(&review, &mut choices, true)?;
        if !self.dry_run && !self.format.json {
            review = host.imports.revise_import(review.id, choices.clone()).await?;
            ask(&review, &mut choices).await?;
        }
        review = host.imports.revise_import(review.id, choices.clone()).await?;
        for choice in &mut choices {
            choice.offers = (0..review.servers[choice.key].offers.len()).filter(|_| self.accept_offers).collect();
            // `plain` is set after the last review, so that the printed review holds no credential.
            choice.plain = self.plain;
        }
        review.servers.retain(|server| choices.iter().any(|choice| choice.key == server.key));
        let imported = match self.dry_run {
            true => None,
            false => Some(host.imports.save_import(review.id, choices, false).await?),
        };
        if self.format.json {
            let servers: Vec<Value> = review.servers.iter().map(as_json).collect();
            let mut printed = json!({"servers": servers, "skipped": review.skipped});
            imported.iter().for_each(|imported| printed["imported"] = json!(imported));
            print_json(&printed).await?;
        } else {
            report::show(&review, imported.as_deref(), &self).await?;
        }
        report::outcome(&review, imported.as_deref())
    }

    fn choose(&self, review: &ImportReview, only: &[String]) -> Result<Vec<ImportChoice>> {
        if let Some(stray) = only.iter().find(|name| !review.servers.iter().any(|server| is_named(server, name))) {
            return Err(
                Stop::usage(format!("There is no server named {stray} to import.")).hint("--dry-run lists them.")
            );
        }
        let chosen =
            review.servers.iter().filter(|server| only.is_empty() || only.iter().any(|name| is_named(server, name)));
        let choices: Vec<_> = chosen
            .map(|server| ImportChoice { key: server.key, name: self.name.clone(), ..ImportChoice::default() })
            .collect();
        if self.name.is_some() && choices.len() > 1 {
            return Err(Stop::usage("--name is for one server, and there are several.").hint("Pick one with --only."));
        }
        Ok(choices)
    }

    /// Applies the `--set` values. Errors never repeat a value, which may be a credential.
    fn answer(&self, review: &ImportReview, choices: &mut [ImportChoice], is_final: bool) -> Result {
        choices.iter_mut().for_each(|choice| choice.values.clear());
        for setting in &self.set {
            let (key, value) = setting.split_once('=').ok_or_else(|| Stop::usage("--set takes KEY=VALUE."))?;
            let mut is_asked = false;
            for choice in &mut *choices {
                let server = &review.servers[choice.key];
                let is_meant = |own: &str| {
                    let owner = key.strip_suffix(own).and_then(|rest| rest.strip_suffix('.'));
                    key == own || owner.is_some_and(|name| self.name.is_some() || is_named(server, name))
                };
                let Some(field) = server.fields.iter().find(|field| is_meant(&field.key)) else { continue };
                if field.kind == ImportFieldKind::Secret && !(value.starts_with("${") && value.ends_with('}')) {
                    return Err(Stop::usage(format!("{key} is a secret, and other programs can read a command line."))
                        .hint("Give it as '${VARIABLE}', or leave it out and use `wicket secret set` afterwards."));
                }
                let value = match field.kind {
                    ImportFieldKind::Folder | ImportFieldKind::File => full_path(value),
                    _ => value.to_owned(),
                };
                choice.values.entry(field.key.clone()).or_default().push(value);
                is_asked = true;
            }
            if is_final && !is_asked {
                return Err(Stop::usage(format!("No server asks for {key}.")).hint("--dry-run shows the questions."));
            }
        }
        Ok(())
    }
}

fn full_path(given: &str) -> String {
    let full = std::path::absolute(given).ok().filter(|_| !given.starts_with(['$', '~']));
    full.map_or_else(|| given.to_owned(), |path| path.display().to_string())
}

/// Asks a person at the terminal for what is still needed. Enter leaves a value for later.
async fn ask(review: &ImportReview, choices: &mut [ImportChoice]) -> Result {
    let Some(mut keyboard) = Keyboard::attach() else { return Ok(()) };
    for choice in choices {
        let server = &review.servers[choice.key];
        let is_new = !matches!(server.novelty, Novelty::Duplicate { .. });
        for field in server.fields.iter().filter(|field| is_new && field.unanswered) {
            let label = format!("{}: {}", server.name, field.label);
            let value = match field.kind {
                ImportFieldKind::Secret => read_secret(&label).await?,
                _ => keyboard.line(&format!("{}:", one_line(&label))).await.unwrap_or_default(),
            };
            let is_path = matches!(field.kind, ImportFieldKind::Folder | ImportFieldKind::File);
            if !value.trim().is_empty() {
                choice.values.insert(field.key.clone(), vec![if is_path { full_path(value.trim()) } else { value }]);
            }
        }
    }
    Ok(())
}
