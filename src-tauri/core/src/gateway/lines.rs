//! Serves peers that send one message on each line: those on the socket, and the one of a headless gateway.

use std::sync::Arc;
use std::time::Duration;

use futures::StreamExt;
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt};
use tokio::sync::mpsc;
use tokio_util::bytes::BytesMut;
use tokio_util::codec::{Decoder, FramedRead, LinesCodec, LinesCodecError};

use super::Gateway;
use super::session::{Arrival, OUTBOX_SIZE, Session};
use super::socket::{CONFIRMED, Hello, Listener};
use super::wire::{Failure, INVALID_REQUEST, Incoming, Outgoing};
use crate::api::{Answer, Ask, check_app_name};
use crate::config::MAX_BYTES;

/// After a failed accept, which is usually for want of file handles.
const PAUSE: Duration = Duration::from_secs(1);
/// A longer command line could not be read in a dialog.
const MAX_COMMAND_BYTES: usize = 1 << 20;

/// Yields a bad line as an item, since an error would end the stream.
struct Messages(LinesCodec);

impl Decoder for Messages {
    type Item = Result<String, LinesCodecError>;
    type Error = std::io::Error;

    fn decode(&mut self, bytes: &mut BytesMut) -> std::io::Result<Option<Self::Item>> {
        Ok(self.0.decode(bytes).transpose())
    }

    fn decode_eof(&mut self, bytes: &mut BytesMut) -> std::io::Result<Option<Self::Item>> {
        Ok(self.0.decode_eof(bytes).transpose())
    }
}

type Lines<R> = FramedRead<R, Messages>;

fn lines<R: AsyncRead>(input: R) -> Lines<R> {
    FramedRead::new(input, Messages(LinesCodec::new_with_max_length(MAX_BYTES)))
}

impl Gateway {
    pub(super) async fn accept(self: Arc<Self>, mut listener: Listener) {
        loop {
            match listener.accept().await {
                Ok(stream) => self.in_background(self.clone().greet(stream)),
                Err(cause) => {
                    tracing::warn!("an app could not attach: {cause}");
                    tokio::time::sleep(PAUSE).await;
                }
            }
        }
    }

    async fn greet(self: Arc<Self>, stream: impl AsyncRead + AsyncWrite) {
        let (input, mut output) = tokio::io::split(stream);
        let mut input = lines(input);
        let Some(Ok(Ok(hello))) = input.next().await else { return };
        match serde_json::from_str(&hello) {
            Ok(Hello::Attach { app, again }) if check_app_name(&app).is_ok() => {
                self.ask_to_accept(&app);
                self.serve(&app, if again { Arrival::Again } else { Arrival::Attached }, input, output).await;
            }
            Ok(Hello::Confirm { line }) if line.len() <= MAX_COMMAND_BYTES => {
                let line = self.context.secrets.mask(&line).into_owned();
                let Ok(posted) = self.context.inbox.post("", Ask::Command { line }) else { return };
                let answer = tokio::select! {
                    answer = posted.answer() => answer,
                    _ = input.next() => Answer::Cancel,
                };
                if answer == Answer::Proceed {
                    // A command that has gone away needs no answer.
                    let _ = output.write_all(format!("{CONFIRMED}\n").as_bytes()).await;
                }
            }
            _ => {}
        }
    }

    pub async fn serve_headless(
        self: &Arc<Self>,
        app: &str,
        input: impl AsyncRead + Unpin,
        output: impl AsyncWrite + Unpin,
    ) {
        self.follow_board();
        self.serve(app, Arrival::Headless, lines(input), output).await;
    }

    async fn serve(
        self: &Arc<Self>,
        app: &str,
        arrival: Arrival,
        mut input: Lines<impl AsyncRead + Unpin>,
        mut output: impl AsyncWrite + Unpin,
    ) {
        let (outbox, mut outgoing) = mpsc::channel::<Outgoing>(OUTBOX_SIZE);
        let session = Session::open(self, app, arrival, outbox.clone());
        let _ends = session.closed.drop_guard_ref();
        let read = async {
            while let Some(Ok(line)) = input.next().await {
                if line.as_ref().is_ok_and(|line| line.trim().is_empty()) {
                    continue;
                }
                let taken: Result<(), Outgoing> = line
                    .map_err(|_| {
                        Failure::new(INVALID_REQUEST, "A message must be UTF-8, and within the limit of 64 MiB.")
                    })
                    .and_then(|line| Incoming::read(&line))
                    .map_err(|failure: Failure| failure.to(&serde_json::Value::Null))
                    .and_then(|message| session.receive(message, &outbox).map(drop));
                if let Err(refusal) = taken {
                    session.send(&outbox, refusal).await;
                }
            }
        };
        let write = async {
            while let Some(Outgoing { mut text, .. }) = outgoing.recv().await {
                text.push('\n');
                output.write_all(text.as_bytes()).await?;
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
