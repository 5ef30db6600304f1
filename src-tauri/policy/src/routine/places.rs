//! Reads an absolute path as a root and a list of names, in the way that its system does.
//!
//! The system is a parameter, where `std::path` knows only the one that it was built for. Windows' many spellings can
//! therefore be tested anywhere.

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum System {
    Unix,
    Windows,
}

impl System {
    pub const THIS: Self = if cfg!(windows) { Self::Windows } else { Self::Unix };
}

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Place {
    /// The drive or the network share, in lower case. It is empty on Unix.
    pub root: String,
    /// On Windows, ASCII letters are in lower case.
    pub names: Vec<String>,
}

impl Place {
    /// Returns `None` for a relative path, and for one that may open another file than it seems to name.
    pub fn read(text: &str, system: System) -> Option<Self> {
        if system == System::Unix {
            return Some(Self { root: String::new(), names: tidy(text.strip_prefix('/')?.split('/')) });
        }
        let text = text.to_ascii_lowercase();
        let verbatim = text.strip_prefix(r"\\?\");
        // After `\\?\`, Windows takes a slash and dots as they are, but the programs on it do not.
        if verbatim.is_some_and(|rest| rest.contains('/') || rest.split('\\').any(|name| matches!(name, "." | ".."))) {
            return None;
        }
        let text = match verbatim {
            Some(rest) => rest.strip_prefix(r"unc\").map_or_else(|| rest.to_owned(), |share| format!(r"\\{share}")),
            None => text.replace('/', "\\"),
        };
        let (root, rest) = match text.strip_prefix(r"\\") {
            Some(network) => {
                let mut parts = network.splitn(3, '\\');
                let mut part = || parts.next().filter(|part| !matches!(*part, "" | "." | ".." | "?"));
                (format!(r"\\{}\{}", part()?, part()?), parts.next().unwrap_or_default())
            }
            None => {
                let (drive, rest) = text.split_once(":\\")?;
                let is_letter = drive.len() == 1 && drive.as_bytes()[0].is_ascii_alphabetic();
                (is_letter.then(|| drive.to_owned())?, rest)
            }
        };
        rest.split('\\').all(is_plain_on_windows).then(|| Self { root, names: tidy(rest.split('\\')) })
    }

    /// Returns the names that lead from `folder` to this place, if it is that folder or inside it.
    pub fn below(&self, folder: &Self) -> Option<&[String]> {
        self.names.strip_prefix(folder.names.as_slice()).filter(|_| self.root == folder.root)
    }
}

fn tidy<'a>(parts: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut names = Vec::new();
    for part in parts {
        match part {
            "" | "." => {}
            ".." => drop(names.pop()),
            name => names.push(name.to_owned()),
        }
    }
    names
}

/// Windows drops dots and spaces at the end of a name, reads a colon as a stream, and keeps some names for devices.
fn is_plain_on_windows(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or_default().trim_end();
    let is_port = ["com", "lpt"].iter().any(|port| {
        stem.strip_prefix(port).is_some_and(|rest| rest.chars().count() == 1 && rest.starts_with(char::is_numeric))
    });
    let is_device = is_port || matches!(stem, "con" | "prn" | "aux" | "nul" | "conin$" | "conout$");
    matches!(name, "." | "..") || !(is_device || name.ends_with(['.', ' ']) || name.contains([':', '<', '>', '"', '|']))
}

/// Whether a name may be the short form of another, as `GIT~1` is of `.git`.
pub(super) fn may_be_short_name(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or_default();
    stem.len() <= 8 && stem.rsplit_once('~').is_some_and(|(_, count)| count.parse::<u32>().is_ok())
}
