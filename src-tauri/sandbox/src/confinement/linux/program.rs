//! Works out which files are a server's own program: its interpreter, installation, script and project.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

use super::mount_plan::MountPlan;
use super::settings::xdg_folder;
use super::symlink_chain::SymlinkChain;
use crate::launchers::{SCRIPTS, head};
use crate::lookup::{Located, argument_value, find, search_path};
use crate::project::NPM_SHELL;

#[rustfmt::skip]
const INTERPRETERS: &[&str] = &[
    "node", "nodejs", "bun", "deno", "tsx", "python", "pypy", "uv", "ruby", "php", "perl", "java", "sh", "bash",
];
/// Programs that run the project that they are started in.
const RUNNERS: &[&str] = &["npm", "pnpm", "yarn", "bun", "deno", "uv", "poetry", "pdm", "pipenv"];
const PROJECT_OPTIONS: &[&str] = &["--directory", "--project", "--prefix", "--from"];
const MANIFESTS: &[&str] =
    &["package.json", "deno.json", "pyproject.toml", "setup.py", "requirements.txt", "Gemfile", "composer.json"];
const VERSION_FILES: &[&str] = &[".tool-versions", ".nvmrc", ".node-version", ".python-version", ".ruby-version"];
/// The folders of an installation to mount. `etc` is left out, because npm may keep a token there.
const INSTALLED: &[&str] = &["bin", "lib", "lib64", "libexec", "include", "share", "conf", "ssl"];
const LIBRARY_PATHS: &[&str] = &["PYTHONPATH", "NODE_PATH", "LD_LIBRARY_PATH"];
/// The most scripts to mount from beside the server's own, because bubblewrap accepts at most 9,000 arguments.
const MAX_NEIGHBOURS: usize = 200;

pub(super) fn show(plan: &mut MountPlan, server: &Located) {
    let mut search = Search { plan, server, seen: HashSet::new() };
    search.executable(&server.path, false);
    search.arguments();
    server.env.get(OsStr::new(NPM_SHELL)).into_iter().for_each(|shell| search.plan.show(Path::new(shell)));
    for list in LIBRARY_PATHS.iter().filter_map(|name| server.env.get(OsStr::new(name))) {
        std::env::split_paths(list).for_each(|folder| search.plan.show(&server.cwd.join(folder)));
    }
}

struct Search<'a> {
    plan: &'a mut MountPlan,
    server: &'a Located,
    seen: HashSet<PathBuf>,
}

impl Search<'_> {
    /// Mounts an executable and what it needs. `is_untrusted` means that its path came from a file that the server can
    /// change. Such a path must be an interpreter's, or the server could have any file mounted.
    fn executable(&mut self, path: &Path, is_untrusted: bool) {
        let Some(chain) = SymlinkChain::of(path).filter(|chain| chain.real.is_file()) else { return };
        let is_untrusted = is_untrusted || self.plan.has_writable_link(&chain);
        let is_interpreter = INTERPRETERS.contains(&name_of(&chain.real));
        if is_untrusted && !is_interpreter && !self.plan.is_writable(&chain.real) || !self.seen.insert(path.into()) {
            return;
        }
        self.plan.add(&chain);
        for place in chain.links.iter().map(|(link, _)| link).chain([&chain.real]) {
            self.installation(place, is_untrusted);
        }
        if let Some(words) = first_line(&chain.real) {
            if !is_untrusted && !chain.real.parent().is_some_and(|folder| is_named(folder, &["shims"])) {
                self.source(&chain.real);
            }
            let is_untrusted = self.plan.is_writable(&chain.real);
            let is_command = |word: &&str| !word.ends_with("/env") && !word.starts_with('-') && !word.contains('=');
            if let Some(interpreter) = words.split_whitespace().find(is_command) {
                self.command(interpreter, is_untrusted);
            }
        } else if !is_untrusted {
            self.outer_node_modules(&chain.real);
        }
        self.companions(name_of(path), &chain.real);
    }

    fn command(&mut self, name: &str, is_untrusted: bool) {
        if let Some(path) = find(Path::new(name), &self.server.cwd, &search_path(&self.server.env), None) {
            self.executable(&path, is_untrusted);
        }
    }

    /// Mounts the other programs and libraries that a program looks for once it runs.
    fn companions(&mut self, name: &str, real: &Path) {
        match name {
            "npx" | "npm" | "pnpm" | "yarn" => self.command("node", false),
            "bunx" => self.command("bun", false),
            "uv" | "uvx" => {
                self.executable(&real.with_file_name("uv"), true);
                self.command("python3", false);
                // The versions are mounted one by one, so that uv can still add a version to the private home.
                let managed =
                    xdg_folder(&self.server.env, "XDG_DATA_HOME", self.plan, ".local/share").join("uv/python");
                entries(&managed)
                    .filter(|python| python.join("bin").is_dir())
                    .for_each(|python| self.plan.show(&python));
            }
            "python" => {
                // `pip install --user` puts packages here.
                let libraries = entries(&self.plan.home().join(".local/lib"));
                libraries.filter(|folder| name_of(folder) == "python").for_each(|folder| self.plan.show(&folder));
            }
            _ => {}
        }
    }

    /// Mounts the virtual environment, version manager or prefix that a program is part of.
    fn installation(&mut self, program: &Path, is_untrusted: bool) {
        let Some((folder, prefix)) = program.parent().and_then(|folder| Some((folder, folder.parent()?))) else {
            return;
        };
        if !is_named(folder, &["bin", "shims"]) || self.plan.is_too_broad(prefix) {
            return;
        }
        if prefix.join("pyvenv.cfg").is_file() {
            self.plan.show(prefix);
            // A virtual environment made with `--copies` has no link to its interpreter.
            let settings = head(&prefix.join("pyvenv.cfg"));
            if let Some(base) = settings.lines().find_map(|line| line.strip_prefix("home = ")) {
                self.executable(&Path::new(base).join("python3"), true);
            }
            self.executable(&folder.join("python"), true);
            // The virtual environment may hold an editable install of the project around it.
            if let Some(project) = prefix.parent().filter(|project| !is_untrusted && has_manifest(project)) {
                self.plan.show(project);
            }
        } else if is_named(folder, &["shims"]) || prefix.join("tools/image").is_dir() {
            self.version_manager(prefix);
        } else if prefix.join("lib").is_dir() {
            INSTALLED.iter().for_each(|part| self.plan.show(&prefix.join(part)));
        }
    }

    /// Mounts all of a version manager's versions and the files that select one, because a shim chooses when it runs.
    fn version_manager(&mut self, folder: &Path) {
        self.plan.show(folder);
        let home = self.plan.home().to_owned();
        for folder in self.server.cwd.ancestors().chain([home.as_path()]) {
            VERSION_FILES.iter().for_each(|name| self.plan.show(&folder.join(name)));
        }
        if folder.join("plugins").is_dir() && folder.join("installs").is_dir() {
            self.plan.show(&home.join(".asdfrc"));
            self.command("asdf", false);
        }
    }

    fn arguments(&mut self) {
        let Located { path, args, cwd, .. } = self.server;
        let name = name_of(path);
        for file in args.iter().map(|arg| cwd.join(argument_value(arg))).filter(|path| is_script(path)) {
            self.source(&file);
        }
        let first = args.iter().find(|arg| !arg.starts_with('-')).map_or("", String::as_str);
        let mut projects: Vec<PathBuf> = (args.iter().enumerate())
            .filter(|(_, arg)| PROJECT_OPTIONS.contains(&arg.split('=').next().unwrap_or_default()))
            .filter_map(|(at, arg)| if arg.contains('=') { Some(argument_value(arg)) } else { Some(args.get(at + 1)?) })
            .map(|folder| cwd.join(folder))
            .collect();
        if RUNNERS.contains(&name) && projects.is_empty() && ["run", "start", "task"].contains(&first) {
            projects.push(cwd.clone());
        }
        if RUNNERS.contains(&name) || name == "uvx" {
            for project in projects.iter().filter(|folder| has_manifest(folder)) {
                self.source(project);
                self.executable(&project.join(".venv/bin/python"), true);
            }
        } else if INTERPRETERS.contains(&name) && !first.is_empty() {
            // The argument may be a script with no extension, a package's folder, or a module for Python's `-m`.
            let module = cwd.join(first.split('.').next().unwrap_or_default());
            for path in [cwd.join(first), module.with_added_extension("py"), module] {
                if path.is_file() || has_manifest(&path) || path.join("__init__.py").is_file() {
                    self.source(&path);
                    break;
                }
            }
        } else if ["npx", "bunx"].contains(&name) && !first.is_empty() {
            let has_it = |modules: &PathBuf| modules.join(first).exists() || modules.join(".bin").join(first).exists();
            if first.starts_with(['.', '/']) {
                self.source(&cwd.join(first));
            } else if let Some(modules) = cwd.ancestors().map(|folder| folder.join("node_modules")).find(has_it) {
                self.plan.show(&modules);
                self.plan.show(&modules.with_file_name("package.json"));
            }
        }
    }

    /// Mounts a script or a package's folder, with the project around it or else the scripts beside it.
    fn source(&mut self, path: &Path) {
        let Some(chain) = SymlinkChain::of(path).filter(|chain| !self.plan.has_writable_link(chain)) else { return };
        self.plan.show(path);
        let real = &chain.real;
        if self.outer_node_modules(real) {
            return;
        }
        let near: Vec<&Path> = real.ancestors().take_while(|folder| !self.plan.is_too_broad(folder)).collect();
        match near.iter().find(|folder| has_manifest(folder)) {
            Some(project) => self.plan.show(project),
            None => self.neighbours(real),
        }
        if real.extension().is_none_or(|extension| extension != "py") {
            near.iter().filter(|folder| is_workspace(folder)).for_each(|folder| self.plan.show(folder));
            for folder in real.ancestors() {
                ["node_modules", "package.json"].iter().for_each(|name| self.plan.show(&folder.join(name)));
            }
        }
    }

    fn neighbours(&mut self, script: &Path) {
        let Some(folder) = script.parent().filter(|folder| !self.plan.is_too_broad(folder) && is_script(script)) else {
            return;
        };
        let is_module = |path: &PathBuf| path.extension() == script.extension() || path.join("__init__.py").is_file();
        entries(folder).filter(is_module).take(MAX_NEIGHBOURS).for_each(|module| self.plan.show(&module));
    }

    /// Mounts the outermost `node_modules` that contains the file, and returns whether there is one.
    fn outer_node_modules(&mut self, file: &Path) -> bool {
        let modules = file.ancestors().filter(|folder| is_named(folder, &["node_modules"])).last();
        modules.inspect(|modules| self.plan.show(modules)).is_some()
    }
}

/// Returns a program's name without its version, such as `python` for python3.12.
fn name_of(path: &Path) -> &str {
    let name = path.file_name().and_then(OsStr::to_str).unwrap_or_default();
    name.trim_end_matches(|letter: char| letter.is_ascii_digit() || letter == '.')
}

fn is_named(path: &Path, names: &[&str]) -> bool {
    names.iter().any(|name| path.ends_with(name))
}

fn is_script(path: &Path) -> bool {
    path.extension().is_some_and(|extension| SCRIPTS.iter().any(|known| extension == *known)) && path.is_file()
}

fn has_manifest(folder: &Path) -> bool {
    MANIFESTS.iter().any(|name| folder.join(name).is_file())
}

/// Whether a folder is a JavaScript workspace, whose `node_modules` links to the other packages in it.
fn is_workspace(folder: &Path) -> bool {
    folder.join("pnpm-workspace.yaml").is_file() || head(&folder.join("package.json")).contains("\"workspaces\"")
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

/// Returns the text after `#!` on a script's first line.
fn first_line(file: &Path) -> Option<String> {
    Some(head(file).strip_prefix("#!")?.lines().next()?.to_owned())
}
