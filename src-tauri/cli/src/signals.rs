//! Handles SIGINT and SIGTERM, so that calls are cancelled and servers are stopped before the process exits.

#[cfg(unix)]
use tokio::signal::unix::{Signal, SignalKind, signal};

use crate::exit::{Result, Status, Stop};

pub struct Signals {
    #[cfg(unix)]
    interrupt: Signal,
    #[cfg(unix)]
    terminate: Signal,
    #[cfg(windows)]
    interrupt: tokio::signal::windows::CtrlC,
}

impl Signals {
    #[cfg(unix)]
    pub fn take_over() -> Result<Self> {
        let listen = |kind| signal(kind).map_err(Stop::from_runtime);
        Ok(Self { interrupt: listen(SignalKind::interrupt())?, terminate: listen(SignalKind::terminate())? })
    }

    #[cfg(windows)]
    pub fn take_over() -> Result<Self> {
        Ok(Self { interrupt: tokio::signal::windows::ctrl_c().map_err(Stop::from_runtime)? })
    }

    pub async fn next(&mut self) -> Stop {
        #[cfg(unix)]
        let terminated = self.terminate.recv();
        #[cfg(windows)]
        let terminated = std::future::pending::<()>();
        tokio::select! {
            _ = self.interrupt.recv() => Stop::new(Status::Interrupted, "Interrupted."),
            _ = terminated => Stop::new(Status::Terminated, "Terminated."),
        }
    }

    /// Waits for SIGTERM, whatever other listeners do with it.
    pub async fn terminated(&mut self) {
        while self.next().await.status != Status::Terminated {}
    }

    /// Drops `work` at the next signal.
    pub async fn race<T>(&mut self, work: impl Future<Output = Result<T>>) -> Result<T> {
        tokio::select! {
            done = work => done,
            stop = self.next() => Err(stop),
        }
    }
}
