//! Keeps an instance's watched resources and log level across its connections.

use std::sync::Arc;

use indexmap::IndexMap;
use parking_lot::Mutex;
use wicket_base::events::{Publisher, Throttle};
use wicket_base::{Error, Result};

use crate::changes::ClientChange;
use crate::log::LogLevel;

const MAX_WATCHED: usize = 100;

pub struct Subscriptions {
    server: String,
    instance: u32,
    changes: Publisher<ClientChange>,
    watched: Mutex<IndexMap<String, Throttle>>,
    pub log_level: Mutex<Option<LogLevel>>,
}

impl Subscriptions {
    pub fn new(server: &str, instance: u32, changes: Publisher<ClientChange>) -> Arc<Self> {
        Arc::new(Self {
            server: server.to_owned(),
            instance,
            changes,
            watched: Mutex::default(),
            log_level: Mutex::default(),
        })
    }

    pub fn watched(&self) -> Vec<String> {
        self.watched.lock().keys().cloned().collect()
    }

    /// Starts watching a resource, and returns whether it was not watched before.
    pub fn watch(&self, uri: &str) -> Result<bool> {
        let mut watched = self.watched.lock();
        if watched.contains_key(uri) {
            return Ok(false);
        } else if watched.len() == MAX_WATCHED {
            let message = format!("{} has reached the limit of {MAX_WATCHED} watched resources.", self.server);
            return Err(Error::invalid(message).hint("Stop watching one first."));
        }
        watched.insert(uri.to_owned(), Throttle::default());
        Ok(true)
    }

    /// Stops watching a resource, and returns whether it was watched.
    pub fn unwatch(&self, uri: &str) -> bool {
        self.watched.lock().shift_remove(uri).is_some()
    }

    /// Announces an update to each watched resource that `updated` names, in whole or in part.
    pub fn note_update(&self, updated: &str) {
        for (uri, throttle) in &*self.watched.lock() {
            let rest = updated.strip_prefix(uri.as_str());
            if rest.is_some_and(|rest| rest.is_empty() || uri.ends_with('/') || rest.starts_with(['/', '#', '?'])) {
                let change = || ClientChange::ResourceUpdated {
                    server: self.server.clone(),
                    instance: self.instance,
                    uri: uri.clone(),
                };
                self.changes.publish_soon(throttle, change);
            }
        }
    }
}
