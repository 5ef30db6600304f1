//! Runs the calls of one answer concurrently, and gives each exactly one result.

use std::collections::HashMap;

use tokio::sync::{Mutex, Semaphore};
use wicket_base::error::FieldError;
use wicket_base::{Result, json};
use wicket_models::names::ToolName;
use wicket_models::provider::Endpoint;
use wicket_models::results;
use wicket_models::results::Source;
use wicket_models::transcript::{Entry, Target, ToolCall, ToolResult};

use super::{Halt, Turn};
use crate::chat::changes::Phase;
use crate::chat::{call_results, store};
use crate::gate::types::{CallRequest, RunStart};
use crate::gate::{Caller, explain_invalid_arguments};
use crate::toolset::Toolset;
use crate::toolset::builtin::{Read, ToolIntent};

/// This is well below the number of questions that may wait from one server.
const MAX_PARALLEL_CALLS: usize = 8;
/// How many bytes `read_result` shows before a match.
const LEAD_IN: usize = 500;

/// What the calls of one answer share.
struct Batch<'a> {
    turn: &'a Turn,
    toolset: &'a Toolset,
    title: &'a str,
    entry: Mutex<Entry>,
    slots: Semaphore,
    /// Calls to one tool are decided in order, so that "Allow for this chat" covers those that follow.
    queues: HashMap<ToolName, Mutex<()>>,
}

impl Turn {
    /// Runs the latest answer's calls. Returns whether there were any, so that the model has results to read.
    pub(super) async fn run_calls(
        &mut self,
        endpoint: &Endpoint,
        model: &str,
        toolset: &Toolset,
        title: &str,
    ) -> Result<bool, Halt> {
        let Some(entry) = self.history.pop_if(|entry| entry.calls().count() > 0) else {
            return Ok(false);
        };
        self.show(Phase::Calling);
        // A result's first page must fit the context. After Stop, each call below still gets its result.
        drop(self.learn_context(endpoint, model).await);
        let open = entry.parts.iter().enumerate().filter_map(|(index, part)| Some((index, part.call()?.clone())));
        let open: Vec<(usize, ToolCall)> = open.filter(|(_, call)| call.result.is_none()).collect();
        let targets = open.iter().filter_map(|(_, call)| call.target.as_ref());
        let queues = targets.map(|target| (target.name.clone(), Mutex::new(()))).collect();
        let batch = Batch {
            turn: self,
            toolset,
            title,
            entry: Mutex::new(entry),
            slots: Semaphore::new(MAX_PARALLEL_CALLS),
            queues,
        };
        let saved = futures::future::join_all(open.iter().map(|(index, call)| batch.run(*index, call))).await;
        let entry = batch.entry.into_inner();
        self.history.push(entry);
        saved.into_iter().collect::<Result<()>>()?;
        if self.stop.is_cancelled() { Err(Halt::Stopped) } else { Ok(true) }
    }
}

impl Batch<'_> {
    async fn run(&self, index: usize, call: &ToolCall) -> Result<()> {
        let result = match self.toolset.interpret(call) {
            Ok(ToolIntent::Call(target)) => self.through_gate(index, target).await,
            Ok(ToolIntent::Search(search)) => self.search(&search.query).await,
            Ok(ToolIntent::Read(read)) => self.read(read).await,
            Err(why) => Ok(ToolResult::error(why)),
        };
        let result =
            self.turn.chats.deps.secrets.masks.apply(result.unwrap_or_else(|error| self.error(&error.message)));
        self.update(index, |call| call.set_result(result)).await
    }

    /// Makes an error result of at most one page.
    fn error(&self, text: &str) -> ToolResult {
        ToolResult::error(self.turn.chats.deps.secrets.masks.data(text).excerpt(results::PAGE).into_inner())
    }

    async fn update(&self, index: usize, change: impl FnOnce(&mut ToolCall)) -> Result<()> {
        let mut entry = self.entry.lock().await;
        entry.parts[index].call_mut().map(change);
        store::save_entry(&self.turn.chats.deps.db, self.turn.chat, &mut entry).await?;
        self.turn.show_part(&entry, index).await
    }

    async fn through_gate(&self, index: usize, Target { name, arguments }: Target) -> Result<ToolResult> {
        let chats = &self.turn.chats;
        let stop = &self.turn.stop;
        let session = chats.deps.sessions.of_chat(self.turn.chat).await?;
        // Everything slow happens here, where it can be cancelled, since `begin` must not be dropped once it may have
        // sent the call.
        let get_ready = async {
            let place = self.queues[&name].lock().await;
            let slot = self.slots.acquire().await;
            chats.deps.servers.get(&name.server)?.connect_for(&session).await?.catalog(false).await?;
            Result::<_>::Ok((place, slot))
        };
        let ready = stop.run_until_cancelled(get_ready).await.filter(|_| !stop.is_cancelled());
        let Some((place, _slot)) = ready.transpose()? else {
            return Ok(ToolResult::error("The call did not run, as the person stopped the turn."));
        };
        let caller = Caller::Chat { id: self.turn.chat, title: self.title.to_owned(), session };
        let request = CallRequest::checked(name.server.clone(), name.tool.clone(), arguments);
        let id = match chats.deps.gate.begin(caller, request).await? {
            RunStart::Started { call } => call,
            RunStart::Invalid { errors } => return Ok(self.invalid(&name, &errors)),
        };
        if let Err(error) = self.update(index, |call| call.call = Some(id)).await {
            tracing::warn!("a call could not be tied to its chat: {error}");
        }
        let follow = async {
            self.turn.chats.deps.gate.decided(id).await;
            drop(place);
            chats.deps.gate.finished(id).await
        };
        let detail = match stop.run_until_cancelled(follow).await {
            Some(detail) => detail?,
            None => {
                chats.deps.gate.cancel(id);
                chats.deps.gate.finished(id).await?
            }
        };
        Ok(call_results::first_page(&chats.deps.secrets.masks, &detail, self.turn.window.budget.page()))
    }

    /// Tells the model why its arguments are invalid. The schema is included if the model was not given the definition.
    fn invalid(&self, name: &ToolName, errors: &[FieldError]) -> ToolResult {
        let mut text = explain_invalid_arguments(errors);
        if let Some(offered) =
            self.toolset.tools.values().find(|offered| self.toolset.searching && offered.name == *name)
        {
            text += &format!("\nSchema: {}", json::text(&offered.portable().schema));
        }
        self.error(&text)
    }

    async fn search(&self, query: &str) -> Result<ToolResult> {
        let deps = &self.turn.chats.deps;
        let index = deps.search.index_for(&*deps.sessions.of_chat(self.turn.chat).await?).await?;
        Ok(ToolResult::text(self.toolset.search(&index, query)))
    }

    /// Runs `read_result`. A model may read only this chat's results, since the record also holds other chats and the
    /// person's own runs.
    async fn read(&self, Read { call, attachment, offset, find }: Read) -> Result<ToolResult> {
        let deps = &self.turn.chats.deps;
        let history = &self.turn.history;
        let call = call.filter(|id| history.iter().flat_map(Entry::calls).any(|call| call.call == Some(*id)));
        let attached = history.iter().flat_map(Entry::attachments).find(|it| Some(&it.id) == attachment.as_ref());
        let (source, text) = match (attached, call) {
            (Some(attached), _) => (Source::Attachment(&attached.id), attached.messages[0].1.clone()),
            (None, Some(id)) => {
                (Source::Call(id), call_results::whole(&deps.secrets.masks, &deps.calls.call(id).await?).text)
            }
            (None, None) => {
                return Ok(ToolResult::error("This chat has no result like that. Use what a shortened one says."));
            }
        };
        let mut start = text.floor_char_boundary(offset.unwrap_or_default());
        if let Some(wanted) = find {
            let Some(found) = text[start..].find(&wanted) else {
                return Ok(ToolResult::text(format!("That text is not in the result after byte {start}.")));
            };
            start += found.saturating_sub(LEAD_IN);
        }
        Ok(ToolResult::text(match results::page(&text, source, start, self.turn.window.budget.page()) {
            page if page.trim().is_empty() => format!("There is no more. The result has {} bytes.", text.len()),
            page => page,
        }))
    }
}
