//! Streams one answer from the model: publishes and stores it as it arrives, and checks it once it has ended.

use std::collections::HashSet;
use std::time::Duration;

use tokio::sync::watch;
use tokio::time::{Instant, sleep, sleep_until};
use tokio_util::sync::CancellationToken;
use wicket_base::Result;
use wicket_models::names;
use wicket_models::problem::{Problem, ProblemKind};
use wicket_models::provider::{Endpoint, Finish, Refusal, Reply, Request};
use wicket_models::transcript::{Entry, MessageState, Role, Target, ToolCall, ToolResult, portable_id};

use super::{Halt, Turn};
use crate::chat::changes::ChatChange;
use crate::chat::store;
use crate::toolset::Toolset;
use crate::toolset::builtin::ToolIntent;

const SHOW_INTERVAL: Duration = Duration::from_millis(33);
/// How often a streaming answer is saved, which is the most that a crash can lose.
const SAVE_INTERVAL: Duration = Duration::from_millis(500);

impl Turn {
    /// Adds the answer to the history, if any of it came. The inner error is a request that yielded nothing.
    pub(super) async fn answer(
        &mut self,
        endpoint: &Endpoint,
        label: &str,
        model: &str,
        request: &mut Request,
        toolset: &Toolset,
    ) -> Result<Result<Finish, Refusal>, Halt> {
        let mut entry = Entry::new(Role::Assistant, Vec::new());
        entry.state = MessageState::Streaming;
        entry.model = Some(label.into());
        entry.author = Some(endpoint.author(model));
        let reply = watch::Sender::new(Reply::default());
        let over = CancellationToken::new();
        let asking = async {
            let _over = over.drop_guard_ref();
            self.unless_stopped(endpoint.answer(model, request, &reply, &|state| self.show(state.into()))).await
        };
        let (asked, shown) = tokio::join!(asking, self.follow(reply.subscribe(), &over, &mut entry, toolset));
        self.quirks = request.quirks;
        let Reply { parts, usage, finish } = reply.send_replace(Reply::default());
        if let Some(usage) = usage {
            self.usage += usage;
            self.window.budget.note_answer(request.tokens(), usage.input);
        }
        let finish = finish.unwrap_or(Finish::Done);
        if parts.is_empty() {
            let silence =
                Problem::new(ProblemKind::Other, "The model answered with nothing.", "Retry, or pick another model.");
            let has_spoken = self
                .history
                .iter()
                .rfind(|entry| !entry.parts.is_empty())
                .is_some_and(|last| last.role == Role::Assistant);
            return match asked? {
                // An empty answer is an error, unless it follows a tool result, where it means that the work is done.
                Ok(()) if matches!(finish, Finish::Done | Finish::Unexplained) && !has_spoken => Err(silence.into()),
                asked => Ok(asked.map(|()| finish)),
            };
        }
        entry.parts = parts;
        entry.usage = usage;
        self.identify_calls(&mut entry, toolset);
        // The calls of an answer that reached the limit are judged one by one, so only one without calls is cut.
        let is_cut = finish == Finish::OutputLimit && entry.calls().next().is_none();
        if matches!(asked, Ok(Ok(()))) && shown.is_ok() && !is_cut && !matches!(finish, Finish::Withheld(_)) {
            entry.state = MessageState::Complete;
        } else {
            entry.break_off();
        }
        self.save(&mut entry).await?;
        self.show_whole(&entry).await?;
        self.history.push(entry);
        shown?;
        asked?.map_err(|refusal| refusal.problem)?;
        Ok(Ok(finish))
    }

    /// Copies the reply into `entry` as it grows, until it is `over`.
    async fn follow(
        &self,
        mut reply: watch::Receiver<Reply>,
        over: &CancellationToken,
        entry: &mut Entry,
        toolset: &Toolset,
    ) -> Result<()> {
        let mut save_at = None;
        loop {
            tokio::select! {
                biased;
                () = over.cancelled() => return Ok(()),
                () = sleep_until(save_at.unwrap_or_else(Instant::now)), if save_at.is_some() => {
                    self.save(entry).await?;
                    save_at = None;
                }
                _ = reply.changed() => {
                    if self.catch_up(&mut reply, entry, toolset).await? {
                        save_at.get_or_insert(Instant::now() + SAVE_INTERVAL);
                        over.run_until_cancelled(sleep(SHOW_INTERVAL)).await;
                    }
                }
            }
        }
    }

    /// Publishes what is new in the reply. Returns whether any of the answer has arrived.
    async fn catch_up(&self, reply: &mut watch::Receiver<Reply>, entry: &mut Entry, toolset: &Toolset) -> Result<bool> {
        let chat = self.chat;
        let message = entry.id;
        let known = entry.parts.len();
        for (index, part) in reply.borrow_and_update().parts.iter().enumerate() {
            let Some(shown) = entry.parts.get_mut(index) else {
                entry.parts.push(part.clone());
                continue;
            };
            let text = part.streamed()[shown.streamed().len()..].to_owned();
            shown.native.clone_from(&part.native);
            if !text.is_empty() {
                shown.append(&text);
                self.chats.publish(ChatChange::Delta { chat, message, index, text });
            }
        }
        for call in entry.calls_mut() {
            call.target = as_written(call, toolset);
        }
        if known == 0 && !entry.parts.is_empty() {
            self.save(entry).await?;
            self.show_whole(entry).await?;
        } else {
            for index in known..entry.parts.len() {
                self.show_part(entry, index).await?;
            }
        }
        Ok(!entry.parts.is_empty())
    }

    async fn save(&self, entry: &mut Entry) -> Result<()> {
        store::save_entry(&self.chats.deps.db, self.chat, entry).await
    }

    async fn show_whole(&self, entry: &Entry) -> Result<()> {
        self.chats
            .publish(ChatChange::Message { chat: self.chat, message: Box::new(self.chats.message(entry).await?) });
        Ok(())
    }

    pub(super) async fn show_part(&self, entry: &Entry, index: usize) -> Result<()> {
        let block = Box::new(self.chats.block(&entry.parts[index]).await?);
        self.chats.publish(ChatChange::Block { chat: self.chat, message: entry.id, index, block });
        Ok(())
    }

    /// Finds each call's real tool, and gives it an id and a name that can be sent back.
    fn identify_calls(&self, entry: &mut Entry, toolset: &Toolset) {
        let mut ids: HashSet<String> = self.history.iter().flat_map(Entry::calls).map(|call| call.id.clone()).collect();
        for call in entry.calls_mut() {
            if call.id.is_empty() || !ids.insert(call.id.clone()) {
                call.id = portable_id(&uuid::Uuid::new_v4().to_string());
            }
            match toolset.interpret(call) {
                Ok(ToolIntent::Call(target)) => call.target = Some(target),
                Ok(_) => {}
                Err(why) => {
                    call.target = as_written(call, toolset);
                    call.set_result(self.chats.deps.secrets.masks.apply(ToolResult::error(why)));
                }
            }
            call.name = names::portable(&call.name);
        }
    }
}

/// Returns the target of a call whose arguments are unfinished or broken, so that its card can name the tool.
fn as_written(call: &ToolCall, toolset: &Toolset) -> Option<Target> {
    toolset
        .tools
        .get(&call.name)
        .map(|offered| Target { name: offered.name.clone(), arguments: call.arguments.clone() })
}
