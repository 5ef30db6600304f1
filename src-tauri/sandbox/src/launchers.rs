//! Knows how launchers such as npx, uv and Python find the code that they run.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::lookup::argument_value;

const SHELLS: &[&str] = &["sh", "bash", "dash", "zsh", "fish", "cmd", "powershell", "pwsh"];
/// Programs whose arguments name another program to run.
const WRAPPERS: &[&str] = &["env", "nice", "nohup", "setsid", "stdbuf", "timeout", "npx", "uvx"];
const PYTHONS: &[&str] = &["python", "pythonw", "py", "pypy"];
const NODES: &[&str] = &["node", "nodejs"];
const OTHER_INTERPRETERS: &[&str] = &["ruby", "php", "perl", "java"];
/// Launchers that take code or its settings from the working folder, and have no setting that prevents it.
#[rustfmt::skip]
const FOLDER_BOUND: &[&str] = &[
    "npm", "pnpm", "pnpx", "yarn", "corepack", "bun", "bunx", "deno", "tsx", "ts-node",
    "uv", "poetry", "pdm", "pipenv", "pipx", "hatch", "pixi", "conda",
    "go", "cargo", "dotnet", "dnx", "bundle", "composer", "mvn", "gradle", "jbang", "make", "just",
    "mise", "asdf", "volta", "fnm", "nvm", "direnv", "nix", "nix-shell", "docker-compose", "podman-compose",
];
/// Node's options that load a module or settings through the working folder.
#[rustfmt::skip]
const NODE_LOADERS: &[&str] = &[
    "-r", "--require", "--import", "--loader", "--experimental-loader", "--env-file", "--env-file-if-exists",
    "-e", "--eval", "-p", "--print", "--run",
];
/// Options whose value says where a server's code is.
#[rustfmt::skip]
const CODE_OPTIONS: &[&str] = &[
    "--directory", "--project", "--prefix", "--from", "--with", "--with-editable", "--with-requirements",
    "--constraints", "--overrides", "--find-links", "--config-file", "--env-file", "--python", "--package",
];
#[rustfmt::skip]
pub(crate) const SCRIPTS: &[&str] = &[
    "js", "mjs", "cjs", "ts", "mts", "py", "pyz", "rb", "php", "pl", "sh", "jar", "whl",
];
/// How much of a wrapper script is read.
const SCRIPT_BYTES: u64 = 16 << 10;

/// A server's command line, read for what it launches.
pub struct CommandLine<'a> {
    /// The command's name, without its folder, extension or version.
    name: String,
    args: &'a [String],
    /// The words of the shell code that the command runs, from `sh -c` or from a wrapper script.
    shell_words: Vec<String>,
}

impl<'a> CommandLine<'a> {
    pub fn new(command: &Path, args: &'a [String]) -> Self {
        let name = name_of(command);
        let mut code = shell_script(command);
        if SHELLS.contains(&name.as_str()) {
            match args.iter().position(|arg| is_inline_option(arg)) {
                Some(at) => code = args[at + 1..].join(" "),
                None => code = args.first().map(|script| shell_code(Path::new(script))).unwrap_or_default(),
            }
        }
        let words = code.split(|letter: char| letter.is_whitespace() || ";&|()\"'`".contains(letter));
        Self { name, args, shell_words: words.filter(|word| !word.is_empty()).map(str::to_owned).collect() }
    }

    fn words(&self) -> impl Iterator<Item = &str> {
        self.args.iter().chain(&self.shell_words).map(String::as_str)
    }

    pub fn shell_words(&self) -> impl Iterator<Item = &str> {
        self.shell_words.iter().map(String::as_str)
    }

    fn is_one_of(&self, names: &[&str]) -> bool {
        names.contains(&self.name.as_str())
    }

    /// Whether the command is one of these programs, or passes the work on to one.
    fn runs(&self, names: &[&str]) -> bool {
        let passed_on = if self.is_one_of(WRAPPERS) { self.args } else { &[] };
        let is_named = |word: &String| names.contains(&name_of(Path::new(word)).as_str()) && !Path::new(word).is_dir();
        self.is_one_of(names) || passed_on.iter().chain(&self.shell_words).any(is_named)
    }

    fn has_word(&self, wanted: &[&str]) -> bool {
        self.words().any(|word| wanted.contains(&option_name(word)))
    }

    pub fn runs_npx(&self) -> bool {
        self.runs(&["npx"])
    }

    /// Whether it runs Python in a way that puts the working folder first on the module path.
    pub fn imports_from_folder(&self) -> bool {
        self.runs(PYTHONS) && self.words().any(|word| word.starts_with("-m") || word == "-c")
    }

    /// For `python -m MODULE`, returns the position of `-m` among the arguments, and the module.
    pub fn python_module(&self) -> Option<(usize, &'a str)> {
        let is_program = |arg: &String| arg == "-m" || arg == "-c" || is_script(arg);
        let at =
            self.args.iter().position(is_program).filter(|at| self.is_one_of(PYTHONS) && self.args[*at] == "-m")?;
        Some((at, self.args.get(at + 1)?))
    }

    /// Whether `folder` holds the module that `python -m` runs.
    pub fn has_module_in(&self, folder: &Path) -> bool {
        self.python_module().is_some_and(|(_, module)| {
            let top = folder.join(module.split('.').next().unwrap_or_default());
            top.with_added_extension("py").is_file() || top.is_dir()
        })
    }

    /// Whether it takes code from the working folder in a way that no setting prevents.
    pub fn is_folder_bound(&self) -> bool {
        let is_relative_code = |word: &String| is_relative(word) && (is_script(word) || word.starts_with("./"));
        self.runs(FOLDER_BOUND)
            || (self.runs(NODES) && self.words().take_while(|word| !is_script(word)).any(is_node_loader))
            || (self.runs(&["java"]) && !self.has_word(&["-jar"]))
            || (self.runs(&["docker", "podman"]) && self.has_word(&["compose", "build"]))
            || self.shell_words.iter().any(is_relative_code)
    }

    /// Whether the argument at this position names the server's code, and not its data. A bare name counts only if one
    /// of `folders` has such a file.
    pub fn is_code(&self, at: usize, folders: &[&Path]) -> bool {
        let arg = &self.args[at];
        let value = argument_value(arg);
        if SHELLS.contains(&self.name.as_str()) && self.args[..=at].iter().any(|arg| is_inline_option(arg)) {
            return false;
        }
        let option = if value.len() < arg.len() { Some(arg) } else { at.checked_sub(1).map(|at| &self.args[at]) };
        let is_launcher = self.is_one_of(WRAPPERS) || self.is_one_of(FOLDER_BOUND);
        let is_first = !self.args[..at].iter().any(|arg| !arg.starts_with('-')) && !arg.starts_with('-');
        let is_path = value.starts_with('.') || Path::new(value).is_absolute() || value.starts_with("${");
        let is_interpreter = [PYTHONS, NODES, SHELLS, OTHER_INTERPRETERS].iter().any(|names| self.is_one_of(names));
        let exists = || {
            let spellings = [value.to_owned(), format!("{value}.js")];
            folders.iter().any(|folder| spellings.iter().any(|name| folder.join(name).exists()))
        };
        match option.map(|option| option_name(option)) {
            Some("-m" | "-c") if self.is_one_of(PYTHONS) => false,
            // The same options after the package's name are the server's own.
            Some(option) if is_launcher && CODE_OPTIONS.contains(&option) && self.precedes_package(at) => {
                is_path || [".txt", ".toml", ".whl"].iter().any(|end| value.ends_with(end))
            }
            _ if is_script(value) => is_interpreter || is_path || (is_launcher && !is_first),
            _ => is_first && ((is_interpreter && (is_path || exists())) || (is_launcher && is_path)),
        }
    }

    /// Whether only options, their values and `run` come before this argument.
    fn precedes_package(&self, at: usize) -> bool {
        let is_value = |at: usize| at > 0 && CODE_OPTIONS.contains(&self.args[at - 1].as_str());
        (0..at).all(|at| self.args[at].starts_with('-') || is_value(at) || ["run", "tool"].contains(&&*self.args[at]))
    }

    /// Whether npx would run a package that is installed in `folder` or above it, and was not told to download it.
    pub fn has_package_in(&self, folder: &Path) -> bool {
        let Some(package) = self.args.iter().find(|arg| !arg.starts_with('-')) else { return false };
        let has_it = |modules: &Path| modules.join(package).exists() || modules.join(".bin").join(package).exists();
        self.is_one_of(&["npx"])
            && !self.has_word(&["-y", "--yes"])
            && folder.ancestors().any(|folder| has_it(&folder.join("node_modules")))
    }
}

fn name_of(program: &Path) -> String {
    let name = program.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let name = [".exe", ".cmd", ".bat"].iter().find_map(|end| name.strip_suffix(end)).unwrap_or(&name);
    name.trim_end_matches(|letter: char| letter.is_ascii_digit() || letter == '.').to_owned()
}

/// Returns `--option` for `--option=value`, and any other word as it is.
fn option_name(word: &str) -> &str {
    word.split_once('=').filter(|_| word.starts_with('-')).map_or(word, |(name, _)| name)
}

pub(crate) fn is_node_loader(word: &str) -> bool {
    NODE_LOADERS.contains(&option_name(word))
}

/// Whether a shell's option says that code follows, as `-c`, `-lc` and `/c` do.
fn is_inline_option(arg: &str) -> bool {
    let is_short = arg.starts_with('-') && !arg.starts_with("--") && arg.ends_with('c');
    is_short || ["/c", "-command"].contains(&arg.to_lowercase().as_str())
}

fn is_script(word: &str) -> bool {
    Path::new(word).extension().is_some_and(|extension| SCRIPTS.iter().any(|known| extension == *known))
}

/// Whether a word would be looked up in the working folder, if it is a path.
pub fn is_relative(word: &str) -> bool {
    !word.is_empty() && !Path::new(word).has_root() && !word.starts_with(['~', '$', '@', '-']) && !word.contains(':')
}

/// Returns the code of a program that is a shell script, or else an empty string.
fn shell_script(program: &Path) -> String {
    let is_shell = |word: &str| SHELLS.contains(&name_of(Path::new(word)).as_str());
    let text = head(program);
    let first_line = text.lines().next().and_then(|line| line.strip_prefix("#!")).unwrap_or_default();
    if first_line.split_whitespace().any(is_shell) { without_comments(&text) } else { String::new() }
}

fn shell_code(script: &Path) -> String {
    without_comments(&head(script))
}

fn without_comments(code: &str) -> String {
    code.lines().filter(|line| !line.trim_start().starts_with('#')).collect::<Vec<_>>().join("\n")
}

/// Returns the start of a regular file, or an empty string. Opening a FIFO that a server left would block forever.
pub(crate) fn head(file: &Path) -> String {
    let mut bytes = Vec::new();
    if file.is_absolute() && file.is_file() {
        let _ = File::open(file).and_then(|file| file.take(SCRIPT_BYTES).read_to_end(&mut bytes));
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read<T>(line: &[&str], ask: impl Fn(&CommandLine) -> T) -> T {
        let args: Vec<String> = line[1..].iter().map(|&word| word.into()).collect();
        ask(&CommandLine::new(Path::new(line[0]), &args))
    }

    #[test]
    fn launchers_that_load_a_folders_code_regardless_are_known() {
        let cases: [(&[&str], bool); 12] = [
            (&["uv", "run", "server"], true),
            (&["bunx", "server"], true),
            (&["npx", "tsx", "/srv/server.ts"], true),
            (&["node", "--import", "tsx", "/srv/server.ts"], true),
            (&["sh", "-c", "exec node server.js"], true),
            (&["cmd.exe", "/c", "pnpm", "dlx", "server"], true),
            (&["java", "org.example.Server"], true),
            (&["java", "-jar", "/srv/server.jar"], false),
            (&["node", "/srv/server.js", "-p", "80"], false),
            (&["uvx", "server"], false),
            (&["python3.12", "-m", "server"], false),
            (&["language-server", "--language", "go"], false),
        ];
        for (line, expected) in cases {
            assert_eq!(read(line, |line| line.is_folder_bound()), expected, "{line:?}");
        }
    }

    #[test]
    fn code_is_told_from_data() {
        let cases: [(&[&str], &[usize]); 7] = [
            (&["node", "server.js", "."], &[0]),
            (&["node", ".", "notes"], &[0]),
            (&["uvx", "--from", "./server", "server", "--directory", "."], &[1]),
            (&["uv", "--directory", "/srv/server", "run", "server", "/repo"], &[1]),
            (&["npx", "-y", "server.js", "."], &[]),
            (&["python", "-m", "server.py", "--repository", "."], &[]),
            (&["sh", "-c", "exec /srv/run.sh"], &[]),
        ];
        for (line, expected) in cases {
            let code = read(line, |read| Vec::from_iter((0..line.len() - 1).filter(|at| read.is_code(*at, &[]))));
            assert_eq!(code, expected, "{line:?}");
        }
    }
}
