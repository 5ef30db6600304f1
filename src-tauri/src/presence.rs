//! Moves Wicket between its window and the tray. In the tray it holds no webview, and the window is made anew.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use tauri::{AppHandle, Manager, WebviewWindow, async_runtime};

use crate::bridge::Bridge;
use crate::{recovery, tray, window};

/// How long a closed window stays hidden before it is destroyed, so that its page can hand over the last keystrokes.
const LINGER: Duration = Duration::from_secs(1);
const DESTROY_POLL: Duration = Duration::from_millis(10);

#[derive(Default)]
pub struct Presence {
    is_in_tray: AtomicBool,
    /// Counts the closes, so that an earlier close cannot cut short the linger of a later one.
    closes: AtomicU64,
    /// This lock lets one thread at a time make or destroy the window. The main thread never takes it, since both wait
    /// for the main thread.
    changing: Mutex<()>,
}

/// Whether Wicket goes on without a window.
pub fn is_in_tray(app: &AppHandle) -> bool {
    app.state::<Presence>().is_in_tray.load(Relaxed)
}

/// Shows the tray icon, and destroys the window, which the caller has hidden. It must run on the main thread.
pub fn enter_tray(app: &AppHandle) {
    let presence = app.state::<Presence>();
    presence.is_in_tray.store(true, Relaxed);
    let close = presence.closes.fetch_add(1, Relaxed) + 1;
    tray::show(app);
    let app = app.clone();
    async_runtime::spawn(async move {
        tokio::time::sleep(LINGER).await;
        async_runtime::spawn_blocking(move || destroy_window(&app, close));
    });
}

fn destroy_window(app: &AppHandle, close: u64) {
    let presence = app.state::<Presence>();
    let _alone = presence.changing.lock().unwrap_or_else(PoisonError::into_inner);
    let is_due = is_in_tray(app) && presence.closes.load(Relaxed) == close;
    let Some(closed) = window::find(app).filter(|_| is_due) else { return };
    recovery::page_is_closed(app);
    app.state::<Bridge>().forget_page();
    // WebKit would keep the page's process for a next page.
    #[cfg(target_os = "linux")]
    let _ = closed.with_webview(crate::webkit::end_process);
    if let Err(cause) = closed.destroy() {
        return tracing::warn!("Could not destroy the closed window: {cause}");
    }
    // The next window needs this one's label.
    while window::find(app).is_some() {
        std::thread::sleep(DESTROY_POLL);
    }
    #[cfg(target_os = "linux")]
    crate::memory::release();
}

/// Shows the window, and makes it first if need be. It blocks, and must not run on the main thread.
pub fn reveal(app: &AppHandle) -> Option<WebviewWindow> {
    let presence = app.state::<Presence>();
    let _alone = presence.changing.lock().unwrap_or_else(PoisonError::into_inner);
    if is_in_tray(app) {
        let shown = window::find(app).map_or_else(|| window::open(app, drop), |hidden| hidden.show());
        shown.inspect_err(|cause| tracing::warn!("Could not show the window: {cause}")).ok()?;
        presence.is_in_tray.store(false, Relaxed);
        tray::hide(app);
    }
    window::find(app)
}

pub fn bring_forward(app: &AppHandle) {
    let app = app.clone();
    async_runtime::spawn_blocking(move || {
        if let Some(window) = reveal(&app)
            && let Err(cause) = window.unminimize().and_then(|()| window.set_focus())
        {
            tracing::warn!("Could not raise the window: {cause}");
        }
    });
}
