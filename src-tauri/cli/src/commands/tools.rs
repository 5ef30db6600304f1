//! `wicket tools`: lists tools, or describes one.

use std::collections::HashMap;

use clap::Args;
use serde_json::Value;
use tokio::task::JoinSet;
use wicket_core::Host;
use wicket_core::api::{ItemKind, Risk, ToolDetail, ToolLabel};

use super::Format;
use super::servers::{TrustStatus, entry_problem};
use crate::arguments::{Object, raw};
use crate::exit::{Result, Status, Stop, command_line};
use crate::inbox::Inbox;
use crate::schema::{Shape, as_typed};
use crate::terminal::{
    Tone, cell, counted, first_line, note, one_line, print, print_json, quoted, risk_label, table, warn,
};
use crate::{session, starting};

#[derive(Args)]
pub struct Tools {
    /// Start this server and ask it for its tools [default: list every server's]
    server: Option<String>,
    /// Describe this tool and its arguments
    tool: Option<String>,
    #[command(flatten)]
    project: starting::InProject,
    #[command(flatten)]
    format: Format,
}

impl Tools {
    pub async fn run(self, host: &Host) -> Result {
        self.project.enter(host).await?;
        let mut inbox = Inbox::new(host);
        let mut listing = Listing { host, json: self.format.json.then(Vec::new) };
        let Some(server) = self.server else {
            let unreached = inbox.answer_during(for_each_listed(host, async |name| listing.add(name).await)).await?;
            listing.finish().await?;
            return unreached.map_or(Ok(()), Err);
        };
        inbox.answer_during(starting::connect_to_list(host, &server)).await?;
        match self.tool {
            None => {
                listing.add(&server).await?;
                listing.finish().await
            }
            Some(tool) => {
                let detail = host.servers.get_tool(server.clone(), tool).await?;
                if self.format.json {
                    print_json(&[with_server(&detail.definition, &server)?]).await
                } else {
                    print(describe(&detail, &server, &host.snapshot().safeguards.labels)).await
                }
            }
        }
    }
}

/// Visits every server that has a stored list, and starts those that were never listed. If some cannot be started, it
/// returns the error that the command should end with.
pub async fn for_each_listed(host: &Host, mut visit: impl AsyncFnMut(&str) -> Result) -> Result<Option<Stop>> {
    let servers = session::servers(host)?;
    if servers.is_empty() {
        note("No servers yet. `wicket add` adds one.");
    }
    let mut starts = JoinSet::new();
    for server in &servers {
        let name = server.name.clone();
        match TrustStatus::of(server) {
            _ if server.tool_count.is_some() => visit(&name).await?,
            TrustStatus::Trusted if host.servers.lacks_project(&name) => {
                let list = command_line(&["tools", &name, "--project", "DIR"]);
                warn(&format!("{name} is left out, as it has yet to run in a project. {list} lists it."));
            }
            TrustStatus::Trusted => {
                let host = host.clone();
                starts.spawn(async move { (starting::connect(&host, &name).await, name) });
            }
            TrustStatus::NeedsConsent => warn(&format!("{name} is left out. {}", starting::trust_hint(&name))),
            TrustStatus::Disabled => {}
            TrustStatus::Invalid => {
                let cause = entry_problem(server).map_or("", |problem| &problem.message);
                warn(&format!("{name} is left out. {cause}"));
            }
        }
    }
    let mut unreached = Vec::new();
    while let Some(start) = starts.join_next().await {
        match start.map_err(|cause| Stop::new(Status::Failed, format!("A start broke off: {cause}.")))? {
            (Ok(()), name) => visit(&name).await?,
            (Err(stop), name) => {
                stop.print();
                unreached.push(name);
            }
        }
    }
    let missing = format!("Tools are missing from {}.", unreached.join(", "));
    Ok((!unreached.is_empty()).then(|| Stop::new(Status::Unreachable, missing)))
}

/// Prints each server's tools as they come, so that a slow server holds back no other. JSON has to wait for all.
struct Listing<'a> {
    host: &'a Host,
    json: Option<Vec<Object>>,
}

impl Listing<'_> {
    async fn add(&mut self, server: &str) -> Result {
        let list = self.host.servers.list_tools(server.to_owned()).await?;
        list.notices.iter().for_each(|notice| warn(&format!("{server}: {notice}")));
        let unaccepted = self.host.snapshot().safeguards.unaccepted.into_iter().filter(|tool| tool.server == server);
        let unaccepted: HashMap<_, _> = unaccepted.map(|tool| (tool.tool, tool.is_new)).collect();
        if !unaccepted.is_empty() {
            let accept = command_line(&["accept", server]);
            let what = if unaccepted.keys().all(String::is_empty) { "instructions" } else { "tools" };
            warn(&format!("{server} has {what} that are changed or new. {accept} shows how."));
        }
        if let Some(tools) = &mut self.json {
            for definition in self.host.servers.tool_definitions(server).await? {
                tools.push(with_server(definition.get(), server)?);
            }
            return Ok(());
        }
        let heading = format!("{}: {}\n", Tone::Strong.on_stdout(one_line(server)), counted(list.tools.len(), "tool"));
        let labels = self.host.snapshot().safeguards.labels;
        let rows = list.tools.iter().map(|tool| {
            let (label, tone) = labelled_risk(&labels, server, &tool.name, tool.risk);
            let waiting = unaccepted.get(&tool.name).map(|is_new| if *is_new { "new" } else { "changed" });
            let hidden = tool.hidden_characters.then_some("hidden characters");
            let marks: Vec<_> = [Some(label.as_str()), waiting, hidden].into_iter().flatten().collect();
            let tone = if marks.len() > 1 { Tone::Danger } else { tone };
            [cell(&tool.name), tone.cell(marks.join(", ")), cell(first_line(&tool.description))]
        });
        let rows = if list.tools.is_empty() { String::new() } else { table(["TOOL", "RISK", "DESCRIPTION"], rows) };
        print(format!("{heading}{rows}\n")).await
    }

    async fn finish(self) -> Result {
        let Some(mut tools) = self.json else { return Ok(()) };
        // The order must not depend on which server started first.
        tools.sort_by(|a, b| a["server"].get().cmp(b["server"].get()));
        print_json(&tools).await
    }
}

/// Prints the definitions as the server sent them, each with a `server` field added.
pub async fn print_definitions(host: &Host, server: &str, kinds: &[ItemKind]) -> Result {
    let mut items = Vec::new();
    for kind in kinds {
        for definition in host.servers.definitions(server, *kind).await? {
            items.push(with_server(definition.get(), server)?);
        }
    }
    print_json(&items).await
}

/// Adds a `server` field to a definition. It replaces any existing one, so that no tool can claim another server.
pub fn with_server(definition: &str, server: &str) -> Result<Object> {
    let mut tool: Object = serde_json::from_str(definition)
        .map_err(|cause| Stop::new(Status::Failed, format!("An item of {server} cannot be read: {cause}.")))?;
    tool.insert("server".to_owned(), raw(&server));
    Ok(tool)
}

/// Words a tool's risk. The person's label takes the place of what the server claims.
pub fn labelled_risk(labels: &[ToolLabel], server: &str, tool: &str, claimed: Risk) -> (String, Tone) {
    let hints = labels.iter().find(|it| it.server == server && it.tool == tool).and_then(|it| it.label.hints);
    let (words, tone) = risk_label(hints.map_or(claimed, |hints| hints.risk));
    (words.to_owned() + hints.map_or("", |_| " (your label)"), tone)
}

fn describe(tool: &ToolDetail, server: &str, labels: &[ToolLabel]) -> String {
    let (label, tone) = labelled_risk(labels, server, &tool.summary.name, tool.summary.risk);
    let name = Tone::Strong.on_stdout(one_line(&tool.summary.name));
    let heading = format!("{name} ({})\n{}\n", tone.on_stdout(label), quoted(tool.summary.description.trim()));
    let schema: Value = serde_json::from_str(&tool.input_schema).unwrap_or_default();
    let shape = Shape::of(&schema);
    let names = shape.field_names();
    if names.is_empty() {
        return heading + "It names no arguments.\n";
    }
    let rows = names.into_iter().map(|(name, required)| {
        let field = shape.field(name);
        let mut kinds: Vec<_> = field.choices().into_iter().map(|(value, _)| as_typed(value)).collect();
        if kinds.is_empty() {
            kinds = field.types().into_iter().map(str::to_owned).collect();
        }
        let need = match field.first("default") {
            _ if required => "required".to_owned(),
            Some(default) => default.to_string(),
            None => "-".to_owned(),
        };
        [cell(name), cell(kinds.join("|")), cell(need), cell(first_line(field.text("description").unwrap_or_default()))]
    });
    heading + &table(["ARGUMENT", "TYPE", "DEFAULT", "DESCRIPTION"], rows)
}
