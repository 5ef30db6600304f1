//! The commands that find, connect and disconnect apps.

use wicket_base::tasks::blocking;
use wicket_base::{Error, ErrorCode, Result};
use wicket_config::connect::{App, AppSettings, GatewayCommand, is_installed};

use super::review::Plan;
use super::types::{ConnectChoices, ConnectReview, Connected, Disconnection, FoundApp, LeftServer};
use super::{AppSetup, files, store};
use crate::commands::commands;
use crate::gate;

commands! {
    AppSetup:
    found_apps() -> Vec<FoundApp>;
    review_connect(app: String, choices: ConnectChoices) -> ConnectReview;
    connect_app(app: String, choices: ConnectChoices, stamp: String) -> Connected;
    review_disconnect(app: String) -> Disconnection;
    disconnect_app(app: String) -> Disconnection;
}

/// The lock that keeps two Wicket processes from editing apps' files at once.
const LOCK: &str = "connect";

impl AppSetup {
    /// Lists the apps that are on this computer, or whose files Wicket has changed.
    pub async fn found_apps(&self) -> Result<Vec<FoundApp>> {
        let changed = store::changed_apps(&self.db).await?;
        let is_changed = move |app: App| changed.iter().any(|name| name == app.name());
        blocking(move || {
            let describe = |app: App| {
                let settings = AppSettings::read(app);
                let connected = settings.as_ref().is_ok_and(AppSettings::has_gateway);
                Ok(FoundApp {
                    name: app.name().into(),
                    title: app.title().into(),
                    path: app.servers_file()?.display().to_string(),
                    connected,
                    can_disconnect: connected || is_changed(app),
                    own_servers: settings.iter().flat_map(AppSettings::servers).map(|server| server.name).collect(),
                    problem: settings.err(),
                })
            };
            App::ALL.into_iter().filter(|app| is_installed(*app) || is_changed(*app)).map(describe).collect()
        })
        .await
    }

    /// Shows what connecting would do. It saves nothing and starts nothing.
    pub async fn review_connect(&self, app: String, choices: ConnectChoices) -> Result<ConnectReview> {
        let app = App::named(&app)?;
        let plan = self.plan(app, &choices).await?;
        Ok(ConnectReview {
            title: app.title().into(),
            stamp: plan.stamp(),
            who_asks: plan.settings.who_asks(),
            files: plan.changes.iter().map(|it| self.difference(&it.before, &it.after)).collect::<Result<_>>()?,
            servers: plan.servers,
            left: plan.left,
        })
    }

    /// Connects an app, and is the consent to the servers of the review that has this `stamp`. Each is saved with its
    /// rules and started, and only one that has started is taken out of the app's file.
    pub async fn connect_app(&self, app: String, choices: ConnectChoices, stamp: String) -> Result<Connected> {
        let app = App::named(&app)?;
        let _alone = self.home.lock(LOCK).await?;
        let plan = self.plan(app, &choices).await?;
        if plan.stamp() != stamp {
            let message = format!("The servers of {} changed while you were reading them.", app.title());
            return Err(Error::new(ErrorCode::ConsentMissing, message).hint("Review them again."));
        }
        // This finds out before any server is saved whether the originals can be kept.
        for change in &plan.changes {
            self.seal(change, choices.plain).await?;
        }
        let Plan { settings: reviewed, review, chosen, mut left, .. } = plan;
        let imports = chosen.iter().map(|chosen| chosen.choice.clone()).collect();
        let saved = self.imports.save_import(review, imports, true).await?;
        let denied = reviewed.denied_by_bare_name();
        let trials = chosen.iter().zip(&saved).map(|(chosen, saved)| self.obstacle_in_trial(chosen, saved, &denied));
        let obstacles = futures::future::try_join_all(trials).await?;

        // A start can take minutes, in which the app may have written its files.
        let settings = files::read(app).await?;
        let mut replaced = Vec::new();
        let mut moved = Vec::new();
        for ((chosen, saved), obstacle) in chosen.into_iter().zip(saved).zip(obstacles) {
            let name = chosen.server.name;
            match obstacle {
                None if settings.entry(&name) == reviewed.entry(&name) => {
                    replaced.push(name);
                    moved.push(saved.name);
                }
                None => left.push(LeftServer { name, reason: "Its settings changed while it started.".into() }),
                Some(reason) => left.push(LeftServer { name, reason }),
            }
        }
        let mut differences = Vec::new();
        for change in settings.connected(&GatewayCommand::of(&self.home), &replaced)? {
            differences.push(self.difference(&change.before, &change.after)?);
            // The original is stored first. If the write then fails, taking the change back changes nothing.
            let (key_id, sealed) = self.seal(&change, choices.plain).await?;
            store::add_change(&self.db, app.name(), key_id, sealed).await?;
            files::write(&change.before, &change.after).await?;
        }
        self.admit(&settings.name_in_wicket(), &moved, choices.is_headless).await?;
        Ok(Connected { moved, left, files: differences, who_asks: settings.who_asks() })
    }

    /// Lets the app in, with the servers that it has just handed over.
    async fn admit(&self, name: &str, moved: &[String], is_headless: bool) -> Result<()> {
        let accepted = self.gate.apps().accepted.get(name).cloned();
        match accepted {
            Some(app) => {
                let servers = app.servers.as_ref().map(|chosen| [chosen.as_slice(), moved].concat());
                self.gateway.save_app(name.to_owned(), servers, app.search).await
            }
            None if is_headless => gate::store::forget_removal(&self.db, name).await,
            None => self.gateway.save_app(name.to_owned(), None, false).await,
        }
    }

    /// Shows what disconnecting would do to the app's files.
    pub async fn review_disconnect(&self, app: String) -> Result<Disconnection> {
        self.describe(&self.restoration(App::named(&app)?).await?)
    }

    /// Gives the app its own servers and its own question back, and keeps the edits made since. The servers stay in
    /// Wicket too.
    pub async fn disconnect_app(&self, app: String) -> Result<Disconnection> {
        let app = App::named(&app)?;
        let _alone = self.home.lock(LOCK).await?;
        let restoration = self.restoration(app).await?;
        if restoration.files.is_empty() && restoration.spent.is_empty() {
            return Err(Error::invalid(format!("{} is not connected.", app.title())));
        }
        let disconnection = self.describe(&restoration)?;
        for (now, restored) in &restoration.files {
            files::write(now, restored).await?;
        }
        store::remove_changes(&self.db, &restoration.spent).await?;
        Ok(disconnection)
    }
}
