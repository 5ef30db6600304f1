//! Hears of files that are saved, created, renamed or removed.

use std::path::{Path, PathBuf};

use notify::{EventKindMask, PathOp, RecommendedWatcher, Watcher};

/// Watches folders without their subfolders, since saving often replaces a file. `on_change` gets each changed path, or
/// `None` if events may have been lost. Dropping the watcher ends it.
pub(crate) fn watch_folders<'a>(
    folders: impl IntoIterator<Item = &'a Path>,
    on_change: impl Fn(Option<PathBuf>) + Send + 'static,
) -> notify::Result<RecommendedWatcher> {
    // Linux can report a file as closed after writing. That spares us every write to a file that stays open.
    let written = if cfg!(target_os = "linux") { EventKindMask::ACCESS_CLOSE } else { EventKindMask::MODIFY_DATA };
    let kinds = written | EventKindMask::CREATE | EventKindMask::REMOVE | EventKindMask::MODIFY_NAME;
    let on_event = move |event: notify::Result<notify::Event>| match event {
        Ok(event) if !event.need_rescan() => event.paths.into_iter().for_each(|path| on_change(Some(path))),
        _ => on_change(None),
    };
    let mut watcher = RecommendedWatcher::new(on_event, notify::Config::default().with_event_kinds(kinds))?;
    watcher.update_paths(folders.into_iter().map(PathOp::watch_non_recursive).collect()).map_err(|it| it.source)?;
    Ok(watcher)
}
