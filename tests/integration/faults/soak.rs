//! The size and the seed of the tests that are short by default and long on request.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::str::FromStr;

fn setting<T: FromStr>(name: &str) -> Option<T> {
    let value = std::env::var(name).ok()?;
    Some(value.parse().unwrap_or_else(|_| panic!("{name} must be a number, and is {value:?}")))
}

/// `WICKET_LONG` times `long`, and at least `short`.
pub fn size(short: u64, long: u64) -> u64 {
    short.max((long as f64 * setting("WICKET_LONG").unwrap_or(0.0)) as u64)
}

/// Choices that follow from `WICKET_SEED`.
pub struct Dice(DefaultHasher);

impl Dice {
    /// Prints the seed, which therefore shows with any failure.
    pub fn seeded() -> Self {
        let (seed, mut state) = (setting("WICKET_SEED").unwrap_or(1_u64), DefaultHasher::new());
        println!("WICKET_SEED={seed}");
        seed.hash(&mut state);
        Self(state)
    }

    pub fn below(&mut self, limit: u64) -> u64 {
        self.0.finish().hash(&mut self.0);
        self.0.finish() % limit
    }
}
