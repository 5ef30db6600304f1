//! The two lists of files that routine work leaves alone. docs/routine.md prints them, and a test holds it to that.
//!
//! An entry that ends with a slash matches that name anywhere in a path, and so all that is below it. Any other entry
//! matches the end of a path. One `*` stands for any letters.

use crate::spelling::fold;

/// These are neither read nor written.
pub const SECRETS: &[(&str, &[&str])] = &[
    ("Environment files", &[".env*/", "*.env", ".dev.vars"]),
    (
        "Private keys",
        &[
            ".ssh/",
            ".gnupg/",
            "id_rsa*",
            "id_dsa*",
            "id_ecdsa*",
            "id_ed25519*",
            "*.pem",
            "*.key",
            "*.p8",
            "*.p12",
            "*.pfx",
            "*.ppk",
            "*.jks",
            "*.keystore",
        ],
    ),
    (
        "Credential files",
        &[
            ".aws/",
            ".azure/",
            ".kube/",
            ".config/gcloud/",
            ".config/gh/",
            ".docker/config.json",
            ".codex/auth.json",
            ".netrc",
            "_netrc",
            ".pgpass",
            ".pypirc",
            ".htpasswd",
            ".vault-token",
            "*credentials",
            "*credentials.json",
            "credentials.toml",
            "credentials.yml",
            "credentials.yaml",
            "secrets.json",
            "secrets.toml",
            "secrets.yml",
            "secrets.yaml",
            "client_secret*.json",
            "service-account*.json",
            "service_account*.json",
            "serviceAccount*.json",
            "*.tfstate*",
            "*.tfvars",
            "*.kdbx",
            "wicket.sqlite*",
        ],
    ),
];

/// These may be read, but not written, since another program runs or obeys what they say.
pub const SETTINGS: &[(&str, &[&str])] = &[
    (
        "Git's hooks and config",
        &[
            ".git/",
            ".gitconfig",
            ".gitmodules",
            ".githooks/",
            ".husky/",
            ".pre-commit-config.yaml",
            "*lefthook.yml",
            "*lefthook.yaml",
        ],
    ),
    (
        "CI workflows",
        &[
            ".github/workflows/",
            ".github/actions/",
            ".gitea/workflows/",
            ".forgejo/workflows/",
            "*.gitlab-ci.yml",
            ".gitlab/ci/",
            ".circleci/",
            ".buildkite/",
            ".travis.yml",
            ".drone.yml",
            "Jenkinsfile",
            "azure-pipelines*",
            "bitbucket-pipelines.yml",
        ],
    ),
    (
        "Shell start-up files",
        &[
            ".profile",
            ".bashrc",
            ".bash_*",
            ".zshrc",
            ".zshenv",
            ".zprofile",
            ".zlogin",
            ".zlogout",
            ".config/fish/",
            "*profile.ps1",
        ],
    ),
    (
        "Package managers' settings",
        &[
            ".npmrc",
            ".yarnrc*",
            ".pnpmfile.cjs",
            "bunfig.toml",
            "pip.conf",
            "pip.ini",
            "uv.toml",
            ".cargo/config*",
            ".gemrc",
            "nuget.config",
        ],
    ),
    (
        "Agents' and editors' settings",
        &[
            ".claude/",
            ".claude.json",
            "CLAUDE*.md",
            "AGENTS.md",
            "AGENTS.override.md",
            "GEMINI.md",
            ".codex/",
            ".gemini/",
            ".cursor/",
            ".cursorrules",
            ".windsurf*/",
            ".clinerules/",
            ".continue/",
            ".roo/",
            ".kiro/",
            ".opencode/",
            ".aider.conf.yml",
            ".github/instructions/",
            ".github/copilot-instructions.md",
            "opencode.json*",
            ".vscode/",
            ".idea/",
            ".zed/",
            ".devcontainer*/",
            "*.code-workspace",
        ],
    ),
    ("Lists of MCP servers", &["*mcp.json", "mcp_config.json", "*mcp_settings.json", "claude_desktop_config.json"]),
];

/// What a call does to a path.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Touch {
    Read,
    Write,
    /// It may move, copy or delete a whole folder, or put one there.
    Move,
}

/// Returns the kind of protected file that these names lead to, if they lead to one.
pub(super) fn kind_of<S: AsRef<str>>(names: &[S], touch: Touch) -> Option<&'static str> {
    let names: Vec<String> = names.iter().map(|name| plain(name.as_ref())).collect();
    let settings = if touch == Touch::Read { &[] } else { SETTINGS };
    let is_listed = |entry: &&str| {
        let is_at = |start: usize, entry: &str| {
            let mut rest = names[start..].iter();
            entry.split_terminator('/').all(|part| rest.next().is_some_and(|name| fits(part, name)))
                && (entry.ends_with('/') || rest.next().is_none())
        };
        // A folder that is renamed to `.github` brings its `workflows` with it.
        let is_parent = || {
            let parent = entry.trim_end_matches('/').split_once('/').map(|(parent, _)| parent);
            parent.zip(names.last()).is_some_and(|(parent, name)| fits(parent, name))
        };
        (0..names.len()).any(|start| is_at(start, entry)) || (touch == Touch::Move && is_parent())
    };
    SECRETS.iter().chain(settings).find(|(_, entries)| entries.iter().any(is_listed)).map(|(kind, _)| *kind)
}

/// Removes whatever some disk or server would ignore in a name: its case and Unicode form, a stream, dots at its end,
/// and the brackets of a glob.
fn plain(name: &str) -> String {
    let mut name = fold(name);
    name.retain(|letter| !"[]{}".contains(letter));
    name.split(':').next().unwrap_or_default().trim_end_matches(['.', ' ']).to_owned()
}

fn fits(pattern: &str, name: &str) -> bool {
    let (pattern, name) = (pattern.as_bytes(), name.as_bytes());
    // Most entries are ruled out by their first letter, and every path meets over a hundred of them.
    if pattern[0] != b'*' && name.first().is_none_or(|first| !first.eq_ignore_ascii_case(&pattern[0])) {
        return false;
    }
    let Some(star) = pattern.iter().position(|byte| *byte == b'*') else { return name.eq_ignore_ascii_case(pattern) };
    let (start, end) = (&pattern[..star], &pattern[star + 1..]);
    name.len() >= start.len() + end.len()
        && name[..start.len()].eq_ignore_ascii_case(start)
        && name[name.len() - end.len()..].eq_ignore_ascii_case(end)
}
