//! Relates launch settings to the session's project, and to the folder in which they were written.

use std::path::{Path, PathBuf};

use indexmap::IndexSet;
use wicket_base::paths::{expand_home, walk};
use wicket_sandbox::launchers::{CommandLine, is_relative};
use wicket_sandbox::lookup::argument_value;
use wicket_sandbox::program::Program;

use crate::folders::with_variables;
use crate::settings::Launch;
use crate::variables::{PROJECT, escaped, names_project};

/// The extensions of files that a server makes if they are missing.
const DATA_FILES: [&str; 12] =
    ["db", "sqlite", "sqlite3", "duckdb", "json", "jsonl", "yaml", "yml", "toml", "txt", "csv", "log"];
/// The endings of options and variables whose value is a path.
const PATH_NAMES: [&str; 5] = ["path", "file", "dir", "directory", "folder"];
const MANIFESTS: [&str; 10] = [
    "package.json",
    "deno.json",
    "pyproject.toml",
    "Pipfile",
    "go.mod",
    "Cargo.toml",
    "Gemfile",
    "Makefile",
    "compose.yaml",
    "docker-compose.yml",
];

impl Launch {
    /// Whether the settings name `${project}`, so that the server cannot start without one.
    pub fn follows_project(&self) -> bool {
        self.clone().values_mut().into_iter().any(|value| names_project(value))
    }

    /// Returns the folder that the server works on: its first root, else the first folder among its arguments that is
    /// not its code. `here` is the folder in which the settings were written, and counts if they name a file in it.
    pub fn served_folder(&self, here: Option<&Path>) -> Option<PathBuf> {
        let root = self.roots().iter().find_map(|root| path_of(root, None));
        let Self::Stdio(program) = self else { return root };
        let base = base_of(program, here);
        let paths = data_paths(program, base.as_deref());
        let from_args = || paths.iter().find(|(slot, path)| matches!(slot, Slot::Arg(_)) && path.is_dir());
        let holds_data = |base: &PathBuf| paths.iter().any(|(_, path)| path.starts_with(base));
        let is_home = |base: &PathBuf| expand_home("~").starts_with(base);
        root.or_else(|| from_args().map(|(_, path)| path.clone()))
            .or_else(|| base.clone().filter(|base| holds_data(base) && !is_home(base)))
    }

    /// Puts `${project}` in place of the [served folder](Self::served_folder), and makes the project one of the roots,
    /// so that a program is confined to it. Paths to the server's own code stay as they are.
    pub fn following_project(&self, here: Option<&Path>) -> Self {
        let folder = self.served_folder(here).filter(|_| !self.follows_project());
        let moved = |path: &Path| {
            let rest = path.strip_prefix(folder.as_ref()?).ok()?;
            Some(rest.iter().fold(PROJECT.to_owned(), |text, name| text + "/" + &escaped(&name.to_string_lossy())))
        };
        let root = |root: &String| path_of(root, None).and_then(|path| moved(&path)).unwrap_or_else(|| root.clone());
        let mut roots: IndexSet<String> = self.roots().iter().map(root).collect();
        if !roots.iter().any(|root| names_project(root)) {
            roots.shift_insert(0, PROJECT.to_owned());
        }
        let mut launch = self.clone().with_roots(roots.into_iter().collect());
        let Self::Stdio(program) = &mut launch else { return launch };
        for (slot, path) in data_paths(program, base_of(program, here).as_deref()) {
            match (slot, moved(&path)) {
                (Slot::Arg(at), Some(text)) => {
                    let arg = &mut program.args[at];
                    arg.replace_range(arg.len() - argument_value(arg).len().., &text);
                }
                (Slot::Env(at), Some(text)) => program.env[at] = text,
                (_, None) => {}
            }
        }
        // Without a `cwd` the program starts in the project all the same, and is kept from the project's code.
        let cwd = program.cwd.as_deref().and_then(|cwd| path_of(cwd, None));
        if cwd.is_some_and(|cwd| folder.as_ref().is_none_or(|folder| *folder == cwd) && !needs_folder(program, &cwd)) {
            program.cwd = None;
        }
        launch
    }
}

/// Whether a program would run other code or use other files if it did not start in `folder`.
pub fn needs_folder(program: &Program, folder: &Path) -> bool {
    let command = Path::new(&program.command);
    let line = CommandLine::new(command, &program.args);
    let is_relative_code = |at: usize| is_relative(argument_value(&program.args[at])) && line.is_code(at, &[folder]);
    let names_code = |at: usize| line.is_code(at, &[]) && !is_relative(argument_value(&program.args[at]));
    let fetches = ["dlx", "tool", "x"].iter().any(|word| program.args.first().is_some_and(|first| first == word))
        || ["bunx", "pnpx", "pipx"].iter().any(|name| command.ends_with(name));
    let runs_folder = line.is_folder_bound()
        && !fetches
        && !(0..program.args.len()).any(names_code)
        && MANIFESTS.iter().any(|name| folder.join(name).is_file());
    (is_relative(&program.command) && command.components().count() > 1)
        || (0..program.args.len()).any(is_relative_code)
        || values(program).any(|(_, name, value)| is_relative_path(name, value, folder))
        || line.shell_words().any(|word| is_relative_path("", word, folder))
        || line.has_module_in(folder)
        || line.has_package_in(folder)
        || runs_folder
}

/// Where a value stands in a program's settings.
#[derive(Clone, Copy)]
enum Slot {
    Arg(usize),
    Env(usize),
}

/// Lists the values of arguments and variables, each with the name of its option or variable.
fn values(program: &Program) -> impl Iterator<Item = (Slot, &str, &str)> {
    let module = CommandLine::new(Path::new(&program.command), &program.args).python_module().map(|(at, _)| at + 1);
    let args = program.args.iter().enumerate().filter(move |(at, _)| Some(*at) != module).map(|(at, arg)| {
        let before = at.checked_sub(1).map(|at| program.args[at].as_str()).filter(|it| it.starts_with('-'));
        let own = arg.split_once('=').filter(|_| arg.starts_with('-')).map(|(name, _)| name);
        (Slot::Arg(at), own.or(before).unwrap_or_default(), argument_value(arg))
    });
    args.chain(program.env.iter().enumerate().map(|(at, (name, value))| (Slot::Env(at), name.as_str(), value.as_str())))
}

/// Whether a value is a path that is relative to `folder`. `name` is its option or variable.
fn is_relative_path(name: &str, value: &str, folder: &Path) -> bool {
    let is_data = Path::new(value).extension().is_some_and(|own| DATA_FILES.iter().any(|known| own == *known));
    let is_named_so = PATH_NAMES.iter().any(|end| name.to_lowercase().ends_with(end));
    is_relative(value) && (value.starts_with('.') || is_data || is_named_so || folder.join(value).exists())
}

/// Returns the folder that the program's relative paths were written for.
fn base_of(program: &Program, here: Option<&Path>) -> Option<PathBuf> {
    program.cwd.as_deref().and_then(|cwd| path_of(cwd, None)).or(here.map(Path::to_owned))
}

/// Lists the paths in a program's settings, except those to its code.
fn data_paths(program: &Program, base: Option<&Path>) -> Vec<(Slot, PathBuf)> {
    let line = CommandLine::new(Path::new(&program.command), &program.args);
    let is_code = |slot: Slot, name: &str| match slot {
        Slot::Arg(at) => line.is_code(at, base.as_slice()),
        Slot::Env(_) => wicket_sandbox::project::CODE_PATHS.contains(&name),
    };
    let data = values(program).filter(|(slot, name, _)| !is_code(*slot, name));
    data.filter_map(|(slot, name, value)| {
        Some((slot, path_of(value, base.filter(|base| is_relative_path(name, value, base)))?))
    })
    .collect()
}

/// Reads a value as a full path. A relative one needs a `base`.
fn path_of(value: &str, base: Option<&Path>) -> Option<PathBuf> {
    let path = base.unwrap_or(Path::new("")).join(expand_home(&with_variables(value)?));
    walk(&path, |_| Some(())).filter(|path| path.is_absolute())
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    /// Makes a repository with a few files, and reads a command line in which `REPO` stands for it.
    fn in_repository(line: &str) -> (tempfile::TempDir, Program) {
        let folder = tempfile::tempdir().unwrap();
        for name in ["server.js", "tool.py", "pyproject.toml"] {
            std::fs::write(folder.path().join(name), "").unwrap();
        }
        let mut words = line.split(' ').map(|word| word.replace("REPO", folder.path().to_str().unwrap()));
        let program = Program { command: words.next().unwrap(), args: words.collect(), ..Program::default() };
        (folder, program)
    }

    #[test]
    fn the_project_takes_the_place_of_the_served_folder_and_never_of_the_code() {
        for (line, expected) in [
            ("npx -y server-filesystem REPO", "-y server-filesystem ${project}"),
            ("npx -y server-filesystem .", "-y server-filesystem ${project}"),
            ("uvx mcp-server-git --repository=REPO/", "mcp-server-git --repository=${project}"),
            ("uvx mcp-server-sqlite --db-path data/app.db", "mcp-server-sqlite --db-path ${project}/data/app.db"),
            ("node REPO/server.js REPO", "REPO/server.js ${project}"),
            ("uv --directory REPO run server", "--directory REPO run server"),
        ] {
            let (folder, program) = in_repository(line);
            let Launch::Stdio(followed) = Launch::Stdio(program).following_project(Some(folder.path())) else {
                unreachable!()
            };
            assert_eq!(followed.args.join(" ").replace(folder.path().to_str().unwrap(), "REPO"), expected);
            assert_eq!(followed.roots, [PROJECT]);
        }
    }

    #[test]
    fn a_folder_is_needed_only_for_what_is_looked_up_in_it() {
        for (line, expected) in [
            ("./run", true),
            ("node server.js", true),
            ("python -m tool", true),
            ("uv run server", true),
            ("npx -y server-filesystem .", true),
            ("uvx mcp-server-sqlite --db-path new.db", true),
            ("npx -y @scope/server@1.2 REPO", false),
            ("python -m mcp_server_git.main", false),
            ("uv --directory /srv run server", false),
            ("node REPO/server.js stdio", false),
            ("wicket todo-server", false),
        ] {
            let (folder, program) = in_repository(line);
            assert_eq!(needs_folder(&program, folder.path()), expected, "{line}");
        }
    }
}
