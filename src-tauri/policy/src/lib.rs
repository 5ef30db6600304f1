//! Decides whether a tool call runs, asks or is refused.
//!
//! This crate does no input or output. The gate reads the rules, the clock and the disk, and hands in the facts.
//! The `clippy.toml` in its folder enforces that.

pub mod changes;
pub mod conditions;
pub mod decision;
pub mod destinations;
pub mod diff;
pub mod hook_output;
pub mod labels;
mod names;
pub mod offers;
pub mod overview;
pub mod paths;
pub mod patterns;
pub mod pins;
pub mod preview;
#[cfg(test)]
mod properties;
pub mod results;
pub mod routine;
pub mod rules;
pub mod signature;
mod spelling;
pub mod tools;
pub mod words;
