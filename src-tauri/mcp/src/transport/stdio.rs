//! The stdio transport: a child process that reads and writes one message on each line.

use std::process::ExitStatus;
use std::sync::Arc;
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};
use tokio::process::ChildStdin;
use tokio::sync::mpsc;
use tokio::time::timeout;
use tokio_util::sync::{CancellationToken, DropGuard};
use tokio_util::task::AbortOnDropHandle;
use wicket_base::lines::Lines;
use wicket_base::{Error, ErrorCode};
use wicket_sandbox::lookup::Located;
use wicket_sandbox::process::{GRACE, Pipes, Process};

use super::queue::Queue;
use crate::client::{Channel, Disconnect, Exchange};
use crate::log::{Log, LogSource};

const READ_BYTES: usize = 64 << 10;
/// How long an unfinished line of stderr waits before it is logged.
const STDERR_FLUSH_DELAY: Duration = Duration::from_millis(500);
/// How long to keep reading the pipes after the process has exited.
const DRAIN_TIME: Duration = Duration::from_millis(500);

pub fn spawn(program: &Located, exchange: Arc<Exchange>) -> Result<Queue, Error> {
    let (process, pipes) = Process::spawn(program).map_err(|cause| {
        let hint = match cause.kind() {
            std::io::ErrorKind::InvalidInput if cfg!(windows) => {
                "No argument of a .cmd or .bat file can hold a line break. Name the program that the file starts instead."
            }
            _ if cfg!(windows) => "Check that the file is a program for this version of Windows.",
            _ => "Check that the file is executable, and that the interpreter on its first line is installed.",
        };
        Error::new(ErrorCode::Unreachable, format!("Could not start {}: {cause}.", program.path.display()))
            .hint(hint)
    })?;
    if let Some(id) = process.id() {
        exchange.process.get_or_init(|| id);
    }
    Ok(Queue::spawn(|lines, stop| watch(process, pipes, lines, exchange, stop)))
}

/// Runs the connection until it ends. It watches the process as well as the pipes, because a child of a dead server
/// can keep the pipes open.
async fn watch(
    mut process: Process,
    pipes: Pipes,
    queue: mpsc::Receiver<String>,
    exchange: Arc<Exchange>,
    stop: CancellationToken,
) {
    let output_ended = CancellationToken::new();
    let _writer = AbortOnDropHandle::new(tokio::spawn(write_lines(pipes.stdin, queue, stop.clone())));
    let reader = AbortOnDropHandle::new(tokio::spawn(read_lines(
        pipes.stdout,
        exchange.clone(),
        output_ended.clone().drop_guard(),
    )));
    let stderr = AbortOnDropHandle::new(tokio::spawn(drain_stderr(pipes.stderr, exchange.log.clone())));
    tokio::select! {
        _ = process.exited() => {}
        () = output_ended.cancelled() => {}
        () = stop.cancelled() => {}
    }
    stop.cancel();
    let status = process.end_after(exchange.exit_grace.get().copied().unwrap_or(GRACE)).await;
    let _ = timeout(DRAIN_TIME, futures::future::join(reader, stderr)).await;
    exchange.end(ending(status));
}

fn ending(status: Option<ExitStatus>) -> Disconnect {
    let exit_code = status.and_then(|status| status.code());
    let what = match (exit_code, status) {
        (Some(code), _) => format!("exited with code {code}"),
        (None, Some(status)) => format!("was ended by {status}"),
        (None, None) => "closed its output".into(),
    };
    let error = Error::new(ErrorCode::Unreachable, format!("The server {what}."))
        .hint("What it wrote to stderr usually says why. Correct its setup, then start it again.");
    Disconnect { error, exit_code }
}

/// Writes what is queued, then closes the pipe when told to stop.
async fn write_lines(mut stdin: ChildStdin, mut queue: mpsc::Receiver<String>, stop: CancellationToken) {
    loop {
        let line = tokio::select! {
            biased;
            line = queue.recv() => line,
            () = stop.cancelled() => None,
        };
        let Some(line) = line else { return };
        if stdin.write_all((line + "\n").as_bytes()).await.is_err() {
            return stop.cancel();
        }
    }
}

async fn read_lines(stdout: impl AsyncRead + Unpin, exchange: Arc<Exchange>, _ended: DropGuard) {
    let mut lines = Lines::new(stdout);
    while let Ok(Some(line)) = lines.read().await {
        if !line.is_too_long {
            // Checking that the text is valid is many times as fast as the conversion that mends it.
            let text = str::from_utf8(&line.bytes).map_or_else(|_| String::from_utf8_lossy(&line.bytes), Into::into);
            exchange.receive(&text, Channel::Shared).await;
        } else if let Ok(Some(outline)) = lines.outline(line.bytes).await {
            exchange.receive_oversized(&outline).await;
        } else {
            exchange.fail_behind_endless_message();
        }
    }
}

async fn drain_stderr(mut stderr: impl AsyncRead + Unpin, log: Arc<Log>) {
    let mut unfinished = Vec::with_capacity(READ_BYTES);
    loop {
        let delay = if unfinished.is_empty() { Duration::MAX } else { STDERR_FLUSH_DELAY };
        let read = timeout(delay, stderr.read_buf(&mut unfinished)).await;
        // Progress bars end their lines with a carriage return.
        let finished = match unfinished.iter().rposition(|byte| matches!(byte, b'\n' | b'\r')) {
            Some(last) if matches!(read, Ok(Ok(1..))) => last + 1,
            None if matches!(read, Ok(Ok(1..))) && unfinished.len() < READ_BYTES => 0,
            _ => unfinished.len(),
        };
        for line in String::from_utf8_lossy(&unfinished[..finished]).split(['\n', '\r']) {
            log.push(LogSource::Stderr, line);
            tokio::task::consume_budget().await;
        }
        unfinished.drain(..finished);
        if matches!(read, Ok(Ok(0) | Err(_))) {
            return;
        }
    }
}
