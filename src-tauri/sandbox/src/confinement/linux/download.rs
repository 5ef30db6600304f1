//! Downloads a server's package in a run of its own, so that the server never has the registry open.
//!
//! That run has none of the server's folders, an empty home, and a new folder to fill. So nothing that the server has
//! written can run, or be sent, while a registry can be reached.

use wicket_base::files::create_private_dir;
use wicket_base::lines::Lines;
use wicket_base::tasks::blocking;
use wicket_base::text::excerpt;
use wicket_base::{Error, ErrorCode, Result, json};

use super::Run;
use super::packages::Download;
use crate::confinement::ServerStart;
use crate::lookup::Located;
use crate::process::Process;

/// Downloads the package unless that was done lately. If a newer download fails, the older one stays in use.
pub(super) async fn keep_fresh(download: &Download, server: &Run, start: &ServerStart<'_>) -> Result<()> {
    let folder = server.private.packages();
    if download.is_fresh_in(&folder) {
        return Ok(());
    }
    // Instances start side by side, also in other processes, and one download serves them all.
    let _lock = start.home.lock(&format!("download-{}", &json::hash(&start.id)[..16])).await?;
    if download.is_fresh_in(&folder) {
        return Ok(());
    }
    (start.remark)("Downloading the server's package. Its registry is open for this step only.");
    if !download.is_in(&folder) {
        return fetch(download, server, start).await;
    }
    // Half of the start's time is left for the server.
    if !matches!(start.clock.timeout(start.limit / 2, fetch(download, server, start)).await, Some(Ok(()))) {
        (start.remark)("The package could not be downloaded again, so the earlier download is used.");
        download.postpone(&folder)?;
    }
    Ok(())
}

async fn fetch(download: &Download, server: &Run, start: &ServerStart<'_>) -> Result<()> {
    let folder = server.private.packages();
    let unfinished = folder.with_extension("unfinished");
    let emptied = unfinished.clone();
    blocking(move || match std::fs::remove_dir_all(&emptied) {
        Err(cause) if emptied.exists() => Err(Error::file("delete", &emptied, cause)),
        _ => create_private_dir(&emptied.join("files")),
    })
    .await?;
    let mut program = Located { args: download.args.clone(), ..server.program.clone() };
    // This would make npx enter the project, which is not there.
    program.env.remove(std::ffi::OsStr::new(crate::project::NPM_SHELL));
    let packages = Some((download.clone(), unfinished.clone()));
    let command = Run { program, packages, is_download: true, ..server.clone() }.prepare(start).await?;
    run(&command, start).await?;
    let download = download.clone();
    blocking(move || download.install(&unfinished, &folder)).await
}

async fn run(command: &Located, start: &ServerStart<'_>) -> Result<()> {
    let failed = |cause: &str| {
        Error::new(ErrorCode::Unreachable, format!("The server's package could not be downloaded: {cause}"))
            .hint("Check the package's name and the network. The server's log has the launcher's whole output.")
    };
    let (mut process, mut pipes) = Process::spawn(command).map_err(|cause| failed(&format!("{cause}.")))?;
    drop(pipes.stdin);
    let mut first_error = None;
    let log = async {
        let mut lines = Lines::new(pipes.stderr);
        while let Ok(Some(line)) = lines.read().await {
            let line = String::from_utf8_lossy(&line.bytes);
            (start.remark)(&line);
            if first_error.is_none() && (line.contains("error") || line.contains('×')) {
                first_error = Some(excerpt(line.trim(), 300).into_owned());
            }
        }
    };
    let mut sink = tokio::io::sink();
    let _ = tokio::join!(log, tokio::io::copy(&mut pipes.stdout, &mut sink), process.exited());
    match process.end().await {
        Some(status) if status.success() => Ok(()),
        _ => Err(failed(first_error.as_deref().unwrap_or("the launcher failed."))),
    }
}
