//! Wicket's host, with no window and no terminal. Front ends open a [`Host`], send it commands and follow its events.

mod activity;
pub mod api;
mod auth;
mod chat;
mod checks;
mod commands;
mod connect;
mod db;
mod desktop;
pub mod diagnostics;
mod feed;
mod file_watch;
mod gate;
mod gateway;
mod host;
mod import;
mod inbox;
mod projects;
mod reload;
mod secrets;
mod servers;
mod sessions;
mod settings;
mod setup;
mod toolset;
mod undo;
mod views;
mod window;

pub use async_trait::async_trait;

pub use self::desktop::Desktop;
pub use self::gateway::socket;
pub use self::host::Host;
pub use self::views::{VIEW_SCHEME, ViewPage};
