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

/// Windows soon gives the id of a process that has ended to another. A process that was seen once is therefore kept
/// open, which reserves its id.
#[cfg(windows)]
#[expect(unsafe_code)]
pub fn is_alive(pid: u32) -> bool {
    const SYNCHRONIZE: u32 = 0x10_0000;
    const WAIT_TIMEOUT: u32 = 258;
    // SAFETY: these are kernel32's signatures, and neither function reads or writes the caller's memory.
    unsafe extern "system" {
        safe fn OpenProcess(access: u32, inherit: i32, id: u32) -> isize;
        safe fn WaitForSingleObject(handle: isize, milliseconds: u32) -> u32;
    }
    let process = OpenProcess(SYNCHRONIZE, 0, pid);
    process != 0 && WaitForSingleObject(process, 0) == WAIT_TIMEOUT
}
