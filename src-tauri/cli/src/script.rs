//! Reaches the process that holds a script's session, and starts one if there is none.

use std::time::Duration;

use serde::Serialize;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::process::Child;
use wicket_base::Home;
use wicket_core::api::{AppLink, FieldError, ScriptCall, ScriptReply};
use wicket_core::socket::{Hello, Stream};
use wicket_core::{Host, socket};

use crate::exit::{Result, Status, Stop};
use crate::terminal::{note, one_line};
use crate::window;

const START_LIMIT: Duration = Duration::from_secs(45);
const POLL_INTERVAL: Duration = Duration::from_millis(25);
/// A background process may exit just as a command connects, or lose its socket to another that starts with it.
const MAX_STARTS: u32 = 5;

/// A connection to the process that holds the session.
pub struct Holder {
    stream: BufReader<Stream>,
    /// Why an `--answer` did not fit its form.
    pub rejected: Option<Vec<FieldError>>,
}

fn unreachable(why: impl std::fmt::Display) -> Stop {
    Stop::new(Status::Failed, format!("No Wicket process could hold the session, as {why}."))
}

impl Holder {
    /// Opens the session, or joins it. Returns the input schema of the tool to call.
    pub async fn open(host: &Host, call: ScriptCall) -> Result<(Self, String)> {
        let home = Home::from_env()?;
        let held = host.sessions.find_script(&call.name).await?.and_then(|session| session.link);
        let hello = Hello::Script(call);
        if held != Some(AppLink::Headless)
            && let Ok(stream) = window::reach(&home).await
        {
            return Self::greet(stream, &hello).await?.ok_or_else(|| {
                unreachable("the desktop closed the connection").hint("Quit Wicket, open it again, and retry.")
            });
        }
        let reached = tokio::time::timeout(START_LIMIT, reach_background(&home)).await;
        let stream = reached.map_err(|_| unreachable("the background process did not answer"))??;
        if let Some(opened) = Self::greet(stream, &hello).await? {
            return Ok(opened);
        }
        // The process was about to exit. No call has been sent, so it is safe to begin again.
        let stream = reach_background(&home).await?;
        Self::greet(stream, &hello).await?.ok_or_else(|| unreachable("the background process closed the connection"))
    }

    async fn greet(stream: Stream, hello: &Hello) -> Result<Option<(Self, String)>> {
        let mut holder = Self { stream: BufReader::new(stream), rejected: None };
        Ok(match holder.exchange(hello).await? {
            Some(ScriptReply::Schema(schema)) => Some((holder, schema)),
            _ => None,
        })
    }

    /// Sends a message and returns its reply, or `None` if the connection closed first. Notes are printed meanwhile.
    pub async fn exchange(&mut self, message: &impl Serialize) -> Result<Option<ScriptReply>> {
        // If the holder has gone, the read below says so.
        let _ = self.stream.write_all((wicket_base::json::text(message) + "\n").as_bytes()).await;
        loop {
            let mut line = String::new();
            let read = self.stream.read_line(&mut line).await;
            match read.ok().and_then(|_| serde_json::from_str(&line).ok()) {
                Some(ScriptReply::Note(text)) => note(one_line(&text)),
                Some(ScriptReply::Rejected(errors)) => self.rejected = Some(errors),
                Some(ScriptReply::Failed(error)) => return Err(error.into()),
                reply => return Ok(reply),
            }
        }
    }
}

async fn reach_background(home: &Home) -> Result<Stream> {
    let mut process: Option<Child> = None;
    let mut starts = 0;
    loop {
        if let Ok(stream) = socket::connect_to_background(home).await {
            return Ok(stream);
        }
        if process.as_mut().is_none_or(|process| process.try_wait().is_ok_and(|status| status.is_some())) {
            starts += 1;
            if starts > MAX_STARTS {
                return Err(unreachable("the background process keeps failing").hint("`wicket session hold` says why."));
            }
            let mut command = window::detached_command(Home::own_program(), home);
            let started = window::spawn_detached(command.args(["session", "hold"]));
            process = Some(started.map_err(|cause| unreachable(format_args!("none could be started ({cause})")))?);
        }
        tokio::time::sleep(POLL_INTERVAL).await;
    }
}
