//! What Wicket does when things go wrong around it.

#[cfg(target_os = "linux")]
mod kills;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod leaks;
#[cfg(target_os = "linux")]
mod limits;
mod rules;
#[cfg(target_os = "linux")]
mod soak;
#[cfg(target_os = "linux")]
mod storage;
