//! A host in the test's own process, driven the way the window drives it.

use std::ops::Deref;
use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::Value;
use wicket_core::api::*;
use wicket_core::{Desktop, Host};

use crate::{DEADLINE, Sandbox, until, within};

/// Notes the links that it is asked to open, and opens none.
#[derive(Default)]
pub struct RecordingDesktop {
    opened: Mutex<Vec<String>>,
}

impl RecordingDesktop {
    pub fn opened(&self) -> Vec<String> {
        self.opened.lock().clone()
    }
}

impl Desktop for RecordingDesktop {
    fn open_url(&self, url: &str) -> Result<()> {
        self.opened.lock().push(url.to_owned());
        Ok(())
    }
}

/// Dereferences to its [`Host`]. Its own methods panic where the host's would fail.
pub struct App {
    host: Host,
    pub desktop: Arc<RecordingDesktop>,
    pub sandbox: Sandbox,
}

impl Deref for App {
    type Target = Host;

    fn deref(&self) -> &Host {
        &self.host
    }
}

impl App {
    /// The app on a fresh home.
    pub async fn new() -> Self {
        Self::start(&Sandbox::new()).await
    }

    /// The app on this home: it watches for changes, and starts a server that is saved.
    pub async fn start(sandbox: &Sandbox) -> Self {
        let app = Self::open(sandbox).await;
        app.start_all();
        app
    }

    /// A host that starts nothing unasked, as a command has.
    pub async fn open(sandbox: &Sandbox) -> Self {
        let desktop = Arc::new(RecordingDesktop::default());
        let host = within("the host to open", Host::open(sandbox.home(), desktop.clone())).await.unwrap();
        Self { host, desktop, sandbox: sandbox.clone() }
    }

    /// Looks at a snapshot after each event, until `find` yields something.
    pub async fn wait_for<T>(&self, what: &str, mut find: impl FnMut(Snapshot) -> Option<T>) -> T {
        let watch = async {
            loop {
                let (snapshot, mut events) = self.subscribe();
                if let Some(found) = find(snapshot) {
                    return found;
                }
                let _ = events.recv().await;
            }
        };
        let found = tokio::time::timeout(DEADLINE, watch).await;
        found.unwrap_or_else(|_| panic!("gave up waiting for {what}: {:#?}", self.snapshot()))
    }

    #[track_caller]
    pub fn server(&self, name: &str) -> ServerView {
        let found = self.snapshot().servers.into_iter().find(|server| server.name == name);
        found.unwrap_or_else(|| panic!("there is no server {name}: {:#?}", self.snapshot()))
    }

    pub fn server_names(&self) -> Vec<String> {
        self.snapshot().servers.into_iter().map(|server| server.name).collect()
    }

    pub async fn wait_state(&self, name: &str, wanted: impl Fn(&ServerState) -> bool) -> ServerView {
        self.wait_for(&format!("a state of {name}"), |snapshot| {
            snapshot.servers.into_iter().find(|server| server.name == name && wanted(&server.state))
        })
        .await
    }

    /// Like `wait_state`, but makes the first use of a server that this host has never started.
    pub async fn reach_state(&self, name: &str, wanted: impl Fn(&ServerState) -> bool) -> ServerView {
        let is_unused = |server: &ServerView| server.state == ServerState::Asleep && server.instances.is_empty();
        let is_due = |server: &ServerView| server.name == name && (wanted(&server.state) || is_unused(server));
        let found = self.wait_for(&format!("a state of {name}"), |all| all.servers.into_iter().find(is_due)).await;
        if !is_unused(&found) {
            return found;
        }
        self.setup.start_server(name.into()).await.unwrap();
        self.wait_state(name, wanted).await
    }

    pub async fn ready(&self, name: &str) -> ServerView {
        self.reach_state(name, |state| *state == ServerState::Ready).await
    }

    pub async fn failure(&self, name: &str) -> Failure {
        match self.reach_state(name, |state| matches!(state, ServerState::Failed { .. })).await.state {
            ServerState::Failed { failure } => failure,
            _ => unreachable!(),
        }
    }

    /// Saves a server and consents to it.
    pub async fn add(&self, name: &str, entry: impl Into<ServerEntry>) {
        self.setup.add_server(name.into(), entry.into(), false, None).await.unwrap();
    }

    pub async fn add_rule(&self, effect: RuleEffect, server: String, tool: Option<String>) -> Result<Rule> {
        self.gate.save_rule(RuleDraft::plain(effect, server, tool), None).await
    }

    /// Replaces a server's entry, whatever it holds.
    pub async fn update_server(
        &self,
        name: String,
        new_name: String,
        entry: ServerEntry,
        secrets: Option<Vec<Slot>>,
    ) -> Result<()> {
        self.host.setup.update_server(name, new_name, entry, secrets, None).await
    }

    /// Saves a server with other folders, as its Setup tab does.
    pub async fn set_roots(&self, name: &str, roots: Vec<String>) -> Result<()> {
        let entry = self.server(name).entry.unwrap();
        let entry = ServerEntry { launch: entry.launch.with_roots(roots), ..entry };
        self.update_server(name.into(), name.into(), entry, None).await
    }

    /// Adds a server and waits until it is ready.
    pub async fn serve(&self, name: &str, entry: impl Into<ServerEntry>) -> ServerView {
        self.add(name, entry).await;
        if let Err(error) = within(&format!("{name} to connect"), self.servers.connect(name)).await {
            panic!("{name} did not connect: {error:?}\n{:#?}", self.server(name));
        }
        self.server(name)
    }

    pub async fn tools(&self, server: &str) -> ToolList {
        self.servers.list_tools(server.into()).await.unwrap()
    }

    pub async fn tool_names(&self, server: &str) -> Vec<String> {
        self.tools(server).await.tools.into_iter().map(|tool| tool.name).collect()
    }

    pub async fn wait_tool(&self, server: &str, tool: &str) {
        let listed = async || self.tool_names(server).await.iter().any(|name| name == tool);
        until(&format!("{server} to list {tool}"), listed).await;
    }

    pub async fn log(&self, server: &str) -> Vec<LogLine> {
        self.servers.server_log(server.into(), None, 0).await.unwrap()
    }

    /// Waits for a log line from `source` that holds `text`.
    pub async fn wait_log(&self, server: &str, source: LogSource, text: &str) {
        let logged =
            async || self.log(server).await.iter().any(|line| line.source == source && line.text.contains(text));
        until(&format!("{text:?} in the log of {server}"), logged).await;
    }

    /// Presses Run, and gives the call's id. `arguments` is a JSON value or JSON text.
    pub async fn begin(&self, server: &str, tool: &str, arguments: impl ToString) -> i64 {
        let request = CallRequest {
            server: server.into(),
            tool: tool.into(),
            arguments: arguments.to_string(),
            send_anyway: false,
        };
        match within(&format!("{tool} to be recorded"), self.gate.run_tool(request)).await.unwrap() {
            RunStart::Started { call } => call,
            RunStart::Invalid { errors } => panic!("bad arguments for {tool}: {errors:?}"),
        }
    }

    pub async fn end(&self, call: i64) -> CallDetail {
        let detail = tokio::time::timeout(DEADLINE, self.gate.finished(call)).await;
        detail.unwrap_or_else(|_| panic!("call {call} did not end: {:#?}", self.snapshot())).unwrap()
    }

    /// Runs a tool that asks nothing.
    pub async fn call(&self, server: &str, tool: &str, arguments: impl ToString) -> CallDetail {
        self.end(self.begin(server, tool, arguments).await).await
    }

    /// Runs a tool that asks for approval, and allows it once.
    pub async fn call_approved(&self, server: &str, tool: &str, arguments: impl ToString) -> CallDetail {
        let call = self.begin(server, tool, arguments).await;
        self.reply(Answer::Allow { scope: Scope::Once }).await;
        self.end(call).await
    }

    /// Waits for a question, and gives the oldest.
    pub async fn question(&self) -> Question {
        self.wait_for("a question", |snapshot| snapshot.questions.into_iter().next()).await
    }

    /// Answers the oldest question, and gives that question.
    pub async fn reply(&self, answer: Answer) -> Question {
        let question = self.question().await;
        assert_eq!(self.inbox.answer(question.id, answer).await.unwrap(), [], "{question:?}");
        question
    }

    /// Submits a form.
    pub async fn submit(&self, content: impl ToString) -> Question {
        self.reply(Answer::Submit { content: content.to_string() }).await
    }

    pub async fn wait_no_questions(&self) {
        self.wait_for("an empty inbox", |snapshot| snapshot.questions.is_empty().then_some(())).await
    }
}

/// The text blocks of a call that went well.
#[track_caller]
pub fn result_text(detail: &CallDetail) -> String {
    assert_eq!(detail.call.outcome, Outcome::Ok, "{detail:#?}");
    let result: Value = serde_json::from_str(detail.result.as_deref().unwrap()).unwrap();
    let texts: Vec<&str> =
        result["content"].as_array().unwrap().iter().filter_map(|block| block["text"].as_str()).collect();
    texts.join("\n")
}

/// That text, read as JSON.
#[track_caller]
pub fn result_json(detail: &CallDetail) -> Value {
    serde_json::from_str(&result_text(detail)).unwrap()
}
