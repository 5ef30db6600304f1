//! Finds a server's program and folder, and says what is missing.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use wicket_base::paths::{canonical, with_home};
use wicket_base::{Error, ErrorCode, Home, Result};

use crate::environment::{Environment, Variables, normal_name};
use crate::program::Program;

/// A program that has been found, with everything needed to start it.
#[derive(Clone)]
pub struct Located {
    pub path: PathBuf,
    pub args: Vec<String>,
    pub cwd: PathBuf,
    pub env: Variables,
    /// Whether the program is bubblewrap, with a confined server in its arguments.
    #[cfg(target_os = "linux")]
    pub is_bubblewrap: bool,
    /// The network to start it in, if that is not this machine's.
    #[cfg(target_os = "linux")]
    pub network: Option<std::sync::Arc<crate::confinement::network::linux::PrivateNetwork>>,
}

pub fn user_home(home: &Home) -> PathBuf {
    std::env::home_dir().filter(|dir| dir.is_dir()).unwrap_or_else(|| home.data_dir().into())
}

/// Returns the value in `--option=value`, or else the whole argument.
pub fn argument_value(argument: &str) -> &str {
    argument.split_once('=').filter(|_| argument.starts_with('-')).map_or(argument, |(_, value)| value)
}

pub(super) fn search_path(env: &Variables) -> Vec<PathBuf> {
    env.get(OsStr::new("PATH")).into_iter().flat_map(std::env::split_paths).collect()
}

/// Finds a program and builds its environment. The `${...}` references in `program` must already be expanded.
pub async fn locate(program: &Program, environment: &Environment, home: &Home) -> Result<Located> {
    locate_outside(None, program, environment, home).await
}

/// Like [`locate`], but leaves a project's folders out of the inherited PATH. An app that runs in a project may have put
/// that project's virtual environment there.
pub async fn locate_outside(
    project: Option<&Path>,
    program: &Program,
    environment: &Environment,
    home: &Home,
) -> Result<Located> {
    let user_home = user_home(home);
    let with_home = |path| with_home(path, &user_home);
    let cwd = program.cwd.as_deref().map_or_else(|| user_home.clone(), |cwd| user_home.join(with_home(cwd)));
    if !cwd.is_dir() {
        return Err(Error::new(
            ErrorCode::Unreachable,
            format!("The working folder {} does not exist.", cwd.display()),
        )
        .hint("Create it, or change the server's folder (\"cwd\")."));
    }
    let command = with_home(&program.command);
    let attempt = || {
        let mut env = environment.inherited();
        if let Some(project) = project {
            let is_outside = |folder: &PathBuf| !canonical(folder).is_ok_and(|real| real.starts_with(project));
            let outside = std::env::join_paths(search_path(&env).into_iter().filter(is_outside));
            env.insert("PATH".into(), outside.unwrap_or_default());
        }
        env.insert(crate::environment::CHILD_MARK.into(), "1".into());
        // The sample server keeps its file in the same home.
        env.extend(home.tag().map(|_| ("WICKET_HOME".into(), home.data_dir().into())));
        env.extend(program.env.iter().map(|(name, value)| (normal_name(name.into()), value.into())));
        let folders = search_path(&env);
        let extensions = cfg!(windows)
            .then(|| env.get(OsStr::new("PATHEXT")).and_then(|list| list.to_str()).unwrap_or(".COM;.EXE;.BAT;.CMD"));
        let path = find(&command, &cwd, &folders, extensions).ok_or_else(|| not_found(&command, &cwd, &folders))?;
        Ok(Located {
            path,
            args: program.args.clone(),
            cwd: cwd.clone(),
            env,
            #[cfg(target_os = "linux")]
            is_bubblewrap: false,
            #[cfg(target_os = "linux")]
            network: None,
        })
    };
    if !environment.has_bare_path()
        && let Ok(located) = attempt()
    {
        return Ok(located);
    }
    environment.consult_login_shell().await;
    attempt()
}

fn is_bare_name(command: &Path) -> bool {
    command.components().count() == 1
}

/// Finds a command as a shell would. On Windows, `extensions` is PATHEXT and a file must have one of them, because the
/// `npx` beside `npx.cmd` is a shell script that cannot be started.
pub(super) fn find(command: &Path, cwd: &Path, folders: &[PathBuf], extensions: Option<&str>) -> Option<PathBuf> {
    let places: Vec<PathBuf> = match is_bare_name(command) {
        true => folders.iter().map(|folder| cwd.join(folder).join(command)).collect(),
        false => vec![cwd.join(command)],
    };
    let Some(extensions) = extensions else {
        // A path that is not executable is found, so that the error is about its permissions.
        return places.into_iter().find(|path| path.is_file() && (!is_bare_name(command) || is_executable(path)));
    };
    let extensions: Vec<String> =
        extensions.split(';').map(|extension| extension.trim_start_matches('.').to_lowercase()).collect();
    let is_complete =
        command.extension().is_some_and(|own| extensions.iter().any(|known| own.eq_ignore_ascii_case(known)));
    let spellings = |path: PathBuf| match is_complete {
        true => vec![path],
        false => {
            extensions.iter().filter(|known| !known.is_empty()).map(|known| path.with_added_extension(known)).collect()
        }
    };
    places.into_iter().flat_map(spellings).find(|path| path.is_file())
}

#[cfg(unix)]
fn is_executable(path: &Path) -> bool {
    nix::unistd::access(path, nix::unistd::AccessFlags::X_OK).is_ok()
}

#[cfg(not(unix))]
fn is_executable(_: &Path) -> bool {
    true
}

const NOT_FOUND_IN: &str = " was not found in ";

/// Takes the folders that were searched out of an error of [`locate`], for a summary that has no room for them.
pub fn without_folders(error: Error) -> Error {
    let short = error.message.split_once(NOT_FOUND_IN).map(|(program, _)| format!("{program} was not found."));
    Error { message: short.unwrap_or_else(|| error.message.clone()), ..error }
}

fn not_found(command: &Path, cwd: &Path, folders: &[PathBuf]) -> Error {
    if !is_bare_name(command) {
        return Error::new(ErrorCode::Unreachable, format!("There is no program at {}.", cwd.join(command).display()))
            .hint("Correct the server's command.");
    }
    let install = match command.to_str() {
        Some("npx" | "npm" | "node") => "Install Node.js from nodejs.org",
        Some("uvx" | "uv") => "Install uv from docs.astral.sh/uv",
        Some("docker") => "Install Docker",
        _ => "Install it",
    };
    let searched: Vec<_> = folders.iter().map(|folder| folder.to_string_lossy()).collect();
    Error::new(
        ErrorCode::Unreachable,
        format!("The program {}{NOT_FOUND_IN}{}.", command.display(), searched.join(", ")),
    )
    .hint(format!("{install}, or give its full path as the server's command."))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn on_windows_the_shim_wins_over_the_shell_script_beside_it() {
        let dir = tempfile::tempdir().unwrap();
        for name in ["fake", "fake.cmd", "only-script", "v1.2.exe"] {
            std::fs::write(dir.path().join(name), "").unwrap();
        }
        let find = |command: &str| find(Path::new(command), Path::new("/"), &[dir.path().into()], Some(".EXE;.CMD"));
        assert_eq!(find("fake"), Some(dir.path().join("fake.cmd")));
        assert_eq!(find("fake.cmd"), Some(dir.path().join("fake.cmd")));
        assert_eq!(find("v1.2"), Some(dir.path().join("v1.2.exe")));
        assert_eq!(find("only-script"), None);
    }
}
