//! Works out which of an app's servers can move to Wicket, through the same review as an import.

use std::path::PathBuf;

use wicket_base::tasks::blocking;
use wicket_base::{Error, Result, json};
use wicket_config::connect::{App, AppSettings, FileChange, GatewayCommand};
use wicket_config::import::{AppServer, Reading};

use super::AppSetup;
use super::types::{ConnectChoices, LeftServer, MovableServer};
use crate::import::types::{Candidate, ImportChoice, Novelty, Suggestion};

/// The key of the blank that an import makes for `${workspaceFolder}` and its like.
const PROJECT_FIELD: &str = "project";

pub(super) struct Plan {
    pub settings: AppSettings,
    /// The id of the import review that holds the drafts.
    pub review: u64,
    pub servers: Vec<MovableServer>,
    pub chosen: Vec<Chosen>,
    pub left: Vec<LeftServer>,
    pub changes: Vec<FileChange>,
}

/// A server that the person has not kept in the app.
pub(super) struct Chosen {
    pub server: MovableServer,
    pub choice: ImportChoice,
    /// The folder that the server works on in the app.
    pub folder: Option<PathBuf>,
}

impl Plan {
    pub fn stamp(&self) -> String {
        let shown = self.chosen.iter().map(|chosen| &chosen.server.candidate);
        json::hash(&shown.map(|it| (&it.name, &it.entry, &it.rules, &it.offers)).collect::<Vec<_>>())
    }
}

impl AppSetup {
    pub(super) async fn plan(&self, app: App, choices: &ConnectChoices) -> Result<Plan> {
        let read = move || AppSettings::read(app).map(|settings| (settings.servers(), settings));
        let (found, settings) = blocking(read).await?;
        let mut named = choices.keep.iter().chain(&choices.follow_project);
        if let Some(stray) = named.find(|name| found.iter().all(|server| server.name != **name)) {
            return Err(Error::invalid(format!("{} has no server named {stray}.", app.title())));
        }
        let mut reading = Reading::default();
        let mut left = Vec::new();
        let mut wanted = Vec::new();
        for AppServer { name, draft } in found {
            match draft {
                Ok(draft) => {
                    let mut choice = ImportChoice {
                        key: reading.drafts.len(),
                        follow_project: choices.follow_project.contains(&name),
                        here: choices.here.clone(),
                        ..ImportChoice::default()
                    };
                    // The app fills in the folder that it has open, which is what a session's project is.
                    if draft.blanks.contains_key(PROJECT_FIELD) {
                        choice.values.insert(PROJECT_FIELD.into(), vec!["${project}".into()]);
                    }
                    reading.drafts.push(draft);
                    wanted.push((name, choice));
                }
                Err(reason) => left.push(LeftServer { name, reason }),
            }
        }
        let as_written = self.imports.open_review(reading).await?;
        let id = as_written.id;
        let all = wanted.iter().map(|(_, choice)| choice.clone()).collect();
        let candidates = self.imports.revise_import(id, all).await?.servers;

        let mut servers = Vec::new();
        let mut chosen = Vec::new();
        for ((name, choice), candidate) in wanted.into_iter().zip(candidates) {
            if let Some(reason) = self.obstacle(&name, &candidate) {
                left.push(LeftServer { name, reason });
                continue;
            }
            // A hook can only tighten, and the app would no longer match it to the server's tools.
            let is_taken = |offer: &Suggestion| choices.allow_rules || offer.is_hook();
            let offers = (0..candidate.offers.len()).filter(|index| is_taken(&candidate.offers[*index])).collect();
            let folder = as_written.servers[choice.key].entry.launch.served_folder(choices.here.as_deref());
            let can_follow = folder.is_some() || candidate.entry.launch.follows_project();
            let server = MovableServer { name, candidate, can_follow };
            if !choices.keep.contains(&server.name) {
                let choice = ImportChoice { offers, plain: choices.plain, ..choice };
                chosen.push(Chosen { server: server.clone(), choice, folder });
            }
            servers.push(server);
        }
        let replaced: Vec<String> = chosen.iter().map(|chosen| chosen.server.name.clone()).collect();
        let changes = settings.connected(&GatewayCommand::of(&self.home), &replaced)?;
        Ok(Plan { settings, review: id, servers, chosen, left, changes })
    }

    /// Says why a server cannot move, if that is clear without starting it.
    fn obstacle(&self, name: &str, candidate: &Candidate) -> Option<String> {
        let has_hooks = candidate.offers.iter().any(Suggestion::is_hook);
        if has_hooks && candidate.name != name {
            return Some(format!("Its name in Wicket is {}, which its hooks would not know.", candidate.name));
        } else if let Novelty::Duplicate { of } = &candidate.novelty {
            let is_off = self.servers.get(of).and_then(|server| server.entry()).is_ok_and(|entry| entry.disabled);
            return is_off.then(|| format!("It is switched off in Wicket, as {of}."));
        } else if let Some(field) = candidate.fields.iter().find(|field| field.unanswered) {
            return Some(format!(
                "It needs a value for {}. Import it with that value, and connect again.",
                field.label
            ));
        }
        candidate.problem.as_ref().or(candidate.missing.as_ref()).map(|error| error.message.clone())
    }
}
