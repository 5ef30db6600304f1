//! The one window: its size and backdrop, and the fence that keeps it on the app's own page.

use std::sync::Once;

use tauri::plugin::TauriPlugin;
use tauri::webview::{Color, NewWindowResponse, PageLoadEvent};
use tauri::{AppHandle, Manager, Theme, Url, WebviewUrl, WebviewWindow, WebviewWindowBuilder, Wry};
use tauri_plugin_window_state::StateFlags;

const LABEL: &str = "main";
const DARK_PAGE: Color = Color(0x17, 0x18, 0x1a, 0xff);
const SEE_THROUGH: Color = Color(0, 0, 0, 0);

/// Calls `loaded` after the page's first load, and not after a reload.
pub fn open(app: &AppHandle, loaded: fn(AppHandle)) -> tauri::Result<()> {
    let first_load = Once::new();
    let window = WebviewWindowBuilder::new(app, LABEL, WebviewUrl::default())
        .title("Wicket")
        .inner_size(1440.0, 900.0)
        .min_inner_size(960.0, 600.0)
        .prevent_overflow()
        .center()
        .visible(false)
        .disable_drag_drop_handler()
        .on_navigation(is_own_page)
        .on_new_window(|_, _| NewWindowResponse::Deny)
        .on_download(|_, _| false)
        .on_page_load(move |window, page| {
            if page.event() == PageLoadEvent::Finished {
                first_load.call_once(|| loaded(window.app_handle().clone()));
            }
        })
        .build()?;

    // A webview is white until its page paints. The window behind it follows the desktop's theme.
    window.as_ref().set_background_color(Some(SEE_THROUGH))?;
    if window.theme()? == Theme::Dark {
        window.as_ref().window().set_background_color(Some(DARK_PAGE))?;
    }
    window.show()
}

pub fn remembered_placement() -> TauriPlugin<Wry> {
    let remembered = StateFlags::SIZE | StateFlags::POSITION | StateFlags::MAXIMIZED;
    tauri_plugin_window_state::Builder::new().with_state_flags(remembered).build()
}

pub fn find(app: &AppHandle) -> Option<WebviewWindow> {
    app.get_webview_window(LABEL)
}

pub fn bring_forward(app: &AppHandle) {
    if let Some(window) = find(app)
        && let Err(cause) = window.unminimize().and_then(|()| window.set_focus())
    {
        tracing::warn!("Could not raise the window: {cause}");
    }
}

fn is_own_page(url: &Url) -> bool {
    let (scheme, host) = if cfg!(windows) { ("http", "tauri.localhost") } else { ("tauri", "localhost") };
    url.scheme() == scheme && url.authority() == host && matches!(url.path(), "" | "/" | "/index.html")
}
