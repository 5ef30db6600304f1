//! Reads an absolute path as a root and a list of names, in the way that its system does. Rules, projects and undo
//! share this, so that they agree on Windows' many spellings.
//!
//! The system is a parameter, where `std::path` knows only the one that it was built for. Those spellings can therefore
//! be tested anywhere.

use std::borrow::Cow;
use std::path::Path;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum System {
    Unix,
    Windows,
}

impl System {
    pub const THIS: Self = if cfg!(windows) { Self::Windows } else { Self::Unix };

    /// Returns a path as programs and people usually spell it. On Windows that is with a capital drive letter,
    /// backslashes and no `\\?\`. It leaves `..` in place.
    ///
    /// Returns `None` for a relative path, and for one that may open another file than it seems to name.
    pub fn usual_spelling(self, text: &str) -> Option<Cow<'_, str>> {
        match self {
            Self::Unix => text.starts_with('/').then_some(text.into()),
            Self::Windows => split_on_windows(text).map(|(root, rest)| format!(r"{root}\{rest}").into()),
        }
    }

    /// Whether `path` is `folder` or lies below it. On Windows, it returns `None` if either has no usual spelling.
    pub fn is_within(self, path: &Path, folder: &Path) -> Option<bool> {
        match self {
            Self::Unix => Some(path.starts_with(folder)),
            Self::Windows => Some(Place::of(path, self)?.below(&Place::of(folder, self)?).is_some()),
        }
    }

    /// Returns the network share that a path is on, in lower case.
    pub fn share_of(self, path: &Path) -> Option<String> {
        let text = (self == Self::Windows).then(|| path.to_str())??;
        Place::read(text, self).map(|place| place.root).filter(|root| root.starts_with('\\'))
    }

    /// Whether every program takes this name for the same file. Windows drops dots and spaces at the end of a name,
    /// reads a colon as a stream, and keeps some names for devices, but Node and others get around all that.
    pub fn is_plain_name(self, name: &str) -> bool {
        if self == Self::Unix || matches!(name, "." | "..") {
            return true;
        }
        let stem = name.split('.').next().unwrap_or_default().trim_end().to_ascii_lowercase();
        let is_port = ["com", "lpt"].iter().any(|port| {
            stem.strip_prefix(port).is_some_and(|rest| rest.chars().count() == 1 && rest.starts_with(char::is_numeric))
        });
        let is_device = is_port || matches!(&*stem, "con" | "prn" | "aux" | "nul" | "conin$" | "conout$");
        !(is_device || name.ends_with(['.', ' ']) || name.contains([':', '<', '>', '"', '|']))
    }

    /// Whether a name may be the short form of another, as `GIT~1` is of `.git`. Samba and Wine put letters after the
    /// tilde too, and always fill all eight places.
    pub fn may_be_short_name(self, name: &str) -> bool {
        let stem = name.split('.').next().unwrap_or_default();
        let Some((_, mark)) = stem.rsplit_once('~').filter(|_| self == Self::Windows) else { return false };
        let is_hash = stem.len() == 8 && (1..=3).contains(&mark.len());
        stem.chars().count() <= 8 && (is_hash || mark.parse::<u32>().is_ok())
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Place {
    /// The drive or the network share, in lower case. It is empty on Unix.
    pub root: String,
    /// On Windows, ASCII letters are in lower case.
    pub names: Vec<String>,
}

impl Place {
    /// Returns `None` for a path that has no [usual spelling](System::usual_spelling).
    pub fn read(text: &str, system: System) -> Option<Self> {
        if system == System::Unix {
            return Some(Self { root: String::new(), names: tidy(text.strip_prefix('/')?.split('/')) });
        }
        let (root, rest) = split_on_windows(text)?;
        Some(Self { root: root.to_ascii_lowercase(), names: tidy(rest.to_ascii_lowercase().split('\\')) })
    }

    pub fn of(path: &Path, system: System) -> Option<Self> {
        Self::read(path.to_str()?, system)
    }

    /// Returns the names that lead from `folder` to this place, if it is that folder or inside it.
    pub fn below(&self, folder: &Self) -> Option<&[String]> {
        self.names.strip_prefix(folder.names.as_slice()).filter(|_| self.root == folder.root)
    }
}

/// Returns the drive or the share, and the rest of the path with backslashes.
fn split_on_windows(text: &str) -> Option<(String, String)> {
    let text = match text.strip_prefix(r"\\?\") {
        // After `\\?\`, Windows takes a slash and dots as they are, but the programs on it do not.
        Some(rest) if rest.contains('/') || rest.split('\\').any(|name| matches!(name, "." | "..")) => return None,
        Some(rest) => match rest.split_once('\\') {
            Some((kind, share)) if kind.eq_ignore_ascii_case("unc") => format!(r"\\{share}"),
            _ => rest.to_owned(),
        },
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
            (is_letter.then(|| format!("{}:", drive.to_ascii_uppercase()))?, rest)
        }
    };
    rest.split('\\').all(|name| System::Windows.is_plain_name(name)).then(|| (root, rest.to_owned()))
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

#[cfg(test)]
mod tests {
    use super::System::{Unix, Windows};

    #[test]
    fn each_spelling_of_a_windows_path_has_one_usual_form() {
        for (text, usual) in [
            (r"c:/Code\Shop", r"C:\Code\Shop"),
            (r"\\?\C:\Code\Shop", r"C:\Code\Shop"),
            (r"\\?\c:\", r"C:\"),
            (r"C:\Code\..\Shop", r"C:\Code\..\Shop"),
            ("//Nas/Work/Shop", r"\\Nas\Work\Shop"),
            (r"\\?\UNC\Nas\Work\Shop", r"\\Nas\Work\Shop"),
            (r"\\Nas\Work", r"\\Nas\Work\"),
        ] {
            assert_eq!(Windows.usual_spelling(text).as_deref(), Some(usual), "{text}");
        }
        assert_eq!(Unix.usual_spelling(r"/a\b:c.").as_deref(), Some(r"/a\b:c."));
    }

    #[test]
    fn a_windows_path_that_programs_read_differently_has_no_usual_form() {
        for text in [
            "Shop",
            "C:Shop",
            r"\Shop",
            "/Shop",
            r"\\Nas",
            r"\\.\C:\Shop",
            r"\\.\pipe\wicket",
            "//?/C:/Shop",
            r"\??\C:\Shop",
            r"\\?\C:\Shop\..\a",
            r"\\?\C:\Shop/a",
            r"\\?\GLOBALROOT\Device\HarddiskVolume1\Shop",
            r"C:\Shop.\a",
            r"C:\Shop \a",
            r"\\?\C:\Shop\a.",
            r"C:\Shop\a:stream",
            r"C:\Shop::$INDEX_ALLOCATION\a",
            r"C:\Shop\Nul.txt",
            r"C:\Shop\COM¹",
        ] {
            assert_eq!(Windows.usual_spelling(text), None, "{text}");
        }
    }

    #[test]
    fn a_folder_holds_a_path_whatever_the_spelling_of_either() {
        for (path, folder, expected) in [
            ("c:/code/SHOP/a", r"\\?\C:\Code\Shop", Some(true)),
            (r"C:\Code\Shop\", r"C:\Code\Shop", Some(true)),
            (r"C:\..\Code\x\..\Shop", r"C:\Code\Shop", Some(true)),
            (r"\\?\UNC\nas\WORK\a", r"\\Nas\Work", Some(true)),
            (r"C:\Code\Shop2", r"C:\Code\Shop", Some(false)),
            (r"D:\Code\Shop", r"C:\Code\Shop", Some(false)),
            (r"\\nas\work\..\other\a", r"\\nas\other", Some(false)),
            (r"C:\Code\Shop.\a", r"C:\Code\Shop", None),
        ] {
            assert_eq!(Windows.is_within(path.as_ref(), folder.as_ref()), expected, "{path}");
        }
    }

    #[test]
    fn shares_and_short_names_are_told_on_windows_only() {
        assert_eq!(Windows.share_of("//Nas/Work/a".as_ref()).as_deref(), Some(r"\\nas\work"));
        assert_eq!(Windows.share_of(r"\\?\C:\a".as_ref()).or(Unix.share_of("//Nas/Work/a".as_ref())), None);
        for (name, is_short) in
            [("GIT~1", true), ("PROGRA~2.TXT", true), ("LONG~ZAT", true), ("notes~", false), ("a~b.txt", false)]
        {
            assert_eq!((Windows.may_be_short_name(name), Unix.may_be_short_name(name)), (is_short, false), "{name}");
        }
    }
}
