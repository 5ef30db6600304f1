//! Shows what a call that waits for approval will do.

use std::io::IsTerminal;

use wicket_base::json::pretty;
use wicket_core::api::{Approval, Preview, PreviewBody, Undoability};

use crate::terminal::{Keyboard, Tone, difference_counts, difference_lines, note, one_line, phrase, quoted, warn};

/// Returns the question's title, such as "Edit src/cart.js?".
pub fn title(server: &str, approval: &Approval) -> String {
    let action = approval.preview.as_ref().map(|preview| phrase(&preview.action)).unwrap_or_default();
    match action.split_at_checked(1) {
        Some((first, rest)) => one_line(&format!("{}{rest}? {server} · {}", first.to_uppercase(), approval.tool)),
        None => one_line(&format!("Run {} on {server}?", approval.tool)),
    }
}

pub fn show(approval: &Approval) {
    match &approval.undoability {
        Some(Undoability::Yes) => note(Tone::Good.on_stderr("It can be undone.")),
        Some(Undoability::No { reason }) => note(one_line(&format!("It cannot be undone. {reason}"))),
        None => {}
    }
    // A difference quotes the file, which must not end up in a log.
    let preview = approval.preview.as_deref().filter(|_| std::io::stderr().is_terminal());
    let Some(Preview { notes, body, other_arguments, is_outside_project, .. }) = preview else {
        return show_arguments("Arguments", &approval.arguments);
    };
    if *is_outside_project {
        warn("This is outside the project.");
    }
    notes.iter().for_each(|text| note(Tone::Attention.on_stderr(one_line(text))));
    match body {
        Some(PreviewBody::Change { heading, difference, .. }) if difference.lines.is_empty() => {
            note(format_args!("{heading}: none"));
        }
        Some(PreviewBody::Change { heading, file, difference }) => {
            note(format_args!("{heading}: {}", difference_counts(difference)));
            note(difference_lines(&difference.lines, file.is_some(), Tone::on_stderr));
        }
        Some(PreviewBody::Code { heading, text, .. }) => note(format_args!("{heading}:\n{}", quoted(text))),
        Some(PreviewBody::Places { heading, places }) => {
            note(format_args!("{heading}:"));
            for place in places {
                let role = place.role.as_ref().map(|role| format!("{role:<5}")).unwrap_or_default();
                note(format_args!("  {role}{}  │ {}", Tone::Dim.on_stderr(&place.found), one_line(&place.path)));
            }
        }
        None => {}
    }
    if let Some(others) = other_arguments {
        show_arguments("Arguments that the preview does not account for", others);
    }
}

/// Reads the person's answer. Where a preview stood in for the arguments, `a` shows them and asks again.
pub async fn read_answer(keyboard: &mut Keyboard, approval: &Approval) -> Option<String> {
    if approval.preview.is_some() {
        note(Tone::Dim.on_stderr("`a` shows the raw arguments."));
    }
    loop {
        let line = keyboard.line("Allow it this once? [y/N]").await?;
        if approval.preview.is_none() || line.trim() != "a" {
            return Some(line);
        }
        show_arguments("Arguments", &approval.arguments);
    }
}

fn show_arguments(heading: &str, arguments: &str) {
    note(format_args!("{heading}:\n{}", quoted(&pretty(arguments))));
}
