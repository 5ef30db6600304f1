//! Starts local programs: finds them, gives them a clean environment, confines them, and ends them with Wicket.

pub mod confinement;
pub mod environment;
pub mod launchers;
mod login_shell;
pub mod lookup;
pub mod process;
pub mod program;
pub mod project;
#[cfg(unix)]
mod reaper;
