//! Starts a server's program so that it, and all that it starts, ends with Wicket.

use std::io;
use std::process::{ExitStatus, Stdio};
#[cfg(target_os = "linux")]
use std::sync::Arc;
use std::time::Duration;

use process_wrap::tokio::{ChildWrapper, CommandWrap};
use tokio::process::{ChildStderr, ChildStdin, ChildStdout};
use tokio::time::timeout;

#[cfg(target_os = "linux")]
use crate::confinement::linux::spawn_thread::SpawnThread;
#[cfg(target_os = "linux")]
use crate::confinement::linux::spawn_thread::terminate_inside;
#[cfg(target_os = "linux")]
use crate::confinement::network::linux::PrivateNetwork;
use crate::lookup::Located;
#[cfg(unix)]
use crate::reaper::Reaper;

/// How long a server gets after its input closes, and again after it is asked to terminate.
pub const GRACE: Duration = Duration::from_secs(1);

pub struct Process {
    child: Box<dyn ChildWrapper>,
    #[cfg(unix)]
    reaper: Reaper,
    #[cfg(target_os = "linux")]
    pub(crate) spawn_thread: Option<SpawnThread>,
    /// The network is served for as long as this is held.
    #[cfg(target_os = "linux")]
    _network: Option<Arc<PrivateNetwork>>,
}

pub struct Pipes {
    pub stdin: ChildStdin,
    pub stdout: ChildStdout,
    pub stderr: ChildStderr,
}

impl Process {
    pub fn spawn(program: &Located) -> io::Result<(Self, Pipes)> {
        let mut command = CommandWrap::with_new(&program.path, |command| {
            command.args(&program.args).current_dir(&program.cwd).env_clear().envs(&program.env);
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        });
        #[cfg(unix)]
        let mut reaper = Reaper::spawn()?;
        #[cfg(unix)]
        command.command_mut().process_group(reaper.group());
        // The system closes the job, and with it every process in it, however Wicket ends.
        #[cfg(windows)]
        {
            use process_wrap::tokio::{CreationFlags, JobObject, KillOnDrop};
            command
                .wrap(CreationFlags(windows::Win32::System::Threading::CREATE_NO_WINDOW.0))
                .wrap(KillOnDrop)
                .wrap(JobObject);
        }
        #[cfg(target_os = "linux")]
        if let Some(network) = &program.network {
            network.enter(command.command_mut());
        }
        #[cfg(target_os = "linux")]
        let (mut child, spawn_thread) = match program.is_bubblewrap {
            true => SpawnThread::spawn(command).map(|(child, spawn_thread)| (child, Some(spawn_thread)))?,
            false => (command.spawn()?, None),
        };
        #[cfg(not(target_os = "linux"))]
        let mut child = command.spawn()?;
        #[cfg(unix)]
        reaper.watch(child.id().expect("it has not been waited for"));
        let pipes = Pipes {
            stdin: child.stdin().take().expect("it was piped"),
            stdout: child.stdout().take().expect("it was piped"),
            stderr: child.stderr().take().expect("it was piped"),
        };
        let process = Self {
            child,
            #[cfg(unix)]
            reaper,
            #[cfg(target_os = "linux")]
            spawn_thread,
            #[cfg(target_os = "linux")]
            _network: program.network.clone(),
        };
        Ok((process, pipes))
    }

    pub fn id(&self) -> Option<u32> {
        self.child.id()
    }

    /// Waits for the program to exit, without waiting for its children.
    pub async fn exited(&mut self) -> Option<ExitStatus> {
        self.child.inner_mut().wait().await.ok()
    }

    /// Stops the program, whose input must already be closed. Returns its exit status if it exited by itself.
    pub async fn end(self) -> Option<ExitStatus> {
        self.end_after(GRACE).await
    }

    /// Like [`end`](Self::end), but gives the program this long before it is asked to terminate.
    pub async fn end_after(mut self, grace: Duration) -> Option<ExitStatus> {
        let status = timeout(grace, self.exited()).await.ok().flatten();
        #[cfg(unix)]
        {
            self.terminate();
            if status.is_none() {
                let _ = timeout(GRACE, self.exited()).await;
            }
            self.reaper.kill_groups().await;
        }
        // The program may have left the process group. The kill fails only if it has already exited.
        let _ = self.child.start_kill();
        self.exited().await;
        status
    }

    #[cfg(unix)]
    fn terminate(&self) {
        #[cfg(target_os = "linux")]
        if let (Some(_), Some(bubblewrap)) = (&self.spawn_thread, self.child.id()) {
            return terminate_inside(bubblewrap);
        }
        self.reaper.terminate_groups();
    }
}
