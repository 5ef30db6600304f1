//! Connects to the desktop, starting it if necessary, for the gateway and for confirming commands.

pub mod desktop;

use std::io;
use std::path::PathBuf;
use std::process::Stdio;
use std::time::Duration;

use tokio::process::Command;
use wicket_base::Home;
use wicket_core::socket::Stream;
use wicket_core::{Host, socket};

use crate::exit::{Result, Status, Stop};
use crate::terminal::note;

const START_LIMIT: Duration = Duration::from_secs(45);
const POLL_INTERVAL: Duration = Duration::from_millis(50);

/// Connects to the desktop, and starts it if it is not running. The error is a clause that says why that failed.
pub async fn reach(home: &Home) -> Result<Stream, String> {
    if let Ok(stream) = socket::connect(home).await {
        return Ok(stream);
    }
    let recovered = desktop::missing_variables();
    if !desktop::has_display(&recovered) {
        return Err("there is no display".into());
    }
    let mut process =
        start(home, recovered).map_err(|cause| format!("wicket-desktop could not be started ({cause})"))?;
    let listening = async {
        loop {
            if let Ok(stream) = socket::connect(home).await {
                return Ok(stream);
            }
            // The process exits with success if another instance started first.
            if let Some(status) = process.try_wait().ok().flatten().filter(|status| !status.success()) {
                return Err(format!("wicket-desktop failed ({status})"));
            }
            tokio::time::sleep(POLL_INTERVAL).await;
        }
    };
    tokio::time::timeout(START_LIMIT, listening).await.unwrap_or_else(|_| Err("wicket-desktop did not answer".into()))
}

/// Starts the desktop in the tray, detached so that it outlives the app that ends this process.
fn start(home: &Home, variables: desktop::Variables) -> io::Result<tokio::process::Child> {
    spawn_detached(detached_command(Home::program("wicket-desktop"), home).arg("--tray").envs(variables))
}

/// Prepares one of Wicket's programs to run on this home, holding neither this process's pipes nor its folder.
pub fn detached_command(program: PathBuf, home: &Home) -> Command {
    let mut command = Command::new(program);
    command.envs(home.tag().map(|_| ("WICKET_HOME", home.data_dir())));
    command.current_dir(std::env::home_dir().filter(|folder| folder.is_dir()).unwrap_or_else(std::env::temp_dir));
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    command
}

#[cfg(unix)]
pub fn spawn_detached(command: &mut Command) -> io::Result<tokio::process::Child> {
    command.process_group(0).spawn()
}

#[cfg(windows)]
pub fn spawn_detached(command: &mut Command) -> io::Result<tokio::process::Child> {
    use std::os::windows::io::AsRawHandle;

    use windows_sys::Win32::Foundation::{HANDLE_FLAG_INHERIT, SetHandleInformation};
    use windows_sys::Win32::System::Threading::{
        CREATE_BREAKAWAY_FROM_JOB, CREATE_NEW_PROCESS_GROUP, DETACHED_PROCESS,
    };

    // The desktop would inherit the app's pipes, and the app would wait for them to close until the desktop quit.
    for pipe in [io::stdin().as_raw_handle(), io::stdout().as_raw_handle(), io::stderr().as_raw_handle()] {
        // SAFETY: it only clears a flag, and fails on a handle that is not valid.
        #[expect(unsafe_code)]
        let _ = unsafe { SetHandleInformation(pipe, HANDLE_FLAG_INHERIT, 0) };
    }
    // An app may end its whole job object along with this process, and may forbid breaking away from it.
    let detached = DETACHED_PROCESS | CREATE_NEW_PROCESS_GROUP;
    command
        .creation_flags(detached | CREATE_BREAKAWAY_FROM_JOB)
        .spawn()
        .or_else(|_| command.creation_flags(detached).spawn())
}

/// Returns the words after `wicket` in this command.
pub fn typed_words() -> Vec<String> {
    std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned()).collect()
}

/// Has the person confirm this command in the window, because a connected app with a shell could have typed it.
/// `effects` says what it will do, where its words alone do not.
pub async fn confirm(host: &Host, effects: Vec<String>) -> Result {
    if !host.gateway.commands_need_confirming() {
        return Ok(());
    }
    let stream = reach(&Home::from_env()?).await.map_err(|why| {
        Stop::new(Status::Refused, format!("This command must be confirmed in Wicket's window, but {why}."))
            .hint("Open Wicket and run it again. Connected apps has the switch for these confirmations.")
    })?;
    note("Confirm this command in Wicket's window. Ctrl+C cancels.");
    if socket::confirm(stream, socket::command_line(typed_words()), effects).await {
        Ok(())
    } else {
        Err(socket::not_confirmed().into())
    }
}
