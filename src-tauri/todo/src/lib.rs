//! The sample MCP server: a to-do list in its own SQLite file. It knows nothing of the host.

mod asking;
mod details;
mod http;
mod problem;
mod prompts;
mod resources;
mod server;
mod stdio;
mod steps;
mod store;
mod todo;
mod tools;
mod view;

pub use http::HttpServer;
pub use problem::ServeError;
pub use stdio::serve_stdio;
