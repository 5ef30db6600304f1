//! Expands and walks paths. Rules, confinement and the command line share this, so that they agree on where one leads.

use std::io;
use std::path::{Component, Path, PathBuf};

use crate::places::System;

/// Returns the path with every link followed, and each name as the disk stores it.
///
/// On Windows, `std` would begin it with `\\?\`. Such a path equals none that a person or a server writes, and many
/// programs cannot open it.
pub fn canonical(path: impl AsRef<Path>) -> io::Result<PathBuf> {
    #[expect(clippy::disallowed_methods)]
    std::fs::canonicalize(path).map(usual)
}

/// Gives a path its [usual spelling](System::usual_spelling), if it has one.
pub fn usual(path: PathBuf) -> PathBuf {
    let text = cfg!(windows).then(|| System::THIS.usual_spelling(path.to_str()?)).flatten();
    text.map(|text| PathBuf::from(&*text)).unwrap_or(path)
}

/// Whether `path` is `folder` or lies below it. On Windows, letter case and the form of the root make no difference.
pub fn is_within(path: &Path, folder: &Path) -> bool {
    path.starts_with(folder) || (cfg!(windows) && System::THIS.is_within(path, folder) == Some(true))
}

/// Whether two paths name one place, in the sense of [`is_within`].
pub fn is_same(one: &Path, other: &Path) -> bool {
    is_within(one, other) && is_within(other, one)
}

/// Replaces a leading `~` with `user_home`.
pub fn with_home(path: &str, user_home: &Path) -> PathBuf {
    Path::new(path).strip_prefix("~").map_or_else(|_| path.into(), |rest| user_home.join(rest))
}

/// Replaces a leading `~` with the home folder of the person who runs Wicket.
pub fn expand_home(path: &str) -> PathBuf {
    with_home(path, &std::env::home_dir().unwrap_or_default())
}

/// Builds a path one component at a time, and takes out `.` and `..` on the way.
///
/// `visit` is called after each name. It may replace the path so far, to follow a link, or return `None` to give up.
pub fn walk(path: &Path, mut visit: impl FnMut(&mut PathBuf) -> Option<()>) -> Option<PathBuf> {
    let mut here = PathBuf::new();
    for component in path.components() {
        match component {
            Component::ParentDir => drop(here.pop()),
            Component::CurDir => {}
            Component::Prefix(_) | Component::RootDir => here.push(component),
            Component::Normal(name) => {
                here.push(name);
                visit(&mut here)?;
            }
        }
    }
    Some(here)
}
