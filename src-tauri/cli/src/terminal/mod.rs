//! Terminal input and output. Text from a server is escaped here.

pub mod content;
mod difference;
mod input;
mod output;
mod phrase;
mod progress;
mod records;
mod secret;
mod table;
mod words;
mod writing;

pub use difference::*;
pub use input::*;
pub use output::*;
pub use phrase::*;
pub use progress::*;
pub use secret::*;
pub use table::*;
pub use words::*;
