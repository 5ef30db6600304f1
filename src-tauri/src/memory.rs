//! Gives back, on Linux, the memory that a destroyed webview leaves behind.

use std::fs;
use std::time::Duration;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

/// The name of WebKit's network process, cut to the kernel's 15 bytes.
const NETWORK_PROCESS: &str = "WebKitNetworkPr";
const POLL: Duration = Duration::from_millis(50);
const MAX_POLLS: u32 = 40;

/// It blocks until WebKit has had time to notice, so that the next page does not load through a dying process.
pub fn release() {
    // WebKitGTK has no call that ends its network process, but starts a new one when a page needs it.
    for pid in children().filter(|pid| is_network_process(*pid)) {
        let _ = kill(Pid::from_raw(pid), Signal::SIGTERM);
        for _ in (0..MAX_POLLS).take_while(|_| is_network_process(pid)) {
            std::thread::sleep(POLL);
        }
        std::thread::sleep(POLL);
    }
    // SAFETY: it takes no pointer, and only returns free pages of the heap to the system.
    #[cfg(target_env = "gnu")]
    #[expect(unsafe_code)]
    unsafe {
        nix::libc::malloc_trim(0);
    }
}

fn children() -> impl Iterator<Item = i32> {
    let threads = fs::read_dir("/proc/self/task").into_iter().flatten().flatten();
    let lists = threads.filter_map(|thread| fs::read_to_string(thread.path().join("children")).ok());
    lists.flat_map(|list| list.split_whitespace().filter_map(|pid| pid.parse().ok()).collect::<Vec<_>>())
}

fn is_network_process(pid: i32) -> bool {
    fs::read_to_string(format!("/proc/{pid}/comm")).is_ok_and(|name| name.trim_end() == NETWORK_PROCESS)
}
