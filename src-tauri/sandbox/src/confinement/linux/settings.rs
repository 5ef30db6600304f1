//! Copies the person's certificates and tool settings into the confinement, without their tokens.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use toml::{Table, Value};
use url::Url;
use wicket_base::Result;

use super::mount_plan::{Mount, MountPlan};
use super::private_folder::PrivateFolder;
use super::symlink_chain::SymlinkChain;
use crate::environment::Variables;

const CERTIFICATES: &[&str] =
    &["SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"];
#[rustfmt::skip]
const NPM_KEYS: &[&str] = &[
    "registry", "cafile", "ca", "ca[]", "strict-ssl", "proxy", "https-proxy", "noproxy",
    "ignore-scripts", "before", "min-release-age",
];
#[rustfmt::skip]
const UV_KEYS: &[&str] = &[
    "index", "index-url", "extra-index-url", "index-strategy", "no-index", "find-links", "exclude-newer",
    "native-tls", "system-certs", "allow-insecure-host", "python-preference", "python-downloads",
    "python-install-mirror",
];

/// What is left of a settings file, and the local files and the registries that it names.
#[derive(Default)]
struct Filtered {
    text: String,
    paths: Vec<PathBuf>,
    registries: Vec<Url>,
}

type Filter = fn(&str) -> Filtered;

/// Copies the settings in, and returns the registries that they name.
pub(super) fn copy_in(plan: &mut MountPlan, env: &Variables, private: &PrivateFolder) -> Result<Vec<Url>> {
    for list in CERTIFICATES.iter().filter_map(|name| env.get(OsStr::new(name))) {
        std::env::split_paths(list).for_each(|path| plan.show(&path));
    }
    let system = std::fs::read_to_string("/etc/npmrc").unwrap_or_default();
    let Filtered { paths, mut registries, .. } = npm(&system);
    paths.iter().for_each(|path| plan.show(path));

    let home = plan.home().to_owned();
    let config = xdg_folder(env, "XDG_CONFIG_HOME", plan, ".config");
    let mut files: Vec<(PathBuf, Filter)> = vec![
        (home.join(".npmrc"), npm),
        (config.join("uv/uv.toml"), |text| tables(text, UV_KEYS)),
        (config.join("mise/config.toml"), |text| tables(text, &["tools"])),
    ];
    if plan.roots().iter().any(|root| root.join(".git").exists()) {
        files.extend([home.join(".gitconfig"), config.join("git/config")].map(|file| (file, git_author as Filter)));
    }
    let projects = plan.mounts().filter(|(_, mount)| **mount == Mount::ReadOnly);
    let in_projects = projects.map(|(folder, _)| folder.join(".npmrc")).filter(|file| !file.is_symlink());
    files.extend(in_projects.map(|file| (file, npm as Filter)));

    for (file, filter) in files {
        // The server may have written such a file, and can read all of it anyway.
        if SymlinkChain::of(&file).is_none_or(|chain| plan.is_writable(&chain.real) || plan.has_writable_link(&chain)) {
            continue;
        }
        let Ok(text) = std::fs::read_to_string(&file) else { continue };
        let filtered = filter(&text);
        filtered.paths.iter().for_each(|path| plan.show(path));
        let substitute = private.substitute(&file, &filtered.text)?;
        plan.replace(&file, substitute);
        registries.extend(filtered.registries);
    }
    Ok(registries)
}

/// Returns the XDG folder that the server will use. A variable that points outside the home is not passed on to it.
pub(super) fn xdg_folder(env: &Variables, name: &str, plan: &MountPlan, default: &str) -> PathBuf {
    let chosen = env.get(OsStr::new(name)).map(Path::new).filter(|folder| folder.starts_with(plan.home()));
    chosen.map_or_else(|| plan.home().join(default), Path::to_owned)
}

impl Filtered {
    /// Returns the value, without credentials or query if it is a URL. If it is a path, the path is recorded.
    fn value(&mut self, value: &str) -> String {
        self.paths.extend(value.starts_with('/').then(|| value.into()));
        let Some(mut url) = Url::parse(value).ok().filter(Url::has_host) else { return value.to_owned() };
        let _ = (url.set_username(""), url.set_password(None));
        url.set_query(None);
        self.registries.push(url.clone());
        url.into()
    }

    fn scrub(&mut self, value: &mut Value) {
        match value {
            Value::String(text) => *text = self.value(text),
            Value::Array(values) => values.iter_mut().for_each(|value| self.scrub(value)),
            Value::Table(table) => table.iter_mut().for_each(|(_, value)| self.scrub(value)),
            _ => {}
        }
    }
}

fn npm(text: &str) -> Filtered {
    let mut filtered = Filtered::default();
    for (key, value) in text.lines().filter_map(|line| line.split_once('=')) {
        let (key, value) = (key.trim(), value.trim());
        if key == "cafile" || key == "registry" || key.starts_with('@') && key.ends_with(":registry") {
            let value = filtered.value(value.trim_matches(['"', '\'']));
            filtered.text += &format!("{key}={value}\n");
        } else if NPM_KEYS.contains(&key) {
            filtered.text += &format!("{key}={value}\n");
        }
    }
    filtered
}

fn tables(text: &str, keys: &[&str]) -> Filtered {
    let mut filtered = Filtered::default();
    let mut table = text.parse::<Table>().unwrap_or_default();
    table.retain(|key, _| keys.contains(&key));
    table.iter_mut().for_each(|(_, value)| filtered.scrub(value));
    Filtered { text: table.to_string(), ..filtered }
}

/// Keeps only the author from Git's settings, so that a server's commits carry the person's name.
fn git_author(text: &str) -> Filtered {
    let mut filtered = Filtered { text: "[user]\n".into(), ..Filtered::default() };
    let mut is_user = false;
    for line in text.lines().map(str::trim) {
        if line.starts_with('[') {
            is_user = line.eq_ignore_ascii_case("[user]");
        } else if is_user && line.split_once('=').is_some_and(|(key, _)| ["name", "email"].contains(&key.trim())) {
            filtered.text += &format!("{line}\n");
        }
    }
    filtered
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn npm_keeps_its_registries_and_loses_its_tokens() {
        let filtered = npm("registry = \"https://me:hidden@a.example/npm/\"\n//a.example/npm/:_authToken=hidden\n\
             @team:registry=https://b.example/?key=hidden\n_auth=hidden\n; registry=hidden\ncafile=/ca.pem\n");
        assert_eq!(
            filtered.text,
            "registry=https://a.example/npm/\n@team:registry=https://b.example/\ncafile=/ca.pem\n"
        );
        assert_eq!(filtered.paths, [Path::new("/ca.pem")]);
    }

    #[test]
    fn uv_keeps_its_indexes_and_loses_their_logins() {
        let text = "publish-url = 'https://hidden.example'\n[[index]]\nurl = 'https://me:hidden@a.example/simple'\n";
        assert_eq!(tables(text, UV_KEYS).text, "[[index]]\nurl = \"https://a.example/simple\"\n");
    }

    #[test]
    fn git_keeps_only_the_author() {
        let text = "[user]\n\tname = A\n\tsigningkey = hidden\n[github]\n\tname = hidden\n";
        assert_eq!(git_author(text).text, "[user]\nname = A\n");
    }
}
