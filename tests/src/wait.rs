//! Waiting for conditions. The deadline is there only to turn a hang into a named failure.

use std::time::Duration;

pub const DEADLINE: Duration = Duration::from_secs(60);

/// Awaits `work`, and panics naming `what` at the deadline.
pub async fn within<T>(what: &str, work: impl Future<Output = T>) -> T {
    tokio::time::timeout(DEADLINE, work).await.unwrap_or_else(|_| panic!("gave up waiting for {what}"))
}

/// Polls something that sends no events, such as a file or a process.
pub async fn until(what: &str, mut holds: impl AsyncFnMut() -> bool) {
    within(what, async {
        while !holds().await {
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    })
    .await
}

/// A zombie counts as dead: in a container nothing may ever reap an orphan.
#[cfg(unix)]
pub fn is_alive(pid: u32) -> bool {
    let is_zombie = std::fs::read_to_string(format!("/proc/{pid}/stat")).is_ok_and(|stat| stat.contains(") Z "));
    !is_zombie && nix::sys::signal::kill(nix::unistd::Pid::from_raw(pid as i32), None).is_ok()
}
