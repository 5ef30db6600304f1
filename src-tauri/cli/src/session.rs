//! Opens the core for one command, and shuts it down however the command ends.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use wicket_base::Home;
use wicket_core::api::ServerView;
use wicket_core::{Desktop, Host, api};

use crate::exit::{Result, Status, Stop};
use crate::signals::Signals;
use crate::terminal::warn;

/// How long a command has to react to SIGTERM, and then to say that it has ended.
const GRACE: Duration = Duration::from_secs(2);

/// Runs `work` with an open core. A signal cancels the work.
pub async fn with_host(work: impl AsyncFnOnce(&Host) -> Result) -> Result {
    with_signals(async |host, signals| signals.race(work(host)).await).await
}

/// Runs `work` with an open core, and lets it handle signals itself.
pub async fn with_signals(work: impl AsyncFnOnce(&Host, &mut Signals) -> Result) -> Result {
    with_home(Home::from_env()?, work).await
}

/// Runs `work` with a core in an empty home, which is deleted afterwards. A signal cancels the work.
pub async fn with_temporary_host(work: impl AsyncFnOnce(&Host) -> Result) -> Result {
    let folder = tempfile::Builder::new().prefix("wicket-").tempdir().map_err(Stop::from_runtime)?;
    with_home(Home::at(folder.path().join("home"))?, async |host, signals| signals.race(work(host)).await).await
}

async fn with_home(home: Home, work: impl AsyncFnOnce(&Host, &mut Signals) -> Result) -> Result {
    let mut signals = Signals::take_over()?;
    // Nothing needs cleaning up yet, but opening can wait for another process's lock.
    let host = signals.race(async { Ok(Host::open(home, Arc::new(Browser)).await?) }).await?;
    let watchdog = tokio::spawn(end_if_stuck(host.clone(), Signals::take_over()?));
    let ended = work(&host, &mut signals).await.map_err(|stop| name_project_here(&host, stop));
    watchdog.abort();
    host.shutdown().await;
    if ended.as_ref().is_err_and(|stop| stop.status == Status::Terminated) {
        exit_after_grace();
    }
    ended
}

/// Points a command that failed for want of a project to the one that it was typed in.
fn name_project_here(host: &Host, stop: Stop) -> Stop {
    if stop.has_hint(api::Project::NEEDED_HINT)
        && let Ok(project) = host.projects.require(Path::new("."))
    {
        return stop
            .hint(format!("You are in the project {}. Add `--project .` to work in it.", project.path.display()));
    }
    stop
}

/// Ends a command that does not react to SIGTERM, such as one that is blocked on a stderr that nobody reads.
async fn end_if_stuck(host: Host, mut signals: Signals) {
    signals.terminated().await;
    tokio::time::sleep(GRACE).await;
    host.shutdown().await;
    exit_after_grace();
}

/// Makes sure that the process ends, even if its last message cannot be written.
fn exit_after_grace() {
    std::thread::spawn(|| {
        std::thread::sleep(GRACE);
        std::process::exit(Status::Terminated as i32)
    });
}

/// Returns the configured servers. A broken `mcp.json` is an error, so that it is never taken for an empty one.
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
