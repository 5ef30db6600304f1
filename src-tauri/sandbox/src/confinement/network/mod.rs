//! Limits a confined server to the hosts that the person allows.
//!
//! The server runs in a network namespace that has no interface but loopback, so nothing leaves it by itself. Wicket
//! holds two sockets in there. One answers each name with a made-up address, and the other accepts every TCP
//! connection. The address says which host is meant, and Wicket connects to that host if the [`Filter`] admits it.

mod filter;
mod hosts;
#[cfg(target_os = "linux")]
pub(crate) mod linux;

pub use self::filter::{Decision, Event, Filter, Policy, Request};
pub use self::hosts::{Destination, HostPattern};
