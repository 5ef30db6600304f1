//! Wicket's core and command line against real and misbehaving servers. Run `tests/servers/install` first.

#[cfg(target_os = "linux")]
mod auth;
mod calls;
mod chat;
mod cli;
mod config;
#[cfg(target_os = "linux")]
mod confinement;
mod consent;
#[cfg(unix)]
mod environment;
mod events;
mod faults;
mod fidelity;
mod forms;
mod framing;
mod gate;
mod gateway;
mod handshake;
mod http;
mod identity;
mod import;
#[cfg(unix)]
mod instances;
mod launch;
mod layers;
mod links;
mod lists;
#[cfg(unix)]
mod network;
mod orphans;
mod protocol;
mod real_servers;
#[cfg(target_os = "linux")]
mod released_home;
mod safeguards;
#[cfg(target_os = "linux")]
mod secrets;
mod sessions;
mod shared_home;
mod support;
mod todo;
mod undo;
mod views;
#[cfg(windows)]
mod windows;
