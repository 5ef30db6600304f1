//! Seals and opens values with keys from the keychain.
//!
//! A key is written once, under a new id, and never replaced. A keychain that wrongly looks empty therefore costs
//! nothing: what the old key sealed opens again when that key is back.

use std::collections::HashMap;

use aws_lc_rs::aead::{AES_256_GCM, Aad, NONCE_LEN, Nonce, RandomizedNonceKey};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use wicket_base::{Error, Result};

use super::keychain::{Keychain, unavailable};
use super::store;
use super::store::Sealed;
use crate::db::Db;

pub(super) struct Vault {
    pub keychain: Keychain,
    /// The cache of keys by id, with `None` for a key that the keychain does not have.
    keys: HashMap<String, Option<RandomizedNonceKey>>,
    /// The last failure. It is kept until [`forget_failures`](Self::forget_failures), so that a locked keychain prompts
    /// only once.
    pub problem: Option<Error>,
}

fn cipher(encoded: &str) -> Option<RandomizedNonceKey> {
    RandomizedNonceKey::new(&AES_256_GCM, &BASE64_STANDARD.decode(encoded).ok()?).ok()
}

impl Vault {
    pub fn new(keychain: Keychain) -> Self {
        Self { keychain, keys: HashMap::new(), problem: None }
    }

    pub fn forget_failures(&mut self) {
        self.problem = None;
        self.keys.retain(|_, key| key.is_some());
    }

    async fn key(&mut self, id: &str) -> Result<Option<&RandomizedNonceKey>> {
        if !self.keys.contains_key(id) {
            self.problem.clone().map_or(Ok(()), Err)?;
            let key = self.keychain.read(id).await.inspect_err(|error| self.problem = Some(error.clone()))?;
            self.keys.insert(id.to_owned(), key.as_deref().and_then(cipher));
        }
        Ok(self.keys[id].as_ref())
    }

    /// Asks the keychain for those of these keys that are not cached, even after a failure. The failure stays on
    /// show, since the person's "Try again" also saves what is held in memory and starts the servers that waited.
    pub async fn load_keys(&mut self, ids: Vec<String>) -> Result<()> {
        for id in ids {
            if !self.keys.contains_key(&id) {
                let key = self.keychain.read(&id).await?;
                self.keys.insert(id, key.as_deref().and_then(cipher));
            }
        }
        Ok(())
    }

    /// Returns the id of a key that the keychain has, and creates one if there is none.
    pub async fn writable_key(&mut self, db: &Db) -> Result<String> {
        for id in store::secret_keys(db).await? {
            if self.key(&id).await?.is_some() {
                return Ok(id);
            }
        }
        self.problem.clone().map_or(Ok(()), Err)?;
        let id = uuid::Uuid::new_v4().to_string();
        let mut bytes = [0; 32];
        aws_lc_rs::rand::fill(&mut bytes).map_err(|_| unavailable("the system gave no random bytes for a key"))?;
        let encoded = BASE64_STANDARD.encode(bytes);
        self.keychain.write(&id, encoded.clone()).await.inspect_err(|error| self.problem = Some(error.clone()))?;
        store::add_secret_key(db, &id).await?;
        self.keys.insert(id.clone(), cipher(&encoded));
        Ok(id)
    }

    pub async fn seal(&mut self, db: &Db, value: &str) -> Result<Sealed> {
        let key_id = self.writable_key(db).await?;
        let mut bytes = value.as_bytes().to_vec();
        let nonce =
            self.key(&key_id).await?.and_then(|key| key.seal_in_place_append_tag(Aad::empty(), &mut bytes).ok());
        let nonce = nonce.ok_or_else(|| unavailable("its key could not seal the value"))?;
        Ok(Sealed { key_id, bytes: [nonce.as_ref(), &bytes[..]].concat() })
    }

    /// Whether the keychain has this key. It fails if the keychain is locked or cannot be reached.
    pub async fn has_key(&mut self, id: &str) -> Result<bool> {
        Ok(self.key(id).await?.is_some())
    }

    pub async fn open(&mut self, mut sealed: Sealed) -> Result<String> {
        let opened = self.key(&sealed.key_id).await?.and_then(|key| {
            let (nonce, rest) = sealed.bytes.split_at_mut_checked(NONCE_LEN)?;
            let plain = key.open_in_place(Nonce::try_assume_unique_for_key(nonce).ok()?, Aad::empty(), rest).ok()?;
            String::from_utf8(plain.to_vec()).ok()
        });
        opened.ok_or_else(|| {
            unavailable("it does not have the key to a saved secret")
                .hint("Unlock or restore the keychain, or enter the secret again.")
        })
    }
}
