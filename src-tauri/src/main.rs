//! The desktop's entry point: starts Tauri around the core, and shuts the core down on exit.

#![cfg_attr(not(debug_assertions), windows_subsystem = "windows")]

mod bridge;
mod clipboard;
mod desktop;
#[cfg(target_os = "linux")]
mod graphics;
#[cfg(target_os = "linux")]
mod memory;
mod menu;
mod notifications;
mod presence;
mod recovery;
mod reply;
mod tray;
mod views;
#[cfg(target_os = "linux")]
mod webkit;
mod window;

use std::process::ExitCode;

use tauri::utils::config::AppDirectoriesOverride;
use tauri::{AppHandle, Config, Manager, RunEvent, Window, WindowEvent, async_runtime};
use wicket_base::Home;
use wicket_core::diagnostics::{Writer, start_log};

use crate::bridge::Bridge;

/// The flag with which a gateway starts the desktop in the tray, with no window.
const TRAY_FLAG: &str = "--tray";

fn main() -> ExitCode {
    #[cfg(target_os = "linux")]
    graphics::choose();
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(cause) => {
            tracing::error!("Wicket could not open its window: {cause}");
            ExitCode::FAILURE
        }
    }
}

fn run() -> tauri::Result<()> {
    let home = Home::from_env();
    start_log(home.as_ref().ok(), Writer::Desktop);
    let mut context = tauri::generate_context!();
    match &home {
        Ok(home) => isolate_home(home, context.config_mut()),
        // This instance exists to show the error, so it must not hand over to the default home's instance.
        Err(_) => context.config_mut().identifier += ".nohome",
    }

    let app = tauri::Builder::default()
        // This plugin comes first, so that a second instance exits before it touches anything.
        .plugin(tauri_plugin_single_instance::init(|app, words, _| {
            if !words.iter().any(|word| word == TRAY_FLAG) {
                presence::bring_forward(app);
            }
        }))
        .plugin(window::remembered_placement())
        .manage(Bridge::new(home))
        .manage(presence::Presence::default())
        .manage(recovery::Recovery::default())
        .invoke_handler(tauri::generate_handler![
            bridge::rpc,
            bridge::subscribe,
            clipboard::copy,
            clipboard::copied_files,
            recovery::resume,
            recovery::keep_draft,
            recovery::set_running_views,
        ])
        .menu(menu::build)
        .on_menu_event(menu::act)
        .register_uri_scheme_protocol(wicket_core::VIEW_SCHEME, views::serve)
        .on_window_event(close_to_tray)
        .setup(|app| {
            let app = app.handle();
            #[cfg(unix)]
            exit_on_signals(app)?;
            bridge::open_early(app);
            let is_for_gateway = is_for_gateway();
            if !is_for_gateway {
                window::open(app, start)?;
            }
            // Only the state that these plugins set up is used. They are removed, so that they inject no scripts into a
            // page.
            app.plugin(tauri_plugin_dialog::init())?;
            app.plugin(tauri_plugin_notification::init())?;
            app.remove_plugin("dialog");
            app.remove_plugin("notification");
            recovery::watch(app);
            if is_for_gateway {
                start(app.clone());
                presence::enter_tray(app);
            }
            Ok(())
        })
        .build(context)?;

    app.run(|app, event| match event {
        // An exit with no code follows the end of the last window.
        RunEvent::ExitRequested { code: None, api, .. } if presence::is_in_tray(app) => api.prevent_exit(),
        // Every way out passes here: Quit, the window's close button and a signal.
        RunEvent::Exit => async_runtime::block_on(app.state::<Bridge>().shutdown()),
        // A click in the Dock starts no second instance.
        #[cfg(target_os = "macos")]
        RunEvent::Reopen { .. } => presence::bring_forward(app),
        _ => {}
    });
    Ok(())
}

fn is_for_gateway() -> bool {
    std::env::args_os().any(|word| word == TRAY_FLAG)
}

/// While an app is attached, closing the window leaves Wicket in the tray.
fn close_to_tray(window: &Window, event: &WindowEvent) {
    if let WindowEvent::CloseRequested { api, .. } = event
        && window.state::<Bridge>().has_attached_app()
        && window.hide().is_ok()
    {
        api.prevent_close();
        presence::enter_tray(window.app_handle());
    }
}

/// Gives each home its own single-instance lock, window placement and webview data.
fn isolate_home(home: &Home, config: &mut Config) {
    if let Some(tag) = home.tag() {
        // The lock is named after the identifier, and no part of a D-Bus name may start with a digit.
        config.identifier += &format!(".home{tag}");
    }
    // A home that cannot be written must not keep the window shut: the page is where that is reported.
    let folder = home.data_dir().join("window");
    let mut private = std::fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut private, 0o700);
    if private.recursive(true).create(&folder).is_ok() {
        config.app.app_directories_override = Some(AppDirectoriesOverride::Root(folder));
    }
}

/// Starts the gateway and notifications. It runs once the page has loaded, or at once if a gateway is
/// waiting.
fn start(app: AppHandle) {
    async_runtime::spawn(async move {
        tracing::info!("Wicket {} has started.", env!("CARGO_PKG_VERSION"));
        if let Ok(host) = bridge::host(&app).await {
            let (_, events) = host.subscribe();
            if !is_for_gateway() {
                host.window.expect_paint();
            }
            host.start_all();
            if let Err(error) = host.open_gateway().await {
                tracing::error!("Apps cannot attach. {error}");
            }
            notifications::announce_questions(&app, events).await;
        } else if is_for_gateway() {
            // No window can show the error. The waiting gateway falls back to running headless, and reports it.
            std::process::exit(1);
        }
    });
}

#[cfg(unix)]
fn exit_on_signals(app: &AppHandle) -> std::io::Result<()> {
    use tokio::signal::unix::{SignalKind, signal};

    let runtime = async_runtime::handle();
    let _entered = runtime.inner().enter();
    for kind in [SignalKind::terminate(), SignalKind::interrupt()] {
        let mut signals = signal(kind)?;
        let app = app.clone();
        runtime.spawn(async move {
            signals.recv().await;
            app.exit(0);
        });
    }
    Ok(())
}
