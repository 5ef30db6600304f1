//! Says what a call will do, from its arguments and the files as they are now. No server is asked.
//!
//! A preview must never mislead. Where a server could read the arguments in more than one way, a note says so and the
//! arguments are shown beside it.

mod file;
mod places;
pub mod shape;
#[cfg(test)]
mod tests;

use indexmap::IndexMap;
use serde::Serialize;
use serde_json::value::RawValue;
use ts_rs::TS;
use wicket_base::json;
use wicket_base::phrase::Phrase;

use self::shape::{Intent, Shape};
use crate::diff::Difference;
use crate::signature::Signature;
use crate::tools::Risk;

/// Larger texts are not compared.
pub const MAX_BYTES: usize = 4 << 20;

#[derive(Debug, Clone, Default, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Preview {
    /// What will happen, in lower case, such as "edit src/cart.js". It is empty if the tool's name does not say.
    pub action: Phrase,
    /// Sentences about what is at stake, and about what Wicket cannot tell.
    pub notes: Vec<String>,
    pub body: Option<PreviewBody>,
    /// The arguments that the preview does not account for, as JSON text.
    pub other_arguments: Option<String>,
    /// Whether the call changes a file outside its session's project.
    pub is_outside_project: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum PreviewBody {
    /// `file` is absent if the lines are only fragments, whose numbers mean nothing.
    Change {
        heading: String,
        file: Option<String>,
        difference: Difference,
    },
    /// `language` is a language's name or a file's extension.
    Code {
        heading: String,
        language: Option<String>,
        text: String,
    },
    Places {
        heading: String,
        places: Vec<PreviewPlace>,
    },
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct PreviewPlace {
    /// The place's part in the call, such as "From".
    pub role: Option<String>,
    pub path: String,
    /// What is there now, such as "Folder of 12 files, 48.0 kB".
    pub found: String,
}

/// A call that waits for approval.
pub struct Subject<'a> {
    pub server: &'a str,
    pub tool: &'a str,
    pub risk: Risk,
    pub signature: &'a Signature,
    pub arguments: &'a json::Object,
}

/// The files as the server would find them. The gate reads them.
pub trait Disk {
    /// Follows links, and reads a text file with its secrets masked.
    fn read(&self, path: &str) -> Place;
    /// Says what has this name, without following a link that has it.
    fn measure(&self, path: &str) -> Place;
    /// Masks text as [`read`](Self::read) does.
    fn mask(&self, text: &str) -> String;
}

#[derive(Debug, Clone, PartialEq)]
pub struct Place {
    /// The real path, written as a person would write it.
    pub shown: String,
    /// Whether a link leads there from the path that the call names.
    pub is_through_link: bool,
    pub is_outside_project: bool,
    pub found: Found,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Found {
    /// Wicket cannot look, for the reason that this sentence gives.
    Unknown(&'static str),
    Nothing,
    Text(String),
    /// A file that was not read, or that is binary or too large to compare.
    File {
        bytes: u64,
    },
    /// `is_partial` says that the folder holds more than was counted.
    Folder {
        files: usize,
        bytes: u64,
        is_partial: bool,
    },
    Link,
    /// A pipe, a socket or a device.
    Special,
}

impl Place {
    pub fn unknown(path: &str, why: &'static str) -> Self {
        Self { shown: path.to_owned(), is_through_link: false, is_outside_project: false, found: Found::Unknown(why) }
    }
}

impl Preview {
    /// Whether a change on the disk could change this preview. Code with nothing to note is only the arguments.
    pub fn depends_on_files(&self) -> bool {
        !self.notes.is_empty() || !matches!(self.body, Some(PreviewBody::Code { .. }))
    }
}

/// Returns `None` for a call whose arguments have no shape that Wicket knows.
pub fn preview(subject: &Subject, disk: &dyn Disk) -> Option<Preview> {
    let Shape { intent, mut shown, is_elsewhere } = shape::recognise(subject)?;
    let disk = if is_elsewhere { &Elsewhere(disk) } else { disk };
    let mut preview = match intent {
        Intent::Write(write) => file::write(&write, disk, &mut shown),
        Intent::Edit(edit) => file::edit(&edit, disk, &mut shown),
        Intent::Transfer { is_copy, from, to } => places::transfer(is_copy, from, to, disk),
        Intent::Delete(paths) => places::delete(&paths, disk),
        Intent::Run { what, heading, language, text } => Preview {
            action: Phrase::new("run ").text(what).text(" on ").name(subject.server),
            body: Some(PreviewBody::Code { heading: heading.into(), language, text: text.to_owned() }),
            ..Preview::default()
        },
    };
    let mut others: IndexMap<String, &RawValue> = serde_json::from_str(subject.arguments.raw.get()).ok()?;
    others.retain(|key, _| !shown.contains(&key.as_str()));
    preview.other_arguments = (!others.is_empty()).then(|| json::text(&others));
    Some(preview)
}

/// Stands in for the disk when an argument such as `repo` or `host` says that the paths may be somewhere else.
struct Elsewhere<'a>(&'a dyn Disk);

impl Disk for Elsewhere<'_> {
    fn read(&self, path: &str) -> Place {
        Place::unknown(path, "Another argument says where the file is, so it may not be on this computer.")
    }

    fn measure(&self, path: &str) -> Place {
        self.read(path)
    }

    fn mask(&self, text: &str) -> String {
        self.0.mask(text)
    }
}

/// Appends a path. One that could be read as more words of the sentence is set apart from them.
fn with_path(phrase: Phrase, path: &str) -> Phrase {
    let is_one_word = path.chars().all(|letter| letter.is_ascii_alphanumeric() || r"/\._-~:@+".contains(letter));
    if is_one_word { phrase.name(path) } else { phrase.code(path) }
}

fn file_size(bytes: u64) -> String {
    match bytes {
        ..1000 => format!("{bytes} B"),
        1000..999_950 => format!("{:.1} kB", bytes as f64 / 1e3),
        999_950..999_950_000 => format!("{:.1} MB", bytes as f64 / 1e6),
        _ => format!("{:.1} GB", bytes as f64 / 1e9),
    }
}
