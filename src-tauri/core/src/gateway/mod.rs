//! Wicket as a server for other apps. It merges the servers and sends every call through the gate.

mod backlog;
pub(crate) mod commands;
mod confirmation;
mod headless;
mod http;
mod instructions;
mod lines;
pub(crate) mod notices;
mod projects;
mod prompts;
mod repair;
mod repair_schema;
mod resources;
pub(crate) mod script_messages;
mod scripts;
mod session;
mod snippets;
pub mod socket;
mod store;
mod tool_list;
mod tools;
pub(crate) mod types;
mod views;
mod visible;
mod wire;

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use parking_lot::Mutex;
use tokio::sync::broadcast;
use tokio_util::sync::DropGuard;
use wicket_base::events::Publisher;
use wicket_base::tasks::Tasks;
use wicket_base::{Home, Result};

use self::notices::{Notice, SubscriberCounts};
use self::types::GatewayState;
use crate::db::Db;
use crate::gate;
use crate::gate::Gate;
use crate::gate::types::ConnectedApp;
use crate::inbox::Inbox;
use crate::inbox::types::{Answer, QuestionKind};
use crate::projects::Projects;
use crate::secrets::Secrets;
use crate::servers::Servers;
use crate::sessions::Sessions;
use crate::toolset::search::Search;

/// The gateway's server name. A server that reports this name is hidden from apps, which prevents a loop.
const NAME: &str = "wicket-gateway";
const NOTICES_BUFFERED: usize = 256;

pub struct Gateway {
    deps: Dependencies,
    http: http::HttpListener,
    registry: Mutex<AppRegistry>,
    project_questions: Mutex<projects::ProjectQuestions>,
    scripts: scripts::HeldScripts,
    /// Bytes of messages that wait in memory for their clients.
    unread_bytes: backlog::Gauge,
    /// Serializes reloads, so that older rows from the database cannot replace newer ones.
    reloading: tokio::sync::Mutex<()>,
    notices: broadcast::Sender<Notice>,
    subscriber_counts: SubscriberCounts,
    /// The last remark about repairs in each server's log, by server and list.
    logged_repairs: Mutex<HashMap<(String, String), String>>,
}

/// The apps that are connected or wait to be accepted, and the gateway's settings.
#[derive(Default)]
struct AppRegistry {
    connections: HashMap<String, usize>,
    /// The open "accept this app?" questions, by app. Dropping a guard withdraws its question.
    pending_questions: HashMap<String, DropGuard>,
    confirm_commands: bool,
    http_port: Option<u16>,
}

impl Gateway {
    pub(crate) fn new(deps: Dependencies) -> Arc<Self> {
        Arc::new(Self {
            deps,
            http: http::HttpListener::default(),
            registry: Mutex::default(),
            project_questions: Mutex::default(),
            scripts: scripts::HeldScripts::default(),
            unread_bytes: backlog::Gauge::default(),
            reloading: tokio::sync::Mutex::default(),
            notices: broadcast::Sender::new(NOTICES_BUFFERED),
            subscriber_counts: SubscriberCounts::default(),
            logged_repairs: Mutex::default(),
        })
    }

    /// Listens on the socket, and on HTTP if that is switched on.
    pub(crate) async fn open(self: &Arc<Self>) -> Result<()> {
        let port = self.registry.lock().http_port;
        if let Err(error) = http::switch(self, port).await {
            self.http.set_problem(error);
        }
        self.update(|_| {});
        let listener = socket::Listener::bind(&self.deps.home, socket::Owner::Desktop)?;
        self.spawn(self.clone().accept(listener));
        Ok(())
    }

    /// Reloads the accepted apps and the gateway's settings from the database.
    pub(crate) async fn reload(&self) -> Result<()> {
        let _lock = self.reloading.lock().await;
        self.deps.gate.reload_apps().await?;
        let apps = self.deps.gate.apps();
        let settings = store::gateway_settings(&self.deps.db).await?;
        self.http.end_sessions_without_access(&apps);
        self.withdraw_project_questions();
        self.update(|registry| {
            registry.pending_questions.retain(|name, _| !apps.accepted.contains_key(name));
            (registry.confirm_commands, registry.http_port) = settings;
        });
        Ok(())
    }

    /// Changes the registry and publishes the gateway's new state.
    fn update(&self, change: impl FnOnce(&mut AppRegistry)) {
        let http_url = self.http.url();
        let http_problem = self.http.problem();
        let mut registry = self.registry.lock();
        change(&mut registry);
        let mut apps: BTreeMap<String, ConnectedApp> =
            self.deps.gate.apps().accepted.iter().map(|(name, app)| (name.clone(), ConnectedApp::clone(app))).collect();
        for (name, connections) in &registry.connections {
            let unknown = || ConnectedApp { name: name.clone(), ..ConnectedApp::default() };
            apps.entry(name.clone()).or_insert_with(unknown).connections = *connections;
        }
        let state = GatewayState {
            apps: apps.into_values().collect(),
            confirm_commands: registry.confirm_commands,
            http_port: registry.http_port,
            http_url,
            http_problem,
        };
        self.deps.changes.publish(state);
    }

    /// Sends a notice to the session of every connected app.
    pub(crate) fn notify(&self, notice: Notice) {
        // Sending fails only when no app listens.
        let _ = self.notices.send(notice);
    }

    fn note_connected(&self, app: &str) {
        self.update(|registry| *registry.connections.entry(app.to_owned()).or_default() += 1);
    }

    fn note_disconnected(&self, app: &str) {
        self.update(|registry| {
            registry.connections.entry(app.to_owned()).and_modify(|count| *count -= 1);
            registry.connections.retain(|_, count| *count > 0);
        });
    }

    /// Asks the person to accept a new app. The question outlasts the connection, since
    /// some apps connect only for a moment.
    fn ask_to_accept(self: &Arc<Self>, app: &str) {
        let mut registry = self.registry.lock();
        if self.deps.gate.apps().accepted.contains_key(app) || registry.pending_questions.contains_key(app) {
            return;
        }
        // If the inbox is full, the person can still accept the app from the list of apps.
        let Ok(question) = self.deps.inbox.post("", QuestionKind::NewApp { app: app.to_owned() }) else { return };
        let gateway = self.clone();
        let app = app.to_owned();
        let withdrawn = self.deps.tasks.closing.child_token();
        registry.pending_questions.insert(app.clone(), withdrawn.clone().drop_guard());
        self.deps.tasks.spawn(async move {
            let accept = async {
                gate::store::put_app(&gateway.deps.db, &app, None, false).await?;
                gateway.reload().await
            };
            if withdrawn.run_until_cancelled(question.answer()).await == Some(Answer::Proceed)
                && let Err(error) = accept.await
            {
                tracing::warn!("{app} could not be accepted: {error}");
            }
            gateway.registry.lock().pending_questions.remove(&app);
        });
    }

    /// Runs `work` in the background until it ends or Wicket closes.
    fn spawn(&self, work: impl Future<Output = ()> + Send + 'static) {
        self.deps.tasks.spawn_until_closing(Box::pin(work));
    }
}

/// What the gateway needs from the parts below it.
pub(crate) struct Dependencies {
    pub home: Home,
    pub db: Arc<Db>,
    pub secrets: Arc<Secrets>,
    pub inbox: Arc<Inbox>,
    pub servers: Arc<Servers>,
    pub projects: Arc<Projects>,
    pub sessions: Arc<Sessions>,
    pub gate: Arc<Gate>,
    pub search: Arc<Search>,
    pub tasks: Tasks,
    pub changes: Publisher<GatewayState>,
}
