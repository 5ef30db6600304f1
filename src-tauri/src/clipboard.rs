//! What the page cannot do with the clipboard: write to it outside a click or a key press, and list copied files.

use wicket_core::api::Result;

/// Copies text. The command is not async, so that it runs on the main thread.
#[tauri::command]
pub fn copy(text: String) -> Result<()> {
    write(&text)
}

/// Writes through GTK, which supports both X11 and Wayland.
#[cfg(target_os = "linux")]
fn write(text: &str) -> Result<()> {
    gtk::Clipboard::get(&gtk::gdk::SELECTION_CLIPBOARD).set_text(text);
    Ok(())
}

#[cfg(not(target_os = "linux"))]
fn write(text: &str) -> Result<()> {
    let written = arboard::Clipboard::new().and_then(|mut clipboard| clipboard.set_text(text));
    written.map_err(|cause| wicket_core::api::Error::other(format!("Could not copy: {cause}")).hint("Try again."))
}

/// Returns the paths of the files on the clipboard. WebKitGTK would give the page only the first.
#[cfg(target_os = "linux")]
#[tauri::command]
pub async fn copied_files(app: tauri::AppHandle) -> Vec<std::path::PathBuf> {
    let (sender, answer) = tokio::sync::oneshot::channel();
    // If the main thread has gone, the sender is dropped and the list is empty.
    drop(app.run_on_main_thread(move || {
        let clipboard = gtk::Clipboard::get(&gtk::gdk::SELECTION_CLIPBOARD);
        clipboard.request_contents(&gtk::gdk::Atom::intern("text/uri-list"), move |_, data| {
            let uris = data.uris();
            let files = uris.iter().filter_map(|uri| gtk::glib::filename_from_uri(uri).ok());
            drop(sender.send(files.map(|(path, _)| path).collect::<Vec<_>>()));
        });
    }));
    answer.await.unwrap_or_default()
}

/// Other systems put copied files into the paste event itself.
#[cfg(not(target_os = "linux"))]
#[tauri::command]
pub fn copied_files() -> Vec<std::path::PathBuf> {
    Vec::new()
}
