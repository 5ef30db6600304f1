//! What front ends see of the core: commands, events, errors and the types they carry.
//!
//! JSON that belongs to a person or a server is a `String` here, so that no front end rounds its numbers.

mod about;
mod apps;
mod calls;
mod chat;
pub(crate) mod commands;
mod confinement;
mod error;
mod events;
mod import;
mod inspection;
mod library;
mod questions;
mod rules;
mod secrets;
mod servers;
mod tools;
mod views;

pub use about::*;
pub use apps::*;
pub use calls::*;
pub use chat::*;
pub use commands::typescript;
pub use confinement::*;
pub use error::*;
pub use events::*;
pub use import::*;
pub use inspection::*;
pub use library::*;
pub use questions::*;
pub use rules::*;
pub use secrets::*;
pub use servers::*;
pub use tools::*;
pub use views::*;
