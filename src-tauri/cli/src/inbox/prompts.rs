//! Shows each kind of question on the terminal, and reads its answer.

use wicket_core::Host;
use wicket_core::api::{Answer, Approval, Origin, Question, QuestionKind, Risk, Scope};

use super::change::show_change;
use super::consent::show_launch;
use super::form::Form;
use super::{choices, preview, sampling};
use crate::exit::command_line;
use crate::terminal::{Keyboard, Tone, is_yes, note, one_line, quoted, risk_label, warn};

pub fn show(question: &Question) {
    let server = one_line(&question.server);
    let heading = |text: &str, tool: &Option<String>| {
        let during = tool.as_ref().map(|tool| format!(", while running {}", one_line(tool))).unwrap_or_default();
        note(Tone::Strong.on_stderr(format!("{server} {text}{during}:")));
    };
    match &question.ask {
        QuestionKind::Approval(approval @ Approval { tool, risk, reason, change, data_sources, .. }) => {
            let (label, tone) = risk_label(*risk);
            let caveat = if *risk == Risk::Undeclared { ", so treated as destructive" } else { "" };
            let title = Tone::Strong.on_stderr(preview::title(&question.server, approval));
            note(format_args!("{title} ({}{caveat})", tone.on_stderr(label)));
            note(one_line(reason));
            choices::show_why(approval);
            if let Some(change) = change {
                show_change(change);
                note(one_line(&format!(
                    "{} accepts that for good.",
                    command_line(&["accept", &question.server, tool])
                )));
            }
            if !data_sources.is_empty() {
                warn(&format!("Data from {} could leave through this tool.", data_sources.join(" and ")));
            }
            preview::show(approval);
        }
        // Only the desktop asks these questions.
        QuestionKind::NewApp { .. }
        | QuestionKind::NewProject { .. }
        | QuestionKind::Missed { .. }
        | QuestionKind::Command { .. }
        | QuestionKind::View { .. } => {}
        QuestionKind::Host(ask) => super::host::show(&question.server, ask),
        QuestionKind::Consent { review, .. } => show_launch(&question.server, review),
        QuestionKind::Form { tool, message, .. } => {
            heading("asks you", tool);
            note(quoted(message));
        }
        QuestionKind::Link { tool, message, url, host, punycode } => {
            heading("wants you to open a link", tool);
            note(quoted(message));
            note(format_args!("Link: {}\nHost: {}", one_line(url), Tone::Strong.on_stderr(one_line(host))));
            if *punycode {
                warn("The host's name is in Punycode. Its letters may only look like those of a site you know.");
            }
        }
        QuestionKind::Sampling { tool, params, .. } => {
            heading("wants to use your model", tool);
            note("It gets a reply only after you have read it, and it cannot see your chats.");
            sampling::show_request(params);
        }
        QuestionKind::SignIn { tool, scopes } if scopes.is_empty() => heading("needs you to sign in", tool),
        QuestionKind::SignIn { tool, scopes } => {
            heading("needs more access", tool);
            note(format_args!("Scopes: {}", one_line(&scopes.join(" "))));
        }
        QuestionKind::SigningIn { url, host, .. } => {
            let host = Tone::Strong.on_stderr(one_line(host));
            note(format_args!("Sign in to {server} at {host}. If no browser opens, go to:\n{}", one_line(url)));
            note("Waiting for the browser. Ctrl+C cancels.");
        }
        QuestionKind::LinkOpened { host, .. } => {
            note(format_args!("{server} waits for you to finish at {}.", one_line(host)))
        }
    }
}

/// Reads the answer to a question. Returns `None` when the person ends the input.
pub async fn ask(host: &Host, keyboard: &mut Keyboard, question: &Question, form: &mut Form) -> Option<Answer> {
    let (question, yes) = match &question.ask {
        QuestionKind::Approval(approval) if approval.origin == Origin::Chat => {
            return choices::ask(keyboard, approval).await;
        }
        QuestionKind::Approval(approval) => {
            let is_allowed = is_yes(&preview::read_answer(keyboard, approval).await?);
            return Some(if is_allowed { Answer::Allow { scope: Scope::Once } } else { Answer::Decline });
        }
        QuestionKind::Consent { .. } => ("Start it?", Answer::Start { allow_read_only: false }),
        QuestionKind::Link { .. } => ("Open it in your browser?", Answer::Proceed),
        QuestionKind::SignIn { .. } => ("Sign in with your browser?", Answer::Proceed),
        QuestionKind::SigningIn { .. }
        | QuestionKind::Host(_)
        | QuestionKind::NewApp { .. }
        | QuestionKind::NewProject { .. }
        | QuestionKind::Missed { .. }
        | QuestionKind::Command { .. }
        | QuestionKind::View { .. } => {
            return None;
        }
        QuestionKind::Sampling { params, .. } => return sampling::ask(host, keyboard, question.id, params).await,
        QuestionKind::Form { schema, .. } => return form.fill(keyboard, schema).await,
        QuestionKind::LinkOpened { .. } => {
            let choice = keyboard.choose("Done there, or cancel?", &["done", "cancel"]).await?;
            return (choice == "done").then_some(Answer::Proceed);
        }
    };
    Some(if keyboard.confirm(question).await? { yes } else { Answer::Decline })
}

pub fn explain_unanswered(question: &Question) {
    match &question.ask {
        QuestionKind::Approval(approval @ Approval { origin: Origin::Chat, .. }) => {
            warn(&format!("There is no terminal to ask on, so the call was refused. {}", approval.how_to_allow));
        }
        QuestionKind::Approval(_) => warn("There is no terminal to ask on. Pass --yes to approve this call."),
        QuestionKind::NewApp { .. }
        | QuestionKind::NewProject { .. }
        | QuestionKind::Missed { .. }
        | QuestionKind::Command { .. }
        | QuestionKind::View { .. } => {}
        QuestionKind::Host(ask) => super::host::explain_unanswered(&question.server, ask),
        QuestionKind::Consent { .. } => {
            warn("There is no terminal to ask on. `wicket trust NAME --yes` gives consent.")
        }
        QuestionKind::Form { schema, .. } => {
            Form::list_fields(schema);
            warn("The form was cancelled, as nobody could be asked. Pass --answer with a JSON object of its fields.");
        }
        QuestionKind::Sampling { .. } => {
            warn("The request was denied. No flag grants one: run the command on a terminal.")
        }
        QuestionKind::SignIn { .. } | QuestionKind::SigningIn { .. } => {
            warn("No browser was opened, as nobody could be asked.")
        }
        QuestionKind::Link { .. } | QuestionKind::LinkOpened { .. } => {
            warn("The link was not opened. No flag opens one: run the command on a terminal to be asked.");
        }
    }
}
