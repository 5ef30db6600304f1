//! Reads an `npx` or `uvx` command line, to download the server's package before the server runs.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use url::{Position, Url};
use wicket_base::{Error, Result, json};

use crate::confinement::network::{Destination, HostPattern};
use crate::environment::Variables;
use crate::lookup::{Located, argument_value};

/// Where the launcher finds the downloaded packages.
pub(super) const PACKAGES: &str = "/run/confined/packages";
/// How long a download is used before Wicket looks for a newer version.
const MAX_AGE: Duration = Duration::from_secs(7 * 24 * 3600);
/// How long Wicket waits before it tries a failed update again.
const RETRY_AFTER: Duration = Duration::from_secs(24 * 3600);
/// The file that marks a download as complete. It holds the hash of the command and the registries that made it.
const MARK: &str = "downloaded";

struct Launcher {
    name: &'static str,
    /// The options that name the package, in place of the first argument.
    package_options: &'static [&'static str],
    /// The other options that take a value.
    value_options: &'static [&'static str],
    /// The options that take no value.
    flags: &'static [&'static str],
    /// The arguments that make it install the package and run nothing of it.
    idle_command: &'static [&'static str],
    registries: &'static [&'static str],
    registry_variables: &'static [&'static str],
}

#[rustfmt::skip]
const LAUNCHERS: [Launcher; 2] = [
    Launcher {
        name: "npx",
        package_options: &["--package", "-p"],
        value_options: &["--registry", "--loglevel", "--node-options"],
        flags: &["-y", "--yes", "-q", "--quiet", "-s", "--silent", "--ignore-scripts", "--prefer-offline", "--prefer-online"],
        idle_command: &["--yes", "--call", ":"],
        registries: &["https://registry.npmjs.org"],
        registry_variables: &["npm_config_registry", "NPM_CONFIG_REGISTRY"],
    },
    Launcher {
        name: "uvx",
        package_options: &["--from"],
        value_options: &[
            "--with", "-w", "--python", "-p", "--index", "--default-index", "--index-url", "-i", "--extra-index-url",
            "--index-strategy", "--prerelease", "--resolution", "--exclude-newer", "--allow-insecure-host",
        ],
        flags: &["-q", "--quiet", "--isolated", "--native-tls", "--system-certs", "--no-progress", "--no-config"],
        idle_command: &["python", "-c", ""],
        registries: &["https://pypi.org", "https://files.pythonhosted.org"],
        registry_variables: &["UV_INDEX", "UV_DEFAULT_INDEX", "UV_INDEX_URL", "UV_EXTRA_INDEX_URL"],
    },
];

#[derive(Clone)]
pub(super) struct Download {
    launcher: &'static Launcher,
    /// The launcher's arguments for the download.
    pub args: Vec<String>,
    registries: Vec<Url>,
}

impl Download {
    /// Returns `None` unless the server is a package from a registry, started with options that are known here. The
    /// launcher then runs as it is, and the person is asked about each host that it wants.
    pub fn of(server: &Located) -> Option<Self> {
        let launcher = LAUNCHERS.iter().find(|launcher| server.path.ends_with(launcher.name))?;
        let mut args = Vec::new();
        let mut packages = Vec::new();
        let mut words = server.args.iter().map(String::as_str);
        let first = loop {
            let word = words.next()?;
            let (option, attached) = word.split_once('=').map_or((word, None), |(name, value)| (name, Some(value)));
            if word == "--" {
                break words.next()?;
            } else if !word.starts_with('-') {
                break word;
            } else if launcher.package_options.contains(&option) {
                packages.push(attached.or_else(|| words.next())?);
            } else if launcher.value_options.contains(&option) {
                args.extend([option, attached.or_else(|| words.next())?]);
            } else if launcher.flags.contains(&option) {
                args.push(word);
            } else {
                return None;
            }
        };
        if packages.is_empty() {
            packages.push(first);
        }
        let is_installed = |package: &str| {
            let has_it =
                |modules: PathBuf| modules.join(package).exists() || modules.join(".bin").join(package).exists();
            launcher.name == "npx" && server.cwd.ancestors().any(|folder| has_it(folder.join("node_modules")))
        };
        if !packages.iter().all(|package| is_in_registry(package) && !is_installed(package)) {
            return None;
        }
        args.extend(packages.iter().flat_map(|package| [launcher.package_options[0], package]));
        args.extend(launcher.idle_command);
        Some(Self { launcher, args: args.into_iter().map(str::to_owned).collect(), registries: Vec::new() })
    }

    /// Adds the usual registries, and those in the arguments, the variables and the person's settings.
    pub fn with_registries(self, env: &Variables, in_settings: &[Url]) -> Self {
        let variables = self.launcher.registry_variables.iter().filter_map(|name| env.get(OsStr::new(name))?.to_str());
        let named = variables.flat_map(str::split_whitespace).chain(self.args.iter().map(|arg| argument_value(arg)));
        // An index of uv's may be written as NAME=URL.
        let parse = |text: &str| Url::parse(text).or_else(|_| Url::parse(text.split_once('=').unwrap_or_default().1));
        let urls = named.chain(self.launcher.registries.iter().copied()).filter_map(|text| parse(text).ok());
        let registries = urls.chain(in_settings.iter().cloned()).collect();
        Self { registries, ..self }
    }

    pub fn registry_hosts(&self) -> Vec<HostPattern> {
        let entry = |url: &Url| Some(Destination { host: url.host_str()?.into(), port: url.port_or_known_default()? });
        self.registries.iter().filter_map(|url| entry(url)?.to_string().parse().ok()).collect()
    }

    /// Identifies what is downloaded. A launcher files its cache by URL, so offline it finds nothing of another
    /// registry's. A login in a URL makes no difference.
    fn hash(&self) -> String {
        let places = self.registries.iter().map(|url| &url[Position::BeforeHost..Position::AfterPath]);
        json::hash(&(&self.args, Vec::from_iter(places)))
    }

    /// Points the launcher at the downloaded packages.
    pub fn set_variables(&self, env: &mut Variables, has_managed_python: bool) {
        let mut set = |name: &str, value: &str| env.insert(name.into(), value.into());
        if self.launcher.name == "npx" {
            set("npm_config_cache", &format!("{PACKAGES}/npm"));
            set("npm_config_update_notifier", "false");
            set("npm_config_audit", "false");
        } else {
            set("UV_CACHE_DIR", &format!("{PACKAGES}/uv"));
            // A Python that uv downloads must outlast the download's home.
            if !has_managed_python {
                set("UV_PYTHON_INSTALL_DIR", &format!("{PACKAGES}/python"));
            }
        }
    }

    /// Returns the age of the download in `folder`, if this command made it.
    fn age_in(&self, folder: &Path) -> Option<Duration> {
        let mark = folder.join(MARK);
        std::fs::read_to_string(&mark).ok().filter(|hash| *hash == self.hash())?;
        Some(mark.metadata().ok()?.modified().ok()?.elapsed().unwrap_or_default())
    }

    pub fn is_in(&self, folder: &Path) -> bool {
        self.age_in(folder).is_some()
    }

    pub fn is_fresh_in(&self, folder: &Path) -> bool {
        self.age_in(folder).is_some_and(|age| age < MAX_AGE)
    }

    /// Makes the download in `folder` count as fresh until the next try is due.
    pub fn postpone(&self, folder: &Path) -> Result<()> {
        let mark = folder.join(MARK);
        let dated =
            std::fs::File::open(&mark).and_then(|file| file.set_modified(SystemTime::now() - MAX_AGE + RETRY_AFTER));
        dated.map_err(|cause| Error::file("change", &mark, cause))
    }

    /// Puts a finished download in the place of `folder`. The one before is kept, since an instance may still run in it.
    pub fn install(&self, finished: &Path, folder: &Path) -> Result<()> {
        let previous = folder.with_extension("previous");
        let replace = || {
            std::fs::write(finished.join(MARK), self.hash())?;
            if folder.exists() {
                let _ = std::fs::remove_dir_all(&previous);
                std::fs::rename(folder, &previous)?;
            }
            std::fs::rename(finished, folder)
        };
        replace().map_err(|cause| Error::file("replace", folder, cause))
    }
}

/// Whether a package is named as in a registry, and not by a path, a URL or a repository.
fn is_in_registry(package: &str) -> bool {
    let unscoped =
        package.strip_prefix('@').and_then(|scoped| scoped.split_once('/')).map_or(package, |(_, name)| name);
    let is_file = [".whl", ".tgz", ".tar.gz"].iter().any(|end| package.ends_with(end));
    !unscoped.starts_with(['.', '~']) && !unscoped.contains(['/', ':']) && !is_file
}

#[cfg(test)]
mod tests {
    use super::*;

    fn download(line: &str) -> Option<Download> {
        let mut words = line.split(' ').map(str::to_owned);
        let path = Path::new("/usr/bin").join(words.next().unwrap());
        let (cwd, env) = ("/nowhere".into(), Variables::new());
        Download::of(&Located { path, args: words.collect(), cwd, env, is_bubblewrap: false, network: None })
    }

    #[test]
    fn a_download_takes_the_launchers_options_and_none_of_the_servers() {
        for (line, expected) in [
            ("npx -y @a/b@1 --key secret", Some("-y --package @a/b@1 --yes --call :")),
            ("npx --package=a -p b tool x", Some("--package a --package b --yes --call :")),
            ("uvx --python 3.12 a@latest --with x", Some("--python 3.12 --from a@latest python -c ")),
            ("uvx --from a[b]>=1 tool", Some("--from a[b]>=1 python -c ")),
            ("npx -y owner/repository", None),
            ("npx ./server", None),
            ("uvx --from git+https://a.example/b tool", None),
            ("uvx --unknown value a", None),
            ("node server.js", None),
        ] {
            assert_eq!(download(line).map(|download| download.args.join(" ")).as_deref(), expected, "{line}");
        }
    }

    #[test]
    fn the_registries_are_those_that_the_person_named() {
        let env = Variables::from([("UV_INDEX".into(), "team=https://me:key@b.example/simple".into())]);
        let download = download("uvx --index http://127.0.0.1:8080/simple a https://not.example").unwrap();
        let registries = download.with_registries(&env, &["https://c.example".parse().unwrap()]).registry_hosts();
        let named: Vec<String> = registries.iter().map(HostPattern::to_string).collect();
        assert_eq!(named[..2], ["b.example:443", "localhost:8080"]);
        assert_eq!(named[4..], ["c.example:443"]);
    }
}
