//! `wicket chat`: one message and its answer, or a conversation on the terminal.

mod conversation;
mod transcript;

use std::io::IsTerminal;
use std::path::PathBuf;

use clap::Args;
use serde_json::json;
use wicket_base::paths::expand_home;
use wicket_core::Host;
use wicket_core::api::{Chat, Draft, Ending, ProblemKind};

use self::conversation::{Conversation, Turn};
use super::Format;
use crate::exit::{Result, Status, Stop};
use crate::signals::Signals;
use crate::terminal::{Tone, note, one_line, print_json, read_stdin};
use crate::{session, starting};

const HELP: &str = "\
/retry         Try the last turn again, or let it go on
/attach FILE   Send a file with the next message; /detach takes it back
/model MODEL   Go on with another model
/new           Start a new chat
/exit          Leave; so does Ctrl+D
Ctrl+C stops an answer. A \\ at the end of a line continues the message.";

#[derive(Args)]
pub struct ChatCommand {
    /// The message [default: read it from stdin, or on a terminal start a conversation]
    text: Vec<String>,
    /// Use this model, and make it the default
    #[arg(short, long, value_name = "PROVIDER/MODEL")]
    model: Option<String>,
    /// Send a text file, an image or a PDF with the message; repeat it for more
    #[arg(short, long, value_name = "FILE", conflicts_with = "retry")]
    attach: Vec<PathBuf>,
    /// Set this chat's standing instructions, in place of its earlier ones
    #[arg(long, value_name = "TEXT")]
    instructions: Option<String>,
    #[command(flatten)]
    project: starting::InProject,
    /// Go on with the latest chat
    #[arg(short = 'c', long = "continue")]
    resume: bool,
    /// Try the latest chat's last turn again, or let it go on past the step limit
    #[arg(long, conflicts_with = "text")]
    retry: bool,
    #[command(flatten)]
    format: Format,
}

impl ChatCommand {
    pub async fn run(self, host: &Host, signals: &mut Signals) -> Result {
        session::servers(host)?;
        let project = self.project.find(host)?;
        let chat = if self.resume || self.retry { Some(latest(host).await?) } else { None };
        let mut conversation = Conversation::new(host, chat, !self.format.json);
        conversation.choose_model(self.model).await?;
        if let Some(project) = project {
            conversation.set_project(project.id).await?;
        }
        signals.race(conversation.attach(self.attach)).await?;
        if let Some(text) = self.instructions {
            conversation.set_instructions(text).await?;
        }
        let turn = match self.text.join(" ") {
            _ if self.retry => Turn::Retry,
            text if !self.text.is_empty() => Turn::Say(Draft::typed(text)),
            _ if !std::io::stdin().is_terminal() => Turn::Say(Draft::piped(signals.race(read_stdin("message")).await?)),
            _ if self.format.json || !conversation.has_keyboard() => {
                return Err(Stop::usage("There is no message to send.").hint("Give it as an argument, or pipe it in."));
            }
            _ => return converse(conversation, signals).await,
        };
        let (chat, messages) = conversation.take(turn, signals).await?;
        if self.format.json {
            print_json(&json!({ "chat": chat, "messages": messages })).await?;
        }
        ending(&chat, "`wicket chat --retry`")
    }
}

async fn latest(host: &Host) -> Result<Chat> {
    let hit = host.chats.list_chats(String::new(), 0, 1).await?.pop();
    hit.map(|hit| hit.chat)
        .ok_or_else(|| Stop::usage("There is no chat to go on with.").hint("`wicket chat` starts one."))
}

async fn converse(mut conversation: Conversation<'_>, signals: &mut Signals) -> Result {
    note(Tone::Dim.on_stderr(format!("{} /help lists commands.", one_line(&conversation.introduction()))));
    while let Some(draft) = signals.race(async { Ok(conversation.read_message().await) }).await? {
        let turn = match draft.text.split_whitespace().collect::<Vec<_>>()[..] {
            [] => continue,
            ["/exit" | "/quit"] => break,
            ["/retry"] => Turn::Retry,
            ["/new"] => {
                conversation.start_new_chat();
                note(one_line(&conversation.introduction()));
                continue;
            }
            ["/attach", _, ..] => {
                let paths = typed_paths(draft.text.trim().trim_start_matches("/attach").trim());
                match conversation.attach(paths).await {
                    Ok(()) => note("Attached to your next message."),
                    Err(stop) => stop.print(),
                }
                continue;
            }
            ["/detach"] => {
                conversation.detach();
                note("No file goes with your next message.");
                continue;
            }
            ["/model", model] => {
                match conversation.choose_model(Some(model.to_owned())).await {
                    Ok(()) => note(one_line(&conversation.introduction())),
                    Err(stop) => stop.print(),
                }
                continue;
            }
            [word] if word.strip_prefix('/').is_some_and(|name| name.chars().all(char::is_alphabetic)) => {
                note(HELP);
                continue;
            }
            _ => Turn::Say(draft),
        };
        match conversation.take(turn, signals).await.and_then(|(chat, _)| ending(&chat, "/retry")) {
            Ok(()) => {}
            Err(stop) if stop.status == Status::Interrupted => note("Stopped."),
            Err(stop) if stop.status == Status::Terminated => return Err(stop),
            Err(stop) => stop.print(),
        }
        if conversation.has_unsent() {
            note("Your message is kept, and /retry sends it.");
        }
    }
    Ok(())
}

/// Reads one path as it was typed, or else the paths that a terminal writes when files are dropped on it.
fn typed_paths(text: &str) -> Vec<PathBuf> {
    let whole = expand_home(text);
    let words: Vec<PathBuf> = shell_words::split(text).iter().flatten().map(|word| expand_home(word)).collect();
    let are_paths = words.len() == 1 || words.iter().any(|word| word.exists());
    if are_paths && !whole.exists() { words } else { vec![whole] }
}

/// Turns the way that a turn ended into the command's result. `retry` is what the person types to try again.
fn ending(chat: &Chat, retry: &str) -> Result {
    Err(match &chat.ending {
        Some(Ending::Answered) => return Ok(()),
        Some(Ending::StepLimit { steps }) => {
            Stop::new(Status::Failed, format!("The model has taken {steps} steps and has not finished."))
                .hint(format!("{retry} lets it go on."))
        }
        Some(Ending::Failed { problem }) => {
            let status = match problem.kind {
                ProblemKind::RateLimit | ProblemKind::Overloaded | ProblemKind::Unreachable | ProblemKind::Cut => {
                    Status::Unreachable
                }
                _ => Status::Failed,
            };
            Stop::new(status, &problem.message).hint(format!("{} The chat is saved: {retry} asks again.", problem.hint))
        }
        Some(Ending::Stopped) | None => Stop::new(Status::Failed, "The turn was stopped before its end."),
    })
}
