//! Wires the core's parts together, starts and stops them, and routes commands to them.

mod notices;
mod parts;
mod remote_tasks;
mod router;
#[cfg(test)]
mod tests;
mod watch;

use std::ops::Deref;
use std::sync::{Arc, Once};

use futures::FutureExt;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::sync::broadcast;
use wicket_base::{Home, Result};

pub use self::parts::Parts;
pub use self::router::typescript;
use crate::desktop::Desktop;
use crate::feed::state::{Event, Snapshot};
use crate::gate::types::check_app_name;
use crate::gateway::socket::AppFolders;
use crate::reload::Reloader;

/// One running core. Clones share it, and it dereferences to its [`Parts`], which have the commands.
#[derive(Clone)]
pub struct Host {
    parts: Arc<Parts>,
    forwarding: Arc<Once>,
    runtime: tokio::runtime::Handle,
}

impl Deref for Host {
    type Target = Parts;

    fn deref(&self) -> &Parts {
        &self.parts
    }
}

impl Host {
    /// Opens the store and reads `mcp.json`. It starts no server and does nothing else that is slow.
    pub async fn open(home: Home, desktop: Arc<dyn Desktop>) -> Result<Self> {
        home.create()?;
        let reloader = Reloader::default();
        let parts = Arc::new(Parts::build(home, desktop, reloader.clone()).await?);
        // The parts hold the reloader, so a strong reference here would keep them alive for ever.
        let weak = Arc::downgrade(&parts);
        reloader.connect(Box::new(move || match weak.upgrade() {
            Some(parts) => async move { parts.reload().await }.boxed(),
            None => std::future::ready(Ok(())).boxed(),
        }));
        crate::diagnostics::log::mask_with(parts.secrets.masks.clone());
        parts.chats.publish_providers().await?;
        parts.servers.reload().await?;
        parts.publish_stored().await?;
        parts.activity.cleanups.start();
        Ok(Self { parts, forwarding: Arc::new(Once::new()), runtime: tokio::runtime::Handle::current() })
    }

    /// Makes this a long-running core: it follows what other processes change, and resumes remote tasks.
    pub fn start_all(&self) {
        self.secrets.allow_memory();
        if self.servers.become_long_running() {
            return;
        }
        let host = self.clone();
        // The desktop calls this from its main thread, which is outside the runtime.
        let _entered = self.runtime.enter();
        self.tasks.spawn_until_closing(async move {
            // A keychain that cannot be used shows in the snapshot, and in each server that needs it.
            let warm_up = async {
                host.window.first_paint.wait().await;
                host.secrets.warm_up().await
            };
            drop(futures::join!(host.clone().resume_tasks(), host.clone().watch(), warm_up));
        });
    }

    /// Lets apps attach to this core, which must be the one with the window.
    pub async fn open_gateway(&self) -> Result<()> {
        self.forward_notices();
        self.gateway.open().await
    }

    /// Serves one app with nobody to ask, until its input ends.
    pub async fn serve_headless(
        &self,
        app: &str,
        folders: AppFolders,
        input: impl AsyncRead + Unpin,
        output: impl AsyncWrite + Unpin,
    ) -> Result<()> {
        check_app_name(app)?;
        self.start_all();
        self.forward_notices();
        self.gateway.serve_headless(app, folders, input, output).await
    }

    /// Holds the sessions of `wicket call --session` with nobody to ask, until none is left.
    pub async fn hold_scripts(&self) -> Result<()> {
        self.tasks.spawn_until_closing(self.clone().watch());
        self.forward_notices();
        self.gateway.hold_scripts().await
    }

    fn forward_notices(&self) {
        self.forwarding.call_once(|| {
            let (snapshot, events) = self.subscribe();
            self.tasks.spawn_until_closing(notices::forward(
                snapshot.rules,
                events,
                self.gate.clone(),
                self.gateway.clone(),
            ));
        });
    }

    pub fn snapshot(&self) -> Snapshot {
        self.feed.snapshot()
    }

    /// The state now, and every event after it.
    pub fn subscribe(&self) -> (Snapshot, broadcast::Receiver<Event>) {
        self.feed.subscribe()
    }

    /// Runs a command by its name. The arguments and the reply are JSON text.
    pub async fn dispatch(&self, command: &str, arguments: &str) -> Result<String> {
        router::route(self, command, arguments).await
    }

    /// Cancels calls, stops every server, and returns once their processes are gone.
    pub async fn shutdown(&self) {
        self.chats.stop_all().await;
        // Only a long-running core picks remote tasks up again at its next start.
        self.gate.cancel_all(self.servers.is_long_running()).await;
        self.tasks.closing.cancel();
        self.servers.all().iter().for_each(|server| server.stop());
        self.tasks.wait().await;
        self.activity.calls.flush().await;
        self.db.close().await;
        self.activity.calls.release();
    }
}
