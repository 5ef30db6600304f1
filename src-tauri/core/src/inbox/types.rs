//! The questions that wait for a person, and the answers that they can give.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use ts_rs::TS;
use wicket_config::settings::LaunchReview;
pub use wicket_policy::offers::Scope;
use wicket_policy::preview::Preview;
use wicket_policy::tools::Risk;

use super::approval::Approval;
use super::host::HostQuestion;

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct Question {
    pub id: u64,
    /// The server's name, which is empty for a question about an app or a command.
    pub server: String,
    pub ask: QuestionKind,
}

/// What a question asks. An optional `tool` is absent when the question cannot be tied to one call.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case", rename_all_fields = "camelCase")]
pub enum QuestionKind {
    /// Takes `allow`, `allow_edited`, `deny` or `decline`.
    Approval(Approval),
    /// Takes `start` or `decline`. `changed` says that other settings had consent before.
    Consent { review: LaunchReview, changed: bool },
    /// Takes `submit` or `decline`. `schema` is JSON text.
    Form { tool: Option<String>, message: String, schema: String },
    /// Takes `proceed`, which opens the system browser, or `decline`.
    Link { tool: Option<String>, message: String, url: String, host: String, punycode: bool },
    /// The link has been opened and the call waits. Takes `proceed`, once the person has finished there.
    LinkOpened { tool: Option<String>, url: String, host: String },
    /// The server wants a model's reply. Takes `submit` with a `CreateMessageResult`, or `decline`. `params` is the
    /// request and `draft` the reply that `draft_reply` last made from it, both JSON text. `limit` is the server's own
    /// `maxTokens`, which no edit may pass.
    Sampling { tool: Option<String>, params: String, draft: Option<String>, limit: u64 },
    /// A call needs a new login, or one with the `scopes` that it lacks. Takes `proceed`, which opens the browser,
    /// or `decline`.
    SignIn { tool: Option<String>, scopes: Vec<String> },
    /// Wicket waits for the browser, and closes this by itself. It takes only `cancel`. `opened` is false if no
    /// browser could be started.
    SigningIn { url: String, host: String, opened: bool },
    /// An app that is not accepted yet has connected. Takes `proceed`, which shows it every server, or `decline`.
    NewApp { app: String },
    /// An app has started in a folder that no project holds. Takes `proceed`, which accepts it for every app, or
    /// `decline`. `short_path` has `~` for the home folder.
    NewProject { app: String, folder: PathBuf, short_path: String },
    /// The app cancelled this call while its approval waited. Takes `proceed`, which allows one identical retry within
    /// an hour, or `decline`.
    Missed { call: i64, tool: String, risk: Risk, app: String, arguments: String, preview: Option<Box<Preview>> },
    /// A command that is not declared harmless waits in a terminal. Takes `proceed` or `decline`. `line` is as it was
    /// typed, and `effects` has the calls that it will make, with what it has read from files or stdin.
    Command { line: String, effects: Vec<String> },
    /// A confined server wants a host that it is not allowed. Takes `proceed`, which allows it until the instance stops,
    /// or `decline`, which blocks it for as long. The command `allow_host` allows it always, and closes this.
    Host(HostQuestion),
    /// One of the server's views asks to do something. Takes `proceed` or `decline`.
    View { wish: ViewRequest },
}

#[derive(Debug, Clone, PartialEq, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case", rename_all_fields = "camelCase")]
pub enum Answer {
    Allow {
        scope: Scope,
    },
    /// Allows the call once, with these arguments as JSON text. They must fit the tool's schema.
    AllowEdited {
        arguments: String,
    },
    /// Denies a call, with a reason for the model.
    Deny {
        reason: String,
    },
    Start {
        allow_read_only: bool,
    },
    /// `content` is JSON text. Fields that it leaves out take their defaults.
    Submit {
        content: String,
    },
    Proceed,
    /// Says no, without a reason.
    Decline,
    /// Makes no decision: the dialog was dismissed, or there is nobody to ask. Any question takes it.
    Cancel,
}

impl Answer {
    /// Reads the answer to a form as a command line gives it: `decline`, `cancel`, or the content as JSON text.
    pub fn to_form(text: String) -> Self {
        match text.as_str() {
            "decline" => Self::Decline,
            "cancel" => Self::Cancel,
            _ => Self::Submit { content: text },
        }
    }
}

/// What a view may do only with the person's approval.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum ViewRequest {
    /// Opens a link. `host` is empty for a mail link.
    Link {
        url: String,
        host: String,
        punycode: bool,
    },
    /// Saves a file of `size` bytes.
    Save {
        name: String,
        size: usize,
    },
    Message {
        text: String,
    },
}
