//! Runs one turn: from the person's message, through the model's steps and their calls, to an ending.

mod answer;
mod calls;
mod room;
mod summarise;

use std::sync::Arc;
use std::time::Duration;

use tokio_util::sync::CancellationToken;
use wicket_base::{Error, Result};
use wicket_models::problem::{Problem, ProblemKind};
use wicket_models::provider::settings::Provider;
use wicket_models::provider::{Culprit, Endpoint, Finish, Quirks, Refusal, Request};
use wicket_models::transcript::{Entry, Role, Usage};

use super::changes::{ChatChange, Phase};
use super::context_window::{ContextWindow, RefusedTool};
use super::history::one_line;
use super::lock::ChatLock;
use super::types::chats::{Chat, Ending, Switches};
use super::types::messages::Draft;
use super::{Chats, Running, store};
use crate::gate;
use crate::servers::Server;
use crate::servers::types::ServerState;
use crate::toolset::{Toolset, builtin};

const MAX_STEPS: u32 = 25;
/// When a provider refuses a part of a request, such as an image, Wicket leaves that part out and retries. This limits
/// such retries in a row, and the measures that make room.
const MAX_AMENDMENTS: u32 = 12;
const TITLE_LENGTH: usize = 60;
/// How long the desktop waits for a server whose tools it does not know yet. The command line waits for the whole
/// start.
const SERVER_WAIT: Duration = Duration::from_secs(10);

/// What a turn begins with.
enum TurnStart {
    Send(Box<Entry>),
    /// Replaces this message and all after it.
    Resend(i64, Box<Entry>),
    Retry,
    Continue,
}

struct Turn {
    chats: Arc<Chats>,
    chat: i64,
    stop: CancellationToken,
    history: Vec<Entry>,
    window: ContextWindow,
    usage: Usage,
    quirks: Quirks,
}

/// Why a turn ends early.
enum Halt {
    Stopped,
    Failed(Problem),
}

impl<T: Into<Problem>> From<T> for Halt {
    fn from(problem: T) -> Self {
        Self::Failed(problem.into())
    }
}

impl Chats {
    /// Starts a chat with its first message. Like every command that begins a turn, it returns once the turn has begun,
    /// and stores no message if it fails.
    pub async fn start_chat(self: &Arc<Self>, model: Option<String>, switches: Switches, draft: Draft) -> Result<Chat> {
        let model = match model {
            Some(model) => model,
            None => self.default_model().await?,
        };
        let entry = self.user_entry(&model, &draft, Vec::new()).await?;
        self.choose_model(model.to_owned()).await?;
        let unworded = entry.attachments().next().filter(|_| draft.text.trim().is_empty());
        let title = one_line(unworded.map_or(&draft.text, |attached| &attached.name), TITLE_LENGTH);
        let id = store::insert_chat(&self.deps.db, &title, &model, &switches, &ContextWindow::new()).await?;
        if draft.project.is_some() {
            self.deps.sessions.set_chat_project(id, draft.project).await?;
        }
        self.begin(id, TurnStart::Send(Box::new(entry)), draft.instructions).await
    }

    pub async fn send_message(self: &Arc<Self>, chat: i64, draft: Draft) -> Result<()> {
        let model = store::chat(&self.deps.db, chat).await?.0.model;
        let entry = self.user_entry(&model, &draft, Vec::new()).await?;
        self.begin(chat, TurnStart::Send(Box::new(entry)), draft.instructions).await.map(drop)
    }

    /// Sends `draft` in place of one of the person's messages and all that followed it. Its attachments stay.
    /// The old messages are set aside, and removed once the new answer is whole.
    pub async fn resend_message(self: &Arc<Self>, chat: i64, message: i64, draft: Draft) -> Result<()> {
        let model = store::chat(&self.deps.db, chat).await?.0.model;
        let old = store::entries(&self.deps.db, chat, Some(message.saturating_add(1)), 1).await?.pop();
        let old = old.filter(|entry| entry.id == message && entry.role == Role::User);
        let old = old.ok_or_else(|| Error::invalid(format!("Message {message} is not one of yours in this chat.")))?;
        let entry = self.user_entry(&model, &draft, old.attachments().cloned().collect()).await?;
        self.begin(chat, TurnStart::Resend(message, Box::new(entry)), draft.instructions).await.map(drop)
    }

    /// Asks again in place of the last answer, which is removed once the new one is whole. An answer that made calls
    /// stays, and they are not repeated.
    pub async fn retry_turn(self: &Arc<Self>, chat: i64) -> Result<()> {
        self.begin(chat, TurnStart::Retry, None).await.map(drop)
    }

    /// Continues a turn that stopped at the step limit.
    pub async fn continue_turn(self: &Arc<Self>, chat: i64) -> Result<()> {
        self.begin(chat, TurnStart::Continue, None).await.map(drop)
    }

    /// Stores the start of a turn, and runs the rest in the background.
    async fn begin(self: &Arc<Self>, id: i64, start: TurnStart, instructions: Option<String>) -> Result<Chat> {
        let db = &self.deps.db;
        self.resolve(&store::chat(db, id).await?.0.model).await?;
        let lock = self.lock_chat(id).await?;
        self.repair(id, &lock).await?;
        let (chat, mut window) = store::chat(db, id).await?;
        let mut history = store::entries(db, id, None, u32::MAX).await?;
        start.check(&chat)?;
        let mut entry = None;
        match start {
            TurnStart::Send(message) => {
                window.replacement.abandon();
                entry = Some(*message);
            }
            TurnStart::Resend(from, message) => {
                window.replacement.edit(&history, from);
                window.rewind(from);
                entry = Some(*message);
            }
            TurnStart::Retry => window.replacement.retry(&history),
            TurnStart::Continue => {}
        }
        window.replacement.hide(&mut history);
        window.summary = store::summary(db, id, window.start()).await?;
        for server in entry.iter().flat_map(Entry::attachments).flat_map(|attached| &attached.server) {
            gate::store::note_chat_source(db, id, server).await?;
        }
        if let Some(text) = instructions {
            store::set_chat_instructions(db, id, text.trim()).await?;
        }
        let entry_id = store::begin_turn(db, &chat, &window, entry.as_ref()).await?;
        let mut changes = vec![ChatChange::Phase { chat: id, phase: Phase::Preparing }];
        if let Some(entry) = &mut entry {
            entry.id = entry_id;
            changes.push(ChatChange::Message { chat: id, message: Box::new(self.message(entry).await?) });
        }
        history.extend(entry);
        let (chat, _) = store::chat(db, id).await?;
        changes.push(ChatChange::Chat { chat: Box::new(chat.clone()) });

        let running = Running { stop: self.closing.child_token(), ended: CancellationToken::new() };
        self.running.lock().insert(id, running.clone());
        changes.into_iter().for_each(|change| self.publish(change));
        let turn = Turn {
            chats: self.clone(),
            chat: id,
            stop: running.stop,
            history,
            window,
            usage: chat.usage,
            quirks: Quirks::default(),
        };
        self.deps.tasks.spawn(turn.run(TurnGuard { chats: self.clone(), chat: id, lock: Some(lock), ended_as: None }));
        Ok(chat)
    }
}

impl TurnStart {
    fn check(&self, chat: &Chat) -> Result<()> {
        match self {
            Self::Resend(id, _) if chat.set_aside.contains(id) => {
                Err(Error::invalid(format!("Message {id} has been set aside.")).hint("Copy it into a new message."))
            }
            Self::Continue if !matches!(chat.ending, Some(Ending::StepLimit { .. })) => {
                Err(Error::invalid("This chat is not at its step limit.").hint("Send a message, or retry."))
            }
            _ => Ok(()),
        }
    }
}

/// Unlocks the chat however its turn ends. It unlocks before it publishes, so a listener can start the next turn at
/// once.
struct TurnGuard {
    chats: Arc<Chats>,
    chat: i64,
    lock: Option<ChatLock>,
    ended_as: Option<Chat>,
}

impl Drop for TurnGuard {
    fn drop(&mut self) {
        let mut running = self.chats.running.lock();
        self.lock = None;
        if let Some(chat) = self.ended_as.take() {
            self.chats.publish(ChatChange::Chat { chat: Box::new(chat) });
        }
        self.chats.publish(ChatChange::TurnEnded { chat: self.chat });
        if let Some(turn) = running.remove(&self.chat) {
            turn.ended.cancel();
        }
    }
}

impl Turn {
    async fn run(mut self, mut guard: TurnGuard) {
        let known = self.history.len();
        let sessions = self.chats.deps.sessions.clone();
        let steps = sessions.during_turn(self.chat, Box::pin(self.steps())).await;
        let ending = match steps.unwrap_or_else(|error| Err(error.into())) {
            Ok(ending) => ending,
            Err(Halt::Stopped) => Ending::Stopped,
            Err(Halt::Failed(problem)) => Ending::Failed { problem },
        };
        let has_answer = ending == Ending::Answered && self.history.len() > known;
        if let Err(error) = self.end(&ending, has_answer).await {
            tracing::warn!("the end of a turn could not be recorded: {error}");
        }
        let db = &self.chats.deps.db;
        guard.ended_as = store::chat(db, self.chat).await.ok().map(|(chat, _)| Chat { ending: Some(ending), ..chat });
    }

    /// Records the ending. Only a whole answer removes what a retry or an edit has set aside.
    async fn end(&mut self, ending: &Ending, has_answer: bool) -> Result<()> {
        let db = &self.chats.deps.db;
        let mut replaced = Vec::new();
        if has_answer {
            replaced = self.window.replacement.complete();
        } else {
            self.window.replacement.fall_back(&self.history);
        }
        store::end_turn(db, self.chat, ending, self.usage, &self.window, &replaced).await?;
        if !replaced.is_empty() {
            self.chats.publish(ChatChange::MessagesRemoved { chat: self.chat, ids: replaced });
        }
        Ok(())
    }

    async fn steps(&mut self) -> Result<Ending, Halt> {
        let chats = self.chats.clone();
        let mut known_endpoint: Option<(Provider, Arc<Endpoint>)> = None;
        self.start_unlisted_servers(&store::chat(&chats.deps.db, self.chat).await?.0.switches).await?;
        let mut steps = 0;
        let mut amendments = 0;
        let mut was_cut = false;
        let mut summarises_early = true;
        while steps < MAX_STEPS {
            // The person may change the model and the switches between steps.
            let (chat, _) = store::chat(&chats.deps.db, self.chat).await?;
            let (provider, model) =
                chats.resolve(&chat.model).await.map_err(|error| Problem::of(ProblemKind::Model, error))?;
            let endpoint = match known_endpoint.take() {
                Some((known, endpoint)) if known == provider => endpoint,
                _ => {
                    self.quirks = Quirks::default();
                    Arc::new(self.unless_stopped(chats.endpoint(provider.clone())).await??)
                }
            };
            known_endpoint = Some((provider, endpoint.clone()));
            self.window.set_author(&endpoint.author(model));
            let session = chats.deps.sessions.of_chat(self.chat).await?;
            let toolset = chats.toolset(&session, &chat.switches, &self.window.refusals).await?;
            self.window.instructions = chats.instructions(&chat).await?;
            self.drop_unreadable_pdfs(&endpoint, model).await?;
            let mut request = self.request(&endpoint, model, &toolset);
            self.save_progress().await?;
            if summarises_early && amendments < MAX_AMENDMENTS && self.is_near_limit(&endpoint, model, &request).await?
            {
                match self.make_room(&endpoint, model, &request, &toolset, false).await {
                    Ok(true) => {
                        amendments += 1;
                        continue;
                    }
                    Ok(false) => {}
                    // The request may still fit. If the provider itself is at fault, that request will say so.
                    Err(Halt::Failed(_)) => summarises_early = false,
                    Err(Halt::Stopped) => return Err(Halt::Stopped),
                }
            }
            let known = self.history.len();
            let finish = match self.answer(&endpoint, &chat.model, model, &mut request, &toolset).await? {
                Ok(finish) => finish,
                Err(refusal) => {
                    if amendments == MAX_AMENDMENTS
                        || !self.amend(&refusal, &endpoint, model, &request, &toolset).await?
                    {
                        return Err(refusal.problem.into());
                    }
                    amendments += 1;
                    continue;
                }
            };
            steps += 1;
            amendments = 0;
            let has_calls =
                self.history.len() > known && self.run_calls(&endpoint, model, &toolset, &chat.title).await?;
            // A model that is told of a cut call can make a smaller one, but it gets one such chance in a row.
            let is_cut = finish == Finish::OutputLimit;
            if is_cut && (was_cut || !has_calls) {
                let hint = "Ask it to go on, or to answer in smaller parts.";
                return Err(Problem::new(
                    ProblemKind::OutputLimit,
                    "The model reached its limit for one answer.",
                    hint,
                )
                .into());
            }
            was_cut = is_cut;
            if let Finish::Withheld(reason) = finish {
                let message =
                    format!("The provider ended the answer early, giving the reason {}.", one_line(&reason, 100));
                return Err(Problem::new(ProblemKind::Other, message, "Retry, or put it another way.").into());
            }
            if !has_calls {
                return Ok(Ending::Answered);
            }
        }
        Ok(Ending::StepLimit { steps })
    }

    async fn unless_stopped<T>(&self, work: impl Future<Output = T>) -> Result<T, Halt> {
        self.stop.run_until_cancelled(work).await.ok_or(Halt::Stopped)
    }

    fn show(&self, phase: Phase) {
        self.chats.publish(ChatChange::Phase { chat: self.chat, phase });
    }

    async fn save_progress(&self) -> Result<()> {
        store::set_chat_progress(&self.chats.deps.db, self.chat, self.usage, &self.window).await?;
        self.chats.publish_chat(self.chat).await
    }

    /// Starts the servers whose tools are not known yet. The others start when one of their tools is called.
    async fn start_unlisted_servers(&mut self, switches: &Switches) -> Result<(), Halt> {
        let chats = &self.chats;
        let is_on = |server: &Arc<Server>| !switches.servers_off.contains(&server.name);
        // The desktop watches for changes to consent, so it only needs to reload. Other processes reconcile.
        if chats.deps.servers.is_long_running() {
            chats.deps.servers.reload().await?
        } else {
            chats.deps.servers.reconcile().await?
        }
        let session = chats.deps.sessions.of_chat(self.chat).await?;
        let usable: Vec<Arc<Server>> = chats.usable_servers(&session).into_iter().filter(is_on).collect();
        let wait = if chats.deps.servers.is_long_running() { SERVER_WAIT } else { Duration::MAX };
        let starts = futures::future::join_all(usable.iter().map(|server| server.list_once(&session, false)));
        // The result is ignored, because each server's state shows how its start went.
        drop(self.unless_stopped(tokio::time::timeout(wait, starts)).await?);
        let absence = |server: Arc<Server>| {
            let is_unlisted = server.status().facts.is_none();
            let why = match server.state_for(&session) {
                ServerState::Failed { .. } => "it failed to start or to keep running",
                ServerState::NeedsConsent => "you have not agreed to its launch settings",
                ServerState::SignIn => "it wants you to sign in",
                ServerState::Starting { .. } if is_unlisted => "it was still starting",
                ServerState::Asleep if is_unlisted && server.lacks_project(&session) => "it needs a project",
                _ => return None,
            };
            Some(format!("The model was not given the tools of {}, as {why}.", server.name))
        };
        self.window.absences = chats.deps.servers.all().into_iter().filter(is_on).filter_map(absence).collect();
        Ok(())
    }

    fn request(&mut self, endpoint: &Endpoint, model: &str, toolset: &Toolset) -> Request {
        let mut tools = toolset.definitions.clone();
        // Small models call `read_result` for no reason, so it waits until there is something to read.
        let has_reader = self.window.has_shortened(&self.history)
            || match tools.is_empty() {
                // Some services refuse a history of calls that comes with no tools.
                true => self.history.iter().any(|entry| entry.calls().next().is_some()),
                // Claude would lose its earlier thinking when the tool was added.
                false => endpoint.binds_reasoning() && model.contains("claude"),
            };
        if has_reader && !toolset.searching {
            tools.push(builtin::read_result());
        }
        let entries = self.window.prepare(&self.history, &tools, endpoint.binds_reasoning());
        Request { system: self.window.system(), entries, tools, quirks: self.quirks, ..Request::default() }
    }

    /// Leaves out what the provider complained of. Returns whether the next request will differ.
    async fn amend(
        &mut self,
        refusal: &Refusal,
        endpoint: &Endpoint,
        model: &str,
        request: &Request,
        toolset: &Toolset,
    ) -> Result<bool, Halt> {
        if refusal.problem.kind == ProblemKind::ContextFull {
            self.learn_context(endpoint, model).await?;
            self.window.budget.note_refusal(request.tokens(), refusal.context_named());
            return self.make_room(endpoint, model, request, toolset, true).await;
        }
        let refusals = &mut self.window.refusals;
        let reason = &refusal.problem.message;
        Ok(match refusal.culprit(&request.tools) {
            Some(Culprit::Tool(alias)) => {
                let Some(offered) = toolset.tools.get(&alias) else { return Ok(false) };
                let (name, definition_hash) = (offered.name.clone(), offered.tool.hash().to_owned());
                refusals.tools.push(RefusedTool { name, definition_hash, reason: refusal.complaint().to_owned() });
                true
            }
            Some(Culprit::SomeSchema) if !toolset.searching && !toolset.tools.is_empty() => {
                refusals.definitions = true;
                true
            }
            Some(Culprit::Reasoning) => self.window.drop_reasoning(&self.history),
            Some(Culprit::Images) => {
                self.window.drop_images(&self.history) || self.window.drop_pdfs(&self.history, reason)
            }
            Some(Culprit::Pdfs) => self.window.drop_pdfs(&self.history, reason),
            Some(Culprit::SomeSchema) | None => false,
        })
    }
}
