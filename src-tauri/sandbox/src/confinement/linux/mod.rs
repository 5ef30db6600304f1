//! Turns a server's command into a bubblewrap command that is known to work on this system.

mod download;
mod mount_plan;
mod packages;
mod private_folder;
mod program;
mod settings;
pub(crate) mod spawn_thread;
mod symlink_chain;

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tokio::io::AsyncReadExt;
use url::Url;
use wicket_base::paths::{canonical, with_home};
use wicket_base::tasks::blocking;
use wicket_base::{Error, ErrorCode, Home, Result};

use self::mount_plan::MountPlan;
use self::packages::{Download, PACKAGES};
use self::private_folder::PrivateFolder;
use super::ServerStart;
use super::network::linux::{PrivateNetwork, RESOLVER_FILES};
use crate::environment::Variables;
use crate::lookup::{Located, user_home};
use crate::process::Process;

/// The paths at which bubblewrap may be. PATH is never searched, because it may name a folder that a server can write to.
const BUBBLEWRAP: [&str; 3] = ["/usr/bin/bwrap", "/usr/local/bin/bwrap", "/run/current-system/sw/bin/bwrap"];
/// Where the server finds its cache. It is outside the home, which may be one of its folders.
const CACHE: &str = "/run/confined/cache";
const OR_UNCONFINED: &str =
    "or choose to run the server unconfined (in mcp.json, \"unconfined\": true with no \"network\").";

/// Sockets and keys that a broad folder, such as /tmp or the home, would otherwise include.
const HIDDEN_PATHS: [&str; 6] =
    ["/tmp/.X11-unix", "/tmp/.ICE-unix", "~/.Xauthority", "~/.ICEauthority", "~/.docker", "~/.dbus"];
/// Variables that give the paths of more sockets and keys to hide.
const SOCKET_VARIABLES: [&str; 6] =
    ["XDG_RUNTIME_DIR", "XAUTHORITY", "WAYLAND_DISPLAY", "DOCKER_HOST", "DBUS_SESSION_BUS_ADDRESS", "SSH_AUTH_SOCK"];

const PROXY_VARIABLES: [&str; 4] = ["HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY"];

/// What a confined server's network reaches.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Reach {
    Nothing,
    Filtered,
    Everything,
}

/// One run of bubblewrap: the server's, or the download's before it.
#[derive(Clone)]
struct Run {
    program: Located,
    reach: Reach,
    roots: Vec<PathBuf>,
    home: Home,
    private: PrivateFolder,
    /// The launcher's download, and the folder that it is in.
    packages: Option<(Download, PathBuf)>,
    is_download: bool,
}

pub(super) async fn confine(program: Located, reach: Reach, start: ServerStart<'_>) -> Result<Located> {
    let mut run = Run {
        program,
        reach,
        roots: start.roots.iter().map(PathBuf::from).collect(),
        home: start.home.clone(),
        private: PrivateFolder { path: super::private_folder(start.home, start.id), home: start.private_home.clone() },
        packages: None,
        is_download: false,
    };
    if let Some(download) = Download::of(&run.program).filter(|_| reach != Reach::Everything) {
        let trial = run.clone();
        let download =
            blocking(move || Ok(download.with_registries(&trial.program.env, &trial.plan_mounts()?.1))).await?;
        let folder = run.private.packages();
        if reach == Reach::Filtered {
            download::keep_fresh(&download, &run, &start).await?;
        }
        // A server that has since been set offline goes on using what it has.
        if download.is_in(&folder) {
            run.program.args.insert(0, "--offline".into());
            run.packages = Some((download, folder));
        }
    }
    run.prepare(&start).await
}

impl Run {
    /// Returns the bubblewrap command, once a trial has shown that it works.
    async fn prepare(self, start: &ServerStart<'_>) -> Result<Located> {
        let path = BUBBLEWRAP.into_iter().map(PathBuf::from).find(|path| path.is_file()).ok_or_else(|| {
            Error::new(ErrorCode::Confinement, "The server cannot be confined, because bubblewrap is not installed.")
                .hint(format!("Install the package bubblewrap, {OR_UNCONFINED}"))
        })?;
        let reach = self.reach;
        let (program, options, env, registries) = blocking(move || {
            let (plan, _) = self.plan_mounts()?;
            let mut env = variables(&self.program.env, plan.home(), reach);
            let mut registries = Vec::new();
            if let Some((download, _)) = &self.packages {
                let managed = settings::xdg_folder(&env, "XDG_DATA_HOME", &plan, ".local/share").join("uv/python");
                download.set_variables(&mut env, managed.is_dir());
                registries.extend(download.registry_hosts().into_iter().filter(|_| self.is_download));
            }
            let options = options(&plan, &self.program.cwd, &mut env, reach)?;
            Ok((self.program, options, env, registries))
        })
        .await?;
        let network = match reach {
            Reach::Filtered => Some(Arc::new(PrivateNetwork::open(start.filter.clone(), registries).await?)),
            Reach::Nothing | Reach::Everything => None,
        };
        let running = |command: Vec<String>| Located {
            path: path.clone(),
            args: [options.clone(), command].concat(),
            cwd: "/".into(),
            env: env.clone(),
            is_bubblewrap: true,
            network: network.clone(),
        };
        let blocks_abstract_sockets = probe(&running(vec!["/bin/sh".into(), "-c".into(), ":".into()])).await?;
        if reach == Reach::Everything && !blocks_abstract_sockets {
            (start.remark)(
                "This kernel cannot keep a server with a network from abstract sockets, such as an X display's. \
                 That takes Linux 6.12 with Landlock.",
            );
        }
        Ok(running([vec![text(program.path.as_os_str())?], program.args].concat()))
    }

    /// Returns the mounts, and the registries that the person's settings name.
    fn plan_mounts(&self) -> Result<(MountPlan, Vec<Url>)> {
        let Self { program: server, home, private, .. } = self;
        let user_home = user_home(home);
        private.create()?;
        let mut plan = MountPlan::new(&user_home, &self.roots, wicket_files(home), private)?;
        program::show(&mut plan, server);
        // A bundle is one program, whatever files it has.
        if server.cwd.parent() == Some(&home.data_dir().join("bundles")) {
            plan.show(&server.cwd);
        }
        // The folders go only now, because the search for the program must know which links the server can change.
        if self.is_download {
            plan.leave_out_data();
        }
        if let Some((_, folder)) = &self.packages {
            plan.mount_private(PACKAGES, folder.join("files"));
        }
        let registries = settings::copy_in(&mut plan, &server.env, private)?;
        for (file, text) in RESOLVER_FILES.into_iter().filter(|_| self.reach == Reach::Filtered) {
            // The file is often a link, and a mount must go on its target.
            if let Ok(real) = canonical(file) {
                plan.replace(&real, private.substitute(Path::new(file), text)?);
            }
        }
        let named = SOCKET_VARIABLES.into_iter().filter_map(|name| std::env::var(name).ok());
        let addresses = named.filter_map(|address| Some(address[address.find('/')?..].split(',').next()?.into()));
        let sockets: Vec<PathBuf> =
            HIDDEN_PATHS.into_iter().map(|socket| with_home(socket, &user_home)).chain(addresses).collect();
        plan.finish(&sockets, &server.cwd);
        private.prepare_mount_points(&plan)?;
        Ok((plan, registries))
    }
}

/// Returns the paths of Wicket's own files, in this home and in the standard one.
fn wicket_files(home: &Home) -> Vec<PathBuf> {
    let files = |home: &Home| {
        let config = home.config_file();
        [home.data_dir().into(), config.with_file_name(""), config]
    };
    [Some(home.clone()), Home::standard().ok()].iter().flatten().flat_map(files).collect()
}

fn variables(own: &Variables, home: &Path, reach: Reach) -> Variables {
    let mut env = own.clone();
    env.retain(|name, value| match name.to_str().unwrap_or_default() {
        "XDG_CONFIG_HOME" | "XDG_DATA_HOME" | "XDG_STATE_HOME" => Path::new(value).starts_with(home),
        // Wicket uses the proxy for the server, and must see which host is meant.
        name if PROXY_VARIABLES.contains(&name.to_uppercase().as_str()) => reach != Reach::Filtered,
        name => name != "DISPLAY" && !SOCKET_VARIABLES.contains(&name),
    });
    let mut set = |name: &str, value: &str| env.insert(name.into(), value.into());
    set("TMPDIR", "/tmp");
    set("XDG_CACHE_HOME", CACHE);
    set("npm_config_cache", &format!("{CACHE}/npm"));
    // The sample server keeps its list under WICKET_HOME.
    set("WICKET_HOME", &format!("{CACHE}/wicket"));
    if reach == Reach::Nothing {
        // Without these, npm and uv retry for minutes before they look in their caches.
        set("npm_config_offline", "true");
        set("UV_OFFLINE", "1");
    }
    env
}

/// Builds bubblewrap's options. Variables that must not affect bubblewrap itself move from `env` into the options. The
/// others stay in `env`, where `ps` does not show them.
fn options(plan: &MountPlan, cwd: &Path, env: &mut Variables, reach: Reach) -> Result<Vec<String>> {
    // Without a session of its own, a server could type into the terminal that Wicket runs in.
    let mut options: Vec<OsString> =
        ["--unshare-all", "--cap-drop", "ALL", "--new-session", "--die-with-parent"].map(Into::into).into();
    // A filtered server shares the private network that bubblewrap is started in.
    options.extend((reach != Reach::Nothing).then(|| "--share-net".into()));
    options.extend(plan.arguments());
    // These would load a library of the server's into bubblewrap, before anything is confined.
    let loads_code = |name: &OsString| name.as_encoded_bytes().starts_with(b"LD_") || name == "GCONV_PATH";
    for (name, value) in env.extract_if(.., |name, _| loads_code(name)) {
        options.extend(["--setenv".into(), name, value]);
    }
    options.extend(["--chdir".into(), cwd.into(), "--".into()]);
    options.iter().map(|option| text(option)).collect()
}

fn text(path: &OsStr) -> Result<String> {
    path.to_str().map(str::to_owned).ok_or_else(|| {
        Error::new(ErrorCode::Confinement, format!("The server cannot be confined: {path:?} is not valid UTF-8."))
            .hint(format!("Rename it, {OR_UNCONFINED}"))
    })
}

/// Runs bubblewrap with a program that cannot fail, because its own failure looks like a server's exit with code 1.
/// Returns whether the kernel blocks abstract sockets.
async fn probe(trial: &Located) -> Result<bool> {
    let failed = |cause: &str| {
        let cause = cause.trim().trim_end_matches('.');
        Error::new(ErrorCode::Confinement, format!("The server's confinement could not be set up: {cause}."))
            .hint(namespaces_hint())
    };
    let (mut process, pipes) = Process::spawn(trial).map_err(|cause| failed(&cause.to_string()))?;
    let blocks_abstract_sockets =
        process.spawn_thread.as_ref().is_some_and(|spawn_thread| spawn_thread.blocks_abstract_sockets);
    let mut stderr = Vec::new();
    let _ = pipes.stderr.take(4096).read_to_end(&mut stderr).await;
    process.exited().await;
    match process.end().await {
        Some(status) if status.success() => Ok(blocks_abstract_sockets),
        _ if stderr.is_empty() => Err(failed("bubblewrap ended without saying why")),
        _ => Err(failed(&String::from_utf8_lossy(&stderr))),
    }
}

/// Says what to do when a namespace could not be made or used.
pub(super) fn namespaces_hint() -> String {
    let setting = |name: &str| std::fs::read_to_string(Path::new("/proc/sys").join(name)).unwrap_or_default();
    hint_for(setting)
}

fn hint_for(setting: impl Fn(&str) -> String) -> String {
    let step = if setting("kernel/apparmor_restrict_unprivileged_userns").trim() == "1" {
        "AppArmor lets only programs with a profile use namespaces on this system. Install Wicket's .deb, which has \
         one, and start Wicket again. For a copy of Wicket elsewhere, follow docs/confinement.md"
    } else if setting("kernel/unprivileged_userns_clone").trim() == "0" {
        "This system has switched user namespaces off. Run `sudo sysctl kernel.unprivileged_userns_clone=1`"
    } else if setting("user/max_user_namespaces").trim() == "0" {
        "This system has switched user namespaces off. Run `sudo sysctl user.max_user_namespaces=10000`"
    } else {
        "Check that this system, and any container around Wicket, lets programs create user namespaces"
    };
    format!("{step}, {OR_UNCONFINED}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_hint_names_the_setting_that_forbids_namespaces() {
        for (name, value, expected) in [
            ("kernel/apparmor_restrict_unprivileged_userns", "1\n", "AppArmor"),
            ("kernel/apparmor_restrict_unprivileged_userns", "0\n", "any container"),
            ("kernel/unprivileged_userns_clone", "0\n", "unprivileged_userns_clone=1"),
            ("user/max_user_namespaces", "0\n", "max_user_namespaces=10000"),
        ] {
            let hint = hint_for(|asked| if asked == name { value.into() } else { String::new() });
            assert!(hint.contains(expected), "{hint}");
        }
    }
}
