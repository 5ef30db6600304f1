//! What keeps a call from being routine, and how that is said.

use std::fmt;

use wicket_base::text::excerpt;

/// A model chose the paths and the destinations, so a reason quotes only this much of each.
const MAX_QUOTED: usize = 120;

#[derive(Debug, Clone, PartialEq)]
pub enum Objection {
    Code,
    Outside { path: String, has_project: bool },
    Relative(String),
    UnclearPath(String),
    Protected { path: String, kind: &'static str },
    HoldsProtected { path: String, file: String },
    LargeFolder(String),
    UnclearDestination(String),
    NewDestination(String),
    Query { host: String, sources: String },
    NamesNobody,
    SavesFile,
    Destructive,
    Undeclared,
}

impl Objection {
    /// Whether it is to what this call names or carries, and not to the kind of thing that the tool does.
    pub fn is_about_arguments(&self) -> bool {
        !matches!(self, Self::NamesNobody | Self::SavesFile | Self::Destructive | Self::Undeclared)
    }
}

/// Writes a clause that follows "Not routine:".
impl fmt::Display for Objection {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let quoted = |text: &str| format!("“{}”", excerpt(text, MAX_QUOTED));
        match self {
            Self::Code => write!(out, "it carries a command or code to run"),
            Self::Outside { path, has_project: true } => write!(out, "{} is outside the project", quoted(path)),
            Self::Outside { path, .. } => {
                write!(out, "there is no project, and {} is outside the server's folders", quoted(path))
            }
            Self::Relative(path) => write!(out, "{} is relative, and may start outside the project", quoted(path)),
            Self::UnclearPath(path) => write!(out, "Wicket cannot tell where {} leads", quoted(path)),
            Self::Protected { path, kind } => write!(out, "{} is protected ({kind})", quoted(path)),
            Self::HoldsProtected { path, file } => {
                write!(out, "the folder {} holds {}, which is protected", quoted(path), quoted(file))
            }
            Self::LargeFolder(path) => write!(out, "Wicket cannot check all that the folder {} holds", quoted(path)),
            Self::UnclearDestination(text) => write!(out, "Wicket cannot tell who {} is", quoted(text)),
            Self::NewDestination(value) => write!(out, "{} is a new destination", quoted(value)),
            Self::Query { host, sources } => {
                write!(out, "the URL at {} has a new query, which could carry data from {sources}", quoted(host))
            }
            Self::NamesNobody => write!(out, "it writes to the outside world, and does not say to whom"),
            Self::SavesFile => write!(out, "it saves a file, and that may not be undoable"),
            Self::Destructive => write!(out, "it may destroy something that Wicket cannot bring back"),
            Self::Undeclared => write!(out, "the tool does not say what it may change"),
        }
    }
}
