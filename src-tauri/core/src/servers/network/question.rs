//! Puts the question about a new host into words.

use std::path::Path;

use wicket_base::links::has_punycode;
use wicket_base::phrase::Phrase;
use wicket_sandbox::confinement::network::Request;

use crate::inbox::host::HostQuestion;

pub(super) const ENDS_UNDO: &str =
    "This is its first host. Once it has one, Wicket can no longer promise that all of its calls can be undone.";
const PUNYCODE: &str = "The host's name is in Punycode. Its letters may only look like those of a site you know.";

/// Builds the question. `tool` is the only call in flight, and `folders` are those that the server can read.
pub(super) fn question(request: &Request, tool: Option<String>, folders: &[String], is_first: bool) -> HostQuestion {
    let destination = &request.destination;
    let mut detail = Phrase::new("Port ").value(destination.port.to_string());
    if destination.is_localhost() {
        detail = detail.text(" of this computer");
    }
    if let Some(tool) = &tool {
        detail = detail.text(", while running ").code(tool);
    }
    let name = |folder: &String| {
        let name = Path::new(folder).file_name().map_or(folder.into(), |name| name.to_string_lossy());
        Phrase::default().name(name)
    };
    detail = match folders {
        [] => detail.text(". It could send there whatever it is given."),
        _ => detail.text(". It can read ").list(folders.iter().map(name)).text(", and could send that there."),
    };
    let place = if destination.is_localhost() { "this computer" } else { "a private address" };
    let detour = request
        .resolved_from
        .as_ref()
        .map(|name| format!("You allowed {name}, but that name leads to {place}. Allow this only if you expect that."));
    let punycode = has_punycode(&destination.host).then(|| PUNYCODE.to_owned());
    let ends_undo = is_first.then(|| ENDS_UNDO.to_owned());
    HostQuestion {
        host: destination.host.clone(),
        port: destination.port,
        tool,
        detail,
        cautions: [detour, punycode, ends_undo].into_iter().flatten().collect(),
    }
}
