//! Taking a secret's value from the person. It is never an argument, which other programs and the history could read.

use std::io::IsTerminal;

use tokio::io::AsyncReadExt;

use super::one_line;
use crate::exit::{Result, Status, Stop};

/// The core's limit, with room for a line ending.
const LARGEST_INPUT: u64 = (1 << 20) + 2;

/// From a prompt that shows nothing, or else all of stdin less one line ending.
pub async fn read_secret(label: &str) -> Result<String> {
    let read = if std::io::stdin().is_terminal() { from_prompt(label).await } else { from_stdin().await };
    read.map_err(|cause| match cause.kind() {
        std::io::ErrorKind::Interrupted => Stop::new(Status::Interrupted, "Interrupted."),
        _ => Stop::usage(format!("Could not read the value: {cause}.")).hint("Type it at the prompt, or pipe it in."),
    })
}

async fn from_prompt(label: &str) -> std::io::Result<String> {
    let prompt = format!("{} (not shown): ", one_line(label));
    tokio::task::spawn_blocking(move || rpassword::prompt_password(prompt)).await?
}

async fn from_stdin() -> std::io::Result<String> {
    let mut text = String::new();
    if tokio::io::stdin().take(LARGEST_INPUT + 1).read_to_string(&mut text).await? as u64 > LARGEST_INPUT {
        return Err(std::io::Error::other("it is larger than the limit of 1 MiB"));
    }
    Ok(text.strip_suffix("\r\n").or(text.strip_suffix('\n')).unwrap_or(&text).to_owned())
}
