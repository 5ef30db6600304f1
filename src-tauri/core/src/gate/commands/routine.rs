//! Commands for routine work: allowing it in a project, remembering destinations, and labelling tools.

use std::path::PathBuf;
use std::sync::Arc;

use wicket_base::{Error, Result};
use wicket_mcp::catalog::Tool;
use wicket_policy::destinations::{takes_destinations, to_remember};
use wicket_policy::labels::{Hints, Label, Marks};
use wicket_policy::overview::{ProjectRules, overview};
use wicket_policy::routine::may_be_routine;
use wicket_policy::rules::{Condition, RuleDraft, RuleEffect};
use wicket_policy::tools::Risk;

use crate::commands::commands;
use crate::gate::store::NewRule;
use crate::gate::types::{RememberedDestination, RoutineReach, ToolClaims};
use crate::gate::{Gate, store};
use crate::projects::{Project, folders};
use crate::sessions::Session;

commands! {
    Gate:
    accept_for_routine_work(folder: PathBuf) -> Project;
    routine_reach() -> Vec<RoutineReach>;
    rule_overview() -> Vec<ProjectRules>;
    add_destination(server: String, value: String) -> RememberedDestination;
    remove_destination(server: String, value: String) -> ();
    tool_claims(server: String, tool: String) -> ToolClaims;
    label_tool(server: String, tool: String, label: Label) -> ();
}

impl Gate {
    /// Accepts a folder as a project, and allows routine work in it on every server and for every caller.
    pub async fn accept_for_routine_work(&self, folder: PathBuf) -> Result<Project> {
        let real = folders::real_folder(&folder)?;
        let conditions = vec![Condition::Project { folder: real.to_string_lossy().into_owned() }, Condition::Routine];
        let draft = RuleDraft { conditions, ..RuleDraft::plain(RuleEffect::Allow, "*", None) };
        let targets = self.targets().into_iter().map(|(_, target)| target).collect();
        let new = NewRule { draft: &draft, chat: None, view: None, definition_hash: None, targets, replaces: None };
        // The rule comes first, since the calls that wait for the project are decided as soon as it is accepted.
        let rule = store::put_rule(&self.deps.db, new).await?;
        let project = self.deps.projects.add_project(real, None).await;
        if project.is_err() {
            store::remove_rule(&self.deps.db, rule).await?;
        }
        self.publish_rules().await?;
        project
    }

    /// Counts the tools of each listed server that can be routine.
    pub async fn routine_reach(&self) -> Result<Vec<RoutineReach>> {
        let labels = store::labels(&self.deps.db).await?;
        let no_label = Label::default();
        let mut reach = Vec::new();
        for server in self.deps.servers.all() {
            let Ok(entry) = server.entry() else { continue };
            let catalog = server.catalog().await?;
            let can_be = |tool: &&Arc<Tool>| {
                let labelled = labels.iter().find(|it| it.server == server.name && it.tool == tool.summary.name);
                may_be_routine(tool.profile(labelled.map_or(&no_label, |it| &it.label)), entry.launch.shares_our_disk())
            };
            let routine = catalog.tools.values().filter(can_be).count();
            reach.push(RoutineReach { server: server.name.clone(), routine, tools: catalog.tools.len() });
        }
        reach.retain(|server| server.tools > 0);
        Ok(reach)
    }

    /// The rules as a few sentences for each project.
    pub async fn rule_overview(&self) -> Result<Vec<ProjectRules>> {
        Ok(overview(&self.rules().await?))
    }

    /// Remembers a destination for a server, and returns it in the form in which it is compared.
    pub async fn add_destination(&self, server: String, value: String) -> Result<RememberedDestination> {
        self.deps.servers.reload().await?;
        self.deps.servers.get(&server)?;
        let value = to_remember(&value)?;
        self.remember_destinations(&server, std::slice::from_ref(&value)).await?;
        Ok(RememberedDestination { server, value })
    }

    pub(in crate::gate) async fn remember_destinations(&self, server: &str, values: &[String]) -> Result<()> {
        store::put_destinations(&self.deps.db, server, values).await?;
        self.deps.pins.publish().await
    }

    /// Forgets a destination, which may be spelled as it is listed or in any way that `add_destination` takes.
    pub async fn remove_destination(&self, server: String, value: String) -> Result<()> {
        for spelling in [Some(value.clone()), to_remember(&value).ok()].into_iter().flatten() {
            if store::remove_destination(&self.deps.db, &server, &spelling).await? {
                return self.deps.pins.publish().await;
            }
        }
        Err(Error::invalid(format!("{value} is not remembered for {server}."))
            .hint("`wicket destination list` shows what is."))
    }

    async fn listed_tool(&self, server: &str, tool: &str) -> Result<Arc<Tool>> {
        self.deps.servers.reload().await?;
        self.deps.servers.get(server)?.catalog_for(Session::window()).await?.tool(server, tool)
    }

    /// What a tool's definition says, beside the person's label.
    pub async fn tool_claims(&self, server: String, tool: String) -> Result<ToolClaims> {
        let listed = self.listed_tool(&server, &tool).await?;
        let label = store::label(&self.deps.db, &server, &tool, listed.hash()).await?;
        let unmarked = Label { hints: label.hints, marks: Marks::new() };
        let names = listed.signature().parameters.keys().chain(label.marks.keys());
        let arguments = names.map(|name| (name.clone(), takes_destinations(name, listed.profile(&unmarked)))).collect();
        let hints = Hints { risk: listed.summary.risk, is_closed: listed.signature().is_closed };
        Ok(ToolClaims { hints, arguments, label })
    }

    /// Replaces a tool's label. It holds until the tool's definition changes, and an empty one removes it.
    pub async fn label_tool(&self, server: String, tool: String, label: Label) -> Result<()> {
        let listed = self.listed_tool(&server, &tool).await?;
        if label.hints.is_some_and(|hints| hints.risk == Risk::Undeclared) {
            return Err(Error::invalid("A label says that a tool is read-only, writes or is destructive."));
        }
        // A misspelt mark would protect nothing. One that is stored already may outlive its argument.
        let stored = store::label(&self.deps.db, &server, &tool, listed.hash()).await?;
        let is_unknown = |key: &&String| !listed.signature().takes(key) && !stored.marks.contains_key(*key);
        if let Some(key) = label.marks.keys().find(is_unknown) {
            return Err(Error::invalid(format!("{tool} has no argument named {key}."))
                .hint(format!("`wicket {}` lists its arguments.", shell_words::join(["tools", &server, &tool]))));
        }
        store::put_label(&self.deps.db, &server, &tool, listed.hash(), &label).await?;
        self.deps.pins.publish().await
    }
}
