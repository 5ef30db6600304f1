//! Finds Wicket's own installed programs.

use std::path::PathBuf;
use std::sync::LazyLock;

use crate::Home;
use crate::paths::canonical;

static OWN: LazyLock<Option<PathBuf>> = LazyLock::new(|| {
    let own = std::env::current_exe().ok()?;
    // macOS reports the symlink that started the program, but Wicket's other program is beside the link's target.
    if cfg!(target_os = "macos") { canonical(own).ok() } else { Some(own) }
});

/// Caches this program's path. Call it at startup, because after an upgrade the OS reports the path of the old file,
/// which has been deleted or moved.
pub(crate) fn remember_path() {
    LazyLock::force(&OWN);
}

impl Home {
    /// Returns the path of the program `name` beside this one, or the bare name for a `PATH` lookup if it is not there.
    pub fn program(name: &str) -> PathBuf {
        let beside = OWN.as_ref().map(|own| own.with_file_name(file_name(name)));
        beside.filter(|path| path.is_file()).unwrap_or_else(|| file_name(name).into())
    }

    /// Returns the path from which this program was started. After an upgrade, the new version is at that path.
    pub fn own_program() -> PathBuf {
        OWN.clone().unwrap_or_else(|| Self::program("wicket"))
    }

    /// Returns the `wicket` command to write into saved settings. It is a full path, because a host that starts from
    /// a launcher has a minimal `PATH`. In an AppImage it is the bare name, because that path ends with the process.
    pub fn command_to_save() -> String {
        match std::env::var_os("APPIMAGE") {
            Some(_) => file_name("wicket"),
            None => Self::program("wicket").to_string_lossy().into_owned(),
        }
    }
}

fn file_name(program: &str) -> String {
    format!("{program}{}", std::env::consts::EXE_SUFFIX)
}
