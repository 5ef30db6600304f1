//! Runs a chat from the terminal, one turn at a time.

use std::path::PathBuf;

use wicket_core::Host;
use wicket_core::api::{Chat, Draft, Ending, Message, Switches};

use super::transcript::Transcript;
use crate::exit::{Result, Stop};
use crate::inbox::{Inbox, next_change};
use crate::signals::Signals;
use crate::terminal::warn;

pub enum Turn {
    Say(Draft),
    /// Retries or continues the last turn, depending on how it ended.
    Retry,
}

pub struct Conversation<'a> {
    host: &'a Host,
    inbox: Inbox<'a>,
    /// The chat, which does not exist until its first message is sent.
    chat: Option<Chat>,
    prints_answers: bool,
    notices_shown: Vec<String>,
    /// The files and the instructions that go with the next message.
    paths: Vec<PathBuf>,
    instructions: Option<String>,
    /// A message that was refused before it was stored, which a retry sends.
    unsent: Option<Draft>,
    /// The project of each chat that begins here.
    project: Option<i64>,
}

impl<'a> Conversation<'a> {
    pub fn new(host: &'a Host, chat: Option<Chat>, prints_answers: bool) -> Self {
        Self {
            host,
            inbox: Inbox::new(host),
            chat,
            prints_answers,
            notices_shown: Vec::new(),
            paths: Vec::new(),
            instructions: None,
            unsent: None,
            project: None,
        }
    }

    pub async fn set_project(&mut self, project: i64) -> Result {
        self.project = Some(project);
        match &self.chat {
            Some(chat) => Ok(self.host.sessions.set_chat_project(chat.id, self.project).await?),
            None => Ok(()),
        }
    }

    pub fn has_keyboard(&mut self) -> bool {
        self.inbox.keyboard().is_some()
    }

    /// Reads the next message. Returns `None` when the person ends the input.
    pub async fn read_message(&mut self) -> Option<Draft> {
        self.inbox.keyboard()?.message("\n>").await
    }

    /// Adds files to the next message. It checks them now, so that nobody writes a message in vain.
    pub async fn attach(&mut self, paths: Vec<PathBuf>) -> Result {
        let draft = Draft { paths: [self.paths.clone(), paths].concat(), ..Draft::default() };
        if !draft.paths.is_empty() {
            self.host.chats.check_attachments(self.chat.as_ref().map(|chat| chat.model.clone()), &draft).await?;
        }
        self.paths = draft.paths;
        Ok(())
    }

    pub fn detach(&mut self) {
        self.paths.clear();
    }

    pub async fn set_instructions(&mut self, text: String) -> Result {
        match &self.chat {
            Some(chat) => self.host.chats.set_chat_instructions(chat.id, text).await?,
            None => self.instructions = Some(text),
        }
        Ok(())
    }

    pub fn has_unsent(&self) -> bool {
        self.unsent.is_some()
    }

    pub fn start_new_chat(&mut self) {
        self.chat = None;
        self.notices_shown.clear();
    }

    pub fn introduction(&self) -> String {
        match &self.chat {
            Some(chat) => format!("Going on with \"{}\" on {}.", chat.title, chat.model),
            None => format!("New chat with {}.", self.host.snapshot().chat.default_model.unwrap_or_default()),
        }
    }

    /// Sets the chat's model. With `None` it only checks that there is one, so that nobody writes a message in vain.
    pub async fn choose_model(&mut self, model: Option<String>) -> Result {
        let state = self.host.snapshot().chat;
        match (model, &mut self.chat) {
            _ if state.providers.is_empty() => Err(Stop::usage("There is no provider of models yet.")
                .hint("`wicket provider add NAME --kind KIND` adds one.")),
            (Some(model), Some(chat)) => {
                self.host.chats.set_chat_model(chat.id, model).await?;
                *chat = self.host.chats.get_chat(chat.id).await?;
                Ok(())
            }
            (Some(model), None) => Ok(self.host.chats.choose_model(model).await?),
            (None, None) if state.default_model.is_none() => Err(Stop::usage("No model has been chosen yet.")
                .hint("Pass --model PROVIDER/MODEL. `wicket provider models NAME` lists them.")),
            (None, _) => Ok(()),
        }
    }

    /// Shows a turn to its end, and returns the chat and the model's new messages. A signal stops the turn.
    pub async fn take(&mut self, turn: Turn, signals: &mut Signals) -> Result<(Chat, Vec<Message>)> {
        let host = self.host;
        let earlier = match &self.chat {
            Some(chat) => host.chats.chat_messages(chat.id, None, 1).await?.pop().map_or(0, |message| message.id),
            None => 0,
        };
        let id = self.begin(turn).await?;
        let mut transcript = Transcript::new(id, earlier, self.prints_answers);
        let followed = signals.race(self.follow(id, &mut transcript)).await;
        self.inbox.clear_progress();
        if followed.is_err() {
            host.chats.stop_turn(id).await?;
            transcript.break_off();
        }
        let chat = self.chat.insert(host.chats.turn_finished(id).await?).clone();
        followed?;
        for notice in &chat.notices {
            if !self.notices_shown.contains(notice) {
                warn(notice);
                self.notices_shown.push(notice.clone());
            }
        }
        Ok((chat, transcript.into_messages()))
    }

    /// Begins the turn with the waiting files. A message that is refused is kept, and so are they.
    async fn begin(&mut self, turn: Turn) -> Result<i64> {
        if let Turn::Say(draft) = turn {
            self.unsent = Some(draft);
        }
        let Some(draft) = self.unsent.clone() else { return self.send(Turn::Retry).await };
        let draft = Draft { paths: self.paths.clone(), instructions: self.instructions.clone(), ..draft };
        let id = self.send(Turn::Say(draft)).await?;
        self.unsent = None;
        self.instructions = None;
        self.detach();
        Ok(id)
    }

    async fn send(&mut self, turn: Turn) -> Result<i64> {
        let host = self.host;
        let Some(chat) = &self.chat else {
            let Turn::Say(draft) = turn else { return Err(Stop::usage("There is no turn to try again.")) };
            let draft = Draft { project: self.project, ..draft };
            return Ok(self.chat.insert(host.chats.start_chat(None, Switches::default(), draft).await?).id);
        };
        match (turn, &chat.ending) {
            (Turn::Say(draft), _) => host.chats.send_message(chat.id, draft).await?,
            (Turn::Retry, Some(Ending::StepLimit { .. })) => host.chats.continue_turn(chat.id).await?,
            (Turn::Retry, _) => host.chats.retry_turn(chat.id).await?,
        }
        Ok(chat.id)
    }

    /// Shows a turn until it ends. One loop prints the answer and asks the questions, so that they never interleave.
    async fn follow(&mut self, id: i64, transcript: &mut Transcript) -> Result {
        let session = self.host.sessions.of_chat(id).await?;
        let mut was_paused = false;
        loop {
            let (snapshot, mut events) = self.host.subscribe();
            let turn = snapshot.chat.turns.iter().find(|turn| turn.chat == id);
            self.inbox.clear_progress();
            transcript.catch_up(self.host, turn).await?;
            if turn.is_none() {
                return transcript.end_line().await;
            }
            if !std::mem::replace(&mut was_paused, session.is_paused()) && was_paused {
                transcript.end_line().await?;
                warn(&format!("This chat is paused, so its calls wait for `wicket session resume {}`.", session.id));
            }
            if !snapshot.questions.is_empty() {
                transcript.end_line().await?;
            }
            if !self.inbox.answer_next(&snapshot).await? {
                next_change(&mut events).await;
            }
        }
    }
}
