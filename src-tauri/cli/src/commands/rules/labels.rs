//! `wicket label`: corrects what a tool says of itself, and lists those corrections.

use clap::{Args, ValueEnum};
use wicket_core::Host;
use wicket_core::api::{Hints, Label, Risk, ToolLabel};

use super::target::Target;
use crate::commands::Format;
use crate::exit::{Result, Stop};
use crate::terminal::{cell, note, one_line, print, print_json, print_line, risk_label, table};

#[derive(Clone, Copy, ValueEnum)]
enum Kind {
    /// It changes nothing
    ReadOnly,
    /// It adds or sends, and destroys nothing
    Writes,
    /// It may delete or overwrite
    Destructive,
}

#[derive(Args)]
pub struct LabelCommand {
    /// The tool [default: list every label]
    #[arg(value_name = "SERVER/TOOL")]
    target: Option<String>,
    /// What the tool does, whatever its server says
    kind: Option<Kind>,
    /// The tool reaches nobody but its own server, so it has no destinations
    #[arg(long, requires = "kind")]
    closed: bool,
    /// Treat this argument as a destination, such as a recipient; write a.b for a nested one
    #[arg(long, value_name = "ARGUMENT", requires = "target")]
    destination: Vec<String>,
    /// Do not treat this argument as a destination
    #[arg(long, value_name = "ARGUMENT", requires = "target")]
    not_destination: Vec<String>,
    /// Remove the label, and go back to the server's own hints
    #[arg(long, requires = "target", conflicts_with_all = ["kind", "destination", "not_destination"])]
    remove: bool,
    #[command(flatten)]
    format: Format,
}

impl LabelCommand {
    pub async fn run(self, host: &Host) -> Result {
        let Some(target) = &self.target else { return list(host, &self.format).await };
        let Target { server, tool: Some(tool), .. } = Target::read(host, target).await? else {
            return Err(Stop::usage("A label is for one tool.").hint("Name it as SERVER/TOOL."));
        };
        if let Some(key) = self.destination.iter().find(|key| self.not_destination.contains(key)) {
            return Err(Stop::usage(format!("{key} cannot both be a destination and be none.")));
        }
        let old = host.gate.tool_claims(server.clone(), tool.clone()).await?.label;
        let label = if self.remove { Label::default() } else { self.applied_to(old.clone()) };
        if self.remove || label != old {
            host.gate.label_tool(server.clone(), tool.clone(), label.clone()).await?;
        }
        if self.format.json {
            return print_json(&ToolLabel { server, tool, label }).await;
        }
        let words = if label.is_empty() { "no label, so its server's hints hold".into() } else { describe(&label) };
        print_line(&one_line(&format!("{server}/{tool}: {words}."))).await
    }

    fn applied_to(&self, mut label: Label) -> Label {
        let risk = self.kind.map(|kind| match kind {
            Kind::ReadOnly => Risk::ReadOnly,
            Kind::Writes => Risk::Writes,
            Kind::Destructive => Risk::Destructive,
        });
        label.hints = risk.map(|risk| Hints { risk, is_closed: self.closed }).or(label.hints);
        label.marks.extend(self.destination.iter().map(|key| (key.clone(), true)));
        label.marks.extend(self.not_destination.iter().map(|key| (key.clone(), false)));
        label
    }
}

fn describe(label: &Label) -> String {
    let hints = label.hints.map(|Hints { risk, is_closed }| {
        format!("{}{}", risk_label(risk).0, if is_closed { ", and reaches nobody else" } else { "" })
    });
    let marks = label.marks.iter().map(|(key, is)| format!("{key} is {} destination", if *is { "a" } else { "no" }));
    hints.into_iter().chain(marks).collect::<Vec<_>>().join("; ")
}

async fn list(host: &Host, format: &Format) -> Result {
    let labels = host.snapshot().safeguards.labels;
    if format.json {
        return print_json(&labels).await;
    }
    if labels.is_empty() {
        note("No labels yet. `wicket label SERVER/TOOL read-only` makes one.");
        return Ok(());
    }
    let rows = labels.iter().map(|it| [cell(&it.server), cell(&it.tool), cell(describe(&it.label))]);
    print(table(["SERVER", "TOOL", "LABEL"], rows)).await
}
