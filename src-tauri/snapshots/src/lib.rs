//! Keeps copies of folders, finds what changed in them, and restores them.
//!
//! A [`Store`] holds contents by their hash. A [`Folder`] keeps its copy current, and a [`Span`] yields the [`Item`]s
//! that changed between two moments. A [`Plan`] takes items back, and a [`Cleanup`] removes what nobody needs.
//! Several processes may use one store at once. Every function here blocks.

mod cleanup;
mod codec;
mod disk;
mod entry;
mod folder;
mod git;
mod index;
mod items;
mod left_out;
mod plan;
pub mod processes;
mod restore;
mod scan;
mod sqlite;
mod store;
#[cfg(all(test, unix))]
mod tests;
#[cfg_attr(not(target_os = "linux"), path = "no_watcher.rs")]
mod watcher;

pub use self::cleanup::{Cleanup, CopiedFolder};
pub use self::codec::path_bytes;
pub use self::entry::{Change, Entry, Hash};
pub use self::folder::{Coverage, Folder, Hints, Span};
pub use self::git::{RepositoryChange, git_folders};
pub use self::index::Mark;
pub use self::items::{Item, ItemKind, Step, merge};
pub use self::left_out::{MAX_FILE_BYTES, Omission, Probe, is_generated_folder};
pub use self::plan::{ItemState, Plan};
pub use self::store::{Lease, Store};
