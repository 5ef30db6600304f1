//! The native menu. The window acts on a few items itself, and hands the others to the page by their ids.

use std::collections::HashMap;

use tauri::menu::{HELP_SUBMENU_ID, Menu, MenuEvent, MenuItem, SubmenuBuilder, WINDOW_SUBMENU_ID};
use tauri::{AppHandle, Wry};

use crate::{presence, window};

/// The menu's shortcuts, which the page also binds and lists. Each goes with Ctrl, or with Command on macOS.
const KEYS: &str = include_str!("../../ui/src/features/menu/keys.json");
const IS_MAC: bool = cfg!(target_os = "macos");

pub const QUIT: &str = "quit";
/// The id of the tray menu's item that opens the window.
pub const OPEN: &str = "open";
const CLOSE: &str = "close";
const FULL_SCREEN: &str = "full-screen";

pub fn build(app: &AppHandle) -> tauri::Result<Menu<Wry>> {
    let keys: HashMap<&str, &str> = serde_json::from_str(KEYS)?;
    let item = |id: &str, label: &str| {
        MenuItem::with_id(app, id, label, true, keys.get(id).map(|key| format!("CmdOrCtrl+{key}")))
    };
    let about = item("about", "&About Wicket")?;
    let settings = item("settings", "&Settings")?;
    let quit = item(QUIT, if cfg!(windows) { "E&xit" } else { "&Quit Wicket" })?;
    let menu = Menu::new(app)?;

    if IS_MAC {
        let own = SubmenuBuilder::new(app, "Wicket").item(&about).separator().item(&settings).separator().services();
        menu.append(&own.separator().hide().hide_others().show_all().separator().item(&quit).build()?)?;
    }

    let file = SubmenuBuilder::new(app, "&File")
        .item(&item("new-chat", "&New Chat")?)
        .item(&item("add", "&Add a Server")?)
        .item(&item("import", "&Import a File or Bundle…")?)
        .separator();
    let close = item(CLOSE, "&Close Window")?;
    let file = if IS_MAC { file.item(&close) } else { file.item(&settings).separator().item(&close).item(&quit) };
    menu.append(&file.build()?)?;

    // On macOS these items are what makes their keys work. GTK's own Undo would take its key from the JSON editor.
    let edit = SubmenuBuilder::new(app, "&Edit");
    let edit =
        if cfg!(target_os = "linux") { edit.text("undo", "&Undo").text("redo", "&Redo") } else { edit.undo().redo() };
    menu.append(&edit.separator().cut().copy().paste().select_all().build()?)?;

    let view = SubmenuBuilder::new(app, "&View")
        .item(&item("search", "&Search Everything")?)
        .separator()
        .item(&item("waiting", "&Waiting for You")?)
        .item(&item("activity", "&Activity")?)
        .item(&item("rules", "&Rules")?)
        .item(&item("apps", "&Connected Apps")?)
        .separator();
    if IS_MAC {
        menu.append(&view.fullscreen().build()?)?;
        menu.append(&SubmenuBuilder::with_id(app, WINDOW_SUBMENU_ID, "Window").minimize().maximize().build()?)?;
    } else {
        menu.append(&view.item(&MenuItem::with_id(app, FULL_SCREEN, "&Full Screen", true, Some("F11"))?).build()?)?;
    }

    let help = SubmenuBuilder::with_id(app, HELP_SUBMENU_ID, "&Help")
        .item(&item("shortcuts", "&Keyboard Shortcuts")?)
        .separator()
        .item(&item("diagnostics", "Copy &Diagnostics")?)
        .item(&item("log", "Open &Log Folder")?);
    let help = if IS_MAC { help } else { help.separator().item(&about) };
    menu.append(&help.build()?)?;
    Ok(menu)
}

/// Handles a choice in the window's menu or the tray's.
pub fn act(app: &AppHandle, event: MenuEvent) {
    let id = event.id().as_ref();
    let page = match (id, window::find(app).filter(|_| !presence::is_in_tray(app))) {
        (QUIT, _) => return app.exit(0),
        (CLOSE, None) => return,
        // On macOS the whole menu outlasts the window.
        (OPEN, _) | (_, None) => return presence::bring_forward(app),
        (_, Some(page)) => page,
    };
    let done = match id {
        CLOSE => page.close(),
        FULL_SCREEN => page.is_fullscreen().and_then(|is_full| page.set_fullscreen(!is_full)),
        _ => {
            let choice = serde_json::json!({"detail": id});
            page.eval(format!("dispatchEvent(new CustomEvent('wicket-menu', {choice}))"))
        }
    };
    if let Err(cause) = done {
        tracing::warn!("The menu's item {id} failed: {cause}");
    }
}
