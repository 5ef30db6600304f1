//! Works out what saving each draft would do, given the existing servers, secrets and rules.

use std::collections::{HashMap, HashSet};

use wicket_base::text::free_name;
use wicket_base::{Error, Result};
use wicket_config::credentials::{Extracted, Slot};
use wicket_config::import::types::ImportField;
use wicket_config::import::{Answers, Draft, Reading, fingerprint, is_shell, revealed};
use wicket_config::settings::{Launch, ServerEntry};
use wicket_config::variables::escaped;
use wicket_config::{credentials, entry};
use wicket_policy::rules::{HookDraft, RuleDraft, RuleEffect};
use wicket_sandbox::lookup::{locate, without_folders};
use wicket_sandbox::program::Program;

use super::Imports;
use super::types::{Candidate, ImportChoice, Novelty, Suggestion};
use crate::{gate, secrets};

pub(super) struct Plan {
    pub candidate: Candidate,
    pub secrets: Vec<Extracted>,
}

/// The names, secrets and rules in use. It starts with the saved servers, and each planned draft adds to it.
struct Taken {
    names: HashSet<String>,
    secrets: HashSet<String>,
    /// The saved servers, with their secrets revealed.
    saved: Vec<(String, Launch)>,
    /// A server's name by its fingerprint, and whether it is or will be saved.
    by_fingerprint: HashMap<String, (String, bool)>,
    rules: Vec<RuleDraft>,
    hooks: Vec<HookDraft>,
}

impl Imports {
    /// Makes a plan for each draft, whether or not it is chosen.
    pub(super) async fn plan(&self, reading: &Reading, choices: &[ImportChoice]) -> Result<Vec<Plan>> {
        if let Some(stray) = choices.iter().find(|choice| choice.key >= reading.drafts.len()) {
            return Err(Error::invalid(format!("The review has no server {}.", stray.key)));
        }
        let mut taken = self.taken().await?;
        let plan = |(key, draft)| taken.plan(key, draft, choices.iter().find(|choice| choice.key == key));
        reading.drafts.iter().enumerate().map(plan).collect()
    }

    async fn taken(&self) -> Result<Taken> {
        let mut secrets: HashSet<String> =
            secrets::store::secrets(&self.db).await?.into_iter().map(|secret| secret.name).collect();
        let mut saved = Vec::new();
        let mut values = HashMap::new();
        let mut is_readable = true;
        for (name, entry) in self.saved_entries() {
            for secret in entry.launch.review().secrets {
                // Without the keychain, a server with credentials only fails to be seen as a duplicate.
                if is_readable && secrets.contains(&secret) {
                    let value = self.secrets.get(&secret).await;
                    is_readable = value.is_ok();
                    values.extend(value.ok().flatten().map(|value| (secret, value)));
                }
            }
            secrets.extend(entry.launch.review().secrets);
            saved.push((name, revealed(&entry.launch, &values)));
        }
        let lasting = self.gate.rules().await?.into_iter();
        let lasting = lasting.filter(|rule| rule.origin.is_none() && rule.expires_at.is_none());
        Ok(Taken {
            names: self.setup.taken_names(),
            secrets,
            by_fingerprint: saved
                .iter()
                .rev()
                .map(|(name, launch)| (fingerprint(launch), (name.clone(), true)))
                .collect(),
            saved,
            rules: lasting
                .map(|rule| RuleDraft {
                    conditions: rule.conditions,
                    ..RuleDraft::plain(rule.effect, rule.server, rule.tool)
                })
                .collect(),
            hooks: gate::store::hooks(&self.db).await?.into_iter().map(|hook| hook.settings).collect(),
        })
    }

    /// Looks for the program without starting it, and returns the error if it is missing.
    pub(super) async fn missing_for(&self, launch: &Launch, is_packed: bool) -> Option<Error> {
        let Launch::Stdio(program) = launch else { return None };
        let is_known = |value: &String| !value.contains("${");
        let cwd = program.cwd.clone().filter(|cwd| is_known(cwd) && !is_packed);
        let needs_folder = program.command.contains(['/', '\\']) && cwd != program.cwd;
        if needs_folder || !is_known(&program.command) || !program.env.get("PATH").is_none_or(is_known) {
            return None;
        }
        locate(&Program { cwd, ..program.clone() }, &self.environment, &self.home).await.err().map(without_folders)
    }
}

impl Taken {
    fn plan(&mut self, key: usize, draft: &Draft, choice: Option<&ImportChoice>) -> Result<Plan> {
        let is_chosen = choice.is_some();
        let unchosen = ImportChoice::default();
        let no_answers = Answers::new();
        let choice = choice.unwrap_or(&unchosen);
        let in_full = |answers| draft.fill(answers, &mut |_, value| value.map_or("${secret:unset}".into(), escaped));
        let (answers, whole, mut problem) = match in_full(&choice.values) {
            Ok((whole, _)) => (&choice.values, whole, None),
            Err(error) => (&no_answers, in_full(&no_answers)?.0, Some(error)),
        };

        let placed = |launch: Launch| match choice.follow_project {
            true => launch.following_project(choice.here.as_deref()),
            false => launch,
        };
        let fingerprint = fingerprint(&placed(whole.launch));
        let duplicate =
            self.by_fingerprint.get(&fingerprint).filter(|(_, is_saved)| *is_saved || !is_chosen).map(|(name, _)| name);
        let duplicate = duplicate
            .or_else(|| self.imported_before(draft).filter(|_| answers.is_empty() && !choice.follow_project))
            .cloned();
        let (name, novelty) = match (duplicate, &choice.name) {
            (Some(of), _) => (of.clone(), Novelty::Duplicate { of }),
            (None, Some(name)) => {
                let is_taken =
                    Error::invalid(format!("There is a server named {name} already.")).hint("Choose another name.");
                problem = problem
                    .or(entry::check_name(name).err())
                    .or((!self.names.insert(name.clone())).then_some(is_taken));
                (name.clone(), Novelty::New)
            }
            (None, None) => match free_name(&draft.name, |name| self.names.insert(name.to_owned())) {
                name if name == draft.name => (name, Novelty::New),
                name => (name, Novelty::Clash { wanted: draft.name.clone() }),
            },
        };
        let is_new = !matches!(novelty, Novelty::Duplicate { .. });
        if is_new {
            self.by_fingerprint.insert(fingerprint, (name.clone(), is_chosen));
        }

        // A duplicate's secrets are never kept, so their names need not be free.
        let mut unused = HashSet::new();
        let names = if is_new { &mut self.secrets } else { &mut unused };
        let Concealed { mut entry, fields, credentials, secrets } = conceal(draft, answers, choice, &name, names)?;
        if choice.ask_network {
            entry.launch = entry.launch.asking_for_hosts();
        }
        // The chosen folders are those that the review offers once the project has taken the served folder's place.
        let launch = placed(entry.launch.clone());
        let roots: indexmap::IndexSet<String> = launch.roots().iter().chain(&choice.roots).cloned().collect();
        match (ServerEntry { launch: launch.with_roots(roots.into_iter().collect()), ..entry.clone() }).checked() {
            Ok(with_roots) => entry = with_roots,
            Err(error) => problem = problem.or(Some(error)),
        }
        let (rules, offers) = self.policy(draft, &name);
        let alias = (!is_new && name != draft.name).then(|| format!("It came under the name {}.", draft.name));
        let candidate = Candidate {
            key,
            name,
            from: draft.from.clone(),
            description: draft.description.clone(),
            novelty,
            review: entry.launch.review(),
            entry,
            credentials,
            fields,
            rules,
            offers,
            notes: alias.into_iter().chain(draft.notes.iter().cloned()).collect(),
            missing: None,
            problem,
        };
        Ok(Plan { candidate, secrets })
    }

    /// Finds the saved server that this draft became when its blanks were filled in.
    fn imported_before(&self, draft: &Draft) -> Option<&String> {
        let has_its_name = |name: &str| {
            let rest = name.strip_prefix(&draft.name);
            rest.is_some_and(|rest| rest.is_empty() || rest.strip_prefix('-').is_some_and(|n| n.parse::<u32>().is_ok()))
        };
        // A held credential is no blank: one that differs is another account.
        let is_open = draft.blanks.values().all(|blank| !blank.is_silent);
        self.saved
            .iter()
            .find(|(name, launch)| is_open && has_its_name(name) && draft.could_be(launch))
            .map(|(name, _)| name)
    }

    /// Returns the rules to save and those to offer. A rule replaces another for the same calls, so it must be
    /// stricter.
    fn policy(&self, draft: &Draft, server: &str) -> (Vec<RuleDraft>, Vec<Suggestion>) {
        let subject = |rule: &RuleDraft| wicket_base::json::text(&(&rule.tool, &rule.conditions));
        let mut covered = HashSet::new();
        let mut rules = Vec::new();
        let mut offers = Vec::new();
        for effect in [RuleEffect::Deny, RuleEffect::Ask, RuleEffect::Allow] {
            covered
                .extend(self.rules.iter().filter(|rule| rule.server == server && rule.effect == effect).map(subject));
            for rule in draft.rules.iter().filter(|rule| rule.effect == effect && covered.insert(subject(rule))) {
                let rule = RuleDraft { server: server.into(), ..rule.clone() };
                if effect == RuleEffect::Allow { offers.push(Suggestion::Rule { rule }) } else { rules.push(rule) }
            }
        }
        let mut seen: HashSet<String> = self.hooks.iter().map(wicket_base::json::text).collect();
        let hooks = draft.hooks.iter().map(|hook| HookDraft { server: server.into(), ..hook.clone() });
        offers.extend(
            hooks.filter(|hook| seen.insert(wicket_base::json::text(hook))).map(|hook| Suggestion::Hook { hook }),
        );
        (rules, offers)
    }
}

struct Concealed {
    entry: ServerEntry,
    fields: Vec<ImportField>,
    credentials: Vec<Slot>,
    secrets: Vec<Extracted>,
}

/// Fills a draft in, with references in place of its credentials. `names` are the secrets' names that are taken.
fn conceal(
    draft: &Draft,
    answers: &Answers,
    choice: &ImportChoice,
    server: &str,
    names: &mut HashSet<String>,
) -> Result<Concealed> {
    let mut secrets = Vec::new();
    let (mut entry, fields) = draft.fill(answers, &mut |key, value| {
        if let Some(value) = value.filter(|_| choice.plain) {
            return escaped(value);
        }
        let stem = format!("{server}.{key:.60}");
        let stem = stem.replace(|letter: char| !letter.is_ascii_alphanumeric() && !"_.-".contains(letter), "_");
        let name = free_name(&stem, |name| names.insert(name.to_owned()));
        secrets.extend(value.map(|value| Extracted { name: name.clone(), value: value.to_owned() }));
        format!("${{secret:{name}}}")
    })?;
    let mut credentials = credentials::credential_slots(&entry.launch);
    credentials.retain(|slot| !must_stay_in_sight(&entry.launch, slot, draft));
    let chosen = if choice.plain { &[] } else { choice.secrets.as_deref().unwrap_or(&credentials) };
    secrets.extend(credentials::extract(server, &mut entry.launch, Some(chosen), |name| !names.contains(name)));
    names.extend(secrets.iter().map(|secret| secret.name.clone()));
    Ok(Concealed { entry, fields, credentials, secrets })
}

/// Whether what looks like a credential there is only text that stands for one, or is code that a shell would run.
fn must_stay_in_sight(launch: &Launch, slot: &Slot, draft: &Draft) -> bool {
    let is_script =
        matches!((launch, slot), (Launch::Stdio(program), Slot::Argument { .. }) if is_shell(&program.command));
    let stand_ins = || {
        let texts = draft.blanks.values().flat_map(|blank| blank.either.iter().flatten().chain([&blank.fallback]));
        texts.flatten().map(|text| text.replace("$${", "${"))
    };
    let found = credentials::extract("", &mut launch.clone(), Some(std::slice::from_ref(slot)), |_| true);
    found.iter().all(|found| stand_ins().any(|text| text == found.value))
        || (is_script && found.iter().any(|found| found.value.contains([' ', '\t', '\n', '$', '`', '|', '<', '>'])))
}
