//! Saved checks: made from a recorded call, kept in a file of the author's, and run through the gate.

pub(crate) mod commands;
mod judge;
mod run;
mod store;
pub(crate) mod types;
