//! Confines a server to its folders, where its settings and the platform allow that.

#[cfg(target_os = "linux")]
pub(crate) mod linux;
pub mod network;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use ts_rs::TS;
use wicket_base::clock::Clock;
use wicket_base::tasks::blocking;
use wicket_base::{Error, ErrorCode, Home, Result, json};

use self::network::Filter;
use crate::lookup::Located;
use crate::program::{Program, is_container_command};

pub fn decide(program: &Program, is_linux: bool) -> Confinement {
    let name = Path::new(&program.command).file_stem().unwrap_or_default();
    let limits_network = program.offline || program.network.is_some();
    let reason = if name.to_str().is_some_and(is_container_command) {
        Exemption::Container
    } else if !is_linux {
        Exemption::Platform
    } else if program.unconfined {
        Exemption::Chosen
    } else if program.roots.is_empty() && !limits_network {
        Exemption::NoFolders
    } else {
        let hosts = program.network.clone().filter(|_| !program.offline);
        return Confinement::Confined { folders: program.roots.clone(), network: !program.offline, hosts };
    };
    if limits_network { Confinement::Impossible { reason } } else { Confinement::Unconfined { reason } }
}

/// A server that is about to start.
pub struct ServerStart<'a> {
    pub id: &'a str,
    /// The confinement in the settings that the person consented to.
    pub confinement: Option<Confinement>,
    /// The server's folders, with their `${...}` references expanded.
    pub roots: &'a [String],
    pub home: &'a Home,
    /// The folder that a confined server sees as its home: its [`private_home`], or a [`project_home`].
    pub private_home: PathBuf,
    /// Decides the server's connections, if its confinement has a list of hosts.
    pub filter: Arc<Filter>,
    /// How long the start may take, by `clock`.
    pub limit: Duration,
    pub clock: &'a Clock,
    /// Writes a line to the server's log.
    pub remark: &'a (dyn Fn(&str) + Sync),
}

/// Returns the program to start in place of `located`, so that the server runs as its review says.
pub async fn enforce(located: Located, start: ServerStart<'_>) -> Result<Located> {
    match start.confinement.clone() {
        None | Some(Confinement::Unconfined { .. }) => Ok(located),
        #[cfg(target_os = "linux")]
        Some(Confinement::Confined { network, hosts, .. }) => {
            let reach = match (network, hosts) {
                (false, _) => linux::Reach::Nothing,
                (true, Some(_)) => linux::Reach::Filtered,
                (true, None) => linux::Reach::Everything,
            };
            linux::confine(located, reach, start).await
        }
        Some(Confinement::Impossible { reason: Exemption::Container }) => {
            Err(Error::new(ErrorCode::Confinement, "Wicket cannot limit the network of a container.").hint(
                "Remove \"offline\" and \"network\" from its settings. Its argument --network=none leaves it none.",
            ))
        }
        Some(_) => Err(Error::new(ErrorCode::Confinement, "Wicket can limit a server's network only on Linux.")
            .hint("Remove \"offline\" and \"network\" from its settings to run it with the whole network.")),
    }
}

fn private_folders(home: &Home) -> PathBuf {
    home.data_dir().join("confined")
}

/// Returns the folder that holds a confined server's home and cache.
fn private_folder(home: &Home, server_id: &str) -> PathBuf {
    private_folders(home).join(&json::hash(&server_id)[..16])
}

/// Returns the folder that a confined server sees as its home.
pub fn private_home(home: &Home, server_id: &str) -> PathBuf {
    private_folder(home, server_id).join("home")
}

/// Returns the home of a confined server that follows the project. Each project has its own, so that nothing passes
/// between them through it.
pub fn project_home(home: &Home, server_id: &str, project: &Path) -> PathBuf {
    private_folder(home, server_id).join(format!("home-{}", &json::hash(&project.to_string_lossy())[..16]))
}

/// Deletes the private folder of a server that is removed.
pub async fn forget(home: &Home, server_id: &str) -> Result<()> {
    let folder = private_folder(home, server_id);
    if !folder.exists() {
        return Ok(());
    }
    let all = private_folders(home);
    blocking(move || {
        // The folder is moved first, because deleting it can fail if the server is still exiting or made files read-only.
        let moved = tempfile::tempdir_in(all).and_then(|bin| std::fs::rename(&folder, bin.path().join("old")));
        moved.map_err(|cause| Error::file("delete", &folder, cause))
    })
    .await
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Confinement {
    /// The server sees these folders, system files, its own program and a private home.
    Confined {
        folders: Vec<String>,
        network: bool,
        /// The hosts that it reaches without asking. This is absent if it reaches every host, or none.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        #[ts(optional)]
        hosts: Option<Vec<String>>,
    },
    /// The server can do all that the person can.
    Unconfined { reason: Exemption },
    /// The server's network is to be limited, but that cannot be enforced, so it will not start.
    Impossible { reason: Exemption },
}

/// Why Wicket does not confine a server.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Exemption {
    NoFolders,
    /// The person chose to run the server unconfined.
    Chosen,
    /// The server runs through Docker or Podman, whose own settings decide what it sees.
    Container,
    /// This system is not Linux.
    Platform,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_network_switched_off_is_enforced_or_stops_the_start() {
        use Confinement::*;
        use Exemption::*;
        let confined = |folders: &[&str], network| Confined {
            folders: folders.iter().map(|&folder| folder.into()).collect(),
            network,
            hosts: None,
        };
        for (command, roots, unconfined, offline, is_linux, expected) in [
            ("npx", &["/a"][..], false, false, true, confined(&["/a"], true)),
            ("npx", &["/a"], false, true, true, confined(&["/a"], false)),
            ("npx", &[], false, true, true, confined(&[], false)),
            ("npx", &[], false, false, true, Unconfined { reason: NoFolders }),
            ("npx", &["/a"], true, false, true, Unconfined { reason: Chosen }),
            ("npx", &["/a"], true, true, true, Impossible { reason: Chosen }),
            ("npx", &["/a"], false, false, false, Unconfined { reason: Platform }),
            ("npx", &["/a"], false, true, false, Impossible { reason: Platform }),
            ("/usr/bin/podman", &["/a"], false, false, true, Unconfined { reason: Container }),
            ("docker", &[], false, true, true, Impossible { reason: Container }),
        ] {
            let roots = roots.iter().map(|&root| root.into()).collect();
            let program = Program { command: command.into(), roots, unconfined, offline, ..Program::default() };
            assert_eq!(decide(&program, is_linux), expected, "{program:?}");
        }
    }

    #[test]
    fn a_list_of_hosts_is_enforced_or_stops_the_start() {
        let asking = Program { command: "npx".into(), network: Some(Vec::new()), ..Program::default() };
        let confined = |network, hosts| Confinement::Confined { folders: Vec::new(), network, hosts };
        assert_eq!(decide(&asking, true), confined(true, Some(Vec::new())));
        assert_eq!(decide(&asking, false), Confinement::Impossible { reason: Exemption::Platform });
        assert_eq!(decide(&Program { offline: true, ..asking.clone() }, true), confined(false, None));
        let docker = Program { command: "docker".into(), ..asking };
        assert_eq!(decide(&docker, true), Confinement::Impossible { reason: Exemption::Container });
    }
}
