//! Relays lines between an app and the desktop, and keeps enough state to resume when the desktop restarts.

use std::cell::RefCell;
use std::io;
use std::time::Duration;

use indexmap::IndexMap;
use serde_json::Value;
use serde_json::value::RawValue;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncWrite, AsyncWriteExt, BufReader};
use wicket_base::Home;
use wicket_base::limits::MAX_BYTES;
use wicket_base::lines::{Line, Lines};
use wicket_core::socket;
use wicket_core::socket::{AppFolders, Hello, Stream};
use wicket_mcp::jsonrpc;
use wicket_mcp::jsonrpc::{Envelope, INTERNAL_ERROR};

use super::stdio;
use crate::exit::{Result, Status, Stop};
use crate::window;

const RETRY_INTERVAL: Duration = Duration::from_millis(500);
/// The id of requests that the relay replays. Their replies are dropped, because the app has already had them.
const REPLAY_ID: &str = "wicket-replay";

/// Returns the id and the method of a message. A line that is no message has neither.
fn id_and_method(line: &str) -> (Option<Value>, Option<String>) {
    Envelope::decode(line).map(|envelope| (envelope.id(), envelope.method)).unwrap_or_default()
}

#[derive(Default)]
struct SessionState {
    /// The requests that await a reply, keyed by their id as JSON text. A `subscriptions/listen` keeps its line, so
    /// that it can be replayed.
    pending: IndexMap<String, Option<String>>,
    /// The handshake and subscription requests of a legacy app, which are replayed on a new connection.
    setup: IndexMap<String, String>,
}

impl SessionState {
    fn record(&mut self, line: &[u8]) {
        let line = String::from_utf8_lossy(line);
        let Ok(envelope) = Envelope::decode(&line) else { return };
        let Some(method) = envelope.method.as_deref() else { return };
        let params = envelope.params.map_or("{}", RawValue::get);
        let param = |name: &str| serde_json::from_str::<Value>(params).unwrap_or_default()[name].to_string();
        let replayed = || jsonrpc::request(Value::from(REPLAY_ID), method, params);
        match method {
            "initialize" => drop(self.setup.insert(method.to_owned(), replayed())),
            "resources/subscribe" => drop(self.setup.insert(param("uri"), replayed())),
            "resources/unsubscribe" => drop(self.setup.shift_remove(&param("uri"))),
            "notifications/cancelled" => drop(self.pending.swap_remove(&param("requestId"))),
            _ => {}
        }
        if let Some(id) = envelope.id() {
            let kept = (method == "subscriptions/listen").then(|| line.trim_end().to_owned());
            self.pending.insert(id.to_string(), kept);
        }
    }

    /// Returns the lines that bring a new connection to the state of the old one.
    fn replay(&self) -> String {
        self.setup.values().chain(self.pending.values().flatten()).map(|line| line.clone() + "\n").collect()
    }

    /// Returns an error reply for each request that was lost. None is sent again, since a call may have run.
    fn fail_pending(&mut self, message: &str) -> String {
        let lost = self.pending.extract_if(.., |_, line| line.is_none());
        lost.map(|(id, _)| jsonrpc::error(id, INTERNAL_ERROR, message, None) + "\n").collect()
    }
}

struct Relay {
    input: Lines<Box<dyn AsyncRead + Unpin>>,
    output: Box<dyn AsyncWrite + Unpin>,
    session: RefCell<SessionState>,
}

async fn write_flushed(output: &mut (impl AsyncWrite + Unpin), text: impl AsRef<[u8]>) -> io::Result<()> {
    output.write_all(text.as_ref()).await?;
    output.flush().await
}

/// Returns the bytes to pass on for a line that has just been read from `input`, with a line feed.
async fn bytes_to_relay(input: &mut Lines<impl AsyncRead + Unpin>, line: Line) -> io::Result<Vec<u8>> {
    let mut bytes = if line.is_too_long {
        // The desktop gets the part that shows the id, padded past the limit so that it refuses the message.
        let mut shortened = jsonrpc::shorten_oversized(input, line).await?.into_bytes();
        shortened.resize(MAX_BYTES + 1, b' ');
        shortened
    } else {
        line.bytes
    };
    bytes.push(b'\n');
    Ok(bytes)
}

/// Relays messages until the app closes its input.
pub async fn run(home: &Home, app: &str, folders: AppFolders, stream: Stream) -> Result {
    let mut relay = Relay { input: Lines::new(stdio::input()), output: stdio::output(), session: RefCell::default() };
    match relay.serve(home, app, &folders, stream).await {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
            Err(Stop::new(Status::Failed, format!("The client's messages could not be passed on: {cause}.")))
        }
        _ => Ok(()),
    }
}

impl Relay {
    async fn serve(&mut self, home: &Home, app: &str, folders: &AppFolders, mut stream: Stream) -> io::Result<()> {
        let mut again = false;
        let mut waiting = Vec::new();
        let since = Some(jiff::Timestamp::now().as_millisecond());
        let key = Some(format!("{} {}", std::process::id(), jiff::Timestamp::now().as_nanosecond()));
        loop {
            let hello = Hello::Attach { app: app.to_owned(), again, since, key: key.clone(), folders: folders.clone() };
            let opening = hello.line() + &self.session.get_mut().replay();
            self.session.get_mut().record(&waiting);
            if !self.pass(stream, [opening.into_bytes(), waiting].concat()).await? {
                return Ok(());
            }
            let errors = self.session.get_mut().fail_pending("Wicket quit before it answered. A call may have run.");
            write_flushed(&mut self.output, &errors).await?;
            let Some(next) = self.reattach(home).await? else { return Ok(()) };
            (stream, waiting) = next;
            again = true;
        }
    }

    /// Relays in both directions until one side closes. Returns true if that side was the desktop.
    async fn pass(&mut self, stream: Stream, opening: Vec<u8>) -> io::Result<bool> {
        let (from_desktop, mut to_desktop) = tokio::io::split(stream);
        let Self { input, output, session } = self;
        let upward = async {
            // Write errors are ignored, because the reading half notices when the desktop has gone.
            let _ = write_flushed(&mut to_desktop, &opening).await;
            while let Some(line) = input.read().await? {
                let line = bytes_to_relay(input, line).await?;
                session.borrow_mut().record(&line);
                let _ = write_flushed(&mut to_desktop, line).await;
            }
            io::Result::Ok(false)
        };
        let downward = async {
            let mut from_desktop = BufReader::new(from_desktop);
            let mut line = String::new();
            while from_desktop.read_line(&mut line).await.is_ok() && line.ends_with('\n') {
                let (id, method) = id_and_method(&line);
                if let (Some(id), None) = (&id, method) {
                    session.borrow_mut().pending.swap_remove(&id.to_string());
                }
                if id.is_none_or(|id| id != REPLAY_ID) {
                    write_flushed(&mut *output, &line).await?;
                }
                line = String::new();
            }
            io::Result::Ok(true)
        };
        tokio::select! {
            ended = upward => ended,
            ended = downward => ended,
        }
    }

    /// Waits for the desktop, and returns the new connection with the line to send first. Only a tool call starts the
    /// desktop again, so that it stays closed after Quit.
    async fn reattach(&mut self, home: &Home) -> io::Result<Option<(Stream, Vec<u8>)>> {
        loop {
            let line = match tokio::time::timeout(RETRY_INTERVAL, self.input.read()).await {
                Ok(read) => match read? {
                    Some(line) => bytes_to_relay(&mut self.input, line).await?,
                    None => return Ok(None),
                },
                Err(_) => Vec::new(),
            };
            let (id, method) = id_and_method(&String::from_utf8_lossy(&line));
            let stream = match method.as_deref() {
                Some("tools/call") => window::reach(home).await.ok(),
                _ => socket::connect(home).await.ok(),
            };
            if let Some(stream) = stream {
                return Ok(Some((stream, line)));
            }
            // The relay answers pings itself, because an app whose ping fails would disconnect before the desktop is
            // back.
            if let (Some(id), Some("ping")) = (id, method.as_deref()) {
                write_flushed(&mut self.output, jsonrpc::result(id, "{}") + "\n").await?;
                continue;
            }
            self.session.get_mut().record(&line);
            let errors = self.session.get_mut().fail_pending("Wicket is not running. The person must open it.");
            write_flushed(&mut self.output, &errors).await?;
        }
    }
}
