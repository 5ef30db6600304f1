//! Finds a local server's own files from its command line, for its author's tools.

use std::path::{Path, PathBuf};

use wicket_base::paths::with_home;
use wicket_sandbox::program::Program;

use crate::settings::Launch;

/// A file with one of these names marks the top of a server's sources.
const MANIFESTS: [&str; 6] = ["package.json", "deno.json", "pyproject.toml", "Cargo.toml", "go.mod", "pom.xml"];
const SOURCE_EXTENSIONS: [&str; 26] = [
    "js", "mjs", "cjs", "jsx", "ts", "mts", "cts", "tsx", "py", "rb", "php", "go", "rs", "java", "kt", "jar", "cs",
    "dll", "swift", "ex", "exs", "lua", "pl", "sh", "ps1", "wasm",
];

/// Whether a file is code. Data and logs do not count, since a server that writes them would restart itself for ever.
/// Nor do hidden files, such as the `.#server.js` with which Emacs marks the first keystroke.
pub fn is_source(path: &Path) -> bool {
    let is_code = path.extension().is_some_and(|extension| SOURCE_EXTENSIONS.iter().any(|source| extension == *source));
    (is_code && !is_hidden(path))
        || path.file_name().is_some_and(|name| name == ".env" || MANIFESTS.iter().any(|manifest| name == *manifest))
}

fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

/// Returns the folder that holds a program's sources. It is never the home folder, or one above that.
pub fn own_folder(launch: &Launch) -> Option<PathBuf> {
    let Launch::Stdio(program) = launch else { return None };
    let script_folder = script(program).and_then(|script| Some(script.parent()?.to_owned()));
    let named_folder =
        || folder_option(program).or(program.cwd.as_ref().map(|_| ".")).map(|folder| located(program, folder));
    let folder = match script_folder.or_else(named_folder).filter(|folder| is_narrow(folder)) {
        Some(folder) => top_of_sources(&folder).unwrap_or(folder),
        None => top_of_sources(&executable(program)?)?,
    };
    folder.is_dir().then_some(folder)
}

/// Returns the files and folders to watch: those that are listed, or else the program's own.
pub fn watched_paths(launch: &Launch, listed: &[String]) -> Vec<PathBuf> {
    let remote = Program::default();
    let program = if let Launch::Stdio(program) = launch { program } else { &remote };
    if !listed.is_empty() {
        return listed.iter().map(|path| located(program, path)).collect();
    }
    let folder = own_folder(launch);
    let script = script(program).filter(|_| folder.is_none());
    // A built program has no extension that marks it as code. An interpreter is not the server's own.
    let built = executable(program).filter(|path| folder.as_ref().is_some_and(|folder| path.starts_with(folder)));
    folder.into_iter().chain(script).chain(built).collect()
}

fn script(program: &Program) -> Option<PathBuf> {
    let folder = folder_option(program).map(|folder| located(program, folder).display().to_string());
    let started = Program { cwd: folder.or(program.cwd.clone()), ..Program::default() };
    let words = program.args.iter().chain([&program.command]);
    words.map(|word| located(&started, word)).find(|path| is_source(path) && path.is_file())
}

fn executable(program: &Program) -> Option<PathBuf> {
    let is_path = Path::new(&program.command).components().count() > 1;
    Some(located(program, &program.command)).filter(|path| is_path && path.is_file())
}

/// The folder in which uv, npm or pnpm is told to run.
fn folder_option(program: &Program) -> Option<&str> {
    let is_option = |word: &str| matches!(word, "--directory" | "--prefix" | "--dir");
    program.args.windows(2).find(|pair| is_option(&pair[0])).map(|pair| pair[1].as_str())
}

/// Returns a path as the program would find it. A relative one with no working folder is taken from the home folder.
fn located(program: &Program, path: &str) -> PathBuf {
    let home = std::env::home_dir().unwrap_or_default();
    let expanded = |path: &str| with_home(&path.replace("${HOME}", "~"), &home);
    let folder = home.join(expanded(program.cwd.as_deref().unwrap_or_default()));
    folder.join(expanded(path)).components().collect()
}

fn top_of_sources(path: &Path) -> Option<PathBuf> {
    // A version manager's hidden folder may have a manifest of its own.
    let is_top = |folder: &&Path| !is_hidden(folder) && MANIFESTS.iter().any(|name| folder.join(name).is_file());
    path.ancestors().take_while(|folder| is_narrow(folder)).find(is_top).map(Path::to_owned)
}

fn is_narrow(folder: &Path) -> bool {
    folder.parent().is_some() && std::env::home_dir().is_none_or(|home| !home.starts_with(folder))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_sources_are_found_from_a_script_a_folder_option_or_a_built_program() {
        let scratch = tempfile::Builder::new().prefix("sources").tempdir().unwrap();
        let top = scratch.path().join("shop");
        for file in ["package.json", "src/index.ts", "out/server", "data.db"] {
            std::fs::create_dir_all(top.join(file).parent().unwrap()).unwrap();
            std::fs::write(top.join(file), "").unwrap();
        }
        let at = |path: &str| top.join(path).display().to_string();
        let folder = |command: &str, args: &[&str], cwd: Option<String>| {
            let args = args.iter().map(|word| word.to_string()).collect();
            own_folder(&Launch::Stdio(Program { command: command.into(), args, cwd, ..Program::default() }))
        };
        assert_eq!(folder("npx", &["tsx", &at("src/index.ts")], None), Some(top.clone()));
        assert_eq!(folder("node", &["./index.ts"], Some(at("src"))), Some(top.clone()));
        assert_eq!(folder("uv", &["--directory", &at(""), "run", "shop"], None), Some(top.clone()));
        assert_eq!(folder(&at("out/server"), &[], None), Some(top.clone()));
        assert_eq!(folder("uvx", &["some-server", &at("data.db")], None), None);
    }
}
