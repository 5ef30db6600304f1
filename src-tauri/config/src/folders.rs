//! Finds the folders among a program's arguments, to be offered as its roots.

use std::path::{Path, PathBuf};

use indexmap::IndexSet;
use wicket_base::paths::{canonical, with_home};
use wicket_sandbox::lookup::argument_value;

use crate::settings::Launch;
use crate::variables::{Part, parts};

impl Launch {
    pub fn offered_folders(&self) -> Vec<String> {
        let Self::Stdio(program) = self else { return Vec::new() };
        let home = std::env::home_dir().unwrap_or_default();
        let path = |text: &str| Some(with_home(&with_variables(text)?, &home));
        let cwd = home.join(program.cwd.as_deref().and_then(path).unwrap_or_default());
        let folder = |text: &str| {
            // A bare word in the home folder is more likely a package or a mode than a folder.
            let path = path(text).filter(|path| path.is_absolute() || cwd != home || text.starts_with('.'))?;
            (!text.is_empty()).then(|| tidy(&cwd.join(path))).filter(|path| path.is_absolute() && path.is_dir())
        };
        let roots: IndexSet<PathBuf> = program.roots.iter().filter_map(|root| folder(root)).collect();
        let named: IndexSet<PathBuf> = program.args.iter().filter_map(|arg| folder(argument_value(arg))).collect();
        named.difference(&roots).filter_map(|folder| folder.to_str().map(str::to_owned)).collect()
    }
}

/// Fills in variables. Returns `None` for text that needs a secret, a project or the login shell, since a review must not wait for
/// those.
pub(crate) fn with_variables(text: &str) -> Option<String> {
    let value = |part| match part {
        Part::Text(text) => Some(text.to_owned()),
        Part::Variable { name, default } => std::env::var(name).ok().or(default.map(str::to_owned)),
        Part::Secret(_) | Part::Project => None,
    };
    parts(text).into_iter().map(value).collect()
}

/// Removes `.` and a final slash. A path with `..` is resolved by the OS, since it may pass through a symlink.
fn tidy(path: &Path) -> PathBuf {
    let resolved = path.iter().any(|part| part == "..") && cfg!(unix);
    resolved.then(|| canonical(path).ok()).flatten().unwrap_or_else(|| path.components().collect())
}
