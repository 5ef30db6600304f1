//! Derives hashes, references and the consent review from launch settings.

use indexmap::IndexSet;
use wicket_base::json;
use wicket_sandbox::confinement::network::HostPattern;
use wicket_sandbox::confinement::{Confinement, decide};
use wicket_sandbox::program::is_container_command;

use crate::consent;
use crate::settings::{Launch, LaunchReview, OAuth, Remote, Tls};
use crate::variables::{Part, parts};

/// Programs that reach a server on another machine.
const REMOTE_COMMANDS: [&str; 5] = ["ssh", "kubectl", "wsl", "mcp-remote", "mcp-proxy"];

impl Remote {
    pub fn has_socket_url(&self) -> bool {
        url::Url::parse(&self.url).is_ok_and(|url| matches!(url.scheme(), "ws" | "wss"))
    }
}

impl Launch {
    pub fn roots(&self) -> &[String] {
        match self {
            Self::Stdio(program) => &program.roots,
            Self::Http(remote) => &remote.roots,
        }
    }

    pub fn with_roots(mut self, roots: Vec<String>) -> Self {
        match &mut self {
            Self::Stdio(program) => program.roots = roots,
            Self::Http(remote) => remote.roots = roots,
        }
        self
    }

    /// Returns the program's list of hosts as it is written, if it has one.
    pub fn network(&self) -> Option<&[String]> {
        let Self::Stdio(program) = self else { return None };
        program.network.as_deref()
    }

    pub fn hosts(&self) -> Option<Vec<HostPattern>> {
        self.network().map(|entries| entries.iter().filter_map(|entry| entry.parse().ok()).collect())
    }

    /// Empties the list of hosts, if there is one.
    pub fn without_hosts(mut self) -> Self {
        if let Self::Stdio(program) = &mut self {
            program.network.iter_mut().for_each(Vec::clear);
        }
        self
    }

    /// Gives a program that could reach every host an empty list, so that Wicket asks about each.
    pub fn asking_for_hosts(mut self) -> Self {
        if let Self::Stdio(program) = &mut self {
            program.network.get_or_insert_default();
        }
        self
    }

    pub fn shares_our_disk(&self) -> bool {
        let Self::Stdio(program) = self else { return false };
        let is_bridge = |word: &String| {
            let name = word.rsplit(['/', '\\']).next().unwrap_or_default().split(['@', '.']).next().unwrap_or_default();
            is_container_command(name) || REMOTE_COMMANDS.contains(&name)
        };
        !std::iter::once(&program.command)
            .chain(program.args.iter().filter(|word| !word.starts_with('/')).take(2))
            .any(is_bridge)
    }

    /// Whether a server that runs with these settings can switch to `new` without a restart.
    pub fn can_change_roots_to(&self, new: &Self) -> bool {
        // A server may ignore the notice that a root has gone, as server-filesystem does when no other is left.
        let keeps_every_root = self.roots().iter().all(|root| new.roots().contains(root));
        // A confined server's folders are mounted when it starts.
        keeps_every_root
            && !self.is_confined()
            && !new.is_confined()
            && self.clone().with_roots(new.roots().into()) == *new
    }

    /// The hash that consent and stored catalogs are bound to. Unset settings are left out, so that a setting added to
    /// Wicket later does not change it. The hosts are left out too, since the person agrees to them one by one.
    pub fn hash(&self) -> String {
        match self.network() {
            Some([_, ..]) => self.clone().without_hosts().hash(),
            _ => json::hash(&crate::entry::launch_fields(self)),
        }
    }

    /// The hash of the command line or the URL, which allow rules are bound to.
    pub fn target_hash(&self) -> String {
        json::hash(&self.line())
    }

    fn line(&self) -> String {
        match self {
            Self::Stdio(program) => shell_words::join(std::iter::once(&program.command).chain(&program.args)),
            Self::Http(remote) => remote.url.clone(),
        }
    }

    /// Lists every value that may hold references.
    pub fn values_mut(&mut self) -> Vec<&mut String> {
        match self {
            Self::Stdio(program) => std::iter::once(&mut program.command)
                .chain(&mut program.args)
                .chain(program.env.values_mut())
                .chain(&mut program.cwd)
                .chain(&mut program.roots)
                .collect(),
            Self::Http(remote) => {
                let OAuth { client_id, client_secret, private_key, .. } = &mut *remote.oauth;
                let oauth = [client_id, client_secret, private_key].into_iter().flatten();
                let Tls { ca_cert, client_cert, client_key } = &mut *remote.tls;
                std::iter::once(&mut remote.url)
                    .chain(remote.headers.values_mut())
                    .chain(oauth)
                    .chain([ca_cert, client_cert, client_key].into_iter().flatten())
                    .chain(&mut remote.roots)
                    .collect()
            }
        }
    }

    pub fn review(&self) -> LaunchReview {
        let mut variables = IndexSet::new();
        let mut secrets = IndexSet::new();
        for value in self.clone().values_mut() {
            for part in parts(value) {
                match part {
                    Part::Variable { name, .. } => variables.insert(name.to_owned()),
                    Part::Secret(name) => secrets.insert(name.to_owned()),
                    Part::Text(_) | Part::Project => false,
                };
            }
        }
        let confinement = self.confinement();
        let review = LaunchReview {
            launch: self.clone(),
            line: self.line(),
            variables: variables.into_iter().collect(),
            secrets: secrets.into_iter().collect(),
            credentials: crate::credentials::credential_slots(self),
            access: confinement.as_ref().map(consent::access),
            confinement,
            offered_folders: self.offered_folders(),
            follows_project: self.follows_project(),
            rows: Vec::new(),
        };
        LaunchReview { rows: consent::rows(&review), ..review }
    }

    /// Decides confinement from the settings as they were consented to, before references are filled in.
    pub fn confinement(&self) -> Option<Confinement> {
        let Self::Stdio(program) = self else { return None };
        Some(decide(program, cfg!(target_os = "linux")))
    }

    pub fn is_confined(&self) -> bool {
        matches!(self.confinement(), Some(Confinement::Confined { .. }))
    }
}

#[cfg(test)]
mod tests {
    use sha2::{Digest, Sha256};
    use wicket_sandbox::program::Program;

    use crate::settings::{Launch, Remote};

    /// Stored consent and rules depend on these bytes.
    #[test]
    fn hashes_stay_as_released() {
        let sha = |text: &str| format!("{:x}", Sha256::digest(text));
        let launch = Launch::Stdio(Program { command: "npx".into(), args: vec!["a b".into()], ..Program::default() });
        assert_eq!(launch.hash(), sha(r#"{"args":["a b"],"command":"npx"}"#));
        assert_eq!(launch.target_hash(), sha(r#""npx 'a b'""#));
        let remote = Launch::Http(Remote { url: "https://a.example".into(), ..Remote::default() });
        assert_eq!(remote.hash(), sha(r#"{"type":"http","url":"https://a.example"}"#));
        assert_ne!(remote.clone().with_roots(vec!["/a".into()]).hash(), remote.hash());
    }
}
