//! `wicket hook`: adds, lists and removes hooks.

use clap::{Args, Subcommand};
use wicket_core::Host;
use wicket_core::api::{Hook, HookDraft, RuleDraft, RuleEffect};

use super::target::{self, Target};
use crate::commands::{Format, help};
use crate::exit::Result;
use crate::flags::seconds;
use crate::terminal::{cell, note, print, print_json, print_line, table, warn};

#[derive(Subcommand)]
pub enum HookCommand {
    /// Add a command that gets each matching call as JSON on stdin, and refuses it by failing
    #[command(after_help = help::HOOK_ADD)]
    Add(Add),
    /// List the hooks
    List(Format),
    /// Remove a hook
    Remove {
        /// The hook's id, as `wicket hook list` shows it
        id: i64,
    },
}

impl HookCommand {
    pub async fn run(self, host: &Host) -> Result {
        match self {
            Self::Add(add) => add.run(host).await,
            Self::List(format) => list(host.snapshot().safeguards.hooks, format).await,
            Self::Remove { id } => {
                host.gate.remove_hook(id).await?;
                print_line(&format!("Removed hook {id}.")).await
            }
        }
    }
}

#[derive(Args)]
pub struct Add {
    /// One tool, or every tool of a server; * and ? match several
    #[arg(value_name = "SERVER[/TOOL]")]
    target: String,
    /// One line for the shell, or after -- a program and its arguments; it runs in your home folder
    #[arg(required = true)]
    command: Vec<String>,
    /// Refuse the call if the hook takes longer than this
    #[arg(long, value_name = "SECONDS", default_value_t = 10.0, value_parser = seconds)]
    timeout: f64,
    #[command(flatten)]
    format: Format,
}

impl Add {
    async fn run(self, host: &Host) -> Result {
        let Target { server, tool, .. } = Target::read(host, &self.target).await?;
        // A hook matches calls as a deny rule does.
        let warnings = host.gate.check_rule(RuleDraft::plain(RuleEffect::Deny, &server, tool.clone())).await?;
        warnings.iter().for_each(|warning| warn(warning));
        // A hook runs in the home folder, so a script's path is made absolute.
        let script =
            Some(std::path::Path::new(&self.command[0])).filter(|path| path.components().count() > 1 && path.is_file());
        let command = match (script.and_then(|path| std::path::absolute(path).ok()), &self.command[..]) {
            (Some(script), [_, rest @ ..]) => {
                shell_words::join(std::iter::once(&script.display().to_string()).chain(rest))
            }
            (_, [line]) => line.clone(),
            (_, words) => shell_words::join(words),
        };
        let hook = host.gate.save_hook(HookDraft { server, tool, command, timeout: self.timeout }, None).await?;
        if self.format.json {
            return print_json(&hook).await;
        }
        print_line(&format!("Added hook {} for {}: {}", hook.id, self.target, hook.settings.command)).await
    }
}

async fn list(hooks: Vec<Hook>, format: Format) -> Result {
    if format.json {
        return print_json(&hooks).await;
    }
    if hooks.is_empty() {
        note("No hooks yet. `wicket hook add SERVER/TOOL COMMAND` adds one.");
        return Ok(());
    }
    let rows = hooks.iter().map(|Hook { id, settings }| {
        let covers = target::text(&settings.server, &settings.tool);
        [cell(id.to_string()), cell(covers), cell(format!("{} s", settings.timeout)), cell(&settings.command)]
    });
    print(table(["ID", "COVERS", "TIMEOUT", "COMMAND"], rows)).await
}
