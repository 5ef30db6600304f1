//! A snapshot of the core, and the numbered changes that follow it.

use serde::Serialize;
use ts_rs::TS;
use wicket_base::Error;
use wicket_base::events::replace;
use wicket_mcp::changes::ClientChange;
use wicket_mcp::tools::Progress;
use wicket_policy::rules::Rule;
use wicket_policy::words::{self, Described};

use crate::activity::changes::ActivityChange;
use crate::activity::types::Call;
use crate::chat::changes::{ChatChange, ChatState};
use crate::gate::changes::GateChange;
use crate::gate::types::Safeguards;
use crate::gateway::types::GatewayState;
use crate::inbox::changes::InboxChange;
use crate::inbox::types::Question;
use crate::projects::Project;
use crate::secrets::types::SecretsState;
use crate::servers::changes::ServersChange;
use crate::servers::types::ServerView;
use crate::settings::Settings;
use crate::undo::types::CopyProgress;

#[derive(Debug, Clone, Default, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Snapshot {
    /// The number of the last event that this includes.
    pub seq: u64,
    pub config_path: String,
    /// Why `mcp.json` cannot be read. The servers from its last good reading stay.
    pub config_problem: Option<Error>,
    pub servers: Vec<ServerView>,
    /// The oldest question comes first.
    pub questions: Vec<Question>,
    /// This process's calls, oldest first: all in flight, and the latest that ended. An app's quick calls are left out.
    pub calls: Vec<Call>,
    /// The progress of a deletion of activity, while this process runs one.
    pub cleanup: Option<Progress>,
    /// The folders that this process is copying. A call that may write in one waits for its copy.
    pub copying: Vec<CopyProgress>,
    #[serde(serialize_with = "words::serialize_all")]
    #[ts(as = "Vec<Described<Rule>>")]
    pub rules: Vec<Rule>,
    pub safeguards: Safeguards,
    pub chat: ChatState,
    pub secrets: SecretsState,
    pub settings: Settings,
    pub gateway: GatewayState,
    pub projects: Vec<Project>,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct Event {
    /// Each event has the next number. A subscriber that sees a gap must subscribe again.
    pub seq: u64,
    pub change: Change,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Change {
    /// `activity` may have changed: another process wrote, or a server's question or an app's quick call was recorded.
    StoreChanged,
    Secrets {
        state: SecretsState,
    },
    Settings {
        settings: Settings,
    },
    Copying {
        copying: Vec<CopyProgress>,
    },
    Gateway {
        state: GatewayState,
    },
    Projects {
        projects: Vec<Project>,
    },
    Chat {
        change: ChatChange,
    },
    #[serde(untagged)]
    Client(ClientChange),
    #[serde(untagged)]
    Gate(GateChange),
    #[serde(untagged)]
    Servers(ServersChange),
    #[serde(untagged)]
    Inbox(InboxChange),
    #[serde(untagged)]
    Activity(ActivityChange),
}

impl Snapshot {
    /// Returns whether front ends need to hear of the change.
    pub(super) fn apply(&mut self, change: &mut Change) -> bool {
        match change {
            Change::Servers(change) => change.apply(&mut self.servers, &mut self.config_problem),
            Change::Inbox(change) => change.apply(&mut self.questions),
            Change::Activity(change) => change.apply(&mut self.calls, &mut self.cleanup),
            Change::Gate(change) => change.apply(&mut self.rules, &mut self.safeguards),
            Change::Chat { change } => self.chat.apply(change),
            Change::Secrets { state } => replace(&mut self.secrets, state),
            Change::Gateway { state } => replace(&mut self.gateway, state),
            Change::Projects { projects } => replace(&mut self.projects, projects),
            Change::Copying { copying } => replace(&mut self.copying, copying),
            Change::Settings { settings } => replace(&mut self.settings, settings),
            Change::Client(_) | Change::StoreChanged => true,
        }
    }
}
