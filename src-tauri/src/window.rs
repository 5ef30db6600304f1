//! Creates the one window, and keeps it from navigating away from Wicket's own page.

use std::sync::Once;

use tauri::plugin::TauriPlugin;
use tauri::webview::{Color, NewWindowResponse, PageLoadEvent};
use tauri::{
    AppHandle, DragDropEvent, Manager, Theme, Url, WebviewUrl, WebviewWindow, WebviewWindowBuilder, WindowEvent, Wry,
};
use tauri_plugin_window_state::StateFlags;

use crate::bridge::Bridge;

const LABEL: &str = "main";
const DARK_PAGE: Color = Color(0x17, 0x18, 0x1a, 0xff);
const SEE_THROUGH: Color = Color(0, 0, 0, 0);

/// Creates and shows the window. It calls `loaded` after the page's first load, and not after a reload.
pub fn open(app: &AppHandle, loaded: fn(AppHandle)) -> tauri::Result<()> {
    let first_load = Once::new();
    let own_app = app.clone();
    let window = WebviewWindowBuilder::new(app, LABEL, WebviewUrl::default())
        .title("Wicket")
        .inner_size(1440.0, 900.0)
        .min_inner_size(960.0, 600.0)
        .prevent_overflow()
        .center()
        .visible(false)
        // WebKit asks about frames here too, and does not say which.
        .on_navigation(move |url| {
            is_own_page(url) || own_app.state::<Bridge>().opened().is_some_and(|host| host.views.may_view_load(url))
        })
        .on_new_window(|_, _| NewWindowResponse::Deny)
        .on_download(|_, _| false)
        .on_page_load(move |window, page| {
            if page.event() == PageLoadEvent::Finished {
                first_load.call_once(|| {
                    // GTK's menu bar shows the window's own colour, which must be free to follow the theme again.
                    let _ = window.as_ref().window().set_background_color(None);
                    loaded(window.app_handle().clone());
                });
            } else {
                crate::recovery::page_is_loading(window.app_handle());
                if let Some(host) = window.state::<Bridge>().opened() {
                    host.views.close_all_views();
                    host.window.close_all_results();
                }
            }
        })
        .build()?;
    #[cfg(target_os = "linux")]
    {
        let watched = window.clone();
        window.with_webview(crate::webkit::seal)?;
        window.with_webview(move |webview| {
            crate::webkit::on_crash(webview, move || crate::recovery::recover(&watched, "has crashed"));
        })?;
    }
    report_drags(&window);

    // A webview is white until its page paints. The window behind it follows the desktop's theme.
    window.as_ref().set_background_color(Some(SEE_THROUGH))?;
    if window.theme()? == Theme::Dark {
        window.as_ref().window().set_background_color(Some(DARK_PAGE))?;
    }
    window.show()
}

/// Tells the page the paths of dragged files. A page cannot see them itself, and an import needs them to find
/// neighbouring files.
fn report_drags(window: &WebviewWindow) {
    let page = window.clone();
    window.on_window_event(move |event| {
        let (phase, paths, position) = match event {
            WindowEvent::DragDrop(DragDropEvent::Enter { paths, position }) => ("enter", &paths[..], *position),
            WindowEvent::DragDrop(DragDropEvent::Over { position }) => ("over", &[][..], *position),
            WindowEvent::DragDrop(DragDropEvent::Drop { paths, position }) => ("drop", &paths[..], *position),
            WindowEvent::DragDrop(DragDropEvent::Leave) => ("leave", &[][..], Default::default()),
            _ => return,
        };
        let paths: Vec<_> = paths.iter().map(|path| path.to_string_lossy()).collect();
        // Only Windows reports device pixels here. GTK and macOS report the page's own.
        let scale = if cfg!(windows) { page.scale_factor().unwrap_or(1.0) } else { 1.0 };
        let drag = serde_json::json!({"detail": {"phase": phase, "paths": paths, "x": position.x / scale}});
        if let Err(cause) = page.eval(format!("dispatchEvent(new CustomEvent('wicket-drag', {drag}))")) {
            tracing::warn!("Could not tell the page of a dragged file: {cause}");
        }
    });
}

pub fn remembered_placement() -> TauriPlugin<Wry> {
    let remembered = StateFlags::SIZE | StateFlags::POSITION | StateFlags::MAXIMIZED;
    tauri_plugin_window_state::Builder::new().with_state_flags(remembered).build()
}

pub fn find(app: &AppHandle) -> Option<WebviewWindow> {
    app.get_webview_window(LABEL)
}

fn is_own_page(url: &Url) -> bool {
    let (scheme, host) = if cfg!(windows) { ("http", "tauri.localhost") } else { ("tauri", "localhost") };
    url.scheme() == scheme && url.authority() == host && matches!(url.path(), "" | "/" | "/index.html")
}
