//! `wicket`, the command line: a terminal front end to the same core as the window.

mod arguments;
mod commands;
mod exit;
mod flags;
mod inbox;
mod schema;
mod script;
mod session;
mod signals;
mod starting;
mod terminal;
mod window;

use std::process::ExitCode;

use crate::commands::Cli;
use crate::exit::Stop;

fn main() -> ExitCode {
    let (command, is_harmless) = Cli::read();
    let ended = command.runtime().enable_all().build().map_err(Stop::from_runtime).and_then(|runtime| {
        let ended = runtime.block_on(command.run(is_harmless));
        // A read of stdin cannot be cancelled, and must not hold up the exit.
        runtime.shutdown_background();
        ended
    });
    ended.map_or_else(Stop::report, |()| ExitCode::SUCCESS)
}
