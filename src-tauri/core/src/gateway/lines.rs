//! Serves apps that send one message on each line, over the local socket or a headless gateway's stdio.

use std::sync::Arc;
use std::time::Duration;

use futures::TryStreamExt;
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt};
use tokio::sync::mpsc;
use wicket_base::lines::{Line, Lines};
use wicket_mcp::jsonrpc;

use super::Gateway;
use super::session::{OUTBOX_SIZE, Session, SessionKind};
use super::socket::{AppFolders, CONFIRMED, Hello, Listener, Owner};
use super::wire::{Incoming, Outgoing, refuse_unread};
use crate::activity;
use crate::gate::AppConnection;
use crate::gate::types::check_app_name;
use crate::sessions::types::AppLink;

/// The delay after a failed accept, which usually means that the process is out of file handles.
const ACCEPT_BACKOFF: Duration = Duration::from_secs(1);

/// Parses the line that has just been read from `input`. A blank line gives `None`.
async fn parse_line(input: &mut Lines<impl AsyncRead + Unpin>, line: Line) -> Result<Option<Incoming>, Outgoing> {
    if line.is_too_long {
        let shortened = jsonrpc::shorten_oversized(input, line).await.unwrap_or_default();
        return Err(refuse_unread(&shortened, "is past the limit of 64 MiB"));
    }
    let text = str::from_utf8(&line.bytes)
        .map_err(|_| refuse_unread(&String::from_utf8_lossy(&line.bytes), "is not UTF-8"))?;
    (!text.trim().is_empty()).then(|| Incoming::read(text)).transpose()
}

impl Gateway {
    pub(super) async fn accept(self: Arc<Self>, mut listener: Listener) {
        loop {
            match listener.accept().await {
                Ok(stream) => self.spawn(self.clone().handle_hello(stream)),
                Err(cause) => {
                    tracing::warn!("an app could not attach: {cause}");
                    tokio::time::sleep(ACCEPT_BACKOFF).await;
                }
            }
        }
    }

    async fn handle_hello(self: Arc<Self>, stream: impl AsyncRead + AsyncWrite) {
        let (input, mut output) = tokio::io::split(stream);
        let mut input = Lines::new(input);
        let Ok(Some(hello)) = input.read().await else { return };
        match serde_json::from_slice(&hello.bytes) {
            Ok(Hello::Attach { app, again, since, key, folders }) if check_app_name(&app).is_ok() => {
                self.ask_to_accept(&app);
                match self.attach(&app, since.filter(|_| again), key.as_deref()).await {
                    Ok(connection) => {
                        let kind = if again { SessionKind::Reattached } else { SessionKind::Attached };
                        self.serve(connection, kind, folders, input, output).await;
                    }
                    Err(error) => tracing::warn!("{app} could not attach: {error}"),
                }
            }
            Ok(Hello::Script(call)) => self.serve_script(Owner::Desktop, call, input, output).await,
            Ok(Hello::Confirm { line, effects }) => {
                let is_confirmed = tokio::select! {
                    is_confirmed = self.ask_to_confirm(&line, &effects) => is_confirmed,
                    _ = input.read() => false,
                };
                if is_confirmed {
                    // A command that has gone away needs no answer.
                    let _ = output.write_all(format!("{CONFIRMED}\n").as_bytes()).await;
                }
            }
            _ => {}
        }
    }

    /// Makes an app's connection. An app that outlives a restart of Wicket still holds the data that it has received,
    /// so the servers that it has used `since` it started count as its data sources.
    async fn attach(&self, app: &str, since: Option<i64>, key: Option<&str>) -> wicket_base::Result<AppConnection> {
        let connection = AppConnection::new(app, true, self.deps.sessions.of_app(app, AppLink::Attached, key).await?);
        if let Some(since) = since {
            for server in activity::store::servers_used_by(&self.deps.db, app, since).await? {
                connection.note_source(&server);
            }
        }
        Ok(connection)
    }

    pub(crate) async fn serve_headless(
        self: &Arc<Self>,
        app: &str,
        folders: AppFolders,
        input: impl AsyncRead + Unpin,
        output: impl AsyncWrite + Unpin,
    ) -> wicket_base::Result<()> {
        let session = self.deps.sessions.of_app(app, AppLink::Headless, None).await?;
        self.serve(AppConnection::new(app, false, session), SessionKind::Headless, folders, Lines::new(input), output)
            .await;
        Ok(())
    }

    async fn serve(
        self: &Arc<Self>,
        connection: AppConnection,
        kind: SessionKind,
        folders: AppFolders,
        mut input: Lines<impl AsyncRead + Unpin>,
        mut output: impl AsyncWrite + Unpin,
    ) {
        let (outbox, mut outgoing) = mpsc::channel(OUTBOX_SIZE);
        let session = Session::open(self, connection, kind, folders, outbox.clone());
        let _ends = session.closed.drop_guard_ref();
        let read = async {
            while let Ok(Some(line)) = input.read().await {
                let taken = parse_line(&mut input, line)
                    .await
                    .and_then(|message| message.map_or(Ok(None), |message| session.receive(message, &outbox)));
                if let Err(refusal) = taken {
                    session.send(&outbox, refusal).await;
                }
                session.backlog.wait_for_room().await;
            }
        };
        let write = async {
            while let Some(message) = outgoing.recv().await {
                let mut pieces = message.pieces("\n");
                while let Some(piece) = pieces.try_next().await? {
                    output.write_all(&piece).await?;
                }
                output.flush().await?;
            }
            std::io::Result::Ok(())
        };
        tokio::select! {
            () = read => {}
            _ = write => {}
        }
    }
}
