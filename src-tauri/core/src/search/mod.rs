//! Tool search. `words` and `ranking` know nothing of tools, and can index anything else.

mod cache;
mod ranking;
mod tools;
mod words;

pub(crate) use self::cache::Cache;
pub(crate) use self::tools::Index;
