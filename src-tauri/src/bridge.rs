//! Connects the page to the core, through one command and one stream of events.

use std::sync::Arc;

use tauri::ipc::{Channel, Response};
use tauri::{AppHandle, Manager, Webview, async_runtime};
use tokio::sync::broadcast::Receiver;
use tokio::sync::broadcast::error::RecvError;
use tokio::sync::{Mutex, OnceCell};
use tokio::task::AbortHandle;
use wicket_base::Home;
use wicket_core::api::{Error, Event, Result, Snapshot};
use wicket_core::{Host, diagnostics};

use crate::desktop::NativeDesktop;

pub struct Bridge {
    home: Result<Home>,
    host: OnceCell<Result<Host>>,
    subscription: Mutex<Option<AbortHandle>>,
}

impl Bridge {
    pub fn new(home: Result<Home>) -> Self {
        Self { home, host: OnceCell::new(), subscription: Mutex::new(None) }
    }

    /// Returns the core if it is already open.
    pub fn opened(&self) -> Option<&Host> {
        self.host.get()?.as_ref().ok()
    }

    pub fn has_attached_app(&self) -> bool {
        self.opened().is_some_and(|host| host.snapshot().gateway.apps.iter().any(|app| app.connections > 0))
    }

    /// Ends what the core holds for a page that is about to be destroyed. It blocks.
    pub fn forget_page(&self) {
        self.subscription.blocking_lock().take().inspect(AbortHandle::abort);
        if let Some(host) = self.opened() {
            host.views.close_all_views();
            host.window.close_all_results();
        }
    }

    /// Shuts the core down. It first waits for one that is still opening, so that no server can start afterwards.
    pub async fn shutdown(&self) {
        if let Ok(host) = self.host.get_or_init(|| async { Err(Error::other("Wicket is closing.")) }).await {
            host.shutdown().await;
        }
    }
}

/// Opens the core on first use, and returns it or the reason why it could not be opened.
pub async fn host(app: &AppHandle) -> Result<Host> {
    let bridge = app.state::<Bridge>();
    let open = || async { Host::open(bridge.home.clone()?, Arc::new(NativeDesktop(app.clone()))).await };
    bridge.host.get_or_init(open).await.clone()
}

/// Opens the core while the webview starts.
pub fn open_early(app: &AppHandle) {
    let app = app.clone();
    async_runtime::spawn(async move {
        if let Err(error) = host(&app).await {
            tracing::error!("{error}");
        }
    });
}

#[tauri::command]
pub async fn rpc(
    app: AppHandle,
    page: Webview,
    command: String,
    args: String,
    ticket: Option<String>,
) -> Result<Response> {
    let reply = match host(&app).await {
        // Diagnostics are needed most when the core could not be opened.
        Err(failure) if command == "diagnostics" => {
            let bridge = app.state::<Bridge>();
            let desktop = NativeDesktop(app.clone());
            serde_json::json!(diagnostics::report_failure(bridge.home.as_ref().ok(), &desktop, &failure)).to_string()
        }
        host => host?.dispatch(&command, &args).await?,
    };
    Ok(crate::reply::send(&page, ticket, reply))
}

/// Subscribes the page to events. It replaces the previous subscription, whose page has reloaded or seen a gap.
#[tauri::command]
pub async fn subscribe(app: AppHandle, events: Channel<Event>) -> Result<Snapshot> {
    let bridge = app.state::<Bridge>();
    let mut subscription = bridge.subscription.lock().await;
    let (snapshot, mut changes) = host(&app).await?.subscribe();
    let forwarding = tokio::spawn(async move {
        while let Some(event) = next_event(&mut changes).await
            && events.send(event).is_ok()
        {}
    });
    if let Some(earlier) = subscription.replace(forwarding.abort_handle()) {
        earlier.abort();
    }
    Ok(snapshot)
}

/// Returns the next event, skipping those lost to lag. The events' numbers show the gap.
pub async fn next_event(events: &mut Receiver<Event>) -> Option<Event> {
    loop {
        match events.recv().await {
            Ok(event) => return Some(event),
            Err(RecvError::Lagged(_)) => {}
            Err(RecvError::Closed) => return None,
        }
    }
}
