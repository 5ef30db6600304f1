//! The chat, against scripted providers and real or misbehaving servers.

mod attachments;
mod context_size;
mod corpus;
mod destinations;
mod dialects;
mod failures;
mod files;
mod instructions;
mod interruptions;
mod library;
mod local_model;
mod long_chats;
mod providers;
mod reasoning;
mod responses;
mod results;
mod sampling;
pub mod scripted;
mod tools;
mod turns;
mod verdicts;

use std::ops::Deref;

use base64::Engine;

use self::scripted::{Step, *};
use crate::support::*;

/// `test_in!(FORMATS: name)` makes a test of `async fn name(format: Format)` for each of the formats.
macro_rules! test_in {
    (all: $test:ident) => {
        test_in!($test, anthropic Anthropic, openai Openai, compatible Compatible, deepseek Deepseek, gemini_as_openai GeminiAsOpenai, gemini Gemini, ollama Ollama);
    };
    (each_adapter: $test:ident) => { test_in!($test, anthropic Anthropic, openai Openai, compatible Compatible, gemini Gemini, ollama Ollama); };
    ($test:ident, $($name:ident $format:ident),*) => {
        mod $test {
            $(
                #[tokio::test]
                async fn $name() {
                    super::$test(crate::chat::Format::$format).await
                }
            )*
        }
    };
}
use test_in;

const MODEL: &str = "script/large";

/// An app with one scripted provider and one fixture server.
struct Talk {
    rig: Rig,
    model: Scripted,
}

impl Deref for Talk {
    type Target = Rig;

    fn deref(&self) -> &Rig {
        &self.rig
    }
}

impl Talk {
    /// Every call asks.
    async fn asking(format: Format) -> Self {
        Self::with_script(format, Script::default()).await
    }

    /// A rule allows every call.
    async fn allowing(format: Format) -> Self {
        Self::with_tools(format, []).await
    }

    /// The same, with more tools. They echo their arguments.
    async fn with_tools(format: Format, tools: impl IntoIterator<Item = Value>) -> Self {
        let extra_tools = tools.into_iter().map(|tool| tool.to_string()).collect();
        let talk = Self::with_script(format, Script { extra_tools, ..Script::default() }).await;
        talk.add_rule(RuleEffect::Allow, SERVER.into(), None).await.unwrap();
        talk
    }

    async fn with_script(format: Format, script: Script) -> Self {
        let (rig, model) = (Rig::scripted(Wire::LegacyHttp, script).await, Scripted::listen(format).await);
        rig.chats.add_provider(model.draft("script")).await.unwrap();
        Self { rig, model }
    }

    async fn restart(&mut self) {
        self.shutdown().await;
        self.rig.app = App::start(&self.sandbox).await;
    }

    /// Starts a chat, and does not wait.
    async fn open_chat(&self, words: &str, steps: impl IntoIterator<Item = Step>) -> i64 {
        self.model.script(steps);
        self.chats.start_chat(Some(MODEL.into()), Switches::default(), draft(words)).await.unwrap().id
    }

    /// Waits for the end of a turn in which no request broke a rule.
    async fn ending(&self, chat: i64) -> Ending {
        let chat = within("the turn to end", self.chats.turn_finished(chat)).await.unwrap();
        assert_eq!(self.model.take_violations(), [""; 0]);
        chat.ending.expect("the turn has ended")
    }

    async fn answered(&self, chat: i64) {
        assert_eq!(self.ending(chat).await, Ending::Answered);
    }

    async fn problem(&self, chat: i64) -> Problem {
        match self.ending(chat).await {
            Ending::Failed { problem } => problem,
            ending => panic!("the turn did not fail: {ending:?}"),
        }
    }

    /// Runs a new chat to its answer.
    async fn chat(&self, words: &str, steps: impl IntoIterator<Item = Step>) -> i64 {
        let chat = self.open_chat(words, steps).await;
        self.answered(chat).await;
        chat
    }

    /// Runs one more turn to its answer, and gives its last request.
    async fn go_on(&self, chat: i64, steps: impl IntoIterator<Item = Step>) -> Seen {
        self.model.script(steps);
        self.chats.send_message(chat, draft("Go on.")).await.unwrap();
        self.answered(chat).await;
        self.model.last()
    }

    async fn messages(&self, chat: i64) -> Vec<Message> {
        self.chats.chat_messages(chat, None, 1_000).await.unwrap()
    }

    async fn blocks(&self, chat: i64) -> Vec<Block> {
        self.messages(chat).await.into_iter().flat_map(|message| message.blocks).collect()
    }

    async fn texts(&self, chat: i64) -> Vec<String> {
        let text = |block| if let Block::Text { text } = block { Some(text) } else { None };
        self.blocks(chat).await.into_iter().filter_map(text).collect()
    }

    async fn cards(&self, chat: i64) -> Vec<ToolCard> {
        let card = |block| if let Block::Tool { card } = block { Some(*card) } else { None };
        self.blocks(chat).await.into_iter().filter_map(card).collect()
    }

    /// Waits until the streaming message has this many blocks, and gives it.
    async fn streamed(&self, blocks: usize) -> Message {
        let is_wanted = |message: &Message| message.role == Role::Assistant && message.blocks.len() == blocks;
        self.wait_for("the stream", |snapshot| snapshot.chat.turns.into_iter().next()?.message.filter(is_wanted)).await
    }

    fn calls_received(&self) -> usize {
        self.journal().requests("tools/call").len()
    }
}

fn draft(text: &str) -> Draft {
    Draft::typed(text)
}

#[track_caller]
fn gate_call(card: &ToolCard) -> &Call {
    match &card.state {
        CardState::Call { call, .. } => call,
        state => panic!("the call did not reach the gate: {state:?}"),
    }
}

/// The start of a PNG with sides this long, padded to `bytes`.
fn png(side: u32, bytes: usize) -> String {
    let mut png = [&b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"[..], &side.to_be_bytes(), &side.to_be_bytes()].concat();
    png.resize(bytes, 0);
    base64::prelude::BASE64_STANDARD.encode(png)
}

/// A call that has the fixture reply with this result.
fn returning(result: Value) -> Piece {
    call("fix__raw", base64_argument(result.to_string()))
}
