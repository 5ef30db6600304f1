//! Stores and reads secrets by name. Values are encrypted with a key in the system's keychain.
//!
//! Names with a colon, such as `login:SERVER_ID`, are Wicket's own: no `${secret:NAME}` reference can spell them.

pub(crate) mod commands;
mod keychain;
mod learn;
pub(crate) mod store;
#[cfg(test)]
mod tests;
pub(crate) mod types;
mod vault;

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use parking_lot::Mutex;
use wicket_base::events::Publisher;
use wicket_base::mask::{Mask, MaskedStr};
use wicket_base::{Error, ErrorCode, Result};

pub(crate) use self::keychain::Keychain;
use self::store::Sealed;
use self::types::{Kept, SecretView, SecretsState};
use self::vault::Vault;
use crate::db::Db;
use crate::reload::Reloader;

pub(crate) const LOGIN_PREFIX: &str = "login:";
const MAX_VALUE_BYTES: usize = 1 << 20;

pub struct Secrets {
    db: Arc<Db>,
    changes: Publisher<SecretsState>,
    reloader: Reloader,
    pub(crate) masks: Arc<Mask>,
    vault: tokio::sync::Mutex<Vault>,
    /// A copy of the vault's problem, which can be read while the vault waits on an unlock prompt.
    problem: Mutex<Option<Error>>,
    memory: Mutex<HashMap<String, MemoryValue>>,
    may_use_memory: AtomicBool,
    learnt: learn::Progress,
    publishing: tokio::sync::Mutex<()>,
}

/// A value that is held in memory because the keychain could not be used. It applies until any process replaces or
/// removes the stored value.
struct MemoryValue {
    value: String,
    /// The stored value at the time when this one was set.
    shadows: Option<Sealed>,
}

impl Secrets {
    pub(crate) fn new(db: Arc<Db>, changes: Publisher<SecretsState>, reloader: Reloader, keychain: Keychain) -> Self {
        let vault = tokio::sync::Mutex::new(Vault::new(keychain));
        Self {
            db,
            changes,
            reloader,
            masks: Arc::default(),
            vault,
            problem: Mutex::default(),
            memory: Mutex::default(),
            may_use_memory: AtomicBool::new(false),
            learnt: Default::default(),
            publishing: tokio::sync::Mutex::default(),
        }
    }

    /// Lets the desktop hold secrets in memory. A command exits too soon for that to be of use.
    pub(crate) fn allow_memory(&self) {
        self.may_use_memory.store(true, Relaxed);
    }

    /// Whether a value that the keychain cannot take is held in memory.
    pub(crate) fn may_use_memory(&self) -> bool {
        self.may_use_memory.load(Relaxed)
    }

    pub(crate) fn mask<'a>(&self, text: &'a str) -> MaskedStr<'a> {
        self.masks.text(text)
    }

    /// Masks a credential that is kept elsewhere.
    pub(crate) fn conceal(&self, label: &str, value: &str) {
        self.masks.add(label, value);
    }

    async fn with_vault<T>(&self, work: impl AsyncFnOnce(&mut Vault) -> Result<T>) -> Result<T> {
        let mut vault = self.vault.lock().await;
        let done = work(&mut vault).await;
        if std::mem::replace(&mut *self.problem.lock(), vault.problem.clone()) != vault.problem {
            self.publish().await?;
        }
        done
    }

    /// Reads a secret. The keychain is used only if the secret exists.
    pub(crate) async fn get(&self, name: &str) -> Result<Option<String>> {
        if let Some(value) = self.held(name).await? {
            return Ok(Some(value));
        }
        let Some(Some(sealed)) = store::sealed_secret(&self.db, name).await? else { return Ok(None) };
        let value = self.open(sealed).await?;
        self.add_mask(name, &value);
        Ok(Some(value))
    }

    async fn held(&self, name: &str) -> Result<Option<String>> {
        if !self.memory.lock().contains_key(name) {
            return Ok(None);
        }
        let Some(stored) = store::sealed_secret(&self.db, name).await? else { return Ok(None) };
        Ok(self.memory.lock().get(name).filter(|held| held.shadows == stored).map(|held| held.value.clone()))
    }

    /// Masks a secret's value. A login is left out, since it is a JSON record whose account masks each token.
    fn add_mask(&self, name: &str, value: &str) {
        if !name.starts_with(LOGIN_PREFIX) {
            self.masks.add(name, value);
        }
    }

    pub(crate) async fn set(&self, name: &str, value: &str) -> Result<()> {
        self.set_for(name, value, None).await
    }

    /// Sets a secret and gives it to the server `owner`, in one step.
    pub(crate) async fn set_for(&self, name: &str, value: &str, owner: Option<&str>) -> Result<()> {
        if value.len() > MAX_VALUE_BYTES {
            return Err(Error::invalid("The secret is larger than the limit of 1 MiB."));
        }
        self.add_mask(name, value);
        match self.seal(value.to_owned()).await {
            Ok(sealed) => {
                store::put_secret(&self.db, name, Some(sealed), owner).await?;
                self.memory.lock().remove(name);
            }
            Err(error) if self.can_fall_back_to_memory(&error) => {
                // Memory is written first, so that whoever hears of the change finds the value.
                let shadows = store::sealed_secret(&self.db, name).await?.flatten();
                self.memory.lock().insert(name.to_owned(), MemoryValue { value: value.to_owned(), shadows });
                store::put_secret(&self.db, name, None, owner).await?;
            }
            Err(error) => return Err(error),
        }
        self.publish().await
    }

    fn can_fall_back_to_memory(&self, error: &Error) -> bool {
        error.code == ErrorCode::Keychain && self.may_use_memory.load(Relaxed)
    }

    /// Seals a text that is stored elsewhere and is not to be masked, such as a whole file.
    pub(crate) async fn seal(&self, text: String) -> Result<Sealed> {
        let db = self.db.clone();
        self.with_vault(async move |vault| vault.seal(&db, &text).await).await
    }

    pub(crate) async fn open(&self, sealed: Sealed) -> Result<String> {
        self.with_vault(async move |vault| vault.open(sealed).await).await
    }

    /// Whether the keychain answers, and no longer has the key with this id.
    pub(crate) async fn has_lost_key(&self, id: String) -> Result<bool> {
        Ok(!self.with_vault(async move |vault| vault.has_key(&id).await).await?)
    }

    /// Fails if [`set`](Self::set) would.
    pub(crate) async fn check_writable(&self) -> Result<()> {
        let db = self.db.clone();
        match self.with_vault(async move |vault| vault.writable_key(&db).await).await {
            Err(error) if !self.can_fall_back_to_memory(&error) => Err(error),
            _ => Ok(()),
        }
    }

    pub(crate) async fn remove(&self, name: &str) -> Result<()> {
        store::remove_secret(&self.db, name).await?;
        self.memory.lock().remove(name);
        self.publish().await
    }

    /// Returns the value of a server's `${secret:NAME}`, if that server may have it.
    pub(crate) async fn for_server(&self, name: &str, server: &str) -> Result<String> {
        let not_set = || {
            Error::new(ErrorCode::Config, format!("The secret {name} is not set."))
                .hint(format!("Enter it in Settings, or run `wicket secret set {name}`."))
        };
        let owners = store::claim_secret(&self.db, name, server).await?.ok_or_else(not_set)?;
        if !owners.iter().any(|owner| owner == server) {
            let owner = owners.first().map_or("a server that was removed", String::as_str);
            let command = shell_words::join(["wicket", "secret", "share", name, server]);
            return Err(Error::new(ErrorCode::Config, format!("The secret {name} belongs to {owner}."))
                .hint(format!("If {server} should have it too, share it in Settings or run `{command}`.")));
        }
        self.get(name).await?.ok_or_else(not_set)
    }

    /// Finds out early whether there is a keychain, and reads every secret so that all are masked.
    pub(crate) async fn warm_up(&self) -> Result<()> {
        self.with_vault(async |vault| {
            vault.keychain.reach().await.inspect_err(|error| vault.problem = Some(error.clone()))
        })
        .await?;
        self.learn_patiently().await;
        Ok(())
    }

    /// Asks the keychain again, and gives it what has been held in memory.
    pub(crate) async fn retry(&self) -> Result<()> {
        let db = self.db.clone();
        self.with_vault(async move |vault| {
            vault.forget_failures();
            vault.writable_key(&db).await
        })
        .await?;
        for SecretView { name, .. } in store::secrets(&self.db).await? {
            // A refresh in between would be overwritten with the spent token.
            let _no_refresh_meanwhile = match name.strip_prefix(LOGIN_PREFIX) {
                Some(server_id) => Some(store::lock_login(&self.db, server_id).await?),
                None => None,
            };
            if let Some(value) = self.held(&name).await? {
                self.set(&name, &value).await?;
            }
        }
        self.learn_patiently().await;
        Ok(())
    }

    /// Publishes the secrets' names, as the database has them now.
    pub(crate) async fn publish(&self) -> Result<()> {
        // Without the lock, an older state could be published last.
        let _one_at_a_time = self.publishing.lock().await;
        self.changes.publish(self.state().await?);
        Ok(())
    }

    pub(crate) async fn state(&self) -> Result<SecretsState> {
        let stored = store::secrets(&self.db).await?;
        let servers = store::server_names_by_id(&self.db).await?;
        let mut state = SecretsState { keychain_problem: self.problem.lock().clone(), ..SecretsState::default() };
        for secret in stored {
            let kept = if self.held(&secret.name).await?.is_some() { Kept::Memory } else { secret.kept };
            match secret.name.strip_prefix(LOGIN_PREFIX) {
                Some(id) if kept != Kept::Lost => {
                    state.signed_in.extend(servers.get(id).cloned());
                }
                _ if secret.name.contains(':') => {}
                _ => state.secrets.push(SecretView { kept, ..secret }),
            }
        }
        state.signed_in.sort();
        Ok(state)
    }
}
