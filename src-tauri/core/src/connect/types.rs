//! Defines the apps that can be connected, the review of a connection, and its outcome.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use ts_rs::TS;
use wicket_base::Error;
use wicket_policy::diff::Difference;

use crate::import::types::Candidate;

/// An app on this computer whose files Wicket knows.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct FoundApp {
    /// The name that the commands take, such as "claude-code".
    pub name: String,
    pub title: String,
    /// The file that lists its servers.
    pub path: String,
    /// Whether that file has the gateway.
    pub connected: bool,
    /// Whether there is a gateway to take out or a change to take back.
    pub can_disconnect: bool,
    /// The names of the servers that it starts itself, and that do not pass Wicket.
    pub own_servers: Vec<String>,
    /// Why its files cannot be read.
    pub problem: Option<Error>,
}

/// What the person says about a connection. Servers go by their names in the app.
#[derive(Debug, Clone, Default, PartialEq, Deserialize, TS)]
#[serde(rename_all = "camelCase", default)]
pub struct ConnectChoices {
    /// The servers that stay in the app.
    pub keep: Vec<String>,
    /// The servers that get `${project}` in place of their folder.
    pub follow_project: Vec<String>,
    /// Whether the app's allow rules for the servers are saved too.
    pub allow_rules: bool,
    /// Keeps nothing in the keychain. Only the command line can ask for this.
    #[serde(skip)]
    #[ts(skip)]
    pub plain: bool,
    /// Whether there is no display. The app is then not accepted, since every later command would wait for a window.
    #[serde(skip)]
    #[ts(skip)]
    pub is_headless: bool,
    /// The folder that the command was run in, for a server that names a file there and follows the project.
    #[serde(skip)]
    #[ts(skip)]
    pub here: Option<PathBuf>,
}

/// What connecting would do. Nothing has been saved or started, and no credential is in it.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ConnectReview {
    pub title: String,
    /// The servers that can move to Wicket, provided that they start there.
    pub servers: Vec<MovableServer>,
    pub left: Vec<LeftServer>,
    pub files: Vec<FileDifference>,
    /// Sentences on whether the app will still ask its own question.
    pub who_asks: String,
    /// A hash of what would run. Connecting names it, so that a later edit of the app's file gets no consent unseen.
    pub stamp: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct MovableServer {
    /// The server's name in the app. The candidate has its name in Wicket.
    pub name: String,
    pub candidate: Candidate,
    /// Whether it names a folder that the session's project can stand in for.
    pub can_follow: bool,
}

/// A server that stays in the app, so that its calls do not pass Wicket.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct LeftServer {
    pub name: String,
    pub reason: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct FileDifference {
    pub path: String,
    pub difference: Difference,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Connected {
    /// The names in Wicket of the servers that the gateway has replaced.
    pub moved: Vec<String>,
    pub left: Vec<LeftServer>,
    /// The changes as they were written.
    pub files: Vec<FileDifference>,
    pub who_asks: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct Disconnection {
    pub files: Vec<FileDifference>,
    /// Sentences on what cannot be put back.
    pub warning: Option<String>,
}
