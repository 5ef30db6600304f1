//! The four origins of a call: the person, a chat, a connected app and a view.

use std::sync::Arc;

use tokio::sync::watch;
use tokio_util::sync::CancellationToken;
use wicket_mcp::tools::Progress;
use wicket_policy::rules::Origin;

use super::{AppConnection, ViewConnection};
use crate::sessions::Session;

/// Who makes a call. Each entry point builds its own; none is read from a payload.
#[derive(Debug, Clone)]
pub(crate) enum Caller {
    Person(Arc<Session>),
    Chat {
        id: i64,
        title: String,
        session: Arc<Session>,
    },
    /// A connected app. Cancelling `client_cancel` ends the call at whatever step it has reached.
    App {
        connection: Arc<AppConnection>,
        progress: watch::Sender<Option<Progress>>,
        client_cancel: CancellationToken,
        /// Whether the app calls for a view that it shows.
        is_view: bool,
        /// The `_meta` to pass on. The app writes it, and no model does.
        meta: Option<serde_json::Value>,
    },
    View(Arc<ViewConnection>),
}

impl Caller {
    /// Makes the caller for an app that neither follows the call's progress nor cancels it.
    pub fn for_app(connection: Arc<AppConnection>) -> Self {
        Self::App {
            connection,
            progress: watch::Sender::new(None),
            client_cancel: CancellationToken::new(),
            is_view: false,
            meta: None,
        }
    }

    /// Makes the caller for a view that an app shows. It neither follows the call's progress nor cancels it.
    pub fn for_view_in_app(connection: Arc<AppConnection>) -> Self {
        Self::App {
            connection,
            progress: watch::Sender::new(None),
            client_cancel: CancellationToken::new(),
            is_view: true,
            meta: None,
        }
    }

    pub fn session(&self) -> &Arc<Session> {
        match self {
            Self::Person(session) | Self::Chat { session, .. } => session,
            Self::App { connection, .. } => &connection.session,
            Self::View(view_connection) => &view_connection.session,
        }
    }

    pub(super) fn is_view_in_app(&self) -> bool {
        matches!(self, Self::App { is_view: true, .. })
    }

    pub(super) fn connection(&self) -> Option<&AppConnection> {
        if let Self::App { connection, .. } = self { Some(connection) } else { None }
    }

    pub(super) fn meta(&self) -> Option<&serde_json::Value> {
        if let Self::App { meta, .. } = self { meta.as_ref() } else { None }
    }

    pub(super) fn app(&self) -> Option<&str> {
        self.connection().map(|connection| connection.app.as_str())
    }

    pub(super) fn view_connection(&self) -> Option<&Arc<ViewConnection>> {
        if let Self::View(view_connection) = self { Some(view_connection) } else { None }
    }

    pub(super) fn view(&self) -> Option<&str> {
        self.view_connection().map(|view_connection| view_connection.uri.as_str())
    }

    /// Returns a token that is cancelled when the app cancels the call. Cancelling that token does not affect the app.
    pub(super) fn client_cancel(&self) -> Option<CancellationToken> {
        if let Self::App { client_cancel, .. } = self { Some(client_cancel.child_token()) } else { None }
    }

    pub(super) fn origin(&self) -> Origin {
        match self {
            Self::Person(_) => Origin::Person,
            Self::Chat { .. } => Origin::Chat,
            Self::App { .. } => Origin::App,
            Self::View(_) => Origin::View,
        }
    }

    pub(super) fn chat(&self) -> Option<i64> {
        match self {
            Self::Chat { id, .. } => Some(*id),
            Self::Person(_) | Self::App { .. } | Self::View(_) => None,
        }
    }

    pub(super) fn title(&self) -> Option<String> {
        match self {
            Self::Chat { title, .. } => Some(title.clone()),
            Self::App { connection, .. } => Some(connection.app.clone()),
            Self::View(view_connection) => Some(view_connection.uri.clone()),
            Self::Person(_) => None,
        }
    }
}
