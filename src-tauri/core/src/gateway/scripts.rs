//! Holds the sessions of `wicket call --session`, and makes their calls.
//!
//! Any of the person's programs can connect, so every check is made here and none is left to the command.

use std::collections::{HashMap, VecDeque};
use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt};
use tokio::sync::{mpsc, watch};
use tokio::time::{sleep, timeout};
use tokio_util::task::TaskTracker;
use wicket_base::lines::Lines;
use wicket_base::{Error, ErrorCode, Result, json};

use super::script_messages::{ScriptCall, ScriptReply, ScriptRun};
use super::socket::{Hello, Listener, Owner};
use super::{Gateway, socket};
use crate::activity::types::Outcome;
use crate::gate::types::{CallRequest, RunStart};
use crate::inbox::host::refusal;
use crate::inbox::types::{Answer, Question, QuestionKind};
use crate::servers::types::ServerState;
use crate::sessions::Session;
use crate::sessions::types::AppLink;

const DEFAULT_IDLE_LIMIT: Duration = Duration::from_secs(30 * 60);
/// The background process exits once it has had no session and no connection for this long.
const LINGER: Duration = Duration::from_secs(1);

#[derive(Default)]
pub(super) struct HeldScripts {
    /// How each session is in use, by its id. The lock is held while one opens or ends, so that the two cannot cross.
    uses: tokio::sync::Mutex<HashMap<i64, watch::Sender<Use>>>,
    /// Tracks the sessions and the background process's connections.
    work: TaskTracker,
}

#[derive(Clone, Copy)]
struct Use {
    commands: usize,
    idle_limit: Duration,
}

/// Keeps a session from ending as idle until it is dropped.
struct InUse(watch::Sender<Use>);

impl Drop for InUse {
    fn drop(&mut self) {
        self.0.send_modify(|current| current.commands -= 1);
    }
}

/// One `wicket call --session` that is connected.
struct Command {
    gateway: Arc<Gateway>,
    owner: Owner,
    call: ScriptCall,
    replies: mpsc::UnboundedSender<ScriptReply>,
    /// Each `--answer` that has not been used. There are none until the command has been confirmed.
    answers: Mutex<VecDeque<String>>,
}

impl Gateway {
    /// Holds scripts' sessions with no window, and returns once none is left. It listens apart from the desktop, so
    /// that nothing can take it for a window that confirms commands or answers for apps.
    pub(crate) async fn hold_scripts(self: &Arc<Self>) -> Result<()> {
        let mut listener = Listener::bind(&self.deps.home, Owner::Background)?;
        loop {
            let stream = match timeout(LINGER, listener.accept()).await {
                Ok(stream) => stream.map_err(|cause| Error::other(format!("A command could not connect: {cause}.")))?,
                Err(_) if self.scripts.work.is_empty() || listener.is_lost() => return Ok(()),
                Err(_) => continue,
            };
            let gateway = self.clone();
            self.spawn(self.scripts.work.track_future(async move {
                let (input, output) = tokio::io::split(stream);
                let mut input = Lines::new(input);
                if let Ok(Some(hello)) = input.read().await
                    && let Ok(Hello::Script(call)) = serde_json::from_slice(&hello.bytes)
                {
                    gateway.serve_script(Owner::Background, call, input, output).await;
                }
            }));
        }
    }

    pub(super) async fn serve_script(
        self: Arc<Self>,
        owner: Owner,
        call: ScriptCall,
        mut input: Lines<impl AsyncRead + Unpin>,
        mut output: impl AsyncWrite + Unpin,
    ) {
        let (replies, mut outgoing) = mpsc::unbounded_channel();
        let serve = async move {
            let command = Command { gateway: self, owner, call, replies, answers: Mutex::default() };
            let ended = Box::pin(command.serve(&mut input)).await;
            let masks = &command.gateway.deps.secrets.masks;
            command.send(ended.unwrap_or_else(|error| ScriptReply::Failed(masks.error(error))));
        };
        let write = async {
            while let Some(reply) = outgoing.recv().await {
                // The reading half notices a command that has gone.
                let _ = output.write_all((json::text(&reply) + "\n").as_bytes()).await;
            }
        };
        tokio::join!(serve, write);
    }

    async fn use_script(self: &Arc<Self>, owner: Owner, call: &ScriptCall) -> Result<(Arc<Session>, InUse)> {
        let mut uses = self.scripts.uses.lock().await;
        let link = if owner == Owner::Desktop { AppLink::Attached } else { AppLink::Headless };
        let session = self.deps.sessions.of_script(&call.name, link, call.project).await?;
        let current = uses.entry(session.id).or_insert_with(|| {
            let (current, changes) = watch::channel(Use { commands: 0, idle_limit: DEFAULT_IDLE_LIMIT });
            self.deps.tasks.spawn(self.scripts.work.track_future(self.clone().end_when_idle(session.clone(), changes)));
            current
        });
        current.send_modify(|current| {
            current.commands += 1;
            current.idle_limit = call.idle.map_or(current.idle_limit, Duration::from_millis);
        });
        Ok((session, InUse(current.clone())))
    }

    async fn end_when_idle(self: Arc<Self>, session: Arc<Session>, mut changes: watch::Receiver<Use>) {
        loop {
            let Use { commands, idle_limit } = *changes.borrow_and_update();
            // A paused session stays, since a new one of the same name would not be paused.
            let idle = async {
                sleep(idle_limit).await;
                // An error means that the store cannot be read, and the session then ends as if it were not paused.
                let _ = self.deps.sessions.wait_while_paused(&session).await;
            };
            tokio::select! {
                () = session.ended.cancelled() => {}
                () = idle, if commands == 0 => {}
                _ = changes.changed() => continue,
            }
            let mut uses = self.scripts.uses.lock().await;
            if session.ended.is_cancelled() || !changes.has_changed().unwrap_or(false) {
                uses.remove(&session.id);
                return self.deps.sessions.close(&session).await;
            }
        }
    }
}

impl Command {
    fn send(&self, reply: ScriptReply) {
        // The receiver lasts as long as this command.
        let _ = self.replies.send(reply);
    }

    fn note(&self, text: &str) {
        self.send(ScriptReply::Note(text.to_owned()));
    }

    /// Passes on the last words of a server that failed to start, since the command cannot read this process's log.
    fn note_stderr(&self, session: &Session) {
        let server = &self.call.server;
        if let Ok(ServerState::Failed { failure }) =
            self.gateway.deps.servers.get(server).map(|it| it.state_for(session))
        {
            failure.stderr.iter().for_each(|line| self.note(&format!("{server} │ {line}")));
        }
    }

    async fn serve(&self, input: &mut Lines<impl AsyncRead + Unpin>) -> Result<ScriptReply> {
        let (session, _in_use) = self.gateway.use_script(self.owner, &self.call).await?;
        tokio::select! {
            ended = self.run(&session, input) => ended,
            never = self.answer_questions(&session) => match never {},
        }
    }

    async fn run(&self, session: &Arc<Session>, input: &mut Lines<impl AsyncRead + Unpin>) -> Result<ScriptReply> {
        let gate = &self.gateway.deps.gate;
        let ScriptCall { server, tool, .. } = &self.call;
        let gone = || Error::new(ErrorCode::Cancelled, "The command has gone.");
        tokio::select! {
            schema = gate.input_schema(session, server, tool) => {
                self.send(ScriptReply::Schema(schema.inspect_err(|_| self.note_stderr(session))?));
            }
            _ = input.read() => return Err(gone()),
        }
        let line = input.read().await.ok().flatten().ok_or_else(gone)?;
        let ScriptRun { arguments, send_anyway, approve, answers, typed } = serde_json::from_slice(&line.bytes)
            .map_err(|_| Error::invalid("The arguments could not be read, or are past the limit of 64 MiB."))?;
        let request = CallRequest { server: server.clone(), tool: tool.clone(), arguments, send_anyway };
        tokio::select! {
            confirmed = self.confirm(session, &request, &answers, typed) => confirmed?,
            _ = input.read() => return Err(gone()),
        }
        *self.answers.lock() = answers.into();
        let id = match gate.run_tool_in(session, request, approve).await? {
            RunStart::Started { call } => call,
            RunStart::Invalid { errors } => return Ok(ScriptReply::Invalid(errors)),
        };
        if session.is_paused() {
            self.note("The session is paused, so the call waits until it is resumed. Ctrl+C cancels.");
        } else if self.owner == Owner::Desktop && !approve && gate.outcome_of(id).await? == Outcome::Waiting {
            self.note("Answer in Wicket's window. Ctrl+C cancels.");
        }
        tokio::select! {
            ended = gate.finished(id) => Ok(ScriptReply::Ended(ended?.into())),
            _ = input.read() => {
                gate.cancel(id);
                Err(gone())
            }
        }
    }

    /// Has the call confirmed in the window whenever `wicket call` without a session would have to.
    async fn confirm(
        &self,
        session: &Arc<Session>,
        request: &CallRequest,
        answers: &[String],
        typed: Vec<String>,
    ) -> Result<()> {
        let gateway = &self.gateway;
        // An app may have been accepted a moment ago, in another process.
        gateway.reload().await?;
        let Some(mut effects) = gateway.effects_to_confirm(session, request, answers).await? else { return Ok(()) };
        effects.push(format!("Use the session {}", self.call.name));
        let window = match self.owner {
            Owner::Desktop => None,
            Owner::Background => Some(socket::connect(&gateway.deps.home).await.map_err(|_| {
                Error::new(ErrorCode::Refused, "This command must be confirmed in Wicket's window, which is not open.")
                    .hint("Open Wicket and run it again, or add a rule that allows the call.")
            })?),
        };
        self.note("Confirm this command in Wicket's window. Ctrl+C cancels.");
        let line = socket::command_line(typed);
        let is_confirmed = match window {
            Some(stream) => socket::confirm(stream, line, effects).await,
            None => gateway.ask_to_confirm(&line, &effects).await,
        };
        if is_confirmed { Ok(()) } else { Err(socket::not_confirmed()) }
    }

    /// Gives this session's forms the command's answers. With no window, it cancels the questions that are left.
    async fn answer_questions(&self, session: &Session) -> Infallible {
        let deps = &self.gateway.deps;
        let mut notices = self.gateway.notices.subscribe();
        loop {
            for Question { id, server, ask } in deps.inbox.questions() {
                // A form that belongs to no call is not the one that an answer was written for.
                let asker = match ask {
                    QuestionKind::Form { tool: Some(_), .. } => deps.gate.only_session_calling(&server).await,
                    _ => None,
                };
                let is_ours = asker == Some(session.id) && server == self.call.server;
                let given = if is_ours { self.answers.lock().pop_front() } else { None };
                // A question may be withdrawn at any moment, and then needs no answer.
                if let Some(given) = given {
                    let errors = deps.inbox.apply_answer(id, Answer::to_form(given)).unwrap_or_default();
                    if !errors.is_empty() {
                        self.send(ScriptReply::Rejected(errors));
                        let _ = deps.inbox.apply_answer(id, Answer::Cancel);
                    }
                } else if self.owner == Owner::Background && (asker.is_none() || is_ours) {
                    if server == self.call.server {
                        self.note(&why_unanswered(&server, &ask));
                    }
                    let _ = deps.inbox.apply_answer(id, Answer::Cancel);
                }
            }
            // After a gap in the notices, the questions are read again all the same.
            let _ = notices.recv().await;
        }
    }
}

/// Says what a script can do about a question that nobody is there to answer.
fn why_unanswered(server: &str, ask: &QuestionKind) -> String {
    match ask {
        QuestionKind::Approval(_) => "Nobody can be asked. Pass --yes to approve this call.".into(),
        QuestionKind::Form { .. } => "Nobody can be asked. Pass --answer to fill in the form.".into(),
        QuestionKind::Host(ask) => refusal(server, &format!("{}:{}", ask.host, ask.port)),
        _ => "The server asked something that only a person can answer, so it was told no.".into(),
    }
}
