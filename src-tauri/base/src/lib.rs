//! What every other crate of Wicket uses: errors, JSON as text, safe text, masking, limits and the home folder.

pub mod backoff;
pub mod clock;
pub mod credential_names;
pub mod error;
pub mod events;
pub mod files;
mod home;
pub mod json;
pub mod limits;
pub mod lines;
pub mod links;
pub mod mask;
pub mod outline;
pub mod paths;
pub mod phrase;
pub mod places;
mod programs;
#[cfg(test)]
mod properties;
pub mod schema;
pub mod sqlite_errors;
pub mod tasks;
pub mod text;
mod time;
pub mod web;

pub use self::error::{Error, ErrorCode, Result};
pub use self::home::Home;
pub use self::time::now;
