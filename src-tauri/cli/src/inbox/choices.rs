//! Says why a call is not routine, and reads how far the person's approval of a model's call reaches.

use jiff::tz::TimeZone;
use wicket_core::api::{Answer, Approval, Origin, Scope};

use super::preview;
use crate::terminal::{Keyboard, Tone, is_yes, local_time, note, one_line, phrase, warn, word};

pub fn show_why(approval: &Approval) {
    if let Some(line) = &approval.not_routine {
        note(one_line(line));
    }
    for new in approval.destinations.iter().filter(|one| one.is_new() && approval.origin != Origin::Person) {
        let sighting = approval.sightings.iter().find(|sighting| sighting.destination == new.value);
        let origin = sighting.map(|sighting| {
            let time = local_time(sighting.at, &TimeZone::system());
            format!(" It first appeared in the result of {} · {} at {time}.", sighting.server, sighting.tool)
        });
        warn(&format!("You never wrote {}, which is in {}.{}", new.value, new.key, origin.unwrap_or_default()));
    }
}

/// Each wider choice is taken by typing its scope's name.
pub async fn ask(keyboard: &mut Keyboard, approval: &Approval) -> Option<Answer> {
    let wider = || approval.choices.iter().filter(|choice| choice.scope != Scope::Once);
    note(Tone::Dim.on_stderr("`n REASON` tells the model why not."));
    for choice in wider() {
        let line = format!("`{}`: {}. {}", word(choice.scope), phrase(&choice.label), phrase(&choice.detail).trim());
        note(Tone::Dim.on_stderr(one_line(line.trim_end())));
    }
    let line = preview::read_answer(keyboard, approval).await?;
    let line = line.trim();
    if let Some(choice) = wider().find(|choice| word(choice.scope) == line) {
        return Some(Answer::Allow { scope: choice.scope });
    }
    Some(match line.split_once([' ', ',', ':']) {
        _ if is_yes(line) => Answer::Allow { scope: Scope::Once },
        Some((no, reason)) if matches!(no.to_lowercase().as_str(), "n" | "no") => {
            Answer::Deny { reason: reason.trim().to_owned() }
        }
        _ => Answer::Decline,
    })
}
