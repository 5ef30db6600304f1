//! The gate's commands: a person's own calls, and the rules, hooks and pins that govern all calls.

pub(crate) mod calls;
pub(crate) mod routine;
pub(crate) mod rules;
mod warnings;
