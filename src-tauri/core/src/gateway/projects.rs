//! Finds the folder in which an app works, and asks the person once whether a new one is a project.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use serde_json::Value;
use serde_json::value::RawValue;
use tokio::sync::oneshot;
use tokio_util::sync::DropGuard;
use url::Url;
use wicket_base::{Result, json};

use super::Gateway;
use super::session::{Request, Session, SessionKind};
use super::socket::AppFolders;
use super::wire::Outgoing;
use crate::inbox::types::{Answer, QuestionKind};
use crate::projects::folders::short_path;

/// The id under which an app is asked for its roots.
pub(super) const ROOTS_ID: &str = "wicket-roots";
/// An app that declares roots and does not list them within this time is taken to have none.
const ROOTS_WAIT: Duration = Duration::from_secs(5);
/// How long a call waits for the person to accept its folder.
const ANSWER_WAIT: Duration = Duration::from_secs(30);

/// What a session knows of its app's folder.
#[derive(Default)]
pub(super) struct FolderSearch {
    folders: AppFolders,
    /// Whether the folder has been found. Requests wait for this lock, so that none runs before the project is known.
    is_settled: tokio::sync::Mutex<bool>,
    /// The app has said that its roots have changed.
    is_stale: Mutex<bool>,
    roots_reply: Mutex<Option<oneshot::Sender<Option<PathBuf>>>>,
}

/// The folders that the person is being asked about, and those that they have turned away since Wicket started.
#[derive(Default)]
pub(super) struct ProjectQuestions {
    /// Dropping a guard withdraws its question.
    open: HashMap<PathBuf, DropGuard>,
    /// Only a "No" is stored, so a folder whose dialog was merely closed is asked about after the next start.
    turned_away: HashSet<PathBuf>,
}

/// Returns the first root that is a folder on this computer, from the result of `roots/list`.
fn first_root(result: &RawValue) -> Option<PathBuf> {
    let result: Value = serde_json::from_str(result.get()).ok()?;
    let mut urls = result["roots"].as_array()?.iter().filter_map(|root| Url::parse(root["uri"].as_str()?).ok());
    urls.find_map(|url| url.to_file_path().ok().filter(|_| url.scheme() == "file"))
}

impl FolderSearch {
    pub fn new(folders: AppFolders) -> Self {
        Self { folders, ..Self::default() }
    }

    /// Takes the app's reply to `roots/list`. `result` is absent if the app answered with an error.
    pub fn hear_roots(&self, result: Option<&RawValue>) {
        if let Some(reply) = self.roots_reply.lock().take() {
            // The wait may have ended already.
            let _ = reply.send(result.and_then(first_root));
        }
    }

    pub fn note_roots_changed(&self) {
        *self.is_stale.lock() = true;
    }
}

impl Session {
    /// Gives the session its project before its first request, and again after its roots change. It returns a reply if
    /// the request must first go back to a modern app, which can be asked for its roots only in that way.
    pub async fn settle_project(&self, request: &Request) -> Result<Option<String>> {
        let search = &self.folder_search;
        if matches!(request.method.as_str(), "initialize" | "ping" | "server/discover") {
            return Ok(None);
        }
        let mut is_settled = search.is_settled.lock().await;
        *is_settled &= !std::mem::take(&mut *search.is_stale.lock());
        // An app that has not been accepted may not raise a dialog of its choosing.
        if *is_settled || self.app().is_none() {
            return Ok(None);
        }
        let has_roots = |capabilities: &Value| capabilities["roots"].is_object();
        let is_legacy_with_roots = self.legacy_capabilities.lock().as_ref().is_some_and(has_roots);
        let chosen = if search.folders.project.is_some() {
            search.folders.project.clone()
        } else if request.is_modern() && has_roots(request.params.modern_capabilities()) {
            match request.params.input_responses.as_ref().and_then(|responses| responses.get(ROOTS_ID)) {
                Some(result) => first_root(result),
                None if matches!(request.method.as_str(), "tools/call" | "resources/read" | "prompts/get") => {
                    let requests = format!(r#"{{"{ROOTS_ID}":{{"method":"roots/list","params":{{}}}}}}"#);
                    return Ok(Some(format!(r#"{{"resultType":"input_required","inputRequests":{requests}}}"#)));
                }
                // A list cannot ask, so it makes do with the working folder until the first call.
                None => {
                    if let Some(folder) = &search.folders.working {
                        self.enter(folder).await?;
                    }
                    return Ok(None);
                }
            }
        } else if is_legacy_with_roots {
            self.ask_for_roots(request).await
        } else {
            None
        };
        if let Some(folder) = chosen.as_ref().or(search.folders.working.as_ref()) {
            self.enter(folder).await?;
        }
        *is_settled = true;
        Ok(None)
    }

    /// Puts the session in the project that holds `folder`, or asks the person about the folder.
    async fn enter(&self, folder: &Path) -> Result<()> {
        let session = &self.connection.session;
        self.gateway.deps.sessions.enter(session, folder).await?;
        if let Some(folder) = session.unaccepted_folder().filter(|_| self.kind != SessionKind::Headless)
            && !self.gateway.deps.projects.is_declined(&folder).await?
        {
            self.gateway.ask_about_project(&self.connection.app, &folder);
        }
        Ok(())
    }

    /// Holds a call that needs a project while the person is being asked about the session's folder. An agent that is
    /// given its task on the command line calls before anybody can answer.
    pub async fn wait_for_project(&self, server: &str) {
        let deps = &self.gateway.deps;
        let Some(folder) = self.connection.session.unaccepted_folder() else { return };
        let follows_project = deps.servers.get(server).is_ok_and(|server| server.status().follows_project);
        if !follows_project || deps.projects.holding(&folder).is_some() {
            return;
        }
        let closed = {
            let questions = self.gateway.project_questions.lock();
            questions.open.iter().find(|(asked, _)| folder.starts_with(asked)).map(|(_, open)| open.token().clone())
        };
        if let Some(closed) = closed {
            // With no answer in time, the call fails and says why.
            let _ = tokio::time::timeout(ANSWER_WAIT, closed.cancelled()).await;
        }
    }

    /// Gives the session the project of the gateway's own folder for now, since a handshake comes before any roots.
    /// A session that attaches again still has the project that it had.
    pub async fn assume_project(&self) -> Result<()> {
        let AppFolders { project, working } = &self.folder_search.folders;
        let is_settled = self.folder_search.is_settled.lock().await;
        match project.as_ref().or(working.as_ref()).filter(|_| !*is_settled && self.kind != SessionKind::Reattached) {
            Some(folder) => self.gateway.deps.sessions.enter(&self.connection.session, folder).await,
            None => Ok(()),
        }
    }

    async fn ask_for_roots(&self, request: &Request) -> Option<PathBuf> {
        let (sender, reply) = oneshot::channel();
        *self.folder_search.roots_reply.lock() = Some(sender);
        // Over HTTP, the stream of the request in hand is the only one that the app is sure to read.
        self.send(&request.outbox, Outgoing::request(ROOTS_ID, "roots/list", &json::raw(&serde_json::json!({})))).await;
        tokio::time::timeout(ROOTS_WAIT, reply).await.ok()?.ok()?
    }
}

impl Gateway {
    /// Asks the person to accept a folder, unless they are being asked about it or have turned it away. The question
    /// outlasts the connection, and its answer holds for every app.
    fn ask_about_project(self: &Arc<Self>, app: &str, folder: &Path) {
        let mut questions = self.project_questions.lock();
        if questions.turned_away.contains(folder) || questions.open.keys().any(|asked| folder.starts_with(asked)) {
            return;
        }
        let ask =
            QuestionKind::NewProject { app: app.to_owned(), folder: folder.into(), short_path: short_path(folder) };
        // If the inbox is full, the person can still add the project in the sidebar.
        let Ok(question) = self.deps.inbox.post("", ask) else { return };
        let gateway = self.clone();
        let folder = folder.to_owned();
        let withdrawn = self.deps.tasks.closing.child_token();
        questions.open.insert(folder.clone(), withdrawn.clone().drop_guard());
        self.deps.tasks.spawn(async move {
            let Some(answer) = withdrawn.run_until_cancelled(question.answer()).await else { return };
            let stored = match answer {
                Answer::Proceed => gateway.deps.projects.add_project(folder.clone(), None).await.map(drop),
                Answer::Decline => gateway.deps.projects.decline(&folder).await,
                _ => Ok(()),
            };
            if let Err(error) = stored {
                tracing::warn!("The answer about {} could not be stored: {error}", folder.display());
            }
            let mut questions = gateway.project_questions.lock();
            questions.open.remove(&folder);
            if answer != Answer::Proceed {
                questions.turned_away.insert(folder);
            }
        });
    }

    /// Withdraws the questions about folders that a project now holds.
    pub(super) fn withdraw_project_questions(&self) {
        let is_unaccepted = |folder: &PathBuf| self.deps.projects.holding(folder).is_none();
        let mut questions = self.project_questions.lock();
        questions.open.retain(|folder, _| is_unaccepted(folder));
        questions.turned_away.retain(is_unaccepted);
    }
}
