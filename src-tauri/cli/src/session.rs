//! One command's use of the core: opened for it, and shut down however the command ends.

use std::sync::Arc;

use wicket_core::api::{self, ServerView};
use wicket_core::{Desktop, Home, Host};

use crate::exit::{Result, Status, Stop};
use crate::terminal::warn;

pub async fn with_host(work: impl AsyncFnOnce(&Host) -> Result) -> Result {
    let interruption = interruption()?;
    // Nothing needs cleaning up yet, but opening can wait for another process's lock.
    tokio::pin!(interruption);
    let host = tokio::select! {
        host = Host::open(Home::from_env()?, Arc::new(Browser)) => host?,
        stop = &mut interruption => return Err(stop),
    };
    let ended = tokio::select! {
        ended = work(&host) => ended,
        stop = &mut interruption => Err(stop),
    };
    host.shutdown().await;
    ended
}

/// Takes over the signals that ask a program to end, and completes on the first of them.
#[cfg(unix)]
pub fn interruption() -> Result<impl Future<Output = Stop>> {
    use tokio::signal::unix::{SignalKind, signal};

    let listen = |kind| signal(kind).map_err(Stop::from_runtime);
    let mut interrupt = listen(SignalKind::interrupt())?;
    let mut terminate = listen(SignalKind::terminate())?;
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => Stop::new(Status::Interrupted, "Interrupted."),
            _ = terminate.recv() => Stop::new(Status::Terminated, "Terminated."),
        }
    })
}

#[cfg(windows)]
pub fn interruption() -> Result<impl Future<Output = Stop>> {
    let mut interrupt = tokio::signal::windows::ctrl_c().map_err(Stop::from_runtime)?;
    Ok(async move {
        interrupt.recv().await;
        Stop::new(Status::Interrupted, "Interrupted.")
    })
}

/// The configured servers. A broken `mcp.json` is an error here, so that it never passes for an empty one.
pub fn servers(host: &Host) -> Result<Vec<ServerView>> {
    let snapshot = host.snapshot();
    match snapshot.config_problem {
        Some(problem) => Err(problem.into()),
        None => Ok(snapshot.servers),
    }
}

pub fn server(host: &Host, name: &str) -> Result<ServerView> {
    servers(host)?.into_iter().find(|server| server.name == name).ok_or_else(|| {
        Stop::usage(format!("There is no server named {name}."))
            .hint("`wicket list` shows your servers, and `wicket add` adds one.")
    })
}

struct Browser;

impl Desktop for Browser {
    fn open_url(&self, url: &str) -> api::Result<()> {
        // Over SSH there is no browser, but the person has seen the link and can open it elsewhere.
        if let Err(cause) = open::that_detached(url) {
            warn(&format!("Could not start a browser ({cause}). Open the link yourself."));
        }
        Ok(())
    }
}
