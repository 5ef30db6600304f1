//! What the integration tests share: temporary homes, the built binaries, and real and misbehaving servers.

mod app;
pub mod fixture;
pub mod real;
mod sandbox;
mod wait;

pub use app::{App, RecordingDesktop, result_json, result_text};
pub use sandbox::{Ran, Sandbox, binary};
pub use wait::{DEADLINE, is_alive, until, within};
