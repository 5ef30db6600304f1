//! Prints what an import found and what it saved.

use wicket_core::api::{
    Candidate, Describe, ErrorCode, ImportField, ImportFieldKind, ImportReview, Imported, Novelty, Provenance,
    RuleDraft, Suggestion,
};

use super::Choices;
use crate::exit::{Result, Stop, command_line};
use crate::terminal::{Tone, counted, note, one_line, phrase, print, print_line, review_lines, warn, word};

/// Prints the servers and the next steps. `imported` is `None` in a dry run.
pub async fn show(review: &ImportReview, imported: Option<&[Imported]>, choices: &Choices) -> Result {
    for server in &review.servers {
        print(described(server, |_| choices.accept_offers, choices.plain)).await?;
    }
    for skipped in &review.skipped {
        let name = skipped.name.as_deref().or(skipped.from.path.as_deref()).unwrap_or("a block");
        warn(&format!("Skipped {name}: {}", skipped.reason));
    }
    let Some(imported) = imported else {
        let new = review.servers.iter().filter(|server| !matches!(server.novelty, Novelty::Duplicate { .. }));
        return print_line(&format!("Would add {}. Nothing was saved.", counted(new.count(), "server"))).await;
    };
    let added: Vec<_> = review
        .servers
        .iter()
        .filter(|server| imported.iter().any(|done| done.key == server.key && done.added))
        .collect();
    print_line(&format!("Added {}.", counted(added.len(), "server"))).await?;
    if !added.is_empty() {
        note("Nothing has started. To let each start:");
    }
    for server in added {
        let unset = server.fields.iter().filter(|field| field.unanswered && field.kind == ImportFieldKind::Secret);
        let secrets = unset.filter_map(|field| server.review.secrets.iter().find(|name| name.contains(&field.key)));
        secrets.for_each(|name| note(one_line(&format!("  {}", command_line(&["secret", "set", name])))));
        note(one_line(&format!("  {}", command_line(&["trust", &server.name]))));
    }
    Ok(())
}

/// Returns an error if a server could not be saved, or if every server was skipped.
pub fn outcome(review: &ImportReview, imported: Option<&[Imported]>) -> Result {
    let failures: Vec<_> = match imported {
        Some(imported) => imported.iter().filter_map(|done| Some((&done.name, done.error.as_ref()?))).collect(),
        None => review.servers.iter().filter_map(|server| Some((&server.name, server.problem.as_ref()?))).collect(),
    };
    match failures.split_first() {
        Some(((name, first), others)) => {
            let error = wicket_core::api::Error { message: format!("{name}: {}", first.message), ..(*first).clone() };
            let others = others.iter().map(|(name, error)| format!("{name}: {}", error.message));
            let advice =
                (first.code == ErrorCode::Keychain).then(|| "--plain leaves credentials in mcp.json.".to_owned());
            Err(Stop::from(error).details(others.chain(advice)))
        }
        None if review.servers.is_empty() && !review.skipped.is_empty() => Err(Stop::usage("No server could be read.")
            .details(review.skipped.iter().map(|skipped| skipped.reason.clone()))),
        None => Ok(()),
    }
}

/// Describes a server as it would be saved. `is_taken` says whether an offered rule or hook is saved with it.
pub fn described(server: &Candidate, is_taken: impl Fn(&Suggestion) -> bool, is_plain: bool) -> String {
    let mut lines: Vec<(&str, String)> = Vec::new();
    let Provenance { app, path } = &server.from;
    let from: Vec<&str> = [app, path].into_iter().flatten().map(String::as_str).collect();
    lines.extend((!from.is_empty()).then(|| ("From", from.join(", "))));
    lines.extend(review_lines(&server.review));
    lines.extend(server.review.launch.roots().iter().map(|root| ("Folder", root.clone())));
    lines.extend(server.fields.iter().map(|field| (if field.unanswered { "Needs" } else { "Takes" }, question(field))));
    lines.extend(server.rules.iter().map(|rule| ("Rule", effect(rule))));
    lines.extend(server.offers.iter().map(|offer| {
        let what = match offer {
            Suggestion::Rule { rule } => effect(rule),
            Suggestion::Hook { hook } => {
                format!("hook: {}: first run {}", phrase(&hook.words().covers), hook.command)
            }
        };
        (if is_taken(offer) { "Accepted" } else { "Offered" }, what)
    }));
    lines.extend(server.notes.iter().map(|note| ("Note", note.clone())));
    if is_plain && !server.credentials.is_empty() {
        lines.push(("Note", "Its credentials are hidden here, and go into mcp.json as they are.".into()));
    }
    lines.extend(
        server
            .missing
            .iter()
            .map(|error| ("Missing", format!("{} {}", error.message, error.hint.as_deref().unwrap_or_default()))),
    );
    let remark = match &server.novelty {
        Novelty::Duplicate { .. } => " (a duplicate)".to_owned(),
        Novelty::Clash { wanted } => format!(" (the name {wanted} is taken)"),
        Novelty::New => String::new(),
    };
    let off = if server.entry.disabled { " (switched off)" } else { "" };
    let lines: String = lines.iter().map(|(label, value)| format!("  {label:<12} {}\n", one_line(value))).collect();
    format!("{}{}{off}\n{lines}\n", Tone::Strong.on_stdout(one_line(&server.name)), one_line(&remark))
}

fn question(field: &ImportField) -> String {
    let options = match &field.kind {
        ImportFieldKind::Choice { options } => Some(format!("one of {}", options.join(", "))),
        _ => None,
    };
    let remarks = [
        Some(field.label.clone()).filter(|label| *label != field.key).or(field.description.clone()),
        field.placeholder.as_ref().map(|placeholder| format!("in place of {placeholder}")),
        options,
        (!field.default.is_empty()).then(|| format!("default {}", field.default.join(", "))),
    ];
    let remarks: Vec<String> = remarks.into_iter().flatten().collect();
    if remarks.is_empty() { field.key.clone() } else { format!("{} ({})", field.key, remarks.join("; ")) }
}

fn effect(rule: &RuleDraft) -> String {
    format!("{}: {}", word(rule.effect), phrase(&rule.words().covers))
}
