//! Works out the choices that an approval dialog offers for a call: at most three, each with what it would store.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use ts_rs::TS;
use wicket_base::phrase::Phrase;

use crate::conditions::{Truth, hold};
use crate::decision::{Facts, PolicyAction, decide, safeguards};
use crate::destinations::{Destination, DestinationKind, Standing, takes_destinations};
use crate::labels::Profile;
use crate::paths::{Readings, named_paths, names_path, path_arguments};
use crate::routine::{self, Work};
use crate::rules::{Condition, Origin, Rule};
use crate::tools::Risk;

/// How far an approval reaches. A rule for one tool covers only the caller that asked, while the tool stays the same.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Scope {
    Once,
    /// This tool, until the chat that asked is deleted.
    Chat,
    /// This tool, until the view that asked is closed.
    View,
    /// This tool, until the session of the app or the person ends.
    Session,
    /// This tool, when its paths are inside a folder.
    Folder,
    /// This tool, always.
    Tool,
    /// Routine work in this project, or on this server where there is no project, for every caller.
    Routine,
    /// Every tool of this server in this project, to known destinations, for every caller.
    Server,
    /// Makes no rule, and remembers the call's new destinations for this server.
    Remember,
    /// Makes no rule, and labels the tool as read-only.
    Reads,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct Choice {
    pub scope: Scope,
    pub label: Phrase,
    /// Sentences on how far it reaches. It is empty where the label says all.
    pub detail: Phrase,
    /// The conditions of the rule that it makes.
    #[serde(skip)]
    pub conditions: Vec<Condition>,
    /// The destinations that it remembers for the server.
    #[serde(skip)]
    pub remembers: Vec<String>,
}

impl Choice {
    fn new(scope: Scope, label: Phrase, detail: Phrase) -> Self {
        Self { scope, label, detail, conditions: Vec::new(), remembers: Vec::new() }
    }

    pub fn once() -> Self {
        Self::new(Scope::Once, Phrase::new("Only this time"), Phrase::default())
    }
}

/// Whether a server takes URLs, and every tool of its that does not read may destroy something in the outside world.
pub fn is_like_browser(tools: &[Profile]) -> bool {
    let takes_url = |tool: &Profile| tool.signature.parameters.contains_key("url");
    let acting = || tools.iter().filter(|tool| tool.risk != Risk::ReadOnly);
    acting().any(takes_url) && acting().all(|tool| tool.risk != Risk::Writes && !tool.is_closed)
}

/// Returns the choices for a call that no rule covers.
pub fn choices(rules: &[Rule], call: &Facts, is_like_browser: bool) -> Vec<Choice> {
    let Some(work) = call.work else { return vec![Choice::once()] };
    let remember = |one: &Destination| match one.can_be_remembered() {
        true => Destination { standing: Standing::Remembered, ..one.clone() },
        false => one.clone(),
    };
    let mut new: Vec<&Destination> = work.destinations.iter().filter(|one| one.can_be_remembered()).collect();
    new.sort_by_key(|one| &one.value);
    new.dedup_by_key(|one| &one.value);
    // Each choice is tried on the call as it would be with its destinations remembered.
    let destinations: Vec<Destination> = work.destinations.iter().map(remember).collect();
    let work = Work { destinations: &destinations, ..*work };
    let offer = Offer { rules, call: Facts { work: Some(&work), ..*call }, work: &work, new };
    if !offer.new.is_empty() && offer.runs(&offer.call) {
        return vec![Choice::once(), offer.remember()];
    }
    let lasting = offer
        .routine()
        .or_else(|| offer.reads())
        .or_else(|| offer.server().filter(|_| is_like_browser))
        .or_else(|| offer.folder())
        .or_else(|| offer.tool());
    [Some(Choice::once()), offer.for_now(), lasting].into_iter().flatten().collect()
}

struct Offer<'a> {
    rules: &'a [Rule],
    call: Facts<'a>,
    work: &'a Work<'a>,
    new: Vec<&'a Destination>,
}

impl Offer<'_> {
    fn runs(&self, call: &Facts) -> bool {
        decide(self.rules, call).action == PolicyAction::Run
    }

    fn new_values(&self) -> Vec<String> {
        self.new.iter().map(|one| one.value.clone()).collect()
    }

    /// Gives a choice its rule, unless that rule would not even cover this call.
    fn with_rule(&self, choice: Choice, conditions: Vec<Condition>) -> Option<Choice> {
        safeguards(&conditions, &self.call).is_ok().then_some(Choice { conditions, ..choice })
    }

    /// Makes a lasting choice remember the call's destinations, and say so.
    fn remembering(&self, choice: Choice) -> Choice {
        if self.new.is_empty() {
            return choice;
        }
        let named = self.new.iter().map(|one| Phrase::default().code(&one.value));
        let detail = choice.detail.text(" It remembers ").list(named).text(" for ").name(self.call.server).text(".");
        Choice { detail, remembers: self.new_values(), ..choice }
    }

    fn project(&self) -> Option<(Condition, String)> {
        let project = self.work.project?;
        let name = project.file_name().unwrap_or_default().to_string_lossy().into_owned();
        Some((Condition::Project { folder: project.to_str()?.to_owned() }, name))
    }

    fn remember(&self) -> Choice {
        let what = match self.new[..] {
            [one] if one.kind == DestinationKind::Mail => Phrase::new("Remember this address"),
            [one] if one.kind == DestinationKind::Number => Phrase::new("Remember this number"),
            [one] => Phrase::new("Remember ").code(&one.value),
            _ => Phrase::new("Remember ").list(self.new.iter().map(|one| Phrase::default().code(&one.value))),
        };
        let label = what.text(" for ").name(self.call.server);
        Choice { remembers: self.new_values(), ..Choice::new(Scope::Remember, label, Phrase::default()) }
    }

    fn routine(&self) -> Option<Choice> {
        let opening = if self.new.is_empty() { "This call is routine, as " } else { "This call will be routine, as " };
        let meaning = Phrase::new(opening).text(routine::judge(self.work).ok()?).text(". ");
        let meaning = meaning
            .text("The rule includes reading, file changes that can be undone, and writing to places you know. ");
        let (place, reach, project) = match self.project() {
            Some((project, name)) => (Phrase::new("in ").name(name), "For all your servers and apps.", Some(project)),
            None => (Phrase::new("on ").name(self.call.server), "For all your apps and projects.", None),
        };
        let label = Phrase::new("Routine work ").then(place).text(", from now on");
        let choice = self.remembering(Choice::new(Scope::Routine, label, meaning.text(reach)));
        self.with_rule(choice, project.into_iter().chain([Condition::Routine]).collect())
    }

    /// Offers a label where missing hints alone keep the rules from covering the call.
    fn reads(&self) -> Option<Choice> {
        let work = Work { tool: Profile { risk: Risk::ReadOnly, ..self.work.tool }, ..*self.work };
        let would_run = || self.runs(&Facts { risk: Risk::ReadOnly, work: Some(&work), ..self.call });
        let label = Phrase::new("This tool only reads");
        let detail = Phrase::new("Its server does not say so. Wicket will treat it as read-only in all your apps.");
        let is_candidate = self.call.risk == Risk::Undeclared && self.call.origin != Origin::Person;
        (is_candidate && self.work.tool.is_named_like_a_read() && would_run())
            .then(|| self.remembering(Choice::new(Scope::Reads, label, detail)))
    }

    fn server(&self) -> Option<Choice> {
        let (project, name) = self.project()?;
        let label = Phrase::default().name(self.call.server).text(" in ").name(name).text(", to known destinations");
        let detail = Phrase::new("For all your apps. Clicks cannot be undone. Code to run still asks.");
        let choice = self.remembering(Choice::new(Scope::Server, label, detail));
        self.with_rule(choice, vec![project, Condition::KnownDestinations { also: Vec::new() }])
    }

    /// Returns the safeguards of a rule for this tool, with the words that say so.
    fn tool_safeguards(&self, also: Vec<String>) -> (Vec<Condition>, Phrase) {
        let mut names = self.work.tool.signature.parameters.keys();
        let has_destinations =
            !self.work.destinations.is_empty() || names.clone().any(|name| takes_destinations(name, self.work.tool));
        if routine::carries_code(self.work.arguments, self.work.tool) {
            (Vec::new(), Phrase::new("Whatever code it is given will run."))
        } else if has_destinations {
            let words =
                if also.is_empty() { "To known destinations only." } else { "To known destinations and these." };
            (vec![Condition::KnownDestinations { also }], Phrase::new(words))
        } else if !named_paths(self.work.arguments).is_empty() || names.any(|name| names_path(name)) {
            (vec![Condition::UnprotectedFiles], Phrase::new("Protected files still ask."))
        } else {
            (Vec::new(), Phrase::default())
        }
    }

    fn for_now(&self) -> Option<Choice> {
        let (mut conditions, detail) = self.tool_safeguards(self.new_values());
        let (scope, label) = match self.call.origin {
            Origin::View => {
                return Some(Choice::new(
                    Scope::View,
                    Phrase::new("This tool, while the view is open"),
                    Phrase::default(),
                ));
            }
            Origin::Chat => (Scope::Chat, "This tool, for this chat"),
            _ => {
                conditions.insert(0, Condition::Session { id: self.work.session });
                (Scope::Session, "This tool, for this session")
            }
        };
        self.with_rule(Choice::new(scope, Phrase::new(label), detail), conditions)
    }

    fn folder(&self) -> Option<Choice> {
        let inside = folder_rule(&self.call);
        let Some(Condition::Inside { folder, .. }) = inside.first() else { return None };
        let label = Phrase::new("This tool inside ").code(folder).text(", from now on");
        let (safeguards, detail) = self.tool_safeguards(Vec::new());
        self.with_rule(self.remembering(Choice::new(Scope::Folder, label, detail)), [inside, safeguards].concat())
    }

    fn tool(&self) -> Option<Choice> {
        let (conditions, detail) = self.tool_safeguards(Vec::new());
        let choice = Choice::new(Scope::Tool, Phrase::new("This tool, from now on"), detail);
        self.with_rule(self.remembering(choice), conditions)
    }
}

/// Returns conditions that keep every path argument inside one folder, or none if no such rule would cover this call.
fn folder_rule(call: &Facts) -> Vec<Condition> {
    let arguments = path_arguments(call.arguments);
    let folder_of = |path: &&str| {
        let Readings { real, is_folder, .. } = (call.resolve)(path)?;
        if is_folder { Some(real) } else { real.parent().map(Path::to_owned) }
    };
    let common = |first: PathBuf, other: PathBuf| {
        first.ancestors().find(|folder| other.starts_with(folder)).map(Path::to_owned).unwrap_or_default()
    };
    let folders: Option<Vec<PathBuf>> = arguments.values().flatten().map(folder_of).collect();
    // A rule for the whole disk is not narrow.
    let folder =
        folders.and_then(|folders| folders.into_iter().reduce(common)).filter(|folder| folder.file_name().is_some());
    let Some(folder) = folder.as_deref().and_then(Path::to_str) else { return Vec::new() };
    let inside = arguments.into_keys().map(|key| Condition::Inside { key, folder: folder.to_owned() });
    let conditions: Vec<Condition> = inside.chain([Condition::NoOtherPaths]).collect();
    if hold(&conditions, call) == Truth::Yes { conditions } else { Vec::new() }
}
