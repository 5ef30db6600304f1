//! Starts a program in a project, so that it works on the project's files and still runs its own code.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use wicket_base::{Home, Result};

use crate::launchers::{CommandLine, head, is_node_loader, is_relative};
use crate::lookup::{Located, argument_value, search_path};

/// Variables that list folders to load code from.
pub const CODE_PATHS: [&str; 7] =
    ["PATH", "PYTHONPATH", "NODE_PATH", "LD_LIBRARY_PATH", "CLASSPATH", "RUBYLIB", "PERL5LIB"];
/// The files by which a folder tells a version manager's shims what to run.
const VERSION_FILES: [&str; 5] = [".tool-versions", "mise.toml", ".mise.toml", ".node-version", ".ruby-version"];
/// Does what `python -m` does, without the working folder on the module path. Python ignores PYTHONSAFEPATH before 3.11.
const RUN_MODULE: &str = "import sys; sys.path[:] = filter(None, sys.path); import runpy; \
                          runpy.run_module(sys.argv.pop(1), run_name='__main__', alter_sys=True)";
/// The variable that names the shell through which npm runs a package's program.
#[cfg(unix)]
pub(crate) const NPM_SHELL: &str = "npm_config_script_shell";

/// Moves a program that was located in the home folder into `project`. Returns the folder that the server will work in,
/// which stays the home folder if its launcher would load the project's code regardless.
pub fn start_in(program: &mut Located, project: &Path, home: &Home) -> Result<PathBuf> {
    let own = program.cwd.clone();
    let args = program.args.clone();
    let line = CommandLine::new(&program.path, &args);
    if line.is_folder_bound() || line.has_module_in(&own) || follows_project_settings(program, project) {
        return Ok(own);
    }
    for (at, arg) in program.args.iter_mut().enumerate() {
        let value = argument_value(arg);
        if is_relative(value) && line.is_code(at, &[&own, project]) {
            *arg = format!("{}{}", &arg[..arg.len() - value.len()], own.join(value).display());
        }
    }
    for name in CODE_PATHS {
        if let Some(list) = program.env.get_mut(OsStr::new(name)) {
            let folders: Vec<PathBuf> = std::env::split_paths(list).map(|folder| own.join(folder)).collect();
            *list = std::env::join_paths(folders).unwrap_or_default();
        }
    }
    if let Some(versions) = pyenv_versions(program, &own) {
        program.env.entry("PYENV_VERSION".into()).or_insert(versions);
    }
    if line.imports_from_folder() {
        program.env.insert("PYTHONSAFEPATH".into(), "1".into());
    }
    if let Some((at, _)) = line.python_module() {
        program.args.splice(at..=at, ["-c".to_owned(), RUN_MODULE.to_owned()]);
    }
    if cfg!(windows) {
        program.env.insert("NODEFAULTCURRENTDIRECTORYINEXEPATH".into(), "1".into());
    }
    if line.runs_npx() {
        return enter_after_npx(program, project, home);
    }
    program.cwd = project.to_owned();
    Ok(project.to_owned())
}

/// Whether Node's options or a version manager's shim would let the project choose what runs.
fn follows_project_settings(program: &Located, project: &Path) -> bool {
    let node_options = program.env.get(OsStr::new("NODE_OPTIONS")).and_then(|options| options.to_str());
    let manager = program.path.parent().and_then(Path::parent).unwrap_or(&program.path);
    let is_shim = program.path.parent().is_some_and(|folder| folder.ends_with("shims")) && !is_pyenv(manager);
    let mut folders = project.ancestors().take_while(|folder| !program.cwd.starts_with(folder));
    node_options.is_some_and(|options| options.split_whitespace().any(is_node_loader))
        || (is_shim && folders.any(|folder| VERSION_FILES.iter().any(|name| folder.join(name).exists())))
        // Volta reads package.json, and prefers a project's own programs.
        || manager.join("tools/image").is_dir()
}

fn is_pyenv(folder: &Path) -> bool {
    folder.file_name().is_some_and(|name| name.to_string_lossy().contains("pyenv"))
}

/// Returns the versions that pyenv chooses in the folder `own`, if its shims are on the PATH. Without this variable,
/// it would read the project's `.python-version`.
fn pyenv_versions(program: &Located, own: &Path) -> Option<OsString> {
    let folders = search_path(&program.env);
    let shims = folders.iter().map(PathBuf::as_path).chain(program.path.parent()).filter(|it| it.ends_with("shims"));
    let root = shims.filter_map(Path::parent).find(|root| is_pyenv(root))?;
    let chosen = [own.join(".python-version"), root.join("version")].map(|file| head(&file));
    let versions = chosen.iter().find(|text| !text.trim().is_empty()).map_or("system", String::as_str);
    Some(versions.lines().filter(|line| !line.starts_with('#')).collect::<Vec<_>>().join(":").into())
}

/// Leaves npx in the home folder, and gives it a shell that enters the project to run the package's program. In the
/// project, npx would put `node_modules/.bin` first on the PATH whatever its options say.
#[cfg(unix)]
fn enter_after_npx(program: &mut Located, project: &Path, home: &Home) -> Result<PathBuf> {
    use std::os::unix::fs::PermissionsExt;

    use wicket_base::Error;
    use wicket_base::files::Replacement;

    const SHELL: &str = r#"#!/bin/sh
# npm runs install scripts through this shell too, and those stay where they are.
if [ "$npm_lifecycle_event" = npx ] && [ -n "$WICKET_START_IN" ]; then
  cd "$WICKET_START_IN" || exit
  export INIT_CWD="$WICKET_START_IN"
  unset WICKET_START_IN npm_config_script_shell
fi
exec /bin/sh "$@"
"#;
    // Instances start side by side, and one must not replace the file while another's npx is about to run it.
    static WRITING: std::sync::Mutex<()> = std::sync::Mutex::new(());
    let _alone = WRITING.lock();
    let shell = home.data_dir().join("npx-shell");
    if head(&shell) != SHELL {
        Replacement::write(&shell, SHELL.as_bytes())?.commit()?;
    }
    std::fs::set_permissions(&shell, PermissionsExt::from_mode(0o700))
        .map_err(|cause| Error::file("prepare", &shell, cause))?;
    program.env.insert(NPM_SHELL.into(), shell.into());
    program.env.insert("WICKET_START_IN".into(), project.into());
    Ok(project.to_owned())
}

/// On Windows, npx and its package both stay in the home folder.
#[cfg(not(unix))]
fn enter_after_npx(program: &mut Located, _: &Path, _: &Home) -> Result<PathBuf> {
    Ok(program.cwd.clone())
}
