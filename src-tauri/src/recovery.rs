//! Brings the page back when its process dies or its thread hangs, and holds what the next page needs to carry on.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use serde_json::{Value, json};
use tauri::{AppHandle, Manager, WebviewWindow, async_runtime};
use tauri_plugin_dialog::{DialogExt, MessageDialogButtons, MessageDialogKind};
use tokio::sync::oneshot;

use crate::window;

/// The limits below count checks and not time. No check runs while the machine sleeps or the main thread is blocked,
/// so neither counts against the page.
const CHECK_INTERVAL: Duration = Duration::from_secs(1);
/// How many checks a page with a view may miss. A view runs on the page's thread, and can loop forever.
const MAX_SILENCE_WITH_VIEW: u32 = 8;
/// How many checks a page without a view may miss. Such a page is far more likely to be busy than hung.
const MAX_SILENCE: u32 = 30;
/// A ping wakes two processes, so a page that has no view and owes no answer gets one only after this many checks.
/// Other systems than Linux need it more often, because there a ping is also how a dead process is found.
const CHECKS_PER_IDLE_PING: u32 = if cfg!(target_os = "linux") { 30 } else { 5 };
/// After this many reloads in a row, the person decides whether to try again.
const MAX_RELOADS: u32 = 3;
/// The count of reloads is reset once a page still answers after this many checks.
const HEALTHY_CHECKS: u32 = 30;
/// The script that checks the page. It fails without a process, and is false on the error page that WebView2 shows in
/// place of a dead one.
const PING: &str = "document.getElementById('root') !== null";

#[derive(Default)]
pub struct Recovery(Mutex<State>);

#[derive(Default)]
struct State {
    page: Page,
    /// Tells the current page's answers from late answers of an earlier one.
    generation: u64,
    reloads: u32,
    /// Set until the next page has been told why it was loaded.
    was_reloaded: bool,
    /// Set while the dialog about repeated failures is open.
    is_asking: bool,
    /// Unsaved drafts as JSON text. They may hold secrets, so they never leave memory.
    drafts: HashMap<String, String>,
    /// The calls whose views are running.
    views: Vec<i64>,
    /// The question for which the window is being opened.
    question: Option<u64>,
}

/// What is known about the page that is loaded now.
#[derive(Default)]
struct Page {
    has_started: bool,
    /// How many checks the ping that is under way has waited.
    silence: Option<u32>,
    /// How many checks have come round since the page began to load.
    age: u32,
}

impl State {
    fn forget_page(&mut self) {
        self.page = Page::default();
        self.generation += 1;
    }

    /// Counts a check, and tells whether it needs the page.
    fn tick(&mut self) -> bool {
        self.page.age = self.page.age.wrapping_add(1);
        !self.views.is_empty() || self.page.silence.is_some() || self.page.age.is_multiple_of(CHECKS_PER_IDLE_PING)
    }
}

fn state(app: &AppHandle) -> MutexGuard<'_, State> {
    app.state::<Recovery>().inner().0.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A page calls this once as it starts, and gets what the page before it left. It is watched from then on.
#[tauri::command]
pub fn resume(app: AppHandle) -> Value {
    let mut state = state(&app);
    state.page.has_started = true;
    let was_reloaded = std::mem::take(&mut state.was_reloaded);
    let question = state.question.take();
    json!({"question": question, "drafts": state.drafts, "views": state.views, "wasReloaded": was_reloaded})
}

/// Keeps a draft for the next page. `None` removes it.
#[tauri::command]
pub fn keep_draft(app: AppHandle, key: String, value: Option<String>) {
    let drafts = &mut state(&app).drafts;
    match value {
        Some(value) => drafts.insert(key, value),
        None => drafts.remove(&key),
    };
}

#[tauri::command]
pub fn set_running_views(app: AppHandle, calls: Vec<i64>) {
    state(&app).views = calls;
}

/// A page that is loading cannot answer, so it is not watched until it calls [`resume`].
pub fn page_is_loading(app: &AppHandle) {
    state(app).forget_page();
}

/// Forgets a page that the person has closed. Its drafts stay, and its views have done nothing wrong.
pub fn page_is_closed(app: &AppHandle) {
    let mut state = state(app);
    state.forget_page();
    state.views.clear();
}

/// Has the next page show this question first.
pub fn open_on(app: &AppHandle, question: u64) {
    state(app).question = Some(question);
}

/// Checks on the page for as long as the desktop runs.
pub fn watch(app: &AppHandle) {
    let app = app.clone();
    async_runtime::spawn(async move {
        loop {
            tokio::time::sleep(CHECK_INTERVAL).await;
            if !state(&app).tick() {
                continue;
            }
            let (done, checked) = oneshot::channel();
            let handle = app.clone();
            let queued = app.run_on_main_thread(move || {
                window::find(&handle).inspect(check);
                let _ = done.send(());
            });
            if queued.is_err() || checked.await.is_err() {
                return;
            }
        }
    });
}

fn check(window: &WebviewWindow) {
    // The system may suspend a page that nobody can see.
    let is_shown = window.is_visible().unwrap_or(false) && !window.is_minimized().unwrap_or(false);
    let mut state = state(window.app_handle());
    if !state.page.has_started || !is_shown {
        state.page.silence = state.page.silence.map(|_| 0);
        return;
    }
    let max_silence = if state.views.is_empty() { MAX_SILENCE } else { MAX_SILENCE_WITH_VIEW };
    let silence = state.page.silence.map_or(0, |checks| checks + 1);
    state.page.silence = Some(silence);
    let generation = state.generation;
    drop(state);
    if silence == 0 {
        ping(window, generation);
    } else if silence >= max_silence {
        recover(window, "stopped responding");
    }
}

fn ping(window: &WebviewWindow, generation: u64) {
    let pinged = window.clone();
    let sent = window.eval_with_callback(PING, move |answer| {
        let mut state = state(pinged.app_handle());
        if state.generation != generation {
            return;
        }
        if answer != "true" {
            drop(state);
            return recover(&pinged, "is gone");
        }
        state.page.silence = None;
        if state.page.age >= HEALTHY_CHECKS {
            state.reloads = 0;
        }
    });
    if let Err(cause) = sent {
        tracing::warn!("Could not check on the page: {cause}");
    }
}

/// Replaces the page. `fault` completes a sentence about it, for the log.
pub fn recover(window: &WebviewWindow, fault: &str) {
    let mut state = state(window.app_handle());
    if state.is_asking {
        return;
    }
    state.forget_page();
    state.was_reloaded = true;
    state.reloads += 1;
    state.is_asking = state.reloads > MAX_RELOADS;
    let must_ask = state.is_asking;
    drop(state);

    let next = if must_ask { "It keeps failing, so it is not reloaded." } else { "Reloading it." };
    tracing::warn!("The window's page {fault}. {next}");
    // The engine may be in the middle of a callback, so the work waits for the main thread's next turn.
    let window = window.clone();
    async_runtime::spawn(async move {
        #[cfg(target_os = "linux")]
        if let Err(cause) = window.with_webview(crate::webkit::end_process) {
            tracing::warn!("Could not end the page's process: {cause}");
        }
        if must_ask { ask_to_reload(window) } else { reload(&window) }
    });
}

fn reload(window: &WebviewWindow) {
    if let Err(cause) = window.reload() {
        tracing::error!("Could not reload the page: {cause}");
    }
}

/// The dialog has no parent, so that the window's menu can still quit.
fn ask_to_reload(window: WebviewWindow) {
    let text = "Wicket's window has failed several times in a row. Servers and connected apps are still running, \
                and questions still wait.\n\nIf the computer is short of memory, close other programs first.";
    let dialog = window.dialog().message(text).title("The window keeps failing").kind(MessageDialogKind::Error);
    dialog.buttons(MessageDialogButtons::OkCustom("Reload the window".into())).show(move |_| {
        let mut state = state(window.app_handle());
        state.is_asking = false;
        state.reloads = 0;
        drop(state);
        reload(&window);
    });
}
