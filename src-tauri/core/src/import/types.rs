//! Defines an import's sources, its review, and the person's choices.

use std::path::PathBuf;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use ts_rs::TS;
use wicket_base::Error;
use wicket_config::credentials::Slot;
use wicket_config::import::types::{ImportField, Provenance, Unusable};
use wicket_config::settings::{LaunchReview, ServerEntry};
use wicket_policy::rules::{HookDraft, RuleDraft};
use wicket_policy::words::{self, Described};

#[derive(Debug, Clone, PartialEq, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum ImportSource {
    /// A snippet in any host's shape, command lines, or a URL.
    Text { text: String },
    /// Any host's file, a bundle, or a project's folder. The content says which.
    File { path: String, sha256: Option<String> },
    /// Every other host's files on this computer.
    Found,
    /// A server in the registry. `way` counts from 0 in its `ways`. The defaults are the latest version and the first
    /// usable way.
    Registry { name: String, version: Option<String>, way: Option<usize> },
}

/// What a source holds. Nothing has been saved or started, and no credential is in it.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct ImportReview {
    pub id: u64,
    pub servers: Vec<Candidate>,
    /// Entries, and found files, that cannot be imported.
    pub skipped: Vec<Unusable>,
}

/// One server, as it would be saved with the answers so far.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Candidate {
    /// The server's index in the review.
    pub key: usize,
    pub name: String,
    pub from: Provenance,
    pub description: Option<String>,
    pub novelty: Novelty,
    /// The entry, whose credentials are already `${secret:...}` references.
    pub entry: ServerEntry,
    pub review: LaunchReview,
    /// The places whose values will move to the keychain.
    pub credentials: Vec<Slot>,
    pub fields: Vec<ImportField>,
    /// Deny and ask rules, tool filters among them. They are saved with the server.
    #[serde(serialize_with = "words::serialize_all")]
    #[ts(as = "Vec<Described<RuleDraft>>")]
    pub rules: Vec<RuleDraft>,
    /// Allow rules and hooks, which are saved only if the person chooses them.
    pub offers: Vec<Suggestion>,
    /// Sentences on what was changed or left behind.
    pub notes: Vec<String>,
    /// The program, or its folder, is not on this computer. The hint says how to get it. It can be saved anyway.
    pub missing: Option<Error>,
    /// Why it cannot be saved with these answers.
    pub problem: Option<Error>,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Novelty {
    New,
    /// The same as a server that is saved, or earlier in this review. Saving adds only its rules and chosen offers.
    Duplicate {
        of: String,
    },
    /// Another server has the name that it came with, so it has been given a free one.
    Clash {
        wanted: String,
    },
}

/// Something that would loosen the gate, or run a command.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Suggestion {
    Rule {
        #[serde(serialize_with = "words::serialize_one")]
        #[ts(as = "Described<RuleDraft>")]
        rule: RuleDraft,
    },
    Hook {
        #[serde(serialize_with = "words::serialize_one")]
        #[ts(as = "Described<HookDraft>")]
        hook: HookDraft,
    },
}

impl Suggestion {
    pub fn is_hook(&self) -> bool {
        matches!(self, Self::Hook { .. })
    }
}

/// What the person says about one candidate.
#[derive(Debug, Clone, Default, PartialEq, Deserialize, TS)]
#[serde(rename_all = "camelCase", default)]
pub struct ImportChoice {
    pub key: usize,
    /// The name to save the server under; the suggested one when unset.
    pub name: Option<String>,
    /// The answers by field key. Each is a list, and an empty list clears the field's default.
    #[ts(type = "Record<string, string[]>")]
    pub values: IndexMap<String, Vec<String>>,
    /// Folders to add to its roots.
    pub roots: Vec<String>,
    /// Whether Wicket is to ask before the program reaches a host.
    #[serde(default)]
    pub ask_network: bool,
    /// The values to keep in the keychain. When unset, all that look like credentials.
    pub secrets: Option<Vec<Slot>>,
    /// The indexes of the chosen entries in the candidate's `offers`.
    pub offers: Vec<usize>,
    /// Whether to allow read-only tools. It applies only when the person consents.
    pub allow_read_only: bool,
    /// Whether `${project}` takes the place of the server's folder.
    #[ts(as = "Option<bool>", optional)]
    pub follow_project: bool,
    /// The folder that a command was run in, for a server that names a file there and follows the project.
    #[serde(skip)]
    #[ts(skip)]
    pub here: Option<PathBuf>,
    /// Keeps nothing in the keychain. Only the command line can ask for this.
    #[serde(skip)]
    #[ts(skip)]
    pub plain: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct Imported {
    pub key: usize,
    pub name: String,
    /// Whether a server was added. It is false for a duplicate, and on an error.
    pub added: bool,
    /// Why this server was not saved. The other servers are not affected.
    pub error: Option<Error>,
}
