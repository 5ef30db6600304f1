//! Talks to model providers, and turns chats, tools and results into what each of them accepts.

pub mod attachment;
pub mod definition;
pub mod file;
pub mod names;
pub mod own_words;
pub mod problem;
pub mod provider;
pub mod results;
pub mod schema;
pub mod transcript;
