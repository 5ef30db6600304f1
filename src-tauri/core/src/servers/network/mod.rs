//! The hosts that confined servers may reach: what is allowed, the question about a new host, and the counts.
//!
//! The filter itself is in the sandbox crate. Each run of an instance has one, and they share their server's hosts.

mod hosts;
mod question;
mod run;
pub(crate) mod store;
pub(crate) mod types;

pub(crate) use self::hosts::{Dependencies, ServerHosts};
pub(crate) use self::run::{Reach, RunNetwork, Watch};
