//! Previews a move, a copy or a deletion by what is at each of its paths now.

use wicket_base::phrase::Phrase;
use wicket_base::text::counted;

use super::{Disk, Found, Place, Preview, PreviewBody, PreviewPlace, file_size, with_path};

fn describe(found: &Found) -> String {
    match found {
        Found::Unknown(_) => "Not known".into(),
        Found::Nothing => "Nothing there".into(),
        Found::Text(text) => format!("File, {}", file_size(text.len() as u64)),
        Found::File { bytes } => format!("File, {}", file_size(*bytes)),
        Found::Folder { files: 0, is_partial: false, .. } => "Folder with no files".into(),
        Found::Folder { files, bytes, is_partial } => {
            let at_least = if *is_partial { "at least " } else { "" };
            format!("Folder of {at_least}{}, {}", counted(*files, "file"), file_size(*bytes))
        }
        Found::Link => "Link".into(),
        Found::Special => "Pipe or device".into(),
    }
}

fn listing(action: Phrase, heading: &str, places: &[(Option<&str>, Place)]) -> Preview {
    let mut notes: Vec<String> = Vec::new();
    for (_, place) in places {
        let note = match place.found {
            Found::Unknown(why) => why,
            Found::Link => "Some servers act on a link itself, and others on what it leads to.",
            Found::Nothing if place.shown.contains(['*', '?', '[']) => {
                "If the server reads the path as a pattern, it acts on every file that matches."
            }
            _ if place.is_through_link => "A path in the call leads through a link. This shows where it ends.",
            _ => continue,
        };
        if !notes.iter().any(|known| known == note) {
            notes.push(note.to_owned());
        }
    }
    let row = |(role, place): &(Option<&str>, Place)| PreviewPlace {
        role: role.map(str::to_owned),
        path: place.shown.clone(),
        found: describe(&place.found),
    };
    Preview {
        action,
        notes,
        body: Some(PreviewBody::Places { heading: heading.into(), places: places.iter().map(row).collect() }),
        other_arguments: None,
        is_outside_project: places.iter().any(|(_, place)| place.is_outside_project),
    }
}

pub(super) fn transfer(is_copy: bool, from: &str, to: &str, disk: &dyn Disk) -> Preview {
    let from = disk.measure(from);
    let to = disk.measure(to);
    let (verb, heading) = if is_copy { ("copy ", "Copy") } else { ("move ", "Move") };
    let action = with_path(with_path(Phrase::new(verb), &from.shown).text(" to "), &to.shown);
    let clash = match to.found {
        Found::Nothing | Found::Unknown(_) => None,
        Found::Folder { .. } => {
            Some("The destination is a folder. The server may put it inside, replace it, or refuse.")
        }
        _ => Some("The destination exists. The server may replace it, or refuse."),
    };
    let mut preview = listing(action, heading, &[(Some("From"), from), (Some("To"), to)]);
    preview.notes.extend(clash.map(str::to_owned));
    preview
}

pub(super) fn delete(paths: &[&str], disk: &dyn Disk) -> Preview {
    let places: Vec<_> = paths.iter().map(|path| (None, disk.measure(path))).collect();
    let action = match &places[..] {
        [(_, only)] => with_path(Phrase::new("delete "), &only.shown),
        _ => Phrase::new("delete ").name(counted(places.len(), "item")),
    };
    listing(action, "To be deleted", &places)
}
