//! Asks at the terminal whether a confined server may reach a host.

use wicket_core::Host;
use wicket_core::api::{Answer, HostQuestion, Question};

use super::closed;
use crate::exit::{Result, command_line};
use crate::terminal::{Keyboard, Tone, note, one_line, phrase, warn};

fn entry(ask: &HostQuestion) -> String {
    format!("{}:{}", ask.host, ask.port)
}

pub fn show(server: &str, ask: &HostQuestion) {
    note(Tone::Strong.on_stderr(one_line(&format!("Let {server} reach {}?", ask.host))));
    note(one_line(&phrase(&ask.detail)));
    ask.cautions.iter().for_each(|caution| warn(caution));
}

pub fn explain_unanswered(server: &str, ask: &HostQuestion) {
    let allow = command_line(&["network", "allow", server, &entry(ask)]);
    warn(&format!("There is no terminal to ask on, so {} was refused. {allow} allows it.", entry(ask)));
}

/// Reads the answer and applies it.
pub async fn answer(core: &Host, keyboard: &mut Keyboard, question: &Question, ask: &HostQuestion) -> Result {
    // The server chooses when this is asked, so a line that was typed for something else must not answer it.
    keyboard.drop_late_replies().await;
    let choice = tokio::select! {
        choice = keyboard.choose("Block it, allow it until it stops, or always?", &["block", "until", "always"]) => choice,
        () = closed(core, question.id) => {
            note(format_args!("\n{} no longer needs an answer.", one_line(&question.server)));
            return Ok(());
        }
    };
    let answer = match choice {
        Some("always") => {
            core.setup.allow_host(question.server.clone(), entry(ask)).await?;
            closed(core, question.id).await;
            return Ok(());
        }
        Some("until") => Answer::Proceed,
        Some(_) => Answer::Decline,
        None => Answer::Cancel,
    };
    core.inbox.answer(question.id, answer).await?;
    Ok(())
}
