//! Wires the parts together. Its submodules hold the commands, by subject.

mod calls;
mod servers;
mod setup;
mod tools;
mod watch;
mod window;

use std::sync::Arc;

use tokio::sync::broadcast;

use crate::api::{Event, Result, Snapshot};
use crate::board::Board;
use crate::gate::Gate;
use crate::inbox::Inbox;
use crate::servers::{Context, Servers};
use crate::store::Store;
use crate::{Desktop, Home};

/// One running core. Clones share it.
#[derive(Clone)]
pub struct Host {
    context: Arc<Context>,
    servers: Arc<Servers>,
    gate: Arc<Gate>,
    desktop: Arc<dyn Desktop>,
    runtime: tokio::runtime::Handle,
}

impl Host {
    /// Opens the store and reads `mcp.json`. It starts no server and does nothing else that is slow.
    pub async fn open(home: Home, desktop: Arc<dyn Desktop>) -> Result<Self> {
        home.create()?;
        let store = Store::open(&home).await?;
        let board = Arc::new(Board::new(home.config_file().display().to_string()));
        let inbox = Arc::new(Inbox::new(board.clone(), desktop.clone()));
        let context = Arc::new(Context::new(home, board, store, inbox));
        let servers = Arc::new(Servers::new(context.clone()));
        let gate = Arc::new(Gate::new(context.clone(), servers.clone()));
        servers.reload().await?;
        gate.publish_rules().await?;
        Ok(Self { context, servers, gate, desktop, runtime: tokio::runtime::Handle::current() })
    }

    /// Makes this core the app's: it runs every server that may run, and follows what other processes change.
    pub fn start_all(&self) {
        if !self.context.become_app() {
            let watching = self.context.closing.clone().run_until_cancelled_owned(self.clone().watch());
            self.context.tasks.spawn_on(watching, &self.runtime);
        }
    }

    pub fn snapshot(&self) -> Snapshot {
        self.context.board.read(Snapshot::clone)
    }

    /// The state now, and every event after it.
    pub fn subscribe(&self) -> (Snapshot, broadcast::Receiver<Event>) {
        self.context.board.subscribe()
    }

    /// Runs a command from the table in `api`. Arguments and reply are JSON text.
    pub async fn dispatch(&self, command: &str, arguments: &str) -> Result<String> {
        crate::api::commands::dispatch(self, command, arguments).await
    }

    /// Cancels calls, stops every server, and returns once their processes are gone.
    pub async fn shutdown(&self) {
        self.gate.cancel_all().await;
        self.context.closing.cancel();
        self.servers.all().iter().for_each(|server| server.stop());
        self.context.tasks.close();
        self.context.tasks.wait().await;
        self.context.store.close().await;
    }

    /// Takes up `mcp.json`, consent and rules as they stand.
    async fn refresh(&self) -> Result<()> {
        self.servers.settle().await?;
        self.gate.publish_rules().await
    }
}
