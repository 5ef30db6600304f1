//! Tells the person that a question waits while the window is not in front.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use tauri::{AppHandle, UserAttentionType, async_runtime};
use tauri_plugin_notification::NotificationExt;
use tokio::sync::broadcast::Receiver;
use wicket_base::text::visible;
use wicket_core::api::{Change, Event, InboxChange, Question, QuestionKind};

use crate::{bridge, presence, recovery, window};

/// Questions from one server within this time share one notification while the window is open.
const QUIET_TIME: Duration = Duration::from_secs(5);

pub async fn announce_questions(app: &AppHandle, mut events: Receiver<Event>) {
    let clicked = app.clone();
    if let Err(cause) = app.notification().on_action(move |_| presence::bring_forward(&clicked)) {
        tracing::warn!("A click on a notification will not raise the window: {cause}");
    }

    let mut announced = HashMap::<String, Instant>::new();
    let mut newest = 0;
    while let Some(event) = bridge::next_event(&mut events).await {
        let Change::Inbox(InboxChange::QuestionAsked { question }) = event.change else { continue };
        // A question that is only revised, as when its file changes, has been announced already.
        if question.id <= newest {
            continue;
        }
        newest = question.id;
        announced.retain(|_, time| time.elapsed() < QUIET_TIME);
        // A closed window opens for every question, since nothing else would show that it waits.
        if announced.contains_key(&question.server) && !presence::is_in_tray(app) {
            continue;
        }
        let app = app.clone();
        let server = question.server.clone();
        // Asking about focus blocks until the main thread answers.
        if let Ok(true) = async_runtime::spawn_blocking(move || announce(&app, &question)).await {
            announced.insert(server, Instant::now());
        }
    }
}

/// Shows a notification, and returns whether it did. It shows none while the window is in front.
fn announce(app: &AppHandle, question: &Question) -> bool {
    if !presence::is_in_tray(app) && window::find(app).is_some_and(|window| window.is_focused().unwrap_or(false)) {
        return false;
    }
    // Desktops read the body as markup and the title as plain text, so the name goes in the title alone.
    let subject = match &question.ask {
        QuestionKind::NewApp { app } | QuestionKind::NewProject { app, .. } => app.as_str(),
        QuestionKind::Command { .. } => "a command",
        _ => &question.server,
    };
    let title = format!("Waiting for you: {}", visible(subject).replace(['\n', '\t'], " "));
    let body = match question.ask {
        QuestionKind::Approval(_) => "A tool call needs your approval.",
        QuestionKind::Consent { .. } => "This server needs your consent to start.",
        QuestionKind::Form { .. } => "This server asks you to fill in a form.",
        QuestionKind::Link { .. } => "This server asks you to open a link.",
        QuestionKind::Sampling { .. } => "This server asks to use a model.",
        QuestionKind::Host(_) => "This server wants to reach a new host.",
        QuestionKind::SignIn { .. } => "This server needs you to sign in.",
        QuestionKind::NewApp { .. } => "A new app wants to use your servers.",
        QuestionKind::NewProject { .. } => "An app has started in a new folder.",
        QuestionKind::Missed { .. } => "An app gave up a call that waited for you.",
        QuestionKind::Command { .. } => "A command needs your confirmation.",
        QuestionKind::View { .. } => "This server's view needs your say.",
        // The person has only just left for the browser.
        QuestionKind::LinkOpened { .. } | QuestionKind::SigningIn { .. } => return false,
    };
    if let Err(cause) = app.notification().builder().title(title).body(body).show() {
        tracing::warn!("Could not show a notification: {cause}");
    }
    // Not every desktop has a tray, or notifications that can be clicked.
    if window::find(app).is_none() {
        recovery::open_on(app, question.id);
    }
    let Some(window) = presence::reveal(app) else { return true };
    if let Err(cause) = window.request_user_attention(Some(UserAttentionType::Informational)) {
        tracing::warn!("Could not mark the window as waiting: {cause}");
    }
    true
}
