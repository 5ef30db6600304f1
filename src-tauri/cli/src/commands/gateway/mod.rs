//! `wicket gateway`: serves an app on stdio, through the desktop or headless.

mod relay;
mod stdio;

use std::path::PathBuf;
use std::sync::Arc;

use clap::Args;
use wicket_base::Home;
use wicket_core::api::{check_app_name, real_folder};
use wicket_core::diagnostics::{Writer, start_log};
use wicket_core::socket::AppFolders;
use wicket_core::{Desktop, Host, api};
use wicket_sandbox::environment::CHILD_MARK;

use crate::exit::{Result, Status, Stop};
use crate::signals::Signals;
use crate::terminal::warn;
use crate::window;

#[derive(Args)]
pub struct Gateway {
    /// The name by which Wicket's dialogs, rules and record know the app
    #[arg(long, value_name = "NAME", default_value = "unnamed")]
    app: String,
    /// Work without the window: run the servers in this process, and refuse calls that no rule allows
    #[arg(long)]
    headless: bool,
    /// The folder that the app works in [default: its first root, or else the current folder]
    #[arg(long, value_name = "DIR")]
    project: Option<PathBuf>,
}

impl Gateway {
    pub async fn run(self) -> Result {
        check_app_name(&self.app)?;
        if std::env::var_os(CHILD_MARK).is_some() {
            return Err(Stop::new(Status::Failed, "Wicket's gateway cannot be one of Wicket's own servers.")
                .hint("Remove this entry. It belongs in the settings of another app."));
        }
        let home = Home::from_env()?;
        start_log(Some(&home), Writer::Gateway { app: self.app.clone() });
        self.serve(home).await.inspect_err(|stop| tracing::warn!("The gateway ends. {}", stop.message))
    }

    fn folders(&self) -> Result<AppFolders> {
        let project = match &self.project {
            Some(folder) => {
                real_folder(folder)?;
                // Links stay in the path, so that one in the place of a project's folder can be noticed.
                Some(std::path::absolute(folder).map_err(Stop::from_runtime)?)
            }
            None => None,
        };
        if project.as_ref().is_some_and(|folder| folder.to_str().is_none()) {
            return Err(Stop::usage("The project's path is not valid Unicode."));
        }
        Ok(AppFolders { project, working: std::env::current_dir().ok().filter(|folder| folder.to_str().is_some()) })
    }

    async fn serve(&self, home: Home) -> Result {
        let folders = self.folders()?;
        if !self.headless {
            match window::reach(&home).await {
                Ok(stream) => return relay::run(&home, &self.app, folders, stream).await,
                Err(why) => {
                    let notice = format!("Running headless, as {why}. Calls that no rule allows are refused.");
                    tracing::warn!("{notice}");
                    warn(&notice);
                }
            }
        }
        #[cfg(target_os = "linux")]
        self.restart_with_desktop_variables()?;
        let mut signals = Signals::take_over()?;
        let host = signals.race(async { Ok(Host::open(home, Arc::new(NoBrowser)).await?) }).await?;
        let serving = async { Ok(host.serve_headless(&self.app, folders, stdio::input(), stdio::output()).await?) };
        let ended = signals.race(serving).await;
        host.shutdown().await;
        ended
    }

    /// Runs this program again with the desktop's variables, which locate the keychain and perhaps `mcp.json`. It
    /// returns `Ok` only if none is missing.
    #[cfg(target_os = "linux")]
    fn restart_with_desktop_variables(&self) -> Result {
        use std::os::unix::process::CommandExt;

        let missing = window::desktop::missing_variables();
        if missing.is_empty() {
            return Ok(());
        }
        let mut again = std::process::Command::new(Home::own_program());
        again.args(["gateway", "--headless", &format!("--app={}", self.app)]).envs(missing);
        if let Some(folder) = &self.project {
            again.arg("--project").arg(std::path::absolute(folder).map_err(Stop::from_runtime)?);
        }
        Err(Stop::from_runtime(again.exec()))
    }
}

/// A headless gateway opens no links: the app that is asked about a link opens it.
struct NoBrowser;

impl Desktop for NoBrowser {
    fn open_url(&self, _url: &str) -> api::Result<()> {
        Ok(())
    }
}
