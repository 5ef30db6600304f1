//! Builds the core's parts from the bottom layer up, and gives each the dependencies that it uses.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use wicket_base::tasks::Tasks;
use wicket_base::{Home, Result};
use wicket_sandbox::environment::Environment;

use crate::activity::cleanup::Cleanups;
use crate::activity::{Activity, CallLog};
use crate::auth::Logins;
use crate::chat::Chats;
use crate::checks::Checks;
use crate::connect::AppSetup;
use crate::db::Db;
use crate::desktop::Desktop;
use crate::diagnostics::Diagnostics;
use crate::feed::StateFeed;
use crate::feed::state::Change;
use crate::gate::Gate;
use crate::gate::pins::Pins;
use crate::gateway::Gateway;
use crate::import::Imports;
use crate::inbox::Inbox;
use crate::projects::Projects;
use crate::reload::Reloader;
use crate::secrets::{Keychain, Secrets};
use crate::servers::Servers;
use crate::servers::first_paint::FirstPaint;
use crate::sessions::Sessions;
use crate::settings::StoredSettings;
use crate::setup::Setup;
use crate::toolset::search::Search;
use crate::undo::{Copies, Undo};
use crate::views::Views;
use crate::window::Window;
use crate::{chat, gate, gateway, servers};

/// Front ends call the commands of the public parts.
pub struct Parts {
    pub settings: Arc<StoredSettings>,
    pub secrets: Arc<Secrets>,
    pub activity: Arc<Activity>,
    pub projects: Arc<Projects>,
    pub sessions: Arc<Sessions>,
    pub inbox: Arc<Inbox>,
    pub servers: Arc<Servers>,
    pub undo: Arc<Undo>,
    pub gate: Arc<Gate>,
    pub search: Arc<Search>,
    pub setup: Arc<Setup>,
    pub chats: Arc<Chats>,
    pub gateway: Arc<Gateway>,
    pub views: Arc<Views>,
    pub imports: Arc<Imports>,
    pub app_setup: Arc<AppSetup>,
    pub checks: Arc<Checks>,
    pub window: Arc<Window>,
    pub diagnostics: Arc<Diagnostics>,
    pub(super) home: Home,
    pub(super) db: Arc<Db>,
    pub(super) feed: Arc<StateFeed>,
    pub(super) pins: Arc<Pins>,
    pub(super) tasks: Tasks,
}

impl Parts {
    pub(super) async fn build(home: Home, desktop: Arc<dyn Desktop>, reloader: Reloader) -> Result<Self> {
        let tasks = Tasks::default();
        let environment = Arc::new(Environment::of_this_process());
        let first_paint = Arc::new(FirstPaint::default());
        let feed = Arc::new(StateFeed::new(home.config_file().display().to_string()));
        let db = Arc::new(Db::open(&home, feed.publisher(|()| Change::StoreChanged)).await?);
        let (approver, verifier) = wicket_mcp::approval::pair();

        let settings = Arc::new(StoredSettings {
            db: db.clone(),
            changes: feed.publisher(|settings| Change::Settings { settings }),
            saved: Default::default(),
        });
        let secrets = Arc::new(Secrets::new(
            db.clone(),
            feed.publisher(|state| Change::Secrets { state }),
            reloader.clone(),
            Keychain::system(home.tag()),
        ));
        let masks = secrets.masks.clone();
        let calls = Arc::new(CallLog::new(db.clone(), feed.publisher(Change::Activity)));
        let copying = feed.publisher(|copying| Change::Copying { copying });
        let copies = Copies::new(db.clone(), calls.clone(), settings.clone(), masks.clone(), tasks.clone(), copying);
        let activity = Arc::new(Activity {
            calls: calls.clone(),
            settings: settings.clone(),
            desktop: desktop.clone(),
            cleanups: Cleanups::new(calls.clone(), settings.clone(), copies.clone(), tasks.clone()),
        });
        let projects = Arc::new(Projects::new(
            db.clone(),
            reloader.clone(),
            feed.publisher(|projects| Change::Projects { projects }),
        ));
        let sessions = Arc::new(Sessions::new(db.clone(), calls.clone(), projects.clone(), tasks.clone()));
        let inbox = Arc::new(Inbox::new(
            feed.publisher(Change::Inbox),
            calls.clone(),
            masks.clone(),
            tasks.clone(),
            desktop.clone(),
        ));
        let logins = Arc::new(Logins {
            db: db.clone(),
            secrets: secrets.clone(),
            settings: settings.clone(),
            inbox: inbox.clone(),
            tasks: tasks.clone(),
        });

        let pins = Arc::new(Pins { db: db.clone(), publisher: feed.publisher(Change::Gate) });
        let servers = Arc::new(Servers::new(Arc::new(servers::dependencies::Dependencies {
            home: home.clone(),
            db: db.clone(),
            calls: calls.clone(),
            secrets: secrets.clone(),
            inbox: inbox.clone(),
            projects: projects.clone(),
            logins: logins.clone(),
            environment: environment.clone(),
            tasks: tasks.clone(),
            verifier,
            catalog_listener: pins.clone(),
            changes: feed.publisher(Change::Servers),
            client_changes: feed.publisher(Change::Client),
            first_paint: first_paint.clone(),
            long_running: AtomicBool::new(false),
        })));
        let undo = Arc::new(Undo {
            copies: copies.clone(),
            secrets: secrets.clone(),
            projects: projects.clone(),
            sessions: sessions.clone(),
            servers: servers.clone(),
            is_making_way: Default::default(),
        });
        let gate = Arc::new(Gate::new(gate::Dependencies {
            copies,
            home: home.clone(),
            db: db.clone(),
            calls: calls.clone(),
            secrets: secrets.clone(),
            inbox: inbox.clone(),
            servers: servers.clone(),
            sessions: sessions.clone(),
            projects: projects.clone(),
            pins: pins.clone(),
            environment: environment.clone(),
            tasks: tasks.clone(),
            changes: feed.publisher(Change::Gate),
            approver,
        }));
        let search = Arc::new(Search::new(servers.clone()));
        let setup = Arc::new(Setup {
            home: home.clone(),
            db: db.clone(),
            secrets: secrets.clone(),
            inbox: inbox.clone(),
            logins,
            servers: servers.clone(),
            tasks: tasks.clone(),
            reloader: reloader.clone(),
        });

        let checks = Arc::new(Checks {
            servers: servers.clone(),
            gate: gate.clone(),
            db: db.clone(),
            calls: calls.clone(),
            secrets: secrets.clone(),
            environment: environment.clone(),
        });
        let chats = Arc::new(Chats::new(chat::Dependencies {
            sessions: sessions.clone(),
            home: home.clone(),
            db: db.clone(),
            calls: calls.clone(),
            secrets: secrets.clone(),
            inbox: inbox.clone(),
            environment: environment.clone(),
            servers: servers.clone(),
            gate: gate.clone(),
            search: search.clone(),
            tasks: tasks.clone(),
            changes: feed.publisher(|change| Change::Chat { change }),
        }));
        let gateway = Gateway::new(gateway::Dependencies {
            projects: projects.clone(),
            sessions: sessions.clone(),
            home: home.clone(),
            db: db.clone(),
            secrets: secrets.clone(),
            inbox: inbox.clone(),
            servers: servers.clone(),
            gate: gate.clone(),
            search: search.clone(),
            tasks: tasks.clone(),
            changes: feed.publisher(|state| Change::Gateway { state }),
        });
        let views = Arc::new(Views {
            sessions: sessions.clone(),
            db: db.clone(),
            calls,
            masks: masks.clone(),
            inbox: inbox.clone(),
            servers: servers.clone(),
            gate: gate.clone(),
            desktop: desktop.clone(),
            open: Default::default(),
        });
        let imports = Arc::new(Imports {
            home: home.clone(),
            db: db.clone(),
            settings: settings.clone(),
            secrets: secrets.clone(),
            environment,
            servers: servers.clone(),
            gate: gate.clone(),
            setup: setup.clone(),
            reloader,
            readings: Default::default(),
        });
        let app_setup = Arc::new(AppSetup {
            home: home.clone(),
            db: db.clone(),
            secrets: secrets.clone(),
            projects: projects.clone(),
            servers: servers.clone(),
            gate: gate.clone(),
            setup: setup.clone(),
            gateway: gateway.clone(),
            imports: imports.clone(),
        });
        let window = Arc::new(Window {
            db: db.clone(),
            masks,
            servers: servers.clone(),
            first_paint,
            desktop: desktop.clone(),
            calls: activity.calls.clone(),
            results: Default::default(),
        });
        let diagnostics =
            Arc::new(Diagnostics { home: home.clone(), secrets: secrets.clone(), feed: feed.clone(), desktop });

        Ok(Self {
            settings,
            secrets,
            activity,
            projects,
            sessions,
            inbox,
            servers,
            undo,
            gate,
            search,
            setup,
            chats,
            gateway,
            views,
            imports,
            app_setup,
            checks,
            window,
            diagnostics,
            home,
            db,
            feed,
            pins,
            tasks,
        })
    }

    /// Rereads `mcp.json`, consent and rules as they stand.
    pub(super) async fn reload(&self) -> Result<()> {
        self.servers.reconcile().await?;
        self.publish_stored().await
    }

    pub(super) async fn publish_stored(&self) -> Result<()> {
        self.secrets.publish().await?;
        self.settings.publish().await?;
        self.sessions.reload().await?;
        self.projects.publish();
        self.gateway.reload().await?;
        self.pins.publish().await?;
        self.gate.publish_rules().await
    }
}
