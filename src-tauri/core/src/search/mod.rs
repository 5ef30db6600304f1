//! Tool search. Only `tools` and `cache` know of tools: a `Ranking` takes documents of any kind.

mod cache;
mod english;
mod postings;
mod ranking;
#[cfg(test)]
mod tests;
mod tools;
mod words;

pub(crate) use self::cache::Cache;
pub(crate) use self::tools::Index;
